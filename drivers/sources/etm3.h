/* SPDX-License-Identifier: GPL-2.0-only */
/* The ETMv3 and PTM trace units. Names of registers and fields are those of Arm IHI 0014. */
#ifndef CSTRACE_ETM3_H
#define CSTRACE_ETM3_H

#include <cstrace/cpu-unit.h>
#include <cstrace/regs.h>
#include <cstrace/source.h>

#define ETMCR		0x000
#define ETMCCR		0x004
#define ETMTRIGGER	0x008
#define ETMSR		0x010
#define ETMSCR		0x014
#define ETMTSSCR	0x018
#define ETMTECR2	0x01c
#define ETMTEEVR	0x020
#define ETMTECR1	0x024
#define ETMFFRR		0x028
#define ETMFFLR		0x02c
#define ETMACVR(n)	(0x040 + 4 * (n))
#define ETMACTR(n)	(0x080 + 4 * (n))
#define ETMCNTRLDVR(n)	(0x140 + 4 * (n))
#define ETMCNTENR(n)	(0x150 + 4 * (n))
#define ETMCNTRLDEVR(n)	(0x160 + 4 * (n))
#define ETMCNTVR(n)	(0x170 + 4 * (n))
#define ETMSQEVR(n)	(0x180 + 4 * (n))
#define ETMSQR		0x19c
#define ETMEXTOUTEVR(n)	(0x1a0 + 4 * (n))
#define ETMCIDCVR(n)	(0x1b0 + 4 * (n))
#define ETMCIDCMR	0x1bc
#define ETMSYNCFR	0x1e0
#define ETMIDR		0x1e4
#define ETMCCER		0x1e8
#define ETMTSEVR	0x1f8
#define ETMTRACEIDR	0x200
#define ETM3_IMAGE_END	0x204

#define CR_POWER_DOWN		BIT(0)
#define CR_STALL		BIT(7)
#define CR_BROADCAST		BIT(8)
#define CR_PROGRAM		BIT(10)
#define CR_CYCLES		BIT(12)
#define CR_CONTEXT_IDS		GENMASK(15, 14)
#define CR_TIMESTAMPS		BIT(28)
#define CR_RETURN_STACK		BIT(29)

#define SR_PROGRAM		BIT(1)
#define SR_STARTED		BIT(2)

#define TSSCR_START(n)		BIT(n)
#define TSSCR_STOP(n)		BIT(16 + (n))
#define TSSCR_STARTS		GENMASK(15, 0)

#define TECR1_RANGES		GENMASK(7, 0)
#define TECR1_EXCLUDE		BIT(24)
#define TECR1_START_STOP	BIT(25)

/* An event is a function of two resources. Function 0 is the first of them. */
#define EVENT_BITS		GENMASK(16, 0)
#define EVENT_ALWAYS		0x6f
#define EVENT_NEVER		(BIT(14) | EVENT_ALWAYS)
#define EVENT_AT_ZERO(counter)	(0x40 + (counter))

#define ETM3_MAX_COMPARATORS	16
#define ETM3_MAX_COUNTERS	4
#define ETM3_MAX_OUTPUTS	4
#define ETM3_TRANSITIONS	6

/* What a unit has, from its ID registers. Each member is a count or a flag. */
struct etm3_caps {
	u8 comparators, counters, transitions, outputs, contexts;
	u8 start_stop, stall, timestamps, return_stack;
	u8 ptm, modes, os_lock, power_status, power_control;
};

/* A value for every register that software programs, at its offset. */
struct etm3_image {
	u32 words[ETM3_IMAGE_END / 4];
};

#define REG(image, offset) ((image)->words[(offset) / 4])

/**
 * struct cs_program - a compiled request
 * @serial: tells it from every other program that there has been
 * @user: it traces user space
 * @kernel: it traces the kernel
 * @spare_range: a range comparator that is free to tell those two apart
 * @image: all but that, and what depends on the task
 */
struct cs_program {
	u64 serial;
	bool user;
	bool kernel;
	u8 spare_range;
	struct etm3_image image;
};

enum etm3_use { USE_NONE, USE_SINGLE, USE_RANGE, USE_START, USE_STOP };
enum etm3_index { INDEX_NONE, INDEX_ADDR, INDEX_CNTR, INDEX_CTXID, ETM3_NR_INDEXES };

#define MODE_NO_KERNEL	BIT(30)
#define MODE_NO_USER	BIT(31)

/**
 * struct etm3_settings - what the user has set up for sysfs sessions
 * @image: the registers
 * @mode: the mode file
 * @sync_chosen: the sync period is the user's, and not to be fitted to the sink
 * @index: the *_idx files, which pick the register that other files show
 * @use: what each address comparator has been given to
 */
struct etm3_settings {
	struct etm3_image image;
	u32 mode;
	bool sync_chosen;
	u8 index[ETM3_NR_INDEXES];
	u8 use[ETM3_MAX_COMPARATORS];
};

/**
 * struct etm3 - one trace unit
 * @cs: the core's view
 * @unit: its power and claim
 * @idr: its ID register; so are the next three
 * @ccr: ETMCCR
 * @ccer: ETMCCER
 * @scr: ETMSCR
 * @port: the bits of ETMCR that lead its trace to the bus
 * @caps: what the ID registers say
 * @offsets: the registers of an image that it has, but for ETMCR
 * @nr_settings: how many of them keep their value as it runs; the others follow
 * @nr_offsets: how many there are; 0 until it is identified
 * @settings: under cs_mutex
 * @shadow: what the registers hold, or held when power went
 * @loaded: the serial of the program in @shadow, or 0
 * @filtered: that program has a task's filters on top
 *
 * From @shadow on, the members are guarded as those of @unit are.
 */
struct etm3 {
	struct cs_device cs;
	struct cs_unit unit;
	u32 idr;
	u32 ccr;
	u32 ccer;
	u32 scr;
	u32 port;
	struct etm3_caps caps;
	u16 offsets[80];
	unsigned int nr_settings;
	unsigned int nr_offsets;
	struct etm3_settings settings;

	struct etm3_image shadow;
	u64 loaded;
	bool filtered;
};

static inline struct etm3 *to_etm3(struct cs_device *cs)
{
	return container_of(cs, struct etm3, cs);
}

/* etm3.c */
int etm3_know(struct etm3 *etm);
int etm3_discover(struct cs_device *cs, bool first);

/* etm3-hw.c; on the unit's CPU with interrupts off */
extern const struct cs_unit_ops etm3_unit_ops;

int etm3_identify(struct etm3 *etm);
void etm3_update(struct etm3 *etm, const struct etm3_image *image);
u32 etm3_fetch(struct etm3 *etm, unsigned int offset);
void etm3_fetch_state(struct cs_device *cs);

/* etm3-program.c */
void etm3_default_image(struct etm3_image *image);
struct cs_program *etm3_compile(struct cs_device *cs, const struct cs_request *request);
struct cs_program *etm3_compile_settings(struct etm3 *etm, const struct cs_request *request);
int etm3_load(struct cs_device *cs, const struct cs_program *program,
	      const struct cs_thread *thread);
void etm3_save(struct cs_device *cs, const struct cs_program *program, struct cs_thread *thread);

/* etm3-sysfs.c */
extern const struct attribute_group *etm3_groups[];

#endif
