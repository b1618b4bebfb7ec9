/*
 * STPv2 is a stream of nibbles, the low half of each byte first. A packet is
 * an opcode of one to three nibbles, then its value from the top down.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qemu/host-utils.h"
#include "stm-packets.h"

enum {
    OP_NULL = 0x0, OP_M8 = 0x1, OP_MERR = 0x2, OP_C8 = 0x3, OP_D8 = 0x4,
    OP_D8MTS = 0x8, OP_FLAG_TS = 0xe, OP_GERR = 0xf2, OP_C16 = 0xf3,
    OP_D8TS = 0xf4, OP_D8M = 0xf8, OP_FLAG = 0xfe, OP_VERSION = 0xf00,
    OP_TRIG = 0xf06, OP_TRIG_TS = 0xf07, OP_FREQ = 0xf08,
};

#define VERSION_BINARY_TIME 3

static void put(Stp *s, uint64_t value, unsigned nibbles)
{
    while (nibbles--) {
        uint8_t nibble = value >> 4 * nibbles & 0xf;
        uint8_t byte = nibble << 4 | s->nibble;

        if (s->half) {
            g_byte_array_append(s->bytes, &byte, 1);
            s->since_sync++;
        }
        s->nibble = nibble;
        s->half = !s->half;
    }
}

static unsigned nibbles_in(uint64_t value)
{
    return DIV_ROUND_UP(64 - clz64(value | 1), 4);
}

static void put_packet(Stp *s, unsigned opcode, uint64_t value, unsigned size)
{
    put(s, opcode, nibbles_in(opcode));
    put(s, value, 2 * size);
}

/* Only the low nibbles that have changed. Lengths 13 and 14 mean 14 and 16. */
static void put_time(Stp *s, uint64_t time)
{
    unsigned nibbles = s->has_time ? nibbles_in(time ^ s->time) : 16;

    if (nibbles > 12) {
        nibbles = ROUND_UP(nibbles, 2);
    }
    put(s, nibbles > 12 ? 6 + nibbles / 2 : nibbles, 1);
    put(s, time, nibbles);
    s->time = time;
    s->has_time = true;
}

static void select_master(Stp *s, uint8_t master)
{
    if (!s->has_master || s->master != master) {
        put_packet(s, OP_M8, master, 1);
        s->has_master = true;
        s->master = master;
        s->channel = 0;
    }
}

static void select_channel(Stp *s, uint16_t channel)
{
    if ((s->channel ^ channel) >> 8) {
        put_packet(s, OP_C16, channel, 2);
    } else if (s->channel != channel) {
        put_packet(s, OP_C8, channel, 1);
    }
    s->channel = channel;
}

void stp_sync(Stp *s)
{
    /* 21 nibbles of ones, then one of zeros */
    put(s, UINT64_MAX, 16);
    put(s, 0xfffff0, 6);
    put_packet(s, OP_VERSION, 0, 0);
    put(s, VERSION_BINARY_TIME, 1);
    s->has_master = s->has_time = false;
    s->since_sync = 0;
}

void stp_frequency(Stp *s, uint32_t hertz)
{
    put_packet(s, OP_FREQ, hertz, 4);
}

void stp_packet(Stp *s, const StpPacket *p)
{
    static const unsigned data_opcodes[2][2] = {
        { OP_D8, OP_D8TS }, { OP_D8M, OP_D8MTS },
    };

    select_master(s, p->master);
    select_channel(s, p->channel);
    switch (p->kind) {
    case STP_DATA:
        put_packet(s, data_opcodes[p->marked][p->timed] + ctz32(p->size),
                   p->data, p->size);
        break;
    case STP_FLAG:
        put_packet(s, p->timed ? OP_FLAG_TS : OP_FLAG, 0, 0);
        break;
    case STP_TRIGGER:
        put_packet(s, p->timed ? OP_TRIG_TS : OP_TRIG, 0, 1);
        break;
    }
    if (p->timed) {
        put_time(s, p->time);
    }
}

void stp_error(Stp *s, int master)
{
    if (master >= 0) {
        select_master(s, master);
    }
    put_packet(s, master >= 0 ? OP_MERR : OP_GERR, 0, 1);
    s->has_master = master >= 0;
    s->channel = 0;
}

void stp_pad(Stp *s)
{
    if (s->half) {
        put(s, OP_NULL, 1);
    }
}
