// SPDX-License-Identifier: GPL-2.0-only
/*
 * Functions that cause known PMU events, each of its own kind.
 *
 * usage: misses ROUNDS SYSTEM_CALLS [NAPS]
 */
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LINE	64
#define LINES	65536	/* 4 MiB, more than any cache on the board */

#define SEPARATE __attribute__((noipa))

static _Alignas(4096) char memory[LINES][LINE];

static void load(const char *address)
{
	asm volatile("ldrb wzr, [%0]" : : "r"(address));
}

/* Takes the page faults, so that the others take none. */
static SEPARATE void prepare(void)
{
	for (int line = 0; line < LINES; line += 4096 / LINE)
		memory[line][0] = 1;
}

static SEPARATE void hostile(long rounds)
{
	while (rounds--)
		for (int line = 0; line < LINES; line++)
			load(memory[line]);
}

static SEPARATE void friendly(long rounds)
{
	while (rounds--)
		for (int line = 0; line < LINES; line++)
			load(memory[line % 8]);
}

static SEPARATE void traps(long calls)
{
	while (calls--)
		asm volatile("mov x8, %0\n\tsvc #0" : : "i"(SYS_getppid) : "x0", "x8");
}

int main(int argc, char **argv)
{
	long naps = argc > 3 ? atol(argv[3]) : 0;

	if (argc < 3)
		return 2;
	prepare();
	hostile(atol(argv[1]));
	friendly(atol(argv[1]));
	do {
		traps(atol(argv[2]));
	} while (naps-- && !usleep(20000));
	return 0;
}
