// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/profile.h"
#include "util/index.h"

#define MAX_TREE_NODES (BIT(20) - 2)

/* For one thread, which functions are on its stack, by their numbers. */
struct running {
	bool *at;
	size_t count, room;
};

static struct profile profile;
static struct index nodes_by_context;
static u64 depth_limit;

u32 profile_function_number(const struct function *function)
{
	return function->user ? *(u32 *)function->user : 0;
}

static u32 add_node(struct function *function, u32 context, u32 parent)
{
	u32 *number = function->user;

	if (!number) {
		number = xmalloc(sizeof(*number));
		*number = ++profile.functions;
		function->user = number;
	}
	*vec_add(&profile.nodes) = (struct node){ function, .parent = parent,
						  .function_number = *number };
	return index_add(&nodes_by_context, (uintptr_t)function, context);
}

static struct running *grow_running(struct stack *stack)
{
	struct running *running = stack->user ?: xcalloc(1, sizeof(*running));

	while (running->count <= profile.functions)
		vec_add(running);
	stack->user = running;
	return running;
}

/* A frame's flag says that it is the outermost of its function. */
static void enter_graph(struct stack *stack, struct frame *frame, bool called)
{
	u32 parent = stack->frames.count > 1 ? frame[-1].user : 0;
	u32 caller = profile.nodes.at[parent].function_number;
	struct running *running = stack->user;
	struct node *node;

	frame->user = index_find(&nodes_by_context, (uintptr_t)frame->function, caller) ?:
		      add_node(frame->function, caller, parent);
	node = &profile.nodes.at[frame->user];
	node->calls += called;
	if (unlikely(!running || node->function_number >= running->count))
		running = grow_running(stack);
	frame->user_flag = !running->at[node->function_number];
	running->at[node->function_number] = true;
}

static void leave_graph(struct stack *stack, struct frame *frame)
{
	struct node *node = &profile.nodes.at[frame->user];
	struct running *running = stack->user;
	u64 total = stack->instructions - frame->entered;

	node->self += total - frame->in_callees;
	node->total += frame->user_flag ? total : 0;
	running->at[node->function_number] = !frame->user_flag;
}

/* A frame's flag says that it has no node, and is counted in its parent's. */
static void enter_tree(struct stack *stack, struct frame *frame, bool called)
{
	u32 parent = stack->frames.count > 1 ? frame[-1].user : 0, node = 0;

	if (!parent || (stack->frames.count <= depth_limit && !frame[-1].user_flag)) {
		node = index_find(&nodes_by_context, (uintptr_t)frame->function, parent);
		if (!node && (profile.nodes.count < MAX_TREE_NODES || !parent))
			node = add_node(frame->function, parent, parent);
		profile.pruned |= !node;
	}
	frame->user = node ?: parent;
	frame->user_flag = !node;
	profile.nodes.at[node].calls += called;
}

static void leave_tree(struct stack *stack, struct frame *frame)
{
	struct node *node = &profile.nodes.at[frame->user];
	u64 total = stack->instructions - frame->entered;

	node->self += total - frame->in_callees;
	node->total += frame->user_flag ? 0 : total;
}

struct profile *profile_start(u64 max_depth)
{
	depth_limit = max_depth;
	vec_add(&profile.nodes);
	profile.watcher.enter = max_depth ? enter_tree : enter_graph;
	profile.watcher.leave = max_depth ? leave_tree : leave_graph;
	stacks_start(&profile.watcher);
	return &profile;
}

void profile_finish(struct profile *finished)
{
	stacks_finish(&finished->watcher);
	vec_for_each(stack, &finished->watcher.stacks)
		finished->instructions += (*stack)->instructions;
	finished->nodes.at[0].total = finished->instructions;
}
