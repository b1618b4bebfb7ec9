// SPDX-License-Identifier: GPL-2.0-only
/*
 * Telling threads apart where the kernel and the trace unit don't. Either the thread
 * ID has to be kept in CONTEXTIDR, on a kernel without CONFIG_PID_IN_CONTEXTIDR, or
 * the trace has no IDs, and each record has to end with its thread's turn.
 *
 * perf's own callbacks won't do. They miss every switch for a CPU's event, and
 * those between threads that inherited the same events.
 */
#include <linux/sched.h>
#include <linux/smp.h>
#include <linux/tracepoint.h>

#include "perf.h"

#define SETS_CONTEXT (IS_ENABLED(CONFIG_ARM64) && !IS_ENABLED(CONFIG_PID_IN_CONTEXTIDR))

static bool needs_context_set(const struct cs_event *cs_event)
{
	return cs_wants_context(&cs_event->request) && !IS_ENABLED(CONFIG_PID_IN_CONTEXTIDR);
}

#ifdef CONFIG_TRACEPOINTS

static struct tracepoint *sched_switch;
static unsigned int users;
/* Not cs_mutex: a tracepoint waits for CPU hotplug, whose callbacks take that. */
static DEFINE_MUTEX(hook_mutex);

static void set_context(struct task_struct *task)
{
#if SETS_CONTEXT
	write_sysreg(task_pid_nr(task), contextidr_el1);
	isb();
#endif
}

static void on_switch(void *unused, bool preempt, struct task_struct *prev,
		      struct task_struct *next, unsigned int prev_state)
{
	cs_runner_switch();
	set_context(next);
}

static void set_current(void *unused)
{
	set_context(current);
}

static void find_sched_switch(struct tracepoint *tracepoint, void *unused)
{
	if (!strcmp(tracepoint->name, "sched_switch"))
		sched_switch = tracepoint;
}

static int hook(void)
{
	int ret = 0;

	mutex_lock(&hook_mutex);
	if (!users) {
		for_each_kernel_tracepoint(find_sched_switch, NULL);
		ret = tracepoint_probe_register(sched_switch, on_switch, NULL);
		if (!ret)
			on_each_cpu(set_current, NULL, true);
	}
	users += !ret;
	mutex_unlock(&hook_mutex);
	return ret;
}

static void unhook(void)
{
	mutex_lock(&hook_mutex);
	if (!--users) {
		tracepoint_probe_unregister(sched_switch, on_switch, NULL);
		tracepoint_synchronize_unregister();
	}
	mutex_unlock(&hook_mutex);
}

#else

static int hook(void)
{
	return cs_fail(NULL, -EINVAL,
		       "perf: telling threads apart needs contextid and CONFIG_PID_IN_CONTEXTIDR, or CONFIG_TRACEPOINTS; use --per-thread");
}

static void unhook(void)
{
}

#endif

int cs_context_get(const struct cs_event *cs_event)
{
	/* On 32-bit Arm the kernel overwrites all of the register with each address space. */
	if (needs_context_set(cs_event) && !SETS_CONTEXT)
		return cs_fail(NULL, -EINVAL,
			       "perf: contextid needs CONFIG_PID_IN_CONTEXTIDR; record with contextid=0");
	return needs_context_set(cs_event) || cs_event->anonymous ? hook() : 0;
}

void cs_context_put(const struct cs_event *cs_event)
{
	if (needs_context_set(cs_event) || cs_event->anonymous)
		unhook();
}
