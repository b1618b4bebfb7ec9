/*
 * Programmable CoreSight replicator (Arm DDI 0480)
 *
 * Bit k of an output's filter discards the trace IDs 16k to 16k + 15. An output
 * that pushes back holds up the other.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "fabric.h"
#include "faults.h"

#define OUTPUTS 2

typedef struct Replicator {
    Component component;
    uint8_t filters[OUTPUTS];
} Replicator;

static bool passes(Component *c, unsigned output, uint8_t id)
{
    return !(((Replicator *)c)->filters[output] & BIT(id / 16));
}

static bool replicator_read(Component *c, unsigned offset, uint32_t *value)
{
    if (offset / 4 >= OUTPUTS) {
        return false;
    }
    *value = ((Replicator *)c)->filters[offset / 4];
    return true;
}

static bool replicator_write(Component *c, unsigned offset, uint32_t value)
{
    if (offset / 4 >= OUTPUTS) {
        return false;
    }
    ((Replicator *)c)->filters[offset / 4] = value;
    return true;
}

static void replicator_receive(Component *c, unsigned input, uint8_t id,
                               const uint8_t *data, size_t len)
{
    /* Not even a flush gets past an output that never accepts. */
    for (unsigned output = 0; output < OUTPUTS; output++) {
        if (passes(c, output, id) && !link_room(c, output, id) &&
            has_fault(c->outputs[output].peer->part, "port-clock")) {
            return;
        }
    }
    for (unsigned output = 0; output < OUTPUTS; output++) {
        if (passes(c, output, id)) {
            link_send(c, output, id, data, len);
        }
    }
}

static size_t replicator_room(Component *c, unsigned input, uint8_t id)
{
    size_t room = SIZE_MAX;

    for (unsigned output = 0; output < OUTPUTS; output++) {
        if (passes(c, output, id)) {
            room = MIN(room, link_room(c, output, id));
        }
    }
    return room;
}

static void replicator_flush(Component *c, unsigned output)
{
    link_flush(c, 0);
}

static void replicator_power_down(Component *c)
{
    memset(((Replicator *)c)->filters, 0, OUTPUTS);
}

const ComponentKind replicator_kind = {
    .size = sizeof(Replicator),
    .part_number = 0x909,
    .devtype = 0x22,
    .read = replicator_read,
    .write = replicator_write,
    .receive = replicator_receive,
    .room = replicator_room,
    .flush = replicator_flush,
    .power_down = replicator_power_down,
};
