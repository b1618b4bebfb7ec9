// SPDX-License-Identifier: GPL-2.0-only
/* Runs a real-time core's program of --firmware to its end, and prints what it reported. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "service.h"

int main(int argc, char **argv)
{
	ServiceFirmware state = {};
	char *after_core = "?", *after_argument = "?";

	if (argc == 3) {
		state.core = strtoul(argv[1], &after_core, 0);
		state.argument = strtoul(argv[2], &after_argument, 0);
	}
	if (*after_core || *after_argument) {
		fputs("usage: vboard-firmware CORE ARGUMENT\n", stderr);
		return 2;
	}
	service(SERVICE_START_FIRMWARE, &state, sizeof(state));
	do {
		usleep(1000);
		service(SERVICE_READ_FIRMWARE, &state, sizeof(state));
	} while (state.running);
	for (unsigned int i = 0; i < state.count; i++)
		printf("%u%c", state.reports[i], i + 1 < state.count ? ' ' : '\n');
	return 0;
}
