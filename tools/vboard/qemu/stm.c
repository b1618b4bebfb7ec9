/*
 * CoreSight STM-500 (Arm DDI 0528, IHI 0054)
 *
 * A write to a stimulus port becomes a packet in a FIFO, which empties at the
 * board's link rate. When it is full, a guaranteed write waits and any other is
 * lost; an error packet then marks the place. Core n is master 0x40 + n.
 * There is no DMA request interface, data compression or override.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qemu/lockable.h"
#include "qemu/units.h"
#include "exec/address-spaces.h"
#include "hw/core/cpu.h"
#include "counters.h"
#include "stm-packets.h"
#include "trigger.h"

REG32(HEER, 0xd00)
REG32(HETER, 0xd20)
REG32(HEBSR, 0xd60)
REG32(HEMCR, 0xd64)
    FIELD(HEMCR, EN, 0, 1)
REG32(HEMASTR, 0xdf4)
REG32(HEFEAT1R, 0xdf8)
REG32(HEIDR, 0xdfc)
REG32(SPER, 0xe00)
REG32(SPTER, 0xe20)
REG32(PRIVMASKR, 0xe40)
REG32(SPSCR, 0xe60)
    FIELD(SPSCR, PORTCTL, 0, 2)
    FIELD(SPSCR, PORTSEL, 20, 12)
REG32(SPMSCR, 0xe64)
    FIELD(SPMSCR, MASTCTL, 0, 1)
    FIELD(SPMSCR, MASTSEL, 15, 8)
REG32(SPOVERRIDER, 0xe68)
REG32(SPMOVERRIDER, 0xe6c)
REG32(SPTRIGCSR, 0xe70)
    FIELD(SPTRIGCSR, ATBTRIGEN_DIR, 4, 1)
REG32(TCSR, 0xe80)
    FIELD(TCSR, EN, 0, 1)
    FIELD(TCSR, TSEN, 1, 1)
    FIELD(TCSR, SYNCEN, 2, 1)
    FIELD(TCSR, TRACEID, 16, 7)
    FIELD(TCSR, BUSY, 23, 1)
REG32(TSFREQR, 0xe8c)
REG32(SYNCR, 0xe90)
    FIELD(SYNCR, COUNT, 0, 12)
    FIELD(SYNCR, ORDER, 7, 5)
    FIELD(SYNCR, MODE, 12, 1)
REG32(AUXCR, 0xe94)
REG32(FEAT1R, 0xea0)
REG32(FEAT2R, 0xea4)
REG32(FEAT3R, 0xea8)

/* An address in the stimulus area */
FIELD(PORT, UNTIMED, 3, 1)
FIELD(PORT, UNMARKED, 4, 1)     /* among the non-data locations: a trigger */
FIELD(PORT, NOT_DATA, 5, 2)
FIELD(PORT, LOSSY, 7, 1)
FIELD(PORT, CHANNEL, 8, 16)

/* Its trigger outputs */
enum { STM_TRIGGER_PORT, STM_TRIGGER_WRITE, STM_TRIGGER_EVENT, STM_SYNC_OUT };

enum { SELECT_NONE, SELECT_TRIGGERS, SELECT_RESERVED, SELECT_BOTH };

#define STIMULUS_SIZE (16 * MiB)
#define FIFO_SIZE 256
#define HUNG_SIZE MiB           /* waiting writes that count as a hung bus */
#define CORE_MASTER 0x40
#define EVENT_MASTER 0x80
#define TRIGGER_ID 0x7d
#define NO_LOSS (-2)
#define MIXED_LOSS (-1)

static const struct Register {
    uint32_t offset, writable, reset;
} registers[] = {
    { A_HEBSR, 1 },
    { A_HEMCR, 0x97 },
    { A_HEMASTR, 0, EVENT_MASTER },
    { A_HEFEAT1R, 0, 0x30200035 },
    { A_HEIDR, 0, 0x11 },
    { A_SPER, UINT32_MAX },
    { A_SPTER, UINT32_MAX },
    { A_PRIVMASKR },
    { A_SPSCR, R_SPSCR_PORTCTL_MASK | R_SPSCR_PORTSEL_MASK },
    { A_SPMSCR, R_SPMSCR_MASTCTL_MASK | R_SPMSCR_MASTSEL_MASK },
    { A_SPOVERRIDER },
    { A_SPMOVERRIDER },
    { A_SPTRIGCSR, 0x19 },
    { A_TCSR, R_TCSR_EN_MASK | R_TCSR_TSEN_MASK | R_TCSR_TRACEID_MASK,
      R_TCSR_SYNCEN_MASK },
    { A_TSFREQR, UINT32_MAX },
    { A_SYNCR, 0x1ff8 },
    { A_AUXCR, 0x87 },
    { A_FEAT1R, 0, 0x006587d1 },
    { A_FEAT2R, 0, 0x000114f2 },
    { A_FEAT3R, 0, 0x7f },
};

typedef struct Stm {
    Component component;
    MemoryRegion stimulus;
    uint32_t regs[R_FEAT3R + 1];
    uint32_t event_enables[2], event_triggers[2];
    Handshake handshake;
    Stp stp;
    int64_t sent_at;
    int loss;                   /* whose packets were lost since the last */
} Stm;

static bool is_enabled(const Stm *s)
{
    return FIELD_EX32(s->regs[R_TCSR], TCSR, EN);
}

static bool is_busy(const Stm *s)
{
    return is_enabled(s) || s->stp.bytes->len || handshake_busy(&s->handshake);
}

static uint8_t trace_id(const Stm *s)
{
    return FIELD_EX32(s->regs[R_TCSR], TCSR, TRACEID);
}

static void send_bytes(Stm *s, size_t most)
{
    GByteArray *fifo = s->stp.bytes;
    size_t len = MIN(MIN(most, fifo->len),
                     link_room(&s->component, 0, trace_id(s)));
    g_autofree uint8_t *data = g_memdup2(fifo->data, len);

    /* First, because a trigger from the sink may ask for a flush. */
    g_byte_array_remove_range(fifo, 0, len);
    s->sent_at = fabric_now();
    counters.trace_bytes += len;
    link_send(&s->component, 0, trace_id(s), data, len);
}

static void stm_catch_up(Component *c)
{
    Stm *s = (Stm *)c;
    int64_t due;

    if (s->stp.bytes->len) {
        due = (fabric_now() - s->sent_at) * fabric_options.link_rate / 1000;
        if (due > 0) {
            send_bytes(s, due);
        }
    }
}

static void report_loss(Stm *s)
{
    if (s->loss != NO_LOSS) {
        stp_error(&s->stp, s->loss);
        s->loss = NO_LOSS;
    }
}

static void stm_flush(Component *c, unsigned output)
{
    Stm *s = (Stm *)c;

    report_loss(s);
    stp_pad(&s->stp);
    send_bytes(s, SIZE_MAX);
}

static void synchronize(Stm *s)
{
    stp_sync(&s->stp);
    if (FIELD_EX32(s->regs[R_TCSR], TCSR, TSEN)) {
        stp_frequency(&s->stp, s->regs[R_TSFREQR]);
    }
    cti_pulse(&s->component, STM_SYNC_OUT);
}

static bool sync_is_due(const Stm *s)
{
    uint32_t syncr = s->regs[R_SYNCR];
    uint64_t period = FIELD_EX32(syncr, SYNCR, MODE) ?
                      BIT_ULL(FIELD_EX32(syncr, SYNCR, ORDER)) :
                      FIELD_EX32(syncr, SYNCR, COUNT);

    return period && s->stp.since_sync >= period;
}

/* Returns false if the packet is lost. */
static bool make_room(Stm *s, uint8_t master, bool guaranteed)
{
    size_t level = s->stp.bytes->len;

    if (!level) {
        s->sent_at = fabric_now();
    }
    if (level < FIFO_SIZE) {
        return true;
    }
    if (guaranteed) {
        require(s, level < HUNG_SIZE, "guaranteed writes hang the bus, "
                "because nothing takes the trace");
        counters.stall_cycles += (level - FIFO_SIZE + 1) * 1000 /
                                 fabric_options.link_rate;
        send_bytes(s, level - FIFO_SIZE + 1);
        return true;
    }
    counters.overflows += s->loss == NO_LOSS;
    s->loss = s->loss == NO_LOSS || s->loss == master ? master : MIXED_LOSS;
    return false;
}

static void trace(Stm *s, StpPacket *p, bool guaranteed)
{
    if (!make_room(s, p->master, guaranteed)) {
        return;
    }
    if (sync_is_due(s)) {
        synchronize(s);
    }
    report_loss(s);
    p->timed &= FIELD_EX32(s->regs[R_TCSR], TCSR, TSEN);
    p->time = tsgen_count(fabric_now());
    stp_packet(&s->stp, p);
}

/* A guess at the manual: an event is its number, on channel 0. */
static void stm_hardware_event(Component *c, unsigned event)
{
    Stm *s = (Stm *)c;

    if (!is_enabled(s) || !FIELD_EX32(s->regs[R_HEMCR], HEMCR, EN) ||
        !(s->event_enables[event / 32] & BIT(event % 32))) {
        return;
    }
    trace(s, &(StpPacket) { STP_DATA, EVENT_MASTER, .marked = true,
                            .timed = true, .size = 1, .data = event }, false);
    if (s->event_triggers[event / 32] & BIT(event % 32)) {
        cti_pulse(&s->component, STM_TRIGGER_EVENT);
    }
}

/* The selector's lowest one ends a mask, and the bits above it must match. */
static bool selects(uint32_t selector, uint32_t number)
{
    return selector && !((selector ^ number << 1) >> ctz32(selector) >> 1);
}

static bool port_is_set(const Stm *s, const StpPacket *p, unsigned index,
                        unsigned selected_from)
{
    uint32_t ports = s->regs[R_SPSCR], masters = s->regs[R_SPMSCR];

    return s->regs[index] & BIT(p->channel % 32) &&
           (FIELD_EX32(ports, SPSCR, PORTCTL) < selected_from ||
            selects(FIELD_EX32(ports, SPSCR, PORTSEL), p->channel / 32)) &&
           (!FIELD_EX32(masters, SPMSCR, MASTCTL) ||
            selects(FIELD_EX32(masters, SPMSCR, MASTSEL), p->master));
}

static void stimulus_write(void *opaque, hwaddr offset, uint64_t value,
                           unsigned size)
{
    Stm *s = opaque;
    unsigned not_data = FIELD_EX32(offset, PORT, NOT_DATA);
    bool unmarked = FIELD_EX32(offset, PORT, UNMARKED);
    StpPacket p = {
        .kind = !not_data ? STP_DATA : unmarked ? STP_TRIGGER : STP_FLAG,
        .master = CORE_MASTER + current_cpu->cpu_index,
        .channel = FIELD_EX32(offset, PORT, CHANNEL),
        .marked = !unmarked,
        .timed = !FIELD_EX32(offset, PORT, UNTIMED),
        .size = size,
        .data = value,
    };

    QEMU_LOCK_GUARD(&fabric_lock);
    require(s, !fabric_unreachable, "stimulus write while %s",
            fabric_unreachable);
    require(s, offset % 8 == 0 && (not_data == 0 || not_data == 3),
            "write at 0x%02x in a stimulus port, which is reserved",
            (uint8_t)offset);
    fabric_catch_up();
    if (!is_enabled(s) || !port_is_set(s, &p, R_SPER, SELECT_BOTH)) {
        return;
    }
    trace(s, &p, !FIELD_EX32(offset, PORT, LOSSY));
    if (port_is_set(s, &p, R_SPTER, SELECT_TRIGGERS)) {
        cti_pulse(&s->component, STM_TRIGGER_PORT);
    }
    if (p.kind == STP_TRIGGER) {
        if (FIELD_EX32(s->regs[R_SPTRIGCSR], SPTRIGCSR, ATBTRIGEN_DIR)) {
            link_send(&s->component, 0, TRIGGER_ID,
                      &(uint8_t) { trace_id(s) }, 1);
        }
        cti_pulse(&s->component, STM_TRIGGER_WRITE);
    }
}

static uint64_t stimulus_read(void *opaque, hwaddr offset, unsigned size)
{
    return 0;
}

static const MemoryRegionOps stimulus_ops = {
    .read = stimulus_read,
    .write = stimulus_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid = { .min_access_size = 1, .max_access_size = 8, .unaligned = true },
    .impl = { .min_access_size = 1, .max_access_size = 8, .unaligned = true },
};

/* Returns NULL if there is no such register. */
static uint32_t *find_register(Stm *s, unsigned offset, uint32_t *writable)
{
    *writable = UINT32_MAX;
    if (offset == A_HEER || offset == A_HETER) {
        return (offset == A_HEER ? s->event_enables : s->event_triggers) +
               s->regs[R_HEBSR];
    }
    for (unsigned i = 0; i < ARRAY_SIZE(registers); i++) {
        if (registers[i].offset == offset) {
            *writable = registers[i].writable;
            return &s->regs[offset / 4];
        }
    }
    return NULL;
}

static bool stm_read(Component *c, unsigned offset, uint32_t *value)
{
    Stm *s = (Stm *)c;
    uint32_t writable, *reg = find_register(s, offset, &writable);

    if (reg) {
        *value = *reg | (offset == A_TCSR && is_busy(s) ? R_TCSR_BUSY_MASK : 0);
    }
    return reg;
}

static void check_write(Stm *s, unsigned offset, uint32_t value)
{
    uint32_t id = FIELD_EX32(value, TCSR, TRACEID);

    switch (offset) {
    case A_TCSR:
        require(s, id == trace_id(s) || !is_busy(s),
                "the trace ID was changed while STMTCSR.BUSY");
        require(s, !FIELD_EX32(value, TCSR, EN) || (id >= 0x01 && id <= 0x6f),
                "trace ID 0x%02x is reserved", id);
        break;
    case A_SPSCR:
        require(s, FIELD_EX32(value, SPSCR, PORTCTL) != SELECT_RESERVED,
                "STMSPSCR.PORTCTL 2 is reserved");
        /* fall through */
    case A_SPMSCR:
        require(s, !is_enabled(s) || !(s->regs[R_SPER] | s->regs[R_SPTER]),
                "ports were selected while some are enabled");
        break;
    case A_SPOVERRIDER:
    case A_SPMOVERRIDER:
        require(s, !value, "the model has no overrides");
        break;
    }
}

static bool stm_write(Component *c, unsigned offset, uint32_t value)
{
    Stm *s = (Stm *)c;
    uint32_t writable, *reg = find_register(s, offset, &writable);
    bool was_enabled = is_enabled(s);

    if (!reg) {
        return false;
    }
    check_write(s, offset, value);
    *reg = (*reg & ~writable) | (value & writable);
    if (is_enabled(s) &&
        (!was_enabled || offset == A_SYNCR || offset == A_TSFREQR)) {
        synchronize(s);
    } else if (was_enabled && !is_enabled(s)) {
        stm_flush(c, 0);
        handshake_begin(&s->handshake);
    }
    return true;
}

static void stm_init(Component *c)
{
    Stm *s = (Stm *)c;

    for (unsigned i = 0; i < ARRAY_SIZE(registers); i++) {
        s->regs[registers[i].offset / 4] = registers[i].reset;
    }
    s->stp.bytes = g_byte_array_new();
    s->loss = NO_LOSS;
    /* These are UNKNOWN at reset, and ones show who relies on zeros. */
    memset(s->event_enables, 0xff, sizeof(s->event_enables));
    memory_region_init_io(&s->stimulus, NULL, &stimulus_ops, s, "stimulus",
                          STIMULUS_SIZE);
    memory_region_add_subregion(get_system_memory(), c->part->stimulus,
                                &s->stimulus);
}

const ComponentKind stm_kind = {
    .size = sizeof(Stm),
    .part_number = 0x963,
    .devtype = 0x63,
    .devarch = 0x47710a63,
    .authstatus = 0xaf,
    .init = stm_init,
    .read = stm_read,
    .write = stm_write,
    .catch_up = stm_catch_up,
    .flush = stm_flush,
    .trigger = stm_hardware_event,
};
