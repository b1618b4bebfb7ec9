// SPDX-License-Identifier: GPL-2.0-only
/*
 * Threads that move between CPUs with sinks of their own. Where whole CPUs are
 * traced, a record holds many turns of a thread, and others' records hold the turns
 * in between. So each piece is cut where a thread arrives from another CPU, and
 * all are put in the order that they began.
 */
#include "decode/etm4.h"
#include "decode/frames.h"
#include "input/perf.h"

#define WINDOW BIT(16)

struct turn_in {
	u64 time;
	u32 tid;
	int cpu;
};

/* The trace of a unit from this many bytes on began at this time. */
struct cut {
	u64 position, time;
};

struct scan {
	const struct input *input;
	const struct turn_in *arrival, *after;	/* those that the trace has yet to reach */
	struct etm4_parser parser;
	bool synced, ran;	/* since the last timestamp */
	u32 tid;
	u64 ticks;
	u64 position;		/* of the next byte to parse */
	u64 turn_start;		/* where trace last came on, or the thread changed */
	u8 carry[ETM4_MAX_PACKET];
	size_t carried;

	DECLARE_VEC(struct cut) cuts;
	size_t next_cut;
	u64 split, time;	/* how far its pieces have been cut */
};

struct part {
	u64 time;
	size_t number;
	struct piece piece;
};

void migration_record(struct perf_reader *reader, const struct record *record)
{
	if (record->type == PERF_RECORD_SWITCH_CPU_WIDE && record->tid && record->tid != NO_TID &&
	    !(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
		*vec_add(&reader->turns) = (struct turn_in){ record->stamp.time, record->tid,
							     record->cpu };
}

static int compare_by_thread(const void *left, const void *right)
{
	const struct turn_in *a = left, *b = right;

	return COMPARE(a->tid, b->tid) ?: COMPARE(a->time, b->time);
}

static int compare_by_cpu(const void *left, const void *right)
{
	const struct turn_in *a = left, *b = right;

	return COMPARE(a->cpu, b->cpu) ?: COMPARE(a->time, b->time);
}

/* A thread's first turn may follow one that was under way when the recording began. */
static void keep_arrivals(struct perf_reader *reader)
{
	struct turn_in last = { .tid = NO_TID };
	size_t kept = 0;

	vec_sort(&reader->turns, compare_by_thread);
	vec_for_each(turn, &reader->turns) {
		bool moved = turn->tid != last.tid || turn->cpu != last.cpu;

		last = *turn;
		if (moved)
			reader->turns.at[kept++] = last;
	}
	reader->turns.count = kept;
	vec_sort(&reader->turns, compare_by_cpu);
}

/* The first timestamp of code that ran after an arrival shows which turn that began. */
static void take_time(struct scan *scan)
{
	u64 now = input_time(scan->input, scan->ticks);
	const struct turn_in *first = scan->arrival;

	while (scan->ran && scan->arrival < scan->after && scan->arrival->time <= now)
		scan->arrival++;
	if (scan->arrival > first)
		*vec_add(&scan->cuts) = (struct cut){ scan->turn_start, scan->arrival[-1].time };
	scan->ran = false;
}

static void take_packet(struct scan *scan, const struct packet *packet, u64 position)
{
	u32 tid = etm4_thread(&scan->parser, packet);

	if (packet->has_context && (packet->context & scan->parser.thread_flag) && tid != scan->tid) {
		scan->tid = tid;
		scan->turn_start = position;
	}
	if (packet->type == PACKET_TRACE_ON) {
		scan->turn_start = position;
	} else if (packet->type == PACKET_TRACE_INFO) {
		scan->ticks = 0;
	} else if (packet->type == PACKET_EXCEPTION) {
		scan->ran = true;
	} else if (packet->type == PACKET_TIMESTAMP) {
		scan->ticks = (scan->ticks & ~packet->mask) | packet->value;
		take_time(scan);
	}
}

/* Returns where the last whole packet ends. */
static const u8 *parse(struct scan *scan, const u8 *start, const u8 *end)
{
	const u8 *at = start, *next;
	struct packet packet;

	while (at < end) {
		if (!scan->synced) {
			next = find_sync(at, end);
			if (!next)
				return end - MIN(end - at, ETM4_SYNC_SIZE);
			at = next;
		}
		for (; *at >= ETM4_ATOM_HEADERS; at++)
			scan->ran = true;
		next = etm4_parse(&scan->parser, at, &packet);
		if (next > end)
			break;
		scan->synced = packet.type != PACKET_BAD;
		if (scan->synced)
			take_packet(scan, &packet, scan->position + (at - start));
		at = scan->synced ? next : at + 1;
	}
	return at;
}

static void scan_piece(struct scan *scan, const struct piece *piece, u8 *bytes)
{
	bool wanted = scan->arrival < scan->after && scan->arrival->time <= piece->window.end;
	u64 after = scan->position + scan->carried + piece->size, done = 0;

	if (!wanted || piece->gap_before) {
		scan->position += scan->carried;
		scan->carried = 0;
		scan->synced = false;
	}
	if (!scan->synced)
		scan->turn_start = scan->position;
	while (wanted && done < piece->size) {
		u8 *end = mempcpy(bytes, scan->carry, scan->carried);
		size_t size = MIN(WINDOW, piece->size - done);
		const u8 *rest;

		end += read_at(piece->fd, end, size, piece->offset + done);
		done += size;
		memset(end, 0, ETM4_MAX_PACKET);
		rest = parse(scan, bytes, end);
		scan->carried = MIN(end - rest, ETM4_MAX_PACKET);
		memcpy(scan->carry, end - scan->carried, scan->carried);
		scan->position += end - scan->carried - bytes;
	}
	scan->position = after - scan->carried;
}

/* Takes the piece up to the next cut off its front. */
static struct part split_off(struct scan *scan, struct piece *piece)
{
	struct part part = { .piece = *piece };

	scan->time = MAX(scan->time, piece->window.start);
	for (; scan->next_cut < scan->cuts.count; scan->next_cut++) {
		const struct cut *cut = &scan->cuts.at[scan->next_cut];

		if (cut->position > scan->split) {
			part.piece.size = MIN(piece->size, cut->position - scan->split);
			break;
		}
		scan->time = MAX(scan->time, cut->time);
	}
	part.time = scan->time;
	scan->split += part.piece.size;
	piece->offset += part.piece.size;
	piece->size -= part.piece.size;
	piece->gap_before = GAP_NONE;
	if (piece->size)
		part.piece.gap_after = GAP_NONE;
	return part;
}

static int compare_parts(const void *left, const void *right)
{
	const struct part *a = left, *b = right;

	return COMPARE(a->time, b->time) ?: COMPARE(a->number, b->number);
}

/* A piece of no size marks a gap at the very end. */
static void reorder(struct input *input, struct scan *scans)
{
	DECLARE_VEC(struct part) parts = {};

	vec_for_each(piece, &input->pieces) {
		do {
			struct part part = { FOREVER, .piece = *piece };

			if (piece->size)
				part = split_off(&scans[piece->bus->units[0]->index], piece);
			part.number = parts.count;
			vec_push(&parts, part);
		} while (piece->size);
	}
	vec_sort(&parts, compare_parts);
	input->pieces.count = 0;
	vec_for_each(part, &parts)
		vec_push(&input->pieces, part->piece);
	free(parts.at);
}

static bool has_own_sinks_and_time(const struct input *input)
{
	vec_for_each(piece, &input->pieces) {
		const struct unit *unit = piece->bus->units[0];

		if (piece->size && (piece->bus->framing != FRAMING_NONE || piece->one_thread ||
				    !unit->system_time || !unit_names_threads(unit) ||
				    !etm4_supports(unit)))
			return false;
	}
	return input->timed && input->conversion.mult;
}

static void start_scan(struct scan *scan, const struct perf_reader *reader, const struct unit *unit)
{
	scan->input = reader->input;
	scan->arrival = reader->turns.at + vec_rank(&reader->turns, cpu, unit->cpu - 1);
	scan->after = reader->turns.at + vec_rank(&reader->turns, cpu, unit->cpu);
	etm4_parser_init(&scan->parser, unit);
}

void order_migrations(struct perf_reader *reader)
{
	struct input *input = reader->input;
	struct scan *scans;
	u8 *bytes;

	if (!reader->turns.count || !has_own_sinks_and_time(input))
		return;
	keep_arrivals(reader);
	scans = xcalloc(input->units.count, sizeof(*scans));
	bytes = xmalloc(WINDOW + 2 * ETM4_MAX_PACKET);
	vec_for_each(unit, &input->units)
		start_scan(&scans[(*unit)->index], reader, *unit);
	vec_for_each(piece, &input->pieces)
		if (piece->size)
			scan_piece(&scans[piece->bus->units[0]->index], piece, bytes);
	reorder(input, scans);
	for (size_t i = 0; i < input->units.count; i++)
		free(scans[i].cuts.at);
	free(scans);
	free(bytes);
}
