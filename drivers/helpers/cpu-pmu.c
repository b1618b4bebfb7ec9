// SPDX-License-Identifier: GPL-2.0-only
/* The memory-mapped PMU's driver: finding its core, and keeping out of Linux's way there. */
#include <linux/cpu.h>
#include <linux/of.h>

#include "cpu-pmu.h"

#define PMDEVAFF(n)		(0xfa8 + 4 * (n))
#define DEVARCH_PMU3		0x47702a16
#define DEVARCH_REVISION	GENMASK(19, 16)
#define AFFINITY		0xff00ffffffULL

static enum cpuhp_state handover_state, migration_state;

static struct cpu_pmu *to_cpu_pmu(struct cs_device *cs)
{
	return container_of(cs, struct cpu_pmu, cs);
}

/* Linux resets the PMU of a CPU that comes online. */
static int give_to_linux(unsigned int cpu, struct hlist_node *node)
{
	struct cpu_pmu *pmu = container_of(node, struct cpu_pmu, handover);

	if (cpu != pmu->linux_cpu)
		return 0;
	raw_spin_lock_irq(&pmu->lock);
	pmu->linux_runs = !pmu->users;
	raw_spin_unlock_irq(&pmu->lock);
	if (pmu->linux_runs)
		return 0;
	return cs_fail(NULL, -EBUSY, "%s: it is counting on CPU %u; end that before bringing it online",
		       pmu->name, cpu);
}

static int take_from_linux(unsigned int cpu, struct hlist_node *node)
{
	struct cpu_pmu *pmu = container_of(node, struct cpu_pmu, handover);

	if (cpu == pmu->linux_cpu)
		WRITE_ONCE(pmu->linux_runs, false);
	return 0;
}

static int reader_came(unsigned int cpu, struct hlist_node *node)
{
	struct cpu_pmu *pmu = container_of(node, struct cpu_pmu, migration);

	if (pmu->reader < 0)
		pmu->reader = cpu;
	return 0;
}

static int reader_going(unsigned int cpu, struct hlist_node *node)
{
	struct cpu_pmu *pmu = container_of(node, struct cpu_pmu, migration);
	unsigned int next = cpumask_any_but(cpu_online_mask, cpu);

	if (cpu != pmu->reader || next >= nr_cpu_ids)
		return 0;
	WRITE_ONCE(pmu->reader, next);
	if (READ_ONCE(pmu->users))
		perf_pmu_migrate_context(&pmu->perf, cpu, next);
	return 0;
}

static u64 described_affinity(struct device_node *node)
{
	int length;
	const __be32 *cells = of_get_property(node, "reg", &length);

	return cells ? of_read_number(cells, min_t(int, of_n_addr_cells(node), length / 4)) : U64_MAX;
}

/* Linux may have no number for the core, so it goes by its place in the device tree. */
static int find_core(struct cpu_pmu *pmu)
{
	struct cs_device *cs = &pmu->cs;
	struct device_node *named = of_parse_phandle(dev_of_node(cs->dev.parent), "cpu", 0), *node;
	u64 affinity = ((u64)cs_read(cs, PMDEVAFF(1)) << 32 | cs_read(cs, PMDEVAFF(0))) & AFFINITY;
	unsigned int place = 0;
	int ret = -EINVAL;

	for_each_of_cpu_node(node) {
		if (node == named && described_affinity(node) == affinity) {
			snprintf(pmu->name, sizeof(pmu->name), "cs_pmu_%u", place);
			pmu->linux_cpu = of_cpu_node_to_id(node);
			ret = 0;
		}
		place++;
	}
	of_node_put(named);
	if (ret)
		cs_fail(cs, 0, "it belongs to the core whose reg is %#llx; name that in its cpu property",
			affinity);
	return ret;
}

static int cpu_pmu_probe(struct cs_device *cs)
{
	struct cpu_pmu *pmu = to_cpu_pmu(cs);
	struct device *dev = cs->dev.parent;
	struct resource *debug = platform_get_resource(to_platform_device(dev), IORESOURCE_MEM, 1);
	u32 architecture;
	int ret;

	if (!debug)
		return cs_fail(cs, -EINVAL, "its reg lacks the core's debug block; add that second");
	architecture = cs_read(cs, CS_DEVARCH);
	if (!architecture)
		return cs_fail(cs, -ENODEV, "it does not answer; check its clocks, its power and its reg");
	if ((architecture & ~DEVARCH_REVISION) != DEVARCH_PMU3)
		return cs_fail(cs, -ENODEV, "it is no PMUv3; check its reg");
	/* Not claimed: the block may have a driver of its own. */
	pmu->debug = devm_ioremap(dev, debug->start, resource_size(debug));
	ret = pmu->debug ? find_core(pmu) : -ENOMEM;
	if (ret)
		return ret;

	raw_spin_lock_init(&pmu->lock);
	pmu->reader = -1;
	ret = cpuhp_state_add_instance(handover_state, &pmu->handover);
	if (ret)
		return ret;
	ret = cpuhp_state_add_instance(migration_state, &pmu->migration);
	if (ret)
		goto out_handover;
	ret = cpu_pmu_register(pmu);
	if (!ret)
		return 0;

	cpuhp_state_remove_instance_nocalls(migration_state, &pmu->migration);
out_handover:
	cpuhp_state_remove_instance_nocalls(handover_state, &pmu->handover);
	return ret;
}

static void cpu_pmu_remove(struct cs_device *cs)
{
	struct cpu_pmu *pmu = to_cpu_pmu(cs);

	cpu_pmu_unregister(pmu);
	cpuhp_state_remove_instance_nocalls(migration_state, &pmu->migration);
	cpuhp_state_remove_instance_nocalls(handover_state, &pmu->handover);
}

/* The count is read at any time, also when a suspend has taken the power away. */
static int cpu_pmu_prepare(struct device *dev)
{
	struct cpu_pmu *pmu = to_cpu_pmu(dev_get_drvdata(dev));

	if (!READ_ONCE(pmu->users))
		return 0;
	return cs_fail(NULL, -EBUSY, "%s: it is counting; end that before a suspend", pmu->name);
}

static const struct dev_pm_ops cpu_pmu_pm_ops = { .prepare = cpu_pmu_prepare };

static const struct of_device_id cpu_pmu_ids[] = {
	{ .compatible = "cstrace,cpu-pmu" },
	{}
};
MODULE_DEVICE_TABLE(of, cpu_pmu_ids);

static struct cs_driver cpu_pmu_driver = {
	.name = "coresight-cpu-pmu",
	.size = sizeof(struct cpu_pmu),
	.of_ids = cpu_pmu_ids,
	.probe = cpu_pmu_probe,
	.remove = cpu_pmu_remove,
	.platform.driver.pm = &cpu_pmu_pm_ops,
	.platform.driver.suppress_bind_attrs = true,
};

static int __init cpu_pmu_init(void)
{
	int ret = cpuhp_setup_state_multi(CPUHP_BP_PREPARE_DYN, "cstrace/cpu-pmu:prepare",
					  give_to_linux, take_from_linux);

	if (ret < 0)
		return ret;
	handover_state = ret;
	ret = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "cstrace/cpu-pmu:online", reader_came,
				      reader_going);
	if (ret < 0)
		goto out_handover;
	migration_state = ret;
	ret = cs_driver_register(&cpu_pmu_driver);
	if (!ret)
		return 0;

	cpuhp_remove_multi_state(migration_state);
out_handover:
	cpuhp_remove_multi_state(handover_state);
	return ret;
}
module_init(cpu_pmu_init);

static void __exit cpu_pmu_exit(void)
{
	cs_driver_unregister(&cpu_pmu_driver);
	cpuhp_remove_multi_state(migration_state);
	cpuhp_remove_multi_state(handover_state);
}
module_exit(cpu_pmu_exit);

MODULE_DESCRIPTION("CoreSight: a core's PMU through its memory-mapped interface");
MODULE_LICENSE("GPL");
