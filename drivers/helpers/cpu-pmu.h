/* SPDX-License-Identifier: GPL-2.0-only */
/* A core's PMUv3, reached through memory from the cores that run Linux. */
#ifndef CSTRACE_CPU_PMU_H
#define CSTRACE_CPU_PMU_H

#include <linux/perf_event.h>
#include <cstrace/events.h>
#include <cstrace/regs.h>

#define CYCLE_COUNTER	31
#define NR_COUNTERS	32

/**
 * struct cpu_pmu_counter - a counter that we have borrowed
 * @type: what we gave its PMEVTYPER, as that reads back
 * @last: its value at the last look
 * @found_type: what it had before, as with the rest
 * @found_value: its value
 * @found_high: the cycle counter's upper half
 * @found_interrupt: its interrupt enable
 * @found_overflow: its overflow flag
 */
struct cpu_pmu_counter {
	u32 type;
	u32 last;
	u32 found_type;
	u32 found_value;
	u32 found_high;
	u32 found_interrupt;
	u32 found_overflow;
};

/**
 * struct cpu_pmu - one core's PMU
 * @cs: the core's view; it is not on the coresight bus
 * @debug: the core's debug registers, which say whether it has power
 * @name: of the perf PMU
 * @perf: that PMU
 * @linux_cpu: Linux's number for the core, or negative
 * @reader: the CPU that perf's callbacks run on
 * @handover: for the hotplug callbacks about @linux_cpu
 * @migration: and for those about @reader
 * @timer: reads the counters before they can wrap twice
 * @idle: woken when @users falls to 0
 * @lock: guards the rest, and the hardware
 * @linux_runs: Linux has the core, and so its own driver has the counters
 * @leaving: the device is being removed
 * @users: open events, and readers of sysfs
 * @lost: the core was reset or powered down while it had users
 * @present: the counters that we may use
 * @common_events: PMCEID0 and PMCEID1
 * @found: what there was before the first user
 * @events: the event on each counter
 * @counters: their state
 */
struct cpu_pmu {
	struct cs_device cs;
	void __iomem *debug;
	char name[24];
	struct pmu perf;
	int linux_cpu;
	int reader;
	struct hlist_node handover;
	struct hlist_node migration;
	struct hrtimer timer;
	wait_queue_head_t idle;

	raw_spinlock_t lock;
	bool linux_runs;
	bool leaving;
	unsigned int users;
	bool lost;
	u32 present;
	u64 common_events;
	struct {
		bool debug_locked, os_locked, locked, counting;
		u32 power_control, enables;
	} found;
	struct perf_event *events[NR_COUNTERS];
	struct cpu_pmu_counter counters[NR_COUNTERS];
};

/* cpu-pmu-hw.c; under the lock. The last three need cpu_pmu_alive() first. */
int cpu_pmu_open(struct cpu_pmu *pmu);
void cpu_pmu_close(struct cpu_pmu *pmu);
bool cpu_pmu_alive(struct cpu_pmu *pmu);
int cpu_pmu_borrow(struct cpu_pmu *pmu, u32 type);
s64 cpu_pmu_advance(struct cpu_pmu *pmu, unsigned int n);
void cpu_pmu_return(struct cpu_pmu *pmu, unsigned int n);

#define TYPE_EVENT	GENMASK(15, 0)
#define TYPE_WITH_EL2	BIT(27)
#define TYPE_NO_EL0	BIT(30)
#define TYPE_NO_EL1	BIT(31)

/* cpu-pmu-perf.c */
int cpu_pmu_register(struct cpu_pmu *pmu);
void cpu_pmu_unregister(struct cpu_pmu *pmu);

#endif
