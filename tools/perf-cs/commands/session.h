/* SPDX-License-Identifier: GPL-2.0-only */
/* What the commands that decode have in common: their options, and their account of the trace. */
#ifndef PERF_CS_SESSION_H
#define PERF_CS_SESSION_H

#include <jansson.h>

#include "decode/decode.h"

#define JSON_VERSION	1
#define NS_PER_S	1000000000ULL

struct session {
	struct strings inputs;
	bool json, strict;
	struct totals totals;
};

/* A part of the trace's time, in nanoseconds; both ends are in it. */
struct period {
	u64 start, end;
};

extern struct session session;
extern const struct opt session_options[];

/* Takes the command's operands as more inputs. */
void session_start(int argc, char **argv, bool many_inputs);
void session_decode(struct sink *sink);
/* output_open(), for a result that must not replace an input or share stdout with JSON. */
FILE *session_output(const char *path, bool binary);
/* Parses --time, which may be NULL. */
struct period parse_period(const char *text);

/* summary.c */
u64 session_gaps(void);
/* Warns of all that was lost, and returns the exit status. Dies if nothing could be decoded. */
int session_account(void);
/* The same for a command that shows an STM's messages, which are then enough. */
int session_account_messages(void);
/* Warns alone. Returns whether the trace is whole and all of it was decoded. */
bool session_warn(void);
/* Why no instruction was decoded. */
const char *session_emptiness(void);
/* Prints the object, with the version and the account of the trace added, and frees it. */
void session_print_json(json_t *object, FILE *out);
/* A line about an event for people, or NULL if it is no news to them. It lasts until the next. */
const char *describe_event(const struct unit *unit, const struct event *event);
json_t *json_address(u64 address);
json_t *json_text(const char *text);

#endif
