/*
 * A core that runs a bare-metal program in place of Linux
 *
 * The program waits with an SMC, which returns a command and its argument in X0
 * and X1 when SERVICE_RING_DOORBELL rings.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_BARE_METAL_H
#define VBOARD_BARE_METAL_H

#include "exec/hwaddr.h"
#include "target/arm/cpu-qom.h"

#define BARE_METAL_WAIT 0xc2000000

/* Gives the last core RAM of its own at @base, with the flat binary @file. */
void bare_metal_create(hwaddr base, const char *file);
void bare_metal_start(void);
bool bare_metal_runs_on(const CPUState *cpu);
G_NORETURN void bare_metal_wait(ARMCPU *cpu);

/* Whether the program waits, or its core is off. */
bool bare_metal_is_idle(void);
void bare_metal_ring(uint64_t command, uint64_t argument);

#endif
