/*
 * The instruction trace packets of ETMv3 (Arm IHI 0014) and PTM (IHI 0035)
 *
 * ETMv3 has the original encoding of branches here, and a PTM always has the
 * alternative one.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qemu/bitops.h"
#include "etm3-packets.h"

enum {
    I_SYNC = 0x08,
    TIMESTAMP = 0x42,
    CONTEXT_ID = 0x6e,
    I_SYNC_WITH_CYCLES = 0x70,
    WAYPOINT_UPDATE = 0x72,
    ATOMS = 0x80,
};

#define MORE 0x80
#define EXCEPTION_FOLLOWS 0x40
#define THUMB 1
#define PTM_MAX_ATOMS 5

static inline void put(Etm3Packets *p, uint8_t byte)
{
    p->bytes[p->len++] = byte;
}

static void put_bytes(Etm3Packets *p, uint32_t value, unsigned count)
{
    for (; count; count--, value >>= 8) {
        put(p, value);
    }
}

static void put_number(Etm3Packets *p, uint32_t value)
{
    for (; value >= MORE; value >>= 7) {
        put(p, value | MORE);
    }
    put(p, value);
}

/* A PTM's count has four bits in its first byte, beside @flags. */
static void put_cycles(Etm3Packets *p, uint32_t cycles, uint8_t flags)
{
    if (!p->ptm || !p->cycle_accurate) {
        return;
    }
    put(p, flags | (cycles > 15) << 6 | cycles % 16 << 2);
    if (cycles > 15) {
        put_number(p, cycles >> 4);
    }
}

/* ETMv3 packs some E atoms and at most one N, and a PTM any five. */
void etm3_packet_flush_atoms(Etm3Packets *p)
{
    if (p->atom_count && p->ptm) {
        put(p, ATOMS | 2 << p->atom_count | p->atoms << 1);
    } else if (p->atom_count) {
        put(p, ATOMS | p->atoms << 6 | (p->atom_count - p->atoms) << 2);
    }
    p->atoms = p->atom_count = 0;
}

void etm3_packet_atom(Etm3Packets *p, bool passed, uint32_t cycles)
{
    if (p->ptm && p->cycle_accurate) {
        put_cycles(p, cycles, ATOMS | !passed << 1);
        return;
    }
    p->atoms = p->atoms << 1 | !passed;
    p->atom_count++;
    if (p->ptm ? p->atom_count == PTM_MAX_ATOMS :
        !passed || p->atom_count == (p->cycle_accurate ? 7 : 15)) {
        etm3_packet_flush_atoms(p);
    }
}

void etm3_packet_mark(Etm3Packets *p, uint8_t header)
{
    etm3_packet_flush_atoms(p);
    put(p, header);
}

void etm3_packet_alignment(Etm3Packets *p)
{
    etm3_packet_mark(p, 0);
    put_bytes(p, 0, 4);
    put(p, 0x80);
    p->timestamp_known = false;
}

void etm3_packet_sync(Etm3Packets *p, SyncReason reason, uint32_t address,
                      uint32_t context_id, uint32_t cycles)
{
    uint8_t information = reason << 5 | p->non_secure << 3 | 1;
    bool with_cycles = p->cycle_accurate && reason != SYNC_PERIODIC;

    etm3_packet_mark(p, with_cycles && !p->ptm ? I_SYNC_WITH_CYCLES : I_SYNC);
    if (p->ptm) {
        put_bytes(p, address, 4);
        put(p, information);
        if (with_cycles) {
            put_cycles(p, cycles, 0);
        }
        put_bytes(p, context_id, p->context_bytes);
    } else {
        if (with_cycles) {
            put_number(p, cycles);
        }
        put_bytes(p, context_id, p->context_bytes);
        put(p, information);
        put_bytes(p, address, 4);
    }
    p->address = address;
}

/* Only the fifth byte can name the instruction set. */
static void put_address(Etm3Packets *p, uint32_t address, bool exception)
{
    unsigned shift = address & THUMB ? 1 : 2, size = 1;
    uint32_t bits = address >> shift, changed = (address ^ p->address) >> shift;

    if (exception || (address ^ p->address) & THUMB) {
        size = 5;
    }
    while (size < 5 && changed >> (7 * size - 1 - (p->ptm && size > 1))) {
        size++;
    }
    put(p, (size > 1 ? MORE : 0) | extract32(bits, 0, 6) << 1 | 1);
    for (unsigned n = 1; n < MIN(size, 4); n++) {
        bool last = n == size - 1;

        put(p, (last ? 0 : MORE) |
               extract32(bits, 7 * n - 1, last && p->ptm ? 6 : 7));
    }
    if (size == 5) {
        put(p, (exception ? EXCEPTION_FOLLOWS : 0) |
               (address & THUMB ? 0x10 : 0x08) | bits >> 27);
    }
    p->address = address;
}

void etm3_packet_branch(Etm3Packets *p, uint32_t target, uint32_t cycles)
{
    etm3_packet_flush_atoms(p);
    put_address(p, target, false);
    put_cycles(p, cycles, 0);
}

void etm3_packet_exception(Etm3Packets *p, uint32_t vector, unsigned number,
                           bool cancels, uint32_t cycles)
{
    etm3_packet_flush_atoms(p);
    put_address(p, vector, true);
    put(p, cancels << 5 | number << 1 | p->non_secure);
    put_cycles(p, cycles, 0);
}

void etm3_packet_waypoint(Etm3Packets *p, uint32_t address)
{
    etm3_packet_mark(p, WAYPOINT_UPDATE);
    put_address(p, address, false);
}

void etm3_packet_context(Etm3Packets *p, uint32_t context_id)
{
    etm3_packet_mark(p, CONTEXT_ID);
    put_bytes(p, context_id, p->context_bytes);
}

/* 64 bits in natural binary, of which the changed ones are sent */
void etm3_packet_timestamp(Etm3Packets *p, uint64_t time)
{
    uint64_t changed = p->timestamp_known ? time ^ p->timestamp : UINT64_MAX;
    unsigned bit = 0;

    etm3_packet_mark(p, TIMESTAMP);
    while (bit < 56 && changed >> (bit + 7)) {
        put(p, MORE | time >> bit);
        bit += 7;
    }
    put(p, extract64(time, bit, bit < 56 ? 7 : 8));
    put_cycles(p, 0, 0);
    p->timestamp = time;
    p->timestamp_known = true;
}
