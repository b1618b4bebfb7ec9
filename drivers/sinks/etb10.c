// SPDX-License-Identifier: GPL-2.0-only
/* The ETB that came before the TMC: a circular buffer in on-chip RAM. Its pointers count words. */
#include <linux/sizes.h>
#include <cstrace/regs.h>
#include <cstrace/sink.h>

#define ETB_RDP		0x004
#define ETB_STS		0x00c
#define ETB_RRD		0x010
#define ETB_RRP		0x014
#define ETB_RWP		0x018
#define ETB_TRG		0x01c
#define ETB_CTL		0x020
#define ETB_FFSR	0x300
#define ETB_FFCR	0x304

#define STS_FULL		BIT(0)
#define FFSR_STOPPED		BIT(1)
#define FFCR_FORMAT		BIT(0)
#define FFCR_FLUSH_ON_TRIGGER	BIT(5)
#define FFCR_FLUSH		BIT(6)
#define FFCR_STOP_ON_FLUSH	BIT(12)

#define MAX_CAPACITY	SZ_64M

/* In a sysfs session a trigger ends the capture, once all that led up to it has arrived. */
static u32 ffcr_for(const struct cs_device *cs)
{
	return FFCR_FORMAT | FFCR_STOP_ON_FLUSH | (cs->by_hand ? FFCR_FLUSH_ON_TRIGGER : 0);
}

static int wait_until_stopped(struct cs_device *cs)
{
	return cs_poll(cs, ETB_FFSR, FFSR_STOPPED, FFSR_STOPPED, NULL);
}

static void etb_reset(struct cs_device *cs)
{
	cs_write(cs, ETB_CTL, 0);
}

static int etb_enable(struct cs_device *cs)
{
	etb_reset(cs);
	if (wait_until_stopped(cs))
		return cs_fail(cs, -ETIMEDOUT, "it does not stop; check its clocks, or reboot");
	if (cs->by_hand && cs->trigger_count >= cs->capacity / 4)
		return cs_fail(cs, -EINVAL,
			       "it holds only %#zx words; write fewer to trigger_cntr",
			       cs->capacity / 4);
	cs_write(cs, ETB_FFCR, ffcr_for(cs));
	return 0;
}

/* The trigger counter counts down in its register. */
static void etb_start(struct cs_device *cs, const struct cs_span *span)
{
	if (cs->by_hand)
		cs_write(cs, ETB_TRG, cs->trigger_count);
	cs_write(cs, ETB_RWP, 0);
	cs_write(cs, ETB_CTL, 1);
}

static int etb_stop(struct cs_device *cs, struct cs_span *span)
{
	int ret;

	span->end = 0;
	span->wrapped = false;
	cs_write(cs, ETB_FFCR, ffcr_for(cs) | FFCR_FLUSH);
	ret = wait_until_stopped(cs);
	cs_write(cs, ETB_CTL, 0);
	if (ret)
		return ret;

	span->end = round_down(cs_read(cs, ETB_RWP) * 4 % span->size, CS_FRAME_SIZE);
	span->wrapped = cs_read(cs, ETB_STS) & STS_FULL;
	cs_write(cs, ETB_RRP, span->wrapped ? span->end / 4 : 0);
	cs_ram_read(cs, ETB_RRD, span);
	return 0;
}

static ssize_t buffer_size_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%#zx\n", to_cs_device(dev)->capacity);
}
static DEVICE_ATTR_RO(buffer_size);

static struct attribute *etb_attrs[] = {
	&cs_trigger_cntr_attr.attr, &dev_attr_buffer_size.attr, NULL
};

static struct attribute *mgmt_attrs[] = {
	CS_REG_ATTR(rdp, ETB_RDP),
	CS_REG_ATTR(sts, ETB_STS),
	CS_REG_ATTR(rrp, ETB_RRP),
	CS_REG_ATTR(rwp, ETB_RWP),
	CS_REG_ATTR(trg, ETB_TRG),
	CS_REG_ATTR(ctl, ETB_CTL),
	CS_REG_ATTR(ffsr, ETB_FFSR),
	CS_REG_ATTR(ffcr, ETB_FFCR),
	NULL
};

static const struct attribute_group etb_group = { .attrs = etb_attrs };
static const struct attribute_group mgmt_group = { .name = "mgmt", .attrs = mgmt_attrs };
static const struct attribute_group *etb_groups[] = { &etb_group, &mgmt_group, NULL };

static const struct cs_sink_ops etb_sink_ops = {
	.alloc = cs_ram_alloc,
	.start = etb_start,
	.stop = etb_stop,
};

static const struct cs_device_ops etb_ops = {
	.name = "etb",
	.groups = etb_groups,
	.reset = etb_reset,
	.enable = etb_enable,
	.sink = &etb_sink_ops,
};

static int etb_probe(struct cs_device *cs)
{
	u64 capacity = cs_read(cs, ETB_RDP) * 4ULL;

	if (!capacity || capacity % CS_FRAME_SIZE || capacity > MAX_CAPACITY)
		return cs_fail(cs, -ENODEV, "it reports %llu bytes of RAM; check its reg and its clocks",
			       capacity);
	cs->ops = &etb_ops;
	cs->nr_in = 1;
	cs->capacity = capacity;
	cs->buffer_size = capacity;
	return cs_register(cs);
}

static const struct amba_id etb_ids[] = { CS_ARM_PART(0x907), {} };
MODULE_DEVICE_TABLE(amba, etb_ids);

static const struct of_device_id etb_of_ids[] = { { .compatible = "arm,coresight-etb10" }, {} };
MODULE_DEVICE_TABLE(of, etb_of_ids);

static struct cs_driver etb_driver = {
	.name = "coresight-etb10",
	.size = sizeof(struct cs_device),
	.amba_ids = etb_ids,
	.of_ids = etb_of_ids,
	.needs_registers = true,
	.probe = etb_probe,
};
module_cs_driver(etb_driver);

MODULE_DESCRIPTION("CoreSight trace: ETB");
MODULE_LICENSE("GPL");
