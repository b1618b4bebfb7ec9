// SPDX-License-Identifier: GPL-2.0-only
/* The session that users drive by hand, through enable_sink and enable_source. */
#include <linux/slab.h>

#include "core.h"

static void evict(struct cs_owner *owner, struct cs_device *cs)
{
	struct cs_device *source;

	cs_for_each_device(source)
		if (source->manual->route && cs_route_has(source->manual->route, cs))
			cs_manual_stop(source);
}

static struct cs_owner sysfs_owner = {
	.name = "a sysfs session",
	.by_hand = true,
	.evict = evict,
};

/* Stops a running sink, and leaves what it holds ready to be read. */
void cs_manual_pause(struct cs_device *sink)
{
	struct cs_manual *manual = sink->manual;
	struct cs_span *span = &manual->span;

	manual->error = sink->ops->sink->stop(sink, span);
	manual->trace = cs_span_read(span);
	manual->fed |= !cs_trace_empty(&manual->trace);

	/* As in mainline, a barrier at the front says that older trace was overwritten. */
	if (span->wrapped) {
		memcpy(manual->trace.data[0], cs_barrier, sizeof(cs_barrier));
		cs_buffer_wrote(span->buffer, span->end, sizeof(cs_barrier));
	}
}

static void drop_earlier(struct cs_manual *manual)
{
	kvfree(manual->earlier);
	manual->earlier = NULL;
	manual->earlier_size = 0;
}

/* Starts a new capture in the same buffer. */
void cs_manual_resume(struct cs_device *sink)
{
	struct cs_device *source;

	drop_earlier(sink->manual);
	sink->ops->sink->start(sink, &sink->manual->span);
	cs_for_each_device(source)
		if (source->manual->route && cs_route_sink(source->manual->route) == sink &&
		    source->ops->source->resync)
			source->ops->source->resync(source);
}

void cs_manual_discard(struct cs_device *sink)
{
	cs_sink_free(sink, sink->manual->span.buffer);
	drop_earlier(sink->manual);
	sink->manual->suspended = false;
	sink->manual->span = (struct cs_span){};
	sink->manual->trace = (struct cs_trace){};
}

static int start_sink(struct cs_device *sink)
{
	struct cs_manual *manual = sink->manual;
	struct cs_buffer *buffer;

	if (manual->reading)
		return cs_fail(sink, -EBUSY, "/dev/%s is open; close it first",
			       dev_name(&sink->dev));
	if (manual->nr_sources || !sink->ops->sink)
		return 0;

	/* A capture that nobody has read yet outlives a failure here. */
	buffer = sink->ops->sink->alloc(sink, sink->buffer_size);
	if (IS_ERR(buffer))
		return PTR_ERR(buffer);
	cs_manual_discard(sink);
	manual->span = (struct cs_span){ .buffer = buffer, .size = buffer->size };
	manual->fed = false;
	cs_crash_forget(sink);
	cs_manual_resume(sink);
	return 0;
}

static int start_source(struct cs_device *source, struct cs_device *sink)
{
	struct cs_request request = cs_syscfg_request();

	request.sync_order = cs_sync_order(sink);
	return source->ops->source->start_manual(source, &request);
}

static int rank_marked(struct cs_device *cs, const void *unused)
{
	return cs->manual->marked;
}

int cs_manual_start(struct cs_device *source)
{
	struct cs_route *route;
	struct cs_device *sink;
	int ret;

	if (!cs_registered(source))
		return -ENODEV;
	if (source->manual->route)
		return 0;
	sink = cs_graph_search(source, rank_marked, NULL);
	if (!sink)
		return cs_fail(source, -EINVAL,
			       "no sink that it reaches is enabled; write 1 to enable_sink of one");
	if (cs_is_raw(sink))
		return cs_fail(sink, -EINVAL, "it works only with perf; use that, or enable another sink");
	route = cs_route_open(&sysfs_owner, source, sink);
	if (IS_ERR(route))
		return PTR_ERR(route);
	ret = start_sink(sink);
	if (ret)
		goto out_route;

	ret = start_source(source, sink);
	if (ret)
		goto out_sink;
	source->manual->route = route;
	sink->manual->nr_sources++;
	return 0;

out_sink:
	if (!sink->manual->nr_sources && sink->ops->sink) {
		cs_manual_pause(sink);
		cs_manual_discard(sink);
	}
out_route:
	cs_route_close(route);
	return ret;
}
EXPORT_SYMBOL_GPL(cs_manual_start);

void cs_manual_stop(struct cs_device *source)
{
	struct cs_route *route = source->manual->route;
	struct cs_device *sink;

	if (!route)
		return;
	sink = cs_route_sink(route);
	if (!source->manual->suspended)
		source->ops->source->stop_manual(source);
	source->manual->suspended = false;
	sink->manual->nr_sources--;
	if (sink->ops->flush) {
		cs_report_outcome(route, sink->up ? sink->ops->flush(sink) : 0, false);
	} else if (!sink->manual->nr_sources) {
		if (!sink->manual->reading && !sink->manual->suspended)
			cs_manual_pause(sink);
		/* Only a CPU's trace unit is sure to say something. */
		cs_report_outcome(route, sink->manual->error,
				  !sink->manual->fed && source->cpu >= 0);
	}
	cs_route_close(route);
	source->manual->route = NULL;
}
EXPORT_SYMBOL_GPL(cs_manual_stop);

/* A sink starts afresh after a suspend, so the newest buffer's worth so far moves out of it. */
static void keep_earlier(struct cs_device *sink)
{
	struct cs_manual *manual = sink->manual;
	size_t size = cs_trace_size(&manual->trace);
	size_t older = min(manual->earlier_size, manual->span.size - size);
	struct cs_trace before = { .data = { manual->earlier }, .size = { manual->earlier_size } };
	u8 *earlier;

	if (cs_trace_empty(&manual->trace))
		return;
	earlier = kvmalloc(older + size + sizeof(cs_barrier), GFP_KERNEL);
	if (!earlier) {
		cs_fail(sink, 0, "no memory to keep its trace through a suspend; read it first");
		return;
	}
	if (older)
		cs_trace_copy_newest(earlier, older, &before);
	cs_trace_copy_newest(earlier + older, size, &manual->trace);
	memcpy(earlier + older + size, cs_barrier, sizeof(cs_barrier));
	kvfree(manual->earlier);
	manual->earlier = earlier;
	manual->earlier_size = older + size + sizeof(cs_barrier);
	manual->trace = (struct cs_trace){};
}

/* The trace unit of an offline CPU is stopped already, and restarts with it. */
void cs_manual_suspend(void)
{
	struct cs_device *cs;

	cs_for_each_device(cs) {
		if (cs->manual->route && (cs->cpu < 0 || cpu_online(cs->cpu))) {
			cs->ops->source->stop_manual(cs);
			cs->manual->suspended = true;
		}
	}
	cs_for_each_device(cs) {
		if (!cs->manual->nr_sources || cs->manual->reading)
			continue;
		if (cs->ops->flush) {
			cs->ops->flush(cs);
			continue;
		}
		cs_manual_pause(cs);
		keep_earlier(cs);
		cs->manual->suspended = true;
	}
}

void cs_manual_wake(void)
{
	struct cs_device *cs;

	cs_for_each_device(cs) {
		if (!cs->manual->suspended || cs->manual->route)
			continue;
		cs->manual->suspended = false;
		if (cs->manual->nr_sources)
			cs->ops->sink->start(cs, &cs->manual->span);
	}
	cs_for_each_device(cs) {
		if (!cs->manual->suspended)
			continue;
		if (start_source(cs, cs_route_sink(cs->manual->route)))
			cs_manual_stop(cs);
		cs->manual->suspended = false;
	}
}
