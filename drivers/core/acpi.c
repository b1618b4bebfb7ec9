// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reading a device's ports from ACPI (Arm DEN 0067).
 *
 *   _DSD:   { UUID, package }...; the package behind the graphs' UUID is
 *   graphs: { revision, count, graph... }
 *   graph:  { ID, UUID, count, link... }
 *   link:   { own port, peer's port, peer, direction }
 */
#include <linux/acpi.h>
#include <linux/cpu.h>

#include "core.h"

#define GRAPHS_UUID	"ab02a46b-74c7-45a2-bd68-f7d344ef2153"
#define CORESIGHT_UUID	"3ecbc8b6-1d0e-4fb3-8107-e627f805c6cd"
#define GRAPHS_HEADER	2
#define GRAPH_HEADER	3

struct link {
	u64 port;
	u64 remote_port;
	struct acpi_device *remote;
	bool output;
};

/* Item @n of @package, if that is a package and has such an item of that type. */
static const union acpi_object *item(const union acpi_object *package, u32 n,
				     acpi_object_type type)
{
	if (!package || package->type != ACPI_TYPE_PACKAGE || n >= package->package.count ||
	    package->package.elements[n].type != type)
		return NULL;
	return &package->package.elements[n];
}

static bool has_uuid(const union acpi_object *package, u32 n, const char *text)
{
	const union acpi_object *uuid = item(package, n, ACPI_TYPE_BUFFER);
	guid_t wanted;

	return uuid && uuid->buffer.length == sizeof(wanted) && !guid_parse(text, &wanted) &&
	       !memcmp(uuid->buffer.pointer, &wanted, sizeof(wanted));
}

static const union acpi_object *find_graph(const union acpi_object *dsd)
{
	const union acpi_object *graphs, *graph;
	u32 i, k;

	for (i = 0; (graphs = item(dsd, i + 1, ACPI_TYPE_PACKAGE)); i += 2) {
		if (!has_uuid(dsd, i, GRAPHS_UUID))
			continue;
		for (k = GRAPHS_HEADER; (graph = item(graphs, k, ACPI_TYPE_PACKAGE)); k++)
			if (has_uuid(graph, 1, CORESIGHT_UUID))
				return graph;
	}
	return NULL;
}

static bool parse_link(const union acpi_object *package, struct link *link)
{
	const union acpi_object *port = item(package, 0, ACPI_TYPE_INTEGER);
	const union acpi_object *remote_port = item(package, 1, ACPI_TYPE_INTEGER);
	const union acpi_object *remote = item(package, 2, ACPI_TYPE_LOCAL_REFERENCE);
	const union acpi_object *direction = item(package, 3, ACPI_TYPE_INTEGER);

	if (!port || !remote_port || !remote || !direction || direction->integer.value > 1)
		return false;
	link->port = port->integer.value;
	link->remote_port = remote_port->integer.value;
	link->remote = acpi_fetch_acpi_dev(remote->reference.handle);
	link->output = direction->integer.value;
	return link->remote;
}

typedef void visit_fn(struct cs_device *cs, const struct link *link, void *arg);

/* Returns how many links make no sense. */
static unsigned int visit_links(struct cs_device *cs, visit_fn *visit, void *arg)
{
	struct acpi_buffer dsd = { ACPI_ALLOCATE_BUFFER, NULL };
	const union acpi_object *graph;
	unsigned int faulty = 0;
	struct link link;
	u32 i;

	acpi_evaluate_object(ACPI_HANDLE(cs->dev.parent), "_DSD", NULL, &dsd);
	graph = find_graph(dsd.pointer);
	for (i = GRAPH_HEADER; graph && i < graph->package.count; i++) {
		if (parse_link(&graph->package.elements[i], &link))
			visit(cs, &link, arg);
		else
			faulty++;
	}
	ACPI_FREE(dsd.pointer);
	return faulty;
}

/* As in mainline, the output's word is enough to make a link. */
static void read_link(struct cs_device *cs, const struct link *link, void *node)
{
	unsigned int nr_ports = link->output ? cs->nr_out : cs->nr_in;

	if (link->port >= nr_ports) {
		cs_fail(NULL, 0, "%pfw: %s port %llu in its _DSD is out of range; the device has %u",
			node, link->output ? "output" : "input", link->port, nr_ports);
	} else if (link->output && cs->out[link->port].remote) {
		cs_fail(NULL, 0, "%pfw: output port %llu is in its _DSD twice; remove one link",
			node, link->port);
	} else if (link->output) {
		cs->out[link->port].remote = fwnode_handle_get(acpi_fwnode_handle(link->remote));
		cs->out[link->port].remote_port = min_t(u64, link->remote_port, UINT_MAX);
	}
}

static void read_ports(struct cs_device *cs)
{
	struct fwnode_handle *node = dev_fwnode(cs->dev.parent);

	if (visit_links(cs, read_link, node))
		cs_fail(NULL, 0,
			"%pfw: a link in its _DSD is faulty; each needs two ports, a device, and a direction of 0 or 1",
			node);
}

static void count_port(struct cs_device *cs, const struct link *link, void *arg)
{
	unsigned int *count = (unsigned int *)arg + link->output;

	if (link->port < CS_MAX_PORTS)
		*count = max_t(unsigned int, *count, link->port + 1);
}

static unsigned int count_ports(struct cs_device *cs, bool outputs)
{
	unsigned int counts[2] = {};

	visit_links(cs, count_port, counts);
	return counts[outputs];
}

/* A CPU's devices are children of its processor device. */
static int find_cpu(struct cs_device *cs)
{
	struct acpi_device *parent = acpi_dev_parent(ACPI_COMPANION(cs->dev.parent));
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (get_cpu_device(cpu) && ACPI_COMPANION(get_cpu_device(cpu)) == parent)
			return cpu;
	return cs_fail(cs, -ENODEV,
		       "its parent is no CPU that Linux runs; check nr_cpus, and put it under its processor device");
}

const struct cs_firmware cs_acpi = {
	.read_ports = read_ports,
	.count_ports = count_ports,
	.cpu = find_cpu,
};
