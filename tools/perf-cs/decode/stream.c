// SPDX-License-Identifier: GPL-2.0-only
/* Decodes one unit's lanes, and passes between the fast path and OpenCSD. */
#include "decode/batch.h"
#include "decode/etm3.h"

static bool is_fast(const struct run *run, const struct unit *unit)
{
	return run->options->decoder == DECODER_FAST && etm4_supports(unit);
}

void lane_decode_body(const struct run *run, const struct batch *batch, struct lane *lane)
{
	struct flow *flow = &lane->flows[BODY];
	struct etm4 *etm = &lane->etm;
	const u8 *at;

	flow_clear(flow);
	lane->body = NULL;
	if (!is_fast(run, lane->unit) || batch->window.contested)
		return;
	at = find_sync(lane->start, lane->end);
	if (!at)
		return;
	etm4_init(etm, lane->unit, run->input, run->sink->wants_addresses);
	locator_enter(&etm->locator, batch->piece, &batch->window, flow);
	etm->until_locked = true;
	if (etm4_run(etm, &at, lane->end, flow) == STOP_LOCKED)
		lane->body = at;
	flow_clear(flow);
	if (!lane->body)
		return;
	etm->until_locked = false;
	locator_introduce(&etm->locator, flow);
	etm4_run(etm, &at, lane->end, flow);
	lane->tail = at;
}

void stream_init(struct stream *stream, const struct run *run, const struct unit *unit)
{
	*stream = (struct stream){ .on_full = !is_fast(run, unit) };
	etm4_init(&stream->etm, unit, run->input, run->sink->wants_addresses);
}

static void feed_full(struct stream *stream, const struct unit *unit, const u8 *bytes, size_t size,
		      struct flow *flow)
{
	if (!stream->full && !stream->refused) {
		stream->full = opencsd_new(unit, &stream->etm.locator);
		stream->refused = !stream->full;
	}
	if (stream->full)
		opencsd_feed(stream->full, bytes, size, flow);
}

/* Decodes all of the bytes, or keeps the last few for the next batch. */
static void feed(struct stream *stream, const struct unit *unit, const u8 *at, const u8 *end,
		 struct flow *flow)
{
	u8 state[ETM4_MAX_PACKET];

	stream->carried = 0;
	if (!stream->on_full) {
		if (etm4_run(&stream->etm, &at, end, flow) == STOP_END) {
			stream->carried = MIN(end - at, ETM4_MAX_PACKET);
			memcpy(stream->carry, at, stream->carried);
			return;
		}
		stream->on_full = true;
		feed_full(stream, unit, state, etm4_write_state(&stream->etm, state), flow);
	}
	feed_full(stream, unit, at, end - at, flow);
}

void stream_advance(struct stream *stream, struct lane *lane, u8 *end)
{
	u8 *start = stream->at - stream->carried, hidden = *end;

	if (end < stream->at)
		return;
	locator_refresh(&stream->etm.locator);
	memcpy(start, stream->carry, stream->carried);
	*end = 0;
	feed(stream, lane->unit, start, end, &lane->flows[HEAD]);
	*end = hidden;
	stream->at = end;
}

void stream_begin(struct stream *stream, const struct batch *batch, struct lane *lane)
{
	u8 *start = lane->start;

	flow_clear(&lane->flows[HEAD]);
	stream->at = start;
	/* An ETMv3's last instruction waits for the next packet, in case that cancels it. */
	if (stream->full && lane->unit->protocol == PROTOCOL_ETM3 &&
	    etm3_starts_with_sync(start, lane->end - start))
		stream_advance(stream, lane, start + ETM3_SYNC_SIZE);
	locator_enter(&stream->etm.locator, batch->piece, &batch->window, &lane->flows[HEAD]);
	/* A source that restarts leaves its last packet unfinished, and its place behind. */
	if (batch->starts_piece && lane->end - start >= ETM4_SYNC_SIZE &&
	    find_sync(start, start + ETM4_SYNC_SIZE)) {
		stream->carried = 0;
		stream->etm.may_jump = true;
	}
}

void stream_end(struct stream *stream, struct lane *lane)
{
	stream_advance(stream, lane, lane->body ? (u8 *)lane->body : lane->end);
	if (!lane->body)
		return;
	if (stream->on_full && stream->full)
		opencsd_finish(stream->full, &lane->flows[HEAD]);
	locator_leave(&stream->etm.locator);
	stream->on_full = false;
	stream->etm = lane->etm;
	feed(stream, lane->unit, lane->tail, lane->end, &lane->flows[BODY]);
}

void stream_interrupt(struct stream *stream, struct flow *flow)
{
	if (stream->on_full && stream->full)
		opencsd_finish(stream->full, flow);
	locator_leave(&stream->etm.locator);
	etm4_reset(&stream->etm);
	stream->carried = 0;
}
