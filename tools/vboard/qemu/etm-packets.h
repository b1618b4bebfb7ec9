/*
 * ETMv4 instruction trace packets
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_ETM_PACKETS_H
#define VBOARD_ETM_PACKETS_H

#define PACKETS_SIZE 8192

/* The packets made so far, and what compresses the next ones. */
typedef struct Packets {
    uint32_t atoms;             /* not yet in a packet; the oldest in bit 0 */
    unsigned atom_count;
    uint64_t addresses[3];
    uint64_t timestamp;
    bool timestamp_known;
    size_t len;
    uint8_t bytes[PACKETS_SIZE];
} Packets;

typedef struct PacketContext {
    uint8_t el;
    bool aarch64;
    uint8_t vmid_bytes;
    bool with_id;
    uint32_t id, vmid;
} PacketContext;

#define CYCLES_UNKNOWN UINT32_MAX

/* A-sync and Trace Info. A @threshold of 0 says that cycles are not counted. */
void packet_sync(Packets *p, unsigned threshold);
void packet_trace_on(Packets *p);
void packet_overflow(Packets *p);
void packet_atom(Packets *p, bool taken);
void packet_flush_atoms(Packets *p);

/* Bit 0 of an address says that it is of Thumb code. */
void packet_address(Packets *p, uint64_t address);
void packet_context(Packets *p, const PacketContext *context);
void packet_address_with_context(Packets *p, uint64_t address,
                                 const PacketContext *context);
void packet_exception(Packets *p, unsigned type, uint64_t return_address);
void packet_exception_return(Packets *p);
void packet_event(Packets *p, unsigned events);

/* @cycles counts from the threshold. */
void packet_cycle_count(Packets *p, uint32_t cycles);

/* With CYCLES_UNKNOWN, the packet has no count. */
void packet_timestamp(Packets *p, uint64_t time, uint32_t cycles);

#endif
