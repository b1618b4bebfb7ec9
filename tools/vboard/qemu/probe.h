/*
 * What a core executes, as runs of consecutive instructions
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_PROBE_H
#define VBOARD_PROBE_H

#include "target/arm/cpu-qom.h"
#include "counters.h"

#define PROBE_QUEUE 512

/* How a run ends. Up to RUN_EXCEPTION_RETURN, it is its last instruction. */
typedef enum RunEnd {
    RUN_NOT_TAKEN = 1,
    RUN_BRANCH,
    RUN_CALL,
    RUN_INDIRECT_BRANCH,
    RUN_INDIRECT_CALL,
    RUN_RETURN,
    RUN_ISB,
    RUN_EXCEPTION_RETURN,
    RUN_EXCEPTION,
    RUN_RESET,
    RUN_EVENTS,                 /* no run: @next has the events at @start */
} RunEnd;

typedef struct Run {
    uint64_t start;
    uint64_t next;              /* for an exception, where it returns to */
    uint32_t count;
    uint32_t context_id, vmid;
    uint8_t el;
    uint8_t end;
    uint8_t exception;          /* its type, as ETMv4 numbers them */
    bool prohibited;            /* by TRFCR */
    bool exported;              /* the PMU exports its events */
} Run;

/*
 * The core's thread adds runs to the queue without a lock. Any thread that
 * holds fabric_lock may take them.
 */
typedef struct CoreProbe {
    uint64_t start, block;      /* of the current run and translation block */
    uint32_t context_id, vmid;
    uint8_t el;
    bool prohibited;
    Tally *tally;

    bool recording;
    uint32_t wanted_events;
    bool ignores_export;        /* events come whatever PMCR_EL0.X says */
    unsigned head, tail;
    Run queue[PROBE_QUEUE];

    /* Must empty the queue. */
    void (*consume)(void *unit);
    void (*flush)(void *unit);  /* for TSB CSYNC; may be NULL */
    void *unit;
} CoreProbe;

void probe_attach(ARMCPU *cpu);
CoreProbe *probe_of_core(unsigned core);

/* What the core has executed, with an exception return that is under way. */
uint64_t probe_instructions(ARMCPU *cpu);
bool probe_exports_events(ARMCPU *cpu);

#endif
