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
    uint64_t instructions_traced, power_downs;
} Counters;

extern Counters counters;

typedef struct Instructions {
    uint64_t all, in_scope, paused, in_modules;
} Instructions;

/* One core's instructions. Only its own thread counts them. */
typedef struct Tally {
    Instructions count;
    bool review;                /* call tally_review() before the next run */

    /* The stretch since the last change */
    uint64_t since;             /* count.all at its start */
    uint64_t modules_since;     /* and count.in_modules */
    unsigned thread;
    bool traced;                /* the trace unit is on */
    bool in_scope;
    bool pausing;               /* so far, it looks like a drain handler */
} QEMU_ALIGNED(64) Tally;

Tally *counters_tally(unsigned core);
uint64_t counters_executed(unsigned core);

/* Decides how the core's next runs count. */
void tally_review(Tally *t, bool traced, unsigned el, uint32_t context_id,
                  bool masked);

/* Follows calls into modules. The run led to @next, with the stack at @sp. */
void tally_kernel_run(Tally *t, uint32_t count, uint64_t next, uint64_t sp,
                      bool returned);

/* The rest need fabric_lock. @levels has a bit for each traced level. */
void counters_unit_on(unsigned core, unsigned levels);
void counters_map_modules(const ServiceModule *modules, size_t count);
void counters_reset(void);
char *counters_json(void);

#endif
