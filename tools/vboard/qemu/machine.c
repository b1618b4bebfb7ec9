/*
 * Builds a machine from a board's table
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/lockable.h"
#include "qemu/units.h"
#include "exec/address-spaces.h"
#include "hw/arm/boot.h"
#include "hw/arm/bsa.h"
#include "hw/boards.h"
#include "hw/char/pl011.h"
#include "hw/intc/arm_gic.h"
#include "hw/irq.h"
#include "hw/qdev-properties.h"
#include "system/device_tree.h"
#include "system/system.h"
#include "target/arm/gtimer.h"
#include "cpu.h"
#include "bare-metal.h"
#include "fabric.h"
#include "power.h"
#include "probe.h"
#include "rpu.h"
#include "service.h"
#include "share.h"
#include "smmu.h"

#define SPIS 192

typedef struct BoardClass {
    MachineClass parent;
    const Board *board;
} BoardClass;

static struct {
    hwaddr base, size;
    uint8_t *host;
    MemoryRegion region;
} banks[2];

static const char *bare_metal_file;
static bool with_el2;
static uint32_t midr;           /* if not the core type's */
static DeviceState *interrupt_controller;

qemu_irq board_ppi(unsigned core, unsigned ppi)
{
    return qdev_get_gpio_in(interrupt_controller,
                            SPIS + core * GIC_INTERNAL + GIC_NR_SGIS + ppi);
}

void *board_ram(hwaddr address)
{
    for (unsigned i = 0; i < ARRAY_SIZE(banks); i++) {
        if (address - banks[i].base < banks[i].size) {
            return banks[i].host + (address - banks[i].base);
        }
    }
    return NULL;
}

/* Half of the RAM, or more, lies above 4 GiB. */
static void create_ram(const Board *board, MachineState *machine)
{
    banks[0].base = board->low_ram;
    banks[0].size = MIN(ROUND_UP(machine->ram_size / 2, 2 * MiB),
                        board->low_ram_limit);
    banks[1].base = board->high_ram;
    banks[1].size = machine->ram_size - banks[0].size;
    for (unsigned i = 0; i < ARRAY_SIZE(banks); i++) {
        hwaddr offset = i ? banks[0].size : 0;

        banks[i].host = memory_region_get_ram_ptr(machine->ram) + offset;
        memory_region_init_alias(&banks[i].region, NULL, i ? "high" : "low",
                                 machine->ram, offset, banks[i].size);
        memory_region_add_subregion(get_system_memory(), banks[i].base,
                                    &banks[i].region);
    }
}

/* What a boot loader would add. QEMU has described the low bank. */
static void complete_tree(const struct arm_boot_info *info, void *fdt)
{
    g_autofree char *node = g_strdup_printf("/memory@%" HWADDR_PRIx,
                                            banks[1].base);
    static const uint8_t seed[64];  /* QEMU fills it in */

    qemu_fdt_setprop(fdt, "/chosen", "rng-seed", seed, sizeof(seed));
    qemu_fdt_add_subnode(fdt, node);
    qemu_fdt_setprop_string(fdt, node, "device_type", "memory");
    qemu_fdt_setprop_sized_cells(fdt, node, "reg", 2, banks[1].base,
                                 2, banks[1].size);
}

static void create_core(const Board *board, unsigned n)
{
    g_autofree char *type = g_strconcat(board->cores[n].type,
                                        ARM_CPU_TYPE_SUFFIX, NULL);
    Object *cpu = object_new(type);

    object_property_set_int(cpu, "mp-affinity", board->cores[n].affinity,
                            &error_abort);
    object_property_set_int(cpu, "cntfrq", TIMER_HZ, &error_abort);
    object_property_set_bool(cpu, "has_el2", with_el2, &error_abort);
    object_property_set_bool(cpu, "has_el3", false, &error_abort);
    ARM_CPU(cpu)->midr = midr ?: ARM_CPU(cpu)->midr;
    qdev_realize(DEVICE(cpu), NULL, &error_fatal);
    probe_attach(ARM_CPU(cpu));
    service_attach(ARM_CPU(cpu));
}

static DeviceState *create_gic(const Board *board, unsigned cores)
{
    DeviceState *gic = qdev_new(TYPE_ARM_GIC);
    SysBusDevice *bus = SYS_BUS_DEVICE(gic);

    qdev_prop_set_uint32(gic, "revision", 2);
    qdev_prop_set_uint32(gic, "num-cpu", cores);
    qdev_prop_set_uint32(gic, "num-irq", SPIS + GIC_INTERNAL);
    sysbus_realize_and_unref(bus, &error_fatal);
    sysbus_mmio_map(bus, 0, board->gic_distributor);
    sysbus_mmio_map(bus, 1, board->gic_cpu);
    for (unsigned n = 0; n < cores; n++) {
        DeviceState *cpu = DEVICE(qemu_get_cpu(n));
        unsigned private = SPIS + n * GIC_INTERNAL;

        qdev_connect_gpio_out(cpu, GTIMER_PHYS,
            qdev_get_gpio_in(gic, private + ARCH_TIMER_NS_EL1_IRQ));
        qdev_connect_gpio_out(cpu, GTIMER_VIRT,
            qdev_get_gpio_in(gic, private + ARCH_TIMER_VIRT_IRQ));
        qdev_connect_gpio_out(cpu, GTIMER_HYP,
            qdev_get_gpio_in(gic, private + ARCH_TIMER_NS_EL2_IRQ));
        qdev_connect_gpio_out_named(cpu, "pmu-interrupt", 0,
            qdev_get_gpio_in(gic, board->cores[n].pmu_spi));
        sysbus_connect_irq(bus, n, qdev_get_gpio_in(cpu, ARM_CPU_IRQ));
        sysbus_connect_irq(bus, cores + n, qdev_get_gpio_in(cpu, ARM_CPU_FIQ));
    }
    interrupt_controller = gic;
    return gic;
}

static void gate_clock(void *unused, int line, int on)
{
    QEMU_LOCK_GUARD(&fabric_lock);
    fabric_catch_up();
    fabric_unreachable = on ? NULL : "its clock is off, which hangs the bus";
}

static void create_devices(const Board *board, DeviceState *gic)
{
    for (unsigned i = 0; i < ARRAY_SIZE(board->uarts); i++) {
        pl011_create(board->uarts[i].base,
                     qdev_get_gpio_in(gic, board->uarts[i].spi), serial_hd(i));
    }
    for (unsigned i = 0; i < ARRAY_SIZE(board->virtio); i++) {
        DeviceState *transport = sysbus_create_simple("virtio-mmio",
            board->virtio[i].base, qdev_get_gpio_in(gic, board->virtio[i].spi));

        share_guard(SYS_BUS_DEVICE(transport));
    }
    if (board->rtc.base) {
        sysbus_create_simple("pl031", board->rtc.base,
                             qdev_get_gpio_in(gic, board->rtc.spi));
    }
    if (board->gpio.base) {
        /* The line is pulled up until Linux drives it. */
        DeviceState *gpio = sysbus_create_simple("pl061", board->gpio.base,
            qdev_get_gpio_in(gic, board->gpio.spi));

        qdev_connect_gpio_out(gpio, 0, qemu_allocate_irq(gate_clock, NULL, 0));
    }
    if (board->smmu.base) {
        smmu_create(board->smmu.base, qdev_get_gpio_in(gic, board->smmu.spi),
                    board->smmu_401);
    }
    if (board->create) {
        board->create(gic);
    }
}

static void leave_running(const struct BootWrite *write)
{
    for (; write && write->address; write++) {
        address_space_stl_le(&address_space_memory, write->address,
                             write->value, MEMTXATTRS_UNSPECIFIED, NULL);
    }
}

static void board_init(MachineState *machine)
{
    const Board *board = ((BoardClass *)MACHINE_GET_CLASS(machine))->board;
    static struct arm_boot_info boot = {
        .psci_conduit = QEMU_PSCI_CONDUIT_SMC,
        .modify_dtb = complete_tree,
    };

    create_ram(board, machine);
    for (unsigned n = 0; n < machine->smp.cpus; n++) {
        create_core(board, n);
    }
    create_devices(board, create_gic(board, machine->smp.cpus));
    fabric_create(board->parts);
    if (has_fault(board->parts, "left-running")) {
        leave_running(board->boot_writes);
    }
    rpu_create();
    power_create(has_fault(board->parts, "left-running"));
    if (bare_metal_file) {
        bare_metal_create(board->bare_metal_ram, bare_metal_file);
    }
    boot.loader_start = banks[0].base;
    boot.ram_size = banks[0].size;
    arm_load_kernel(ARM_CPU(first_cpu), machine, &boot);
}

static void set_start_timestamps(Object *machine, bool value, Error **errp)
{
    fabric_options.start_timestamps = value;
}

static void set_trace_port(Object *machine, const char *value, Error **errp)
{
    fabric_options.trace_port = g_strdup(value);
}

static void set_bare_metal(Object *machine, const char *value, Error **errp)
{
    bare_metal_file = g_strdup(value);
}

static void set_firmware(Object *machine, const char *value, Error **errp)
{
    rpu_add_firmware(value);
    MACHINE(machine)->smp.max_cpus++;
}

static void set_arm11(Object *machine, bool value, Error **errp)
{
    rpu_has_arm11 = value;
}

static void set_el2(Object *machine, bool value, Error **errp)
{
    with_el2 = value;
}

static void set_faults(Object *machine, const char *value, Error **errp)
{
    faults_set(value);
}

static void board_class_init(ObjectClass *class, void *data)
{
    MachineClass *mc = MACHINE_CLASS(class);
    const Board *board = data;
    unsigned cores = 0;

    while (cores < BOARD_MAX_CORES && board->cores[cores].type) {
        cores++;
    }
    ((BoardClass *)class)->board = board;
    mc->desc = board->name;
    mc->init = board_init;
    mc->min_cpus = mc->max_cpus = mc->default_cpus = cores;
    mc->default_ram_id = "ram";
    mc->minimum_page_bits = 12;
    object_class_property_add_uint32_ptr(class, "link-rate",
                                         &fabric_options.link_rate,
                                         OBJ_PROP_FLAG_READWRITE);
    object_class_property_add_bool(class, "start-timestamps", NULL,
                                   set_start_timestamps);
    object_class_property_add_str(class, "trace-port", NULL, set_trace_port);
    object_class_property_add_str(class, "bare-metal", NULL, set_bare_metal);
    object_class_property_add_str(class, "firmware0", NULL, set_firmware);
    object_class_property_add_str(class, "firmware1", NULL, set_firmware);
    object_class_property_add_bool(class, "arm11", NULL, set_arm11);
    object_class_property_add_bool(class, "el2", NULL, set_el2);
    object_class_property_add_uint32_ptr(class, "midr", &midr,
                                         OBJ_PROP_FLAG_READWRITE);
    object_class_property_add_str(class, "faults", NULL, set_faults);
}

void board_register(const Board *board)
{
    g_autofree char *name = g_strconcat(board->name, TYPE_MACHINE_SUFFIX, NULL);
    const TypeInfo info = {
        .name = name,
        .parent = TYPE_MACHINE,
        .class_size = sizeof(BoardClass),
        .class_init = board_class_init,
        .class_data = (void *)board,
    };

    type_register_static(&info);
}
