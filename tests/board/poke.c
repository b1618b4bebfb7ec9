// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: poke BASE OFFSET[=VALUE]...
 *
 * Reads and prints, or writes, 32-bit registers through /dev/mem. All numbers
 * are hexadecimal.
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

int main(int argc, char **argv)
{
	uint32_t *registers;

	if (argc < 3)
		return 2;
	registers = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED,
			 open("/dev/mem", O_RDWR | O_SYNC), strtoll(argv[1], NULL, 16));
	if (registers == MAP_FAILED) {
		perror("/dev/mem");
		return 1;
	}
	for (int i = 2; i < argc; i++) {
		char *rest;
		uint32_t *reg = registers + strtoul(argv[i], &rest, 16) / 4;

		if (*rest == '=')
			__atomic_store_n(reg, strtoul(rest + 1, NULL, 16), __ATOMIC_RELAXED);
		else
			printf("%x\n", __atomic_load_n(reg, __ATOMIC_RELAXED));
	}
	return 0;
}
