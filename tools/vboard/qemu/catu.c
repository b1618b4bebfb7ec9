/*
 * CoreSight Address Translation Unit (Arm 100806)
 *
 * It translates an ETR's addresses from INADDR on through a doubly linked list
 * of tables, 1 MiB for each. It remembers one table and walks from there, in
 * either direction. It raises no interrupt.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qemu/units.h"
#include "catu.h"

REG32(CONTROL, 0x000)
REG32(MODE, 0x004)
REG32(AXICTRL, 0x008)
    FIELD(AXICTRL, NON_SECURE, 1, 1)
REG32(IRQEN, 0x00c)
REG32(SLADDRLO, 0x020)
REG32(SLADDRHI, 0x024)
REG32(INADDRLO, 0x028)
REG32(INADDRHI, 0x02c)
REG32(STATUS, 0x100)
    FIELD(STATUS, ADDRESS_ERROR, 0, 1)
    FIELD(STATUS, AXI_ERROR, 4, 1)
    FIELD(STATUS, READY, 8, 1)

#define PAGE (4 * KiB)
#define ENTRY_VALID 1
#define PREVIOUS 510
#define NEXT 511

typedef struct Catu {
    Component component;
    uint32_t regs[R_INADDRHI + 1], errors;
    Handshake disabling;
    uint64_t table, table_start;
} Catu;

static uint64_t pair(const Catu *u, unsigned low)
{
    return deposit64(u->regs[low], 32, 32, u->regs[low + 1]);
}

static bool ready(const Catu *u)
{
    return !u->regs[R_CONTROL] && !handshake_busy(&u->disabling);
}

/* Replaces @address with what entry @n of the current table points to. */
static bool follow(Catu *u, unsigned n, uint64_t *address)
{
    const void *host = board_ram(u->table + 8 * n);
    uint64_t entry;

    if (!host || !FIELD_EX32(u->regs[R_AXICTRL], AXICTRL, NON_SECURE)) {
        u->errors |= R_STATUS_AXI_ERROR_MASK;
        return false;
    }
    entry = ldq_le_p(host);
    if (!(entry & ENTRY_VALID)) {
        u->errors |= R_STATUS_ADDRESS_ERROR_MASK;
        return false;
    }
    require(u, entry % PAGE == ENTRY_VALID,
            "table entry 0x%" PRIx64 " has reserved bits set", entry);
    *address = entry - ENTRY_VALID;
    return true;
}

bool catu_translate(const Part *etr, uint64_t *address)
{
    uint64_t in = *address;
    Catu *u;

    if (!etr->outputs[0].part) {
        return true;
    }
    u = (Catu *)fabric_find(etr->outputs[0].part);
    require(u, u->regs[R_CONTROL], "the ETR uses it while it is disabled");
    if (!u->regs[R_MODE]) {
        return true;
    }
    while (in - u->table_start >= MiB) {
        bool back = in < u->table_start;

        if (!follow(u, back ? PREVIOUS : NEXT, &u->table)) {
            return false;
        }
        u->table_start += back ? -MiB : MiB;
    }
    if (!follow(u, in % MiB / PAGE, address)) {
        return false;
    }
    *address += in % PAGE;
    return true;
}

static void write_control(Catu *u, bool on)
{
    if (on && !u->regs[R_CONTROL]) {
        require(u, ready(u), "enabled before READY");
        u->table = pair(u, R_SLADDRLO);
        u->table_start = pair(u, R_INADDRLO);
        require(u, !u->regs[R_MODE] ||
                (u->table % PAGE == 0 && u->table_start % MiB == 0),
                "SLADDR or INADDR is not aligned");
        u->errors = 0;
    } else if (!on && u->regs[R_CONTROL]) {
        handshake_begin(&u->disabling);
    }
    u->regs[R_CONTROL] = on;
}

static bool is_setting(unsigned offset)
{
    return offset <= A_IRQEN || (offset >= A_SLADDRLO && offset <= A_INADDRHI);
}

static bool catu_read(Component *c, unsigned offset, uint32_t *value)
{
    Catu *u = (Catu *)c;

    *value = is_setting(offset) ? u->regs[offset / 4] :
             FIELD_DP32(u->errors, STATUS, READY, ready(u));
    return is_setting(offset) || offset == A_STATUS;
}

static bool catu_write(Component *c, unsigned offset, uint32_t value)
{
    Catu *u = (Catu *)c;

    if (offset == A_CONTROL) {
        write_control(u, value & 1);
    } else if (is_setting(offset)) {
        require(u, ready(u), "register 0x%03x written before READY", offset);
        u->regs[offset / 4] = value;
    }
    return is_setting(offset);
}

static void catu_power_down(Component *c)
{
    *(Catu *)c = (Catu) { .component = *c };
}

const ComponentKind catu_kind = {
    .size = sizeof(Catu),
    .part_number = 0x9ee,
    .power_down = catu_power_down,
    .read = catu_read,
    .write = catu_write,
};
