/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Numbers each pair of words, from 1 up. Analyses ask this once for each call
 * or branch in the trace, so a hit is inline and touches one cache line.
 */
#ifndef PERF_CS_INDEX_H
#define PERF_CS_INDEX_H

#include "util/util.h"

struct index_slot {
	u64 key;
	u32 subkey, number;
};

/* All zeros is an empty one. */
struct index {
	struct index_slot *slots;
	u32 mask, count;
};

static inline struct index_slot *index_slot(const struct index *index, u64 key, u32 subkey)
{
	u32 at = (key * 0x9e3779b97f4a7c15ULL + subkey * 0xc2b2ae3d27d4eb4fULL) >> 32;
	struct index_slot *slot;

	do
		slot = &index->slots[at++ & index->mask];
	while (unlikely(slot->number && (slot->key != key || slot->subkey != subkey)));
	return slot;
}

/* Returns 0 for a pair that has no number yet. */
static inline u32 index_find(const struct index *index, u64 key, u32 subkey)
{
	return likely(index->slots) ? index_slot(index, key, subkey)->number : 0;
}

u32 index_add(struct index *index, u64 key, u32 subkey);

#endif
