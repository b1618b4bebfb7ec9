/*
 * The Zynq UltraScale+ MPSoC
 *
 * Its trace fabric is at the real addresses. The UARTs, virtio transports,
 * RTC and GPIO are the virtual board's own.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qemu/module.h"
#include "qemu/units.h"
#include "etm-inputs.h"
#include "etm3.h"
#include "rpu.h"
#include "zynqmp.h"

const EtmIds zynqmp_etm_ids = {
    .part_number = 0x95d,
    .idr = { 0x28000ea1, 0x4100f404, 0x00000488, 0x0d7b0004, 0x11170004,
             0x28c7081e },
    .inputs = A53_INPUTS,
};

#define A53(n) { "cortex-a53", .affinity = n, .pmu_spi = 143 + n }

#define DEBUG_AND_PMU(n)                                                \
    { "debug" #n, &cpu_debug_kind, 0xfec10000 + n * 0x100000, 3, .core = n }, \
    { "pmu" #n, &cpu_pmu_kind, 0xfec30000 + n * 0x100000, .core = n }

#define CORE_CTI(n)                                                     \
    { "cti" #n, &a53_cti_kind, 0xfec20000 + n * 0x100000, 0x1040800,    \
      .core = n, .triggers = CORE_CTI_WIRING("etm" #n) }

#define R5_ETM(n)                                                       \
    { "r5_etm" #n, &rpu_etm_kind, 0xfebfc000 + n * 0x1000,              \
      .outputs = { { "funnel0", n } }, .core = RPU_FIRST_CORE + n }

static const CtiWiring sink_triggers = {
    { SINK_OUTPUTS("etf1"), SINK_OUTPUTS("etf2"), SINK_OUTPUTS("etr") },
    { SINK_INPUTS("etf1"), SINK_INPUTS("etf2"), SINK_INPUTS("etr"),
      SINK_INPUTS("tpiu") },
}, stm_triggers = {
    { [4] = STM_OUTPUTS("stm") }, { [4] = { "stm", 60 }, { "stm", 62 } },
}, no_triggers;

static const Part parts[] = {
    CORE_CTI(0), CORE_CTI(1), CORE_CTI(2), CORE_CTI(3),
    ZYNQMP_ETM(0), ZYNQMP_ETM(1), ZYNQMP_ETM(2), ZYNQMP_ETM(3),
    DEBUG_AND_PMU(0), DEBUG_AND_PMU(1), DEBUG_AND_PMU(2), DEBUG_AND_PMU(3),
    R5_ETM(0), R5_ETM(1),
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
    { "cti_sys0", &cti_kind, 0xfe990000, 0x40800, .triggers = &sink_triggers },
    { "cti_sys1", &cti_kind, 0xfe9a0000, 0x40800, .triggers = &stm_triggers },
    { "cti_sys2", &cti_kind, 0xfe9b0000, 0x40800, .triggers = &no_triggers },
    { "stm", &stm_kind, 0xfe9c0000, 0x10000, { { "funnel2", 0 } },
      .stimulus = 0xf8000000 },
    { }
};

#define UNLOCK(base) { base + 0xfb0, 0xc5acce55 }
#define LOCK(base) { base + 0xfb0, 0 }

#define START_ETM(base, id)                                             \
    UNLOCK(base), { base + A_TRCOSLAR, 0 }, { base + A_TRCCONFIGR, 0 }, \
    { base + A_TRCEVENTCTL0R, 0 }, { base + A_TRCEVENTCTL1R, 0 },       \
    { base + A_TRCSTALLCTLR, 0 }, { base + A_TRCTSCTLR, 0 },            \
    { base + A_TRCSYNCPR, 12 }, { base + A_TRCTRACEIDR, id },           \
    { base + A_TRCVICTLR, 0x201 }, { base + A_TRCVIIECTLR, 0 },         \
    { base + A_TRCVISSCTLR, 0 }, { base + A_TRCPRGCTLR, 1 }, LOCK(base)

#define START_TMC(base, mode)                                           \
    UNLOCK(base), { base + 0x28, mode }, { base + 0x304, 3 },           \
    { base + 0x20, 1 }, LOCK(base)

#define OPEN_FUNNEL(base) UNLOCK(base), { base, 0x30f }, LOCK(base)

/* All cores trace into the second ETF. The ETR points at no RAM of Linux's. */
static const struct BootWrite boot_writes[] = {
    UNLOCK(0xfe970000), { 0xfe970004, 0x400 }, { 0xfe970118, 0xfffc0000 },
    START_TMC(0xfe970000, 0), START_TMC(0xfe950000, 0), OPEN_FUNNEL(0xfe930000),
    START_TMC(0xfe940000, 2), OPEN_FUNNEL(0xfe920000),
    START_ETM(0xfec40000, 0x12), START_ETM(0xfed40000, 0x10),
    START_ETM(0xfee40000, 0x16), START_ETM(0xfef40000, 0x14),
    { }
};

const Board zynqmp_board = {
    .name = "zynqmp",
    .cores = { A53(0), A53(1), A53(2), A53(3) },
    .low_ram = 0,
    .low_ram_limit = 2 * GiB,
    .high_ram = 0x800000000,
    .gic_distributor = 0xf9010000,
    .gic_cpu = 0xf9020000,
    .uarts = { { 0xff000000, 21 }, { 0xff010000, 22 } },
    .virtio = { { 0xa0000000, 89 }, { 0xa0001000, 90 } },
    .rtc = { 0xa0002000, 91 },
    .gpio = { 0xa0003000, 92 },
    .bare_metal_ram = 0xb0000000,
    .smmu = { 0xfd800000, 155 },
    .parts = parts,
    .boot_writes = boot_writes,
};

static void zynqmp_register(void)
{
    board_register(&zynqmp_board);
}

type_init(zynqmp_register)
