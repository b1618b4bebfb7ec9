// SPDX-License-Identifier: GPL-2.0-only
/* The sysfs files that pick PMU events: a list of NAME, NUMBER or input=NUMBER, each with /N. */
#include <linux/slab.h>

#include "etm4.h"

#define RAW_PREFIX "input="

static int emit_event(char *buf, int length, unsigned int number)
{
	if (cs_event_name(number))
		return sysfs_emit_at(buf, length, "%s", cs_event_name(number));
	return sysfs_emit_at(buf, length, "%#x", number);
}

static ssize_t show_available(struct etm4 *etm, const struct etm4_file *file, char *buf)
{
	unsigned int number;
	int length = 0;

	for (number = 0; number <= U8_MAX; number++) {
		if (etm4_can_mark(etm, number)) {
			length += emit_event(buf, length, number);
			length += sysfs_emit_at(buf, length, "\n");
		}
	}
	return length;
}

static ssize_t show_marks(struct etm4 *etm, const struct etm4_file *file, char *buf)
{
	unsigned int i;
	int length = 0;

	for (i = 0; i < etm->settings.nr_marks; i++) {
		const struct cs_mark *mark = &etm->settings.marks[i];

		if (i)
			length += sysfs_emit_at(buf, length, " ");
		if (mark->raw)
			length += sysfs_emit_at(buf, length, RAW_PREFIX "%u", mark->number);
		else
			length += emit_event(buf, length, mark->number);
		if (mark->period > 1)
			length += sysfs_emit_at(buf, length, "/%u", mark->period);
	}
	return length + sysfs_emit_at(buf, length, "\n");
}

static int parse_event(const char *text, struct cs_mark *mark)
{
	mark->raw = !strncasecmp(text, RAW_PREFIX, strlen(RAW_PREFIX));
	if (mark->raw)
		return kstrtou16(text + strlen(RAW_PREFIX), 0, &mark->number);
	for (mark->number = 0; mark->number <= U8_MAX; mark->number++)
		if (cs_event_name(mark->number) && !strcasecmp(text, cs_event_name(mark->number)))
			return 0;
	return kstrtou16(text, 0, &mark->number);
}

/* Returns how many there are. */
static int parse_marks(struct etm4 *etm, char *text, struct cs_mark *marks)
{
	unsigned int count = 0;
	char *period;

	while ((period = strsep(&text, ", \t\r\n"))) {
		char *event = strsep(&period, "/");
		struct cs_mark mark = { .period = 1 };

		if (!*event && !period)
			continue;
		if (parse_event(event, &mark))
			return cs_fail(&etm->cs, -EINVAL,
				       "\"%.32s\" is no PMU event; pick one from pmu_events_available",
				       event);
		if (period && (kstrtou16(period, 0, &mark.period) || !mark.period))
			return cs_fail(&etm->cs, -EINVAL, "that is no period; write EVENT/1 to EVENT/%u",
				       U16_MAX);
		if (count == CS_MAX_MARKS)
			return cs_fail(&etm->cs, -EINVAL,
				       "a trace can mark %u PMU events; write no more", CS_MAX_MARKS);
		marks[count++] = mark;
	}
	return count;
}

static int store_marks(struct etm4 *etm, const struct etm4_file *file, const char *buf)
{
	struct cs_mark marks[CS_MAX_MARKS] = {};
	char *text = kstrdup(buf, GFP_KERNEL);
	int count;

	if (!text)
		return -ENOMEM;
	count = parse_marks(etm, text, marks);
	kfree(text);
	if (count < 0 || etm4_check_marks(etm, marks, count))
		return -EINVAL;
	memcpy(etm->settings.marks, marks, sizeof(marks));
	etm->settings.nr_marks = count;
	return 0;
}

static struct attribute *events_attrs[] = {
	ETM4_FILE(pmu_events, 0644, show_marks, store_marks),
	ETM4_FILE(pmu_events_available, 0444, .show = show_available),
	NULL
};

const struct attribute_group etm4_events_group = { .attrs = events_attrs };
