// SPDX-License-Identifier: GPL-2.0-only
/* The ETMv4 and ETE driver: probing, following its CPU's power, and getting work onto that CPU. */
#include <linux/cpu.h>
#include <linux/cpu_pm.h>
#include <linux/mod_devicetable.h>
#include <linux/slab.h>

#include "etm4.h"

#define MAY_USE_SYSTEM_REGISTERS 1UL

static DEFINE_PER_CPU(struct etm4 *, cpu_etm);
static enum cpuhp_state hotplug_state;

struct call {
	int (*fn)(struct etm4 *etm, void *arg);
	struct etm4 *etm;
	void *arg;
	int ret;
};

static void make_call(void *arg)
{
	struct call *call = arg;

	call->ret = call->fn(call->etm, call->arg);
}

/*
 * A CPU that is offline touches nothing, so then @fn runs here and finds the unit
 * asleep. cs_mutex keeps the hotplug callbacks from waking it meanwhile.
 */
static int on_its_cpu(struct etm4 *etm, int (*fn)(struct etm4 *etm, void *arg), void *arg)
{
	struct call call = { .fn = fn, .etm = etm, .arg = arg };

	lockdep_assert_held(&cs_mutex);
	if (smp_call_function_single(etm->cs.cpu, make_call, &call, true))
		make_call(&call);
	return call.ret;
}

static int do_own(struct etm4 *etm, void *unused)
{
	return etm4_own(etm);
}

static int explain(struct cs_device *cs, int error)
{
	switch (error) {
	case -EBUSY:
		return cs_fail_claimed(cs);
	case -EACCES:
		return cs_fail(cs, error,
			       "firmware forbids trace, as it does after a secure boot; enable non-secure trace (NIDEN)");
	case -ETIMEDOUT:
		return cs_fail(cs, error, "it does not start or stop; check the trace clock");
	case -ENXIO:
		return cs_fail(cs, error, "CPU %d is offline; bring it online first", cs->cpu);
	default:
		return error;
	}
}

static int etm4_enable(struct cs_device *cs)
{
	return explain(cs, on_its_cpu(to_etm4(cs), do_own, NULL));
}

static int do_disown(struct etm4 *etm, void *unused)
{
	etm4_disown(etm);
	return 0;
}

static void etm4_disable(struct cs_device *cs)
{
	on_its_cpu(to_etm4(cs), do_disown, NULL);
}

static int do_start(struct etm4 *etm, void *program)
{
	int ret = etm->awake ? etm4_load(&etm->cs, program, NULL) : -ENXIO;

	ret = ret ?: etm4_start(&etm->cs);
	if (ret)
		etm4_stop(&etm->cs);
	return ret;
}

static int etm4_start_manual(struct cs_device *cs, const struct cs_request *request)
{
	struct cs_program *program = etm4_compile_settings(to_etm4(cs), request);
	int ret;

	if (IS_ERR(program))
		return PTR_ERR(program);
	ret = on_its_cpu(to_etm4(cs), do_start, program);
	kfree(program);
	return explain(cs, ret);
}

/* As in mainline, the files then show where the counters and single-shot controls got to. */
static int do_stop(struct etm4 *etm, void *unused)
{
	struct etm4_image *image = &etm->settings.image;
	int ret = etm4_stop(&etm->cs);
	unsigned int i;

	if (ret)
		return ret;
	etm4_fetch_state(etm);
	for (i = 0; i < etm->caps.counters; i++)
		if (REG(image, TRCCNTCTLR(i)))
			REG(image, TRCCNTVR(i)) = REG(&etm->shadow, TRCCNTVR(i));
	for (i = 0; i < etm->caps.single_shots; i++)
		REG(image, TRCSSCSR(i)) = REG(&etm->shadow, TRCSSCSR(i));
	return 0;
}

static void etm4_stop_manual(struct cs_device *cs)
{
	explain(cs, on_its_cpu(to_etm4(cs), do_stop, NULL));
}

static int do_peek(struct etm4 *etm, void *arg)
{
	u32 *value = arg;

	if (!etm->awake)
		return -ENXIO;
	/* Reading TRCPDSR would hide a power-down from the next start. */
	if (etm->owned)
		etm4_ready(etm);
	*value = cs_read(&etm->cs, *value);
	return 0;
}

static int etm4_peek(struct cs_device *cs, unsigned int offset, u32 *value)
{
	struct etm4 *etm = to_etm4(cs);
	unsigned int i;

	/* These need no power, and no OS lock to be open. */
	for (i = 0; i < ETM4_NR_IDRS; i++) {
		if (offset == TRCIDR(i)) {
			*value = etm->idr[i];
			return 0;
		}
	}
	if (offset == CS_DEVARCH) {
		*value = etm->devarch;
		return 0;
	}
	if (offset == TRCTRACEIDR || offset == TRCCONFIGR) {
		/* Bit 0 of TRCCONFIGR always reads as 1. */
		*value = offset == TRCTRACEIDR ? cs->trace_id : REG(&etm->shadow, offset) | 1;
		return 0;
	}
	*value = offset;
	return explain(cs, on_its_cpu(etm, do_peek, value));
}

static const struct cs_source_ops etm4_source_ops = {
	.compile = etm4_compile,
	.load = etm4_load,
	.save = etm4_save,
	.start = etm4_start,
	.stop = etm4_stop,
	.start_manual = etm4_start_manual,
	.stop_manual = etm4_stop_manual,
};

#define UNIT_OPS(kind) {		\
	.name = kind,			\
	.groups = etm4_groups,		\
	.enable = etm4_enable,		\
	.disable = etm4_disable,	\
	.peek = etm4_peek,		\
	.source = &etm4_source_ops,	\
}

static const struct cs_device_ops etm4_ops = UNIT_OPS("etm"), ete_ops = UNIT_OPS("ete");

static void explain_identity(struct etm4 *etm, int error)
{
	struct cs_device *cs = &etm->cs;

	if (error == -ENXIO)
		cs_fail(cs, 0, "CPU %d has no system registers for trace; describe its unit with reg",
			cs->cpu);
	else if (error == -EXDEV)
		cs_fail(cs, 0, "it traces another core than CPU %d; correct its cpu property",
			cs->cpu);
	else
		cs_fail(cs, 0, "TRCIDR1 reads %#x, which is no ETMv4; check its reg and its clocks",
			etm->idr[1]);
}

/* The first time that the CPU is online, on that CPU. */
static void discover(struct etm4 *etm)
{
	struct cs_device *cs = &etm->cs;
	int ret;

	if (cs_power_get(cs))
		return;
	local_irq_disable();
	ret = etm4_identify(etm);
	if (!ret) {
		etm4_default_image(etm, &etm->shadow);
		REG(&etm->shadow, TRCTRACEIDR) = 1;
		etm->awake = true;
		/* Stops whatever a boot loader or an earlier kernel left running. */
		if (!this_cpu_read(cpu_etm))
			etm4_own(etm);
		etm4_disown(etm);
	}
	local_irq_enable();
	cs_power_put(cs);
	if (ret) {
		explain_identity(etm, ret);
		return;
	}
	cs->ops = etm->caps.ete ? &ete_ops : &etm4_ops;
	/* An ETE's second output leads to its CPU's trace buffer. */
	cs->nr_out = 1 + etm->caps.ete;
	etm4_reset_settings(etm);
	cs->nr_comparators = etm->caps.comparators;
	if (!cs_register(cs))
		this_cpu_write(cpu_etm, etm);
}

/* A trace unit that fails must not keep its CPU from coming online. */
static int cpu_came(unsigned int cpu, struct hlist_node *node)
{
	struct etm4 *etm = container_of(node, struct etm4, hotplug);

	if (etm->cs.cpu != cpu)
		return 0;
	if (!etm->nr_offsets) {
		discover(etm);
		return 0;
	}
	mutex_lock(&cs_mutex);
	local_irq_disable();
	this_cpu_cmpxchg(cpu_etm, NULL, etm);
	etm4_wake(etm);
	local_irq_enable();
	mutex_unlock(&cs_mutex);
	return 0;
}

static int cpu_going(unsigned int cpu, struct hlist_node *node)
{
	struct etm4 *etm = container_of(node, struct etm4, hotplug);

	if (etm->cs.cpu != cpu)
		return 0;
	local_irq_disable();
	etm4_sleep(etm, true);
	this_cpu_cmpxchg(cpu_etm, etm, NULL);
	local_irq_enable();
	return 0;
}

static int on_idle(struct notifier_block *block, unsigned long action, void *unused)
{
	struct etm4 *etm = this_cpu_read(cpu_etm);

	if (etm && action == CPU_PM_ENTER)
		etm4_sleep(etm, false);
	else if (etm && (action == CPU_PM_EXIT || action == CPU_PM_ENTER_FAILED))
		etm4_wake(etm);
	return NOTIFY_OK;
}

/* After Linux's PMU driver, which clears PMCR_EL0.X on the way out of idle. */
static struct notifier_block idle_notifier = { .notifier_call = on_idle, .priority = -1 };

static int etm4_probe(struct cs_device *cs)
{
	if (!cs->base && cs->variant != MAY_USE_SYSTEM_REGISTERS)
		return cs_fail(cs, -EINVAL, "it has no reg property; add one");
	cs->cpu = cs_described_cpu(cs);
	if (cs->cpu < 0)
		return cs->cpu;
	return cpuhp_state_add_instance(hotplug_state, &to_etm4(cs)->hotplug);
}

static void etm4_remove(struct cs_device *cs)
{
	cpuhp_state_remove_instance(hotplug_state, &to_etm4(cs)->hotplug);
}

static struct amba_cs_uci_id etm4_architecture = {
	.devarch = 0x47704a13,
	.devarch_mask = 0xfff0ffff,
	.devtype = 0x13,
};

#define PID_JEDEC BIT(19)

static const struct amba_id etm4_ids[] = {
	CS_ARM_PART(0x95d),	/* Cortex-A53 */
	CS_ARM_PART(0x95e),	/* Cortex-A57 */
	CS_ARM_PART(0x95a),	/* Cortex-A72 */
	CS_ARM_PART(0x959),	/* Cortex-A73 */
	/* Later cores give all their blocks one part number. */
	{ .id = PID_JEDEC, .mask = PID_JEDEC, .data = &etm4_architecture },
	{}
};
MODULE_DEVICE_TABLE(amba, etm4_ids);

static const struct of_device_id etm4_of_ids[] = {
	{ .compatible = "arm,coresight-etm4x" },
	{ .compatible = "arm,coresight-etm4x-sysreg", .data = (void *)MAY_USE_SYSTEM_REGISTERS },
	{ .compatible = "arm,embedded-trace-extension", .data = (void *)MAY_USE_SYSTEM_REGISTERS },
	{}
};
MODULE_DEVICE_TABLE(of, etm4_of_ids);

static const struct acpi_device_id etm4_acpi_ids[] = {
	{ "ARMHC500", MAY_USE_SYSTEM_REGISTERS },
	{}
};
MODULE_DEVICE_TABLE(acpi, etm4_acpi_ids);

static struct cs_driver etm4_driver = {
	.name = "coresight-etm4x",
	.size = sizeof(struct etm4),
	.amba_ids = etm4_ids,
	.of_ids = etm4_of_ids,
	.acpi_ids = etm4_acpi_ids,
	.probe = etm4_probe,
	.remove = etm4_remove,
};

static int __init etm4_init(void)
{
	int ret = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "cstrace/etm4:online", cpu_came,
					  cpu_going);

	if (ret < 0)
		return ret;
	hotplug_state = ret;
	ret = cpu_pm_register_notifier(&idle_notifier);
	if (ret)
		goto out_hotplug;
	ret = cs_driver_register(&etm4_driver);
	if (!ret)
		return 0;

	cpu_pm_unregister_notifier(&idle_notifier);
out_hotplug:
	cpuhp_remove_multi_state(hotplug_state);
	return ret;
}
module_init(etm4_init);

static void __exit etm4_exit(void)
{
	cs_driver_unregister(&etm4_driver);
	cpu_pm_unregister_notifier(&idle_notifier);
	/* A CPU may still be in the notifier. */
	synchronize_rcu();
	cpuhp_remove_multi_state(hotplug_state);
}
module_exit(etm4_exit);

MODULE_DESCRIPTION("CoreSight trace: ETMv4 and ETE");
MODULE_LICENSE("GPL");
