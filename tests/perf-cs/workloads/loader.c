// SPDX-License-Identifier: GPL-2.0-only
/* usage: loader [LIBRARY TIMES]...   Prints where each one was loaded. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	for (int i = 1; i + 1 < argc; i += 2) {
		void *library = dlopen(argv[i], RTLD_NOW);
		void (*run)(int times) = dlsym(library, "run");

		run((int)strtol(argv[i + 1], NULL, 10));
		printf("%p\n", run);
		dlclose(library);
	}
	return 0;
}
