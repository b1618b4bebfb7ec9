// SPDX-License-Identifier: GPL-2.0-only
/*
 * Routes: who owns each device, which trace ID a source gets, and the order in
 * which devices are enabled.
 *
 * Whatever shares a link shares all that lies behind it. So every device on a
 * route has a single owner, and no session can see another's trace.
 */
#include <linux/slab.h>
#include <cstrace/regs.h>

#include "core.h"

#define FIRST_CPU_ID	0x10

/* Holds the helpers, which carry no trace and so may serve several sessions. */
static struct cs_owner everyone = { .name = "every open session" };

/* Like cs_take_down(), for a device that has power. */
int cs_bring_up(struct cs_device *cs)
{
	int ret;

	if (cs_core_claims(cs)) {
		cs_unlock(cs);
		if (cs_claim(cs)) {
			cs_lock(cs);
			return cs_fail_claimed(cs);
		}
	}
	ret = cs->ops->enable ? cs->ops->enable(cs) : 0;
	if (ret && cs_core_claims(cs)) {
		cs_disclaim(cs);
		cs_lock(cs);
	}
	cs->up = !ret;
	return ret;
}

void cs_take_down(struct cs_device *cs)
{
	if (!cs->up)
		return;
	cs->up = false;
	if (cs->ops->disable)
		cs->ops->disable(cs);
	if (cs_core_claims(cs)) {
		cs_disclaim(cs);
		cs_lock(cs);
	}
}

static int enable(struct cs_device *cs)
{
	int ret = cs_power_get(cs);

	if (ret)
		return ret;
	ret = cs_bring_up(cs);
	if (ret)
		cs_power_put(cs);
	return ret;
}

static void disable(struct cs_device *cs)
{
	cs_take_down(cs);
	cs_power_put(cs);
	cs->owner = NULL;
	cs->users = 0;
}

/* It needs its put even if it fails. */
int cs_helper_get(struct cs_device *helper)
{
	int ret;

	helper->wanted++;
	if (helper->users)
		return 0;
	ret = enable(helper);
	if (!ret) {
		helper->owner = &everyone;
		helper->users = 1;
	}
	return ret;
}
EXPORT_SYMBOL_GPL(cs_helper_get);

void cs_helper_put(struct cs_device *helper)
{
	if (!--helper->wanted && helper->users)
		disable(helper);
}
EXPORT_SYMBOL_GPL(cs_helper_put);

static void put_helpers(struct cs_device *cs)
{
	struct cs_device *helper;

	cs_for_each_device(helper)
		if (cs_helps(helper, cs))
			cs_helper_put(helper);
}

static int acquire(struct cs_device *cs, struct cs_owner *owner, bool as_sink)
{
	struct cs_device *helper;
	int ret;

	if (!cs->users) {
		/* A helper's failure is logged. Whatever cannot do without one checks. */
		cs_for_each_device(helper)
			if (cs_helps(helper, cs))
				cs_helper_get(helper);
		cs->as_sink = as_sink;
		cs->by_hand = owner->by_hand;
		ret = enable(cs);
		if (ret) {
			put_helpers(cs);
			return ret;
		}
		cs->owner = owner;
	}
	cs->users++;
	return 0;
}

static void release(struct cs_device *cs)
{
	if (--cs->users)
		return;
	disable(cs);
	put_helpers(cs);
}

/* A new helper joins the sessions that are open. */
void cs_route_adopt(struct cs_device *helper)
{
	struct cs_device *cs;

	cs_for_each_device(cs)
		if (cs->users && cs_helps(helper, cs))
			cs_helper_get(helper);
}

void cs_route_evict(struct cs_device *cs)
{
	if (cs->owner == &everyone)
		disable(cs);
	else if (cs->owner)
		cs->owner->evict(cs->owner, cs);
}

/* The ID that perf assumes when it isn't told, or 0 if there is none. */
u8 cs_fixed_trace_id(const struct cs_device *source)
{
	int id = FIRST_CPU_ID + 2 * source->cpu;

	return source->cpu >= 0 && id <= CS_LAST_ID ? id : 0;
}

static bool id_is_free(const struct cs_route *route, unsigned int id)
{
	const struct cs_hop *hop;

	for (hop = route->hops; hop->out; hop++)
		if (test_bit(id, hop->out->ids))
			return false;
	return true;
}

/* Whether a filter on the way lets the ID's group out on another output. */
static bool id_strays(const struct cs_route *route, unsigned int id)
{
	const struct cs_hop *hop;
	const struct cs_port *port;

	for (hop = route->hops; hop->out; hop++)
		for (port = hop->cs->out; port < hop->cs->out + hop->cs->nr_out; port++)
			if (port != hop->out && hop->cs->ops->connect &&
			    port->groups & BIT(id / CS_IDS_PER_GROUP))
				return true;
	return false;
}

/*
 * An ID has to be unique only among the sources that share a wire. But perf can read more
 * kinds of recording if it is unique in the session, and a fixed ID should wait for its CPU.
 */
static int choose_id(const struct cs_route *route, const struct cs_owner *owner)
{
	enum { OWN, SPARE, FIXED, IN_SESSION, NONE } kind, best_kind = NONE;
	struct cs_device *source = route->hops[0].cs, *other;
	DECLARE_BITMAP(in_session, CS_NR_IDS) = {};
	unsigned int id, best = 0;

	cs_for_each_device(other)
		if (other->ops->source && other->owner == owner)
			__set_bit(other->trace_id, in_session);
	for (id = 1; id <= CS_LAST_ID; id++) {
		if (test_bit(id, in_session))
			kind = IN_SESSION;
		else if (id == cs_fixed_trace_id(source))
			kind = OWN;
		else
			kind = id >= FIRST_CPU_ID && !(id % 2) ? FIXED : SPARE;
		if (kind < best_kind && id_is_free(route, id) &&
		    !(owner->by_hand && id_strays(route, id))) {
			best_kind = kind;
			best = id;
		}
	}
	if (best)
		return best;
	return cs_fail(source, -ENOSPC, "no trace ID is left on the way to %s; trace fewer CPUs",
		       dev_name(&cs_route_sink(route)->dev));
}

static struct cs_route *plan(struct cs_device *source, struct cs_device *sink)
{
	unsigned int nr_hops = 0;
	struct cs_route *route;
	struct cs_device *cs;

	if (!cs_graph_reaches(source, sink) || (cs_is_raw(sink) && sink->cpu != source->cpu))
		return ERR_PTR(cs_fail(source, -EINVAL, "no path leads to %s; pick another sink",
				       dev_name(&sink->dev)));
	for (cs = sink; cs; cs = cs->search.from)
		nr_hops++;
	route = kzalloc(struct_size(route, hops, nr_hops), GFP_KERNEL);
	if (!route)
		return ERR_PTR(-ENOMEM);

	route->nr_hops = nr_hops;
	for (cs = sink; cs; cs = cs->search.from) {
		struct cs_hop *hop = &route->hops[--nr_hops];

		hop->cs = cs;
		if (cs->search.from) {
			hop[-1].out = &cs->search.from->out[cs->search.port];
			hop->in = &cs->in[hop[-1].out->remote_port];
		}
	}
	return route;
}

static int check_free(const struct cs_route *route, const struct cs_owner *owner)
{
	int i;

	for (i = route->nr_hops - 1; i >= 0; i--) {
		const struct cs_hop *hop = &route->hops[i];
		struct cs_device *cs = hop->cs;

		if (!cs->users)
			continue;
		if (cs->owner != owner || !hop->in)
			return cs_fail(cs, -EBUSY, "in use by %s; end that session first",
				       cs->owner->name);
		if (cs->as_sink != !hop->out)
			return cs_fail(cs, -EBUSY, "already in use as a %s; use one sink for both",
				       cs->as_sink ? "sink" : "link to another sink");
	}
	return 0;
}

static void mark_port(struct cs_port *port, unsigned int id, bool used)
{
	__assign_bit(id, port->ids, used);
	port->groups = cs_port_used(port) ? port->groups | BIT(id / CS_IDS_PER_GROUP) : 0;
}

void cs_hop_mark(const struct cs_hop *hop, unsigned int id, bool used)
{
	if (hop->in)
		mark_port(hop->in, id, used);
	if (hop->out)
		mark_port(hop->out, id, used);
	if (hop->cs->ops->connect && hop->cs->up)
		hop->cs->ops->connect(hop->cs);
}

/* Where no filter shields an idle trace port, it would stall the route and leak its trace. */
void cs_stop_idle_ports(struct cs_device *cs)
{
	unsigned int i;

	if (!cs->users || cs->as_sink || cs->ops->connect || cs->owner->spares_ports)
		return;
	for (i = 0; i < cs->nr_out; i++)
		if (cs_is_idle_port(cs->out[i].peer))
			cs_reset(cs->out[i].peer);
}

/* Upstream first, so that each device can empty itself into the next. */
static void close_from(struct cs_route *route, unsigned int first, unsigned int id)
{
	unsigned int i;

	for (i = first; i < route->nr_hops; i++) {
		cs_hop_mark(&route->hops[i], id, false);
		release(route->hops[i].cs);
	}
	kfree(route);
}

/* Neither the source nor the sink is started yet. */
struct cs_route *cs_route_open(struct cs_owner *owner, struct cs_device *source,
			       struct cs_device *sink)
{
	struct cs_route *route = plan(source, sink);
	int id, i;

	if (IS_ERR(route))
		return route;
	id = check_free(route, owner) ?: choose_id(route, owner);
	if (id < 0) {
		kfree(route);
		return ERR_PTR(id);
	}

	source->trace_id = id;
	for (i = route->nr_hops - 1; i >= 0; i--) {
		int ret = acquire(route->hops[i].cs, owner, !route->hops[i].out);

		if (ret) {
			close_from(route, i + 1, id);
			return ERR_PTR(ret);
		}
		cs_stop_idle_ports(route->hops[i].cs);
		cs_hop_mark(&route->hops[i], id, true);
	}
	return route;
}

/* The source has stopped, and so has the sink unless other routes lead to it. */
void cs_route_close(struct cs_route *route)
{
	lockdep_assert_held(&cs_mutex);
	close_from(route, 0, route->hops[0].cs->trace_id);
}

bool cs_route_has(const struct cs_route *route, const struct cs_device *cs)
{
	unsigned int i;

	for (i = 0; i < route->nr_hops; i++)
		if (route->hops[i].cs == cs)
			return true;
	return false;
}
