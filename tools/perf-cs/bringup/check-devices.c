// SPDX-License-Identifier: GPL-2.0-only
/* Whether each device in the running tree is what the tree says, and has its driver. */
#include <glob.h>

#include "bringup/doctor.h"

static struct finding *broken(const char *id, struct device *device, const char *summary)
{
	device->blamed = true;
	return find(id, device, "%s", summary);
}

static bool module_loaded(const char *module)
{
	char *name = xstrdup(module), *dash;
	bool loaded;

	while ((dash = strchr(name, '-')))
		*dash = '_';
	loaded = file_exists("/sys/module/%s", name);
	free(name);
	return loaded;
}

static bool file_says(const char *directory, const char *file, const char *word)
{
	char *text = read_text("%s/%s", directory, file);
	bool same = text && !strcmp(text, word);

	free(text);
	return same;
}

/* The AMBA bus has read the ID registers, if it could. */
static bool read_id(const struct device *device, u32 *id)
{
	char *text = device->bus_path ? read_text("%s/id", device->bus_path) : NULL;

	*id = text ? strtoul(text, NULL, 16) : 0;
	free(text);
	return text;
}

static bool wrong_part(struct device *device)
{
	const struct kind *real;
	struct finding *finding;
	u32 id;

	if (!read_id(device, &id))
		return false;
	real = device->registered ? kind_of_driver(device->name, true) : kind_of_part(id);
	if (!real || !real->sysfs || !device->kind->sysfs || !strcmp(real->sysfs, device->kind->sysfs))
		return false;
	finding = broken("wrong-part", device, "the hardware is not what the tree says");
	evidence(finding, "the tree has \"%s\" at %#" PRIx64 ", but the ID registers there read %#x, which is \"%s\"",
		 device->kind->compatible, device->address, id, real->compatible);
	fix(finding, "look its address up in the SoC's manual or ROM table, and correct its reg or compatible");
	/* Its driver took it for what it is, and no path may go through that. */
	device->registered = false;
	return true;
}

/* Linux counts the other end of a link as a supplier, but does not wait for it. */
static bool is_trace_device(const struct fabric *fabric, const char *supplier)
{
	const char *name = strchr(supplier, ':');

	for_each_device(device, fabric)
		if (name && device->bus_path && !strcmp(basename(device->bus_path), name + 1))
			return true;
	return false;
}

static bool lacks_supplier(const struct fabric *fabric, struct device *device)
{
	char *pattern = concat(device->bus_path, "/supplier:*", NULL), *supplier = NULL;
	struct finding *finding;
	glob_t links = {};

	glob(pattern, 0, NULL, &links);
	for (size_t i = 0; i < links.gl_pathc && !supplier; i++) {
		const char *name = basename(links.gl_pathv[i]) + strlen("supplier:");

		if (file_says(links.gl_pathv[i], "status", "dormant") && !is_trace_device(fabric, name))
			supplier = printable(name, strlen(name));
	}
	globfree(&links);
	free(pattern);
	if (!supplier && !file_says(device->bus_path, "waiting_for_supplier", "1"))
		return false;
	finding = broken("supplier", device, "it waits for a clock, power domain or IOMMU that has no driver");
	evidence(finding, "Linux holds its probe back for %s", supplier ?: "a node that it refers to");
	fix(finding, "load or enable the driver of what its clocks, power-domains and iommus name");
	free(supplier);
	return true;
}

static void is_silent(struct device *device)
{
	struct finding *finding = broken("clock-off", device, "it does not answer: its clock or power is off");

	evidence(finding, "its ID registers do not read as a CoreSight part's");
	fix(finding, "name the clock and power domain that really feed it, have firmware turn the debug block on, and check its reg");
}

/* In the log, an ACPI path has its backslash escaped, and no underscores that pad its names. */
static char *name_in_log(const struct node *node)
{
	char *name, *to;

	if (node->path[0] != '\\')
		return xstrdup(node->path);
	name = concat("\\x5c", node->path + 1, NULL);
	to = name;
	for (const char *from = name; *from; from++) {
		char next = from[strspn(from, "_")];

		if (*from != '_' || (next && next != '.'))
			*to++ = *from;
	}
	*to = 0;
	return name;
}

static bool refused(struct device *device)
{
	char *start = name_in_log(device->node), *line;

	start = reconcat(start, "cstrace: ", start, ": ", NULL);
	line = logged_after(start, false);

	/* Off the AMBA bus, only its driver has read the ID registers. */
	if (line && strstr(line, "it does not answer;")) {
		is_silent(device);
	} else if (line) {
		device->blamed = true;
		evidence(find_refusal("not-probed", device, line),
			 "its driver logged this when it probed");
	}
	free(start);
	free(line);
	return line;
}

/* Trace is complete without these, so a driver that isn't loaded is the user's choice. */
static bool optional(const struct device *device)
{
	return device->kind->role == ROLE_EXIT || is_a(device, "STM") || is_a(device, "CTI") ||
	       is_a(device, "PMU") || is_a(device, "remote ETMv3");
}

static bool lacks_module(struct device *device)
{
	const char *module = device->kind->module;
	struct finding *finding;

	if (module_loaded(module))
		return false;
	if (is_a(device, "STM") && !file_exists("/sys/class/stm")) {
		remark("%s has no driver: there is no stm class, which needs a kernel with CONFIG_STM (then 'modprobe %s'); instruction trace works without it",
		       device->name, module);
	} else if (optional(device)) {
		remark("to use a %s, run 'modprobe %s'", device->type, module);
	} else {
		finding = broken("module", device, "its driver is not loaded");
		evidence(finding, "lsmod does not show %s", module);
		fix(finding, "run 'modprobe %s'", module);
	}
	return true;
}

static void explain_absence(const struct fabric *fabric, struct device *device)
{
	struct finding *finding;
	u32 id;

	if (!device->bus_path) {
		finding = broken("not-probed", device, "Linux made no device of its node");
		evidence(finding, "it is on neither the AMBA nor the platform bus");
		fix(finding, "put it under a \"simple-bus\" node, with a reg that overlaps no other device's");
	} else if (lacks_supplier(fabric, device)) {
		return;
	} else if (read_id(device, &id) && !id) {
		is_silent(device);
	} else if (!refused(device) && !lacks_module(device)) {
		finding = broken("not-probed", device, "its driver does not have it");
		if (id && !kind_of_part(id) && !device->kind->needs_cpu) {
			evidence(finding, "its ID registers read %#x, a part that %s does not know", id,
				 device->kind->module);
			fix(finding, "check its reg; if that is right, the driver needs this ID");
		} else {
			evidence(finding, "%s is loaded, and the kernel's log gives no reason",
				 device->kind->module);
			fix(finding, "load that module again, and read the kernel's log as root");
		}
	}
}

static void check_stm_protocol(const struct device *stm)
{
	if (!module_loaded("stm_p_basic") && !module_loaded("stm_p_sys_t"))
		remark("to write to /dev/%s, run 'modprobe stm_p_basic', which needs a kernel with CONFIG_STM_PROTO_BASIC",
		       stm->name);
}

void check_devices(struct fabric *fabric)
{
	size_t working = 0, findings = count_findings();

	for_each_device(device, fabric) {
		if (!device->enabled || device->blamed || wrong_part(device))
			continue;
		working += device->registered;
		if (device->offline && device->cpu < 0)
			remark("Linux does not run the core of %s, so it was not tested", device->name);
		else if (device->offline)
			remark("CPU %d is not online, so its devices were not tested", device->cpu);
		else if (!device->registered && device->kind->module)
			explain_absence(fabric, device);
		else if (!device->registered && device->kind->role != ROLE_HELPER)
			remark("cstrace has no driver for %s", device->name);
		else if (is_a(device, "STM"))
			check_stm_protocol(device);
	}
	if (working && findings == count_findings())
		passed("%zu device%s probed, with the IDs that firmware calls for", working,
		       plural(working));
}
