// SPDX-License-Identifier: GPL-2.0-only
/* The ETR: a TMC that writes trace to system memory. */
#include <linux/dma-mapping.h>
#include <linux/iommu.h>
#include <linux/mm.h>
#include <linux/property.h>
#include <linux/sizes.h>

#include "tmc.h"

#define DEVID_WORD_ORDER		GENMASK(10, 8)
#define DEVID_ADDRESS_BITS_VALID	BIT(16)
#define DEVID_ADDRESS_BITS		GENMASK(23, 17)
#define DEVID_NO_SG			BIT(24)

#define AXICTL_NON_SECURE	BIT(1)
#define AXICTL_CACHE		GENMASK(5, 2)
#define AXICTL_SG		BIT(7)
#define AXICTL_BURST		GENMASK(11, 8)
#define AXICTL_READ_CACHE	GENMASK(19, 16)

#define DEFAULT_ADDRESS_BITS	40
#define DEFAULT_BUFFER_SIZE	SZ_1M

static const char * const mode_names[] = {
	[TMC_BUFFER_AUTO] = "auto",
	[TMC_BUFFER_FLAT] = "flat",
	[TMC_BUFFER_SG] = "tmc-sg",
};

static bool is_translated(struct device *dev)
{
	struct iommu_domain *domain = iommu_get_domain_for_dev(dev);

	return domain && domain->type != IOMMU_DOMAIN_IDENTITY;
}

static struct cs_buffer *alloc_sg(struct device *dev, size_t size)
{
	struct cs_buffer *buffer = cs_buffer_alloc_scattered(dev, size);

	if (!buffer || !tmc_sg_add_table(buffer))
		return buffer;
	cs_buffer_free(buffer);
	return NULL;
}

static struct cs_buffer *etr_alloc(struct cs_device *cs, size_t size)
{
	enum tmc_buffer_mode mode = READ_ONCE(to_tmc(cs)->buffer_mode);
	bool may_scatter = to_tmc(cs)->can_scatter && mode != TMC_BUFFER_FLAT;
	bool fits = size / PAGE_SIZE <= si_mem_available() && size <= U32_MAX;
	struct device *dev = cs->dev.parent;
	struct cs_buffer *buffer = NULL;
	const char *way_out = "";

	if (fits && mode != TMC_BUFFER_SG)
		buffer = cs_buffer_alloc_flat(dev, size);
	if (fits && may_scatter && !buffer)
		buffer = alloc_sg(dev, size);
	if (buffer)
		return buffer;

	if (fits && !may_scatter && !is_translated(dev))
		way_out = to_tmc(cs)->can_scatter ? ", or write auto to buf_mode_preferred" :
			  ", raise cma=, or give its node iommus or arm,scatter-gather";
	return ERR_PTR(cs_fail(cs, -ENOMEM,
			       "no %smemory for a buffer of %zu kB; lower buffer_size or perf's -m%s",
			       *way_out ? "contiguous " : "", size / 1024, way_out));
}

static void etr_free(struct cs_device *cs, struct cs_buffer *buffer)
{
	tmc_sg_free_table(buffer);
}

/* A table starts on a page, and a ring's head seldom does. */
static bool etr_can_borrow(struct cs_device *cs)
{
	return READ_ONCE(to_tmc(cs)->buffer_mode) != TMC_BUFFER_SG;
}

static void update(struct cs_device *cs, unsigned int offset, u32 *written, u32 value)
{
	if (*written != value)
		cs_write(cs, offset, value);
	*written = value;
}

static void etr_start(struct cs_device *cs, const struct cs_span *span)
{
	const struct cs_buffer *buffer = span->buffer;
	u64 base = buffer->table ? tmc_sg_address(buffer) : cs_buffer_address(buffer, span->offset);
	struct tmc *tmc = to_tmc(cs);

	update(cs, TMC_AXICTL, &tmc->written.axictl, tmc->axictl | (buffer->table ? AXICTL_SG : 0));
	update(cs, TMC_RSZ, &tmc->written.rsz, span->size / 4);
	update(cs, TMC_DBALO, &tmc->written.dbalo, lower_32_bits(base));
	update(cs, TMC_DBAHI, &tmc->written.dbahi, upper_32_bits(base));
	if (CS_PART(cs) != TMC_PART_SOC400) {
		cs_write(cs, TMC_RRP, lower_32_bits(base));
		cs_write(cs, TMC_RRPHI, upper_32_bits(base));
		cs_write(cs, TMC_RWP, lower_32_bits(base));
		cs_write(cs, TMC_RWPHI, upper_32_bits(base));
		cs_write(cs, TMC_STS, 0);
	}
	/* The CPU has finished with the memory before the ETR starts on it. */
	mb();
	cs_write(cs, TMC_CTL, 1);
}

/* Returns where in the span the write pointer is, or a value beyond the span. */
static size_t read_end(struct tmc *tmc, const struct cs_span *span)
{
	u32 low = cs_read(&tmc->cs, TMC_RWP), offset = low - tmc->written.dbalo;

	if (span->buffer->table) {
		tmc->end = (u64)cs_read(&tmc->cs, TMC_RWPHI) << 32 | low;
		return cs_buffer_offset(span->buffer, tmc->end);
	}
	tmc->end = ((u64)tmc->written.dbahi << 32 | tmc->written.dbalo) + offset;
	return offset;
}

static int etr_stop(struct cs_device *cs, struct cs_span *span)
{
	u32 status;
	int ret = tmc_flush(cs, &status);

	if (status & TMC_STS_MEM_ERROR)
		ret = -EIO;
	if (!ret) {
		span->end = round_down(read_end(to_tmc(cs), span), CS_FRAME_SIZE);
		span->wrapped = status & TMC_STS_FULL;
		if (span->end >= span->size)
			ret = -EIO;
	}
	if (ret) {
		span->end = 0;
		span->wrapped = false;
	}
	if (tmc_halt(cs, status & TMC_STS_READY)) {
		span->buffer->in_flight = true;
		return -ETIMEDOUT;
	}
	/* The trace is in memory only once the ETR has said that it is ready. */
	rmb();
	return ret;
}

static int etr_enable(struct cs_device *cs)
{
	struct tmc *tmc = to_tmc(cs);

	if (FIELD_GET(CS_AUTH_NS_INVASIVE, cs_read(cs, CS_AUTHSTATUS)) != CS_AUTH_ENABLED)
		return cs_fail(cs, -EACCES,
			       "firmware forbids it to write to memory; enable non-secure debug (DBGEN), or use an ETF");
	/* It may have lost power since the last session. */
	tmc->written.axictl = cs_read(cs, TMC_AXICTL);
	tmc->written.rsz = cs_read(cs, TMC_RSZ);
	tmc->written.dbalo = cs_read(cs, TMC_DBALO);
	tmc->written.dbahi = cs_read(cs, TMC_DBAHI);
	return tmc_enable(cs);
}

static ssize_t buf_modes_available_show(struct device *dev, struct device_attribute *attr,
					char *buf)
{
	return sysfs_emit(buf, "%s %s %s%s\n", mode_names[TMC_BUFFER_AUTO],
			  mode_names[TMC_BUFFER_FLAT],
			  to_tmc(to_cs_device(dev))->can_scatter ? mode_names[TMC_BUFFER_SG] : "",
			  to_tmc(to_cs_device(dev))->can_scatter ? " " : "");
}
static DEVICE_ATTR_RO(buf_modes_available);

static ssize_t buf_mode_preferred_show(struct device *dev, struct device_attribute *attr,
				       char *buf)
{
	return sysfs_emit(buf, "%s\n", mode_names[to_tmc(to_cs_device(dev))->buffer_mode]);
}

static ssize_t buf_mode_preferred_store(struct device *dev, struct device_attribute *attr,
					const char *buf, size_t size)
{
	struct tmc *tmc = to_tmc(to_cs_device(dev));
	int mode = sysfs_match_string(mode_names, buf);

	if (mode < 0 || (mode == TMC_BUFFER_SG && !tmc->can_scatter))
		return cs_fail(&tmc->cs, -EINVAL,
			       "it has no such buffer mode; pick from buf_modes_available");
	WRITE_ONCE(tmc->buffer_mode, mode);
	return size;
}
static DEVICE_ATTR_RW(buf_mode_preferred);

static ssize_t buf_mode_used_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	const struct tmc *tmc = to_tmc(to_cs_device(dev));

	if (!READ_ONCE(tmc->end))
		return sysfs_emit(buf, "\n");
	return sysfs_emit(buf, "%s %s\n",
			  mode_names[tmc->written.axictl & AXICTL_SG ? TMC_BUFFER_SG : TMC_BUFFER_FLAT],
			  is_translated(dev->parent) ? "translated" : "physical");
}
static DEVICE_ATTR_RO(buf_mode_used);

static struct attribute *etr_attrs[] = {
	&dev_attr_buf_modes_available.attr,
	&dev_attr_buf_mode_preferred.attr,
	&dev_attr_buf_mode_used.attr,
	NULL
};

static const struct attribute_group etr_group = { .attrs = etr_attrs };
static const struct attribute_group *etr_groups[] = {
	&tmc_group, &tmc_mgmt_group, &etr_group, NULL
};

static const struct cs_sink_ops etr_sink_ops = {
	.alloc = etr_alloc,
	.can_borrow = etr_can_borrow,
	.free = etr_free,
	.start = etr_start,
	.stop = etr_stop,
};

static const struct cs_device_ops etr_ops = {
	.name = "tmc_etr",
	.groups = etr_groups,
	.reset = tmc_reset,
	.enable = etr_enable,
	.peek = tmc_peek,
	.sink = &etr_sink_ops,
};

int tmc_etr_probe(struct tmc *tmc)
{
	u32 burst = FIELD_MAX(AXICTL_BURST), size = DEFAULT_BUFFER_SIZE;
	unsigned int bits = FIELD_GET(DEVID_ADDRESS_BITS, tmc->devid);
	struct cs_device *cs = &tmc->cs;
	struct device *dev = cs->dev.parent;

	if (!(tmc->devid & DEVID_ADDRESS_BITS_VALID) || bits < 32 || bits > 52)
		bits = DEFAULT_ADDRESS_BITS;
	if (dma_set_mask_and_coherent(dev, DMA_BIT_MASK(bits)))
		return cs_fail(cs, -EIO, "its %u address bits reach no memory; check dma-ranges",
			       bits);
	dma_set_max_seg_size(dev, UINT_MAX);

	device_property_read_u32(dev, "arm,max-burst-size", &burst);
	device_property_read_u32(dev, "arm,buffer-size", &size);
	tmc->axictl = AXICTL_NON_SECURE | AXICTL_CACHE |
		      FIELD_PREP(AXICTL_BURST, min_t(u32, burst, FIELD_MAX(AXICTL_BURST)));
	if (CS_PART(cs) != TMC_PART_SOC400)
		tmc->axictl |= AXICTL_READ_CACHE;
	/* Table walks hang some SoCs, so the register's word is not enough. */
	tmc->can_scatter = CS_PART(cs) == TMC_PART_SOC400 && !(tmc->devid & DEVID_NO_SG) &&
			   device_property_present(dev, "arm,scatter-gather");

	cs->buffer_size = max_t(size_t, size & PAGE_MASK, PAGE_SIZE);
	cs->word_size = min_t(u32, BIT(FIELD_GET(DEVID_WORD_ORDER, tmc->devid)), CS_WORD_MAX);
	cs->nr_out = cs_described_ports(cs, true);
	cs->ops = &etr_ops;
	return cs_register(cs);
}
