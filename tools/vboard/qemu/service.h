/*
 * The board's end of service-abi.h
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_SERVICE_H
#define VBOARD_SERVICE_H

void service_attach(ARMCPU *cpu);

#endif
