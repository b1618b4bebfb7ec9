/*
 * The resources of an ETMv4.0 trace unit, and the ViewInst function
 * (Arm IHI 0064)
 *
 * Comparators act in the cycle of their instruction. Counters, the sequencer
 * and the single-shot control act one cycle later. An instruction's PMU events
 * reach the external inputs in extra cycles after its own.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "etm.h"

/* A set of resources has a byte for each group of TRCRSCTLR. */
enum {
    EXTERNAL = 0 * 8,
    COUNTER = 2 * 8,
    SEQUENCER = 2 * 8 + 4,
    SINGLE_SHOT = 3 * 8,
    ADDRESS = 4 * 8,
    RANGE = 5 * 8,
    CONTEXT_ID = 6 * 8,
    VMID = 7 * 8,
};

#define RESOURCE(first, n) BIT_ULL((first) + (n))
#define RESOURCES(first, mask) ((uint64_t)(mask) << (first))

#define EVERY_CYCLE (R_TRCCNTCTLR_RLDSELF_MASK | 1)
#define EVENT_PAIR 0x80

static EtmSelector decode_selector(Etm *e, unsigned n)
{
    EtmSelector selector = { .invert = n };
    uint32_t control;

    if (n >= 2) {
        control = etm_setting(e, R_TRCRSCTLR + n);
        selector.resources =
            RESOURCES(FIELD_EX32(control, TRCRSCTLR, GROUP) * 8,
                      FIELD_EX32(control, TRCRSCTLR, SELECT));
        selector.invert = FIELD_EX32(control, TRCRSCTLR, INV);
        e->resources.used |= selector.resources;
    }
    return selector;
}

static EtmEvent decode_event(Etm *e, uint8_t event)
{
    unsigned n = event & ~EVENT_PAIR;

    if (!(event & EVENT_PAIR)) {
        return (EtmEvent) { decode_selector(e, n), { .invert = true } };
    }
    require(e, n && n < ETM_SELECTORS / 2,
            "an event selects resource pair %u, which is UNPREDICTABLE", n);
    return (EtmEvent) {
        decode_selector(e, 2 * n), decode_selector(e, 2 * n + 1),
        FIELD_EX32(e->regs[R_TRCRSCTLR + 2 * n], TRCRSCTLR, PAIRINV),
    };
}

static inline bool fires(const EtmEvent *event, uint64_t active)
{
    bool a = !!(active & event->a.resources) != event->a.invert;
    bool b = !!(active & event->b.resources) != event->b.invert;

    return (a && b) != event->invert;
}

static void decode_counter(Etm *e, unsigned n)
{
    EtmCounter *counter = &e->resources.counters[n];
    uint32_t control = etm_setting(e, R_TRCCNTCTLR + n);

    etm_setting(e, R_TRCCNTRLDVR + n);
    etm_setting(e, R_TRCCNTVR + n);
    counter->active = true;
    counter->count = decode_event(e, control);
    counter->reload = decode_event(e, control >> 8);
    counter->self_reload = FIELD_EX32(control, TRCCNTCTLR, RLDSELF);
    counter->chained = n % 2 && FIELD_EX32(control, TRCCNTCTLR, CNTCHAIN);
}

static void decode_sequencer(Etm *e)
{
    EtmResources *r = &e->resources;

    etm_setting(e, R_TRCSEQSTR);
    r->sequencer_active = true;
    r->sequencer_reset = decode_event(e, etm_setting(e, R_TRCSEQRSTEVR));
    for (unsigned n = 0; n < ETM_SEQUENCER_STATES - 1; n++) {
        r->forward[n] = decode_event(e, etm_setting(e, R_TRCSEQEVR + n));
        r->backward[n] = decode_event(e, e->regs[R_TRCSEQEVR + n] >> 8);
    }
}

/* Whatever is programmed or selected takes part, and may select more. */
static void decode_state_machines(Etm *e)
{
    EtmResources *r = &e->resources;
    const uint32_t *events = &e->regs[R_TRCSEQEVR];
    uint64_t known;

    do {
        known = r->used;
        for (unsigned n = 0; n < ETM_COUNTERS; n++) {
            if (e->regs[R_TRCCNTCTLR + n] || r->used & RESOURCE(COUNTER, n)) {
                decode_counter(e, n);
            }
        }
        if (events[0] || events[1] || events[2] || e->regs[R_TRCSEQRSTEVR] ||
            r->used & RESOURCES(SEQUENCER, 0xf)) {
            decode_sequencer(e);
        }
    } while (known != r->used);
}

/*
 * A counter that counts every cycle and only asks for timestamps needs no
 * stepping. @others is what everything but the timestamp event selects.
 */
static void find_ticker(Etm *e, uint64_t others)
{
    EtmResources *r = &e->resources;

    r->ticker = -1;
    for (unsigned n = 0; n < ETM_COUNTERS; n++) {
        if (e->regs[R_TRCCNTCTLR + n] == EVERY_CYCLE &&
            !(e->regs[R_TRCTSCTLR] & EVENT_PAIR) && !r->timestamp.a.invert &&
            r->timestamp.a.resources == RESOURCE(COUNTER, n) &&
            !(others & RESOURCE(COUNTER, n)) && !r->counters[1].chained) {
            r->ticker = n;
            r->counters[n].active = false;
            r->timestamp = decode_event(e, 0);
            r->used = others;
        }
    }
}

static uint64_t comparator_value(const Etm *e, unsigned n)
{
    return deposit64(e->regs[R_TRCACVR + 2 * n], 32, 32,
                     e->regs[R_TRCACVR + 2 * n + 1]);
}

static void decode_comparators(Etm *e)
{
    EtmResources *r = &e->resources;
    uint32_t single_shot = e->regs[R_TRCSSCCR];
    unsigned ranges = r->include | r->exclude | extract64(r->used, RANGE, 4) |
                      extract32(single_shot, 16, 4);

    if (FIELD_EX32(e->regs[R_TRCCONFIGR], TRCCONFIGR, BB)) {
        ranges |= FIELD_EX32(etm_setting(e, R_TRCBBCTLR), TRCBBCTLR, RANGES);
    }
    r->comparators = r->start | r->stop | extract64(r->used, ADDRESS, 8) |
                     single_shot;
    for (unsigned n = 0; n < ETM_COMPARATORS; n++) {
        const uint32_t *pair = &e->regs[R_TRCACATR + n / 2 * 4];

        if (ranges & BIT(n / 2)) {
            require(e, pair[0] == pair[2], "the two TRCACATR of range %u "
                    "differ, which is UNPREDICTABLE", n / 2);
            r->comparators |= BIT(n);
        }
        if (r->comparators & BIT(n)) {
            uint32_t access = etm_setting(e, R_TRCACATR + 2 * n);

            etm_setting(e, R_TRCACVR + 2 * n);
            etm_setting(e, R_TRCACVR + 2 * n + 1);
            require(e, !FIELD_EX32(access, TRCACATR, TYPE),
                    "comparator %u asks for data addresses", n);
            r->used |= RESOURCES(CONTEXT_ID, extract32(access, 2, 1)) |
                       RESOURCES(VMID, extract32(access, 3, 1));
        }
    }
}

static void check_selected(Etm *e)
{
    static const struct {
        unsigned first, index;
    } needs[] = {
        { SINGLE_SHOT, R_TRCSSCCR }, { SINGLE_SHOT, R_TRCSSCSR },
        { CONTEXT_ID, R_TRCCIDCVR }, { CONTEXT_ID, R_TRCCIDCCTLR0 },
        { VMID, R_TRCVMIDCVR },
    };

    for (unsigned i = 0; i < ARRAY_SIZE(needs); i++) {
        if (e->resources.used & RESOURCES(needs[i].first, 0xff)) {
            etm_setting(e, needs[i].index);
        }
    }
}

static uint64_t raised_inputs(const EtmResources *r, uint32_t events)
{
    uint64_t active = 0;

    for (unsigned n = 0; n < ETM_INPUTS; n++) {
        active |= RESOURCES(EXTERNAL + n, !!(r->input_events[n] & events));
    }
    return active;
}

static void decode_inputs(Etm *e)
{
    const uint8_t *inputs = e->component.part->etm_ids->inputs;
    EtmResources *r = &e->resources;
    uint32_t wanted = 0;

    for (unsigned n = 0; n < ETM_INPUTS; n++) {
        unsigned input;

        if (!(r->used & RESOURCE(EXTERNAL, n))) {
            continue;
        }
        /* An ETE selects by the event's own number. */
        input = e->ete ? etm_setting(e, R_TRCEXTINSELR + n) & 0xffff :
                extract32(etm_setting(e, R_TRCEXTINSELR), 8 * n, 8);
        for (unsigned event = 0; event < EVENT_LIMIT; event++) {
            if (input && input == (e->ete ? event : inputs[event])) {
                r->input_events[n] = BIT(event);
                wanted |= BIT(event);
            }
        }
    }
    r->retiring = raised_inputs(r, EVENT(INST_RETIRED));
    g_array_set_size(e->pmu_events, 0);
    qatomic_set(&e->probe->wanted_events, wanted);
    events_want(wanted);
}

/* The resources that follow from stored state alone. */
static uint64_t steady_resources(const Etm *e)
{
    uint64_t active = RESOURCE(SEQUENCER, e->regs[R_TRCSEQSTR]);

    for (unsigned n = 0; n < ETM_COUNTERS; n++) {
        if (!e->resources.counters[n].self_reload && !e->regs[R_TRCCNTVR + n]) {
            active |= RESOURCE(COUNTER, n);
        }
    }
    return active;
}

void etm_resources_start(Etm *e)
{
    EtmResources *r = &e->resources;
    uint32_t view = etm_setting(e, R_TRCVICTLR);
    uint32_t events = etm_setting(e, R_TRCEVENTCTL0R);
    uint64_t others;

    *r = (EtmResources) {
        .levels = ~FIELD_EX32(view, TRCVICTLR, EXLEVEL_NS),
        .include = etm_setting(e, R_TRCVIIECTLR),
        .exclude = e->regs[R_TRCVIIECTLR] >> 16,
        .start = etm_setting(e, R_TRCVISSCTLR),
        .stop = e->regs[R_TRCVISSCTLR] >> 16,
        .traced_events = etm_setting(e, R_TRCEVENTCTL1R) & 0xf,
    };
    r->view = decode_event(e, view);
    for (unsigned n = 0; n < ETM_EVENTS; n++) {
        if (r->traced_events & BIT(n) || extract32(events, 8 * n, 8)) {
            r->live_events |= BIT(n);
            r->events[n] = decode_event(e, events >> 8 * n);
        }
    }
    decode_state_machines(e);
    others = r->used;
    r->timestamp = decode_event(e, etm_setting(e, R_TRCTSCTLR));
    decode_state_machines(e);
    find_ticker(e, others);
    decode_comparators(e);
    check_selected(e);
    decode_inputs(e);
    r->latched = steady_resources(e);
    r->stateless = !r->used && !r->comparators && !r->live_events &&
                   !r->sequencer_active && !r->counters[0].active &&
                   !r->counters[1].active;
}

static uint64_t context_resources(const Etm *e, const Run *run)
{
    uint32_t differs = run->context_id ^ e->regs[R_TRCCIDCVR];

    for (unsigned byte = 0; byte < 4; byte++) {
        if (e->regs[R_TRCCIDCCTLR0] & BIT(byte)) {
            differs = deposit32(differs, 8 * byte, 8, 0);
        }
    }
    return RESOURCES(CONTEXT_ID, !differs) |
           RESOURCES(VMID, e->regs[R_TRCVMIDCVR] == etm_vmid(e, run));
}

/*
 * The comparators that match at @pc. Shortens @span to the instructions for
 * which that holds.
 */
static uint64_t compare(const Etm *e, const Run *run, uint64_t pc,
                        uint32_t *span)
{
    uint64_t active = context_resources(e, run);
    unsigned context = extract64(active, CONTEXT_ID, 1) |
                       extract64(active, VMID, 1) << 1;

    for (unsigned left = e->resources.comparators; left; left &= left - 1) {
        unsigned n = ctz32(left);
        uint32_t access = e->regs[R_TRCACATR + 2 * n];
        uint64_t value = comparator_value(e, n);

        if (FIELD_EX32(access, TRCACATR, EXLEVEL_NS) & BIT(run->el) ||
            FIELD_EX32(access, TRCACATR, CONTEXTTYPE) & ~context) {
            continue;
        }
        if (value >= pc) {
            *span = MIN(*span, MAX((value - pc) / 4, 1));
        }
        if (value == pc) {
            active |= RESOURCE(ADDRESS, n);
        }
        if (n % 2 && pc >= comparator_value(e, n - 1) && pc <= value) {
            active |= RESOURCE(RANGE, n / 2);
        }
    }
    return active;
}

bool etm_broadcasts(Etm *e, const Run *run)
{
    uint32_t control = e->regs[R_TRCBBCTLR], span = 1;
    unsigned ranges = FIELD_EX32(control, TRCBBCTLR, RANGES);

    if (ranges) {
        ranges &= compare(e, run, run_address(run, run->count - 1),
                          &span) >> RANGE;
    }
    return !!ranges == FIELD_EX32(control, TRCBBCTLR, INCLUDE);
}

/* The instruction at a stop address is still traced. */
static bool view_instruction(Etm *e, const Run *run, uint64_t active)
{
    const EtmResources *r = &e->resources;
    uint8_t addresses = active >> ADDRESS, ranges = active >> RANGE;
    uint32_t *control = &e->regs[R_TRCVICTLR];
    bool started = FIELD_EX32(*control, TRCVICTLR, SSSTATUS) ||
                   addresses & r->start;

    *control = FIELD_DP32(*control, TRCVICTLR, SSSTATUS,
                          started && !(addresses & r->stop));
    return started && r->levels & BIT(run->el) && fires(&r->view, active) &&
           (!r->include || ranges & r->include) && !(ranges & r->exclude);
}

/* Returns the counters that reloaded themselves, and notes which counted. */
static uint64_t step_counters(Etm *e, uint64_t active, unsigned *counted)
{
    uint64_t pulses = 0;
    bool carry = false;

    for (unsigned n = 0; n < ETM_COUNTERS; n++) {
        const EtmCounter *counter = &e->resources.counters[n];
        uint32_t *value = &e->regs[R_TRCCNTVR + n];
        bool count, pulse, reload;

        if (!counter->active) {
            continue;
        }
        count = fires(&counter->count, active) || (counter->chained && carry);
        pulse = count && counter->self_reload && !*value;
        reload = pulse || fires(&counter->reload, active);
        if (reload) {
            *value = e->regs[R_TRCCNTRLDVR + n];
        } else if (count && *value) {
            --*value;
            *counted |= BIT(n);
        }
        pulses |= RESOURCES(COUNTER + n, pulse);
        carry = reload;
    }
    return pulses;
}

/* It may pass several states in a cycle. Forward wins over backward. */
static void step_sequencer(Etm *e, uint64_t active)
{
    const EtmResources *r = &e->resources;
    uint32_t *state = &e->regs[R_TRCSEQSTR], before = *state;

    while (*state < ETM_SEQUENCER_STATES - 1 &&
           fires(&r->forward[*state], active)) {
        ++*state;
    }
    while (*state && *state <= before &&
           !fires(&r->forward[*state - 1], active) &&
           fires(&r->backward[*state - 1], active)) {
        --*state;
    }
    if (fires(&r->sequencer_reset, active)) {
        *state = 0;
    }
}

static uint64_t step_single_shot(Etm *e, uint64_t active)
{
    uint32_t control = e->regs[R_TRCSSCCR];
    bool armed = !e->regs[R_TRCSSCSR] || FIELD_EX32(control, TRCSSCCR, RST);

    if (armed && active & (RESOURCES(ADDRESS, control & 0xff) |
                           RESOURCES(RANGE, extract32(control, 16, 4)))) {
        e->regs[R_TRCSSCSR] = R_TRCSSCSR_STATUS_MASK;
        return RESOURCE(SINGLE_SHOT, 0);
    }
    return 0;
}

static bool signal_events(Etm *e, uint64_t active)
{
    const EtmResources *r = &e->resources;
    unsigned events = 0;

    if (fires(&r->timestamp, active)) {
        etm_request_timestamp(&e->trace, TIMESTAMP_SOON);
    }
    for (unsigned left = r->live_events; left; left &= left - 1) {
        bool fired = fires(&r->events[ctz32(left)], active);

        events |= fired << ctz32(left);
        if (fired) {
            cti_pulse(&e->component, ctz32(left));
        }
    }
    if (events & r->traced_events) {
        etm_trace_event(e, events & r->traced_events);
    }
    return events;
}

/*
 * Runs one cycle, and then as many of the next as would be just like it, up to
 * @span in all. Returns how many it ran.
 */
static uint32_t step(Etm *e, uint64_t active, uint32_t span)
{
    EtmResources *r = &e->resources;
    uint64_t before = r->latched, pulses;
    bool signalled = signal_events(e, active);
    unsigned counted = 0;

    pulses = step_counters(e, active, &counted) | step_single_shot(e, active);
    if (r->sequencer_active) {
        step_sequencer(e, active);
    }
    r->latched = steady_resources(e) | pulses;
    if (signalled || pulses || r->latched != before) {
        return 1;
    }
    for (unsigned left = counted; left; left &= left - 1) {
        span = MIN(span, MAX(e->regs[R_TRCCNTVR + ctz32(left)], 1));
    }
    for (unsigned left = counted; left; left &= left - 1) {
        e->regs[R_TRCCNTVR + ctz32(left)] -= span - 1;
    }
    return span;
}

static void tick(Etm *e, uint32_t cycles)
{
    uint32_t *value = &e->regs[R_TRCCNTVR + e->resources.ticker];
    uint32_t reload = e->regs[R_TRCCNTRLDVR + e->resources.ticker];

    if (cycles <= *value) {
        *value -= cycles;
        return;
    }
    *value = reload - (cycles - *value - 1) % (reload + 1);
    etm_request_timestamp(&e->trace, TIMESTAMP_SOON);
}

/* Steps on until @done reaches @count, and notes the first that is traced. */
static void step_instructions(Etm *e, const Run *run, uint32_t *done,
                              uint32_t count, int *first)
{
    while (*done < count) {
        uint32_t span = count - *done;
        uint64_t active = compare(e, run, run_address(run, *done), &span) |
                          e->resources.latched |
                          (run->exported ? e->resources.retiring : 0);

        if (view_instruction(e, run, active) && *first < 0) {
            *first = *done;
        }
        *done += step(e, active, span);
    }
}

int etm_resources_run(Etm *e, const Run *run)
{
    EtmResources *r = &e->resources;
    uint32_t done = 0;
    int first = -1;

    if (r->ticker >= 0) {
        tick(e, run->count);
    }
    if (r->stateless) {
        signal_events(e, 0);
        return view_instruction(e, run, 0) && run->count ? 0 : -1;
    }
    for (unsigned n = 0; n < e->pmu_events->len; n++) {
        const Run *events = &g_array_index(e->pmu_events, Run, n);
        uint64_t through = (events->start - run->start) / 4 + 1;

        step_instructions(e, run, &done, MIN(through, run->count), &first);
        step(e, context_resources(e, run) | r->latched |
             raised_inputs(r, events->next), 1);
    }
    g_array_set_size(e->pmu_events, 0);
    step_instructions(e, run, &done, run->count, &first);
    return first;
}
