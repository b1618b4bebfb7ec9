/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Trace goes through the decoder in batches, in three steps:
 *
 *   read     in order      splits frames into a lane of bytes for each unit
 *   decode   in parallel   each lane's body: from its first sync to its end
 *   deliver  in order      each lane's head, carrying on from the last batch;
 *                          then all lanes go to the sink, merged by time
 *
 * A body starts where a fresh decoder has learnt all that a running one knows,
 * so the result is that of one decoder that reads every byte.
 */
#ifndef PERF_CS_BATCH_H
#define PERF_CS_BATCH_H

#include "decode/etm4.h"
#include "decode/frames.h"
#include "decode/opencsd.h"

enum { HEAD, BODY };

struct lane {
	const struct unit *unit;
	u8 *buffer;		/* has room for a packet before and after the bytes */
	u8 *start, *end;
	const u8 *body, *tail;	/* body is NULL if there is none; tail is where it stopped */
	struct etm4 etm;	/* the state at tail */
	struct flow flows[2];
};

/* In a contested window, lanes take turns in the order that the sink took their bytes. */
struct turn {
	struct lane *lane;
	u8 *end;
};

struct batch {
	const struct piece *piece;
	struct window window;
	u64 offset, size;	/* in the file */
	u8 gap;			/* before it */
	bool gap_is_known, starts_piece;
	size_t lane_count;
	struct lane *lanes[TRACE_IDS];		/* those with bytes */
	struct lane *lane_of_id[TRACE_IDS];
	DECLARE_VEC(struct turn) turns;
};

/* How ticks of the trace's timestamps become nanoseconds. */
struct clock {
	u64 ticks, time;	/* one moment, in both */
	double rate;		/* 0 without timestamps: each instruction is then 1 ns */
	const char *description;
};

/* One pass over an input. */
struct run {
	const struct input *input;
	const struct decode_options *options;
	struct sink *sink;
	struct totals *totals;
	bool probing;		/* it only looks for timestamps, and leaves no marks */
	struct clock clock;
};

/* reader.c */
struct reader *reader_new(const struct run *run);
/* Returns false at the end of the input. */
bool reader_fill(struct reader *reader, struct batch *batch);
void reader_free(struct reader *reader);
void batch_release(struct batch *batch);

/* stream.c: the decoder of one unit, from batch to batch. */
struct stream {
	struct etm4 etm;	/* its locator serves OpenCSD too */
	struct opencsd *full;
	bool on_full, refused;
	u8 *at;			/* in its lane */
	size_t carried;
	u8 carry[ETM4_MAX_PACKET];	/* the start of a packet that the last batch cut */
};

void lane_decode_body(const struct run *run, const struct batch *batch, struct lane *lane);
void stream_init(struct stream *stream, const struct run *run, const struct unit *unit);
/* A lane is begun, may be advanced to the ends of its turns, and is ended. */
void stream_begin(struct stream *stream, const struct batch *batch, struct lane *lane);
void stream_advance(struct stream *stream, struct lane *lane, u8 *end);
void stream_end(struct stream *stream, struct lane *lane);
/* For a gap, or the end of the input. */
void stream_interrupt(struct stream *stream, struct flow *flow);

/* deliver.c */
struct delivery *delivery_new(const struct run *run);
void delivery_take(struct delivery *delivery, struct batch *batch);
void delivery_finish(struct delivery *delivery);

/* tasks.c */
struct tasks {
	void *tree;
	size_t count;
};

struct task *task_find(struct tasks *tasks, const struct run *run, const struct cursor *cursor,
		       u32 tid);

/* clock.c */
void clock_calibrate(struct run *run);
u64 clock_time(const struct clock *clock, u64 ticks);

/* pipeline.c */
void run_pipeline(const struct run *run);

#endif
