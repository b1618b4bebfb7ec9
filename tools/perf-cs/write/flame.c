// SPDX-License-Identifier: GPL-2.0-only
/* A tree of stacks as folded lines, or drawn as a flame graph in SVG, with the root on top. */
#include <zlib.h>

#include "analysis/profile.h"

#define WIDTH		1200
#define MARGIN		10
#define HEADING		50
#define ROW		17
#define CHARACTER	7.3
#define THINNEST	0.05

static void put_stack(const struct node *nodes, const struct node *node, FILE *out)
{
	if (node->parent) {
		put_stack(nodes, &nodes[node->parent], out);
		putc_unlocked(';', out);
	}
	for (const char *c = function_name(node->function); *c; c++)
		putc_unlocked(*c == ';' ? ':' : *c, out);
}

void write_folded(const struct profile *profile, FILE *out)
{
	vec_for_each(node, &profile->nodes) {
		if (!node->self)
			continue;
		put_stack(profile->nodes.at, node, out);
		fprintf(out, " %" PRIu64 "\n", node->self);
	}
}

/* A click on a box stretches it to the full width; one on the top box goes back. */
static const char zoom_script[] =
	"const boxes = [...document.querySelectorAll('g')];\n"
	"for (const box of boxes) box.onclick = () => {\n"
	"  const from = +box.dataset.from, scale = FULL / box.dataset.size;\n"
	"  for (const other of boxes) {\n"
	"    const [title, rect, text] = other.children, at = other.dataset;\n"
	"    const left = Math.max(0, (at.from - from) * scale);\n"
	"    const width = Math.min(FULL, (at.from - from + +at.size) * scale) - left;\n"
	"    const name = title.textContent.split('\\n')[0], room = (width - 6) / CHARACTER | 0;\n"
	"    other.style.display = width > 0 ? '' : 'none';\n"
	"    rect.setAttribute('x', left + MARGIN);\n"
	"    rect.setAttribute('width', Math.max(width, 0));\n"
	"    text.setAttribute('x', left + MARGIN + 3);\n"
	"    text.textContent = name.length <= room ? name :\n"
	"      room < 3 ? '' : name.slice(0, room - 2) + '..';\n"
	"  }\n"
	"};\n";

struct box {
	const struct node *node;
	u64 from, used;		/* in instructions: its left edge, and its children's width */
	u32 depth;
};

/* Writes at most limit characters. */
static void put_xml(const char *text, size_t limit, FILE *out)
{
	for (; *text; text++) {
		if (((u8)*text & 0xc0) != 0x80 && !limit--)
			break;
		if (strchr("<>&\"", *text))
			fprintf(out, "&#%d;", *text);
		else
			putc_unlocked(*text, out);
	}
}

/* Warm for programs, cool for the kernel, and grey where the code is unknown. */
static void put_colour(struct function *function, FILE *out)
{
	const char *name = function ? function_name(function) : "";
	u32 hash = crc32(0, (const u8 *)name, strlen(name));

	if (!function || function == &function->image->unknown)
		fputs("#d0d0d0", out);
	else if (!strcmp(function->image->path, "[kernel]"))
		fprintf(out, "#%02x%02xe6", 120 + hash % 40, 170 + hash / 64 % 40);
	else
		fprintf(out, "#f5%02x%02x", 130 + hash % 90, 70 + hash / 128 % 40);
}

static void put_box(const struct box *box, u64 all, FILE *out)
{
	const struct node *node = box->node;
	const char *name = node->function ? function_name(node->function) : "all";
	double scale = (WIDTH - 2.0 * MARGIN) / all;
	double x = MARGIN + box->from * scale, width = node->total * scale;
	size_t room = MAX(width - 6, 0) / CHARACTER;
	u32 y = HEADING + box->depth * ROW;

	fprintf(out, "<g data-from=\"%" PRIu64 "\" data-size=\"%" PRIu64 "\"><title>", box->from,
		node->total);
	put_xml(name, SIZE_MAX, out);
	fprintf(out, "\n%s instructions, %.2f%%", grouped(node->total), 100.0 * node->total / all);
	if (node->function) {
		fprintf(out, "\n%s call%s\n", grouped(node->calls), plural(node->calls));
		put_xml(node->function->image->name, SIZE_MAX, out);
	}
	fprintf(out, "</title><rect x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%d\" fill=\"", x, y,
		width, ROW - 1);
	put_colour(node->function, out);
	fprintf(out, "\"/><text x=\"%.2f\" y=\"%u\">", x + 3, y + ROW - 5);
	if (strlen(name) <= room) {
		put_xml(name, room, out);
	} else if (room >= 3) {
		put_xml(name, room - 2, out);
		fputs("..", out);
	}
	fputs("</text></g>\n", out);
}

static bool is_visible(const struct node *node, u64 all)
{
	return (double)node->total * WIDTH / all >= THINNEST;
}

/* Siblings stand in the order of their first calls. Returns the number of rows. */
static u32 lay_out(const struct profile *profile, struct box *boxes)
{
	u32 rows = 1;

	boxes[0].node = profile->nodes.at;
	for (size_t i = 1; i < profile->nodes.count; i++) {
		const struct node *node = &profile->nodes.at[i];
		struct box *parent = &boxes[node->parent];

		boxes[i] = (struct box){ node, parent->from + parent->used, 0, parent->depth + 1 };
		parent->used += node->total;
		if (is_visible(node, profile->instructions))
			rows = MAX(rows, boxes[i].depth + 1);
	}
	return rows;
}

void write_flame_graph(const struct profile *profile, const char *title, FILE *out)
{
	struct box *boxes = xcalloc(profile->nodes.count, sizeof(*boxes));
	u32 rows = lay_out(profile, boxes), height = HEADING + rows * ROW + MARGIN;

	fprintf(out, "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %u\" width=\"%d\"",
		WIDTH, height, WIDTH);
	fprintf(out, " height=\"%u\" font-family=\"monospace\" font-size=\"12\">\n", height);
	fputs("<style>g { cursor: pointer } g:hover rect { stroke: black }</style>\n", out);
	fputs("<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n", out);
	fprintf(out, "<text x=\"%d\" y=\"22\" font-size=\"15\">", MARGIN);
	put_xml(title, SIZE_MAX, out);
	fprintf(out, "</text>\n<text x=\"%d\" y=\"40\" fill=\"#555\">%s</text>\n", MARGIN,
		"Width is instructions executed. Point at a box for its counts; click it to zoom.");
	for (size_t i = 0; i < profile->nodes.count; i++)
		if (is_visible(boxes[i].node, profile->instructions))
			put_box(&boxes[i], profile->instructions, out);
	fprintf(out, "<script><![CDATA[\nconst FULL = %d, MARGIN = %d, CHARACTER = %g;\n%s]]></script>\n",
		WIDTH - 2 * MARGIN, MARGIN, CHARACTER, zoom_script);
	fputs("</svg>\n", out);
	free(boxes);
}
