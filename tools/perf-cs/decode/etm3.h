/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What OpenCSD's decoder of ETMv3 lacks, taken from its packets as they go by:
 * where an exception returns to, which instruction it cancels, and Thumb calls
 * that are traced in halves.
 */
#ifndef PERF_CS_ETM3_H
#define PERF_CS_ETM3_H

#include "decode/flow.h"

/* Five zeros and 0x80, for PTM too. */
#define ETM3_SYNC_SIZE 6

struct etm3 {
	u64 next;		/* the address after the last range; 0 if it is unknown */
	u64 last;		/* that of the last range, while an exception could cancel it */
	bool may_cancel;
	u32 held;		/* that range, between two flows */
	bool splits_calls, in_thumb;
	/* Of the last packet, which OpenCSD follows after it has shown it. */
	bool has_address, has_exception, cancels, at_sync;
	u64 address;
	u32 exception;
};

void etm3_init(struct etm3 *etm, const struct unit *unit);
/* Takes an ocsd_etmv3_pkt. Call etm3_settle() first, for the one before. */
void etm3_watch(struct etm3 *etm, void *packet);
void etm3_settle(struct etm3 *etm, struct locator *locator, struct flow *flow);
void etm3_take_range(struct etm3 *etm, u32 range, u64 bias);
/* Around each run of packets. */
void etm3_begin(struct etm3 *etm, struct flow *flow);
void etm3_end(struct etm3 *etm, struct locator *locator, struct flow *flow);
/* ETMv4's number for an exception of PTM's, or of ETMv3's outside the M profile. */
u32 etm3_exception_number(u32 number);
bool etm3_starts_with_sync(const u8 *bytes, size_t size);

#endif
