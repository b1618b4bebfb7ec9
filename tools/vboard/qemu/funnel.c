/*
 * CoreSight trace funnel (Arm DDI 0314)
 *
 * A disabled input discards its trace and takes no part in a flush. Priority
 * and hold time are stored but change no order.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "fabric.h"

REG32(CTRL, 0x000)
    FIELD(CTRL, ENABLES, 0, 8)
    FIELD(CTRL, HOLD, 8, 4)
REG32(PRIORITY, 0x004)

typedef struct Funnel {
    Component component;
    uint32_t ctrl, priority;
} Funnel;

static void funnel_init(Component *c)
{
    ((Funnel *)c)->ctrl = 3 << R_CTRL_HOLD_SHIFT;
    ((Funnel *)c)->priority = 0;
}

static bool is_open(Component *c, unsigned input)
{
    return ((Funnel *)c)->ctrl & BIT(input);
}

static bool funnel_read(Component *c, unsigned offset, uint32_t *value)
{
    Funnel *f = (Funnel *)c;

    *value = offset == A_CTRL ? f->ctrl : f->priority;
    return offset <= A_PRIORITY;
}

static bool funnel_write(Component *c, unsigned offset, uint32_t value)
{
    Funnel *f = (Funnel *)c;
    unsigned inputs = c->part->devid & 0xf;

    switch (offset) {
    case A_CTRL:
        require(c, FIELD_EX32(value, CTRL, HOLD) != 0xf,
                "the hold time 0xf is reserved");
        f->ctrl = value & (R_CTRL_HOLD_MASK | MAKE_64BIT_MASK(0, inputs));
        return true;
    case A_PRIORITY:
        value &= MAKE_64BIT_MASK(0, 3 * inputs);
        require(c, value == f->priority || !FIELD_EX32(f->ctrl, CTRL, ENABLES),
                "priority changed while an input is enabled");
        f->priority = value;
        return true;
    }
    return false;
}

static void funnel_receive(Component *c, unsigned input, uint8_t id,
                           const uint8_t *data, size_t len)
{
    if (is_open(c, input)) {
        link_send(c, 0, id, data, len);
    }
}

static size_t funnel_room(Component *c, unsigned input, uint8_t id)
{
    return is_open(c, input) ? link_room(c, 0, id) : SIZE_MAX;
}

static void funnel_flush(Component *c, unsigned output)
{
    for (unsigned input = 0; input < COMPONENT_MAX_INPUTS; input++) {
        if (is_open(c, input)) {
            link_flush(c, input);
        }
    }
}

const ComponentKind funnel_kind = {
    .size = sizeof(Funnel),
    .part_number = 0x908,
    .devtype = 0x12,
    .init = funnel_init,
    .power_down = funnel_init,
    .read = funnel_read,
    .write = funnel_write,
    .receive = funnel_receive,
    .room = funnel_room,
    .flush = funnel_flush,
};
