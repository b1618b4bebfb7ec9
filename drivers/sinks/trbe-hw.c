// SPDX-License-Identifier: GPL-2.0-only
/*
 * Programming a TRBE. It fills a span of a ring and stops there, or goes round
 * in a buffer of its own.
 *
 * On reaching its limit, some cores write on into the next page (errata 2224489
 * and 2253138) or at the base (2119858 and 2139208). A ring is mapped twice in a
 * row, so a base one ring below the limit makes those the same page. Every span
 * has a free page after it, and so no core needs to be told apart.
 */
#include <linux/kvm_host.h>
#include <asm/cputype.h>

#include "trbe.h"

#define TRBLIMITR	sys_reg(3, 0, 9, 11, 0)
#define TRBPTR		sys_reg(3, 0, 9, 11, 1)
#define TRBBASER	sys_reg(3, 0, 9, 11, 2)
#define TRBSR		sys_reg(3, 0, 9, 11, 3)
#define TRBIDR		sys_reg(3, 0, 9, 11, 7)

#define LIMIT_ENABLE		BIT(0)
#define LIMIT_CIRCULAR		GENMASK(2, 1)
#define LIMIT_NO_TRIGGER	GENMASK(4, 3)

#define SR_STOPPED		BIT(17)
#define SR_EXTERNAL_ABORT	BIT(18)
#define SR_WRAPPED		BIT(20)
#define SR_INTERRUPT		BIT(22)
#define SR_FAULT		GENMASK(31, 26)

#define IDR_ALIGN		GENMASK(3, 0)
#define IDR_NOT_OURS		BIT(4)
#define IDR_SETS_FLAGS		BIT(5)

#define DFR0_TRACE_BUFFER	GENMASK_ULL(47, 44)

/* The ETE packet that means nothing. */
#define PADDING			0x70

static bool is_a510_up_to(unsigned int revision)
{
	return (read_cpuid_id() & ~MIDR_REVISION_MASK) == MIDR_CORTEX_A510 &&
	       MIDR_REVISION(read_cpuid_id()) <= revision;
}

int trbe_identify(struct trbe *trbe)
{
	struct cs_device *cs = &trbe->cs;
	u64 id;

	if (!FIELD_GET(DFR0_TRACE_BUFFER, read_sysreg(id_aa64dfr0_el1)))
		return cs_fail(cs, -ENODEV, "CPU %d has no TRBE; give its trace unit another sink",
			       cs->cpu);
	id = read_sysreg_s(TRBIDR);
	if (id & IDR_NOT_OURS)
		return cs_fail(cs, -EACCES,
			       "firmware or a hypervisor keeps CPU %d's TRBE; have it hand that to Linux",
			       cs->cpu);
	if (is_a510_up_to(1))
		return cs_fail(cs, -ENODEV,
			       "CPU %d's TRBE corrupts trace (erratum 1902691); use another sink or CPU",
			       cs->cpu);
	trbe->align = BIT(FIELD_GET(IDR_ALIGN, id));
	trbe->sets_flags = id & IDR_SETS_FLAGS;
	trbe->careful = is_a510_up_to(2);
	return 0;
}

static void drain(void)
{
	cs_trace_barrier();
	dsb(nsh);
}

static void halt(struct trbe *trbe)
{
	drain();
	write_sysreg_s(trbe->limit, TRBLIMITR);
	kvm_disable_trbe();
	if (trbe->careful)
		drain();
	isb();
	trbe->pointer = read_sysreg_s(TRBPTR);
	trbe->status = read_sysreg_s(TRBSR);
}

static void pad(struct trbe *trbe, unsigned int alignment)
{
	size_t gap = ALIGN(trbe->pointer, alignment) - trbe->pointer;

	memset((void *)trbe->pointer, PADDING, gap);
	trbe->pointer += gap;
}

static void run(struct trbe *trbe)
{
	write_sysreg_s(trbe->pointer, TRBPTR);
	isb();
	write_sysreg_s(trbe->limit | LIMIT_ENABLE, TRBLIMITR);
	kvm_enable_trbe();
	isb();
	if (trbe->careful)
		isb();
}

static void clear_status(void)
{
	write_sysreg_s(0, TRBSR);
	isb();
}

/* Stops whatever firmware or an earlier kernel left running. */
void trbe_reset(struct trbe *trbe)
{
	trbe->limit = read_sysreg_s(TRBLIMITR) & ~LIMIT_ENABLE;
	halt(trbe);
	clear_status();
	trbe->base = 0;
}

void trbe_start(struct cs_device *cs, const struct cs_span *span)
{
	const struct cs_buffer *buffer = span->buffer;
	unsigned long base = (unsigned long)buffer->data;
	struct trbe *trbe = to_trbe(cs);

	trbe->first = base + span->offset;
	if (buffer->mirrored) {
		if (span->offset + span->size < buffer->size)
			trbe->first += buffer->size;
		base = trbe->first + span->size - buffer->size;
	}
	trbe->limit = (trbe->first + span->size) | LIMIT_NO_TRIGGER |
		      (buffer->mirrored ? 0 : LIMIT_CIRCULAR);
	trbe->pointer = trbe->first;
	pad(trbe, trbe->align);

	if (!trbe->base)
		clear_status();
	if (trbe->base != base)
		write_sysreg_s(base, TRBBASER);
	trbe->base = base;
	run(trbe);
}

int trbe_stop(struct cs_device *cs, struct cs_span *span)
{
	struct trbe *trbe = to_trbe(cs);
	unsigned long first = trbe->first;
	bool round;

	halt(trbe);
	trbe->first = 0;
	if (trbe->status)
		clear_status();
	round = trbe->status & SR_WRAPPED;
	span->full = round && span->buffer->mirrored;
	span->wrapped = round && !span->full;
	span->end = span->full ? span->size : 0;
	if (trbe->status & (SR_FAULT | SR_EXTERNAL_ABORT) ||
	    (!span->full && trbe->pointer - first >= span->size))
		return -EIO;
	if (span->full || (!round && trbe->pointer == ALIGN(first, trbe->align)))
		return 0;

	/* At least one byte: perf drops packets that are pending when a record ends. */
	*(u8 *)trbe->pointer++ = PADDING;
	pad(trbe, CS_WORD_MAX);
	span->end = trbe->pointer - first;
	return 0;
}

bool trbe_interrupting(void)
{
	return read_sysreg_s(TRBSR) & SR_INTERRUPT;
}

void trbe_sleep(struct trbe *trbe)
{
	trbe->asleep = trbe->first;
	if (trbe->asleep)
		halt(trbe);
	else
		trbe->base = 0;
}

void trbe_wake(struct trbe *trbe)
{
	if (!trbe->asleep)
		return;
	trbe->asleep = false;
	/* If the padding reaches the limit, this does what the unit would have. */
	pad(trbe, trbe->align);
	if (trbe->pointer == (trbe->limit & PAGE_MASK)) {
		trbe->pointer = trbe->base;
		trbe->status |= SR_WRAPPED;
		if (!(trbe->limit & LIMIT_CIRCULAR))
			trbe->status |= SR_STOPPED | SR_INTERRUPT;
	}
	write_sysreg_s(trbe->base, TRBBASER);
	write_sysreg_s(trbe->status, TRBSR);
	run(trbe);
}
