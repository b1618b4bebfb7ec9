// SPDX-License-Identifier: GPL-2.0-only
/*
 * The records that hold trace. The kernel's AUX records say which bytes of a
 * ring are trace, and perf's AUXTRACE records are chunks copied from a ring.
 * A piece is what the two have in common.
 */
#include "input/perf.h"

#define AUX_FLAG_RAW		0x100
/* More trace than a load takes up to its mapping, with the kernel's part. */
#define CONTEST_LEAD		BIT(20)
#define THREAD_RING		BIT(32)

struct aux {
	struct stamp stamp;
	u64 ring, start, size;
	u32 flags, tid;
	int cpu;
	bool invented;
};

struct chunk {
	u64 ring;		/* a CPU, or THREAD_RING and a thread */
	u64 start, size;	/* in the ring, not wrapped */
	u64 offset;		/* in the file */
	struct stamp stamp;

	u64 claimed;		/* by pieces */
	size_t first_piece, pieces;
	bool follows_absence;
	/* The ring's own state, in its first chunk. */
	u64 last_time;
	bool in_gap;
};

struct hardware_id {
	int cpu;
	u8 trace_id;
	u32 sink;
};

/* What is known of each unit while pieces are made. */
struct route {
	u32 sink;
	bool announced;
	struct bus *framed, *raw;
};

struct assembly {
	struct perf_reader *reader;
	struct route *routes;
	struct bus *shared;
	u64 started;
	u8 gap;			/* to go before the next piece */
	bool gap_is_known, stale;
};

bool trace_record(struct perf_reader *reader, const struct record *record)
{
	const u8 *body = record->body;
	struct aux *aux;

	switch (record->type) {
	case RECORD_AUXTRACE_INFO:
		return info_record(reader, record);
	case RECORD_TIME_CONV:
		if (record->size < 24)
			return false;
		time_conversion_record(&reader->input->conversion, record);
		break;
	case PERF_RECORD_LOST:
		reader->lost_records++;
		break;
	case PERF_RECORD_ITRACE_START:
		if (!reader->started.place)
			reader->started = record->stamp;
		reader->started.time = MIN(reader->started.time, record->stamp.time);
		break;
	case PERF_RECORD_AUX_OUTPUT_HW_ID:
		if (record->size < 8)
			return false;
		*vec_add(&reader->hardware_ids) = (struct hardware_id){
			record->cpu, bits(le64(body), 6, 0),
			bits(le64(body), 59, 56) ? bits(le64(body), 39, 8) : 0,
		};
		break;
	case PERF_RECORD_AUX:
		if (record->size < 24 || le64(body) >> 62 || le64(body + 8) >> 48)
			return false;
		aux = vec_add(&reader->auxes);
		*aux = (struct aux){ record->stamp, 0, le64(body), le64(body + 8), le64(body + 16),
				     record->tid, record->cpu };
		if (aux->flags & PERF_AUX_FLAG_OVERWRITE) {
			aux->size = MIN(aux->size, aux->start);
			aux->start -= aux->size;
		}
		break;
	}
	return true;
}

static u64 ring_of(int cpu, u32 tid)
{
	return cpu >= 0 ? (u64)cpu : THREAD_RING | tid;
}

void trace_chunk(struct perf_reader *reader, const struct record *record, u64 offset, u64 size)
{
	*vec_add(&reader->chunks) = (struct chunk){
		ring_of(le32(record->body + 32), le32(record->body + 28)),
		bits(le64(record->body + 8), 61, 0), size, offset, record->stamp,
	};
}

static int compare_chunks(const void *left, const void *right)
{
	const struct chunk *a = left, *b = right;

	return COMPARE(a->ring, b->ring) ?: COMPARE(a->start, b->start) ?:
	       COMPARE(a->offset, b->offset);
}

static int compare_auxes(const void *left, const void *right)
{
	const struct aux *a = left, *b = right;

	return COMPARE(a->stamp.time, b->stamp.time) ?: COMPARE(a->stamp.place, b->stamp.place);
}

/* Chunks overlap by their padding, and where two snapshots hold the same bytes. */
static void trim_chunks(struct perf_reader *reader)
{
	vec_sort(&reader->chunks, compare_chunks);
	for (size_t i = 1; i < reader->chunks.count; i++) {
		struct chunk *chunk = &reader->chunks.at[i - 1];

		if (chunk->ring == chunk[1].ring)
			chunk->size = MIN(chunk->size, chunk[1].start - chunk->start);
	}
}

/* The first chunk of a ring that ends after start, or the place where it would be. */
static struct chunk *find_chunk(const struct perf_reader *reader, u64 ring, u64 start)
{
	size_t low = 0, high = reader->chunks.count;

	while (low < high) {
		const struct chunk *middle = &reader->chunks.at[(low + high) / 2];

		if (middle->ring < ring ||
		    (middle->ring == ring && middle->start + middle->size <= start))
			low = (low + high) / 2 + 1;
		else
			high = (low + high) / 2;
	}
	return reader->chunks.at + low;
}

static size_t unit_of_cpu(const struct input *input, int cpu)
{
	const struct unit *unit = input_unit_of_cpu(input, cpu);

	return unit ? unit->index : input->units.count;
}

static void plug_in(struct bus *bus, struct unit *unit)
{
	if (unit->trace_id && !bus->units[unit->trace_id])
		bus->units[unit->trace_id] = unit;
}

/* The IDs that the driver announces come before perf's guesses, and hold within one sink. */
static void make_buses(struct assembly *assembly)
{
	struct input *input = assembly->reader->input;
	struct route *routes = xcalloc(input->units.count + 1, sizeof(*routes));
	struct bus *only = NULL;

	assembly->routes = routes;
	assembly->shared = bus_new(FRAMING_MEMORY);
	vec_for_each(id, &assembly->reader->hardware_ids) {
		size_t index = unit_of_cpu(input, id->cpu);

		if (index == input->units.count)
			continue;
		input->units.at[index]->trace_id = id->trace_id;
		routes[index] = (struct route){ id->sink, true };
	}
	for (size_t i = 0; i < input->units.count; i++) {
		size_t first = 0;

		if (routes[i].announced)
			plug_in(assembly->shared, input->units.at[i]);
		if (!routes[i].sink)
			continue;
		while (routes[first].sink != routes[i].sink)
			first++;
		routes[i].framed = routes[first].framed ?: bus_new(FRAMING_MEMORY);
		plug_in(routes[i].framed, input->units.at[i]);
	}
	vec_for_each(unit, &input->units)
		plug_in(assembly->shared, *unit);
	for (size_t i = 0; i < input->units.count; i++) {
		if (routes[i].framed && only && only != routes[i].framed)
			return;
		only = routes[i].framed ?: only;
	}
	(only ?: assembly->shared)->has_all_cpus = true;
}

static struct bus *bus_of(struct assembly *assembly, const struct aux *aux)
{
	const struct input *input = assembly->reader->input;
	size_t index = unit_of_cpu(input, aux->cpu);
	struct route *route;

	if (!(aux->flags & AUX_FLAG_RAW))
		return assembly->routes[index].framed ?: assembly->shared;
	index %= input->units.count;
	route = &assembly->routes[index];
	if (!route->raw) {
		route->raw = bus_new(FRAMING_NONE);
		route->raw->units[0] = input->units.at[index];
	}
	return route->raw;
}

static void add_piece(struct assembly *assembly, struct piece *piece, u64 offset, u64 size)
{
	piece->offset = offset;
	piece->size = size;
	piece->gap_before = assembly->gap;
	piece->gap_is_known = assembly->gap_is_known;
	assembly->gap = GAP_NONE;
	assembly->gap_is_known = false;
	vec_push(&assembly->reader->input->pieces, *piece);
}

static void flag_gap(struct assembly *assembly, enum gap_cause cause, bool known)
{
	assembly->gap_is_known = known && (!assembly->gap || assembly->gap_is_known);
	assembly->gap = assembly->gap ?: cause;
}

static void note_absent(struct assembly *assembly, u64 size)
{
	if (!size)
		return;
	if (assembly->reader->snapshot_mode)
		assembly->stale = true;
	else
		flag_gap(assembly, GAP_MISSING, false);
}

static u64 ring_of_aux(const struct perf_reader *reader, const struct aux *aux)
{
	u64 first = reader->chunks.at[0].ring;

	if (!(first & THREAD_RING))
		return MAX(aux->cpu, 0);
	return first == reader->chunks.at[reader->chunks.count - 1].ring ? first :
									   ring_of(-1, aux->tid);
}

static int compare_places(const void *left, const void *right)
{
	const struct aux *a = left, *b = right;

	return COMPARE(a->ring, b->ring) ?: COMPARE(a->start, b->start) ?:
	       COMPARE(a->size, b->size) ?: COMPARE(a->flags, b->flags) ?: compare_auxes(a, b);
}

/*
 * perf 6.1 and 6.12 store a record twice if it comes while they read the ring.
 * Those of other types say the same thing again, and do no harm.
 */
static void order_auxes(struct perf_reader *reader)
{
	struct aux *kept = NULL;

	vec_for_each(aux, &reader->auxes) {
		aux->stamp.time = stamp_time(reader, &aux->stamp);
		aux->ring = ring_of_aux(reader, aux);
	}
	vec_sort(&reader->auxes, compare_places);
	vec_for_each(aux, &reader->auxes) {
		if (kept && kept->ring == aux->ring && kept->start == aux->start &&
		    kept->size == aux->size && kept->flags == aux->flags)
			continue;
		kept = kept ? kept + 1 : reader->auxes.at;
		*kept = *aux;
	}
	reader->auxes.count = kept ? kept + 1 - reader->auxes.at : 0;
	vec_sort(&reader->auxes, compare_auxes);
}

/* Returns whether the file holds the record's last byte. */
static bool claim_chunks(struct assembly *assembly, const struct aux *aux, u64 ring,
			 struct piece *piece)
{
	struct perf_reader *reader = assembly->reader;
	const struct chunk *after = reader->chunks.at + reader->chunks.count;
	u64 at = aux->start, end = at + aux->size;

	for (struct chunk *chunk = find_chunk(reader, ring, at);
	     chunk < after && chunk->ring == ring && chunk->start < end; chunk++) {
		u64 from = MAX(at, chunk->start), to = MIN(end, chunk->start + chunk->size);

		if (piece->bus->framing == FRAMING_MEMORY)
			from += (aux->start - from) % FRAME_SIZE;
		if (from >= to)
			continue;
		note_absent(assembly, from - at);
		if (!chunk->claimed) {
			chunk->first_piece = reader->input->pieces.count;
			chunk->follows_absence = assembly->stale;
		}
		chunk->claimed += to - from;
		chunk->pieces = reader->input->pieces.count + 1 - chunk->first_piece;
		add_piece(assembly, piece, chunk->offset + from - chunk->start, to - from);
		at = to;
	}
	note_absent(assembly, end - at);
	return aux->size && at == end;
}

static void add_pieces(struct assembly *assembly, const struct aux *aux)
{
	struct perf_reader *reader = assembly->reader;
	struct piece piece = { .bus = bus_of(assembly, aux), .fd = reader->fd, .tid = aux->tid };
	u64 ring = aux->ring, *last_time = &piece.bus->last_time;
	struct chunk *state = find_chunk(reader, ring, 0), unused = {};
	bool partial = aux->flags & PERF_AUX_FLAG_PARTIAL, whole;

	if (state == reader->chunks.at + reader->chunks.count || state->ring != ring)
		state = &unused;
	if (ring & THREAD_RING) {
		piece.tid = ring;
		piece.one_thread = true;
	} else if (piece.tid == NO_TID) {
		piece.tid = switches_last_thread(reader, aux->cpu, aux->stamp.time);
	}
	/* The driver may have sorted trace that names no threads into each CPU's own ring. */
	if (piece.one_thread || !unit_names_threads(reader->input->units.at[0]))
		last_time = &state->last_time;
	else
		piece.has_all_cpus = piece.bus->has_all_cpus;
	/* A snapshot's records may each hold all the trace since the start. */
	piece.window.start = reader->snapshot_mode ? 0 : *last_time;
	/* One CPU publishes while the others go on, so a piece may start before the last record. */
	if (piece.has_all_cpus && !reader->snapshot_mode)
		piece.window.start = piece.bus->time_before;
	piece.window.start = MIN(piece.window.start ?: assembly->started, aux->stamp.time);
	piece.window.end = aux->stamp.time;
	if (aux->size) {
		piece.bus->time_before = piece.bus->last_time;
		*last_time = aux->stamp.time;
		reader->input->cut_at_switches |=
			switches_note_record(reader, aux->cpu, piece.tid, aux->stamp.time);
	}
	piece.lossless = !reader->snapshot_mode && !aux->invented && !partial &&
			 !(aux->flags & PERF_AUX_FLAG_TRUNCATED);
	/* An empty record flags where a gap opens, and the ring's next one where it closes. */
	if (partial)
		flag_gap(assembly, GAP_LOST, state->in_gap);
	state->in_gap = !aux->size && (partial || state->in_gap);
	whole = claim_chunks(assembly, aux, ring, &piece);
	if ((aux->flags & PERF_AUX_FLAG_TRUNCATED) && whole)
		reader->input->pieces.at[reader->input->pieces.count - 1].gap_after = GAP_LOST;
	else if (aux->flags & PERF_AUX_FLAG_TRUNCATED)
		flag_gap(assembly, GAP_LOST, false);
}

/* Trace whose AUX record was lost is a gap, and the file shows it only as bytes left over. */
static void find_unclaimed(struct perf_reader *reader)
{
	u64 copied = 0, claimed = 0;

	vec_for_each(chunk, &reader->chunks)
		copied += chunk->size;
	vec_for_each(piece, &reader->input->pieces)
		claimed += piece->size;
	warn("%s lacks some of perf's records, so trace or mappings may be missing; %s",
	     reader->input->path, "if the file is whole, give perf a larger ring with -m");
	if (copied > claimed + 8 * reader->chunks.count && reader->input->pieces.count)
		reader->input->pieces.at[reader->input->pieces.count - 1].gap_after = GAP_MISSING;
}

/* What comes before a change is followed in order too: the system calls begin there. */
static void mark_contested(struct perf_reader *reader)
{
	u64 lead = 0, since = FOREVER;

	for (size_t i = reader->input->pieces.count; i--;) {
		struct piece *piece = &reader->input->pieces.at[i];

		piece->has_change = vec_rank(&reader->contested, time, piece->window.start) !=
				    vec_rank(&reader->contested, time, piece->window.end);
		piece->window.contested = piece->has_change || lead;
		lead = piece->has_change ? CONTEST_LEAD : lead - MIN(lead, piece->size);
	}
	vec_for_each(piece, &reader->input->pieces) {
		if (!piece->window.contested || piece->gap_before)
			since = FOREVER;
		if (piece->window.contested)
			since = MIN(since, piece->gap_before ? piece->window.end : piece->window.start);
		piece->window.followed_since = since;
	}
}

/* Such a chunk is a whole ring, whose pieces no other ring's come between. */
static bool is_whole_history(const struct perf_reader *reader, const struct chunk *chunk)
{
	const struct piece *pieces = reader->input->pieces.at + chunk->first_piece;

	for (size_t i = 0; i < chunk->pieces; i++)
		if (pieces[i].offset - chunk->offset >= chunk->size)
			return false;
	return powerof2(chunk->size) && chunk->start % chunk->size == 0;
}

/*
 * A record that no snapshot holds is either trace that was overwritten or, from
 * a driver that publishes its whole history each time, an earlier edition. Only
 * a snapshot that is full has lost any.
 */
static void find_snapshot_gaps(struct perf_reader *reader)
{
	struct history history = {};

	vec_for_each(chunk, &reader->chunks) {
		bool full = chunk->claimed + FRAME_SIZE > chunk->size;
		struct piece *pieces;

		if (chunk > reader->chunks.at && chunk[-1].ring != chunk->ring) {
			free(history.bytes);
			history = (struct history){};
		}
		if (!chunk->claimed)
			continue;
		pieces = reader->input->pieces.at + chunk->first_piece;
		if (full && chunk->follows_absence)
			pieces->gap_before = GAP_WRAPPED;
		if (is_whole_history(reader, chunk))
			skip_repeated_trace(&history, pieces, chunk->pieces, full);
	}
	free(history.bytes);
}

static void check_usable(const struct perf_reader *reader)
{
	const char *path = reader->input->path;
	u64 announced = 0;

	if (!reader->input->units.count)
		die("%s %s: record with 'perf-cs record' or 'perf record -e cs_etm//'", path,
		    reader->input->damaged ? "has lost the settings of its trace units" :
					     "is not a recording of CoreSight trace");
	if (reader->chunks.count)
		return;
	vec_for_each(aux, &reader->auxes)
		announced += aux->size;
	if (announced)
		die("%s announces %s of trace but holds none: %s", path, in_bytes(announced),
		    reader->snapshot_mode ? "no snapshot was taken; send SIGUSR2, or use -Se" :
					    "the recorder stopped before it copied the trace");
	die("%s holds no trace: the sink delivered nothing; 'perf-cs doctor' tells why", path);
}

/* Old kernels wrote no AUX records for cs_etm; each chunk then stands for itself. */
static void invent_auxes(struct perf_reader *reader)
{
	vec_for_each(chunk, &reader->chunks) {
		bool thread = chunk->ring & THREAD_RING;

		*vec_add(&reader->auxes) = (struct aux){
			{ FOREVER, chunk->stamp.place }, 0, chunk->start, chunk->size, 0,
			thread ? (u32)chunk->ring : NO_TID, thread ? -1 : (int)chunk->ring, true,
		};
	}
}

void trace_finish(struct perf_reader *reader, bool cut_short)
{
	struct assembly assembly = { reader, .started = stamp_time(reader, &reader->started) };
	struct input *input = reader->input;
	struct piece last = { .fd = reader->fd };

	check_usable(reader);
	trim_chunks(reader);
	if (!reader->auxes.count)
		invent_auxes(reader);
	make_buses(&assembly);
	order_auxes(reader);
	vec_for_each(aux, &reader->auxes)
		add_pieces(&assembly, aux);
	if (cut_short)
		flag_gap(&assembly, GAP_MISSING, false);
	last.bus = assembly.shared;
	if (assembly.gap)
		add_piece(&assembly, &last, reader->size, 0);
	if (reader->lost_records)
		find_unclaimed(reader);
	if (reader->snapshot_mode)
		find_snapshot_gaps(reader);
	order_migrations(reader);
	mark_contested(reader);
	read_event_config(reader);
	input->start_time = assembly.started;

	free(assembly.routes);
	free(reader->configs.at);
	free(reader->auxes.at);
	free(reader->chunks.at);
	free(reader->hardware_ids.at);
	free(reader->contested.at);
	free(reader->turns.at);
}
