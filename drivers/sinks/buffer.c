// SPDX-License-Identifier: GPL-2.0-only
/*
 * Memory for trace, from each kind of source, behind one interface.
 *
 * A sink's DMA is not coherent with the caches. The CPU may look only at what
 * cs_buffer_read() returns, and must tell cs_buffer_wrote() of what it changes.
 */
#include <linux/dma-mapping.h>
#include <linux/scatterlist.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>
#include <cstrace/sink.h>

/* A large request should fail, and not wake the OOM killer. */
#define GFP_TRACE	(GFP_KERNEL | __GFP_NOWARN | __GFP_RETRY_MAYFAIL)
#define GFP_OPTIMISTIC	(GFP_KERNEL | __GFP_NOWARN | __GFP_NORETRY)
#define RUN_MAX		SZ_2M

static struct cs_buffer *new_buffer(struct device *dev, size_t size)
{
	struct cs_buffer *buffer = kzalloc(sizeof(*buffer), GFP_KERNEL);

	if (!buffer)
		return NULL;
	buffer->size = size;
	buffer->dev = dev;
	if (!dev)
		return buffer;
	buffer->runs = kvmalloc_array(size / PAGE_SIZE, sizeof(*buffer->runs), GFP_TRACE);
	if (buffer->runs)
		return buffer;
	kfree(buffer);
	return NULL;
}

void cs_buffer_free(struct cs_buffer *buffer)
{
	size_t i;

	for (i = 0; i < buffer->nr_tables; i++)
		dma_free_coherent(buffer->dev, CS_TABLE_SIZE, buffer->tables[i].entries,
				  buffer->tables[i].dma);
	kvfree(buffer->tables);
	if (buffer->release)
		buffer->release(buffer);
	kvfree(buffer->runs);
	kfree(buffer);
}
EXPORT_SYMBOL_GPL(cs_buffer_free);

static size_t size_so_far(const struct cs_buffer *buffer)
{
	const struct cs_run *end = buffer->runs + buffer->nr_runs;

	return buffer->nr_runs ? end[-1].offset + end[-1].size : 0;
}

static void add_run(struct cs_buffer *buffer, struct page *page, dma_addr_t dma, size_t size)
{
	size_t offset = size_so_far(buffer);

	buffer->runs[buffer->nr_runs++] = (struct cs_run){
		.offset = offset, .size = size, .reach = size, .dma = dma, .page = page,
	};
}

static void add_page(struct cs_buffer *buffer, struct page *page, dma_addr_t dma)
{
	struct cs_run *end = buffer->runs + buffer->nr_runs;

	if (buffer->nr_runs && end[-1].dma + end[-1].size == dma &&
	    page_to_phys(end[-1].page) + end[-1].size == page_to_phys(page))
		end[-1].size += PAGE_SIZE;
	else
		add_run(buffer, page, dma, PAGE_SIZE);
}

static void add_runs_of_sgt(struct cs_buffer *buffer)
{
	struct sg_dma_page_iter bus;
	struct sg_page_iter memory;
	struct cs_run *run, *last;

	__sg_page_iter_start(&memory, buffer->sgt->sgl, buffer->sgt->orig_nents, 0);
	for_each_sgtable_dma_page(buffer->sgt, &bus, 0) {
		if (!__sg_page_iter_next(&memory))
			break;
		add_page(buffer, sg_page_iter_page(&memory), sg_page_iter_dma_address(&bus));
	}

	last = &buffer->runs[buffer->nr_runs - 1];
	for (run = last; run >= buffer->runs; run--) {
		run->reach = run->size;
		if (run != last && run->dma + run->size == run[1].dma)
			run->reach += run[1].reach;
	}
}

static void release_plain(struct cs_buffer *buffer)
{
	kvfree(buffer->data);
}

/* For a sink that the CPU reads out. */
struct cs_buffer *cs_buffer_alloc_plain(size_t size)
{
	struct cs_buffer *buffer = new_buffer(NULL, size);

	if (!buffer)
		return NULL;
	buffer->release = release_plain;
	buffer->data = kvzalloc(size, GFP_KERNEL);
	if (buffer->data)
		return buffer;
	cs_buffer_free(buffer);
	return NULL;
}
EXPORT_SYMBOL_GPL(cs_buffer_alloc_plain);

static void release_flat(struct cs_buffer *buffer)
{
	if (buffer->data)
		dma_vunmap_noncontiguous(buffer->dev, buffer->data);
	dma_free_noncontiguous(buffer->dev, buffer->size, buffer->sgt, DMA_FROM_DEVICE);
}

/* Contiguous on the bus: through an IOMMU if the device is behind one, else in memory. */
struct cs_buffer *cs_buffer_alloc_flat(struct device *dev, size_t size)
{
	struct cs_buffer *buffer = new_buffer(dev, size);

	if (!buffer)
		return NULL;
	buffer->sgt = dma_alloc_noncontiguous(dev, size, DMA_FROM_DEVICE, GFP_TRACE, 0);
	if (!buffer->sgt)
		goto fail;
	buffer->release = release_flat;
	buffer->data = dma_vmap_noncontiguous(dev, size, buffer->sgt);
	if (!buffer->data)
		goto fail;
	add_runs_of_sgt(buffer);
	cs_buffer_wrote(buffer, 0, size);
	return buffer;
fail:
	cs_buffer_free(buffer);
	return NULL;
}
EXPORT_SYMBOL_GPL(cs_buffer_alloc_flat);

static void release_scattered(struct cs_buffer *buffer)
{
	const struct cs_run *run;

	vunmap(buffer->data);
	for (run = buffer->runs; run < buffer->runs + buffer->nr_runs; run++)
		dma_free_pages(buffer->dev, run->size, run->page, run->dma, DMA_FROM_DEVICE);
}

static void *map_runs(const struct cs_buffer *buffer)
{
	size_t nr_pages = buffer->size / PAGE_SIZE, i;
	struct page **pages = kvmalloc_array(nr_pages, sizeof(*pages), GFP_TRACE);
	const struct cs_run *run;
	void *data;

	if (!pages)
		return NULL;
	for (run = buffer->runs; run < buffer->runs + buffer->nr_runs; run++)
		for (i = 0; i < run->size / PAGE_SIZE; i++)
			pages[run->offset / PAGE_SIZE + i] = pfn_to_page(page_to_pfn(run->page) + i);
	data = vmap(pages, nr_pages, VM_MAP, PAGE_KERNEL);
	kvfree(pages);
	return data;
}

static int add_tables(struct cs_buffer *buffer, size_t count)
{
	buffer->tables = kvmalloc_array(count, sizeof(*buffer->tables), GFP_TRACE);
	if (!buffer->tables)
		return -ENOMEM;
	for (; buffer->nr_tables < count; buffer->nr_tables++) {
		struct cs_table *table = &buffer->tables[buffer->nr_tables];

		table->entries = dma_alloc_coherent(buffer->dev, CS_TABLE_SIZE, &table->dma,
						    GFP_TRACE);
		if (!table->entries)
			return -ENOMEM;
	}
	return 0;
}

/* In the largest pieces that come easily, with tables for the caller to fill in. */
struct cs_buffer *cs_buffer_alloc_scattered(struct device *dev, size_t size,
					    unsigned int pages_per_table)
{
	struct cs_buffer *buffer = new_buffer(dev, size);
	size_t piece = RUN_MAX;

	if (!buffer)
		return NULL;
	buffer->release = release_scattered;
	while (size_so_far(buffer) < size) {
		struct page *page;
		dma_addr_t dma;

		piece = min_t(size_t, piece, rounddown_pow_of_two(size - size_so_far(buffer)));
		page = dma_alloc_pages(dev, piece, &dma, DMA_FROM_DEVICE,
				       piece > PAGE_SIZE ? GFP_OPTIMISTIC : GFP_TRACE);
		if (page)
			add_run(buffer, page, dma, piece);
		else if (piece > PAGE_SIZE)
			piece /= 2;
		else
			goto fail;
		cond_resched();
	}
	buffer->data = map_runs(buffer);
	if (!buffer->data || add_tables(buffer, DIV_ROUND_UP(size / CS_TABLE_SIZE, pages_per_table)))
		goto fail;
	cs_buffer_wrote(buffer, 0, size);
	return buffer;
fail:
	cs_buffer_free(buffer);
	return NULL;
}
EXPORT_SYMBOL_GPL(cs_buffer_alloc_scattered);

static void release_reserved(struct cs_buffer *buffer)
{
	dma_unmap_resource(buffer->dev, buffer->runs->dma, buffer->size, DMA_FROM_DEVICE, 0);
}

struct cs_buffer *cs_buffer_map_reserved(struct device *dev, const struct cs_region *region)
{
	struct cs_buffer *buffer = new_buffer(dev, region->size);
	dma_addr_t dma;

	if (!buffer)
		return NULL;
	dma = dma_map_resource(dev, region->start, region->size, DMA_FROM_DEVICE, 0);
	if (dma_mapping_error(dev, dma)) {
		cs_buffer_free(buffer);
		return NULL;
	}
	add_run(buffer, NULL, dma, region->size);
	buffer->data = region->data;
	buffer->uncached = true;
	buffer->release = release_reserved;
	return buffer;
}
EXPORT_SYMBOL_GPL(cs_buffer_map_reserved);

static void release_borrowed(struct cs_buffer *buffer)
{
	struct sg_page_iter iter;

	dma_unmap_sgtable(buffer->dev, buffer->sgt, DMA_FROM_DEVICE, DMA_ATTR_SKIP_CPU_SYNC);
	for_each_sgtable_page(buffer->sgt, &iter, 0)
		put_page(sg_page_iter_page(&iter));
	sg_free_table(buffer->sgt);
	kfree(buffer->sgt);
}

/*
 * Maps somebody else's pages, which @data shows in a row. It holds them, in case
 * the sink never stops. Bouncing would be a copy, and would exhaust its pool.
 */
struct cs_buffer *cs_buffer_borrow(struct device *dev, struct page **pages, size_t nr_pages,
				   void *data)
{
	size_t size = nr_pages * PAGE_SIZE, i;
	struct cs_buffer *buffer;

	if (dma_max_mapping_size(dev) < size)
		return NULL;
	buffer = new_buffer(dev, size);
	if (!buffer)
		return NULL;
	buffer->data = data;
	buffer->sgt = kzalloc(sizeof(*buffer->sgt), GFP_KERNEL);
	if (!buffer->sgt ||
	    sg_alloc_table_from_pages(buffer->sgt, pages, nr_pages, 0, size, GFP_KERNEL))
		goto out_buffer;
	if (dma_map_sgtable(dev, buffer->sgt, DMA_FROM_DEVICE, DMA_ATTR_NO_WARN))
		goto out_table;
	for (i = 0; i < nr_pages; i++)
		get_page(pages[i]);
	buffer->release = release_borrowed;
	add_runs_of_sgt(buffer);
	return buffer;

out_table:
	sg_free_table(buffer->sgt);
out_buffer:
	kfree(buffer->sgt);
	cs_buffer_free(buffer);
	return NULL;
}

static const struct cs_run *find_run(const struct cs_buffer *buffer, size_t offset)
{
	size_t low = 0, high = buffer->nr_runs;

	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (buffer->runs[middle].offset <= offset)
			low = middle;
		else
			high = middle;
	}
	return &buffer->runs[low];
}

dma_addr_t cs_buffer_address(const struct cs_buffer *buffer, size_t offset)
{
	const struct cs_run *run = find_run(buffer, offset);

	return run->dma + (offset - run->offset);
}
EXPORT_SYMBOL_GPL(cs_buffer_address);

/* How many bytes from @offset on are contiguous on the bus. */
size_t cs_buffer_reach(const struct cs_buffer *buffer, size_t offset)
{
	const struct cs_run *run = find_run(buffer, offset);

	return run->reach - (offset - run->offset);
}

/* Returns -1 if @address is not in the buffer. */
ssize_t cs_buffer_offset(const struct cs_buffer *buffer, dma_addr_t address)
{
	const struct cs_run *run;

	for (run = buffer->runs; run < buffer->runs + buffer->nr_runs; run++)
		if (address - run->dma < run->size)
			return run->offset + (address - run->dma);
	return -1;
}
EXPORT_SYMBOL_GPL(cs_buffer_offset);

/* Run by run, because a sync assumes that the memory behind it is contiguous. */
static void sync(const struct cs_buffer *buffer, size_t offset, size_t size, bool for_cpu)
{
	const struct cs_run *run;

	if (!buffer->dev || buffer->uncached || !size)
		return;
	for (run = find_run(buffer, offset); size; run++) {
		size_t skip = offset - run->offset, part = min(size, run->size - skip);

		if (for_cpu)
			dma_sync_single_for_cpu(buffer->dev, run->dma + skip, part, DMA_FROM_DEVICE);
		else
			dma_sync_single_for_device(buffer->dev, run->dma + skip, part,
						   DMA_FROM_DEVICE);
		offset += part;
		size -= part;
	}
}

void *cs_buffer_read(const struct cs_buffer *buffer, size_t offset, size_t size)
{
	sync(buffer, offset, size, true);
	return buffer->data + offset;
}

/* A dirty cache line would later be written back over new trace. */
void cs_buffer_wrote(const struct cs_buffer *buffer, size_t offset, size_t size)
{
	sync(buffer, offset, size, false);
}
