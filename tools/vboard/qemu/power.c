/*
 * The cores' power, and the PSCI calls that switch it (Arm DEN 0022)
 *
 * A core that powers down loses its trace unit's and its PMU's state, whatever
 * TRCPDCR asks. A system suspend takes the fabric's state too. The generic
 * timer is always on.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qemu/lockable.h"
#include "cpu.h"
#include "exec/cputlb.h"
#include "exec/exec-all.h"
#include "hw/irq.h"
#include "internals.h"
#include "system/runstate.h"
#include "bare-metal.h"
#include "fabric.h"
#include "hooks.h"
#include "power.h"
#include "probe.h"
#include "rpu.h"
#include "self-hosted.h"

#define PSCI_CPU_OFF 0x84000002
#define PSCI_FEATURES 0x8400000a
#define PSCI_CPU_SUSPEND 0xc4000001
#define PSCI_SYSTEM_SUSPEND 0xc400000e
#define STATE_POWER_DOWN BIT(16)

#define OS_LOCK BIT(1)

static bool off[BOARD_MAX_CORES];

bool power_core_is_on(unsigned core)
{
    return !off[core];
}

void power_core_wakes(unsigned core)
{
    QEMU_LOCK_GUARD(&fabric_lock);
    off[core] = false;
}

void power_switch(unsigned core, bool on)
{
    QEMU_LOCK_GUARD(&fabric_lock);
    if (!on && !off[core]) {
        fabric_catch_up();
        fabric_power_down(core, false);
    }
    off[core] = !on;
}

static void reset_pmu(ARMCPU *cpu)
{
    CPUARMState *env = &cpu->env;

    pmu_op_start(env);
    env->cp15.c9_pmcr &= ~PMCR_WRITABLE_MASK;
    env->cp15.c9_pmcnten = env->cp15.c9_pminten = env->cp15.c9_pmovsr = 0;
    env->cp15.c15_ccnt = env->cp15.pmccfiltr_el0 = 0;
    memset(env->cp15.c14_pmevcntr, 0, sizeof(env->cp15.c14_pmevcntr));
    memset(env->cp15.c14_pmevtyper, 0, sizeof(env->cp15.c14_pmevtyper));
    pmu_op_finish(env);
    qemu_irq_lower(cpu->pmu_interrupt);
}

static void power_down(ARMCPU *cpu, bool fabric_too)
{
    unsigned core = CPU(cpu)->cpu_index;

    reset_pmu(cpu);
    cpu->env.cp15.oslsr_el1 |= OS_LOCK;
    cpu->env.probe_waypoint = RUN_RESET;

    QEMU_LOCK_GUARD(&fabric_lock);
    fabric_catch_up();
    fabric_power_down(core, fabric_too);
    self_hosted_power_down(core);
    counters.power_downs++;
    off[core] = true;
}

/* An interrupt wakes the core at @entry, with its MMU and caches off. */
static G_NORETURN void suspend(ARMCPU *cpu, uint64_t entry, uint64_t context,
                               bool system)
{
    CPUARMState *env = &cpu->env;
    CPUState *cs = CPU(cpu);

    power_down(cpu, system);
    env->cp15.sctlr_el[arm_current_el(env)] &= ~(SCTLR_M | SCTLR_C | SCTLR_I);
    env->daif = PSTATE_DAIF;
    env->xregs[0] = context;
    env->pc = entry;
    tlb_flush(cs);
    arm_rebuild_hflags(env);
    cs->exception_index = EXCP_HLT;
    cs->halted = 1;
    cpu_loop_exit(cs);
}

bool power_firmware_call(ARMCPU *cpu)
{
    uint64_t *x = cpu->env.xregs;

    if (!is_a64(&cpu->env)) {
        if (cpu->env.regs[0] == PSCI_CPU_OFF) {
            power_down(cpu, false);
        }
        return false;
    }
    switch ((uint32_t)x[0]) {
    case PSCI_CPU_OFF:
        power_down(cpu, false);
        return false;
    case PSCI_CPU_SUSPEND:
        if (x[1] & STATE_POWER_DOWN) {
            suspend(cpu, x[2], x[3], false);
        }
        return false;
    case PSCI_SYSTEM_SUSPEND:
        suspend(cpu, x[1], x[2], true);
    case PSCI_FEATURES:
        if ((uint32_t)x[1] != PSCI_SYSTEM_SUSPEND) {
            return false;
        }
        x[0] = 0;
        return true;
    case BARE_METAL_WAIT:
        bare_metal_wait(cpu);
    }
    return rpu_firmware_call(x);
}

static void start(void *all_on, bool running, RunState state)
{
    CPUState *cs;

    if (!running) {
        return;
    }
    CPU_FOREACH(cs) {
        if (!all_on && ARM_CPU(cs)->power_state == PSCI_OFF) {
            off[cs->cpu_index] = true;
        }
    }
    bare_metal_start();
}

void power_create(bool all_on)
{
    qemu_add_vm_change_state_handler(start, GINT_TO_POINTER(all_on));
}
