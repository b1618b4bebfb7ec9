// SPDX-License-Identifier: GPL-2.0-only
/* A driver can return only a number, so it logs its reason. */
#include <fcntl.h>
#include <syslog.h>
#include <unistd.h>

#include "live/live.h"

#define MAX_LINES 8

#define BUS "/sys/bus/coresight"

static int log_fd = -1;
static char *error_count;

void kernel_log_mark(void)
{
	error_count = read_text(BUS "/error_count");
	log_fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (log_fd >= 0)
		lseek(log_fd, 0, SEEK_END);
}

/* The log may be closed to this user, or have dropped a line that came too often. */
static bool show_last_error(void)
{
	char *count = read_text(BUS "/error_count"), *text = read_text(BUS "/last_error");
	bool fresh = error_count && count && text && strcmp(count, error_count) != 0;

	if (fresh)
		note("perf-cs: the driver says: %s", text);
	free(count);
	free(text);
	return fresh;
}

bool kernel_log_show(void)
{
	char record[8192];
	int shown = 0;

	while (log_fd >= 0 && shown < MAX_LINES) {
		ssize_t size = read(log_fd, record, sizeof(record) - 1);
		char *text;

		/* EPIPE says that older records were overwritten. */
		if (size < 0 && errno == EPIPE)
			continue;
		if (size <= 0)
			break;
		record[size] = 0;
		record[strcspn(record, "\n")] = 0;
		text = strchr(record, ';');
		if (text && LOG_PRI(strtoul(record, NULL, 10)) != LOG_DEBUG &&
		    (strstr(text, "cstrace") || strstr(text, "coresight") || strstr(text, "cs_etm"))) {
			note("perf-cs: the driver says: %s", text + 1);
			shown++;
		}
	}
	return shown || show_last_error();
}
