// SPDX-License-Identifier: GPL-2.0-only
/* Source lines, from DWARF. */
#include <dwarf.h>
#include <search.h>

#include "code/image.h"

static int compare_units(const void *left, const void *right)
{
	const struct source_unit *a = left, *b = right;

	return COMPARE(a->start, b->start) ?: COMPARE(a->end, b->end);
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* A copy of kernel memory has run-time addresses, and its DWARF has the linker's. */
static u64 dwarf_bias(const struct image *image)
{
	return image->kallsyms ? image->slide : 0;
}

/* The linker moves dropped code to 0. Only firmware has code there, and not its ELF header. */
static bool starts_at_zero(const struct image *image)
{
	const struct segment *segment = image_segment(image, 0);

	return segment && segment->offset;
}

/* Compilers may leave .debug_aranges out, so ask each unit what it covers. */
static void load_units(struct image *image)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;
	Elf *elf;

	if (image->has_units)
		return;
	image->has_units = true;
	elf = image_debug_file(image) ?: image->elf;
	image->dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
	while (!dwarf_get_units(image->dwarf, unit, &unit, NULL, NULL, &die, NULL)) {
		Dwarf_Addr base, start, end;
		ptrdiff_t next = 0;

		while ((next = dwarf_ranges(&die, next, &base, &start, &end)) > 0)
			if (start || starts_at_zero(image))
				*vec_add(&image->units) = (struct source_unit){ start, end, die };
	}
	vec_sort(&image->units, compare_units);
}

static const char *full_path(Dwarf_Die *unit, const char *file)
{
	static const char *last_file, *last_path;
	static void *tree;
	Dwarf_Attribute attribute;
	const char *directory;
	char *joined, *path;

	if (file == last_file)
		return last_path;
	directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	joined = *file == '/' || !directory || *directory != '/' ?
		 xstrdup(file) : xasprintf("%s/%s", directory, file);
	path = printable(joined, PATH_MAX);
	free(joined);
	last_file = file;
	last_path = *(char **)tsearch(path, &tree, compare_paths);
	if (last_path != path)
		free(path);
	return last_path;
}

static bool read_row(Dwarf_Die *unit, Dwarf_Line *row, struct source_line *line)
{
	const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;

	if (!file || dwarf_lineno(row, &line->line) || line->line <= 0)
		return false;
	line->file = full_path(unit, file);
	return true;
}

bool image_line(struct image *image, u64 address, struct source_line *line)
{
	struct source_unit *unit;
	size_t rank;

	load_units(image);
	address -= dwarf_bias(image);
	rank = vec_rank(&image->units, start, address);
	if (!rank)
		return false;
	unit = &image->units.at[rank - 1];
	return address < unit->end &&
	       read_row(&unit->die, dwarf_getsrc_die(&unit->die, address), line);
}

static void visit_unit(struct image *image, Dwarf_Die *unit,
		       void (*visit)(struct image *, u64, u64, const struct source_line *))
{
	Dwarf_Lines *rows;
	size_t count;

	if (dwarf_getsrclines(unit, &rows, &count))
		return;
	for (size_t i = 0; i + 1 < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		bool last = true, statement = false;
		Dwarf_Addr start = 0, end = 0;
		struct source_line line;

		dwarf_lineendsequence(row, &last);
		dwarf_linebeginstatement(row, &statement);
		dwarf_lineaddr(row, &start);
		dwarf_lineaddr(dwarf_onesrcline(rows, i + 1), &end);
		/* Optimised code has statements that take no instruction of their own. */
		if (!last && (end > start || (statement && end == start)) &&
		    read_row(unit, row, &line))
			visit(image, start + dwarf_bias(image), end + dwarf_bias(image), &line);
	}
}

bool image_each_line(struct image *image,
		     void (*visit)(struct image *image, u64 start, u64 end,
				   const struct source_line *line))
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	load_units(image);
	while (!dwarf_get_units(image->dwarf, unit, &unit, NULL, NULL, &die, NULL))
		visit_unit(image, &die, visit);
	return image->units.count;
}
