// SPDX-License-Identifier: GPL-2.0-only
/* The TRBE driver. Firmware describes one device, whose interrupt every CPU's unit shares. */
#include <linux/cpu.h>
#include <linux/cpu_pm.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <asm/mmu.h>

#include "trbe.h"

/**
 * struct trbe_group - the CPUs that one node describes
 * @cs: the node; only the CPUs' own devices go on the bus
 * @hotplug: for the hotplug callbacks
 * @irq: their PPI
 * @units: by CPU; NULL for one that is not in the group
 */
struct trbe_group {
	struct cs_device cs;
	struct hlist_node hotplug;
	int irq;
	struct trbe * __percpu *units;
};

/* Set while the CPU is online, if its unit works. */
static DEFINE_PER_CPU(struct trbe *, cpu_trbe);
static enum cpuhp_state hotplug_state;

static struct trbe_group *to_group(struct cs_device *cs)
{
	return container_of(cs, struct trbe_group, cs);
}

static struct cs_buffer *trbe_alloc(struct cs_device *cs, size_t size)
{
	struct cs_buffer *buffer = cs_buffer_alloc_plain(size + PAGE_SIZE);

	if (!buffer)
		return ERR_PTR(cs_fail(cs, -ENOMEM, "no memory for %zu kB; use a smaller ring",
				       size / 1024));
	/* The last page takes what a faulty core writes past the limit. */
	buffer->size = size;
	return buffer;
}

static ssize_t align_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%x\n", to_trbe(to_cs_device(dev))->align);
}
static DEVICE_ATTR_RO(align);

static ssize_t flag_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", to_trbe(to_cs_device(dev))->sets_flags);
}
static DEVICE_ATTR_RO(flag);

static struct attribute *trbe_attrs[] = { &dev_attr_align.attr, &dev_attr_flag.attr, NULL };
ATTRIBUTE_GROUPS(trbe);

static const struct cs_sink_ops trbe_sink_ops = {
	.raw = true,
	.alloc = trbe_alloc,
	.start = trbe_start,
	.stop = trbe_stop,
};

static const struct cs_device_ops trbe_ops = {
	.name = "trbe",
	.groups = trbe_groups,
	.sink = &trbe_sink_ops,
};

/* The timer drains a unit well before it fills, so this means a loss or a fault. */
static irqreturn_t on_interrupt(int irq, void *unit)
{
	struct trbe *trbe = *(struct trbe **)unit;

	if (!trbe_interrupting())
		return IRQ_NONE;
	if (trbe->first)
		cs_sink_interrupt();
	else
		trbe_reset(trbe);
	return IRQ_HANDLED;
}

static int before_idle(struct notifier_block *block, unsigned long action, void *unused)
{
	if (action == CPU_PM_ENTER && this_cpu_read(cpu_trbe))
		trbe_sleep(this_cpu_read(cpu_trbe));
	return NOTIFY_OK;
}

static int after_idle(struct notifier_block *block, unsigned long action, void *unused)
{
	if ((action == CPU_PM_EXIT || action == CPU_PM_ENTER_FAILED) && this_cpu_read(cpu_trbe))
		trbe_wake(this_cpu_read(cpu_trbe));
	return NOTIFY_OK;
}

/* A sink stops after its source, and starts before it. */
static struct notifier_block sleep_notifier = { .notifier_call = before_idle, .priority = -2 };
static struct notifier_block wake_notifier = { .notifier_call = after_idle, .priority = 1 };

/* A unit that fails must not keep its CPU from coming online. */
static int cpu_came(unsigned int cpu, struct hlist_node *node)
{
	struct trbe_group *group = container_of(node, struct trbe_group, hotplug);
	struct trbe *trbe = *this_cpu_ptr(group->units);
	bool known = trbe && trbe->align;

	if (!trbe || this_cpu_read(cpu_trbe) || (!known && trbe_identify(trbe)))
		return 0;
	local_irq_disable();
	/* perf may have been quicker, after a CPU failed to go offline. */
	if (!trbe->first)
		trbe_reset(trbe);
	this_cpu_write(cpu_trbe, trbe);
	local_irq_enable();
	enable_percpu_irq(group->irq, IRQ_TYPE_NONE);
	if (!known)
		cs_register(&trbe->cs);
	return 0;
}

static int cpu_going(unsigned int cpu, struct hlist_node *node)
{
	struct trbe_group *group = container_of(node, struct trbe_group, hotplug);
	struct trbe *trbe = *this_cpu_ptr(group->units);

	if (trbe && this_cpu_cmpxchg(cpu_trbe, trbe, NULL) == trbe)
		disable_percpu_irq(group->irq);
	return 0;
}

static int add_units(struct trbe_group *group, const struct cpumask *cpus)
{
	unsigned int cpu;

	group->units = devm_alloc_percpu(group->cs.dev.parent, struct trbe *);
	if (!group->units)
		return -ENOMEM;
	for_each_cpu(cpu, cpus) {
		struct cs_device *cs = cs_add_sibling(&group->cs, sizeof(struct trbe));

		if (!cs)
			return -ENOMEM;
		cs->ops = &trbe_ops;
		cs->cpu = cpu;
		cs->nr_in = 1;
		*per_cpu_ptr(group->units, cpu) = to_trbe(cs);
	}
	return 0;
}

static int trbe_probe(struct cs_device *cs)
{
	struct trbe_group *group = to_group(cs);
	struct device *dev = cs->dev.parent;
	struct cpumask *cpus = devm_kzalloc(dev, sizeof(*cpus), GFP_KERNEL);
	int ret;

	if (!cpus)
		return -ENOMEM;
	if (arm64_kernel_unmapped_at_el0())
		return cs_fail(cs, -EOPNOTSUPP,
			       "a TRBE cannot write to the kernel's memory while that is unmapped; boot with kpti=0");
	group->irq = cs_get_percpu_irq(to_platform_device(dev), cpus);
	if (group->irq == -EPROBE_DEFER)
		return group->irq;
	if (group->irq < 0 || !irq_is_percpu_devid(group->irq))
		return cs_fail(cs, -EINVAL, "it needs one PPI; correct its interrupts property");
	ret = add_units(group, cpus) ?:
	      request_percpu_irq_affinity(group->irq, on_interrupt, "trbe", cpus, group->units);
	if (ret)
		return ret;
	ret = cpuhp_state_add_instance(hotplug_state, &group->hotplug);
	if (ret)
		free_percpu_irq(group->irq, group->units);
	return ret;
}

static void unregister_units(struct trbe_group *group)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (*per_cpu_ptr(group->units, cpu))
			cs_unregister(&(*per_cpu_ptr(group->units, cpu))->cs);
}

static void trbe_remove(struct cs_device *cs)
{
	struct trbe_group *group = to_group(cs);

	unregister_units(group);
	cpuhp_state_remove_instance(hotplug_state, &group->hotplug);
	/* Until then a CPU that came online could register its own. */
	unregister_units(group);
	free_percpu_irq(group->irq, group->units);
}

static const struct of_device_id trbe_of_ids[] = {
	{ .compatible = "arm,trace-buffer-extension" },
	{}
};
MODULE_DEVICE_TABLE(of, trbe_of_ids);

/* With ACPI, the kernel makes a device of this name from the MADT. */
static const struct platform_device_id trbe_platform_ids[] = { { .name = "arm,trbe" }, {} };
MODULE_DEVICE_TABLE(platform, trbe_platform_ids);

static struct cs_driver trbe_driver = {
	.name = "arm_trbe",
	.size = sizeof(struct trbe_group),
	.of_ids = trbe_of_ids,
	.probe = trbe_probe,
	.remove = trbe_remove,
	.platform.id_table = trbe_platform_ids,
};

static void unregister_callbacks(void)
{
	cpu_pm_unregister_notifier(&sleep_notifier);
	cpu_pm_unregister_notifier(&wake_notifier);
	/* A CPU may still be in a notifier. */
	synchronize_rcu();
	cpuhp_remove_multi_state(hotplug_state);
}

static int __init trbe_init(void)
{
	int ret = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "cstrace/trbe:online", cpu_came,
					  cpu_going);

	if (ret < 0)
		return ret;
	hotplug_state = ret;
	ret = cpu_pm_register_notifier(&wake_notifier) ?: cpu_pm_register_notifier(&sleep_notifier) ?:
	      cs_driver_register(&trbe_driver);
	if (ret)
		unregister_callbacks();
	return ret;
}
module_init(trbe_init);

static void __exit trbe_exit(void)
{
	cs_driver_unregister(&trbe_driver);
	unregister_callbacks();
}
module_exit(trbe_exit);

MODULE_DESCRIPTION("CoreSight trace: TRBE");
MODULE_LICENSE("GPL");
