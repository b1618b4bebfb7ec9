/*
 * The STM's hardware event inputs
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_STM_H
#define VBOARD_STM_H

#include "fabric.h"

/* Its trigger outputs */
enum { STM_TRIGGER_PORT, STM_TRIGGER_WRITE, STM_TRIGGER_EVENT, STM_SYNC_OUT };

/* Input @event, 0 to 63, has risen. The caller holds fabric_lock. */
void stm_hardware_event(Component *c, unsigned event);

#endif
