/*
 * CoreSight cross trigger interfaces (Arm DDI 0480), all on one matrix
 *
 * A CTI drives channel n if it is enabled, and software has set the channel or
 * a high input is attached to it. Through an open gate the other CTIs see that
 * too. An output follows the channels that it is attached to, and the component
 * at its far end acts on the rising edge. Every output acknowledges itself.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "hw/core/cpu.h"
#include "cpu.h"
#include "trigger.h"

REG32(CTICONTROL, 0x000)
REG32(CTIINTACK, 0x010)
REG32(CTIAPPSET, 0x014)
REG32(CTIAPPCLEAR, 0x018)
REG32(CTIAPPPULSE, 0x01c)
REG32(CTIINEN, 0x020)
REG32(CTIOUTEN, 0x0a0)
REG32(CTITRIGINSTATUS, 0x130)
REG32(CTITRIGOUTSTATUS, 0x134)
REG32(CTICHINSTATUS, 0x138)
REG32(CTICHOUTSTATUS, 0x13c)
REG32(CTIGATE, 0x140)
REG32(ASICCTL, 0x144)
REG32(CTIDEVAFF0, 0xfa8)
REG32(CTIDEVAFF1, 0xfac)
FIELD(DEVID, GATES_INPUTS, 24, 1)

#define CHANNELS 0xf
#define LAST (4 * (CTI_TRIGGERS - 1))
#define DEBUG_REQUEST 0

typedef struct Cti {
    Component component;
    bool enabled;
    uint8_t inen[CTI_TRIGGERS], outen[CTI_TRIGGERS];
    uint8_t app, gate, asicctl, outputs;
    QSLIST_ENTRY(Cti) next;
} Cti;

static QSLIST_HEAD(, Cti) ctis;

static uint8_t inputs(const Cti *t)
{
    const TriggerWire *wires = t->component.part->triggers->inputs;
    uint8_t levels = 0;

    for (unsigned n = 0; n < CTI_TRIGGERS; n++) {
        if (wires[n].part) {
            levels |= extract32(fabric_find(wires[n].part)->trigger_levels,
                                wires[n].line, 1) << n;
        }
    }
    return levels;
}

static uint8_t driven(const Cti *t)
{
    uint8_t channels = t->app;

    if (!t->enabled) {
        return 0;
    }
    for (unsigned n = 0; n < CTI_TRIGGERS; n++) {
        if (t->inen[n] && inputs(t) & BIT(n)) {
            channels |= t->inen[n];
        }
    }
    return channels;
}

static uint8_t from_others(const Cti *t)
{
    uint8_t channels = 0;
    Cti *other;

    QSLIST_FOREACH(other, &ctis, next) {
        channels |= other == t ? 0 : driven(other) & other->gate;
    }
    return FIELD_EX32(t->component.part->devid, DEVID, GATES_INPUTS) ?
           channels & t->gate : channels;
}

static void update_outputs(Cti *t)
{
    const Part *part = t->component.part;
    uint8_t channels = t->enabled ? driven(t) | from_others(t) : 0;
    uint8_t before = t->outputs;

    t->outputs = 0;
    for (unsigned n = 0; n < CTI_TRIGGERS; n++) {
        const TriggerWire *wire = &part->triggers->outputs[n];

        t->outputs |= !!(t->outen[n] & channels) << n;
        if (t->outputs & ~before & BIT(n) && wire->part) {
            trigger_post(fabric_find(wire->part), wire->line);
        }
    }
    require(t, part->kind == &cti_kind ||
            !(t->outputs & BIT(DEBUG_REQUEST)),
            "a debug request halts the core, and no debugger will restart it");
}

static void update(void)
{
    Cti *t;

    QSLIST_FOREACH(t, &ctis, next) {
        update_outputs(t);
    }
}

void cti_signal(Component *c, unsigned line, bool level)
{
    if (extract32(c->trigger_levels, line, 1) != level) {
        c->trigger_levels ^= BIT(line);
        update();
    }
}

void cti_pulse(Component *c, unsigned line)
{
    cti_signal(c, line, true);
    cti_signal(c, line, false);
}

static uint64_t affinity(const Part *part)
{
    return part->kind == &cti_kind ? 0 :
           arm_cpu_mp_affinity(ARM_CPU(qemu_get_cpu(part->core))) | BIT(31);
}

static bool cti_read(Component *c, unsigned offset, uint32_t *value)
{
    Cti *t = (Cti *)c;

    switch (offset) {
    case A_CTICONTROL:
        *value = t->enabled;
        break;
    case A_CTIAPPSET:
        *value = t->app;
        break;
    case A_CTIINEN ... A_CTIINEN + LAST:
        *value = t->inen[offset / 4 - R_CTIINEN];
        break;
    case A_CTIOUTEN ... A_CTIOUTEN + LAST:
        *value = t->outen[offset / 4 - R_CTIOUTEN];
        break;
    case A_CTITRIGINSTATUS:
        *value = inputs(t);
        break;
    case A_CTITRIGOUTSTATUS:
        *value = t->outputs;
        break;
    case A_CTICHINSTATUS:
        *value = from_others(t);
        break;
    case A_CTICHOUTSTATUS:
        *value = driven(t) & t->gate;
        break;
    case A_CTIGATE:
        *value = t->gate;
        break;
    case A_ASICCTL:
        *value = t->asicctl;
        break;
    case A_CTIDEVAFF0:
    case A_CTIDEVAFF1:
        *value = affinity(c->part) >> (offset == A_CTIDEVAFF1 ? 32 : 0);
        break;
    default:
        return false;
    }
    return true;
}

static bool cti_write(Component *c, unsigned offset, uint32_t value)
{
    Cti *t = (Cti *)c;
    uint8_t channels = value & CHANNELS;

    switch (offset) {
    case A_CTICONTROL:
        t->enabled = value & 1;
        break;
    case A_CTIINTACK:
        break;
    case A_CTIAPPSET:
        t->app |= channels;
        break;
    case A_CTIAPPPULSE:
        t->app |= channels;
        update();
        /* fall through */
    case A_CTIAPPCLEAR:
        t->app &= ~channels;
        break;
    case A_CTIINEN ... A_CTIINEN + LAST:
        t->inen[offset / 4 - R_CTIINEN] = channels;
        break;
    case A_CTIOUTEN ... A_CTIOUTEN + LAST:
        t->outen[offset / 4 - R_CTIOUTEN] = channels;
        break;
    case A_CTIGATE:
        t->gate = channels;
        break;
    case A_ASICCTL:
        t->asicctl = value;
        break;
    default:
        return false;
    }
    update();
    return true;
}

static void cti_reset(Component *c)
{
    Cti *t = (Cti *)c;

    *t = (Cti) { .component = *c, .gate = CHANNELS, .next = t->next };
}

static void cti_init(Component *c)
{
    cti_reset(c);
    QSLIST_INSERT_HEAD(&ctis, (Cti *)c, next);
}

#define CTI_KIND(part, architecture) {                                  \
    .size = sizeof(Cti),                                                \
    .part_number = part,                                                \
    .devtype = 0x14,                                                    \
    .devarch = architecture,                                            \
    .init = cti_init,                                                   \
    .power_down = cti_reset,                                            \
    .read = cti_read,                                                   \
    .write = cti_write,                                                 \
}

const ComponentKind cti_kind = CTI_KIND(0x906, 0);
const ComponentKind core_cti_kind = CTI_KIND(0x906, 0);
const ComponentKind a53_cti_kind = CTI_KIND(0x9a8, 0x47701a14);
