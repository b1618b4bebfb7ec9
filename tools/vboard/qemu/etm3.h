/*
 * An ETMv3 or PTM trace unit (Arm IHI 0014, IHI 0035)
 *
 * etm3.c has its registers, etm3-resources.c decides what is traced,
 * etm3-trace.c what to say about that, and etm3-packets.c how. One instruction
 * is one cycle. Data is not traced.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_ETM3_H
#define VBOARD_ETM3_H

#include "etm3-packets.h"
#include "fabric.h"
#include "probe.h"

REG32(ETMCR, 0x000)
    FIELD(ETMCR, POWER_DOWN, 0, 1)
    FIELD(ETMCR, DATA, 1, 3)
    FIELD(ETMCR, BROADCAST, 8, 1)
    FIELD(ETMCR, PROGRAM, 10, 1)
    FIELD(ETMCR, PORT, 11, 1)
    FIELD(ETMCR, CYCLES, 12, 1)
    FIELD(ETMCR, CONTEXT_SIZE, 14, 2)
    FIELD(ETMCR, TIMESTAMPS, 28, 1)
    FIELD(ETMCR, RETURN_STACK, 29, 1)
REG32(ETMCCR, 0x004)
REG32(ETMTRIGGER, 0x008)
REG32(ETMSR, 0x010)
    FIELD(ETMSR, PROGRAM, 1, 1)
    FIELD(ETMSR, STARTED, 2, 1)
    FIELD(ETMSR, TRIGGERED, 3, 1)
REG32(ETMSCR, 0x014)
REG32(ETMTSSCR, 0x018)
REG32(ETMTECR2, 0x01c)
REG32(ETMTEEVR, 0x020)
REG32(ETMTECR1, 0x024)
    FIELD(ETMTECR1, RANGES, 0, 8)
    FIELD(ETMTECR1, EXCLUDE, 24, 1)
    FIELD(ETMTECR1, START_STOP, 25, 1)
REG32(ETMFFLR, 0x02c)
REG32(ETMACVR, 0x040)
REG32(ETMACTR, 0x080)
    FIELD(ETMACTR, TYPE, 0, 3)
    FIELD(ETMACTR, CONTEXT, 8, 2)
REG32(ETMCNTRLDVR, 0x140)
REG32(ETMCNTENR, 0x150)
REG32(ETMCNTRLDEVR, 0x160)
REG32(ETMCNTVR, 0x170)
REG32(ETMSQEVR, 0x180)
REG32(ETMSQR, 0x19c)
REG32(ETMEXTOUTEVR, 0x1a0)
REG32(ETMCIDCVR, 0x1b0)
REG32(ETMCIDCMR, 0x1bc)
REG32(ETMSYNCFR, 0x1e0)
REG32(ETMIDR, 0x1e4)
    FIELD(ETMIDR, VERSION, 4, 8)
    FIELD(ETMIDR, SECURITY, 19, 1)
REG32(ETMCCER, 0x1e8)
    FIELD(ETMCCER, TIMESTAMPS, 22, 1)
    FIELD(ETMCCER, RETURN_STACK, 23, 1)
REG32(ETMEXTINSELR, 0x1ec)
REG32(ETMTSEVR, 0x1f8)
REG32(ETMAUXCR, 0x1fc)
REG32(ETMTRACEIDR, 0x200)
REG32(ETMVMIDCVR, 0x240)
REG32(ETMOSLAR, 0x300)
REG32(ETMOSLSR, 0x304)
REG32(ETMPDCR, 0x310)
REG32(ETMPDSR, 0x314)

#define ETM3_REGS (R_ETMVMIDCVR + 1)

/* What all the modelled units have */
#define ETM3_COMPARATORS 8
#define ETM3_COUNTERS 2
#define ETM3_TRANSITIONS 6

#define ETM3_RETURN_STACK 8

enum { ETM_V3_2 = 0x22, ETM_V3_3, ETM_V3_5 = 0x25, PFT_V1_0 = 0x30 };

struct Etm3Ids {
    uint32_t part_number, idr, ccr, ccer;
};

typedef struct Etm3Trace {
    uint64_t cycle, counted_cycle;
    bool tracing;               /* the last instruction was traced */
    bool mid_run;               /* PTM: it was no waypoint */
    uint32_t last_address;      /* PTM: and was here */
    uint8_t exception;          /* one whose vector is not known yet */
    bool cancels;               /* it undoes the last instruction */
    uint32_t context_id;
    uint32_t returns[ETM3_RETURN_STACK];
    unsigned return_top, return_count;
    bool wants_timestamp, wants_trigger, overflowed, was_overflowed;
    uint64_t bytes, sync_at;    /* sent so far, and at the next sync */
    uint64_t backlog, rate;     /* in the FIFO, and leaving it in a cycle */
    int64_t now;
    Etm3Packets packets;
} Etm3Trace;

typedef struct Etm3 {
    Component component;
    const Etm3Ids *ids;
    CoreProbe *probe;
    uint32_t regs[ETM3_REGS];
    bool written[ETM3_REGS];
    bool ptm;
    bool modern;                /* ETMv3.5 or PFTv1.1 */
    bool os_locked, state_lost, stays_up, running, forbidden;
    Handshake handshake;
    unsigned comparators;       /* those that something selects */
    bool stateful;              /* counters, sequencer or events may act */
    Etm3Trace trace;
} Etm3;

/* The unit of a core that Linux runs, and that of a core of the RPU */
extern const ComponentKind etm3_kind, rpu_etm_kind;

/* A register that tracing depends on, which must have been written. */
uint32_t etm3_setting(Etm3 *e, unsigned index);
unsigned etm3_running_units(void);

/* Returns the exception levels that the unit can trace. */
unsigned etm3_resources_start(Etm3 *e);

/* Steps through @run. Returns a bit for each instruction that is traced. */
uint32_t etm3_resources_run(Etm3 *e, const Run *run);

void etm3_trace_start(Etm3 *e);
void etm3_trace_catch_up(Etm3 *e);
void etm3_trace_flush(Etm3 *e);

#endif
