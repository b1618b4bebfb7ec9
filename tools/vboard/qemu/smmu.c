/*
 * Arm MMU-500 (DDI 0517) and MMU-401 (DDI 0521), as the non-secure world sees
 * them (IHI 0062)
 *
 * Both have stream matching and the AArch64 4 KiB granule: the MMU-500 at
 * stage 1 only, the MMU-401 at stage 2 only. There is no TLB. All interrupts
 * share one line.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qemu/lockable.h"
#include "qemu/main-loop.h"
#include "exec/address-spaces.h"
#include "hw/irq.h"
#include "fabric.h"
#include "smmu.h"

#define MAX_GROUPS 48
#define MAX_BANKS 16
#define PAGE 0x1000

REG32(CR0, 0x000)
    FIELD(CR0, CLIENTPD, 0, 1)
    FIELD(CR0, GFIE, 2, 1)
    FIELD(CR0, USFCFG, 10, 1)
REG32(ACR, 0x010)
REG32(IDR0, 0x020)
REG32(IDR1, 0x024)
REG32(IDR2, 0x028)
REG32(IDR7, 0x03c)
REG32(GFAR, 0x040)
REG32(GFSR, 0x048)
    FIELD(GFSR, ICF, 0, 1)
    FIELD(GFSR, USF, 1, 1)
    FIELD(GFSR, SMCF, 2, 1)
REG32(GFSYNR0, 0x050)
REG32(GFSYNR1, 0x054)
REG32(GFSYNR2, 0x058)
REG32(TLBIVMID, 0x064)
REG32(TLBGSYNC, 0x070)
REG32(TLBGSTATUS, 0x074)
REG32(SMR, 0x800)
    FIELD(SMR, ID, 0, 15)
    FIELD(SMR, MASK, 16, 15)
    FIELD(SMR, VALID, 31, 1)
REG32(S2CR, 0xc00)
    FIELD(S2CR, BANK, 0, 8)
    FIELD(S2CR, TYPE, 16, 2)
REG32(CBAR, 0x1000)
REG32(CBFRSYNRA, 0x1400)
REG32(CBA2R, 0x1800)

/* In each context bank */
REG32(SCTLR, 0x000)
    FIELD(SCTLR, M, 0, 1)
    FIELD(SCTLR, CFIE, 6, 1)
REG32(TTBR0, 0x020)
REG32(TCR, 0x030)
    FIELD(TCR, T0SZ, 0, 6)
    FIELD(TCR, SL0, 6, 2)       /* stage 2 */
    FIELD(TCR, TG0, 14, 2)
REG32(FSR, 0x058)
    FIELD(FSR, TF, 1, 1)
    FIELD(FSR, AFF, 2, 1)
    FIELD(FSR, PF, 3, 1)
    FIELD(FSR, EF, 4, 1)
REG32(FAR, 0x060)
REG32(FSYNR0, 0x068)
    FIELD(FSYNR0, WNR, 4, 1)
REG32(TLBIVA, 0x600)
REG32(TLBSYNC, 0x7f0)
REG32(TLBSTATUS, 0x7f4)

FIELD(PTE, VALID, 0, 1)
FIELD(PTE, TABLE, 1, 1)
FIELD(PTE, READABLE, 6, 1)      /* stage 2 */
FIELD(PTE, WRITABLE, 7, 1)      /* stage 2 */
FIELD(PTE, READ_ONLY, 7, 1)
FIELD(PTE, ACCESSED, 10, 1)

#define FAULT_MULTI BIT(31)
#define ADDRESS_MASK MAKE_64BIT_MASK(0, 48)

enum { S2CR_TRANSLATE, S2CR_BYPASS };

static struct {
    MemoryRegion region;
    qemu_irq irq;
    QEMUBH *irq_update;
    bool stage2;
    unsigned groups, banks, bank_base;
    uint32_t regs[2 * MAX_BANKS * PAGE / 4];
} smmu;

static uint32_t *bank_regs(unsigned bank)
{
    return &smmu.regs[(smmu.bank_base + bank * PAGE) / 4];
}

/* Needs the big lock, which a core that causes a fault does not hold. */
static void update_irq(void *unused)
{
    bool level;

    QEMU_LOCK_GUARD(&fabric_lock);
    level = smmu.regs[R_GFSR] && FIELD_EX32(smmu.regs[R_CR0], CR0, GFIE);
    for (unsigned bank = 0; bank < smmu.banks; bank++) {
        const uint32_t *regs = bank_regs(bank);

        level |= regs[R_FSR] && FIELD_EX32(regs[R_SCTLR], SCTLR, CFIE);
    }
    qemu_set_irq(smmu.irq, level);
}

/* Returns whether this is the first fault, whose details are kept. */
static bool record_fault(uint32_t *status, uint32_t fault, uint32_t *far,
                         uint64_t address)
{
    if (*status) {
        *status |= FAULT_MULTI;
        return false;
    }
    *status = fault;
    far[0] = address;
    far[1] = address >> 32;
    qemu_bh_schedule(smmu.irq_update);
    return true;
}

static bool global_fault(uint32_t fault, uint16_t stream_id, uint64_t address,
                         bool write)
{
    if (record_fault(&smmu.regs[R_GFSR], fault, &smmu.regs[R_GFAR], address)) {
        smmu.regs[R_GFSYNR0] = write << 1;
        smmu.regs[R_GFSYNR1] = stream_id;
    }
    return false;
}

static bool permits(uint64_t pte, bool write)
{
    if (smmu.stage2) {
        return pte & (write ? R_PTE_WRITABLE_MASK : R_PTE_READABLE_MASK);
    }
    return !write || !FIELD_EX64(pte, PTE, READ_ONLY);
}

/* Returns the bit of FSR that names the fault, or 0. */
static uint32_t walk(const uint32_t *regs, uint64_t *address, bool write)
{
    unsigned bits = 64 - FIELD_EX32(regs[R_TCR], TCR, T0SZ);
    uint64_t table = deposit64(regs[R_TTBR0], 32, 16, regs[R_TTBR0 + 1]);
    unsigned shift = smmu.stage2 ? 21 + 9 * FIELD_EX32(regs[R_TCR], TCR, SL0)
                                 : 12 + (bits - 13) / 9 * 9;
    unsigned width = bits - shift;  /* stage 2 may join up to 16 first tables */
    uint64_t pte;

    if (bits < 25 || bits > 48 || width < 1 || width > 13 ||
        FIELD_EX32(regs[R_TCR], TCR, TG0)) {
        violation("smmu", "TCR 0x%x asks for a table format that is not "
                  "offered", regs[R_TCR]);
    }
    if (*address >> bits) {
        return R_FSR_TF_MASK;
    }
    for (;; shift -= 9, width = 9) {
        const void *host = board_ram(table +
                                     extract64(*address, shift, width) * 8);

        if (!host) {
            return R_FSR_EF_MASK;
        }
        pte = ldq_le_p(host);
        table = pte & ADDRESS_MASK & -PAGE;
        if (!FIELD_EX64(pte, PTE, VALID) ||
            (shift == 12 && !FIELD_EX64(pte, PTE, TABLE))) {
            return R_FSR_TF_MASK;
        }
        if (shift == 12 || !FIELD_EX64(pte, PTE, TABLE)) {
            break;
        }
    }
    if (!FIELD_EX64(pte, PTE, ACCESSED)) {
        return R_FSR_AFF_MASK;
    }
    if (!permits(pte, write)) {
        return R_FSR_PF_MASK;
    }
    *address = deposit64(table, 0, shift, *address);
    return 0;
}

static bool translate_in_bank(unsigned bank, uint16_t stream_id,
                              uint64_t *address, bool write)
{
    uint32_t *regs = bank_regs(bank);
    uint32_t fault;

    if (!FIELD_EX32(regs[R_SCTLR], SCTLR, M)) {
        return true;
    }
    fault = walk(regs, address, write);
    if (fault && record_fault(&regs[R_FSR], fault, &regs[R_FAR], *address)) {
        regs[R_FSYNR0] = FIELD_DP32(0, FSYNR0, WNR, write);
        smmu.regs[R_CBFRSYNRA + bank] = stream_id;
    }
    return !fault;
}

bool smmu_translate(uint16_t stream_id, uint64_t *address, bool write)
{
    unsigned matches = 0;
    uint32_t s2cr = 0;

    if (!smmu.irq || FIELD_EX32(smmu.regs[R_CR0], CR0, CLIENTPD)) {
        return true;
    }
    for (unsigned group = 0; group < smmu.groups; group++) {
        uint32_t smr = smmu.regs[R_SMR + group];

        if (FIELD_EX32(smr, SMR, VALID) &&
            !((stream_id ^ FIELD_EX32(smr, SMR, ID)) &
              ~FIELD_EX32(smr, SMR, MASK))) {
            s2cr = smmu.regs[R_S2CR + group];
            matches++;
        }
    }
    if (!matches) {
        return !FIELD_EX32(smmu.regs[R_CR0], CR0, USFCFG) ||
               global_fault(R_GFSR_USF_MASK, stream_id, *address, write);
    }
    if (matches > 1) {
        return global_fault(R_GFSR_SMCF_MASK, stream_id, *address, write);
    }
    if (FIELD_EX32(s2cr, S2CR, TYPE) == S2CR_TRANSLATE &&
        FIELD_EX32(s2cr, S2CR, BANK) < smmu.banks) {
        return translate_in_bank(FIELD_EX32(s2cr, S2CR, BANK), stream_id,
                                 address, write);
    }
    return FIELD_EX32(s2cr, S2CR, TYPE) == S2CR_BYPASS ||
           global_fault(R_GFSR_ICF_MASK, stream_id, *address, write);
}

typedef enum { ABSENT, FIXED, STORED, CLEARED_BY_ONES } RegisterKind;

static RegisterKind bank_register_kind(unsigned offset)
{
    switch (offset) {
    case A_FSR:
        return CLEARED_BY_ONES;
    case A_SCTLR ... A_FSR - 4:
    case A_FAR ... A_FSYNR0:
        return STORED;
    case A_TLBIVA ... A_TLBIVA + 0x3c:
    case A_TLBSYNC ... A_TLBSTATUS:
        return FIXED;
    }
    return ABSENT;
}

static RegisterKind register_kind(unsigned offset)
{
    switch (offset) {
    case A_GFSR:
        return CLEARED_BY_ONES;
    case A_CR0:
    case A_ACR:
    case A_GFAR ... A_GFAR + 4:
    case A_GFSYNR0 ... A_GFSYNR2:
        return STORED;
    case A_SMR ... A_SMR + 4 * (MAX_GROUPS - 1):
    case A_S2CR ... A_S2CR + 4 * (MAX_GROUPS - 1):
        return offset % 0x400 / 4 < smmu.groups ? STORED : ABSENT;
    case A_CBAR ... A_CBAR + 4 * (MAX_BANKS - 1):
    case A_CBFRSYNRA ... A_CBFRSYNRA + 4 * (MAX_BANKS - 1):
    case A_CBA2R ... A_CBA2R + 4 * (MAX_BANKS - 1):
        return offset % 0x400 / 4 < smmu.banks ? STORED : ABSENT;
    case A_IDR0 ... A_IDR7:
    case A_TLBIVMID ... A_TLBGSTATUS:
        return FIXED;
    }
    return offset - smmu.bank_base < smmu.banks * PAGE ?
           bank_register_kind(offset % PAGE) : ABSENT;
}

static uint32_t *find_register(unsigned offset)
{
    if (register_kind(offset) == ABSENT) {
        violation("smmu", "access at offset 0x%x, where there is no register",
                  offset);
    }
    return &smmu.regs[offset / 4];
}

static uint64_t smmu_read(void *opaque, hwaddr offset, unsigned size)
{
    QEMU_LOCK_GUARD(&fabric_lock);
    return *find_register(offset);
}

static void smmu_write(void *opaque, hwaddr offset, uint64_t value,
                       unsigned size)
{
    uint32_t *reg = find_register(offset);

    WITH_QEMU_LOCK_GUARD(&fabric_lock) {
        fabric_catch_up();
        if (register_kind(offset) == STORED) {
            *reg = value;
        } else if (register_kind(offset) == CLEARED_BY_ONES) {
            *reg &= ~value;
        }
    }
    update_irq(NULL);
}

static const MemoryRegionOps smmu_ops = {
    .read = smmu_read,
    .write = smmu_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid = { .min_access_size = 4, .max_access_size = 8 },
    .impl = { .min_access_size = 4, .max_access_size = 4 },
};

static void be_mmu_500(void)
{
    smmu.groups = MAX_GROUPS;
    smmu.banks = MAX_BANKS;
    smmu.bank_base = 16 * PAGE;
    /* Stage 1 and stream matching with 15-bit IDs; no AArch32 tables, no ATS */
    smmu.regs[R_IDR0] = BIT(30) | BIT(27) | BIT(26) | BIT(25) |
                        15 << 9;
    /* 16 pages of global registers */
    smmu.regs[R_IDR1] = 3 << 28;
    /* The 4 KiB granule, with 48 bits in and out */
    smmu.regs[R_IDR2] = BIT(12) | 0x555;
    smmu.regs[R_IDR7] = 0x21;
}

static void be_mmu_401(void)
{
    smmu.stage2 = true;
    smmu.groups = 2;
    smmu.banks = 1;
    smmu.bank_base = 8 * PAGE;
    /* Stage 2, stream matching with 1-bit IDs and coherent walks */
    smmu.regs[R_IDR0] = BIT(29) | BIT(27) | BIT(24) | BIT(14) | 1 << 9;
    /* 8 pages of global registers; every bank is for stage 2 */
    smmu.regs[R_IDR1] = 2 << 28 | smmu.banks << 16;
    /* 40 bits in and out */
    smmu.regs[R_IDR2] = 0x22;
}

void smmu_create(hwaddr base, qemu_irq irq, bool mmu_401)
{
    (mmu_401 ? be_mmu_401 : be_mmu_500)();
    smmu.regs[R_IDR0] |= smmu.groups;
    smmu.regs[R_IDR1] |= smmu.banks;
    smmu.regs[R_CR0] = R_CR0_CLIENTPD_MASK;
    smmu.irq = irq;
    smmu.irq_update = qemu_bh_new(update_irq, NULL);
    memory_region_init_io(&smmu.region, NULL, &smmu_ops, NULL, "smmu",
                          2 * smmu.bank_base);
    memory_region_add_subregion(get_system_memory(), base, &smmu.region);
}
