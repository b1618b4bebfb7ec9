// SPDX-License-Identifier: GPL-2.0-only
/* A new recording is decoded at once: only that shows all that was lost. */
#include "live/live.h"

const struct opt recording_options[] = {
	OPT_FLAG(0, "json", &session.json, "print the summary as JSON, on stdout"),
	OPT_FLAG(0, "strict", &session.strict, "fail if any trace was lost"),
	{}
};

static void take_ranges(struct sink *sink, const struct cursor *cursor, const u32 *ranges,
			size_t count)
{
}

static void take_event(struct sink *sink, const struct cursor *cursor, const struct event *event)
{
}

void account_for_recording(const char *path, const char *sink_name)
{
	const struct totals *totals = &session.totals;
	struct sink sink = { take_ranges, take_event };
	char loss[64] = "nothing lost";
	u64 gaps;

	kernel_log_show();
	session_start(1, (char **)&path, false);
	session_decode(&sink);
	session_warn();
	gaps = session_gaps();
	if (!totals->source_bytes)
		die("nothing was traced: %s", session_emptiness());
	if (gaps)
		snprintf(loss, sizeof(loss), "lost trace at %s gap%s", grouped(gaps), plural(gaps));
	if (session.json)
		session_print_json(json_pack("{s:o,s:s?}", "output", json_text(path),
					     "sink", sink_name), stdout);
	else
		note("Kept %s of trace%s%s, %s. Wrote %s.\nNext: perf-cs %s%s%s",
		     in_bytes(totals->trace_bytes), sink_name ? " from " : "", sink_name ?: "",
		     loss, path, totals->messages ? "script" : "report",
		     strcmp(path, "perf.data") ? " -i " : "",
		     strcmp(path, "perf.data") ? path : "");
	if (gaps && session.strict)
		die("trace was lost, and --strict is set");
}

u64 parse_size(const char *option, const char *text)
{
	char *end;
	u64 size = strtoull(text, &end, 10);
	const char *units = "KkMmGg", *unit = *end ? strchr(units, *end) : NULL;
	int shift = unit ? 10 * (1 + (unit - units) / 2) : 0;

	if (!size || end[!!unit] || size > BIT(40) >> shift)
		die_usage("%s takes a size such as 512K or 16M, not '%s'", option, text);
	return size << shift;
}
