/*
 * The instruction trace packets of ETMv3 and PTM
 *
 * Bit 0 of an address says that it is of Thumb code. Where a packet takes
 * @cycles, only a cycle-accurate stream shows them.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_ETM3_PACKETS_H
#define VBOARD_ETM3_PACKETS_H

#define ETM3_PACKETS_SIZE 8192

typedef struct Etm3Packets {
    bool ptm, cycle_accurate, non_secure;
    unsigned context_bytes;

    unsigned atoms, atom_count; /* not yet in a packet; a set bit is an N */
    uint32_t address;
    uint64_t timestamp;
    bool timestamp_known;
    size_t len;
    uint8_t bytes[ETM3_PACKETS_SIZE];
} Etm3Packets;

typedef enum { SYNC_PERIODIC, SYNC_ENABLED, SYNC_OVERFLOW } SyncReason;

enum {
    ETM3_TRIGGER = 0x0c,
    ETM3_EXCEPTION_RETURN = 0x76,
};

void etm3_packet_alignment(Etm3Packets *p);
void etm3_packet_sync(Etm3Packets *p, SyncReason reason, uint32_t address,
                      uint32_t context_id, uint32_t cycles);
void etm3_packet_atom(Etm3Packets *p, bool passed, uint32_t cycles);
void etm3_packet_flush_atoms(Etm3Packets *p);
void etm3_packet_branch(Etm3Packets *p, uint32_t target, uint32_t cycles);
void etm3_packet_exception(Etm3Packets *p, uint32_t vector, unsigned number,
                           bool cancels, uint32_t cycles);

/* PTM: the instruction at @address, which is no waypoint, was the last. */
void etm3_packet_waypoint(Etm3Packets *p, uint32_t address);
void etm3_packet_context(Etm3Packets *p, uint32_t context_id);
void etm3_packet_timestamp(Etm3Packets *p, uint64_t time);

/* A packet that is only a header */
void etm3_packet_mark(Etm3Packets *p, uint8_t header);

#endif
