// SPDX-License-Identifier: GPL-2.0-only
/* Where a source's trace can go. */
#include "bringup/fabric.h"

/* On the running system, a device is of use only once its driver has it. */
bool usable(const struct device *device)
{
	return device->enabled && (!device->needs_driver || device->registered);
}

bool ends_trace(const struct device *device)
{
	return device->kind->role == ROLE_SINK || device->kind->role == ROLE_EXIT;
}

static void visit(struct devices *found, const struct device *start, const struct device *from)
{
	for_each_in(link, &from->out) {
		struct device *next = link->wire.to;

		if (next != start && !next->reached_by && usable(next)) {
			next->reached_by = link;
			vec_push(found, next);
		}
	}
}

const struct devices *search_from(struct device *start)
{
	static struct devices found;

	for_each_in(device, &found)
		device->reached_by = NULL;
	found.count = 0;
	if (usable(start))
		visit(&found, start, start);
	for (size_t i = 0; i < found.count; i++)
		visit(&found, start, found.at[i]);
	return &found;
}

struct links route_to(const struct device *end)
{
	struct links route = {};
	struct link *link;

	for (link = end->reached_by; link; link = link->wire.from->reached_by)
		route.count++;
	route.room = route.count;
	route.at = xcalloc(route.count, sizeof(*route.at));
	link = end->reached_by;
	for (size_t i = route.count; i--; link = link->wire.from->reached_by)
		route.at[i] = link;
	return route;
}

/* The nearest of the largest, where system memory is larger than any RAM on the chip. */
struct device *default_sink(struct device *source)
{
	const struct devices *reached = search_from(source);
	struct device *best = NULL;
	bool sizes_known = true;
	size_t count = 0;

	for_each_in(sink, reached) {
		if (sink->kind->role != ROLE_SINK)
			continue;
		if (is_a(sink, "TRBE"))
			return sink;
		count++;
		sizes_known &= !!sink->buffer_size;
		if (!best || (!in_memory(best) &&
			      (in_memory(sink) || sink->buffer_size > best->buffer_size)))
			best = sink;
	}
	return best && (in_memory(best) || sizes_known || count == 1) ? best : NULL;
}
