// SPDX-License-Identifier: GPL-2.0-only
/* Reads the input's pieces in order, and cuts them into batches. */
#include "decode/batch.h"

#define LANE_MARGIN ((size_t)2 * ETM4_MAX_PACKET)

struct reader {
	const struct run *run;
	const struct piece *piece, *after;
	u64 taken;		/* of the piece */
	bool begun, had_barrier, blind, gap_is_known;
	u8 gap;			/* to go before the next batch */
	const struct bus *bus;	/* whose frames the deframer has been reading */
	struct deframer deframer;
	struct port port;
	size_t room, used, filled;
	u8 *bytes, *spare;
};

struct reader *reader_new(const struct run *run)
{
	struct reader *reader = xcalloc(1, sizeof(*reader));

	reader->run = run;
	reader->piece = run->input->pieces.at;
	reader->after = reader->piece ? reader->piece + run->input->pieces.count : NULL;
	reader->room = roundup(run->options->batch_size, DSTREAM_BLOCK);
	reader->bytes = xmalloc(reader->room + FRAME_SIZE);
	reader->spare = xmalloc(reader->room);
	return reader;
}

static void refill(struct reader *reader)
{
	const struct piece *piece = reader->piece;
	bool port = piece->bus->framing == FRAMING_DSTREAM;
	size_t wanted = MIN(reader->room, piece->size - reader->taken);

	reader->used = 0;
	reader->filled = read_at(piece->fd, port ? reader->spare : reader->bytes, wanted,
				 piece->offset + reader->taken);
	if (reader->filled < wanted)
		die("%s became shorter while it was read", reader->run->input->path);
	reader->taken += wanted;
	if (port)
		reader->filled = unpack_dstream(&reader->port, reader->spare, wanted, reader->bytes);
}

static struct lane *open_lane(const struct reader *reader, struct batch *batch, int id)
{
	struct lane *lane = batch->lane_of_id[id];

	if (!lane) {
		lane = xcalloc(1, sizeof(*lane));
		lane->buffer = xmalloc(reader->room + 2 * LANE_MARGIN);
		lane->start = lane->buffer + LANE_MARGIN;
		batch->lane_of_id[id] = lane;
	}
	lane->unit = batch->piece->bus->units[id];
	return lane;
}

static void close_lane(struct batch *batch, struct lane *lane, u8 *end)
{
	lane->end = end;
	if (end == lane->start)
		return;
	memset(end, 0, ETM4_MAX_PACKET);
	batch->lanes[batch->lane_count++] = lane;
}

/* A frame at a time, to note whose bytes come when. */
static size_t deframe_in_turns(struct deframer *deframer, struct batch *batch, const u8 *bytes,
			       size_t size)
{
	size_t at = 0;

	while (at + FRAME_SIZE <= size && !is_barrier(bytes + at)) {
		u8 id = deframer->id;

		deframe(deframer, bytes + at, FRAME_SIZE);
		for (int i = 0; i < FRAME_SIZE; i += 2) {
			if (!(bytes[at + i] & 1))
				continue;
			if (deframer->out[id] && deframer->out[id] > batch->lane_of_id[id]->start)
				*vec_add(&batch->turns) = (struct turn){ batch->lane_of_id[id],
									 deframer->out[id] };
			id = bytes[at + i] >> 1;
		}
		at += FRAME_SIZE;
	}
	return at;
}

static size_t split_frames(struct reader *reader, struct batch *batch, const u8 *bytes, size_t size)
{
	struct deframer *deframer = &reader->deframer;
	const struct bus *bus = batch->piece->bus;

	if (bus != reader->bus || batch->gap)
		deframer->id = 0;
	reader->bus = bus;
	for (int id = 1; id <= LAST_TRACE_ID; id++)
		deframer->out[id] = bus->units[id] ? open_lane(reader, batch, id)->start : NULL;
	size = batch->window.contested ? deframe_in_turns(deframer, batch, bytes, size) :
					 deframe(deframer, bytes, size);
	for (int id = 1; id <= LAST_TRACE_ID; id++)
		if (bus->units[id])
			close_lane(batch, batch->lane_of_id[id], deframer->out[id]);
	return size;
}

/* Steps to the next trace bytes. Returns false if there are no more. */
static bool find_bytes(struct reader *reader)
{
	while (reader->piece < reader->after) {
		const struct piece *piece = reader->piece;
		size_t left = reader->filled - reader->used;
		bool framed = piece->bus->framing != FRAMING_NONE;

		if (!reader->taken && piece->gap_before) {
			reader->gap_is_known = piece->gap_is_known &&
					       (!reader->gap || reader->gap_is_known);
			reader->gap = reader->gap ?: piece->gap_before;
			reader->blind = true;
		}
		if (framed && left >= FRAME_SIZE && is_barrier(reader->bytes + reader->used)) {
			if (!piece->lossless) {
				bool inside = piece->whole_sink && reader->taken > left;

				reader->gap = reader->gap ?: inside ? GAP_STOPPED : GAP_WRAPPED;
				reader->had_barrier = true;
				reader->blind = true;
			}
			reader->deframer.id = 0;
			reader->used += FRAME_SIZE;
		} else if (left >= (framed ? FRAME_SIZE : 1)) {
			return true;
		} else if (reader->taken < piece->size) {
			refill(reader);
		} else {
			/* Mainline flags a wrapped sink, and its barrier shows where the loss was. */
			if (!reader->had_barrier)
				reader->gap = reader->gap ?: piece->gap_after;
			reader->piece++;
			reader->taken = 0;
			reader->used = reader->filled;
			reader->begun = false;
			reader->had_barrier = false;
			reader->blind = reader->gap;
			reader->port = (struct port){};
		}
	}
	return false;
}

bool reader_fill(struct reader *reader, struct batch *batch)
{
	bool found = find_bytes(reader);
	size_t size = MIN(reader->filled - reader->used, reader->run->options->batch_size);
	const u8 *bytes = reader->bytes + reader->used;

	batch->gap = reader->gap;
	batch->gap_is_known = reader->gap_is_known;
	reader->gap_is_known = false;
	batch->lane_count = 0;
	batch->turns.count = 0;
	batch->size = 0;
	reader->gap = GAP_NONE;
	if (!found && !batch->gap)
		return false;
	batch->piece = reader->piece - !found;
	batch->window = batch->piece->window;
	batch->offset = batch->piece->offset + (found ? reader->taken : batch->piece->size);
	if (!found)
		return true;
	batch->offset -= MIN(reader->taken, reader->filled - reader->used);
	batch->starts_piece = !reader->begun;
	reader->begun = true;
	/* What survives a loss is the latest trace, so it ran with the latest mappings. */
	if (reader->blind)
		batch->window = (struct window){ batch->window.end, batch->window.end };
	if (batch->piece->bus->framing != FRAMING_NONE) {
		size = split_frames(reader, batch, bytes, size);
	} else if (batch->piece->bus->units[0]) {
		struct lane *lane = open_lane(reader, batch, 0);

		close_lane(batch, lane, mempcpy(lane->start, bytes, size));
	}
	batch->size = size;
	reader->used += size;
	return true;
}

void reader_free(struct reader *reader)
{
	struct totals *totals = reader->run->totals;

	for (int id = LAST_TRACE_ID; id; id--) {
		totals->stray_bytes += reader->deframer.stray[id];
		if (reader->deframer.stray[id])
			totals->stray_id = id;
	}
	free(reader->bytes);
	free(reader->spare);
	free(reader);
}

void batch_release(struct batch *batch)
{
	for (int id = 0; id < TRACE_IDS; id++) {
		struct lane *lane = batch->lane_of_id[id];

		if (!lane)
			continue;
		for (int part = HEAD; part <= BODY; part++) {
			free(lane->flows[part].ranges.at);
			free(lane->flows[part].events.at);
		}
		free(lane->buffer);
		free(lane);
	}
	free(batch->turns.at);
}
