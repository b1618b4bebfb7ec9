// SPDX-License-Identifier: GPL-2.0-only
/* What each device's own node must have. */
#include "bringup/doctor.h"

static struct finding *unfit(const char *id, struct device *device, const char *summary)
{
	device->blamed = true;
	return find(id, device, "%s", summary);
}

static bool on_amba_bus(const struct device *device)
{
	return node_lists(device->node, "compatible", "arm,primecell") >= 0;
}

static void check_compatible(struct device *device)
{
	const struct kind *kind = device->kind;
	const char *bus = kind->mapped ? ", \"arm,primecell\"" : "";
	struct finding *finding;

	if (kind->successor) {
		finding = find("obsolete", device, "its compatible is obsolete");
		evidence(finding, "the bindings replaced \"%s\" with \"%s\"", kind->compatible,
			 kind->successor);
		fix(finding, "use the new one");
		fix_node(finding, device->node, "compatible = \"%s\"%s;", kind->successor, bus);
	} else if (kind->amba_only && !on_amba_bus(device) && !device->registered) {
		finding = unfit("not-primecell", device, "no driver will take it");
		evidence(finding, "its driver binds by the ID registers, which Linux reads only for \"arm,primecell\"");
		fix(finding, "add that compatible");
		fix_node(finding, device->node, "compatible = \"%s\"%s;", kind->compatible, bus);
	}
}

static void check_ports_form(struct device *device)
{
	struct finding *finding;

	for_each_in(endpoint, &device->endpoints) {
		if (!endpoint->legacy)
			continue;
		finding = find("obsolete", device, "its ports have the obsolete form");
		evidence(finding, "they are not under in-ports or out-ports, so slave-mode gives their direction");
		fix(finding, "move inputs into a node in-ports and outputs into out-ports, and drop slave-mode");
		return;
	}
}

static void check_clock(struct device *device)
{
	const struct node *node = device->node, *clock = node_follow(node, "clocks");
	bool named = node_lists(node, "clock-names", "apb_pclk") >= 0;
	struct finding *finding;

	/* A bus may lend its clocks to its children. */
	if (!on_amba_bus(device) || device->registered || node_has(node->parent, "clock-ranges") ||
	    (named && (clock ? node_enabled(clock) : !!node_outside(node, "clocks"))))
		return;
	finding = unfit("missing-clock", device, "it has no bus clock, so it never probes");
	if (!node_has(node, "clocks"))
		evidence(finding, "it is an \"arm,primecell\" with no clocks property");
	else if (!named)
		evidence(finding, "its clock-names lacks \"apb_pclk\"");
	else
		evidence(finding, "its clock comes from %s, which is %s", clock ? clock->path : "a node",
			 clock ? "disabled" : "not in the tree");
	fix(finding, "name the debug bus's clock in clocks, with \"apb_pclk\" in clock-names");
}

static void check_cpu(struct fabric *fabric, struct device *device)
{
	const struct node *cpu = node_follow(device->node, "cpu");
	struct finding *finding;

	if (!device->kind->needs_cpu || node_outside(device->node, "cpu"))
		return;
	if (!cpu || (!fabric->tree->overlay && !node_is(cpu->parent, "cpus"))) {
		finding = unfit("missing-cpu", device, "it is not linked to a core");
		evidence(finding, "%s", node_has(device->node, "cpu") ?
			 "its cpu property names no node under /cpus" : "it has no cpu property");
		fix(finding, "give it cpu = <&LABEL>, with the label of its core");
		return;
	}
	for_each_device(other, fabric) {
		if (other == device || !other->enabled || other->blamed || other->cpu != device->cpu ||
		    !is_a(other, device->type) || node_follow(other->node, "cpu") != cpu)
			continue;
		finding = unfit("wrong-cpu", device, "they are given to the same core");
		also_at(finding, other);
		other->blamed = true;
		evidence(finding, "the cpu property of both names %s", cpu->path);
		fix(finding, "correct the cpu property of one");
		return;
	}
}

static void check_registers(struct fabric *fabric, struct device *device)
{
	struct finding *finding;

	if (!device->has_address && device->kind->mapped) {
		finding = unfit("wrong-address", device, "it has no address");
		evidence(finding, "its reg is missing or too short");
		fix(finding, "give it a reg with the address of its registers");
	} else if (is_a(device, "STM") &&
		   node_lists(device->node, "reg-names", "stm-stimulus-base") < 0) {
		finding = unfit("wrong-address", device, "it has no stimulus ports");
		evidence(finding, "its reg-names lacks \"stm-stimulus-base\"");
		fix(finding, "add their range as a second entry of reg, and name it so");
	}
	for_each_device(other, fabric) {
		if (other == device || !other->enabled || other->blamed || device->blamed ||
		    !device->has_address || !other->has_address || other->address != device->address)
			continue;
		finding = unfit("wrong-address", device, "they have the same address");
		also_at(finding, other);
		other->blamed = true;
		evidence(finding, "the reg of both starts at %#" PRIx64, device->address);
		fix(finding, "correct the reg of one, or remove it");
	}
}

void check_nodes(struct fabric *fabric)
{
	for_each_device(device, fabric) {
		if (!device->enabled || device->blamed || device->node->offset < 0)
			continue;
		check_ports_form(device);
		if (device->kind->role == ROLE_UNKNOWN)
			continue;
		check_compatible(device);
		check_registers(fabric, device);
		check_clock(device);
		check_cpu(fabric, device);
	}
}
