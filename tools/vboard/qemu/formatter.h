/*
 * The CoreSight trace formatter, which packs sources into 16-byte frames
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_FORMATTER_H
#define VBOARD_FORMATTER_H

#define FRAME_SIZE 16

typedef struct Formatter {
    uint8_t frame[FRAME_SIZE];
    unsigned used;
    uint8_t id;
    unsigned frames_since_id;
} Formatter;

void formatter_reset(Formatter *f);

/* Adds bytes of source @id, and appends each finished frame to @out. */
void formatter_add(Formatter *f, uint8_t id, const uint8_t *data, size_t len,
                   GByteArray *out);

/* Finishes a frame with the null source, starting one if need be. */
void formatter_pad(Formatter *f, GByteArray *out);

#endif
