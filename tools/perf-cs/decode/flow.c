// SPDX-License-Identifier: GPL-2.0-only
#include "decode/flow.h"

#define UNPLACED_CAVEAT	"another thread reused its addresses, and the trace does not show when"
#define UNOWNED_CAVEAT	"the trace names no threads, so other programs' may pass for it; use 'perf-cs record'"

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

static void find_space(struct locator *locator, u32 tid)
{
	struct thread *thread = input_thread(locator->input, tid, locator->window.end);
	struct space *space = thread ? thread->space : NULL;

	if (tid == NO_TID)
		space = locator->unit->firmware ?: locator->owner.space ?: locator->input->likely_space;
	locator->space = space;
	if (space)
		locator->reached = thread && !locator->piece->has_all_cpus ? &thread->reached :
									     &space->reached;
}

bool locator_set_context(struct locator *locator, u8 level, u8 world, struct flow *flow)
{
	/* No user thread is 0: such a kernel does not write IDs. */
	bool named = locator->has_id && (locator->id || level) && !locator->unit->firmware;
	u32 tid = named ? locator->id : locator->owner.tid;
	bool first = !locator->has_context, other = first || tid != locator->tid;
	bool news = other || level != locator->level;

	if (other || world != locator->world) {
		const struct space *space = locator->space;
		const u64 *reached = locator->reached;

		find_space(locator, tid);
		other = first || space != locator->space || world != locator->world ||
			(locator->window.contested && reached != locator->reached);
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

/* The bet is safe if the trace has shown a load since the old code last ran. */
void locator_leave(struct locator *locator)
{
	const struct bet *bet = &locator->bet;

	if (bet->mapping && (!bet->space || bet->space->loads < bet->mapping->seen_loads))
		bet->mapping->image->caveat = UNPLACED_CAVEAT;
	locator->bet = (struct bet){};
}

void locator_stamp(struct locator *locator, u64 ticks, struct flow *flow)
{
	flow_add(flow, EVENT_TIME)->value = ticks;
	if (!locator->window.contested || !locator->unit->system_time ||
	    !locator->input->conversion.mult)
		return;
	locator->stamped = input_time(locator->input, ticks);
	if (locator->bet.mapping && !locator->bet.space)
		forget_views(locator);
	if (locator->stamped < locator->bet.change)
		locator->bet = (struct bet){};
	else if (!locator->bet.space)
		locator_leave(locator);
}

void locator_enter(struct locator *locator, const struct piece *piece, const struct window *window,
		   struct flow *flow)
{
	if (piece != locator->piece) {
		if (!locator->bet.space || locator->bet.change <= window->start)
			locator_leave(locator);
		locator->owner = input_owner(locator->input, piece, locator->unit);
	}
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

/*
 * A change shows in the trace of the thread that makes it. A thread whose trace
 * is not in one order with that has only its timestamps to go by.
 */
static bool view_contested(struct locator *locator, u64 address)
{
	struct window window = locator->window;
	struct space *space = locator->space;
	const struct mapping *change, *chosen;
	u64 now = window.start;

	while ((change = space_next_change(space, address, now, window.end)) &&
	       (locator->piece->has_all_cpus || change->tid == locator->tid))
		now = change->born;
	if (change) {
		now = MAX(window.start, MIN(locator->stamped, window.end));
		window = (struct window){ now, now };
	}
	chosen = space_view(space, address, locator->world, &window, locator->reached, &locator->view);
	if (!chosen)
		return false;
	change = space_next_change(space, address, window.contested ? *locator->reached : now,
				   locator->window.end);
	if (!change || (!window.contested && locator->bet.mapping && !locator->bet.space))
		return true;
	locator->bet = (struct bet){ chosen, change->born, window.contested ? space : NULL };
	return true;
}

static bool view_own_space(struct locator *locator, u64 address)
{
	if (!locator->space)
		return false;
	if (locator->window.contested)
		return view_contested(locator, address);
	if (!space_view(locator->space, address, locator->world, &locator->window, NULL,
			&locator->view))
		return false;
	if (locator->tid == NO_TID && locator->space == locator->input->likely_space)
		__atomic_store_n(&locator->view.image->caveat, UNOWNED_CAVEAT, __ATOMIC_RELAXED);
	return true;
}

void locator_search(struct locator *locator, u64 address)
{
	static const struct window always = { FOREVER - 1, FOREVER - 1 };
	const struct input *input = locator->input;
	struct view *view = &locator->view;

	for (int i = 0; i < VIEW_CACHE; i++) {
		if (address - locator->cached[i].start < locator->cached[i].size) {
			*view = locator->cached[i];
			return;
		}
	}
	/* Firmware has a memory of its own. */
	if (!view_own_space(locator, address) &&
	    (locator->unit->firmware ||
	     !space_view((struct space *)&input->global, address, locator->world, &always, NULL, view)))
		*view = (struct view){ .image = locator->owner.shared && !locator->space ?
						input->ownerless : input->unmapped };
	if (view->size > 1)
		locator->cached[locator->next_cached++ % VIEW_CACHE] = *view;
}

void locator_refresh(struct locator *locator)
{
	if (!locator->space || locator->system_calls == locator->space->system_calls)
		return;
	locator->system_calls = locator->space->system_calls;
	forget_views(locator);
}

void locator_exception(struct locator *locator, u32 number, u64 address, struct flow *flow)
{
	const struct view *view = locator_find(locator, address);
	struct event *event = flow_add(flow, EVENT_EXCEPTION);

	event->number = number;
	event->image = view->image;
	event->value = address;
	event->address = address - view->bias;
	if (!locator->window.contested || number != EXCEPTION_CALL || !locator->space)
		return;
	space_system_call(locator->space, elf_is_32_bit(view->image->elf) ? ANY_SYSTEM_CALL :
			  a64_system_call(view->image, event->address),
			  &locator->window, locator->reached);
	locator_refresh(locator);
}
