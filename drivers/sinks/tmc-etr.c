// SPDX-License-Identifier: GPL-2.0-only
/* The ETR: a TMC that writes trace to system memory. */
#include <linux/dma-mapping.h>
#include <linux/iommu.h>
#include <linux/mm.h>
#include <linux/of.h>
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
	[TMC_BUFFER_CATU] = "catu",
	[TMC_BUFFER_RESERVED] = "resrv",
};

static bool is_translated(struct device *dev)
{
	struct iommu_domain *domain = iommu_get_domain_for_dev(dev);

	return domain && domain->type != IOMMU_DOMAIN_IDENTITY;
}

/* It stays while the ETR is enabled. Otherwise the caller holds cs_mutex. */
static struct cs_device *catu_of(struct cs_device *cs)
{
	struct cs_device *peer = cs->out[0].peer;

	return peer && peer->ops->translator ? peer : NULL;
}

static unsigned long available_modes(struct cs_device *cs)
{
	return BIT(TMC_BUFFER_AUTO) | BIT(TMC_BUFFER_FLAT) |
	       (to_tmc(cs)->can_scatter ? BIT(TMC_BUFFER_SG) : 0) |
	       (catu_of(cs) ? BIT(TMC_BUFFER_CATU) : 0) |
	       (cs_crash_region(cs) ? BIT(TMC_BUFFER_RESERVED) : 0);
}

/* perf needs two buffers, and its trace is no use after a reset. */
static enum tmc_buffer_mode chosen_mode(struct cs_device *cs)
{
	enum tmc_buffer_mode mode = READ_ONCE(to_tmc(cs)->buffer_mode);

	if (!(available_modes(cs) & BIT(mode)) || (mode == TMC_BUFFER_RESERVED && !cs->by_hand))
		return TMC_BUFFER_AUTO;
	return mode;
}

static struct cs_buffer *etr_alloc(struct cs_device *cs, size_t size)
{
	unsigned long tables = available_modes(cs) & (BIT(TMC_BUFFER_SG) | BIT(TMC_BUFFER_CATU));
	bool fits = size / PAGE_SIZE <= si_mem_available() && size <= U32_MAX;
	enum tmc_buffer_mode mode = chosen_mode(cs);
	unsigned long tries = mode == TMC_BUFFER_AUTO ? BIT(TMC_BUFFER_FLAT) | tables : BIT(mode);
	struct device *dev = cs->dev.parent;
	struct cs_buffer *buffer = NULL;
	const char *way_out = "";

	if (mode == TMC_BUFFER_RESERVED)
		return cs_buffer_map_reserved(dev, cs_crash_region(cs)) ?:
		       ERR_PTR(cs_fail(cs, -ENOMEM,
				       "it cannot reach its memory-region; move that lower"));
	if (fits && tries & BIT(TMC_BUFFER_FLAT))
		buffer = cs_buffer_alloc_flat(dev, size);
	if (fits && !buffer && tries & BIT(TMC_BUFFER_SG))
		buffer = tmc_sg_alloc(dev, size);
	if (fits && !buffer && tries & BIT(TMC_BUFFER_CATU))
		buffer = catu_of(cs)->ops->translator->alloc(catu_of(cs), size);
	if (buffer)
		return buffer;

	if (fits && !(tries & tables) && !is_translated(dev))
		way_out = tables ? ", or write auto to buf_mode_preferred" :
			  ", raise cma=, or give its node iommus or arm,scatter-gather";
	return ERR_PTR(cs_fail(cs, -ENOMEM,
			       "no %smemory for a buffer of %zu kB; lower buffer_size or perf's -m%s",
			       *way_out ? "contiguous " : "", size / 1024, way_out));
}

/* A table starts on a page, and a ring's head seldom does. */
static bool etr_can_borrow(struct cs_device *cs)
{
	return chosen_mode(cs) <= TMC_BUFFER_FLAT;
}

static void update(struct cs_device *cs, unsigned int offset, u32 *written, u32 value)
{
	if (*written != value)
		cs_write(cs, offset, value);
	*written = value;
}

static enum tmc_buffer_mode mode_of(const struct cs_device *cs, const struct cs_buffer *buffer)
{
	if (buffer->tables)
		return buffer->dev == cs->dev.parent ? TMC_BUFFER_SG : TMC_BUFFER_CATU;
	return buffer->uncached ? TMC_BUFFER_RESERVED : TMC_BUFFER_FLAT;
}

/* Returns the value for DBA. */
static u64 select_span(struct cs_device *cs, const struct cs_span *span, enum tmc_buffer_mode mode)
{
	struct cs_device *catu = catu_of(cs);

	if (mode == TMC_BUFFER_CATU)
		return catu->ops->translator->select(catu, span->buffer);
	if (catu)
		catu->ops->translator->select(catu, NULL);
	return mode == TMC_BUFFER_SG ? span->buffer->tables->dma :
				       cs_buffer_address(span->buffer, span->offset);
}

static void etr_start(struct cs_device *cs, const struct cs_span *span)
{
	enum tmc_buffer_mode mode = mode_of(cs, span->buffer);
	u64 base = select_span(cs, span, mode);
	struct tmc *tmc = to_tmc(cs);

	tmc->mode_used = mode;
	update(cs, TMC_AXICTL, &tmc->written.axictl,
	       tmc->axictl | (mode == TMC_BUFFER_SG ? AXICTL_SG : 0));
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
	tmc_go(cs);
}

/* Unlike the write pointer, this is defined during a capture. With scatter-gather it reads 0. */
static size_t etr_level(struct cs_device *cs)
{
	return (size_t)cs_read(cs, TMC_CBUFLEVEL) * 4;
}

/* Returns where in the span the write pointer is, or a value beyond the span. */
static size_t read_end(struct tmc *tmc, const struct cs_span *span)
{
	u32 low = cs_read(&tmc->cs, TMC_RWP), offset = low - tmc->written.dbalo;

	if (tmc->mode_used == TMC_BUFFER_SG) {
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

static bool lacks_catu(struct cs_device *cs)
{
	struct fwnode_handle *remote = cs->out[0].remote;

	if (catu_of(cs))
		return !catu_of(cs)->users;
	if (!remote || !fwnode_device_is_available(remote))
		return false;
	return !is_of_node(remote) ||
	       of_device_is_compatible(to_of_node(remote), "arm,coresight-catu");
}

static int etr_enable(struct cs_device *cs)
{
	struct tmc *tmc = to_tmc(cs);

	if (FIELD_GET(CS_AUTH_NS_INVASIVE, cs_read(cs, CS_AUTHSTATUS)) != CS_AUTH_ENABLED)
		return cs_fail(cs, -EACCES,
			       "firmware forbids it to write to memory; enable non-secure debug (DBGEN), or use an ETF");
	if (lacks_catu(cs))
		return cs_fail(cs, -ENODEV,
			       "it reaches memory through %pfw, which is not running; load cstrace-catu, and see the log",
			       cs->out[0].remote);
	/* It may have lost power since the last session. */
	tmc->written.axictl = cs_read(cs, TMC_AXICTL);
	tmc->written.rsz = cs_read(cs, TMC_RSZ);
	tmc->written.dbalo = cs_read(cs, TMC_DBALO);
	tmc->written.dbahi = cs_read(cs, TMC_DBAHI);
	return tmc_enable(cs);
}

static unsigned long modes_now(struct cs_device *cs)
{
	unsigned long modes;

	mutex_lock(&cs_mutex);
	modes = available_modes(cs);
	mutex_unlock(&cs_mutex);
	return modes;
}

static ssize_t buf_modes_available_show(struct device *dev, struct device_attribute *attr,
					char *buf)
{
	unsigned long modes = modes_now(to_cs_device(dev));
	int length = 0, mode;

	for_each_set_bit(mode, &modes, ARRAY_SIZE(mode_names))
		length += sysfs_emit_at(buf, length, "%s ", mode_names[mode]);
	return length + sysfs_emit_at(buf, length, "\n");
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

	if (mode < 0 || !(modes_now(&tmc->cs) & BIT(mode)))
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
	return sysfs_emit(buf, "%s %s\n", mode_names[tmc->mode_used],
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
	.start = etr_start,
	.level = etr_level,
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
