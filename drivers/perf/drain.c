// SPDX-License-Identifier: GPL-2.0-only
/*
 * Running sources, and draining their sink without losing what they send.
 *
 * A sink can be read only when it is stopped, and a stopped sink discards its
 * input. So the CPUs that trace into it meet: each pauses its own source and
 * waits, and the last to arrive swaps the batch. None runs traced code meanwhile.
 *
 * A CPU that stops tracing just leaves, unless it is the last, or rings are
 * sorted: then its trace has to be published while its task is still current.
 * One whose ring holds a large batch tries briefly for a drain first.
 */
#include <linux/bitfield.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/smp.h>
#include <asm/irq_regs.h>

#include "perf.h"

/* How long to wait for a CPU that has interrupts off, or that a hypervisor has preempted. */
#define PATIENCE_US		(200 * USEC_PER_MSEC)
/* The same in the scheduler, where the CPU may be spinning on a lock that we hold. */
#define SHORT_PATIENCE_US	USEC_PER_MSEC
/* The same for a drain that only spares a copy, and the size from which that is cheaper. */
#define BRIEF_PATIENCE_US	20
#define WORTH_A_DRAIN		SZ_128K
/* After giving up, this long lets the other CPU have whatever it was waiting for. */
#define RETRY_US		50

#define HW_ID_TRACE_ID		GENMASK_ULL(7, 0)
#define HW_ID_SINK		GENMASK_ULL(39, 8)
#define HW_ID_PER_SINK		BIT_ULL(56)

static DEFINE_PER_CPU(struct cs_runner, runners);
static bool suspended;

static bool wanted_on(const struct cs_runner *runner)
{
	return READ_ONCE(runner->live) && !cs_event_paused(runner->event) &&
	       !READ_ONCE(runner->capture->broken);
}

static void source_failed(struct cs_runner *runner)
{
	runner->capture->failed_source = runner->source;
	WRITE_ONCE(runner->capture->broken, true);
}

/* An NMI that pauses or resumes the event during this leaves the work to the outer call. */
static void sync_source(struct cs_runner *runner)
{
	const struct cs_source_ops *ops = runner->source->ops->source;

	if (READ_ONCE(runner->switching))
		return;
	do {
		WRITE_ONCE(runner->switching, true);
		barrier();
		if (runner->on != wanted_on(runner)) {
			runner->on = !runner->on;
			if (runner->on ? ops->start(runner->source) : ops->stop(runner->source))
				source_failed(runner);
		}
		barrier();
		WRITE_ONCE(runner->switching, false);
	} while (READ_ONCE(runner->on) != wanted_on(runner));
}

static void set_live(struct cs_runner *runner, bool live)
{
	WRITE_ONCE(runner->live, live);
	sync_source(runner);
}

/* A timer that is too early sets itself again, which keeps this off most context switches. */
static void arm_timer(struct cs_runner *runner, ktime_t deadline)
{
	struct hrtimer *timer = &runner->timer;

	if (deadline != KTIME_MAX &&
	    (!hrtimer_is_queued(timer) || deadline < hrtimer_get_expires(timer)))
		hrtimer_start(timer, deadline, HRTIMER_MODE_ABS_PINNED_HARD);
}

static void end_round(struct cs_capture *capture)
{
	struct cs_runner *runner;

	list_for_each_entry(runner, &capture->runners, node)
		runner->arrived = false;
	capture->nr_arrived = 0;
	capture->gathering = false;
	WRITE_ONCE(capture->round, capture->round + 1);
}

static void kick_absent(struct cs_capture *capture)
{
	struct cs_runner *runner;

	list_for_each_entry(runner, &capture->runners, node)
		if (!runner->arrived)
			smp_call_function_single_async(runner->cpu, &runner->kick);
}

/* The ring that holds the batch or was meant to get it, or else the best one to copy it to. */
static struct cs_runner *choose_carrier(struct cs_capture *capture, const struct cs_batch *batch)
{
	struct cs_runner *runner, *best = NULL;

	list_for_each_entry(runner, &capture->runners, node) {
		if (runner->ring == batch->ring && runner->ring->handle.event)
			return runner;
		if (runner->ring == batch->bridged &&
		    cs_ring_room(runner->ring) > cs_span_used(&batch->span) + CS_WORD_MAX)
			return runner;
		if (!best || cs_ring_better(runner->ring, best->ring))
			best = runner;
	}
	return best;
}

/* Brings the batch to the rings at once. Each runner publishes its own. */
static void deliver_here(struct cs_capture *capture, struct cs_runner *self)
{
	struct cs_batch batch = cs_batch_close(capture);
	struct cs_runner *runner;

	cs_batch_deliver(capture, &batch, capture->nr_runners > 1 ? NULL : self->ring);
	list_for_each_entry(runner, &capture->runners, node) {
		if (runner != self && !runner->arrived) {
			cs_ring_break(runner->ring, false);
			runner->missed = true;
		}
	}
}

static void swap_batch(struct cs_capture *capture, struct cs_runner *self)
{
	struct cs_runner *carrier = NULL;

	if (capture->nr_runners == 1 || capture->session->sorted) {
		deliver_here(capture, self);
		if (capture->nr_runners > 1 || cs_ring_due(self->ring))
			cs_ring_publish(self->ring);
		if (capture->nr_runners > 1)
			kick_absent(capture);
	} else {
		struct cs_batch batch = cs_batch_close(capture);

		/* The others go back to work while the carrier copies and publishes. */
		carrier = choose_carrier(capture, &batch);
		carrier->batch = batch;
		carrier->carrying = true;
	}
	cs_batch_open(capture, carrier);
	end_round(capture);
}

static bool all_arrived(const struct cs_capture *capture)
{
	return READ_ONCE(capture->nr_arrived) == READ_ONCE(capture->nr_runners);
}

/* Counts time in steps, so that being held up ourselves is not blamed on the others. */
static bool wait_for_others(struct cs_capture *capture, unsigned int round, s64 *patience_ns)
{
	ktime_t then = ktime_get();

	while (*patience_ns > 0) {
		ktime_t now;

		if (READ_ONCE(capture->round) != round || all_arrived(capture))
			return true;
		cpu_relax();
		now = ktime_get();
		*patience_ns -= min_t(s64, now - then, 100 * NSEC_PER_USEC);
		then = now;
	}
	return false;
}

/*
 * Joins or starts a drain, and returns when it is over. The caller's source is
 * paused. Returns false if patience ran out first, with the drain still open.
 */
static bool meet(struct cs_capture *capture, struct cs_runner *self, unsigned int patience_us)
{
	s64 patience_ns = (s64)patience_us * NSEC_PER_USEC;
	unsigned int round = capture->round;
	bool patient = true;

	lockdep_assert_held(&capture->lock);
	self->arrived = true;
	capture->nr_arrived++;
	if (!capture->gathering) {
		capture->gathering = true;
		kick_absent(capture);
	}
	while (capture->round == round) {
		if (all_arrived(capture)) {
			swap_batch(capture, self);
			break;
		}
		if (!patient)
			return false;
		raw_spin_unlock(&capture->lock);
		patient = wait_for_others(capture, round, &patience_ns);
		raw_spin_lock(&capture->lock);
	}
	return true;
}

/* A CPU that was in the kernel all through a drain of user-space trace lost nothing. */
static void settle_missed(struct cs_runner *runner, bool from_user)
{
	const struct cs_event *cs_event = runner->event->pmu_private;

	if (runner->missed && (from_user || cs_event->request.kernel))
		runner->ring->overrun = true;
	runner->missed = false;
}

static void drain(struct cs_capture *capture, struct cs_runner *runner, bool due)
{
	struct pt_regs *regs = get_irq_regs();
	bool alone = capture->nr_runners == 1;

	set_live(runner, false);
	/* Whoever swaps the batch needs to know how much room each ring has now. */
	if (runner->missed || !alone) {
		cs_ring_settle(runner->ring);
		settle_missed(runner, !regs || user_mode(regs));
		cs_ring_publish(runner->ring);
	}
	if (due && alone) {
		swap_batch(capture, runner);
		return;
	}
	if (due && !meet(capture, runner, PATIENCE_US)) {
		capture->deadline = ktime_add_us(ktime_get(), RETRY_US);
		end_round(capture);
	}
	if (runner->ring->filled || runner->ring->gap)
		cs_ring_publish(runner->ring);
}

/* Without the lock, so that the others can go back to work. */
static void carry(struct cs_runner *runner)
{
	if (!runner->carrying)
		return;
	cs_batch_deliver(runner->capture, &runner->batch, runner->ring);
	cs_ring_publish(runner->ring);
	/* Pairs with the lock in ring_in_use(): the batch has been read by now. */
	smp_store_release(&runner->carrying, false);
}

/* Does whatever was due on this CPU by @then, and returns when to look again. */
static ktime_t attend(struct cs_runner *runner, ktime_t then)
{
	struct cs_capture *capture = runner->capture;
	ktime_t deadline;
	bool due;

	if (!runner->event)
		return KTIME_MAX;
	raw_spin_lock(&capture->lock);
	due = capture->gathering || (then >= capture->deadline && !cs_batch_extend(capture));
	if (due || runner->missed)
		drain(capture, runner, due);
	deadline = capture->deadline;
	raw_spin_unlock(&capture->lock);

	carry(runner);
	if (due)
		cs_reader_make_way(runner->ring);
	if (!runner->live)
		set_live(runner, true);
	return deadline;
}

static void on_kick(void *unused)
{
	struct cs_runner *runner = this_cpu_ptr(&runners);

	arm_timer(runner, attend(runner, ktime_get()));
}

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	struct cs_runner *runner = this_cpu_ptr(&runners);
	ktime_t deadline;

	/* Hotplug may have moved it here from another CPU. */
	if (timer != &runner->timer)
		return HRTIMER_NORESTART;
	deadline = attend(runner, hrtimer_get_expires(timer));
	if (deadline == KTIME_MAX)
		return HRTIMER_NORESTART;
	hrtimer_set_expires(timer, deadline);
	return HRTIMER_RESTART;
}

/* This CPU's own sink is full, or has failed. */
void cs_sink_interrupt(void)
{
	struct cs_runner *runner = this_cpu_ptr(&runners);

	if (!runner->event)
		return;
	raw_spin_lock(&runner->capture->lock);
	runner->capture->deadline = 0;
	raw_spin_unlock(&runner->capture->lock);
	on_kick(NULL);
}
EXPORT_SYMBOL_GPL(cs_sink_interrupt);

/*
 * perf wants exactly one ID for each queue of raw trace, valid for that sink alone.
 * It has a queue for each CPU, or a single one for all threads. An ID in frames is
 * tied to its sink only where IDs may repeat, since that needs perf 6.12.
 */
static void announce_id(struct cs_runner *runner)
{
	struct cs_session *session = runner->capture->session;
	struct cs_ring *ring = runner->ring;
	u64 id = FIELD_PREP(HW_ID_TRACE_ID, runner->source->trace_id);

	/* perf rejects the record unless it says which CPU it is from. */
	if (!(runner->event->attr.sample_type & PERF_SAMPLE_CPU) ||
	    cpumask_test_cpu(runner->cpu, ring->announced))
		return;
	cpumask_set_cpu(runner->cpu, ring->announced);
	if (ring->raw && session->per_thread && xchg(&session->announced, true))
		return;
	if (ring->raw || (!session->per_thread && nr_cpu_ids > CS_LAST_ID))
		id |= HW_ID_PER_SINK |
		      FIELD_PREP(HW_ID_SINK, cs_name_hash(dev_name(&runner->capture->sink->dev)));
	perf_report_aux_output_id(runner->event, id);
}

/* Returns false if this CPU cannot trace for the event. */
static bool prepare(struct cs_runner *runner, struct perf_event *event, struct cs_ring *ring)
{
	const struct cs_event *cs_event = event->pmu_private;
	const struct cs_session *session = cs_event->session;
	const struct cs_lane *lane = &session->lanes[runner->cpu];
	int ret;

	runner->program = cs_event->programs[runner->cpu - max(event->cpu, 0)];
	if (!runner->program || READ_ONCE(session->dead) || ring->session != session ||
	    !lane->capture->spare[cs_nr_spares(lane->capture, session->snapshot) - 1] ||
	    READ_ONCE(lane->capture->broken))
		return false;
	runner->ring = ring;
	runner->capture = lane->capture;
	runner->source = lane->route->hops[0].cs;

	perf_event_addr_filters_sync(event);
	ret = runner->source->ops->source->load(runner->source, runner->program,
						event->hw.addr_filters);
	/* A CPU still switches tasks after its unit has been put to sleep for hotplug. */
	if (ret && ret != -ENXIO)
		source_failed(runner);
	return !ret;
}

int cs_runner_start(struct perf_event *event)
{
	struct cs_runner *runner = this_cpu_ptr(&runners);
	struct cs_capture *capture;
	struct cs_ring *ring;
	ktime_t deadline;

	if (runner->event)
		return runner->event == event ? 0 : -EBUSY;
	if (READ_ONCE(suspended)) {
		runner->parked = event;
		return 0;
	}
	ring = cs_ring_open(event);
	if (!ring)
		return -ENOBUFS;
	if (!prepare(runner, event, ring)) {
		ring->gap = true;
		cs_ring_close(ring, false);
		return 0;
	}
	WRITE_ONCE(runner->event, event);
	/* Or perf's core writes a record at every switch to say that tracing has started. */
	if (!event->parent)
		event->attach_state |= PERF_ATTACH_ITRACE;
	announce_id(runner);

	capture = runner->capture;
	raw_spin_lock(&capture->lock);
	list_add_tail(&runner->node, &capture->runners);
	if (!capture->nr_runners++)
		cs_batch_open(capture, NULL);
	if (!capture->first_source && !cs_event_paused(event))
		capture->first_source = runner->source;
	deadline = capture->gathering ? 0 : capture->deadline;
	raw_spin_unlock(&capture->lock);

	arm_timer(runner, deadline);
	set_live(runner, true);
	return 0;
}

/* Whether this is perf disabling the event or the task exiting, and no context switch. */
static bool is_final(const struct perf_event *event)
{
	return in_hardirq() || current->flags & PF_EXITING ||
	       !(event->attach_state & PERF_ATTACH_TASK);
}

/* Once this CPU has left, another would have to copy the batch out of its ring. */
static void take_batch_along(struct cs_capture *capture, struct cs_runner *runner)
{
	if (capture->level >= WORTH_A_DRAIN && !meet(capture, runner, BRIEF_PATIENCE_US))
		end_round(capture);
	if (capture->batch.ring == runner->ring)
		capture->enough = 0;
	if (!runner->carrying)
		return;
	raw_spin_unlock(&capture->lock);
	carry(runner);
	raw_spin_lock(&capture->lock);
}

static void stop(struct cs_runner *runner, bool final)
{
	struct cs_capture *capture = runner->capture;
	struct perf_event *event = runner->event;

	set_live(runner, false);
	runner->source->ops->source->save(runner->source, runner->program, event->hw.addr_filters);

	raw_spin_lock(&capture->lock);
	if (runner->missed) {
		settle_missed(runner, false);
		cs_ring_publish(runner->ring);
	}
	if (capture->nr_runners > 1 && READ_ONCE(capture->session->sorted) &&
	    !meet(capture, runner, final ? PATIENCE_US : SHORT_PATIENCE_US))
		swap_batch(capture, runner);
	if (capture->nr_runners > 1 && capture->batch.ring == runner->ring)
		take_batch_along(capture, runner);
	/* The others may have left while we met. */
	if (capture->nr_runners == 1)
		deliver_here(capture, runner);
	cs_ring_settle(runner->ring);
	/* A drain that passed over us since we paused has cost nothing. */
	runner->missed = false;
	list_del(&runner->node);
	WRITE_ONCE(capture->nr_runners, capture->nr_runners - 1);
	runner->ring->overrun |= capture->broken || capture->session->dead || READ_ONCE(suspended);
	raw_spin_unlock(&capture->lock);

	cs_ring_close(runner->ring, final);
	WRITE_ONCE(runner->event, NULL);
}

void cs_runner_stop(struct perf_event *event)
{
	struct cs_runner *runner = this_cpu_ptr(&runners);

	if (runner->parked == event)
		runner->parked = NULL;
	if (runner->event == event)
		stop(runner, is_final(event));
}

/* The current task is about to be switched out. */
void cs_runner_switch(void)
{
	struct cs_runner *runner = this_cpu_ptr(&runners);
	struct perf_event *event = runner->event;
	const struct cs_event *cs_event = event ? event->pmu_private : NULL;

	if (cs_event && cs_event->anonymous) {
		stop(runner, false);
		cs_runner_start(event);
	}
}

/* The event has been paused or resumed, perhaps in an NMI. */
void cs_runner_update(struct perf_event *event)
{
	struct cs_runner *runner = this_cpu_ptr(&runners);

	if (READ_ONCE(runner->event) == event)
		sync_source(runner);
}

void cs_runner_abort(void *session)
{
	struct cs_runner *runner = this_cpu_ptr(&runners);

	if (runner->event && runner->capture->session == session)
		cs_runner_stop(runner->event);
}

static void park(void *unused)
{
	struct cs_runner *runner = this_cpu_ptr(&runners);
	struct perf_event *event = runner->event;

	if (event) {
		cs_runner_stop(event);
		runner->parked = event;
	}
}

static void unpark(void *unused)
{
	struct perf_event *event = this_cpu_xchg(runners.parked, NULL);

	if (event)
		cs_runner_start(event);
}

/* Stops every source and sink of perf's while the system sleeps, or starts them again. */
void cs_pmu_suspend(bool suspend)
{
	WRITE_ONCE(suspended, suspend);
	on_each_cpu(suspend ? park : unpark, NULL, true);
}

void cs_runners_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct cs_runner *runner = per_cpu_ptr(&runners, cpu);

		runner->cpu = cpu;
		INIT_CSD(&runner->kick, on_kick, NULL);
		hrtimer_setup(&runner->timer, on_timer, CLOCK_MONOTONIC,
			      HRTIMER_MODE_ABS_PINNED_HARD);
	}
}

void cs_runners_exit(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		hrtimer_cancel(&per_cpu_ptr(&runners, cpu)->timer);
	/* Every kick has been taken after the first, and has returned after the second. */
	kick_all_cpus_sync();
	synchronize_rcu();
}
