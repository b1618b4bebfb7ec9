// SPDX-License-Identifier: GPL-2.0-only
/* The container that perf writes to a file or a pipe: see its perf.data-file-format.txt. */
#include <unistd.h>
#include <zstd.h>

#include "input/perf.h"

#define MAGIC			"PERFILE2"
#define PIPE_HEADER_SIZE	16
#define FILE_HEADER_SIZE	104
#define SECTION_SIZE		16
#define FEATURE_BUILD_ID	2
#define ATTR_EXCLUDE_KERNEL	BIT(5)
#define ATTR_SAMPLE_ID_ALL	BIT(18)
#define AUXTRACE_SIZE		48
#define MAX_RECORD		BIT(16)
#define MAX_RECORD_TYPE		127
#define MAX_EVENT_IDS		BIT(20)
#define MAX_EVENTS		4096
#define MAX_DAMAGE_REPORTS	3

struct event_id {
	u64 id, sample_type;
};

struct perf_file {
	struct perf_reader reader;
	const char *path;
	FILE *stream;
	u64 size, place;
	unsigned int events, damages;
	u64 first_sample_type;
	bool cut_short, ids_sorted;
	DECLARE_VEC(struct event_id) ids;
	ZSTD_DStream *zstd;
	size_t unpacked;
	u8 unpack_buffer[2 * MAX_RECORD];
	u8 buffer[MAX_RECORD];
};

bool is_perf_data(int fd)
{
	char magic[sizeof(MAGIC)] = "";

	read_at(fd, magic, strlen(MAGIC), 0);
	return !strcmp(magic, MAGIC) || !strcmp(magic, "2ELIFREP");
}

static void note_damage(struct perf_file *file, u64 offset, const char *what)
{
	file->reader.lost_records++;
	if (file->damages++ < MAX_DAMAGE_REPORTS)
		warn("%s is damaged at offset %" PRIu64 ": %s; reading on", file->path, offset, what);
}

static void add_event(struct perf_file *file, const u8 *attr, const u8 *ids, size_t size)
{
	u64 type = le64(attr + offsetof(struct perf_event_attr, sample_type));
	u64 flags = le64(attr + offsetof(struct perf_event_attr, read_format) + 8);

	if (!(flags & ATTR_SAMPLE_ID_ALL))
		type = 0;
	if (file->events < MAX_EVENTS)
		*vec_add(&file->reader.configs) = (struct event_config){
			le32(attr), le64(attr + offsetof(struct perf_event_attr, config)),
			le64(attr + offsetof(struct perf_event_attr, config1)),
			flags & ATTR_EXCLUDE_KERNEL,
		};
	if (!file->events++)
		file->first_sample_type = type;
	file->reader.input->timed &= !!(type & PERF_SAMPLE_TIME);
	for (size_t at = 0; at + 8 <= size && file->ids.count < MAX_EVENT_IDS; at += 8)
		*vec_add(&file->ids) = (struct event_id){ le64(ids + at), type };
	file->ids_sorted = false;
}

static int compare_ids(const void *left, const void *right)
{
	const struct event_id *a = left, *b = right;

	return COMPARE(a->id, b->id);
}

static u64 sample_type_of(struct perf_file *file, const struct record *record)
{
	size_t rank;
	u64 id;

	if (!(file->first_sample_type & PERF_SAMPLE_IDENTIFIER) || record->size < 8)
		return file->first_sample_type;
	if (!file->ids_sorted)
		vec_sort(&file->ids, compare_ids);
	file->ids_sorted = true;
	id = le64(record->body + record->size - 8);
	rank = vec_rank(&file->ids, id, id);
	return rank && file->ids.at[rank - 1].id == id ? file->ids.at[rank - 1].sample_type :
							 file->first_sample_type;
}

/* Takes the trailer that says who made a record of the kernel's, where and when. */
static bool take_sample_id(struct perf_file *file, struct record *record)
{
	static const u64 backwards[] = { PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_CPU,
					 PERF_SAMPLE_STREAM_ID, PERF_SAMPLE_ID, PERF_SAMPLE_TIME,
					 PERF_SAMPLE_TID };
	u64 type = sample_type_of(file, record);

	for (size_t i = 0; i < ARRAY_SIZE(backwards); i++) {
		const u8 *field;

		if (!(type & backwards[i]))
			continue;
		if (record->size < 8)
			return false;
		record->size -= 8;
		field = record->body + record->size;
		if (backwards[i] == PERF_SAMPLE_CPU)
			record->cpu = le32(field);
		else if (backwards[i] == PERF_SAMPLE_TIME)
			record->stamp.time = le64(field);
		else if (backwards[i] == PERF_SAMPLE_TID)
			record->tid = le32(field + 4);
	}
	return true;
}

static struct record make_record(struct perf_file *file, const u8 *bytes)
{
	return (struct record){ le32(bytes), le16(bytes + 4), bytes + RECORD_HEADER,
				le16(bytes + 6) - RECORD_HEADER, { 0, ++file->place }, NO_TID, -1 };
}

static bool plain_record(struct perf_file *file, struct record *record)
{
	u32 attr_size;

	if (record->type == RECORD_ATTR) {
		attr_size = record->size >= PERF_ATTR_SIZE_VER0 ? le32(record->body + 4) : 0;
		if (attr_size < PERF_ATTR_SIZE_VER0 || attr_size > record->size)
			return false;
		add_event(file, record->body, record->body + attr_size, record->size - attr_size);
		return true;
	}
	if (record->type == PERF_RECORD_SAMPLE)
		return true;
	if (record->type < RECORD_ATTR && !take_sample_id(file, record))
		return false;
	return sideband_record(&file->reader, record) && trace_record(&file->reader, record);
}

/* All compressed records are one zstd stream, and an inner record may span two. */
static bool compressed_record(struct perf_file *file, const struct record *outer)
{
	ZSTD_inBuffer in = { outer->body, outer->size };
	bool full, sound = true;

	if (outer->type == RECORD_COMPRESSED2) {
		if (in.size < 8 || le64(outer->body) > in.size - 8)
			return false;
		in = (ZSTD_inBuffer){ outer->body + 8, le64(outer->body) };
	}
	if (!file->zstd)
		file->zstd = ZSTD_createDStream();
	do {
		ZSTD_outBuffer out = { file->unpack_buffer, sizeof(file->unpack_buffer),
				       file->unpacked };
		const u8 *at = out.dst;

		file->unpacked = 0;
		if (ZSTD_isError(ZSTD_decompressStream(file->zstd, &out, &in)))
			return false;
		full = out.pos == out.size;
		while (out.pos >= RECORD_HEADER && le16(at + 6) <= out.pos) {
			struct record record = make_record(file, at);

			if (le16(at + 6) < RECORD_HEADER)
				return false;
			sound &= plain_record(file, &record);
			out.pos -= le16(at + 6);
			at += le16(at + 6);
		}
		file->unpacked = out.pos;
		memmove(file->unpack_buffer, at, out.pos);
	} while (in.pos < in.size || full);
	return sound;
}

/* Finds the next record that cannot be mistaken: the end of a round, or trace. */
static u64 find_footing(struct perf_file *file, u64 at, u64 end)
{
	u64 header = 0;
	int byte;

	fseeko(file->stream, at, SEEK_SET);
	for (u64 start = at; at < end && (byte = getc_unlocked(file->stream)) != EOF;) {
		header = header >> 8 | (u64)byte << 56;
		if (++at - start >= RECORD_HEADER &&
		    (header == (RECORD_FINISHED_ROUND | (u64)RECORD_HEADER << 48) ||
		     header == (RECORD_AUXTRACE | (u64)AUXTRACE_SIZE << 48)))
			return at - RECORD_HEADER;
	}
	return end;
}

static void cut_short(struct perf_file *file, u64 offset)
{
	if (!file->cut_short)
		warn("%s is cut short at offset %" PRIu64 "; %s", file->path, offset,
		     "what comes before is decoded, and a whole copy would give the rest");
	file->cut_short = true;
}

static bool is_packed(const struct perf_file *file, u64 offset)
{
	u8 magic[4] = {};

	read_at(file->reader.fd, magic, sizeof(magic), offset);
	return le32(magic) == ZSTD_MAGICNUMBER;
}

/* Returns where the next record starts, or 0 if this one does not fit before end. */
static u64 read_record(struct perf_file *file, u64 at, u64 end)
{
	u8 *bytes = file->buffer;
	struct record record;
	u64 next, extra = 0;
	bool sound = true;

	if (!fread_unlocked(bytes, RECORD_HEADER, 1, file->stream))
		return 0;
	record = make_record(file, bytes);
	next = at + le16(bytes + 6);
	if (next < at + RECORD_HEADER || next > end || !record.type ||
	    (record.type > MAX_RECORD_TYPE && bits(record.type, 31, 8) != 0x80) ||
	    fread_unlocked(bytes + RECORD_HEADER, 1, record.size, file->stream) != record.size)
		return 0;
	if (record.type == RECORD_AUXTRACE) {
		if (next - at != AUXTRACE_SIZE)
			return 0;
		extra = le64(record.body);
		if (extra > end - next) {
			u64 footing = find_footing(file, next, end);

			if (footing < end)
				note_damage(file, at, "trace runs past the end of the file");
			else
				cut_short(file, end);
			extra = footing - next;
		}
		if (file->zstd && is_packed(file, next))
			die("%s holds compressed trace, as simpleperf -z writes it: record without -z",
			    file->path);
		trace_chunk(&file->reader, &record, next, extra);
	} else if (record.type == RECORD_TRACING_DATA && record.size >= 4) {
		extra = MIN(le32(record.body), end - next);
	} else if (record.type == RECORD_COMPRESSED || record.type == RECORD_COMPRESSED2) {
		sound = compressed_record(file, &record);
	} else {
		sound = plain_record(file, &record);
	}
	if (!sound)
		note_damage(file, at, "a record is malformed");
	if (extra || record.type == RECORD_AUXTRACE)
		fseeko(file->stream, next + extra, SEEK_SET);
	return next + extra;
}

static void read_records(struct perf_file *file, u64 at, u64 end)
{
	fseeko(file->stream, at, SEEK_SET);
	while (at < end) {
		u64 next = read_record(file, at, end);

		if (!next) {
			next = find_footing(file, at + 1, end);
			if (next == file->size)
				cut_short(file, at);
			else
				note_damage(file, at, "a record has an impossible type or size");
			fseeko(file->stream, next, SEEK_SET);
		}
		at = next;
		progress("Reading", at, end);
	}
	progress_end();
}

static void read_events(struct perf_file *file, const u8 *header)
{
	u64 stride = le64(header + 16), at = le64(header + 24), size = le64(header + 32);
	u8 attr[PERF_ATTR_SIZE_VER0], section[SECTION_SIZE];
	int fd = file->reader.fd;

	if (stride < sizeof(attr) + SECTION_SIZE || size < stride || size / stride > MAX_EVENTS)
		die("%s is damaged at offset 16: its table of events is impossible; record again",
		    file->path);
	for (; size >= stride; at += stride, size -= stride) {
		size_t got;

		if (read_at(fd, attr, sizeof(attr), at) != sizeof(attr) ||
		    read_at(fd, section, SECTION_SIZE, at + stride - SECTION_SIZE) != SECTION_SIZE)
			die("%s is cut short at offset %" PRIu64 ", before any trace: copy it again",
			    file->path, file->size);
		got = read_at(fd, file->buffer, MIN(le64(section + 8), MAX_RECORD), le64(section));
		add_event(file, attr, file->buffer, got);
	}
}

static void read_build_ids(struct perf_file *file, u64 features, u64 table)
{
	u8 section[SECTION_SIZE];
	u64 at, left;

	if (!(features & BIT(FEATURE_BUILD_ID)))
		return;
	table += SECTION_SIZE * __builtin_popcountll(features & (BIT(FEATURE_BUILD_ID) - 1));
	if (read_at(file->reader.fd, section, SECTION_SIZE, table) != SECTION_SIZE) {
		cut_short(file, file->size);
		return;
	}
	at = le64(section);
	left = le64(section + 8);
	while (left >= RECORD_HEADER) {
		size_t got = read_at(file->reader.fd, file->buffer, MIN(left, 2 * PATH_MAX), at);
		size_t size = got >= RECORD_HEADER ? le16(file->buffer + 6) : 0;
		struct record record = make_record(file, file->buffer);

		record.type = RECORD_BUILD_ID;
		if (size < RECORD_HEADER || size > got || !sideband_record(&file->reader, &record)) {
			note_damage(file, at, "its list of build IDs is malformed");
			return;
		}
		at += size;
		left -= size;
	}
}

static void read_seekable(struct perf_file *file, const u8 *header)
{
	u64 start = le64(header + 40), size = le64(header + 48);

	read_events(file, header);
	if (start > file->size)
		die("%s is cut short at offset %" PRIu64 ", before any trace: copy it again",
		    file->path, file->size);
	if (!size || size > file->size - start) {
		/* perf writes the size last, so one that was killed leaves 0. */
		cut_short(file, file->size);
		read_records(file, start, file->size);
	} else {
		read_records(file, start, start + size);
		read_build_ids(file, le64(header + 72), start + size);
	}
}

void read_perf_data(struct input *input, int fd, u64 size, const char *kcore_dir)
{
	struct perf_file *file = xcalloc(1, sizeof(*file));
	u8 header[FILE_HEADER_SIZE] = {};
	size_t got = read_at(fd, header, sizeof(header), 0);
	bool piped = le64(header + 8) == PIPE_HEADER_SIZE;
	int copy = dup(fd);

	if (memcmp(header, MAGIC, strlen(MAGIC)) != 0)
		die("%s is not perf.data from a little-endian machine", input->path);
	if (!piped && got < sizeof(header))
		die("%s is cut short at offset %zu, inside its header: copy it again", input->path,
		    got);
	file->reader = (struct perf_reader){ input, fd, size };
	file->path = input->path;
	file->size = size;
	file->stream = copy < 0 ? NULL : fdopen(copy, "r");
	if (!file->stream)
		die("cannot read %s: %m", input->path);
	input->timed = true;
	if (piped)
		read_records(file, PIPE_HEADER_SIZE, size);
	else
		read_seekable(file, header);
	if (file->damages > MAX_DAMAGE_REPORTS)
		warn("%s is damaged in %u places in all", file->path, file->damages);
	input->damaged = file->damages || file->cut_short;
	sideband_finish(&file->reader, kcore_dir);
	switches_finish(&file->reader);
	trace_finish(&file->reader, file->cut_short);

	fclose(file->stream);
	ZSTD_freeDStream(file->zstd);
	free(file->ids.at);
	free(file);
}
