// SPDX-License-Identifier: GPL-2.0-only
/* The coresight bus, and the life of a device on it. */
#include <linux/property.h>
#include <linux/slab.h>
#include <cstrace/regs.h>

#include "core.h"

struct mutex cs_mutex = __MUTEX_INITIALIZER(cs_mutex);
EXPORT_SYMBOL_GPL(cs_mutex);

LIST_HEAD(cs_devices);

/* Keeps a name from being reused until its last holder has left sysfs and /dev. */
static DEFINE_MUTEX(naming_mutex);

static struct attribute *cs_bus_attrs[] = {
	&bus_attr_last_error.attr, &bus_attr_error_count.attr, &bus_attr_trial.attr, NULL
};
ATTRIBUTE_GROUPS(cs_bus);

CS_BUS_CONST struct bus_type cs_bus = {
	.name = "coresight",
	.bus_groups = cs_bus_groups,
};

static void cs_device_release(struct device *dev)
{
	struct cs_device *cs = to_cs_device(dev);

	if (cs->manual)
		cs_crash_free(cs->manual->crash);
	kfree(cs->manual);
	kfree(cs);
}

#define DEVICE_TYPE(role) { .name = role, .groups = cs_common_groups, .release = cs_device_release }

/* udev sees the name as DEVTYPE. */
static const struct device_type source_type = DEVICE_TYPE("source");
static const struct device_type link_type = DEVICE_TYPE("link");
static const struct device_type sink_type = DEVICE_TYPE("sink");
static const struct device_type linksink_type = DEVICE_TYPE("linksink");
static const struct device_type helper_type = DEVICE_TYPE("helper");

static const struct device_type *type_of(const struct cs_device *cs)
{
	if (cs->ops->source)
		return &source_type;
	if (cs->ops->sink || cs->ops->flush)
		return cs->capacity && cs->nr_out ? &linksink_type : &sink_type;
	return cs->nr_out ? &link_type : &helper_type;
}

struct cs_device *cs_device_alloc(struct device *parent, size_t size)
{
	struct cs_device *cs = kzalloc(size, GFP_KERNEL);

	if (!cs)
		return NULL;
	INIT_LIST_HEAD(&cs->node);
	cs->cpu = -1;
	cs->dev.bus = &cs_bus;
	cs->dev.type = &helper_type;
	cs->dev.parent = parent;
	device_initialize(&cs->dev);

	cs->manual = kzalloc(sizeof(*cs->manual), GFP_KERNEL);
	if (!cs->manual) {
		put_device(&cs->dev);
		return NULL;
	}
	return cs;
}

static struct cs_device *find_named(const char *name, int number)
{
	struct cs_device *cs;

	cs_for_each_device(cs)
		if (cs->number == number && !strcmp(cs->ops->name, name))
			return cs;
	return NULL;
}

/* A CPU's devices take its number. Others take the lowest that is free. */
static int choose_name(struct cs_device *cs)
{
	struct cs_device *twin;

	cs->number = max(cs->cpu, 0);
	while ((twin = find_named(cs->ops->name, cs->number))) {
		if (cs->cpu >= 0)
			return cs_fail(cs, -EEXIST,
				       "CPU %d already has %pfw; correct the cpu property of one",
				       cs->cpu, dev_fwnode(twin->dev.parent));
		cs->number++;
	}
	return dev_set_name(&cs->dev, "%s%d", cs->ops->name, cs->number);
}

/* A device that a debugger is using stays as it is. */
int cs_reset(struct cs_device *cs)
{
	int ret = cs_power_get(cs);

	if (ret)
		return ret;
	cs_unlock(cs);
	if (!cs_claim(cs)) {
		if (cs->ops->reset)
			cs->ops->reset(cs);
		cs_disclaim(cs);
	}
	cs_lock(cs);
	cs_power_put(cs);
	return 0;
}

static int join(struct cs_device *cs)
{
	int ret;

	mutex_lock(&cs_mutex);
	ret = (cs_core_claims(cs) ? cs_reset(cs) : 0) ?: cs_pmu_add_device(cs);
	if (!ret) {
		list_add_tail(&cs->node, &cs_devices);
		cs_graph_add(cs);
		cs_route_adopt(cs);
	}
	mutex_unlock(&cs_mutex);
	return ret;
}

int cs_register(struct cs_device *cs)
{
	int ret;

	cs->nr_in = min_t(unsigned int, cs->nr_in, CS_MAX_PORTS);
	cs->nr_out = min_t(unsigned int, cs->nr_out, CS_MAX_PORTS);
	cs->dev.type = type_of(cs);
	cs->dev.groups = cs->ops->groups;
	cs->trace_id = cs_fixed_trace_id(cs);
	cs_crash_read(cs);

	/* The list changes only under both mutexes. */
	mutex_lock(&naming_mutex);
	ret = choose_name(cs) ?: device_add(&cs->dev);
	if (ret)
		goto out;
	ret = cs_reader_add(cs);
	if (ret)
		goto out_del;
	ret = join(cs);
	if (!ret) {
		cs_crash_add(cs);
		goto out;
	}

	cs_reader_remove(cs);
out_del:
	device_del(&cs->dev);
out:
	mutex_unlock(&naming_mutex);
	return ret;
}
EXPORT_SYMBOL_GPL(cs_register);

/* The sink cannot go on without its translator, nor can a buffer that was mapped for that. */
static void evict_translated(struct cs_device *translator)
{
	struct cs_device *sink = translator->in[0].peer;
	struct cs_buffer *buffer;

	if (!sink)
		return;
	cs_route_evict(sink);
	buffer = sink->manual->span.buffer;
	if (buffer && buffer->dev == translator->dev.parent)
		cs_manual_discard(sink);
}

void cs_unregister(struct cs_device *cs)
{
	mutex_lock(&naming_mutex);
	if (cs_registered(cs)) {
		mutex_lock(&cs_mutex);
		if (cs->ops->translator)
			evict_translated(cs);
		cs_route_evict(cs);
		cs_manual_discard(cs);
		cs_pmu_remove_device(cs);
		cs_graph_remove(cs);
		list_del_init(&cs->node);
		mutex_unlock(&cs_mutex);

		/* These wait for file operations, which take cs_mutex. */
		cs_reader_remove(cs);
		cs_crash_remove(cs);
		device_del(&cs->dev);
	}
	mutex_unlock(&naming_mutex);
}
EXPORT_SYMBOL_GPL(cs_unregister);
