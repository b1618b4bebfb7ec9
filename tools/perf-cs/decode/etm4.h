/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The fast path: ETMv4 and ETE trace of A64 code, from units that do not
 * speculate. Its whole state is one plain structure, so one thread can carry
 * on from where another stopped.
 */
#ifndef PERF_CS_ETM4_H
#define PERF_CS_ETM4_H

#include "decode/flow.h"

/* No packet is longer, and the parser may read this far past the end of its bytes. */
#define ETM4_MAX_PACKET	96
#define ETM4_ATOM_HEADERS 0xc0
#define RETURN_STACK	16

enum packet_type {
	PACKET_BAD,
	PACKET_IGNORED,
	PACKET_SYNC,
	PACKET_TRACE_INFO,
	PACKET_TRACE_ON,
	PACKET_OVERFLOW,
	PACKET_TIMESTAMP,
	PACKET_EVENT,
	PACKET_CONTEXT,
	PACKET_ADDRESS,
	PACKET_SOURCE_ADDRESS,
	PACKET_EXCEPTION,
	PACKET_TRANSACTION_FAILED,
};

struct packet {
	enum packet_type type;
	u64 value;		/* an address, with bit 0 set for Thumb; or as the type says */
	u64 mask;		/* the bits that a timestamp gives */
	u16 exception;
	bool is_target;		/* the exception's address is also a branch's target */
	bool has_context;
	u8 context;		/* the packet's byte of flags */
	u32 context_id, vmid;
};

#define CONTEXT_LEVEL	0x03
#define CONTEXT_NSE	0x08
#define CONTEXT_A64	0x10
#define CONTEXT_NS	0x20
#define CONTEXT_VMID	0x40
#define CONTEXT_ID	0x80

/* What parsing depends on. */
struct etm4_parser {
	u8 thread_flag;		/* CONTEXT_ID or CONTEXT_VMID, if the trace names threads */
	u8 version;		/* major and minor, a nibble each */
	u8 id_size, vmid_size;
	bool counts_commit;	/* cycle counts have a commit field */
	u64 addresses[3];	/* the latest first */
};

enum etm4_sync { SEEKING_SYNC, SEEKING_INFO, SYNCED };

enum etm4_place {
	PLACE_LOST,
	PLACE_AWAITED,		/* after an indirect branch */
	PLACE_KNOWN,		/* at range; if that is 0, at address, which has no code */
};

struct etm4 {
	struct etm4_parser parser;
	u8 flavour;

	u8 sync, place;
	bool told_gap;
	bool may_jump;		/* the next address need not be the current one */
	bool has_context, has_thread, has_time;
	bool missed_calls;	/* since the trace info: the return stack may be short */
	bool until_locked;
	struct image *missing;	/* the code, if any, for want of which they were missed */
	u32 range;
	u64 address, time;
	u64 returns[RETURN_STACK];
	unsigned int return_top, return_depth;
	struct locator locator;
};

enum etm4_stop {
	STOP_END,		/* what is left is less than a packet */
	STOP_LOCKED,		/* it now knows all that a decoder running from the start would */
	STOP_FOREIGN,		/* the next packet enters AArch32 */
};

/* etm4-packets.c */
/* For each header from 0xc0: its atoms from bit 0 up, and a 1 above them. */
extern u32 etm4_atoms[256];
/* For a packet whose context has the parser's thread_flag. */
static inline u32 etm4_thread(const struct etm4_parser *parser, const struct packet *packet)
{
	return parser->thread_flag == CONTEXT_ID ? packet->context_id : packet->vmid;
}

void etm4_parser_init(struct etm4_parser *parser, const struct unit *unit);
/* Parses any packet but atoms, and returns its end. It leaves the parser as it was. */
const u8 *etm4_parse(const struct etm4_parser *parser, const u8 *bytes, struct packet *packet);
/* Writes the packets that would bring a fresh decoder to this state, and returns their size. */
size_t etm4_write_state(const struct etm4 *etm, u8 *out);

/* etm4.c */
bool etm4_supports(const struct unit *unit);
void etm4_init(struct etm4 *etm, const struct unit *unit, const struct input *input,
	       bool wants_bias);
/* Forgets all, after a gap that has been reported. */
void etm4_reset(struct etm4 *etm);
/* Decodes from *bytes, which it advances. */
enum etm4_stop etm4_run(struct etm4 *etm, const u8 **bytes, const u8 *end, struct flow *flow);

#endif
