/*
 * Long series of TLB broadcasts on a 32-bit core
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_TLB_H
#define VBOARD_TLB_H

#include "target/arm/cpu-qom.h"

void tlb_series_attach(ARMCPU *cpu);

/* A block starts while the core's probe has a @tlb_series. */
void tlb_series_follow(CPUArchState *env);

#endif
