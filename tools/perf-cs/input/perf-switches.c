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

void switches_finish(struct perf_reader *reader)
{
	vec_for_each(unit, &reader->input->units)
		vec_sort(&(*unit)->switches, compare_switches);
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

	if (piece->one_thread)
		return owner;
	for (size_t i = first - (first && first == end); i < end; i++) {
		const struct thread *thread = input_thread(input, switches[i].tid, switches[i].time);
		struct space *space = thread ? thread->space : NULL;

		if (input->user_only && (!space || !space->mappings.count))
			continue;
		if (!found)
			owner = (struct owner){ switches[i].tid, false, space };
		else if (switches[i].tid != owner.tid)
			owner = (struct owner){ NO_TID, true, space == owner.space ? space : NULL };
		found = true;
	}
	return owner;
}
