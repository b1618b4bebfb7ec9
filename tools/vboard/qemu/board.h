/*
 * A board, as a table of its cores, devices and trace wiring
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_BOARD_H
#define VBOARD_BOARD_H

#include "exec/hwaddr.h"

#define BOARD_MAX_CORES 8
#define TIMER_HZ 100000000
#define PART_MAX_OUTPUTS 2

typedef struct ComponentKind ComponentKind;
typedef struct CtiWiring CtiWiring;
typedef struct EtmIds EtmIds;
typedef struct Etm3Ids Etm3Ids;

/* One 4 KiB block of the trace fabric. */
typedef struct Part {
    const char *name;
    const ComponentKind *kind;
    hwaddr base;                /* 0 if it has system registers instead */
    uint32_t devid;
    struct {
        const char *part;
        unsigned input;
    } outputs[PART_MAX_OUTPUTS];

    /* For some kinds only */
    uint32_t part_number;       /* if not the kind's */
    unsigned core;
    const EtmIds *etm_ids;
    const Etm3Ids *etm3_ids;    /* two: the second for the fault "older" */
    const CtiWiring *triggers;
    uint32_t ram_size;
    uint16_t stream_id;
    unsigned ppi;
    hwaddr stimulus;
} Part;

typedef struct BoardDevice {
    hwaddr base;
    unsigned spi;
} BoardDevice;

typedef struct Board {
    const char *name;
    struct {
        const char *type;
        uint64_t affinity;
        unsigned pmu_spi;
    } cores[BOARD_MAX_CORES];
    hwaddr low_ram, low_ram_limit, high_ram;
    hwaddr gic_distributor, gic_cpu;
    BoardDevice uarts[2], virtio[2], smmu;
    bool smmu_401;              /* else an MMU-500 */
    void (*create)(DeviceState *gic);   /* optional: adds its own devices */
    BoardDevice rtc, gpio;      /* optional; GPIO 0 gates the fabric's clock */
    hwaddr bare_metal_ram;
    const Part *parts;          /* ends with a nameless one */

    /* For the fault "left-running": register writes, up to an address of 0. */
    const struct BootWrite {
        hwaddr address;
        uint32_t value;
    } *boot_writes;
} Board;

/* Makes @board a machine type. Call it through type_init(). */
void board_register(const Board *board);

qemu_irq board_ppi(unsigned core, unsigned ppi);

/* The host's view of the RAM at @address up to the end of its page, or NULL. */
void *board_ram(hwaddr address);

#endif
