// SPDX-License-Identifier: GPL-2.0-only
/* perf-cs topology: the graph as a tree of text, for Graphviz, or as JSON. */
#include "bringup/fabric.h"
#include "cli/command.h"
#include "commands/session.h"

/* Deeper branches are drawn at this depth, which keeps the output linear in the tree. */
#define MAX_INDENT 96

static const char *dtb;
static bool dot, json;
static struct fabric *fabric;
static struct links links;

/* What is worth saying of a device, with a separator before each part but the first. */
static char *describe(const struct device *device, const char *separator)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	fputs(device->type, out);
	if (device->cpu >= 0)
		fprintf(out, " of CPU %d", device->cpu);
	if (device->has_address)
		fprintf(out, " at %#" PRIx64, device->address);
	if (device->buffer_size)
		fprintf(out, "%s%s%s", separator, in_bytes(device->buffer_size),
			in_memory(device) ? " of system memory" : "");
	else if (in_memory(device))
		fprintf(out, "%ssystem memory", separator);
	if (device->kind->role == ROLE_EXIT)
		fprintf(out, "%soff the chip", separator);
	if (!usable(device))
		fprintf(out, "%s%s", separator, device->enabled ? "no driver" : "disabled");
	if (device->user)
		fprintf(out, "%sin use by %s", separator, device->user);
	fclose(out);
	return text;
}

static int by_input(const void *a, const void *b)
{
	const struct wire *x = &(*(struct link **)a)->wire, *y = &(*(struct link **)b)->wire;

	return COMPARE(x->input, y->input) ?: strcmp(x->from->name, y->from->name) ?:
	       COMPARE(x->output, y->output) ?: strcmp(x->to->name, y->to->name);
}

static bool has_inputs(const struct device *device)
{
	for_each_in(link, &links)
		if (link->wire.to == device)
			return true;
	return false;
}

/* Draws a device and, below it, all that feeds it. */
static void draw(struct device *device, const struct link *by, const char *indent)
{
	const struct link *last = NULL;
	char *text = describe(device, ", ");

	if (by && by->wire.to->kind->inputs > 1)
		printf("[%u] ", by->wire.input);
	fputs(device->name, stdout);
	if (by && device->kind->outputs > 1)
		printf(" output %u", by->wire.output);
	printf("  %s\n", device->drawn ? "(see above)" : text);
	free(text);
	if (device->drawn)
		return;
	device->drawn = true;

	for_each_in(link, &links)
		if (link->wire.to == device)
			last = link;
	for_each_in(link, &links) {
		if (link->wire.to != device)
			continue;
		printf("%s%c- ", indent, link == last ? '`' : '|');
		text = concat(indent, strlen(indent) >= MAX_INDENT ? "" :
			      link == last ? "   " : "|  ", NULL);
		draw(link->wire.from, link, text);
		free(text);
	}
}

static void print_sinks(struct device *source, int width)
{
	const struct device *chosen = default_sink(source);
	const struct devices *reached = search_from(source);
	const char *separator = "";

	printf("  %-*s  ", width, source->name);
	for_each_in(sink, reached) {
		if (!ends_trace(sink))
			continue;
		printf("%s%s%s", separator, sink->name, sink == chosen ? " (default)" : "");
		separator = ", ";
	}
	puts(*separator ? "" : "none");
}

static void print_text(void)
{
	const char *heading = "\nNot on a trace path:\n";
	int width = 0;

	if (links.count)
		puts("Trace flows upwards; [N] is the input that it enters by.\n");
	for_each_device(device, fabric)
		if (!device->out.count && has_inputs(device))
			draw(device, NULL, "");
	/* What is left and has links is in a loop, or leads into one. */
	for_each_device(device, fabric)
		if (!device->drawn && has_inputs(device))
			draw(device, NULL, "");

	for_each_device(device, fabric)
		if (device->kind->role == ROLE_SOURCE)
			width = MAX(width, (int)strlen(device->name));
	if (width)
		puts("\nThe sinks that each source reaches:");
	for_each_device(device, fabric)
		if (device->kind->role == ROLE_SOURCE)
			print_sinks(device, width);

	heading += !width && !links.count;
	for_each_device(device, fabric) {
		if (device->drawn)
			continue;
		printf("%s  ", heading);
		heading = "";
		draw(device, NULL, "");
	}
}

/* Within quotes. A line feed starts a new line of a label. */
static void print_escaped(const char *text)
{
	for (; *text; text++) {
		if (strchr("\"\\\n", *text))
			putchar('\\');
		if (*text == '&')
			fputs("&amp;", stdout);
		else
			putchar(*text == '\n' ? 'n' : *text);
	}
}

static void print_dot(void)
{
	static const char * const shapes[] = {
		[ROLE_SOURCE] = "ellipse", [ROLE_LINK] = "box", [ROLE_SINK] = "cylinder",
		[ROLE_EXIT] = "cds", [ROLE_HELPER] = "note", [ROLE_UNKNOWN] = "box",
	};

	puts("digraph trace {\n\trankdir=LR;");
	for_each_device(device, fabric) {
		struct device *chosen = device->kind->role == ROLE_SOURCE ? default_sink(device) : NULL;

		if (chosen)
			chosen->drawn = true;
	}
	for_each_device(device, fabric) {
		char *text = describe(device, "\n");

		printf("\tn%zu [shape=%s, style=%s, label=\"", device->index, shapes[device->kind->role],
		       !usable(device) ? "dashed" : device->user ? "bold" : "solid");
		print_escaped(device->name);
		print_escaped("\n");
		print_escaped(text);
		printf("%s\"];\n", device->drawn ? "\\ndefault sink" : "");
		free(text);
	}
	for_each_in(link, &links) {
		const struct wire *wire = &link->wire;

		printf("\tn%zu -> n%zu", wire->from->index, wire->to->index);
		if (wire->from->kind->outputs > 1)
			printf(" [taillabel=%u]", wire->output);
		if (wire->to->kind->inputs > 1)
			printf(" [headlabel=%u]", wire->input);
		puts(";");
	}
	puts("}");
}

static json_t *number_or_null(bool known, u64 number)
{
	return known ? json_integer(number) : json_null();
}

static json_t *device_as_json(struct device *device)
{
	static const char * const roles[] = {
		[ROLE_SOURCE] = "source", [ROLE_LINK] = "link", [ROLE_SINK] = "sink",
		[ROLE_EXIT] = "exit", [ROLE_HELPER] = "helper", [ROLE_UNKNOWN] = "unknown",
	};
	json_t *object = json_pack("{s:s,s:s,s:s,s:s,s:o,s:o,s:o,s:b,s:b,s:s?}", "name", device->name,
				   "node", device->node->path, "type", device->type,
				   "role", roles[device->kind->role], "address",
				   device->has_address ? json_address(device->address) : json_null(),
				   "cpu", number_or_null(device->cpu >= 0, device->cpu), "buffer_size",
				   number_or_null(device->buffer_size, device->buffer_size),
				   "enabled", device->enabled, "usable", usable(device),
				   "in_use_by", device->user);

	if (device->kind->role == ROLE_SOURCE) {
		const struct device *chosen = default_sink(device);
		const struct devices *reached = search_from(device);
		json_t *sinks = json_array();

		for_each_in(sink, reached)
			if (ends_trace(sink))
				json_array_append_new(sinks, json_string(sink->name));
		json_object_set_new(object, "sinks", sinks);
		json_object_set_new(object, "default_sink",
				    chosen ? json_string(chosen->name) : json_null());
	}
	return object;
}

static void print_json(void)
{
	json_t *devices = json_array(), *wires = json_array();

	for_each_device(device, fabric)
		json_array_append_new(devices, device_as_json(device));
	for_each_device(device, fabric) {
		for_each_in(link, &device->out) {
			const struct wire *wire = &link->wire;
			bool ports = wire->output != ANY_PORTS;

			json_array_append_new(wires, json_pack("{s:s,s:o,s:s,s:o}", "from", device->name,
							       "output", number_or_null(ports, wire->output),
							       "to", wire->to->name,
							       "input", number_or_null(ports, wire->input)));
		}
	}
	print_json_result(json_pack("{s:o,s:o}", "devices", devices, "links", wires));
}

static int run(int argc, char **argv)
{
	if (dot && json)
		die_usage("--dot and --json exclude each other: pick one");
	fabric = fabric_open(dtb);
	if (!fabric->devices.count)
		die("%s has no trace devices; add them as the bring-up guide says",
		    dtb ?: "this system");
	for_each_device(device, fabric)
		for_each_in(link, &device->out)
			vec_push(&links, link);
	vec_sort(&links, by_input);

	if (json)
		print_json();
	else if (dot)
		print_dot();
	else
		print_text();
	output_close(stdout);
	return EXIT_SUCCESS;
}

static const struct opt options[] = {
	OPT_STRING(0, "dtb", "FILE", &dtb, "draw this compiled tree or overlay, not the running system"),
	OPT_FLAG(0, "dot", &dot, "print a graph for Graphviz"),
	OPT_FLAG(0, "json", &json, "print JSON"),
	{}
};

static struct command topology = {
	.name = "topology",
	.summary = "draw the paths from trace sources to sinks",
	.examples = "perf-cs topology\n"
		    "perf-cs topology --dtb board.dtb --dot | dot -Tsvg >board.svg",
	.description =
		"Shows each trace device with its ports, address and buffer, which sinks each source reaches, the sink that perf takes by default, and what is in use. It reads the device tree and sysfs, and touches no hardware.\n"
		"\n"
		"A tree does not give the size of the RAM in an ETF or ETB, so --dtb shows none.",
	.options = { options },
	.run = run,
};

REGISTER_COMMAND(topology);
