// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: workload ROUNDS [THREADS]
 *
 * Each thread calls outer() ROUNDS times. Each round takes a pseudo-random way
 * through indirect calls, deep recursion and system calls. The program prints
 * how often it called each function. A lone thread runs ahead of all others.
 */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define TRACED __attribute__((noipa))
#define MAX_THREADS 8

struct calls {
	unsigned long outer, left, right, descend, trap;
};

static unsigned long rounds;

static TRACED void left(struct calls *calls)
{
	calls->left++;
}

static TRACED void right(struct calls *calls)
{
	calls->right++;
}

static TRACED void descend(struct calls *calls, unsigned int depth)
{
	if (depth)
		descend(calls, depth - 1);
	calls->descend++;
}

static TRACED void trap(struct calls *calls)
{
	syscall(SYS_getppid);
	calls->trap++;
}

static TRACED void outer(struct calls *calls, unsigned int random)
{
	static void (*const sides[])(struct calls *) = { left, right };

	sides[random & 1](calls);
	if (!(random & 0x1e))
		descend(calls, random >> 5 & 31);
	if (!(random & 0xfc00))
		trap(calls);
	calls->outer++;
}

static TRACED void *walk(void *calls)
{
	unsigned int state = 1;

	for (unsigned long i = 0; i < rounds; i++) {
		state = state * 1103515245 + 12345;
		outer(calls, state >> 16);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	struct calls calls[MAX_THREADS] = { };
	pthread_t threads[MAX_THREADS];
	long count = argc > 2 ? atol(argv[2]) : 1;

	if (argc < 2 || count < 1 || count > MAX_THREADS)
		return 2;
	rounds = atol(argv[1]);
	if (count == 1 && sched_setscheduler(0, SCHED_FIFO, &(struct sched_param) { 1 }))
		return 1;
	for (long i = 1; i < count; i++)
		if (pthread_create(&threads[i], NULL, walk, &calls[i]))
			return 1;
	walk(calls);
	for (long i = 1; i < count; i++)
		pthread_join(threads[i], NULL);
	printf("descend %lu\nleft %lu\nouter %lu\nright %lu\ntrap %lu\n", count * calls->descend,
	       count * calls->left, count * calls->outer, count * calls->right,
	       count * calls->trap);
	return 0;
}
