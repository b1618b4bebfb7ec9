// SPDX-License-Identifier: GPL-2.0-only
/* Giving a trace unit a program, with the part that follows a task. */
#include "etm4.h"

/* A program with marks has all addresses in range 0, and the traced ones in range 1. */
#define SCOPE_RANGE	1
#define SCOPE_FIRST	(2 * SCOPE_RANGE)

static void load_comparator(struct etm4 *etm, unsigned int comparator, u64 address, u32 attributes)
{
	etm4_update(etm, TRCACVR(comparator), address);
	etm4_update(etm, TRCACATR(comparator), attributes);
}

/* Makes marks follow the filters. Without any range, the scope is whole again. */
static void load_gate(struct etm4 *etm, const struct cs_program *program, u32 ranges, u32 points,
		      bool started)
{
	unsigned int i;

	for (i = SCOPE_FIRST; !ranges && i < SCOPE_FIRST + 2; i++)
		etm4_update(etm, TRCACVR(i), etm4_get(&program->image, TRCACVR(i)));
	etm4_update(etm, TRCRSCTLR(program->inside_selector),
		    ANY_OF(GROUP_RANGES, ranges ?: BIT(SCOPE_RANGE)));
	etm4_update(etm, TRCRSCTLR(program->start_selector),
		    ANY_OF(GROUP_ADDRESSES, FIELD_GET(VISSCTLR_STARTS, points)));
	etm4_update(etm, TRCRSCTLR(program->stop_selector),
		    ANY_OF(GROUP_ADDRESSES, FIELD_GET(VISSCTLR_STOPS, points)));
	etm4_update(etm, TRCSEQSTR, started ? GATE_OUTSIDE : GATE_STOPPED);
}

/* Ranges take comparators in pairs from the bottom, and single addresses from the top. */
static int load_filters(struct etm4 *etm, const struct cs_program *program,
			const struct cs_thread *thread)
{
	unsigned int low = program->marked ? SCOPE_FIRST : 0, high = etm->caps.comparators, i;
	u32 ranges = 0, points = 0, view = REG(&program->image, TRCVICTLR);
	u32 levels = REG(&program->image, TRCACATR(SCOPE_FIRST));

	for (i = 0; i < thread->nr_filters; i++) {
		const struct cs_filter *filter = &thread->filters[i];

		if (high - low < (filter->kind == CS_FILTER_RANGE ? 2 : 1))
			return -ENOSPC;
		if (filter->kind == CS_FILTER_RANGE) {
			ranges |= VIIECTLR_INCLUDE(low / 2);
			load_comparator(etm, low++, filter->first, levels);
			load_comparator(etm, low++, filter->last, levels);
		} else {
			load_comparator(etm, --high, filter->first, 0);
			points |= filter->kind == CS_FILTER_START ? VISSCTLR_START(high) :
								    VISSCTLR_STOP(high);
		}
	}
	if (program->marked && high < SCOPE_FIRST + 2)
		return -ENOSPC;
	if (points && !(thread->saved ? thread->started : !(points & VISSCTLR_STARTS)))
		view &= ~VICTLR_STARTED;
	etm4_update(etm, TRCVIIECTLR, ranges);
	etm4_update(etm, TRCVISSCTLR, points);
	etm4_update(etm, TRCVICTLR, view);
	if (program->marked)
		load_gate(etm, program, ranges, points, view & VICTLR_STARTED);
	return 0;
}

/* A sysfs session has no @thread. */
int etm4_load(struct cs_device *cs, const struct cs_program *program,
	      const struct cs_thread *thread)
{
	struct etm4 *etm = to_etm4(cs);
	int ret = cs_unit_ready(&etm->unit);
	unsigned int i;

	if (ret)
		return ret;
	if (etm->loaded != program->serial) {
		etm4_fetch_state(cs);
		etm4_update_all(etm, &program->image);
		etm->loaded = program->serial;
		etm->filtered = false;
		etm->filter = program->filter;
		etm->guest_filter = program->guest_filter;
		etm->marked = program->marked;
		etm->has_run = false;
	}
	if (!thread)
		return 0;

	for (i = 0; i < program->task_counters; i++)
		etm4_update(etm, TRCCNTVR(i),
			    thread->saved ? thread->counters[i] : REG(&program->image, TRCCNTVR(i)));
	if (thread->nr_filters || etm->filtered)
		ret = load_filters(etm, program, thread);
	etm->filtered = thread->nr_filters;
	return ret;
}

void etm4_save(struct cs_device *cs, const struct cs_program *program, struct cs_thread *thread)
{
	struct etm4 *etm = to_etm4(cs);
	unsigned int i;

	if (REG(&etm->shadow, TRCVISSCTLR)) {
		thread->started = etm4_fetch(etm, TRCVICTLR) & VICTLR_STARTED;
		if (program->marked)
			etm4_fetch(etm, TRCSEQSTR);
	}
	for (i = 0; i < program->task_counters; i++)
		thread->counters[i] = etm4_fetch(etm, TRCCNTVR(i));
	thread->saved = true;
}
