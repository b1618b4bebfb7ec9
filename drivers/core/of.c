// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reading a device's ports from the device tree.
 *
 * Ports sit under in-ports and out-ports. Old trees have them directly in the
 * device, or under ports, and mark an input's endpoint with slave-mode.
 */
#include <linux/of.h>

#include "core.h"

struct endpoint {
	struct device_node *node;
	struct device_node *device;
	u32 port;
	bool output;
};

/* Takes a reference to the device. Returns false if @node is no endpoint. */
static bool parse_endpoint(struct device_node *node, struct endpoint *endpoint)
{
	struct device_node *port = node->parent;
	struct device_node *group = port ? port->parent : NULL;
	bool in = of_node_name_eq(group, "in-ports");
	bool out = of_node_name_eq(group, "out-ports");

	if (!group || !of_node_name_eq(port, "port"))
		return false;
	endpoint->node = node;
	endpoint->output = out || (!in && !of_property_read_bool(node, "slave-mode"));
	endpoint->port = 0;
	of_property_read_u32(port, "reg", &endpoint->port);
	endpoint->device = of_node_get(in || out || of_node_name_eq(group, "ports") ?
				       group->parent : group);
	return true;
}

typedef void visit_fn(struct cs_device *cs, const struct endpoint *endpoint, void *arg);

static void walk(struct cs_device *cs, struct device_node *parent, unsigned int depth,
		 visit_fn *visit, void *arg)
{
	struct device_node *node;

	for_each_child_of_node(parent, node) {
		struct endpoint endpoint;

		if (parse_endpoint(node, &endpoint)) {
			if (endpoint.device == dev_of_node(cs->dev.parent))
				visit(cs, &endpoint, arg);
			of_node_put(endpoint.device);
		} else if (depth > 1) {
			walk(cs, node, depth - 1, visit, arg);
		}
	}
}

static void visit_endpoints(struct cs_device *cs, visit_fn *visit, void *arg)
{
	if (dev_of_node(cs->dev.parent))
		walk(cs, dev_of_node(cs->dev.parent), 3, visit, arg);
}

static void add_output(struct cs_device *cs, const struct endpoint *near,
		       const struct endpoint *far)
{
	struct cs_port *port = &cs->out[near->port];

	if (port->remote) {
		cs_fail(NULL, 0, "%pOF: output port %u is used twice; remove one endpoint",
			near->node, near->port);
		return;
	}
	port->remote = of_fwnode_handle(of_node_get(far->device));
	port->remote_port = far->port;
}

/* As in mainline, the output's word is enough to make a link. */
static void read_endpoint(struct cs_device *cs, const struct endpoint *near, void *unused)
{
	struct device_node *remote = of_parse_phandle(near->node, "remote-endpoint", 0);
	unsigned int nr_ports = near->output ? cs->nr_out : cs->nr_in;
	struct device_node *back = NULL;
	struct endpoint far = {};

	if (near->port >= nr_ports) {
		cs_fail(NULL, 0, "%pOF: %s port %u is out of range; the device has %u",
			near->node, near->output ? "output" : "input", near->port, nr_ports);
	} else if (!remote || !parse_endpoint(remote, &far)) {
		cs_fail(NULL, 0, "%pOF: dangling endpoint; point its remote-endpoint at its peer's",
			near->node);
	} else if (far.output == near->output) {
		cs_fail(NULL, 0, "%pOF: leads to %pOF, which is an %s too; correct one",
			near->node, remote, far.output ? "output" : "input");
	} else {
		back = of_parse_phandle(remote, "remote-endpoint", 0);
		if (back != near->node)
			cs_fail(NULL, 0, "%pOF: leads to %pOF, which does not lead back; correct one",
				near->node, remote);
		if (near->output)
			add_output(cs, near, &far);
	}
	of_node_put(back);
	of_node_put(far.device);
	of_node_put(remote);
}

static void read_ports(struct cs_device *cs)
{
	visit_endpoints(cs, read_endpoint, NULL);
}

static void count_port(struct cs_device *cs, const struct endpoint *endpoint, void *arg)
{
	unsigned int *count = (unsigned int *)arg + endpoint->output;

	if (endpoint->port < CS_MAX_PORTS)
		*count = max(*count, endpoint->port + 1);
}

static unsigned int count_ports(struct cs_device *cs, bool outputs)
{
	unsigned int counts[2] = {};

	visit_endpoints(cs, count_port, counts);
	return counts[outputs];
}

static int find_cpu(struct cs_device *cs)
{
	struct device_node *node = of_parse_phandle(dev_of_node(cs->dev.parent), "cpu", 0);
	int cpu;

	if (!node)
		return cs_fail(cs, -EINVAL, "it has no cpu property; add one that names its core");
	cpu = of_cpu_node_to_id(node);
	if (cpu < 0)
		cs_fail(cs, 0, "Linux does not run %pOF; check the cpu property and nr_cpus", node);
	of_node_put(node);
	return cpu;
}

const struct cs_firmware cs_of = {
	.read_ports = read_ports,
	.count_ports = count_ports,
	.cpu = find_cpu,
};
