// SPDX-License-Identifier: GPL-2.0-only
/*
 * Carrying sessions through a system suspend, in which every register may be lost.
 *
 * All devices are prepared before the first suspends, and all have resumed before
 * the first is completed. So the first call of each kind acts for the whole bus.
 */
#include <linux/pm.h>

#include "core.h"

static bool asleep;

/* A CPU's own devices follow that CPU's power. */
static bool in_fabric(const struct cs_device *cs)
{
	return cs->users && (cs->cpu < 0 || cs->ops->helps);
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
		if (cs_bring_up(cs))
			cs_route_evict(cs);
		else if (cs->ops->connect)
			cs->ops->connect(cs);
	}
}

static int prepare(struct device *dev)
{
	mutex_lock(&cs_mutex);
	if (!asleep) {
		asleep = true;
		cs_pmu_suspend(true);
		cs_manual_suspend();
		take_down(false);
		take_down(true);
	}
	mutex_unlock(&cs_mutex);
	return 0;
}

static void wake(struct device *dev)
{
	struct cs_device *cs;

	mutex_lock(&cs_mutex);
	if (asleep) {
		asleep = false;
		bring_up(true);
		bring_up(false);
		cs_for_each_device(cs)
			cs_stop_idle_ports(cs);
		cs_manual_wake();
		cs_pmu_suspend(false);
	}
	mutex_unlock(&cs_mutex);
}

const struct dev_pm_ops cs_pm_ops = { .prepare = prepare, .complete = wake };
