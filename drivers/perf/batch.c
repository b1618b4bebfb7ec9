// SPDX-License-Identifier: GPL-2.0-only
/*
 * Batches: where a sink puts the next stretch of trace, how long that may
 * last, and how it then gets to a ring.
 *
 * perf restarts its decoder at every record, so a batch starts with a sync from
 * each source and goes to one ring in one piece.
 */
#include <linux/math64.h>
#include <linux/sizes.h>

#include "perf.h"

/*
 * A batch must not fill up even if the program suddenly does its worst. Rates
 * are in bytes per microsecond; a core at 2 GHz typically makes 250.
 */
#define WORST_RATE		1000U
#define RATE_PER_EXTRA_CORE	250U
#define PERIOD_MIN_US		20U
/* A batch that has hardly grown for this long is drained, or its timer could stay short. */
#define QUIET_MAX_US		1000
/* Bounds the work that one drain does with interrupts off. */
#define BATCH_MAX		SZ_4M
/* A span below this share of the ring needs so many drains that a copy is cheaper. */
#define DIRECT_SHARE_MIN	20
/* A timer is late after this long. Timers count as tardy by a majority of the last few. */
#define LATE_NS			(10 * NSEC_PER_USEC)
#define TARDINESS_MAX		7

static unsigned int worst_rate(const struct cs_capture *capture)
{
	return max(WORST_RATE + RATE_PER_EXTRA_CORE * (capture->nr_runners - 1), 2 * capture->rate);
}

/* Even the shortest period must not overrun this much. */
static u32 reserve(const struct cs_capture *capture)
{
	static_assert(PERIOD_MIN_US * WORST_RATE >= CS_SHORT_BATCH);
	return 2 * PERIOD_MIN_US * worst_rate(capture);
}

/*
 * How much of a span in @ring to leave for trace that comes while the timer is held up.
 * User space never masks interrupts, but the kernel does. And where timers are mostly a
 * little late, as under a hypervisor, some are milliseconds late.
 */
static size_t margin(const struct cs_capture *capture, const struct cs_ring *ring)
{
	bool wary = READ_ONCE(capture->session->kernel) || capture->tardiness > TARDINESS_MAX / 2;

	return max_t(size_t, reserve(capture), wary ? min_t(size_t, ring->size, BATCH_MAX) / 8 : 0);
}

/* A CPU's own sink can write across the ring's end, but stops only at a page, and needs the next. */
static size_t raw_room(const struct cs_ring *ring, size_t room)
{
	size_t skipped = offset_in_page(cs_ring_head(ring));
	size_t pages = (skipped + min_t(size_t, room, 2 * BATCH_MAX)) / PAGE_SIZE;

	return pages > 2 && !ring->history ? (pages - 1) * PAGE_SIZE - skipped : 0;
}

static size_t to_seam(const struct cs_ring *ring)
{
	return cs_buffer_reach(ring->borrowed, cs_ring_head(ring));
}

/* The free part of a ring that the sink can write in one go; 0 if too little. */
static size_t direct_room(const struct cs_capture *capture, const struct cs_ring *ring)
{
	size_t room = cs_ring_room(ring);

	if (ring->raw)
		room = raw_room(ring, room);
	else if (ring->borrower == capture && !READ_ONCE(capture->session->sorted) && room)
		room = min(room - CS_WORD_MAX, to_seam(ring));
	else
		return 0;
	room = round_down(min_t(size_t, room, 2 * BATCH_MAX), CS_WORD_MAX);
	/* A CPU's own sink interrupts when it is full. Others need a batch's worth on top. */
	if (!ring->raw && room - room / 4 < margin(capture, ring))
		return 0;
	return room >= min_t(size_t, ring->size, BATCH_MAX) / DIRECT_SHARE_MIN ? room : 0;
}

/* The ring has room, but too little of it is contiguous. */
static bool needs_bridge(const struct cs_capture *capture, const struct cs_ring *ring)
{
	return ring->borrower == capture && !READ_ONCE(capture->session->sorted) &&
	       cs_ring_room(ring) > to_seam(ring) + ring->size / 8;
}

/* A seam is mostly also where perf is woken, so a bridge goes before any other ring. */
static void choose_span(struct cs_capture *capture, const struct cs_runner *carrier)
{
	struct cs_batch *batch = &capture->batch;
	struct cs_runner *runner;

	*batch = (struct cs_batch){};
	list_for_each_entry(runner, &capture->runners, node) {
		struct cs_ring *ring = runner->ring;
		size_t room;

		if (runner == carrier)
			continue;
		room = direct_room(capture, ring);
		if (!room && needs_bridge(capture, ring)) {
			*batch = (struct cs_batch){ .bridged = ring };
			break;
		}
		if (room && (!batch->ring || cs_ring_better(ring, batch->ring))) {
			batch->ring = ring;
			batch->span.buffer = ring->borrowed ?: &ring->mirror;
			batch->span.offset = cs_ring_head(ring);
			batch->span.size = room;
		}
	}
	if (batch->ring)
		return;
	batch->span.buffer = capture->spare[carrier &&
					    carrier->batch.span.buffer == capture->spare[0]];
	batch->span.size = batch->span.buffer->size;
}

/* How much the next batch may hold if it is to reach a ring whole. */
static size_t safe_size(const struct cs_capture *capture)
{
	size_t size = min_t(size_t, capture->batch.span.size, BATCH_MAX);
	struct cs_runner *runner;
	size_t room = 0;

	list_for_each_entry(runner, &capture->runners, node) {
		const struct cs_ring *ring = runner->ring;

		/* perf wakes at half a ring. If it has stopped, haste won't help. */
		room = max(room, clamp(cs_ring_room(ring), ring->size / 8, ring->size / 2));
	}
	return min(size, room);
}

/* If a ring's CPU leaves, any other ring may have to take its batch. */
static size_t least_room(const struct cs_capture *capture, const struct cs_runner *carrier)
{
	struct cs_runner *runner;
	size_t least = SIZE_MAX;

	list_for_each_entry(runner, &capture->runners, node) {
		size_t room = cs_ring_room(runner->ring);

		if (runner == carrier)
			room -= min(room, cs_span_used(&carrier->batch.span));
		least = min(least, room);
	}
	return least;
}

/* A batch should end soon after it is enough to wake the reader, or to get past a seam. */
static void set_goal(struct cs_capture *capture, const struct cs_runner *carrier)
{
	const struct cs_batch *batch = &capture->batch;
	const struct cs_ring *planned = batch->ring ?: batch->bridged, *ring = planned;
	size_t goal, slack, room;

	if (capture->nr_runners == 1)
		ring = list_first_entry(&capture->runners, struct cs_runner, node)->ring;
	room = ring ? cs_ring_room(ring) : 0;
	if (!room || !capture->rate)
		return;
	goal = ring->handle.wakeup - ring->handle.head - ring->filled;
	slack = ring->size / 32;
	if (batch->bridged) {
		goal = min(goal, to_seam(ring));
		slack /= 8;
	}
	goal = min_t(size_t, goal, BATCH_MAX);
	capture->useful = goal + slack;
	if (!planned || !capture->sink->ops->sink->level)
		return;
	/* Only a drain finds out whether a reader that is behind has caught up. */
	if (room <= ring->size / 2)
		goal = min(goal, room / 4);
	if (capture->nr_runners > 1)
		goal = min(goal, least_room(capture, carrier));
	capture->enough = goal;
}

/* For a batch that holds @level bytes now. */
static void set_deadline(struct cs_capture *capture, ktime_t now, u32 level)
{
	u32 period = (capture->safe - level) / worst_rate(capture);

	if (capture->useful)
		period = min(period, (capture->useful - level) / capture->rate);
	capture->deadline = ktime_add_us(now, max(period, PERIOD_MIN_US));
}

/* @carrier, if any, has yet to deliver the last batch, so its ring and buffer are taken. */
void cs_batch_open(struct cs_capture *capture, const struct cs_runner *carrier)
{
	capture->useful = 0;
	capture->enough = 0;
	if (capture->broken) {
		capture->batch = (struct cs_batch){ .spoiled = true };
		capture->deadline = KTIME_MAX;
		return;
	}
	choose_span(capture, carrier);
	capture->sink->ops->sink->start(capture->sink, &capture->batch.span);
	capture->level = 0;
	capture->measured = ktime_get();
	/* An on-chip sink fills faster than any timer could empty it. */
	if (capture->session->snapshot || capture->sink->capacity) {
		capture->deadline = KTIME_MAX;
		return;
	}
	capture->safe = safe_size(capture);
	set_goal(capture, carrier);
	set_deadline(capture, capture->measured, 0);
}

/* Fewer bytes are mostly sync packets. */
static bool is_measurable(const struct cs_capture *capture, size_t level)
{
	return level >= capture->level + SZ_2K;
}

static void measure_rate(struct cs_capture *capture, size_t level, ktime_t now)
{
	u32 elapsed = clamp_t(s64, ktime_us_delta(now, capture->measured), 1, U32_MAX);

	capture->rate = max((u32)(level - capture->level) / elapsed,
			    capture->rate - capture->rate / 8);
	capture->level = level;
	capture->measured = now;
}

/*
 * The deadline assumed the worst. Asking the sink what really came costs one read, and
 * stops no source. Returns true if that gives the batch more time.
 */
bool cs_batch_extend(struct cs_capture *capture)
{
	const struct cs_batch *batch = &capture->batch;
	ktime_t now = ktime_get();
	size_t level;

	if (now - capture->deadline > LATE_NS)
		capture->tardiness += capture->tardiness < TARDINESS_MAX;
	else
		capture->tardiness -= capture->tardiness > 0;
	if (!capture->enough)
		return false;
	level = capture->sink->ops->sink->level(capture->sink);
	if (level >= capture->enough || level + reserve(capture) > capture->safe ||
	    (batch->ring && level + margin(capture, batch->ring) > batch->span.size))
		return false;
	if (is_measurable(capture, level))
		measure_rate(capture, level, now);
	else if (!level || ktime_us_delta(now, capture->measured) > QUIET_MAX_US)
		return false;
	set_deadline(capture, now, level);
	return true;
}

struct cs_batch cs_batch_close(struct cs_capture *capture)
{
	struct cs_batch *batch = &capture->batch;
	size_t size;
	int ret;

	if (batch->spoiled)
		return *batch;
	ret = capture->sink->ops->sink->stop(capture->sink, &batch->span);
	if (ret) {
		capture->error = capture->error ?: ret;
		/* A CPU's own sink would interrupt again at once. */
		capture->broken |= ret == -ETIMEDOUT || cs_is_raw(capture->sink);
		batch->spoiled = true;
	}
	batch->patient = capture->nr_runners == 1 && capture->spare[1] &&
			 batch->span.buffer == capture->spare[0] && !batch->span.wrapped;
	size = cs_span_used(&batch->span);
	if (is_measurable(capture, size))
		measure_rate(capture, size, ktime_get());
	return *batch;
}

static void mark_break(const struct cs_capture *capture, const struct cs_batch *batch,
		       struct cs_ring *ring)
{
	/* A snapshot is meant to forget whatever is more than a ring old. */
	cs_ring_break(ring, batch->spoiled || !ring->history || batch->span.size < ring->size);
}

static size_t trailer_size(const struct cs_capture *capture)
{
	return max_t(size_t, capture->sink->word_size, CS_FRAME_SIZE);
}

static void add_trailer(const struct cs_capture *capture, const struct cs_batch *batch,
			struct cs_ring *ring)
{
	cs_ring_end_batch(ring, trailer_size(capture));
}

static void for_rings(const struct cs_capture *capture, const struct cs_batch *batch,
		      struct cs_ring *ring, typeof(mark_break) act)
{
	struct cs_runner *runner;

	if (ring)
		act(capture, batch, ring);
	else
		list_for_each_entry(runner, &capture->runners, node)
			act(capture, batch, runner->ring);
}

/* Returns false if the batch has to wait for room. */
static bool copy_batch(struct cs_capture *capture, const struct cs_batch *batch,
		       const struct cs_trace *trace, struct cs_ring *ring)
{
	if (cs_trace_size(trace) + trailer_size(capture) > cs_ring_room(ring))
		cs_ring_publish(ring);
	if (batch->patient && cs_ring_defer(ring, capture->spare[1], trace, trailer_size(capture)))
		return false;
	cs_ring_write(ring, trace->data[0], trace->size[0]);
	cs_ring_write(ring, trace->data[1], trace->size[1]);
	return true;
}

/* With no @ring, each runner's ring gets its own part. The caller publishes. */
void cs_batch_deliver(struct cs_capture *capture, const struct cs_batch *batch,
		      struct cs_ring *ring)
{
	struct cs_trace trace;

	if (batch->spoiled || batch->span.wrapped) {
		/* A gap lies between records. */
		if (ring && ring->filled)
			cs_ring_publish(ring);
		for_rings(capture, batch, ring, mark_break);
	}
	if (batch->spoiled)
		return;
	trace = cs_span_read(&batch->span);
	if (cs_trace_empty(&trace))
		return;
	capture->fed = true;

	if (!ring) {
		cs_sort_trace(capture, &trace);
	} else if (ring == batch->ring && batch->span.wrapped) {
		cs_ring_unwrap(ring, &batch->span);
	} else if (ring == batch->ring) {
		ring->filled += batch->span.end;
		ring->overrun |= batch->span.full;
		if (!ring->raw && cs_trace_size(&trace) < CS_SHORT_BATCH / 4) {
			cs_ring_end_short_batch(ring, trailer_size(capture));
			return;
		}
	} else if (!copy_batch(capture, batch, &trace, ring)) {
		return;
	}
	for_rings(capture, batch, ring, add_trailer);
}
