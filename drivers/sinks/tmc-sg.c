// SPDX-License-Identifier: GPL-2.0-only
/*
 * The ETR's scatter-gather table: a chain of 4 kB blocks of entries. Each entry
 * names a 4 kB page of the buffer, or the next block.
 */
#include "tmc.h"

/* A block's last slot is kept for the link. */
#define PAGES_PER_BLOCK	(CS_TABLE_SIZE / sizeof(__le32) - 1)

enum sg_type { SG_LAST = 1, SG_NORMAL, SG_LINK };

static void set_entry(const struct cs_table *block, unsigned int slot, dma_addr_t address,
		      enum sg_type type)
{
	__le32 *entries = block->entries;

	entries[slot] = cpu_to_le32((u32)(address / CS_TABLE_SIZE) << 4 | type);
}

struct cs_buffer *tmc_sg_alloc(struct device *dev, size_t size)
{
	struct cs_buffer *buffer = cs_buffer_alloc_scattered(dev, size, PAGES_PER_BLOCK);
	size_t nr_pages = size / CS_TABLE_SIZE, i;

	if (!buffer)
		return NULL;
	for (i = 1; i < buffer->nr_tables; i++)
		set_entry(&buffer->tables[i - 1], PAGES_PER_BLOCK, buffer->tables[i].dma, SG_LINK);
	for (i = 0; i < nr_pages; i++)
		set_entry(&buffer->tables[i / PAGES_PER_BLOCK], i % PAGES_PER_BLOCK,
			  cs_buffer_address(buffer, i * CS_TABLE_SIZE),
			  i == nr_pages - 1 ? SG_LAST : SG_NORMAL);
	return buffer;
}
