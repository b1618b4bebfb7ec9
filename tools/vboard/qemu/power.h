/*
 * The cores' power, and the firmware that switches it
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_POWER_H
#define VBOARD_POWER_H

/* With @all_on, even the cores that Linux has not started have power. */
void power_create(bool all_on);

bool power_core_is_on(unsigned core);

/* The core runs its first instruction after a power-down. */
void power_core_wakes(unsigned core);

/* Switches a core that PSCI does not, with its trace unit. */
void power_switch(unsigned core, bool on);

#endif
