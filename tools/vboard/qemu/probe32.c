/*
 * Follows a core's A32 and T32 code
 *
 * ETMv3 traces every instruction, and whether it passed its condition. So each
 * translation block is a run of its own, and notes before each instruction how
 * far it has come. The next block, or an exception, shows by its address
 * whether the last instruction that began also ended.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "exec/translator.h"
#include "hw/registerfields.h"
#include "system/cpu-timers.h"
#include "tcg/tcg-op.h"
#include "hooks.h"
#include "probe.h"
#include "tlb.h"

#define HELPER_H "hw/arm/vboard/probe32-helper.h"
#include "exec/helper-proto.h.inc"
#include "exec/helper-gen.h.inc"
#include "exec/helper-info.c.inc"
#undef HELPER_H

#define TURN 512                /* blocks */

/* env->probe_progress */
FIELD(PROGRESS, WIDE, 0, 32)
FIELD(PROGRESS, COUNT, 32, 8)
FIELD(PROGRESS, END, 40, 8)

/* The first row that matches counts. CBZ and CBNZ are noted as not taken. */
typedef struct Pattern {
    uint32_t mask, value;
    RunEnd end;
} Pattern;

static const Pattern a32_patterns[] = {
    { 0xfe000000, 0xfa000000, RUN_CALL },               /* BLX label */
    { 0xfe500000, 0xf8100000, RUN_EXCEPTION_RETURN },   /* RFE */
    { 0xfffffff0, 0xf57ff060, RUN_ISB },
    { 0xf0000000, 0xf0000000, RUN_CONTINUES },
    { 0x0f000000, 0x0a000000, RUN_BRANCH },
    { 0x0f000000, 0x0b000000, RUN_CALL },
    { 0x0fff0fff, 0x0e070f95, RUN_ISB },                /* CP15ISB */
    { 0x0ffffff0, 0x012fff30, RUN_INDIRECT_CALL },
    { 0x0ffffff0, 0x012fff10, RUN_INDIRECT_BRANCH },    /* BX */
    { 0x0ffffff0, 0x012fff20, RUN_INDIRECT_BRANCH },    /* BXJ */
    { 0x0e508000, 0x08508000, RUN_EXCEPTION_RETURN },   /* LDM ^ */
    { 0x0e108000, 0x08108000, RUN_INDIRECT_BRANCH },    /* LDM */
    { 0x0e000010, 0x06000010, RUN_CONTINUES },          /* media */
    { 0x0c50f000, 0x0410f000, RUN_INDIRECT_BRANCH },    /* LDR */
    { 0x0d800000, 0x01000000, RUN_CONTINUES },          /* tests, MSR, hints */
    { 0x0e000090, 0x00000090, RUN_CONTINUES },          /* multiplies, LDRH */
    { 0x0c10f000, 0x0010f000, RUN_EXCEPTION_RETURN },   /* SUBS PC, MOVS PC */
    { 0x0c10f000, 0x0000f000, RUN_INDIRECT_BRANCH },    /* ADD PC, MOV PC */
    { }
}, t16_patterns[] = {
    { 0xfe00, 0xde00, RUN_CONTINUES },                  /* UDF, SVC */
    { 0xf000, 0xd000, RUN_BRANCH },
    { 0xf800, 0xe000, RUN_BRANCH },
    { 0xe800, 0xe800, RUN_CALL },                       /* BL's second half */
    { 0xf500, 0xb100, RUN_NOT_TAKEN },
    { 0xff80, 0x4780, RUN_INDIRECT_CALL },
    { 0xff80, 0x4700, RUN_INDIRECT_BRANCH },            /* BX */
    { 0xff00, 0xbd00, RUN_INDIRECT_BRANCH },            /* POP */
    { 0xfd87, 0x4487, RUN_INDIRECT_BRANCH },            /* ADD PC, MOV PC */
    { }
}, t32_patterns[] = {
    { 0xfffffff0, 0xf3bf8f60, RUN_ISB },
    { 0xffff0fff, 0xee070f95, RUN_ISB },                /* CP15ISB */
    { 0xfff0d000, 0xf3c08000, RUN_INDIRECT_BRANCH },    /* BXJ */
    { 0xfff0d000, 0xf3d08000, RUN_EXCEPTION_RETURN },   /* SUBS PC */
    { 0xfb80d000, 0xf3808000, RUN_CONTINUES },          /* MSR, hints */
    { 0xf800c000, 0xf0008000, RUN_BRANCH },
    { 0xf800c000, 0xf000c000, RUN_CALL },
    { 0xfff0ffe0, 0xe8d0f000, RUN_INDIRECT_BRANCH },    /* TBB, TBH */
    { 0xffd00000, 0xe8100000, RUN_EXCEPTION_RETURN },   /* RFEDB */
    { 0xffd00000, 0xe9900000, RUN_EXCEPTION_RETURN },   /* RFEIA */
    { 0xfe508000, 0xe8108000, RUN_INDIRECT_BRANCH },    /* LDM */
    { 0xff70f000, 0xf850f000, RUN_INDIRECT_BRANCH },    /* LDR */
    { }
};

static __thread uint32_t wide_so_far;

static RunEnd waypoint(uint32_t insn, bool thumb)
{
    const Pattern *pattern = !thumb ? a32_patterns :
                             insn >> 16 ? t32_patterns : t16_patterns;

    while ((insn & pattern->mask) != pattern->value) {
        pattern++;
    }
    return pattern->end;
}

void probe32_gen_block(void)
{
    wide_so_far = 0;
    gen_helper_probe32_block(tcg_env);
}

void probe32_gen_instruction(DisasContextBase *block, uint32_t insn, bool thumb)
{
    RunEnd end = waypoint(insn, thumb);
    bool first_half = thumb && insn >> 11 == 0x1e;
    uint64_t progress;

    wide_so_far |= (uint32_t)(thumb && insn >> 16) << (block->num_insns - 1);
    progress = FIELD_DP64(wide_so_far, PROGRESS, COUNT, block->num_insns);
    progress = FIELD_DP64(progress, PROGRESS, END, end);
    tcg_gen_st_i64(tcg_constant_i64(progress), tcg_env,
                   offsetof(CPUARMState, probe_progress));

    /* Interrupts come between blocks, and on ARMv6 between a BL's halves. */
    if (end || first_half || block->num_insns == RUN_MAX_AARCH32) {
        block->max_insns = block->num_insns;
    }
}

/* The instruction's bit is set before the test, and cleared behind it. */
void probe32_gen_condition(DisasContextBase *block, bool passed)
{
    uint32_t bit = BIT(block->num_insns - 1);
    TCGv_i32 failed = tcg_temp_new_i32();

    tcg_gen_ld_i32(failed, tcg_env, offsetof(CPUARMState, probe_failed));
    if (passed) {
        tcg_gen_andi_i32(failed, failed, ~bit);
    } else {
        tcg_gen_ori_i32(failed, failed, bit);
    }
    tcg_gen_st_i32(failed, tcg_env, offsetof(CPUARMState, probe_failed));
}

static Run run_at(uint64_t target, CPUARMState *env)
{
    return (Run) {
        .start = target & ~1, .next = env->regs[15] | env->thumb,
        .isa = target & 1 ? ISA_T32 : ISA_A32,
    };
}

/* Only if it has @faulted can a branch to itself be told from a restart. */
static void end_block(CPUARMState *env, bool faulted)
{
    Run run = run_at(env->probe->block, env);
    unsigned last = FIELD_EX64(env->probe_progress, PROGRESS, COUNT) - 1;

    run.wide = FIELD_EX64(env->probe_progress, PROGRESS, WIDE);
    run.end = FIELD_EX64(env->probe_progress, PROGRESS, END);
    run.failed = env->probe_failed;
    run.count = last + 1;
    if (run.next == run_target(&run, last) && (faulted || !run.end)) {
        run.count--;
        run.end = RUN_CONTINUES;
    } else if (run.end == RUN_NOT_TAKEN &&
               run.next != run_target(&run, run.count)) {
        run.end = RUN_BRANCH;
    } else if (run.end == RUN_NOT_TAKEN ||
               (run.end && run.failed & BIT(last))) {
        run.end = RUN_NOT_TAKEN;
        run.failed |= BIT(last);
    }
    if (run.count) {
        probe_submit(env, &run);
    }
}

static void catch_up(CPUARMState *env, bool faulted)
{
    if (env->probe_waypoint) {
        probe_pass_waypoint(env);
    } else if (env->probe_progress) {
        end_block(env, faulted);
    }
    env->probe_progress = env->probe_failed = 0;
    env->probe->block = env->regs[15] | env->thumb;
}

/* A 32-bit kernel spins without YIELD, and would use up its core's turn. */
static void limit_turn(CPUARMState *env)
{
    static unsigned blocks;
    CPUState *other;

    if (++blocks % TURN) {
        return;
    }
    CPU_FOREACH(other) {
        if (other != env_cpu(env) &&
            (!other->halted || other->interrupt_request)) {
            cpu_exit(env_cpu(env));
        }
    }
}

void HELPER(probe32_block)(CPUARMState *env)
{
    catch_up(env, false);
    if (unlikely(env->probe->tlb_series)) {
        tlb_series_follow(env);
    }
    if (icount_enabled() && env->probe->el) {
        limit_turn(env);
    }
}

void probe32_exception(CPUARMState *env, uint8_t type)
{
    Run run = run_at(env->regs[15] | env->thumb, env);

    catch_up(env, type != CAUSE_IRQ && type != CAUSE_FIQ);
    run.end = RUN_EXCEPTION;
    run.exception = type;
    probe_submit(env, &run);
}
