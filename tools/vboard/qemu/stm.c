/*
 * CoreSight STM-500 (Arm DDI 0528): its management registers only
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "fabric.h"

const ComponentKind stm_kind = {
    .size = sizeof(Component),
    .part_number = 0x963,
    .devtype = 0x63,
    .devarch = 0x47710a63,
};
