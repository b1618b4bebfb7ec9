// SPDX-License-Identifier: GPL-2.0-only
/*
 * The CATU, which shows an ETR scattered pages as one range of addresses. It
 * follows a doubly linked list of tables, each of which maps 1 MB.
 */
#include <linux/dma-mapping.h>
#include <linux/sizes.h>
#include <cstrace/regs.h>
#include <cstrace/sink.h>

#define CATU_CONTROL	0x000
#define CATU_MODE	0x004
#define CATU_AXICTRL	0x008
#define CATU_IRQEN	0x00c
#define CATU_SLADDR	0x020
#define CATU_INADDR	0x028
#define CATU_STATUS	0x100

#define AXICTRL_NON_SECURE	BIT(1)
#define AXICTRL_CACHEABLE	GENMASK(6, 4)
#define STATUS_READY		BIT(8)
#define DEVID_ADDRESS_BITS	GENMASK(6, 0)
#define DEFAULT_ADDRESS_BITS	40

#define PAGES_PER_TABLE	(SZ_1M / CS_TABLE_SIZE)
#define SLOT_PREVIOUS	510
#define SLOT_NEXT	511
#define ENTRY_VALID	BIT(0)
/* Where the ETR sees a buffer. Any multiple of 1 MB would do. */
#define WINDOW		SZ_1M

/**
 * struct catu - one CATU
 * @cs: the core's view
 * @passing: it is enabled, and translates nothing
 * @selected: the buffer that it translates for, if any; it may since have been freed
 */
struct catu {
	struct cs_device cs;
	bool passing;
	const struct cs_buffer *selected;
};

static struct catu *to_catu(struct cs_device *cs)
{
	return container_of(cs, struct catu, cs);
}

static void set_entry(const struct cs_table *table, unsigned int slot, dma_addr_t address)
{
	__le64 *entries = table->entries;

	entries[slot] = cpu_to_le64(address | ENTRY_VALID);
}

static struct cs_buffer *catu_alloc(struct cs_device *cs, size_t size)
{
	struct cs_buffer *buffer = cs_buffer_alloc_scattered(cs->dev.parent, size, PAGES_PER_TABLE);
	size_t i;

	if (!buffer)
		return NULL;
	for (i = 1; i < buffer->nr_tables; i++) {
		set_entry(&buffer->tables[i - 1], SLOT_NEXT, buffer->tables[i].dma);
		set_entry(&buffer->tables[i], SLOT_PREVIOUS, buffer->tables[i - 1].dma);
	}
	for (i = 0; i < size / CS_TABLE_SIZE; i++)
		set_entry(&buffer->tables[i / PAGES_PER_TABLE], i % PAGES_PER_TABLE,
			  cs_buffer_address(buffer, i * CS_TABLE_SIZE));
	/* The new buffer may lie where a freed one did, whose pages the CATU remembers. */
	cmpxchg(&to_catu(cs)->selected, buffer, NULL);
	return buffer;
}

static int halt(struct cs_device *cs)
{
	cs_write(cs, CATU_CONTROL, 0);
	to_catu(cs)->passing = false;
	to_catu(cs)->selected = NULL;
	return cs_poll(cs, CATU_STATUS, STATUS_READY, STATUS_READY, NULL);
}

/* If it won't halt it stays disabled, and the ETR reports a bus error. */
static dma_addr_t catu_select(struct cs_device *cs, const struct cs_buffer *buffer)
{
	struct catu *catu = to_catu(cs);

	if ((buffer ? catu->selected == buffer : catu->passing) || halt(cs))
		return WINDOW;
	if (buffer)
		cs_write64(cs, CATU_SLADDR, buffer->tables->dma);
	cs_write(cs, CATU_MODE, !!buffer);
	/* The tables are in memory before it can look at them. */
	wmb();
	cs_write(cs, CATU_CONTROL, 1);
	catu->passing = !buffer;
	catu->selected = buffer;
	return WINDOW;
}

static int catu_enable(struct cs_device *cs)
{
	if (halt(cs))
		return cs_fail(cs, -ETIMEDOUT, "it does not become ready; check its clocks, or reboot");
	cs_write(cs, CATU_IRQEN, 0);
	cs_write(cs, CATU_AXICTRL, AXICTRL_NON_SECURE | AXICTRL_CACHEABLE);
	cs_write64(cs, CATU_INADDR, WINDOW);
	return 0;
}

static void catu_disable(struct cs_device *cs)
{
	halt(cs);
}

static bool catu_helps(struct cs_device *cs, struct cs_device *other)
{
	return other->ops->sink && other->out[0].peer == cs;
}

static struct attribute *mgmt_attrs[] = {
	CS_REG_ATTR(devid, CS_DEVID),
	CS_REG_ATTR(control, CATU_CONTROL),
	CS_REG_ATTR(status, CATU_STATUS),
	CS_REG_ATTR(mode, CATU_MODE),
	CS_REG_ATTR(axictrl, CATU_AXICTRL),
	CS_REG_ATTR(irqen, CATU_IRQEN),
	CS_REG64_ATTR(sladdr, CATU_SLADDR, CATU_SLADDR + 4),
	CS_REG64_ATTR(inaddr, CATU_INADDR, CATU_INADDR + 4),
	NULL
};

static const struct attribute_group mgmt_group = { .name = "mgmt", .attrs = mgmt_attrs };
__ATTRIBUTE_GROUPS(mgmt);

static const struct cs_translator_ops catu_translator_ops = {
	.alloc = catu_alloc,
	.select = catu_select,
};

/* It has no reset: an ETR that an earlier kernel left running may still write through it. */
static const struct cs_device_ops catu_ops = {
	.name = "catu",
	.groups = mgmt_groups,
	.enable = catu_enable,
	.disable = catu_disable,
	.helps = catu_helps,
	.translator = &catu_translator_ops,
};

static int catu_probe(struct cs_device *cs)
{
	unsigned int bits = FIELD_GET(DEVID_ADDRESS_BITS, cs_read(cs, CS_DEVID));

	if (bits < 32 || bits > 64)
		bits = DEFAULT_ADDRESS_BITS;
	if (dma_set_mask_and_coherent(cs->dev.parent, DMA_BIT_MASK(bits)))
		return cs_fail(cs, -EIO, "its %u address bits reach no memory; check dma-ranges",
			       bits);
	cs->ops = &catu_ops;
	cs->nr_in = 1;
	return cs_register(cs);
}

static const struct amba_id catu_ids[] = { CS_ARM_PART(0x9ee), {} };
MODULE_DEVICE_TABLE(amba, catu_ids);

static const struct of_device_id catu_of_ids[] = { { .compatible = "arm,coresight-catu" }, {} };
MODULE_DEVICE_TABLE(of, catu_of_ids);

static const struct acpi_device_id catu_acpi_ids[] = { { "ARMHC9CA" }, {} };
MODULE_DEVICE_TABLE(acpi, catu_acpi_ids);

static struct cs_driver catu_driver = {
	.name = "coresight-catu",
	.size = sizeof(struct catu),
	.amba_ids = catu_ids,
	.of_ids = catu_of_ids,
	.acpi_ids = catu_acpi_ids,
	.needs_registers = true,
	.probe = catu_probe,
};
module_cs_driver(catu_driver);

MODULE_DESCRIPTION("CoreSight trace: CATU");
MODULE_LICENSE("GPL");
