// SPDX-License-Identifier: GPL-2.0-only
/*
 * In a frame, each even byte is an ID if its low bit is set, and data if not.
 * The last byte has a bit for each: the data's low bit, or whether the byte
 * after an ID still belongs to the old one.
 */
#include "decode/frames.h"

#define EVEN_LOW_BITS	0x0001000100010001ULL
#define BARRIER_HALF	0x7fffffff7fffffffULL
#define DSTREAM_FOOTER	8
#define PORT_SYNC_START	0xffff
#define PORT_SYNC_END	0x7fff

bool is_barrier(const u8 *frame)
{
	return le64(frame) == BARRIER_HALF && le64(frame + 8) == BARRIER_HALF;
}

static void put(struct deframer *deframer, u8 id, u8 byte)
{
	if (likely(deframer->out[id]))
		*deframer->out[id]++ = byte;
	else
		deframer->stray[id]++;
}

static void deframe_mixed(struct deframer *deframer, const u8 *frame)
{
	u8 id = deframer->id, flags = frame[FRAME_SIZE - 1];

	for (int i = 0; i < FRAME_SIZE; i += 2, flags >>= 1) {
		u8 owner = id;

		if (frame[i] & 1) {
			id = frame[i] >> 1;
			owner = flags & 1 ? owner : id;
		} else {
			put(deframer, id, frame[i] | (flags & 1));
		}
		if (i + 1 < FRAME_SIZE - 1)
			put(deframer, owner, frame[i + 1]);
	}
	deframer->id = id;
}

/* Moves four bits to the low bits of four even bytes. */
static u64 spread(u64 nibble)
{
	return nibble * 0x0000200040008001ULL & EVEN_LOW_BITS;
}

size_t deframe(struct deframer *deframer, const u8 *bytes, size_t size)
{
	size_t at;

	for (at = 0; at + FRAME_SIZE <= size; at += FRAME_SIZE) {
		u64 low = le64(bytes + at), high = le64(bytes + at + 8);
		u8 *out = deframer->out[deframer->id];

		if (likely(out && !((low | high) & EVEN_LOW_BITS))) {
			low = htole64(low | spread(bits(high, 59, 56)));
			high = htole64(high | spread(high >> 60));
			memcpy(out, &low, sizeof(low));
			memcpy(out + 8, &high, sizeof(high));
			deframer->out[deframer->id] = out + FRAME_SIZE - 1;
			continue;
		}
		if (is_barrier(bytes + at))
			break;
		deframe_mixed(deframer, bytes + at);
	}
	return at;
}

size_t unpack_dstream(struct port *port, const u8 *bytes, size_t size, u8 *out)
{
	size_t made = 0;

	for (size_t at = 0; at + 2 <= size; at += 2) {
		u16 half = le16(bytes + at);

		if (at % DSTREAM_BLOCK >= DSTREAM_BLOCK - DSTREAM_FOOTER || half == PORT_SYNC_END)
			continue;
		if (half == PORT_SYNC_START) {
			*port = (struct port){ .synced = true };
		} else if (port->synced) {
			memcpy(port->frame + port->filled, bytes + at, 2);
			port->filled = (port->filled + 2) % FRAME_SIZE;
			if (!port->filled) {
				memcpy(out + made, port->frame, FRAME_SIZE);
				made += FRAME_SIZE;
			}
		}
	}
	return made;
}

const u8 *find_sync(const u8 *bytes, const u8 *end)
{
	static const u8 sync[ETM4_SYNC_SIZE] = { [ETM4_SYNC_SIZE - 1] = 0x80 };

	return bytes < end ? memmem(bytes, end - bytes, sync, sizeof(sync)) : NULL;
}
