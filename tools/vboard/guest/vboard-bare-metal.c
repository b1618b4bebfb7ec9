// SPDX-License-Identifier: GPL-2.0-only
/* Gives the core of --bare-metal a command, and waits until it is done. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "service.h"

/* In the order of bare-metal.S. A core that is off starts on any command. */
static const char *const commands[] = { "work", "advance", "count", "off" };

static void wait_until_idle(void)
{
	uint64_t idle = 0;

	for (;;) {
		service(SERVICE_BARE_METAL_IDLE, &idle, sizeof(idle));
		if (idle)
			return;
		usleep(1000);
	}
}

int main(int argc, char **argv)
{
	uint64_t words[2] = { 0, 0 };
	char *rest = "";

	if (argc == 3)
		words[1] = strtoull(argv[2], &rest, 0);
	for (; (argc == 2 || argc == 3) && !*rest &&
	       words[0] < sizeof(commands) / sizeof(*commands); words[0]++) {
		if (strcmp(argv[1], commands[words[0]]))
			continue;
		wait_until_idle();
		service(SERVICE_RING_DOORBELL, words, sizeof(words));
		wait_until_idle();
		return 0;
	}
	fputs("usage: vboard-bare-metal work ROUNDS | advance N | count EVENT | off\n", stderr);
	return 2;
}
