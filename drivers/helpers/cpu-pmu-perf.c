// SPDX-License-Identifier: GPL-2.0-only
/*
 * The cs_pmu_N PMU. Its event names are format terms: an alias in events/ would
 * also answer a bare "perf stat -e l2d_cache", which is meant for Linux's cores.
 */
#include <linux/slab.h>

#include "cpu-pmu.h"

/* A counter would need 40 events a nanosecond to go right round in this time. */
#define POLL_MS		100
#define NR_COMMON	64

/**
 * struct count - an open event
 * @event: the event
 * @failure: makes it unreadable, since its count is wrong
 */
struct count {
	struct perf_event *event;
	struct work_struct failure;
};

static struct cpu_pmu *to_cpu_pmu(struct pmu *perf)
{
	return container_of(perf, struct cpu_pmu, perf);
}

static int explain(struct cpu_pmu *pmu, int error, unsigned int number)
{
	char raw[12];

	snprintf(raw, sizeof(raw), "r%x", number);
	switch (error) {
	case -EBUSY:
		return cs_fail(NULL, error,
			       "%s: Linux runs this core and its own driver has the counters; use perf stat -C %d -e %s",
			       pmu->name, pmu->linux_cpu, cs_event_name(number) ?: raw);
	case -EHOSTDOWN:
		return cs_fail(NULL, error, "%s: the core is powered down; start its firmware first",
			       pmu->name);
	case -EACCES:
		return cs_fail(NULL, error,
			       "%s: firmware forbids access from outside the core; have it clear MDCR_EL3.EPMAD",
			       pmu->name);
	case -ESTALE:
		return cs_fail(NULL, error, "%s: the core was reset during a count; end that count first",
			       pmu->name);
	default:
		return error;
	}
}

static void arm_timer(struct cpu_pmu *pmu)
{
	hrtimer_start(&pmu->timer, ms_to_ktime(POLL_MS), HRTIMER_MODE_REL_HARD);
}

/* @number is the event that the user is after. */
static int get_pmu(struct cpu_pmu *pmu, unsigned int number)
{
	int ret = cs_power_get(&pmu->cs);

	if (ret)
		return ret;
	raw_spin_lock_irq(&pmu->lock);
	if (pmu->leaving)
		ret = -ENODEV;
	else if (pmu->linux_runs)
		ret = -EBUSY;
	else if (pmu->users)
		ret = cpu_pmu_alive(pmu) ? 0 : -ESTALE;
	else
		ret = cpu_pmu_open(pmu);
	if (!ret && !pmu->users++)
		arm_timer(pmu);
	raw_spin_unlock_irq(&pmu->lock);
	if (ret)
		cs_power_put(&pmu->cs);
	return explain(pmu, ret, number);
}

static void put_pmu(struct cpu_pmu *pmu)
{
	get_device(&pmu->cs.dev);
	raw_spin_lock_irq(&pmu->lock);
	if (!--pmu->users)
		cpu_pmu_close(pmu);
	raw_spin_unlock_irq(&pmu->lock);
	cs_power_put(&pmu->cs);
	wake_up(&pmu->idle);
	put_device(&pmu->cs.dev);
}

/* perf then prints no number, where it would have printed a wrong one. */
static void fail_count(struct work_struct *work)
{
	struct perf_event *event = container_of(work, struct count, failure)->event;
	struct cpu_pmu *pmu = to_cpu_pmu(event->pmu);

	perf_event_disable(event);
	cmpxchg(&event->state, PERF_EVENT_STATE_OFF, PERF_EVENT_STATE_ERROR);
	cs_fail(NULL, 0, "%s: %s, which spoiled a count; count again", pmu->name,
		READ_ONCE(pmu->lost) ? "the core was reset or powered down" :
				       "the core's own software took the counters");
}

static void update(struct cpu_pmu *pmu, struct perf_event *event)
{
	struct count *count = event->pmu_private;
	s64 more = cpu_pmu_alive(pmu) ? cpu_pmu_advance(pmu, event->hw.idx) : -ESTALE;

	lockdep_assert_held(&pmu->lock);
	if (more < 0)
		schedule_work(&count->failure);
	else if (!event->hw.state)
		local64_add(more, &event->count);
}

static enum hrtimer_restart poll(struct hrtimer *timer)
{
	struct cpu_pmu *pmu = container_of(timer, struct cpu_pmu, timer);
	unsigned int n;

	raw_spin_lock(&pmu->lock);
	for (n = 0; n < NR_COUNTERS; n++)
		if (pmu->events[n])
			update(pmu, pmu->events[n]);
	if (pmu->users)
		arm_timer(pmu);
	raw_spin_unlock(&pmu->lock);
	return HRTIMER_NORESTART;
}

/* A stopped event keeps its counter running, and ignores what that counts. */
static void update_and_set(struct perf_event *event, int state)
{
	struct cpu_pmu *pmu = to_cpu_pmu(event->pmu);

	raw_spin_lock(&pmu->lock);
	update(pmu, event);
	event->hw.state = state;
	raw_spin_unlock(&pmu->lock);
}

static void event_read(struct perf_event *event)
{
	update_and_set(event, event->hw.state);
}

static void event_start(struct perf_event *event, int flags)
{
	update_and_set(event, 0);
}

static void event_stop(struct perf_event *event, int flags)
{
	update_and_set(event, PERF_HES_STOPPED | PERF_HES_UPTODATE);
}

static int event_add(struct perf_event *event, int flags)
{
	struct cpu_pmu *pmu = to_cpu_pmu(event->pmu);
	int n;

	raw_spin_lock(&pmu->lock);
	n = cpu_pmu_alive(pmu) ? cpu_pmu_borrow(pmu, event->hw.config) : -EAGAIN;
	if (n >= 0) {
		pmu->events[n] = event;
		event->hw.idx = n;
		event->hw.state = flags & PERF_EF_START ? 0 : PERF_HES_STOPPED | PERF_HES_UPTODATE;
	}
	raw_spin_unlock(&pmu->lock);
	return min(n, 0);
}

static void event_del(struct perf_event *event, int flags)
{
	struct cpu_pmu *pmu = to_cpu_pmu(event->pmu);

	raw_spin_lock(&pmu->lock);
	update(pmu, event);
	if (!pmu->lost)
		cpu_pmu_return(pmu, event->hw.idx);
	pmu->events[event->hw.idx] = NULL;
	raw_spin_unlock(&pmu->lock);
}

/* Returns the event's number. */
static int parse(struct cpu_pmu *pmu, struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (is_sampling_event(event) || event->cpu < 0 || event->attach_state & PERF_ATTACH_TASK)
		return cs_fail(NULL, -EINVAL, "%s: it only counts, and knows no task; use perf stat -a",
			       pmu->name);
	if (attr->exclude_idle)
		return cs_fail(NULL, -EINVAL, "%s: it knows no idle task; drop that modifier",
			       pmu->name);
	if (attr->config & ~TYPE_EVENT || attr->config2 || hweight64(attr->config1) + !!attr->config > 1)
		return cs_fail(NULL, -EINVAL,
			       "%s: a count is of one event; give each its own, as in %s/event=0x17/",
			       pmu->name, pmu->name);
	return attr->config1 ? __ffs64(attr->config1) : attr->config;
}

static bool needs_event_counter(const struct cpu_pmu *pmu, const struct perf_event *event)
{
	return event->pmu == &pmu->perf &&
	       FIELD_GET(TYPE_EVENT, event->hw.config) != CS_EVENT_cpu_cycles;
}

static int check_fit(struct cpu_pmu *pmu, struct perf_event *event, unsigned int number)
{
	unsigned int needed = needs_event_counter(pmu, event);
	unsigned int counters = hweight32(pmu->present & ~BIT(CYCLE_COUNTER));
	struct perf_event *leader = event->group_leader, *sibling;

	if (number < NR_COMMON && !(pmu->common_events & BIT_ULL(number)))
		return cs_fail(NULL, -EINVAL,
			       "%s: the core does not have event %#x; pick one from supported_events",
			       pmu->name, number);
	if (leader == event)
		return 0;
	if (leader->pmu != event->pmu && !is_software_event(leader))
		return cs_fail(NULL, -EINVAL, "%s: it cannot join another PMU's group; drop the braces",
			       pmu->name);
	needed += needs_event_counter(pmu, leader);
	for_each_sibling_event(sibling, leader)
		needed += needs_event_counter(pmu, sibling);
	if (needed > counters)
		return cs_fail(NULL, -EINVAL, "%s: it has %u counters; make the group smaller",
			       pmu->name, counters);
	return 0;
}

static void event_destroy(struct perf_event *event)
{
	struct count *count = event->pmu_private;

	cancel_work_sync(&count->failure);
	kfree(count);
	put_pmu(to_cpu_pmu(event->pmu));
}

static int event_init(struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	struct cpu_pmu *pmu = to_cpu_pmu(event->pmu);
	struct count *count;
	int number, ret;

	if (attr->type != event->pmu->type)
		return -ENOENT;
	number = parse(pmu, event);
	if (number < 0)
		return number;
	event->cpu = READ_ONCE(pmu->reader);
	event->hw.config = number | (attr->exclude_user ? TYPE_NO_EL0 : 0) |
			   (attr->exclude_kernel ? TYPE_NO_EL1 : 0) |
			   (attr->exclude_hv ? 0 : TYPE_WITH_EL2);

	count = kzalloc(sizeof(*count), GFP_KERNEL);
	ret = count ? get_pmu(pmu, number) : -ENOMEM;
	if (ret)
		goto out_free;
	ret = check_fit(pmu, event, number);
	if (ret)
		goto out_put;
	count->event = event;
	INIT_WORK(&count->failure, fail_count);
	event->pmu_private = count;
	event->destroy = event_destroy;
	return 0;

out_put:
	put_pmu(pmu);
out_free:
	kfree(count);
	return ret;
}

static ssize_t cpumask_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", READ_ONCE(to_cpu_pmu(dev_get_drvdata(dev))->reader));
}
static DEVICE_ATTR_RO(cpumask);

static ssize_t supported_events_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct cpu_pmu *pmu = to_cpu_pmu(dev_get_drvdata(dev));
	int length = get_pmu(pmu, CS_EVENT_cpu_cycles);
	unsigned int number;

	if (length)
		return length;
	for (number = 0; number < NR_COMMON; number++)
		if (pmu->common_events & BIT_ULL(number) && cs_event_name(number))
			length += sysfs_emit_at(buf, length, "%s\n", cs_event_name(number));
	put_pmu(pmu);
	return length;
}
static DEVICE_ATTR_ADMIN_RO(supported_events);

static ssize_t term_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "config1:%llu\n",
			  container_of(attr, struct perf_pmu_events_attr, attr)->id);
}

PMU_FORMAT_ATTR(event, "config:0-15");

#define NAMED_TERM(name, number) PMU_EVENT_ATTR_ID(name, term_show, number),

static struct attribute *format_attrs[] = {
	&format_attr_event.attr, CS_PMU_EVENTS(NAMED_TERM) NULL
};

static struct attribute *top_attrs[] = {
	&dev_attr_cpumask.attr, &dev_attr_supported_events.attr, NULL
};

static const struct attribute_group format_group = { .name = "format", .attrs = format_attrs };
static const struct attribute_group top_group = { .attrs = top_attrs };
static const struct attribute_group *groups[] = { &format_group, &top_group, NULL };

int cpu_pmu_register(struct cpu_pmu *pmu)
{
	hrtimer_setup(&pmu->timer, poll, CLOCK_MONOTONIC, HRTIMER_MODE_REL_HARD);
	init_waitqueue_head(&pmu->idle);
	pmu->perf = (struct pmu){
		.module = THIS_MODULE,
		.capabilities = PERF_PMU_CAP_NO_INTERRUPT,
		.task_ctx_nr = perf_invalid_context,
		.attr_groups = groups,
		.event_init = event_init,
		.add = event_add,
		.del = event_del,
		.start = event_start,
		.stop = event_stop,
		.read = event_read,
	};
	return perf_pmu_register(&pmu->perf, pmu->name, -1);
}

/* Older kernels cannot take a PMU away from its events, so this waits for them to close. */
void cpu_pmu_unregister(struct cpu_pmu *pmu)
{
	raw_spin_lock_irq(&pmu->lock);
	pmu->leaving = true;
	raw_spin_unlock_irq(&pmu->lock);
	wait_event_idle(pmu->idle, !READ_ONCE(pmu->users));
	hrtimer_cancel(&pmu->timer);
	perf_pmu_unregister(&pmu->perf);
}
