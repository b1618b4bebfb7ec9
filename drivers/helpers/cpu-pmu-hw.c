// SPDX-License-Identifier: GPL-2.0-only
/*
 * Borrowing a core's counters, and leaving all as it was.
 *
 * A PMU register answers with a bus error while its core is off or OS-locked,
 * so every access follows a look at the debug block, which always has power.
 */
#include "cpu-pmu.h"

#define PMEVCNTR(n)	(8 * (n))
#define PMEVTYPER(n)	(0x400 + 4 * (n))
#define PMCNTENSET	0xc00
#define PMCNTENCLR	0xc20
#define PMINTENSET	0xc40
#define PMINTENCLR	0xc60
#define PMOVSCLR	0xc80
#define PMOVSSET	0xcc0
#define PMCFGR		0xe00
#define PMCR		0xe04
#define PMCEID(n)	(0xe20 + 4 * (n))

#define CFGR_COUNTERS	GENMASK(4, 0)
#define CR_ENABLE	BIT(0)
#define CR_DIVIDE	BIT(3)
#define LSR_LOCKED	BIT(1)

#define OSLAR		0x300
#define EDPRCR		0x310
#define EDPRSR		0x314

#define PRCR_STAY_UP		BIT(0)
#define PRSR_POWERED		BIT(0)
#define PRSR_WAS_DOWN		BIT(1)
#define PRSR_IN_RESET		BIT(2)
#define PRSR_WAS_RESET		BIT(3)
#define PRSR_OS_LOCKED		BIT(5)
#define PRSR_DOUBLE_LOCKED	BIT(6)
#define PRSR_PMU_FORBIDDEN	BIT(9)

static int check_access(u32 status)
{
	if (!(status & PRSR_POWERED) || status & (PRSR_IN_RESET | PRSR_DOUBLE_LOCKED))
		return -EHOSTDOWN;
	return status & PRSR_PMU_FORBIDDEN ? -EACCES : 0;
}

static void relock_debug(struct cpu_pmu *pmu)
{
	if (pmu->found.debug_locked)
		writel(0, pmu->debug + CS_LAR);
}

/* Returns -EHOSTDOWN if the core is off, and -EACCES if firmware keeps us out. */
static int open_core(struct cpu_pmu *pmu)
{
	u32 status;
	int ret;

	pmu->found.debug_locked = readl(pmu->debug + CS_LSR) & LSR_LOCKED;
	writel(CS_UNLOCK_KEY, pmu->debug + CS_LAR);
	/* This read also clears the marks of earlier resets. */
	status = readl(pmu->debug + EDPRSR);
	ret = check_access(status);
	pmu->found.os_locked = status & PRSR_OS_LOCKED;
	if (!ret && pmu->found.os_locked) {
		/* It is set at power-up, and firmware seldom cares to open it. */
		writel(0, pmu->debug + OSLAR);
		if (readl(pmu->debug + EDPRSR) & PRSR_OS_LOCKED)
			ret = -EACCES;
	}
	if (ret) {
		relock_debug(pmu);
		return ret;
	}
	pmu->found.power_control = readl(pmu->debug + EDPRCR);
	writel(pmu->found.power_control | PRCR_STAY_UP, pmu->debug + EDPRCR);
	return 0;
}

int cpu_pmu_open(struct cpu_pmu *pmu)
{
	struct cs_device *cs = &pmu->cs;
	int ret = open_core(pmu);
	u32 control;

	if (ret)
		return ret;
	pmu->lost = false;
	pmu->found.locked = cs_read(cs, CS_LSR) & LSR_LOCKED;
	cs_unlock(cs);
	control = cs_read(cs, PMCR);
	pmu->common_events = (u64)cs_read(cs, PMCEID(1)) << 32 | cs_read(cs, PMCEID(0));
	pmu->present = BIT(FIELD_GET(CFGR_COUNTERS, cs_read(cs, PMCFGR))) - 1;
	if (!(control & CR_DIVIDE))
		pmu->present |= BIT(CYCLE_COUNTER);

	/* While the PMU is off, its enables may be whatever a reset left. */
	pmu->found.counting = control & CR_ENABLE;
	if (!pmu->found.counting) {
		pmu->found.enables = cs_read(cs, PMCNTENSET);
		cs_write(cs, PMCNTENCLR, pmu->found.enables);
		cs_write(cs, PMCR, control | CR_ENABLE);
	}
	return 0;
}

void cpu_pmu_close(struct cpu_pmu *pmu)
{
	struct cs_device *cs = &pmu->cs;
	bool alive = cpu_pmu_alive(pmu);

	/* The core's own software may have begun to count meanwhile. */
	if (alive && !pmu->found.counting && !cs_read(cs, PMCNTENSET)) {
		cs_write(cs, PMCR, cs_read(cs, PMCR) & ~CR_ENABLE);
		cs_write(cs, PMCNTENSET, pmu->found.enables);
	}
	if (pmu->found.locked)
		cs_lock(cs);
	if (alive) {
		/* The PMU's writes have to land before the other block locks it. */
		readl(cs->base + CS_LSR);
		writel(pmu->found.power_control, pmu->debug + EDPRCR);
		if (pmu->found.os_locked)
			writel(1, pmu->debug + OSLAR);
	}
	relock_debug(pmu);
}

bool cpu_pmu_alive(struct cpu_pmu *pmu)
{
	u32 status = pmu->lost ? 0 : readl(pmu->debug + EDPRSR);

	pmu->lost = check_access(status) ||
		    status & (PRSR_WAS_DOWN | PRSR_WAS_RESET | PRSR_OS_LOCKED);
	return !pmu->lost;
}

/* Starts a counter that is not counting, and returns it. Firmware tends to use the lowest. */
int cpu_pmu_borrow(struct cpu_pmu *pmu, u32 type)
{
	struct cs_device *cs = &pmu->cs;
	u32 free = pmu->present & ~cs_read(cs, PMCNTENSET);
	struct cpu_pmu_counter *counter;
	unsigned int n;

	if (FIELD_GET(TYPE_EVENT, type) != CS_EVENT_cpu_cycles)
		free &= ~BIT(CYCLE_COUNTER);
	for (n = 0; n < NR_COUNTERS; n++)
		if (pmu->events[n])
			free &= ~BIT(n);
	if (!free)
		return -EAGAIN;
	n = __fls(free);

	counter = &pmu->counters[n];
	counter->found_type = cs_read(cs, PMEVTYPER(n));
	counter->found_value = cs_read(cs, PMEVCNTR(n));
	counter->found_high = n == CYCLE_COUNTER ? cs_read(cs, PMEVCNTR(n) + 4) : 0;
	counter->found_interrupt = cs_read(cs, PMINTENSET) & BIT(n);
	counter->found_overflow = cs_read(cs, PMOVSSET) & BIT(n);
	counter->last = counter->found_value;
	cs_write(cs, PMINTENCLR, BIT(n));
	cs_write(cs, PMEVTYPER(n), n == CYCLE_COUNTER ? type & ~TYPE_EVENT : type);
	counter->type = cs_read(cs, PMEVTYPER(n));
	cs_write(cs, PMCNTENSET, BIT(n));
	return n;
}

static bool still_ours(struct cpu_pmu *pmu, unsigned int n)
{
	return cs_read(&pmu->cs, PMEVTYPER(n)) == pmu->counters[n].type;
}

/* Returns the count since the last call, or -EBUSY if the core's software has interfered. */
s64 cpu_pmu_advance(struct cpu_pmu *pmu, unsigned int n)
{
	struct cs_device *cs = &pmu->cs;
	u32 last = pmu->counters[n].last;

	pmu->counters[n].last = cs_read(cs, PMEVCNTR(n));
	if (!still_ours(pmu, n) || !(cs_read(cs, PMCNTENSET) & BIT(n)) ||
	    !(cs_read(cs, PMCR) & CR_ENABLE))
		return -EBUSY;
	return (u32)(pmu->counters[n].last - last);
}

void cpu_pmu_return(struct cpu_pmu *pmu, unsigned int n)
{
	const struct cpu_pmu_counter *counter = &pmu->counters[n];
	struct cs_device *cs = &pmu->cs;

	if (!still_ours(pmu, n))
		return;
	cs_write(cs, PMCNTENCLR, BIT(n));
	cs_write(cs, PMEVTYPER(n), counter->found_type);
	cs_write(cs, PMEVCNTR(n), counter->found_value);
	if (n == CYCLE_COUNTER)
		cs_write(cs, PMEVCNTR(n) + 4, counter->found_high);
	cs_write(cs, counter->found_overflow ? PMOVSSET : PMOVSCLR, BIT(n));
	cs_write(cs, PMINTENSET, counter->found_interrupt);
}
