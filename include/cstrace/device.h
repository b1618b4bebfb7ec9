/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a driver and the core know of each other.
 *
 * A driver knows one device. The core knows the graph, the order of enabling,
 * power, claim tags and who owns what.
 */
#ifndef CSTRACE_DEVICE_H
#define CSTRACE_DEVICE_H

#include <linux/amba/bus.h>
#include <linux/bitmap.h>
#include <linux/device.h>
#include <linux/mod_devicetable.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/platform_device.h>

#define CS_NR_IDS	128
/* A replicator tells trace IDs apart only in groups of this many. */
#define CS_IDS_PER_GROUP 16
#define CS_MAX_PORTS	32

struct cs_device;
struct cs_owner;
struct cs_unit;

/* Guards the graph, ownership, and all settings made through sysfs. */
extern struct mutex cs_mutex;

/**
 * struct cs_port - one input or output of a device
 * @ids: the trace IDs that open routes send through it
 * @groups: the groups of IDs that it has carried since it was last idle; a source
 *	that has left may still have trace on the way
 * @remote: outputs only: the device that firmware says is at the other end
 * @remote_port: the input of @remote that it leads to
 * @peer: the device at the other end, once that has a driver
 */
struct cs_port {
	DECLARE_BITMAP(ids, CS_NR_IDS);
	u8 groups;
	struct fwnode_handle *remote;
	unsigned int remote_port;
	struct cs_device *peer;
};

/**
 * struct cs_device_ops - one kind of device
 * @name: its name in sysfs, without the number
 * @groups: its own sysfs files
 * @reset: stop whatever a boot loader or an earlier kernel left running
 * @enable: the first route through it is opening
 * @disable: the last one has closed
 * @connect: the IDs on its ports have changed
 * @peek: read a register for sysfs, where a plain read won't do
 * @flush: set if it sends trace off the chip: send all that is on the way to it
 * @helps: set if it is a helper: whether it has to run while @other does
 * @source: set if it makes trace
 * @sink: set if it can store trace
 * @translator: set if it translates the addresses of the sink on its input
 * @shared: every session needs it, though no trace goes through it
 * @hands_off: the core does not unlock or claim it, nor reset it when it appears
 *
 * All the hooks are optional, may sleep, and run under cs_mutex with the
 * device powered. The core unlocks and claims a device first, unless it
 * shares a CPU's power: only code on that CPU can know that it has any.
 */
struct cs_device_ops {
	const char *name;
	const struct attribute_group **groups;
	void (*reset)(struct cs_device *cs);
	int (*enable)(struct cs_device *cs);
	void (*disable)(struct cs_device *cs);
	void (*connect)(struct cs_device *cs);
	int (*peek)(struct cs_device *cs, unsigned int offset, u32 *value);
	int (*flush)(struct cs_device *cs);
	bool (*helps)(struct cs_device *cs, struct cs_device *other);
	const struct cs_source_ops *source;
	const struct cs_sink_ops *sink;
	const struct cs_translator_ops *translator;
	bool shared;
	bool hands_off;
};

/**
 * struct cs_device - a trace component; the first member of its driver's state
 * @dev: the device on the coresight bus
 * @base: its registers, if it has any in memory
 * @variant: the data of the device-tree match, or else its peripheral ID
 * @ops: set by the driver, as are the next eight
 * @cpu: the CPU that it belongs to, or -1
 * @unit: set if it is a trace unit
 * @nr_in: inputs that the hardware has
 * @nr_out: outputs that the hardware has
 * @capacity: sinks: bytes of on-chip RAM; 0 if it writes to system memory
 * @buffer_size: sinks: bytes to capture in a sysfs session
 * @word_size: sinks: if they can borrow a buffer, the alignment that they need in it
 * @nr_comparators: sources: single address comparators
 * @in: its inputs
 * @out: its outputs
 * @as_sink: while it is enabled: routes end here
 * @by_hand: while it is enabled: for the sysfs session, which alone heeds triggers
 * @trigger_count: sinks: words to store after a trigger
 * @trace_id: sources: the ID in use, or the one that it would get
 *
 * The rest is the core's.
 */
struct cs_device {
	struct device dev;
	void __iomem *base;
	unsigned long variant;

	const struct cs_device_ops *ops;
	int cpu;
	struct cs_unit *unit;
	unsigned int nr_in;
	unsigned int nr_out;
	size_t capacity;
	size_t buffer_size;
	unsigned int word_size;
	unsigned int nr_comparators;

	struct cs_port in[CS_MAX_PORTS];
	struct cs_port out[CS_MAX_PORTS];
	bool as_sink;
	bool by_hand;
	u32 trigger_count;
	u8 trace_id;

	/* private: */
	struct list_head node;
	int number;
	struct clk_bulk_data *clocks;
	unsigned int power_users;
	bool power_yielded;
	struct cs_owner *owner;
	unsigned int users;
	unsigned int wanted;
	bool up;
	struct cs_manual *manual;
	struct device_attribute pmu_attr;
	struct {
		struct list_head queue;
		struct cs_device *from;
		unsigned int port;
		bool seen;
	} search;
};

static inline struct cs_device *to_cs_device(struct device *dev)
{
	return container_of(dev, struct cs_device, dev);
}

/* Under cs_mutex. */
static inline bool cs_registered(const struct cs_device *cs)
{
	return !list_empty(&cs->node);
}

static inline bool cs_port_used(const struct cs_port *port)
{
	return !bitmap_empty(port->ids, CS_NR_IDS);
}

/**
 * struct cs_driver - a driver for devices on the AMBA bus, the platform bus or both
 * @name: its name on those buses
 * @size: of its state, which the core allocates and frees
 * @amba_ids: peripheral IDs that it drives
 * @of_ids: compatibles that it drives on the platform bus
 * @acpi_ids: ACPI hardware IDs that it drives there
 * @needs_registers: none of its devices is static, or reached by system registers
 * @probe: identify the powered device and call cs_register(), now or later
 * @remove: undo @probe; the core has already ended every session that used it
 */
struct cs_driver {
	const char *name;
	size_t size;
	const struct amba_id *amba_ids;
	const struct of_device_id *of_ids;
	const struct acpi_device_id *acpi_ids;
	bool needs_registers;
	int (*probe)(struct cs_device *cs);
	void (*remove)(struct cs_device *cs);

	/* private: */
	struct amba_driver amba;
	struct platform_driver platform;
};

/* An AMBA ID that matches every revision of one of Arm's parts. */
#define CS_ARM_PART(part)	{ .id = 0xbb000 | (part), .mask = 0xfffff }
#define CS_PART(cs)		((cs)->variant & 0xfff)

void cs_driver_prepare(struct cs_driver *driver, struct module *owner);
void cs_driver_unregister(struct cs_driver *driver);

/* Inline, because the buses take the owner from the module that calls them. */
static inline int cs_driver_register(struct cs_driver *driver)
{
	int ret;

	cs_driver_prepare(driver, THIS_MODULE);
	ret = driver->amba_ids ? amba_driver_register(&driver->amba) : 0;
	if (ret || !(driver->of_ids || driver->acpi_ids))
		return ret;
	ret = platform_driver_register(&driver->platform);
	if (ret && driver->amba_ids)
		amba_driver_unregister(&driver->amba);
	return ret;
}

#define module_cs_driver(driver) \
	module_driver(driver, cs_driver_register, cs_driver_unregister)

int cs_register(struct cs_device *cs);

/* For a node that stands for several devices. Its driver has to unregister those. */
struct cs_device *cs_add_sibling(struct cs_device *first, size_t size);
void cs_unregister(struct cs_device *cs);

unsigned int cs_described_ports(struct cs_device *cs, bool outputs);
int cs_described_cpu(struct cs_device *cs);

/* Under cs_mutex. A helper runs while any device that it helps does, and from get to put. */
int cs_helper_get(struct cs_device *helper);
void cs_helper_put(struct cs_device *helper);
struct cs_device *cs_find_device(const struct fwnode_handle *node);

/* What writing 1 and 0 to a source's enable_source does. Under cs_mutex. */
int cs_manual_start(struct cs_device *source);
void cs_manual_stop(struct cs_device *source);

int cs_power_get(struct cs_device *cs);
void cs_power_put(struct cs_device *cs);

/* Logs "device: cause; fix" and returns @error. Not for use with a scheduler lock held. */
__printf(3, 4) int cs_fail(const struct cs_device *cs, int error, const char *fmt, ...);

/* A read-only sysfs file that shows one register, or two as a 64-bit value. */
struct cs_reg_attr {
	struct device_attribute attr;
	u16 low;
	u16 high;
};

ssize_t cs_reg_show(struct device *dev, struct device_attribute *attr, char *buf);

#define CS_REG64_ATTR(name, low, high) \
	(&(&(struct cs_reg_attr){ __ATTR(name, 0444, cs_reg_show, NULL), low, high })->attr.attr)
#define CS_REG_ATTR(name, offset) CS_REG64_ATTR(name, offset, 0)

#endif
