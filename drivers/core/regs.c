// SPDX-License-Identifier: GPL-2.0-only
/* System and coprocessor registers, bounded waits, the software lock and claim tags. */
#include <linux/delay.h>
#include <cstrace/regs.h>

#define CLAIM_DEBUGGER	BIT(0)
#define CLAIM_OURS	BIT(1)

/* Counting tries needs no working clock. */
#define SLOW_TRIES	10000	/* a microsecond each */

/* An instruction holds its register's number, so each offset needs one of its own. */
#define CRN(offset)	((offset) >> 9)
#define CRM(offset)	(((offset) >> 2) & 15)
#define OP2(offset)	(((offset) >> 6) & 7)
#define EACH_16(X, at)	X(at) X((at) + 4) X((at) + 8) X((at) + 12)
#define EACH_64(X, at)	EACH_16(X, at) EACH_16(X, (at) + 16) EACH_16(X, (at) + 32) \
			EACH_16(X, (at) + 48)
#define EACH_256(X, at)	EACH_64(X, at) EACH_64(X, (at) + 64) EACH_64(X, (at) + 128) \
			EACH_64(X, (at) + 192)
#define EACH_OFFSET(X)	EACH_256(X, 0x000) EACH_256(X, 0x100) EACH_256(X, 0x200)	\
			EACH_16(X, 0x300) EACH_256(X, 0x400) EACH_256(X, 0x600)		\
			EACH_64(X, 0xf80) X(CS_DEVID)

#ifdef CONFIG_ARM64
#define SYSREG(offset)		sys_reg(2, 1, CRN(offset), CRM(offset), OP2(offset))
#define READ_CASE(offset)	case offset: value = read_sysreg_s(SYSREG(offset)); break;
#define WRITE_CASE(offset)	case offset: write_sysreg_s(value, SYSREG(offset)); break;
#else
#define CP14			" p14, 1, %0, c%c1, c%c2, %c3"
#define NUMBER(offset)		"i" (CRN(offset)), "i" (CRM(offset)), "i" (OP2(offset))
#define MRC(value, offset)	asm volatile("mrc" CP14 : "=r" (value) : NUMBER(offset))
#define MCR(value, offset)	asm volatile("mcr" CP14 : : "r" ((u32)(value)), NUMBER(offset))
#define READ_CASE(offset)	case offset: MRC(value, offset); break;
#define WRITE_CASE(offset)	case offset: MCR(value, offset); break;
#endif

u64 cs_sysreg_read(unsigned int offset)
{
	unsigned long value = 0;

	switch (offset) {
	default:
		WARN_ON_ONCE(true);
		break;
	EACH_OFFSET(READ_CASE)
	}
	return value;
}
EXPORT_SYMBOL_GPL(cs_sysreg_read);

void cs_sysreg_write(unsigned int offset, u64 value)
{
	switch (offset) {
	default:
		WARN_ON_ONCE(true);
		break;
	EACH_OFFSET(WRITE_CASE)
	}
}
EXPORT_SYMBOL_GPL(cs_sysreg_write);

/* Between two reads of a poll that is taking long. Returns false when it is time to give up. */
bool cs_poll_pause(unsigned int tries)
{
	udelay(1);
	return tries < CS_QUICK_TRIES + SLOW_TRIES;
}
EXPORT_SYMBOL_GPL(cs_poll_pause);

/* System registers have no software lock. */
void cs_unlock(const struct cs_device *cs)
{
	if (cs->base)
		cs_write(cs, CS_LAR, CS_UNLOCK_KEY);
}
EXPORT_SYMBOL_GPL(cs_unlock);

void cs_lock(const struct cs_device *cs)
{
	if (cs->base)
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
	cs_order_access(cs);
	if (cs_read(cs, CS_CLAIMCLR) & CLAIM_DEBUGGER) {
		cs_disclaim(cs);
		return -EBUSY;
	}
	return 0;
}
EXPORT_SYMBOL_GPL(cs_claim);

bool cs_claimed(const struct cs_device *cs)
{
	return cs_read(cs, CS_CLAIMCLR) & CLAIM_OURS;
}
EXPORT_SYMBOL_GPL(cs_claimed);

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
