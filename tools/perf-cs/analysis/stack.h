/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Call stacks, a sink that turns ranges into the entries and exits of
 * functions. A tail call nests inside its caller; a PLT stub gives way to its
 * target; a signal or exception handler nests inside what it interrupted.
 */
#ifndef PERF_CS_STACK_H
#define PERF_CS_STACK_H

#include "decode/decode.h"

enum frame_kind {
	FRAME_CALL,
	FRAME_TAIL,	/* returns for the frame below it too */
	FRAME_OPEN,	/* nothing says where it returns to */
};

struct frame {
	struct function *function;
	u64 return_to;
	u64 entered;		/* the stack's instructions at the time */
	u64 in_callees;
	u32 user;		/* these two belong to the watcher */
	bool user_flag;
	u8 kind;
	bool binding;		/* it is the loader's, and will pass a call on */
};

struct stack {
	struct task *task;
	DECLARE_VEC(struct frame) frames;
	u64 instructions;
	void *user;		/* belongs to the watcher */

	const struct cursor *cursor;	/* while ranges are being delivered */
	u64 cursor_instructions;	/* where they began */
	u64 time;			/* where the last ones ended */

	u8 pending;		/* what the last range did */
	bool broken;		/* something untraced has happened since */
	u32 last;
	DECLARE_VEC(struct interruption) interruptions;
	DECLARE_VEC(struct frame) before_gap;
};

/* The frame is the top of the stack in both calls. */
struct stack_watcher {
	struct sink sink;
	/* Without called, the trace has only shown that the function is running. */
	void (*enter)(struct stack *stack, struct frame *frame, bool called);
	void (*leave)(struct stack *stack, struct frame *frame);
	/* Optional: each event, after the stack has followed it. */
	void (*event)(struct stack *stack, const struct cursor *cursor, const struct event *event);
	DECLARE_VEC(struct stack *) stacks;
};

/* The time of an entry or exit, if the sink wants time. */
static inline u64 stack_time(const struct stack *stack)
{
	return stack->cursor ?
	       cursor_time(stack->cursor, stack->instructions - stack->cursor_instructions) :
	       stack->time;
}

/* Fills in the watcher's sink. */
void stacks_start(struct stack_watcher *watcher);
/* Leaves all functions that are still running. */
void stacks_finish(struct stack_watcher *watcher);

#endif
