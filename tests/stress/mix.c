// SPDX-License-Identifier: GPL-2.0-only
/*
 * A seeded random mix of all that can be done to the trace drivers, from several
 * processes at once. It prints how often each operation was tried and worked.
 * The kernel's checkers and the board are the judges.
 *
 * usage: [ALARM=+SECONDS] [FAIL_EACH=1] mix SEED OPERATIONS 'MODULE [PARAMETER]'...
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
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../workloads/work.h"
#include "mix.h"

#define SYSCFG "/sys/kernel/config/cs-syscfg/"
#define WAKE_ALARM "/sys/class/rtc/rtc0/wakealarm"
#define WORKERS 3
#define PATIENCE 100
#define FAIL_NTH "/proc/thread-self/fail-nth"
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

static char **modules;
static int nr_modules, inject;

static const char *setting(const char *name)
{
	const char *value = getenv(name);

	return value && *value ? value : NULL;
}

unsigned long pick(unsigned long below)
{
	return ((unsigned long long)mrand48() << 32 ^ (unsigned int)mrand48()) % below;
}

/* Makes the kernel's nth allocation from now fail, or none for 0. Returns what was left to go. */
static unsigned long fail_nth(unsigned long n)
{
	char text[16] = "";

	if (inject < 0 || pread(inject, text, sizeof(text) - 1, 0) < 0)
		return 0;
	dprintf(inject, "%lu", n);
	return strtoul(text, NULL, 10);
}

/* Failures are for the drivers, and not for this search. */
bool pick_path(const char *pattern, char path[PATH_SIZE])
{
	unsigned long left = fail_nth(0);
	glob_t found;
	int error = glob(pattern, GLOB_BRACE, NULL, &found);

	fail_nth(left);
	if (error)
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

/* The first try may be the one that meets an injected failure. */
static bool insist(const char *path, const char *value)
{
	for (int tries = 0; tries < 2; tries++)
		if (put(path, value))
			return true;
	return false;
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
	insist(source, "0");
	insist(sink, "0");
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
	char device[PATH_SIZE], pattern[PATH_SIZE + 32], path[PATH_SIZE], value[64];

	if (!pick_path(pick(16) ? DEVICES "*" : SYSCFG "{configurations/*,features/*/params/*}", device))
		return false;
	snprintf(pattern, sizeof(pattern), "%s/{*,channels/*,regs/*}", device);
	/* op_sysfs() turns those on, and off again. Without its filter, a CTI may halt a core. */
	if (!pick_path(pattern, path) || strstr(path, "/enable_s") || strstr(path, "uevent") ||
	    strstr(path, "trig_filter_enable"))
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

/* What perf-cs doctor asks for. */
static bool op_trial(void)
{
	static const char * const options[] = { "", "low", "ports" };
	char sink[PATH_SIZE], source[PATH_SIZE], request[3 * PATH_SIZE];

	if (!pick_path(DEVICES "*/enable_sink", sink) ||
	    !pick_path(DEVICES "*/enable_source", source))
		return false;
	snprintf(request, sizeof(request), "%s %s %s", basename(dirname(source)),
		 basename(dirname(sink)), options[pick(ARRAY_SIZE(options))]);
	return put(DEVICES "../trial", request);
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
	return insist(file, basename(parent));
}

static bool op_reload(void)
{
	char path[PATH_SIZE], name[PATH_SIZE], *parameter = path, *at;
	bool done;
	int fd;

	snprintf(path, sizeof(path), "%s", modules[pick(nr_modules)]);
	fd = open(strsep(&parameter, " "), O_RDONLY);
	snprintf(name, sizeof(name), "%s", strrchr(path, '/') + 1);
	*strchrnul(name, '.') = '\0';
	while ((at = strchr(name, '-')))
		*at = '_';
	done = !syscall(SYS_delete_module, name, O_NONBLOCK);
	if (done)
		run_a_while();
	done &= !syscall(SYS_finit_module, fd, parameter ?: "", 0);
	close(fd);
	return done;
}

/*
 * With an alarm, the board really loses its state. Without one, the kernel goes as far down
 * as pm_test says, and comes back by itself.
 */
static bool op_suspend(void)
{
	const char *alarm = setting("ALARM");
	int turn = open("/sys/power/state", O_RDONLY);
	bool done, deep;

	flock(turn, LOCK_EX);
	deep = alarm && put(WAKE_ALARM, "0") && put(WAKE_ALARM, alarm);
	done = put("/sys/power/pm_test", deep ? "none" : "core") &&
	       put("/sys/power/state", "mem");
	close(turn);
	return done;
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
	{ "trial", op_trial, 10, true },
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
	inject = open(FAIL_NTH, O_RDWR);
	for (; count > 0; count--) {
		size_t i = pick_operation();

		if (operations[i].may_fail && !pick(3))
			fail_nth(1 + pick(120));
		__atomic_add_fetch(&scores[i].worked, operations[i].run(), __ATOMIC_RELAXED);
		__atomic_add_fetch(&scores[i].tried, 1, __ATOMIC_RELAXED);
		fail_nth(0);
	}
}

/* Fails each allocation of one operation in turn, until it has no more. Returns how many. */
static unsigned int fail_each(bool (*run)(void), long seed)
{
	unsigned int n = 0;

	if (inject < 0)
		errx(2, "FAIL_EACH needs a kernel with CONFIG_FAULT_INJECTION");
	do {
		srand48(seed);
		fail_nth(++n);
		run();
	} while (!fail_nth(0));
	return n - 1;
}

/* Shows where each task waits, and takes the board down, which could not power off. */
static void show_hang(void)
{
	warnx("no operation has ended for %d s", PATIENCE);
	execlp("sh", "sh", "-c",
	       "grep '' $(grep -l 'cstrace\\|coresight\\|el0_svc' /proc/*/stack) >&2; echo c >/proc/sysrq-trigger",
	       NULL);
	err(1, "sh");
}

/* Returns whether a worker failed. */
static bool watch(const struct score *scores)
{
	unsigned int idle = 0, last = 0;
	bool failed = false;
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) >= 0) {
		unsigned int tried = 0;

		failed |= pid && status;
		for (size_t i = 0; i < ARRAY_SIZE(operations); i++)
			tried += __atomic_load_n(&scores[i].tried, __ATOMIC_RELAXED);
		idle = tried == last ? idle + 1 : 0;
		last = tried;
		if (idle == 10 * PATIENCE)
			show_hang();
		usleep(100000);
	}
	return failed;
}

int main(int argc, char **argv)
{
	struct score *scores = mmap(NULL, ARRAY_SIZE(operations) * sizeof(*scores),
				    PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	bool failed;
	size_t i;

	if (argc < 4 || scores == MAP_FAILED)
		errx(2, "usage: mix SEED OPERATIONS MODULE...");
	/* The clock of a board that waits for its disk may race ahead, which would look like a hang. */
	mlockall(MCL_CURRENT);
	modules = argv + 3;
	nr_modules = argc - 3;
	inject = open(FAIL_NTH, O_RDWR);
	for (i = 0; i < ARRAY_SIZE(operations) && setting("FAIL_EACH"); i++)
		if (operations[i].may_fail && operations[i].run != op_unbind)
			fprintf(stderr, "failed each of %u allocations in %s\n",
				fail_each(operations[i].run, strtol(argv[1], NULL, 0)),
				operations[i].name);
	close(inject);
	for (i = 0; i < WORKERS; i++) {
		if (!fork()) {
			srand48(strtol(argv[1], NULL, 0) * WORKERS + (long)i);
			worker((strtol(argv[2], NULL, 0) + WORKERS - 1) / WORKERS, scores);
			_exit(0);
		}
	}
	failed = watch(scores);
	for (i = 0; i < ARRAY_SIZE(operations); i++)
		printf("%s %u %u\n", operations[i].name, scores[i].tried, scores[i].worked);
	return failed;
}
