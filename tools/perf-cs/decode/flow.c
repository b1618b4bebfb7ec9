// SPDX-License-Identifier: GPL-2.0-only
#include "decode/flow.h"

#define TRCCONFIGR_VMID		BIT(7)
#define TRCCONFIGR_VMIDOPT	BIT(15)
#define EXCEPTION_CALL		2

void flow_no_code(struct flow *flow, const struct view *view, u64 address, u32 branches)
{
	struct event *event = flow->events.count ? &flow->events.at[flow->events.count - 1] : NULL;

	if (!event || event->type != EVENT_NO_CODE || event->image != view->image ||
	    event->position != flow->ranges.count) {
		event = flow_add(flow, EVENT_NO_CODE);
		event->image = view->image;
		event->value = address;
		event->address = address - view->bias;
	}
	event->number += branches;
}

bool unit_names_thread_by_vmid(const struct unit *unit)
{
	return unit->protocol >= PROTOCOL_ETM4 && (unit->regs[REG_CONFIG] & TRCCONFIGR_VMID) &&
	       (unit->regs[REG_CONFIG] & TRCCONFIGR_VMIDOPT);
}

static void forget_views(struct locator *locator)
{
	locator->view.size = 0;
	for (int i = 0; i < VIEW_CACHE; i++)
		locator->cached[i].size = 0;
}

static void tell_context(const struct locator *locator, struct flow *flow)
{
	struct event *event = flow_add(flow, EVENT_CONTEXT);

	event->number = locator->tid;
	event->value = locator->level;
}

bool locator_set_context(struct locator *locator, u8 level, u8 world, struct flow *flow)
{
	/* No user thread is 0: such a kernel does not write IDs. */
	u32 tid = locator->has_id && (locator->id || level) ? locator->id : locator->piece->tid;
	bool first = !locator->has_context, other = first || tid != locator->tid;
	bool news = other || level != locator->level;

	if (other || world != locator->world) {
		const struct thread *thread = input_thread(locator->input, tid, locator->window.end);
		struct space *space = thread ? thread->space : NULL;

		other = first || space != locator->space || world != locator->world;
		locator->space = space;
		if (other)
			forget_views(locator);
	}
	locator->has_context = true;
	locator->tid = tid;
	locator->level = level;
	locator->world = world;
	if (news)
		tell_context(locator, flow);
	return other;
}

void locator_enter(struct locator *locator, const struct piece *piece, const struct window *window,
		   struct flow *flow)
{
	locator->piece = piece;
	locator->window = *window;
	forget_views(locator);
	if (locator->has_context) {
		locator->has_context = false;
		locator_set_context(locator, locator->level, locator->world, flow);
	}
}

void locator_introduce(struct locator *locator, struct flow *flow)
{
	tell_context(locator, flow);
	locator->told_bias = ~locator->view.bias;
	locator_tell_bias(locator, flow);
}

void locator_search(struct locator *locator, u64 address)
{
	static const struct window always = { FOREVER - 1, FOREVER - 1 };
	struct view *view = &locator->view;

	for (int i = 0; i < VIEW_CACHE; i++) {
		if (address - locator->cached[i].start < locator->cached[i].size) {
			*view = locator->cached[i];
			return;
		}
	}
	if (locator->space &&
	    space_view(locator->space, address, locator->world, &locator->window, view)) {
		if (locator->window.contested)
			view->size = 0;
	} else if (!space_view((struct space *)&locator->input->global, address, locator->world,
			       &always, view)) {
		*view = (struct view){ .image = locator->input->unmapped };
	}
	if (view->size > 1)
		locator->cached[locator->next_cached++ % VIEW_CACHE] = *view;
}

void locator_exception(struct locator *locator, u32 number, u64 address, struct flow *flow)
{
	const struct view *view = locator_find(locator, address);
	struct event *event = flow_add(flow, EVENT_EXCEPTION);

	event->number = number;
	event->image = view->image;
	event->value = address;
	event->address = address - view->bias;
	if (locator->window.contested && number == EXCEPTION_CALL && locator->space)
		space_system_call(locator->space, a64_system_call(view->image, event->address),
				  &locator->window);
}
