// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/runs.h"
#include "util/index.h"

/* A thread's unfinished run, in user space or in the kernel. */
struct open_run {
	u32 first, last;	/* last is 0 if there is none */
	bool interrupted;
	u64 resume;
};

static struct runs runs;
static struct index numbers;
static DECLARE_VEC(struct open_run *) threads;

static inline void count_run(u32 first, u32 last, u32 target)
{
	u64 key = (u64)(first | 1) << 32 | last;
	u32 number = index_find(&numbers, key, target & ~1U);

	if (unlikely(!number)) {
		number = index_add(&numbers, key, target & ~1U);
		*vec_add(&runs.all) = (struct straight_run){ first, last, target };
	}
	runs.all.at[number - 1].count++;
}

static void close_run(struct open_run *run)
{
	if (run->last)
		count_run(run->first, run->last, 0);
	*run = (struct open_run){};
}

static struct open_run *run_of(struct task *task, bool in_kernel)
{
	if (unlikely(!task->user)) {
		task->user = xcalloc(2, sizeof(struct open_run));
		vec_push(&threads, task->user);
	}
	return (struct open_run *)task->user + in_kernel;
}

static bool continues(const struct open_run *run, const struct block *block)
{
	const struct block *last = range_block(run->last);

	if (run->interrupted && block->start != run->resume)
		return false;
	if (range_branches(run->last))
		return last->kind != BLOCK_EXCEPTION_RETURN;
	return block->image == last->image && block->start == block_end(last);
}

static void take_ranges(struct sink *sink, const struct cursor *cursor, const u32 *ranges,
			size_t count)
{
	struct open_run *run = run_of(cursor->task, cursor->level);
	u32 first, last;

	if (run->last && !continues(run, range_block(ranges[0])))
		close_run(run);
	first = run->last ? run->first : ranges[0];
	last = run->last;
	for (size_t i = 0; i < count; i++) {
		if (range_branches(last)) {
			count_run(first, last, ranges[i]);
			first = ranges[i];
		}
		last = ranges[i];
	}
	*run = (struct open_run){ first, last };
}

static void take_event(struct sink *sink, const struct cursor *cursor, const struct event *event)
{
	struct open_run *run = run_of(cursor->task, cursor->level);

	switch (event->type) {
	case EVENT_EXCEPTION:
		if (!run->interrupted)
			run->resume = event->address;
		run->interrupted = true;
		break;
	case EVENT_TRACE_ON:
		if (!run->interrupted)
			close_run(run);
		break;
	case EVENT_GAP:
		close_run(run_of(cursor->task, !cursor->level));
		close_run(run);
		break;
	case EVENT_NO_CODE:
	case EVENT_MISMATCH:
		close_run(run);
		break;
	}
}

struct runs *runs_start(void)
{
	runs.sink = (struct sink){ take_ranges, take_event };
	return &runs;
}

void runs_finish(struct runs *finished)
{
	vec_for_each(pair, &threads) {
		close_run(&(*pair)[0]);
		close_run(&(*pair)[1]);
	}
}
