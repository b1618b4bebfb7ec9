// SPDX-License-Identifier: GPL-2.0-only
/* perf-cs coverage: lines, branches and functions, in lcov's tracefile format. */
#include "analysis/counts.h"
#include "commands/session.h"

/* In the order that a line's records are written. */
enum fact_kind { FACT_FUNCTION, FACT_LINE, FACT_BRANCH, FACT_KINDS };

struct fact {
	struct source_line at;
	u8 kind;
	u64 count;		/* how often it ran */
	u64 taken, address;	/* of a branch */
	const char *name;	/* of a function; of a branch's image */
};

struct tally {
	u64 found[FACT_KINDS], hit[FACT_KINDS];
};

static const char *output = "perf.info";
static DECLARE_VEC(struct fact) facts;
static struct image_counts counts;

static void add_branch(struct image *image, u64 address, const struct source_line *line)
{
	*vec_add(&facts) = (struct fact){ *line, FACT_BRANCH, times_run(&counts, address, address),
					  times_taken(&counts, address), address, image->path };
}

static void add_branches(struct image *image, u64 start, u64 end, const struct source_line *line)
{
	for (u64 at = start, size; at < end; at += size) {
		enum isa isa = image_isa(image, at);
		struct block block = {};
		const u8 *code;

		size = isa == ISA_DATA ? 2 : isa_instruction_size(image, isa, at);
		code = image_bytes(image, at, size);
		if (!code)
			break;
		if (isa == ISA_A64)
			a64_waypoint(le32(code), 0, &block);
		else if (isa != ISA_DATA)
			aarch32_branch(image, isa, at, &block);
		if (block.conditional)
			add_branch(image, at, line);
	}
}

/* Its first instruction also runs for a loop that starts there. */
static u64 times_entered(const struct function *function)
{
	u64 count = times_run(&counts, function->start, function->start);

	for (size_t i = vec_rank(&counts.branches, address, function->start);
	     i < counts.branches.count && counts.branches.at[i].address < function->end; i++)
		if (counts.branches.at[i].target == function->start)
			count -= MIN(count - !!count, counts.branches.at[i].taken);
	return count;
}

static void add_facts(struct image *image, u64 start, u64 end, const struct source_line *line)
{
	static const struct function *listed;
	const struct function *function = image_function(image, start, NULL);

	/* The linker leaves the rows of code that it dropped at address 0. */
	if (!image_segment(image, start) || image_isa(image, start) == ISA_DATA ||
	    (!function->end && (image->functions.count || image->kallsyms)))
		return;
	if (function->start == start && function->symbol && function != listed)
		*vec_add(&facts) = (struct fact){ *line, FACT_FUNCTION, times_entered(function),
						  .name = printable(function->symbol, PATH_MAX) };
	listed = function;
	*vec_add(&facts) = (struct fact){ *line, FACT_LINE, times_run(&counts, start, end), .name = "" };
	add_branches(image, start, end, line);
}

static int compare_facts(const void *left, const void *right)
{
	const struct fact *a = left, *b = right;

	return (a->at.file == b->at.file ? 0 : strcmp(a->at.file, b->at.file)) ?:
	       COMPARE(a->at.line, b->at.line) ?: COMPARE(a->kind, b->kind) ?:
	       strcmp(a->name, b->name) ?: COMPARE(a->address, b->address);
}

/* A line ran as often as its busiest instruction; copies of a function add up. */
static void merge_facts(void)
{
	struct fact *kept = NULL;

	vec_sort(&facts, compare_facts);
	vec_for_each(fact, &facts) {
		if (!kept || compare_facts(kept, fact)) {
			kept = kept ? kept + 1 : facts.at;
			*kept = *fact;
		} else if (fact->kind == FACT_LINE) {
			kept->count = MAX(kept->count, fact->count);
		} else {
			kept->count += fact->count;
			kept->taken += fact->taken;
		}
	}
	facts.count = kept ? kept + 1 - facts.at : 0;
}

static void tally(struct tally *file, enum fact_kind kind, u64 count)
{
	file->found[kind]++;
	file->hit[kind] += !!count;
}

static void write_branch(const struct fact *fact, u32 number, struct tally *file, FILE *out)
{
	u64 ways[] = { fact->taken, fact->count - MIN(fact->count, fact->taken) };

	for (int way = 0; way < 2; way++) {
		fprintf(out, fact->count ? "BRDA:%d,%u,%d,%" PRIu64 "\n" : "BRDA:%d,%u,%d,-\n",
			fact->at.line, number, way, ways[way]);
		tally(file, FACT_BRANCH, ways[way]);
	}
}

/* Returns the first fact of the next file. */
static const struct fact *write_file(const struct fact *fact, struct tally *file, FILE *out)
{
	static const char *const prefixes[] = { "FN", "L", "BR" };
	const char *path = fact->at.file;
	u32 branches = 0;

	fprintf(out, "SF:%s\n", path);
	for (; fact < facts.at + facts.count && fact->at.file == path; fact++) {
		if (fact->kind == FACT_BRANCH) {
			write_branch(fact, branches++, file, out);
			continue;
		}
		if (fact->kind == FACT_FUNCTION)
			fprintf(out, "FN:%d,%s\nFNDA:%" PRIu64 ",%s\n", fact->at.line, fact->name,
				fact->count, fact->name);
		else
			fprintf(out, "DA:%d,%" PRIu64 "\n", fact->at.line, fact->count);
		tally(file, fact->kind, fact->count);
		branches = 0;
	}
	for (int kind = 0; kind < FACT_KINDS; kind++) {
		const char *prefix = prefixes[kind];

		fprintf(out, "%sF:%" PRIu64 "\n%sH:%" PRIu64 "\n", prefix, file->found[kind], prefix,
			file->hit[kind]);
	}
	fputs("end_of_record\n", out);
	return fact;
}

static void summarise(const char *path, const struct tally *file, json_t *list, FILE *to)
{
	static const char *const names[] = { "functions", "lines", "branches" };
	json_t *object = json_pack("{s:s}", "file", path);

	for (int kind = 0; kind < FACT_KINDS; kind++)
		json_object_set_new(object, names[kind],
				    json_pack("{s:I,s:I}", "found", (json_int_t)file->found[kind],
					      "hit", (json_int_t)file->hit[kind]));
	json_array_append_new(list, object);
	if (session.json)
		return;
	fputs(path, to);
	for (int kind = FACT_LINE; kind < FACT_KINDS; kind++)
		if (file->found[kind])
			fprintf(to, "  %s %" PRIu64 "/%" PRIu64 " (%.1f%%)", names[kind],
				file->hit[kind], file->found[kind],
				100.0 * file->hit[kind] / file->found[kind]);
	fputc('\n', to);
}

static void gather_facts(void)
{
	for (struct image *image = images; image; image = image->next) {
		if ((code_search.binaries.count && !image_is_named(image)) ||
		    !counts_of_image(image, &counts))
			continue;
		if (!image_each_line(image, add_facts) && code_search.binaries.count)
			warn("%s has no line tables, so it is left out", image->file);
		counts_free(&counts);
	}
	merge_facts();
	if (!facts.count)
		die("%s: build it with -g, or name its debug file with --binary",
		    code_search.binaries.count ? "no --binary both ran and has line tables" :
						 "no code that ran has line tables");
}

static int run_coverage(int argc, char **argv)
{
	json_t *files = json_array();
	FILE *out;

	session_start(argc, argv, true);
	out = session_output(output, false);
	session_decode(counts_start());
	session_account();
	gather_facts();
	for (const struct fact *fact = facts.at; fact < facts.at + facts.count;) {
		const char *path = fact->at.file;
		struct tally file = {};

		fact = write_file(fact, &file, out);
		summarise(path, &file, files, out == stdout ? stderr : stdout);
	}
	output_close(out);
	if (session_gaps())
		note("The trace has %s gap%s, so these are lower bounds.", grouped(session_gaps()),
		     plural(session_gaps()));
	if (session.json)
		session_print_json(json_pack("{s:o,s:o}", "output", json_text(output), "files", files),
				   stdout);
	else if (out != stdout)
		note("Wrote %s.\nNext: genhtml --branch-coverage -o coverage %s", output, output);
	return EXIT_SUCCESS;
}

static const struct opt options[] = {
	OPT_STRING('o', "output", "FILE", &output, "where to write, if not perf.info; - is stdout"),
	{}
};

static struct command coverage = {
	.name = "coverage",
	.summary = "write line and branch coverage, as lcov",
	.operands = "[RECORDING]...",
	.examples = "perf-cs coverage -o app.info\n"
		    "perf-cs coverage --binary ./app test1.data test2.data\n",
	.description =
		"Writes which lines ran and which way each conditional branch went. The\n"
		"program needs line tables (-g) and no instrumentation. With --binary, only\n"
		"those files are covered. Several recordings add up.\n",
	.options = { options, session_options },
	.run = run_coverage,
};
REGISTER_COMMAND(coverage);
