// SPDX-License-Identifier: GPL-2.0-only
/* --help, man pages and shell completion, all from the commands' tables. */
#include "cli/command.h"

#define SUMMARY		"record and decode Arm CoreSight trace"
#define HELP_COLUMN	26

static const char overview_examples[] =
	"perf-cs record -- ./app\n"
	"perf-cs report\n";

static const char overview[] =
	"Results go to stdout; warnings and progress go to stderr. The exit status is\n"
	"0 on success, 1 on failure or an empty result, and 2 on bad usage.\n";

static void print_examples(FILE *out, const char *lines)
{
	fputs("Examples:\n", out);
	while (*lines) {
		int length = strcspn(lines, "\n");

		fprintf(out, "  %.*s\n", length, lines);
		lines += length + !!lines[length];
	}
}

static char *spelling(const struct opt *opt)
{
	char letter[] = { '-', opt->letter, ',', ' ', 0 };

	return xasprintf("%s--%s%s%s", opt->letter ? letter : "", opt->name,
			 opt->argument ? " " : "", opt->argument ?: "");
}

void help_overview(FILE *out)
{
	print_examples(out, overview_examples);
	fputs("\nUsage: perf-cs COMMAND [OPTION]...\n\nCommands:\n", out);
	for (const struct command *command = commands; command; command = command->next)
		fprintf(out, "  %-10s %s\n", command->name, command->summary);
	fprintf(out, "\n'perf-cs COMMAND --help' describes each.\n%s", overview);
}

void help_command(const struct command *command)
{
	const struct opt *opt;

	print_examples(stdout, command->examples);
	printf("\nUsage: perf-cs %s [OPTION]...%s%s\n\n%s\nOptions:\n", command->name,
	       command->operands ? " " : "", command->operands ?: "", command->description);
	for (size_t i = 0; (opt = command_option(command, i)); i++) {
		char *text = spelling(opt);
		int width = printf("  %s%s", opt->letter ? "" : "    ", text);

		if (width >= HELP_COLUMN - 1) {
			putchar('\n');
			width = 0;
		}
		printf("%*s%s\n", HELP_COLUMN - width, "", opt->help);
		free(text);
	}
}

/* Writes a request, and then text that roff must take literally. */
static void roff(FILE *out, const char *request, const char *text)
{
	fprintf(out, "%s\n\\&", request);
	for (; *text; text++) {
		if (*text == '\n' && text[1] == '\n')
			fputs("\n.PP", out);
		else if (*text == '\n')
			fputs(text[1] ? "\n\\&" : "", out);
		else if (*text == '-' || *text == '\\')
			fputs(*text == '-' ? "\\-" : "\\e", out);
		else
			fputc(*text, out);
	}
	fputc('\n', out);
}

static FILE *start_page(const char *directory, const char *name, const char *summary)
{
	char *path = xasprintf("%s/%s.1", directory, name);
	FILE *out = output_open(path, false);

	fprintf(out, ".TH %s 1 \"\" \"perf-cs %s\"\n.nh\n.ad l\n.SH NAME\n%s \\- %s\n", name,
		PERF_CS_VERSION, name, summary);
	free(path);
	return out;
}

static void write_command_page(const char *directory, const struct command *command)
{
	char *name = xasprintf("perf-cs-%s", command->name);
	char *usage = xasprintf("perf-cs %s [OPTION]... %s", command->name,
				command->operands ?: "");
	FILE *out = start_page(directory, name, command->summary);
	const struct opt *opt;

	roff(out, ".SH SYNOPSIS", usage);
	roff(out, ".SH DESCRIPTION", command->description);
	fputs(".SH OPTIONS\n", out);
	for (size_t i = 0; (opt = command_option(command, i)); i++) {
		char *text = spelling(opt);

		roff(out, ".TP\n.B", text);
		roff(out, ".", opt->help);
		free(text);
	}
	roff(out, ".SH EXAMPLES\n.nf", command->examples);
	fputs(".fi\n.SH SEE ALSO\n.BR perf\\-cs (1)\n", out);
	output_close(out);
	free(usage);
	free(name);
}

static void write_pages(const char *directory)
{
	FILE *out = start_page(directory, "perf-cs", SUMMARY);

	roff(out, ".SH SYNOPSIS", "perf-cs COMMAND [OPTION]...");
	roff(out, ".SH DESCRIPTION", overview);
	fputs(".SH COMMANDS\n", out);
	for (const struct command *command = commands; command; command = command->next) {
		fprintf(out, ".TP\n.BR perf\\-cs\\-%s (1)\n", command->name);
		roff(out, ".", command->summary);
	}
	roff(out, ".SH EXAMPLES\n.nf", overview_examples);
	fputs(".fi\n.SH SEE ALSO\n.BR perf (1)\n", out);
	output_close(out);
	for (const struct command *command = commands; command; command = command->next)
		write_command_page(directory, command);
}

/* Prints the arms of a case statement on "COMMAND PREVIOUS-WORD". */
static void print_completion_arms(const struct command *command)
{
	const struct opt *opt;

	for (size_t i = 0; (opt = command_option(command, i)); i++) {
		if (opt->flag)
			continue;
		printf("\t'%s --%s'", command->name, opt->name);
		if (opt->letter)
			printf(" | '%s -%c'", command->name, opt->letter);
		printf(") words='%s' ;;\n", opt->choice ? opt->argument : "");
	}
	printf("\t'%s '*) [[ $2 != -* ]] || words='--help", command->name);
	for (size_t i = 0; (opt = command_option(command, i)); i++)
		printf(" --%s", opt->name);
	puts("' ;;");
}

static void print_completion(void)
{
	puts("# shellcheck shell=bash\n_perf_cs() {\n\tlocal words=");
	puts("\tcase \"${COMP_WORDS[1]} $3\" in");
	for (const struct command *command = commands; command; command = command->next)
		print_completion_arms(command);
	printf("\tesac\n\t[ \"$COMP_CWORD\" != 1 ] || words='--help --version");
	for (const struct command *command = commands; command; command = command->next)
		printf(" %s", command->name);
	puts("'\n\tmapfile -t COMPREPLY < <(compgen -W \"${words//|/ }\" -- \"$2\")\n}");
	puts("complete -o default -F _perf_cs perf-cs");
}

static const char *man_directory;
static bool completion;

static int run_help(int argc, char **argv)
{
	if (man_directory)
		write_pages(man_directory);
	else if (completion)
		print_completion();
	else if (argc)
		help_command(command_find(argv[0]));
	else
		help_overview(stdout);
	return EXIT_SUCCESS;
}

static const struct opt options[] = {
	OPT_STRING(0, "man", "DIR", &man_directory, "write the man pages into DIR"),
	OPT_FLAG(0, "completion", &completion, "print the completion script for bash"),
	{}
};

static struct command help = {
	.name = "help",
	.summary = "describe a command; write man pages or shell completion",
	.operands = "[COMMAND]",
	.examples = "perf-cs help report\n"
		    "source <(perf-cs help --completion)\n",
	.description = "Describes a command, or lists them all.\n",
	.options = { options },
	.run = run_help,
};
REGISTER_COMMAND(help);
