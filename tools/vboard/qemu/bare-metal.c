/*
 * A core that runs a bare-metal program in place of Linux
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/error-report.h"
#include "qemu/units.h"
#include "cpu.h"
#include "exec/address-spaces.h"
#include "exec/exec-all.h"
#include "hw/boards.h"
#include "hw/loader.h"
#include "target/arm/arm-powerctl.h"
#include "bare-metal.h"
#include "fabric.h"

#define RAM_SIZE (8 * MiB)

/* All under the big lock */
static ARMCPU *core;
static hwaddr entry;
static bool waiting, started;
static uint64_t doorbell[2];

void bare_metal_create(hwaddr base, const char *file)
{
    static MemoryRegion ram;

    core = ARM_CPU(qemu_get_cpu(current_machine->smp.cpus - 1));
    entry = base;
    memory_region_init_ram(&ram, NULL, "bare-metal", RAM_SIZE, &error_fatal);
    memory_region_add_subregion(get_system_memory(), base, &ram);
    if (!base || load_image_targphys(file, base, RAM_SIZE) <= 0) {
        error_report("this board cannot run %s on a core of its own", file);
        exit(EXIT_FAILURE);
    }
}

void bare_metal_start(void)
{
    if (core) {
        started = false;
        arm_set_cpu_on(arm_cpu_mp_affinity(core), entry, 0, 1, true);
    }
}

bool bare_metal_runs_on(const CPUState *cpu)
{
    return core && CPU(core) == cpu;
}

void bare_metal_wait(ARMCPU *cpu)
{
    CPUState *cs = CPU(cpu);

    if (cpu != core) {
        violation("bare-metal", "another core waits for the doorbell");
    }
    waiting = started = true;
    cs->exception_index = EXCP_HLT;
    cs->halted = 1;
    cpu_loop_exit(cs);
}

bool bare_metal_is_idle(void)
{
    if (!core) {
        violation("bare-metal", "no core runs a program: use --bare-metal");
    }
    return waiting || (started && core->power_state == PSCI_OFF);
}

static void wake(CPUState *cs, run_on_cpu_data unused)
{
    memcpy(core->env.xregs, doorbell, sizeof(doorbell));
    cs->halted = 0;
}

/* A core that is off starts afresh, and ignores the command. */
void bare_metal_ring(uint64_t command, uint64_t argument)
{
    if (!bare_metal_is_idle()) {
        violation("bare-metal", "the doorbell rang while the core is busy");
    }
    if (!waiting) {
        bare_metal_start();
        return;
    }
    waiting = false;
    doorbell[0] = command;
    doorbell[1] = argument;
    async_run_on_cpu(CPU(core), wake, RUN_ON_CPU_NULL);
}
