// SPDX-License-Identifier: GPL-2.0-only
/* The threads that a run has met. They last until the program ends. */
#include <search.h>

#include "decode/batch.h"

struct known_task {
	const void *owner;	/* the thread; the unit, if there is none; NULL, if it is unknown */
	struct task task;
};

static int compare_entries(const void *left, const void *right)
{
	const struct known_task *a = left, *b = right;

	return COMPARE(a->task.tid, b->task.tid) ?: COMPARE((uintptr_t)a->owner, (uintptr_t)b->owner);
}

static char *name_task(const struct thread *thread, const struct unit *unit, u32 tid)
{
	if (!tid)
		return xasprintf("swapper/%d", unit->cpu);
	if (tid != NO_TID)
		return printable(thread && *thread->comm ? thread->comm : "thread", COMM_SIZE);
	if (unit->name)
		return printable(unit->name, COMM_SIZE - 1);
	if (unit->protocol == PROTOCOL_STM)
		return xstrdup("stm");
	return unit->cpu >= 0 ? xasprintf("cpu%d", unit->cpu) : xasprintf("id%02x", unit->trace_id);
}

struct task *task_find(struct tasks *tasks, const struct run *run, const struct cursor *cursor,
		       u32 tid)
{
	bool is_thread = tid && tid != NO_TID;
	const struct thread *thread = is_thread ?
		input_thread(run->input, tid, cursor->piece->window.end) : NULL;
	struct known_task key = { is_thread ? (const void *)thread : cursor->unit, { tid } };
	struct known_task **found = tfind(&key, &tasks->tree, compare_entries), *entry;

	if (found)
		return &(*found)->task;
	entry = xmemdup(&key, sizeof(key), sizeof(key));
	entry->task.pid = thread ? thread->pid : tid;
	entry->task.name = name_task(thread, cursor->unit, tid);
	entry->task.index = tasks->count++;
	entry->task.selected = !run->options->tids.count || run->probing;
	entry->task.selected &= thread || !is_thread || !run->input->known_threads_only;
	vec_for_each(wanted, &run->options->tids)
		entry->task.selected |= *wanted == tid;
	tsearch(entry, &tasks->tree, compare_entries);
	return &entry->task;
}
