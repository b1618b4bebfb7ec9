/*
 * The Zynq UltraScale+ MPSoC
 *
 * Its trace fabric is at the real addresses. The UARTs and virtio transports
 * are the virtual board's own.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qemu/module.h"
#include "qemu/units.h"
#include "etm.h"

static const EtmIds a53_etm = {
    .part_number = 0x95d,
    .idr = { 0x28000ea1, 0x4100f404, 0x00000488, 0x0d7b0004, 0x11170004,
             0x28c7081e },
};

#define A53(n) { "cortex-a53", .affinity = n, .pmu_spi = 143 + n }

#define ETM(n)                                                          \
    { "etm" #n, &etm_kind, 0xfec40000 + n * 0x100000,                   \
      .outputs = { { "funnel1", n } }, .core = n, .etm_ids = &a53_etm }

static const Part parts[] = {
    ETM(0), ETM(1), ETM(2), ETM(3),
    { "tsgen", &tsgen_kind, 0xfe900000 },
    { "funnel0", &funnel_kind, 0xfe910000, 0x33, { { "funnel2", 3 } } },
    { "funnel1", &funnel_kind, 0xfe920000, 0x34, { { "etf1" } } },
    { "funnel2", &funnel_kind, 0xfe930000, 0x34, { { "etf2" } } },
    { "etf1", &tmc_kind, 0xfe940000, 0x380, { { "funnel2", 2 } },
      .ram_size = 4 * KiB },
    { "etf2", &tmc_kind, 0xfe950000, 0x380, { { "replicator" } },
      .ram_size = 8 * KiB },
    { "replicator", &replicator_kind, 0xfe960000, 2,
      { { "etr" }, { "tpiu" } } },
    { "etr", &tmc_kind, 0xfe970000, 0x1a40, .stream_id = 0xc5 },
    { "tpiu", &tpiu_kind, 0xfe980000, 0xa0 },
    { "stm", &stm_kind, 0xfe9c0000, 0x10000, { { "funnel2", 0 } } },
    { }
};

static const Board zynqmp = {
    .name = "zynqmp",
    .cores = { A53(0), A53(1), A53(2), A53(3) },
    .low_ram = 0,
    .low_ram_limit = 2 * GiB,
    .high_ram = 0x800000000,
    .gic_distributor = 0xf9010000,
    .gic_cpu = 0xf9020000,
    .uarts = { { 0xff000000, 21 }, { 0xff010000, 22 } },
    .virtio = { { 0xa0000000, 89 }, { 0xa0001000, 90 } },
    .smmu = { 0xfd800000, 155 },
    .parts = parts,
};

static void zynqmp_register(void)
{
    board_register(&zynqmp);
}

type_init(zynqmp_register)
