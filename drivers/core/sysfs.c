// SPDX-License-Identifier: GPL-2.0-only
/* The sysfs files that follow from a device's role, whatever its driver. */
#include <linux/property.h>
#include <cstrace/regs.h>

#include "core.h"

static ssize_t store_switch(struct device *dev, const char *buf, size_t size,
			    int (*set)(struct cs_device *cs, bool on))
{
	struct cs_device *cs = to_cs_device(dev);
	unsigned long value;
	int ret;

	if (kstrtoul(buf, 10, &value))
		return cs_fail(cs, -EINVAL, "that is no number; write 1 to enable or 0 to disable");
	mutex_lock(&cs_mutex);
	ret = cs_registered(cs) ? set(cs, value) : -ENODEV;
	mutex_unlock(&cs_mutex);
	return ret ?: size;
}

static int set_sink(struct cs_device *cs, bool on)
{
	cs->manual->marked = on;
	return 0;
}

static ssize_t enable_sink_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", to_cs_device(dev)->manual->marked);
}

static ssize_t enable_sink_store(struct device *dev, struct device_attribute *attr,
				 const char *buf, size_t size)
{
	return store_switch(dev, buf, size, set_sink);
}
static DEVICE_ATTR_RW(enable_sink);

static int set_source(struct cs_device *cs, bool on)
{
	if (on)
		return cs_manual_start(cs);
	cs_manual_stop(cs);
	return 0;
}

static ssize_t enable_source_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", !!READ_ONCE(to_cs_device(dev)->manual->route));
}

static ssize_t enable_source_store(struct device *dev, struct device_attribute *attr,
				   const char *buf, size_t size)
{
	return store_switch(dev, buf, size, set_source);
}
static DEVICE_ATTR_RW(enable_source);

static ssize_t cpu_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", to_cs_device(dev)->cpu);
}
static DEVICE_ATTR_RO(cpu);

static const char *label_of(struct device *dev)
{
	const char *label = NULL;

	device_property_read_string(dev->parent, "label", &label);
	return label;
}

static ssize_t label_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", label_of(dev));
}
static DEVICE_ATTR_RO(label);

static ssize_t in_use_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct cs_device *cs = to_cs_device(dev);
	ssize_t length;

	mutex_lock(&cs_mutex);
	length = sysfs_emit(buf, "%s\n", cs->owner ? cs->owner->name : "");
	mutex_unlock(&cs_mutex);
	return length;
}
static DEVICE_ATTR_RO(in_use);

static ssize_t nr_links_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	unsigned int count;

	mutex_lock(&cs_mutex);
	count = cs_graph_nr_links(to_cs_device(dev));
	mutex_unlock(&cs_mutex);
	return sysfs_emit(buf, "%u\n", count);
}
static DEVICE_ATTR_RO(nr_links);

static umode_t role_is_visible(struct kobject *kobj, struct attribute *attr, int index)
{
	struct cs_device *cs = to_cs_device(kobj_to_dev(kobj));

	if ((attr == &dev_attr_enable_sink.attr && !cs->ops->sink && !cs->ops->flush) ||
	    (attr == &dev_attr_enable_source.attr && !cs->ops->source) ||
	    (attr == &dev_attr_cpu.attr && cs->cpu < 0) ||
	    (attr == &dev_attr_label.attr && !label_of(&cs->dev)))
		return 0;
	return attr->mode;
}

static struct attribute *role_attrs[] = {
	&dev_attr_enable_sink.attr,
	&dev_attr_enable_source.attr,
	&dev_attr_cpu.attr,
	&dev_attr_label.attr,
	&dev_attr_in_use.attr,
	NULL
};

static const struct attribute_group role_group = {
	.attrs = role_attrs,
	.is_visible = role_is_visible,
};

static struct attribute *connections_attrs[] = { &dev_attr_nr_links.attr, NULL };

static const struct attribute_group connections_group = {
	.name = "connections",
	.attrs = connections_attrs,
};

const struct attribute_group *cs_common_groups[] = {
	&role_group, &connections_group, &cs_crash_group, NULL
};

static ssize_t trigger_cntr_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%#x\n", to_cs_device(dev)->trigger_count);
}

static ssize_t trigger_cntr_store(struct device *dev, struct device_attribute *attr,
				  const char *buf, size_t size)
{
	struct cs_device *cs = to_cs_device(dev);

	if (kstrtou32(buf, 16, &cs->trigger_count))
		return cs_fail(cs, -EINVAL, "that is no count; write 32 bits in hexadecimal");
	return size;
}

struct device_attribute cs_trigger_cntr_attr = __ATTR_RW(trigger_cntr);
EXPORT_SYMBOL_GPL(cs_trigger_cntr_attr);

static int peek(struct cs_device *cs, unsigned int offset, u32 *value)
{
	if (cs->ops->peek)
		return cs->ops->peek(cs, offset, value);
	*value = cs_read(cs, offset);
	return 0;
}

ssize_t cs_reg_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct cs_reg_attr *reg = container_of(attr, struct cs_reg_attr, attr);
	struct cs_device *cs = to_cs_device(dev);
	u32 low, high = 0;
	int ret;

	mutex_lock(&cs_mutex);
	ret = cs_power_get(cs);
	if (!ret) {
		ret = peek(cs, reg->low, &low);
		if (!ret && reg->high)
			ret = peek(cs, reg->high, &high);
		cs_power_put(cs);
	}
	mutex_unlock(&cs_mutex);
	return ret ?: sysfs_emit(buf, "0x%llx\n", (u64)high << 32 | low);
}
EXPORT_SYMBOL_GPL(cs_reg_show);
