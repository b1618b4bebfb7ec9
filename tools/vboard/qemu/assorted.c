/*
 * A made-up board: the Zynq UltraScale+ with the trace devices that it lacks
 *
 *   4 x ETM -> funnel1 -> ETF -> splitter -> replicator -> ETR -> CATU
 *                                    `-> TPIU      `-> ETB
 *
 * The splitter is a static replicator. No tree says where its registers are, so
 * its filters stay open.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qemu/module.h"
#include "qemu/units.h"
#include "catu.h"
#include "zynqmp.h"

static const CtiWiring sink_triggers = {
    .inputs = { SINK_OUTPUTS("etb"), SINK_OUTPUTS("etr") },
    .outputs = { SINK_INPUTS("etb"), SINK_INPUTS("etr") },
};

static const Part parts[] = {
    ZYNQMP_ETM(0), ZYNQMP_ETM(1), ZYNQMP_ETM(2), ZYNQMP_ETM(3),
    { "funnel1", &funnel_kind, 0xfe920000, 0x34, { { "etf" } } },
    { "etf", &tmc_kind, 0xfe930000, 0x380, { { "splitter" } },
      .ram_size = 4 * KiB },
    { "splitter", &replicator_kind, 0xfe940000, 2,
      { { "replicator" }, { "tpiu" } } },
    { "etb", &etb_kind, 0xfe950000, .ram_size = 32 * KiB },
    { "replicator", &replicator_kind, 0xfe960000, 2,
      { { "etr" }, { "etb" } } },
    { "etr", &tmc_kind, 0xfe970000, 0x1a40, { { "catu" } } },
    { "tpiu", &tpiu_kind, 0xfe980000, 0xa0 },
    { "cti_sys0", &cti_kind, 0xfe990000, 0x40800, .triggers = &sink_triggers },
    { "catu", &catu_kind, 0xfe9a0000, 40 },
    { }
};

static void assorted_register(void)
{
    static Board board;

    board = zynqmp_board;
    board.name = "assorted";
    board.parts = parts;
    board.boot_writes = NULL;
    board_register(&board);
}

type_init(assorted_register)
