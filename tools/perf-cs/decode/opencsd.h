/* SPDX-License-Identifier: GPL-2.0-only */
/* OpenCSD's full decoder, for one unit: all that the fast path leaves. */
#ifndef PERF_CS_OPENCSD_H
#define PERF_CS_OPENCSD_H

#include "decode/flow.h"

struct opencsd;

/* It uses the caller's locator. Returns NULL, with a warning, if OpenCSD refuses the unit. */
struct opencsd *opencsd_new(const struct unit *unit, struct locator *locator);
void opencsd_feed(struct opencsd *decoder, const u8 *bytes, size_t size, struct flow *flow);
/* Ends the trace so far. What follows must start with a sync, and its loss is no news. */
void opencsd_finish(struct opencsd *decoder, struct flow *flow);
void opencsd_free(struct opencsd *decoder);

#endif
