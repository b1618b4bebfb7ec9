/* SPDX-License-Identifier: GPL-2.0-only */
/* A CPU's trace buffer unit, which stores its ETE's bytes at virtual addresses. */
#ifndef CSTRACE_TRBE_H
#define CSTRACE_TRBE_H

#include <cstrace/regs.h>
#include <cstrace/sink.h>

/**
 * struct trbe - one CPU's unit
 * @cs: the core's view
 * @align: of the address at which it can start
 * @sets_flags: it updates the access and dirty flags of pages
 * @careful: it needs the barriers for errata 2038923 and 2064142
 * @first: the address of the span's first byte, or 0 while it is stopped
 * @base: what TRBBASER_EL1 holds, or 0 if that is unknown
 * @limit: TRBLIMITR_EL1, but for the enable bit
 * @pointer: TRBPTR_EL1 when it was last halted
 * @status: TRBSR_EL1 then
 * @asleep: it is halted because the CPU may lose power
 *
 * From @first on, only its own CPU touches the members, with interrupts off.
 */
struct trbe {
	struct cs_device cs;
	unsigned int align;
	bool sets_flags;
	bool careful;

	unsigned long first;
	unsigned long base;
	u64 limit;
	unsigned long pointer;
	u64 status;
	bool asleep;
};

static inline struct trbe *to_trbe(struct cs_device *cs)
{
	return container_of(cs, struct trbe, cs);
}

/* trbe-hw.c; on the unit's CPU, and all but the first with interrupts off */
int trbe_identify(struct trbe *trbe);
void trbe_reset(struct trbe *trbe);
void trbe_start(struct cs_device *cs, const struct cs_span *span);
int trbe_stop(struct cs_device *cs, struct cs_span *span);
bool trbe_interrupting(void);
void trbe_sleep(struct trbe *trbe);
void trbe_wake(struct trbe *trbe);

#endif
