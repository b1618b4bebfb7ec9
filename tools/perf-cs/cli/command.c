// SPDX-License-Identifier: GPL-2.0-only
/* The list of commands, and the parser of their options. */
#include <getopt.h>

#include "cli/command.h"

#define MAX_OPTIONS	64
#define LONG_ONLY	256

struct command *commands;

void command_register(struct command *command)
{
	struct command **link = &commands;

	while (*link && strcmp((*link)->name, command->name) < 0)
		link = &(*link)->next;
	command->next = *link;
	*link = command;
}

const struct command *command_find(const char *name)
{
	for (const struct command *command = commands; command; command = command->next)
		if (!strcmp(command->name, name))
			return command;
	die_usage("'%s' is no command: 'perf-cs --help' lists them", name);
}

const struct opt *command_option(const struct command *command, size_t index)
{
	for (size_t i = 0; i < ARRAY_SIZE(command->options); i++)
		for (const struct opt *opt = command->options[i]; opt && opt->name; opt++)
			if (!index--)
				return opt;
	return NULL;
}

static int parse_choice(const struct opt *opt, const char *word)
{
	const char *choice = opt->argument;

	for (int index = 0; *choice; index++) {
		size_t length = strcspn(choice, "|");

		if (length == strlen(word) && !strncasecmp(choice, word, length))
			return index;
		choice += length + !!choice[length];
	}
	die_usage("--%s takes one of %s, not '%s'", opt->name, opt->argument, word);
}

static void set_option(const struct opt *opt, const char *value)
{
	if (opt->flag)
		*opt->flag = true;
	else if (opt->string)
		*opt->string = value;
	else if (opt->choice)
		*opt->choice = parse_choice(opt, value);
	else if (opt->list)
		vec_push(opt->list, value);
	else if (!parse_u64(value, opt->number))
		die_usage("--%s takes a whole number, not '%s'", opt->name, value);
}

int command_run(const struct command *command, int argc, char **argv)
{
	struct option longs[MAX_OPTIONS + 2] = { { "help", no_argument, NULL, 'h' } };
	char letters[3 * MAX_OPTIONS + 4];
	char *end = stpcpy(letters, command->runs_program ? "+:h" : ":h");
	const struct opt *opt;
	int key;

	for (size_t i = 0; i < MAX_OPTIONS && (opt = command_option(command, i)); i++) {
		longs[i + 1] = (struct option){ opt->name, !opt->flag, NULL,
						opt->letter ?: LONG_ONLY + (int)i };
		if (opt->letter)
			end += sprintf(end, "%c%s", opt->letter, opt->flag ? "" : ":");
	}
	while ((key = getopt_long(argc, argv, letters, longs, NULL)) != -1) {
		if (key == 'h') {
			help_command(command);
			return EXIT_SUCCESS;
		}
		if (key == ':' || key == '?')
			die_usage("%s %s: see 'perf-cs %s --help'", argv[optind - 1],
				  key == ':' ? "needs a value" : "is no option here",
				  command->name);
		for (size_t i = 1; longs[i].name; i++)
			if (longs[i].val == key)
				set_option(command_option(command, i - 1), optarg);
	}
	if (optind < argc && !command->operands)
		die_usage("'%s' is no option here: see 'perf-cs %s --help'", argv[optind],
			  command->name);
	return command->run(argc - optind, argv + optind);
}
