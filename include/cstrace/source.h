/* SPDX-License-Identifier: GPL-2.0-only */
/* What the core asks of a device that makes trace. */
#ifndef CSTRACE_SOURCE_H
#define CSTRACE_SOURCE_H

#include <cstrace/device.h>
#include <cstrace/events.h>

#define CS_MAX_FILTERS	8

/* Trace for @window cycles in every @period windows. A zero window traces always. */
struct cs_strobe {
	u16 window;
	u16 period;
};

/**
 * struct cs_request - what a perf event asks for, in terms that fit any trace unit
 * @user: trace user space
 * @kernel: trace the kernel
 * @guest: trace the kernels of virtual machines
 * @branch_broadcast: give the target of every taken branch
 * @return_stack: leave out return addresses that a decoder can predict
 * @stall: slow the core down rather than overflow
 * @context_el1: tag trace with CONTEXTIDR_EL1
 * @context_el2: tag trace with CONTEXTIDR_EL2
 * @cycles: count cycles
 * @timestamps: insert timestamps
 * @cycle_threshold: the fewest cycles worth a count
 * @timestamp_cycles: cycles between timestamps; 0 for only those at sync points
 * @sync_order: log2 of the bytes between sync points
 * @strobe: trace in bursts
 * @trigger_address: sysfs sessions: if not 0, external output 0 fires when this is executed
 * @nr_marks: entries in @marks
 * @marks: the PMU events to mark in the trace
 */
struct cs_request {
	bool user;
	bool kernel;
	bool guest;
	bool branch_broadcast;
	bool return_stack;
	bool stall;
	bool context_el1;
	bool context_el2;
	bool cycles;
	bool timestamps;
	unsigned int cycle_threshold;
	unsigned int timestamp_cycles;
	unsigned int sync_order;
	struct cs_strobe strobe;
	u64 trigger_address;
	unsigned int nr_marks;
	struct cs_mark marks[CS_MAX_MARKS];
};

enum cs_filter_kind { CS_FILTER_RANGE, CS_FILTER_START, CS_FILTER_STOP };

/* @last is inclusive. A filter on a file that isn't mapped has both addresses 0. */
struct cs_filter {
	enum cs_filter_kind kind;
	u64 first;
	u64 last;
};

/**
 * struct cs_thread - the part of a trace unit's state that follows a task
 * @nr_filters: entries in @filters
 * @filters: at the addresses that they have in this task
 * @saved: the rest holds what the unit had when the task last stopped
 * @started: the state of the start/stop logic
 * @counters: the counters that strobe the trace or thin its marks
 */
struct cs_thread {
	unsigned int nr_filters;
	struct cs_filter filters[CS_MAX_FILTERS];
	bool saved;
	bool started;
	u16 counters[4];
};

/**
 * struct cs_source_ops - a source
 * @compile: turn a request into a program that the caller frees with kfree(),
 *	or refuse it through cs_fail(); under cs_mutex
 * @load: make the stopped unit ready to run a program for a task; -ENXIO if its CPU is leaving
 * @save: note the stopped unit's state for the next @load
 * @start: begin a stream, with a sync
 * @stop: end it; on return all its trace has left the unit
 * @start_manual: start with the settings made in sysfs; under cs_mutex
 * @stop_manual: the reverse
 * @ping: optional: once started by hand, emit a packet without ever stalling; under cs_mutex
 * @resync: optional: its sink has begun a new capture, so send a sync; under cs_mutex
 *
 * @load, @save, @start and @stop run on the unit's CPU with interrupts off and
 * perhaps a scheduler lock held, so they may not log. A source that belongs to
 * no CPU has only the last three hooks.
 */
struct cs_source_ops {
	struct cs_program *(*compile)(struct cs_device *cs, const struct cs_request *request);
	int (*load)(struct cs_device *cs, const struct cs_program *program,
		    const struct cs_thread *thread);
	void (*save)(struct cs_device *cs, const struct cs_program *program,
		     struct cs_thread *thread);
	int (*start)(struct cs_device *cs);
	int (*stop)(struct cs_device *cs);
	int (*start_manual)(struct cs_device *cs, const struct cs_request *request);
	void (*stop_manual)(struct cs_device *cs);
	void (*ping)(struct cs_device *cs);
	void (*resync)(struct cs_device *cs);
};

#endif
