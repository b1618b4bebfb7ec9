/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lines of text on stdout, fast enough for one a branch. Between line_start()
 * and line_end(), each function appends at a pointer and returns the new end.
 */
#ifndef PERF_CS_LINES_H
#define PERF_CS_LINES_H

#include "util/util.h"

/* A line may be this long: a few names and paths, escaped. */
#define LINE_ROOM BIT(16)

/* With a limit, only so many of the last lines are printed, by lines_finish(). */
void lines_start(u64 limit);
/* Returns how many lines there were. */
u64 lines_finish(void);
char *line_start(void);
void line_end(char *end);

/* These pad to a width: hexadecimal with zeros, decimal with the character given. */
char *put_hex(char *out, u64 value, int width);
char *put_decimal(char *out, u64 value, int width, char padding);
/* Seconds, with nine decimals. */
char *put_time(char *out, u64 nanoseconds);

#endif
