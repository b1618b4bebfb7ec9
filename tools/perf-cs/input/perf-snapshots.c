// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each of cstrace's snapshots is the whole history of its ring, so one may
 * start with trace that the last one ended with. Nothing but the bytes says how
 * much.
 */
#include "input/perf.h"

/* Less than this is padding, or has no sync to decode from. */
#define MIN_OVERLAP	64
/* Beyond this many times its size in comparisons, the trace only repeats itself. */
#define MAX_EFFORT	64
#define COMPARE_STEP	256

static u8 *read_pieces(const struct piece *pieces, size_t count, size_t *size)
{
	u8 *bytes;

	*size = 0;
	for (size_t i = 0; i < count; i++)
		*size += pieces[i].size;
	bytes = xcalloc(*size + 1, 1);
	for (size_t i = 0, at = 0; i < count; at += pieces[i++].size)
		read_at(pieces[i].fd, bytes + at, pieces[i].size, pieces[i].offset);
	return bytes;
}

/* Compares backwards from two ends, and adds its work to *effort. */
static bool ends_alike(const u8 *a, const u8 *b, size_t size, u64 *effort)
{
	for (size_t done = 0, step; done < size; done += step) {
		step = MIN(size - done, done ? COMPARE_STEP : FRAME_SIZE);
		*effort += done ? step : 0;
		if (memcmp(a - done - step, b - done - step, step) != 0)
			return false;
	}
	return true;
}

/* The longest start of later that earlier ends with. It is certain if no other fits. */
static size_t find_overlap(const u8 *earlier, size_t earlier_size, const u8 *later, size_t size,
			   size_t step, bool *certain)
{
	size_t found = 0, most = MIN(earlier_size, size);
	u64 effort = 0;

	*certain = false;
	for (size_t overlap = most - most % step; overlap >= MIN_OVERLAP; overlap -= step) {
		if (effort > (u64)MAX_EFFORT * size)
			return found;
		if (earlier[earlier_size - overlap] != later[0] ||
		    earlier[earlier_size - 1] != later[overlap - 1] ||
		    !ends_alike(earlier + earlier_size, later + overlap, overlap, &effort))
			continue;
		if (found)
			return found;
		found = overlap;
	}
	*certain = found;
	return found;
}

void skip_repeated_trace(struct history *history, struct piece *pieces, size_t count, bool full)
{
	size_t size, overlap, step = pieces->bus->framing == FRAMING_NONE ? 1 : FRAME_SIZE;
	u8 *bytes = read_pieces(pieces, count, &size);
	u64 last_time = history->time;
	bool certain, follows = history->bytes;

	overlap = find_overlap(history->bytes, history->size, bytes, size, step, &certain);
	/* A history that has dropped nothing starts with all of the last one. */
	certain |= !full && overlap == history->size;
	free(history->bytes);
	*history = (struct history){ bytes, size, pieces[count - 1].window.end };
	if (!follows)
		return;
	if (pieces->gap_before != GAP_LOST)
		pieces->gap_before = certain ? GAP_NONE : GAP_WRAPPED;
	for (struct piece *piece = pieces; piece < pieces + count; piece++) {
		u64 part = MIN(overlap, piece->size);

		piece->offset += part;
		piece->size -= part;
		overlap -= part;
		if (certain)
			piece->window.start = MIN(last_time, piece->window.end);
	}
}
