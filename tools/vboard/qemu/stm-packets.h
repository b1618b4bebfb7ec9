/*
 * An encoder of the MIPI System Trace Protocol, version 2
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_STM_PACKETS_H
#define VBOARD_STM_PACKETS_H

typedef enum { STP_DATA, STP_FLAG, STP_TRIGGER } StpKind;

typedef struct StpPacket {
    StpKind kind;
    uint8_t master;
    uint16_t channel;
    bool marked, timed;
    unsigned size;              /* of data: 1, 2, 4 or 8 bytes */
    uint64_t data, time;
} StpPacket;

typedef struct Stp {
    GByteArray *bytes;          /* the user takes them from the front */
    size_t since_sync;
    bool half;                  /* @nibble waits for the rest of its byte */
    uint8_t nibble;

    /* What a decoder knows */
    bool has_master, has_time;
    uint8_t master;
    uint16_t channel;
    uint64_t time;
} Stp;

void stp_sync(Stp *s);
void stp_frequency(Stp *s, uint32_t hertz);
void stp_packet(Stp *s, const StpPacket *p);

/* Says that packets of @master were lost, or of several if it is negative. */
void stp_error(Stp *s, int master);

/* Completes the last byte. */
void stp_pad(Stp *s);

#endif
