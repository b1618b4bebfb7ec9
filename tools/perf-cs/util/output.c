// SPDX-License-Identifier: GPL-2.0-only
/* Result files: written under another name, and renamed when whole. */
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/util.h"

static char *final_path, *partial_path;

static void remove_partial(void)
{
	if (partial_path)
		unlink(partial_path);
}

static void remove_partial_and_stop(int number)
{
	if (partial_path)
		unlink(partial_path);
	signal(number, SIG_DFL);
	raise(number);
}

static FILE *open_partial(const char *path, mode_t mode)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP };
	char *name;
	int fd;

	/* Through a symbolic link, replace the file that it points at. */
	final_path = realpath(path, NULL) ?: xstrdup(path);
	name = xasprintf("%s.XXXXXX", final_path);
	fd = mkstemp(name);
	if (fd < 0)
		die("cannot create %s: %m; name another file with -o", path);
	partial_path = name;
	atexit(remove_partial);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		if (signal(signals[i], remove_partial_and_stop) == SIG_IGN)
			signal(signals[i], SIG_IGN);
	fchmod(fd, mode);
	return fdopen(fd, "w");
}

FILE *output_open(const char *path, bool binary)
{
	mode_t mask = umask(0);
	struct stat status;
	FILE *file;

	umask(mask);
	if (!path || !strcmp(path, "-"))
		file = stdout;
	else if (stat(path, &status))
		file = open_partial(path, 0666 & ~mask);
	else if (S_ISREG(status.st_mode))
		file = open_partial(path, status.st_mode & 0777);
	else
		file = fopen(path, "we");
	if (!file)
		die("cannot write %s: %m; name another file with -o", path);
	if (binary && isatty(fileno(file)))
		die_usage("this format is binary and would garble the terminal: name a file with -o");
	return file;
}

void output_close(FILE *file)
{
	char *partial = partial_path;

	if (fflush(file) || ferror(file) || (file != stdout && fclose(file)) ||
	    (partial && rename(partial, final_path)))
		die("cannot write %s: %m", partial ? final_path : "the output");
	partial_path = NULL;
	free(partial);
}
