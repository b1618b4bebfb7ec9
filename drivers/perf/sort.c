// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sorting a shared sink's frames by source. perf gives a per-thread ring's
 * trace to that thread whatever its ID, so such a ring may hold no other's.
 *
 * A frame goes unchanged to the ring whose trace it holds. One that holds
 * several goes to each, with the other IDs changed to the null ID, whose data
 * a decoder skips.
 */
#include "perf.h"

/* An even byte with bit 0 set names the source of the bytes after it. */
#define ID_FLAGS	0x0001000100010001ULL

static bool names_a_source(const u8 *frame)
{
	const __le64 *words = (const __le64 *)frame;

	return le64_to_cpu(words[0] | words[1]) & ID_FLAGS;
}

static void write_share(struct cs_runner *runner, const u8 *frame, u8 current_id)
{
	u8 id = runner->source->trace_id, copy[CS_FRAME_SIZE];
	bool any = id == current_id;
	unsigned int i;

	memcpy(copy, frame, sizeof(copy));
	for (i = 0; i < CS_FRAME_SIZE; i += 2) {
		if (!(frame[i] & 1))
			continue;
		if (frame[i] >> 1 == id)
			any = true;
		else
			copy[i] = CS_NULL_ID_BYTE;
	}
	if (any)
		cs_ring_write(runner->ring, copy, sizeof(copy));
}

static u8 last_id(const u8 *frame)
{
	unsigned int i = CS_FRAME_SIZE - 2;

	while (!(frame[i] & 1))
		i -= 2;
	return frame[i] >> 1;
}

static bool belongs_to(const u8 *frame, u8 id)
{
	unsigned int i;

	if (names_a_source(frame))
		for (i = 0; i < CS_FRAME_SIZE; i += 2)
			if (frame[i] & 1 && frame[i] >> 1 != id)
				return false;
	return true;
}

/* Returns the ID that is current at the end. */
static u8 sort_frames(struct cs_capture *capture, const u8 *frame, const u8 *end, u8 id)
{
	struct cs_runner *runner;

	while (frame < end) {
		const u8 *run = frame;

		while (frame < end && belongs_to(frame, id))
			frame += CS_FRAME_SIZE;
		list_for_each_entry(runner, &capture->runners, node) {
			if (runner->source->trace_id == id)
				cs_ring_write(runner->ring, run, frame - run);
			if (frame < end)
				write_share(runner, frame, id);
		}
		if (frame < end) {
			id = last_id(frame);
			frame += CS_FRAME_SIZE;
		}
	}
	return id;
}

void cs_sort_trace(struct cs_capture *capture, const struct cs_trace *trace)
{
	u8 id = sort_frames(capture, trace->data[0], trace->data[0] + trace->size[0], 0);

	sort_frames(capture, trace->data[1], trace->data[1] + trace->size[1], id);
}
