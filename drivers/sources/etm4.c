// SPDX-License-Identifier: GPL-2.0-only
/* The ETMv4 and ETE driver: probing, and sysfs sessions. */
#include <linux/mod_devicetable.h>

#include "etm4.h"

#define MAY_USE_SYSTEM_REGISTERS 1UL

static int etm4_enable(struct cs_device *cs)
{
	int ret = cs_on_its_cpu(cs, cs_unit_own, NULL);

	to_etm4(cs)->owned = !ret;
	return cs_explain_unit(cs, ret);
}

static int do_disown(struct cs_device *cs, void *unused)
{
	etm4_disown(to_etm4(cs));
	return 0;
}

static void etm4_disable(struct cs_device *cs)
{
	cs_on_its_cpu(cs, do_disown, NULL);
	to_etm4(cs)->owned = false;
}

static int etm4_start_manual(struct cs_device *cs, const struct cs_request *request)
{
	struct cs_program *program = etm4_compile_settings(to_etm4(cs), request);

	return PTR_ERR_OR_ZERO(program) ?: cs_explain_unit(cs, cs_unit_start_program(cs, program));
}

/* As in mainline, the files then show where the counters and single-shot controls got to. */
static int do_stop(struct cs_device *cs, void *unused)
{
	struct etm4 *etm = to_etm4(cs);
	struct etm4_image *image = &etm->settings.image;
	int ret = cs_unit_stop(cs);
	unsigned int i;

	if (ret)
		return ret;
	etm4_fetch_state(cs);
	for (i = 0; i < etm->caps.counters; i++)
		if (REG(image, TRCCNTCTLR(i)))
			REG(image, TRCCNTVR(i)) = REG(&etm->shadow, TRCCNTVR(i));
	for (i = 0; i < etm->caps.single_shots; i++)
		REG(image, TRCSSCSR(i)) = REG(&etm->shadow, TRCSSCSR(i));
	return 0;
}

static void etm4_stop_manual(struct cs_device *cs)
{
	cs_explain_unit(cs, cs_on_its_cpu(cs, do_stop, NULL));
}

static int do_peek(struct cs_device *cs, void *arg)
{
	struct etm4 *etm = to_etm4(cs);
	u32 *value = arg;

	if (!etm->unit.awake)
		return -ENXIO;
	/* Reading TRCPDSR would hide a power-down from the next start. */
	if (etm->owned)
		cs_unit_ready(cs->unit);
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
	return cs_explain_unit(cs, cs_on_its_cpu(cs, do_peek, value));
}

static const struct cs_source_ops etm4_source_ops = {
	.compile = etm4_compile,
	.load = etm4_load,
	.save = etm4_save,
	.start = cs_unit_start,
	.stop = cs_unit_stop,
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

int etm4_discover(struct cs_device *cs, bool first)
{
	struct etm4 *etm = to_etm4(cs);
	int ret = cs_power_get(cs);

	if (ret)
		return ret;
	local_irq_disable();
	ret = etm4_identify(etm);
	if (!ret) {
		etm4_default_image(etm, &etm->shadow);
		REG(&etm->shadow, TRCTRACEIDR) = 1;
		etm->unit.awake = true;
		/* Stops whatever a boot loader or an earlier kernel left running. */
		if (first)
			cs_unit_own(cs, NULL);
		etm4_disown(etm);
	}
	local_irq_enable();
	cs_power_put(cs);
	if (ret) {
		explain_identity(etm, ret);
		return ret;
	}
	cs->ops = etm->caps.ete ? &ete_ops : &etm4_ops;
	/* An ETE's second output leads to its CPU's trace buffer. */
	cs->nr_out = 1 + etm->caps.ete;
	etm4_reset_settings(etm);
	cs->nr_comparators = etm->caps.comparators;
	return cs_register(cs);
}

static int etm4_probe(struct cs_device *cs)
{
	if (!cs->base && cs->variant != MAY_USE_SYSTEM_REGISTERS)
		return cs_fail(cs, -EINVAL, "it has no reg property; add one");
	cs->cpu = cs_described_cpu(cs);
	if (cs->cpu < 0)
		return cs->cpu;
	cs_unit_init(&to_etm4(cs)->unit, cs, &etm4_unit_ops);
	return cs_follow_cpu(&to_etm4(cs)->unit);
}

static void etm4_remove(struct cs_device *cs)
{
	cs_unfollow_cpu(&to_etm4(cs)->unit);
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
module_cs_driver(etm4_driver);

MODULE_DESCRIPTION("CoreSight trace: ETMv4 and ETE");
MODULE_LICENSE("GPL");
