/*
 * A TMC's trace memory: its own RAM, or system memory, flat or through a
 * scatter-gather table
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_TMC_MEMORY_H
#define VBOARD_TMC_MEMORY_H

#include "board.h"

typedef struct TmcCursor {
    uint64_t address;           /* as RRP or RWP shows it */
    uint64_t offset;            /* from the buffer's start */
    uint64_t entry;             /* address of the page's table entry */
    bool last_page;
} TmcCursor;

typedef struct TmcMemory {
    const Part *part;
    uint8_t *ram;               /* NULL in an ETR */
    uint64_t base, size;
    bool scatter_gather;
    bool error;                 /* the bus refused an access */
} TmcMemory;

/* Points @cursor at the start of the buffer. */
void tmc_memory_rewind(TmcMemory *m, TmcCursor *cursor);

/* Copies to or from the buffer, wrapping at its end, and moves @cursor on. */
void tmc_memory_copy(TmcMemory *m, TmcCursor *cursor, uint8_t *data,
                     size_t len, bool write);

#endif
