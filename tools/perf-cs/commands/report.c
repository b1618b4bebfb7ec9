// SPDX-License-Identifier: GPL-2.0-only
/* perf-cs report: exact counts, by function, thread, library or source line. */
#include <unistd.h>

#include "analysis/counts.h"
#include "analysis/marks.h"
#include "analysis/profile.h"
#include "commands/session.h"

#define TERMINAL_ROWS	30
#define NAME_COLUMN	40
#define EVENT_COLUMN	11

enum { BY_FUNCTION, BY_THREAD, BY_LIBRARY, BY_LINE };

static int sort;
static bool call_graph;
static u64 top;
static const char *sort_event;

struct row {
	const char *name, *place;
	u64 self, total, calls;
	u64 number;		/* of a thread or a line */
	u64 events[MAX_MARK_NAMES];
	const struct task *task;
	DECLARE_VEC(const struct node *) callers, callees;
};

struct table {
	struct row *at;
	size_t count, room;
};

static const struct profile *profile;
static u64 instructions;
static struct marks marks;
static int sort_column = -1;

static int compare_names(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	return strcmp(a->name, b->name) ?: COMPARE(a->number, b->number) ?:
	       strcmp(a->place, b->place);
}

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = left, *b = right;

	if (sort_column >= 0 && a->events[sort_column] != b->events[sort_column])
		return COMPARE(b->events[sort_column], a->events[sort_column]);
	return COMPARE(b->self, a->self) ?: compare_names(a, b) ?: COMPARE(b->calls, a->calls);
}

static int compare_edges(const void *left, const void *right)
{
	const struct node *a = *(const struct node *const *)left;
	const struct node *b = *(const struct node *const *)right;

	return COMPARE(b->total, a->total) ?: COMPARE(a, b);
}

static const struct node *caller_of(const struct node *edge)
{
	return &profile->nodes.at[edge->parent];
}

static void add_events(struct row *row, const u64 *counts)
{
	for (int i = 0; i < marks.name_count; i++)
		row->events[i] += counts[i];
}

/* Adds up the rows that have the same name. */
static void merge_rows(struct table *table)
{
	size_t kept = 0;

	vec_sort(table, compare_names);
	vec_for_each(row, table) {
		if (kept && !compare_names(&table->at[kept - 1], row)) {
			table->at[kept - 1].self += row->self;
			table->at[kept - 1].calls += row->calls;
			add_events(&table->at[kept - 1], row->events);
		} else {
			table->at[kept++] = *row;
		}
	}
	table->count = kept;
}

static struct table by_function(void)
{
	struct table table = { xcalloc(profile->functions + 1, sizeof(struct row)),
			       profile->functions, profile->functions + 1 };

	for (size_t i = 1; i < profile->nodes.count; i++) {
		const struct node *edge = &profile->nodes.at[i];
		struct row *row = &table.at[edge->function_number - 1];

		row->name = function_name(edge->function);
		row->place = edge->function->image->name;
		row->self += edge->self;
		row->total += edge->total;
		row->calls += edge->calls;
		if (edge->parent && (call_graph || session.json)) {
			vec_push(&row->callers, edge);
			vec_push(&table.at[caller_of(edge)->function_number - 1].callees, edge);
		}
	}
	vec_for_each(place, &marks.places) {
		struct function *function = image_function(place->image, place->address, NULL);
		u32 number = profile_function_number(function);
		struct row *row = number ? &table.at[number - 1] : vec_add(&table);

		row->name = function_name(function);
		row->place = function->image->name;
		add_events(row, place->counts);
	}
	vec_for_each(row, &table) {
		vec_sort(&row->callers, compare_edges);
		vec_sort(&row->callees, compare_edges);
	}
	return table;
}

static struct table by_thread(void)
{
	struct table table = {};

	vec_for_each(at, &profile->watcher.stacks) {
		const struct stack *stack = *at;

		if (stack->instructions)
			*vec_add(&table) = (struct row){ stack->task->name, "", stack->instructions,
							 .number = stack->task->tid,
							 .task = stack->task };
	}
	return table;
}

static struct table by_library(void)
{
	struct table table = {};

	for (size_t i = 1; i < profile->nodes.count; i++) {
		const struct node *edge = &profile->nodes.at[i];
		const struct image *image = edge->function->image;

		*vec_add(&table) = (struct row){ image->name, image->path, edge->self, 0, edge->calls };
	}
	vec_for_each(place, &marks.places) {
		struct row row = { place->image->name, place->image->path };

		add_events(&row, place->counts);
		vec_push(&table, row);
	}
	merge_rows(&table);
	return table;
}

/* Code without line tables is counted under its function's name, as line 0. */
static struct row *line_row(struct table *table, struct image *image, u64 address)
{
	struct function *function = image_function(image, address, NULL);
	struct source_line line = { function_name(function) };
	struct row *last = table->count ? &table->at[table->count - 1] : NULL;

	image_line(image, address, &line);
	if (last && last->name == line.file && last->number == (u64)line.line &&
	    last->place == function->name)
		return last;
	last = vec_add(table);
	*last = (struct row){ line.file, function->name, .number = line.line };
	return last;
}

static void add_lines(struct table *table, const struct block *block, u64 count)
{
	for (u64 at = block->start, left = block->instructions; left; left--) {
		line_row(table, block->image, at)->self += count;
		at += instruction_size(block, at);
	}
}

static struct table by_line(void)
{
	struct table table = {};

	for (u32 range = 2 * FIRST_BLOCK; range < 2 * block_count(); range += 2)
		if (range_count(range) + range_count(range + 1))
			add_lines(&table, range_block(range),
				  range_count(range) + range_count(range + 1));
	vec_for_each(place, &marks.places)
		add_events(line_row(&table, place->image, place->address), place->counts);
	merge_rows(&table);
	return table;
}

static struct table make_table(int by)
{
	static struct table (*const makers[])(void) = { by_function, by_thread, by_library,
							by_line };
	struct table table = makers[by]();

	vec_sort(&table, compare_rows);
	return table;
}

static double percent(u64 part)
{
	return 100.0 * part / instructions;
}

/* A row's counts of events; or their names; or, with neither, blanks. */
static void print_events(const struct row *row, bool names)
{
	for (int i = 0; i < marks.name_count && sort != BY_THREAD; i++)
		printf(" %*s", (int)MAX(strlen(marks.names[i]) + 1, EVENT_COLUMN),
		       row ? grouped(row->events[i]) : names ? marks.names[i] : "");
}

static void print_edge(const struct node *edge, const char *relation, struct function *other)
{
	printf("%7s %6.1f%% %15s %13s", "", percent(edge->total), "", grouped(edge->calls));
	print_events(NULL, false);
	printf("    %s %s\n", relation, function_name(other));
}

static void print_function(const struct row *row, int width)
{
	printf("%6.1f%% %6.1f%% %15s %13s", percent(row->self), percent(row->total),
	       grouped(row->self), grouped(row->calls));
	print_events(row, false);
	printf("  %-*s  %s\n", width, row->name, row->place);
	if (!call_graph)
		return;
	vec_for_each(edge, &row->callers)
		print_edge(*edge, "called by", caller_of(*edge)->function);
	vec_for_each(edge, &row->callees)
		print_edge(*edge, "calls", (*edge)->function);
	putchar('\n');
}

static void print_row(const struct row *row)
{
	printf("%6.1f%% %15s", percent(row->self), grouped(row->self));
	print_events(row, false);
	printf("  %s", row->name);
	if (sort == BY_THREAD && row->number != NO_TID)
		printf("/%" PRIu64, row->number);
	if (sort == BY_LINE && row->number)
		printf(":%" PRIu64 "  %s", row->number, row->place);
	putchar('\n');
}

static void print_table(void)
{
	static const char *const headings[] = { "Function", "Thread", "Library", "Line" };
	struct table table = make_table(sort);
	size_t rows = MIN(table.count, top ?: isatty(STDOUT_FILENO) ? TERMINAL_ROWS : SIZE_MAX);
	size_t width = strlen(headings[sort]);

	for (size_t i = 0; i < rows; i++)
		width = MAX(width, MIN(strlen(table.at[i].name), NAME_COLUMN));
	if (sort == BY_FUNCTION)
		printf("%7s %7s %15s %13s", "Self", "Total", "Instructions", "Calls");
	else
		printf("%7s %15s", "Self", "Instructions");
	print_events(NULL, true);
	printf(sort == BY_FUNCTION ? "  %-*s  Library\n" : "  %*s\n",
	       sort == BY_FUNCTION ? (int)width : 0, headings[sort]);
	for (size_t i = 0; i < rows; i++) {
		if (sort == BY_FUNCTION)
			print_function(&table.at[i], width);
		else
			print_row(&table.at[i]);
	}
	if (rows < table.count && !top)
		note("%s more rows: --top N shows N, and a pipe gets all.", grouped(table.count - rows));
	note("%s instructions in %s of trace, %s gap%s.", grouped(instructions),
	     in_bytes(session.totals.trace_bytes), grouped(session_gaps()), plural(session_gaps()));
	free(table.at);
}

static json_t *callees_as_json(const struct row *row)
{
	json_t *list = json_array();

	vec_for_each(at, &row->callees) {
		const struct node *edge = *at;

		json_array_append_new(list, json_pack("{s:s,s:s,s:I,s:I}",
						      "name", function_name(edge->function),
						      "library", edge->function->image->name,
						      "calls", (json_int_t)edge->calls,
						      "total", (json_int_t)edge->total));
	}
	return list;
}

static json_t *events_as_json(const struct row *row)
{
	json_t *object = json_object();

	for (int i = 0; i < marks.name_count; i++)
		json_object_set_new(object, marks.names[i], json_integer(row->events[i]));
	return object;
}

static json_t *row_as_json(const struct row *row, int by)
{
	json_int_t self = row->self, calls = row->calls;

	if (by == BY_FUNCTION)
		return json_pack("{s:s,s:s,s:I,s:I,s:I,s:o}", "name", row->name, "library", row->place,
				 "calls", calls, "instructions", self,
				 "total", (json_int_t)row->total, "callees", callees_as_json(row));
	if (by == BY_THREAD)
		return json_pack("{s:s,s:i,s:i,s:I}", "name", row->name, "pid", row->task->pid,
				 "tid", row->task->tid, "instructions", self);
	if (by == BY_LIBRARY)
		return json_pack("{s:s,s:o,s:I,s:I}", "name", row->name, "path", json_text(row->place),
				 "calls", calls, "instructions", self);
	return json_pack("{s:s?,s:i,s:s,s:I}", "file", row->number ? row->name : NULL,
			 "line", (int)row->number, "function", row->place, "instructions", self);
}

static void print_json(void)
{
	static const char *const keys[] = { "functions", "threads", "libraries", "lines" };
	json_t *object = json_pack("{s:I}", "instructions", (json_int_t)instructions);

	for (int by = BY_FUNCTION; by <= (sort == BY_LINE ? BY_LINE : BY_LIBRARY); by++) {
		struct table table = make_table(by);
		json_t *list = json_array();

		for (size_t i = 0; i < MIN(table.count, top ?: SIZE_MAX); i++) {
			json_t *row = row_as_json(&table.at[i], by);

			if (by != BY_THREAD)
				json_object_set_new(row, "events", events_as_json(&table.at[i]));
			json_array_append_new(list, row);
		}
		json_object_set_new(object, keys[by], list);
		free(table.at);
	}
	session_print_json(object, stdout);
}

/* Lines need the count of each range, as well as the stacks. */
static struct sink *stack_sink, *count_sink;

static void take_ranges(struct sink *sink, const struct cursor *cursor, const u32 *ranges,
			size_t count)
{
	stack_sink->ranges(stack_sink, cursor, ranges, count);
	count_sink->ranges(count_sink, cursor, ranges, count);
}

static void take_event(struct stack *stack, const struct cursor *cursor, const struct event *event)
{
	if (event->type == EVENT_MARK)
		marks_add(&marks, cursor->unit, event);
}

static int run_report(int argc, char **argv)
{
	struct profile *made = profile_start(0);
	struct sink sink = made->watcher.sink;

	if (call_graph && sort != BY_FUNCTION)
		die_usage("--call-graph is a graph of functions: leave --sort out");
	session_start(argc, argv, true);
	if (sort == BY_LINE) {
		stack_sink = &made->watcher.sink;
		count_sink = counts_start();
		sink.ranges = take_ranges;
	}
	made->watcher.event = take_event;
	session_decode(&sink);
	sort_column = sort_event ? marks_find(&marks, sort_event) : -1;
	if (sort_column == marks.name_count)
		die("the trace marks no %s: record with 'perf-cs record -e %s'", sort_event, sort_event);
	profile_finish(made);
	profile = made;
	instructions = made->instructions;
	if (session.json)
		print_json();
	else if (instructions)
		print_table();
	return session_account();
}

static const struct opt options[] = {
	OPT_CHOICE('s', "sort", "function|thread|library|line", &sort, "what a row is"),
	OPT_FLAG('g', "call-graph", &call_graph, "list each function's callers and callees"),
	OPT_STRING('e', "event", "NAME", &sort_event, "sort by this PMU event, not by instructions"),
	OPT_NUMBER('n', "top", "N", &top, "show the first N rows; a terminal gets 30"),
	{}
};

static struct command report = {
	.name = "report",
	.summary = "count instructions and calls, exactly",
	.operands = "[RECORDING]...",
	.examples = "perf-cs report\n"
		    "perf-cs report -i board.data --sysroot /srv/board --call-graph\n"
		    "perf-cs report --sort line --tid 412\n",
	.description =
		"Counts every instruction and call in the trace. Self is a function's own\n"
		"instructions, and Total adds those of all that it calls. A tail call is a\n"
		"call. Each PMU event that the trace marks gets a column. Several recordings\n"
		"add up.\n",
	.options = { options, session_options },
	.run = run_report,
};
REGISTER_COMMAND(report);
