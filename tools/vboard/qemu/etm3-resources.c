/*
 * The resources of an ETMv3 or PTM, and its TraceEnable signal (Arm IHI 0014)
 *
 * Comparators act in the cycle of their instruction. Counters and the sequencer
 * act one cycle later.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "etm3.h"

/* A resource has a type in bits 6:4, and an index. */
enum { ADDRESS, RANGE, COUNTER = 4, STATE, EXTERNAL, TYPES = 8 };
enum { CONTEXT_ID = 8, START_STOP = 15 };       /* of type STATE */
enum { NON_SECURE = 13, ALWAYS = 15 };          /* of type EXTERNAL */
enum { FETCHED, EXECUTED, PASSED, FAILED };     /* ETMACTR.TYPE */

#define NEVER 0x406f

typedef struct Active {
    uint16_t of[TYPES];
} Active;

static bool is_active(const Active *active, unsigned resource)
{
    return active->of[resource / 16] & BIT(resource % 16);
}

static bool fires(const Active *active, uint32_t event)
{
    bool a = is_active(active, extract32(event, 0, 7));
    bool b = is_active(active, extract32(event, 7, 7));
    const bool functions[] = {
        a, !a, a && b, !a && b, !a && !b, a || b, !a || b, !a || !b,
    };

    return functions[extract32(event, 14, 3)];
}

static void use_resource(Etm3 *e, unsigned resource)
{
    unsigned type = resource / 16, n = resource % 16;

    if (type == ADDRESS || (type == RANGE && n < 8)) {
        require(e, n < ETM3_COMPARATORS >> type,
                "a comparator that does not exist is selected");
        e->comparators |= type == RANGE ? 3 << 2 * n : 1 << n;
    }
    if (type == RANGE && n < 8) {
        require(e, etm3_setting(e, R_ETMACTR + 2 * n) ==
                etm3_setting(e, R_ETMACTR + 2 * n + 1),
                "the two ends of range %u have different access types", n);
    }
}

/* Returns whether the events in @count registers can ever fire. */
static bool use_events(Etm3 *e, unsigned first, unsigned count)
{
    bool any = false;

    for (unsigned index = first; index < first + count; index++) {
        uint32_t event = etm3_setting(e, index);

        use_resource(e, extract32(event, 0, 7));
        if (extract32(event, 14, 3) >= 2) {
            use_resource(e, extract32(event, 7, 7));
        }
        any |= event != NEVER;
    }
    return any;
}

/* Two bits for each security state: any mode, none, privileged, user */
static bool mode_matches(const Etm3 *e, uint32_t access, unsigned el)
{
    bool non_secure = FIELD_EX32(e->ids->idr, ETMIDR, SECURITY);
    bool low = extract32(access, 10 + non_secure, 1);
    bool high = e->modern && extract32(access, 12 + non_secure, 1);

    return high ? low == !el : !low;
}

unsigned etm3_resources_start(Etm3 *e)
{
    uint32_t control = etm3_setting(e, R_ETMTECR1);
    unsigned levels = control & R_ETMTECR1_EXCLUDE_MASK ? 3 : 0;

    e->comparators = e->regs[R_ETMTECR2];
    if (control & R_ETMTECR1_START_STOP_MASK) {
        etm3_setting(e, R_ETMTSSCR);
    }
    e->comparators |= (uint16_t)e->regs[R_ETMTSSCR] | e->regs[R_ETMTSSCR] >> 16;
    for (unsigned n = 0; n < ETM3_COMPARATORS / 2; n++) {
        if (control & BIT(n)) {
            use_resource(e, RANGE * 16 + n);
            levels |= mode_matches(e, e->regs[R_ETMACTR + 2 * n], 0) |
                      mode_matches(e, e->regs[R_ETMACTR + 2 * n], 1) << 1;
        }
    }
    use_events(e, R_ETMTEEVR, 1);
    e->stateful = use_events(e, R_ETMTRIGGER, 1);
    e->stateful |= use_events(e, R_ETMCNTENR, ETM3_COUNTERS);
    e->stateful |= use_events(e, R_ETMCNTRLDEVR, ETM3_COUNTERS);
    e->stateful |= use_events(e, R_ETMSQEVR, ETM3_TRANSITIONS);
    if (FIELD_EX32(e->regs[R_ETMCR], ETMCR, TIMESTAMPS)) {
        e->stateful |= use_events(e, R_ETMTSEVR, 1);
    }
    for (unsigned left = e->comparators; left; left &= left - 1) {
        etm3_setting(e, R_ETMACVR + ctz32(left));
        etm3_setting(e, R_ETMACTR + ctz32(left));
    }
    return levels;
}

/* A range leaves out its upper address. */
static void compare(const Etm3 *e, const Run *run, unsigned i, Active *active)
{
    uint32_t pc = run_address(run, i);
    bool failed = run->failed & BIT(i);

    for (unsigned left = e->comparators; left; left &= left - 1) {
        unsigned n = ctz32(left);
        uint32_t access = e->regs[R_ETMACTR + n];
        uint32_t value = e->regs[R_ETMACVR + n];
        unsigned type = e->ptm ? EXECUTED : FIELD_EX32(access, ETMACTR, TYPE);

        if ((type > EXECUTED && type != PASSED + failed) ||
            !mode_matches(e, access, run->el) ||
            (FIELD_EX32(access, ETMACTR, CONTEXT) &&
             !is_active(active, STATE * 16 + CONTEXT_ID))) {
            continue;
        }
        active->of[ADDRESS] |= (value == pc) << n;
        if (n % 2 && pc >= e->regs[R_ETMACVR + n - 1] && pc < value) {
            active->of[RANGE] |= BIT(n / 2);
        }
    }
}

static void step_sequencer(Etm3 *e, const Active *active)
{
    /* The states that each of the six event registers leads from and to */
    static const uint8_t moves[ETM3_TRANSITIONS][2] = {
        { 0, 1 }, { 1, 0 }, { 1, 2 }, { 2, 0 }, { 2, 1 }, { 0, 2 },
    };
    unsigned state = e->regs[R_ETMSQR], next = state, fired = 0;

    for (unsigned n = 0; n < ETM3_TRANSITIONS; n++) {
        if (moves[n][0] == state && fires(active, e->regs[R_ETMSQEVR + n])) {
            next = moves[n][1];
            fired++;
        }
    }
    e->regs[R_ETMSQR] = fired == 1 ? next : state;
}

static void step(Etm3 *e, const Active *active)
{
    for (unsigned n = 0; n < ETM3_COUNTERS; n++) {
        uint32_t *value = &e->regs[R_ETMCNTVR + n];

        if (fires(active, e->regs[R_ETMCNTRLDEVR + n])) {
            *value = etm3_setting(e, R_ETMCNTRLDVR + n);
        } else if (*value && fires(active, e->regs[R_ETMCNTENR + n])) {
            --*value;
        }
    }
    step_sequencer(e, active);
    if (!FIELD_EX32(e->regs[R_ETMSR], ETMSR, TRIGGERED) &&
        fires(active, e->regs[R_ETMTRIGGER])) {
        e->regs[R_ETMSR] |= R_ETMSR_TRIGGERED_MASK;
        e->trace.wants_trigger = true;
    }
    e->trace.wants_timestamp |= fires(active, e->regs[R_ETMTSEVR]);
}

/* The instruction at a start address is traced, and that at a stop is not. */
static bool trace_enable(Etm3 *e, Active *active)
{
    uint32_t control = e->regs[R_ETMTECR1], points = e->regs[R_ETMTSSCR];
    bool started = (FIELD_EX32(e->regs[R_ETMSR], ETMSR, STARTED) ||
                    active->of[ADDRESS] & points) &&
                   !(active->of[ADDRESS] & points >> 16);
    bool selected = active->of[RANGE] & FIELD_EX32(control, ETMTECR1, RANGES) ||
                    active->of[ADDRESS] & e->regs[R_ETMTECR2];

    e->regs[R_ETMSR] = FIELD_DP32(e->regs[R_ETMSR], ETMSR, STARTED, started);
    active->of[STATE] |= started << START_STOP;
    return selected != FIELD_EX32(control, ETMTECR1, EXCLUDE) &&
           (started || !FIELD_EX32(control, ETMTECR1, START_STOP)) &&
           fires(active, e->regs[R_ETMTEEVR]);
}

uint32_t etm3_resources_run(Etm3 *e, const Run *run)
{
    bool context = !((run->context_id ^ e->regs[R_ETMCIDCVR]) &
                     ~e->regs[R_ETMCIDCMR]);
    uint32_t traced = 0;

    for (unsigned i = 0; i < run->count; i++) {
        Active active = { .of = {
            [COUNTER] = (e->regs[R_ETMCNTVR] == 0) |
                        (e->regs[R_ETMCNTVR + 1] == 0) << 1,
            [STATE] = BIT(e->regs[R_ETMSQR]) | context << CONTEXT_ID,
            [EXTERNAL] = BIT(ALWAYS) |
                FIELD_EX32(e->ids->idr, ETMIDR, SECURITY) << NON_SECURE,
        } };

        compare(e, run, i, &active);
        traced |= (uint32_t)trace_enable(e, &active) << i;
        if (e->stateful) {
            step(e, &active);
        }
    }
    return traced;
}
