/*
 * What all CoreSight components share: the bus interface, the management
 * registers and the trace links
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qemu/lockable.h"
#include "qemu/timer.h"
#include "exec/address-spaces.h"
#include "hw/core/cpu.h"
#include "counters.h"
#include "fabric.h"
#include "power.h"
#include "trigger.h"

REG32(ITCTRL, 0xf00)
REG32(CLAIMSET, 0xfa0)
REG32(CLAIMCLR, 0xfa4)
REG32(LAR, 0xfb0)
REG32(LSR, 0xfb4)
REG32(AUTHSTATUS, 0xfb8)
REG32(DEVARCH, 0xfbc)
REG32(DEVID2, 0xfc0)
REG32(DEVID1, 0xfc4)
REG32(DEVID, 0xfc8)
REG32(DEVTYPE, 0xfcc)
REG32(PIDR4, 0xfd0)
REG32(PIDR7, 0xfdc)
REG32(PIDR0, 0xfe0)
REG32(PIDR3, 0xfec)
REG32(CIDR0, 0xff0)
REG32(CIDR3, 0xffc)

#define UNLOCK_KEY 0xc5acce55
#define DESIGNER_ARM 0xbb000

FabricOptions fabric_options = { .link_rate = 8000 };
QemuMutex fabric_lock;
const char *fabric_unreachable;

static GPtrArray *components;
static uint64_t bus_cycles;

void violation(const char *name, const char *format, ...)
{
    g_autofree char *text = NULL;
    va_list args;

    va_start(args, format);
    text = g_strdup_vprintf(format, args);
    va_end(args);
    fprintf(stderr, "model violation: %s: %s", name, text);
    if (current_cpu) {
        fprintf(stderr, " (core %d, near 0x%" VADDR_PRIx ")",
                current_cpu->cpu_index, current_cpu->cc->get_pc(current_cpu));
    }
    fputc('\n', stderr);
    _exit(EXIT_FAILURE);
}

int64_t fabric_now(void)
{
    CPUState *cpu = current_cpu;
    int64_t now;

    if (!cpu || cpu->neg.can_do_io) {
        return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
    }
    /* With icount this reads up to one block late, which trace can bear. */
    cpu->neg.can_do_io = true;
    now = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
    cpu->neg.can_do_io = false;
    return now;
}

void handshake_begin(Handshake *h)
{
    h->core = current_cpu ? current_cpu->cpu_index : 0;
    h->end = bus_cycles + counters_executed(h->core) + HANDSHAKE_CYCLES;
}

bool handshake_busy(const Handshake *h)
{
    return bus_cycles + counters_executed(h->core) < h->end;
}

static bool is_live(const Component *c, unsigned output)
{
    const Component *peer = c->outputs[output].peer;

    return peer && !peer->unclocked && !c->unclocked && !fabric_unreachable &&
           !(c->dead_link && !output);
}

void link_send(Component *c, unsigned output, uint8_t id,
               const uint8_t *data, size_t len)
{
    const Port *port = &c->outputs[output];

    if (len && is_live(c, output) && port->peer->part->kind->receive) {
        port->peer->part->kind->receive(port->peer, port->number, id,
                                        data, len);
    }
}

size_t link_room(Component *c, unsigned output, uint8_t id)
{
    const Port *port = &c->outputs[output];

    if (!is_live(c, output) || !port->peer->part->kind->room) {
        return SIZE_MAX;
    }
    return port->peer->part->kind->room(port->peer, port->number, id);
}

void link_flush(Component *c, unsigned input)
{
    const Port *port = &c->inputs[input];

    if (port->peer && is_live(port->peer, port->number) &&
        port->peer->part->kind->flush) {
        port->peer->part->kind->flush(port->peer, port->number);
    }
}

void fabric_catch_up(void)
{
    for (unsigned i = 0; i < components->len; i++) {
        Component *c = g_ptr_array_index(components, i);

        if (c->part->kind->catch_up) {
            c->part->kind->catch_up(c);
        }
    }
    trigger_deliver();
}

void fabric_power_down(unsigned core, bool all)
{
    for (unsigned i = 0; i < components->len; i++) {
        Component *c = g_ptr_array_index(components, i);
        const ComponentKind *kind = c->part->kind;

        if (kind->needs_core ? c->part->core != core : !all) {
            continue;
        }
        if (kind->power_down) {
            kind->power_down(c);
        }
        c->claim = has_fault(c->part, "claimed");
        c->locked |= all && c->part->base && !kind->primecell;
    }
}

static uint32_t claim_tags(const ComponentKind *kind)
{
    return kind->primecell || kind->no_claim_tags ? 0 : 0xf;
}

static uint32_t read_word(Component *c, unsigned offset)
{
    const ComponentKind *kind = c->part->kind;
    uint32_t value = 0;

    if (c->unclocked) {
        return 0;
    }
    switch (offset) {
    case A_ITCTRL:
    case A_DEVID1:
    case A_DEVID2:
    case A_PIDR4 + 4 ... A_PIDR7:
        return 0;
    case A_CLAIMSET:
        return claim_tags(kind);
    case A_CLAIMCLR:
        return c->claim;
    case A_LSR:
        return kind->primecell ? 0 : c->locked << 1 | 1;
    case A_AUTHSTATUS:
        return c->authstatus;
    case A_DEVARCH:
        return c->devarch;
    case A_DEVID:
        return c->part->devid;
    case A_DEVTYPE:
        return c->devtype;
    case A_PIDR4:
        return 4;
    case A_PIDR0 ... A_PIDR3:
        return extract32(DESIGNER_ARM | c->part_number,
                         (offset - A_PIDR0) * 2, 8);
    case A_CIDR0 ... A_CIDR3:
        return extract32(kind->primecell ? 0xb105f00d : 0xb105900d,
                         (offset - A_CIDR0) * 2, 8);
    }
    require(c, kind->read && kind->read(c, offset, &value),
            "read at offset 0x%03x, where no register can be read", offset);
    return value;
}

static bool write_management(Component *c, unsigned offset, uint32_t value)
{
    switch (offset) {
    case A_LAR:
        c->locked = value != UNLOCK_KEY;
        return true;
    case A_CLAIMSET:
        c->claim |= value & claim_tags(c->part->kind);
        return true;
    case A_CLAIMCLR:
        c->claim &= ~value;
        return true;
    case A_ITCTRL:
        require(c, !value, "integration mode entered; only a reset leaves it");
        return true;
    }
    return false;
}

static void write_unlocked(Component *c, unsigned offset, uint32_t value)
{
    const ComponentKind *kind = c->part->kind;

    require(c, (!kind->primecell && write_management(c, offset, value)) ||
            (kind->write && kind->write(c, offset, value)),
            "write at offset 0x%03x, where no register can be written", offset);
}

static void write_word(Component *c, unsigned offset, uint32_t value)
{
    if (!c->unclocked && (!c->locked || offset == A_LAR)) {
        write_unlocked(c, offset, value);
    }
}

void fabric_count_access(unsigned size)
{
    counters.register_accesses += size / 4;
    bus_cycles += size / 4 * ACCESS_CYCLES;
    fabric_catch_up();
}

static void begin_access(Component *c, unsigned offset, unsigned size)
{
    require(c, (size == 4 || (size == 8 && c->part->kind->wide)) &&
            offset % size == 0, "%u-byte access at offset 0x%03x",
            size, offset);
    require(c, !fabric_unreachable || !c->part->base,
            "access at offset 0x%03x while %s", offset, fabric_unreachable);
    require(c, !c->part->kind->needs_core || power_core_is_on(c->part->core) ||
            !c->part->kind->needs_core(offset),
            "access at offset 0x%03x while its core is powered down", offset);
    fabric_count_access(size);
}

static uint64_t component_read(void *opaque, hwaddr offset, unsigned size)
{
    uint64_t value;

    QEMU_LOCK_GUARD(&fabric_lock);
    begin_access(opaque, offset, size);
    value = read_word(opaque, offset);
    if (size == 8) {
        value |= (uint64_t)read_word(opaque, offset + 4) << 32;
    }
    return value;
}

static void component_write(void *opaque, hwaddr offset, uint64_t value,
                            unsigned size)
{
    QEMU_LOCK_GUARD(&fabric_lock);
    begin_access(opaque, offset, size);
    write_word(opaque, offset, value);
    if (size == 8) {
        write_word(opaque, offset + 4, value >> 32);
    }
    trigger_deliver();
}

uint32_t fabric_read_directly(Component *c, unsigned offset)
{
    QEMU_LOCK_GUARD(&fabric_lock);
    fabric_count_access(4);
    return read_word(c, offset);
}

void fabric_write_directly(Component *c, unsigned offset, uint32_t value)
{
    QEMU_LOCK_GUARD(&fabric_lock);
    fabric_count_access(4);
    write_unlocked(c, offset, value);
}

/* Every width gets through, so that a wrong one can be named. */
static const MemoryRegionOps component_ops = {
    .read = component_read,
    .write = component_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid = { .min_access_size = 1, .max_access_size = 8, .unaligned = true },
    .impl = { .min_access_size = 1, .max_access_size = 8, .unaligned = true },
};

Component *fabric_find(const char *name)
{
    for (unsigned i = 0; i < components->len; i++) {
        Component *c = g_ptr_array_index(components, i);

        if (g_str_equal(c->part->name, name)) {
            return c;
        }
    }
    g_assert_not_reached();
}

static void connect_outputs(gpointer data, gpointer unused)
{
    Component *c = data;

    for (unsigned i = 0; i < PART_MAX_OUTPUTS; i++) {
        if (c->part->outputs[i].part) {
            Component *peer = fabric_find(c->part->outputs[i].part);
            unsigned input = c->part->outputs[i].input;

            assert(!peer->inputs[input].peer);
            c->outputs[i] = (Port) { peer, input };
            peer->inputs[input] = (Port) { c, i };
        }
    }
}

void fabric_create(const Part *parts)
{
    qemu_mutex_init(&fabric_lock);
    components = g_ptr_array_new();
    for (const Part *part = faults_rewire(parts); part->name; part++) {
        Component *c = g_malloc0(part->kind->size);

        c->part = part;
        c->part_number = part->part_number ?: part->kind->part_number;
        c->devtype = part->kind->devtype;
        c->devarch = part->kind->devarch;
        c->authstatus = part->kind->authstatus;
        c->locked = part->base && !part->kind->primecell;
        c->claim = has_fault(part, "claimed");
        c->unclocked = has_fault(part, "clock-off");
        c->dead_link = has_fault(part, "dead-link");
        memory_region_init_io(&c->registers, NULL, &component_ops, c,
                              part->name, 0x1000);
        if (part->base) {
            memory_region_add_subregion(get_system_memory(), part->base,
                                        &c->registers);
        }
        if (part->kind->init) {
            part->kind->init(c);
        }
        g_ptr_array_add(components, c);
    }
    g_ptr_array_foreach(components, connect_outputs, NULL);
}
