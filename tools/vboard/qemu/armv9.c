/*
 * Two boards whose trace units have system registers
 *
 * armv9 has an ETE and a TRBE in each core. armv8-sysreg has ETMv4.4 units,
 * which reach an ETR through a funnel. Neither is a real product: the rest of
 * each is the virtual Zynq UltraScale+.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qemu/module.h"
#include "zynqmp.h"

#define TRBE_PPI 6

/* 32-bit VMIDs from CONTEXTIDR_EL2; WFI and WFE are no waypoints. */
#define IDR2 0x40001088

static const EtmIds ete = {
    .devarch = 0x47705a13,
    .idr = { 0x28000ea1, 0x4100fff0, IDR2, 0x0d7b0004, 0x11170004, 0x28c709ff },
};

static const EtmIds etm_4_4 = {
    .devarch = 0x47744a13,
    .idr = { 0x28000ea1, 0x4100f440, IDR2, 0x0d7b0004, 0x11170004, 0x28c7081e },
};

#define ETE_AND_TRBE(n)                                                 \
    { "ete" #n, &etm_kind, .outputs = { { "trbe" #n } }, .core = n,     \
      .etm_ids = &ete },                                                \
    { "trbe" #n, &trbe_kind, .core = n, .ppi = TRBE_PPI }

#define ETM(n)                                                          \
    { "etm" #n, &etm_kind, .outputs = { { "funnel", n } }, .core = n,   \
      .etm_ids = &etm_4_4 }

static const Part armv9_parts[] = {
    ETE_AND_TRBE(0), ETE_AND_TRBE(1), ETE_AND_TRBE(2), ETE_AND_TRBE(3),
    { }
};

static const Part sysreg_parts[] = {
    ETM(0), ETM(1), ETM(2), ETM(3),
    { "funnel", &funnel_kind, 0xfe920000, 0x34, { { "etr" } } },
    { "etr", &tmc_kind, 0xfe970000, 0x1a40, .stream_id = 0xc5 },
    { }
};

static void register_variant(const char *name, const char *core,
                             const Part *parts)
{
    Board *board = g_memdup2(&zynqmp_board, sizeof(*board));

    board->name = name;
    board->parts = parts;
    board->boot_writes = NULL;
    for (unsigned n = 0; board->cores[n].type; n++) {
        board->cores[n].type = core;
    }
    board_register(board);
}

static void armv9_register(void)
{
    register_variant("armv9", "cortex-a710", armv9_parts);
    register_variant("armv8-sysreg", "neoverse-v1", sysreg_parts);
}

type_init(armv9_register)
