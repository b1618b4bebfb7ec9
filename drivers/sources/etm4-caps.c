// SPDX-License-Identifier: GPL-2.0-only
/* Finding out what a trace unit has, and so which of its registers exist. */
#include <asm/cputype.h>

#include "etm4.h"

#define IDR(n, high, low) FIELD_GET(GENMASK(high, low), etm->idr[n])

#define DEVARCH_REVISION	GENMASK(19, 16)
#define DEVARCH_ETM4		0x47704a13
#define DEVARCH_ETE		0x47705a13
#define DEVAFF_VALID		BIT(31)
#define DEVAFF_AFFINITY		GENMASK(23, 0)
#define OSLSR_MODEL		(GENMASK(4, 3) | BIT(0))
#define OSLSR_CPUS_LOCK		BIT(4)

#define DFR0_TRACE		GENMASK_ULL(7, 4)
#define DFR0_PMU		GENMASK_ULL(11, 8)
#define DFR0_TRACE_FILTER	GENMASK_ULL(43, 40)
#define PMU_NOT_STANDARD	0xf

static bool is_architecture(const struct etm4 *etm, u32 devarch)
{
	return (etm->devarch & ~DEVARCH_REVISION) == devarch;
}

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
		.ete = is_architecture(etm, DEVARCH_ETE),
	};
}

static void read_cpu_caps(struct etm4 *etm)
{
	u64 features = read_sysreg(id_aa64dfr0_el1);

	etm->midr = read_cpuid_id();
	etm->caps.trace_filter = FIELD_GET(DFR0_TRACE_FILTER, features);
	etm->caps.pmu = FIELD_GET(DFR0_PMU, features) % PMU_NOT_STANDARD;
	if (etm->caps.pmu) {
		etm->common_events[0] = read_sysreg(pmceid0_el0);
		etm->common_events[1] = read_sysreg(pmceid1_el0);
	}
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
	has(etm, TRCEXTINSELR(0), caps->ete ? caps->input_selectors : !!caps->input_selectors);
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

/*
 * Returns -ENXIO if the CPU has no system registers for it, -EXDEV if it is
 * another CPU's, and -ENODEV if it is neither an ETMv4 nor an ETE.
 */
int etm4_identify(struct etm4 *etm)
{
	struct cs_device *cs = &etm->cs;
	unsigned int i;
	int ret = -ENODEV;
	u32 affinity;

	if (!cs->base && !FIELD_GET(DFR0_TRACE, read_sysreg(id_aa64dfr0_el1)))
		return -ENXIO;
	affinity = cs->base ? cs_read(cs, TRCDEVAFF0) : 0;
	if (affinity & DEVAFF_VALID && (affinity ^ read_cpuid_mpidr()) & DEVAFF_AFFINITY)
		return -EXDEV;

	/* Some units answer with a bus error while the OS lock is set. */
	etm->own_os_lock = (cs_read(cs, TRCOSLSR) & OSLSR_MODEL) != OSLSR_CPUS_LOCK;
	etm4_unlock(etm);
	etm->devarch = cs_read(cs, CS_DEVARCH);
	etm->idr[1] = cs_read(cs, TRCIDR(1));
	if (IDR(1, 11, 8) == 4 || is_architecture(etm, DEVARCH_ETM4) ||
	    is_architecture(etm, DEVARCH_ETE)) {
		for (i = 0; i < ETM4_NR_IDRS; i++)
			etm->idr[i] = cs_read(cs, TRCIDR(i));
		read_caps(etm);
		read_cpu_caps(etm);
		list_registers(etm);
		ret = 0;
	}
	cs_lock(cs);
	return ret;
}
