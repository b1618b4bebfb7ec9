// SPDX-License-Identifier: GPL-2.0-only
/*
 * Snapshot mode: keeping a whole ring of the latest trace ready for perf.
 *
 * perf copies what lies between the head and the head of its last snapshot,
 * modulo the ring's size, so it gets the whole ring only if the head moves by
 * whole rings. And a task that sleeps gets no callback, so the ring has to be
 * ready at every context switch.
 *
 * The trace therefore goes to a history, which is laid out in the ring so that
 * it ends at the ring's end. That is too dear for every switch. In between,
 * newer trace replaces the oldest at the ring's start, and two records give
 * perf the two parts in order.
 */
#include <linux/slab.h>

#include "perf.h"

/* Laying out copies at most this many bytes for each new one. */
#define LAYOUT_COST 8

/**
 * struct cs_history - the latest trace of one ring
 * @written: bytes ever written
 * @laid_out: how many there were at the last layout
 * @data: the last ring of them
 */
struct cs_history {
	u64 written;
	u64 laid_out;
	u8 data[];
};

struct cs_history *cs_history_alloc(size_t size)
{
	return kvzalloc(sizeof(struct cs_history) + size, GFP_KERNEL | __GFP_NOWARN);
}

void cs_history_write(struct cs_ring *ring, const void *data, size_t size)
{
	struct cs_history *history = ring->history;

	ring->filled += size;
	while (size) {
		size_t offset = history->written & (ring->size - 1);
		size_t part = min(size, ring->size - offset);

		memcpy(history->data + offset, data, part);
		history->written += part;
		data += part;
		size -= part;
	}
}

/* Copies the last @size bytes of the history so that they end at @end in the ring. */
static void copy_latest(struct cs_ring *ring, size_t size, size_t end)
{
	const struct cs_history *history = ring->history;
	size_t offset = (history->written - size) & (ring->size - 1);
	size_t part = min(size, ring->size - offset);

	memcpy(ring->data + end - size, history->data + offset, part);
	memcpy(ring->data + end - size + part, history->data, size - part);
}

/* In overwrite mode a record gives its end, which also becomes the head. */
static void record(struct cs_ring *ring, unsigned long end, size_t size, bool after_gap)
{
	ring->handle.head = end;
	cs_ring_record(ring, size, after_gap);
}

/* Closes the handle. */
void cs_history_publish(struct cs_ring *ring, bool final)
{
	struct perf_event *event = ring->handle.event;
	struct cs_history *history = ring->history;
	unsigned long start = ring->handle.head, end = start + ring->size;
	size_t all = min_t(u64, history->written, ring->size);
	u64 newer = history->written - history->laid_out;

	if (final || all <= newer * LAYOUT_COST) {
		copy_latest(ring, all, ring->size);
		history->laid_out = history->written;
		record(ring, end, all, ring->gap);
		return;
	}
	copy_latest(ring, ring->filled, newer);
	record(ring, end, all - newer, false);
	if (perf_aux_output_begin(&ring->handle, event))
		record(ring, start + newer, newer, ring->gap);
	if (perf_aux_output_begin(&ring->handle, event))
		record(ring, end, 0, false);
}
