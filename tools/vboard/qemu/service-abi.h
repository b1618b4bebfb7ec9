/*
 * How programs in the guest reach the launcher: they write the address of a
 * request to a system register that only the virtual board has
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_SERVICE_ABI_H
#define VBOARD_SERVICE_ABI_H

#include <stdint.h>

#define SERVICE_WRITE_A64 "msr s3_3_c15_c0_0, %0"
#define SERVICE_WRITE_A32 "mcr p15, 3, %0, c15, c0, 0"
#define SERVICE_MAX_DATA 65536

enum {
    /* The data goes to the launcher, on the file descriptor of this number. */
    SERVICE_STDOUT = 4,
    SERVICE_STDERR,
    SERVICE_STATUS,
    SERVICE_STATS,

    SERVICE_READ_COUNTERS,      /* fills the data with JSON and a NUL */
    SERVICE_RESET_COUNTERS,
    SERVICE_MAP_MODULES,        /* the data is an array of ServiceModule */
    SERVICE_BARE_METAL_IDLE,    /* fills a word with 1 or 0 */
    SERVICE_RING_DOORBELL,      /* two words: a command and its argument */
    SERVICE_START_FIRMWARE,     /* the data is a ServiceFirmware */
    SERVICE_READ_FIRMWARE,      /* the same; fills in its last three members */
};

/* The data must be resident, and writable if it is to be filled. */
typedef struct ServiceRequest {
    uint64_t operation, data, size;
} ServiceRequest;

typedef struct ServiceModule {
    uint64_t start, size, counted;
} ServiceModule;

typedef struct ServiceFirmware {
    uint32_t core, argument, running, count, reports[8];
} ServiceFirmware;

#endif
