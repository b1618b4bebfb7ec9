// SPDX-License-Identifier: GPL-2.0-only
/*
 * Whether a trace port has its clock.
 *
 * An access to one that has none may hang the bus. But it takes no trace either, and
 * a replicator waits for both outputs. So the sink on the other output can tell.
 */
#include "bringup/doctor.h"

struct device *unshielded_port(const struct device *device)
{
	for_each_in(link, &device->out)
		if (!device->kind->mapped && is_a(link->wire.to, "TPIU"))
			return link->wire.to;
	return NULL;
}

static void send_to_port(const struct link *link, const struct links *route)
{
	struct trial trial = run_trial(*route, "ports");
	struct device *port = link->wire.to;
	struct finding *finding;

	if (trial.verdict == ARRIVED && !*trial.said) {
		passed("%s does not hold trace up", port->name);
	} else if (*trial.said) {
		trial.said[strcspn(trial.said, "\n")] = 0;
		evidence(find_refusal("refused", port, printable(trial.said, strlen(trial.said))),
			 "the drivers said so when trace was to be sent there");
	} else {
		finding = find("port-clock", port, "it takes no trace: its clock is off");
		evidence(finding, "trace from %s reaches %s, but not while output %u of %s is open too",
			 trial_source(&trial)->name, trial_sink(&trial)->name, link->wire.output,
			 link->wire.from->name);
		fix(finding, "start the trace port's clock (TRACECLKIN) and power, or disable its node; until then, end no session there");
	}
	free(trial.said);
}

static bool is_shielded_port(const struct link *link)
{
	return link->wire.from->kind->mapped && is_a(link->wire.to, "TPIU");
}

static void check_port(const struct link *link, bool send)
{
	const struct links *route = working_route_through(link->wire.from);
	const char *name = link->wire.to->name;

	if (!route)
		remark("%s was not tested, as no trace passes %s to a sink on the chip", name,
		       link->wire.from->name);
	else if (send)
		send_to_port(link, route);
	else
		remark("%s was left alone, as its clock may be off; --trace-port finds out", name);
}

void check_trace_ports(struct fabric *fabric, bool send)
{
	for_each_device(device, fabric)
		for_each_in(link, &device->out)
			if (is_shielded_port(link) && usable(link->wire.to) && !link->correction)
				check_port(link, send);
}
