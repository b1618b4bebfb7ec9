// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeping the trace of a sysfs session through a panic.
 *
 * Firmware reserves two regions for a sink. A panic stops the sink and leaves its
 * newest trace in one, and a record of it in the other. The next kernel, or a
 * crash kernel, offers that trace as /dev/crash_<sink>.
 */
#include <linux/crc32.h>
#include <linux/fs.h>
#include <linux/io.h>
#include <linux/miscdevice.h>
#include <linux/of_address.h>
#include <linux/panic_notifier.h>
#include <linux/slab.h>
#include <linux/utsname.h>

#include "core.h"

#define RECORD_VERSION	0x10000
#define RECORD_WRAPPED	BIT(0)

/*
 * Mainline's layout, which firmware may also write after a watchdog's reset. It is
 * meant for a TMC's registers: @words is RSZ, and the pointers count from @base.
 */
struct record {
	u32 crc;
	u32 trace_crc;
	u32 version;
	u32 valid;
	u32 words;
	u32 status;
	u32 unused[4];
	u64 oldest;
	u64 end;
	u64 base;
	u64 region;
	u64 reserved[3];
};

/* Ours, behind the record: what a decoder needs that the next boot cannot tell it. */
struct notes {
	u32 crc;
	char text[3072];
};

struct cs_crash {
	struct cs_device *sink;
	struct cs_region trace;
	struct cs_region metadata;
	struct notifier_block notifier;

	/* Copies of what the last kernel left, so that a new session spoils nothing. */
	u8 *data;
	size_t size;
	char *notes;
	char name[32];
	struct miscdevice misc;
};

static u32 record_crc(const struct record *record)
{
	return crc32_le(0, (const u8 *)&record->trace_crc, sizeof(*record) - sizeof(record->crc));
}

static struct notes *notes_of(const struct cs_crash *crash)
{
	return crash->metadata.data + sizeof(struct record);
}

/* The notes count only together with the record that they were written for. */
static u32 notes_crc(const struct cs_crash *crash)
{
	const struct record *record = crash->metadata.data;

	return crc32_le(record->crc, notes_of(crash)->text, sizeof(notes_of(crash)->text));
}

static void write_notes(struct cs_crash *crash)
{
	struct notes *notes = notes_of(crash);
	struct cs_device *cs;
	size_t length;

	length = scnprintf(notes->text, sizeof(notes->text), "kernel %s %s\npanic %#lx",
			   init_utsname()->release, init_utsname()->version, (unsigned long)panic);
	cs_for_each_device(cs)
		if (cs->manual->route && cs_route_sink(cs->manual->route) == crash->sink)
			length += scnprintf(notes->text + length, sizeof(notes->text) - length,
					    "\nsource %s %#x", dev_name(&cs->dev), cs->trace_id);
	notes->crc = notes_crc(crash);
}

/* The other CPUs have stopped, so nothing is locked. */
static int on_panic(struct notifier_block *notifier, unsigned long action, void *message)
{
	struct cs_crash *crash = container_of(notifier, struct cs_crash, notifier);
	struct record record = { .version = RECORD_VERSION, .valid = true };
	struct cs_manual *manual = crash->sink->manual;

	if (!manual->nr_sources)
		return NOTIFY_DONE;
	if (!manual->reading && !manual->suspended)
		cs_manual_pause(crash->sink);
	if (manual->error)
		return NOTIFY_DONE;

	if (manual->span.buffer->data == crash->trace.data) {
		record.words = manual->span.size / 4;
		record.end = manual->span.end;
		record.oldest = manual->span.wrapped ? record.end : 0;
		record.status = manual->span.wrapped ? RECORD_WRAPPED : 0;
	} else {
		record.end = cs_trace_copy_newest(crash->trace.data, crash->trace.size,
						  &manual->trace);
		record.words = record.end / 4;
	}
	record.region = crash->trace.start;
	record.trace_crc = crc32_le(0, crash->trace.data, record.words * 4UL);
	record.crc = record_crc(&record);
	memcpy(crash->metadata.data, &record, sizeof(record));
	write_notes(crash);
	/* It is all in memory before anything resets the machine. */
	wmb();
	return NOTIFY_OK;
}

/* Only one boot needs to be told of a panic, once somebody traces again. */
void cs_crash_forget(struct cs_device *sink)
{
	if (sink->manual->crash)
		memset(sink->manual->crash->metadata.data, 0, sizeof(struct record));
}

const struct cs_region *cs_crash_region(const struct cs_device *sink)
{
	return sink->manual->crash ? &sink->manual->crash->trace : NULL;
}
EXPORT_SYMBOL_GPL(cs_crash_region);

static void recover(struct cs_crash *crash)
{
	const struct record *record = crash->metadata.data;
	u64 size = record->words * 4ULL, oldest = record->oldest - record->base;
	u64 length = record->status & RECORD_WRAPPED ? size : record->end - record->oldest;
	struct cs_trace trace = { .data = { crash->trace.data + oldest, crash->trace.data } };

	if (record->version != RECORD_VERSION || !record->valid)
		return;
	if (record->crc != record_crc(record) || record->region != crash->trace.start ||
	    size > crash->trace.size || oldest > size || length > size ||
	    record->trace_crc != crc32_le(0, crash->trace.data, size)) {
		cs_fail(crash->sink, 0,
			"the trace of the last panic is damaged; keep boot loaders off its memory-region");
		return;
	}
	crash->data = kvmalloc(length, GFP_KERNEL);
	if (!crash->data) {
		cs_fail(crash->sink, 0, "no memory for the trace of the last panic; free some and reload");
		return;
	}
	trace.size[0] = min(length, size - oldest);
	trace.size[1] = length - trace.size[0];
	crash->size = cs_trace_copy_newest(crash->data, length, &trace);
	if (record->status & RECORD_WRAPPED && length >= sizeof(cs_barrier))
		memcpy(crash->data, cs_barrier, sizeof(cs_barrier));
	if (notes_of(crash)->crc == notes_crc(crash))
		crash->notes = kstrndup(notes_of(crash)->text, sizeof(notes_of(crash)->text) - 1,
					GFP_KERNEL);
}

static int map_region(struct cs_device *sink, const char *name, struct cs_region *region)
{
	struct device_node *own = dev_of_node(sink->dev.parent), *node;
	struct resource resource;
	bool usable;

	node = of_parse_phandle(own, "memory-region",
				of_property_match_string(own, "memory-region-names", name));
	usable = node && of_property_read_bool(node, "no-map") &&
		 !of_address_to_resource(node, 0, &resource) && PAGE_ALIGNED(resource.start) &&
		 resource_size(&resource) >= PAGE_SIZE && resource_size(&resource) <= U32_MAX &&
		 region_intersects(resource.start, resource_size(&resource), IORESOURCE_SYSTEM_RAM,
				   IORES_DESC_NONE) == REGION_DISJOINT;
	of_node_put(node);
	if (usable) {
		region->start = resource.start;
		region->size = resource_size(&resource) & PAGE_MASK;
		region->data = memremap(region->start, region->size, MEMREMAP_WC);
	}
	if (!region->data)
		return cs_fail(sink, -EINVAL,
			       "no trace will outlive a panic; give it a memory-region named %s, with no-map and a reg of whole pages",
			       name);
	return 0;
}

void cs_crash_free(struct cs_crash *crash)
{
	if (!crash)
		return;
	if (crash->trace.data)
		memunmap(crash->trace.data);
	if (crash->metadata.data)
		memunmap(crash->metadata.data);
	kvfree(crash->data);
	kfree(crash->notes);
	kfree(crash);
}

/* Before the sink appears. It works even if this fails. */
void cs_crash_read(struct cs_device *sink)
{
	struct cs_crash *crash;

	if (!sink->ops->sink || !device_property_present(sink->dev.parent, "memory-region"))
		return;
	crash = kzalloc(sizeof(*crash), GFP_KERNEL);
	if (!crash || map_region(sink, "tracedata", &crash->trace) ||
	    map_region(sink, "metadata", &crash->metadata)) {
		cs_crash_free(crash);
		return;
	}
	crash->sink = sink;
	recover(crash);
	sink->manual->crash = crash;
}

static struct cs_crash *crash_of(struct file *file)
{
	return container_of(file->private_data, struct cs_crash, misc);
}

static int crash_open(struct inode *inode, struct file *file)
{
	get_device(&crash_of(file)->sink->dev);
	return 0;
}

static ssize_t crash_read(struct file *file, char __user *to, size_t count, loff_t *position)
{
	return simple_read_from_buffer(to, count, position, crash_of(file)->data,
				       crash_of(file)->size);
}

static int crash_release(struct inode *inode, struct file *file)
{
	put_device(&crash_of(file)->sink->dev);
	return 0;
}

static const struct file_operations crash_fops = {
	.owner = THIS_MODULE,
	.open = crash_open,
	.read = crash_read,
	.llseek = default_llseek,
	.release = crash_release,
};

void cs_crash_add(struct cs_device *sink)
{
	struct cs_crash *crash = sink->manual->crash;

	if (!crash)
		return;
	/* Whatever ran before this would push the cause of the panic out of the sink. */
	crash->notifier = (struct notifier_block){ .notifier_call = on_panic, .priority = INT_MAX };
	atomic_notifier_chain_register(&panic_notifier_list, &crash->notifier);
	if (!crash->data)
		return;

	snprintf(crash->name, sizeof(crash->name), "crash_%s", dev_name(&sink->dev));
	crash->misc = (struct miscdevice){
		.name = crash->name, .minor = MISC_DYNAMIC_MINOR, .fops = &crash_fops,
	};
	if (misc_register(&crash->misc)) {
		cs_fail(sink, 0, "cannot make /dev/%s; reload the driver", crash->name);
		crash->misc.fops = NULL;
		return;
	}
	pr_notice("/dev/%s holds %zu bytes of trace from before a panic\n", crash->name,
		  crash->size);
}

void cs_crash_remove(struct cs_device *sink)
{
	struct cs_crash *crash = sink->manual->crash;

	if (!crash)
		return;
	atomic_notifier_chain_unregister(&panic_notifier_list, &crash->notifier);
	if (crash->misc.fops)
		misc_deregister(&crash->misc);
}

static ssize_t crash_info_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", to_cs_device(dev)->manual->crash->notes);
}
static DEVICE_ATTR_ADMIN_RO(crash_info);

static umode_t crash_is_visible(struct kobject *kobj, struct attribute *attr, int index)
{
	const struct cs_crash *crash = to_cs_device(kobj_to_dev(kobj))->manual->crash;

	return crash && crash->notes ? attr->mode : 0;
}

static struct attribute *crash_attrs[] = { &dev_attr_crash_info.attr, NULL };

const struct attribute_group cs_crash_group = {
	.attrs = crash_attrs,
	.is_visible = crash_is_visible,
};
