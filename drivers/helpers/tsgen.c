// SPDX-License-Identifier: GPL-2.0-only
/*
 * The timestamp generator. Timestamps are zero until it runs, and perf discards
 * timed trace that has none, so it runs while any session is open.
 */
#include <linux/of.h>
#include <cstrace/regs.h>

#define CNTCR		0x000
#define CNTCV_LOW	0x008
#define CNTCV_HIGH	0x00c

#define CNTCR_ENABLE	BIT(0)

struct tsgen {
	struct cs_device cs;
	u32 found;
};

static struct tsgen *to_tsgen(struct cs_device *cs)
{
	return container_of(cs, struct tsgen, cs);
}

static int tsgen_enable(struct cs_device *cs)
{
	to_tsgen(cs)->found = cs_read(cs, CNTCR);
	cs_write(cs, CNTCR, to_tsgen(cs)->found | CNTCR_ENABLE);
	if (!(cs_read(cs, CNTCR) & CNTCR_ENABLE))
		return cs_fail(cs, -EIO, "it does not start; have firmware start it, or use --per-thread");
	return 0;
}

/* If firmware or a debugger started it, it goes on running. */
static void tsgen_disable(struct cs_device *cs)
{
	cs_write(cs, CNTCR, to_tsgen(cs)->found);
}

static struct attribute *mgmt_attrs[] = {
	CS_REG_ATTR(cntcr, CNTCR),
	CS_REG64_ATTR(cntcv, CNTCV_LOW, CNTCV_HIGH),
	NULL
};

static const struct attribute_group mgmt_group = { .name = "mgmt", .attrs = mgmt_attrs };
__ATTRIBUTE_GROUPS(mgmt);

static const struct cs_device_ops tsgen_ops = {
	.name = "tsgen",
	.groups = mgmt_groups,
	.enable = tsgen_enable,
	.disable = tsgen_disable,
	.shared = true,
};

/* The same part often drives the system counter, which is not ours to touch. */
static int tsgen_probe(struct cs_device *cs)
{
	if (!of_device_is_compatible(dev_of_node(cs->dev.parent), "arm,coresight-tsgen"))
		return -ENODEV;
	cs->ops = &tsgen_ops;
	return cs_register(cs);
}

static const struct amba_id tsgen_ids[] = { CS_ARM_PART(0x101), {} };
MODULE_DEVICE_TABLE(amba, tsgen_ids);

static const struct of_device_id tsgen_of_ids[] = { { .compatible = "arm,coresight-tsgen" }, {} };
MODULE_DEVICE_TABLE(of, tsgen_of_ids);

static struct cs_driver tsgen_driver = {
	.name = "coresight-tsgen",
	.size = sizeof(struct tsgen),
	.amba_ids = tsgen_ids,
	.of_ids = tsgen_of_ids,
	.needs_registers = true,
	.probe = tsgen_probe,
};
module_cs_driver(tsgen_driver);

MODULE_DESCRIPTION("CoreSight trace: timestamp generator");
MODULE_LICENSE("GPL");
