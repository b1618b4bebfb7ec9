// SPDX-License-Identifier: GPL-2.0-only
/*
 * The driver of ETMv3.2 to 3.5 and of PTMs: probing, and sysfs sessions.
 *
 * A remote unit traces a core that Linux does not run. It is not touched before its first
 * use, so a wrong description of its power cannot hang the boot.
 */
#include <linux/property.h>

#include "etm3.h"

#define REMOTE 1UL

static int explain(struct cs_device *cs, int error)
{
	if (error == -EHOSTDOWN)
		return cs_fail(cs, error,
			       "it says that it has no power; check its power-domains and its clocks");
	if (error == -ENODEV)
		return cs_fail(cs, error,
			       "ETMIDR reads %#x, which is no ETMv3.2 to 3.5 and no PTM; check its reg and its clocks",
			       to_etm3(cs)->idr);
	return cs_explain_unit(cs, error);
}

/* Identifies a remote unit, the first time that it is needed. Under cs_mutex. */
int etm3_know(struct etm3 *etm)
{
	int ret;

	if (etm->nr_offsets)
		return 0;
	ret = cs_power_get(&etm->cs);
	if (ret)
		return ret;
	ret = etm3_identify(etm);
	cs_power_put(&etm->cs);
	return explain(&etm->cs, ret);
}

static int do_disown(struct cs_device *cs, void *unused)
{
	to_etm3(cs)->loaded = 0;
	cs_unit_disown(cs->unit);
	return 0;
}

static int etm3_enable(struct cs_device *cs)
{
	return etm3_know(to_etm3(cs)) ?: explain(cs, cs_on_its_cpu(cs, cs_unit_own, NULL));
}

static void etm3_disable(struct cs_device *cs)
{
	cs_on_its_cpu(cs, do_disown, NULL);
}

static int etm3_start_manual(struct cs_device *cs, const struct cs_request *request)
{
	struct cs_program *program = etm3_compile_settings(to_etm3(cs), request);

	return PTR_ERR_OR_ZERO(program) ?: explain(cs, cs_unit_start_program(cs, program));
}

/* As in mainline, the files then show where the counters and the sequencer got to. */
static int do_stop(struct cs_device *cs, void *unused)
{
	struct etm3 *etm = to_etm3(cs);
	int ret = cs_unit_stop(cs);
	unsigned int i;

	for (i = etm->nr_settings; !ret && i < etm->nr_offsets; i++)
		if (etm->offsets[i] != ETMSR)
			REG(&etm->settings.image, etm->offsets[i]) = etm3_fetch(etm, etm->offsets[i]);
	return ret;
}

static void etm3_stop_manual(struct cs_device *cs)
{
	explain(cs, cs_on_its_cpu(cs, do_stop, NULL));
}

/* A unit that no session holds may be locked or off, so its shadow answers for it. */
static int do_peek(struct cs_device *cs, void *arg)
{
	struct etm3 *etm = to_etm3(cs);
	u32 *value = arg, offset = *value;

	*value = etm3_fetch(etm, offset);
	if (offset == ETMSR && !etm->unit.running)
		*value |= SR_PROGRAM;
	return 0;
}

static int etm3_peek(struct cs_device *cs, unsigned int offset, u32 *value)
{
	struct etm3 *etm = to_etm3(cs);
	int ret = etm3_know(etm);

	if (ret)
		return ret;
	switch (offset) {
	case ETMIDR:
		*value = etm->idr;
		return 0;
	case ETMCCR:
		*value = etm->ccr;
		return 0;
	case ETMCCER:
		*value = etm->ccer;
		return 0;
	case ETMSCR:
		*value = etm->scr;
		return 0;
	case ETMTRACEIDR:
		*value = cs->trace_id;
		return 0;
	case ETMCR:
		*value = REG(&etm->shadow, ETMCR) | etm->port | (etm->unit.running ? 0 : CR_PROGRAM) |
			 (etm->unit.claimed ? 0 : CR_POWER_DOWN);
		return 0;
	case ETMTSSCR ... ETMTECR1:
		*value = REG(&etm->shadow, offset);
		return 0;
	default:
		*value = offset;
		return cs_on_its_cpu(cs, do_peek, value);
	}
}

static const struct cs_source_ops etm3_source_ops = {
	.compile = etm3_compile,
	.load = etm3_load,
	.save = etm3_save,
	.start = cs_unit_start,
	.stop = cs_unit_stop,
	.start_manual = etm3_start_manual,
	.stop_manual = etm3_stop_manual,
};

#define UNIT_OPS(kind) {		\
	.name = kind,			\
	.groups = etm3_groups,		\
	.enable = etm3_enable,		\
	.disable = etm3_disable,	\
	.peek = etm3_peek,		\
	.source = &etm3_source_ops,	\
	.hands_off = true,		\
}

static const struct cs_device_ops etm3_ops = UNIT_OPS("etm"), remote_ops = UNIT_OPS("remote_etm");

int etm3_discover(struct cs_device *cs, bool first)
{
	struct etm3 *etm = to_etm3(cs);
	int ret = cs_power_get(cs);

	if (ret)
		return ret;
	local_irq_disable();
	ret = etm3_identify(etm);
	/* Stops whatever a boot loader or an earlier kernel left running. */
	if (!ret && first && !cs_unit_own(cs, NULL))
		cs_unit_disown(cs->unit);
	local_irq_enable();
	cs_power_put(cs);
	if (ret)
		return explain(cs, ret);
	/* Beside start and stop filters, one range is needed to leave out the kernel. */
	if (etm->caps.comparators && etm->caps.start_stop)
		cs->nr_comparators = etm->caps.comparators - 2;
	return cs_register(cs);
}

static int etm3_probe(struct cs_device *cs)
{
	bool coprocessor = device_property_read_bool(cs->dev.parent, "arm,cp14");
	struct etm3 *etm = to_etm3(cs);

	if (coprocessor && (cs->variant == REMOTE || !IS_ENABLED(CONFIG_ARM)))
		return cs_fail(cs, -EINVAL,
			       "only its own core, in a 32-bit kernel, reaches its coprocessor; remove arm,cp14");
	if (!coprocessor && !cs->base)
		return cs_fail(cs, -EINVAL, "it has no reg property; add one");
	if (coprocessor)
		cs->base = NULL;
	cs->nr_out = 1;
	cs->ops = cs->variant == REMOTE ? &remote_ops : &etm3_ops;
	cs_unit_init(&etm->unit, cs, &etm3_unit_ops);
	etm3_default_image(&etm->settings.image);
	if (cs->variant == REMOTE)
		return cs_register(cs);

	cs->cpu = cs_described_cpu(cs);
	if (cs->cpu < 0)
		return cs->cpu;
	return cs_follow_cpu(&etm->unit);
}

static void etm3_remove(struct cs_device *cs)
{
	if (cs->variant != REMOTE)
		cs_unfollow_cpu(&to_etm3(cs)->unit);
}

static const struct amba_id etm3_ids[] = {
	CS_ARM_PART(0x920),	/* ETM11 */
	CS_ARM_PART(0x921),	/* Cortex-A8 */
	CS_ARM_PART(0x930),	/* Cortex-R4 */
	CS_ARM_PART(0x931),	/* Cortex-R5 */
	CS_ARM_PART(0x950),	/* Cortex-A9 */
	CS_ARM_PART(0x955),	/* Cortex-A5 */
	CS_ARM_PART(0x956),	/* Cortex-A7 */
	CS_ARM_PART(0x95f),	/* Cortex-A15 */
	{ .id = 0xb006f, .mask = 0xfffff },	/* Krait */
	{}
};
MODULE_DEVICE_TABLE(amba, etm3_ids);

static const struct of_device_id etm3_of_ids[] = {
	{ .compatible = "arm,coresight-etm3x" },
	{ .compatible = "cstrace,remote-etm3x", .data = (void *)REMOTE },
	{}
};
MODULE_DEVICE_TABLE(of, etm3_of_ids);

static struct cs_driver etm3_driver = {
	.name = "coresight-etm3x",
	.size = sizeof(struct etm3),
	.amba_ids = etm3_ids,
	.of_ids = etm3_of_ids,
	.probe = etm3_probe,
	.remove = etm3_remove,
};
module_cs_driver(etm3_driver);

MODULE_DESCRIPTION("CoreSight trace: ETMv3, PTM and ETM11");
MODULE_LICENSE("GPL");
