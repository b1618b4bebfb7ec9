// SPDX-License-Identifier: GPL-2.0-only
/* Finding the devices and links in a tree, by the rules that the drivers follow. */
#include "bringup/fabric.h"

#define MAX_DEVICES	4096
#define MAX_ENDPOINTS	64	/* of one device */

bool is_a(const struct device *device, const char *type)
{
	return !strcmp(device->type, type);
}

bool in_memory(const struct device *sink)
{
	return is_a(sink, "ETR") || is_a(sink, "TRBE");
}

struct link *link_from(const struct device *device, u32 output)
{
	for_each_in(link, &device->out)
		if (link->wire.output == output)
			return link;
	return NULL;
}

struct link *fabric_add_link(struct wire wire)
{
	struct link *link = xcalloc(1, sizeof(*link));

	link->wire = wire;
	vec_push(&wire.from->out, link);
	return link;
}

/* Linux numbers CPUs in the tree's order, if it boots on the first. */
static int cpu_number(const struct node *cpu)
{
	int number = 0;

	if (!cpu || !node_is(cpu->parent, "cpus") || node_lists(cpu, "device_type", "cpu"))
		return -1;
	for (const struct node *node = cpu->parent->child; node != cpu; node = node->sibling)
		number += !node_lists(node, "device_type", "cpu");
	return number;
}

static int cpu_of(const struct node *node)
{
	const char *label = node_outside(node, "cpu");
	u64 number;

	if (label && starts_with(label, "cpu") && parse_u64(label + 3, &number) && number < INT_MAX)
		return number;
	return cpu_number(node_follow(node, "cpu"));
}

struct device *fabric_add_device(struct fabric *fabric, struct node *node, const struct kind *kind)
{
	struct device *device = xcalloc(1, sizeof(*device));

	if (fabric->devices.count == MAX_DEVICES)
		die("the tree has more than %d trace devices, which is the limit", MAX_DEVICES);
	device->node = node;
	device->kind = kind;
	device->name = node_is(node, "__overlay__") ?
		       node_outside(node->parent, "target") ?: node->parent->name : node->name;
	device->type = kind->name;
	device->enabled = node_enabled(node);
	device->has_address = node_address(node, &device->address);
	device->cpu = cpu_of(node);
	device->buffer_size = node_cell(node, "arm,buffer-size", 0);
	vec_push(&fabric->devices, device);
	return device;
}

static void add_endpoint(struct node *node)
{
	struct node *group = node_is(node->parent, "port") ? node->parent->parent : NULL;
	bool in = node_is(group, "in-ports"), out = node_is(group, "out-ports");
	struct node *owner = group && (in || out || node_is(group, "ports")) ? group->parent : group;

	if (!owner || !owner->device)
		return;
	if (owner->device->endpoints.count == MAX_ENDPOINTS)
		die("%s has more than %d endpoints, which is the limit", owner->path, MAX_ENDPOINTS);
	node->endpoint = xmalloc(sizeof(*node->endpoint));
	*node->endpoint = (struct endpoint){
		.node = node,
		.device = owner->device,
		.output = out || (!in && !node_has(node, "slave-mode")),
		.legacy = !in && !out,
		.port = node_cell(node->parent, "reg", 0),
		.outside = node_outside(node, "remote-endpoint"),
	};
	vec_push(&owner->device->endpoints, node->endpoint);
}

static int by_port(const void *a, const void *b)
{
	const struct endpoint *x = *(struct endpoint **)a, *y = *(struct endpoint **)b;

	return COMPARE(x->port, y->port) ?: strcmp(x->node->path, y->node->path);
}

/* An output's word is enough to make a link. */
static void add_links(struct device *device)
{
	vec_sort(&device->endpoints, by_port);
	for_each_in(near, &device->endpoints) {
		struct node *remote = node_follow(near->node, "remote-endpoint");
		struct endpoint *far = remote ? remote->endpoint : NULL;

		near->remote = far;
		if (far && near->output && !far->output && near->port < device->kind->outputs &&
		    !link_from(device, near->port)) {
			struct link *link = fabric_add_link((struct wire){ device, far->device,
									   near->port, far->port });

			link->described = link->wire;
			link->endpoint = near;
		}
	}
}

/* Only its DEVID register says what a TMC is, but a tree has hints. */
static const char *tmc_type(const struct device *tmc)
{
	const struct node *node = tmc->node;
	const struct link *link = link_from(tmc, 0);

	if (node_has(node, "iommus") || node_has(node, "arm,scatter-gather") || tmc->buffer_size ||
	    strstr(node->name, "etr") || (link && link->wire.to->kind->role == ROLE_HELPER))
		return "ETR";
	if (link || strstr(node->name, "etf"))
		return "ETF";
	return strstr(node->name, "etb") ? "ETB" : "TMC";
}

/* One node stands for a buffer in each core whose trace unit is in system registers. */
static void add_core_buffers(struct fabric *fabric, struct node *node)
{
	for (size_t i = 0, count = fabric->devices.count; i < count; i++) {
		struct device *source = fabric->devices.at[i], *buffer;
		struct wire wire = { source, .output = ANY_PORTS };

		if (source->kind->role != ROLE_SOURCE || !source->kind->needs_cpu ||
		    source->kind->mapped || source->cpu < 0 || link_from(source, ANY_PORTS))
			continue;
		buffer = fabric_add_device(fabric, node, kind_named("TRBE"));
		buffer->cpu = source->cpu;
		buffer->name = xasprintf("trbe%d", buffer->cpu);
		wire.to = buffer;
		fabric_add_link(wire)->described = wire;
	}
}

static int by_role(const void *a, const void *b)
{
	const struct device *x = *(struct device **)a, *y = *(struct device **)b;

	return COMPARE(x->kind->role, y->kind->role) ?: COMPARE((u32)x->cpu, (u32)y->cpu) ?:
	       COMPARE(x->address, y->address) ?: strcmp(x->node->path, y->node->path);
}

void fabric_sort(struct fabric *fabric)
{
	vec_sort(&fabric->devices, by_role);
	for (size_t i = 0; i < fabric->devices.count; i++)
		fabric->devices.at[i]->index = i;
}

static int by_name(const void *a, const void *b)
{
	return strcmp((*(struct device **)a)->name, (*(struct device **)b)->name);
}

/* Nodes on different buses may share a name. */
static void make_names_unique(struct devices *devices)
{
	const char *last = NULL;

	vec_sort(devices, by_name);
	for (size_t i = 0; i < devices->count; i++) {
		struct device *device = devices->at[i];
		const char *name = device->name;

		if ((last && !strcmp(last, name)) ||
		    (i + 1 < devices->count && !strcmp(devices->at[i + 1]->name, name)))
			device->name = device->node->path;
		last = name;
	}
}

struct fabric *fabric_from_blob(const void *fdt)
{
	struct fabric *fabric = xcalloc(1, sizeof(*fabric));
	struct node *core_buffers = NULL;

	fabric->tree = tree_index(fdt);
	vec_for_each(node, &fabric->tree->nodes) {
		const struct kind *kind;

		/* It mirrors the overlay's nodes. */
		if (starts_with(node->path, "/__local_fixups__") || !node->parent)
			continue;
		kind = kind_of_node(node);
		if (kind == kind_named("TRBE"))
			core_buffers = node;
		else if (kind)
			node->device = fabric_add_device(fabric, node, kind);
		else
			add_endpoint(node);
	}
	for_each_device(device, fabric)
		add_links(device);
	for_each_device(device, fabric)
		if (is_a(device, "TMC"))
			device->type = tmc_type(device);
	if (core_buffers)
		add_core_buffers(fabric, core_buffers);
	make_names_unique(&fabric->devices);
	fabric_sort(fabric);
	return fabric;
}
