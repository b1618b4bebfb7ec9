/* SPDX-License-Identifier: GPL-2.0-only */
/* Address spaces over time: which image a run-time address meant, and when. */
#ifndef PERF_CS_SPACE_H
#define PERF_CS_SPACE_H

#include "code/image.h"

/* Worlds are OpenCSD's memory spaces: a bit for each security state and level. */
#define ALL_WORLDS	0xff
/* A 32-bit system call does not show its number, so each may be the one that loads. */
#define ANY_SYSTEM_CALL	(-2)
#define FOREVER		UINT64_MAX

struct mapping {
	u64 start, end;
	struct image *image;
	u64 offset;		/* in the file, of start; or the bias, if placed */
	bool placed;
	u8 worlds;
	u64 born, dies;		/* it dies at exec: nothing records an munmap */
	u32 tid;		/* that made it */
	u32 seen_calls, seen_loads;
	bool entered;		/* in a contested window */
};

struct space {
	DECLARE_VEC(struct mapping) mappings;	/* oldest first */
	/* How far the trace of contested windows has come. */
	u64 reached;
	u32 system_calls, loads;
	bool opened;
};

/*
 * The times between which a piece of trace was made. It is contested if an
 * address changed its meaning in that time. Such trace must be followed in
 * order by one thread, to see where the change falls.
 */
struct window {
	u64 start, end;
	bool contested;
	u64 followed_since;	/* all windows from then to this one are contested */
};

/* A run of addresses that has one meaning. Without a segment, it has no code. */
struct view {
	u64 start, size;
	u64 bias;		/* a run-time address less the image's */
	struct image *image;
	struct segment *segment;
};

/* Returns whether the mapping gives some address a new meaning. */
bool space_map(struct space *space, const struct mapping *mapping);
/* Maps all of an image, moved by bias. */
void space_place(struct space *space, struct image *image, u64 bias, u8 worlds);
void space_exec(struct space *space, u64 time);
void space_fork(struct space *child, const struct space *parent);
/*
 * In a contested window, *reached is the time that the trace has come to, and
 * moves on. Returns NULL if nothing is mapped there.
 */
const struct mapping *space_view(struct space *space, u64 address, u8 world,
				 const struct window *window, u64 *reached, struct view *view);
/* The first mapping that takes address from a live one, after one time and by another. */
const struct mapping *space_next_change(const struct space *space, u64 address, u64 after, u64 by);
/* Tells of a system call in a contested window; number may be -1. */
void space_system_call(struct space *space, int number, const struct window *window, u64 *reached);

#endif
