/* SPDX-License-Identifier: GPL-2.0-only */
/* What both decoders share: the flow that they write, and the way from an address to code. */
#ifndef PERF_CS_FLOW_H
#define PERF_CS_FLOW_H

#include "decode/decode.h"

#define VIEW_CACHE 8

/* What some bytes of one unit's trace come to. */
struct flow {
	DECLARE_VEC(u32) ranges;
	DECLARE_VEC(struct event) events;
};

/* Code that was taken for an image's, which is wrong if it ran after the address changed hands. */
struct bet {
	const struct mapping *mapping;
	u64 change;
	const struct space *space;	/* if the trace should show the change */
};

/* Knows whose code a unit is running. */
struct locator {
	const struct input *input;
	const struct unit *unit;
	const struct piece *piece;
	struct owner owner;
	struct window window;
	bool wants_bias;

	bool has_context, has_id;
	u32 id;			/* the context ID or VMID that names the thread */
	u32 tid;
	u8 level, world;
	struct space *space;

	/* These serve contested windows alone. */
	u64 *reached;
	u64 stamped;		/* perf's time at the last timestamp */
	u32 system_calls;	/* that the space had seen when the views were taken */
	struct bet bet;

	struct view view;	/* of the last address */
	u64 told_bias;
	unsigned int next_cached;
	struct view cached[VIEW_CACHE];
};

static inline struct event *flow_add(struct flow *flow, enum event_type type)
{
	struct event *event = vec_add(&flow->events);

	event->type = type;
	event->position = flow->ranges.count;
	return event;
}

static inline void flow_clear(struct flow *flow)
{
	flow->ranges.count = 0;
	flow->events.count = 0;
}

void flow_no_code(struct flow *flow, const struct view *view, u64 address, u32 branches);

void locator_enter(struct locator *locator, const struct piece *piece, const struct window *window,
		   struct flow *flow);
/* Set has_id and id first. Returns whether addresses may now mean something else. */
bool locator_set_context(struct locator *locator, u8 level, u8 world, struct flow *flow);
/* Tells the flow all that it would have been told, had it been there from the start. */
void locator_introduce(struct locator *locator, struct flow *flow);
/* For a gap, or the end of the input. */
void locator_leave(struct locator *locator);
void locator_stamp(struct locator *locator, u64 ticks, struct flow *flow);
/* An address changes its meaning only after a system call, which may be in another lane. */
void locator_refresh(struct locator *locator);
void locator_search(struct locator *locator, u64 address);
void locator_exception(struct locator *locator, u32 number, u64 address, struct flow *flow);

static inline const struct view *locator_find(struct locator *locator, u64 address)
{
	if (address - locator->view.start >= locator->view.size)
		locator_search(locator, address);
	return &locator->view;
}

/* Call this before adding ranges from the view. */
static inline void locator_tell_bias(struct locator *locator, struct flow *flow)
{
	if (locator->wants_bias && locator->view.bias != locator->told_bias) {
		locator->told_bias = locator->view.bias;
		flow_add(flow, EVENT_BIAS)->value = locator->told_bias;
	}
}

#endif
