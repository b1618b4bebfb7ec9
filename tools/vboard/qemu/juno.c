/*
 * Arm Juno, revisions r0, r1 and r2
 *
 * Everything is at the real address but the virtio transports and the second
 * UART. No register dump of the fabric is public, so its DEVID values and the
 * size of the second ETF are those of the same parts elsewhere.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qemu/module.h"
#include "qemu/units.h"
#include "etm.h"
#include "etm-inputs.h"
#include "juno-scp.h"

#define A53_IDS(revision)                                               \
    { 0x95d, { 0x28000ea1, 0x4100f400 | revision, 0x00000488,           \
               0x0d7b0004, 0x11170004, 0x28c7081e }, A53_INPUTS }

/* These cannot stall their core, and have no low-power override. */
#define BIG_IDS(part, revision)                                         \
    { part, { 0x28000ea1, 0x4100f400 | revision, 0x00000488,            \
              0x017b0004, 0x11170004, 0x2847086e }, A57_INPUTS }

static const EtmIds early_a53 = A53_IDS(0), a53 = A53_IDS(3),
    early_a57 = BIG_IDS(0x95e, 0), a57 = BIG_IDS(0x95e, 2),
    a72 = BIG_IDS(0x95a, 0);

/* Part numbers; a PMU's follows from its core's. */
enum { a53_debug = 0xd03, a57_debug = 0xd07, a72_debug = 0xd08 };

static const CtiWiring main_triggers = {
    { SINK_OUTPUTS("etf0"), SINK_OUTPUTS("etr"), STM_OUTPUTS("stm") },
    { SINK_INPUTS("etr"), SINK_INPUTS("tpiu"), { "stm", 0 }, { "stm", 2 },
      { "etf0", SINK_TRIGIN }, { "etf0", SINK_FLUSHIN } },
}, later_triggers = {
    { SINK_OUTPUTS("etf1") }, { SINK_INPUTS("etf1") },
}, no_triggers;

/* Core @n of the board is core @i of the cluster at @base. */
#define CORE(n, base, i, funnel, ids, debug)                            \
    { "debug" #n, &cpu_debug_kind, base + i * MiB + 0x10000, 3,         \
      .part_number = debug, .core = n },                                \
    { "pmu" #n, &cpu_pmu_kind, base + i * MiB + 0x30000,                \
      .part_number = 0x9d0 | debug % 16, .core = n },                   \
    { "cti" #n, n < 2 ? &core_cti_kind : &a53_cti_kind,                 \
      base + i * MiB + 0x20000, n < 2 ? 0x40800 : 0x1040800,            \
      .core = n, .triggers = CORE_CTI_WIRING("etm" #n) },               \
    { "etm" #n, &etm_kind, base + i * MiB + 0x40000,                    \
      .outputs = { { funnel, i } }, .core = n, .etm_ids = &ids }

#define CLUSTERS(big, big_debug, little)                                \
    CORE(0, 0x22000000, 0, "big_funnel", big, big_debug),               \
    CORE(1, 0x22000000, 1, "big_funnel", big, big_debug),               \
    CORE(2, 0x23000000, 0, "little_funnel", little, a53_debug),         \
    CORE(3, 0x23000000, 1, "little_funnel", little, a53_debug),         \
    CORE(4, 0x23000000, 2, "little_funnel", little, a53_debug),         \
    CORE(5, 0x23000000, 3, "little_funnel", little, a53_debug),         \
    { "big_funnel", &funnel_kind, 0x220c0000, 0x32,                     \
      { { "main_funnel", 0 } } },                                       \
    { "little_funnel", &funnel_kind, 0x230c0000, 0x34,                  \
      { { "main_funnel", 1 } } }

#define SYSTEM(after_etf, after_stm, stm_input)                         \
    { "main_funnel", &funnel_kind, 0x20040000, 0x33, { { "etf0" } } },  \
    { "etf0", &tmc_kind, 0x20010000, 0x380, { { after_etf } },          \
      .ram_size = 64 * KiB },                                           \
    { "stm", &stm_kind, 0x20100000, 0x10000,                            \
      { { after_stm, stm_input } }, .stimulus = 0x28000000 },           \
    { "replicator", &replicator_kind, 0x20120000, 2,                    \
      { { "tpiu" }, { "etr" } } },                                      \
    { "tpiu", &tpiu_kind, 0x20030000, 0xa0 },                           \
    { "etr", &tmc_kind, 0x20070000, 0x1a40, .stream_id = 0 },           \
    { "cti_sys0", &cti_kind, 0x20020000, 0x40800,                       \
      .triggers = &main_triggers },                                     \
    { "cti_sys1", &cti_kind, 0x20110000, 0x40800, .triggers = &no_triggers }

/* From r1 on, the STM has an ETF of its own. */
#define LATER_SYSTEM                                                    \
    SYSTEM("merge_funnel", "system_funnel", 0),                         \
    { "system_funnel", &funnel_kind, 0x20130000, 0x32, { { "etf1" } } }, \
    { "etf1", &tmc_kind, 0x20140000, 0x380, { { "merge_funnel", 1 } },  \
      .ram_size = 64 * KiB },                                           \
    { "merge_funnel", &funnel_kind, 0x20150000, 0x32,                   \
      { { "replicator" } } },                                           \
    { "cti_sys2", &cti_kind, 0x20160000, 0x40800, .triggers = &later_triggers }

static const Part r0_parts[] = {
    CLUSTERS(early_a57, a57_debug, early_a53),
    SYSTEM("replicator", "main_funnel", 2),
    { }
};

static const Part r1_parts[] = {
    CLUSTERS(a57, a57_debug, a53), LATER_SYSTEM, { }
};

static const Part r2_parts[] = {
    CLUSTERS(a72, a72_debug, a53), LATER_SYSTEM, { }
};

#define LITTLE(i) { "cortex-a53", .affinity = 0x100 + i, .pmu_spi = 18 + 4 * i }

#define JUNO(revision, big)                                             \
    {                                                                   \
        .name = "juno-" #revision,                                      \
        .cores = { { big, .affinity = 0, .pmu_spi = 2 },                \
                   { big, .affinity = 1, .pmu_spi = 6 },                \
                   LITTLE(0), LITTLE(1), LITTLE(2), LITTLE(3) },        \
        .low_ram = 0x80000000,                                          \
        .low_ram_limit = 2 * GiB - 16 * MiB,                            \
        .high_ram = 0x880000000,                                        \
        .gic_distributor = 0x2c010000,                                  \
        .gic_cpu = 0x2c02f000,                                          \
        .uarts = { { 0x7ff80000, 83 }, { 0x7ff70000, 84 } },            \
        .virtio = { { 0x1c130000, 120 }, { 0x1c140000, 121 } },         \
        .smmu = { 0x2b600000, 42 },                                     \
        .smmu_401 = true,                                               \
        .create = juno_scp_create,                                      \
        .parts = revision##_parts,                                      \
    }

static const Board boards[] = {
    JUNO(r0, "cortex-a57"), JUNO(r1, "cortex-a57"), JUNO(r2, "cortex-a72"),
};

static void juno_register(void)
{
    for (unsigned i = 0; i < ARRAY_SIZE(boards); i++) {
        board_register(&boards[i]);
    }
}

type_init(juno_register)
