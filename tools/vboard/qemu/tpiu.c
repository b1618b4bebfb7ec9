/*
 * CoreSight TPIU (Arm DDI 0314), and a probe that writes its port to a file
 *
 * It comes out of reset running, with one data pin and no formatter. Each pin
 * carries 250 Mbit/s, and trace that comes faster is pushed back. Once stopped,
 * it discards its input until the stop bits are cleared. Syncs that would only
 * fill idle time are left out of the file.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/units.h"
#include "formatter.h"
#include "trigger.h"

REG32(SUPPORTED_PORT_SIZES, 0x000)
REG32(CURRENT_PORT_SIZE, 0x004)
REG32(FFSR, 0x300)
    FIELD(FFSR, FT_STOPPED, 1, 1)
REG32(FSCR, 0x308)

#define STOP_BITS (R_FFCR_STOP_ON_FL_MASK | R_FFCR_STOP_ON_TRIG_EVT_MASK)
#define NS_PER_BYTE_AND_PIN 32

/* Sources hand trace over in bursts, so the rate holds only over this much. */
#define BURST (16 * KiB)

typedef struct Tpiu {
    Component component;
    uint32_t port_size, ffcr, fscr;
    bool stopped, unclocked;
    Handshake flush;
    SinkTrigger trigger;
    Formatter formatter;
    GByteArray *frames, *pins;
    unsigned frames_to_sync;
    int64_t busy_until;
    int file;
} Tpiu;

static void tpiu_reset(Component *c)
{
    Tpiu *t = (Tpiu *)c;

    t->port_size = 1;
    t->fscr = 0x40;
    t->ffcr = 0;
    t->stopped = false;
    formatter_reset(&t->formatter);
}

static void tpiu_init(Component *c)
{
    Tpiu *t = (Tpiu *)c;
    const char *path = fabric_options.trace_port;

    t->unclocked = has_fault(c->part, "port-clock");
    t->frames = g_byte_array_new();
    t->pins = g_byte_array_new();
    t->file = path ? qemu_create(path, O_WRONLY | O_TRUNC, 0666, &error_fatal)
                   : -1;
    tpiu_reset(c);
}

static unsigned pins(const Tpiu *t)
{
    return ctz32(t->port_size) + 1;
}

static void put_on_pins(Tpiu *t, const uint8_t *data, size_t len)
{
    t->busy_until = MAX(t->busy_until, fabric_now()) +
                    len * NS_PER_BYTE_AND_PIN / pins(t);
    require(t, t->file < 0 || qemu_write_full(t->file, data, len) == len,
            "cannot write %s: %s", fabric_options.trace_port, strerror(errno));
}

static void send_frames(Tpiu *t)
{
    static const uint8_t sync[] = { 0xff, 0xff, 0xff, 0x7f };

    for (unsigned at = 0; at < t->frames->len; at += FRAME_SIZE) {
        if (!t->frames_to_sync--) {
            g_byte_array_append(t->pins, sync, sizeof(sync));
            t->frames_to_sync = t->fscr - 1;
        }
        g_byte_array_append(t->pins, t->frames->data + at, FRAME_SIZE);
    }
    put_on_pins(t, t->pins->data, t->pins->len);
    g_byte_array_set_size(t->frames, 0);
    g_byte_array_set_size(t->pins, 0);
}

static void tpiu_receive(Component *c, unsigned input, uint8_t id,
                         const uint8_t *data, size_t len)
{
    Tpiu *t = (Tpiu *)c;

    if (t->stopped || t->unclocked) {
        return;
    }
    if (FIELD_EX32(t->ffcr, FFCR, FORMAT)) {
        formatter_add(&t->formatter, id, data, len, t->frames);
        send_frames(t);
    } else {
        put_on_pins(t, data, len);
    }
}

static size_t tpiu_room(Component *c, unsigned input, uint8_t id)
{
    Tpiu *t = (Tpiu *)c;
    int64_t queued;

    if (t->stopped || t->unclocked) {
        return t->stopped ? SIZE_MAX : 0;
    }
    queued = (t->busy_until - fabric_now()) * pins(t) / NS_PER_BYTE_AND_PIN;
    return BURST - MIN(MAX(queued, 0), BURST);
}

static void act(Tpiu *t, SinkAction action)
{
    if (action.flush) {
        link_flush(&t->component, 0);
    }
    if (action.flush || action.stop) {
        if (t->formatter.used) {
            formatter_pad(&t->formatter, t->frames);
            send_frames(t);
        }
        t->stopped = action.stop;
        handshake_begin(&t->flush);
    }
}

static void tpiu_trigger(Component *c, unsigned line)
{
    Tpiu *t = (Tpiu *)c;

    if (!t->stopped && !t->unclocked) {
        act(t, sink_trigger(c, &t->trigger, line, t->ffcr, 0));
    }
}

static bool is_stopped(const Tpiu *t)
{
    return t->stopped && !handshake_busy(&t->flush);
}

static void write_ffcr(Tpiu *t, uint32_t value)
{
    require(t, is_stopped(t) || !FIELD_EX32(value ^ t->ffcr, FFCR, FORMAT),
            "FFCR.EnFTC or EnFCont changed before FtStopped");
    t->ffcr = value & ~R_FFCR_FLUSH_MAN_MASK;
    if (t->stopped && !(value & STOP_BITS)) {
        formatter_reset(&t->formatter);
        t->trigger = (SinkTrigger) { };
        t->frames_to_sync = 0;
        t->stopped = false;
    }
    if (FIELD_EX32(value, FFCR, FLUSH_MAN) && !t->stopped) {
        act(t, (SinkAction) { true, FIELD_EX32(value, FFCR, STOP_ON_FL) });
    }
}

static void require_clock(Tpiu *t, unsigned offset)
{
    require(t, !t->unclocked,
            "access at offset 0x%03x while the port's clock is off", offset);
}

static bool tpiu_read(Component *c, unsigned offset, uint32_t *value)
{
    Tpiu *t = (Tpiu *)c;
    bool flushing = handshake_busy(&t->flush);

    require_clock(t, offset);
    switch (offset) {
    case A_SUPPORTED_PORT_SIZES:
        *value = UINT32_MAX;
        return true;
    case A_CURRENT_PORT_SIZE:
        *value = t->port_size;
        return true;
    case A_FFSR:
        *value = FIELD_DP32(flushing, FFSR, FT_STOPPED, is_stopped(t));
        return true;
    case A_FFCR:
        *value = FIELD_DP32(t->ffcr, FFCR, FLUSH_MAN, flushing);
        return true;
    case A_FSCR:
        *value = t->fscr;
        return true;
    }
    return false;
}

static bool tpiu_write(Component *c, unsigned offset, uint32_t value)
{
    Tpiu *t = (Tpiu *)c;

    require_clock(t, offset);
    switch (offset) {
    case A_CURRENT_PORT_SIZE:
        require(t, is_stopped(t), "the port's size changed before FtStopped");
        require(t, is_power_of_2(value), "0x%x is not one port size", value);
        t->port_size = value;
        return true;
    case A_FFCR:
        write_ffcr(t, value);
        return true;
    case A_FSCR:
        t->fscr = value & 0xfff;
        return true;
    }
    return false;
}

const ComponentKind tpiu_kind = {
    .size = sizeof(Tpiu),
    .part_number = 0x912,
    .devtype = 0x11,
    .init = tpiu_init,
    .power_down = tpiu_reset,
    .read = tpiu_read,
    .write = tpiu_write,
    .receive = tpiu_receive,
    .room = tpiu_room,
    .trigger = tpiu_trigger,
};
