// SPDX-License-Identifier: GPL-2.0-only
/* Errors, warnings and progress, all on stderr. */
#include <stdarg.h>
#include <time.h>
#include <unistd.h>

#include "util/util.h"

#define PROGRESS_DELAY_MS	500
#define PROGRESS_PERIOD_MS	100

int failure_status = EXIT_FAILURE;

static bool progress_shown;
static u64 progress_due;

__printf(2, 0)
static void say(const char *prefix, const char *format, va_list args)
{
	char *text = xvasprintf(format, args);

	if (progress_shown)
		progress_end();
	/* Names from a recording must not reach the terminal as control codes. */
	for (char *p = text; *p; p++)
		if ((u8)*p < ' ' && *p != '\n')
			*p = '?';
	fflush(stdout);
	fprintf(stderr, "%s%s\n", prefix, text);
	free(text);
}

#define SAY(prefix, format) ({		\
	va_list args;			\
	va_start(args, format);		\
	say(prefix, format, args);	\
	va_end(args);			\
})

void die(const char *format, ...)
{
	SAY("perf-cs: ", format);
	exit(failure_status);
}

void die_usage(const char *format, ...)
{
	SAY("perf-cs: ", format);
	exit(EXIT_USAGE);
}

void warn(const char *format, ...)
{
	SAY("perf-cs: warning: ", format);
}

void note(const char *format, ...)
{
	SAY("", format);
}

void progress(const char *what, u64 done, u64 total)
{
	struct timespec now;
	u64 ms;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	ms = now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
	if (!progress_due)
		progress_due = isatty(STDERR_FILENO) ? ms + PROGRESS_DELAY_MS : UINT64_MAX;
	if (ms < progress_due || !total)
		return;
	progress_due = ms + PROGRESS_PERIOD_MS;
	progress_shown = true;
	fprintf(stderr, "\r%s: %3.0f%% of %s\033[K", what, 100.0 * done / total, in_bytes(total));
}

void progress_end(void)
{
	if (progress_shown)
		fputs("\r\033[K", stderr);
	progress_shown = false;
	progress_due = 0;
}
