// SPDX-License-Identifier: GPL-2.0-only
/* Looking things up in the kernel's log. */
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "bringup/doctor.h"

#define MAX_RECORD 8192

/* A record is "PRIORITY,NUMBER,MICROSECONDS,FLAGS;TEXT". */
static u64 time_of(const char *record)
{
	const char *field = strchr(record, ',');

	field = field ? strchr(field + 1, ',') : NULL;
	return field ? strtoull(field + 1, NULL, 10) : 0;
}

char *logged_after(const char *text, u64 max_age_us)
{
	int fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char record[MAX_RECORD], *latest = NULL;
	struct timespec now;
	ssize_t size;
	u64 now_us;

	if (fd < 0)
		return NULL;
	clock_gettime(CLOCK_MONOTONIC, &now);
	now_us = now.tv_sec * 1000000ULL + now.tv_nsec / 1000;
	/* EPIPE says that older records were overwritten. */
	while ((size = read(fd, record, sizeof(record) - 1)) > 0 || (size && errno == EPIPE)) {
		char *rest;

		record[MAX(size, 0)] = 0;
		rest = strstr(record, text);
		if (!rest || now_us - MIN(time_of(record), now_us) > max_age_us)
			continue;
		rest += strlen(text);
		free(latest);
		latest = printable(rest, strcspn(rest, "\n"));
	}
	close(fd);
	return latest;
}
