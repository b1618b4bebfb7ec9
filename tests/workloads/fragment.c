// SPDX-License-Identifier: GPL-2.0-only
/*
 * Takes MIB of memory and gives back every other page, creates the file
 * "fragmented", and waits to be killed.
 *
 * usage: fragment MIB
 */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Neighbours in a new mapping are neighbours in memory. This many pages go together. */
#define PIECE (4 * 4096L)

int main(int argc, char **argv)
{
	long size = argc == 2 ? strtol(argv[1], NULL, 0) << 20 : 0, at;
	char *memory;

	memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (memory == MAP_FAILED || prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) ||
	    madvise(memory, size, MADV_POPULATE_WRITE))
		err(1, "cannot take the memory");
	for (at = 0; at < size; at += 2 * PIECE)
		if (madvise(memory + at, PIECE, MADV_DONTNEED))
			err(1, "madvise");
	if (creat("fragmented", 0644) < 0)
		err(1, "fragmented");
	pause();
	return 0;
}
