// SPDX-License-Identifier: GPL-2.0-only
/*
 * Carrying sessions through a system suspend, in which every register may be lost.
 *
 * Linux would switch off a power domain that is still in use with interrupts disabled.
 * A controller behind a mailbox, like Juno's, cannot answer then, and Linux takes the
 * domain to be on for ever. So the whole bus gives up its power beforehand. That works
 * only until the first device of the domain is prepared, so a device of ours goes first.
 */
#include <linux/pm_domain.h>

#include "core.h"

static struct platform_device *first;

/* A CPU's own sink follows that CPU's power, and so does the unit of an offline CPU. */
static bool in_fabric(const struct cs_device *cs)
{
	return cs->users && (cs->cpu < 0 || cs->ops->helps || (cs->unit && cpu_online(cs->cpu)));
}

static bool is_helper(const struct cs_device *cs)
{
	return cs->ops->helps || cs->ops->shared;
}

static void take_down(bool helpers)
{
	struct cs_device *cs;

	cs_for_each_device(cs)
		if (in_fabric(cs) && is_helper(cs) == helpers)
			cs_take_down(cs);
}

/* One that fails has said why, and ends the sessions that need it. */
static void bring_up(bool helpers)
{
	struct cs_device *cs;

	cs_for_each_device(cs) {
		if (!in_fabric(cs) || is_helper(cs) != helpers)
			continue;
		if (cs->power_yielded || cs_bring_up(cs))
			cs_route_evict(cs);
		else if (cs->ops->connect)
			cs->ops->connect(cs);
	}
}

static int prepare(struct device *dev)
{
	struct cs_device *cs;

	mutex_lock(&cs_mutex);
	cs_pmu_suspend(true);
	cs_manual_suspend();
	take_down(false);
	take_down(true);
	cs_for_each_device(cs)
		cs_power_yield(cs);
	mutex_unlock(&cs_mutex);
	return 0;
}

static void wake(struct device *dev)
{
	struct cs_device *cs;

	mutex_lock(&cs_mutex);
	cs_for_each_device(cs)
		cs_power_regain(cs);
	bring_up(true);
	bring_up(false);
	cs_for_each_device(cs)
		cs_stop_idle_ports(cs);
	cs_manual_wake();
	cs_pmu_suspend(false);
	mutex_unlock(&cs_mutex);
}

static struct dev_pm_domain whole_bus = { .ops = { .prepare = prepare, .complete = wake } };

/* Right behind the root of the platform devices, it is prepared before them, and completed after. */
int cs_sleep_init(void)
{
	int ret;

	first = platform_device_alloc("cstrace", PLATFORM_DEVID_NONE);
	if (!first)
		return -ENOMEM;
	dev_pm_domain_set(&first->dev, &whole_bus);
	ret = platform_device_add(first);
	if (ret) {
		platform_device_put(first);
		return ret;
	}
	ret = device_move(&first->dev, &platform_bus, DPM_ORDER_DEV_AFTER_PARENT);
	if (ret)
		platform_device_unregister(first);
	return ret;
}

void cs_sleep_exit(void)
{
	platform_device_unregister(first);
}
