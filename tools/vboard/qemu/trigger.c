/*
 * Trigger wires between components, and what a sink does about them
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "trigger.h"

#define TRIGGER_ID 0x7d

/* An edge that finds the same one still waiting merges with it. */
static Port waiting[64];
unsigned triggers_waiting;

void trigger_post(Component *c, unsigned line)
{
    for (unsigned i = 0; i < triggers_waiting; i++) {
        if (waiting[i].peer == c && waiting[i].number == line) {
            return;
        }
    }
    assert(triggers_waiting < ARRAY_SIZE(waiting));
    waiting[triggers_waiting++] = (Port) { c, line };
}

void trigger_deliver(void)
{
    while (triggers_waiting) {
        Port port = waiting[0];

        memmove(waiting, waiting + 1, --triggers_waiting * sizeof(*waiting));
        if (port.peer->part->kind->trigger) {
            port.peer->part->kind->trigger(port.peer, port.number);
        }
    }
}

static void mark(Component *c, uint32_t ffcr, uint32_t wanted)
{
    if (ffcr & wanted && FIELD_EX32(ffcr, FFCR, CONTINUOUS)) {
        c->part->kind->receive(c, 0, TRIGGER_ID, &(uint8_t) { 0 }, 1);
    }
}

SinkAction sink_trigger(Component *c, SinkTrigger *t, unsigned line,
                        uint32_t ffcr, uint32_t words_after)
{
    SinkAction action = { };

    switch (line) {
    case SINK_FLUSHIN:
        action.flush = FIELD_EX32(ffcr, FFCR, F_ON_FL_IN);
        break;
    case SINK_TRIGIN:
        mark(c, ffcr, R_FFCR_TRIG_ON_TRIG_IN_MASK);
        if (!t->seen) {
            t->seen = true;
            t->bytes_left = words_after * 4ull;
            if (!words_after) {
                trigger_post(c, SINK_COUNTED);
            }
        }
        break;
    case SINK_COUNTED:
        mark(c, ffcr, R_FFCR_TRIG_ON_TRIG_EVT_MASK);
        action.flush = FIELD_EX32(ffcr, FFCR, F_ON_TRIG_EVT);
        action.stop = FIELD_EX32(ffcr, FFCR, STOP_ON_TRIG_EVT);
        break;
    }
    action.stop |= action.flush && FIELD_EX32(ffcr, FFCR, STOP_ON_FL);
    return action;
}

void sink_trigger_count(Component *c, SinkTrigger *t, size_t stored)
{
    if (t->bytes_left) {
        t->bytes_left -= MIN(t->bytes_left, stored);
        if (!t->bytes_left) {
            trigger_post(c, SINK_COUNTED);
        }
    }
}

void sink_signal(Component *c, bool full, bool complete)
{
    cti_signal(c, SINK_FULL, full);
    cti_signal(c, SINK_ACQCOMP, complete);
}
