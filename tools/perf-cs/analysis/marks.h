/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts the PMU events that the trace marks, by instruction. */
#ifndef PERF_CS_MARKS_H
#define PERF_CS_MARKS_H

#include "decode/decode.h"
#include "util/index.h"

#define MAX_MARK_NAMES 8

struct marked {
	struct image *image;
	u64 address;
	u64 counts[MAX_MARK_NAMES];
};

/* All zeros is an empty one. */
struct marks {
	const char *names[MAX_MARK_NAMES];
	int name_count;
	DECLARE_VEC(struct marked) places;
	struct index index;
};

void marks_add(struct marks *marks, const struct unit *unit, const struct event *event);
/* Returns name_count if the trace has no such event. */
int marks_find(const struct marks *marks, const char *name);

#endif
