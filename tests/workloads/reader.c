// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opens and closes trace events, and prints its nice value at each step.
 *
 * usage: reader PMU_TYPE
 */
#define _GNU_SOURCE
#include <err.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void show(const char *step)
{
	dprintf(STDOUT_FILENO, "%s %d\n", step, getpriority(PRIO_PROCESS, 0));
}

static int open_event(const char *type, int pid, int cpu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = (__u32)strtod(type, NULL), .disabled = 1,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, pid, cpu, -1, 0);

	if (fd < 0)
		err(1, "perf_event_open");
	return fd;
}

int main(int argc, char **argv)
{
	int fd;

	if (argc != 2)
		errx(2, "usage: reader PMU_TYPE");
	fd = open_event(argv[1], 0, -1);
	show("itself");
	close(fd);

	fd = open_event(argv[1], -1, 0);
	show("cpu");
	if (!fork()) {
		show("child");
		_exit(0);
	}
	wait(NULL);
	close(fd);
	show("closed");
	dprintf(STDOUT_FILENO, "reset_on_fork %d\n", !!(sched_getscheduler(0) & SCHED_RESET_ON_FORK));
	return 0;
}
