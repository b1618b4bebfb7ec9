// SPDX-License-Identifier: GPL-2.0-only
#include "util/index.h"

#define FIRST_SIZE 1024

static void grow(struct index *index)
{
	struct index old = *index;

	index->mask = old.slots ? 2 * old.mask + 1 : FIRST_SIZE - 1;
	index->slots = xcalloc(index->mask + 1UL, sizeof(*index->slots));
	for (size_t i = 0; old.slots && i <= old.mask; i++)
		if (old.slots[i].number)
			*index_slot(index, old.slots[i].key, old.slots[i].subkey) = old.slots[i];
	free(old.slots);
}

u32 index_add(struct index *index, u64 key, u32 subkey)
{
	if (index->count >= index->mask / 2)
		grow(index);
	*index_slot(index, key, subkey) = (struct index_slot){ key, subkey, ++index->count };
	return index->count;
}
