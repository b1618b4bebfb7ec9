// SPDX-License-Identifier: GPL-2.0-only
/* Bounded waits, the software lock and claim tags. */
#include <linux/delay.h>
#include <cstrace/regs.h>

#define UNLOCK_KEY	0xc5acce55
#define CLAIM_DEBUGGER	BIT(0)
#define CLAIM_OURS	BIT(1)

/* Most waits end within a few bus accesses. Counting tries needs no working clock. */
#define QUICK_TRIES	16
#define SLOW_TRIES	10000	/* a microsecond each */

int cs_poll(const struct cs_device *cs, unsigned int offset, u32 mask, u32 wanted, u32 *last)
{
	unsigned int tries;
	u32 value;

	for (tries = 0; ; tries++) {
		value = cs_read(cs, offset);
		if ((value & mask) == wanted || tries == QUICK_TRIES + SLOW_TRIES)
			break;
		if (tries >= QUICK_TRIES)
			udelay(1);
	}
	if (last)
		*last = value;
	return (value & mask) == wanted ? 0 : -ETIMEDOUT;
}
EXPORT_SYMBOL_GPL(cs_poll);

void cs_unlock(const struct cs_device *cs)
{
	cs_write(cs, CS_LAR, UNLOCK_KEY);
}
EXPORT_SYMBOL_GPL(cs_unlock);

void cs_lock(const struct cs_device *cs)
{
	cs_write(cs, CS_LAR, 0);
}
EXPORT_SYMBOL_GPL(cs_lock);

/*
 * The core keeps our own users apart, so a self-hosted tag that is already set
 * is one that a boot loader or an earlier kernel left behind.
 */
int cs_claim(const struct cs_device *cs)
{
	if (cs_read(cs, CS_CLAIMCLR) & CLAIM_DEBUGGER)
		return -EBUSY;
	cs_write(cs, CS_CLAIMSET, CLAIM_OURS);
	if (cs_read(cs, CS_CLAIMCLR) & CLAIM_DEBUGGER) {
		cs_disclaim(cs);
		return -EBUSY;
	}
	return 0;
}
EXPORT_SYMBOL_GPL(cs_claim);

void cs_disclaim(const struct cs_device *cs)
{
	cs_write(cs, CS_CLAIMCLR, CLAIM_OURS);
}
EXPORT_SYMBOL_GPL(cs_disclaim);

int cs_fail_claimed(const struct cs_device *cs)
{
	return cs_fail(cs, -EBUSY,
		       "an external debugger has claimed it; stop the debugger's trace or detach it");
}
EXPORT_SYMBOL_GPL(cs_fail_claimed);
