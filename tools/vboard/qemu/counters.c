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

#define THREADS (1 << 22)       /* Linux's largest thread ID */
#define MAX_MODULES 128

/* Linux aligns its 16 KiB stacks to twice their size. */
#define STACK_SHIFT 15
#define STACKS 4096

Counters counters;

static Tally tallies[BOARD_MAX_CORES];

static struct {
    Instructions at_reset;
    uint64_t in_scope_at_last_off;
    bool on, was_on;
    unsigned levels;
} cores[BOARD_MAX_CORES];

static DECLARE_BITMAP(traced_threads, THREADS);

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

static void follow_pause(Tally *t, bool traced, bool in_handler,
                         uint32_t context_id)
{
    if (t->traced && !traced) {
        t->pausing = true;
        t->pause_context = context_id;
        t->before_pause = t->count;
    }
    t->pausing &= in_handler && context_id == t->pause_context;
    if (t->pausing && traced) {
        t->count.paused += t->count.all - t->before_pause.all;
        t->count.in_scope = t->before_pause.in_scope;
        t->pausing = false;
    }
    t->traced = traced;
}

void tally_review(Tally *t, bool traced, unsigned el, uint32_t context_id,
                  bool masked)
{
    unsigned thread = context_id % THREADS;

    follow_pause(t, traced, el && masked, context_id);
    qatomic_set(&t->review, t->pausing);
    t->in_scope = qatomic_read(&cores[t - tallies].levels) & BIT(el);
    if (t->in_scope && !test_bit(thread, traced_threads)) {
        if (traced) {
            set_bit_atomic(thread, traced_threads);
        }
        t->in_scope = traced;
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
    cores[core].on = cores[core].was_on = true;
    for (unsigned i = 0; i < BOARD_MAX_CORES; i++) {
        /* A thread may move to a core before that core's unit is on. */
        if ((i == core || !cores[i].was_on) && cores[i].levels != levels) {
            qatomic_set(&cores[i].levels, levels);
            qatomic_set(&tallies[i].review, true);
        }
    }
}

static void close_scope(void)
{
    for (unsigned i = 0; i < BOARD_MAX_CORES; i++) {
        cores[i].in_scope_at_last_off = tallies[i].count.in_scope;
    }
}

void counters_unit_off(unsigned core)
{
    cores[core].on = false;
    close_scope();
}

void counters_reset(void)
{
    counters = (Counters) { };
    bitmap_zero(traced_threads, THREADS);
    close_scope();
    for (unsigned i = 0; i < BOARD_MAX_CORES; i++) {
        cores[i].at_reset = tallies[i].count;
        cores[i].was_on = cores[i].on;
        if (!cores[i].on) {
            qatomic_set(&cores[i].levels, 0);
        }
        qatomic_set(&tallies[i].review, true);
    }
}

static Instructions sum_cores(void)
{
    Instructions sum = { };

    for (unsigned i = 0; i < BOARD_MAX_CORES; i++) {
        if (cores[i].on) {
            close_scope();
        }
    }
    for (unsigned i = 0; i < BOARD_MAX_CORES; i++) {
        const Instructions *now = &tallies[i].count, *then = &cores[i].at_reset;

        sum.all += now->all - then->all;
        sum.paused += now->paused - then->paused;
        sum.in_modules += now->in_modules - then->in_modules;
        if (cores[i].was_on && cores[i].in_scope_at_last_off > then->in_scope) {
            sum.in_scope += cores[i].in_scope_at_last_off - then->in_scope;
        }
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
    g_string_append(json, "\n}\n");
    return g_string_free(json, false);
}
