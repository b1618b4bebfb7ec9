// SPDX-License-Identifier: GPL-2.0-only
/*
 * A seeded random mix of all that can be done to the trace drivers, from several
 * processes at once. It prints how often each operation was tried and worked.
 * The kernel's checkers and the board are the judges.
 *
 * usage: mix SEED OPERATIONS MODULE...
 */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../workloads/work.h"
#include "mix.h"

#define WORKERS 3
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

static char **modules;
static int nr_modules;

unsigned long pick(unsigned long below)
{
	return ((unsigned long)mrand48() << 32 ^ (unsigned int)mrand48()) % below;
}

bool pick_path(const char *pattern, char path[PATH_SIZE])
{
	glob_t found;

	if (glob(pattern, GLOB_BRACE, NULL, &found))
		return false;
	snprintf(path, PATH_SIZE, "%s", found.gl_pathv[pick(found.gl_pathc)]);
	globfree(&found);
	return true;
}

bool put(const char *path, const char *value)
{
	int fd = open(path, O_WRONLY);
	bool done = fd >= 0 && write(fd, value, strlen(value)) > 0;

	close(fd);
	return done;
}

unsigned long get_number(const char *path)
{
	char text[64] = "";
	int fd = open(path, O_RDONLY);
	bool done = fd >= 0 && read(fd, text, sizeof(text) - 1) > 0;

	close(fd);
	return done ? strtoul(text, NULL, 0) : 0;
}

void run_a_while(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(pick(4), &cpus);
	CPU_SET(pick(4), &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
	make_calls(1 + (long)pick(1000));
	usleep(pick(2000));
}

/* Opens the file in /dev of the sink that @path is in. */
static int open_sink(const char *path)
{
	char copy[PATH_SIZE], name[PATH_SIZE];

	snprintf(copy, sizeof(copy), "%s", path);
	snprintf(name, sizeof(name), "/dev/%s", basename(dirname(copy)));
	return open(name, O_RDONLY);
}

static bool read_some(int fd)
{
	static char data[1 << 16];

	return read(fd, data, 1 + pick(sizeof(data))) > 0;
}

static bool op_sysfs(void)
{
	char sink[PATH_SIZE], source[PATH_SIZE];
	bool started;
	int fd = -1;

	if (!pick_path(DEVICES "*/enable_sink", sink) ||
	    !pick_path(DEVICES "*/enable_source", source))
		return false;
	put(sink, "1");
	started = put(source, "1");
	if (started)
		run_a_while();
	if (pick(2))
		fd = open_sink(sink);
	put(source, "0");
	put(sink, "0");
	if (fd < 0)
		fd = open_sink(sink);
	if (!pick(4))
		run_a_while();
	started &= read_some(fd);
	close(fd);
	return started;
}

static bool op_write_file(void)
{
	static const char * const words[] = { "", "auto", "flat", "tmc-sg", "instr", "ctxid", "-1" };
	char device[PATH_SIZE], pattern[PATH_SIZE + 16], path[PATH_SIZE], value[64];

	if (!pick_path(DEVICES "*", device))
		return false;
	snprintf(pattern, sizeof(pattern), "%s/*", device);
	/* These would hold a device for good. op_sysfs() turns them on, and off again. */
	if (!pick_path(pattern, path) || strstr(path, "/enable") || strstr(path, "uevent"))
		return false;
	if (strstr(path, "buffer_size"))
		snprintf(value, sizeof(value), "%#lx", pick(8) ? pick(512) << 12 : pick(-1UL));
	else if (!pick(8))
		snprintf(value, sizeof(value), "%s\n", words[pick(ARRAY_SIZE(words))]);
	else
		snprintf(value, sizeof(value), pick(4) ? "%#lx" : "%#lx %#lx",
			 pick(-1UL) >> (pick(2) ? 60 : pick(64)), pick(-1UL));
	return put(path, value);
}

static bool op_read_file(void)
{
	char device[PATH_SIZE], pattern[PATH_SIZE + 32], path[PATH_SIZE];
	bool done;
	int fd;

	if (!pick_path(DEVICES "*", device))
		return false;
	snprintf(pattern, sizeof(pattern), "%s/{*,mgmt/*,regs/*}", device);
	if (!pick_path(pattern, path))
		return false;
	fd = open(path, O_RDONLY);
	done = read_some(fd);
	close(fd);
	return done;
}

static bool op_hotplug(void)
{
	char path[PATH_SIZE];

	if (!pick_path("/sys/devices/system/cpu/cpu[1-9]/online", path) || !put(path, "0"))
		return false;
	run_a_while();
	return put(path, "1");
}

static bool op_unbind(void)
{
	char path[PATH_SIZE], parent[PATH_MAX], driver[PATH_MAX], file[2 * PATH_MAX];

	if (!pick_path(DEVICES "*/..", path) || !realpath(path, parent))
		return false;
	snprintf(file, sizeof(file), "%s/driver", parent);
	if (!realpath(file, driver))
		return false;
	snprintf(file, sizeof(file), "%s/unbind", driver);
	if (!put(file, basename(parent)))
		return false;
	run_a_while();
	snprintf(file, sizeof(file), "%s/bind", driver);
	/* The first try may be the one that meets an injected failure. */
	return put(file, basename(parent)) || put(file, basename(parent));
}

static bool op_reload(void)
{
	const char *path = modules[pick(nr_modules)];
	char name[PATH_SIZE], *at;
	int fd = open(path, O_RDONLY);
	bool done;

	snprintf(name, sizeof(name), "%s", strrchr(path, '/') + 1);
	*strchrnul(name, '.') = '\0';
	while ((at = strchr(name, '-')))
		*at = '_';
	done = !syscall(SYS_delete_module, name, O_NONBLOCK);
	if (done)
		run_a_while();
	done &= !syscall(SYS_finit_module, fd, "", 0);
	close(fd);
	return done;
}

/* The kernel goes as far down as pm_test says, and comes back by itself. */
static bool op_suspend(void)
{
	return put("/sys/power/pm_test", "core") && put("/sys/power/state", "mem");
}

static const struct {
	const char *name;
	bool (*run)(void);
	unsigned int weight;
	bool may_fail;
} operations[] = {
	{ "perf", op_perf, 60, true },
	{ "perf_killed", op_perf_killed, 10, false },
	{ "perf_garbage", op_perf_garbage, 20, false },
	{ "sysfs", op_sysfs, 40, true },
	{ "write_file", op_write_file, 60, false },
	{ "read_file", op_read_file, 40, false },
	{ "hotplug", op_hotplug, 6, false },
	{ "unbind", op_unbind, 8, true },
	{ "reload", op_reload, 3, false },
	{ "suspend", op_suspend, 1, false },
};

struct score {
	unsigned int tried;
	unsigned int worked;
};

static size_t pick_operation(void)
{
	unsigned long total = 0, at;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(operations); i++)
		total += operations[i].weight;
	for (at = pick(total), i = 0; at >= operations[i].weight; i++)
		at -= operations[i].weight;
	return i;
}

static void worker(long count, struct score *scores)
{
	int inject = open("/proc/thread-self/fail-nth", O_WRONLY);

	for (; count > 0; count--) {
		size_t i = pick_operation();

		if (operations[i].may_fail && !pick(3))
			dprintf(inject, "%lu", 1 + pick(120));
		__atomic_add_fetch(&scores[i].worked, operations[i].run(), __ATOMIC_RELAXED);
		__atomic_add_fetch(&scores[i].tried, 1, __ATOMIC_RELAXED);
		dprintf(inject, "0");
	}
}

/* Fails each allocation of one operation in turn, until it has no more. Returns how many. */
static unsigned int fail_each(bool (*run)(void), long seed)
{
	const char *path = "/proc/thread-self/fail-nth";
	unsigned int n;
	char text[16];

	for (n = 1; ; n++) {
		int inject = open(path, O_RDWR);
		bool failed;

		srand48(seed);
		if (inject < 0 || dprintf(inject, "%u", n) < 0)
			return 0;
		run();
		failed = pread(inject, text, sizeof(text), 0) > 0 && text[0] == '0';
		dprintf(inject, "0");
		close(inject);
		if (!failed)
			return n - 1;
	}
}

int main(int argc, char **argv)
{
	struct score *scores = mmap(NULL, ARRAY_SIZE(operations) * sizeof(*scores),
				    PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int status, failed = 0;
	size_t i;

	if (argc < 4 || scores == MAP_FAILED)
		errx(2, "usage: mix SEED OPERATIONS MODULE...");
	modules = argv + 3;
	nr_modules = argc - 3;
	for (i = 0; i < ARRAY_SIZE(operations); i++)
		if (operations[i].run == op_perf || operations[i].run == op_sysfs)
			fprintf(stderr, "failed each of %u allocations in %s\n",
				fail_each(operations[i].run, strtol(argv[1], NULL, 0)),
				operations[i].name);
	for (i = 0; i < WORKERS; i++) {
		if (!fork()) {
			srand48(strtol(argv[1], NULL, 0) * WORKERS + (long)i);
			worker((strtol(argv[2], NULL, 0) + WORKERS - 1) / WORKERS, scores);
			_exit(0);
		}
	}
	while (wait(&status) > 0)
		failed |= status;
	for (i = 0; i < ARRAY_SIZE(operations); i++)
		printf("%s %u %u\n", operations[i].name, scores[i].tried, scores[i].worked);
	return !!failed;
}
