/*
 * PMU events
 *
 * The caches write back and replace the least recently used line. Conditional
 * branches have two-bit counters, returns a stack, and other indirect branches
 * their last target.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qemu/units.h"
#include "cpu.h"
#include "exec/tb-flush.h"
#include "board.h"
#include "events.h"
#include "probe.h"

#define LINE 64
#define L1_WAYS 4
#define L1_SETS (32 * KiB / LINE / L1_WAYS)
#define L2_WAYS 16
#define L2_SETS (1 * MiB / LINE / L2_WAYS)
#define PREDICTORS 4096
#define RETURNS 8

/* The low bits of a line's tag */
#define VALID 1
#define DIRTY 2

#define ALWAYS_COUNTED \
    (EVENT(INST_RETIRED) | EVENT(EXC_TAKEN) | EVENT(EXC_RETURN))

typedef struct Core {
    uint64_t counts[EVENT_LIMIT], traced[2][EVENT_LIMIT];
    uint64_t l1[L1_SETS][L1_WAYS], l2[L2_SETS][L2_WAYS];
    uint8_t taken[PREDICTORS];
    uint64_t targets[PREDICTORS], returns[RETURNS];
    unsigned return_top;
} Core;

bool events_modelled;

static Core cores[BOARD_MAX_CORES];
static uint64_t traced_at_reset[2][EVENT_LIMIT];

static void retranslate(CPUState *cpu, run_on_cpu_data unused)
{
    tb_flush(cpu);
}

void events_want(uint32_t events)
{
    if (events & ~ALWAYS_COUNTED && !qatomic_xchg(&events_modelled, true)) {
        async_safe_run_on_cpu(current_cpu ?: first_cpu, retranslate,
                              RUN_ON_CPU_NULL);
    }
}

uint64_t events_read(CPUARMState *env, unsigned event)
{
    if (event == EVENT_INST_RETIRED) {
        return probe_instructions(env_archcpu(env));
    }
    events_want(BIT(event));
    return cores[env_cpu(env)->cpu_index].counts[event];
}

void events_count(unsigned core, uint32_t events, unsigned el, bool traced)
{
    for (; events; events &= events - 1) {
        cores[core].counts[ctz32(events)]++;
        cores[core].traced[el != 0][ctz32(events)] += traced;
    }
}

/* Moves a line to the front of @set. On a miss, @evicted is what left. */
static bool look_up(uint64_t *set, unsigned ways, uint64_t address, bool store,
                    uint64_t *evicted)
{
    uint64_t tag = (address & -LINE) | VALID;
    unsigned way = 0;
    bool hit;

    while (way < ways - 1 && (set[way] & ~DIRTY) != tag) {
        way++;
    }
    hit = (set[way] & ~DIRTY) == tag;
    *evicted = hit ? 0 : set[way];
    tag = (hit ? set[way] : tag) | (store ? DIRTY : 0);
    memmove(set + 1, set, way * sizeof(*set));
    set[0] = tag;
    return hit;
}

static uint32_t access_l2(Core *c, uint64_t address, bool write_back)
{
    uint64_t evicted;
    bool hit = look_up(c->l2[address / LINE % L2_SETS], L2_WAYS, address,
                       write_back, &evicted);

    return EVENT(L2D_CACHE) |
           (hit || write_back ? 0 : EVENT(L2D_CACHE_REFILL)) |
           (evicted & DIRTY ? EVENT(L2D_CACHE_WB) : 0);
}

uint32_t events_of_access(unsigned core, uint64_t address, bool store,
                          uint32_t *second_cycle)
{
    uint32_t events = EVENT(L1D_CACHE) | EVENT(MEM_ACCESS) |
                      (store ? EVENT(ST_RETIRED) : EVENT(LD_RETIRED));
    Core *c = &cores[core];
    uint64_t evicted;

    if (!look_up(c->l1[address / LINE % L1_SETS], L1_WAYS, address, store,
                 &evicted)) {
        events |= EVENT(L1D_CACHE_REFILL) | access_l2(c, address, false);
    }
    *second_cycle = evicted & DIRTY ?
                    EVENT(L1D_CACHE_WB) | access_l2(c, evicted, true) : 0;
    return events;
}

static bool predicts_direction(Core *c, unsigned slot, bool taken)
{
    uint8_t before = c->taken[slot];

    c->taken[slot] = taken ? MIN(before + 1, 3) : MAX(before - 1, 0);
    return (before >= 2) == taken;
}

uint32_t events_of_branch(unsigned core, unsigned end, uint64_t address,
                          uint64_t target)
{
    uint32_t events = EVENT(PC_WRITE_RETIRED) | EVENT(BR_PRED);
    unsigned slot = address / 4 % PREDICTORS;
    Core *c = &cores[core];
    bool right = true;

    if (end == RUN_NOT_TAKEN) {
        right = predicts_direction(c, slot, target != address + 4);
    } else if (end == RUN_RETURN) {
        right = c->returns[c->return_top-- % RETURNS] == target;
    } else if (end == RUN_INDIRECT_BRANCH || end == RUN_INDIRECT_CALL) {
        right = c->targets[slot] == target;
        c->targets[slot] = target;
    }
    if (end == RUN_CALL || end == RUN_INDIRECT_CALL) {
        c->returns[++c->return_top % RETURNS] = address + 4;
    }
    return events | (end <= RUN_CALL ? EVENT(BR_IMMED_RETIRED) : 0) |
           (right ? 0 : EVENT(BR_MIS_PRED));
}

static uint64_t traced_total(unsigned level, unsigned event)
{
    uint64_t total = 0;

    for (unsigned core = 0; core < BOARD_MAX_CORES; core++) {
        total += cores[core].traced[level][event];
    }
    return total;
}

void events_reset_json(void)
{
    for (unsigned event = 0; event < EVENT_LIMIT; event++) {
        traced_at_reset[0][event] = traced_total(0, event);
        traced_at_reset[1][event] = traced_total(1, event);
    }
}

static void append_event(GString *json, const char *name, unsigned event)
{
    if (event == EVENT_INST_RETIRED) {
        return;
    }
    for (unsigned level = 0; level < 2; level++) {
        g_string_append_printf(json, ",\n  \"%s_el%u\": %" PRIu64, name, level,
            traced_total(level, event) - traced_at_reset[level][event]);
    }
}

void events_append_json(GString *json)
{
    unsigned exporting = 0;
    CPUState *cpu;

#define APPEND(NAME, name, code) append_event(json, #name, code);
    BOARD_EVENTS(APPEND)
    CPU_FOREACH(cpu) {
        exporting += probe_exports_events(ARM_CPU(cpu));
    }
    g_string_append_printf(json, ",\n  \"pmu_exporting\": %u", exporting);
}
