// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeping the thread ID in CONTEXTIDR, on kernels built without
 * CONFIG_PID_IN_CONTEXTIDR. Trace would otherwise name one thread for all.
 */
#include <linux/sched.h>
#include <linux/smp.h>
#include <linux/tracepoint.h>

#include "perf.h"

#if IS_ENABLED(CONFIG_PID_IN_CONTEXTIDR)

int cs_context_get(void)
{
	return 0;
}

void cs_context_put(void)
{
}

#elif IS_ENABLED(CONFIG_TRACEPOINTS)

static struct tracepoint *sched_switch;
static unsigned int users;

static void set_context(struct task_struct *task)
{
	write_sysreg(task_pid_nr(task), contextidr_el1);
	isb();
}

static void on_switch(void *unused, bool preempt, struct task_struct *prev,
		      struct task_struct *next, unsigned int prev_state)
{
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

int cs_context_get(void)
{
	if (!users) {
		int ret;

		for_each_kernel_tracepoint(find_sched_switch, NULL);
		ret = tracepoint_probe_register(sched_switch, on_switch, NULL);
		if (ret)
			return ret;
		on_each_cpu(set_current, NULL, true);
	}
	users++;
	return 0;
}

void cs_context_put(void)
{
	if (--users)
		return;
	tracepoint_probe_unregister(sched_switch, on_switch, NULL);
	tracepoint_synchronize_unregister();
}

#else

int cs_context_get(void)
{
	return cs_fail(NULL, -EINVAL,
		       "perf: contextid needs CONFIG_PID_IN_CONTEXTIDR or CONFIG_TRACEPOINTS; use --per-thread");
}

void cs_context_put(void)
{
}

#endif
