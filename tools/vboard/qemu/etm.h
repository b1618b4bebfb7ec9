/*
 * An ETMv4 or ETE trace unit
 *
 * etm.c has its registers, etm-resources.c decides what is traced, and
 * etm-trace.c turns that into packets. One instruction is one cycle.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_ETM_H
#define VBOARD_ETM_H

#include "etm-packets.h"
#include "events.h"
#include "fabric.h"
#include "probe.h"
#include "trigger.h"

REG32(TRCPRGCTLR, 0x004)
REG32(TRCSTATR, 0x00c)
REG32(TRCCONFIGR, 0x010)
    FIELD(TRCCONFIGR, BB, 3, 1)
    FIELD(TRCCONFIGR, CCI, 4, 1)
    FIELD(TRCCONFIGR, CID, 6, 1)
    FIELD(TRCCONFIGR, VMID, 7, 1)
    FIELD(TRCCONFIGR, TS, 11, 1)
    FIELD(TRCCONFIGR, RS, 12, 1)
    FIELD(TRCCONFIGR, VMIDOPT, 15, 1)
REG32(TRCAUXCTLR, 0x018)
REG32(TRCEVENTCTL0R, 0x020)
REG32(TRCEVENTCTL1R, 0x024)
REG32(TRCRSR, 0x028)
REG32(TRCSTALLCTLR, 0x02c)
    FIELD(TRCSTALLCTLR, LEVEL, 2, 2)
    FIELD(TRCSTALLCTLR, ISTALL, 8, 1)
REG32(TRCTSCTLR, 0x030)
REG32(TRCSYNCPR, 0x034)
REG32(TRCCCCTLR, 0x038)
REG32(TRCBBCTLR, 0x03c)
    FIELD(TRCBBCTLR, RANGES, 0, 8)
    FIELD(TRCBBCTLR, INCLUDE, 8, 1)
REG32(TRCTRACEIDR, 0x040)
REG32(TRCVICTLR, 0x080)
    FIELD(TRCVICTLR, SSSTATUS, 9, 1)
    FIELD(TRCVICTLR, EXLEVEL_NS, 20, 4)
REG32(TRCVIIECTLR, 0x084)
REG32(TRCVISSCTLR, 0x088)
REG32(TRCSEQEVR, 0x100)
REG32(TRCSEQRSTEVR, 0x118)
REG32(TRCSEQSTR, 0x11c)
REG32(TRCEXTINSELR, 0x120)
REG32(TRCCNTRLDVR, 0x140)
REG32(TRCCNTCTLR, 0x150)
    FIELD(TRCCNTCTLR, RLDSELF, 16, 1)
    FIELD(TRCCNTCTLR, CNTCHAIN, 17, 1)
REG32(TRCCNTVR, 0x160)
REG32(TRCIDR8, 0x180)
REG32(TRCIDR13, 0x194)
REG32(TRCIMSPEC0, 0x1c0)
REG32(TRCIDR0, 0x1e0)
REG32(TRCIDR2, 0x1e8)
    FIELD(TRCIDR2, VMIDSIZE, 10, 5)
REG32(TRCIDR3, 0x1ec)
    FIELD(TRCIDR3, CCITMIN, 0, 12)
    FIELD(TRCIDR3, STALLCTL, 26, 1)
REG32(TRCIDR7, 0x1fc)
REG32(TRCRSCTLR, 0x200)
    FIELD(TRCRSCTLR, SELECT, 0, 16)
    FIELD(TRCRSCTLR, GROUP, 16, 4)
    FIELD(TRCRSCTLR, INV, 20, 1)
    FIELD(TRCRSCTLR, PAIRINV, 21, 1)
REG32(TRCSSCCR, 0x280)
    FIELD(TRCSSCCR, RST, 24, 1)
REG32(TRCSSCSR, 0x2a0)
    FIELD(TRCSSCSR, STATUS, 31, 1)
REG32(TRCOSLAR, 0x300)
REG32(TRCOSLSR, 0x304)
REG32(TRCPDCR, 0x310)
REG32(TRCPDSR, 0x314)
REG32(TRCACVR, 0x400)
REG32(TRCACATR, 0x480)
    FIELD(TRCACATR, TYPE, 0, 2)
    FIELD(TRCACATR, CONTEXTTYPE, 2, 2)
    FIELD(TRCACATR, EXLEVEL_NS, 12, 4)
REG32(TRCCIDCVR, 0x600)
REG32(TRCVMIDCVR, 0x640)
REG32(TRCCIDCCTLR0, 0x680)
REG32(TRCVMIDCCTLR0, 0x688)
REG32(TRCDEVAFF0, 0xfa8)
REG32(TRCDEVAFF1, 0xfac)

#define ETM_REGS (R_TRCVMIDCCTLR0 + 1)

/* What the Cortex-A53, A57 and A72 all have */
#define ETM_COMPARATORS 8
#define ETM_SELECTORS 16
#define ETM_COUNTERS 2
#define ETM_SEQUENCER_STATES 4
#define ETM_EVENTS 4
#define ETM_INPUTS 4

#define ETM_RETURN_STACK 8

struct EtmIds {
    uint32_t part_number;
    uint32_t idr[8];
    uint8_t inputs[EVENT_LIMIT];    /* each PMU event's; 0 if it has none */
    uint32_t devarch;           /* if not ETMv4.0 */
};

/* True if any of @resources is active, or with @invert if none is. */
typedef struct EtmSelector {
    uint64_t resources;
    bool invert;
} EtmSelector;

typedef struct EtmEvent {
    EtmSelector a, b;           /* both must be true */
    bool invert;
} EtmEvent;

typedef struct EtmCounter {
    EtmEvent count, reload;
    bool active, self_reload, chained;
} EtmCounter;

/* The registers as they were decoded when the unit was enabled. */
typedef struct EtmResources {
    uint64_t used;              /* the resources that something selects */
    uint64_t latched;           /* those that the last cycle left active */
    uint8_t comparators;        /* the address comparators that matter */
    bool stateless;             /* the exception level alone decides */

    uint8_t levels, include, exclude, start, stop;
    EtmEvent view, timestamp, events[ETM_EVENTS];
    uint8_t traced_events;
    uint8_t live_events;        /* those that are traced or select something */
    EtmCounter counters[ETM_COUNTERS];
    int ticker;                 /* a counter that only paces timestamps */
    EtmEvent forward[ETM_SEQUENCER_STATES - 1];
    EtmEvent backward[ETM_SEQUENCER_STATES - 1];
    EtmEvent sequencer_reset;
    bool sequencer_active;

    uint32_t input_events[ETM_INPUTS];  /* the PMU event that each selects */
    uint64_t retiring;          /* the inputs that every instruction raises */
} EtmResources;

typedef enum { TIMESTAMP_NONE, TIMESTAMP_SOON, TIMESTAMP_NOW } TimestampRequest;

typedef struct EtmTrace {
    uint64_t cycle;
    bool tracing;               /* the last run was traced */
    bool mid_run;               /* it reached no waypoint */
    bool need_address, need_context;
    uint8_t el;
    uint32_t context_id, vmid;
    uint64_t returns[ETM_RETURN_STACK];
    unsigned return_top, return_count;

    uint64_t bytes, sync_at;    /* sent so far, and at the next sync */
    uint64_t counted_cycle;
    bool cycles_known;
    TimestampRequest timestamp_request;
    uint64_t timestamp_cycle;

    /* The runs being encoded took these cycles and this time. */
    uint64_t first_cycle, last_cycle;
    int64_t first_ns, last_ns;

    /* The FIFO is the packets' bytes from @drained on, in 1/65536 bytes. */
    uint64_t drained, rate, room;
    bool overflowed;
    Packets packets;
} EtmTrace;

typedef struct Etm {
    Component component;
    CoreProbe *probe;
    uint32_t regs[ETM_REGS];
    bool written[ETM_REGS];
    bool os_locked, state_lost, running;
    bool ete;
    bool forbidden;             /* all code is a prohibited region */
    Handshake handshake;
    EtmResources resources;
    GArray *pmu_events;         /* Runs of kind RUN_EVENTS, for the next run */
    EtmTrace trace;
} Etm;

/* A register that tracing depends on, which must have been written. */
uint32_t etm_setting(Etm *e, unsigned index);

/* How many units share the link's rate. */
unsigned etm_running_units(void);

static inline uint32_t etm_vmid(const Etm *e, const Run *run)
{
    return FIELD_EX32(e->regs[R_TRCCONFIGR], TRCCONFIGR, VMIDOPT) ?
           run->vmid : 0;
}

void etm_resources_start(Etm *e);

/* Steps through @run. Returns its first traced instruction's index, or -1. */
int etm_resources_run(Etm *e, const Run *run);
bool etm_broadcasts(Etm *e, const Run *run);

static inline void etm_request_timestamp(EtmTrace *t, TimestampRequest request)
{
    t->timestamp_request = MAX(t->timestamp_request, request);
}

void etm_trace_start(Etm *e);
void etm_trace_catch_up(Etm *e);
void etm_trace_flush(Etm *e);
void etm_trace_event(Etm *e, unsigned events);

#endif
