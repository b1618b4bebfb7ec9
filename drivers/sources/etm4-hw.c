// SPDX-License-Identifier: GPL-2.0-only
/*
 * The state of a trace unit's hardware: claiming it, starting and stopping it, and
 * the shadow that spares most writes and outlives a power-down.
 *
 * All of this runs on the unit's own CPU, the only one sure that it has power.
 */
#include <linux/kvm_host.h>

#include "etm4.h"

#define STATR_IDLE		BIT(0)
#define STATR_STABLE		BIT(1)
#define PDSR_STATE_LOST		BIT(1)
#define PDSR_OS_LOCKED		BIT(5)
#define RSR_TRACING_ACTIVE	BIT(12)
#define PMCR_EXPORT		BIT(4)

static void write_register(struct etm4 *etm, unsigned int offset)
{
	if (etm4_is_wide(offset))
		cs_write64(&etm->cs, offset, etm4_get(&etm->shadow, offset));
	else
		cs_write(&etm->cs, offset, REG(&etm->shadow, offset));
}

static void set_filter(struct etm4 *etm, u8 filter, u8 guest_filter)
{
	u16 both = guest_filter << 8 | filter;

	if (!etm->caps.trace_filter || etm->filters_now == both)
		return;
	etm->filters_now = both;
	write_sysreg_s(filter, SYS_TRFCR_EL1);
	kvm_tracing_set_el1_configuration(guest_filter);
}

/* Linux's PMU driver keeps the bit, except when it resets the PMU after a power-down. */
static void export_events(struct etm4 *etm)
{
	u64 control = read_sysreg(pmcr_el0);

	if (control & PMCR_EXPORT)
		return;
	write_sysreg(control | PMCR_EXPORT, pmcr_el0);
	etm->exported = true;
}

static int halt(struct cs_device *cs)
{
	struct etm4 *etm = to_etm4(cs);

	/* Only in a prohibited region is the barrier sure to drain the unit. */
	set_filter(etm, (etm->filter | TRFCR_VIRTUAL_TIME) & ~TRFCR_KERNEL, 0);
	/* Everything before this is traced, and nothing after it. */
	dsb(sy);
	isb();
	if (etm->caps.trace_filter)
		cs_trace_barrier();
	cs_write(cs, TRCPRGCTLR, 0);
	return cs_poll(cs, TRCSTATR, STATR_IDLE | STATR_STABLE, STATR_IDLE | STATR_STABLE, NULL);
}

/*
 * An ETE needs a known TRCRSR, and keeps it while stopped, as it does its counters. So a
 * program goes on from where it was, unless a PMU event of one task could wait there for the next.
 */
static void reset_resource_status(struct etm4 *etm)
{
	if (!etm->caps.ete || (etm->has_run && !etm->marked))
		return;
	cs_write(&etm->cs, TRCRSR, RSR_TRACING_ACTIVE);
	etm->has_run = true;
}

static int run(struct cs_device *cs)
{
	struct etm4 *etm = to_etm4(cs);
	int ret;

	/* An ETE gets the PMU's events without being asked. */
	if (etm->marked && !etm->caps.ete)
		export_events(etm);
	reset_resource_status(etm);
	set_filter(etm, etm->filter, etm->guest_filter);
	cs_order_access(cs);
	cs_write(cs, TRCPRGCTLR, 1);
	ret = cs_poll(cs, TRCSTATR, STATR_IDLE, 0, NULL);
	dsb(sy);
	isb();
	return ret;
}

static void disclaim(struct cs_device *cs)
{
	cs_disclaim(cs);
	cs_lock(cs);
}

/* Linux opens the CPU's own OS lock at every power-up. */
void etm4_unlock(struct etm4 *etm)
{
	cs_unlock(&etm->cs);
	if (etm->own_os_lock)
		cs_write(&etm->cs, TRCOSLAR, 0);
	isb();
}

static int claim(struct cs_device *cs)
{
	struct etm4 *etm = to_etm4(cs);
	unsigned int i;
	int ret;

	etm->filters_now = 0;
	etm->has_run = false;
	etm4_unlock(etm);
	/* This read clears the mark of an earlier power-down. */
	if (cs->base)
		cs_read(cs, TRCPDSR);
	ret = cs_claim(cs) ?: halt(cs);
	if (ret) {
		disclaim(cs);
		return ret;
	}
	for (i = 0; i < etm->nr_offsets; i++)
		write_register(etm, etm->offsets[i]);
	return 0;
}

/* TRCPDSR is no system register, but a reset also clears the claim tags. */
static bool lost_state(struct cs_device *cs)
{
	/* The filters are the CPU's, which may have lost power on its own. */
	to_etm4(cs)->filters_now = 0;
	if (!cs->base)
		return !cs_claimed(cs);
	return cs_read(cs, TRCPDSR) & (PDSR_STATE_LOST | PDSR_OS_LOCKED);
}

void etm4_disown(struct etm4 *etm)
{
	cs_unit_disown(&etm->unit);
	if (etm->unit.awake) {
		set_filter(etm, TRFCR_VIRTUAL_TIME, 0);
		if (etm->exported)
			write_sysreg(read_sysreg(pmcr_el0) & ~PMCR_EXPORT, pmcr_el0);
	}
	etm->exported = false;
	etm->filter = 0;
	etm->loaded = 0;
}

/* For a unit that is ready and stopped, as are the next three. */
void etm4_update(struct etm4 *etm, unsigned int offset, u64 value)
{
	if (etm4_get(&etm->shadow, offset) == value)
		return;
	etm4_set(&etm->shadow, offset, value);
	write_register(etm, offset);
}

void etm4_update_all(struct etm4 *etm, const struct etm4_image *image)
{
	unsigned int i;

	for (i = 0; i < etm->nr_offsets; i++) {
		unsigned int offset = etm->offsets[i];

		etm4_update(etm, offset,
			    offset == TRCTRACEIDR ? etm->cs.trace_id : etm4_get(image, offset));
	}
}

/* Reads a register that the unit changes as it runs. */
u32 etm4_fetch(struct etm4 *etm, unsigned int offset)
{
	if (cs_unit_current(&etm->unit))
		REG(&etm->shadow, offset) = cs_read(&etm->cs, offset);
	return REG(&etm->shadow, offset);
}

void etm4_fetch_state(struct cs_device *cs)
{
	struct etm4 *etm = to_etm4(cs);
	unsigned int i;

	etm4_fetch(etm, TRCVICTLR);
	if (etm->caps.states)
		etm4_fetch(etm, TRCSEQSTR);
	for (i = 0; i < etm->caps.counters; i++)
		etm4_fetch(etm, TRCCNTVR(i));
	for (i = 0; i < etm->caps.single_shots; i++)
		etm4_fetch(etm, TRCSSCSR(i));
}

const struct cs_unit_ops etm4_unit_ops = {
	.discover = etm4_discover,
	.claim = claim,
	.disclaim = disclaim,
	.lost_state = lost_state,
	.run = run,
	.halt = halt,
	.fetch_state = etm4_fetch_state,
};
