// SPDX-License-Identifier: GPL-2.0-only
/* Address filters, from perf's form to a source's. */
#include "perf.h"

/* perf doesn't say which event it is checking, so filters must fit every trace unit. */
static unsigned int nr_comparators = UINT_MAX;

void cs_filters_limit(const struct cs_device *source)
{
	nr_comparators = min(nr_comparators, source->nr_comparators);
}

/* The events are most likely those that the caller opened. */
static bool caller_marks_events(void)
{
	struct cs_session *session;
	bool marked;

	mutex_lock(&cs_mutex);
	session = cs_session_of_caller();
	marked = session && session->marked;
	mutex_unlock(&cs_mutex);
	return marked;
}

int cs_filters_validate(struct list_head *filters)
{
	unsigned int count = 0, ranges = 0, needed;
	struct perf_addr_filter *filter;

	list_for_each_entry(filter, filters, entry) {
		bool range = filter->action == PERF_ADDR_FILTER_ACTION_FILTER;

		if (!range && filter->size)
			return cs_fail(NULL, -EOPNOTSUPP,
				       "perf: a start or stop filter takes one address; drop its size");
		ranges += range;
		count++;
	}
	needed = count + ranges;
	/* Marks are gated by a range of all addresses, and one or more of the traced ones. */
	if (caller_marks_events())
		needed += ranges ? 2 : 4;
	if (count > CS_MAX_FILTERS || needed > nr_comparators)
		return cs_fail(NULL, -EOPNOTSUPP,
			       "perf: the filters need %u address comparators and there are %u; use fewer (a range takes two, and PMU events two or four)",
			       needed, min_t(unsigned int, nr_comparators, CS_MAX_FILTERS));
	return 0;
}

void cs_filters_sync(struct perf_event *event)
{
	const struct perf_addr_filter_range *range = event->addr_filter_ranges;
	struct cs_thread *thread = event->hw.addr_filters;
	struct cs_filter *out = thread->filters;
	struct perf_addr_filter *filter;

	list_for_each_entry(filter, &perf_event_addr_filters(event)->list, entry) {
		if (filter->action == PERF_ADDR_FILTER_ACTION_START)
			out->kind = CS_FILTER_START;
		else if (filter->action == PERF_ADDR_FILTER_ACTION_STOP)
			out->kind = CS_FILTER_STOP;
		else
			out->kind = CS_FILTER_RANGE;
		out->first = range->start;
		out->last = range->start + (range->size ? range->size - 1 : 0);
		out++;
		range++;
	}

	/* Filters that only moved, as in dlopen(), leave the start/stop state as it is. */
	if (thread->nr_filters != out - thread->filters)
		thread->saved = false;
	thread->nr_filters = out - thread->filters;
}
