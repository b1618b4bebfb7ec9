/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * OpenCSD 1.5 reads through a wild pointer when damaged trace commits an
 * exception or a Q element before its address. A guard turns that fault into
 * an answer, so that the rest of the trace is still decoded.
 */
#ifndef PERF_CS_GUARD_H
#define PERF_CS_GUARD_H

#include "util/util.h"

/* Returns false if the function faulted. What it was working on must then be abandoned. */
bool guarded(void (*function)(void *argument), void *argument);
/* A fault in our own callbacks is our own bug, and stays fatal. */
void guard_suspend(bool suspended);

#endif
