// SPDX-License-Identifier: GPL-2.0-only
/*
 * The trace graph: its edges as they come and go, and searches over it.
 *
 * An edge is made once the devices at both ends are registered. A faulty one is
 * logged and left out, and the rest of the graph works.
 */
#include <linux/acpi.h>
#include <linux/property.h>

#include "core.h"

#define CONNECTIONS "connections"

static const struct cs_firmware *firmware_of(struct cs_device *cs)
{
	return IS_ENABLED(CONFIG_ACPI) && has_acpi_companion(cs->dev.parent) ? &cs_acpi : &cs_of;
}

/* For a device that has no register to ask. */
unsigned int cs_described_ports(struct cs_device *cs, bool outputs)
{
	return firmware_of(cs)->count_ports(cs, outputs);
}
EXPORT_SYMBOL_GPL(cs_described_ports);

/* Returns the logical number of the CPU that firmware gives the device to. */
int cs_described_cpu(struct cs_device *cs)
{
	return firmware_of(cs)->cpu(cs);
}
EXPORT_SYMBOL_GPL(cs_described_cpu);

struct cs_device *cs_find_device(const struct fwnode_handle *node)
{
	struct cs_device *cs;

	lockdep_assert_held(&cs_mutex);
	cs_for_each_device(cs)
		if (dev_fwnode(cs->dev.parent) == node)
			return cs;
	return NULL;
}
EXPORT_SYMBOL_GPL(cs_find_device);

static void add_link(struct cs_device *cs, struct cs_device *peer, const char *name)
{
	if (sysfs_add_link_to_group(&cs->dev.kobj, CONNECTIONS, &peer->dev.kobj, name))
		cs_fail(cs, 0, "no memory for " CONNECTIONS "/%s; tracing works without it", name);
}

static void link_name(char name[16], const char *direction, unsigned int port)
{
	snprintf(name, 16, "%s:%u", direction, port);
}

static void attach(struct cs_device *cs, const char *direction, struct cs_port *ports,
		   unsigned int port, struct cs_device *peer)
{
	char name[16];

	ports[port].peer = peer;
	link_name(name, direction, port);
	add_link(cs, peer, name);
}

static void detach(struct cs_device *cs, const char *direction, struct cs_port *ports,
		   unsigned int port)
{
	char name[16];

	ports[port].peer = NULL;
	link_name(name, direction, port);
	sysfs_remove_link_from_group(&cs->dev.kobj, CONNECTIONS, name);
}

static void connect(struct cs_device *from, unsigned int output, struct cs_device *to)
{
	struct fwnode_handle *here = dev_fwnode(from->dev.parent);
	struct fwnode_handle *there = dev_fwnode(to->dev.parent);
	unsigned int input = from->out[output].remote_port;

	if (input >= to->nr_in) {
		cs_fail(NULL, 0,
			"%pfw: input port %u, which %pfw leads to, is out of range; the device has %u",
			there, input, here, to->nr_in);
		return;
	}
	if (from == to || cs_graph_reaches(to, from))
		cs_fail(NULL, 0,
			"%pfw: output %u closes a loop through %pfw; correct a remote-endpoint on it",
			here, output, there);

	/* Only the hardware knows which of two claims is true, so both stay usable. */
	if (to->in[input].peer)
		cs_fail(NULL, 0, "%pfw: both %pfw and %pfw lead to input port %u; correct one",
			there, dev_fwnode(to->in[input].peer->dev.parent), here, input);
	else
		attach(to, "in", to->in, input, from);
	attach(from, "out", from->out, output, to);
}

static void disconnect(struct cs_device *from, unsigned int output)
{
	struct cs_port *port = &from->out[output];

	if (port->peer->in[port->remote_port].peer == from)
		detach(port->peer, "in", port->peer->in, port->remote_port);
	detach(from, "out", from->out, output);
}

static void connect_all(struct cs_device *from, struct cs_device *to)
{
	unsigned int i;

	for (i = 0; i < from->nr_out; i++)
		if (from->out[i].remote == dev_fwnode(to->dev.parent))
			connect(from, i, to);
	/* Firmware does not describe the way from an ETE's second output to its TRBE. */
	if (cs_is_raw(to) && from->ops->source && from->cpu == to->cpu && from->nr_out > 1 &&
	    !from->out[1].peer)
		connect(from, 1, to);
}

static bool helps_by_wire(struct cs_device *helper, struct cs_device *cs)
{
	return cs_helps(helper, cs) && !helper->ops->shared && !helper->nr_in;
}

/* Trigger wires have no ports, so their links in sysfs bear the peer's name. */
static bool tied(struct cs_device *a, struct cs_device *b)
{
	return helps_by_wire(a, b) || helps_by_wire(b, a);
}

void cs_graph_add(struct cs_device *cs)
{
	struct cs_device *other;

	firmware_of(cs)->read_ports(cs);
	cs_for_each_device(other) {
		connect_all(cs, other);
		if (other != cs)
			connect_all(other, cs);
		if (tied(cs, other)) {
			add_link(cs, other, dev_name(&other->dev));
			add_link(other, cs, dev_name(&cs->dev));
		}
	}
}

void cs_graph_remove(struct cs_device *cs)
{
	struct cs_device *from;
	unsigned int i;

	cs_for_each_device(from) {
		if (tied(cs, from))
			sysfs_remove_link_from_group(&from->dev.kobj, CONNECTIONS,
						     dev_name(&cs->dev));
		for (i = 0; i < from->nr_out; i++)
			if (from->out[i].peer && (from == cs || from->out[i].peer == cs))
				disconnect(from, i);
	}
	for (i = 0; i < cs->nr_out; i++)
		fwnode_handle_put(cs->out[i].remote);
}

unsigned int cs_graph_nr_links(struct cs_device *cs)
{
	unsigned int i, count = 0;
	struct cs_device *other;

	cs_for_each_device(other)
		count += tied(cs, other);
	for (i = 0; i < CS_MAX_PORTS; i++)
		count += !!cs->in[i].peer + !!cs->out[i].peer;
	return count;
}

/**
 * cs_graph_search() - find the best device downstream of a source
 * @source: where to start
 * @rank: how good a device is; 0 if it won't do
 * @arg: for @rank
 *
 * Return: the nearest of those ranked highest, or NULL. Until the next search,
 * search.from leads from it back to @source by the shortest way.
 */
struct cs_device *cs_graph_search(struct cs_device *source,
				  int (*rank)(struct cs_device *cs, const void *arg),
				  const void *arg)
{
	struct cs_device *cs, *best = NULL;
	int best_rank = 0;
	LIST_HEAD(queue);
	unsigned int i;

	lockdep_assert_held(&cs_mutex);
	cs_for_each_device(cs)
		cs->search.seen = cs == source;
	source->search.from = NULL;
	list_add_tail(&source->search.queue, &queue);

	list_for_each_entry(cs, &queue, search.queue) {
		for (i = 0; i < cs->nr_out; i++) {
			struct cs_device *next = cs->out[i].peer;

			if (!next || next->search.seen)
				continue;
			next->search.seen = true;
			next->search.from = cs;
			next->search.port = i;
			list_add_tail(&next->search.queue, &queue);
			if (rank(next, arg) > best_rank) {
				best_rank = rank(next, arg);
				best = next;
			}
		}
	}
	return best;
}

static int rank_by_size(struct cs_device *cs, const void *unused)
{
	if (!cs->ops->sink)
		return 0;
	if (cs_is_raw(cs))
		return INT_MAX;
	return cs->capacity ? min_t(size_t, cs->capacity, INT_MAX - 2) : INT_MAX - 1;
}

/* A small sink loses trace within microseconds, so size comes before distance. */
struct cs_device *cs_graph_default_sink(struct cs_device *source)
{
	return cs_graph_search(source, rank_by_size, NULL);
}

static int rank_same(struct cs_device *cs, const void *target)
{
	return cs == target;
}

bool cs_graph_reaches(struct cs_device *source, struct cs_device *target)
{
	return cs_graph_search(source, rank_same, target);
}
