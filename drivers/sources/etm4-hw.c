// SPDX-License-Identifier: GPL-2.0-only
/*
 * The state of an ETMv4's hardware: claiming it, starting and stopping it, and
 * the shadow that spares most writes and outlives a power-down.
 *
 * All of this runs on the unit's own CPU, the only one sure that it has power.
 */
#include "etm4.h"

#define STATR_IDLE		BIT(0)
#define STATR_STABLE		BIT(1)
#define PDSR_STATE_LOST		BIT(1)
#define PDSR_OS_LOCKED		BIT(5)

static void write_register(struct etm4 *etm, unsigned int offset)
{
	if (etm4_is_wide(offset))
		cs_write64(&etm->cs, offset, etm4_get(&etm->shadow, offset));
	else
		cs_write(&etm->cs, offset, REG(&etm->shadow, offset));
}

static int halt(struct etm4 *etm)
{
	/* Everything before this is traced, and nothing after it. */
	dsb(sy);
	isb();
	cs_write(&etm->cs, TRCPRGCTLR, 0);
	return cs_poll(&etm->cs, TRCSTATR, STATR_IDLE | STATR_STABLE, STATR_IDLE | STATR_STABLE,
		       NULL);
}

static int run(struct etm4 *etm)
{
	int ret;

	cs_write(&etm->cs, TRCPRGCTLR, 1);
	ret = cs_poll(&etm->cs, TRCSTATR, STATR_IDLE, 0, NULL);
	dsb(sy);
	isb();
	return ret;
}

static void disclaim(struct etm4 *etm)
{
	cs_disclaim(&etm->cs);
	cs_lock(&etm->cs);
	etm->claimed = false;
}

static int claim(struct etm4 *etm)
{
	struct cs_device *cs = &etm->cs;
	unsigned int i;
	int ret;

	cs_unlock(cs);
	cs_write(cs, TRCOSLAR, 0);
	isb();
	/* This read clears the mark of an earlier power-down. */
	cs_read(cs, TRCPDSR);
	ret = cs_claim(cs) ?: halt(etm);
	if (ret) {
		disclaim(etm);
		return ret;
	}
	for (i = 0; i < etm->nr_offsets; i++)
		write_register(etm, etm->offsets[i]);
	etm->claimed = true;
	return 0;
}

/* Makes the hardware match the shadow. Most idle states turn out to have kept its power. */
int etm4_ready(struct etm4 *etm)
{
	if (etm->doubtful && etm->claimed &&
	    cs_read(&etm->cs, TRCPDSR) & (PDSR_STATE_LOST | PDSR_OS_LOCKED))
		etm->claimed = false;
	etm->doubtful = false;
	return etm->claimed ? 0 : claim(etm);
}

/* Returns -EACCES if trace is forbidden, and -EBUSY if a debugger has the unit. */
int etm4_own(struct etm4 *etm)
{
	int ret = 0;

	if (etm->awake) {
		u32 auth = cs_read(&etm->cs, CS_AUTHSTATUS);

		ret = FIELD_GET(CS_AUTH_NS_NONINVASIVE, auth) == CS_AUTH_DISABLED ? -EACCES :
		      etm4_ready(etm);
	}
	etm->owned = !ret;
	return ret;
}

void etm4_disown(struct etm4 *etm)
{
	etm->owned = false;
	if (etm->claimed)
		disclaim(etm);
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
	if (etm->claimed && !etm->doubtful)
		REG(&etm->shadow, offset) = cs_read(&etm->cs, offset);
	return REG(&etm->shadow, offset);
}

void etm4_fetch_state(struct etm4 *etm)
{
	unsigned int i;

	etm4_fetch(etm, TRCVICTLR);
	if (etm->caps.states)
		etm4_fetch(etm, TRCSEQSTR);
	for (i = 0; i < etm->caps.counters; i++)
		etm4_fetch(etm, TRCCNTVR(i));
	for (i = 0; i < etm->caps.single_shots; i++)
		etm4_fetch(etm, TRCSSCSR(i));
}

int etm4_start(struct cs_device *cs)
{
	struct etm4 *etm = to_etm4(cs);

	etm->running = true;
	if (!etm->awake)
		return 0;
	return etm4_ready(etm) ?: run(etm);
}

int etm4_stop(struct cs_device *cs)
{
	struct etm4 *etm = to_etm4(cs);

	etm->running = false;
	return etm->awake && etm->claimed ? halt(etm) : 0;
}

/* The trace has to leave the unit, and its state has to reach the shadow, before power goes. */
void etm4_sleep(struct etm4 *etm, bool offline)
{
	if (!etm->awake)
		return;
	if (etm->claimed && etm->running && !halt(etm))
		etm4_fetch_state(etm);
	/* A session may end while the CPU is away. */
	if (etm->claimed && offline)
		disclaim(etm);
	etm->awake = false;
	etm->doubtful = true;
}

void etm4_wake(struct etm4 *etm)
{
	if (etm->awake)
		return;
	etm->awake = true;
	if (etm->running)
		etm4_start(&etm->cs);
}
