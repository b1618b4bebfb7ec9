// SPDX-License-Identifier: GPL-2.0-only
/* Disassembly, with source lines. */
#include <search.h>

#include "commands/script.h"

#define SOURCE_WIDTH	200
#define PLACE_COLUMN	28

/* An instruction in words. Branch targets are the image's addresses, as objdump shows them. */
struct listed {
	u32 offset;
	bool wanted;
	struct source_line source;
	char *place, *text;
};

struct source_file {
	const char *path;
	const char *text, *end;
	DECLARE_VEC(const char *) lines;
};

struct thread_view {
	struct source_line source;
	bool in_symbol;
};

static struct listed **listings;

static const struct listed *listing_of(u32 range)
{
	const struct block *block = range_block(range);
	struct listed *listing = listings[range / 2];
	u64 address = block->start;

	if (listing)
		return listing;
	listing = xcalloc(block->instructions + 1, sizeof(*listing));
	for (struct listed *entry = listing; entry < listing + block->instructions; entry++) {
		entry->offset = address - block->start;
		entry->wanted = script_wants(image_function(block->image, address, NULL));
		if (entry->wanted) {
			entry->place = describe_address(block->image, address);
			entry->text = disassemble(block, address);
			image_line(block->image, address, &entry->source);
		}
		address += instruction_size(block, address);
	}
	listings[range / 2] = listing;
	return listing;
}

static int compare_files(const void *left, const void *right)
{
	const struct source_file *a = left, *b = right;

	return strcmp(a->path, b->path);
}

static const struct source_file *read_source(const char *path)
{
	static void *tree;
	struct source_file key = { path }, **found = tfind(&key, &tree, compare_files), *file;
	size_t size = 0;

	if (found)
		return *found;
	file = xmemdup(&key, sizeof(key), sizeof(key));
	file->text = (const char *)map_file(path, &size);
	file->end = file->text ? file->text + size : NULL;
	for (const char *line = file->text; line && line < file->end;) {
		vec_push(&file->lines, line);
		line = memchr(line, '\n', file->end - line);
		line = line ? line + 1 : NULL;
	}
	tsearch(file, &tree, compare_files);
	return file;
}

static void print_source(const struct moment *moment, const struct source_line *source)
{
	const struct source_file *file = read_source(source->file);
	char *out = stpcpy(stpcpy(script_line(moment), lbasename(source->file)), ":");
	const char *c, *end;

	out = put_decimal(out, source->line, 0, ' ');
	if ((size_t)source->line <= file->lines.count) {
		c = file->lines.at[source->line - 1];
		while (c < file->end && (*c == ' ' || *c == '\t'))
			c++;
		end = c + MIN(file->end - c, SOURCE_WIDTH);
		for (out = stpcpy(out, "  "); c < end && *c != '\n' && *c != '\r'; c++)
			*out++ = (u8)*c < ' ' ? ' ' : *c;
	}
	line_end(out);
}

static void print_instruction(const struct moment *moment, struct thread_view *view, u64 address,
			      const struct listed *entry)
{
	char *out, *column;

	if (session.json) {
		script_json(moment, "instruction",
			    json_pack("{s:o,s:s,s:s,s:s?,s:i}", "address", json_address(address),
				      "symbol", entry->place, "text", entry->text,
				      "file", entry->source.file, "line", entry->source.line));
		return;
	}
	if (entry->source.file &&
	    (entry->source.file != view->source.file || entry->source.line != view->source.line))
		print_source(moment, &entry->source);
	view->source = entry->source;
	out = stpcpy(put_hex(stpcpy(script_line(moment), "    "), address, 12), " ");
	column = out + PLACE_COLUMN;
	memset(out, ' ', PLACE_COLUMN);
	out = mempcpy(out, entry->place, strlen(entry->place));
	line_end(stpcpy(stpcpy(MAX(out, column), " "), entry->text));
}

static struct thread_view *view_of(struct task *task)
{
	if (!task->user)
		task->user = xcalloc(1, sizeof(struct thread_view));
	return task->user;
}

static void take_ranges(struct sink *sink, const struct cursor *cursor, const u32 *ranges,
			size_t count)
{
	struct thread_view *view = view_of(cursor->task);
	u64 instructions = 0;

	for (size_t i = 0; i < count; i++) {
		const struct block *block = range_block(ranges[i]);
		const struct listed *entry = listing_of(ranges[i]);

		for (u32 left = block->instructions; left; left--, entry++) {
			struct moment moment = moment_at(cursor, instructions++);

			view->in_symbol = entry->wanted;
			if (entry->wanted && in_period(moment.time))
				print_instruction(&moment, view,
						  block->start + cursor->bias + entry->offset, entry);
		}
	}
}

static void take_event(struct sink *sink, const struct cursor *cursor, const struct event *event)
{
	script_event(cursor, event, 0, view_of(cursor->task)->in_symbol || !script_has_symbols());
}

void script_instructions(void)
{
	static struct sink sink = { take_ranges, take_event, true, true };

	listings = sparse_alloc(MAX_BLOCKS * sizeof(*listings));
	session_decode(&sink);
}
