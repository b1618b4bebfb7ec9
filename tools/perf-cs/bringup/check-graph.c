// SPDX-License-Identifier: GPL-2.0-only
/* Endpoints that don't pair up, loops, and sources whose trace has nowhere to go. */
#include "bringup/doctor.h"

static const char *direction(const struct endpoint *endpoint)
{
	return endpoint->output ? "output" : "input";
}

static u32 ports_of(const struct device *device, bool outputs)
{
	return outputs ? device->kind->outputs : device->kind->inputs;
}

static bool sound(const struct device *device)
{
	return device->enabled && !device->blamed;
}

/* Whether an output endpoint makes a link that stands. */
static bool stands(const struct endpoint *endpoint)
{
	const struct link *link = link_from(endpoint->device, endpoint->port);

	return endpoint->output && link && link->endpoint == endpoint && !link->correction;
}

/* A device that has ports only in one direction, or too many, shows which end is wrong. */
static bool misplaced(const struct endpoint *endpoint)
{
	const struct device *device = endpoint->device;
	size_t same = 0, opposite = 0;

	for_each_in(other, &device->endpoints) {
		same += other->output == endpoint->output;
		opposite += other->output != endpoint->output;
	}
	return ports_of(device, !endpoint->output) &&
	       (same > ports_of(device, endpoint->output) ||
		(!opposite && (device->kind->role == ROLE_LINK || endpoint->output)));
}

static void turn_round(struct endpoint *wrong)
{
	const struct endpoint *from = wrong->output ? wrong->remote : wrong;
	const struct endpoint *to = from->remote;
	struct link *link = link_from(from->device, from->port);

	if (link || from->port >= ports_of(from->device, true))
		return;
	wrong->replaced_by = correct_link(NULL, (struct wire){ from->device, to->device, from->port,
							       to->port },
					  xasprintf("%s is an %s, in the wrong direction",
						    wrong->node->path, direction(wrong)));
}

/* Where one end says nothing against it, the other end's word is taken. */
static void complete(struct endpoint *near)
{
	struct endpoint *far = near->remote;
	struct link *link;

	if (!far || !sound(near->device) || !sound(far->device) || far->outside)
		return;
	if (near->output == far->output) {
		if (far->remote == near && misplaced(near) && !misplaced(far))
			turn_round(near);
	} else if (far->remote == near) {
		return;
	} else if (stands(near) && !(far->remote && stands(far->remote) && far->remote->remote == far)) {
		link = link_from(near->device, near->port);
		link->correction = xasprintf("but only one way: %s does not lead back",
					     far->node->path);
	} else if (!near->output && !link_from(far->device, far->port) &&
		   far->port < ports_of(far->device, true)) {
		correct_link(NULL, (struct wire){ far->device, near->device, far->port, near->port },
			     xasprintf("%s leads there only one way: %s does not lead back",
				       near->node->path, far->node->path));
	}
}

static struct finding *bad_endpoint(const char *id, struct endpoint *endpoint, const char *problem)
{
	endpoint->faulty = true;
	if (endpoint->remote && endpoint->remote->remote == endpoint)
		endpoint->remote->faulty = true;
	if (stands(endpoint))
		link_from(endpoint->device, endpoint->port)->blamed = true;
	else if (endpoint->remote && stands(endpoint->remote) && endpoint->remote->remote == endpoint)
		link_from(endpoint->remote->device, endpoint->remote->port)->blamed = true;
	return find(id, endpoint->device, "its %s %u %s", direction(endpoint), endpoint->port, problem);
}

static void check_remote(struct endpoint *near)
{
	const struct node *remote = node_follow(near->node, "remote-endpoint");
	struct endpoint *far = near->remote;
	struct finding *finding;

	if (!near->output && !node_has(near->node, "remote-endpoint")) {
		/* Trees keep such places for sources that they do not describe. */
		remark("nothing is connected to input %u of %s", near->port, near->device->name);
	} else if (!far) {
		finding = bad_endpoint("dangling", near, "leads nowhere");
		if (remote)
			evidence(finding, "%s leads to %s, which is no endpoint of a trace device",
				 near->node->path, remote->path);
		else
			evidence(finding, "%s has %s", near->node->path,
				 node_has(near->node, "remote-endpoint") ?
				 "a remote-endpoint that is not in the tree" : "no remote-endpoint");
		fix(finding, "point its remote-endpoint at its peer's endpoint, which must be in a port under %s-ports",
		    near->output ? "in" : "out");
	} else if (far->output == near->output) {
		finding = bad_endpoint("direction", near, "leads to a port of the same direction");
		also_at(finding, far->device);
		evidence(finding, "%s and %s are both %ss", near->node->path, far->node->path,
			 direction(near));
		fix(finding, "move one to %s-ports, or correct the remote-endpoint",
		    near->output ? "in" : "out");
	} else if (far->remote != near && !far->outside && !far->faulty && far->device->enabled) {
		finding = bad_endpoint("one-way", near, "is linked only one way");
		also_at(finding, far->device);
		evidence(finding, "%s leads to %s, which leads %s%s", near->node->path, far->node->path,
			 far->remote ? "to " : "nowhere", far->remote ? far->remote->node->path : "");
		fix(finding, "give it a port of its own at the other end, or remove it");
	}
}

static bool check_port(struct endpoint *near)
{
	u32 count = ports_of(near->device, near->output);
	struct finding *finding;

	if (near->port >= count) {
		finding = bad_endpoint(count ? "no-such-port" : "direction", near, "cannot exist");
		evidence(finding, "the tree has %s, but a device of its kind has at most %u %s%s",
			 near->node->parent->path, count, direction(near), plural(count));
		fix(finding, "%s", count ? "correct the port's reg; the first is 0" :
		    "remove the port, or move it to the other direction");
		return false;
	}
	for_each_in(other, &near->device->endpoints) {
		if (other == near)
			break;
		if (other->output != near->output || other->port != near->port || other->replaced_by)
			continue;
		finding = bad_endpoint("port-twice", near, "is used twice");
		evidence(finding, "both %s and %s have it", other->node->path, near->node->path);
		fix(finding, "give each port its own number in reg, and one endpoint");
		return false;
	}
	return true;
}

static void check_loop(struct device *device)
{
	const struct devices *reached = search_from(device);
	struct link *back = NULL;
	struct finding *finding;
	struct links route;
	char *path;

	for_each_in(link, &device->out)
		if (link->wire.to == device)
			back = link;
	for_each_in(other, reached)
		for_each_in(link, &other->out)
			if (link->wire.to == device && !back)
				back = link;
	if (!back || back->blamed)
		return;
	route = route_to(back->wire.from);
	vec_push(&route, back);
	finding = find("loop", NULL, "their links form a loop");
	path = xstrdup(device->name);
	for_each_in(link, &route) {
		link->blamed = true;
		also_at(finding, link->wire.from);
		path = reconcat(path, path, " > ", link->wire.to->name, NULL);
	}
	evidence(finding, "the tree has the path %s", path);
	fix(finding, "correct the link that leads back upstream");
	free(path);
	free(route.at);
}

/* Whether a finding, or the tree that an overlay goes into, may account for a dead end here. */
static bool accounted_for(const struct device *device)
{
	/* Under ACPI, a link to a device without a driver does not show. */
	if (device->node->offset < 0 && count_findings())
		return true;
	for_each_in(endpoint, &device->endpoints)
		if (endpoint->faulty || (endpoint->outside && endpoint->output))
			return true;
	for_each_in(link, &device->out)
		if (link->blamed || link->wire.to->blamed || link->wire.to->offline)
			return true;
	return device->blamed || (device->kind->role == ROLE_UNKNOWN && device->node->tree->overlay);
}

static bool check_reach(struct device *source)
{
	const struct devices *reached = search_from(source);
	struct device *end = reached->count ? reached->at[reached->count - 1] : source;
	bool explained = accounted_for(source);
	struct finding *finding;
	const struct device *next;

	for_each_in(device, reached) {
		if (ends_trace(device))
			return true;
		explained |= accounted_for(device);
	}
	if (explained)
		return false;
	next = end->out.count ? end->out.at[0]->wire.to : NULL;
	finding = find("no-sink", source, "no sink can be reached");
	if (next && !next->enabled) {
		evidence(finding, "the path ends at %s, which is disabled", next->node->path);
		fix(finding, "set status = \"okay\" there");
	} else if (next) {
		evidence(finding, "the path ends at %s, for which cstrace has no driver",
			 next->node->path);
		fix(finding, "use a driver from the SoC's vendor, or describe another path");
	} else if (is_a(source, "ETE") && end == source) {
		evidence(finding, "it has no output, and there is no enabled \"arm,trace-buffer-extension\"");
		fix(finding, "add the node of the cores' trace buffers, or an out-ports endpoint");
	} else {
		evidence(finding, "nothing is connected to the output of %s",
			 end == source ? "the source" : end->node->path);
		fix(finding, "add its %s; on the board, 'perf-cs doctor --probe' finds where it leads",
		    end->node->offset < 0 ? "output to the graph in its _DSD" : "out-ports endpoint");
	}
	return false;
}

void check_graph(struct fabric *fabric)
{
	size_t sources = 0, connected = 0;

	for_each_device(device, fabric)
		for_each_in(endpoint, &device->endpoints)
			complete(endpoint);
	report_corrections(fabric);

	for_each_device(device, fabric)
		for_each_in(endpoint, &device->endpoints)
			if (sound(device) && !endpoint->replaced_by && !endpoint->faulty &&
			    check_port(endpoint) && !endpoint->outside &&
			    !(endpoint->remote && endpoint->remote->device->blamed))
				check_remote(endpoint);
	for_each_device(device, fabric)
		if (usable(device))
			check_loop(device);
	for_each_device(device, fabric) {
		if (device->kind->role == ROLE_SOURCE && usable(device)) {
			sources++;
			connected += check_reach(device);
		}
	}
	if (sources && connected == sources && !count_findings())
		passed("the links are sound, and each of %zu source%s reaches a sink", sources,
		       plural(sources));
}
