/*
 * The trace that an ETMv4.0 unit generates, and its FIFO (Arm IHI 0064)
 *
 * Once an instruction is traced, so is the rest of its run. The FIFO drains by
 * cycles, not by the clock, so overflow does not depend on the host.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qemu/timer.h"
#include "etm.h"
#include "self-hosted.h"

#define FIFO_SIZE 256
#define BYTE 65536ull           /* the unit of EtmTrace.drained */
#define CYCLES_PER_US 1000
#define CYCLE_COUNTER_LIMIT 4096

/* The unit may merge requests for timestamps; it does so for this long. */
#define TIMESTAMP_INTERVAL 128

#define CONFIG(e, field) FIELD_EX32((e)->regs[R_TRCCONFIGR], TRCCONFIGR, field)

static size_t fifo_level(const EtmTrace *t)
{
    return t->packets.len - MIN(t->drained / BYTE, t->packets.len);
}

static void transmit(Etm *e, size_t len)
{
    EtmTrace *t = &e->trace;
    Packets *p = &t->packets;

    link_send(&e->component, 0, e->regs[R_TRCTRACEIDR], p->bytes, len);
    counters.trace_bytes += len;
    t->bytes += len;
    t->drained -= MIN(t->drained, len * BYTE);
    p->len -= len;
    memmove(p->bytes, p->bytes + len, p->len);
}

static void measure_link(Etm *e)
{
    size_t room = link_room(&e->component, 0, e->regs[R_TRCTRACEIDR]);

    e->trace.room = MIN(room, PACKETS_SIZE / 2) * BYTE;
    e->trace.rate = MAX(1, fabric_options.link_rate * BYTE / CYCLES_PER_US /
                           etm_running_units());
}

static void synchronise(Etm *e)
{
    EtmTrace *t = &e->trace;
    unsigned period = e->regs[R_TRCSYNCPR];

    t->sync_at = period ? t->bytes + t->packets.len + BIT(period) : UINT64_MAX;
    packet_sync(&t->packets, CONFIG(e, CCI) ? e->regs[R_TRCCCCTLR] : 0);
    t->need_address = t->need_context = true;
    t->return_count = 0;
    etm_request_timestamp(t, TIMESTAMP_NOW);
}

static uint32_t uncounted_cycles(const EtmTrace *t)
{
    uint64_t cycles = t->cycle - t->counted_cycle;

    return t->cycles_known && cycles < CYCLE_COUNTER_LIMIT ? cycles
                                                           : CYCLES_UNKNOWN;
}

static void put_timestamp(Etm *e)
{
    EtmTrace *t = &e->trace;
    uint32_t cycles = CONFIG(e, CCI) ? uncounted_cycles(t) : CYCLES_UNKNOWN;
    int64_t ns = t->last_ns;

    /* The clock is read once for many runs. */
    if (t->cycle < t->last_cycle) {
        ns = t->first_ns + muldiv64(t->last_ns - t->first_ns,
                                    t->cycle - t->first_cycle,
                                    t->last_cycle - t->first_cycle);
    }
    packet_timestamp(&t->packets,
                     self_hosted_uses_timer(e->component.part->core) ?
                     ns / (NANOSECONDS_PER_SECOND / TIMER_HZ) : tsgen_count(ns),
                     cycles);
    t->timestamp_request = TIMESTAMP_NONE;
    t->timestamp_cycle = t->cycle;
}

static void put_time(Etm *e)
{
    EtmTrace *t = &e->trace;

    if (CONFIG(e, CCI)) {
        uint32_t cycles = uncounted_cycles(t), threshold = e->regs[R_TRCCCCTLR];

        if (cycles >= threshold) {
            packet_cycle_count(&t->packets, cycles == CYCLES_UNKNOWN ?
                               cycles : cycles - threshold);
            t->counted_cycle = t->cycle;
            t->cycles_known = true;
        }
    }
    if (CONFIG(e, TS) && t->timestamp_request &&
        (t->timestamp_request == TIMESTAMP_NOW ||
         t->cycle - t->timestamp_cycle >= TIMESTAMP_INTERVAL)) {
        put_timestamp(e);
    }
}

/* Tells the decoder what it cannot know about the instruction at @pc. */
static void put_position(Etm *e, const Run *run, uint64_t pc)
{
    EtmTrace *t = &e->trace;
    bool new_id = CONFIG(e, CID) &&
                  (t->need_context || run->context_id != t->context_id);
    bool new_vmid = CONFIG(e, VMID) &&
                    (t->need_context || etm_vmid(e, run) != t->vmid);

    if (t->need_context || new_id || new_vmid || run->el != t->el) {
        PacketContext context = {
            .el = run->el,
            .aarch64 = run->isa == ISA_A64,
            .vmid_bytes = new_vmid *
                          FIELD_EX32(e->regs[R_TRCIDR2], TRCIDR2, VMIDSIZE),
            .vmid = etm_vmid(e, run),
            .with_id = new_id,
            .id = run->context_id,
        };

        if (t->need_address) {
            packet_address_with_context(&t->packets, pc, &context);
        } else {
            packet_context(&t->packets, &context);
        }
        t->el = run->el;
        t->vmid = context.vmid;
        t->context_id = run->context_id;
    } else if (t->need_address) {
        packet_address(&t->packets, pc);
    }
    t->need_address = t->need_context = false;
}

static void push_return(EtmTrace *t, const Run *run)
{
    t->returns[++t->return_top % ETM_RETURN_STACK] =
        run_target(run, run->count);
    t->return_count = MIN(t->return_count + 1, ETM_RETURN_STACK);
}

static bool pop_return(EtmTrace *t, uint64_t target)
{
    if (!t->return_count ||
        t->returns[t->return_top % ETM_RETURN_STACK] != target) {
        return false;
    }
    t->return_top--;
    t->return_count--;
    return true;
}

static void put_waypoint(Etm *e, const Run *run)
{
    EtmTrace *t = &e->trace;
    bool with_target;

    packet_atom(&t->packets, run->end != RUN_NOT_TAKEN);
    if (run->end == RUN_NOT_TAKEN) {
        return;
    }
    if (run->end == RUN_EXCEPTION_RETURN) {
        if (!e->ete) {
            packet_exception_return(&t->packets);
        }
        t->need_address = true;
        return;
    }
    with_target = CONFIG(e, BB) && etm_broadcasts(e, run);
    if (run->end == RUN_INDIRECT_BRANCH || run->end == RUN_RETURN) {
        with_target = with_target || !CONFIG(e, RS) ||
                      !pop_return(t, run->next);
    } else if (run->end == RUN_CALL || run->end == RUN_INDIRECT_CALL) {
        with_target |= run->end == RUN_INDIRECT_CALL;
        push_return(t, run);
    }
    if (with_target) {
        packet_address(&t->packets, run->next);
    }
}

static void put_run(Etm *e, const Run *run, unsigned first)
{
    EtmTrace *t = &e->trace;

    if (t->bytes + t->packets.len >= t->sync_at && !t->mid_run) {
        synchronise(e);
    }
    if (!t->tracing || first) {
        packet_trace_on(&t->packets);
        t->need_address = t->need_context = true;
        t->return_count = 0;
    }
    put_position(e, run, run_target(run, first));
    if (run->end == RUN_CONTINUES) {
        return;
    }
    if (run->end == RUN_EXCEPTION) {
        packet_exception(&t->packets, run->exception, run->next);
        t->need_address = true;
    } else {
        put_waypoint(e, run);
    }
    put_time(e);
}

void etm_trace_event(Etm *e, unsigned events)
{
    EtmTrace *t = &e->trace;

    /* Beyond this, the run overflows anyway. */
    if (!t->overflowed && fifo_level(t) <= FIFO_SIZE) {
        if (t->bytes + t->packets.len >= t->sync_at) {
            synchronise(e);
        }
        packet_event(&t->packets, events);
    }
}

static void recover(Etm *e)
{
    e->trace.overflowed = false;
    packet_overflow(&e->trace.packets);
    synchronise(e);
}

/* All that came after the first @kept bytes is lost. */
static void overflow(EtmTrace *t, size_t kept)
{
    t->packets.len = kept;
    t->packets.atoms = t->packets.atom_count = 0;
    t->overflowed = true;
    t->tracing = t->cycles_known = false;
    counters.overflows++;
}

/* The core waits until LEVEL quarters of the FIFO are free. */
static void stall(Etm *e)
{
    EtmTrace *t = &e->trace;
    unsigned level = FIELD_EX32(e->regs[R_TRCSTALLCTLR], TRCSTALLCTLR, LEVEL);
    size_t limit = FIFO_SIZE - level * FIFO_SIZE / 4;
    uint64_t cycles;

    if (fifo_level(t) > limit && t->drained < t->room) {
        cycles = DIV_ROUND_UP((fifo_level(t) - limit) * BYTE, t->rate);
        t->drained += cycles * t->rate;
        t->cycle += cycles;
        t->first_cycle += cycles;
        t->last_cycle += cycles;
        counters.stall_cycles += cycles;
    }
}

static void trace_run(Etm *e, const Run *run)
{
    EtmTrace *t = &e->trace;
    size_t kept;
    int first;

    if (e->forbidden) {
        return;
    }
    if (run->end == RUN_EVENTS) {
        g_array_append_val(e->pmu_events, *run);
        return;
    }
    if (FIELD_EX32(e->regs[R_TRCSTALLCTLR], TRCSTALLCTLR, ISTALL)) {
        stall(e);
    }
    if (t->overflowed && !fifo_level(t)) {
        recover(e);
    }
    kept = t->packets.len;
    t->cycle += run->count;
    t->drained = MIN(t->drained + run->count * t->rate, t->room);
    if (run->end >= RUN_ISB) {
        etm_request_timestamp(t, run->end == RUN_ISB ? TIMESTAMP_SOON
                                                     : TIMESTAMP_NOW);
    }

    first = run->prohibited ? -1 : etm_resources_run(e, run);
    if (t->mid_run && !run->prohibited) {
        first = 0;
    }
    /* An exception is traced if the instruction before it was. */
    if (!run->count && run->end == RUN_EXCEPTION && t->tracing &&
        !run->prohibited && e->resources.levels & BIT(run->el)) {
        first = 0;
    }
    if (first >= 0 && !t->overflowed) {
        put_run(e, run, first);
    }
    t->tracing = first >= 0 && !t->overflowed;

    if (fifo_level(t) > FIFO_SIZE) {
        overflow(t, kept);
    } else if (t->tracing) {
        counters.instructions_traced += run->count - first;
    }
    t->mid_run = t->tracing && run->end == RUN_CONTINUES;
    t->drained = MIN(t->drained, t->packets.len * BYTE);
}

void etm_trace_catch_up(Etm *e)
{
    CoreProbe *probe = e->probe;
    EtmTrace *t = &e->trace;
    unsigned head = qatomic_load_acquire(&probe->head);

    if (CONFIG(e, TS)) {
        t->first_cycle = t->last_cycle = t->cycle;
        for (unsigned i = probe->tail; i != head; i++) {
            t->last_cycle += probe->queue[i % PROBE_QUEUE].count;
        }
        t->first_ns = t->last_ns;
        t->last_ns = MAX(t->last_ns, fabric_now());
    }
    measure_link(e);
    for (unsigned i = probe->tail; i != head; i++) {
        trace_run(e, &probe->queue[i % PROBE_QUEUE]);
        if (t->drained >= PACKETS_SIZE / 4 * BYTE || triggers_waiting) {
            transmit(e, t->drained / BYTE);
            trigger_deliver();
            measure_link(e);
        }
    }
    qatomic_store_release(&probe->tail, head);
    transmit(e, t->drained / BYTE);
    trigger_deliver();
}

void etm_trace_flush(Etm *e)
{
    EtmTrace *t = &e->trace;

    if (t->overflowed) {
        recover(e);
    }
    packet_flush_atoms(&t->packets);
    if (CONFIG(e, TS)) {
        put_timestamp(e);
    }
    transmit(e, t->packets.len);
}

void etm_trace_start(Etm *e)
{
    EtmTrace *t = &e->trace;
    unsigned period = etm_setting(e, R_TRCSYNCPR);

    etm_setting(e, R_TRCCONFIGR);
    etm_setting(e, R_TRCSTALLCTLR);
    require(e, !period || (period >= 8 && period <= 20),
            "TRCSYNCPR %u is reserved", period);
    require(e, !CONFIG(e, CCI) || etm_setting(e, R_TRCCCCTLR) >=
            FIELD_EX32(e->regs[R_TRCIDR3], TRCIDR3, CCITMIN),
            "TRCCCCTLR is below TRCIDR3.CCITMIN");
    memset(t, 0, offsetof(EtmTrace, packets.bytes));
    t->last_ns = fabric_now();
    synchronise(e);
}
