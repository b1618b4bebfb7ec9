// SPDX-License-Identifier: GPL-2.0-only
/* Finding out what an ETMv4 has, and so which of its registers exist. */
#include "etm4.h"

#define IDR(n, high, low) FIELD_GET(GENMASK(high, low), etm->idr[n])

static void read_caps(struct etm4 *etm)
{
	unsigned int pairs = IDR(4, 19, 16);

	/* From ETMv4.3 a zero means none, and not the one pair of constants. */
	if (pairs || IDR(1, 7, 4) < 3)
		pairs++;

	/* The limits keep a wrong ID register from taking us beyond an image. */
	etm->caps = (struct etm4_caps){
		.loads_and_stores = IDR(0, 2, 1) == 3,
		.branch_broadcast = IDR(0, 5, 5),
		.conditionals = IDR(0, 6, 6),
		.cycle_counts = IDR(0, 7, 7),
		.return_stack = IDR(0, 9, 9),
		.events = pairs ? IDR(0, 11, 10) + 1 : 0,
		.q_filter = IDR(0, 14, 14),
		.q_elements = IDR(0, 16, 15),
		.timestamps = IDR(0, 28, 24),
		.context_bytes = IDR(2, 9, 5),
		.vmid_bytes = IDR(2, 14, 10),
		.vmid_choice = IDR(2, 30, 29),
		.min_threshold = IDR(3, 11, 0),
		.secure_levels = IDR(3, 19, 16),
		.non_secure_levels = IDR(3, 22, 20),
		.system_errors = IDR(3, 24, 24),
		.fixed_sync = IDR(3, 25, 25),
		.stall_control = IDR(3, 26, 26),
		.can_stall = IDR(3, 27, 26) == 3,
		.extra_pes = IDR(3, 13, 12) << 3 | IDR(3, 30, 28),
		.no_overflow = IDR(3, 31, 31),
		.ranges = min(IDR(4, 3, 0), 8UL),
		.comparators = 2 * min(IDR(4, 3, 0), 8UL),
		.pe_comparators = min(IDR(4, 15, 12), 8UL),
		.pairs = pairs,
		.selectors = 2 * pairs,
		.single_shots = min(IDR(4, 23, 20), 8UL),
		.contexts = min(IDR(4, 27, 24), 8UL),
		.vmids = min(IDR(4, 31, 28), 8UL),
		.inputs = IDR(5, 8, 0),
		.input_selectors = min(IDR(5, 11, 9), 4UL),
		.bus_triggers = IDR(5, 22, 22),
		.low_power_override = IDR(5, 23, 23),
		.states = IDR(5, 27, 25) ? 4 : 0,
		.transitions = IDR(5, 27, 25) ? 3 : 0,
		.counters = min(IDR(5, 30, 28), 4UL),
	};
}

/* Notes a row of @count registers. */
static void has(struct etm4 *etm, unsigned int offset, unsigned int count)
{
	for (; count && etm->nr_offsets < ARRAY_SIZE(etm->offsets); count--) {
		etm->offsets[etm->nr_offsets++] = offset;
		offset += etm4_is_wide(offset) ? 8 : 4;
	}
}

static void list_registers(struct etm4 *etm)
{
	const struct etm4_caps *caps = &etm->caps;
	unsigned int i;

	etm->nr_offsets = 0;
	has(etm, TRCPROCSELR, !!caps->extra_pes);
	has(etm, TRCCONFIGR, 1);
	has(etm, TRCAUXCTLR, 1);
	has(etm, TRCEVENTCTL0R, !!caps->events);
	has(etm, TRCEVENTCTL1R, 1);
	has(etm, TRCSTALLCTLR, caps->stall_control);
	has(etm, TRCTSCTLR, !!caps->timestamps);
	has(etm, TRCSYNCPR, !caps->fixed_sync);
	has(etm, TRCCCCTLR, caps->cycle_counts);
	has(etm, TRCBBCTLR, caps->branch_broadcast && caps->ranges);
	has(etm, TRCTRACEIDR, 1);
	has(etm, TRCQCTLR, caps->q_filter);
	has(etm, TRCVICTLR, 1);
	has(etm, TRCVIIECTLR, caps->ranges ? 2 : 0);
	has(etm, TRCVIPCSSCTLR, !!caps->pe_comparators);
	has(etm, TRCSEQEVR(0), caps->transitions);
	has(etm, TRCSEQRSTEVR, caps->states ? 2 : 0);
	has(etm, TRCEXTINSELR, !!caps->input_selectors);
	has(etm, TRCCNTRLDVR(0), caps->counters);
	has(etm, TRCCNTCTLR(0), caps->counters);
	has(etm, TRCCNTVR(0), caps->counters);
	has(etm, TRCRSCTLR(FIRST_SELECTOR), caps->pairs ? caps->selectors - FIRST_SELECTOR : 0);
	has(etm, TRCSSCCR(0), caps->single_shots);
	has(etm, TRCSSCSR(0), caps->single_shots);
	for (i = 0; i < caps->single_shots && caps->pe_comparators; i++)
		has(etm, TRCSSPCICR(i), !!(cs_read(&etm->cs, TRCSSCSR(i)) & SSCSR_HAS_PE_INPUT));
	has(etm, TRCACVR(0), caps->comparators);
	has(etm, TRCACATR(0), caps->comparators);
	has(etm, TRCCIDCVR(0), caps->contexts);
	has(etm, TRCVMIDCVR(0), caps->vmids);
	has(etm, TRCCIDCCTLR(0), DIV_ROUND_UP(caps->contexts, 4));
	/* A VMID of one byte has no mask. */
	has(etm, TRCVMIDCCTLR(0), caps->vmid_bytes > 1 ? DIV_ROUND_UP(caps->vmids, 4) : 0);
}

/* Returns -ENODEV if it is no ETMv4. */
int etm4_identify(struct etm4 *etm)
{
	struct cs_device *cs = &etm->cs;
	unsigned int i;
	int ret = -ENODEV;

	/* Some units answer with a bus error while the OS lock is set. */
	cs_unlock(cs);
	cs_write(cs, TRCOSLAR, 0);
	isb();
	etm->idr[1] = cs_read(cs, TRCIDR(1));
	if (IDR(1, 11, 8) == 4) {
		for (i = 0; i < ETM4_NR_IDRS; i++)
			etm->idr[i] = cs_read(cs, TRCIDR(i));
		read_caps(etm);
		list_registers(etm);
		ret = 0;
	}
	cs_lock(cs);
	return ret;
}
