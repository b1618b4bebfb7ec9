/*
 * The trace fabric: CoreSight components and the links between them
 *
 * One lock covers every component. Nothing here runs by itself: trace moves
 * when a core hands over what it has executed, and before each register access.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_FABRIC_H
#define VBOARD_FABRIC_H

#include "exec/memory.h"
#include "hw/registerfields.h"
#include "board.h"
#include "faults.h"

#define COMPONENT_MAX_INPUTS 8

typedef struct Component Component;

typedef struct Port {
    Component *peer;
    unsigned number;            /* of the port at the peer's end */
} Port;

/* The first member of each model's state. */
struct Component {
    const Part *part;
    MemoryRegion registers;
    Port inputs[COMPONENT_MAX_INPUTS], outputs[PART_MAX_OUTPUTS];
    uint32_t part_number, devtype, devarch, authstatus; /* init may change */
    uint32_t claim;
    uint32_t trigger_levels;    /* of its outputs */
    bool locked;
    bool unclocked, dead_link;  /* faults */
};

struct ComponentKind {
    size_t size;
    uint32_t part_number, devtype, devarch, authstatus;
    bool primecell;             /* has no lock and no claim tags */
    bool no_claim_tags;
    bool wide;                  /* accepts 64-bit accesses */

    void (*init)(Component *c);

    /* These return false if there is no such register. */
    bool (*read)(Component *c, unsigned offset, uint32_t *value);
    bool (*write)(Component *c, unsigned offset, uint32_t value);

    /* A source sends what it owes. */
    void (*catch_up)(Component *c);

    /* Trace from source @id arrives on @input. */
    void (*receive)(Component *c, unsigned input, uint8_t id,
                    const uint8_t *data, size_t len);

    /* How much more @input takes before it pushes back. NULL: no limit. */
    size_t (*room)(Component *c, unsigned input, uint8_t id);

    /* The component behind @output asks for all buffered trace. */
    void (*flush)(Component *c, unsigned output);

    /* Part of a core: whether this register needs that core's power. */
    bool (*needs_core)(unsigned offset);

    /* It loses its state: with its core, or else in a system suspend. */
    void (*power_down)(Component *c);

    /* Trigger input @line has risen. */
    void (*trigger)(Component *c, unsigned line);
};

extern const ComponentKind etb_kind, etm_kind, funnel_kind, replicator_kind,
    stm_kind, tmc_kind, tpiu_kind, tsgen_kind;
extern const ComponentKind cpu_debug_kind, cpu_pmu_kind, trbe_kind;

typedef struct FabricOptions {
    uint32_t link_rate;         /* MB/s, shared by the running sources */
    const char *trace_port;     /* a file for the TPIU, or NULL */
    bool start_timestamps;      /* as firmware would */
} FabricOptions;

extern FabricOptions fabric_options;
extern QemuMutex fabric_lock;

void fabric_create(const Part *parts);

/* While this gives a reason, any access is a violation and no trace moves. */
extern const char *fabric_unreachable;

Component *fabric_find(const char *name);

/* What belongs to @core loses its state, and with @all so does the rest. */
void fabric_power_down(unsigned core, bool all);

/* Begins an access of @size bytes that does not come over the bus. */
void fabric_count_access(unsigned size);

/* An access by the core's coprocessor interface, which has no software lock */
uint32_t fabric_read_directly(Component *c, unsigned offset);
void fabric_write_directly(Component *c, unsigned offset, uint32_t value);

/* Brings every source up to date. */
void fabric_catch_up(void);

/* The guest's clock in ns. */
int64_t fabric_now(void);

/* The value on the timestamp bus at @ns on that clock. */
uint64_t tsgen_count(int64_t ns);

void link_send(Component *c, unsigned output, uint8_t id,
               const uint8_t *data, size_t len);
size_t link_room(Component *c, unsigned output, uint8_t id);
void link_flush(Component *c, unsigned input);

/*
 * A handshake, such as a flush, takes a fixed number of cycles. An instruction
 * of the core that began it counts as one, and any register access as
 * ACCESS_CYCLES. The host's load therefore makes no difference.
 */
#define ACCESS_CYCLES 100
#define HANDSHAKE_CYCLES 180

typedef struct Handshake {
    unsigned core;
    uint64_t end;
} Handshake;

void handshake_begin(Handshake *h);
bool handshake_busy(const Handshake *h);

/* Names what the guest did wrong to device @name, and ends the run. */
G_NORETURN void violation(const char *name, const char *format, ...)
    G_GNUC_PRINTF(2, 3);

#define require(c, condition, ...)                                      \
    do {                                                                \
        if (!(condition)) {                                             \
            violation(((Component *)(c))->part->name, __VA_ARGS__);     \
        }                                                               \
    } while (0)

#endif
