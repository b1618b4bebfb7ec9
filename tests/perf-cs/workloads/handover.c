// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: handover [LIBRARY TIMES]...   Prints where each one was loaded.
 *
 * One thread loads each library, and another runs it on another CPU.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>

static void (*run)(int count);
static int times;
static sem_t loaded, finished;

static void pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	sched_setaffinity(0, sizeof(set), &set);
}

static void *worker(void *unused)
{
	pin(1);
	while (!sem_wait(&loaded) && times) {
		run(times);
		sem_post(&finished);
	}
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	sem_init(&loaded, 0, 0);
	sem_init(&finished, 0, 0);
	pthread_create(&thread, NULL, worker, NULL);
	pin(0);
	for (int i = 1; i + 1 < argc; i += 2) {
		void *library = dlopen(argv[i], RTLD_NOW);

		run = dlsym(library, "run");
		times = (int)strtol(argv[i + 1], NULL, 10);
		sem_post(&loaded);
		sem_wait(&finished);
		printf("%p\n", run);
		dlclose(library);
	}
	times = 0;
	sem_post(&loaded);
	return pthread_join(thread, NULL);
}
