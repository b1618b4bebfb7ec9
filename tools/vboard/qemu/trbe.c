/*
 * Arm Trace Buffer Extension (Arm DDI 0487)
 *
 * The buffer belongs to the kernel, and its addresses go through TTBR1 with the
 * 4 KiB granule. Only software sets TRBSR_EL1.TRG. On the cores that have them,
 * two errata make a full buffer damage its first 256 bytes and the next page.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qemu/lockable.h"
#include "hw/irq.h"
#include "self-hosted.h"

/* By op2 */
enum { TRBLIMITR, TRBPTR, TRBBASER, TRBSR, TRBMAR, TRBTRG = 6, TRBIDR, REGS };

FIELD(TRBLIMITR, E, 0, 1)
FIELD(TRBLIMITR, FM, 1, 2)
FIELD(TRBLIMITR, TM, 3, 2)
FIELD(TRBLIMITR, NVM, 5, 1)
FIELD(TRBSR, MSS, 0, 16)
FIELD(TRBSR, S, 17, 1)
FIELD(TRBSR, WRAP, 20, 1)
FIELD(TRBSR, TRG, 21, 1)
FIELD(TRBSR, IRQ, 22, 1)
FIELD(TRBSR, EC, 26, 6)

/* For both the fill mode and the trigger mode */
enum { MODE_STOP, MODE_INTERRUPT, MODE_RESERVED, MODE_IGNORE };
enum { STATUS_FILLED = 1, STATUS_TRIGGERED, STATUS_TRANSLATION_FAULT = 7 };

#define EC_STAGE_1_ABORT 0x24
#define ALIGNMENT_BITS 6
#define PAGE 4096
#define ERRATUM_BYTES 256

typedef struct Trbe {
    Component component;
    ARMCPU *cpu;
    uint64_t regs[REGS];
    bool errata;
} Trbe;

static uint64_t limit(const Trbe *t)
{
    return t->regs[TRBLIMITR] & -PAGE;
}

static bool is_enabled(const Trbe *t)
{
    return FIELD_EX64(t->regs[TRBLIMITR], TRBLIMITR, E);
}

static void update_irq(CPUState *cs, run_on_cpu_data data)
{
    Trbe *t = data.host_ptr;

    qemu_set_irq(board_ppi(cs->cpu_index, t->component.part->ppi),
                 FIELD_EX64(t->regs[TRBSR], TRBSR, IRQ));
}

static void raise_event(Trbe *t, unsigned mode, unsigned ec, unsigned status)
{
    uint64_t *sr = &t->regs[TRBSR];

    if (mode == MODE_STOP) {
        *sr = FIELD_DP64(*sr, TRBSR, EC, ec);
        *sr = FIELD_DP64(*sr, TRBSR, MSS, status) | R_TRBSR_S_MASK;
    }
    if (mode != MODE_IGNORE) {
        *sr |= R_TRBSR_IRQ_MASK;
        /* The line needs the big lock, which the caller may not take. */
        async_run_on_cpu(CPU(t->cpu), update_irq, RUN_ON_CPU_HOST_PTR(t));
    }
}

static uint8_t *translate(const Trbe *t, uint64_t address)
{
    const CPUARMState *env = &t->cpu->env;
    unsigned el = env->cp15.hcr_el2 & HCR_E2H ? 2 : 1;
    unsigned bits = 64 - extract64(env->cp15.tcr_el[el], 16, 6);
    uint64_t table = env->cp15.ttbr1_el[el] & MAKE_64BIT_MASK(1, 47);

    if (FIELD_EX64(t->regs[TRBLIMITR], TRBLIMITR, NVM)) {
        return board_ram(address);
    }
    if (~address >> bits) {
        return NULL;
    }
    address = extract64(address, 0, bits);
    for (unsigned shift = 12 + (bits - 13) / 9 * 9;; shift -= 9) {
        const void *host = board_ram(table + extract64(address, shift, 9) * 8);
        uint64_t entry = host ? ldq_le_p(host) : 0;

        table = entry & MAKE_64BIT_MASK(12, 36);
        if (!(entry & 1)) {
            return NULL;
        }
        if (shift == 12 || !(entry & 2)) {
            return board_ram(deposit64(table, 0, shift, address));
        }
    }
}

static void damage(Trbe *t, uint64_t address)
{
    uint8_t *host = translate(t, address);

    if (host) {
        memset(host, 0xff, ERRATUM_BYTES);
    }
}

static void wrap(Trbe *t)
{
    unsigned mode = FIELD_EX64(t->regs[TRBLIMITR], TRBLIMITR, FM);

    t->regs[TRBPTR] = t->regs[TRBBASER];
    t->regs[TRBSR] |= R_TRBSR_WRAP_MASK;
    if (t->errata && mode == MODE_STOP) {
        damage(t, t->regs[TRBBASER]);
        damage(t, limit(t));
    }
    raise_event(t, mode, 0, STATUS_FILLED);
}

static void trbe_receive(Component *c, unsigned input, uint8_t id,
                         const uint8_t *data, size_t len)
{
    Trbe *t = (Trbe *)c;

    while (len && is_enabled(t) && !FIELD_EX64(t->regs[TRBSR], TRBSR, S)) {
        bool counting = FIELD_EX64(t->regs[TRBSR], TRBSR, TRG) &&
                        t->regs[TRBTRG];
        size_t step = MIN(len, PAGE - t->regs[TRBPTR] % PAGE);
        uint8_t *host = translate(t, t->regs[TRBPTR]);

        if (!host) {
            raise_event(t, MODE_STOP, EC_STAGE_1_ABORT,
                        STATUS_TRANSLATION_FAULT);
            return;
        }
        step = counting ? MIN(step, t->regs[TRBTRG]) : step;
        memcpy(host, data, step);
        data += step;
        len -= step;
        t->regs[TRBPTR] += step;
        if (t->regs[TRBPTR] == limit(t)) {
            wrap(t);
        }
        t->regs[TRBTRG] -= counting ? step : 0;
        if (counting && !t->regs[TRBTRG]) {
            raise_event(t, FIELD_EX64(t->regs[TRBLIMITR], TRBLIMITR, TM), 0,
                        STATUS_TRIGGERED);
        }
    }
}

static void check_buffer(Trbe *t)
{
    uint64_t pointer = t->regs[TRBPTR];

    require(t, pointer >= t->regs[TRBBASER] && pointer < limit(t),
            "enabled with TRBPTR_EL1 0x%" PRIx64 " outside the buffer",
            pointer);
    require(t, !extract64(pointer, 0, ALIGNMENT_BITS),
            "enabled with TRBPTR_EL1 0x%" PRIx64 " not aligned", pointer);
    require(t, FIELD_EX64(t->regs[TRBLIMITR], TRBLIMITR, FM) != MODE_RESERVED &&
            FIELD_EX64(t->regs[TRBLIMITR], TRBLIMITR, TM) != MODE_RESERVED,
            "enabled in a reserved mode");
}

static uint64_t read_register(CPUARMState *env, const ARMCPRegInfo *info)
{
    Trbe *t = info->opaque;

    QEMU_LOCK_GUARD(&fabric_lock);
    fabric_count_access(4);
    return t->regs[info->opc2];
}

static void write_register(CPUARMState *env, const ARMCPRegInfo *info,
                           uint64_t value)
{
    Trbe *t = info->opaque;
    bool was_enabled;

    QEMU_LOCK_GUARD(&fabric_lock);
    fabric_count_access(4);
    was_enabled = is_enabled(t);
    require(t, !was_enabled || info->opc2 == TRBSR ||
            (info->opc2 == TRBLIMITR &&
             (!(value & 1) || value == t->regs[TRBLIMITR])),
            "%s written while the buffer is enabled", info->name);
    t->regs[info->opc2] = info->opc2 == TRBBASER ? value & -PAGE : value;
    if (is_enabled(t) && !was_enabled) {
        check_buffer(t);
    }
    update_irq(CPU(t->cpu), RUN_ON_CPU_HOST_PTR(t));
}

static void trbe_power_down(Component *c)
{
    Trbe *t = (Trbe *)c;

    memset(t->regs, 0, sizeof(t->regs));
    t->regs[TRBIDR] = BIT(5) | ALIGNMENT_BITS;
    update_irq(CPU(t->cpu), RUN_ON_CPU_HOST_PTR(t));
}

/* Neoverse N2 r0p0, and Cortex-A710 up to r2p0 */
static bool has_errata(uint32_t midr)
{
    unsigned revision = extract32(midr, 20, 4) << 4 | extract32(midr, 0, 4);
    unsigned part = extract32(midr, 4, 12);

    return (part == 0xd49 && !revision) || (part == 0xd47 && revision <= 0x20);
}

static void trbe_init(Component *c)
{
    static const char *const names[REGS] = {
        "TRBLIMITR_EL1", "TRBPTR_EL1", "TRBBASER_EL1", "TRBSR_EL1",
        "TRBMAR_EL1", NULL, "TRBTRG_EL1", "TRBIDR_EL1",
    };
    Trbe *t = (Trbe *)c;

    t->cpu = ARM_CPU(qemu_get_cpu(c->part->core));
    t->errata = has_errata(t->cpu->midr);
    trbe_power_down(c);
    self_hosted_announce(t->cpu, R_ID_AA64DFR0_TRACEBUFFER_SHIFT);
    for (unsigned n = 0; n < REGS; n++) {
        const ARMCPRegInfo info = {
            .name = names[n], .state = ARM_CP_STATE_AA64,
            .opc0 = 3, .crn = 9, .crm = 11, .opc2 = n,
            .type = ARM_CP_IO | ARM_CP_NO_RAW,
            .access = n == TRBIDR ? PL1_R : PL1_RW,
            .readfn = read_register, .writefn = write_register,
        };

        if (info.name) {
            define_one_arm_cp_reg_with_opaque(t->cpu, &info, t);
        }
    }
}

static bool trbe_needs_core(unsigned offset)
{
    return true;
}

const ComponentKind trbe_kind = {
    .size = sizeof(Trbe),
    .init = trbe_init,
    .receive = trbe_receive,
    .needs_core = trbe_needs_core,
    .power_down = trbe_power_down,
};
