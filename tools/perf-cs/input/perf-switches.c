// SPDX-License-Identifier: GPL-2.0-only
/* Which thread a CPU ran, by perf's records of context switches: for trace that names none. */
#include "input/perf.h"

void switch_record(struct perf_reader *reader, const struct record *record)
{
	struct unit *unit = input_unit_of_cpu(reader->input, record->cpu);

	if (unit && !unit_names_threads(unit) && reader->input->timed)
		*vec_add(&unit->switches) = (struct thread_switch){
			record->stamp.time, record->tid, record->misc & PERF_RECORD_MISC_SWITCH_OUT,
		};
}

static int compare_switches(const void *left, const void *right)
{
	const struct thread_switch *a = left, *b = right;

	return COMPARE(a->time, b->time) ?: COMPARE(b->out, a->out);
}

/* A thread that has exited has no ID in its last records. */
void switches_finish(struct perf_reader *reader)
{
	vec_for_each(unit, &reader->input->units) {
		vec_sort(&(*unit)->switches, compare_switches);
		vec_for_each(at, &(*unit)->switches)
			if (at->tid == NO_TID && at->out && at > (*unit)->switches.at && !at[-1].out)
				at->tid = at[-1].tid;
	}
}

u32 switches_last_thread(const struct perf_reader *reader, int cpu, u64 time)
{
	const struct unit *unit = input_unit_of_cpu(reader->input, cpu);
	size_t rank = unit ? vec_rank(&unit->switches, time, time) : 0;

	return rank ? unit->switches.at[rank - 1].tid : NO_TID;
}

/* Mainline ends a record after the switch. Only a CPU's last one can come before. */
bool switches_note_record(struct perf_reader *reader, int cpu, u32 tid, u64 time)
{
	struct unit *unit = input_unit_of_cpu(reader->input, cpu);
	size_t next = unit ? vec_rank(&unit->switches, time, time) : 0;
	struct thread_switch *out;

	if (!unit || next == unit->switches.count)
		return false;
	out = &unit->switches.at[next];
	if (!out->out || out->tid != tid || out->cut)
		return false;
	out->cut = true;
	return ++unit->cuts > 1 && !reader->snapshot_mode;
}

/* A thread that comes in or goes out within the piece has run in it, and so has one that stays. */
struct owner input_owner(const struct input *input, const struct piece *piece,
			 const struct unit *unit)
{
	const struct thread_switch *switches = unit->switches.at;
	size_t first = vec_rank(&unit->switches, time, piece->window.start);
	size_t end = vec_rank(&unit->switches, time, piece->window.end);
	struct owner owner = { piece->tid };
	bool found = false;

	if (piece->one_thread || input->cut_at_switches)
		return owner;
	for (size_t i = first - (first && first == end); i < end; i++) {
		const struct thread *thread = input_thread(input, switches[i].tid, switches[i].time);
		struct space *space = thread ? thread->space : NULL;

		if (switches[i].cut || (input->user_only && (!space || !space->mappings.count)))
			continue;
		if (!found)
			owner = (struct owner){ switches[i].tid, false, space };
		else if (switches[i].tid != owner.tid)
			owner = (struct owner){ NO_TID, true, space == owner.space ? space : NULL };
		found = true;
	}
	return owner;
}
