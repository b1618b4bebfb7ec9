/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Protocol buffers' two wire types that our formats use. A timeline has a
 * message for each call, so they are written straight into the caller's
 * buffer; each function returns the end of what it wrote.
 */
#ifndef PERF_CS_PROTOBUF_H
#define PERF_CS_PROTOBUF_H

#include "util/util.h"

#define PB_VARINT	0
#define PB_BYTES	2
/* A tag and a number take at most this much. */
#define PB_FIELD_MAX	12

static inline u8 *pb_varint(u8 *out, u64 value)
{
	for (; value >= 0x80; value >>= 7)
		*out++ = value | 0x80;
	*out++ = value;
	return out;
}

static inline u8 *pb_number(u8 *out, u32 field, u64 value)
{
	return pb_varint(pb_varint(out, field << 3 | PB_VARINT), value);
}

static inline u8 *pb_string(u8 *out, u32 field, const char *text)
{
	size_t size = strlen(text);

	return mempcpy(pb_varint(pb_varint(out, field << 3 | PB_BYTES), size), text, size);
}

/* Starts a nested message, whose fields go at the pointer returned. */
static inline u8 *pb_open(u8 *out, u32 field)
{
	return pb_varint(out, field << 3 | PB_BYTES) + 1;
}

/* Ends it; a long one moves up by a few bytes, to make room for its size. */
static inline u8 *pb_close(u8 *start, u8 *end)
{
	size_t size = end - start, extra = 0;

	if (unlikely(size >= 0x80)) {
		extra = (63 - __builtin_clzll(size)) / 7;
		memmove(start + extra, start, size);
	}
	pb_varint(start - 1, size);
	return end + extra;
}

#endif
