/*
 * The programmers' model of an ETMv4.0 trace unit (Arm IHI 0064, DDI 0500)
 *
 * The unit runs while TRCPRGCTLR.EN is set and the OS lock is clear. It starts
 * and drains at once, and TRCSTATR follows a handshake later.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "cpu.h"
#include "etm.h"
#include "power.h"
#include "self-hosted.h"

#define STATR_IDLE_AND_STABLE 3
#define PDCR_POWER_UP BIT(3)

/* The registers that program tracing. Each is UNKNOWN until it is written. */
static const struct Setting {
    const char *name;
    unsigned index, count;
    uint32_t writable, ones;
    bool changes;               /* while the unit runs */
} settings[] = {
#define SETTING(name, ...) { #name, R_##name, __VA_ARGS__ }
    SETTING(TRCCONFIGR, 1, 0x98d8, .ones = 1),
    SETTING(TRCAUXCTLR, 1, 0xff),
    SETTING(TRCEVENTCTL0R, 1, 0x8f8f8f8f),
    SETTING(TRCEVENTCTL1R, 1, 0x180f),
    SETTING(TRCRSR, 1, 0x1f0f),
    SETTING(TRCSTALLCTLR, 1, 0x10c),
    SETTING(TRCTSCTLR, 1, 0x8f),
    SETTING(TRCSYNCPR, 1, 0x1f),
    SETTING(TRCCCCTLR, 1, 0xfff),
    SETTING(TRCBBCTLR, 1, 0x10f),
    SETTING(TRCTRACEIDR, 1, 0x7f),
    SETTING(TRCVICTLR, 1, 0x7b0e8f, .changes = true),
    SETTING(TRCVIIECTLR, 1, 0xf000f),
    SETTING(TRCVISSCTLR, 1, 0xff00ff),
    SETTING(TRCSEQEVR, ETM_SEQUENCER_STATES - 1, 0x8f8f),
    SETTING(TRCSEQRSTEVR, 1, 0x8f),
    SETTING(TRCSEQSTR, 1, 0x3, .changes = true),
    SETTING(TRCEXTINSELR, ETM_INPUTS, UINT32_MAX),
    SETTING(TRCCNTRLDVR, ETM_COUNTERS, 0xffff),
    SETTING(TRCCNTCTLR, ETM_COUNTERS, 0x38f8f),
    SETTING(TRCCNTVR, ETM_COUNTERS, 0xffff, .changes = true),
    SETTING(TRCIMSPEC0, 1, 0),
    SETTING(TRCRSCTLR, ETM_SELECTORS, 0x3700ff),
    SETTING(TRCSSCCR, 1, 0x10f00ff),
    /* It also says what the comparator can do, so it is always readable. */
    SETTING(TRCSSCSR, 1, R_TRCSSCSR_STATUS_MASK, .ones = 1),
    SETTING(TRCACVR, 2 * ETM_COMPARATORS, UINT32_MAX),
    SETTING(TRCACATR, 2 * ETM_COMPARATORS, 0x7b0f),
    SETTING(TRCCIDCVR, 2, UINT32_MAX),
    SETTING(TRCVMIDCVR, 2, UINT32_MAX),
    SETTING(TRCCIDCCTLR0, 1, 0xf),
    SETTING(TRCVMIDCCTLR0, 1, 0),
#undef SETTING
};

static Etm *units[BOARD_MAX_CORES];
static unsigned running_units;

unsigned etm_running_units(void)
{
    return running_units;
}

static const struct Setting *find_setting(const Etm *e, unsigned index)
{
    /* The first two selectors are fixed, and have no register. */
    if (index == R_TRCRSCTLR || index == R_TRCRSCTLR + 1 ||
        (index == R_TRCSTALLCTLR &&
         !FIELD_EX32(e->regs[R_TRCIDR3], TRCIDR3, STALLCTL))) {
        return NULL;
    }
    if (!e->ete && (index == R_TRCRSR ||
                    index - R_TRCEXTINSELR - 1 < ETM_INPUTS - 1)) {
        return NULL;
    }
    for (unsigned i = 0; i < ARRAY_SIZE(settings); i++) {
        if (index - settings[i].index < settings[i].count) {
            return &settings[i];
        }
    }
    return NULL;
}

uint32_t etm_setting(Etm *e, unsigned index)
{
    if (!e->written[index]) {
        const struct Setting *setting = find_setting(e, index);

        require(e, !setting, "enabled with %s (0x%03x) never written, "
                "so UNKNOWN", setting->name, index * 4);
    }
    return e->regs[index];
}

static void check_trace_id(Etm *e)
{
    uint32_t id = etm_setting(e, R_TRCTRACEIDR);

    require(e, id >= 0x01 && id <= 0x6f, "trace ID 0x%02x is reserved", id);
    for (unsigned i = 0; i < ARRAY_SIZE(units); i++) {
        require(e, !units[i] || !units[i]->running ||
                units[i]->regs[R_TRCTRACEIDR] != id,
                "trace ID 0x%02x is in use by %s", id,
                units[i]->component.part->name);
    }
}

static void start(Etm *e)
{
    require(e, !handshake_busy(&e->handshake), "enabled before TRCSTATR.IDLE");
    if (e->ete) {
        etm_setting(e, R_TRCRSR);
    } else {
        check_trace_id(e);
    }
    etm_resources_start(e);
    etm_trace_start(e);
    running_units++;
    counters_unit_on(e->component.part->core, e->resources.levels);
    qatomic_store_release(&e->probe->tail,
                          qatomic_load_acquire(&e->probe->head));
}

static void stop(Etm *e)
{
    etm_trace_flush(e);
    running_units--;
}

static void update(Etm *e)
{
    bool run = e->regs[R_TRCPRGCTLR] && !e->os_locked;

    if (run != e->running) {
        (run ? start : stop)(e);
        e->running = run;
        qatomic_set(&e->probe->recording, run);
        handshake_begin(&e->handshake);
    }
}

static bool is_stable(const Etm *e)
{
    return !e->running && !handshake_busy(&e->handshake);
}

static bool etm_read(Component *c, unsigned offset, uint32_t *value)
{
    Etm *e = (Etm *)c;
    const struct Setting *setting;

    switch (offset) {
    case A_TRCSTATR:
        *value = e->running == handshake_busy(&e->handshake) ?
                 STATR_IDLE_AND_STABLE : 0;
        return true;
    case A_TRCOSLSR:
        /* An ETE has no lock of its own. */
        *value = e->ete ? 0x10 : 8 | e->os_locked << 1;
        return true;
    case A_TRCPDSR:
        *value = e->os_locked << 5 | e->state_lost << 1 |
                 power_core_is_on(c->part->core);
        e->state_lost &= c->locked || !(*value & 1);
        return true;
    case A_TRCDEVAFF0:
        *value = BIT(31) |
                 arm_cpu_mp_affinity(ARM_CPU(qemu_get_cpu(c->part->core)));
        return true;
    case A_TRCDEVAFF1:
        return true;
    case A_TRCPRGCTLR:
    case A_TRCPDCR:
    case A_TRCIDR8 ... A_TRCIDR13:
    case A_TRCIDR0 ... A_TRCIDR7:
        *value = e->regs[offset / 4];
        return true;
    }
    setting = find_setting(e, offset / 4);
    if (setting) {
        require(e, !setting->changes || is_stable(e),
                "%s read before TRCSTATR.PMSTABLE", setting->name);
        *value = e->regs[offset / 4] | setting->ones;
    }
    return setting;
}

static bool etm_write(Component *c, unsigned offset, uint32_t value)
{
    Etm *e = (Etm *)c;
    const struct Setting *setting;

    switch (offset) {
    case A_TRCPRGCTLR:
        e->regs[R_TRCPRGCTLR] = value & 1;
        update(e);
        return true;
    case A_TRCOSLAR:
        e->os_locked = value & 1;
        update(e);
        return !e->ete;
    case A_TRCPDCR:
        e->regs[R_TRCPDCR] = value & PDCR_POWER_UP;
        return true;
    }
    setting = find_setting(e, offset / 4);
    if (setting) {
        require(e, is_stable(e), "%s written %s", setting->name,
                e->running ? "while tracing" : "before TRCSTATR.IDLE");
        if (offset == A_TRCCONFIGR && !(e->regs[R_TRCIDR2] >> 29 & 3)) {
            value &= ~R_TRCCONFIGR_VMIDOPT_MASK;
        }
        e->regs[offset / 4] = value & setting->writable;
        e->written[offset / 4] = true;
    }
    return setting;
}

static void etm_catch_up(Component *c)
{
    if (((Etm *)c)->running) {
        etm_trace_catch_up((Etm *)c);
    }
}

/* The core may add a last run while another core disables its unit. */
static void consume(void *unit)
{
    Etm *e = unit;

    if (e->running) {
        etm_trace_catch_up(e);
    } else {
        qatomic_store_release(&e->probe->tail, e->probe->head);
    }
}

static void etm_flush(Component *c, unsigned output)
{
    if (((Etm *)c)->running) {
        etm_trace_flush((Etm *)c);
    }
}

static void synchronise_trace(void *unit)
{
    etm_flush(unit, 0);
}

static bool etm_needs_core(unsigned offset)
{
    return offset < A_TRCDEVAFF0 && offset != A_TRCPDCR && offset != A_TRCPDSR;
}

/* The unit empties its FIFO before the core may go. */
static void etm_power_down(Component *c)
{
    Etm *e = (Etm *)c;

    e->regs[R_TRCPRGCTLR] = 0;
    e->os_locked = !e->ete;
    e->state_lost = true;
    update(e);
    e->handshake = (Handshake) { };
    for (unsigned index = 0; index < ETM_REGS; index++) {
        e->regs[index] = e->written[index] ? 0 : e->regs[index];
        e->written[index] = false;
    }
}

static void etm_init(Component *c)
{
    const EtmIds *ids = c->part->etm_ids;
    Etm *e = (Etm *)c;

    c->part_number = ids->part_number;
    c->devarch = ids->devarch ?: c->devarch;
    e->ete = extract32(c->devarch, 12, 4) == 5;
    memcpy(&e->regs[R_TRCIDR0], ids->idr, sizeof(ids->idr));
    e->os_locked = !e->ete;
    e->state_lost = true;
    e->forbidden = has_fault(c->part, "forbidden");
    if (e->forbidden) {
        c->authstatus = 0x88;
    }
    e->pmu_events = g_array_new(false, false, sizeof(Run));
    e->probe = probe_of_core(c->part->core);
    e->probe->consume = consume;
    e->probe->unit = e;
    e->probe->ignores_export = e->ete;
    if (!c->part->base) {
        e->probe->flush = synchronise_trace;
        self_hosted_attach(c);
    }
    units[c->part->core] = e;
}

const ComponentKind etm_kind = {
    .size = sizeof(Etm),
    .devtype = 0x13,
    .devarch = 0x47704a13,
    .authstatus = 0xcc,
    .wide = true,
    .init = etm_init,
    .read = etm_read,
    .write = etm_write,
    .catch_up = etm_catch_up,
    .flush = etm_flush,
    .needs_core = etm_needs_core,
    .power_down = etm_power_down,
};
