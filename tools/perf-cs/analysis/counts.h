/* SPDX-License-Identifier: GPL-2.0-only */
/* A sink that counts how often each range ran, and from that each instruction and branch. */
#ifndef PERF_CS_COUNTS_H
#define PERF_CS_COUNTS_H

#include "decode/decode.h"

/* From this address up to the next step's, each instruction ran so many times. */
struct step {
	u64 address, count;
};

struct branch {
	u64 address, taken;
	u64 target;		/* of a direct A64 jump, or 0 */
	bool conditional;
};

/* Both arrays are sorted by address. */
struct image_counts {
	DECLARE_VEC(struct step) steps;
	DECLARE_VEC(struct branch) branches;	/* all that ran */
};

struct sink *counts_start(void);
u64 range_count(u32 range);
/* Returns false, with nothing to free, if none of the image ran. */
bool counts_of_image(const struct image *image, struct image_counts *counts);
void counts_free(struct image_counts *counts);
/* The most times that any instruction from start up to end ran; at least one is asked. */
u64 times_run(const struct image_counts *counts, u64 start, u64 end);
u64 times_taken(const struct image_counts *counts, u64 address);

#endif
