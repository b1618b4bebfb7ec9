/*
 * What a core executes, as runs of consecutive instructions
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_PROBE_H
#define VBOARD_PROBE_H

#include "qemu/bitops.h"
#include "target/arm/cpu-qom.h"
#include "counters.h"

#define PROBE_QUEUE 512

/* How a run ends. Up to RUN_EXCEPTION_RETURN, it is its last instruction. */
typedef enum RunEnd {
    RUN_CONTINUES,              /* AArch32 only: the next run is its rest */
    RUN_NOT_TAKEN,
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

/* Exceptions, as ETMv4 numbers them */
enum {
    CAUSE_CALL = 0x2,
    CAUSE_TRAP = 0x3,
    CAUSE_SYSTEM_ERROR = 0x4,
    CAUSE_INSTRUCTION_DEBUG = 0x6,
    CAUSE_DATA_DEBUG = 0x7,
    CAUSE_ALIGNMENT = 0xa,
    CAUSE_INSTRUCTION_FAULT = 0xb,
    CAUSE_DATA_FAULT = 0xc,
    CAUSE_IRQ = 0xe,
    CAUSE_FIQ = 0xf,
};

typedef enum RunIsa { ISA_A64, ISA_A32, ISA_T32 } RunIsa;

/* Where bit 0 of an address is set, Thumb code is meant. @start is even. */
typedef struct Run {
    uint64_t start;
    uint64_t next;              /* for an exception, where it returns to */
    uint32_t count;
    uint32_t context_id, vmid;
    uint32_t wide;              /* T32: the instructions that have 32 bits */
    uint32_t failed;            /* AArch32: those that failed their condition */
    uint8_t el;
    uint8_t isa;
    uint8_t end;
    uint8_t exception;
    bool prohibited;            /* by TRFCR */
    bool exported;              /* the PMU exports its events */
} Run;

#define RUN_MAX_AARCH32 32

/* The address of instruction @n, or with @n at @count, of the run's end. */
static inline uint64_t run_address(const Run *run, unsigned n)
{
    if (run->isa != ISA_T32) {
        return run->start + 4 * n;
    }
    return run->start + 2 * (n + ctpop32(run->wide & (BIT_ULL(n) - 1)));
}

/* The same, as a branch would name it. */
static inline uint64_t run_target(const Run *run, unsigned n)
{
    return run_address(run, n) | (run->isa == ISA_T32);
}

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
    unsigned tlb_series, blocks_since_tlb;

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

/* Between probe.c and probe32.c. A run gets its context when submitted. */
void probe_submit(CPUArchState *env, Run *run);
void probe_pass_waypoint(CPUArchState *env);
void probe32_exception(CPUArchState *env, uint8_t type);

#endif
