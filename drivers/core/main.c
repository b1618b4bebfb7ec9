// SPDX-License-Identifier: GPL-2.0-only
/* Loading and unloading cstrace.ko. */
#include "core.h"

/* The bus and the PMU each exist once, so the two sets of drivers exclude each other. */
static bool mainline_loaded(void)
{
#ifdef CONFIG_MODULES
	static const char symbol[] = "coresight_register";

	if (__symbol_get(symbol)) {
#ifdef CONFIG_MODULE_UNLOAD
		__symbol_put(symbol);
#endif
		return true;
	}
#endif
	return IS_BUILTIN(CONFIG_CORESIGHT);
}

static int __init cs_init(void)
{
	int ret;

	if (mainline_loaded())
		return cs_fail(NULL, -EBUSY, "mainline's CoreSight drivers are in the way; %s",
			       IS_BUILTIN(CONFIG_CORESIGHT) ?
			       "build the kernel without CONFIG_CORESIGHT" :
			       "remove and blacklist the coresight modules");

	ret = bus_register(&cs_bus);
	if (ret)
		return ret;
	ret = cs_pmu_init();
	if (ret)
		goto out_bus;
	ret = cs_syscfg_init();
	if (ret)
		goto out_pmu;
	ret = cs_sleep_init();
	if (ret)
		goto out_syscfg;
	return 0;

out_syscfg:
	cs_syscfg_exit();
out_pmu:
	cs_pmu_exit();
out_bus:
	bus_unregister(&cs_bus);
	return ret;
}
module_init(cs_init);

static void __exit cs_exit(void)
{
	cs_sleep_exit();
	cs_syscfg_exit();
	cs_pmu_exit();
	bus_unregister(&cs_bus);
}
module_exit(cs_exit);

MODULE_DESCRIPTION("CoreSight trace: core and the cs_etm PMU");
MODULE_LICENSE("GPL");
