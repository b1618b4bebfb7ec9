// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/marks.h"

int marks_find(const struct marks *marks, const char *name)
{
	int column = 0;

	while (column < marks->name_count && strcasecmp(marks->names[column], name) != 0)
		column++;
	return column;
}

static int column_of(struct marks *marks, const char *name)
{
	int column = marks_find(marks, name);

	if (column == MAX_MARK_NAMES)
		die("the recordings mark more than %d different events: report on fewer at a time",
		    MAX_MARK_NAMES);
	if (column == marks->name_count)
		marks->names[marks->name_count++] = name;
	return column;
}

void marks_add(struct marks *marks, const struct unit *unit, const struct event *event)
{
	u64 key = (uintptr_t)event->image ^ (event->address & ~0xffffffffULL);
	u32 number = index_find(&marks->index, key, event->address);

	if (!number) {
		number = index_add(&marks->index, key, event->address);
		*vec_add(&marks->places) = (struct marked){ event->image, event->address };
	}
	marks->places.at[number - 1].counts[column_of(marks, unit->marks[event->number].name)] +=
		event->value;
}
