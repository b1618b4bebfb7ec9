// SPDX-License-Identifier: GPL-2.0-only
/* usage: snapper RECORDING TIMES...   Has perf, its parent, take a snapshot after each round. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Less than the trace of a round. */
#define SNAPSHOT_SIZE 8192

void counted(void)
{
}

static off_t size_of(const char *path)
{
	struct stat status = {};

	stat(path, &status);
	return status.st_size;
}

/* perf turns tracing on again after it has written, and before it waits. */
static int perf_waits(void)
{
	char text[64];
	FILE *file;

	snprintf(text, sizeof(text), "/proc/%d/syscall", getppid());
	file = fopen(text, "r");
	if (!file || !fgets(text, sizeof(text), file))
		abort();
	fclose(file);
	return strtol(text, NULL, 10) == SYS_ppoll;
}

int main(int argc, char **argv)
{
	for (int i = 2; i < argc; i++) {
		off_t before = size_of(argv[1]);

		for (long times = strtol(argv[i], NULL, 10); times; times--)
			counted();
		kill(getppid(), SIGUSR2);
		do
			usleep(100000);
		while (size_of(argv[1]) < before + SNAPSHOT_SIZE || !perf_waits());
	}
	return 0;
}
