// SPDX-License-Identifier: GPL-2.0-only
/*
 * Letting the task that reads the rings run as soon as it is woken. A ring lasts
 * a few milliseconds, which is no longer than the turn of a traced task on its core.
 *
 * The reader gets nothing that it could not ask for itself, and one whose
 * priority the user has set is left alone.
 */
#include <linux/capability.h>
#include <linux/sched.h>
#include <linux/sched/task.h>
#include <uapi/linux/sched/types.h>
#include <asm/irq_regs.h>

#include "perf.h"

/* From Linux 6.12 on, a task that asks for shorter turns is served first. */
#define TURN_NS		(100 * NSEC_PER_USEC)

static bool has_nice(const struct task_struct *task, int nice)
{
	return task->policy == SCHED_NORMAL && task_nice(task) == nice;
}

/* Takes the task that opens @event for its reader, unless that traces itself. */
void cs_reader_hasten(struct cs_reader *reader, const struct perf_event *event)
{
	struct sched_attr attr = { .sched_runtime = TURN_NS };

	/* Nobody else could clear the flag again, as perf record -r does. */
	if (ns_capable_noaudit(&init_user_ns, CAP_SYS_NICE)) {
		attr.sched_flags = SCHED_FLAG_RESET_ON_FORK;
		attr.sched_nice = MIN_NICE;
	}
	if (!has_nice(current, 0) || current->sched_reset_on_fork ||
	    (event->hw.target && same_thread_group(event->hw.target, current)) ||
	    sched_setattr_nocheck(current, &attr))
		return;
	reader->task = get_task_struct(current);
	reader->nice = attr.sched_nice;
}

/*
 * In an interrupt. If the reader waits for this core, the next tick may be too late.
 * The kernel is left alone: drains can come faster than a slow one gets out of the scheduler.
 */
void cs_reader_make_way(const struct cs_ring *ring)
{
	struct pt_regs *regs = get_irq_regs();

	if (regs && user_mode(regs) && cs_ring_room(ring) < ring->size / 2 && !ring->history &&
	    task_tgid(current) != ring->session->process) {
		set_tsk_need_resched(current);
		set_preempt_need_resched();
	}
}

void cs_reader_restore(const struct cs_reader *reader)
{
	if (!reader->task)
		return;
	if (has_nice(reader->task, reader->nice))
		sched_set_normal(reader->task, 0);
	put_task_struct(reader->task);
}
