/*
 * The programmers' model of an ETMv3 or PTM (Arm IHI 0014, IHI 0035)
 *
 * The unit runs while its programming and power-down bits and its OS lock are
 * clear. It starts and drains at once, and ETMSR follows a handshake later.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "cpregs.h"
#include "etm3.h"
#include "power.h"
#include "rpu.h"

#define ETMCR_RESET 0x441
#define ETMCR_SWITCHES (R_ETMCR_POWER_DOWN_MASK | R_ETMCR_PROGRAM_MASK)
#define ETMCR_WRITABLE 0x0023f57f
#define ETMSCR_32_BIT_PORT 0x00020c04
#define ETMPDCR_POWER_UP BIT(3)
#define EVENT_BITS 0x1ffff
#define CLAIM_TAGS 0xfa0
#define SOFTWARE_LOCK 0xfb0
#define UNIT_REGISTERS 1024

/* The registers that program tracing. Each is UNKNOWN until it is written. */
static const struct Setting {
    const char *name;
    unsigned index, count;
    uint32_t writable;
    bool modern;                /* older units lack it */
} settings[] = {
#define SETTING(name, ...) { #name, R_##name, __VA_ARGS__ }
    SETTING(ETMTRIGGER, 1, EVENT_BITS),
    SETTING(ETMSR, 1, R_ETMSR_STARTED_MASK | R_ETMSR_TRIGGERED_MASK),
    SETTING(ETMTSSCR, 1, 0xff00ff),
    SETTING(ETMTECR2, 1, 0xff),
    SETTING(ETMTEEVR, 1, EVENT_BITS),
    SETTING(ETMTECR1, 1, 0x300000f),
    SETTING(ETMFFLR, 1, 0xff),
    SETTING(ETMACVR, ETM3_COMPARATORS, UINT32_MAX),
    SETTING(ETMACTR, ETM3_COMPARATORS, 0xffff),
    SETTING(ETMCNTRLDVR, ETM3_COUNTERS, 0xffff),
    SETTING(ETMCNTENR, ETM3_COUNTERS, EVENT_BITS),
    SETTING(ETMCNTRLDEVR, ETM3_COUNTERS, EVENT_BITS),
    SETTING(ETMCNTVR, ETM3_COUNTERS, 0xffff),
    SETTING(ETMSQEVR, ETM3_TRANSITIONS, EVENT_BITS),
    SETTING(ETMSQR, 1, 3),
    SETTING(ETMEXTOUTEVR, 2, EVENT_BITS),
    SETTING(ETMCIDCVR, 1, UINT32_MAX),
    SETTING(ETMCIDCMR, 1, UINT32_MAX),
    SETTING(ETMSYNCFR, 1, 0xfff),
    SETTING(ETMEXTINSELR, 1, UINT32_MAX),
    SETTING(ETMTSEVR, 1, EVENT_BITS, .modern = true),
    SETTING(ETMAUXCR, 1, 0, .modern = true),
    SETTING(ETMTRACEIDR, 1, 0x7f),
    SETTING(ETMVMIDCVR, 1, 0xff, .modern = true),
#undef SETTING
};

static Etm3 *units[BOARD_MAX_CORES];
static unsigned running_units;

unsigned etm3_running_units(void)
{
    return running_units;
}

static unsigned version(const Etm3 *e)
{
    return FIELD_EX32(e->ids->idr, ETMIDR, VERSION);
}

static const struct Setting *find_setting(const Etm3 *e, unsigned index)
{
    for (unsigned i = 0; i < ARRAY_SIZE(settings); i++) {
        if (index - settings[i].index < settings[i].count &&
            e->modern >= settings[i].modern) {
            return &settings[i];
        }
    }
    return NULL;
}

uint32_t etm3_setting(Etm3 *e, unsigned index)
{
    if (!e->written[index]) {
        const struct Setting *setting = find_setting(e, index);

        require(e, !setting, "enabled with %s (0x%03x) never written, "
                "so UNKNOWN", setting->name, index * 4);
    }
    return e->regs[index];
}

static void start(Etm3 *e)
{
    uint32_t id = etm3_setting(e, R_ETMTRACEIDR);
    unsigned core = e->component.part->core, levels;

    require(e, !handshake_busy(&e->handshake),
            "enabled before ETMSR showed the programming bit");
    require(e, id >= 0x01 && id <= 0x6f, "trace ID 0x%02x is reserved", id);
    for (unsigned i = 0; i < ARRAY_SIZE(units); i++) {
        require(e, !units[i] || !units[i]->running ||
                units[i]->regs[R_ETMTRACEIDR] != id,
                "trace ID 0x%02x is in use by %s", id,
                units[i]->component.part->name);
    }
    require(e, !FIELD_EX32(e->regs[R_ETMCR], ETMCR, DATA),
            "data trace is not modelled");
    levels = etm3_resources_start(e);
    etm3_trace_start(e);
    running_units++;
    counters_unit_on(core, levels);
    qatomic_store_release(&e->probe->tail,
                          qatomic_load_acquire(&e->probe->head));
}

static void update(Etm3 *e)
{
    bool run = !(e->regs[R_ETMCR] & ETMCR_SWITCHES) && !e->os_locked;

    if (run == e->running) {
        return;
    }
    if (run) {
        start(e);
    } else {
        etm3_trace_flush(e);
        running_units--;
    }
    e->running = run;
    qatomic_set(&e->probe->recording, run);
    handshake_begin(&e->handshake);
}

static bool is_programmable(const Etm3 *e)
{
    return !e->running && !handshake_busy(&e->handshake);
}

static bool etm3_read(Component *c, unsigned offset, uint32_t *value)
{
    Etm3 *e = (Etm3 *)c;

    switch (offset) {
    case A_ETMCCR:
        *value = e->ids->ccr;
        return true;
    case A_ETMIDR:
        *value = e->ids->idr;
        return true;
    case A_ETMCCER:
        *value = e->ids->ccer;
        return true;
    case A_ETMSCR:
        *value = e->ptm ? 0 : ETMSCR_32_BIT_PORT;
        return true;
    case A_ETMSR:
        *value = FIELD_DP32(e->regs[R_ETMSR], ETMSR, PROGRAM,
                            e->running == handshake_busy(&e->handshake));
        return true;
    case A_ETMOSLSR:
        *value = e->modern ? 8 | e->os_locked << 1 : 0;
        return version(e) >= ETM_V3_3;
    case A_ETMPDCR:
        *value = e->stays_up ? ETMPDCR_POWER_UP : 0;
        return e->modern;
    case A_ETMPDSR:
        *value = e->os_locked << 5 | e->state_lost << 1 |
                 power_core_is_on(c->part->core);
        e->state_lost &= !(*value & 1);
        return version(e) >= ETM_V3_3;
    }
    if (offset != A_ETMCR && !find_setting(e, offset / 4)) {
        return false;
    }
    *value = e->regs[offset / 4];
    return true;
}

static void write_control(Etm3 *e, uint32_t value)
{
    uint32_t writable = ETMCR_WRITABLE, changed;

    if (version(e) == ETM_V3_2 || version(e) == ETM_V3_5) {
        writable |= R_ETMCR_PORT_MASK;
    }
    if (FIELD_EX32(e->ids->ccer, ETMCCER, TIMESTAMPS)) {
        writable |= R_ETMCR_TIMESTAMPS_MASK;
    }
    if (FIELD_EX32(e->ids->ccer, ETMCCER, RETURN_STACK)) {
        writable |= R_ETMCR_RETURN_STACK_MASK;
    }
    changed = (value & writable) ^ e->regs[R_ETMCR];
    require(e, !(changed & ~R_ETMCR_PROGRAM_MASK) || is_programmable(e),
            "ETMCR changed before ETMSR showed the programming bit");
    require(e, !(changed & ~ETMCR_SWITCHES) ||
            !FIELD_EX32(e->regs[R_ETMCR], ETMCR, POWER_DOWN),
            "ETMCR changed while its power-down bit is set");
    require(e, !(changed & ~ETMCR_SWITCHES) || value & R_ETMCR_PROGRAM_MASK,
            "ETMCR changed in the write that ends programming");
    e->regs[R_ETMCR] ^= changed;
    update(e);
}

static bool etm3_write(Component *c, unsigned offset, uint32_t value)
{
    Etm3 *e = (Etm3 *)c;
    const struct Setting *setting;

    switch (offset) {
    case A_ETMCR:
        write_control(e, value);
        return true;
    case A_ETMOSLAR:
        e->os_locked = value == 0xc5acce55;
        update(e);
        return e->modern;
    case A_ETMPDCR:
        e->stays_up = value & ETMPDCR_POWER_UP;
        return e->modern;
    }
    setting = find_setting(e, offset / 4);
    if (!setting || (e->ptm && offset == A_ETMTECR2)) {
        return false;
    }
    require(e, !FIELD_EX32(e->regs[R_ETMCR], ETMCR, POWER_DOWN),
            "%s written while the power-down bit is set", setting->name);
    require(e, is_programmable(e), "%s written %s", setting->name,
            e->running ? "while tracing" :
            "before ETMSR showed the programming bit");
    e->regs[offset / 4] = value & setting->writable;
    e->written[offset / 4] = true;
    return true;
}

/* The core may add a last run while another core disables its unit. */
static void consume(void *unit)
{
    Etm3 *e = unit;

    if (e->running) {
        etm3_trace_catch_up(e);
    } else {
        qatomic_store_release(&e->probe->tail, e->probe->head);
    }
}

static void etm3_catch_up(Component *c)
{
    if (((Etm3 *)c)->running) {
        etm3_trace_catch_up((Etm3 *)c);
    }
}

static void etm3_flush(Component *c, unsigned output)
{
    if (((Etm3 *)c)->running) {
        etm3_trace_flush((Etm3 *)c);
    }
}

static void etm3_power_down(Component *c)
{
    Etm3 *e = (Etm3 *)c;

    e->regs[R_ETMCR] |= ETMCR_SWITCHES;
    update(e);
    memset(e->regs, 0, sizeof(e->regs));
    memset(e->written, 0, sizeof(e->written));
    e->regs[R_ETMCR] = e->ptm ? ETMCR_SWITCHES : ETMCR_RESET;
    e->regs[R_ETMSYNCFR] = 1024;
    e->os_locked = e->modern;
    e->state_lost = c->locked = true;
    e->handshake = (Handshake) { };
}

static unsigned coprocessor_offset(const ARMCPRegInfo *info)
{
    unsigned offset = (info->crn << 7 | info->opc2 << 4 | info->crm) * 4;

    require(info->opaque, offset != A_ETMPDCR && offset != SOFTWARE_LOCK,
            "the coprocessor does not reach offset 0x%03x", offset);
    return offset;
}

static uint64_t read_coprocessor(CPUARMState *env, const ARMCPRegInfo *info)
{
    return fabric_read_directly(info->opaque, coprocessor_offset(info));
}

static void write_coprocessor(CPUARMState *env, const ARMCPRegInfo *info,
                              uint64_t value)
{
    fabric_write_directly(info->opaque, coprocessor_offset(info), value);
}

static void init_unit(Etm3 *e, const Etm3Ids *ids)
{
    Component *c = &e->component;

    e->ids = ids;
    c->part_number = ids->part_number;
    e->ptm = version(e) >= PFT_V1_0;
    e->modern = version(e) == ETM_V3_5 || version(e) > PFT_V1_0;
    e->forbidden = has_fault(c->part, "forbidden");
    if (e->forbidden) {
        c->authstatus = 0x88;
    }
    e->probe = probe_of_core(c->part->core);
    e->probe->consume = consume;
    e->probe->unit = e;
    units[c->part->core] = e;
    etm3_power_down(c);
}

static void etm3_init(Component *c)
{
    init_unit((Etm3 *)c, &c->part->etm3_ids[has_fault(c->part, "older")]);
    for (unsigned n = 0; n < UNIT_REGISTERS; n++) {
        ARMCPRegInfo info = {
            .name = "ETM", .cp = 14, .opc1 = 1, .crn = n >> 7, .crm = n % 16,
            .opc2 = n / 16 % 8,
            .type = ARM_CP_IO | ARM_CP_NO_RAW, .access = PL1_RW,
            .readfn = read_coprocessor, .writefn = write_coprocessor,
        };

        define_one_arm_cp_reg_with_opaque(ARM_CPU(qemu_get_cpu(c->part->core)),
                                          &info, c);
    }
}

static void rpu_etm_init(Component *c)
{
    init_unit((Etm3 *)c, rpu_etm_ids());
}

static bool etm3_needs_core(unsigned offset)
{
    return offset < CLAIM_TAGS + 8 && offset != A_ETMPDCR &&
           offset != A_ETMPDSR;
}

/* Not even its identification answers without power. */
static bool rpu_etm_needs_core(unsigned offset)
{
    return true;
}

#define ETM3_KIND(kind) {                                               \
    .size = sizeof(Etm3), .devtype = 0x13, .authstatus = 0xcc,          \
    .init = kind##_init, .needs_core = kind##_needs_core,               \
    .read = etm3_read, .write = etm3_write, .catch_up = etm3_catch_up,  \
    .flush = etm3_flush, .power_down = etm3_power_down,                 \
}

const ComponentKind etm3_kind = ETM3_KIND(etm3);
const ComponentKind rpu_etm_kind = ETM3_KIND(rpu_etm);
