// SPDX-License-Identifier: GPL-2.0-only
/* perf-cs timeline: calls for Perfetto, or their stacks as a flame graph or a pprof profile. */
#include "analysis/profile.h"
#include "commands/session.h"
#include "write/perfetto.h"

#define TREE_DEPTH	512
#define MAX_TREE_DEPTH	8192
/* Perfetto's web viewer runs out of memory at about this size. */
#define VIEWER_LIMIT	(400 * BIT(20))

enum { PERFETTO, FLAME, FOLDED, PPROF, FORMATS };

static const struct format {
	const char *extensions[3];
	const char *next;
} formats[] = {
	[PERFETTO] = { { ".pftrace" }, "Open it at https://ui.perfetto.dev." },
	[FLAME] = { { ".svg" }, "Open it in a browser." },
	[FOLDED] = { { ".folded", ".txt" }, "flamegraph.pl and speedscope read it." },
	[PPROF] = { { ".pb.gz", ".pprof" }, "Open it with 'go tool pprof'." },
};

static const char *output, *time_text;
static int format = FORMATS;
static u64 max_depth, calls, slices, messages;
static struct period period;

/*
 * Slices are cut to the period. So a frame's user field says that it was not
 * entered before the period, and its flag that its slice has begun.
 */
static void begin_slices(struct stack *stack)
{
	static char announced;
	size_t depth = MIN(stack->frames.count, max_depth), first = depth;

	if (!stack->user)
		perfetto_track(stack->task);
	stack->user = &announced;
	while (first && !stack->frames.at[first - 1].user_flag)
		first--;
	for (; first < depth; first++) {
		struct frame *frame = &stack->frames.at[first];

		perfetto_begin(stack->task, frame->user ? stack_time(stack) : period.start,
			       frame->function);
		frame->user_flag = true;
		slices++;
	}
}

static void enter(struct stack *stack, struct frame *frame, bool called)
{
	u64 time = stack_time(stack);

	frame->user = time >= period.start;
	if (stack->frames.count > max_depth || time < period.start || time > period.end)
		return;
	calls += called;
	begin_slices(stack);
}

static void leave(struct stack *stack, struct frame *frame)
{
	u64 time = stack_time(stack);

	if (stack->frames.count > max_depth || time < period.start ||
	    (!frame->user_flag && frame->user))
		return;
	if (!frame->user_flag)
		begin_slices(stack);
	perfetto_end(stack->task, MIN(time, period.end));
}

static void take_event(struct stack *stack, const struct cursor *cursor, const struct event *event)
{
	u64 time = stack_time(stack);
	const char *text;

	/* Missing code is a slice already. */
	if (event->type == EVENT_NO_CODE || time < period.start || time > period.end ||
	    (stack->frames.count >= max_depth && event->type != EVENT_GAP))
		return;
	text = describe_event(cursor->unit, event);
	if (!text)
		return;
	begin_slices(stack);
	messages += event->type == EVENT_SOFTWARE;
	perfetto_instant(stack->task, time, text);
}

static size_t write_timeline(FILE *out)
{
	static struct stack_watcher watcher = { { .wants_time = true }, enter, leave, take_event };

	max_depth = max_depth ?: UINT64_MAX;
	stacks_start(&watcher);
	perfetto_start(out);
	session_decode(&watcher.sink);
	stacks_finish(&watcher);
	if (perfetto_finish() > VIEWER_LIMIT)
		warn("the timeline may be too large for a browser: cut it with %s",
		     "--time, --tid or --max-depth");
	if (session.totals.clock)
		note("%s", session.totals.clock);
	session_account_messages();
	if (!slices && !messages)
		die("nothing ran in that period: 'perf-cs script --max-depth 1' shows the times");
	return watcher.stacks.count;
}

static void draw_flame_graph(const struct profile *profile, FILE *out)
{
	char *name = printable(lbasename(session.inputs.at[0]), NAME_MAX);
	char *title = xasprintf("%s%s: %s instructions, %s gap%s", name,
				session.inputs.count > 1 ? " and others" : "",
				grouped(profile->instructions), grouped(session_gaps()),
				plural(session_gaps()));

	write_flame_graph(profile, title, out);
	free(title);
	free(name);
}

static size_t write_stacks(FILE *out)
{
	struct profile *profile;

	if (time_text)
		die_usage("--time cuts a timeline; a profile is of the whole trace");
	if (max_depth > MAX_TREE_DEPTH)
		die_usage("a profile's --max-depth is at most %d", MAX_TREE_DEPTH);
	profile = profile_start(max_depth ?: TREE_DEPTH);
	session_decode(&profile->watcher.sink);
	profile_finish(profile);
	session_account();
	if (profile->pruned)
		warn("there are over a million different stacks, so later ones count in %s",
		     "their callers; --max-depth cuts them evenly");
	vec_for_each(node, &profile->nodes)
		calls += node->calls;
	if (format == FLAME)
		draw_flame_graph(profile, out);
	else if (format == FOLDED)
		write_folded(profile, out);
	else
		write_pprof(profile, out);
	return profile->watcher.stacks.count;
}

static int format_of(const char *path)
{
	for (int i = 0; path && i < FORMATS; i++)
		for (const char *const *end = formats[i].extensions; *end; end++)
			if (strlen(path) >= strlen(*end) &&
			    !strcasecmp(path + strlen(path) - strlen(*end), *end))
				return i;
	return PERFETTO;
}

static int run_timeline(int argc, char **argv)
{
	size_t threads;
	FILE *out;

	if (format == FORMATS)
		format = format_of(output);
	if (!output)
		output = concat("perf", formats[format].extensions[0], NULL);
	period = parse_period(time_text);
	session_start(argc, argv, format != PERFETTO);
	out = session_output(output, format == PERFETTO || format == PPROF);
	threads = format == PERFETTO ? write_timeline(out) : write_stacks(out);
	output_close(out);
	if (session.json)
		session_print_json(json_pack("{s:o,s:I,s:I}", "output", json_text(output),
					     "calls", (json_int_t)calls,
					     "threads", (json_int_t)threads), stdout);
	else if (out != stdout)
		note("Wrote %s: %s call%s, %zu thread%s, %s gap%s. %s", output, grouped(calls),
		     plural(calls), threads, plural(threads), grouped(session_gaps()),
		     plural(session_gaps()), formats[format].next);
	return EXIT_SUCCESS;
}

static const struct opt options[] = {
	OPT_STRING('o', "output", "FILE", &output, "where to write; - is stdout"),
	OPT_CHOICE('f', "format", "perfetto|flame|folded|pprof", &format,
		   "by default, what the output's extension says"),
	OPT_STRING(0, "time", "START,END", &time_text, "only this period, in seconds"),
	OPT_NUMBER(0, "max-depth", "N", &max_depth, "leave out deeper calls; 512 for a profile"),
	{}
};

static struct command timeline = {
	.name = "timeline",
	.summary = "write a timeline for Perfetto, a flame graph or a pprof profile",
	.operands = "[RECORDING]...",
	.examples = "perf-cs timeline -o app.pftrace\n"
		    "perf-cs timeline -o app.svg\n"
		    "perf-cs timeline -o app.pb.gz\n",
	.description =
		"Writes every call as a slice on its thread's track, for Perfetto. Gaps and\n"
		"exceptions are marked where they fell.\n"
		"\n"
		"The other formats add the same stacks up, over one recording or several: a\n"
		"flame graph (.svg), folded stacks (.folded) and pprof (.pb.gz). Their unit is\n"
		"instructions.\n",
	.options = { options, session_options },
	.run = run_timeline,
};
REGISTER_COMMAND(timeline);
