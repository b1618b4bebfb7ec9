// SPDX-License-Identifier: GPL-2.0-only
/* Funnels, which merge their inputs. A static one has no registers and passes them all. */
#include <linux/mod_devicetable.h>
#include <cstrace/regs.h>

#define FUNNEL_CTRL		0x000
#define FUNNEL_PRIORITY		0x004

#define FUNNEL_CTRL_HOLD	GENMASK(11, 8)
#define FUNNEL_DEVID_INPUTS	GENMASK(3, 0)
#define FUNNEL_MAX_INPUTS	8

/* Each change of input costs an ID byte in the sink, so stay on one for 8 transfers. */
#define FUNNEL_IDLE		FIELD_PREP(FUNNEL_CTRL_HOLD, 7)

struct funnel {
	struct cs_device cs;
	u32 priority;
};

static struct funnel *to_funnel(struct cs_device *cs)
{
	return container_of(cs, struct funnel, cs);
}

static void funnel_connect(struct cs_device *cs)
{
	u32 control = FUNNEL_IDLE;
	unsigned int i;

	for (i = 0; i < cs->nr_in; i++)
		if (cs_port_used(&cs->in[i]))
			control |= BIT(i);
	cs_write(cs, FUNNEL_CTRL, control);
}

/* The priority may change only while every input is off. */
static int funnel_enable(struct cs_device *cs)
{
	cs_write(cs, FUNNEL_CTRL, FUNNEL_IDLE);
	cs_write(cs, FUNNEL_PRIORITY, to_funnel(cs)->priority);
	return 0;
}

static ssize_t priority_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%#x\n", to_funnel(to_cs_device(dev))->priority);
}

static ssize_t priority_store(struct device *dev, struct device_attribute *attr,
			      const char *buf, size_t size)
{
	struct cs_device *cs = to_cs_device(dev);
	u32 value;

	if (kstrtou32(buf, 16, &value) || value >= BIT(3 * FUNNEL_MAX_INPUTS))
		return cs_fail(cs, -EINVAL,
			       "that is no priority; write 3 bits for each input, in hexadecimal");
	to_funnel(cs)->priority = value;
	return size;
}
static DEVICE_ATTR_RW(priority);

static struct attribute *funnel_attrs[] = {
	&dev_attr_priority.attr,
	CS_REG_ATTR(funnel_ctrl, FUNNEL_CTRL),
	NULL
};
ATTRIBUTE_GROUPS(funnel);

static const struct cs_device_ops static_ops = { .name = "funnel" };

static const struct cs_device_ops dynamic_ops = {
	.name = "funnel",
	.groups = funnel_groups,
	.reset = funnel_connect,
	.enable = funnel_enable,
	.connect = funnel_connect,
};

static int funnel_probe(struct cs_device *cs)
{
	cs->ops = cs->base ? &dynamic_ops : &static_ops;
	cs->nr_out = 1;
	if (cs->base)
		cs->nr_in = min_t(u32, FIELD_GET(FUNNEL_DEVID_INPUTS, cs_read(cs, CS_DEVID)),
				  FUNNEL_MAX_INPUTS) ?: FUNNEL_MAX_INPUTS;
	else
		cs->nr_in = cs_described_ports(cs, false);
	return cs_register(cs);
}

static const struct amba_id funnel_ids[] = { CS_ARM_PART(0x908), CS_ARM_PART(0x9eb), {} };
MODULE_DEVICE_TABLE(amba, funnel_ids);

static const struct of_device_id funnel_of_ids[] = {
	{ .compatible = "arm,coresight-static-funnel" },
	{ .compatible = "arm,coresight-dynamic-funnel" },
	{}
};
MODULE_DEVICE_TABLE(of, funnel_of_ids);

static const struct acpi_device_id funnel_acpi_ids[] = { { "ARMHC9FE" }, { "ARMHC9FF" }, {} };
MODULE_DEVICE_TABLE(acpi, funnel_acpi_ids);

static struct cs_driver funnel_driver = {
	.name = "coresight-funnel",
	.size = sizeof(struct funnel),
	.amba_ids = funnel_ids,
	.of_ids = funnel_of_ids,
	.acpi_ids = funnel_acpi_ids,
	.probe = funnel_probe,
};
module_cs_driver(funnel_driver);

MODULE_DESCRIPTION("CoreSight trace: funnels");
MODULE_LICENSE("GPL");
