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
#define LAST_ID		0x6f

/* Holds the shared devices while any route is open. */
static struct cs_owner everyone = { .name = "every open session" };
static unsigned int nr_routes;

static bool core_claims(const struct cs_device *cs)
{
	return cs->base && cs->cpu < 0 && !cs->ops->shared;
}

static int enable(struct cs_device *cs)
{
	int ret = cs_power_get(cs);

	if (ret)
		return ret;
	if (core_claims(cs)) {
		cs_unlock(cs);
		if (cs_claim(cs)) {
			ret = cs_fail_claimed(cs);
			goto out_lock;
		}
	}
	ret = cs->ops->enable ? cs->ops->enable(cs) : 0;
	if (!ret)
		return 0;

	if (core_claims(cs))
		cs_disclaim(cs);
out_lock:
	if (core_claims(cs))
		cs_lock(cs);
	cs_power_put(cs);
	return ret;
}

static int acquire(struct cs_device *cs, struct cs_owner *owner, bool as_sink)
{
	if (!cs->users) {
		int ret;

		cs->as_sink = as_sink;
		ret = enable(cs);
		if (ret)
			return ret;
		cs->owner = owner;
	}
	cs->users++;
	return 0;
}

static void release(struct cs_device *cs)
{
	if (--cs->users)
		return;
	if (cs->ops->disable)
		cs->ops->disable(cs);
	if (core_claims(cs)) {
		cs_disclaim(cs);
		cs_lock(cs);
	}
	cs_power_put(cs);
	cs->owner = NULL;
}

/* Trace is still worth having without a shared device, whose failure is logged. */
void cs_route_adopt(struct cs_device *cs)
{
	if (cs->ops->shared && nr_routes && !cs->users)
		acquire(cs, &everyone, false);
}

void cs_route_evict(struct cs_device *cs)
{
	if (cs->owner == &everyone)
		release(cs);
	else if (cs->owner)
		cs->owner->evict(cs->owner, cs);
}

static void count_route(int change)
{
	struct cs_device *cs;

	nr_routes += change;
	cs_for_each_device(cs) {
		cs_route_adopt(cs);
		if (!nr_routes && cs->owner == &everyone)
			release(cs);
	}
}

/* The ID that perf assumes when it isn't told, or 0 if there is none. */
u8 cs_fixed_trace_id(const struct cs_device *source)
{
	int id = FIRST_CPU_ID + 2 * source->cpu;

	return source->cpu >= 0 && id <= LAST_ID ? id : 0;
}

static bool id_is_free(const struct cs_route *route, unsigned int id)
{
	unsigned int i;

	/* A fixed ID waits for its CPU. */
	if (id >= FIRST_CPU_ID && !(id % 2))
		return false;
	for (i = 0; i < route->nr_hops - 1; i++)
		if (test_bit(id, route->hops[i].out->ids))
			return false;
	return true;
}

/* An ID has to be unique only among the sources that share a wire. */
static int choose_id(const struct cs_route *route)
{
	struct cs_device *source = route->hops[0].cs;
	unsigned int id = cs_fixed_trace_id(source);

	if (id)
		return id;
	for (id = 1; id <= LAST_ID; id++)
		if (id_is_free(route, id))
			return id;
	return cs_fail(source, -ENOSPC, "no trace ID is left on the way to %s; trace fewer CPUs",
		       dev_name(&cs_route_sink(route)->dev));
}

static struct cs_route *plan(struct cs_device *source, struct cs_device *sink)
{
	unsigned int nr_hops = 0;
	struct cs_route *route;
	struct cs_device *cs;

	if (!cs_graph_reaches(source, sink))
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

static void mark(const struct cs_hop *hop, unsigned int id, bool used)
{
	if (hop->in)
		__assign_bit(id, hop->in->ids, used);
	if (hop->out)
		__assign_bit(id, hop->out->ids, used);
	if (hop->cs->ops->connect)
		hop->cs->ops->connect(hop->cs);
}

/* Upstream first, so that each device can empty itself into the next. */
static void close_from(struct cs_route *route, unsigned int first, unsigned int id)
{
	unsigned int i;

	for (i = first; i < route->nr_hops; i++) {
		mark(&route->hops[i], id, false);
		release(route->hops[i].cs);
	}
	count_route(-1);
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
	id = check_free(route, owner) ?: choose_id(route);
	if (id < 0) {
		kfree(route);
		return ERR_PTR(id);
	}

	source->trace_id = id;
	count_route(1);
	for (i = route->nr_hops - 1; i >= 0; i--) {
		int ret = acquire(route->hops[i].cs, owner, !route->hops[i].out);

		if (ret) {
			close_from(route, i + 1, id);
			return ERR_PTR(ret);
		}
		mark(&route->hops[i], id, true);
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
