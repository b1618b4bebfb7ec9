// SPDX-License-Identifier: GPL-2.0-only
/*
 * Handing out a trace unit's resources to the parts of a program. When one kind
 * runs out, the builder notes that and goes on with number 0, so that a part
 * needs to check only once.
 */
#include "etm4.h"

#define EVEN_BITS 0x55555555UL

/* Whatever the image does not use yet is free. @comparator_use may be NULL. */
void etm4_builder_init(struct etm4_builder *b, const struct etm4 *etm, struct cs_program *program,
		       const u8 *comparator_use)
{
	unsigned int i;

	*b = (struct etm4_builder){ .etm = etm, .program = program, .image = &program->image };
	for (i = FIRST_SELECTOR; i < etm->caps.selectors; i++)
		__assign_bit(i, &b->selectors, !REG(b->image, TRCRSCTLR(i)));
	for (i = 0; i < etm->caps.counters; i++)
		__assign_bit(i, &b->counters, !REG(b->image, TRCCNTCTLR(i)));
	for (i = 0; i < etm->caps.comparators; i++)
		__assign_bit(i, &b->comparators, !comparator_use || comparator_use[i] == USE_NONE);
}

static unsigned int run_out(struct etm4_builder *b, const char *what)
{
	b->lacking = b->lacking ?: what;
	return 0;
}

/* Pairs come from the bottom and single ones from the top, so that no pair is split. */
static unsigned int take_two(struct etm4_builder *b, unsigned long *free, const char *what)
{
	unsigned long pairs = *free & (*free >> 1) & EVEN_BITS;

	if (!pairs)
		return run_out(b, what);
	*free &= ~(3UL << __ffs(pairs));
	return __ffs(pairs);
}

static unsigned int take_one(struct etm4_builder *b, unsigned long *free, const char *what)
{
	unsigned int last;

	if (!*free)
		return run_out(b, what);
	last = __fls(*free);
	__clear_bit(last, free);
	return last;
}

/* Returns the selector's event. */
u8 etm4_add_selector(struct etm4_builder *b, u32 control)
{
	unsigned int selector = take_one(b, &b->selectors, "resource selectors");

	REG(b->image, TRCRSCTLR(selector)) = control;
	return selector;
}

/* Returns the event that is true when both selectors are. */
u8 etm4_add_pair(struct etm4_builder *b, u32 first, u32 second)
{
	unsigned int selector = take_two(b, &b->selectors, "resource selectors");

	REG(b->image, TRCRSCTLR(selector)) = first;
	REG(b->image, TRCRSCTLR(selector + 1)) = second;
	return EVENT_PAIR | selector / 2;
}

/* Returns the counter, which is the lowest that was free. */
unsigned int etm4_add_counter(struct etm4_builder *b, u16 reload, u32 control)
{
	unsigned int counter = b->counters ? __ffs(b->counters) : run_out(b, "counters");

	__clear_bit(counter, &b->counters);
	REG(b->image, TRCCNTRLDVR(counter)) = reload;
	REG(b->image, TRCCNTVR(counter)) = reload;
	REG(b->image, TRCCNTCTLR(counter)) = control;
	return counter;
}

/* Returns an event that happens once for every @reload + 1 of @event. */
u8 etm4_add_divider(struct etm4_builder *b, u8 event, u16 reload)
{
	unsigned int counter = etm4_add_counter(b, reload, CNTCTLR_SELF_RELOAD | event);

	return etm4_add_selector(b, ANY_OF(GROUP_COUNTERS_AND_STATES, BIT(counter)));
}

static void set_comparator(struct etm4_builder *b, unsigned int comparator, u64 address)
{
	etm4_set(b->image, TRCACVR(comparator), address);
	etm4_set(b->image, TRCACATR(comparator), 0);
}

/* Returns the comparator. */
unsigned int etm4_add_address(struct etm4_builder *b, u64 address)
{
	unsigned int comparator = take_one(b, &b->comparators, "address comparators");

	set_comparator(b, comparator, address);
	return comparator;
}

/* Returns a range that holds every address at every level. */
unsigned int etm4_add_whole_range(struct etm4_builder *b)
{
	unsigned int comparator = take_two(b, &b->comparators, "address comparators");

	set_comparator(b, comparator, 0);
	set_comparator(b, comparator + 1, U64_MAX);
	return comparator / 2;
}
