// SPDX-License-Identifier: GPL-2.0-only
#include "util/index.h"
#include "write/perfetto.h"
#include "write/protobuf.h"

enum { TRACE_PACKET = 1 };
enum {
	PACKET_TIME = 8, PACKET_SEQUENCE = 10, PACKET_EVENT, PACKET_INTERNED, PACKET_FLAGS,
	PACKET_TRACK = 60
};
enum { FLAG_RESETS_NAMES = 1, FLAG_USES_NAMES };
enum { TRACK_UUID = 1, TRACK_NAME, TRACK_PROCESS, TRACK_THREAD };
enum { OWNER_PID = 1, THREAD_TID, THREAD_NAME = 5, PROCESS_NAME };
enum { SLICE_TYPE = 9, SLICE_NAME_ID, SLICE_TRACK, SLICE_NAME = 23 };
enum { TYPE_BEGIN = 1, TYPE_END, TYPE_INSTANT };
enum { INTERNED_NAME = 2 };
enum { NAME_ID = 1, NAME_TEXT };

#define BUFFER_SIZE	BIT(17)
/* More than any one packet: names are shorter than PATH_MAX. */
#define PACKET_ROOM	BIT(14)

static FILE *file;
static u8 buffer[BUFFER_SIZE], *filled = buffer;
static struct index names;
static u64 written;

static void flush(void)
{
	written += fwrite(buffer, 1, filled - buffer, file);
	filled = buffer;
}

static inline u8 *open_packet(void)
{
	if (unlikely(filled > buffer + BUFFER_SIZE - PACKET_ROOM))
		flush();
	return pb_open(filled, TRACE_PACKET);
}

static inline void close_packet(u8 *packet, u8 *end)
{
	filled = pb_close(packet, pb_number(end, PACKET_SEQUENCE, 1));
}

static u64 uuid_of(const struct task *task)
{
	return 2 * task->index + 1;
}

void perfetto_start(FILE *out)
{
	u8 *packet = open_packet();

	file = out;
	close_packet(packet, pb_number(packet, PACKET_FLAGS, FLAG_RESETS_NAMES));
}

static void describe(const struct task *task, u32 kind)
{
	u8 *packet = open_packet(), *track = pb_open(packet, PACKET_TRACK), *owner, *end;

	end = pb_number(track, TRACK_UUID, uuid_of(task) + (kind == TRACK_PROCESS));
	if (kind == TRACK_NAME) {
		end = pb_string(end, TRACK_NAME, task->name);
	} else {
		owner = pb_open(end, kind);
		end = pb_number(owner, OWNER_PID, task->pid);
		if (kind == TRACK_THREAD)
			end = pb_number(end, THREAD_TID, task->tid);
		end = pb_string(end, kind == TRACK_THREAD ? THREAD_NAME : PROCESS_NAME, task->name);
		end = pb_close(owner, end);
	}
	close_packet(packet, pb_close(track, end));
}

void perfetto_track(const struct task *task)
{
	bool is_thread = task->tid && task->tid <= INT32_MAX;

	if (is_thread && task->tid == task->pid)
		describe(task, TRACK_PROCESS);
	describe(task, is_thread ? TRACK_THREAD : TRACK_NAME);
}

static inline void add_event(u8 *packet, u8 *end, const struct task *task, u64 time, u32 type,
			     u32 name_id, const char *name)
{
	u8 *event = pb_open(pb_number(end, PACKET_TIME, time), PACKET_EVENT);

	end = pb_number(pb_number(event, SLICE_TYPE, type), SLICE_TRACK, uuid_of(task));
	if (name_id)
		end = pb_number(end, SLICE_NAME_ID, name_id);
	if (name)
		end = pb_string(end, SLICE_NAME, name);
	close_packet(packet, pb_close(event, end));
}

void perfetto_begin(const struct task *task, u64 time, struct function *function)
{
	u8 *packet = open_packet(), *end = pb_number(packet, PACKET_FLAGS, FLAG_USES_NAMES);
	u32 id = index_find(&names, (uintptr_t)function, 0);

	if (unlikely(!id)) {
		u8 *interned = pb_open(end, PACKET_INTERNED), *name = pb_open(interned, INTERNED_NAME);

		id = index_add(&names, (uintptr_t)function, 0);
		end = pb_string(pb_number(name, NAME_ID, id), NAME_TEXT, function_name(function));
		end = pb_close(interned, pb_close(name, end));
	}
	add_event(packet, end, task, time, TYPE_BEGIN, id, NULL);
}

void perfetto_end(const struct task *task, u64 time)
{
	u8 *packet = open_packet();

	add_event(packet, packet, task, time, TYPE_END, 0, NULL);
}

void perfetto_instant(const struct task *task, u64 time, const char *name)
{
	u8 *packet = open_packet();

	add_event(packet, packet, task, time, TYPE_INSTANT, 0, name);
}

u64 perfetto_finish(void)
{
	flush();
	return written;
}
