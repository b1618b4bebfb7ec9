/* SPDX-License-Identifier: GPL-2.0-only */
/* What the core asks of a device that stores trace, and the buffers that hold it. */
#ifndef CSTRACE_SINK_H
#define CSTRACE_SINK_H

#include <cstrace/device.h>

#define CS_FRAME_SIZE	16
/* At the start of a frame, this says that the rest is padding. */
#define CS_NULL_ID_BYTE	0x01
/* The widest memory word of any sink. */
#define CS_WORD_MAX	32

/**
 * struct cs_run - part of a buffer that is contiguous both in memory and on the bus
 * @offset: where it starts in the buffer
 * @size: its length
 * @reach: bytes from its start that are contiguous on the bus, later runs included
 * @dma: its bus address
 * @page: its first page
 */
struct cs_run {
	size_t offset;
	size_t size;
	size_t reach;
	dma_addr_t dma;
	struct page *page;
};

/* A zeroed block of coherent memory. Its entries each name this much of a buffer, too. */
#define CS_TABLE_SIZE	4096

struct cs_table {
	void *entries;
	dma_addr_t dma;
};

/**
 * struct cs_buffer - memory that a sink fills
 * @data: the CPU's view; read it only through cs_buffer_read()
 * @size: in bytes
 * @dev: the device that writes it by DMA, if one does
 * @runs: its pieces, in order
 * @nr_runs: how many
 * @sgt: its mapping, where that is one scatterlist
 * @tables: its description, for a device that follows a list of pages
 * @nr_tables: how many blocks that takes
 * @uncached: it needs no cache maintenance
 * @mirrored: it is a ring that is mapped twice in a row, with a free page after each span
 * @release: frees all but this structure, @runs and @tables
 * @in_flight: the sink would not stop, so the memory must never be reused
 */
struct cs_buffer {
	void *data;
	size_t size;
	struct device *dev;
	struct cs_run *runs;
	size_t nr_runs;
	struct sg_table *sgt;
	struct cs_table *tables;
	size_t nr_tables;
	bool uncached;
	bool mirrored;
	void (*release)(struct cs_buffer *buffer);
	bool in_flight;
};

/* Memory that firmware keeps from Linux, mapped without caching. */
struct cs_region {
	phys_addr_t start;
	size_t size;
	void *data;
};

/* These return NULL when the memory can't be had. */
struct cs_buffer *cs_buffer_alloc_plain(size_t size);
struct cs_buffer *cs_buffer_alloc_flat(struct device *dev, size_t size);
struct cs_buffer *cs_buffer_alloc_scattered(struct device *dev, size_t size,
					    unsigned int pages_per_table);
struct cs_buffer *cs_buffer_map_reserved(struct device *dev, const struct cs_region *region);
struct cs_buffer *cs_buffer_borrow(struct device *dev, struct page **pages, size_t nr_pages,
				   void *data);
void cs_buffer_free(struct cs_buffer *buffer);

dma_addr_t cs_buffer_address(const struct cs_buffer *buffer, size_t offset);
size_t cs_buffer_reach(const struct cs_buffer *buffer, size_t offset);
ssize_t cs_buffer_offset(const struct cs_buffer *buffer, dma_addr_t address);
void *cs_buffer_read(const struct cs_buffer *buffer, size_t offset, size_t size);
void cs_buffer_wrote(const struct cs_buffer *buffer, size_t offset, size_t size);

/**
 * struct cs_span - the part of a buffer that a sink fills between a start and a stop
 * @buffer: set by the core, as are the next two
 * @offset: where the span starts; 0 unless the buffer is borrowed
 * @size: its length
 * @end: set by the sink: where in the span the newest trace ends
 * @wrapped: set by the sink: older trace was overwritten, and what is left
 *	of it runs from @end to @size
 * @full: set by the sink: it stopped at @size, and dropped what came later
 */
struct cs_span {
	struct cs_buffer *buffer;
	size_t offset;
	size_t size;
	size_t end;
	bool wrapped;
	bool full;
};

/* How much of a stopped span holds trace. */
static inline size_t cs_span_used(const struct cs_span *span)
{
	return span->wrapped ? span->size : span->end;
}

/**
 * struct cs_sink_ops - a sink
 * @raw: it is one CPU's own, runs only there, and stores bytes in place of frames
 * @alloc: a buffer of @size bytes, or of the size that the sink needs; may
 *	sleep, and refuses through cs_fail()
 * @can_borrow: optional: it can write to any part of a borrowed buffer that
 *	is contiguous on the bus
 * @start: capture whole frames into a span, going round when it is full
 * @level: optional: how many bytes of the span it has filled so far, or 0 if it cannot say
 * @stop: flush everything upstream, halt, and fill in the span's results;
 *	-ETIMEDOUT if the flush never ended, -EIO after a bus error
 *
 * The last three may run with a scheduler lock held, so they may not log.
 */
struct cs_sink_ops {
	bool raw;
	struct cs_buffer *(*alloc)(struct cs_device *cs, size_t size);
	bool (*can_borrow)(struct cs_device *cs);
	void (*start)(struct cs_device *cs, const struct cs_span *span);
	size_t (*level)(struct cs_device *cs);
	int (*stop)(struct cs_device *cs, struct cs_span *span);
};

static inline bool cs_is_raw(const struct cs_device *cs)
{
	return cs->ops->sink && cs->ops->sink->raw;
}

/* For a raw sink's interrupt: has it stopped, and started again if there is room. */
void cs_sink_interrupt(void);

/**
 * struct cs_translator_ops - a device between a sink and memory
 * @alloc: a buffer of scattered pages that it makes contiguous, or NULL; may sleep
 * @select: translate for that buffer from now on, or with NULL pass addresses
 *	through; returns where the sink finds the buffer. Like a sink's @start,
 *	and only while the sink is stopped.
 */
struct cs_translator_ops {
	struct cs_buffer *(*alloc)(struct cs_device *cs, size_t size);
	dma_addr_t (*select)(struct cs_device *cs, const struct cs_buffer *buffer);
};

/* For sinks with RAM of their own: their @alloc, and reading a stopped span out of a register. */
struct cs_buffer *cs_ram_alloc(struct cs_device *cs, size_t size);
void cs_ram_read(struct cs_device *cs, unsigned int offset, const struct cs_span *span);

/* The memory in which a sink's trace outlives a panic, or NULL. */
const struct cs_region *cs_crash_region(const struct cs_device *sink);

extern struct device_attribute cs_trigger_cntr_attr;

#endif
