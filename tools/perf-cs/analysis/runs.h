/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A sink that counts what compilers' profiles are made of: straight runs from
 * a branch's target to the next taken branch, and the taken branches.
 */
#ifndef PERF_CS_RUNS_H
#define PERF_CS_RUNS_H

#include "decode/decode.h"

/* Three blocks, as ranges. */
struct straight_run {
	u32 first, last;
	u32 target;	/* of the branch that ends it; 0 if the trace does not show one */
	u64 count;
};

struct runs {
	struct sink sink;
	DECLARE_VEC(struct straight_run) all;
};

/* There is one of these at a time. */
struct runs *runs_start(void);
void runs_finish(struct runs *runs);

#endif
