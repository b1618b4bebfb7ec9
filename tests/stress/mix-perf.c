// SPDX-License-Identifier: GPL-2.0-only
/* perf sessions of every shape, opened and ended in every order. */
#define _GNU_SOURCE
#include <errno.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mix.h"

#define PMU "/sys/bus/event_source/devices/cs_etm/"
#define PAGE 4096UL
#define EVENTS_MAX 4
#define DATA_SIZE (9 * PAGE)

/* branch_broadcast, cycacc, contextid1, timestamp, retstack */
#define COMMON_TERMS (1UL << 8 | 1UL << 12 | 1UL << 14 | 1UL << 28 | 1UL << 29)

struct event {
	int fd;
	struct perf_event_mmap_page *page;
	void *aux;
	size_t aux_size;
};

static struct perf_event_attr any_attr(void)
{
	struct perf_event_attr attr = {
		.type = get_number(PMU "type"),
		.size = sizeof(attr),
		.config = pick(-1UL) & COMMON_TERMS,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_CPU | PERF_SAMPLE_TID,
		.sample_id_all = 1,
		.disabled = pick(4) != 0,
		.exclude_kernel = pick(4) != 0,
	};
	char path[PATH_SIZE];

	if (!pick(3) && pick_path(PMU "sinks/*", path))
		attr.config2 = get_number(path);
	return attr;
}

static bool map_rings(struct event *event, bool snapshot)
{
	event->page = mmap(NULL, DATA_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, event->fd, 0);
	if (event->page == MAP_FAILED)
		return false;
	event->aux_size = PAGE << pick(9);
	event->page->aux_offset = DATA_SIZE;
	event->page->aux_size = event->aux_size;
	event->aux = mmap(NULL, event->aux_size, PROT_READ | (snapshot ? 0 : PROT_WRITE),
			  MAP_SHARED, event->fd, DATA_SIZE);
	return event->aux != MAP_FAILED;
}

static bool open_event(struct event *event, struct perf_event_attr *attr, pid_t pid, int cpu,
		       bool snapshot)
{
	char filter[PATH_SIZE];

	*event = (struct event){ .page = MAP_FAILED, .aux = MAP_FAILED };
	event->fd = (int)syscall(SYS_perf_event_open, attr, pid, cpu, -1, 0);
	if (event->fd < 0 || !map_rings(event, snapshot))
		return false;
	if (pid >= 0 && !pick(4)) {
		/* Not /proc/self/exe: perf's core would resolve that against its own lock order. */
		snprintf(filter, sizeof(filter), pick(2) ? "filter %#lx/0x800@%s" : "start %#lx@%s",
			 4 * pick(2048), program_invocation_name);
		ioctl(event->fd, PERF_EVENT_IOC_SET_FILTER, filter);
	}
	return !ioctl(event->fd, PERF_EVENT_IOC_ENABLE, 0);
}

/* Returns whether any trace had arrived. */
static bool close_event(struct event *event)
{
	bool traced = false;

	if (pick(2))
		ioctl(event->fd, PERF_EVENT_IOC_DISABLE, 0);
	if (pick(2)) {
		close(event->fd);
		event->fd = -1;
	}
	if (event->aux != MAP_FAILED)
		munmap(event->aux, event->aux_size);
	if (event->page != MAP_FAILED) {
		traced = event->page->aux_head;
		munmap(event->page, DATA_SIZE);
	}
	close(event->fd);
	return traced;
}

static pid_t start_busy_child(void)
{
	pid_t pid = fork();

	while (!pid)
		run_a_while();
	return pid;
}

static void kill_child(pid_t pid)
{
	if (pid <= 0)
		return;
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
}

static bool session(struct perf_event_attr attr)
{
	enum { SELF, TWO_THREADS, INHERITED, ALL_CPUS, SHAPES } shape = pick(SHAPES);
	int count = shape == SELF ? 1 : shape == TWO_THREADS ? 2 : EVENTS_MAX, i;
	pid_t child = shape == TWO_THREADS ? start_busy_child() : 0;
	bool snapshot = !pick(4), opened = false, traced = false;
	struct event events[EVENTS_MAX];
	unsigned long rounds;

	attr.inherit = shape == INHERITED;
	for (i = 0; i < count; i++)
		opened |= open_event(&events[i], &attr, shape == ALL_CPUS ? -1 : i ? child : 0,
				     shape >= INHERITED ? i : -1, snapshot);
	if (opened && shape == INHERITED)
		child = start_busy_child();
	for (rounds = opened ? 1 + pick(4) : 0; rounds; rounds--) {
		struct event *event = &events[pick(count)];

		run_a_while();
		if (event->page != MAP_FAILED && !snapshot)
			event->page->aux_tail = pick(8) ? event->page->aux_head : pick(-1UL);
	}
	if (pick(2)) {
		kill_child(child);
		child = 0;
	}
	for (i = 0; i < count; i++)
		traced |= close_event(&events[i]);
	kill_child(child);
	return traced;
}

bool op_perf(void)
{
	return session(any_attr());
}

bool op_perf_garbage(void)
{
	struct perf_event_attr attr = any_attr();
	__u64 *words[] = { &attr.config, &attr.config1, &attr.config2, &attr.config3 };

	*words[pick(4)] ^= pick(2) ? 1ULL << pick(64) : pick(-1UL) & pick(-1UL);
	attr.exclude_user = !pick(8);
	session(attr);
	return true;
}

bool op_perf_killed(void)
{
	struct perf_event_attr attr = any_attr();
	struct event event;
	int ready[2];
	bool opened = false;
	pid_t pid;

	if (pipe(ready))
		return false;
	pid = fork();
	if (!pid) {
		opened = open_event(&event, &attr, 0, -1, false);
		if (write(ready[1], &opened, sizeof(opened)) < 0)
			_exit(1);
		for (;;)
			run_a_while();
	}
	close(ready[1]);
	if (read(ready[0], &opened, sizeof(opened)) > 0)
		run_a_while();
	kill_child(pid);
	close(ready[0]);
	return opened;
}
