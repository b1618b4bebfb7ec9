/* SPDX-License-Identifier: GPL-2.0-only */
/* Exact counts of calls and instructions: for each caller and callee, or for each whole stack. */
#ifndef PERF_CS_PROFILE_H
#define PERF_CS_PROFILE_H

#include "analysis/stack.h"

/* A function in a context: its caller in a graph, its whole stack in a tree. */
struct node {
	struct function *function;
	u64 calls, self;
	u64 total;		/* with callees; in a graph, recursion counts once */
	u32 parent;		/* a node, or 0; in a graph, any node of the calling function */
	u32 function_number;	/* dense, from 1 */
};

struct profile {
	struct stack_watcher watcher;
	DECLARE_VEC(struct node) nodes;	/* the first is the root, with no function; parents come first */
	u32 functions;
	u64 instructions;
	bool pruned;		/* some stacks are counted in their ancestors, to save memory */
};

/* There is one profile at a time. With a max_depth it is a tree, and with 0 a graph. */
struct profile *profile_start(u64 max_depth);
/* Returns 0 for a function that was never on a stack. */
u32 profile_function_number(const struct function *function);
void profile_finish(struct profile *profile);

/* write/flame.c and write/pprof.c, for a tree. */
void write_folded(const struct profile *profile, FILE *out);
void write_flame_graph(const struct profile *profile, const char *title, FILE *out);
void write_pprof(const struct profile *profile, FILE *out);

#endif
