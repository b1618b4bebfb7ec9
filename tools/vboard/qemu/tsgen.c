/*
 * CoreSight timestamp generator (Arm DDI 0480), counting at 250 MHz
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "fabric.h"

REG32(CNTCR, 0x000)
    FIELD(CNTCR, EN, 0, 1)
    FIELD(CNTCR, HDBG, 1, 1)
REG32(CNTSR, 0x004)
REG32(CNTCVL, 0x008)
REG32(CNTCVU, 0x00c)
REG32(CNTFID0, 0x020)

#define NS_PER_TICK 4

typedef struct Tsgen {
    Component component;
    uint32_t control, frequency_id, written_low;
    uint64_t count;             /* as it was at @since */
    int64_t since;
    bool stuck;
} Tsgen;

/* A board has one timestamp bus. Without a generator, it always counts. */
static Tsgen *generator;

uint64_t tsgen_count(int64_t ns)
{
    if (!generator) {
        return ns / NS_PER_TICK;
    }
    if (!(generator->control & R_CNTCR_EN_MASK) || ns < generator->since ||
        generator->stuck) {
        return generator->count;
    }
    return generator->count + (ns - generator->since) / NS_PER_TICK;
}

static void tsgen_init(Component *c)
{
    generator = (Tsgen *)c;
    generator->stuck = has_fault(c->part, "stuck") || c->unclocked;
    generator->count = 0;
    generator->since = fabric_now();
    generator->control = fabric_options.start_timestamps;
}

static bool tsgen_read(Component *c, unsigned offset, uint32_t *value)
{
    Tsgen *t = (Tsgen *)c;

    switch (offset) {
    case A_CNTCR:
        *value = t->control;
        return true;
    case A_CNTSR:
        return true;
    case A_CNTCVL:
    case A_CNTCVU:
        *value = tsgen_count(fabric_now()) >> (offset == A_CNTCVU ? 32 : 0);
        return true;
    case A_CNTFID0:
        *value = t->frequency_id;
        return true;
    }
    return false;
}

static bool tsgen_write(Component *c, unsigned offset, uint32_t value)
{
    Tsgen *t = (Tsgen *)c;
    int64_t now = fabric_now();

    switch (offset) {
    case A_CNTCR:
        t->count = tsgen_count(now);
        t->since = now;
        t->control = value & (R_CNTCR_EN_MASK | R_CNTCR_HDBG_MASK);
        return true;
    case A_CNTCVL:
    case A_CNTCVU:
        require(c, !(t->control & R_CNTCR_EN_MASK),
                "the count was written while it runs");
        if (offset == A_CNTCVL) {
            t->written_low = value;
        } else {
            t->count = deposit64(t->written_low, 32, 32, value);
        }
        return true;
    case A_CNTFID0:
        t->frequency_id = value;
        return true;
    }
    return false;
}

const ComponentKind tsgen_kind = {
    .size = sizeof(Tsgen),
    .part_number = 0x101,
    .primecell = true,
    .init = tsgen_init,
    .power_down = tsgen_init,
    .read = tsgen_read,
    .write = tsgen_write,
};
