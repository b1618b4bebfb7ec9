// SPDX-License-Identifier: GPL-2.0-only
/*
 * A stack trusts what the trace shows over what it remembers: wherever control
 * arrives, the function there ends up on top. That is how it gets through
 * longjmp, C++ exceptions, coroutines and missing code.
 */
#include "analysis/stack.h"

/* Deeper calls take the place of the top frame. */
#define MAX_DEPTH	BIT(18)
/* How far down a stack is searched for a frame that control has jumped back to. */
#define MAX_UNWIND	BIT(14)

enum pending {
	PENDING_NONE,		/* no branch, or a direct jump */
	PENDING_CALL,
	PENDING_INDIRECT,
	PENDING_RETURN,
	PENDING_EXCEPTION,	/* a handler or the interrupted code comes next */
	PENDING_EXCEPTION_RETURN,
	PENDING_UNSEEN,		/* control has been where the trace cannot follow */
};

struct interruption {
	size_t depth;
	u64 resume;
	u32 last;
	u8 pending;
};

/* What stacks need of a block. It has no function if it is new, or spans several. */
struct site {
	struct function *function;
	u32 instructions;
	u8 pending[2];
	bool is_entry;
};

struct arrival {
	struct function *function;
	u64 address;
	bool is_entry;
};

static struct site *sites;
static struct stack_watcher *watching;

static struct frame *top(const struct stack *stack)
{
	return stack->frames.count ? &stack->frames.at[stack->frames.count - 1] : NULL;
}

static bool is_running(const struct stack *stack, const struct function *function)
{
	return stack->frames.count && top(stack)->function == function;
}

static bool is_stub(const struct frame *frame)
{
	return frame->function->stub || frame->binding;
}

static inline void pop_to(struct stack *stack, size_t depth)
{
	while (stack->frames.count > depth) {
		struct frame *frame = top(stack);

		watching->leave(stack, frame);
		if (--stack->frames.count)
			frame[-1].in_callees += stack->instructions - frame->entered;
	}
	while (stack->interruptions.count &&
	       stack->interruptions.at[stack->interruptions.count - 1].depth > depth)
		stack->interruptions.count--;
}

/* Pops to a frame that runs again, so whatever interrupted it is over. */
static void unwind_to(struct stack *stack, size_t depth)
{
	pop_to(stack, depth);
	while (stack->interruptions.count &&
	       stack->interruptions.at[stack->interruptions.count - 1].depth == depth)
		stack->interruptions.count--;
}

static inline void push(struct stack *stack, struct function *function, u8 kind, u64 return_to,
			bool called)
{
	struct frame *frame;

	if (unlikely(stack->frames.count == MAX_DEPTH))
		unwind_to(stack, MAX_DEPTH - 1);
	vec_reserve(&stack->frames, stack->frames.count + 1);
	frame = &stack->frames.at[stack->frames.count++];
	*frame = (struct frame){ function, return_to, stack->instructions, .kind = kind };
	watching->enter(stack, frame, called);
}

/* After a gap, a function that was running before it gets its callers back. */
static void push_open(struct stack *stack, const struct arrival *arrival)
{
	size_t known = stack->frames.count || arrival->is_entry ? 0 : stack->before_gap.count;

	while (known && stack->before_gap.at[known - 1].function != arrival->function)
		known--;
	if (!known) {
		push(stack, arrival->function, FRAME_OPEN, 0, arrival->is_entry);
		return;
	}
	for (const struct frame *old = stack->before_gap.at; known--; old++)
		push(stack, old->function, old->kind, old->return_to, false);
	stack->before_gap.count = 0;
}

/* The depth below the frames that the next return ends. */
static inline size_t below_tail_calls(const struct stack *stack)
{
	size_t depth = stack->frames.count;

	while (depth > 1 && stack->frames.at[depth - 1].kind == FRAME_TAIL)
		depth--;
	return depth - !!depth;
}

static inline bool returns_to(const struct stack *stack, size_t depth, const struct arrival *arrival)
{
	const struct frame *frame = &stack->frames.at[depth];

	return depth && frame->kind == FRAME_CALL && frame->return_to == arrival->address &&
	       frame[-1].function == arrival->function;
}

/* Looks below depth for the call that this returns from, or else for its function. */
static bool unwind(struct stack *stack, size_t depth, const struct arrival *arrival)
{
	size_t found = 0, floor = depth - MIN(depth, MAX_UNWIND);

	for (; depth > floor; depth--) {
		if (stack->frames.at[depth - 1].function != arrival->function)
			continue;
		if (depth < stack->frames.count && returns_to(stack, depth, arrival)) {
			found = depth;
			break;
		}
		found = found ?: depth;
	}
	if (found)
		unwind_to(stack, found);
	return found;
}

static void jump(struct stack *stack, const struct arrival *arrival)
{
	size_t depth = below_tail_calls(stack);
	struct frame replaced;

	if (!stack->frames.count) {
		push_open(stack, arrival);
		return;
	}
	/* Functions that jump to each other, or to their cold parts, must not pile up. */
	while (depth < stack->frames.count && stack->frames.at[depth].function != arrival->function)
		depth++;
	if (depth < stack->frames.count && !arrival->is_entry) {
		pop_to(stack, depth + 1);
		return;
	}
	if (depth == stack->frames.count && !is_stub(top(stack))) {
		push(stack, arrival->function, FRAME_TAIL, 0, arrival->is_entry);
		return;
	}
	depth = MIN(depth, stack->frames.count - 1);
	replaced = stack->frames.at[depth];
	pop_to(stack, depth);
	push(stack, arrival->function, replaced.kind, replaced.return_to,
	     arrival->is_entry || is_stub(&replaced));
	top(stack)->binding = replaced.function->binds;
}

static inline void follow_return(struct stack *stack, const struct arrival *arrival)
{
	size_t depth = below_tail_calls(stack);

	if (likely(depth && returns_to(stack, depth, arrival))) {
		pop_to(stack, depth);
	} else if (!unwind(stack, depth, arrival)) {
		pop_to(stack, depth);
		push_open(stack, arrival);
	}
}

static bool is_entry_point(const struct arrival *arrival)
{
	return arrival->address && arrival->address == arrival->function->image->entry;
}

static void follow_indirect(struct stack *stack, const struct arrival *arrival)
{
	size_t depth = below_tail_calls(stack);

	/* The loader hands over to the program. */
	if (stack->frames.count == 1 && is_entry_point(arrival))
		pop_to(stack, 0);
	if (depth && returns_to(stack, depth, arrival))
		pop_to(stack, depth);
	else if (is_running(stack, arrival->function))
		return;
	else if (arrival->is_entry || (top(stack) && is_stub(top(stack))) ||
		 !unwind(stack, stack->frames.count, arrival))
		jump(stack, arrival);
}

static void follow_unseen(struct stack *stack, const struct arrival *arrival)
{
	if (is_running(stack, arrival->function) && !arrival->is_entry)
		return;
	if (arrival->is_entry || !unwind(stack, stack->frames.count, arrival))
		push_open(stack, arrival);
}

/* Returns true if the interrupted code goes on, with the stack as it was then. */
static bool follow_exception(struct stack *stack, const struct arrival *arrival)
{
	size_t count = stack->interruptions.count;

	for (size_t i = count; i-- > count - MIN(count, MAX_UNWIND);) {
		struct interruption at = stack->interruptions.at[i];
		/* A system call may be made again, and the kernel may fix up a fault. */
		bool nearby = stack->broken && !arrival->is_entry &&
			      (at.resume - arrival->address <= A64_SIZE ||
			       (i + 1 == count && is_running(stack, arrival->function)));

		if (arrival->address != at.resume && !nearby)
			continue;
		pop_to(stack, at.depth);
		stack->interruptions.count = i;
		stack->pending = arrival->address == at.resume ? at.pending : PENDING_UNSEEN;
		stack->last = at.last;
		stack->broken = false;
		return true;
	}
	if (is_entry_point(arrival)) {
		unwind_to(stack, 0);
		stack->before_gap.count = 0;
	}
	push_open(stack, arrival);
	return false;
}

static void return_from_exception(struct stack *stack)
{
	size_t count = stack->interruptions.count;

	pop_to(stack, count ? stack->interruptions.at[count - 1].depth : 0);
	stack->pending = count ? PENDING_EXCEPTION : PENDING_UNSEEN;
	stack->broken = true;
}

static void arrive(struct stack *stack, const struct arrival *arrival)
{
	if (stack->pending == PENDING_EXCEPTION && !follow_exception(stack, arrival))
		stack->pending = PENDING_NONE;
	else if (stack->broken && stack->pending != PENDING_RETURN &&
		 !(stack->pending == PENDING_CALL && arrival->is_entry))
		stack->pending = PENDING_UNSEEN;
	stack->broken = false;

	if (stack->pending == PENDING_CALL)
		push(stack, arrival->function, FRAME_CALL, block_end(range_block(stack->last)), true);
	else if (stack->pending == PENDING_RETURN)
		follow_return(stack, arrival);
	else if (stack->pending == PENDING_INDIRECT)
		follow_indirect(stack, arrival);
	else if (stack->pending == PENDING_UNSEEN)
		follow_unseen(stack, arrival);
	else if (!is_running(stack, arrival->function))
		jump(stack, arrival);
	stack->pending = PENDING_NONE;
}

static void describe_site(struct site *site, const struct block *block)
{
	static const u8 pending_after[] = {
		[BLOCK_CALL] = PENDING_CALL,
		[BLOCK_INDIRECT_CALL] = PENDING_CALL,
		[BLOCK_INDIRECT_JUMP] = PENDING_INDIRECT,
		[BLOCK_RETURN] = PENDING_RETURN,
		[BLOCK_EXCEPTION_RETURN] = PENDING_EXCEPTION_RETURN,
	};
	u64 end;
	struct function *function = image_function(block->image, block->start, &end);

	site->instructions = block->instructions;
	site->pending[true] = pending_after[block->kind];
	site->is_entry = function->start == block->start && function->end;
	if (end >= block_end(block) || block->isa == ISA_T32)
		site->function = function;
}

/* A block that runs on from one function into the next; all but its last part is counted. */
static u32 cross_functions(struct stack *stack, const struct block *block)
{
	u32 left = block->instructions;

	for (u64 address = block->start, end;; address = end) {
		struct function *function = image_function(block->image, address, &end);
		u64 part = MIN(left, howmany(end - address, A64_SIZE));

		arrive(stack, &(struct arrival){ function, address,
						 function->start == address && function->end });
		if (end >= block_end(block) || end <= address)
			return left;
		stack->instructions += part;
		left -= part;
	}
}

/* Follows control into a block, and returns how many of its instructions are yet to count. */
static inline u32 enter_block(struct stack *stack, u32 range)
{
	struct site *site = &sites[range / 2];
	const struct block *block = range_block(range);
	struct arrival arrival = { site->function, block->start, site->is_entry };

	if (likely(site->function && !stack->broken)) {
		if (stack->pending == PENDING_CALL) {
			push(stack, site->function, FRAME_CALL,
			     block_end(range_block(stack->last)), true);
			return site->instructions;
		}
		if (stack->pending == PENDING_RETURN) {
			follow_return(stack, &arrival);
			return site->instructions;
		}
	}
	if (stack->pending == PENDING_EXCEPTION_RETURN)
		return_from_exception(stack);
	if (!site->function) {
		describe_site(site, block);
		if (!site->function)
			return cross_functions(stack, block);
	}
	arrive(stack, &(struct arrival){ site->function, block->start, site->is_entry });
	return site->instructions;
}

static struct stack *stack_of(struct task *task)
{
	struct stack *stack = task->user;

	if (unlikely(!stack)) {
		stack = xcalloc(1, sizeof(*stack));
		*stack = (struct stack){ task, .pending = PENDING_UNSEEN, .time = task->time };
		task->user = stack;
		vec_push(&watching->stacks, stack);
	}
	return stack;
}

static void take_ranges(struct sink *sink, const struct cursor *cursor, const u32 *ranges,
			size_t count)
{
	struct stack *stack = stack_of(cursor->task);
	const struct function *running = top(stack) ? top(stack)->function : NULL;
	u64 instructions = stack->instructions;
	u32 pending = stack->pending | stack->broken | !running;
	const struct site *all = sites;

	stack->cursor = cursor;
	stack->cursor_instructions = instructions;
	for (size_t i = 0; i < count; i++) {
		const struct site *site = &all[ranges[i] / 2];

		if (unlikely(pending | ((uintptr_t)site->function ^ (uintptr_t)running))) {
			if (i) {
				stack->pending = pending;
				stack->last = ranges[i - 1];
			}
			stack->instructions = instructions;
			instructions = enter_block(stack, ranges[i]);
			instructions += stack->instructions;
			running = top(stack)->function;
		} else {
			instructions += site->instructions;
		}
		pending = site->pending[range_taken(ranges[i])];
	}
	stack->instructions = instructions;
	stack->pending = pending;
	stack->last = ranges[count - 1];
	if (pending == PENDING_EXCEPTION_RETURN)
		return_from_exception(stack);
	stack->time = stack_time(stack);
	stack->cursor = NULL;
}

static void take_gap(struct stack *stack)
{
	/* A stack that began after an earlier gap knows less than the one from before it. */
	if (stack->frames.count > stack->before_gap.count) {
		vec_reserve(&stack->before_gap, stack->frames.count);
		memcpy(stack->before_gap.at, stack->frames.at,
		       stack->frames.count * sizeof(struct frame));
		stack->before_gap.count = stack->frames.count;
	}
	unwind_to(stack, 0);
	stack->pending = PENDING_UNSEEN;
}

static void take_event(struct sink *sink, const struct cursor *cursor, const struct event *event)
{
	struct stack *stack = stack_of(cursor->task);

	if (event->type == EVENT_GAP)
		take_gap(stack);
	else
		stack->time = MAX(stack->time, cursor->time);
	switch (event->type) {
	case EVENT_EXCEPTION:
		if (stack->pending != PENDING_EXCEPTION && stack->interruptions.count < MAX_DEPTH)
			*vec_add(&stack->interruptions) = (struct interruption){
				stack->frames.count, event->address, stack->last,
				stack->broken ? PENDING_UNSEEN : stack->pending,
			};
		stack->pending = PENDING_EXCEPTION;
		stack->broken = false;
		break;
	case EVENT_EXCEPTION_RETURN:
		if (stack->pending != PENDING_EXCEPTION)
			return_from_exception(stack);
		break;
	case EVENT_NO_CODE:
		arrive(stack, &(struct arrival){ &event->image->unknown });
		stack->pending = PENDING_UNSEEN;
		break;
	case EVENT_TRACE_ON:
	case EVENT_MISMATCH:
		stack->broken = true;
		break;
	}
	if (watching->event)
		watching->event(stack, cursor, event);
}

void stacks_start(struct stack_watcher *watcher)
{
	sites = sparse_alloc(MAX_BLOCKS * sizeof(*sites));
	watching = watcher;
	watcher->sink.ranges = take_ranges;
	watcher->sink.event = take_event;
}

void stacks_finish(struct stack_watcher *watcher)
{
	vec_for_each(stack, &watcher->stacks)
		unwind_to(*stack, 0);
}
