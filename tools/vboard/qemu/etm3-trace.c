/*
 * The trace that an ETMv3 or a PTM generates, and its FIFO
 *
 * ETMv3 gives each instruction an atom. A PTM gives one to each waypoint, and
 * once it traces an instruction it goes on to the next waypoint. The FIFO
 * drains by cycles, so overflow does not depend on the host.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "etm3.h"

#define FIFO_SIZE 256
#define BYTE 65536ull           /* the unit of Etm3Trace.backlog */
#define CYCLES_PER_US 1000

#define CONTROL(e, field) FIELD_EX32((e)->regs[R_ETMCR], ETMCR, field)

enum { UNDEFINED = 9, SVC, PREFETCH_ABORT, DATA_ABORT, IRQ = 14, FIQ };

static uint8_t exception_number(uint8_t type)
{
    switch (type) {
    case CAUSE_CALL:
        return SVC;
    case CAUSE_TRAP:
        return UNDEFINED;
    case CAUSE_INSTRUCTION_FAULT:
    case CAUSE_INSTRUCTION_DEBUG:
        return PREFETCH_ABORT;
    case CAUSE_IRQ:
        return IRQ;
    case CAUSE_FIQ:
        return FIQ;
    default:
        return DATA_ABORT;
    }
}

static void transmit(Etm3 *e, size_t len)
{
    Etm3Packets *p = &e->trace.packets;

    link_send(&e->component, 0, e->regs[R_ETMTRACEIDR], p->bytes, len);
    counters.trace_bytes += len;
    e->trace.bytes += len;
    p->len -= len;
    memmove(p->bytes, p->bytes + len, p->len);
}

/* What the link does not take stays in the FIFO. */
static void transmit_some(Etm3 *e)
{
    Etm3Trace *t = &e->trace;

    transmit(e, MIN(t->packets.len,
                    link_room(&e->component, 0, e->regs[R_ETMTRACEIDR])));
    t->backlog = MAX(t->backlog, t->packets.len * BYTE);
}

static uint32_t take_cycles(Etm3Trace *t)
{
    uint64_t cycles = t->cycle - t->counted_cycle;

    t->counted_cycle = t->cycle;
    return MIN(cycles, UINT32_MAX);
}

static void put_notices(Etm3 *e)
{
    Etm3Trace *t = &e->trace;

    if (t->wants_trigger) {
        etm3_packet_mark(&t->packets, ETM3_TRIGGER);
    }
    if (t->wants_timestamp && CONTROL(e, TIMESTAMPS)) {
        etm3_packet_timestamp(&t->packets, tsgen_count(t->now));
    }
    t->wants_trigger = t->wants_timestamp = false;
}

/* Tells the decoder what it cannot know about instruction @i. */
static void put_position(Etm3 *e, const Run *run, unsigned i)
{
    Etm3Trace *t = &e->trace;
    uint64_t sent = t->bytes + t->packets.len;
    unsigned period = e->regs[R_ETMSYNCFR];

    if (sent >= t->sync_at) {
        t->sync_at = period ? sent + period : UINT64_MAX;
        etm3_packet_alignment(&t->packets);
        t->wants_timestamp = true;
    } else if (t->tracing) {
        if (t->packets.context_bytes && run->context_id != t->context_id) {
            etm3_packet_context(&t->packets, run->context_id);
            t->context_id = run->context_id;
        }
        return;
    }
    etm3_packet_sync(&t->packets, t->tracing ? SYNC_PERIODIC :
                     t->was_overflowed ? SYNC_OVERFLOW : SYNC_ENABLED,
                     run_target(run, i), run->context_id,
                     t->tracing ? 0 : take_cycles(t));
    t->wants_timestamp |= !t->tracing;
    t->tracing = true;
    t->was_overflowed = false;
    t->context_id = run->context_id;
    t->return_count = 0;
    put_notices(e);
}

static bool is_indirect(const Run *run)
{
    return run->end == RUN_INDIRECT_BRANCH || run->end == RUN_INDIRECT_CALL ||
           run->end == RUN_EXCEPTION_RETURN;
}

static bool is_broadcast(const Etm3 *e, const Run *run)
{
    return CONTROL(e, BROADCAST) &&
           (run->end == RUN_BRANCH || run->end == RUN_CALL);
}

static void put_instructions(Etm3 *e, const Run *run, uint32_t traced)
{
    Etm3Trace *t = &e->trace;

    for (unsigned i = 0; i < run->count; i++, t->cycle++) {
        if (!(traced & BIT(i))) {
            t->tracing = false;
            continue;
        }
        put_position(e, run, i);
        etm3_packet_atom(&t->packets, !(run->failed & BIT(i)), 0);
        t->counted_cycle = t->cycle + 1;
        counters.instructions_traced++;
    }
    if (!t->tracing) {
        return;
    }
    if (run->end == RUN_EXCEPTION_RETURN && e->modern) {
        etm3_packet_mark(&t->packets, ETM3_EXCEPTION_RETURN);
    }
    /* Every change of instruction set comes with an address. */
    if (is_indirect(run) || is_broadcast(e, run) ||
        (run->next & 1) != (run->isa == ISA_T32)) {
        etm3_packet_branch(&t->packets, run->next, 0);
    }
}

static bool pop_return(Etm3 *e, const Run *run)
{
    Etm3Trace *t = &e->trace;

    if (!CONTROL(e, RETURN_STACK) || run->end == RUN_EXCEPTION_RETURN ||
        !t->return_count ||
        t->returns[t->return_top % ETM3_RETURN_STACK] != run->next) {
        return false;
    }
    t->return_top--;
    t->return_count--;
    return true;
}

static void put_waypoint(Etm3 *e, const Run *run)
{
    Etm3Trace *t = &e->trace;

    if (is_indirect(run) ? !pop_return(e, run) : is_broadcast(e, run)) {
        etm3_packet_branch(&t->packets, run->next, take_cycles(t));
    } else {
        etm3_packet_atom(&t->packets, run->end != RUN_NOT_TAKEN,
                         take_cycles(t));
    }
    if (run->end == RUN_CALL || run->end == RUN_INDIRECT_CALL) {
        t->returns[++t->return_top % ETM3_RETURN_STACK] =
            run_target(run, run->count);
        t->return_count = MIN(t->return_count + 1, ETM3_RETURN_STACK);
    } else if (run->end == RUN_EXCEPTION_RETURN) {
        etm3_packet_mark(&t->packets, ETM3_EXCEPTION_RETURN);
    }
}

static void put_flow(Etm3 *e, const Run *run, uint32_t traced)
{
    Etm3Trace *t = &e->trace;
    unsigned first = t->mid_run ? 0 : MIN(ctz32(traced), run->count);

    t->tracing &= !first;
    t->cycle += first;
    if (first == run->count) {
        return;
    }
    if (!t->mid_run) {
        put_position(e, run, first);
    }
    t->cycle += run->count - first;
    counters.instructions_traced += run->count - first;
    t->last_address = run_target(run, run->count - 1);
    t->mid_run = run->end == RUN_CONTINUES;
    if (!t->mid_run) {
        put_waypoint(e, run);
    }
}

/* ETMv3 traces an instruction that faults, and then cancels it. */
static void begin_exception(Etm3 *e, const Run *run)
{
    Etm3Trace *t = &e->trace;

    t->exception = exception_number(run->exception);
    t->cancels = !e->ptm &&
                 (t->exception == UNDEFINED || t->exception == DATA_ABORT);
    if (t->cancels) {
        etm3_packet_flush_atoms(&t->packets);
        etm3_packet_atom(&t->packets, true, 0);
    } else if (t->mid_run) {
        etm3_packet_waypoint(&t->packets, t->last_address);
    }
    t->mid_run = false;
}

static void put_run(Etm3 *e, const Run *run, uint32_t traced)
{
    Etm3Trace *t = &e->trace;

    if (t->exception) {
        etm3_packet_exception(&t->packets, run_target(run, 0), t->exception,
                              t->cancels, take_cycles(t));
        t->exception = 0;
        t->wants_timestamp = true;
        put_notices(e);
    }
    if (run->end == RUN_EXCEPTION) {
        if (t->tracing) {
            begin_exception(e, run);
        }
        return;
    }
    (e->ptm ? put_flow : put_instructions)(e, run, traced);
    t->wants_timestamp |= run->end == RUN_EXCEPTION_RETURN;
    if (t->tracing || t->wants_trigger) {
        put_notices(e);
    }
}

/* All that came after the first @kept bytes is lost. */
static void overflow(Etm3Trace *t, size_t kept)
{
    t->packets.len = kept;
    t->packets.atoms = t->packets.atom_count = 0;
    t->overflowed = t->was_overflowed = true;
    t->tracing = t->mid_run = false;
    t->exception = 0;
    t->sync_at = 0;
    counters.overflows++;
}

static void trace_run(Etm3 *e, const Run *run)
{
    Etm3Trace *t = &e->trace;
    uint32_t traced = etm3_resources_run(e, run);
    size_t kept = t->packets.len;
    uint64_t backlog;

    t->backlog -= MIN(t->backlog, run->count * t->rate);
    t->overflowed &= t->backlog || kept > FIFO_SIZE;
    if (t->overflowed) {
        t->cycle += run->count;
        return;
    }
    put_run(e, run, traced);
    backlog = t->backlog + (t->packets.len - kept) * BYTE;
    if (backlog > FIFO_SIZE * BYTE || t->packets.len > ETM3_PACKETS_SIZE / 2) {
        overflow(t, kept);
    } else {
        t->backlog = backlog;
    }
}

void etm3_trace_catch_up(Etm3 *e)
{
    CoreProbe *probe = e->probe;
    Etm3Trace *t = &e->trace;
    unsigned head = qatomic_load_acquire(&probe->head);

    if (CONTROL(e, TIMESTAMPS)) {
        t->now = MAX(t->now, fabric_now());
    }
    t->rate = MAX(1, fabric_options.link_rate * BYTE / CYCLES_PER_US /
                     etm3_running_units());
    for (unsigned i = probe->tail; i != head && !e->forbidden; i++) {
        trace_run(e, &probe->queue[i % PROBE_QUEUE]);
        if (t->packets.len > FIFO_SIZE) {
            transmit_some(e);
        }
    }
    qatomic_store_release(&probe->tail, head);
    transmit_some(e);
}

void etm3_trace_flush(Etm3 *e)
{
    Etm3Trace *t = &e->trace;

    etm3_packet_flush_atoms(&t->packets);
    t->wants_timestamp = true;
    put_notices(e);
    transmit(e, t->packets.len);
}

/* A stream begins with an alignment, whether or not anything is traced. */
void etm3_trace_start(Etm3 *e)
{
    Etm3Trace *t = &e->trace;

    memset(t, 0, offsetof(Etm3Trace, packets.bytes));
    t->packets.ptm = e->ptm;
    t->packets.cycle_accurate = CONTROL(e, CYCLES);
    t->packets.non_secure = FIELD_EX32(e->ids->idr, ETMIDR, SECURITY);
    t->packets.context_bytes = (1 << CONTROL(e, CONTEXT_SIZE)) / 2;
    t->sync_at = e->regs[R_ETMSYNCFR] ?: UINT64_MAX;
    t->now = fabric_now();
    etm3_packet_alignment(&t->packets);
}
