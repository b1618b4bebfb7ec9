/*
 * The board's counters, which Documentation/virtual-board.md defines
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_COUNTERS_H
#define VBOARD_COUNTERS_H

#include "service-abi.h"

/* Under fabric_lock */
typedef struct Counters {
    uint64_t register_accesses, trace_bytes, overflows, stall_cycles;
    uint64_t instructions_traced;
} Counters;

extern Counters counters;

typedef struct Instructions {
    uint64_t all, in_scope, paused, in_modules;
} Instructions;

/* One core's instructions. Only its own thread counts them. */
typedef struct Tally {
    Instructions count;
    bool review;                /* call tally_review() before the next run */
    bool traced;                /* the trace unit was on at the last review */
    bool in_scope;

    /* The trace unit is off, and so far this looks like a drain handler. */
    bool pausing;
    uint32_t pause_context;
    Instructions before_pause;
} QEMU_ALIGNED(64) Tally;

Tally *counters_tally(unsigned core);
uint64_t counters_executed(unsigned core);

/* Decides how the core's next runs count. */
void tally_review(Tally *t, bool traced, unsigned el, uint32_t context_id,
                  bool masked);

static inline void tally_add(Tally *t, uint32_t count)
{
    t->count.all += count;
    t->count.in_scope += t->in_scope ? count : 0;
}

/* Follows calls into modules. The run led to @next, with the stack at @sp. */
void tally_kernel_run(Tally *t, uint32_t count, uint64_t next, uint64_t sp,
                      bool returned);

/* The rest need fabric_lock. @levels has a bit for each traced level. */
void counters_unit_on(unsigned core, unsigned levels);
void counters_unit_off(unsigned core);
void counters_map_modules(const ServiceModule *modules, size_t count);
void counters_reset(void);
char *counters_json(void);

#endif
