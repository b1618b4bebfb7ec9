/*
 * ETMv4 instruction trace packets (Arm IHI 0064), of a unit that traces no
 * speculation
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qemu/bitops.h"
#include "qemu/bswap.h"
#include "etm-packets.h"

enum {
    EXTENSION = 0x00,
    TRACE_INFO = 0x01,
    TIMESTAMP = 0x02,
    TRACE_ON = 0x04,
    EXCEPTION = 0x06,
    EXCEPTION_RETURN = 0x07,
    CYCLE_COUNT_2 = 0x0c,
    CYCLE_COUNT_1 = 0x0e,
    CYCLE_COUNT_3 = 0x10,
    EVENT = 0x70,
    CONTEXT = 0x81,
    ADDRESS_CONTEXT_32 = 0x82,
    ADDRESS_CONTEXT_64 = 0x85,
    ADDRESS_MATCH = 0x90,
    ADDRESS_SHORT = 0x95,
    ADDRESS_32 = 0x9a,
    ADDRESS_64 = 0x9d,
    ATOM_6 = 0xc0,
    ATOM_2 = 0xd8,
    ATOM_1 = 0xf6,
    ATOM_3 = 0xf8,
};

#define MORE 0x80
#define MAX_ATOMS 24
#define THUMB 1                 /* in an address, and added to its header */

static inline void put(Packets *p, uint8_t byte)
{
    p->bytes[p->len++] = byte;
}

static void put_number(Packets *p, uint32_t value)
{
    for (; value >= MORE; value >>= 7) {
        put(p, value | MORE);
    }
    put(p, value);
}

/* Makes one packet of the oldest atoms. */
static void pack_atoms(Packets *p)
{
    /* Formats 4 and 5 have a header for each of a few patterns. */
    static const uint8_t fives[32] = {
        [0x00] = 0xd5, [0x0a] = 0xd6, [0x15] = 0xd7, [0x1e] = 0xf5,
    };
    static const uint8_t fours[16] = {
        [0xe] = 0xdc, [0x0] = 0xdd, [0xa] = 0xde, [0x5] = 0xdf,
    };
    static const uint8_t any[] = { 0, ATOM_1, ATOM_2, ATOM_3 };
    unsigned taken = MIN(cto32(p->atoms), p->atom_count - 1);
    unsigned count;

    if (taken >= 3) {
        count = taken + 1;
        put(p, ATOM_6 | !extract32(p->atoms, taken, 1) << 5 | (taken - 3));
    } else if (p->atom_count >= 5 && fives[p->atoms % 32]) {
        count = 5;
        put(p, fives[p->atoms % 32]);
    } else if (p->atom_count >= 4 && fours[p->atoms % 16]) {
        count = 4;
        put(p, fours[p->atoms % 16]);
    } else {
        count = MIN(p->atom_count, 3);
        put(p, any[count] | extract32(p->atoms, 0, count));
    }
    p->atoms >>= count;
    p->atom_count -= count;
}

void packet_atom(Packets *p, bool taken)
{
    p->atoms |= taken << p->atom_count;
    if (++p->atom_count == MAX_ATOMS) {
        pack_atoms(p);
    }
}

void packet_flush_atoms(Packets *p)
{
    while (p->atom_count) {
        pack_atoms(p);
    }
}

static void begin(Packets *p, uint8_t header)
{
    packet_flush_atoms(p);
    put(p, header);
}

void packet_sync(Packets *p, unsigned threshold)
{
    begin(p, EXTENSION);
    for (unsigned i = 0; i < 10; i++) {
        put(p, 0);
    }
    put(p, 0x80);

    /* Which sections follow, the INFO section, and the CYCT section */
    put(p, TRACE_INFO);
    put(p, threshold ? 0x9 : 0x1);
    put(p, threshold != 0);
    if (threshold) {
        put_number(p, threshold);
    }
    memset(p->addresses, 0, sizeof(p->addresses));
    p->timestamp = 0;
    p->timestamp_known = false;
}

void packet_trace_on(Packets *p)
{
    begin(p, TRACE_ON);
}

void packet_overflow(Packets *p)
{
    begin(p, EXTENSION);
    put(p, 0x05);
}

static void remember(Packets *p, uint64_t address)
{
    p->addresses[2] = p->addresses[1];
    p->addresses[1] = p->addresses[0];
    p->addresses[0] = address;
}

static unsigned low_bit(uint64_t address)
{
    return address & THUMB ? 1 : 2;
}

static void put_long_address(Packets *p, uint64_t address, uint8_t header32,
                             uint8_t header64)
{
    bool wide = (address ^ p->addresses[0]) >> 32;

    begin(p, (wide ? header64 : header32) + (address & THUMB));
    put(p, extract64(address, low_bit(address), 7));
    put(p, address & THUMB ? address >> 8 : extract64(address, 9, 7));
    for (unsigned bit = 16; bit < (wide ? 64 : 32); bit += 8) {
        put(p, address >> bit);
    }
}

void packet_address(Packets *p, uint64_t address)
{
    uint64_t changed = address ^ p->addresses[0];
    unsigned low = low_bit(address), match = 0;

    while (match < ARRAY_SIZE(p->addresses) && p->addresses[match] != address) {
        match++;
    }
    if (match < ARRAY_SIZE(p->addresses)) {
        begin(p, ADDRESS_MATCH | match);
    } else if (changed >> (low + 15)) {
        put_long_address(p, address, ADDRESS_32, ADDRESS_64);
    } else {
        begin(p, ADDRESS_SHORT + (address & THUMB));
        put(p, extract64(address, low, 7) | (changed >> (low + 7) ? MORE : 0));
        if (changed >> (low + 7)) {
            put(p, address >> (low + 7));
        }
    }
    remember(p, address);
}

/* The core is always non-secure. */
static void put_context(Packets *p, const PacketContext *context)
{
    put(p, context->with_id << 7 | !!context->vmid_bytes << 6 | 0x20 |
           context->aarch64 << 4 | context->el);
    for (unsigned byte = 0; byte < context->vmid_bytes; byte++) {
        put(p, context->vmid >> 8 * byte);
    }
    if (context->with_id) {
        stl_le_p(&p->bytes[p->len], context->id);
        p->len += 4;
    }
}

void packet_context(Packets *p, const PacketContext *context)
{
    begin(p, CONTEXT);
    put_context(p, context);
}

void packet_address_with_context(Packets *p, uint64_t address,
                                 const PacketContext *context)
{
    put_long_address(p, address, ADDRESS_CONTEXT_32, ADDRESS_CONTEXT_64);
    put_context(p, context);
    remember(p, address);
}

void packet_exception(Packets *p, unsigned type, uint64_t return_address)
{
    begin(p, EXCEPTION);
    put(p, type << 1 | 1);
    packet_address(p, return_address);
}

void packet_exception_return(Packets *p)
{
    begin(p, EXCEPTION_RETURN);
}

void packet_event(Packets *p, unsigned events)
{
    begin(p, EVENT | events);
}

void packet_cycle_count(Packets *p, uint32_t cycles)
{
    if (cycles == CYCLES_UNKNOWN) {
        begin(p, CYCLE_COUNT_1 | 1);
    } else if (cycles < 4) {
        begin(p, CYCLE_COUNT_3 | cycles);
    } else if (cycles < 16) {
        begin(p, CYCLE_COUNT_2);
        put(p, cycles);
    } else {
        begin(p, CYCLE_COUNT_1);
        put_number(p, cycles);
    }
}

void packet_timestamp(Packets *p, uint64_t time, uint32_t cycles)
{
    uint64_t changed = p->timestamp_known ? time ^ p->timestamp : UINT64_MAX;
    unsigned bit = 0;

    begin(p, TIMESTAMP | (cycles != CYCLES_UNKNOWN));
    for (; bit < 56 && changed >> (bit + 7); bit += 7) {
        put(p, time >> bit | MORE);
    }
    put(p, extract64(time, bit, bit < 56 ? 7 : 8));
    if (cycles != CYCLES_UNKNOWN) {
        put_number(p, cycles);
    }
    p->timestamp = time;
    p->timestamp_known = true;
}
