/*
 * What variants of the Zynq UltraScale+ board share
 *
 * A variant copies zynqmp_board, sets its own name and parts, and registers it.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_ZYNQMP_H
#define VBOARD_ZYNQMP_H

#include "etm.h"

extern const Board zynqmp_board;
extern const EtmIds zynqmp_etm_ids;

#define ZYNQMP_ETM(n)                                                   \
    { "etm" #n, &etm_kind, 0xfec40000 + n * 0x100000,                   \
      .outputs = { { "funnel1", n } }, .core = n, .etm_ids = &zynqmp_etm_ids }

#endif
