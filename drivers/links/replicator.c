// SPDX-License-Identifier: GPL-2.0-only
/* Replicators, which copy their input to each output. A static one has no registers. */
#include <linux/mod_devicetable.h>
#include <cstrace/regs.h>

#define NR_OUTPUTS	2
/* Bit k set drops IDs 16k to 16k + 15 on that output. */
#define IDFILTER(n)	(4 * (n))

/* An open output that nothing reads stalls the other, so idle ones are shut. */
static void replicator_connect(struct cs_device *cs)
{
	unsigned int i;

	for (i = 0; i < NR_OUTPUTS; i++)
		cs_write(cs, IDFILTER(i), cs->out[i].groups ^ U8_MAX);
}

static struct attribute *mgmt_attrs[] = {
	CS_REG_ATTR(idfilter0, IDFILTER(0)),
	CS_REG_ATTR(idfilter1, IDFILTER(1)),
	NULL
};

static const struct attribute_group mgmt_group = { .name = "mgmt", .attrs = mgmt_attrs };
__ATTRIBUTE_GROUPS(mgmt);

static const struct cs_device_ops static_ops = { .name = "replicator" };

static const struct cs_device_ops dynamic_ops = {
	.name = "replicator",
	.groups = mgmt_groups,
	.reset = replicator_connect,
	.connect = replicator_connect,
};

static int replicator_probe(struct cs_device *cs)
{
	cs->ops = cs->base ? &dynamic_ops : &static_ops;
	cs->nr_in = 1;
	cs->nr_out = cs->base ? NR_OUTPUTS : cs_described_ports(cs, true);
	return cs_register(cs);
}

static const struct amba_id replicator_ids[] = { CS_ARM_PART(0x909), CS_ARM_PART(0x9ec), {} };
MODULE_DEVICE_TABLE(amba, replicator_ids);

static const struct of_device_id replicator_of_ids[] = {
	{ .compatible = "arm,coresight-static-replicator" },
	{ .compatible = "arm,coresight-dynamic-replicator" },
	{ .compatible = "arm,coresight-replicator" },
	{}
};
MODULE_DEVICE_TABLE(of, replicator_of_ids);

static const struct acpi_device_id replicator_acpi_ids[] = { { "ARMHC985" }, { "ARMHC98D" }, {} };
MODULE_DEVICE_TABLE(acpi, replicator_acpi_ids);

static struct cs_driver replicator_driver = {
	.name = "coresight-replicator",
	.size = sizeof(struct cs_device),
	.amba_ids = replicator_ids,
	.of_ids = replicator_of_ids,
	.acpi_ids = replicator_acpi_ids,
	.probe = replicator_probe,
};
module_cs_driver(replicator_driver);

MODULE_DESCRIPTION("CoreSight trace: replicators");
MODULE_LICENSE("GPL");
