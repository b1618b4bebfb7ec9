/*
 * The calls that hooks.list adds to QEMU's Arm core
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_HOOKS_H
#define VBOARD_HOOKS_H

#include "events.h"

struct DisasContextBase;
struct TCGv_i64_d;

/* The translator starts a block. */
void probe_gen_block(void);

/* The translator meets @insn, @offset bytes into the block. */
void probe_gen_a64(uint32_t insn, unsigned offset);

/* The same two in AArch32. A 32-bit Thumb @insn has its first half on top. */
void probe32_gen_block(void);
void probe32_gen_instruction(struct DisasContextBase *block, uint32_t insn,
                             bool thumb);

/* The translator is about to test a condition, or it has @passed. */
void probe32_gen_condition(struct DisasContextBase *block, bool passed);

/* @cpu is about to take an exception. */
void probe_exception(ARMCPU *cpu);

/* The translator meets @insn's access to @address. */
void probe_gen_access(uint32_t insn, unsigned offset,
                      struct TCGv_i64_d *address);

/* @cpu calls its firmware. Returns false to leave the call to QEMU. */
bool power_firmware_call(ARMCPU *cpu);

/* The board's events, as rows of the table of QEMU's PMU */
#define EVENT_READER(NAME, name, code)                                  \
    static inline uint64_t event_read_##name(CPUARMState *env)          \
    {                                                                   \
        return events_read(env, code);                                  \
    }                                                                   \
    static inline int64_t event_ns_##name(uint64_t count)               \
    {                                                                   \
        return code == EVENT_INST_RETIRED ? count : -1;                 \
    }
BOARD_EVENTS(EVENT_READER)

#define EVENT_ENTRY(NAME, name, code)                                   \
    { code, event_always_supported, event_read_##name, event_ns_##name },

#endif
