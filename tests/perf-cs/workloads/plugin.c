// SPDX-License-Identifier: GPL-2.0-only
/*
 * Built once for each NAME, so that the builds differ in nothing but a name:
 * as a library, or with PROGRAM as a program that runs its arguments next.
 */
#include <stdlib.h>
#include <unistd.h>

void NAME(void)
{
}

void run(int times)
{
	while (times--)
		NAME();
}

#ifdef PROGRAM
int main(int argc, char **argv)
{
	run((int)strtol(argv[1], NULL, 10));
	return argc > 2 ? execv(argv[2], argv + 2) : 0;
}
#endif
