// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs perf-cs, built as a library, many times in one process. Between runs its
 * variables get their first values back and its files are closed. Its memory is
 * left until AFL++ starts a new process.
 */
#define _GNU_SOURCE
#include <link.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness.h"

#define RUNS_IN_A_PROCESS	200
/* AFL++ has its own files from here up. */
#define LAST_FD			190
#define segment_t		ElfW(Phdr)

static jmp_buf ended;
static char *variables, *first_values;
static size_t size;

void perf_cs_exit(int status)
{
	longjmp(ended, 1);
}

/* The library is linked with no read-only relocations, so it has one writable segment. */
static int find_variables(struct dl_phdr_info *library, size_t info_size, void *unused)
{
	for (int i = 0; strstr(library->dlpi_name, "libperf-cs") && i < library->dlpi_phnum; i++) {
		const segment_t *segment = &library->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W)) {
			variables = (char *)library->dlpi_addr + segment->p_vaddr;
			size = segment->p_memsz;
		}
	}
	return 0;
}

/* memcpy() would stop at the red zones between the variables. */
__attribute__((__no_sanitize__("address"), __no_builtin__("memcpy")))
static void copy(char *to, const char *from)
{
	for (size_t i = 0; i < size; i++)
		to[i] = from[i];
}

int main(int argc, char **argv)
{
	dl_iterate_phdr(find_variables, NULL);
	first_values = malloc(size);
	if (!variables || !first_values)
		abort();
	copy(first_values, variables);
	__AFL_INIT();
	while (__AFL_LOOP(RUNS_IN_A_PROCESS)) {
		optind = 0;
		if (!setjmp(ended))
			perf_cs_main(argc, argv);
		copy(variables, first_values);
		close_range(STDERR_FILENO + 1, LAST_FD, 0);
	}
	return 0;
}
