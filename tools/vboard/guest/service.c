// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "service.h"

#define MAX_MODULES 128

void service(unsigned int operation, const void *data, size_t size)
{
	ServiceRequest request = { operation, (uintptr_t)data, size };

#ifdef __aarch64__
	__asm__ volatile(SERVICE_WRITE_A64 : : "r"(&request) : "memory");
#else
	__asm__ volatile(SERVICE_WRITE_A32 : : "r"(&request) : "memory");
#endif
}

const char *service_counters(void)
{
	static char json[4096];

	/* The board cannot fault pages in. */
	memset(json, ' ', sizeof(json));
	service(SERVICE_READ_COUNTERS, json, sizeof(json));
	return json;
}

static void read_boot_list(char *list, size_t size)
{
	FILE *file = fopen(BOOT_MODULES, "re");

	list[0] = '\0';
	if (file) {
		list[fread(list, 1, size - 1, file)] = '\0';
		fclose(file);
	}
	for (char *dash = list; (dash = strchr(dash, '-'));)
		*dash = '_';
}

void service_map_modules(void)
{
	ServiceModule modules[MAX_MODULES];
	char boot[4096], line[1024], name[80];
	FILE *file = fopen("/proc/modules", "re");
	size_t count = 0;

	if (!file)
		return;
	read_boot_list(boot, sizeof(boot));
	while (count < MAX_MODULES && fgets(line, sizeof(line), file)) {
		const char *size = strchr(line, ' '), *start = strstr(line, " 0x");

		if (!size || !start)
			continue;
		snprintf(name, sizeof(name), "/%.*s.ko", (int)(size - line), line);
		modules[count++] = (ServiceModule) {
			.start = strtoull(start, NULL, 16),
			.size = strtoull(size, NULL, 10),
			.counted = !strstr(boot, name),
		};
	}
	fclose(file);
	service(SERVICE_MAP_MODULES, modules, count * sizeof(*modules));
}
