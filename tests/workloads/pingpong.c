// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sends a byte to a child and back N times, so that the parent is switched out
 * and in N times when both are on one CPU.
 *
 * usage: pingpong N
 */
#include <err.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	int there[2], back[2];
	char byte = 0;
	long n;

	if (argc != 2 || pipe(there) || pipe(back))
		errx(2, "usage: pingpong N");
	if (!fork()) {
		close(there[1]);
		while (read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1)
			;
		_exit(0);
	}
	for (n = strtol(argv[1], NULL, 0); n > 0; n--)
		if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
			err(1, "pipe");
	return 0;
}
