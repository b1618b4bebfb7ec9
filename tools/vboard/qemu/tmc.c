/*
 * CoreSight Trace Memory Controller (Arm DDI 0461), as ETB, ETF or ETR
 *
 *   Disabled --CTL=1--> Running --flush with StopOnFl--> Stopping --> Stopped
 *      ^                   |                                             |
 *      +--- Disabling <----+------------------CTL=0----------------------+
 *
 * Trace moves at the moment that a flush is asked for, and the status registers
 * follow a handshake later.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "fabric.h"
#include "formatter.h"
#include "tmc-memory.h"
#include "trigger.h"

REG32(RSZ, 0x004)
REG32(STS, 0x00c)
    FIELD(STS, FULL, 0, 1)
    FIELD(STS, TRIGGERED, 1, 1)
    FIELD(STS, READY, 2, 1)
    FIELD(STS, FT_EMPTY, 3, 1)
    FIELD(STS, EMPTY, 4, 1)
    FIELD(STS, MEM_ERR, 5, 1)
REG32(RRD, 0x010)
REG32(RRP, 0x014)
REG32(RWP, 0x018)
REG32(TRG, 0x01c)
REG32(CTL, 0x020)
REG32(RWD, 0x024)
REG32(MODE, 0x028)
REG32(LBUFLEVEL, 0x02c)
REG32(CBUFLEVEL, 0x030)
REG32(BUFWM, 0x034)
REG32(RRPHI, 0x038)
REG32(RWPHI, 0x03c)
REG32(AXICTL, 0x110)
    FIELD(AXICTL, SCATTER_GATHER, 7, 1)
REG32(DBALO, 0x118)
REG32(DBAHI, 0x11c)
REG32(FFSR, 0x300)
    FIELD(FFSR, FT_STOPPED, 1, 1)
REG32(PSCR, 0x308)
FIELD(DEVID, TYPE, 6, 2)

#define ADDRESS_BITS 40
#define TRIGGER_ID 0x7d
#define RRD_EMPTY 0xffffffff

enum { TYPE_ETB, TYPE_ETR, TYPE_ETF };
enum { MODE_CIRCULAR, MODE_SOFTWARE_FIFO, MODE_HARDWARE_FIFO };
typedef enum { DISABLED, RUNNING, STOPPING, STOPPED, DISABLING } TmcState;

static const char *const state_names[] = {
    "Disabled", "Running", "Stopping", "Stopped", "Disabling",
};

typedef struct Tmc {
    Component component;
    TmcState state;
    Handshake handshake;
    uint32_t rsz, trg, mode, bufwm, axictl, ffcr, pscr;
    uint64_t dba;

    Formatter formatter;
    GByteArray *queue;          /* on its way to memory */
    TmcMemory memory;
    TmcCursor read, write;
    uint64_t level, peak;       /* unread bytes in memory */
    bool wrapped;
    SinkTrigger trigger;
    bool flush_stuck;

    /* As a hardware FIFO, it keeps the latest bytes until more come. */
    uint8_t held[FRAME_SIZE * 2], held_id;
    size_t held_len;
} Tmc;

static unsigned tmc_type(const Tmc *t)
{
    return FIELD_EX32(t->component.part->devid, DEVID, TYPE);
}

static bool is_link(const Tmc *t)
{
    return t->state == RUNNING && t->mode == MODE_HARDWARE_FIFO;
}

static void tmc_init(Component *c)
{
    Tmc *t = (Tmc *)c;

    t->queue = g_byte_array_new();
    t->memory.part = c->part;
    c->devtype = tmc_type(t) == TYPE_ETF ? 0x32 : 0x21;
    if (tmc_type(t) == TYPE_ETR) {
        /* At best, it may write to non-secure memory. */
        c->authstatus = has_fault(c->part, "forbidden") ? 0x22 : 0x23;
    } else {
        t->memory.size = c->part->ram_size;
        t->memory.ram = g_malloc0(t->memory.size);
        t->rsz = t->memory.size / 4;
    }
}

/* Moves whole memory words from the queue into the buffer. */
static void store(Tmc *t)
{
    size_t len = ROUND_DOWN(t->queue->len, FRAME_SIZE);

    if (t->mode == MODE_SOFTWARE_FIFO) {
        len = MIN(len, ROUND_DOWN(t->memory.size - t->level, FRAME_SIZE));
    }
    tmc_memory_copy(&t->memory, &t->write, t->queue->data, len, true);
    g_byte_array_remove_range(t->queue, 0, len);
    t->level += len;
    if (t->mode == MODE_CIRCULAR && t->level >= t->memory.size &&
        !t->memory.error) {
        t->wrapped = true;
        t->level = t->memory.size;
        t->read = t->write;
    }
    t->peak = MAX(t->peak, t->level);
    sink_trigger_count(&t->component, &t->trigger, len);
    cti_signal(&t->component, SINK_FULL, t->wrapped);
}

static void pass_held(Tmc *t)
{
    link_send(&t->component, 0, t->held_id, t->held, t->held_len);
    t->held_len = 0;
}

static void tmc_receive(Component *c, unsigned input, uint8_t id,
                        const uint8_t *data, size_t len)
{
    Tmc *t = (Tmc *)c;

    if (is_link(t)) {
        pass_held(t);
        t->held_id = id;
        t->held_len = MIN(len, sizeof(t->held));
        link_send(c, 0, id, data, len - t->held_len);
        memcpy(t->held, data + len - t->held_len, t->held_len);
    } else if (t->state == RUNNING) {
        if (FIELD_EX32(t->ffcr, FFCR, FORMAT)) {
            formatter_add(&t->formatter, id, data, len, t->queue);
        } else {
            g_byte_array_append(t->queue, data, len);
        }
        store(t);
    }
}

static size_t tmc_room(Component *c, unsigned input, uint8_t id)
{
    Tmc *t = (Tmc *)c;

    if (is_link(t)) {
        return link_room(c, 0, id);
    }
    if (t->state == RUNNING && t->mode == MODE_SOFTWARE_FIFO) {
        return t->queue->len ? 0 : t->memory.size - t->level;
    }
    return SIZE_MAX;
}

static void tmc_flush(Component *c, unsigned output)
{
    if (is_link((Tmc *)c)) {
        link_flush(c, 0);
        pass_held((Tmc *)c);
    }
}

static void pad(Tmc *t, bool stop)
{
    static const uint8_t end_mark[FRAME_SIZE] = { 1 };

    if (FIELD_EX32(t->ffcr, FFCR, FORMAT) && (stop || t->formatter.used)) {
        formatter_pad(&t->formatter, t->queue);
    } else if (stop) {
        g_byte_array_append(t->queue, end_mark,
                            FRAME_SIZE - t->queue->len % FRAME_SIZE);
    }
    store(t);
}

static void finish(Tmc *t, bool stop)
{
    if (is_link(t)) {
        pass_held(t);
    } else {
        pad(t, stop);
    }
    if (stop) {
        t->state = STOPPING;
        cti_signal(&t->component, SINK_ACQCOMP, true);
    }
    handshake_begin(&t->handshake);
}

static void flush_upstream(Tmc *t, bool stop)
{
    t->flush_stuck = has_fault(t->component.part, "stuck-flush");
    if (t->flush_stuck) {
        return;
    }
    link_flush(&t->component, 0);
    if (FIELD_EX32(t->ffcr, FFCR, TRIG_ON_FL) && (t->ffcr & 2)) {
        tmc_receive(&t->component, 0, TRIGGER_ID, &(uint8_t) { 0 }, 1);
    }
    finish(t, stop);
}

static void tmc_trigger(Component *c, unsigned line)
{
    Tmc *t = (Tmc *)c;
    SinkAction action;

    if (t->state != RUNNING ||
        (line != SINK_FLUSHIN && t->mode != MODE_CIRCULAR)) {
        return;
    }
    action = sink_trigger(c, &t->trigger, line, t->ffcr, t->trg);
    if (action.flush) {
        flush_upstream(t, action.stop);
    } else if (action.stop) {
        finish(t, true);
    }
}

static void settle(Tmc *t)
{
    if (handshake_busy(&t->handshake) ||
        has_fault(t->component.part, "never-stops")) {
        return;
    }
    if (t->state == DISABLING) {
        t->state = DISABLED;
    } else if (t->state == STOPPING &&
               (t->mode != MODE_SOFTWARE_FIFO || !t->level)) {
        t->state = STOPPED;
    }
}

static void use_system_memory(Tmc *t)
{
    TmcMemory *m = &t->memory;

    m->base = t->dba;
    m->size = (uint64_t)t->rsz * 4;
    m->scatter_gather = FIELD_EX32(t->axictl, AXICTL, SCATTER_GATHER);
    m->error = false;
    require(t, m->size &&
            m->size % (m->scatter_gather ? 4096 : FRAME_SIZE) == 0,
            "RSZ 0x%x is no whole number of %s", t->rsz,
            m->scatter_gather ? "pages" : "frames");
    require(t, m->base % (m->scatter_gather ? 4 : FRAME_SIZE) == 0,
            "DBA 0x%" PRIx64 " is not aligned", m->base);
    tmc_memory_rewind(m, &t->write);
}

static void enable(Tmc *t)
{
    require(t, t->mode <= (tmc_type(t) == TYPE_ETF ? MODE_HARDWARE_FIFO
                                                   : MODE_SOFTWARE_FIFO),
            "this TMC has no mode %u", t->mode);
    require(t, t->mode == MODE_CIRCULAR || FIELD_EX32(t->ffcr, FFCR, FORMAT),
            "a FIFO mode needs the formatter");
    if (tmc_type(t) == TYPE_ETR) {
        use_system_memory(t);
    }
    formatter_reset(&t->formatter);
    g_byte_array_set_size(t->queue, 0);
    t->read = t->write;
    t->level = t->peak = t->held_len = 0;
    t->wrapped = false;
    t->trigger = (SinkTrigger) { };
    t->state = RUNNING;
    sink_signal(&t->component, false, false);
}

static void write_ctl(Tmc *t, bool on)
{
    if (on) {
        require(t, t->state != DISABLING, "enabled before TMCReady");
        if (t->state == DISABLED) {
            enable(t);
        }
    } else if (t->state == STOPPED) {
        t->state = DISABLED;
    } else if (t->state == RUNNING || t->state == STOPPING) {
        require(t, t->state == RUNNING || !handshake_busy(&t->handshake),
                "disabled while Stopping, before TMCReady");
        t->state = DISABLING;
        t->flush_stuck = false;
        handshake_begin(&t->handshake);
    }
}

static void write_ffcr(Tmc *t, uint32_t value)
{
    bool flush = FIELD_EX32(value, FFCR, FLUSH_MAN) && t->state == RUNNING;

    require(t, t->state == DISABLED ||
            !FIELD_EX32(value ^ t->ffcr, FFCR, FORMAT),
            "FFCR.EnFt or EnTI changed while %s", state_names[t->state]);
    require(t, !flush || !FIELD_EX32(value & ~t->ffcr, FFCR, STOP_ON_FL),
            "FFCR.StopOnFl and FlushMan set in one write");
    require(t, !FIELD_EX32(value, FFCR, DRAIN_BUFFER),
            "FFCR.DrainBuffer is not modelled");
    t->ffcr = value & ~R_FFCR_FLUSH_MAN_MASK;
    if (flush) {
        flush_upstream(t, FIELD_EX32(value, FFCR, STOP_ON_FL));
    }
}

static uint32_t read_sts(const Tmc *t)
{
    bool ready = t->state == DISABLED || t->state == STOPPED;
    bool full = t->mode == MODE_CIRCULAR ? t->wrapped :
                t->level && t->memory.size - t->level <= t->bufwm * 4ull;
    uint32_t sts = FIELD_DP32(0, STS, FULL, full);

    sts = FIELD_DP32(sts, STS, TRIGGERED,
                     t->trigger.seen && t->state != DISABLED);
    sts = FIELD_DP32(sts, STS, READY, ready);
    sts = FIELD_DP32(sts, STS, FT_EMPTY, ready);
    sts = FIELD_DP32(sts, STS, EMPTY, !t->level);
    return FIELD_DP32(sts, STS, MEM_ERR, t->memory.error);
}

static uint32_t read_rrd(Tmc *t)
{
    bool readable = t->state == DISABLED ? t->memory.size :
                    t->level && (t->state == STOPPED ||
                                 t->mode == MODE_SOFTWARE_FIFO);
    uint8_t word[4];

    if (!readable || t->component.locked) {
        return RRD_EMPTY;
    }
    tmc_memory_copy(&t->memory, &t->read, word, sizeof(word), false);
    require(t, !t->memory.error, "RRD read after a memory error");
    t->level -= MIN(t->level, sizeof(word));
    if (t->state != DISABLED && t->mode == MODE_SOFTWARE_FIFO) {
        store(t);
    }
    return ldl_le_p(word);
}

static uint32_t read_pointer(Tmc *t, unsigned offset)
{
    bool rrp = offset == A_RRP || offset == A_RRPHI;

    require(t, t->state == DISABLED || t->state == STOPPED ||
            t->mode != MODE_CIRCULAR, "%s read while %s, when it is undefined",
            rrp ? "RRP" : "RWP", state_names[t->state]);
    return (rrp ? t->read : t->write).address >> (offset >= A_RRPHI ? 32 : 0);
}

/* An ETR takes its pointers from DBA when it is enabled. */
static void write_pointer(Tmc *t, TmcCursor *cursor, uint32_t value)
{
    uint64_t size = t->memory.size;

    require(t, value % FRAME_SIZE == 0, "pointer 0x%x is not aligned", value);
    if (tmc_type(t) != TYPE_ETR) {
        cursor->address = cursor->offset = value % size;
        t->level = (t->write.offset + size - t->read.offset) % size;
        if (!t->level && t->wrapped) {
            t->level = size;
        }
    }
}

static bool tmc_read(Component *c, unsigned offset, uint32_t *value)
{
    Tmc *t = (Tmc *)c;
    bool flushing;

    settle(t);
    flushing = t->flush_stuck ||
               (handshake_busy(&t->handshake) && t->state != DISABLING);
    switch (offset) {
    case A_RSZ:
        *value = t->rsz;
        break;
    case A_STS:
        *value = read_sts(t);
        break;
    case A_RRD:
        *value = read_rrd(t);
        break;
    case A_RRP:
    case A_RWP:
    case A_RRPHI:
    case A_RWPHI:
        *value = read_pointer(t, offset);
        break;
    case A_TRG:
        *value = t->trg;
        break;
    case A_CTL:
        *value = t->state != DISABLED && t->state != DISABLING;
        break;
    case A_MODE:
        *value = t->mode;
        break;
    case A_LBUFLEVEL:
        *value = t->memory.scatter_gather ? 0 : t->peak / 4;
        t->peak = t->level;
        break;
    case A_CBUFLEVEL:
        *value = t->memory.scatter_gather || t->state == DISABLED ||
                 t->state == DISABLING ? 0 : t->level / 4;
        break;
    case A_BUFWM:
        *value = t->bufwm;
        break;
    case A_AXICTL:
        *value = t->axictl;
        break;
    case A_DBALO:
    case A_DBAHI:
        *value = t->dba >> (offset == A_DBAHI ? 32 : 0);
        break;
    case A_FFSR:
        *value = FIELD_DP32(flushing, FFSR, FT_STOPPED,
                            FIELD_EX32(read_sts(t), STS, FT_EMPTY));
        break;
    case A_FFCR:
        *value = FIELD_DP32(t->ffcr, FFCR, FLUSH_MAN, flushing);
        break;
    case A_PSCR:
        *value = t->pscr;
        break;
    default:
        return false;
    }
    return true;
}

static bool write_etr_setting(Tmc *t, unsigned offset, uint32_t value)
{
    switch (offset) {
    case A_RSZ:
        t->rsz = value & INT32_MAX;
        return true;
    case A_AXICTL:
        t->axictl = value & 0xfbf;
        return true;
    case A_DBALO:
        t->dba = deposit64(t->dba, 0, 32, value);
        return true;
    case A_DBAHI:
        t->dba = deposit64(t->dba, 32, ADDRESS_BITS - 32, value);
        return true;
    }
    return false;
}

static bool write_setting(Tmc *t, unsigned offset, uint32_t value)
{
    switch (offset) {
    case A_RRP:
        write_pointer(t, &t->read, value);
        return true;
    case A_RWP:
        write_pointer(t, &t->write, value);
        return true;
    case A_RRPHI:
    case A_RWPHI:
        return true;
    case A_TRG:
        t->trg = value;
        return true;
    case A_MODE:
        t->mode = value & 3;
        return true;
    case A_BUFWM:
        t->bufwm = value;
        return true;
    case A_PSCR:
        t->pscr = value & 0x1f;
        return true;
    }
    return tmc_type(t) == TYPE_ETR && write_etr_setting(t, offset, value);
}

static bool tmc_write(Component *c, unsigned offset, uint32_t value)
{
    Tmc *t = (Tmc *)c;

    settle(t);
    switch (offset) {
    case A_CTL:
        write_ctl(t, value & 1);
        return true;
    case A_FFCR:
        write_ffcr(t, value);
        return true;
    }
    /* Linux moves a stopped ETF's RRP on silicon, to skip old trace. */
    require(t, t->state == DISABLED ||
            (t->state == STOPPED && (offset == A_RRP || offset == A_RRPHI)),
            "register 0x%03x written while %s", offset, state_names[t->state]);
    return write_setting(t, offset, value);
}

static void tmc_power_down(Component *c)
{
    Tmc *t = (Tmc *)c;

    g_byte_array_unref(t->queue);
    g_free(t->memory.ram);
    *t = (Tmc) { .component = *c };
    tmc_init(c);
}

const ComponentKind tmc_kind = {
    .size = sizeof(Tmc),
    .part_number = 0x961,
    .init = tmc_init,
    .power_down = tmc_power_down,
    .read = tmc_read,
    .write = tmc_write,
    .receive = tmc_receive,
    .room = tmc_room,
    .flush = tmc_flush,
    .trigger = tmc_trigger,
};
