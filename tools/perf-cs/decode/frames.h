/* SPDX-License-Identifier: GPL-2.0-only */
/* The CoreSight formatter's 16-byte frames, which interleave the bytes of many sources. */
#ifndef PERF_CS_FRAMES_H
#define PERF_CS_FRAMES_H

#include "input/input.h"

#define ETM4_SYNC_SIZE	12
#define DSTREAM_BLOCK	512

struct deframer {
	u8 id;
	u8 *out[TRACE_IDS];	/* where each source's next byte goes, with a frame to spare */
	u64 stray[TRACE_IDS];	/* bytes of the IDs that have no out */
};

/* A trace port's output, on its way to whole frames. */
struct port {
	bool synced;
	u8 filled, frame[FRAME_SIZE];
};

/* A driver writes a barrier where trace does not continue. */
bool is_barrier(const u8 *frame);
/* Takes whole frames up to the first barrier, and returns how many bytes they were. */
size_t deframe(struct deframer *deframer, const u8 *bytes, size_t size);
/* Makes frames of a DSTREAM probe's blocks; out needs a frame more than size. */
size_t unpack_dstream(struct port *port, const u8 *bytes, size_t size, u8 *out);
/* The first ETMv4 or ETE alignment sync, or NULL. */
const u8 *find_sync(const u8 *bytes, const u8 *end);

#endif
