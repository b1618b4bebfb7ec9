/*
 * Self-hosted trace (Arm DDI 0487): FEAT_TRF, and system-register access to a
 * trace unit. No level traps these registers.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "self-hosted.h"
#include "internals.h"

FIELD(TRFCR, EL0, 0, 1)
FIELD(TRFCR, OWN_LEVEL, 1, 1)
FIELD(TRFCR, TS, 5, 2)

#define TRFCR_WRITABLE 0x6b
#define UNIT_REGISTERS 1024

static struct {
    Component *unit;
    uint64_t trfcr[3];          /* by level */
} cores[BOARD_MAX_CORES];

void self_hosted_announce(ARMCPU *cpu, unsigned shift)
{
    ARMCPRegInfo *dfr0 = (ARMCPRegInfo *)get_arm_cp_reginfo(cpu->cp_regs,
        ENCODE_AA64_CP_REG(CP_REG_ARM64_SYSREG_CP, 0, 5, 3, 0, 0));

    dfr0->resetvalue = deposit64(dfr0->resetvalue, shift, 4, 1);
}

bool self_hosted_prohibits(CPUARMState *env)
{
    unsigned core = env_cpu(env)->cpu_index, el = arm_current_el(env);
    const uint64_t *trfcr = cores[core].trfcr;

    if (!cores[core].unit) {
        return false;
    }
    return el ? !FIELD_EX64(trfcr[el], TRFCR, OWN_LEVEL) :
        !FIELD_EX64(trfcr[arm_hcr_el2_eff(env) & HCR_TGE ? 2 : 1], TRFCR, EL0);
}

bool self_hosted_uses_timer(unsigned core)
{
    return FIELD_EX64(cores[core].trfcr[1] | cores[core].trfcr[2], TRFCR, TS);
}

void self_hosted_power_down(unsigned core)
{
    memset(cores[core].trfcr, 0, sizeof(cores[core].trfcr));
}

/* A kernel at EL2 reaches its own register by the name of EL1's. */
static uint64_t *find_trfcr(CPUARMState *env, const ARMCPRegInfo *info)
{
    bool el2 = info->opc1 == 4 || (!info->opc1 && arm_current_el(env) == 2 &&
                                   arm_hcr_el2_eff(env) & HCR_E2H);

    return &cores[env_cpu(env)->cpu_index].trfcr[el2 ? 2 : 1];
}

static uint64_t read_trfcr(CPUARMState *env, const ARMCPRegInfo *info)
{
    return *find_trfcr(env, info);
}

static void write_trfcr(CPUARMState *env, const ARMCPRegInfo *info,
                        uint64_t value)
{
    *find_trfcr(env, info) = value & TRFCR_WRITABLE;
}

static unsigned unit_offset(const ARMCPRegInfo *info)
{
    return (info->crn << 7 | info->opc2 << 4 | info->crm) * 4;
}

/* The comparators' values have 64 bits. */
static MemOp unit_size(unsigned offset)
{
    return offset >= 0x400 && offset < 0x680 ? MO_64 : MO_32;
}

static uint64_t read_unit(CPUARMState *env, const ARMCPRegInfo *info)
{
    unsigned offset = unit_offset(info);
    uint64_t value = 0;

    memory_region_dispatch_read(info->opaque, offset, &value, unit_size(offset),
                                MEMTXATTRS_UNSPECIFIED);
    return value;
}

static void write_unit(CPUARMState *env, const ARMCPRegInfo *info,
                       uint64_t value)
{
    unsigned offset = unit_offset(info);

    memory_region_dispatch_write(info->opaque, offset, value, unit_size(offset),
                                 MEMTXATTRS_UNSPECIFIED);
}

void self_hosted_attach(Component *unit)
{
    ARMCPU *cpu = ARM_CPU(qemu_get_cpu(unit->part->core));
    ARMCPRegInfo info = {
        .name = "TRFCR", .state = ARM_CP_STATE_AA64,
        .opc0 = 3, .crn = 1, .crm = 2, .opc2 = 1,
        .type = ARM_CP_IO | ARM_CP_NO_RAW, .access = PL1_RW,
        .readfn = read_trfcr, .writefn = write_trfcr,
    };

    cores[unit->part->core].unit = unit;
    self_hosted_announce(cpu, R_ID_AA64DFR0_TRACEVER_SHIFT);
    self_hosted_announce(cpu, R_ID_AA64DFR0_TRACEFILT_SHIFT);
    define_one_arm_cp_reg(cpu, &info);
    if (arm_feature(&cpu->env, ARM_FEATURE_EL2)) {
        info.access = PL2_RW;
        for (info.opc1 = 4; info.opc1 <= 5; info.opc1++) {
            define_one_arm_cp_reg(cpu, &info);
        }
    }
    for (unsigned n = 0; n < UNIT_REGISTERS; n++) {
        info = (ARMCPRegInfo) {
            .name = "TRC", .state = ARM_CP_STATE_AA64,
            .opc0 = 2, .opc1 = 1, .crn = n >> 7, .crm = n % 16,
            .opc2 = n / 16 % 8,
            .type = ARM_CP_IO | ARM_CP_NO_RAW, .access = PL1_RW,
            .readfn = read_unit, .writefn = write_unit,
        };
        define_one_arm_cp_reg_with_opaque(cpu, &info, &unit->registers);
    }
}
