// SPDX-License-Identifier: GPL-2.0-only
/* Telling the user why something failed. */
#include <linux/property.h>
#include <linux/ratelimit.h>
#include <linux/sched.h>

#include "core.h"

#define LINE_MAX_BYTES 384

static DEFINE_SPINLOCK(last_lock);
static char last_line[LINE_MAX_BYTES];
static unsigned long last_time, nr_lines;
static DEFINE_RATELIMIT_STATE(log_limit, 5 * HZ, 50);

static struct cs_listener *listening;
static struct task_struct *listened_to;

/* Until it is called with NULL, this task's failures go to @listener and nowhere else. */
void cs_listen(struct cs_listener *listener)
{
	lockdep_assert_held(&cs_mutex);
	listening = listener;
	WRITE_ONCE(listened_to, listener ? current : NULL);
}

int cs_fail(const struct cs_device *cs, int error, const char *fmt, ...)
{
	char line[LINE_MAX_BYTES];
	unsigned long flags;
	va_list args;
	bool repeat;
	int length = 0;

	if (cs && dev_name(&cs->dev))
		length = scnprintf(line, sizeof(line), "%s: ", dev_name(&cs->dev));
	else if (cs)
		length = scnprintf(line, sizeof(line), "%pfw: ", dev_fwnode(cs->dev.parent));
	va_start(args, fmt);
	vsnprintf(line + length, sizeof(line) - length, fmt, args);
	va_end(args);

	if (in_task() && READ_ONCE(listened_to) == current) {
		listening->length += scnprintf(listening->lines + listening->length,
					       sizeof(listening->lines) - listening->length,
					       "%s\n", line);
		return error;
	}

	/* perf tries a refused event again and again, with fewer features each time. */
	spin_lock_irqsave(&last_lock, flags);
	repeat = !strcmp(line, last_line) && time_before(jiffies, last_time + HZ / 10);
	strscpy(last_line, line, sizeof(last_line));
	last_time = jiffies;
	WRITE_ONCE(nr_lines, nr_lines + 1);
	spin_unlock_irqrestore(&last_lock, flags);

	if (!repeat && __ratelimit(&log_limit))
		pr_err("%s\n", line);
	return error;
}
EXPORT_SYMBOL_GPL(cs_fail);

/* For users who may not read the kernel's log. */
static ssize_t last_error_show(CS_BUS_CONST struct bus_type *bus, char *buf)
{
	ssize_t length;

	spin_lock_irq(&last_lock);
	length = sysfs_emit(buf, "%s\n", last_line);
	spin_unlock_irq(&last_lock);
	return length;
}

struct bus_attribute bus_attr_last_error = __ATTR_RO(last_error);

/* Tells a new line from an old one that reads the same. */
static ssize_t error_count_show(CS_BUS_CONST struct bus_type *bus, char *buf)
{
	return sysfs_emit(buf, "%lu\n", READ_ONCE(nr_lines));
}

struct bus_attribute bus_attr_error_count = __ATTR_RO(error_count);

static void describe(const struct cs_route *route, char *text, size_t size)
{
	size_t length = 0;
	unsigned int i;

	for (i = 0; i < route->nr_hops; i++) {
		const struct cs_hop *hop = &route->hops[i];

		length += scnprintf(text + length, size - length, "%s%s", i ? " > " : "",
				    dev_name(&hop->cs->dev));
		if (hop->cs->nr_in > 1)
			length += scnprintf(text + length, size - length, " (input %td)",
					    hop->in - hop->cs->in);
	}
}

/* At the end of a capture that used @route. @silent: a source ran, and nothing came. */
void cs_report_outcome(const struct cs_route *route, int sink_error, bool silent)
{
	const char *cause, *fix;
	char path[224];

	if (sink_error == -EIO) {
		cause = "bus error while storing trace";
		fix = "check the sink's iommus and dma-ranges";
	} else if (sink_error) {
		cause = "a flush never ended";
		fix = "check that each device on the path is clocked";
	} else if (silent) {
		cause = "no trace arrived";
		fix = "check these ports in the device tree";
	} else {
		return;
	}
	describe(route, path, sizeof(path));
	cs_fail(cs_route_sink(route), 0, "%s on the path %s; %s, or run perf-cs doctor", cause, path, fix);
}
