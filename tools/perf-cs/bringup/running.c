// SPDX-License-Identifier: GPL-2.0-only
/* What the running kernel has made of each device in its tree. */
#include <glob.h>
#include <unistd.h>

#include "bringup/fabric.h"

#define MAX_TEXT 128

/* Returns the path in the tree of the node that a device's directory belongs to. */
static char *node_path(const char *directory)
{
	char *link = concat(directory, "/of_node", NULL), target[PATH_MAX] = {};
	ssize_t size = readlink(link, target, sizeof(target) - 1);
	const char *base = size > 0 ? strstr(target, TREE_IN_SYSFS) : NULL;

	free(link);
	return base ? xstrdup(base + strlen(TREE_IN_SYSFS)) : NULL;
}

u64 read_number(const char *directory, const char *file, u64 otherwise)
{
	char *text = read_text("%s/%s", directory, file);
	u64 value;

	if (!text || !parse_u64(text, &value))
		value = otherwise;
	free(text);
	return value;
}

static void on_its_bus(struct fabric *fabric, const char *directory)
{
	char *path = node_path(directory);

	for_each_device(device, fabric) {
		if (!path || strcmp(device->node->path, path) != 0)
			continue;
		device->bus_path = xstrdup(directory);
		device->registered = !device->kind->sysfs && file_exists("%s/driver", directory);
	}
	free(path);
}

/* The running tree's nodes have no order, and Linux need not have booted on the first core. */
static void on_a_cpu(struct fabric *fabric, const char *directory)
{
	char *path = node_path(directory);

	for_each_device(device, fabric) {
		const struct node *cpu = node_follow(device->node, "cpu");

		if (!path || !cpu || strcmp(cpu->path, path) != 0)
			continue;
		device->cpu = strtol(basename(directory) + strlen("cpu"), NULL, 10);
		device->offline = !read_number(directory, "online", 1);
	}
	free(path);
}

static void take_state(struct device *device, const char *directory)
{
	static const char * const tmcs[][2] = {
		{ "tmc_etb", "ETB" }, { "tmc_etf", "ETF" }, { "tmc_etr", "ETR" },
	};
	char *user = read_text("%s/in_use", directory);

	device->registered = true;
	device->name = xstrdup(basename(directory));
	device->cpu = read_number(directory, "cpu", device->cpu);
	device->buffer_size = read_number(directory, "buffer_size", 0);
	device->user = user && *user ? printable(user, MAX_TEXT) : NULL;
	for (size_t i = 0; i < ARRAY_SIZE(tmcs); i++)
		if (starts_with(device->name, tmcs[i][0]))
			device->type = tmcs[i][1];
	free(user);
}

/* Under ACPI, one ID stands for each kind of trace unit, and the cores' buffers have none. */
static void on_acpi_system(struct fabric *fabric, const char *directory, const char *parent)
{
	const struct kind *kind = kind_of_driver(basename(directory), false);
	char *bus_path = realpath(parent, NULL);
	struct device *found = NULL;

	for_each_device(device, fabric)
		if (bus_path && device->bus_path && !strcmp(device->bus_path, bus_path))
			found = device;
	found = found ?: add_without_node(fabric, basename(directory), kind);
	if (kind == kind_named("ETE")) {
		found->kind = kind;
		found->type = kind->name;
	}
	take_state(found, directory);
	free(bus_path);
}

static struct device *neighbour(struct fabric *fabric, const struct device *device,
				const char *direction, u32 port)
{
	char *link = xasprintf(CORESIGHT_BUS "/devices/%s/connections/%s:%u", device->name,
			       direction, port);
	char *target = realpath(link, NULL);
	struct device *found = NULL;

	for_each_device(other, fabric)
		if (target && !strcmp(other->name, basename(target)))
			found = other;
	free(target);
	free(link);
	return found;
}

static void link_undescribed(struct fabric *fabric, struct device *device)
{
	for (u32 output = 0; output < DRIVER_PORTS; output++) {
		struct wire wire = { device, neighbour(fabric, device, "out", output), output };

		if (!wire.to)
			continue;
		while (wire.input < DRIVER_PORTS && neighbour(fabric, wire.to, "in", wire.input) != device)
			wire.input++;
		if (is_a(wire.to, "TRBE"))
			wire.output = ANY_PORTS;
		fabric_add_link(wire)->described = wire;
	}
}

static void on_coresight_bus(struct fabric *fabric, const char *directory)
{
	char *parent = concat(directory, "/..", NULL), *path = node_path(parent);

	if (!path)
		on_acpi_system(fabric, directory, parent);
	/* The cores' buffers share a node, and are told apart by name. */
	for_each_device(device, fabric)
		if (path && !strcmp(device->node->path, path) &&
		    (device->node->device || !strcmp(device->name, basename(directory))))
			take_state(device, directory);
	free(path);
	free(parent);
}

static void scan(struct fabric *fabric, const char *pattern,
		 void (*take)(struct fabric *fabric, const char *directory))
{
	glob_t found;

	if (glob(pattern, GLOB_BRACE, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++)
		take(fabric, found.gl_pathv[i]);
	globfree(&found);
}

struct fabric *fabric_open(const char *dtb)
{
	struct fabric *fabric = fabric_from_blob(dtb ? blob_from_file(dtb) : blob_from_system());

	if (dtb)
		return fabric;
	fabric->running = true;
	for_each_device(device, fabric) {
		device->needs_driver = true;
		device->offline = device->cpu >= 0;
		device->cpu = -1;
	}
	scan(fabric, "/sys/devices/system/cpu/cpu[0-9]*", on_a_cpu);
	/* A core's buffer has no node of its own, and follows its trace unit. */
	for_each_device(device, fabric) {
		struct link *link = link_from(device, ANY_PORTS);

		if (link && device->cpu >= 0) {
			link->wire.to->cpu = device->cpu;
			link->wire.to->offline = device->offline;
			link->wire.to->name = xasprintf("trbe%d", device->cpu);
		} else if (link) {
			link->wire.to->name = concat("trbe of ", device->name, NULL);
		}
	}
	scan(fabric, "/sys/bus/{amba,platform}/devices/*", on_its_bus);
	scan(fabric, "/sys/bus/acpi/devices/ARMHC*", add_acpi_device);
	scan(fabric, CORESIGHT_BUS "/devices/*", on_coresight_bus);
	for_each_device(device, fabric)
		if (device->node->offset < 0 && device->registered)
			link_undescribed(fabric, device);
	fabric_sort(fabric);
	return fabric;
}
