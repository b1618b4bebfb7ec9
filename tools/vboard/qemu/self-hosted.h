/*
 * Self-hosted trace: a core's system registers for its trace unit and buffer
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_SELF_HOSTED_H
#define VBOARD_SELF_HOSTED_H

#include "cpu.h"
#include "cpregs.h"
#include "fabric.h"

/* Gives @unit's core the unit's registers, and TRFCR. */
void self_hosted_attach(Component *unit);

/* Sets the 4-bit field at @shift of the core's ID_AA64DFR0_EL1 to 1. */
void self_hosted_announce(ARMCPU *cpu, unsigned shift);

/* Whether TRFCR forbids trace at the core's present level. */
bool self_hosted_prohibits(CPUARMState *env);

/* Whether TRFCR asks for timestamps from the generic timer. */
bool self_hosted_uses_timer(unsigned core);

void self_hosted_power_down(unsigned core);

#endif
