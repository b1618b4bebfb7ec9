// SPDX-License-Identifier: GPL-2.0-only
/* Looking things up in the kernel's log. */
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "bringup/doctor.h"

#define MAX_RECORD	8192
/* A driver that limits its rate may have logged a fault only this much earlier. */
#define RECENT_US	6000000

static u64 last_old_record;

/* A record is "PRIORITY,NUMBER,MICROSECONDS,FLAGS;TEXT". */
static u64 field_of(const char *record, int index)
{
	while (index-- && strchr(record, ','))
		record = strchr(record, ',') + 1;
	return strtoull(record, NULL, 10);
}

/* The log's clock drifts from ours, so a record's number is the better witness. */
static bool is_recent(const char *record)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return field_of(record, 1) > last_old_record ||
	       field_of(record, 2) + RECENT_US > now.tv_sec * 1000000ULL + now.tv_nsec / 1000;
}

static char *scan(const char *text, bool recent, u64 *last_record)
{
	int fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char record[MAX_RECORD], *latest = NULL;
	ssize_t size;

	if (fd < 0)
		return NULL;
	/* EPIPE says that older records were overwritten. */
	while ((size = read(fd, record, sizeof(record) - 1)) > 0 || (size && errno == EPIPE)) {
		char *rest;

		record[MAX(size, 0)] = 0;
		*last_record = field_of(record, 1);
		rest = text ? strstr(record, text) : NULL;
		if (!rest || (recent && !is_recent(record)))
			continue;
		rest += strlen(text);
		free(latest);
		latest = printable(rest, strcspn(rest, "\n"));
	}
	close(fd);
	return latest;
}

void log_begin(void)
{
	free(scan(NULL, false, &last_old_record));
}

char *logged_after(const char *text, bool recent)
{
	u64 last_record;

	return scan(text, recent, &last_record);
}
