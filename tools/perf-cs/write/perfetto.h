/* SPDX-License-Identifier: GPL-2.0-only */
/* Perfetto's trace format: slices and instants on a track for each thread. It streams. */
#ifndef PERF_CS_PERFETTO_H
#define PERF_CS_PERFETTO_H

#include "decode/decode.h"

void perfetto_start(FILE *out);
/* Call this once for a task, before its events. */
void perfetto_track(const struct task *task);
void perfetto_begin(const struct task *task, u64 time, struct function *function);
void perfetto_end(const struct task *task, u64 time);
void perfetto_instant(const struct task *task, u64 time, const char *name);
/* Returns the size of the file. */
u64 perfetto_finish(void);

#endif
