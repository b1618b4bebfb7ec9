// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sends a byte to a child and back N times, so that the parent is switched out
 * and in N times when both are on one CPU. Prints the nanoseconds of one trip.
 *
 * usage: pingpong N
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

int main(int argc, char **argv)
{
	int there[2], back[2];
	char byte = 0;
	long trips = argc == 2 ? strtol(argv[1], NULL, 0) : 0, start, n;

	if (trips < 1 || pipe(there) || pipe(back))
		errx(2, "usage: pingpong N");
	if (!fork()) {
		close(there[1]);
		while (read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1)
			;
		_exit(0);
	}
	start = now();
	for (n = 0; n < trips; n++)
		if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
			err(1, "pipe");
	printf("%ld\n", (now() - start) / trips);
	return 0;
}
