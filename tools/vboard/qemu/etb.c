/*
 * CoreSight Embedded Trace Buffer (Arm DDI 0314)
 *
 * Its pointers count 32-bit words. The RAM and the settings belong to the
 * formatter from the moment that capture is enabled until FtStopped.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "formatter.h"
#include "trigger.h"

REG32(RDP, 0x004)
REG32(STS, 0x00c)
    FIELD(STS, FULL, 0, 1)
    FIELD(STS, TRIGGERED, 1, 1)
    FIELD(STS, ACQ_COMP, 2, 1)
    FIELD(STS, FT_EMPTY, 3, 1)
REG32(RRD, 0x010)
REG32(RRP, 0x014)
REG32(RWP, 0x018)
REG32(TRG, 0x01c)
REG32(CTL, 0x020)
REG32(RWD, 0x024)
REG32(FFSR, 0x300)
    FIELD(FFSR, FT_STOPPED, 1, 1)

typedef struct Etb {
    Component component;
    uint32_t *ram, depth, rrp, rwp, trg, ffcr;
    bool enabled, running, full, complete;
    Handshake handshake;
    SinkTrigger trigger;
    Formatter formatter;
    GByteArray *frames;
} Etb;

static void etb_init(Component *c)
{
    Etb *b = (Etb *)c;

    b->depth = c->part->ram_size / 4;
    b->ram = g_new0(uint32_t, b->depth);
    b->frames = g_byte_array_new();
}

static void etb_power_down(Component *c)
{
    Etb *b = (Etb *)c;

    g_free(b->ram);
    g_byte_array_unref(b->frames);
    *b = (Etb) { .component = *c };
    etb_init(c);
}

static bool stopped(const Etb *b)
{
    return !b->running && !handshake_busy(&b->handshake);
}

static void put_word(Etb *b, uint32_t word)
{
    b->ram[b->rwp] = word;
    b->rwp = (b->rwp + 1) % b->depth;
}

static void store(Etb *b)
{
    for (unsigned at = 0; at < b->frames->len; at += 4) {
        put_word(b, ldl_le_p(b->frames->data + at));
        b->full |= !b->rwp;
    }
    sink_trigger_count(&b->component, &b->trigger, b->frames->len);
    g_byte_array_set_size(b->frames, 0);
    sink_signal(&b->component, b->full, b->complete);
}

static void etb_receive(Component *c, unsigned input, uint8_t id,
                        const uint8_t *data, size_t len)
{
    Etb *b = (Etb *)c;

    if (b->running) {
        formatter_add(&b->formatter, id, data, len, b->frames);
        store(b);
    }
}

static void act(Etb *b, SinkAction action)
{
    if (action.flush) {
        link_flush(&b->component, 0);
    }
    if (action.stop) {
        formatter_pad(&b->formatter, b->frames);
        b->running = false;
        b->complete = true;
        store(b);
    }
    if (action.flush || action.stop) {
        handshake_begin(&b->handshake);
    }
}

static void etb_trigger(Component *c, unsigned line)
{
    Etb *b = (Etb *)c;

    if (b->running) {
        act(b, sink_trigger(c, &b->trigger, line, b->ffcr, b->trg));
    }
}

static void write_ctl(Etb *b, bool on)
{
    if (on && !b->enabled) {
        require(b, stopped(b), "enabled before FtStopped");
        require(b, FIELD_EX32(b->ffcr, FFCR, FORMAT),
                "capture without the formatter is not modelled");
        formatter_reset(&b->formatter);
        b->trigger = (SinkTrigger) { };
        b->full = b->complete = false;
        b->running = true;
        store(b);
    } else if (!on && b->running) {
        act(b, (SinkAction) { .stop = true });
    }
    b->enabled = on;
}

static void write_ffcr(Etb *b, uint32_t value)
{
    require(b, stopped(b) || !FIELD_EX32(value ^ b->ffcr, FFCR, FORMAT),
            "FFCR.EnFTC or EnFCont changed before FtStopped");
    b->ffcr = value & ~R_FFCR_FLUSH_MAN_MASK;
    if (FIELD_EX32(value, FFCR, FLUSH_MAN) && b->running) {
        act(b, (SinkAction) { true, FIELD_EX32(value, FFCR, STOP_ON_FL) });
    }
}

static bool etb_read(Component *c, unsigned offset, uint32_t *value)
{
    Etb *b = (Etb *)c;
    bool flushing = handshake_busy(&b->handshake);

    switch (offset) {
    case A_RDP:
        *value = b->depth;
        break;
    case A_STS:
        *value = FIELD_DP32(b->full, STS, TRIGGERED, b->trigger.seen);
        *value = FIELD_DP32(*value, STS, ACQ_COMP, b->complete && stopped(b));
        *value = FIELD_DP32(*value, STS, FT_EMPTY, stopped(b));
        break;
    case A_RRD:
        require(b, !b->enabled && stopped(b), "RRD read during a capture");
        *value = b->ram[b->rrp];
        b->rrp = (b->rrp + 1) % b->depth;
        break;
    case A_RRP:
        *value = b->rrp;
        break;
    case A_RWP:
        *value = b->rwp;
        break;
    case A_TRG:
        *value = b->trg;
        break;
    case A_CTL:
        *value = b->enabled;
        break;
    case A_FFSR:
        *value = FIELD_DP32(flushing, FFSR, FT_STOPPED, stopped(b));
        break;
    case A_FFCR:
        *value = FIELD_DP32(b->ffcr, FFCR, FLUSH_MAN, flushing);
        break;
    default:
        return false;
    }
    return true;
}

static bool etb_write(Component *c, unsigned offset, uint32_t value)
{
    Etb *b = (Etb *)c;

    switch (offset) {
    case A_CTL:
        write_ctl(b, value & 1);
        return true;
    case A_FFCR:
        write_ffcr(b, value);
        return true;
    }
    require(b, !b->enabled && stopped(b),
            "register 0x%03x written during a capture", offset);
    switch (offset) {
    case A_RRP:
        b->rrp = value % b->depth;
        return true;
    case A_RWP:
        b->rwp = value % b->depth;
        return true;
    case A_RWD:
        put_word(b, value);
        return true;
    case A_TRG:
        b->trg = value % b->depth;
        return true;
    }
    return false;
}

const ComponentKind etb_kind = {
    .size = sizeof(Etb),
    .part_number = 0x907,
    .devtype = 0x21,
    .init = etb_init,
    .power_down = etb_power_down,
    .read = etb_read,
    .write = etb_write,
    .receive = etb_receive,
    .trigger = etb_trigger,
};
