// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sending trace from each source to each sink, and narrowing the failures down.
 *
 * A link that has carried trace is sound. Of the other links on a path that
 * failed, the broken one is the one that the most failures have in common.
 */
#include "bringup/doctor.h"

#define MAX_LINE 512

static DECLARE_VEC(struct trial) trials;

bool can_send(const struct device *device)
{
	return device->kind->role == ROLE_SOURCE && usable(device) && !device->offline &&
	       !device->blamed;
}

bool can_store(const struct device *device)
{
	return device->kind->role == ROLE_SINK && usable(device) && !device->blamed;
}

static bool is_memory_fault(const struct trial *trial)
{
	return trial->verdict == BUS_ERROR || trial->verdict == WRITES_LOST;
}

static void try_route(struct links route)
{
	struct trial *trial = vec_add(&trials);

	*trial = run_trial(route, "");
	for_each_in(link, &route) {
		link->proven |= trial->verdict == ARRIVED;
		if (!link->correction)
			link->failures += trial->verdict == SILENT || trial->verdict == NO_SUCH_PORT;
	}
	/* The SMMU's report is fresh now, and stray writes should not be repeated. */
	if (is_memory_fault(trial))
		explain_memory_fault(trial);
}

void send_trace(struct fabric *fabric)
{
	vec_for_each(trial, &trials) {
		free(trial->route.at);
		free(trial->said);
	}
	trials.count = 0;
	for_each_device(source, fabric) {
		const struct devices *reached = can_send(source) ? search_from(source) : NULL;

		if (reached)
			for_each_in(sink, reached)
				if (can_store(sink))
					try_route(route_to(sink));
	}
}

const struct links *working_route_through(const struct device *device)
{
	vec_for_each(trial, &trials)
		for_each_in(link, &trial->route)
			if (trial->verdict == ARRIVED && link->wire.from == device)
				return &trial->route;
	return NULL;
}

/* Unless they were probed, corrected links were tried as the tree has them. */
static bool explained(const struct trial *trial, bool probed)
{
	for_each_in(link, &trial->route)
		if (link->blamed || link->wire.from->blamed || link->wire.to->blamed ||
		    (link->correction && !probed))
			return true;
	return false;
}

static const char *refusal_id(const struct device *device, int error, const char *line)
{
	if (device && is_a(device, "timestamp generator"))
		return "timestamps";
	switch (error) {
	case EBUSY:
		return strstr(line, "debugger") ? "claimed" : "busy";
	case EACCES:
		return device && device->kind->role == ROLE_SINK ? "dma-forbidden" : "trace-forbidden";
	default:
		return "refused";
	}
}

/* A line is "device: cause; fix". The last is the refusal, if there was one. */
static void report_line(struct fabric *fabric, const struct trial *trial, const char *line, bool last)
{
	const char *colon = strstr(line, ": ");
	struct device *device = NULL;
	struct finding *finding;

	for_each_device(named, fabric)
		if (colon && starts_with(line, named->name) && line + strlen(named->name) == colon)
			device = named;
	if (device && device->blamed)
		return;
	finding = find_refusal(refusal_id(device, last ? trial->error : 0, line), device,
			       device ? colon + 2 : line);
	evidence(finding, "its driver said so when trace was to be sent");
	if (device)
		device->blamed = true;
	else
		trial_sink(trial)->blamed = true;
}

static void report_lines(struct fabric *fabric, const struct trial *trial)
{
	if (trial->verdict == REFUSED && !*trial->said) {
		char *line = xasprintf("%s: its path was refused (%s)", trial_sink(trial)->name,
				       strerror(trial->error));

		report_line(fabric, trial, line, true);
		free(line);
	}
	for (const char *at = trial->said; *at;) {
		size_t length = strcspn(at, "\n");
		char *line = printable(at, MIN(length, MAX_LINE));

		at += length + !!at[length];
		report_line(fabric, trial, line, !*at);
		free(line);
	}
}

static bool alike(const struct trial *a, const struct trial *b)
{
	return a->verdict == b->verdict ||
	       (a->verdict == SILENT && b->verdict == NO_SUCH_PORT);
}

static size_t failures_through(const struct link *link, const struct trial *like)
{
	size_t count = 0;

	vec_for_each(trial, &trials)
		if (alike(like, trial))
			for_each_in(other, &trial->route)
				count += other == link;
	return count;
}

/* There are several where no sink lies between them and no other source joins. */
static struct links suspects_of(const struct trial *trial)
{
	struct links suspects = {};
	size_t most = 0;

	for_each_in(link, &trial->route) {
		size_t count = link->proven ? 0 : failures_through(link, trial);

		if (count > most)
			suspects.count = 0;
		most = MAX(most, count);
		if (count && count == most)
			vec_push(&suspects, link);
	}
	/* Each link works for some source, but not the whole path for this one. */
	if (!suspects.count)
		vec_push(&suspects, trial->route.at[trial->route.count - 1]);
	for_each_in(link, &suspects)
		link->blamed = true;
	return suspects;
}

static char *last_success(const struct trial *trial)
{
	const struct device *reached = NULL;

	vec_for_each(other, &trials)
		for_each_in(link, &trial->route)
			if (other->verdict == ARRIVED && trial_source(other) == trial_source(trial) &&
			    trial_sink(other) == link->wire.to)
				reached = link->wire.to;
	return reached ? xasprintf("reaches %s, but not", reached->name) : xstrdup("does not reach");
}

static bool has_other_ports(const struct wire *wire)
{
	return (wire->to->kind->mapped && wire->to->kind->inputs > 1) ||
	       (wire->from->kind->mapped && wire->from->kind->outputs > 1);
}

static void suspect_ports(struct finding *finding, const struct links *suspects)
{
	for_each_in(link, suspects) {
		const struct device *port = unshielded_port(link->wire.from);

		if (!port)
			continue;
		also_at(finding, port);
		fix(finding, "first start the clock of %s, which stalls %s without one; else %s",
		    port->name, link->wire.from->name, finding->fix);
	}
}

static void report_silence(const struct trial *trial, bool probed)
{
	struct links suspects = suspects_of(trial);
	char *reach = last_success(trial), *wires = NULL;
	struct finding *finding = find("dead-link", NULL, "-");
	bool choice = false;

	for_each_in(link, &suspects) {
		char *text = wire_text(&link->wire);

		wires = reconcat(wires, wires ?: "", wires ? ", or from " : "", text, NULL);
		also_at(finding, link->wire.from);
		also_at(finding, link->wire.to);
		choice |= has_other_ports(&link->wire);
		free(text);
	}
	finding->summary = concat("no trace passes from ", wires, NULL);
	evidence(finding, "trace from %s %s %s, which stored %s of padding%s",
		 trial_source(trial)->name, reach, trial_sink(trial)->name, in_bytes(trial->stored),
		 probed ? "; no other port carries it either" : "");
	if (probed)
		fix(finding, "check the trace clock (atclk), power and reset of these devices, and whether the SoC has a device between them that the tree lacks");
	else
		fix(finding, "run 'perf-cs doctor --probe', which %s; if it finds none, check the trace clock and power of these devices",
		    choice ? "looks for the right port" : "looks for another link");
	suspect_ports(finding, &suspects);
	free(wires);
	free(reach);
	free(suspects.at);
}

static void report_missing_port(const struct trial *trial)
{
	struct finding *finding;

	for_each_in(link, &trial->route) {
		const struct wire *wire = &link->wire;
		char *output = xasprintf("%s: it has no output %u;", wire->from->name, wire->output);
		char *input = xasprintf("%s: it has no input %u;", wire->to->name, wire->input);
		bool at_output = strstr(trial->said, output);

		if (at_output || strstr(trial->said, input)) {
			link->blamed = true;
			finding = find("no-such-port", at_output ? wire->from : wire->to, "it has no %s %u",
				       at_output ? "output" : "input",
				       at_output ? wire->output : wire->input);
			evidence(finding, "the tree links %s, but its DEVID register rules that out",
				 wire_text(wire));
			fix(finding, "correct the port's reg; 'perf-cs doctor --probe' looks for the right one");
		}
		free(input);
		free(output);
	}
}

/* A flush goes upstream from the sink, and any device on the way can hold it up. */
static void report_stuck(const struct trial *trial)
{
	struct links suspects = suspects_of(trial);
	bool at_sink = suspects.at[suspects.count - 1]->wire.to == trial_sink(trial);
	struct device *device = at_sink ? trial_sink(trial) : suspects.at[0]->wire.from;
	struct finding *finding = find("stuck-flush", device, "a flush never ends, so the trace is lost");

	device->blamed = true;
	evidence(finding, "after trace from %s, %s did not become ready", trial_source(trial)->name,
		 trial_sink(trial)->name);
	fix(finding, "check the trace clock of %s and of what feeds it%s; until then, use another sink",
	    device->name, in_memory(device) ? ", and that its memory bus is up" : "");
	suspect_ports(finding, &suspects);
	free(suspects.at);
}

static void report_timestamps(struct fabric *fabric)
{
	struct device *generator = NULL;
	struct finding *finding;
	bool counting = false;
	size_t count = 0;
	u64 first = 0;

	for_each_device(device, fabric)
		if (is_a(device, "timestamp generator"))
			generator = device;
	vec_for_each(trial, &trials) {
		if (!trial->has_timestamp)
			continue;
		first = count++ ? first : trial->timestamp;
		counting |= trial->timestamp != first;
	}
	if (counting || (count == 1 && first))
		return passed("timestamps are running");
	if (!count || (generator && generator->blamed))
		return;
	finding = find("timestamps", generator, "timestamps stand still, so perf drops all but --per-thread trace");
	evidence(finding, "every timestamp in the trace is %" PRIu64, first);
	fix(finding, "%s", generator && generator->registered ?
	    "check the generator's own clock (atclk), or have firmware start it" :
	    "enable an \"arm,coresight-tsgen\" node for the SoC's generator, or have firmware start it");
}

static void report_failure(const struct trial *trial, bool probed)
{
	if (trial->verdict == NO_SUCH_PORT)
		report_missing_port(trial);
	else if (trial->verdict == SILENT)
		report_silence(trial, probed);
	else if (trial->verdict == MUTE)
		remark("%s sent no trace, and may have had none to send", trial_source(trial)->name);
}

void report_trace(struct fabric *fabric, bool probed)
{
	bool corrected = false;
	size_t arrived = 0;

	/* Each source's sinks are in order of distance, so causes come before their effects. */
	vec_for_each(trial, &trials) {
		arrived += trial->verdict == ARRIVED;
		for_each_in(link, &trial->route)
			corrected |= link->correction && link->proven;
		if (trial->verdict == STUCK && !explained(trial, probed))
			report_stuck(trial);
		if (trial->verdict != NO_SUCH_PORT && trial->verdict != STUCK)
			report_lines(fabric, trial);
	}
	vec_for_each(trial, &trials)
		if (!explained(trial, probed))
			report_failure(trial, probed);
	if (arrived && arrived == trials.count)
		passed("trace arrived on each of %zu path%s from a source to a sink%s", arrived,
		       plural(arrived), corrected ? ", once corrected" : "");
	else if (arrived)
		remark("trace arrived on %zu of %zu paths that were tried", arrived, trials.count);
	report_timestamps(fabric);
}
