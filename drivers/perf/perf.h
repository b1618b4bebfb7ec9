/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of the cs_etm PMU share. Documentation/architecture.md has the picture. */
#ifndef CSTRACE_PERF_H
#define CSTRACE_PERF_H

#include <linux/perf_event.h>

#include "../core/core.h"

/**
 * struct cs_ring - one AUX area
 * @node: in its session's list
 * @session: the session that may write to it
 * @pages: its pages, listed twice
 * @data: its pages, mapped twice in a row so that no copy has to wrap
 * @size: in bytes
 * @raw: it holds one CPU's bytes at a time, and no frames
 * @mirror: the ring as a buffer for a sink of that kind
 * @handle: open while an event runs with it, and handle.event is set
 * @filled: bytes after the head that are written but not published
 * @gap: trace was lost before those bytes
 * @overrun: trace was lost after them
 * @flagged: a record has already told of the gap
 * @backlog: whole batches that wait for room, and follow what is filled
 * @waiting: how many bytes they have
 * @borrowed: the ring as a buffer, if a sink can write to it
 * @borrower: the capture of that sink
 * @history: snapshot mode: the latest trace
 * @announced: CPUs whose trace ID perf has been told
 */
struct cs_ring {
	struct list_head node;
	struct cs_session *session;
	struct page **pages;
	u8 *data;
	size_t size;
	bool raw;
	struct cs_buffer mirror;
	struct perf_output_handle handle;
	size_t filled;
	bool gap;
	bool overrun;
	bool flagged;
	struct cs_buffer *backlog;
	size_t waiting;
	struct cs_buffer *borrowed;
	struct cs_capture *borrower;
	struct cs_history *history;
	cpumask_var_t announced;
};

/**
 * struct cs_batch - what a sink stores between a start and a stop
 * @span: where
 * @ring: set if that is part of a ring
 * @bridged: if not, a ring that it is to take past a seam; it may have gone since
 * @spoiled: the sink failed
 * @patient: it may wait in a backlog
 */
struct cs_batch {
	struct cs_span span;
	struct cs_ring *ring;
	const struct cs_ring *bridged;
	bool spoiled;
	bool patient;
};

/**
 * struct cs_capture - one sink in a session
 * @node: in its session's list
 * @session: its session
 * @sink: the sink
 * @spare: buffers for batches that can't go straight to a ring
 * @lock: guards the rest; taken inside scheduler locks
 * @runners: the CPUs that trace into the sink now
 * @nr_runners: how many; the sink runs while there are any
 * @nr_arrived: how many of them have paused for a drain
 * @gathering: one has asked the others to
 * @round: counts the drains, made or given up
 * @batch: the one being captured
 * @safe: how much it may hold
 * @useful: how much it should, or 0 if there is no such size
 * @enough: while it holds less, asking the sink for its level may spare a drain
 * @level: how much it held when its rate was last measured
 * @measured: when that was, or when it began
 * @deadline: when it has to be drained or extended
 * @rate: the recent peak, in bytes per microsecond
 * @tardiness: goes up with each timer that is late, and down with each that is not
 * @first_source: the first that was started
 * @fed: a batch has held trace
 * @error: the sink's first failure
 * @failed_source: a source that would not start or stop
 * @broken: the hardware does not answer, so nothing more is tried
 */
struct cs_capture {
	struct list_head node;
	struct cs_session *session;
	struct cs_device *sink;
	struct cs_buffer *spare[2];

	raw_spinlock_t lock;
	struct list_head runners;
	unsigned int nr_runners;
	unsigned int nr_arrived;
	bool gathering;
	unsigned int round;
	struct cs_batch batch;
	u32 safe;
	u32 useful;
	u32 enough;
	size_t level;
	ktime_t measured;
	ktime_t deadline;
	unsigned int rate;
	unsigned int tardiness;
	struct cs_device *first_source;
	bool fed;
	int error;
	struct cs_device *failed_source;
	bool broken;
};

/* One CPU's way to a sink. */
struct cs_lane {
	struct cs_route *route;
	struct cs_capture *capture;
};

/**
 * struct cs_session - all the events that one process has opened
 * @owner: its hold on devices
 * @node: in the list of live sessions
 * @process: the process
 * @exec_id: which of the programs that it has run
 * @users: its events and rings
 * @per_thread: its events follow tasks to any CPU, and each has a ring
 * @had_ring: its first ring has decided @snapshot
 * @snapshot: its rings are overwritten, and read only on request
 * @sorted: records name the thread, so each ring may get only its own CPU's trace
 * @kernel: an event traces the kernel
 * @marked: an event marks PMU events, which takes address comparators
 * @announced: perf has been told a trace ID
 * @dead: a device has gone, and it traces no more
 * @captures: its sinks
 * @rings: its rings
 * @lanes: by CPU; both members are NULL where it does not trace
 *
 * cs_mutex guards changes.
 */
struct cs_session {
	struct cs_owner owner;
	struct list_head node;
	struct pid *process;
	u64 exec_id;
	unsigned int users;
	bool per_thread;
	bool had_ring;
	bool snapshot;
	bool sorted;
	bool kernel;
	bool marked;
	bool announced;
	bool dead;
	struct list_head captures;
	struct list_head rings;
	struct cs_lane lanes[];
};

/* The task whose priority an event has raised, if any, and to what. */
struct cs_reader {
	struct task_struct *task;
	int nice;
};

/**
 * struct cs_event - an event that a user opened, shared by those that inherit from it
 * @session: its session
 * @request: what it asks for
 * @anonymous: its ring takes many threads' trace, with no ID or time to tell whose
 * @reader: who reads its ring
 * @programs: that request for each CPU that it may run on, starting at event->cpu
 */
struct cs_event {
	struct cs_session *session;
	struct cs_request request;
	bool anonymous;
	struct cs_reader reader;
	struct cs_program *programs[];
};

/**
 * struct cs_runner - a CPU, while it traces
 * @event: the event that is running, or NULL if none is
 * @parked: one that would be, if the system were not suspending
 * @ring: that event's ring
 * @capture: where the trace goes
 * @source: the CPU's trace unit
 * @program: what the unit runs
 * @cpu: the CPU
 * @live: the sink is ready for the unit's trace
 * @on: the unit is started
 * @switching: the unit is being started or stopped, in case of an NMI
 * @timer: fires at the capture's deadline
 * @kick: calls this CPU to a drain
 * @node: in the capture's list; its lock guards this and what follows
 * @arrived: it has paused for a drain
 * @missed: a drain went ahead without it
 * @carrying: it has to bring @batch to its ring
 * @batch: a finished batch
 */
struct cs_runner {
	struct perf_event *event;
	struct perf_event *parked;
	struct cs_ring *ring;
	struct cs_capture *capture;
	struct cs_device *source;
	const struct cs_program *program;
	int cpu;
	bool live;
	bool on;
	bool switching;
	struct hrtimer timer;
	call_single_data_t kick;

	struct list_head node;
	bool arrived;
	bool missed;
	bool carrying;
	struct cs_batch batch;
};

/*
 * A second buffer takes the trace while one CPU copies the first for all.
 * A CPU that traces alone keeps its ring's backlog there.
 */
static inline unsigned int cs_nr_spares(const struct cs_capture *capture, bool snapshot)
{
	return snapshot || cs_is_raw(capture->sink) ? 1 : ARRAY_SIZE(capture->spare);
}

static inline bool cs_wants_context(const struct cs_request *request)
{
	return request->context_el1 || request->context_el2;
}

/* terms.c */
extern const struct attribute_group cs_format_group;
extern const struct attribute_group cs_events_group;

u32 cs_name_hash(const char *name);
int cs_parse_terms(const struct perf_event *event, struct cs_request *request,
		   struct cs_device **sink);

/* filter.c */
int cs_filters_validate(struct list_head *filters);
void cs_filters_sync(struct perf_event *event);
void cs_filters_limit(const struct cs_device *source);

/* context.c; not under cs_mutex */
int cs_context_get(const struct cs_event *cs_event);
void cs_context_put(const struct cs_event *cs_event);

/* priority.c; not under cs_mutex, which nests inside locks that the scheduler may need */
void cs_reader_hasten(struct cs_reader *reader, const struct perf_event *event);
void cs_reader_make_way(const struct cs_ring *ring);
void cs_reader_restore(const struct cs_reader *reader);

/* session.c; under cs_mutex */
struct cs_session *cs_session_of_caller(void);
struct cs_session *cs_session_get(bool per_thread);
void cs_session_put(struct cs_session *session);
int cs_session_add_lane(struct cs_session *session, struct cs_device *source,
			struct cs_device *sink);
int cs_session_add_ring(const struct cs_event *cs_event, struct cs_ring *ring, int cpu);
void cs_session_remove_ring(struct cs_ring *ring);

/* ring.c */
#define CS_SHORT_BATCH 4096

/* As of the last open or publish. Whole words keep the head aligned for any sink. */
static inline size_t cs_ring_space(const struct cs_ring *ring)
{
	if (!ring->handle.event || ring->handle.size < ring->filled)
		return 0;
	return round_down(ring->handle.size - ring->filled, CS_WORD_MAX);
}

/* For new trace, which may not overtake the backlog. */
static inline size_t cs_ring_room(const struct cs_ring *ring)
{
	return ring->waiting ? 0 : cs_ring_space(ring);
}

/* Where the next byte goes. */
static inline size_t cs_ring_head(const struct cs_ring *ring)
{
	return (ring->handle.head + ring->filled) & (ring->size - 1);
}

struct cs_ring *cs_ring_alloc(void **pages, int nr_pages, bool snapshot);
void cs_ring_free(struct cs_ring *ring);
struct cs_ring *cs_ring_open(struct perf_event *event);
bool cs_ring_better(const struct cs_ring *ring, const struct cs_ring *than);
void cs_ring_write(struct cs_ring *ring, const void *data, size_t size);
bool cs_ring_defer(struct cs_ring *ring, struct cs_buffer *backlog, const struct cs_trace *trace,
		   size_t trailer);
void cs_ring_settle(struct cs_ring *ring);
void cs_ring_end_batch(struct cs_ring *ring, size_t trailer);
void cs_ring_end_short_batch(struct cs_ring *ring, size_t trailer);
void cs_ring_unwrap(struct cs_ring *ring, const struct cs_span *span);
void cs_ring_break(struct cs_ring *ring, bool loss);
void cs_ring_record(struct cs_ring *ring, size_t size, bool after_gap);
bool cs_ring_due(const struct cs_ring *ring);
void cs_ring_publish(struct cs_ring *ring);
void cs_ring_close(struct cs_ring *ring, bool final);

/* snapshot.c */
struct cs_history *cs_history_alloc(size_t size);
void cs_history_write(struct cs_ring *ring, const void *data, size_t size);
void cs_history_publish(struct cs_ring *ring, bool final);

/* batch.c; under the capture's lock, except for the runner that is carrying */
void cs_batch_open(struct cs_capture *capture, const struct cs_runner *carrier);
bool cs_batch_extend(struct cs_capture *capture);
struct cs_batch cs_batch_close(struct cs_capture *capture);
void cs_batch_deliver(struct cs_capture *capture, const struct cs_batch *batch,
		      struct cs_ring *ring);

/* sort.c */
void cs_sort_trace(struct cs_capture *capture, const struct cs_trace *trace);

/* drain.c; on the runner's CPU with interrupts off */
int cs_runner_start(struct perf_event *event);
void cs_runner_stop(struct perf_event *event);
void cs_runner_switch(void);
void cs_runner_update(struct perf_event *event);
void cs_runner_abort(void *session);
void cs_runners_init(void);
void cs_runners_exit(void);

#endif
