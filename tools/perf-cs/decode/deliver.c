// SPDX-License-Identifier: GPL-2.0-only
/* Hands decoded lanes to the sink: merged by timestamp, with each range's thread and time. */
#include "decode/batch.h"

#define NOMINAL_PACE	BIT(PACE_SHIFT)
#define MAX_PACE	BIT(46)

/* A unit, and how far the delivery of its lane has come. */
struct source {
	struct stream stream;
	struct cursor cursor;
	const struct piece *counted;
	u32 tid;
	u64 ticks;		/* its place in the merge */
	/* These wait for the context that says whose they are. */
	bool resumed;
	u8 pending_gap;
	/* An event packet comes before the atom that ends the instructions which raised it. */
	bool has_marks, after_exception;
	u32 marks[UNIT_MARKS];

	const struct flow *flows;
	size_t event, event_count, range;
	size_t next_time;	/* no EVENT_TIME lies between event and this */
};

struct delivery {
	const struct run *run;
	const struct batch *batch;
	struct source **sources;	/* by unit */
	struct source *latest;
	struct tasks tasks;
	struct flow leftovers[2];
	u64 gaps;			/* that hit all of a sink's sources */
	u8 last_gap;
	u64 instructions;		/* the clock of a trace with no timestamps */
	u64 done, total;
};

struct delivery *delivery_new(const struct run *run)
{
	struct delivery *delivery = xcalloc(1, sizeof(*delivery));

	delivery->run = run;
	delivery->sources = xcalloc(run->input->units.count, sizeof(*delivery->sources));
	vec_for_each(piece, &run->input->pieces)
		delivery->total += piece->size;
	return delivery;
}

static struct source *source_of(struct delivery *delivery, const struct unit *unit)
{
	struct source *source = delivery->sources[unit->index];

	if (source)
		return source;
	source = xcalloc(1, sizeof(*source));
	stream_init(&source->stream, delivery->run, unit);
	source->stream.etm.told_gap = delivery->gaps;
	source->cursor = (struct cursor){ unit, .time = delivery->run->clock.time,
					  .pace = NOMINAL_PACE };
	source->tid = NO_TID;
	delivery->sources[unit->index] = source;
	return source;
}

/* A lane's head and body are numbered as one. */
static const struct event *event_at(const struct source *source, size_t index)
{
	size_t in_head = source->flows[HEAD].events.count;

	return index < in_head ? &source->flows[HEAD].events.at[index] :
				 &source->flows[BODY].events.at[index - in_head];
}

static size_t position_of(const struct source *source, size_t index)
{
	const struct flow *flows = source->flows;

	if (index == source->event_count)
		return flows[HEAD].ranges.count + flows[BODY].ranges.count;
	return event_at(source, index)->position +
	       (index < flows[HEAD].events.count ? 0 : flows[HEAD].ranges.count);
}

/* Points at the ranges from a position, and returns how many lie together before end. */
static size_t ranges_at(const struct source *source, size_t from, size_t end, const u32 **ranges)
{
	size_t in_head = source->flows[HEAD].ranges.count;

	*ranges = from < in_head ? source->flows[HEAD].ranges.at + from :
				   source->flows[BODY].ranges.at + (from - in_head);
	return (from < in_head ? MIN(end, in_head) : end) - from;
}

static u64 instructions_between(const struct source *source, size_t from, size_t end)
{
	const u32 *ranges;
	u64 sum = 0;

	while (from < end) {
		size_t count = ranges_at(source, from, end, &ranges);

		for (size_t i = 0; i < count; i++)
			sum += range_block(ranges[i])->instructions;
		from += count;
	}
	return sum;
}

static const struct event *next_timestamp(struct source *source)
{
	source->next_time = MAX(source->next_time, source->event);
	for (; source->next_time < source->event_count; source->next_time++)
		if (event_at(source, source->next_time)->type == EVENT_TIME)
			return event_at(source, source->next_time);
	return NULL;
}

/*
 * Spreads the time until the next timestamp over the instructions until then.
 * Where trace has just come on, the time before is unknown: count backwards.
 */
static void set_pace(const struct run *run, struct source *source, bool resumed)
{
	struct cursor *cursor = &source->cursor;
	size_t index = source->event;
	u64 instructions, until;

	if (!run->clock.rate)
		return;
	cursor->pace = MIN(cursor->pace, NOMINAL_PACE);
	while (index < source->event_count && event_at(source, index)->type != EVENT_TIME)
		if (event_at(source, index++)->type == EVENT_TRACE_ON)
			return;
	if (index == source->event_count)
		return;
	until = MAX(cursor->time, clock_time(&run->clock, event_at(source, index)->value));
	instructions = instructions_between(source, source->range, position_of(source, index));
	if (resumed)
		cursor->time = until - MIN(until - cursor->time,
					   instructions * cursor->pace >> PACE_SHIFT);
	if (instructions)
		cursor->pace = (MIN(until - cursor->time, MAX_PACE) << PACE_SHIFT) / instructions;
}

static void tell(const struct run *run, const struct cursor *cursor, u8 type, u32 number)
{
	if (cursor->task->selected)
		run->sink->event(run->sink, cursor, &(struct event){ .type = type, .number = number });
}

/* Readies the cursor for the sink, and returns whether the sink wants this thread. */
static bool enter_task(struct delivery *delivery, struct source *source)
{
	const struct run *run = delivery->run;
	struct cursor *cursor = &source->cursor;
	struct task *task = cursor->task;

	if (unlikely(!task)) {
		task = task_find(&delivery->tasks, run, cursor, source->tid);
		cursor->task = task;
	}
	cursor->time = run->clock.rate ? MAX(cursor->time, task->time) : delivery->instructions;
	task->time = cursor->time;
	delivery->latest = source;
	if (unlikely(task->gaps_seen != delivery->gaps))
		tell(run, cursor, EVENT_GAP, delivery->last_gap);
	if (unlikely(source->pending_gap))
		tell(run, cursor, EVENT_GAP, source->pending_gap);
	if (unlikely(source->resumed))
		tell(run, cursor, EVENT_TRACE_ON, 0);
	task->gaps_seen = delivery->gaps;
	source->pending_gap = GAP_NONE;
	source->resumed = false;
	return task->selected;
}

/* The trace names only the block, so take the instruction in it that is most likely. */
static u64 place_of_mark(const struct mark *mark, const struct block *block)
{
	for (u64 at = block->start; mark->about == MARK_DATA && block->isa == ISA_A64 &&
	     at < block_end(block); at += A64_SIZE) {
		const u8 *code = image_bytes(block->image, at, A64_SIZE);

		if (code && a64_accesses_memory(le32(code)))
			return at;
	}
	return block_last(block);
}

/* Gives the waiting marks to the thread's last range. */
static void deliver_marks(struct delivery *delivery, struct source *source)
{
	struct sink *sink = delivery->run->sink;
	const struct block *block;
	bool wanted;

	if (likely(!source->has_marks))
		return;
	wanted = enter_task(delivery, source);
	block = range_block(source->cursor.task->last_range);
	for (u32 i = 0; i < UNIT_MARKS; i++) {
		const struct mark *mark = &source->cursor.unit->marks[i];

		if (wanted && source->marks[i])
			sink->event(sink, &source->cursor, &(struct event){
				.type = EVENT_MARK,
				.number = i,
				.value = (u64)source->marks[i] * mark->period,
				.address = block->image ? place_of_mark(mark, block) : 0,
				.image = block->image ?: delivery->run->input->unmapped,
			});
		source->marks[i] = 0;
	}
	source->has_marks = false;
}

static void take_marks(struct delivery *delivery, struct source *source, u32 fired)
{
	bool late = false;

	for (int i = 0; i < UNIT_MARKS; i++) {
		source->marks[i] += bits(fired, i, i);
		late |= bits(fired, i, i) && source->cursor.unit->marks[i].about == MARK_EXCEPTION;
	}
	source->has_marks = true;
	if (late && source->after_exception)
		deliver_marks(delivery, source);
}

static void deliver_ranges(struct delivery *delivery, struct source *source, size_t end)
{
	const struct run *run = delivery->run;

	while (source->range < end) {
		const u32 *ranges;
		size_t count = ranges_at(source, source->range, end, &ranges);

		if (unlikely(source->has_marks))
			count = 1;
		run->totals->ranges += count;
		if (enter_task(delivery, source)) {
			run->totals->selected_ranges += count;
			run->sink->ranges(run->sink, &source->cursor, ranges, count);
		}
		if (run->sink->wants_time) {
			u64 sum = instructions_between(source, source->range, source->range + count);

			delivery->instructions += sum;
			source->cursor.time = cursor_time(&source->cursor, sum);
			source->cursor.task->time = source->cursor.time;
		}
		source->range += count;
		source->cursor.task->last_range = ranges[count - 1];
		source->after_exception = false;
		deliver_marks(delivery, source);
	}
}

static void count_gap(const struct delivery *delivery, enum gap_cause cause)
{
	struct totals *totals = delivery->run->totals;

	if (!totals->gaps[cause]++)
		totals->first_gap_offset[cause] = delivery->batch->offset;
}

static void count_trouble(const struct event *event)
{
	struct image *image = event->image;

	if (event->type == EVENT_NO_CODE) {
		if (!image->lost_branches)
			image->first_lost = event->value;
		image->lost_branches += event->number;
	} else if (event->type == EVENT_MISMATCH && !image->mismatches++) {
		image->first_mismatch = event->address;
	}
}

/* What follows a break ran at about the time of the next timestamp. */
static void place_after_break(struct source *source)
{
	const struct event *next = next_timestamp(source);

	if (next || source->ticks)
		source->ticks = next ? next->value : UINT64_MAX;
}

static void deliver_event(struct delivery *delivery, struct source *source,
			  const struct event *event)
{
	const struct run *run = delivery->run;
	struct cursor *cursor = &source->cursor;

	switch (event->type) {
	case EVENT_CONTEXT:
		cursor->level = event->value;
		if (event->number != source->tid) {
			deliver_marks(delivery, source);
			source->tid = event->number;
			cursor->task = NULL;
			place_after_break(source);
		}
		return;
	case EVENT_BIAS:
		cursor->bias = event->value;
		return;
	case EVENT_TIME:
		source->ticks = event->value;
		if (run->probing)
			run->sink->event(run->sink, cursor, event);
		if (run->clock.rate)
			cursor->time = MAX(cursor->time, clock_time(&run->clock, event->value));
		set_pace(run, source, false);
		return;
	case EVENT_MARK:
		take_marks(delivery, source, event->number);
		return;
	case EVENT_EXCEPTION:
		deliver_marks(delivery, source);
		source->after_exception = true;
		break;
	case EVENT_NO_CODE:
		/* Marks from here on belong to no range. */
		deliver_marks(delivery, source);
		enter_task(delivery, source);
		cursor->task->last_range = 0;
		break;
	case EVENT_TRACE_ON:
		deliver_marks(delivery, source);
		place_after_break(source);
		set_pace(run, source, true);
		source->resumed = true;
		return;
	case EVENT_GAP:
		count_gap(delivery, event->number);
		if (!cursor->task) {
			source->pending_gap = event->number;
			return;
		}
		break;
	case EVENT_SOFTWARE:
		/* It has moved on to the batch that holds its end. */
		if (!event->message)
			return;
		run->totals->messages++;
		break;
	}
	if (!enter_task(delivery, source) || run->probing)
		return;
	count_trouble(event);
	run->sink->event(run->sink, cursor, event);
}

/* Delivers until the source's turn is over. Returns false at the end of its lane. */
static bool deliver_lane(struct delivery *delivery, struct source *source, u64 until_ticks)
{
	do {
		deliver_ranges(delivery, source, position_of(source, source->event));
		if (source->event == source->event_count)
			return false;
		deliver_event(delivery, source, event_at(source, source->event++));
	} while (source->ticks <= until_ticks);
	return true;
}

static void open_flows(struct delivery *delivery, struct source *source, const struct flow *flows)
{
	source->flows = flows;
	source->event_count = flows[HEAD].events.count + flows[BODY].events.count;
	source->event = 0;
	source->range = 0;
	source->next_time = 0;
	if (source->ticks == UINT64_MAX)
		place_after_break(source);
	set_pace(delivery->run, source, source->resumed);
}

static void merge(struct delivery *delivery, struct source **sources, size_t count)
{
	while (count) {
		u64 runner_up = UINT64_MAX;
		size_t first = 0;

		for (size_t i = 1; i < count; i++) {
			runner_up = MIN(runner_up, MAX(sources[i]->ticks, sources[first]->ticks));
			if (sources[i]->ticks < sources[first]->ticks)
				first = i;
		}
		if (!deliver_lane(delivery, sources[first], runner_up))
			memmove(sources + first, sources + first + 1,
				(--count - first) * sizeof(*sources));
	}
}

static void interrupt(struct delivery *delivery, struct source *source)
{
	if (!source)
		return;
	flow_clear(&delivery->leftovers[HEAD]);
	stream_interrupt(&source->stream, &delivery->leftovers[HEAD]);
	open_flows(delivery, source, delivery->leftovers);
	deliver_lane(delivery, source, UINT64_MAX);
	deliver_marks(delivery, source);
}

static void take_gap(struct delivery *delivery, const struct batch *batch)
{
	for (int id = 0; id < TRACE_IDS; id++)
		if (batch->piece->bus->units[id])
			interrupt(delivery, delivery->sources[batch->piece->bus->units[id]->index]);
	if (!batch->gap_is_known)
		count_gap(delivery, batch->gap);
	delivery->last_gap = batch->gap;
	delivery->gaps++;
	delivery->run->totals->guessed_windows += batch->piece->has_change && batch->lane_count;
}

void delivery_take(struct delivery *delivery, struct batch *batch)
{
	const struct run *run = delivery->run;
	struct source *sources[TRACE_IDS];

	delivery->batch = batch;
	if (batch->gap)
		take_gap(delivery, batch);
	for (size_t i = 0; i < batch->lane_count; i++) {
		struct lane *lane = batch->lanes[i];

		sources[i] = source_of(delivery, lane->unit);
		/* A thread's ID may have passed to another since the last piece. */
		if (batch->starts_piece)
			sources[i]->cursor.task = NULL;
		sources[i]->cursor.piece = batch->piece;
		stream_begin(&sources[i]->stream, batch, lane);
		run->totals->source_bytes += lane->end - lane->start;
		if (sources[i]->stream.etm.locator.owner.shared && sources[i]->counted != batch->piece)
			run->totals->shared_pieces++;
		sources[i]->counted = batch->piece;
	}
	vec_for_each(turn, &batch->turns)
		stream_advance(&source_of(delivery, turn->lane->unit)->stream, turn->lane, turn->end);
	for (size_t i = 0; i < batch->lane_count; i++) {
		stream_end(&sources[i]->stream, batch->lanes[i]);
		open_flows(delivery, sources[i], batch->lanes[i]->flows);
	}
	merge(delivery, sources, batch->lane_count);
	run->totals->trace_bytes += batch->size;
	delivery->done += batch->size;
	if (!run->probing)
		progress("Decoding", delivery->done, delivery->total);
}

void delivery_finish(struct delivery *delivery)
{
	size_t units = delivery->run->input->units.count;

	for (size_t i = 0; i < units; i++)
		interrupt(delivery, delivery->sources[i]);
	/* A gap at the very end goes to the thread that ran last. */
	if (delivery->latest)
		enter_task(delivery, delivery->latest);
	for (size_t i = 0; i < units; i++) {
		if (delivery->sources[i])
			opencsd_free(delivery->sources[i]->stream.full);
		free(delivery->sources[i]);
	}
	progress_end();
	free(delivery->leftovers[HEAD].ranges.at);
	free(delivery->leftovers[HEAD].events.at);
	free(delivery->sources);
	free(delivery);
}
