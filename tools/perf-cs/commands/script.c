// SPDX-License-Identifier: GPL-2.0-only
#include "commands/script.h"
#include "decode/messages.h"

#define THREAD_COLUMN	24
#define MAX_INDENT	100

struct period script_period;
u64 script_max_depth = UINT64_MAX;

static bool calls, branches, instructions, ranges;
static struct strings symbols;
static const char *time_text;
static u64 last;

bool script_has_symbols(void)
{
	return symbols.count;
}

bool script_wants(struct function *function)
{
	static bool yes = true, no;

	if (!symbols.count)
		return true;
	if (!function->user) {
		function->user = &no;
		vec_for_each(name, &symbols)
			if (!strcmp(*name, function_name(function)) ||
			    !strcmp(*name, function->symbol ?: function->name))
				function->user = &yes;
	}
	return *(bool *)function->user;
}

char *script_line(const struct moment *moment)
{
	static char label[2 * THREAD_COLUMN + COMM_SIZE];
	static struct moment labelled;
	static size_t size;
	char *out = put_time(line_start(), moment->time), *end;

	if (moment->task != labelled.task || moment->cpu != labelled.cpu) {
		labelled = *moment;
		end = label + sprintf(label, moment->cpu < 0 ? "  -     " : "  cpu%-2d ", moment->cpu);
		end += sprintf(end, moment->task->tid == NO_TID ? "%s" : "%s/%u", moment->task->name,
			       moment->task->tid);
		size = MAX(end - label, THREAD_COLUMN) + 2;
		memset(end, ' ', label + size - end);
	}
	memcpy(out, label, sizeof(label));
	return out + size;
}

void script_json(const struct moment *moment, const char *type, json_t *fields)
{
	json_t *object = json_pack("{s:s,s:I,s:i,s:i}", "type", type, "time", (json_int_t)moment->time,
				   "cpu", moment->cpu, "tid", moment->task->tid);
	char *out = line_start();
	size_t size;

	json_object_update_new(object, fields);
	size = json_dumpb(object, out, LINE_ROOM - 1, JSON_COMPACT);
	line_end(out + MIN(size, LINE_ROOM - 1));
	json_decref(object);
}

void script_event(const struct cursor *cursor, const struct event *event, size_t depth,
		  bool in_symbol)
{
	static const char *const types[] = {
		[EVENT_EXCEPTION] = "exception", [EVENT_NO_CODE] = "no_code",
		[EVENT_MISMATCH] = "mismatch", [EVENT_GAP] = "gap", [EVENT_MARK] = "event",
		[EVENT_SOFTWARE] = "message",
	};
	struct moment moment = moment_at(cursor, 0);
	const char *text;
	char *out;

	if (!in_period(moment.time) || (!in_symbol && !concerns_all(event)))
		return;
	text = describe_event(cursor->unit, event);
	if (event->type == EVENT_MARK && session.json) {
		script_json(&moment, types[event->type],
			    json_pack("{s:s,s:I}", "name", cursor->unit->marks[event->number].name,
				      "count", (json_int_t)event->value));
	} else if (event->type == EVENT_SOFTWARE && session.json) {
		script_json(&moment, types[event->type],
			    json_pack("{s:s,s:i,s:i,s:s}", "text", text, "master", event->message->master,
				      "channel", event->message->channel,
				      "data", message_hex(event->message)));
	} else if (text && session.json) {
		script_json(&moment, types[event->type], json_pack("{s:s}", "text", text));
	} else if (text) {
		out = script_indent(script_line(&moment), depth);
		line_end(stpcpy(stpcpy(stpcpy(out, "-- "), text), " --"));
	}
}

char *script_indent(char *out, size_t depth)
{
	size_t width = 2 * MIN(depth, MAX_INDENT);

	return (char *)memset(out, ' ', width) + width;
}

char *describe_address(struct image *image, u64 address)
{
	struct function *function = image_function(image, address, NULL);

	if (!function->symbol)
		return xasprintf("%s+0x%" PRIx64, image->name, address);
	return xasprintf("%s+0x%" PRIx64, function_name(function), address - function->start);
}

static int run_script(int argc, char **argv)
{
	u64 lines;

	if (calls + branches + instructions + ranges > 1)
		die_usage("pick one of --calls, --branches, --disassemble and --ranges");
	script_period = parse_period(time_text);
	session_start(argc, argv, false);
	lines_start(last);
	if (branches)
		script_branches();
	else if (instructions)
		script_instructions();
	else if (ranges)
		script_ranges();
	else
		script_calls();
	lines = lines_finish();
	if (session.totals.clock)
		note("%s", session.totals.clock);
	session_account_messages();
	if (!lines)
		die("nothing in the trace matches %s", symbols.count ?
		    "--symbol; 'perf-cs report' lists the functions that ran" :
		    "these options; try without --time");
	return EXIT_SUCCESS;
}

static const struct opt options[] = {
	OPT_FLAG(0, "calls", &calls, "the call tree; this is the default"),
	OPT_FLAG(0, "branches", &branches, "each taken branch"),
	OPT_FLAG('d', "disassemble", &instructions, "each instruction, with source lines"),
	OPT_FLAG(0, "ranges", &ranges, "each executed range: trace ID, start and end"),
	OPT_STRING(0, "time", "START,END", &time_text, "only this period, in seconds"),
	OPT_LIST('S', "symbol", "NAME", &symbols, "only this function; for calls, with its callees"),
	OPT_NUMBER(0, "max-depth", "N", &script_max_depth, "leave out calls that are deeper"),
	OPT_NUMBER(0, "last", "N", &last, "only the last N lines, as before a crash"),
	{}
};

static struct command script = {
	.name = "script",
	.summary = "print the run in order: calls, branches or instructions",
	.operands = "[RECORDING]",
	.examples = "perf-cs script --symbol parse_header\n"
		    "perf-cs script --disassemble --last 40\n"
		    "perf-cs script --branches --time 12.0001,12.0002\n",
	.description =
		"Prints what ran, in order. Each line has the time in seconds, the CPU and the\n"
		"thread. Gaps, exceptions and missing code stand between pairs of dashes.\n"
		"With --json, each line is an object.\n",
	.options = { options, session_options },
	.run = run_script,
};
REGISTER_COMMAND(script);
