// SPDX-License-Identifier: GPL-2.0-only
/*
 * The TPIU, which sends trace to a probe on the chip's pins.
 *
 * Many boards leave it without a clock or power, and an access may then hang the
 * bus. So it is touched only for a session whose trace would reach it.
 */
#include <cstrace/regs.h>

#define TPIU_SUPPORTED_SIZES	0x000
#define TPIU_PORT_SIZE		0x004
#define TPIU_FFSR		0x300
#define TPIU_FFCR		0x304

#define FFSR_STOPPED		BIT(1)
/* Frames with syncs between them, which a probe can follow without TRACECTL. */
#define FFCR_CONTINUOUS		BIT(1)
#define FFCR_FLUSH_ON_INPUT	BIT(4)
#define FFCR_FLUSH		BIT(6)
#define FFCR_MARK_TRIGGER	BIT(8)
#define FFCR_STOP_ON_FLUSH	BIT(12)

#define MAX_PORT_SIZE		32

/**
 * struct tpiu - one TPIU
 * @cs: the core's view
 * @port_size: data pins to use, or 0 for as many as it is set to
 * @ours: no debugger has claimed it
 */
struct tpiu {
	struct cs_device cs;
	u8 port_size;
	bool ours;
};

static struct tpiu *to_tpiu(struct cs_device *cs)
{
	return container_of(cs, struct tpiu, cs);
}

static int flush(struct cs_device *cs, u32 ffcr)
{
	cs_write(cs, TPIU_FFCR, ffcr | FFCR_FLUSH);
	return cs_poll(cs, TPIU_FFCR, FFCR_FLUSH, 0, NULL);
}

/* A stopped TPIU discards its input, and so holds nothing up. */
static int halt(struct cs_device *cs)
{
	u32 ffcr = cs_read(cs, TPIU_FFCR) | FFCR_STOP_ON_FLUSH;

	if (cs_read(cs, TPIU_FFSR) & FFSR_STOPPED)
		return 0;
	cs_write(cs, TPIU_FFCR, ffcr);
	if (flush(cs, ffcr) || cs_poll(cs, TPIU_FFSR, FFSR_STOPPED, FFSR_STOPPED, NULL))
		return cs_fail(cs, -ETIMEDOUT, "it does not stop; check the trace port's clock");
	return 0;
}

static void tpiu_reset(struct cs_device *cs)
{
	halt(cs);
}

static int start(struct cs_device *cs)
{
	unsigned int size = READ_ONCE(to_tpiu(cs)->port_size);
	u32 supported = cs_read(cs, TPIU_SUPPORTED_SIZES);
	int ret = halt(cs);

	if (ret)
		return ret;
	if (size && !(supported & BIT(size - 1)))
		return cs_fail(cs, -EINVAL,
			       "it cannot use %u pins; write another port_size, such as its largest, %d",
			       size, fls(supported));
	if (size)
		cs_write(cs, TPIU_PORT_SIZE, BIT(size - 1));
	cs_write(cs, TPIU_FFCR, FFCR_CONTINUOUS | FFCR_FLUSH_ON_INPUT | FFCR_MARK_TRIGGER);
	return 0;
}

/* A debugger that has claimed it is the probe: it has set the port up, and only wants trace. */
static int tpiu_enable(struct cs_device *cs)
{
	int ret;

	cs_unlock(cs);
	to_tpiu(cs)->ours = !cs_claim(cs);
	ret = to_tpiu(cs)->ours ? start(cs) : 0;
	if (ret) {
		cs_disclaim(cs);
		cs_lock(cs);
	}
	return ret;
}

static int tpiu_flush(struct cs_device *cs)
{
	return to_tpiu(cs)->ours ? flush(cs, cs_read(cs, TPIU_FFCR)) : 0;
}

static void tpiu_disable(struct cs_device *cs)
{
	if (to_tpiu(cs)->ours) {
		halt(cs);
		cs_disclaim(cs);
	}
	cs_lock(cs);
}

static ssize_t port_size_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", to_tpiu(to_cs_device(dev))->port_size);
}

static ssize_t port_size_store(struct device *dev, struct device_attribute *attr,
			       const char *buf, size_t size)
{
	struct cs_device *cs = to_cs_device(dev);
	u8 value;

	if (kstrtou8(buf, 0, &value) || value > MAX_PORT_SIZE)
		return cs_fail(cs, -EINVAL, "that is no port size; write 1 to %u pins, or 0",
			       MAX_PORT_SIZE);
	WRITE_ONCE(to_tpiu(cs)->port_size, value);
	return size;
}
static DEVICE_ATTR_RW(port_size);

static struct attribute *tpiu_attrs[] = { &dev_attr_port_size.attr, NULL };
ATTRIBUTE_GROUPS(tpiu);

static const struct cs_device_ops tpiu_ops = {
	.name = "tpiu",
	.groups = tpiu_groups,
	.reset = tpiu_reset,
	.enable = tpiu_enable,
	.disable = tpiu_disable,
	.flush = tpiu_flush,
	.hands_off = true,
};

static int tpiu_probe(struct cs_device *cs)
{
	cs->ops = &tpiu_ops;
	cs->nr_in = 1;
	return cs_register(cs);
}

static const struct amba_id tpiu_ids[] = {
	CS_ARM_PART(0x912),
	{ .id = 0x4b912, .mask = 0x7ffff },
	CS_ARM_PART(0x9e7),
	{}
};
MODULE_DEVICE_TABLE(amba, tpiu_ids);

static const struct of_device_id tpiu_of_ids[] = { { .compatible = "arm,coresight-tpiu" }, {} };
MODULE_DEVICE_TABLE(of, tpiu_of_ids);

static const struct acpi_device_id tpiu_acpi_ids[] = { { "ARMHC979" }, {} };
MODULE_DEVICE_TABLE(acpi, tpiu_acpi_ids);

static struct cs_driver tpiu_driver = {
	.name = "coresight-tpiu",
	.size = sizeof(struct tpiu),
	.amba_ids = tpiu_ids,
	.of_ids = tpiu_of_ids,
	.acpi_ids = tpiu_acpi_ids,
	.needs_registers = true,
	.probe = tpiu_probe,
};
module_cs_driver(tpiu_driver);

MODULE_DESCRIPTION("CoreSight trace: TPIU");
MODULE_LICENSE("GPL");
