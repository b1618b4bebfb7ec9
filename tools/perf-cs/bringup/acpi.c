// SPDX-License-Identifier: GPL-2.0-only
/* The devices of a system that booted with ACPI. Their links are known only to the drivers. */
#include "bringup/fabric.h"

#define MAX_PATH_SHOWN 128

struct device *add_without_node(struct fabric *fabric, const char *path, const struct kind *kind)
{
	struct node *node = xmalloc(sizeof(*node));

	path = printable(path, MAX_PATH_SHOWN);
	*node = (struct node){ fabric->tree, -1, path, path };
	node->device = fabric_add_device(fabric, node, kind);
	node->device->needs_driver = true;
	return node->device;
}

/* The AMBA bus shows an address. For the platform bus only root finds it, while a driver holds it. */
static void find_address(struct device *device)
{
	char *own = read_text("%s/resource", device->bus_path), *all = read_text("/proc/iomem");
	char *name = concat(" : ", basename(device->bus_path), NULL);
	const char *line = own ?: all ? strstr(all, name) : NULL;

	while (!own && line && line > all && line[-1] != '\n')
		line--;
	device->address = line ? strtoull(line, NULL, 16) : 0;
	device->has_address = device->address;
	free(name);
	free(all);
	free(own);
}

/* A CPU's devices are children of its processor device. */
static void find_cpu(struct device *device, const char *directory)
{
	char *link = concat(directory, "/../physical_node", NULL), *cpu = realpath(link, NULL);
	u64 number;

	if (cpu && starts_with(basename(cpu), "cpu") && parse_u64(basename(cpu) + 3, &number)) {
		device->cpu = number;
		device->offline = !read_number(cpu, "online", 1);
	} else {
		device->offline = true;
	}
	free(cpu);
	free(link);
}

void add_acpi_device(struct fabric *fabric, const char *directory)
{
	char *id = read_text("%s/hid", directory), *path = read_text("%s/path", directory);
	char *link = concat(directory, "/physical_node", NULL), *bus_path = realpath(link, NULL);
	const struct kind *kind = id ? kind_of_acpi_id(id) : NULL;

	/* Linux makes no device of one that firmware marks as absent. */
	if (kind && path && bus_path) {
		struct device *device = add_without_node(fabric, path, kind);

		device->bus_path = xstrdup(bus_path);
		find_address(device);
		if (kind->needs_cpu)
			find_cpu(device, directory);
	}
	free(bus_path);
	free(link);
	free(path);
	free(id);
}
