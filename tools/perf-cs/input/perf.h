/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The reader of perf.data. perf-file.c walks the file; perf-sideband.c turns
 * records into threads and address spaces, perf-units.c into units, and
 * perf-trace.c into pieces, with the help of perf-switches.c, perf-snapshots.c
 * and perf-migrations.c.
 */
#ifndef PERF_CS_PERF_H
#define PERF_CS_PERF_H

#include <linux/perf_event.h>

#include "input/input.h"

#define RECORD_HEADER 8

/* The records that perf adds to the kernel's. */
enum {
	RECORD_ATTR = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_FINISHED_ROUND = 68,
	RECORD_AUXTRACE_INFO = 70,
	RECORD_AUXTRACE = 71,
	RECORD_TIME_CONV = 79,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,
};

/* When a record was made: by the clock if all records have one, else by its place. */
struct stamp {
	u64 time, place;
};

struct record {
	u32 type;
	u16 misc;
	const u8 *body;
	size_t size;		/* of the body, less the sample ID */
	struct stamp stamp;
	u32 tid;		/* or NO_TID */
	int cpu;		/* or -1 */
};

struct event_config {
	u32 type;
	u64 config, config1;
	bool user_only;
};

struct perf_reader {
	struct input *input;
	int fd;
	u64 size;
	bool snapshot_mode;
	u32 pmu_type;
	DECLARE_VEC(struct event_config) configs;
	u64 lost_records;
	struct stamp started;	/* the first ITRACE_START */

	DECLARE_VEC(struct sideband) sideband;
	DECLARE_VEC(struct build_id) build_ids;
	DECLARE_VEC(struct stamp) contested;	/* when an address changed its meaning */

	DECLARE_VEC(struct aux) auxes;
	DECLARE_VEC(struct chunk) chunks;
	DECLARE_VEC(struct hardware_id) hardware_ids;
	DECLARE_VEC(struct turn_in) turns;
};

static inline u64 stamp_time(const struct perf_reader *reader, const struct stamp *stamp)
{
	return reader->input->timed ? stamp->time : stamp->place;
}

/* These take the records that are theirs, and return false for one that is malformed. */
bool sideband_record(struct perf_reader *reader, const struct record *record);
bool trace_record(struct perf_reader *reader, const struct record *record);
/* The trace that follows an AUXTRACE record, of which size bytes are in the file. */
void trace_chunk(struct perf_reader *reader, const struct record *record, u64 offset, u64 size);

bool info_record(struct perf_reader *reader, const struct record *record);
void time_conversion_record(struct time_conversion *conversion, const struct record *record);
void read_event_config(const struct perf_reader *reader);
void switch_record(struct perf_reader *reader, const struct record *record);
void migration_record(struct perf_reader *reader, const struct record *record);
void order_migrations(struct perf_reader *reader);

/* A ring's last snapshot. */
struct history {
	u8 *bytes;
	size_t size;
	u64 time;
};

/* Takes the pieces of a ring's next snapshot; if it is full, older trace may have gone. */
void skip_repeated_trace(struct history *history, struct piece *pieces, size_t count, bool full);

/* Takes the end of an AUX record. Returns whether the driver evidently ends one at each switch. */
bool switches_note_record(struct perf_reader *reader, int cpu, u32 tid, u64 time);
u32 switches_last_thread(const struct perf_reader *reader, int cpu, u64 time);
void switches_finish(struct perf_reader *reader);
void sideband_finish(struct perf_reader *reader, const char *kcore_dir);
void trace_finish(struct perf_reader *reader, bool cut_short);

#endif
