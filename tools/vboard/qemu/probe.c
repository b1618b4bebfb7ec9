/*
 * Follows a core's execution, and its AArch64 code
 *
 * Before a waypoint instruction, translated code notes its kind and place. The
 * start of the next block, or an exception, shows where it led, and ends the
 * run. A run's length follows from its addresses, so it is exact however often
 * QEMU splits or restarts a block.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qemu/lockable.h"
#include "cpu.h"
#include "internals.h"
#include "tcg/tcg-op.h"
#include "bare-metal.h"
#include "fabric.h"
#include "hooks.h"
#include "power.h"
#include "probe.h"
#include "self-hosted.h"

#define HELPER_H "hw/arm/vboard/probe-helper.h"
#include "exec/helper-proto.h.inc"
#include "exec/helper-gen.h.inc"
#include "exec/helper-info.c.inc"
#undef HELPER_H

/* env->probe_waypoint. A conditional branch is noted as RUN_NOT_TAKEN. */
FIELD(WAYPOINT, END, 0, 8)
FIELD(WAYPOINT, OFFSET, 8, 24)

#define TSB_CSYNC 0xd503225f

static CoreProbe probes[BOARD_MAX_CORES];

CoreProbe *probe_of_core(unsigned core)
{
    return &probes[core];
}

void probe_attach(ARMCPU *cpu)
{
    unsigned core = CPU(cpu)->cpu_index;

    probes[core].tally = counters_tally(core);
    cpu->env.probe = &probes[core];
    cpu->env.probe_waypoint = RUN_RESET;
}

static RunEnd a64_waypoint(uint32_t insn)
{
    if ((insn & 0x7c000000) == 0x14000000) {
        return insn >> 31 ? RUN_CALL : RUN_BRANCH;
    }
    /* CBZ, CBNZ, TBZ and TBNZ; B.cond */
    if ((insn & 0x7c000000) == 0x34000000 || insn >> 24 == 0x54) {
        return RUN_NOT_TAKEN;
    }
    if ((insn & 0xfe1f0000) == 0xd61f0000) {
        switch (extract32(insn, 21, 3)) {
        case 0:
            return RUN_INDIRECT_BRANCH;
        case 1:
            return RUN_INDIRECT_CALL;
        case 2:
            return RUN_RETURN;
        case 4:
            return RUN_EXCEPTION_RETURN;
        }
    }
    return (insn & 0xfffff0ff) == 0xd50330df ? RUN_ISB : 0;
}

void probe_gen_block(void)
{
    gen_helper_probe_block(tcg_env);
}

void probe_gen_a64(uint32_t insn, unsigned offset)
{
    RunEnd end = a64_waypoint(insn);

    if (insn == TSB_CSYNC) {
        gen_helper_probe_barrier(tcg_env);
    }
    if (end) {
        uint32_t waypoint = FIELD_DP32(end, WAYPOINT, OFFSET, offset);

        tcg_gen_st_i32(tcg_constant_i32(waypoint), tcg_env,
                       offsetof(CPUARMState, probe_waypoint));
    }
}

static bool a64_stores(uint32_t insn)
{
    bool load = extract32(insn, 22, 1);

    /* DC ZVA is a system instruction. */
    if ((insn & 0x0a000000) != 0x08000000) {
        return true;
    }
    /* A load from a literal, or one that extends the sign */
    if ((insn & 0x3b000000) == 0x18000000 ||
        (insn & 0x3c800000) == 0x38800000) {
        load = true;
    }
    return !load;
}

void probe_gen_access(uint32_t insn, unsigned offset, TCGv_i64 address)
{
    if (qatomic_read(&events_modelled) || bare_metal_runs_on(current_cpu)) {
        gen_helper_probe_memory(tcg_env, address,
                                tcg_constant_i32(offset | a64_stores(insn)));
    }
}

bool probe_exports_events(ARMCPU *cpu)
{
    return cpu->env.cp15.c9_pmcr & PMCRX;
}

static void hand_over(CoreProbe *p)
{
    QEMU_LOCK_GUARD(&fabric_lock);
    p->consume(p->unit);
}

void HELPER(probe_barrier)(CPUARMState *env)
{
    CoreProbe *p = env->probe;

    if (p->flush && qatomic_read(&p->recording)) {
        QEMU_LOCK_GUARD(&fabric_lock);
        p->consume(p->unit);
        p->flush(p->unit);
    }
}

static inline bool events_reach_unit(CPUARMState *env)
{
    return env->probe->ignores_export || probe_exports_events(env_archcpu(env));
}

static inline void enqueue(CoreProbe *p, const Run *run)
{
    p->queue[p->head % PROBE_QUEUE] = *run;
    qatomic_store_release(&p->head, p->head + 1);
    if (p->head - qatomic_load_acquire(&p->tail) == PROBE_QUEUE) {
        hand_over(p);
    }
}

static void raise_events(CPUARMState *env, uint64_t address, uint32_t events)
{
    CoreProbe *p = env->probe;
    bool recording = qatomic_read(&p->recording) && !p->prohibited;

    events_count(p - probes, events, p->el, recording);
    if (recording && events & qatomic_read(&p->wanted_events) &&
        events_reach_unit(env)) {
        enqueue(p, &(Run) { address, events, .end = RUN_EVENTS });
    }
}

/* @place is the instruction's offset in its block, plus 1 for a store. */
void HELPER(probe_memory)(CPUARMState *env, uint64_t address, uint32_t place)
{
    uint64_t pc = env->probe->block + (place & ~1);
    uint32_t later;

    raise_events(env, pc, events_of_access(env->probe - probes, address,
                                           place & 1, &later));
    raise_events(env, pc, later);
}

static inline void submit(CPUARMState *env, Run *run)
{
    CoreProbe *p = env->probe;
    bool recording = qatomic_read(&p->recording);
    bool traced = recording && !p->prohibited;

    if (unlikely(traced != p->tally->traced ||
                 qatomic_read(&p->tally->review))) {
        tally_review(p->tally, traced, p->el, p->context_id | p->vmid,
                     env->daif & PSTATE_I);
    }
    p->tally->count.all += run->count;
    if (recording) {
        run->context_id = p->context_id;
        run->vmid = p->vmid;
        run->el = p->el;
        run->prohibited = p->prohibited;
        run->exported = events_reach_unit(env);
        enqueue(p, run);
    }
}

static inline void end_run(CPUARMState *env, uint32_t count, RunEnd end,
                           uint8_t exception)
{
    CoreProbe *p = env->probe;

    submit(env, &(Run) { p->start, env->pc, count, .end = end,
                         .exception = exception });
    if (p->el) {
        tally_kernel_run(p->tally, count, env->pc, env->xregs[31],
                         end == RUN_RETURN);
    }
    p->start = env->pc;
}

/* A new context ID or TRFCR counts from the next context synchronisation. */
static void synchronise(CPUARMState *env)
{
    CoreProbe *p = env->probe;
    uint32_t context_id = env->cp15.contextidr_el[1];
    uint32_t vmid = env->cp15.contextidr_el[2];
    unsigned el = arm_current_el(env);

    p->prohibited = self_hosted_prohibits(env);
    if (el != p->el || context_id != p->context_id || vmid != p->vmid) {
        /* This gives each change of context an exact time. */
        if (qatomic_read(&p->recording)) {
            hand_over(p);
        }
        p->el = el;
        p->context_id = context_id;
        p->vmid = vmid;
        qatomic_set(&p->tally->review, true);
    }
}

static inline uint64_t waypoint_address(CPUARMState *env)
{
    return env->probe->block +
           FIELD_EX32(env->probe_waypoint, WAYPOINT, OFFSET);
}

static inline void pass_waypoint(CPUARMState *env)
{
    RunEnd end = FIELD_EX32(env->probe_waypoint, WAYPOINT, END);
    uint64_t after = waypoint_address(env) + 4;

    env->probe_waypoint = 0;
    if (end == RUN_EXCEPTION_RETURN) {
        raise_events(env, after - 4, EVENT(EXC_RETURN));
    } else if (end < RUN_ISB && unlikely(qatomic_read(&events_modelled))) {
        raise_events(env, after - 4, events_of_branch(env->probe - probes, end,
                                                      after - 4, env->pc));
    }
    if (end == RUN_NOT_TAKEN && env->pc != after) {
        end = RUN_BRANCH;
    }
    if (end == RUN_RESET) {
        power_core_wakes(env->probe - probes);
    }
    if (end >= RUN_EXCEPTION) {
        env->probe->start = env->pc;
    } else {
        end_run(env, (after - env->probe->start) / 4, end, 0);
    }
    if (end >= RUN_ISB) {
        synchronise(env);
    }
}

void probe_submit(CPUARMState *env, Run *run)
{
    submit(env, run);
    if (run->end == RUN_ISB || run->end == RUN_EXCEPTION_RETURN) {
        synchronise(env);
    }
}

void probe_pass_waypoint(CPUARMState *env)
{
    pass_waypoint(env);
}

uint64_t probe_instructions(ARMCPU *cpu)
{
    CPUARMState *env = &cpu->env;
    uint64_t count = env->probe->tally->count.all;
    RunEnd end = FIELD_EX32(env->probe_waypoint, WAYPOINT, END);

    if (current_cpu == CPU(cpu) && end == RUN_EXCEPTION_RETURN) {
        count += (waypoint_address(env) + 4 - env->probe->start) / 4;
    }
    return count;
}

/* Firmware may move a core without a waypoint. */
static void check_continuity(CPUARMState *env)
{
    if (env->pc - env->probe->block > TARGET_PAGE_SIZE) {
        end_run(env, 0, RUN_RESET, 0);
        synchronise(env);
    }
}

void HELPER(probe_block)(CPUARMState *env)
{
    if (env->probe_waypoint) {
        pass_waypoint(env);
    } else {
        check_continuity(env);
    }
    env->probe->block = env->pc;
}

static uint8_t exception_type(ARMCPU *cpu)
{
    switch (CPU(cpu)->exception_index) {
    case EXCP_IRQ:
        return CAUSE_IRQ;
    case EXCP_FIQ:
        return CAUSE_FIQ;
    case EXCP_VSERR:
        return CAUSE_SYSTEM_ERROR;
    case EXCP_SWI:
    case EXCP_HVC:
    case EXCP_SMC:
        return CAUSE_CALL;
    }
    switch (syn_get_ec(cpu->env.exception.syndrome)) {
    case EC_INSNABORT ... EC_INSNABORT_SAME_EL:
        return CAUSE_INSTRUCTION_FAULT;
    case EC_DATAABORT ... EC_DATAABORT_SAME_EL:
        return CAUSE_DATA_FAULT;
    case EC_PCALIGNMENT:
    case EC_SPALIGNMENT:
        return CAUSE_ALIGNMENT;
    case EC_BREAKPOINT ... EC_SOFTWARESTEP_SAME_EL:
    case EC_AA64_BKPT:
        return CAUSE_INSTRUCTION_DEBUG;
    case EC_WATCHPOINT ... EC_WATCHPOINT_SAME_EL:
        return CAUSE_DATA_DEBUG;
    default:
        return CAUSE_TRAP;
    }
}

void probe_exception(ARMCPU *cpu)
{
    CPUARMState *env = &cpu->env;
    uint8_t type = exception_type(cpu);

    if (!is_a64(env)) {
        raise_events(env, env->regs[15], EVENT(EXC_TAKEN));
        probe32_exception(env, type);
        env->probe_waypoint = RUN_EXCEPTION;
        return;
    }
    /* A waypoint that traps has not been executed. */
    if (env->probe_waypoint &&
        (type != CAUSE_TRAP || env->pc != waypoint_address(env))) {
        pass_waypoint(env);
    } else {
        check_continuity(env);
    }
    raise_events(env, env->pc, EVENT(EXC_TAKEN));
    end_run(env, (env->pc - env->probe->start) / 4, RUN_EXCEPTION, type);
    env->probe_waypoint = RUN_EXCEPTION;
}
