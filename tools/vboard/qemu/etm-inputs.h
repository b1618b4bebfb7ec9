/*
 * The trace unit's input for each PMU event, by core. An event that is several
 * bits wide raises only its first.
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_ETM_INPUTS_H
#define VBOARD_ETM_INPUTS_H

#define A53_INPUTS {                                                    \
    [EVENT_L1D_CACHE_REFILL] = 6, [EVENT_L1D_CACHE] = 7,                \
    [EVENT_LD_RETIRED] = 9, [EVENT_ST_RETIRED] = 10,                    \
    [EVENT_INST_RETIRED] = 11, [EVENT_EXC_TAKEN] = 13,                  \
    [EVENT_EXC_RETURN] = 14, [EVENT_PC_WRITE_RETIRED] = 16,             \
    [EVENT_BR_IMMED_RETIRED] = 17, [EVENT_BR_MIS_PRED] = 19,            \
    [EVENT_BR_PRED] = 20, [EVENT_MEM_ACCESS] = 21,                      \
    [EVENT_L1D_CACHE_WB] = 23, [EVENT_L2D_CACHE] = 24,                  \
    [EVENT_L2D_CACHE_REFILL] = 25, [EVENT_L2D_CACHE_WB] = 26,           \
}

/* The Cortex-A72 has the same. */
#define A57_INPUTS {                                                    \
    [EVENT_L1D_CACHE_REFILL] = 7, [EVENT_L1D_CACHE] = 8,                \
    [EVENT_INST_RETIRED] = 12, [EVENT_EXC_TAKEN] = 16,                  \
    [EVENT_EXC_RETURN] = 17, [EVENT_BR_MIS_PRED] = 19,                  \
    [EVENT_BR_PRED] = 21, [EVENT_MEM_ACCESS] = 22,                      \
    [EVENT_L1D_CACHE_WB] = 25, [EVENT_L2D_CACHE] = 26,                  \
    [EVENT_L2D_CACHE_REFILL] = 28, [EVENT_L2D_CACHE_WB] = 29,           \
}

#endif
