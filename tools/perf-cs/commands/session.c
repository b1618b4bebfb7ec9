// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <sched.h>
#include <sys/stat.h>

#include "commands/session.h"

/* One thread runs the analysis, so more than this would only wait for it. */
#define MAX_JOBS	8
/* A small batch stays in the cache, but each unit needs some syncs in it. */
#define BATCH_PER_UNIT	BIT(13)
#define MIN_BATCH	BIT(15)
#define MAX_BATCH	BIT(20)

struct session session;

static struct input_options input_options;
static struct decode_options decode_options;
static const char *tids;

const struct opt session_options[] = {
	OPT_LIST('i', "input", "FILE", &session.inputs,
		 "perf.data, a snapshot or a raw buffer; - is stdin"),
	OPT_STRING(0, "buffer", "NAME", &input_options.buffer, "take one buffer of a snapshot"),
	OPT_STRING(0, "registers", "FILE", &input_options.registers,
		   "a recording whose settings and code fit a raw buffer"),
	OPT_LIST(0, "sysroot", "DIR", &code_search.sysroots,
		 "look for the traced files in and below DIR"),
	OPT_LIST(0, "binary", "FILE", &code_search.binaries,
		 "a traced program or library, or its debug file"),
	OPT_STRING(0, "vmlinux", "FILE", &code_search.vmlinux, "the traced kernel"),
	OPT_STRING(0, "tid", "TID,...", &tids, "take these threads alone"),
	OPT_FLAG(0, "json", &session.json, "print JSON"),
	OPT_FLAG(0, "strict", &session.strict, "fail if any trace was lost or not decoded"),
	OPT_NUMBER('j', "jobs", "N", &decode_options.jobs, "decode with N threads, up to 8"),
	OPT_NUMBER(0, "timestamp-hz", "N", &decode_options.timestamp_hz,
		   "the rate of the trace's timestamps"),
	OPT_CHOICE(0, "decoder", "fast|opencsd", &decode_options.decoder,
		   "opencsd leaves all to OpenCSD's full decoder"),
	OPT_NUMBER(0, "batch", "BYTES", &decode_options.batch_size,
		   "how much trace a thread takes at a time"),
	{}
};

static void parse_tids(void)
{
	char *copy = xstrdup(tids), *rest = copy;
	const char *word;
	u64 tid;

	while ((word = strsep(&rest, ","))) {
		if (!parse_u64(word, &tid) || tid >= NO_TID)
			die_usage("--tid takes numbers with commas between, not '%s'", tids);
		vec_push(&decode_options.tids, tid);
	}
	free(copy);
}

static void check_search_paths(void)
{
	struct stat status;

	vec_for_each(root, &code_search.sysroots)
		if (stat(*root, &status) || !S_ISDIR(status.st_mode))
			die("--sysroot %s is not a directory", *root);
	vec_for_each(binary, &code_search.binaries)
		if (!strchr(*binary, '@') && stat(*binary, &status))
			die("cannot use --binary %s: %m", *binary);
	if (code_search.vmlinux && !strchr(code_search.vmlinux, '@') &&
	    stat(code_search.vmlinux, &status))
		die("cannot use --vmlinux %s: %m", code_search.vmlinux);
}

void session_start(int argc, char **argv, bool many_inputs)
{
	cpu_set_t cpus;

	for (int i = 0; i < argc; i++)
		vec_push(&session.inputs, argv[i]);
	if (!session.inputs.count)
		vec_push(&session.inputs, "perf.data");
	if (session.inputs.count > 1 && !many_inputs)
		die_usage("this takes one recording at a time, not both %s and %s",
			  session.inputs.at[0], session.inputs.at[1]);
	if (tids)
		parse_tids();
	if (!decode_options.jobs)
		decode_options.jobs = sched_getaffinity(0, sizeof(cpus), &cpus) ? MAX_JOBS :
										  CPU_COUNT(&cpus);
	decode_options.jobs = MIN(decode_options.jobs, MAX_JOBS);
	if (decode_options.batch_size &&
	    (decode_options.batch_size < FRAME_SIZE || decode_options.batch_size > MAX_BATCH))
		die_usage("--batch takes %d to %llu bytes", FRAME_SIZE, MAX_BATCH);
	check_search_paths();
}

static u64 batch_for(const struct input *input)
{
	/* Only within a batch do timestamps place messages among instructions. */
	vec_for_each(unit, &input->units)
		if ((*unit)->protocol == PROTOCOL_STM)
			return MAX_BATCH;
	return MAX(MIN_BATCH, MIN(BATCH_PER_UNIT * input->units.count, MAX_BATCH / 4));
}

void session_decode(struct sink *sink)
{
	vec_for_each(path, &session.inputs) {
		struct input *input = input_open(*path, &input_options);
		struct decode_options options = decode_options;

		options.batch_size = options.batch_size ?: batch_for(input);
		decode_input(input, &options, sink, &session.totals);
		input_close(input);
	}
}

static void refuse_to_replace(const struct strings *paths, const struct stat *output)
{
	struct stat status;

	vec_for_each(path, paths)
		if (!stat(*path, &status) && status.st_dev == output->st_dev &&
		    status.st_ino == output->st_ino)
			die_usage("the output would replace %s: name another file with -o", *path);
}

FILE *session_output(const char *path, bool binary)
{
	struct stat status;

	if (session.json && !strcmp(path, "-"))
		die_usage("--json prints a summary on stdout: name a file for the result with -o");
	if (!stat(path, &status)) {
		refuse_to_replace(&session.inputs, &status);
		refuse_to_replace(&code_search.binaries, &status);
	}
	return output_open(path, binary);
}

/* Seconds with up to nine decimals, exactly. */
static const char *parse_seconds(const char *text, u64 *time)
{
	u64 unit = NS_PER_S;

	if (!isdigit((u8)*text))
		return text;
	for (*time = 0; isdigit((u8)*text) && *time < UINT64_MAX / 16; text++)
		*time = *time * 10 + (*text - '0') * unit;
	if (*text == '.')
		for (text++; isdigit((u8)*text); text++) {
			unit /= 10;
			*time += (*text - '0') * unit;
		}
	return text;
}

struct period parse_period(const char *text)
{
	struct period period = { 0, UINT64_MAX };
	const char *rest = parse_seconds(text ?: ",", &period.start);

	if (*rest != ',' || *parse_seconds(rest + 1, &period.end) || period.start > period.end)
		die_usage("--time takes START,END in seconds, as 'perf-cs script' prints them; %s",
			  "either may be left out");
	return period;
}
