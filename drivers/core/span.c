// SPDX-License-Identifier: GPL-2.0-only
/* Making sense of what a sink has stored, for perf and sysfs alike. */
#include <linux/log2.h>
#include <linux/string.h>
#include <cstrace/regs.h>

#include "core.h"

#define SYNC_ORDER	12
#define SYNC_ORDER_MIN	8

/* A frame of these words makes a decoder drop its state and wait for a sync. */
const u32 cs_barrier[] = { 0x7fffffff, 0x7fffffff, 0x7fffffff, 0x7fffffff };

/* The CPU may then also look at the word that follows the trace. */
struct cs_trace cs_span_read(const struct cs_span *span)
{
	size_t size = cs_span_used(span);
	u8 *data = cs_buffer_read(span->buffer, span->offset, min(size + CS_WORD_MAX, span->size));

	return (struct cs_trace){
		.data = { data + span->end, data },
		.size = { size - span->end, span->end },
	};
}

/* Copies the newest trace that fits, and returns how much that is. */
size_t cs_trace_copy_newest(u8 *to, size_t room, const struct cs_trace *trace)
{
	size_t newer = min(room, trace->size[1]), older = min(room - newer, trace->size[0]);

	memcpy(to, trace->data[0] + trace->size[0] - older, older);
	memcpy(to + older, trace->data[1] + trace->size[1] - newer, newer);
	if (older + newer < cs_trace_size(trace))
		memcpy(to, cs_barrier, sizeof(cs_barrier));
	return older + newer;
}

/* A sink that got nothing may still pad out one memory word. */
bool cs_trace_empty(const struct cs_trace *trace)
{
	size_t i;

	if (trace->size[0] || trace->size[1] > CS_WORD_MAX)
		return false;
	for (i = 0; i < trace->size[1]; i++)
		if (trace->data[1][i] & ~CS_NULL_ID_BYTE)
			return false;
	return true;
}

/* What comes before the first sync in a wrapped sink is useless, so keep that part small. */
unsigned int cs_sync_order(const struct cs_device *sink)
{
	if (!sink->capacity)
		return SYNC_ORDER;
	return clamp(ilog2(sink->capacity) - 3, SYNC_ORDER_MIN, SYNC_ORDER);
}

struct cs_buffer *cs_ram_alloc(struct cs_device *cs, size_t size)
{
	return cs_buffer_alloc_plain(cs->capacity) ?: ERR_PTR(-ENOMEM);
}
EXPORT_SYMBOL_GPL(cs_ram_alloc);

/* The register gives the oldest word first. Each goes where it was in the RAM. */
void cs_ram_read(struct cs_device *cs, unsigned int offset, const struct cs_span *span)
{
	size_t at = span->wrapped ? span->end / 4 : 0, count;
	__le32 *words = span->buffer->data;

	for (count = cs_span_used(span) / 4; count; count--) {
		words[at] = cpu_to_le32(cs_read(cs, offset));
		at = (at + 1) % (span->size / 4);
	}
}
EXPORT_SYMBOL_GPL(cs_ram_read);

void cs_sink_free(struct cs_device *sink, struct cs_buffer *buffer)
{
	if (!buffer)
		return;
	if (buffer->in_flight) {
		cs_fail(sink, 0, "it never stopped, so %zu kB stay reserved; reboot to free them",
			buffer->size / 1024);
		return;
	}
	cs_buffer_free(buffer);
}
