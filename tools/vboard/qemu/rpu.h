/*
 * The Zynq UltraScale+'s two real-time cores, and their power
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_RPU_H
#define VBOARD_RPU_H

#include "board.h"
#include "service-abi.h"

#define RPU_FIRST_CORE 4
#define RPU_CORES 2

/* ARM1176s with ETM11s stand in for the Cortex-R5s and their ETMs. */
extern bool rpu_has_arm11;

const Etm3Ids *rpu_etm_ids(void);

/* The next core gets this ELF file. A core without one never runs. */
void rpu_add_firmware(const char *file);
void rpu_create(void);

void rpu_start(const ServiceFirmware *request);
void rpu_read(ServiceFirmware *state);

/* An SMC with these registers. Returns false if it is not for the PMU. */
bool rpu_firmware_call(uint64_t *x);

#endif
