/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A command describes itself in one table, from which come its parser, --help,
 * its man page and shell completion. A new command is a new file:
 *
 *	static const struct opt options[] = {
 *		OPT_STRING(0, "dtb", "FILE", &dtb, "read this device tree"),
 *		{}
 *	};
 *	static struct command topology = { .name = "topology", .options = { options }, ... };
 *	REGISTER_COMMAND(topology);
 */
#ifndef PERF_CS_COMMAND_H
#define PERF_CS_COMMAND_H

#include "util/util.h"

#define PERF_CS_VERSION "0.1"

struct strings {
	const char **at;
	size_t count, room;
};

/* One of the five pointers is set, and says what kind of option it is. */
struct opt {
	char letter;
	const char *name;
	const char *argument;	/* FILE and DIR complete as such; a choice is "a|b|c" */
	const char *help;
	bool *flag;
	const char **string;
	u64 *number;
	int *choice;		/* gets the index of the word */
	struct strings *list;	/* may be given many times */
};

#define OPT_FLAG(l, n, p, h)		{ l, n, NULL, h, .flag = (p) }
#define OPT_STRING(l, n, a, p, h)	{ l, n, a, h, .string = (p) }
#define OPT_NUMBER(l, n, a, p, h)	{ l, n, a, h, .number = (p) }
#define OPT_CHOICE(l, n, a, p, h)	{ l, n, a, h, .choice = (p) }
#define OPT_LIST(l, n, a, p, h)		{ l, n, a, h, .list = (p) }

struct command {
	const char *name;
	const char *summary;		/* one line, in lower case */
	const char *operands;		/* for the usage line; NULL if it takes none */
	const char *examples;		/* a command a line */
	const char *description;	/* wrapped text; an empty line parts paragraphs */
	const struct opt *options[4];	/* tables, each ending in an empty entry */
	bool runs_program;		/* options end at the first operand */
	/* Gets the operands, and returns the exit status. */
	int (*run)(int argc, char **argv);
	struct command *next;
};

#define REGISTER_COMMAND(command)				\
	static __constructor void register_##command(void)	\
	{							\
		command_register(&(command));			\
	}							\
	struct command

/* Sorted by name. */
extern struct command *commands;

void command_register(struct command *command);
const struct command *command_find(const char *name);
/* The command's options, counted across its tables; NULL after the last. */
const struct opt *command_option(const struct command *command, size_t index);
int command_run(const struct command *command, int argc, char **argv);

void help_overview(FILE *out);
void help_command(const struct command *command);

#endif
