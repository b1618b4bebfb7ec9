/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The decoder, as an analysis sees it: one stream of ranges and events, in
 * the order of execution, and the same with any number of threads. Calls to a
 * sink never overlap, but come from any thread.
 */
#ifndef PERF_CS_DECODE_H
#define PERF_CS_DECODE_H

#include "code/block.h"
#include "input/input.h"

enum event_type {
	EVENT_CONTEXT,		/* number: the thread; value: the exception level */
	EVENT_BIAS,		/* value: what to add to the addresses of blocks */
	EVENT_TIME,		/* value: a timestamp, in ticks */
	EVENT_TRACE_ON,		/* what follows does not continue what came before */
	EVENT_EXCEPTION,	/* number; it returns to value, which is address in image */
	EVENT_EXCEPTION_RETURN,	/* where the last range does not show it */
	EVENT_NO_CODE,		/* at value, which is address in image; number: branches lost */
	EVENT_MISMATCH,		/* the trace contradicts the code of image, at address */
	EVENT_GAP,		/* number: an enum gap_cause */
	/*
	 * In a flow, number has a bit for each of the unit's marks. A sink gets one
	 * mark, after the range that it belongs to: number is its index, and value
	 * how many events happened at about address in image.
	 */
	EVENT_MARK,
	EVENT_SOFTWARE,		/* message: from an STM */
};

/* Exceptions have the numbers that ETMv4 gives them. */
enum { EXCEPTION_RESET, EXCEPTION_CALL = 2, EXCEPTION_TRAP };

struct event {
	u32 position;		/* how many ranges of its flow come before it */
	u32 number;
	u64 value, address;
	union {
		struct image *image;
		const struct message *message;
	};
	u8 type;
};

/* A thread; or a CPU, where the trace names no thread or the idle one. */
struct task {
	u32 tid, pid;		/* tid may be NO_TID */
	const char *name;	/* printable */
	size_t index;		/* in order of first appearance */
	bool selected;
	u32 last_range;		/* these three are the decoder's */
	u64 time, gaps_seen;
	void *user;		/* belongs to the sink */
};

#define PACE_SHIFT 16

/* Where, for whom and when the ranges ran. */
struct cursor {
	const struct unit *unit;
	const struct piece *piece;
	struct task *task;
	u64 bias;		/* if the sink wants addresses */
	u64 time, pace;		/* if it wants time: see cursor_time() */
	u8 level;
};

/* The time in nanoseconds, so many instructions into the ranges being delivered. */
static inline u64 cursor_time(const struct cursor *cursor, u64 instructions)
{
	return cursor->time + (instructions * cursor->pace >> PACE_SHIFT);
}

struct sink {
	void (*ranges)(struct sink *sink, const struct cursor *cursor, const u32 *ranges,
		       size_t count);
	void (*event)(struct sink *sink, const struct cursor *cursor, const struct event *event);
	bool wants_time, wants_addresses;
	bool done;		/* the sink sets this to end decoding early */
};

enum decoder_choice { DECODER_FAST, DECODER_OPENCSD };

struct decode_options {
	u64 jobs, batch_size, timestamp_hz;
	int decoder;
	DECLARE_VEC(u32) tids;		/* if any, only these reach the sink */
};

/* How much got through each stage. It adds up over inputs. */
struct totals {
	u64 trace_bytes, source_bytes, stray_bytes;
	u64 ranges, selected_ranges, messages;
	u64 gaps[GAP_CAUSES], first_gap_offset[GAP_CAUSES];
	u64 guessed_windows, shared_pieces;
	u8 stray_id;
	bool damaged;
	const char *clock;	/* what times mean, if the sink wanted them */
};

void decode_input(const struct input *input, const struct decode_options *options, struct sink *sink,
		  struct totals *totals);
const char *gap_cause_text(enum gap_cause cause);

#endif
