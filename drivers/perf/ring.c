// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writing to an AUX ring and publishing its records.
 *
 * Every loss is flagged PARTIAL. TRUNCATED would make perf's core disable the
 * event, on some kernels only after the reader's one attempt to enable it again.
 */
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "perf.h"

/*
 * Frames of the null ID. perf forgets the packets that OpenCSD has yet to hand over
 * when a record's last byte is consumed, so no record may end with trace.
 */
static const u8 null_frames[CS_WORD_MAX] = {
	[0] = CS_NULL_ID_BYTE, [CS_FRAME_SIZE] = CS_NULL_ID_BYTE
};

struct cs_ring *cs_ring_alloc(void **pages, int nr_pages, bool snapshot)
{
	struct cs_ring *ring = kzalloc(sizeof(*ring), GFP_KERNEL);
	int i;

	if (!ring)
		return NULL;
	ring->size = (size_t)nr_pages * PAGE_SIZE;
	ring->pages = kvmalloc_array(2 * nr_pages, sizeof(*ring->pages), GFP_KERNEL);
	if (!ring->pages || !zalloc_cpumask_var(&ring->announced, GFP_KERNEL))
		goto fail;
	for (i = 0; i < 2 * nr_pages; i++)
		ring->pages[i] = virt_to_page(pages[i % nr_pages]);
	ring->data = vmap(ring->pages, 2 * nr_pages, VM_MAP, PAGE_KERNEL);
	ring->mirror = (struct cs_buffer){ .data = ring->data, .size = ring->size, .mirrored = true };
	if (snapshot)
		ring->history = cs_history_alloc(ring->size);
	if (ring->data && (ring->history || !snapshot))
		return ring;
fail:
	cs_ring_free(ring);
	return NULL;
}

void cs_ring_free(struct cs_ring *ring)
{
	kvfree(ring->history);
	vunmap(ring->data);
	free_cpumask_var(ring->announced);
	kvfree(ring->pages);
	kfree(ring);
}

/* Returns NULL if the event has no ring, or perf is unmapping it. */
struct cs_ring *cs_ring_open(struct perf_event *event)
{
	struct perf_output_handle handle;
	struct cs_ring *ring = perf_aux_output_begin(&handle, event);

	if (ring)
		ring->handle = handle;
	return ring;
}

/*
 * perf wakes when any ring has taken half its size. Keeping to one ring until then
 * wakes it sooner, and leaves the others empty in case it is slow.
 */
bool cs_ring_better(const struct cs_ring *ring, const struct cs_ring *than)
{
	return cs_ring_room(than) < than->size / 2 && cs_ring_room(ring) > cs_ring_room(than);
}

/* Keeps as many of the first frames as fit. */
static void fill(struct cs_ring *ring, const void *data, size_t size)
{
	size_t head = cs_ring_head(ring), room = cs_ring_space(ring);

	if (!size)
		return;
	if (size > room) {
		size = room;
		ring->overrun = true;
	}
	memcpy(ring->data + head, data, size);
	ring->filled += size;

	if (ring->borrowed) {
		size_t first = min(size, ring->size - head);

		cs_buffer_wrote(ring->borrowed, head, first);
		cs_buffer_wrote(ring->borrowed, 0, size - first);
	}
}

static void take_backlog(struct cs_ring *ring)
{
	if (ring->waiting)
		fill(ring, ring->backlog->data, ring->waiting);
	ring->waiting = 0;
}

void cs_ring_write(struct cs_ring *ring, const void *data, size_t size)
{
	take_backlog(ring);
	if (ring->history)
		cs_history_write(ring, data, size);
	else
		fill(ring, data, size);
}

void cs_ring_end_batch(struct cs_ring *ring, size_t trailer)
{
	if (!ring->raw && ring->filled && (ring->history || cs_ring_room(ring) >= trailer))
		cs_ring_write(ring, null_frames, trailer);
}

static void blank(struct cs_ring *ring, size_t offset, size_t size)
{
	u8 *start = ring->data + offset;
	size_t done = min(size, sizeof(null_frames));

	memcpy(start, null_frames, done);
	for (; done < size; done *= 2)
		memcpy(start + done, start, min(done, size - done));
	cs_buffer_wrote(ring->borrowed, offset, size);
}

/*
 * For a batch that the sink wrote in place, with CS_SHORT_BATCH bytes of its span to spare.
 * Handing each trailer's memory back to the sink would add a DMA sync to every context switch.
 * So this lays down a row of them, and the next few batches find theirs already there.
 */
void cs_ring_end_short_batch(struct cs_ring *ring, size_t trailer)
{
	size_t head = cs_ring_head(ring);

	if (memcmp(ring->data + head, null_frames, trailer))
		blank(ring, head, CS_SHORT_BATCH);
	ring->filled += trailer;
}

/* For a batch that went round in its span at the head: moves the newer part behind the older. */
void cs_ring_unwrap(struct cs_ring *ring, const struct cs_span *span)
{
	ring->filled += span->size;
	fill(ring, ring->data + span->offset, span->end);
	blank(ring, span->offset, span->end);
}

static void add_to_backlog(struct cs_ring *ring, const void *data, size_t size)
{
	memcpy(ring->backlog->data + ring->waiting, data, size);
	cs_buffer_wrote(ring->backlog, ring->waiting, size);
	ring->waiting += size;
}

/*
 * Keeps a batch in @backlog until the reader has made room, if it has to and can.
 * The backlog becomes one record, so it stays well below the ring's size.
 */
bool cs_ring_defer(struct cs_ring *ring, struct cs_buffer *backlog, const struct cs_trace *trace,
		   size_t trailer)
{
	size_t size = cs_trace_size(trace) + trailer;

	if (size <= cs_ring_room(ring) ||
	    ring->waiting + size > min(backlog->size, ring->size - ring->size / 4))
		return false;
	ring->backlog = backlog;
	add_to_backlog(ring, trace->data[0], trace->size[0]);
	add_to_backlog(ring, trace->data[1], trace->size[1]);
	add_to_backlog(ring, null_frames, trailer);
	return true;
}

/* The backlog can wait no longer. What there is no room for is lost. */
void cs_ring_settle(struct cs_ring *ring)
{
	if (!ring->waiting)
		return;
	cs_ring_publish(ring);
	take_backlog(ring);
}

/* What is written next does not follow on from what was. */
void cs_ring_break(struct cs_ring *ring, bool loss)
{
	take_backlog(ring);
	/* A decoder starts afresh at each record anyway. Raw trace gets a record for each batch. */
	if (!ring->raw && (ring->filled || ring->history))
		cs_ring_write(ring, cs_barrier, sizeof(cs_barrier));
	ring->gap |= loss;
}

/* Ends a record and closes the handle. In snapshot mode the caller sets the head first. */
void cs_ring_record(struct cs_ring *ring, size_t size, bool after_gap)
{
	if (after_gap)
		perf_aux_output_flag(&ring->handle, PERF_AUX_FLAG_PARTIAL);
	/* Any flag would make a record even of nothing. */
	if (ring->raw && (size || after_gap))
		perf_aux_output_flag(&ring->handle, PERF_AUX_FLAG_CORESIGHT_FORMAT_RAW);
	/* The reader looks at the head first, and then at the data. */
	smp_wmb();
	perf_aux_output_end(&ring->handle, size);
}

/*
 * The first record after a gap is flagged. None may ever come, so an empty one
 * is flagged as soon as the gap opens.
 *
 * @final: this is no mere context switch, and the user may be about to read.
 */
void cs_ring_close(struct cs_ring *ring, bool final)
{
	struct perf_event *event = ring->handle.event;

	if (event && ring->filled) {
		if (ring->history)
			cs_history_publish(ring, final);
		else
			cs_ring_record(ring, ring->filled, ring->gap);
		ring->gap = false;
		ring->flagged = false;
		if (ring->overrun)
			perf_aux_output_begin(&ring->handle, event);
	}
	ring->gap |= ring->overrun;
	ring->overrun = false;
	ring->filled = 0;
	if (ring->handle.event) {
		cs_ring_record(ring, 0, ring->gap && !ring->flagged);
		ring->flagged = ring->gap;
	}
}

/* A record is nearly half the cost of a drain, so small batches may share one. */
bool cs_ring_due(const struct cs_ring *ring)
{
	return ring->raw || ring->gap || ring->overrun || ring->filled >= ring->size / 16 ||
	       ring->handle.head + ring->filled >= ring->handle.wakeup ||
	       cs_ring_room(ring) < ring->size / 2;
}

static void reopen(struct cs_ring *ring)
{
	struct perf_event *event = ring->handle.event;

	cs_ring_close(ring, false);
	perf_aux_output_begin(&ring->handle, event);
}

/* Also finds out how much room the reader has made. A snapshot waits for the close. */
void cs_ring_publish(struct cs_ring *ring)
{
	if (!ring->handle.event || ring->history)
		return;
	reopen(ring);
	if (ring->waiting && ring->waiting <= cs_ring_space(ring)) {
		take_backlog(ring);
		reopen(ring);
	}
}
