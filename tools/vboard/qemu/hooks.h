/*
 * The calls that hooks.list adds to QEMU's Arm core
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_HOOKS_H
#define VBOARD_HOOKS_H

/* The translator starts a block. */
void probe_gen_block(void);

/* The translator meets @insn, @offset bytes into the block. */
void probe_gen_a64(uint32_t insn, unsigned offset);

/* @cpu is about to take an exception. */
void probe_exception(ARMCPU *cpu);

#endif
