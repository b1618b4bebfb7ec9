// SPDX-License-Identifier: GPL-2.0-only
#include <sys/utsname.h>
#include <zlib.h>

#include "live/live.h"

bool kernel_names_threads(void)
{
	struct utsname system;
	bool found = false;
	char line[256];
	gzFile config;

	uname(&system);
	snprintf(line, sizeof(line), "/boot/config-%s", system.release);
	config = gzopen("/proc/config.gz", "re") ?: gzopen(line, "re");
	while (config && !found && gzgets(config, line, sizeof(line)))
		found = starts_with(line, "CONFIG_PID_IN_CONTEXTIDR=y");
	gzclose(config);
	return found;
}
