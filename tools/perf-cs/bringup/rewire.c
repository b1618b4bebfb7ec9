// SPDX-License-Identifier: GPL-2.0-only
/*
 * Corrections to links, and the device-tree source that makes them.
 *
 * The source is for the end of a .dts file. It deletes the ports at both ends
 * of a link and writes them anew, so it works whatever was wrong with them.
 */
#include <ctype.h>

#include "bringup/doctor.h"

struct link *correct_link(struct link *link, struct wire wire, const char *why)
{
	if (!link)
		link = fabric_add_link(wire);
	link->wire = wire;
	link->proven = false;
	link->correction = why;
	return link;
}

static char *end_text(const struct device *device, bool output, u32 port)
{
	if (!port && (output ? device->kind->outputs : device->kind->inputs) <= 1)
		return xstrdup(device->name);
	return xasprintf("%s %u of %s", output ? "output" : "input", port, device->name);
}

char *wire_text(const struct wire *wire)
{
	char *from = end_text(wire->from, true, wire->output);
	char *to = end_text(wire->to, false, wire->input);

	from = reconcat(from, from, " to ", to, NULL);
	free(to);
	return from;
}

static struct link *leader(struct link *link)
{
	while (link->group)
		link = link->group;
	return link;
}

static void replace(struct endpoint *endpoint, struct link *link)
{
	if (!endpoint || endpoint->kept || !link)
		return;
	if (!endpoint->replaced_by)
		endpoint->replaced_by = link;
	else if (leader(endpoint->replaced_by) != leader(link))
		leader(link)->group = leader(endpoint->replaced_by);
}

static void replace_at(const struct device *device, bool output, u32 port, struct link *link)
{
	for_each_in(endpoint, &device->endpoints)
		if (endpoint->output == output && endpoint->port == port)
			replace(endpoint, link);
}

static void mark_endpoints(struct fabric *fabric, const struct links *corrected)
{
	for_each_in(link, corrected) {
		replace(link->endpoint, link);
		replace_at(link->wire.from, true, link->wire.output, link);
		replace_at(link->wire.to, false, link->wire.input, link);
	}
	/* What they led to goes too, and then whatever leads to any of those. */
	for_each_device(device, fabric)
		for_each_in(endpoint, &device->endpoints)
			replace(endpoint->remote, endpoint->replaced_by);
	for_each_device(device, fabric)
		for_each_in(endpoint, &device->endpoints)
			if (endpoint->remote)
				replace(endpoint, endpoint->remote->replaced_by);
}

static void write_deletions(FILE *out, const struct device *device, const struct link *group)
{
	for_each_in(endpoint, &device->endpoints) {
		const struct node *node = endpoint->node;

		if (!endpoint->replaced_by || leader(endpoint->replaced_by) != group)
			continue;
		if (node->parent->child == node && !node->sibling)
			node = node->parent;
		fprintf(out, "/delete-node/ &{%s};\n", node->path);
	}
}

static char *label_of(const struct device *device, bool output, u32 port)
{
	char *label = xasprintf("%s_%s%u", device->node->label ?: device->node->name,
				output ? "out" : "in", port);

	/* The tree's own labels are likely to have the same form. */
	label = reconcat(label, "to_", label, NULL);
	for (char *p = label; *p; p++)
		if (!isalnum((u8)*p))
			*p = '_';
	return label;
}

static void write_end(FILE *out, const struct wire *wire, bool output)
{
	const struct device *device = output ? wire->from : wire->to;
	char *from = label_of(wire->from, true, wire->output);
	char *to = label_of(wire->to, false, wire->input);
	char *reference = reference_to(device->node);
	u32 port = output ? wire->output : wire->input;

	fprintf(out, "&%s {\n\t%s-ports {\n", reference, output ? "out" : "in");
	if (port || (output ? device->kind->outputs : device->kind->inputs) > 1)
		fprintf(out, "\t\t#address-cells = <1>;\n\t\t#size-cells = <0>;\n"
			"\t\tport@%x {\n\t\t\treg = <%u>;\n", port, port);
	else
		fputs("\t\tport {\n", out);
	fprintf(out, "\t\t\t%s: endpoint { remote-endpoint = <&%s>; };\n\t\t};\n\t};\n};\n",
		output ? from : to, output ? to : from);
	free(reference);
	free(from);
	free(to);
}

static char *source_for(const struct fabric *fabric, const struct links *links, struct link *group)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	for_each_device(device, fabric)
		write_deletions(out, device, group);
	for_each_in(link, links) {
		write_end(out, &link->wire, true);
		write_end(out, &link->wire, false);
	}
	fclose(out);
	return text;
}

/* Takes the item. */
static char *joined(char *list, const char *separator, char *item)
{
	list = reconcat(list, list ?: "", list ? separator : "", item, NULL);
	free(item);
	return list;
}

static char *evidence_for(const struct link *link)
{
	char *described = link->described.from ? wire_text(&link->described) : NULL;
	char *text = xasprintf("%s%s%s%s%s", described ? "the tree links " : "", described ?: "",
			       !described ? "" : link->failures ? ", and no trace passes; " : "; ",
			       link->correction, link->proven ? ", and trace passes that way" : "");

	free(described);
	return text;
}

static void report_group(const struct fabric *fabric, const struct links *links, struct link *group)
{
	struct finding *finding = find("wiring", NULL, "%s", links->count > 1 ?
				       "links between them are mixed up in the tree" :
				       group->described.from ? "the link between them is wrong in the tree" :
				       "the tree lacks the link between them");
	char *reasons = NULL, *wires = NULL;

	for_each_in(link, links) {
		also_at(finding, link->wire.from);
		also_at(finding, link->wire.to);
		reasons = joined(reasons, "; also, ", evidence_for(link));
		wires = joined(wires, ", and ", wire_text(&link->wire));
	}
	finding->evidence = reasons;
	if (group->wire.from->node->offset < 0) {
		fix(finding, "link %s in the ACPI graph of both", wires);
	} else {
		fix(finding, "link %s, as these lines do at the end of the source:", wires);
		finding->lines = source_for(fabric, links, group);
	}
	free(wires);
}

void report_corrections(struct fabric *fabric)
{
	struct links corrected = {}, members = {};

	for_each_device(device, fabric) {
		for_each_in(link, &device->out) {
			if (link->correction)
				vec_push(&corrected, link);
			else if (link->endpoint)
				link->endpoint->kept = link->endpoint->remote->kept = true;
		}
	}
	mark_endpoints(fabric, &corrected);
	for_each_in(group, &corrected) {
		if (group->group)
			continue;
		members.count = 0;
		for_each_in(link, &corrected)
			if (leader(link) == group)
				vec_push(&members, link);
		report_group(fabric, &members, group);
	}
	free(members.at);
	free(corrected.at);
}
