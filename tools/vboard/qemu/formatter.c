/*
 * The CoreSight trace formatter (Arm IHI 0029)
 *
 * An even byte of a frame is a new ID if its bit 0 is set. Otherwise it is
 * data, whose own bit 0 goes to the last byte. There, the bit of an ID says
 * that one more byte belongs to the source before it.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qemu/bitops.h"
#include "formatter.h"

#define FLAGS (FRAME_SIZE - 1)
#define NO_ID 0xff

/* A wrapped buffer is readable from the next repeat of the ID. */
#define FRAMES_PER_ID 8

void formatter_reset(Formatter *f)
{
    *f = (Formatter) { .id = NO_ID };
}

static void next_byte(Formatter *f, GByteArray *out)
{
    if (++f->used == FLAGS) {
        g_byte_array_append(out, f->frame, FRAME_SIZE);
        f->frame[FLAGS] = 0;
        f->used = 0;
        f->frames_since_id++;
    }
}

static void put_id(Formatter *f, uint8_t id, GByteArray *out)
{
    unsigned even = f->used & ~1;

    if (f->used != even) {
        /* The ID takes the last data byte's place, and that byte follows. */
        f->frame[f->used] = f->frame[even] |
                            extract32(f->frame[FLAGS], even / 2, 1);
        f->frame[FLAGS] |= BIT(even / 2);
    }
    f->frame[even] = id << 1 | 1;
    f->id = id;
    f->frames_since_id = 0;
    next_byte(f, out);
}

static void put_data(Formatter *f, uint8_t byte, GByteArray *out)
{
    unsigned moved = byte & ~f->used & 1;

    f->frame[f->used] = byte ^ moved;
    f->frame[FLAGS] |= moved << (f->used / 2);
    next_byte(f, out);
}

void formatter_add(Formatter *f, uint8_t id, const uint8_t *data, size_t len,
                   GByteArray *out)
{
    for (size_t i = 0; i < len; i++) {
        if (id != f->id || f->frames_since_id >= FRAMES_PER_ID) {
            put_id(f, id, out);
        }
        put_data(f, data[i], out);
    }
}

void formatter_pad(Formatter *f, GByteArray *out)
{
    put_id(f, 0, out);
    while (f->used) {
        put_data(f, 0, out);
    }
}
