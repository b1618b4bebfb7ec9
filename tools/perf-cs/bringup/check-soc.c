// SPDX-License-Identifier: GPL-2.0-only
/* Comparing a tree with the overlay that is shipped for its SoC. */
#include "bringup/doctor.h"

static struct fabric *shipped;
static const char *overlay;
static size_t differences;

/* An overlay that only adds to another tree is built in with that tree's devices. */
static bool in_base(const struct device *known)
{
	return node_is(known->node->parent, "base");
}

static const char *origin(const struct device *known)
{
	return in_base(known) ? "Linux's tree" : overlay;
}

/* The overlay has a label for a core. Linux's tree has its node, which is named for its MPIDR. */
static bool same_cpu(const struct device *device, const struct device *known)
{
	const struct node *cpu = node_follow(device->node, "cpu");
	const struct node *right = node_follow(known->node, "cpu");

	return cpu && right ? !strcmp(cpu->name, right->name) : device->cpu == known->cpu;
}

static void pair(struct device *device, struct device *known)
{
	device->twin = known;
	known->twin = device;
}

static bool feeds(const struct device *from, const struct device *to)
{
	if (from && to)
		for_each_in(link, &from->out)
			if (link->wire.to == to)
				return true;
	return false;
}

/* "static funnel" and "funnel" are one family. */
static bool same_family(const struct device *a, const struct device *b)
{
	return a->kind->sysfs && b->kind->sysfs && !strcmp(a->kind->sysfs, b->kind->sysfs);
}

/* Whether a device at another address is meant to be this one. */
static bool stands_for(const struct device *device, const struct device *known)
{
	if (device->twin || !same_family(device, known) || !device->enabled)
		return false;
	if (known->cpu >= 0 || device->kind->role == ROLE_SOURCE)
		return device->kind == known->kind && same_cpu(device, known);
	for_each_device(other, shipped)
		if ((feeds(known, other) && feeds(device, other->twin)) ||
		    (feeds(other, known) && feeds(other->twin, device)))
			return true;
	return false;
}

static struct finding *differs(const char *id, struct device *device, const char *summary)
{
	differences++;
	device->blamed = true;
	return find(id, device, "%s", summary);
}

static bool has_wrong_cpu(const struct device *device, const struct device *known)
{
	const char *label = node_outside(known->node, "cpu");
	const struct node *cpu = node_follow(device->node, "cpu");
	const char *given = cpu ? cpu->label : node_outside(device->node, "cpu");

	if (device->cpu < 0 || (label && given && !strcmp(given, label)))
		return false;
	/* A tree without labels is judged by the order of its CPUs, if the overlay numbers them. */
	return known->cpu >= 0 ? !same_cpu(device, known) : label && given;
}

static void report_cpu(struct device *device, const struct device *known)
{
	const struct node *cpu = node_follow(known->node, "cpu");
	char *right = cpu ? reference_to(cpu) : xstrdup(node_outside(known->node, "cpu"));
	struct finding *finding = differs("wrong-cpu", device, "it is given to the wrong core");

	evidence(finding, "the tree gives it to CPU %d, and %s to %s", device->cpu, origin(known),
		 cpu ? cpu->path : right);
	fix(finding, "correct its cpu property");
	fix_node(finding, device->node, "cpu = <&%s>;", right);
	free(right);
}

static void check_device(struct device *device, const struct device *known)
{
	struct finding *finding;

	if (!device->has_address) {
		remark("%s is described as static, but %s has a %s at %#" PRIx64 " that can be programmed",
		       device->name, origin(known), known->type, known->address);
	} else if (device->address != known->address) {
		finding = differs("wrong-address", device, "its address is wrong");
		evidence(finding, "the tree has it at %#" PRIx64 ", and %s at %#" PRIx64,
			 device->address, origin(known), known->address);
		fix(finding, "make its reg start at %#" PRIx64, known->address);
	} else if (device->kind->role != known->kind->role ||
		   (!same_family(device, known) && device->kind != known->kind) ||
		   (device->kind->role == ROLE_SOURCE && device->kind != known->kind)) {
		finding = differs("wrong-kind", device, "it is described as the wrong kind of device");
		evidence(finding, "the tree has \"%s\" at %#" PRIx64 ", and %s has \"%s\"",
			 device->kind->compatible, device->address, origin(known),
			 known->kind->compatible);
		fix(finding, "correct its compatible, or its address");
		fix_node(finding, device->node, "compatible = \"%s\", \"arm,primecell\";",
			 known->kind->compatible);
	} else if (has_wrong_cpu(device, known)) {
		report_cpu(device, known);
	}
}

void check_soc_devices(struct fabric *fabric)
{
	shipped = shipped_overlay(fabric, &overlay);
	if (!shipped)
		return;
	for_each_device(known, shipped)
		for_each_device(device, fabric)
			if (!known->twin && device->enabled && device->has_address &&
			    known->has_address && device->address == known->address)
				pair(device, known);
	for_each_device(known, shipped)
		for_each_device(device, fabric)
			if (!known->twin && known->has_address && stands_for(device, known))
				pair(device, known);
	for_each_device(device, fabric)
		if (device->twin)
			check_device(device, device->twin);
}

static struct link *unmatched_link(const struct wire *wire, bool by_peer)
{
	for_each_in(link, &wire->from->out)
		if (!link->matched &&
		    (by_peer ? link->wire.to == wire->to : link->wire.output == wire->output))
			return link;
	return NULL;
}

/* The port numbers of a static device mean nothing. */
static bool same_wire(const struct wire *a, const struct wire *b)
{
	return a->to == b->to && (a->output == b->output || !a->from->kind->mapped) &&
	       (a->input == b->input || !a->to->kind->mapped);
}

static void check_link(struct link *link, struct wire wire)
{
	const char *authority = origin(wire.from->twin);
	char *text;

	if (link)
		link->matched = true;
	if (link && same_wire(&link->wire, &wire))
		return;
	text = wire_text(&wire);
	differences++;
	if (link && link->proven)
		remark("%s links %s, but trace passes as the tree has it; please report this",
		       authority, text);
	else
		correct_link(link, wire, xasprintf("%s links %s", authority, text))->matched = true;
	free(text);
}

/* A tree may leave out devices, but not from the middle of a path. */
static void check_bypass(struct link *link, const struct device *missing)
{
	struct finding *finding;

	if (!link || link->proven || !link->wire.to->twin)
		return;
	differences++;
	link->blamed = true;
	finding = find("missing-device", link->wire.from, "the tree leaves out the device that it feeds");
	evidence(finding, "the tree links it to %s, and %s to the %s at %#" PRIx64,
		 link->wire.to->name, origin(missing), missing->type, missing->address);
	fix(finding, "take the node %s and its links from %s", missing->node->name, origin(missing));
}

/* First the links that join the right two devices, then the rest by their outputs. */
static void check_links_from(const struct device *known, bool by_peer)
{
	for_each_in(right, &known->out) {
		struct wire wire = { known->twin, right->wire.to->twin, right->wire.output,
				     right->wire.input };
		struct link *link = unmatched_link(&wire, by_peer);

		if (right->matched || (by_peer && (!link || !wire.to)))
			continue;
		right->matched = true;
		if (!wire.to)
			check_bypass(link, right->wire.to);
		else if (!wire.from->blamed && !wire.to->blamed)
			check_link(link, wire);
	}
}

void check_soc_wiring(struct fabric *fabric)
{
	size_t count = 0, from_base = 0;

	if (!shipped)
		return;
	for_each_device(known, shipped) {
		if (!known->twin)
			continue;
		count++;
		from_base += in_base(known);
		check_links_from(known, true);
		check_links_from(known, false);
	}
	if (count == from_base && shipped->devices.count)
		remark("%s describes devices of this SoC that the tree lacks", overlay);
	if (count && !differences)
		passed("the tree agrees with %s%s%s on %zu device%s", from_base ? "Linux's" : "",
		       from_base && count > from_base ? " and " : "", count > from_base ? overlay : "",
		       count, plural(count));
}
