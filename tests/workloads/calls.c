// SPDX-License-Identifier: GPL-2.0-only
/*
 * A workload that knows what it did. Each worker calls work() N times from the
 * instruction call_site, and prints its thread ID and N.
 *
 * usage: calls [-t THREADS] [-f FORKS] [-msKzopkLRS] [-w FILE] [-l LIBRARY] N
 *   -t, -f  more workers, beside the first; worker i makes N + i calls
 *   -m      move to the next CPU after each round
 *   -s, -K  make 500 or 20000 system calls in each round of 1000 calls
 *   -z      sleep after each round
 *   -o      make an ordinary 0.8 bits of trace an instruction, and not 2.8
 *   -p      keep worker i on CPU i
 *   -k      stop the parent for the second quarter of the calls
 *   -L      stop the parent for the first quarter, then give it time to catch up
 *   -R      signal the parent for a snapshot after each of the first three quarters
 *   -w      make the workers, then wait until FILE exists
 *   -S      afterwards call last_act(), signal the parent for a snapshot and linger
 *   -l      afterwards load LIBRARY and have it make N calls of its own
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

#define ROUND 1000
#define WORKERS_MAX 16

static int syscalls;
static bool migrate, doze, ordinary, pin, stop_parent, delay_parent, signal_parent;
static const char *gate;
static long count;

/* strtol() would need a newer C library than the guest of Linux 6.1 has. */
static long number(const char *text)
{
	return (long)strtod(text, NULL);
}

static void move_to(long cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu % sysconf(_SC_NPROCESSORS_ONLN), &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "sched_setaffinity");
}

static void run_straight(long instructions)
{
	for (; instructions > 0; instructions -= 250)
		__asm__ volatile(".rept 250; nop; .endr");
}

static void after_round(long round)
{
	long quarter = count / ROUND / 4;

	if (!quarter || !round || round % quarter)
		return;
	if (signal_parent && round <= 3 * quarter)
		kill(getppid(), SIGUSR2);
	if (stop_parent && round <= 2 * quarter)
		kill(getppid(), round == quarter ? SIGSTOP : SIGCONT);
	if (delay_parent && round == quarter) {
		kill(getppid(), SIGCONT);
		run_straight(20000000);
	}
}

static void *worker(void *arg)
{
	long index = (long)arg, left = count + index, round;
	int i;

	if (pin)
		move_to(index);
	while (gate && access(gate, F_OK))
		usleep(1000);
	for (round = 0; left > 0; left -= ROUND, round++) {
		make_calls(left < ROUND ? left : ROUND);
		for (i = 0; i < syscalls; i++)
			getppid();
		if (ordinary)
			run_straight(350000);
		if (migrate)
			move_to(index + round);
		if (doze)
			usleep(50);
		if (!index)
			after_round(round);
	}
	dprintf(STDOUT_FILENO, "%d %ld\n", gettid(), count + index);
	return NULL;
}

__attribute__((noipa)) void last_act(void)
{
	__asm__ volatile("");
}

static void use_library(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);
	void (*function)(long n) = library ? dlsym(library, "make_calls") : NULL;

	if (!function)
		errx(1, "%s", dlerror());
	function(count);
}

int main(int argc, char **argv)
{
	long threads = 0, forks = 0, i;
	pthread_t ids[WORKERS_MAX];
	const char *library = NULL;
	bool snapshot = false;
	int option;

	while ((option = getopt(argc, argv, "t:f:msKzopkLRw:Sl:")) != -1) {
		threads = option == 't' ? number(optarg) : threads;
		forks = option == 'f' ? number(optarg) : forks;
		gate = option == 'w' ? optarg : gate;
		library = option == 'l' ? optarg : library;
		migrate |= option == 'm';
		syscalls += option == 's' ? 500 : option == 'K' ? 20000 : 0;
		doze |= option == 'z';
		ordinary |= option == 'o';
		pin |= option == 'p';
		stop_parent |= option == 'k';
		delay_parent |= option == 'L';
		signal_parent |= option == 'R';
		snapshot |= option == 'S';
		if (option == '?')
			return 2;
	}
	if (optind != argc - 1 || threads > WORKERS_MAX)
		errx(2, "the usage is at the top of calls.c");
	count = number(argv[optind]);
	if (delay_parent)
		kill(getppid(), SIGSTOP);

	for (i = 0; i < forks; i++) {
		if (!fork()) {
			worker((void *)(1 + threads + i));
			_exit(0);
		}
	}
	for (i = 0; i < threads; i++)
		if (pthread_create(&ids[i], NULL, worker, (void *)(1 + i)))
			errx(1, "pthread_create");
	worker(NULL);
	for (i = 0; i < threads; i++)
		pthread_join(ids[i], NULL);
	while (wait(NULL) > 0)
		;

	if (library)
		use_library(library);
	if (snapshot) {
		last_act();
		kill(getppid(), SIGUSR2);
		usleep(300000);
	}
	return 0;
}
