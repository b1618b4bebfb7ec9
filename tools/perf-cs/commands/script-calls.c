// SPDX-License-Identifier: GPL-2.0-only
/* The call tree, in order. A call with nothing inside takes one line. */
#include "analysis/stack.h"
#include "commands/script.h"

struct thread_view {
	int cpu;
	size_t symbol_depth;	/* of the outermost frame that --symbol names, or 0 */
	DECLARE_VEC(u64) entry_times;
};

/* The entry that waits to see whether its exit is the next line. */
static struct {
	const struct stack *stack;
	struct function *function;
	struct moment moment;
	size_t depth;
	bool called;
} held;

static struct thread_view *view_of(struct stack *stack)
{
	struct thread_view *view = stack->user ?: xcalloc(1, sizeof(*view));

	stack->user = view;
	if (stack->cursor)
		view->cpu = stack->cursor->unit->cpu;
	return view;
}

/* How far to indent the top frame, from 1; 0 if it is not shown. */
static size_t shown_depth(const struct stack *stack, const struct thread_view *view)
{
	size_t depth = stack->frames.count;

	if (script_has_symbols())
		depth = view->symbol_depth ? depth + 1 - view->symbol_depth : 0;
	return depth <= script_max_depth ? depth : 0;
}

static char *put_duration(char *out, u64 nanoseconds)
{
	return stpcpy(put_decimal(stpcpy(out, "  "), nanoseconds, 0, ' '), " ns");
}

static char *start_held(void)
{
	held.stack = NULL;
	return stpcpy(script_indent(script_line(&held.moment), held.depth - 1),
		      function_name(held.function));
}

static void release_held(void)
{
	if (held.stack)
		line_end(stpcpy(start_held(), held.called ? " {" : " {  (already running)"));
}

static void print_json(const struct moment *moment, const char *type, struct function *function,
		       size_t depth)
{
	script_json(moment, type, json_pack("{s:s,s:s,s:I}", "function", function_name(function),
					    "library", function->image->name,
					    "depth", (json_int_t)depth));
}

static void enter(struct stack *stack, struct frame *frame, bool called)
{
	struct thread_view *view = view_of(stack);
	struct moment moment = { stack_time(stack), stack->task, view->cpu };
	size_t depth;

	vec_push(&view->entry_times, moment.time);
	if (!view->symbol_depth && script_wants(frame->function))
		view->symbol_depth = stack->frames.count;
	depth = shown_depth(stack, view);
	if (!depth || !in_period(moment.time))
		return;
	if (session.json) {
		print_json(&moment, called ? "call" : "running", frame->function, depth);
		return;
	}
	release_held();
	held = (typeof(held)){ stack, frame->function, moment, depth, called };
}

static void leave(struct stack *stack, struct frame *frame)
{
	struct thread_view *view = view_of(stack);
	struct moment moment = { stack_time(stack), stack->task, view->cpu };
	u64 duration = moment.time - view->entry_times.at[--view->entry_times.count];
	size_t depth = shown_depth(stack, view);
	char *out;

	if (view->symbol_depth == stack->frames.count)
		view->symbol_depth = 0;
	if (!depth || !in_period(moment.time))
		return;
	if (session.json) {
		print_json(&moment, "return", frame->function, depth);
	} else if (held.stack == stack && held.depth == depth) {
		line_end(put_duration(stpcpy(start_held(), "()"), duration));
	} else {
		release_held();
		out = stpcpy(script_indent(script_line(&moment), depth - 1), "} ");
		line_end(put_duration(stpcpy(out, function_name(frame->function)), duration));
	}
}

static void take_event(struct stack *stack, const struct cursor *cursor, const struct event *event)
{
	struct thread_view *view = view_of(stack);
	size_t depth = shown_depth(stack, view);
	bool shown = depth || (!stack->frames.count && !script_has_symbols());

	view->cpu = cursor->unit->cpu;
	if (event->type == EVENT_TRACE_ON || event->type == EVENT_EXCEPTION_RETURN ||
	    (!shown && !concerns_all(event)))
		return;
	release_held();
	script_event(cursor, event, depth, shown);
}

/* What is still running at the end stays open: that is where a crash was. */
void script_calls(void)
{
	static struct stack_watcher watcher = { { .wants_time = true }, enter, leave, take_event };

	stacks_start(&watcher);
	session_decode(&watcher.sink);
	release_held();
}
