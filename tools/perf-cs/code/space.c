// SPDX-License-Identifier: GPL-2.0-only
/*
 * perf stamps a mapping with a time, but a piece of trace only with the time
 * at which it ended. Mostly that is enough. When exec or dlopen reuses an
 * address within one piece, the trace itself shows the moment: the process
 * makes the system calls, and then enters the new image at its entry point or
 * its initialiser.
 */
#include "code/space.h"

#define ARM64_NR_OPENAT	56
#define ARM64_NR_MMAP	222
/* How many of the latest mappings a new one is compared with. */
#define OVERLAP_LOOKBACK 4096

static bool covers(const struct mapping *mapping, u64 address)
{
	return address >= mapping->start && address < mapping->end;
}

static bool same_meaning(const struct mapping *a, const struct mapping *b)
{
	return a->image == b->image &&
	       (a->image->kind == IMAGE_MEMORY || a->start - a->offset == b->start - b->offset);
}

/* A loader maps more than an image's code at first, and gives the rest back unrecorded. */
static void trim_to_code(struct mapping *mapping)
{
	struct image *image = mapping->image;
	const struct segment *last;

	image_load(image);
	if (!image->segments.count || mapping->placed || image->kind != IMAGE_FILE)
		return;
	last = &image->segments.at[image->segments.count - 1];
	if (last->offset + last->size > mapping->offset)
		mapping->end = mapping->start + MIN(mapping->end - mapping->start,
						    last->offset + last->size - mapping->offset);
}

bool space_map(struct space *space, const struct mapping *mapping)
{
	size_t count = space->mappings.count;
	bool contested = false, newest = true;

	for (size_t back = 1; back <= MIN(count, OVERLAP_LOOKBACK) && !contested; back++) {
		struct mapping *old = &space->mappings.at[count - back];

		if (covers(old, mapping->start) && !same_meaning(old, mapping))
			trim_to_code(old);
		if (old->end <= mapping->start || mapping->end <= old->start)
			continue;
		contested = !same_meaning(old, mapping);
		/* mprotect() announces a part again; loading again announces the whole. */
		if (newest && !contested && old->dies == FOREVER && covers(old, mapping->start) &&
		    mapping->end <= old->end &&
		    (old->image->kind == IMAGE_MEMORY ||
		     mapping->end - mapping->start < old->end - old->start))
			return false;
		newest = false;
	}
	vec_push(&space->mappings, *mapping);
	space->mappings.at[count].dies = FOREVER;
	return contested;
}

void space_place(struct space *space, struct image *image, u64 bias, u8 worlds)
{
	vec_for_each(segment, &image->segments)
		*vec_add(&space->mappings) = (struct mapping){
			segment->start + bias, segment->start + segment->size + bias, image, bias,
			.placed = true, .worlds = worlds, .dies = FOREVER,
		};
}

void space_exec(struct space *space, u64 time)
{
	for (size_t i = space->mappings.count; i && space->mappings.at[i - 1].dies == FOREVER; i--)
		space->mappings.at[i - 1].dies = time;
}

void space_fork(struct space *child, const struct space *parent)
{
	vec_for_each(mapping, &parent->mappings)
		if (mapping->dies == FOREVER)
			vec_push(&child->mappings, *mapping);
}

/* Narrows the view to the part around address that lies within [start, end). */
static void clip(struct view *view, u64 start, u64 end)
{
	end = MIN(end, view->start + view->size);
	view->start = MAX(start, view->start);
	view->size = end - view->start;
}

static void fill_view(const struct mapping *mapping, u64 address, struct view *view)
{
	struct image *image = mapping->image;
	u64 offset = address - mapping->start + mapping->offset;

	image_load(image);
	*view = (struct view){ mapping->start, mapping->end - mapping->start, 0, image };
	if (mapping->placed || image->kind == IMAGE_KERNEL) {
		view->bias = mapping->placed ? mapping->offset : image->slide;
		view->segment = image_segment(image, address - view->bias);
	} else {
		vec_for_each(segment, &image->segments) {
			if (offset - segment->offset < segment->size) {
				view->segment = segment;
				view->bias = address - (segment->start + offset - segment->offset);
			}
		}
	}
	if (view->segment) {
		u64 into = address - view->bias - view->segment->start;

		clip(view, address - MIN(into, address),
		     address + MIN(view->segment->size - into, mapping->end - address));
	} else if (image->segments.count) {
		clip(view, address, address + 1);
	}
}

static void mark_seen(const struct space *space, struct mapping *mapping)
{
	mapping->seen_calls = space->system_calls + 1;
	mapping->seen_loads = space->loads + 1;
}

static void advance(struct space *space, u64 *reached, u64 time)
{
	if (time <= *reached)
		return;
	vec_for_each(mapping, &space->mappings)
		if (space->system_calls && mapping->born > *reached && mapping->born <= time)
			mark_seen(space, mapping);
	*reached = time;
}

/* Whether arriving at address shows that next has taken the place of current. */
static bool has_replaced(const struct space *space, const struct mapping *current,
			 const struct mapping *next, u64 address, const struct window *window)
{
	/* A mapping that became current by the clock has its own first entry still to come. */
	bool awaited = !current->entered && current->born > window->followed_since;
	struct view view;

	fill_view(current, address, &view);
	if (awaited && view.segment &&
	    (address - view.bias == current->image->entry ||
	     address - view.bias == current->image->init))
		return false;
	fill_view(next, address, &view);
	address -= view.bias;
	if (next->born >= current->dies)
		return space->system_calls >= current->seen_calls && view.segment &&
		       address == next->image->entry;
	return space->loads >= current->seen_loads &&
	       (!next->image->init || address == next->image->init);
}

const struct mapping *space_view(struct space *space, u64 address, u8 world,
				 const struct window *window, u64 *reached, struct view *view)
{
	struct mapping *current = NULL, *next = NULL, *dead = NULL, *chosen;
	u64 now = window->start;

	if (window->contested) {
		advance(space, reached, now);
		now = *reached;
	}
	vec_for_each(mapping, &space->mappings) {
		if (!covers(mapping, address) || !(mapping->worlds & world))
			continue;
		if (mapping->born > now)
			next = next ?: mapping;
		else if (mapping->dies > now)
			current = mapping;
		else
			dead = mapping;
	}
	if (next && next->born <= window->end &&
	    (!current ||
	     (window->contested && has_replaced(space, current, next, address, window))))
		current = next;
	/* Trace can be older than its window, where several sinks drain in turn. */
	chosen = current ?: dead;
	if (!chosen)
		return NULL;
	if (window->contested) {
		advance(space, reached, chosen->born);
		mark_seen(space, chosen);
		chosen->entered = true;
	}
	fill_view(chosen, address, view);
	for (struct mapping *m = chosen + 1; m < space->mappings.at + space->mappings.count; m++)
		if (!covers(m, address))
			clip(view, m->end <= address ? m->end : 0,
			     m->start > address ? m->start : UINT64_MAX);
	return chosen;
}

const struct mapping *space_next_change(const struct space *space, u64 address, u64 after, u64 by)
{
	const struct mapping *last = NULL;

	vec_for_each(mapping, &space->mappings) {
		if (!covers(mapping, address) || mapping->born > by)
			continue;
		if (last && mapping->born > after && last->dies > mapping->born &&
		    !same_meaning(last, mapping))
			return mapping;
		last = mapping;
	}
	return NULL;
}

void space_system_call(struct space *space, int number, const struct window *window, u64 *reached)
{
	advance(space, reached, window->start);
	space->system_calls++;
	if (number == ARM64_NR_OPENAT) {
		space->opened = true;
	} else if (number == ANY_SYSTEM_CALL || (number == ARM64_NR_MMAP && space->opened)) {
		space->opened = false;
		space->loads++;
	}
}
