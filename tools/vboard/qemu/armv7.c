/*
 * A made-up 32-bit board, with the cores and trace units of Arm's TC2
 *
 *   2 x Cortex-A7 with ETMv3.5, 2 x Cortex-A15 with PTM -> funnel -> ETF -> ETR
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qemu/module.h"
#include "qemu/units.h"
#include "cpu.h"
#include "etm3.h"
#include "tlb.h"

/* The Cortex-A8's values and the Cortex-A9's ETMCCR are plausible ones. */
static const Etm3Ids etm[] = {
    { 0x956, 0x410cf250, 0x8d014024, 0x344008f2 },      /* Cortex-A7 */
    { 0x921, 0x410cf230, 0x8d014024, 0x0000098a },      /* Cortex-A8 */
}, ptm[] = {
    { 0x95f, 0x411cf312, 0x8d294004, 0x34c01ac2 },      /* Cortex-A15 */
    { 0x950, 0x411cf301, 0x8d294004, 0x000008ea },      /* Cortex-A9 */
};

#define CORE(type, n) { type, .affinity = n, .pmu_spi = 68 + n }

#define UNIT(ids, n)                                                    \
    { "etm" #n, &etm3_kind, 0x2201c000 + n * 0x1000,                    \
      .outputs = { { "funnel", n } }, .core = n, .etm3_ids = ids }

static const Part parts[] = {
    UNIT(etm, 0), UNIT(etm, 1), UNIT(ptm, 2), UNIT(ptm, 3),
    { "etf", &tmc_kind, 0x20010000, 0x380, { { "etr" } }, .ram_size = 8 * KiB },
    { "funnel", &funnel_kind, 0x20040000, 0x34, { { "etf" } } },
    { "etr", &tmc_kind, 0x20070000, 0x1a40 },
    { }
};

static void create(DeviceState *gic)
{
    CPUState *cpu;

    CPU_FOREACH(cpu) {
        tlb_series_attach(ARM_CPU(cpu));
    }
}

static const Board board = {
    .name = "armv7",
    .cores = {
        CORE("cortex-a7", 0), CORE("cortex-a7", 1),
        CORE("cortex-a15", 2), CORE("cortex-a15", 3),
    },
    .low_ram = 0x80000000,
    .low_ram_limit = 1 * GiB,
    .high_ram = 0x880000000,
    .gic_distributor = 0x2c001000,
    .gic_cpu = 0x2c002000,
    .uarts = { { 0x1c090000, 5 }, { 0x1c0a0000, 6 } },
    .virtio = { { 0x1c130000, 42 }, { 0x1c131000, 43 } },
    .create = create,
    .parts = parts,
};

static void armv7_register(void)
{
    board_register(&board);
}

type_init(armv7_register)
