/*
 * Keeps the shared directory alive across a system suspend
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_SHARE_H
#define VBOARD_SHARE_H

#include "hw/sysbus.h"

void share_guard(SysBusDevice *virtio_transport);

#endif
