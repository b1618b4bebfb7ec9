/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * PMU events: their names, and how a cs_etm event's attributes ask for them.
 *
 * The drivers and perf-cs both include this. The bit positions and the order of
 * the marks are stored in every perf.data, so none may ever change.
 */
#ifndef CSTRACE_EVENTS_H
#define CSTRACE_EVENTS_H

#include <linux/types.h>

#define CS_MAX_MARKS 4

/* The common events of PMUv3: name, number. */
#define CS_PMU_EVENTS(X)						\
	X(sw_incr, 0x00)		X(l1i_cache_refill, 0x01)	\
	X(l1i_tlb_refill, 0x02)		X(l1d_cache_refill, 0x03)	\
	X(l1d_cache, 0x04)		X(l1d_tlb_refill, 0x05)		\
	X(ld_retired, 0x06)		X(st_retired, 0x07)		\
	X(inst_retired, 0x08)		X(exc_taken, 0x09)		\
	X(exc_return, 0x0a)		X(cid_write_retired, 0x0b)	\
	X(pc_write_retired, 0x0c)	X(br_immed_retired, 0x0d)	\
	X(br_return_retired, 0x0e)	X(unaligned_ldst_retired, 0x0f)	\
	X(br_mis_pred, 0x10)		X(cpu_cycles, 0x11)		\
	X(br_pred, 0x12)		X(mem_access, 0x13)		\
	X(l1i_cache, 0x14)		X(l1d_cache_wb, 0x15)		\
	X(l2d_cache, 0x16)		X(l2d_cache_refill, 0x17)	\
	X(l2d_cache_wb, 0x18)		X(bus_access, 0x19)		\
	X(memory_error, 0x1a)		X(inst_spec, 0x1b)		\
	X(ttbr_write_retired, 0x1c)	X(bus_cycles, 0x1d)		\
	X(l1d_cache_allocate, 0x1f)	X(l2d_cache_allocate, 0x20)	\
	X(br_retired, 0x21)		X(br_mis_pred_retired, 0x22)	\
	X(stall_frontend, 0x23)		X(stall_backend, 0x24)		\
	X(l1d_tlb, 0x25)		X(l1i_tlb, 0x26)		\
	X(l2i_cache, 0x27)		X(l2i_cache_refill, 0x28)	\
	X(l3d_cache_allocate, 0x29)	X(l3d_cache_refill, 0x2a)	\
	X(l3d_cache, 0x2b)		X(l3d_cache_wb, 0x2c)		\
	X(l2d_tlb_refill, 0x2d)		X(l2i_tlb_refill, 0x2e)		\
	X(l2d_tlb, 0x2f)		X(l2i_tlb, 0x30)		\
	X(remote_access, 0x31)		X(ll_cache, 0x32)		\
	X(ll_cache_miss, 0x33)		X(dtlb_walk, 0x34)		\
	X(itlb_walk, 0x35)		X(ll_cache_rd, 0x36)		\
	X(ll_cache_miss_rd, 0x37)

#define CS_EVENT_NUMBER(name, number) CS_EVENT_##name = (number),
enum { CS_PMU_EVENTS(CS_EVENT_NUMBER) };

/* Terms, as name, configN, lowest bit, highest bit. First those that give a number. */
#define CS_NUMBERED_EVENT_TERMS(X)	\
	X(event0, 1, 0, 15)		\
	X(event1, 1, 16, 31)		\
	X(event2, 1, 32, 41)		\
	X(event3, 1, 42, 51)

#define CS_NAMED_EVENT_TERMS(X)			\
	X(l1i_cache_refill, 0, 16, 16)		\
	X(l1i_tlb_refill, 0, 17, 17)		\
	X(l1d_cache_refill, 0, 18, 18)		\
	X(l1d_cache, 0, 19, 19)			\
	X(l1d_tlb_refill, 0, 20, 20)		\
	X(ld_retired, 0, 21, 21)		\
	X(st_retired, 0, 22, 22)		\
	X(inst_retired, 0, 23, 23)		\
	X(exc_taken, 0, 24, 24)			\
	X(exc_return, 0, 25, 25)		\
	X(cid_write_retired, 0, 26, 26)		\
	X(pc_write_retired, 0, 27, 27)		\
	X(br_immed_retired, 1, 52, 52)		\
	X(unaligned_ldst_retired, 1, 53, 53)	\
	X(br_mis_pred, 1, 54, 54)		\
	X(cpu_cycles, 1, 55, 55)		\
	X(br_pred, 1, 56, 56)			\
	X(mem_access, 1, 57, 57)		\
	X(l1i_cache, 1, 58, 58)			\
	X(l1d_cache_wb, 1, 59, 59)		\
	X(l2d_cache, 1, 60, 60)			\
	X(l2d_cache_refill, 1, 61, 61)		\
	X(l2d_cache_wb, 1, 62, 62)		\
	X(bus_access, 1, 63, 63)

#define CS_EVENT_OPTION_TERMS(X)	\
	X(event_period, 0, 32, 47)	\
	X(raw_inputs, 0, 48, 48)	\
	X(thin_event0, 0, 49, 49)

/**
 * struct cs_mark - what one bit of a trace's event packets stands for
 * @number: a PMU event
 * @period: how many occurrences make one mark; at least 1
 * @raw: @number is an input of the trace unit instead
 */
struct cs_mark {
	__u16 number;
	__u16 period;
	_Bool raw;
};

/* Returns NULL for an event that has only a number. */
static inline const char *cs_event_name(unsigned int number)
{
#define CS_EVENT_NAME(name, number)\
	[number] = #name,
	static const char * const names[] = { CS_PMU_EVENTS(CS_EVENT_NAME) };

	return number < sizeof(names) / sizeof(*names) ? names[number] : NULL;
}

#define CS_TERM_VALUE(word, low, high) \
	(((word) ? config1 : config) >> (low) & ((2ULL << ((high) - (low))) - 1))

/*
 * Fills in the marks that an event's attributes ask for: marks[n] is bit n of an
 * event packet. Returns how many were asked for, which may be more than fit.
 */
static inline unsigned int cs_attr_marks(__u64 config, __u64 config1,
					 struct cs_mark marks[CS_MAX_MARKS])
{
#define CS_TERM_CONSTANT(name, word, low, high) const __u16 name = CS_TERM_VALUE(word, low, high);
#define CS_TERM_NUMBER(name, word, low, high) CS_TERM_VALUE(word, low, high),
#define CS_TERM_EVENT(name, word, low, high) CS_TERM_VALUE(word, low, high) * CS_EVENT_##name,
	CS_EVENT_OPTION_TERMS(CS_TERM_CONSTANT)
	const __u16 numbers[] = {
		CS_NUMBERED_EVENT_TERMS(CS_TERM_NUMBER) CS_NAMED_EVENT_TERMS(CS_TERM_EVENT)
	};
	unsigned int count = 0, i;

	for (i = 0; i < sizeof(numbers) / sizeof(*numbers); i++) {
		if (numbers[i] && count++ < CS_MAX_MARKS)
			marks[count - 1] = (struct cs_mark){
				.number = numbers[i],
				.period = event_period && (!i || !thin_event0) ? event_period : 1,
				.raw = raw_inputs && i < CS_MAX_MARKS,
			};
	}
	return count;
}

#endif
