/*
 * A core's external debug and PMU interfaces (Arm DDI 0487, DDI 0500)
 *
 * The PMU's counters are the ones behind its system registers. The debug block
 * has only what says whether the PMU can be reached.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "hw/irq.h"
#include "cpu.h"
#include "internals.h"
#include "fabric.h"
#include "power.h"

REG32(PMEVCNTR, 0x000)
REG32(PMCCNTR, 0x0f8)
REG32(PMCCNTR_HIGH, 0x0fc)
REG32(PMEVTYPER, 0x400)
REG32(PMCCFILTR, 0x47c)
REG32(PMCNTENSET, 0xc00)
REG32(PMCNTENCLR, 0xc20)
REG32(PMINTENSET, 0xc40)
REG32(PMINTENCLR, 0xc60)
REG32(PMOVSCLR, 0xc80)
REG32(PMOVSSET, 0xcc0)
REG32(PMCFGR, 0xe00)
REG32(PMCR, 0xe04)
REG32(PMCEID0, 0xe20)
REG32(PMCEID1, 0xe24)

REG32(OSLAR, 0x300)
REG32(EDPRCR, 0x310)
REG32(EDPRSR, 0x314)

REG32(DEVAFF0, 0xfa8)
REG32(DEVAFF1, 0xfac)

#define COUNTERS 6
#define COUNTER_MASK (BIT(31) | (BIT(COUNTERS) - 1))
#define FILTER_MASK 0xc8000000

typedef struct CpuPmu {
    Component component;
    bool changing_level;        /* QEMU has begun an operation of its own */
} CpuPmu;

typedef struct CpuDebug {
    Component component;
    uint32_t edprcr;
    bool was_off;
} CpuDebug;

static ARMCPU *core_of(const Component *c)
{
    return ARM_CPU(qemu_get_cpu(c->part->core));
}

static bool is_os_locked(const Component *c)
{
    return extract64(core_of(c)->env.cp15.oslsr_el1, 1, 1);
}

static bool read_affinity(Component *c, unsigned offset, uint32_t *value)
{
    if (offset == A_DEVAFF0) {
        *value = BIT(31) | arm_cpu_mp_affinity(core_of(c));
    }
    return offset == A_DEVAFF0 || offset == A_DEVAFF1;
}

/* Until end(), the core's state holds the counters' present values. */
static CPUARMState *begin(Component *c, unsigned offset)
{
    CPUARMState *env = &core_of(c)->env;

    require(c, !is_os_locked(c), "access at offset 0x%03x while the core's "
            "OS lock is set, which is a bus error", offset);
    if (!((CpuPmu *)c)->changing_level) {
        pmu_op_start(env);
    }
    return env;
}

static void end(Component *c, CPUARMState *env)
{
    uint64_t enabled = env->cp15.c9_pmcnten;

    /* With nothing enabled, this only notes where each event stands. */
    env->cp15.c9_pmcnten = 0;
    pmu_op_start(env);
    env->cp15.c9_pmcnten = enabled;
    if (!((CpuPmu *)c)->changing_level) {
        pmu_op_finish(env);
    }
    qemu_set_irq(core_of(c)->pmu_interrupt, env->cp15.c9_pmcr & PMCRE &&
                 env->cp15.c9_pminten & env->cp15.c9_pmovsr);
}

static uint64_t *find_register(CPUARMState *env, unsigned offset)
{
    switch (offset) {
    case A_PMEVCNTR ... A_PMEVCNTR + 8 * (COUNTERS - 1):
        return offset % 8 ? NULL : &env->cp15.c14_pmevcntr[offset / 8];
    case A_PMCCNTR ... A_PMCCNTR_HIGH:
        return &env->cp15.c15_ccnt;
    case A_PMEVTYPER ... A_PMEVTYPER + 4 * (COUNTERS - 1):
        return &env->cp15.c14_pmevtyper[(offset - A_PMEVTYPER) / 4];
    case A_PMCCFILTR:
        return &env->cp15.pmccfiltr_el0;
    case A_PMCNTENSET:
    case A_PMCNTENCLR:
        return &env->cp15.c9_pmcnten;
    case A_PMINTENSET:
    case A_PMINTENCLR:
        return &env->cp15.c9_pminten;
    case A_PMOVSSET:
    case A_PMOVSCLR:
        return &env->cp15.c9_pmovsr;
    case A_PMCR:
        return &env->cp15.c9_pmcr;
    }
    return NULL;
}

static bool pmu_read(Component *c, unsigned offset, uint32_t *value)
{
    CPUARMState *env;
    uint64_t *reg;

    if (read_affinity(c, offset, value)) {
        return true;
    }
    env = begin(c, offset);
    reg = find_register(env, offset);
    if (reg) {
        *value = *reg >> (offset == A_PMCCNTR_HIGH ? 32 : 0);
    }
    end(c, env);
    switch (offset) {
    case A_PMCR:
        *value &= 0x7f;
        return true;
    case A_PMCFGR:
        *value = 0x1ff00 | COUNTERS;
        return true;
    case A_PMCEID0:
        *value = core_of(c)->pmceid0;
        return true;
    case A_PMCEID1:
        *value = core_of(c)->pmceid1;
        return true;
    }
    return reg;
}

static void write_register(CPUARMState *env, uint64_t *reg, unsigned offset,
                           uint32_t value)
{
    switch (offset) {
    case A_PMCNTENSET:
    case A_PMINTENSET:
    case A_PMOVSSET:
        *reg |= value & COUNTER_MASK;
        break;
    case A_PMCNTENCLR:
    case A_PMINTENCLR:
    case A_PMOVSCLR:
        *reg &= ~(uint64_t)value;
        break;
    case A_PMEVTYPER ... A_PMCCFILTR:
        *reg = value & (FILTER_MASK | (offset == A_PMCCFILTR ? 0 : 0x3ff));
        break;
    case A_PMCR:
        *reg = deposit64(*reg, 0, 7, value & ~(PMCRP | PMCRC));
        if (value & PMCRP) {
            memset(env->cp15.c14_pmevcntr, 0, sizeof(env->cp15.c14_pmevcntr));
        }
        if (value & PMCRC) {
            env->cp15.c15_ccnt = 0;
        }
        break;
    default:
        *reg = deposit64(*reg, offset == A_PMCCNTR_HIGH ? 32 : 0, 32, value);
    }
}

static bool pmu_write(Component *c, unsigned offset, uint32_t value)
{
    CPUARMState *env = begin(c, offset);
    uint64_t *reg = find_register(env, offset);

    if (reg) {
        write_register(env, reg, offset, value);
    }
    end(c, env);
    return reg;
}

static void level_changes(ARMCPU *cpu, void *pmu)
{
    ((CpuPmu *)pmu)->changing_level = true;
}

static void level_changed(ARMCPU *cpu, void *pmu)
{
    ((CpuPmu *)pmu)->changing_level = false;
}

static void pmu_init_model(Component *c)
{
    arm_register_pre_el_change_hook(core_of(c), level_changes, c);
    arm_register_el_change_hook(core_of(c), level_changed, c);
}

static bool pmu_needs_core(unsigned offset)
{
    return offset < 0xf00;
}

const ComponentKind cpu_pmu_kind = {
    .size = sizeof(CpuPmu),
    .part_number = 0x9d3,
    .devtype = 0x16,
    .devarch = 0x47702a16,
    .authstatus = 0xcc,
    .no_claim_tags = true,
    .init = pmu_init_model,
    .read = pmu_read,
    .write = pmu_write,
    .needs_core = pmu_needs_core,
};

static bool debug_read(Component *c, unsigned offset, uint32_t *value)
{
    CpuDebug *d = (CpuDebug *)c;
    bool on = power_core_is_on(c->part->core);

    switch (offset) {
    case A_EDPRCR:
        *value = d->edprcr;
        return true;
    case A_EDPRSR:
        /* Powered, was powered down, was reset, and the OS lock */
        *value = on | d->was_off << 1 | (on && d->was_off) << 3 |
                 (on && is_os_locked(c)) << 5;
        d->was_off &= c->locked || !on;
        return true;
    }
    return read_affinity(c, offset, value);
}

static bool debug_write(Component *c, unsigned offset, uint32_t value)
{
    uint64_t *oslsr = &core_of(c)->env.cp15.oslsr_el1;

    switch (offset) {
    case A_EDPRCR:
        ((CpuDebug *)c)->edprcr = value & 9;
        return true;
    case A_OSLAR:
        *oslsr = deposit64(*oslsr, 1, 1, value);
        return true;
    }
    return false;
}

static bool debug_needs_core(unsigned offset)
{
    return offset == A_OSLAR;
}

static void debug_power_down(Component *c)
{
    ((CpuDebug *)c)->was_off = true;
}

const ComponentKind cpu_debug_kind = {
    .size = sizeof(CpuDebug),
    .part_number = 0xd03,
    .devtype = 0x15,
    .devarch = 0x47706a15,
    .authstatus = 0xcc,
    .init = debug_power_down,
    .read = debug_read,
    .write = debug_write,
    .needs_core = debug_needs_core,
    .power_down = debug_power_down,
};
