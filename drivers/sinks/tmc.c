// SPDX-License-Identifier: GPL-2.0-only
/* What all TMCs share, and those with RAM of their own: the ETB and the ETF. */
#include <linux/mm.h>

#include "tmc.h"

#define TMC_DEVID_KIND		GENMASK(7, 6)
#define TMC_KIND_ETB		0
#define TMC_KIND_ETR		1
#define TMC_KIND_ETF		2

#define TMC_MODE_CIRCULAR	0
#define TMC_MODE_LINK		2

#define TMC_FFCR_FORMAT		(BIT(0) | BIT(1))
#define TMC_FFCR_FLUSH		BIT(6)
/* Flush on FLUSHIN and on a trigger event, and mark TRIGIN in the trace. */
#define TMC_FFCR_TRIGGERS	(BIT(4) | BIT(5) | BIT(8))
#define TMC_FFCR_STOP_ON_FLUSH	BIT(12)

/* RSZ has 31 bits of words, but nothing else here counts past 32 bits of bytes. */
#define TMC_BUFFER_MAX		(U32_MAX & PAGE_MASK)

/* Takes a disabled TMC to Running. */
void tmc_go(struct cs_device *cs)
{
	if (!(to_tmc(cs)->ffcr & TMC_FFCR_STOP_ON_FLUSH))
		cs_write(cs, TMC_FFCR, to_tmc(cs)->ffcr);
	cs_write(cs, TMC_CTL, 1);
}

/* Takes a running TMC to Stopped. StopOnFl has to be set by an earlier write. */
int tmc_flush(struct cs_device *cs, u32 *status)
{
	u32 ffcr = to_tmc(cs)->ffcr;

	if (!(ffcr & TMC_FFCR_STOP_ON_FLUSH))
		cs_write(cs, TMC_FFCR, ffcr | TMC_FFCR_STOP_ON_FLUSH);
	cs_write(cs, TMC_FFCR, ffcr | TMC_FFCR_STOP_ON_FLUSH | TMC_FFCR_FLUSH);
	return cs_poll(cs, TMC_STS, TMC_STS_READY, TMC_STS_READY, status);
}

/* Takes it to Disabled, which is immediate from Stopped and drops data otherwise. */
int tmc_halt(struct cs_device *cs, bool stopped)
{
	cs_write(cs, TMC_CTL, 0);
	return stopped ? 0 : cs_poll(cs, TMC_STS, TMC_STS_READY, TMC_STS_READY, NULL);
}

void tmc_reset(struct cs_device *cs)
{
	if (cs_read(cs, TMC_CTL))
		tmc_halt(cs, false);
}

/* A trigger that stopped the sink of a perf session would lose trace unseen. */
static u32 choose_ffcr(const struct tmc *tmc)
{
	if (!tmc->cs.as_sink)
		return TMC_FFCR_FORMAT;
	if (!tmc->cs.by_hand)
		return TMC_FFCR_FORMAT | TMC_FFCR_STOP_ON_FLUSH;
	return TMC_FFCR_FORMAT | TMC_FFCR_TRIGGERS |
	       (READ_ONCE(tmc->stop_on_flush) ? TMC_FFCR_STOP_ON_FLUSH : 0);
}

int tmc_enable(struct cs_device *cs)
{
	if (tmc_halt(cs, false))
		return cs_fail(cs, -ETIMEDOUT, "it does not become ready; check its clocks, or reboot");
	cs_write(cs, TMC_MODE, cs->as_sink ? TMC_MODE_CIRCULAR : TMC_MODE_LINK);
	to_tmc(cs)->ffcr = choose_ffcr(to_tmc(cs));
	cs_write(cs, TMC_FFCR, to_tmc(cs)->ffcr);
	if (cs->as_sink) {
		cs_write(cs, TMC_TRG, cs->trigger_count);
	} else {
		cs_write(cs, TMC_BUFWM, 0);
		cs_write(cs, TMC_CTL, 1);
	}
	return 0;
}

static void etf_disable(struct cs_device *cs)
{
	if (!cs->as_sink)
		tmc_halt(cs, !tmc_flush(cs, NULL));
}

static void ram_start(struct cs_device *cs, const struct cs_span *span)
{
	cs_write(cs, TMC_RWP, 0);
	cs_write(cs, TMC_RRP, 0);
	tmc_go(cs);
}

static int ram_stop(struct cs_device *cs, struct cs_span *span)
{
	u32 status;
	int ret;

	span->end = 0;
	span->wrapped = false;
	ret = tmc_flush(cs, &status);
	if (!ret) {
		to_tmc(cs)->end = cs_read(cs, TMC_RWP);
		span->end = round_down((u32)to_tmc(cs)->end % span->size, CS_FRAME_SIZE);
		span->wrapped = status & TMC_STS_FULL;
		cs_ram_read(cs, TMC_RRD, span);
	}
	tmc_halt(cs, !ret);
	return ret;
}

/* The pointers are undefined during a capture, so they show as they were at the last stop. */
int tmc_peek(struct cs_device *cs, unsigned int offset, u32 *value)
{
	bool low = offset == TMC_RWP || offset == TMC_RRP;
	bool high = offset == TMC_RWPHI || offset == TMC_RRPHI;

	if (high && cs->capacity)
		*value = 0;
	else if ((low || high) && cs->users)
		*value = to_tmc(cs)->end >> (high ? 32 : 0);
	else
		*value = cs_read(cs, offset);
	return 0;
}

static ssize_t buffer_size_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%#zx\n", to_cs_device(dev)->buffer_size);
}

static ssize_t buffer_size_store(struct device *dev, struct device_attribute *attr,
				 const char *buf, size_t size)
{
	struct cs_device *cs = to_cs_device(dev);
	unsigned long value;

	if (cs->capacity)
		return cs_fail(cs, -EPERM, "the size of its RAM is fixed; use an ETR for more");
	if (kstrtoul(buf, 0, &value) || !value || !PAGE_ALIGNED(value) || value > TMC_BUFFER_MAX)
		return cs_fail(cs, -EINVAL,
			       "that is no buffer size; write a multiple of %lu bytes below 4 GiB",
			       PAGE_SIZE);
	WRITE_ONCE(cs->buffer_size, value);
	return size;
}
static DEVICE_ATTR_RW(buffer_size);

static ssize_t stop_on_flush_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%#x\n", to_tmc(to_cs_device(dev))->stop_on_flush);
}

static ssize_t stop_on_flush_store(struct device *dev, struct device_attribute *attr,
				   const char *buf, size_t size)
{
	struct cs_device *cs = to_cs_device(dev);
	u8 value;

	if (kstrtou8(buf, 0, &value))
		return cs_fail(cs, -EINVAL, "that is no setting; write 1 or 0");
	WRITE_ONCE(to_tmc(cs)->stop_on_flush, !!value);
	return size;
}
static DEVICE_ATTR_RW(stop_on_flush);

static struct attribute *tmc_attrs[] = {
	&dev_attr_buffer_size.attr,
	&dev_attr_stop_on_flush.attr,
	&cs_trigger_cntr_attr.attr,
	NULL
};

const struct attribute_group tmc_group = { .attrs = tmc_attrs };

static struct attribute *tmc_mgmt_attrs[] = {
	CS_REG_ATTR(rsz, TMC_RSZ),
	CS_REG_ATTR(sts, TMC_STS),
	CS_REG64_ATTR(rrp, TMC_RRP, TMC_RRPHI),
	CS_REG64_ATTR(rwp, TMC_RWP, TMC_RWPHI),
	CS_REG_ATTR(trg, TMC_TRG),
	CS_REG_ATTR(ctl, TMC_CTL),
	CS_REG_ATTR(ffsr, TMC_FFSR),
	CS_REG_ATTR(ffcr, TMC_FFCR),
	CS_REG_ATTR(mode, TMC_MODE),
	CS_REG_ATTR(pscr, TMC_PSCR),
	CS_REG_ATTR(devid, CS_DEVID),
	CS_REG64_ATTR(dba, TMC_DBALO, TMC_DBAHI),
	CS_REG_ATTR(axictl, TMC_AXICTL),
	CS_REG_ATTR(authstatus, CS_AUTHSTATUS),
	NULL
};

const struct attribute_group tmc_mgmt_group = { .name = "mgmt", .attrs = tmc_mgmt_attrs };

static const struct attribute_group *ram_groups[] = { &tmc_group, &tmc_mgmt_group, NULL };

static const struct cs_sink_ops ram_sink_ops = {
	.alloc = cs_ram_alloc,
	.start = ram_start,
	.stop = ram_stop,
};

#define RAM_OPS(kind) {			\
	.name = kind,			\
	.groups = ram_groups,		\
	.reset = tmc_reset,		\
	.enable = tmc_enable,		\
	.disable = etf_disable,		\
	.peek = tmc_peek,		\
	.sink = &ram_sink_ops,		\
}

static const struct cs_device_ops etb_ops = RAM_OPS("tmc_etb"), etf_ops = RAM_OPS("tmc_etf");

static int tmc_probe(struct cs_device *cs)
{
	struct tmc *tmc = to_tmc(cs);
	unsigned int kind;

	/* Only the AMBA bus names the part. */
	cs->variant = cs->variant ?: cs_read(cs, CS_PIDR(0)) | cs_read(cs, CS_PIDR(1)) << 8;
	tmc->devid = cs_read(cs, CS_DEVID);
	kind = FIELD_GET(TMC_DEVID_KIND, tmc->devid);
	cs->nr_in = 1;
	if (kind == TMC_KIND_ETR)
		return tmc_etr_probe(tmc);
	if (kind != TMC_KIND_ETB && kind != TMC_KIND_ETF)
		return cs_fail(cs, -ENODEV, "a TMC that streams trace has no driver; use another sink");

	cs->ops = kind == TMC_KIND_ETF ? &etf_ops : &etb_ops;
	cs->nr_out = kind == TMC_KIND_ETF;
	cs->capacity = (size_t)cs_read(cs, TMC_RSZ) * 4;
	cs->buffer_size = cs->capacity;
	if (cs->capacity < CS_FRAME_SIZE)
		return cs_fail(cs, -ENODEV, "it reports no RAM; check its reg and its clocks");
	return cs_register(cs);
}

static const struct amba_id tmc_ids[] = {
	CS_ARM_PART(TMC_PART_SOC400),
	CS_ARM_PART(0x9e8),
	CS_ARM_PART(0x9e9),
	CS_ARM_PART(0x9ea),
	{}
};
MODULE_DEVICE_TABLE(amba, tmc_ids);

static const struct of_device_id tmc_of_ids[] = { { .compatible = "arm,coresight-tmc" }, {} };
MODULE_DEVICE_TABLE(of, tmc_of_ids);

static const struct acpi_device_id tmc_acpi_ids[] = { { "ARMHC501" }, { "ARMHC97C" }, {} };
MODULE_DEVICE_TABLE(acpi, tmc_acpi_ids);

static struct cs_driver tmc_driver = {
	.name = "coresight-tmc",
	.size = sizeof(struct tmc),
	.amba_ids = tmc_ids,
	.of_ids = tmc_of_ids,
	.acpi_ids = tmc_acpi_ids,
	.needs_registers = true,
	.probe = tmc_probe,
};
module_cs_driver(tmc_driver);

MODULE_DESCRIPTION("CoreSight trace: TMC as ETB, ETF and ETR");
MODULE_LICENSE("GPL");
