/*
 * The board's counters, which Documentation/virtual-board.md defines
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qemu/atomic.h"
#include "qemu/bitmap.h"
#include "board.h"
#include "counters.h"
#include "events.h"
#include "probe.h"

#define THREAD_IDS 65536
#define THREADS (THREAD_IDS + BOARD_MAX_CORES)  /* with each core's idle task */
#define MAX_MODULES 128

/* Linux aligns its 16 KiB stacks to twice their size. */
#define STACK_SHIFT 15
#define STACKS 4096

Counters counters;

static Tally tallies[BOARD_MAX_CORES];

static struct {
    Instructions at_reset;
    unsigned levels;            /* 0 until its unit is first enabled */
    unsigned starts;            /* how often tracing has begun on it */
    uint64_t awaiting;          /* in scope once it does so again */
} cores[BOARD_MAX_CORES];

static DECLARE_BITMAP(traced_threads, THREADS);

/* What a thread has run untraced on each core since it was last traced */
static struct Missed {
    uint64_t count;
    unsigned starts;
} missed[THREADS][BOARD_MAX_CORES];

static ServiceModule modules[MAX_MODULES];
static size_t module_count;
static uint64_t counted_start, counted_size;

/* For each stack that is inside a module: its pointer on the way in. */
static uint64_t entry_sp[STACKS];

Tally *counters_tally(unsigned core)
{
    return &tallies[core];
}

uint64_t counters_executed(unsigned core)
{
    return qatomic_read(&tallies[core].count.all);
}

static void add_to_scope(unsigned core, uint64_t count)
{
    qatomic_add(&tallies[core].count.in_scope, count);
}

static void end_stretch(Tally *t)
{
    uint64_t count = t->count.all - t->since;
    uint64_t in_modules = t->count.in_modules - t->modules_since;
    unsigned core = t - tallies;

    t->since = t->count.all;
    t->modules_since = t->count.in_modules;
    if (t->pausing) {
        t->count.paused += count;
    } else if (t->in_scope && t->traced) {
        add_to_scope(core, count);
    } else if (t->in_scope) {
        t->count.paused += in_modules;
        missed[t->thread][core].count += count - in_modules;
        missed[t->thread][core].starts = cores[core].starts;
    }
}

/* What @thread missed is in scope, as far as each core is traced again. */
static void thread_is_traced(unsigned thread)
{
    bool known = test_bit(thread, traced_threads);

    for (unsigned core = 0; core < BOARD_MAX_CORES; core++) {
        struct Missed *m = &missed[thread][core];

        if (!m->count) {
            continue;
        }
        if (known && m->starts != qatomic_read(&cores[core].starts)) {
            add_to_scope(core, m->count);
        } else if (known) {
            qatomic_add(&cores[core].awaiting, m->count);
        }
        m->count = 0;
    }
    if (!known) {
        set_bit_atomic(thread, traced_threads);
    }
}

void tally_review(Tally *t, bool traced, unsigned el, uint32_t context_id,
                  bool masked)
{
    unsigned core = t - tallies;
    unsigned thread = context_id ? context_id % THREAD_IDS : THREAD_IDS + core;
    bool in_handler = el && masked && thread == t->thread;

    t->pausing &= in_handler;
    if (t->pausing && !traced) {
        return;
    }
    end_stretch(t);
    if (traced && !t->traced) {
        qatomic_inc(&cores[core].starts);
        add_to_scope(core, qatomic_xchg(&cores[core].awaiting, 0));
    }
    t->pausing = t->traced && !traced && in_handler;
    qatomic_set(&t->review, t->pausing);
    t->traced = traced;
    t->thread = thread;
    t->in_scope = qatomic_read(&cores[core].levels) & BIT(el);
    if (t->in_scope && traced) {
        thread_is_traced(thread);
    }
}

/* A module's size includes its data, which may lie elsewhere. */
static bool in_counted_module(uint64_t address)
{
    const ServiceModule *nearest = NULL;

    if (address - counted_start >= counted_size) {
        return false;
    }
    for (size_t i = 0; i < module_count; i++) {
        if (address - modules[i].start < modules[i].size &&
            (!nearest || modules[i].start > nearest->start)) {
            nearest = &modules[i];
        }
    }
    return nearest && nearest->counted;
}

void tally_kernel_run(Tally *t, uint32_t count, uint64_t next, uint64_t sp,
                      bool returned)
{
    uint64_t *entry = &entry_sp[(sp >> STACK_SHIFT) % STACKS];

    if (*entry >> STACK_SHIFT == sp >> STACK_SHIFT && *entry) {
        t->count.in_modules += count;
        if (returned && sp >= *entry) {
            *entry = 0;
        }
    } else if (in_counted_module(next)) {
        *entry = sp;
    }
}

void counters_map_modules(const ServiceModule *list, size_t count)
{
    uint64_t start = UINT64_MAX, end = 0;

    module_count = MIN(count, MAX_MODULES);
    for (size_t i = 0; i < module_count; i++) {
        modules[i] = list[i];
        if (list[i].counted) {
            start = MIN(start, list[i].start);
            end = MAX(end, list[i].start + list[i].size);
        }
    }
    counted_start = start;
    counted_size = end ? end - start : 0;
}

void counters_unit_on(unsigned core, unsigned levels)
{
    if (cores[core].levels != levels) {
        qatomic_set(&cores[core].levels, levels);
        qatomic_set(&tallies[core].review, true);
    }
}

/* With the stretch that is under way */
static Instructions count_of(unsigned core)
{
    const Tally *t = &tallies[core];
    Instructions count = t->count;
    uint64_t since = qatomic_read(&t->since);

    if (t->traced && t->in_scope && count.all > since) {
        count.in_scope += count.all - since;
    }
    return count;
}

void counters_reset(void)
{
    counters = (Counters) { };
    events_reset_json();
    bitmap_zero(traced_threads, THREADS);
    for (unsigned i = 0; i < BOARD_MAX_CORES; i++) {
        cores[i].at_reset = count_of(i);
        qatomic_set(&cores[i].awaiting, 0);
        if (!probe_of_core(i)->recording) {
            qatomic_set(&cores[i].levels, 0);
        }
        qatomic_set(&tallies[i].review, true);
    }
}

static Instructions sum_cores(void)
{
    Instructions sum = { };

    for (unsigned i = 0; i < BOARD_MAX_CORES; i++) {
        Instructions now = count_of(i), then = cores[i].at_reset;

        sum.all += now.all - then.all;
        sum.in_scope += MAX(now.in_scope, then.in_scope) - then.in_scope;
        sum.paused += now.paused - then.paused;
        sum.in_modules += now.in_modules - then.in_modules;
    }
    return sum;
}

char *counters_json(void)
{
    Instructions sum = sum_cores();
    const struct {
        const char *name;
        uint64_t value;
    } fields[] = {
        { "register_accesses", counters.register_accesses },
        { "trace_bytes", counters.trace_bytes },
        { "overflows", counters.overflows },
        { "stall_cycles", counters.stall_cycles },
        { "power_downs", counters.power_downs },
        { "instructions", sum.all },
        { "instructions_traced", counters.instructions_traced },
        { "instructions_in_scope", sum.in_scope },
        { "instructions_paused", sum.paused },
        { "instructions_in_modules", sum.in_modules },
    };
    GString *json = g_string_new("{");

    for (unsigned i = 0; i < ARRAY_SIZE(fields); i++) {
        g_string_append_printf(json, "%s\n  \"%s\": %" PRIu64, i ? "," : "",
                               fields[i].name, fields[i].value);
    }
    events_append_json(json);
    g_string_append(json, "\n}\n");
    return g_string_free(json, false);
}
