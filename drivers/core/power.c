// SPDX-License-Identifier: GPL-2.0-only
/* A device's clocks and power domain, which are on while anything holds them. */
#include <linux/clk.h>
#include <linux/pm_runtime.h>

#include "core.h"

/* The AMBA bus handles apb_pclk too, which does no harm: clocks count their users. */
static const char * const clock_names[] = { "apb_pclk", "atclk" };

/* Guards each device's power_users and power_yielded. */
static DEFINE_MUTEX(power_mutex);

int cs_find_clocks(struct cs_device *cs)
{
	struct device *dev = cs->dev.parent;
	unsigned int i;

	cs->clocks = devm_kcalloc(dev, ARRAY_SIZE(clock_names), sizeof(*cs->clocks), GFP_KERNEL);
	if (!cs->clocks)
		return -ENOMEM;
	for (i = 0; i < ARRAY_SIZE(clock_names); i++)
		cs->clocks[i].id = clock_names[i];
	return devm_clk_bulk_get_optional(dev, ARRAY_SIZE(clock_names), cs->clocks);
}

static int no_power(struct cs_device *cs, int error)
{
	return cs_fail(cs, error, "cannot be powered up (%d); check its power-domains", error);
}

static int power_up(struct cs_device *cs)
{
	int ret = pm_runtime_resume_and_get(cs->dev.parent);

	if (ret)
		return no_power(cs, ret);
	ret = clk_bulk_prepare_enable(ARRAY_SIZE(clock_names), cs->clocks);
	if (ret) {
		pm_runtime_put(cs->dev.parent);
		return cs_fail(cs, ret, "its clocks do not start (%d); check its clocks", ret);
	}
	return 0;
}

int cs_power_get(struct cs_device *cs)
{
	int ret;

	mutex_lock(&power_mutex);
	ret = cs->power_users ? 0 : power_up(cs);
	cs->power_users += !ret;
	mutex_unlock(&power_mutex);
	return ret;
}
EXPORT_SYMBOL_GPL(cs_power_get);

void cs_power_put(struct cs_device *cs)
{
	mutex_lock(&power_mutex);
	if (!--cs->power_users) {
		clk_bulk_disable_unprepare(ARRAY_SIZE(clock_names), cs->clocks);
		if (!cs->power_yielded)
			pm_runtime_put(cs->dev.parent);
		cs->power_yielded = false;
	}
	mutex_unlock(&power_mutex);
}
EXPORT_SYMBOL_GPL(cs_power_put);

/*
 * Before a system suspend: lets the domain go off at once, whoever holds it. The queue
 * that would do so later is frozen, also for an IOMMU that the device keeps awake.
 */
void cs_power_yield(struct cs_device *cs)
{
	struct device *dev = cs->dev.parent;
	struct device_link *link;

	mutex_lock(&power_mutex);
	cs->power_yielded = cs->power_users;
	if (cs->power_yielded)
		pm_runtime_put_noidle(dev);
	pm_runtime_suspend(dev);
	/* Probing is blocked by now, so no link comes or goes. */
	list_for_each_entry(link, &dev->links.suppliers, c_node)
		if (link->flags & DL_FLAG_PM_RUNTIME)
			pm_runtime_suspend(link->supplier);
	mutex_unlock(&power_mutex);
}

int cs_power_regain(struct cs_device *cs)
{
	int ret = 0;

	mutex_lock(&power_mutex);
	if (cs->power_yielded)
		ret = pm_runtime_resume_and_get(cs->dev.parent);
	cs->power_yielded = ret;
	mutex_unlock(&power_mutex);
	return ret ? no_power(cs, ret) : 0;
}
