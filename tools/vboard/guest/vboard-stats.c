// SPDX-License-Identifier: GPL-2.0-only
/* Prints the board's counters. With --reset, it then sets them to zero. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "service.h"

int main(int argc, char **argv)
{
	bool reset = argc == 2 && !strcmp(argv[1], "--reset");

	if (argc > 1 && !reset) {
		fputs("usage: vboard-stats [--reset]\n", stderr);
		return 2;
	}
	if (fputs(service_counters(), stdout) == EOF || fflush(stdout)) {
		perror("vboard-stats");
		return 1;
	}
	if (reset) {
		service_map_modules();
		service(SERVICE_RESET_COUNTERS, NULL, 0);
	}
	return 0;
}
