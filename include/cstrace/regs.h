/* SPDX-License-Identifier: GPL-2.0-only */
/* Register access, and the registers that every CoreSight component has. */
#ifndef CSTRACE_REGS_H
#define CSTRACE_REGS_H

#include <linux/bitfield.h>
#include <linux/io.h>
#include <cstrace/device.h>

#define CS_CLAIMSET	0xfa0
#define CS_CLAIMCLR	0xfa4
#define CS_LAR		0xfb0
#define CS_LSR		0xfb4
#define CS_AUTHSTATUS	0xfb8
#define CS_DEVARCH	0xfbc
#define CS_DEVID	0xfc8
#define CS_DEVTYPE	0xfcc
#define CS_PIDR(n)	(0xfe0 + 4 * (n))

#define CS_UNLOCK_KEY	0xc5acce55

#define CS_AUTH_NS_INVASIVE	GENMASK(1, 0)
#define CS_AUTH_NS_NONINVASIVE	GENMASK(3, 2)
#define CS_AUTH_DISABLED	2
#define CS_AUTH_ENABLED		3

/* A device with no base is the running CPU's trace unit, reached by system registers or CP14. */
u64 cs_sysreg_read(unsigned int offset);
void cs_sysreg_write(unsigned int offset, u64 value);

static inline u32 cs_read(const struct cs_device *cs, unsigned int offset)
{
	return cs->base ? readl_relaxed(cs->base + offset) : cs_sysreg_read(offset);
}

static inline void cs_write(const struct cs_device *cs, unsigned int offset, u32 value)
{
	if (cs->base)
		writel_relaxed(value, cs->base + offset);
	else
		cs_sysreg_write(offset, value);
}

static inline void cs_write64(const struct cs_device *cs, unsigned int offset, u64 value)
{
	if (!cs->base) {
		cs_sysreg_write(offset, value);
		return;
	}
	cs_write(cs, offset, lower_32_bits(value));
	cs_write(cs, offset + 4, upper_32_bits(value));
}

/* An access to one system register may otherwise pass a write to another. */
static inline void cs_order_access(const struct cs_device *cs)
{
	if (!cs->base)
		isb();
}

/*
 * TSB CSYNC: waits for the trace of all earlier instructions. Errata 2054223 and
 * 2067961 need it twice, and the kernel may have been built without knowing of them.
 */
#define cs_trace_barrier() asm volatile("hint #18\n\thint #18" : : : "memory")

/* None of these sleeps or logs. */
bool cs_poll_pause(unsigned int tries);
void cs_unlock(const struct cs_device *cs);
void cs_lock(const struct cs_device *cs);
int cs_claim(const struct cs_device *cs);
bool cs_claimed(const struct cs_device *cs);
void cs_disclaim(const struct cs_device *cs);

/* Most waits end within a few bus accesses. */
#define CS_QUICK_TRIES	16

static inline int cs_poll(const struct cs_device *cs, unsigned int offset, u32 mask, u32 wanted,
			  u32 *last)
{
	unsigned int tries = 0;
	u32 value;

	do {
		cs_order_access(cs);
		value = cs_read(cs, offset);
	} while ((value & mask) != wanted && (++tries < CS_QUICK_TRIES || cs_poll_pause(tries)));
	if (last)
		*last = value;
	return (value & mask) == wanted ? 0 : -ETIMEDOUT;
}

int cs_fail_claimed(const struct cs_device *cs);

#endif
