// SPDX-License-Identifier: GPL-2.0-only
#include <sys/mman.h>

#include "util/util.h"

#define SPARSE_HEAD BIT(19)

void *vec_grow(void *at, size_t *room, size_t wanted, size_t size)
{
	*room = MAX(wanted, *room * 2 + 4);
	return xrealloc(at, *room * size);
}

void *sparse_alloc(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (memory == MAP_FAILED)
		die("cannot reserve %s of address space: %m; raise 'ulimit -v'", in_bytes(size));
	madvise(memory, size, MADV_NOHUGEPAGE);
	/* A page that is read before it is written faults twice, and then interrupts each thread. */
	madvise(memory, MIN(size, SPARSE_HEAD), MADV_POPULATE_WRITE);
	return memory;
}
