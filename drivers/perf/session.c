// SPDX-License-Identifier: GPL-2.0-only
/*
 * A perf session: the routes, sinks and buffers that the events of one process
 * share. They stay up until its last event closes.
 */
#include <linux/delay.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "perf.h"

/* A batch is planned to fill at most half a ring, and never more than the maximum. */
#define SPARE_MIN SZ_256K
#define SPARE_MAX SZ_4M

static LIST_HEAD(sessions);

static void return_ring(struct cs_ring *ring)
{
	if (ring->borrowed)
		cs_sink_free(ring->borrower->sink, ring->borrowed);
	ring->borrowed = NULL;
	ring->borrower = NULL;
}

static void report(const struct cs_session *session, const struct cs_capture *capture)
{
	unsigned int cpu;

	if (capture->failed_source)
		cs_fail(capture->failed_source, 0,
			"it would not start or stop, so tracing ended early; check for a debugger and for a stalled link");
	for_each_possible_cpu(cpu) {
		if (session->lanes[cpu].capture == capture &&
		    session->lanes[cpu].route->hops[0].cs == capture->first_source)
			cs_report_outcome(session->lanes[cpu].route, capture->error, !capture->fed);
	}
}

/* No event of the session is running. */
static void dismantle(struct cs_session *session)
{
	struct cs_capture *capture, *next;
	struct cs_ring *ring;
	unsigned int cpu;

	list_del_init(&session->node);
	list_for_each_entry(ring, &session->rings, node)
		return_ring(ring);
	list_for_each_entry_safe(capture, next, &session->captures, node) {
		report(session, capture);
		for_each_possible_cpu(cpu) {
			if (session->lanes[cpu].capture != capture)
				continue;
			cs_route_close(session->lanes[cpu].route);
			session->lanes[cpu] = (struct cs_lane){};
		}
		cs_sink_free(capture->sink, capture->spare[0]);
		cs_sink_free(capture->sink, capture->spare[1]);
		list_del(&capture->node);
		kfree(capture);
	}
}

static void evict(struct cs_owner *owner, struct cs_device *cs)
{
	struct cs_session *session = container_of(owner, struct cs_session, owner);

	cs_fail(cs, 0, "removed while %s used it, which traces no more; record again",
		owner->name);
	WRITE_ONCE(session->dead, true);
	on_each_cpu(cs_runner_abort, session, true);
	dismantle(session);
}

struct cs_session *cs_session_of_caller(void)
{
	struct cs_session *session;

	/* After an exec it may have privileges that the holder of an older ring lacks. */
	list_for_each_entry(session, &sessions, node)
		if (session->process == task_tgid(current) &&
		    session->exec_id == current->self_exec_id)
			return session;
	return NULL;
}

struct cs_session *cs_session_get(bool per_thread)
{
	struct cs_session *session = cs_session_of_caller();

	if (session) {
		if (session->per_thread != per_thread)
			return ERR_PTR(cs_fail(NULL, -EBUSY,
					       "perf: per-thread and per-CPU events cannot share a sink; use one kind"));
		session->users++;
		return session;
	}

	session = kzalloc(struct_size(session, lanes, nr_cpu_ids), GFP_KERNEL);
	if (!session)
		return ERR_PTR(-ENOMEM);
	snprintf(session->owner.name, sizeof(session->owner.name),
		 "the perf session of process %d", task_tgid_nr(current));
	session->owner.evict = evict;
	session->process = get_pid(task_tgid(current));
	session->exec_id = current->self_exec_id;
	session->users = 1;
	session->per_thread = per_thread;
	INIT_LIST_HEAD(&session->captures);
	INIT_LIST_HEAD(&session->rings);
	list_add(&session->node, &sessions);
	return session;
}

void cs_session_put(struct cs_session *session)
{
	if (--session->users)
		return;
	dismantle(session);
	put_pid(session->process);
	kfree(session);
}

static struct cs_capture *get_capture(struct cs_session *session, struct cs_device *sink)
{
	struct cs_capture *capture;

	list_for_each_entry(capture, &session->captures, node)
		if (capture->sink == sink)
			return capture;
	capture = kzalloc(sizeof(*capture), GFP_KERNEL);
	if (!capture)
		return NULL;
	capture->session = session;
	capture->sink = sink;
	raw_spin_lock_init(&capture->lock);
	INIT_LIST_HEAD(&capture->runners);
	list_add_tail(&capture->node, &session->captures);
	return capture;
}

int cs_session_add_lane(struct cs_session *session, struct cs_device *source,
			struct cs_device *sink)
{
	struct cs_lane *lane = &session->lanes[source->cpu];
	struct cs_capture *capture;
	struct cs_route *route;

	if (lane->route && cs_route_sink(lane->route) == sink)
		return 0;
	capture = list_first_entry_or_null(&session->captures, struct cs_capture, node);
	if (session->per_thread && capture && cs_is_raw(capture->sink) != cs_is_raw(sink))
		return cs_fail(sink, -EINVAL,
			       "perf: its format differs from that of %s; use one sink for all threads",
			       dev_name(&capture->sink->dev));
	if (!CS_CAN_ANNOUNCE_IDS && !cs_is_raw(sink) && !cs_fixed_trace_id(source))
		return cs_fail(source, -EINVAL,
			       "perf: this kernel cannot tell perf the trace ID of a CPU above 47; use -C 0-47");
	route = cs_route_open(&session->owner, source, sink);
	if (IS_ERR(route))
		return PTR_ERR(route);
	capture = get_capture(session, sink);
	if (!capture) {
		cs_route_close(route);
		return -ENOMEM;
	}
	lane->route = route;
	lane->capture = capture;
	return 0;
}

static int alloc_spares(struct cs_capture *capture, const struct cs_ring *ring)
{
	size_t size = ring->history ? ring->size :
		      clamp_t(size_t, ring->size / 2, SPARE_MIN, SPARE_MAX);
	unsigned int i;

	/* Every CPU has one of these, and needs it only while the ring is all but full. */
	if (cs_is_raw(capture->sink) && !ring->history)
		size = SPARE_MIN;
	for (i = 0; i < cs_nr_spares(capture, ring->history); i++) {
		struct cs_buffer *buffer;

		if (capture->spare[i])
			continue;
		buffer = capture->sink->ops->sink->alloc(capture->sink, size);
		if (IS_ERR(buffer))
			return PTR_ERR(buffer);
		capture->spare[i] = buffer;
	}
	return 0;
}

static void lend_ring(struct cs_ring *ring, struct cs_capture *capture)
{
	struct cs_device *sink = capture->sink;

	if (ring->history || !sink->ops->sink->can_borrow || !sink->ops->sink->can_borrow(sink))
		return;
	ring->borrowed = cs_buffer_borrow(sink->dev.parent, ring->pages, ring->size / PAGE_SIZE,
					  ring->data);
	if (ring->borrowed)
		ring->borrower = capture;
}

static bool ring_in_use(struct cs_capture *capture, const struct cs_ring *ring)
{
	struct cs_runner *runner;
	bool in_use;

	raw_spin_lock_irq(&capture->lock);
	in_use = capture->nr_runners && capture->batch.ring == ring;
	list_for_each_entry(runner, &capture->runners, node)
		in_use |= READ_ONCE(runner->carrying) && runner->batch.ring == ring;
	raw_spin_unlock_irq(&capture->lock);
	return in_use;
}

/* No new batch will choose the ring, and the next drain ends the current one. */
static void wait_for_ring(const struct cs_ring *ring)
{
	while (ring->borrower && ring_in_use(ring->borrower, ring))
		usleep_range(200, 400);
}

/* @cpu is the ring's, or -1. */
int cs_session_add_ring(const struct cs_event *cs_event, struct cs_ring *ring, int cpu)
{
	struct cs_session *session = cs_event->session;
	struct cs_capture *capture;
	struct cs_ring *other;
	int ret;

	if (session->dead)
		return -ENODEV;
	if (session->had_ring && session->snapshot != !!ring->history)
		return cs_fail(NULL, -EINVAL,
			       "perf: snapshot and ordinary rings cannot share a sink; use one kind");
	list_for_each_entry(capture, &session->captures, node) {
		if (cpu >= 0 && capture != session->lanes[cpu].capture)
			continue;
		ring->raw = cs_is_raw(capture->sink);
		ret = alloc_spares(capture, ring);
		if (ret)
			return ret;
	}
	session->had_ring = true;
	session->snapshot = ring->history;

	if (cs_event->anonymous || (session->per_thread && !list_empty(&session->rings))) {
		WRITE_ONCE(session->sorted, true);
		list_for_each_entry(other, &session->rings, node)
			wait_for_ring(other);
	}
	if (!session->sorted && cpu >= 0)
		lend_ring(ring, session->lanes[cpu].capture);
	else if (!session->sorted && list_is_singular(&session->captures))
		lend_ring(ring, list_first_entry(&session->captures, struct cs_capture, node));

	ring->session = session;
	list_add(&ring->node, &session->rings);
	session->users++;
	return 0;
}

/* perf has stopped the ring's events, but a batch that began there may go on for others. */
void cs_session_remove_ring(struct cs_ring *ring)
{
	wait_for_ring(ring);
	return_ring(ring);
	list_del(&ring->node);
	cs_session_put(ring->session);
}
