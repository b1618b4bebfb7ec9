/*
 * PMU events: from real execution, a cache model and a branch predictor
 *
 * Each core has caches of its own, indexed by virtual address. They and the
 * predictor slow the guest, so they start when something first asks for them.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_EVENTS_H
#define VBOARD_EVENTS_H

#include "target/arm/cpu-qom.h"

#define BOARD_EVENTS(X)                                                 \
    X(L1D_CACHE_REFILL, l1d_cache_refill, 0x03)                         \
    X(L1D_CACHE, l1d_cache, 0x04)                                       \
    X(LD_RETIRED, ld_retired, 0x06)                                     \
    X(ST_RETIRED, st_retired, 0x07)                                     \
    X(INST_RETIRED, inst_retired, 0x08)                                 \
    X(EXC_TAKEN, exc_taken, 0x09)                                       \
    X(EXC_RETURN, exc_return, 0x0a)                                     \
    X(PC_WRITE_RETIRED, pc_write_retired, 0x0c)                         \
    X(BR_IMMED_RETIRED, br_immed_retired, 0x0d)                         \
    X(BR_MIS_PRED, br_mis_pred, 0x10)                                   \
    X(BR_PRED, br_pred, 0x12)                                           \
    X(MEM_ACCESS, mem_access, 0x13)                                     \
    X(L1D_CACHE_WB, l1d_cache_wb, 0x15)                                 \
    X(L2D_CACHE, l2d_cache, 0x16)                                       \
    X(L2D_CACHE_REFILL, l2d_cache_refill, 0x17)                         \
    X(L2D_CACHE_WB, l2d_cache_wb, 0x18)

#define EVENT_NUMBER(NAME, name, code) EVENT_##NAME = code,
enum { BOARD_EVENTS(EVENT_NUMBER) EVENT_LIMIT = 32 };

/* A set of events has bit n for event n. */
#define EVENT(NAME) (1u << EVENT_##NAME)

extern bool events_modelled;

/* Starts the models if one of @events needs them. */
void events_want(uint32_t events);

/* A core's running count, for its PMU. */
uint64_t events_read(CPUArchState *env, unsigned event);

/* These run on the core's thread, and return the events that occur. */
uint32_t events_of_access(unsigned core, uint64_t address, bool store,
                          uint32_t *second_cycle);
uint32_t events_of_branch(unsigned core, unsigned end, uint64_t address,
                          uint64_t target);

/* @traced says that the core's trace unit is on. */
void events_count(unsigned core, uint32_t events, unsigned el, bool traced);

/* The counts made while a unit was on, as members of a JSON object. */
void events_append_json(GString *json);
void events_reset_json(void);

#endif
