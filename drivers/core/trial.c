// SPDX-License-Identifier: GPL-2.0-only
/*
 * Trials, for perf-cs doctor: a little real trace down one path, which need not
 * be a path that firmware describes. Root writes to /sys/bus/coresight/trial
 *
 *	SOURCE [OUTPUT INPUT LINK]... OUTPUT INPUT SINK [low|ports]	or	SOURCE SINK
 *
 * and reads back the outcome. With "low", the buffer's bus address has 32 bits.
 * With "ports", replicators also pass the trace to the trace ports that they feed.
 * One without a clock then stalls the path, which shows without an access to it.
 *
 * A trial is a session that begins and ends within that write, under cs_mutex.
 * So no other session sees the ports that it opens, and nothing outlives it.
 */
#include <linux/dma-mapping.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "core.h"

#define MAX_STEPS	32
#define SHOWN_BYTES	1024
#define BRANCHES	256

/* A device on the path, and what the graph says of its outputs meanwhile. */
struct step {
	struct cs_device *cs;
	unsigned int output;
	unsigned int next_input;
	struct cs_device *peers[CS_MAX_PORTS];
};

struct trial {
	struct step steps[MAX_STEPS];
	unsigned int nr_links;	/* 0 if the graph picks the way */
	struct cs_device *source;
	struct cs_device *sink;
	bool low;
	bool ports;
	struct cs_program *program;
	struct cs_span span;
	int source_error;
};

static struct {
	int error;
	int sink_error;
	bool spoke;
	u8 id;
	u64 address;
	size_t stored;
	u8 data[SHOWN_BYTES];
	struct cs_listener listener;
} outcome;

static struct cs_owner trial_owner = { .name = "perf-cs doctor", .spares_ports = true };

static struct cs_device *find(const char *name)
{
	struct cs_device *cs;

	cs_for_each_device(cs)
		if (!strcmp(dev_name(&cs->dev), name))
			return cs;
	return NULL;
}

static bool parse(struct trial *trial, char **words, int count)
{
	unsigned int i, j;

	trial->low = count && !strcmp(words[count - 1], "low");
	trial->ports = count && !strcmp(words[count - 1], "ports");
	count -= trial->low || trial->ports;
	if (count < 2 || (count > 2 && count % 3 != 1) || count / 3 >= MAX_STEPS)
		return false;
	trial->nr_links = count / 3;
	trial->source = find(words[0]);
	trial->sink = find(words[count - 1]);
	trial->steps[trial->nr_links].cs = trial->sink;

	for (i = 0; i < trial->nr_links; i++, words += 3) {
		struct step *step = &trial->steps[i];

		step->cs = find(words[0]);
		if (!step->cs || step->cs == trial->sink || kstrtouint(words[1], 10, &step->output) ||
		    kstrtouint(words[2], 10, &step->next_input))
			return false;
		/* A sink that writes to memory passes nothing on. */
		if (step->cs->ops->sink && !step->cs->capacity)
			return false;
		for (j = 0; j < i; j++)
			if (trial->steps[j].cs == step->cs)
				return false;
	}
	return trial->source && trial->source->ops->source && trial->sink && trial->sink->ops->sink;
}

/* The graph has the trial's links only while the route is being planned. */
static struct cs_route *open_route(struct trial *trial)
{
	struct step *step, *end = trial->steps + trial->nr_links;
	struct cs_route *route;
	unsigned int i;

	for (step = trial->steps; step < end; step++) {
		if (step->output >= step->cs->nr_out)
			return ERR_PTR(cs_fail(step->cs, -ERANGE, "it has no output %u; correct the tree",
					       step->output));
		if (step->next_input >= step[1].cs->nr_in)
			return ERR_PTR(cs_fail(step[1].cs, -ERANGE, "it has no input %u; correct the tree",
					       step->next_input));
	}
	for (step = trial->steps; step < end; step++) {
		for (i = 0; i < step->cs->nr_out; i++) {
			step->peers[i] = step->cs->out[i].peer;
			step->cs->out[i].peer = i == step->output ? step[1].cs : NULL;
		}
		swap(step->cs->out[step->output].remote_port, step->next_input);
	}
	route = cs_route_open(&trial_owner, trial->source, trial->sink);
	for (step = trial->steps; step < end; step++) {
		for (i = 0; i < step->cs->nr_out; i++)
			step->cs->out[i].peer = step->peers[i];
		swap(step->cs->out[step->output].remote_port, step->next_input);
	}
	return route;
}

static struct cs_buffer *alloc_buffer(struct trial *trial)
{
	struct device *dev = trial->sink->dev.parent;
	u64 limit = dev->bus_dma_limit;
	struct cs_buffer *buffer;

	if (trial->low)
		dev->bus_dma_limit = min_not_zero(limit, DMA_BIT_MASK(32));
	buffer = trial->sink->ops->sink->alloc(trial->sink, PAGE_SIZE);
	dev->bus_dma_limit = limit;
	return buffer;
}

/* On the source's CPU with interrupts off, so the trace shows this function and no one's data. */
static void trace_self(void *arg)
{
	struct trial *trial = arg;
	struct cs_device *source = trial->source, *sink = trial->sink;
	const struct cs_source_ops *ops = source->ops->source;
	int ret, i;

	sink->ops->sink->start(sink, &trial->span);
	ret = ops->load(source, trial->program, NULL);
	if (!ret) {
		ret = ops->start(source);
		for (i = 0; i < BRANCHES; i++)
			barrier();
		ret = ops->stop(source) ?: ret;
	}
	trial->source_error = ret;
	outcome.sink_error = sink->ops->sink->stop(sink, &trial->span);
}

static int run_on_cpu(struct trial *trial, struct cs_request *request)
{
	struct cs_device *source = trial->source;
	int ret;

	request->timestamps = true;
	trial->program = source->ops->source->compile(source, request);
	if (IS_ERR(trial->program)) {
		outcome.listener.length = 0;
		request->timestamps = false;
		trial->program = source->ops->source->compile(source, request);
	}
	if (IS_ERR(trial->program))
		return PTR_ERR(trial->program);
	ret = smp_call_function_single(source->cpu, trace_self, trial, true);
	kfree(trial->program);
	if (ret)
		return cs_fail(source, ret, "CPU %d is offline; bring it online first", source->cpu);
	if (trial->source_error)
		return cs_fail(source, trial->source_error,
			       "it does not start or stop; check the trace clock");
	outcome.spoke = true;
	return 0;
}

static int run_anywhere(struct trial *trial, struct cs_request *request)
{
	struct cs_device *source = trial->source, *sink = trial->sink;
	const struct cs_source_ops *ops = source->ops->source;
	int ret;

	sink->ops->sink->start(sink, &trial->span);
	ret = ops->start_manual(source, request);
	if (!ret) {
		outcome.spoke = ops->ping;
		if (ops->ping)
			ops->ping(source);
		ops->stop_manual(source);
	}
	outcome.sink_error = sink->ops->sink->stop(sink, &trial->span);
	return ret;
}

static int capture(struct trial *trial)
{
	struct cs_request request = { .kernel = true, .sync_order = cs_sync_order(trial->sink) };
	struct cs_buffer *buffer = alloc_buffer(trial);
	struct cs_trace trace;
	int ret;

	if (IS_ERR(buffer))
		return PTR_ERR(buffer);
	trial->span = (struct cs_span){ .buffer = buffer, .size = buffer->size };
	if (buffer->dev)
		outcome.address = cs_buffer_address(buffer, 0);
	ret = trial->source->cpu >= 0 ? run_on_cpu(trial, &request) : run_anywhere(trial, &request);

	trace = cs_span_read(&trial->span);
	outcome.stored = trace.size[trace.size[0] ? 0 : 1];
	memcpy(outcome.data, trace.data[trace.size[0] ? 0 : 1],
	       min(outcome.stored, sizeof(outcome.data)));
	cs_sink_free(trial->sink, buffer);
	return ret;
}

/* Runs the clocks of the trace ports that get the trace, and opens the way to them. */
static void feed_ports(struct trial *trial, const struct cs_route *route, bool feed)
{
	const struct cs_hop *hop;
	unsigned int i;

	for (hop = route->hops; hop->out; hop++) {
		for (i = 0; i < hop->cs->nr_out && (trial->ports || !hop->cs->ops->connect); i++) {
			struct cs_hop side = { hop->cs, .out = &hop->cs->out[i] };
			struct cs_device *port = side.out->peer;

			if (!cs_is_idle_port(port) ||
			    (feed ? cs_power_get(port) : !cs_port_used(side.out)))
				continue;
			cs_hop_mark(&side, trial->source->trace_id, feed);
			if (!feed)
				cs_power_put(port);
		}
	}
}

static void run(struct trial *trial)
{
	u8 usual_id = trial->source->trace_id;
	struct cs_route *route;

	memset(&outcome, 0, sizeof(outcome));
	cs_listen(&outcome.listener);
	route = open_route(trial);
	outcome.error = PTR_ERR_OR_ZERO(route);
	if (!outcome.error) {
		outcome.id = trial->source->trace_id;
		feed_ports(trial, route, true);
		outcome.error = capture(trial);
		feed_ports(trial, route, false);
		cs_route_close(route);
	}
	trial->source->trace_id = usual_id;
	cs_listen(NULL);
}

static ssize_t trial_store(CS_BUS_CONST struct bus_type *bus, const char *buf, size_t size)
{
	struct trial *trial = kzalloc(sizeof(*trial), GFP_KERNEL);
	int count, ret = -ENOMEM;
	char **words = argv_split(GFP_KERNEL, buf, &count);

	if (trial && words) {
		mutex_lock(&cs_mutex);
		ret = parse(trial, words, count) ? 0 :
		      cs_fail(NULL, -EINVAL, "trial: that is no path from a source to a sink; %s",
			      "write SOURCE OUTPUT INPUT ... SINK");
		if (!ret)
			run(trial);
		mutex_unlock(&cs_mutex);
	}
	if (words)
		argv_free(words);
	kfree(trial);
	return ret ?: size;
}

/* Two lines, and then the drivers' own. spoke: the source is sure to have sent something. */
static ssize_t trial_show(CS_BUS_CONST struct bus_type *bus, char *buf)
{
	size_t i;
	int at;

	mutex_lock(&cs_mutex);
	at = sysfs_emit(buf, "error=%d sink_error=%d spoke=%d id=%#x address=%#llx stored=%zu\n",
			-outcome.error, -outcome.sink_error, outcome.spoke, outcome.id,
			outcome.address, outcome.stored);
	for (i = 0; i < min(outcome.stored, sizeof(outcome.data)); i++)
		at += sysfs_emit_at(buf, at, "%02x", outcome.data[i]);
	at += sysfs_emit_at(buf, at, "\n%.*s", (int)outcome.listener.length, outcome.listener.lines);
	mutex_unlock(&cs_mutex);
	return at;
}

struct bus_attribute bus_attr_trial = __ATTR_RW_MODE(trial, 0600);
