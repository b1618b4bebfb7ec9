// SPDX-License-Identifier: GPL-2.0-only
/* perf-cs pgo: the text profiles that llvm-profgen, AutoFDO and BOLT read. */
#include "analysis/runs.h"
#include "commands/session.h"

/* llvm-profgen's address for any place outside the binary. */
#define LLVM_EXTERNAL 1

enum { LLVM, AUTOFDO, BOLT };

struct pair {
	u64 from, to, count;
};

struct pairs {
	struct pair *at;
	size_t count, room;
};

static const char *output;
static int format;

static int compare_pairs(const void *left, const void *right)
{
	const struct pair *a = left, *b = right;

	return COMPARE(a->from, b->from) ?: COMPARE(a->to, b->to);
}

static void merge_pairs(struct pairs *pairs)
{
	size_t kept = 0;

	vec_sort(pairs, compare_pairs);
	vec_for_each(pair, pairs) {
		if (kept && !compare_pairs(&pairs->at[kept - 1], pair))
			pairs->at[kept - 1].count += pair->count;
		else
			pairs->at[kept++] = *pair;
	}
	pairs->count = kept;
}

/* The binary that --binary names or, without one, the file that ran most. */
static const struct image *choose_image(const struct runs *runs)
{
	struct image *best = NULL;

	vec_for_each(run, &runs->all)
		range_block(run->first)->image->weight += run->count;
	for (struct image *image = images; image; image = image->next) {
		if (!image->weight || !image->elf ||
		    (code_search.binaries.count && !image_is_named(image)))
			continue;
		if (best && code_search.binaries.count && strcmp(best->file, image->file) != 0)
			die_usage("a profile is of one binary: name %s or %s, not both", best->file,
				  image->file);
		if (!best || image->weight > best->weight)
			best = image;
	}
	if (!best && code_search.binaries.count)
		die("%s did not run in this trace, or is another build: %s", code_search.binaries.at[0],
		    "'perf-cs report --sort library' lists what ran");
	if (!best)
		die("a profile is of an ELF file, and none ran: name it with --binary");
	return best;
}

/* Recordings without build IDs may each have their own image of one file. */
static bool is_in(u32 range, const struct image *image)
{
	const struct image *other = range_block(range)->image;

	return range && other->file && !strcmp(other->file, image->file);
}

static bool is_stub(u32 range)
{
	return image_function(range_block(range)->image, range_block(range)->start, NULL)->stub;
}

static void gather(const struct runs *runs, const struct image *image, struct pairs *ranges,
		   struct pairs *branches)
{
	u64 base = format == AUTOFDO ? image->base : 0;

	vec_for_each(run, &runs->all) {
		const struct block *end = range_block(run->last);
		u64 last = block_last(end) - 2 * block_is_second_half(end) - base;
		u64 target = range_block(run->target)->start - base;
		bool inside = is_in(run->first, image);

		/* BOLT does not disassemble the PLT. */
		if (format == BOLT && inside && is_stub(run->first))
			continue;
		if (inside)
			*vec_add(ranges) = (struct pair){ range_block(run->first)->start - base, last,
							  run->count };
		if (is_in(run->target, image) && (inside || format == LLVM))
			*vec_add(branches) = (struct pair){ inside ? last : LLVM_EXTERNAL, target,
							    run->count };
	}
	merge_pairs(ranges);
	merge_pairs(branches);
}

static void write_counted(const struct pairs *pairs, const char *between, FILE *out)
{
	fprintf(out, "%zu\n", pairs->count);
	vec_for_each(pair, pairs)
		fprintf(out, "%" PRIx64 "%s%" PRIx64 ":%" PRIu64 "\n", pair->from, between, pair->to,
			pair->count);
}

static void write_profile(const struct pairs *ranges, const struct pairs *branches, FILE *out)
{
	if (format != BOLT) {
		write_counted(ranges, "-", out);
		/* AutoFDO has a section of sampled addresses between the two. */
		fputs(format == AUTOFDO ? "0\n" : "", out);
		write_counted(branches, "->", out);
		return;
	}
	vec_for_each(pair, branches)
		fprintf(out, "B %" PRIx64 " %" PRIx64 " %" PRIu64 " 0\n", pair->from, pair->to,
			pair->count);
	vec_for_each(pair, ranges)
		fprintf(out, "F %" PRIx64 " %" PRIx64 " %" PRIu64 "\n", pair->from, pair->to,
			pair->count);
}

/* For a command that the user may paste into a shell. */
static char *quoted(const char *word)
{
	char *text = xmalloc(2 * strlen(word) + 1), *out = text;

	for (; *word; word++) {
		if (strchr(" \t!\"#$&'()*;<>?[\\]^`{|}~", *word))
			*out++ = '\\';
		*out++ = *word;
	}
	*out = 0;
	return text;
}

static void suggest_next(const struct image *image)
{
	char *binary = quoted(image->file), *profile = quoted(output);

	if (format == LLVM)
		note("Next: llvm-profgen --binary=%s --unsymbolized-profile=%s %s", binary, profile,
		     "--use-offset=0 --output=default.prof");
	else if (format == AUTOFDO)
		note("Next: create_gcov --profiler=text --binary=%s --profile=%s %s", binary, profile,
		     "--gcov_version=2 --gcov=fbdata.afdo");
	else
		note("Next: perf2bolt %s --aggregate-only --pa -p %s -o perf.fdata", binary, profile);
	free(binary);
	free(profile);
}

static int run_pgo(int argc, char **argv)
{
	static const char *const outputs[] = { "perf.llvm", "perf.autofdo", "perf.bolt" };
	struct pairs ranges = {}, branches = {};
	struct runs *runs = runs_start();
	const struct image *image;
	FILE *out;

	output = output ?: outputs[format];
	session_start(argc, argv, true);
	out = session_output(output, false);
	session_decode(&runs->sink);
	runs_finish(runs);
	session_account();
	image = choose_image(runs);
	gather(runs, image, &ranges, &branches);
	write_profile(&ranges, &branches, out);
	output_close(out);
	if (session.json) {
		session_print_json(json_pack("{s:o,s:o,s:I,s:I}", "output", json_text(output),
					     "binary", json_text(image->file),
					     "ranges", (json_int_t)ranges.count,
					     "branches", (json_int_t)branches.count), stdout);
	} else if (out != stdout) {
		note("Wrote %s: %s ranges and %s branches of %s.", output, grouped(ranges.count),
		     grouped(branches.count), image->name);
		suggest_next(image);
	}
	free(ranges.at);
	free(branches.at);
	return EXIT_SUCCESS;
}

static const struct opt options[] = {
	OPT_CHOICE('f', "format", "llvm|autofdo|bolt", &format, "which tool reads the profile"),
	OPT_STRING('o', "output", "FILE", &output, "where to write, if not perf.FORMAT; - is stdout"),
	{}
};

static struct command pgo = {
	.name = "pgo",
	.summary = "write a profile for LLVM, AutoFDO or BOLT",
	.operands = "[RECORDING]...",
	.examples = "perf-cs pgo --binary ./app -o app.llvm\n"
		    "perf-cs pgo --format bolt --binary libfoo.so run*.data\n",
	.description =
		"Writes how often each straight run and each taken branch of one program or\n"
		"library ran, added up over all the recordings, and prints the command that\n"
		"turns this into the compiler's profile. Without --binary, it takes the file\n"
		"that ran most.\n",
	.options = { options, session_options },
	.run = run_pgo,
};
REGISTER_COMMAND(pgo);
