/*
 * Juno's system control processor
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_JUNO_SCP_H
#define VBOARD_JUNO_SCP_H

void juno_scp_create(DeviceState *gic);

#endif
