// SPDX-License-Identifier: GPL-2.0-only
/*
 * doctor --probe: finding where an output really leads, by sending trace down
 * paths that the tree does not describe.
 *
 * A guess is one link. It is tested on a path that follows the tree from a
 * source up to it, and from it on to the nearest sink.
 */
#include "bringup/doctor.h"

/* Counting trials, and not time, gives the same answer on a busy machine. */
#define MAX_TRIALS	3000
#define STUCK_COST	30	/* a flush that never ends takes as long as this many */
#define MAX_ROUTE	31

enum boldness {
	ONE_LINK,
	PAST_STATIC,	/* in place of a link to a static device, which passes trace anyway */
	TWO_LINKS,	/* into a funnel or replicator, and from there straight to a sink */
};

struct guess {
	struct wire wires[2];
	size_t length;		/* of the whole path, or 0 */
};

static struct fabric *fabric;
static unsigned int spent, round_number;

static bool visits_twice(const struct links *route)
{
	for (size_t i = 0; i < route->count; i++)
		for (size_t j = 0; j <= i; j++)
			if (route->at[i]->wire.to == route->at[j]->wire.from)
				return true;
	return false;
}

/* Of guesses that work, the shortest has no device that the trace does not really pass. */
static enum verdict try_guess(const struct links *before, const struct wire *wire,
			      const struct links *after, struct guess *best)
{
	struct link guessed = { *wire };
	struct trial trial = { .verdict = REFUSED };
	struct links route = {};

	for_each_in(link, before)
		vec_push(&route, link);
	vec_push(&route, &guessed);
	for_each_in(link, after)
		vec_push(&route, link);
	if (route.count <= MAX_ROUTE && !visits_twice(&route) && spent < MAX_TRIALS &&
	    (!best->length || route.count < best->length)) {
		trial = run_trial(route, "");
		spent += trial.verdict == STUCK ? STUCK_COST : 1;
	}
	if (trial.verdict == ARRIVED)
		*best = (struct guess){ { *wire, after->count ? after->at[0]->wire : *wire },
					route.count };
	free(trial.said);
	free(route.at);
	return trial.verdict;
}

static u32 programmable(const struct device *device, u32 ports)
{
	return device->kind->mapped ? MIN(ports, DRIVER_PORTS) : 1;
}

/* A static device's port numbers mean nothing, so there the tree's are kept. */
static void try_ports(const struct links *before, struct wire wire, const struct links *after,
		      struct guess *best)
{
	u32 outputs = programmable(wire.from, wire.from->kind->outputs);
	u32 inputs = programmable(wire.to, wire.to->kind->inputs);

	for (u32 output = 0; output < outputs; output++) {
		for (u32 input = 0; input < inputs; input++) {
			wire.output = wire.from->kind->mapped ? output : wire.output;
			wire.input = wire.to->kind->mapped ? input : wire.input;
			if (try_guess(before, &wire, after, best) == NO_SUCH_PORT)
				break;
		}
	}
}

static void try_through(const struct links *before, struct wire wire, struct guess *best)
{
	const struct devices *reached = search_from(wire.to);
	struct links after = {};

	if (!can_store(wire.to)) {
		for_each_in(sink, reached)
			if (can_store(sink) && !after.count)
				after = route_to(sink);
		if (!after.count)
			return;
	}
	try_ports(before, wire, &after, best);
	free(after.at);
}

static void try_two_links(const struct links *before, struct wire wire, struct guess *best)
{
	for_each_device(sink, fabric) {
		for (u32 output = 0; output < programmable(wire.to, wire.to->kind->outputs); output++) {
			struct link second = { { wire.to, sink, output } }, *link = &second;

			if (can_store(sink) && sink->kind->inputs)
				try_ports(before, wire, &(struct links){ &link, 1 }, best);
		}
	}
}

static bool same(const struct wire *a, const struct wire *b)
{
	return a->to == b->to && a->output == b->output && a->input == b->input;
}

static bool adopt(struct link *link, const struct wire *wire)
{
	char *text;

	if (link && same(&link->wire, wire))
		return false;
	text = wire_text(wire);
	link = correct_link(link, *wire, xasprintf("probing found %s", text));
	link->proven = true;
	/* The overlay was wrong for this chip, and the tree right. */
	if (same(&link->described, wire))
		link->correction = NULL;
	free(text);
	return true;
}

static bool is_proven(const struct links *route)
{
	for_each_in(link, route)
		if (!link->proven)
			return false;
	return true;
}

/* Trace that fails to reach a sink gets no further either. */
static bool is_cut(const struct links *route)
{
	for_each_in(link, route)
		if (!link->proven && can_store(link->wire.to))
			return true;
	return false;
}

/* Without a link, the output leads nowhere in the tree. */
static bool probe_output(const struct links *before, struct device *from, struct link *link,
			 enum boldness boldness)
{
	struct wire wire = link ? link->wire : (struct wire){ from };
	bool passes_static = link && !wire.to->kind->mapped;
	struct guess best = {};
	bool changed;

	if (is_cut(before) || (link && link->probed == round_number))
		return false;
	if (link && boldness == ONE_LINK)
		try_through(before, wire, &best);
	if (!best.length && (boldness == TWO_LINKS || passes_static == (boldness == PAST_STATIC))) {
		for_each_device(to, fabric) {
			struct wire guess = { from, to, wire.output };

			if (!usable(to) || to->blamed || !to->kind->inputs)
				continue;
			if (boldness < TWO_LINKS)
				try_through(before, guess, &best);
			else if (to->kind->role == ROLE_LINK)
				try_two_links(before, guess, &best);
		}
	}
	if (!best.length) {
		if (link && is_proven(before))
			link->probed = round_number;
		return false;
	}
	changed = adopt(link, &best.wires[0]);
	if (boldness == TWO_LINKS)
		changed |= adopt(link_from(best.wires[1].from, best.wires[1].output), &best.wires[1]);
	return changed;
}

static bool reaches(struct device *start, bool (*wanted)(const struct device *device))
{
	const struct devices *reached = search_from(start);

	for_each_in(device, reached)
		if (wanted(device))
			return true;
	return wanted(start);
}

static bool leaves_chip(const struct device *device)
{
	return device->kind->role == ROLE_EXIT || device->kind->role == ROLE_HELPER;
}

static bool in_doubt(const struct link *link, bool stranded)
{
	const struct device *to = link->wire.to;

	return !link->proven && !link->blamed && link->wire.output != ANY_PORTS && !to->blamed &&
	       (leaves_chip(to) ? stranded : usable(to));
}

static bool lacks_output(const struct device *device)
{
	bool described = false;

	for_each_in(endpoint, &device->endpoints)
		described |= endpoint->output;
	return !device->out.count && device->kind->outputs &&
	       (described || device->kind->role != ROLE_SINK);
}

/* Upstream first: a guess can be tested only behind links that are right. */
static bool probe_from(struct device *source, enum boldness boldness)
{
	bool stranded = !reaches(source, can_store), changed = false;
	const struct devices *reached = search_from(source);
	struct devices order = {};

	vec_push(&order, source);
	for_each_in(device, reached)
		vec_push(&order, device);
	for_each_in(device, &order) {
		struct links before;

		search_from(source);
		before = route_to(device);
		if (lacks_output(device) && !device->blamed)
			changed = probe_output(&before, device, NULL, boldness);
		for (size_t i = 0; i < device->out.count && !changed; i++)
			if (in_doubt(device->out.at[i], stranded))
				changed = probe_output(&before, device, device->out.at[i], boldness);
		free(before.at);
		if (changed)
			break;
	}
	free(order.at);
	return changed;
}

static bool probe_once(void)
{
	for (enum boldness boldness = ONE_LINK; boldness <= TWO_LINKS; boldness++) {
		round_number++;
		for_each_device(source, fabric)
			if (can_send(source) && probe_from(source, boldness))
				return true;
	}
	return false;
}

/* A link that no trace can test, on a port that has proved to be another's, changes places. */
static void make_room(const struct link *moved)
{
	const struct wire *now = &moved->wire, *was = &moved->described;

	for_each_device(device, fabric) {
		for_each_in(link, &device->out) {
			struct wire wire = link->wire;
			char *text;

			if (link->proven || link == moved)
				continue;
			if (wire.from == now->from && wire.output == now->output)
				wire.output = was->output;
			if (wire.to == now->to && wire.input == now->input) {
				wire.to = was->to;
				wire.input = was->input;
			}
			if (same(&wire, &link->wire))
				continue;
			text = wire_text(&wire);
			correct_link(link, wire, xasprintf("that port is taken, so %s is a guess", text));
			free(text);
		}
	}
}

void probe_links(struct fabric *probed)
{
	fabric = probed;
	do
		send_trace(fabric);
	while (spent < MAX_TRIALS && probe_once());
	if (spent >= MAX_TRIALS)
		remark("probing stopped at its limit of %d trials; correct what it found, and run it again",
		       MAX_TRIALS);

	for_each_device(device, fabric)
		for_each_in(link, &device->out)
			if (link->correction && link->proven && link->described.from)
				make_room(link);
}
