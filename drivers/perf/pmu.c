// SPDX-License-Identifier: GPL-2.0-only
/* The cs_etm PMU: perf's callbacks, and the links and sink IDs in its sysfs directory. */
#include <linux/slab.h>

#include "perf.h"

static struct pmu cs_pmu;

static unsigned int nr_programs(const struct perf_event *event)
{
	return event->cpu < 0 ? nr_cpu_ids : 1;
}

static bool is_cpu_source(const struct cs_device *cs)
{
	return cs->cpu >= 0 && cs->ops->source;
}

static int add_source(struct perf_event *event, struct cs_event *cs_event,
		      struct cs_device *source, struct cs_device *sink)
{
	struct cs_request request = cs_event->request;
	struct cs_program *program;

	request.sync_order = cs_sync_order(sink);
	program = source->ops->source->compile(source, &request);
	if (IS_ERR(program))
		return PTR_ERR(program);
	cs_event->programs[source->cpu - max(event->cpu, 0)] = program;
	return cs_session_add_lane(cs_event->session, source, sink);
}

static bool any_raw_sink(void)
{
	struct cs_device *cs;

	cs_for_each_device(cs)
		if (cs_is_raw(cs) && cs->in[0].peer)
			return true;
	return false;
}

/* A task may also run on CPUs that don't reach the sink. Its trace has a gap there. */
static int add_sources(struct perf_event *event, struct cs_event *cs_event,
		       struct cs_device *chosen)
{
	struct cs_device *source, *sink, *stranded = NULL;
	/* One ring cannot hold both raw trace and frames. */
	bool only_raw = event->cpu < 0 && !chosen && any_raw_sink(), any = false;
	int ret;

	cs_for_each_device(source) {
		if (!is_cpu_source(source) || (event->cpu >= 0 && event->cpu != source->cpu))
			continue;
		sink = chosen ?: cs_graph_default_sink(source);
		if (!sink || !cs_graph_reaches(source, sink) || (only_raw && !cs_is_raw(sink))) {
			stranded = source;
			continue;
		}
		ret = add_source(event, cs_event, source, sink);
		if (ret)
			return ret;
		any = true;
	}
	if (any)
		return 0;
	if (!stranded)
		return cs_fail(NULL, -ENODEV,
			       "perf: no trace unit for that CPU; load its driver, or pick others with -C");
	if (chosen)
		return cs_fail(stranded, -EINVAL,
			       "perf: no path leads to %s; pick another sink, or other CPUs with -C",
			       dev_name(&chosen->dev));
	return cs_fail(stranded, -ENODEV,
		       "perf: it reaches no sink; check the device tree's ports and that each device has a driver");
}

static void free_cs_event(const struct perf_event *event, struct cs_event *cs_event)
{
	unsigned int i;

	for (i = 0; i < nr_programs(event); i++)
		kfree(cs_event->programs[i]);
	cs_session_put(cs_event->session);
	kfree(cs_event);
}

/* Everything that can be refused is refused here, where an errno reaches the user. */
static int open_cs_event(struct perf_event *event)
{
	struct cs_request request = {};
	struct cs_event *cs_event;
	struct cs_device *sink;
	int ret;

	ret = cs_parse_terms(event, &request, &sink);
	if (ret)
		return ret;
	cs_event = kzalloc(struct_size(cs_event, programs, nr_programs(event)), GFP_KERNEL);
	if (!cs_event)
		return -ENOMEM;
	cs_event->request = request;
	cs_event->anonymous = event->cpu >= 0 && !cs_wants_context(&request) && !request.timestamps;
	cs_event->session = cs_session_get(event->cpu < 0);
	if (IS_ERR(cs_event->session)) {
		ret = PTR_ERR(cs_event->session);
		kfree(cs_event);
		return ret;
	}

	if (request.kernel)
		WRITE_ONCE(cs_event->session->kernel, true);
	cs_event->session->marked |= request.nr_marks > 0;
	ret = add_sources(event, cs_event, sink);
	if (ret)
		free_cs_event(event, cs_event);
	else
		event->pmu_private = cs_event;
	return ret;
}

static void close_cs_event(struct perf_event *event)
{
	mutex_lock(&cs_mutex);
	free_cs_event(event, event->pmu_private);
	mutex_unlock(&cs_mutex);
}

static void event_destroy(struct perf_event *event)
{
	struct cs_event *cs_event = event->pmu_private;

	kfree(event->hw.addr_filters);
	if (event->parent)
		return;
	cs_reader_restore(&cs_event->reader);
	cs_context_put(cs_event);
	close_cs_event(event);
}

static int event_init(struct perf_event *event)
{
	struct cs_thread *thread;
	int ret = 0;

	if (event->attr.type != cs_pmu.type)
		return -ENOENT;
	thread = kzalloc(sizeof(*thread), GFP_KERNEL);
	if (!thread)
		return -ENOMEM;

	/* This is fork() if there is a parent, which outlives its children. */
	if (event->parent) {
		event->pmu_private = event->parent->pmu_private;
	} else {
		mutex_lock(&cs_mutex);
		ret = open_cs_event(event);
		mutex_unlock(&cs_mutex);
		if (!ret) {
			ret = cs_context_get(event->pmu_private);
			if (ret)
				close_cs_event(event);
		}
	}
	if (ret) {
		kfree(thread);
		return ret;
	}
	if (!event->parent)
		cs_reader_hasten(&((struct cs_event *)event->pmu_private)->reader, event);
	event->hw.addr_filters = thread;
	event->destroy = event_destroy;
	return 0;
}

static void *setup_aux(struct perf_event *event, void **pages, int nr_pages, bool overwrite)
{
	struct cs_event *cs_event = event->pmu_private;
	struct cs_ring *ring = cs_ring_alloc(pages, nr_pages, overwrite);
	int ret;

	if (!ring) {
		cs_fail(NULL, 0, "perf: no memory for a ring of %lu kB; make it smaller with -m,SIZE",
			nr_pages * (PAGE_SIZE / 1024));
		return NULL;
	}
	mutex_lock(&cs_mutex);
	ret = cs_session_add_ring(cs_event, ring, event->cpu);
	mutex_unlock(&cs_mutex);
	if (!ret)
		return ring;
	cs_ring_free(ring);
	return NULL;
}

static void free_aux(void *ring)
{
	mutex_lock(&cs_mutex);
	cs_session_remove_ring(ring);
	mutex_unlock(&cs_mutex);
	cs_ring_free(ring);
}

static void event_start(struct perf_event *event, int flags)
{
	if (flags & PERF_EF_RESUME)
		cs_runner_update(event);
	else
		event->hw.state = cs_runner_start(event) ? PERF_HES_STOPPED : 0;
}

static void event_stop(struct perf_event *event, int flags)
{
	if (flags & PERF_EF_PAUSE) {
		cs_runner_update(event);
		return;
	}
	cs_runner_stop(event);
	event->hw.state = PERF_HES_STOPPED;
}

/* perf tries again later if this fails, as it does before the ring is mapped. */
static int event_add(struct perf_event *event, int flags)
{
	event->hw.state = PERF_HES_STOPPED;
	if (!(flags & PERF_EF_START))
		return 0;
	event_start(event, 0);
	return event->hw.state ? -EAGAIN : 0;
}

static void event_del(struct perf_event *event, int flags)
{
	event_stop(event, PERF_EF_UPDATE);
}

static void event_read(struct perf_event *event)
{
}

static struct attribute *no_attrs[] = { NULL };
static const struct attribute_group sinks_group = { .name = "sinks", .attrs = no_attrs };

static const struct attribute_group *pmu_groups[] = {
	&cs_format_group,
	&cs_events_group,
	&sinks_group,
	NULL
};

static ssize_t sink_id_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "0x%x\n", cs_name_hash(attr->attr.name));
}

static void cpu_link_name(char name[16], const struct cs_device *cs)
{
	snprintf(name, 16, "cpu%d", cs->cpu);
}

int cs_pmu_add_device(struct cs_device *cs)
{
	char name[16];

	if (cs->ops->sink) {
		sysfs_attr_init(&cs->pmu_attr.attr);
		cs->pmu_attr.attr.name = dev_name(&cs->dev);
		cs->pmu_attr.attr.mode = 0444;
		cs->pmu_attr.show = sink_id_show;
		return sysfs_add_file_to_group(&cs_pmu.dev->kobj, &cs->pmu_attr.attr,
					       sinks_group.name);
	}
	if (!is_cpu_source(cs))
		return 0;
	cs_filters_limit(cs);
	cpu_link_name(name, cs);
	return sysfs_create_link(&cs_pmu.dev->kobj, &cs->dev.kobj, name);
}

void cs_pmu_remove_device(struct cs_device *cs)
{
	char name[16];

	if (cs->ops->sink) {
		sysfs_remove_file_from_group(&cs_pmu.dev->kobj, &cs->pmu_attr.attr,
					     sinks_group.name);
	} else if (is_cpu_source(cs)) {
		cpu_link_name(name, cs);
		sysfs_remove_link(&cs_pmu.dev->kobj, name);
	}
}

static struct pmu cs_pmu = {
	.module = THIS_MODULE,
	.capabilities = PERF_PMU_CAP_EXCLUSIVE | PERF_PMU_CAP_ITRACE | PERF_PMU_CAP_AUX_PAUSE |
			PERF_PMU_CAP_AUX_PREFER_LARGE,
	.task_ctx_nr = perf_sw_context,
	.attr_groups = pmu_groups,
	.event_init = event_init,
	.setup_aux = setup_aux,
	.free_aux = free_aux,
	.add = event_add,
	.del = event_del,
	.start = event_start,
	.stop = event_stop,
	.read = event_read,
	.nr_addr_filters = CS_MAX_FILTERS,
	.addr_filters_validate = cs_filters_validate,
	.addr_filters_sync = cs_filters_sync,
};

int cs_pmu_init(void)
{
	cs_runners_init();
	return perf_pmu_register(&cs_pmu, "cs_etm", -1);
}

void cs_pmu_exit(void)
{
	perf_pmu_unregister(&cs_pmu);
	cs_runners_exit();
}
