/* SPDX-License-Identifier: GPL-2.0-only */
/* What the drivers of trace units share: following a CPU's power, and getting work onto it. */
#ifndef CSTRACE_CPU_UNIT_H
#define CSTRACE_CPU_UNIT_H

#include <cstrace/device.h>

/**
 * struct cs_cpu_follower - ties a trace unit to its CPU
 * @cs: the unit, whose @cpu is set
 * @discover: the CPU is online and the unit not yet registered: identify and register it.
 *	Unless it is the @first for this CPU, it may be another's twin, so leave it running.
 * @sleep: the CPU is about to lose power, in idle or by going @offline
 * @wake: it is back
 *
 * All three run on that CPU, and the last two with interrupts off.
 */
struct cs_cpu_follower {
	struct cs_device *cs;
	int (*discover)(struct cs_device *cs, bool first);
	void (*sleep)(struct cs_device *cs, bool offline);
	void (*wake)(struct cs_device *cs);

	/* private: */
	struct hlist_node hotplug;
	bool discovered;
};

int cs_follow_cpu(struct cs_cpu_follower *follower);
void cs_unfollow_cpu(struct cs_cpu_follower *follower);

int cs_on_its_cpu(struct cs_device *cs, int (*fn)(struct cs_device *cs, void *arg), void *arg);

/*
 * Logs what a trace unit means by @error: -EBUSY for a debugger's claim, -EACCES for
 * forbidden trace, -ETIMEDOUT, or -ENXIO for an offline CPU. Returns @error.
 */
int cs_explain_unit(struct cs_device *cs, int error);

#endif
