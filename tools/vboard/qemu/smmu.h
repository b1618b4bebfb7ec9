/*
 * The board's SMMU
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_SMMU_H
#define VBOARD_SMMU_H

#include "exec/hwaddr.h"

void smmu_create(hwaddr base, qemu_irq irq, bool mmu_401);

/*
 * Turns a device's @address into a physical one, or records a fault and
 * returns false. The caller holds fabric_lock.
 */
bool smmu_translate(uint16_t stream_id, uint64_t *address, bool write);

#endif
