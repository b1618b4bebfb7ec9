/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MIX_H
#define MIX_H

#include <stdbool.h>
#include <stddef.h>

#define DEVICES "/sys/bus/coresight/devices/"
#define PATH_SIZE 512

/* mix.c */
unsigned long pick(unsigned long below);
bool pick_path(const char *pattern, char path[PATH_SIZE]);
bool put(const char *path, const char *value);
unsigned long get_number(const char *path);
void run_a_while(void);

/* Each operation returns whether it got as far as it meant to. */
bool op_perf(void);
bool op_perf_killed(void);
bool op_perf_garbage(void);

#endif
