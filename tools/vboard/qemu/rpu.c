/*
 * The Zynq UltraScale+'s two real-time cores, and their power
 *
 * A core and its trace unit have power while Linux asks the platform management
 * unit for it (Xilinx UG1200), or while the core runs. Each core sees only RAM
 * of its own at 0, and the registers below, which are the virtual board's.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/error-report.h"
#include "qemu/timer.h"
#include "qemu/units.h"
#include "cpu.h"
#include "elf.h"
#include "hw/boards.h"
#include "hw/irq.h"
#include "hw/loader.h"
#include "target/arm/arm-powerctl.h"
#include "etm3.h"
#include "power.h"
#include "rpu.h"

#define RAM_SIZE (256 * KiB)
#define REGISTERS 0x80000000

REG32(REPORT, 0x0)              /* a word for vboard-firmware to print */
REG32(STOP, 0x4)
REG32(ALARM, 0x8)               /* ends the IRQ; the next comes in so many ns */

#define PM_CALL 0xc2000000
#define PM_VERSION 0x10000
#define ZU9EG_IDCODE 0x24738093
#define NODE_RPU_0 7
#define CAPABILITY_ACCESS 1

enum {
    PM_GET_API_VERSION = 1,
    PM_REQUEST_NODE = 13,
    PM_RELEASE_NODE,
    PM_SET_REQUIREMENT,
    PM_INIT_FINALIZE = 21,
    PM_GET_CHIPID = 24,
    PM_GET_TRUSTZONE_VERSION = 0xa03,
};

/* All under the big lock */
static struct Core {
    const char *file;
    ARMCPU *cpu;
    uint64_t entry;
    MemoryRegion memory, ram, registers;
    QEMUTimer *alarm;
    bool wanted;
    ServiceFirmware state;
} cores[RPU_CORES];

bool rpu_has_arm11;

const Etm3Ids *rpu_etm_ids(void)
{
    static const Etm3Ids r5 = { 0x931, 0x4104f230, 0x8d014024, 0x000009ba };
    static const Etm3Ids etm11 = { 0x920, 0x41013220, 0x8d014024, 0x000008a2 };

    return rpu_has_arm11 ? &etm11 : &r5;
}

void rpu_add_firmware(const char *file)
{
    cores[!!cores[0].file].file = g_strdup(file);
}

static void update_power(struct Core *core)
{
    power_switch(RPU_FIRST_CORE + (core - cores),
                 core->wanted || core->state.running);
}

static void set_alarm(struct Core *core, uint32_t ns)
{
    qemu_irq_lower(qdev_get_gpio_in(DEVICE(core->cpu), ARM_CPU_IRQ));
    timer_del(core->alarm);
    if (ns) {
        timer_mod(core->alarm, fabric_now() + ns);
    }
}

static void ring(void *cpu)
{
    qemu_irq_raise(qdev_get_gpio_in(cpu, ARM_CPU_IRQ));
}

static uint64_t read_register(void *opaque, hwaddr offset, unsigned size)
{
    violation("rpu", "its registers cannot be read");
}

static void write_register(void *opaque, hwaddr offset, uint64_t value,
                           unsigned size)
{
    struct Core *core = opaque;

    if (offset == A_ALARM) {
        set_alarm(core, value);
    } else if (offset == A_STOP) {
        set_alarm(core, 0);
        arm_set_cpu_off(arm_cpu_mp_affinity(core->cpu));
        core->state.running = false;
        update_power(core);
    } else if (core->state.count < ARRAY_SIZE(core->state.reports)) {
        core->state.reports[core->state.count++] = value;
    } else {
        violation("rpu", "too many reports");
    }
}

static const MemoryRegionOps register_ops = {
    .read = read_register,
    .write = write_register,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid = { .min_access_size = 4, .max_access_size = 4 },
};

static void create_core(struct Core *core)
{
    Object *cpu = object_new(rpu_has_arm11 ? ARM_CPU_TYPE_NAME("arm1176") :
                                             ARM_CPU_TYPE_NAME("cortex-r5"));
    const char *name = core == cores ? "rpu0" : "rpu1";
    uint64_t end;

    core->cpu = ARM_CPU(cpu);
    core->alarm = timer_new_ns(QEMU_CLOCK_VIRTUAL, ring, cpu);
    memory_region_init(&core->memory, NULL, name, 4 * GiB);
    memory_region_init_ram(&core->ram, NULL, name, RAM_SIZE, &error_fatal);
    memory_region_init_io(&core->registers, NULL, &register_ops, core, name,
                          A_ALARM + 4);
    memory_region_add_subregion(&core->memory, 0, &core->ram);
    memory_region_add_subregion(&core->memory, REGISTERS, &core->registers);

    object_property_set_link(cpu, "memory", OBJECT(&core->memory),
                             &error_abort);
    object_property_set_int(cpu, "mp-affinity", 0xff00 + (core - cores),
                            &error_abort);
    object_property_set_bool(cpu, "start-powered-off", true, &error_abort);
    if (rpu_has_arm11) {
        object_property_set_bool(cpu, "has_el3", false, &error_abort);
    }
    qdev_realize(DEVICE(cpu), NULL, &error_fatal);
    probe_attach(core->cpu);
    if (load_elf_as(core->file, NULL, NULL, NULL, &core->entry, NULL, &end,
                    NULL, ELFDATA2LSB, EM_ARM, 1, 0, CPU(cpu)->as) <= 0 ||
        end > RAM_SIZE) {
        error_report("%s is no 32-bit Arm ELF program for the first 256 KiB",
                     core->file);
        exit(EXIT_FAILURE);
    }
}

void rpu_create(void)
{
    for (struct Core *core = cores; core < cores + RPU_CORES; core++) {
        if (core->file) {
            create_core(core);
        }
        if (current_machine->smp.cpus == RPU_FIRST_CORE) {
            update_power(core);
        }
    }
}

static struct Core *find_core(const ServiceFirmware *request)
{
    if (request->core >= RPU_CORES || !cores[request->core].cpu) {
        violation("rpu", "core %u has no program: use --firmware",
                  request->core);
    }
    return &cores[request->core];
}

void rpu_start(const ServiceFirmware *request)
{
    struct Core *core = find_core(request);

    if (core->cpu->power_state != PSCI_OFF || core->state.running) {
        violation("rpu", "core %u is running already", request->core);
    }
    core->state = (ServiceFirmware) { request->core, .running = true };
    update_power(core);
    core->cpu->env.probe_waypoint = RUN_RESET;
    arm_set_cpu_on(arm_cpu_mp_affinity(core->cpu), core->entry,
                   request->argument, 1, false);
}

void rpu_read(ServiceFirmware *state)
{
    struct Core *core = find_core(state);

    *state = core->state;
    state->running |= core->cpu->power_state != PSCI_OFF;
}

/* Each register holds two words. A reply begins with a status of 0. */
bool rpu_firmware_call(uint64_t *x)
{
    uint32_t call = x[0] - PM_CALL, node = x[1] - NODE_RPU_0;

    switch (call) {
    case PM_GET_API_VERSION:
    case PM_GET_TRUSTZONE_VERSION:
        x[0] = (uint64_t)PM_VERSION << 32;
        return true;
    case PM_GET_CHIPID:
        x[0] = (uint64_t)ZU9EG_IDCODE << 32;
        x[1] = 0;
        return true;
    case PM_REQUEST_NODE:
    case PM_RELEASE_NODE:
    case PM_SET_REQUIREMENT:
        if (node < RPU_CORES) {
            cores[node].wanted = call != PM_RELEASE_NODE &&
                                 x[1] >> 32 & CAPABILITY_ACCESS;
            update_power(&cores[node]);
        }
        /* fall through */
    case PM_INIT_FINALIZE:
        x[0] = 0;
        return true;
    }
    return false;
}
