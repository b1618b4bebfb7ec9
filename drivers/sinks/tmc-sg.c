// SPDX-License-Identifier: GPL-2.0-only
/*
 * The ETR's scatter-gather table: a chain of 4 kB blocks of entries. Each entry
 * names a 4 kB page of the buffer, or the next block.
 */
#include <linux/dma-mapping.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "tmc.h"

#define SG_PAGE		SZ_4K
/* A block's last slot is kept for the link. */
#define PAGES_PER_BLOCK	(SG_PAGE / sizeof(__le32) - 1)

enum sg_type { SG_LAST = 1, SG_NORMAL, SG_LINK };

struct sg_block {
	__le32 *entries;
	dma_addr_t dma;
};

static __le32 make_entry(dma_addr_t address, enum sg_type type)
{
	return cpu_to_le32((u32)(address / SG_PAGE) << 4 | type);
}

static size_t nr_blocks(const struct cs_buffer *buffer)
{
	return DIV_ROUND_UP(buffer->size / SG_PAGE, PAGES_PER_BLOCK);
}

void tmc_sg_free_table(struct cs_buffer *buffer)
{
	struct sg_block *blocks = buffer->table;
	size_t i;

	for (i = 0; blocks && i < nr_blocks(buffer) && blocks[i].entries; i++)
		dma_free_coherent(buffer->dev, SG_PAGE, blocks[i].entries, blocks[i].dma);
	kfree(blocks);
	buffer->table = NULL;
}

int tmc_sg_add_table(struct cs_buffer *buffer)
{
	struct sg_block *blocks = kcalloc(nr_blocks(buffer), sizeof(*blocks), GFP_KERNEL);
	size_t nr_pages = buffer->size / SG_PAGE, i;

	if (!blocks)
		return -ENOMEM;
	buffer->table = blocks;
	for (i = 0; i < nr_blocks(buffer); i++) {
		blocks[i].entries = dma_alloc_coherent(buffer->dev, SG_PAGE, &blocks[i].dma,
						       GFP_KERNEL);
		if (!blocks[i].entries) {
			tmc_sg_free_table(buffer);
			return -ENOMEM;
		}
		if (i)
			blocks[i - 1].entries[PAGES_PER_BLOCK] = make_entry(blocks[i].dma, SG_LINK);
	}
	for (i = 0; i < nr_pages; i++)
		blocks[i / PAGES_PER_BLOCK].entries[i % PAGES_PER_BLOCK] =
			make_entry(cs_buffer_address(buffer, i * SG_PAGE),
				   i == nr_pages - 1 ? SG_LAST : SG_NORMAL);
	return 0;
}

dma_addr_t tmc_sg_address(const struct cs_buffer *buffer)
{
	const struct sg_block *blocks = buffer->table;

	return blocks[0].dma;
}
