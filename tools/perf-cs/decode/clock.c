// SPDX-License-Identifier: GPL-2.0-only
/* Finds what the trace's timestamps are in nanoseconds. */
#include "decode/batch.h"

#define PROBE_PIECES	8
#define PROBE_BYTES	BIT(17)
#define NS_PER_SECOND	1e9

struct probe {
	struct sink sink;
	u64 first, last;
	u64 last_record_time;
};

static void probe_ranges(struct sink *sink, const struct cursor *cursor, const u32 *ranges,
			 size_t count)
{
}

static void probe_event(struct sink *sink, const struct cursor *cursor, const struct event *event)
{
	struct probe *probe = container_of(sink, struct probe, sink);

	if (event->type != EVENT_TIME || !event->value)
		return;
	probe->first = MIN(probe->first, event->value);
	if (event->value > probe->last) {
		probe->last = event->value;
		probe->last_record_time = cursor->piece->window.end;
	}
}

/* Decodes a little at each end of the input. */
static void find_timestamps(const struct run *run, struct probe *probe)
{
	struct decode_options options = *run->options;
	struct input ends = *run->input;
	size_t count = ends.pieces.count;
	struct piece pieces[2 * PROBE_PIECES];
	struct totals totals = {};

	ends.pieces.at = pieces;
	ends.pieces.count = 2 * MIN(count, PROBE_PIECES);
	for (size_t i = 0; i < ends.pieces.count; i++) {
		bool late = i >= ends.pieces.count / 2;
		struct piece *piece = &pieces[i];
		u64 excess;

		*piece = run->input->pieces.at[late ? count - (ends.pieces.count - i) : i];
		excess = (piece->size - MIN(piece->size, PROBE_BYTES)) & ~(DSTREAM_BLOCK - 1ULL);
		piece->offset += late ? excess : 0;
		piece->size -= excess;
		piece->window.contested = false;
		piece->gap_before = GAP_LOST;
	}
	options.jobs = 1;
	run_pipeline(&(struct run){ &ends, &options, &probe->sink, &totals, true });
}

static bool on_system_time(const struct input *input)
{
	vec_for_each(unit, &input->units)
		if (!(*unit)->system_time)
			return false;
	return input->conversion.mult;
}

static bool has_timestamps(const struct input *input)
{
	vec_for_each(unit, &input->units)
		if ((*unit)->protocol == PROTOCOL_STM ||
		    ((*unit)->regs[REG_CONFIG] & BIT((*unit)->protocol < PROTOCOL_ETM4 ? 28 : 11)))
			return true;
	return false;
}

void clock_calibrate(struct run *run)
{
	const struct input *input = run->input;
	const struct time_conversion *c = &input->conversion;
	struct probe probe = { { probe_ranges, probe_event }, UINT64_MAX };
	struct clock *clock = &run->clock;

	if (has_timestamps(input))
		find_timestamps(run, &probe);
	*clock = (struct clock){ probe.first, input->timed ? input->start_time : 0 };
	if (probe.last <= probe.first) {
		*clock = (struct clock){
			.description = "The trace has no timestamps, so each instruction counts as 1 ns."
		};
	} else if (run->options->timestamp_hz) {
		clock->rate = NS_PER_SECOND / run->options->timestamp_hz;
	} else if (on_system_time(input)) {
		clock->time = input_time(input, probe.first);
		clock->rate = (double)c->mult / BIT(c->shift);
	} else if (clock->time && probe.last_record_time > clock->time &&
		   probe.last_record_time != FOREVER) {
		clock->rate = (double)(probe.last_record_time - clock->time) /
			      (probe.last - probe.first);
		clock->description = "Times are the trace's timestamps, fitted to perf's clock.";
	} else {
		clock->rate = 1;
		clock->description = "Each timestamp tick counts as 1 ns; --timestamp-hz sets the rate.";
	}
}

u64 clock_time(const struct clock *clock, u64 ticks)
{
	double since = ticks > clock->ticks ? (ticks - clock->ticks) * clock->rate : 0;

	return clock->time + (u64)MIN(since, (double)BIT(62));
}
