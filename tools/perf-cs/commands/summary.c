// SPDX-License-Identifier: GPL-2.0-only
/* The account of a trace: what was lost, where, and what to do about it. */
#include "commands/session.h"
#include "decode/messages.h"

#define MAX_IMAGE_WARNINGS 8

struct image_list {
	struct image **at;
	size_t count, room;
};

u64 session_gaps(void)
{
	u64 gaps = 0;

	for (int cause = 0; cause < GAP_CAUSES; cause++)
		gaps += session.totals.gaps[cause];
	return gaps;
}

static const char *gap_advice(enum gap_cause cause)
{
	static const char *const advice[GAP_CAUSES] = {
		[GAP_LOST] = "; give 'perf-cs record' a larger --ring, or a faster disk",
		[GAP_WRAPPED] = "; a larger buffer keeps more",
		[GAP_STOPPED] = "; a system suspend does that",
		[GAP_OVERFLOW] = "; trace fewer CPUs, or less code with --filter",
		[GAP_BAD_PACKET] = "; the trace is damaged, or its settings are wrong",
		[GAP_DROPPED] = "; guaranteed writes wait instead",
	};

	return advice[cause] ?: "";
}

static void warn_of_gaps(const struct totals *totals)
{
	for (int cause = 0; cause < GAP_CAUSES; cause++)
		if (totals->gaps[cause])
			warn("%s gap%s where %s, %snear offset %" PRIu64 "%s",
			     grouped(totals->gaps[cause]), plural(totals->gaps[cause]),
			     gap_cause_text(cause), totals->gaps[cause] > 1 ? "the first " : "",
			     totals->first_gap_offset[cause], gap_advice(cause));
	if (totals->guessed_windows)
		warn("mappings changed while trace was lost, so the latest are used after the gap");
	if (totals->shared_pieces)
		warn("the trace names no threads, and several share %s record%s of it, %s",
		     grouped(totals->shared_pieces), plural(totals->shared_pieces),
		     "which count as their CPU's; trace one thread at a time with --per-thread");
	if (totals->stray_bytes)
		warn("%s came from trace IDs that the recording does not describe, such as %#x",
		     in_bytes(totals->stray_bytes), totals->stray_id);
}

static int compare_trouble(const void *left, const void *right)
{
	const struct image *a = *(struct image *const *)left, *b = *(struct image *const *)right;

	return COMPARE(b->lost_branches + b->mismatches, a->lost_branches + a->mismatches) ?:
	       image_compare(a, b);
}

/* The images with something to report, the worst first. */
static struct image_list troubled_images(void)
{
	struct image_list list = {};

	for (struct image *image = images; image; image = image->next)
		if (image->lost_branches || image->mismatches || (image->caveat && image->ran))
			vec_push(&list, image);
	vec_sort(&list, compare_trouble);
	return list;
}

static const char *problem_of(const struct image *image)
{
	return image->problem ?: "the trace runs past the end of its code";
}

static void warn_of_image(struct image *image, u64 branches)
{
	if (image->lost_branches)
		warn("no code for %s (at %#" PRIx64 "), which cost %s branch%s, %.1f%% of the trace: %s",
		     image->path, image->first_lost, grouped(image->lost_branches),
		     image->lost_branches == 1 ? "" : "es", 100.0 * image->lost_branches / branches,
		     problem_of(image));
	if (image->mismatches)
		warn("the trace contradicts the code of %s %s time%s, first at %#" PRIx64
		     " in %s, so counts near there are wrong: %s", image->path,
		     grouped(image->mismatches), plural(image->mismatches), image->first_mismatch,
		     function_name(image_function(image, image->first_mismatch, NULL)),
		     image->caveat ?: "the code changed while it ran, or the trace is damaged");
}

/* One line for all the images that share a caveat, and have nothing worse. */
static void warn_of_doubts(struct image *const *list, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		size_t earlier = 0, later = 0;
		char more[64] = "";

		for (size_t other = 0; other < count; other++) {
			earlier += other < i && list[other]->caveat == list[i]->caveat;
			later += other > i && list[other]->caveat == list[i]->caveat;
		}
		if (later)
			snprintf(more, sizeof(more), " and %zu more", later);
		if (!earlier)
			warn("%s%s may not be the code that ran: %s", list[i]->file, more,
			     list[i]->caveat);
	}
}

bool session_warn(void)
{
	const struct totals *totals = &session.totals;
	struct image_list list = troubled_images();
	bool whole = !session_gaps() && !totals->damaged && !totals->stray_bytes &&
		     !totals->shared_pieces;
	u64 branches = totals->selected_ranges;
	size_t harmed = 0;

	warn_of_gaps(totals);
	vec_for_each(image, &list) {
		branches += (*image)->lost_branches;
		harmed += (*image)->lost_branches || (*image)->mismatches;
	}
	for (size_t i = 0; i < MIN(harmed, MAX_IMAGE_WARNINGS); i++)
		warn_of_image(list.at[i], branches);
	if (harmed > MAX_IMAGE_WARNINGS)
		warn("and so on for %zu more files, which 'perf-cs report --json' lists",
		     harmed - MAX_IMAGE_WARNINGS);
	if (harmed < list.count)
		warn_of_doubts(list.at + harmed, list.count - harmed);
	free(list.at);
	return whole && !harmed;
}

const char *session_emptiness(void)
{
	const struct totals *totals = &session.totals;

	if (!totals->trace_bytes)
		return "the buffer is empty; on the traced machine, 'perf-cs doctor' tells why";
	if (!totals->source_bytes)
		return "the buffer holds nothing from the trace units; 'perf-cs doctor' tells why";
	if (totals->ranges)
		return "none of the threads that --tid names ran; 'perf-cs report --sort thread' lists them";
	for (const struct image *image = images; image; image = image->next)
		if (image->lost_branches)
			return "the code that ran is missing";
	if (totals->messages)
		return "the trace has only software messages, which 'perf-cs script' shows";
	return "the trace has no sync followed by instructions; check the filters, or trace for longer";
}

static int account(bool has_results)
{
	bool whole = session_warn();

	if (!has_results)
		die("no instructions were decoded: %s", session_emptiness());
	if (session.strict && !whole)
		die("the trace is incomplete, and --strict is set");
	return EXIT_SUCCESS;
}

int session_account(void)
{
	return account(session.totals.selected_ranges);
}

int session_account_messages(void)
{
	return account(session.totals.selected_ranges ||
		       (session.totals.messages && !session.totals.ranges));
}

json_t *json_address(u64 address)
{
	return json_sprintf("0x%" PRIx64, address);
}

json_t *json_text(const char *text)
{
	char *clean = printable(text, PATH_MAX);
	json_t *string = json_string(clean);

	free(clean);
	return string;
}

void session_print_json(json_t *object, FILE *out)
{
	json_t *causes = json_object(), *missing = json_array(), *doubtful = json_array(), *all;
	struct image_list list = troubled_images();

	for (int cause = 0; cause < GAP_CAUSES; cause++)
		if (session.totals.gaps[cause])
			json_object_set_new(causes, gap_cause_text(cause),
					    json_integer(session.totals.gaps[cause]));
	vec_for_each(at, &list) {
		const struct image *image = *at;

		if (image->lost_branches)
			json_array_append_new(missing,
					      json_pack("{s:o,s:I,s:o}", "path", json_text(image->path),
							"branches", (json_int_t)image->lost_branches,
							"reason", json_text(problem_of(image))));
		if (image->mismatches || (image->caveat && image->ran))
			json_array_append_new(doubtful,
					      json_pack("{s:o,s:I,s:s?}", "path", json_text(image->path),
							"contradictions", (json_int_t)image->mismatches,
							"reason", image->caveat));
	}
	all = json_pack("{s:i,s:I,s:I,s:o,s:o,s:o}", "version", JSON_VERSION,
			"trace_bytes", (json_int_t)session.totals.trace_bytes,
			"gaps", (json_int_t)session_gaps(), "gap_causes", causes,
			"missing_code", missing, "doubtful_code", doubtful);
	json_object_update_new(all, object);
	json_dumpf(all, out, JSON_INDENT(1));
	fputc('\n', out);
	json_decref(all);
	free(list.at);
}

static const char *exception_name(const struct unit *unit, u32 number)
{
	static const char *const names[] = {
		"reset", "debug halt", "system call", "trap", "system error", NULL, "breakpoint",
		"watchpoint", NULL, NULL, "alignment fault", "instruction fault", "data fault", NULL,
		"interrupt", "fast interrupt",
	};

	if (unit->core.profile == profile_CortexM)
		return NULL;
	return number < ARRAY_SIZE(names) ? names[number] : NULL;
}

const char *describe_event(const struct unit *unit, const struct event *event)
{
	static char text[NAME_MAX + 64];
	size_t size = sizeof(text);

	switch (event->type) {
	case EVENT_GAP:
		snprintf(text, size, "gap: %s", gap_cause_text(event->number));
		return text;
	case EVENT_NO_CODE:
		snprintf(text, size, "no code for %s at 0x%" PRIx64, event->image->name, event->value);
		return text;
	case EVENT_MISMATCH:
		snprintf(text, size, "the trace contradicts %s at 0x%" PRIx64, event->image->name,
			 event->address);
		return text;
	case EVENT_EXCEPTION:
		snprintf(text, size, "exception %u", event->number);
		return exception_name(unit, event->number) ?: text;
	case EVENT_MARK:
		snprintf(text, size, event->value > 1 ? "%s x%" PRIu64 : "%s",
			 unit->marks[event->number].name, event->value);
		return text;
	case EVENT_SOFTWARE:
		return describe_message(event->message);
	}
	return NULL;
}
