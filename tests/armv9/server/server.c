// SPDX-License-Identifier: GPL-2.0-only
/* Sources and sinks without hardware, which stand for the cores that the board lacks. */
#include <linux/property.h>
#include <cstrace/source.h>

static int start(struct cs_device *cs, const struct cs_request *request)
{
	return 0;
}

static void stop(struct cs_device *cs)
{
}

static int flush(struct cs_device *cs)
{
	return 0;
}

static ssize_t id_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", to_cs_device(dev)->trace_id);
}
static DEVICE_ATTR_RO(id);

static struct attribute *source_attrs[] = { &dev_attr_id.attr, NULL };
ATTRIBUTE_GROUPS(source);

static const struct cs_source_ops source = { .start_manual = start, .stop_manual = stop };
static const struct cs_device_ops source_ops = {
	.name = "core", .groups = source_groups, .source = &source,
};

static const struct cs_device_ops own_ops = { .name = "own", .flush = flush };
static const struct cs_device_ops shared_ops = { .name = "shared", .flush = flush };

static int probe(struct cs_device *cs)
{
	cs->ops = (const struct cs_device_ops *)cs->variant;
	cs->nr_in = cs_described_ports(cs, false);
	cs->nr_out = cs_described_ports(cs, true);
	if (cs->ops->source)
		cs->cpu = cs_described_cpu(cs);
	return cs_register(cs);
}

static const struct of_device_id ids[] = {
	{ .compatible = "test,core", .data = &source_ops },
	{ .compatible = "test,own-sink", .data = &own_ops },
	{ .compatible = "test,shared-sink", .data = &shared_ops },
	{}
};

static struct cs_driver server_driver = {
	.name = "server",
	.size = sizeof(struct cs_device),
	.of_ids = ids,
	.probe = probe,
};
module_cs_driver(server_driver);

MODULE_DESCRIPTION("The trace devices of a large server, for tests");
MODULE_LICENSE("GPL");
