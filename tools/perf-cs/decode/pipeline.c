// SPDX-License-Identifier: GPL-2.0-only
/* Runs batches through their three steps. Each thread takes whichever step is due. */
#include <pthread.h>
#include <sched.h>

#include "decode/batch.h"

/* Enough for the other threads to go on while the analysis loads a library's symbols. */
#define EXTRA_SLOTS 3

struct slot {
	struct batch batch;
	u64 number;
	enum { FREE, TAKEN, DECODED } state;
};

struct pipeline {
	const struct run *run;
	struct reader *reader;
	struct delivery *delivery;
	struct slot *slots;
	size_t slot_count;
	cpu_set_t cpus;

	pthread_mutex_t lock;	/* guards what follows, and each slot's number and state */
	pthread_cond_t changed;
	u64 read, delivered;
	bool reading, delivering, ended, abandoned;
};

static void deliver(struct pipeline *pipeline, struct slot *slot)
{
	bool wanted = !pipeline->abandoned;

	pipeline->delivering = true;
	pthread_mutex_unlock(&pipeline->lock);
	if (wanted)
		delivery_take(pipeline->delivery, &slot->batch);
	pthread_mutex_lock(&pipeline->lock);
	pipeline->abandoned = pipeline->run->sink->done;
	pipeline->delivering = false;
	pipeline->delivered++;
	slot->state = FREE;
}

static void read_and_decode(struct pipeline *pipeline, struct slot *slot)
{
	struct batch *batch = &slot->batch;
	bool found = !pipeline->abandoned;

	pipeline->reading = true;
	pthread_mutex_unlock(&pipeline->lock);
	found = found && reader_fill(pipeline->reader, batch);
	pthread_mutex_lock(&pipeline->lock);
	pipeline->reading = false;
	pipeline->ended = !found;
	if (!found)
		return;
	slot->state = TAKEN;
	slot->number = pipeline->read++;
	pthread_cond_signal(&pipeline->changed);
	pthread_mutex_unlock(&pipeline->lock);
	for (size_t i = 0; i < batch->lane_count; i++)
		lane_decode_body(pipeline->run, batch, batch->lanes[i]);
	pthread_mutex_lock(&pipeline->lock);
	slot->state = DECODED;
}

static void *work(void *argument)
{
	struct pipeline *pipeline = argument;

	pthread_mutex_lock(&pipeline->lock);
	while (!pipeline->ended || pipeline->delivered < pipeline->read) {
		struct slot *due = NULL, *unused = NULL;

		/* The first free slot is the likeliest to be in the cache. */
		for (struct slot *at = pipeline->slots + pipeline->slot_count; at-- > pipeline->slots;) {
			if (at->state == FREE)
				unused = at;
			else if (at->state == DECODED && at->number == pipeline->delivered)
				due = at;
		}
		if (due && !pipeline->delivering) {
			deliver(pipeline, due);
		} else if (unused && !pipeline->ended && !pipeline->reading) {
			read_and_decode(pipeline, unused);
		} else {
			pthread_cond_wait(&pipeline->changed, &pipeline->lock);
			continue;
		}
		pthread_cond_broadcast(&pipeline->changed);
	}
	pthread_mutex_unlock(&pipeline->lock);
	return NULL;
}

static void *help(void *argument)
{
	struct pipeline *pipeline = argument;

	sched_setaffinity(0, sizeof(pipeline->cpus), &pipeline->cpus);
	/* This takes as long as the first batches, and all would wait if the analysis had to do it. */
	vec_for_each(mapping, &pipeline->run->input->global.mappings)
		if (mapping->image->kallsyms)
			kallsyms_index(mapping->image);
	return work(pipeline);
}

/* Linux may queue a new thread behind its maker for milliseconds, so each starts elsewhere. */
static size_t start_helpers(struct pipeline *pipeline, pthread_t *threads, size_t wanted)
{
	pthread_attr_t elsewhere;
	size_t started = 0;
	cpu_set_t others;

	sched_getaffinity(0, sizeof(pipeline->cpus), &pipeline->cpus);
	others = pipeline->cpus;
	CPU_CLR(sched_getcpu(), &others);
	pthread_attr_init(&elsewhere);
	if (CPU_COUNT(&others))
		pthread_attr_setaffinity_np(&elsewhere, sizeof(others), &others);
	while (started < wanted && !pthread_create(&threads[started], &elsewhere, help, pipeline))
		started++;
	pthread_attr_destroy(&elsewhere);
	return started;
}

void run_pipeline(const struct run *run)
{
	size_t jobs = run->options->jobs, started;
	struct pipeline pipeline = {
		run, reader_new(run), delivery_new(run), .slot_count = jobs + EXTRA_SLOTS,
		.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER,
	};
	pthread_t *threads = xcalloc(jobs, sizeof(*threads));

	pipeline.slots = xcalloc(pipeline.slot_count, sizeof(*pipeline.slots));
	started = start_helpers(&pipeline, threads, jobs - 1);
	work(&pipeline);
	while (started)
		pthread_join(threads[--started], NULL);
	delivery_finish(pipeline.delivery);
	reader_free(pipeline.reader);
	for (size_t i = 0; i < pipeline.slot_count; i++)
		batch_release(&pipeline.slots[i].batch);
	free(pipeline.slots);
	free(threads);
}

void decode_input(const struct input *input, const struct decode_options *options, struct sink *sink,
		  struct totals *totals)
{
	struct run run = { input, options, sink, totals };

	blocks_init();
	if (sink->wants_time)
		clock_calibrate(&run);
	totals->clock = run.clock.description;
	totals->damaged |= input->damaged;
	run_pipeline(&run);
}

const char *gap_cause_text(enum gap_cause cause)
{
	static const char *const texts[GAP_CAUSES] = {
		[GAP_LOST] = "the driver lost trace",
		[GAP_WRAPPED] = "the buffer wrapped",
		[GAP_STOPPED] = "the sink was stopped",
		[GAP_MISSING] = "the file lacks trace",
		[GAP_OVERFLOW] = "the trace unit overflowed",
		[GAP_NO_SYNC] = "trace began between syncs",
		[GAP_BAD_PACKET] = "a packet was invalid",
		[GAP_DROPPED] = "the STM dropped writes",
	};

	return texts[cause];
}
