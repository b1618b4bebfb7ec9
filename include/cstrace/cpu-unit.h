/* SPDX-License-Identifier: GPL-2.0-only */
/* What the drivers of trace units share: their state across a CPU's sleep, and work on that CPU. */
#ifndef CSTRACE_CPU_UNIT_H
#define CSTRACE_CPU_UNIT_H

#include <cstrace/source.h>

/**
 * struct cs_unit_ops - the hardware of a trace unit
 * @discover: the CPU is online and the unit not yet registered: identify and register it.
 *	Unless it is the @first for this CPU, it may be another's twin, so leave it running.
 * @claim: unlock, claim and stop it, and give it the driver's shadow of its registers
 * @disclaim: let go of a stopped unit
 * @lost_state: whether it has been without power since it was claimed
 * @run: start it
 * @halt: stop it, and wait until its trace has left
 * @fetch_state: bring the shadow up to date with a stopped unit
 *
 * All run on the unit's CPU, and all but the first with interrupts off.
 */
struct cs_unit_ops {
	int (*discover)(struct cs_device *cs, bool first);
	int (*claim)(struct cs_device *cs);
	void (*disclaim)(struct cs_device *cs);
	bool (*lost_state)(struct cs_device *cs);
	int (*run)(struct cs_device *cs);
	int (*halt)(struct cs_device *cs);
	void (*fetch_state)(struct cs_device *cs);
};

/**
 * struct cs_unit - a trace unit, which may lose its state whenever its CPU sleeps
 * @cs: the core's view
 * @ops: its hardware
 * @running: a session wants it started
 * @awake: it is identified, and its CPU is neither offline nor about to lose power
 * @claimed: @ops->claim has succeeded
 * @doubtful: power may have gone since
 *
 * Only the unit's own CPU touches the last four, with interrupts off. If Linux does
 * not run its core, any CPU does, under cs_mutex and with power.
 */
struct cs_unit {
	struct cs_device *cs;
	const struct cs_unit_ops *ops;
	bool running;
	bool awake;
	bool claimed;
	bool doubtful;

	/* private: */
	struct hlist_node hotplug;
	bool discovered;
};

static inline void cs_unit_init(struct cs_unit *unit, struct cs_device *cs,
				const struct cs_unit_ops *ops)
{
	unit->cs = cs;
	unit->ops = ops;
	cs->unit = unit;
}

int cs_follow_cpu(struct cs_unit *unit);
void cs_unfollow_cpu(struct cs_unit *unit);

/* The hardware matches the shadow. */
static inline bool cs_unit_current(const struct cs_unit *unit)
{
	return unit->claimed && !unit->doubtful;
}

/* On the unit's CPU with interrupts off */
int cs_unit_restore(struct cs_unit *unit);
int cs_unit_own(struct cs_device *cs, void *unused);
void cs_unit_disown(struct cs_unit *unit);
int cs_unit_start(struct cs_device *cs);
int cs_unit_stop(struct cs_device *cs);

/* Makes the hardware match the shadow. */
static inline int cs_unit_ready(struct cs_unit *unit)
{
	return cs_unit_current(unit) ? 0 : cs_unit_restore(unit);
}

/* Under cs_mutex */
int cs_unit_start_program(struct cs_device *cs, struct cs_program *program);
int cs_on_its_cpu(struct cs_device *cs, int (*fn)(struct cs_device *cs, void *arg), void *arg);

/*
 * Logs what a trace unit means by @error: -EBUSY for a debugger's claim, -EACCES for
 * forbidden trace, -ETIMEDOUT, or -ENXIO for an offline CPU. Returns @error.
 */
int cs_explain_unit(struct cs_device *cs, int error);

#endif
