/* SPDX-License-Identifier: GPL-2.0-only */
/* perf-cs script: script.c has the options and the start of each line; each view has a file. */
#ifndef PERF_CS_SCRIPT_H
#define PERF_CS_SCRIPT_H

#include "commands/session.h"
#include "write/lines.h"

/* When and where a line happened. */
struct moment {
	u64 time;
	const struct task *task;
	int cpu;
};

extern struct period script_period;
extern u64 script_max_depth;

static inline bool in_period(u64 time)
{
	return time >= script_period.start && time <= script_period.end;
}

static inline struct moment moment_at(const struct cursor *cursor, u64 instructions)
{
	return (struct moment){ cursor_time(cursor, instructions), cursor->task, cursor->unit->cpu };
}

/* These are shown whichever functions --symbol names. */
static inline bool concerns_all(const struct event *event)
{
	return event->type == EVENT_GAP || event->type == EVENT_SOFTWARE;
}

bool script_has_symbols(void);
/* Whether --symbol names the function, or is not given. */
bool script_wants(struct function *function);
/* Starts a line with the time, the CPU and the thread. */
char *script_line(const struct moment *moment);
char *script_indent(char *out, size_t depth);
/* Prints a line of JSON with these fields, which it frees. */
void script_json(const struct moment *moment, const char *type, json_t *fields);
/* Prints an event, if it is news. */
void script_event(const struct cursor *cursor, const struct event *event, size_t depth,
		  bool in_symbol);
/* "function+0x1c", in new memory. */
char *describe_address(struct image *image, u64 address);

/* Each view decodes the input and prints its lines. */
void script_calls(void);
void script_branches(void);
void script_ranges(void);
void script_instructions(void);

#endif
