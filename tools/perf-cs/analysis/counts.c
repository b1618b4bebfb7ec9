// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/counts.h"

static u64 *range_counts;

static void take_ranges(struct sink *sink, const struct cursor *cursor, const u32 *ranges,
			size_t count)
{
	u64 *counts = range_counts;

	for (size_t i = 0; i < count; i++)
		counts[ranges[i]]++;
}

static void take_event(struct sink *sink, const struct cursor *cursor, const struct event *event)
{
}

struct sink *counts_start(void)
{
	static struct sink sink = { take_ranges, take_event };

	range_counts = sparse_alloc(2 * MAX_BLOCKS * sizeof(*range_counts));
	return &sink;
}

u64 range_count(u32 range)
{
	return range_counts[range];
}

/* Steps and branches both start with their address. */
static int compare_addresses(const void *a, const void *b)
{
	return COMPARE(*(const u64 *)a, *(const u64 *)b);
}

/* Until now each step holds a change in the count. */
static void accumulate_steps(struct image_counts *counts)
{
	size_t kept = 0;
	u64 count = 0;

	vec_sort(&counts->steps, compare_addresses);
	vec_for_each(step, &counts->steps) {
		count += step->count;
		kept -= kept && counts->steps.at[kept - 1].address == step->address;
		counts->steps.at[kept++] = (struct step){ step->address, count };
	}
	counts->steps.count = kept;
}

static void merge_branches(struct image_counts *counts)
{
	size_t kept = 0;

	vec_sort(&counts->branches, compare_addresses);
	vec_for_each(branch, &counts->branches) {
		if (kept && counts->branches.at[kept - 1].address == branch->address)
			counts->branches.at[kept - 1].taken += branch->taken;
		else
			counts->branches.at[kept++] = *branch;
	}
	counts->branches.count = kept;
}

bool counts_of_image(const struct image *image, struct image_counts *counts)
{
	*counts = (struct image_counts){};
	for (u32 range = 2 * FIRST_BLOCK; image->loaded && range < 2 * block_count(); range += 2) {
		const struct block *block = range_block(range);
		u64 taken = range_counts[range + 1], count = range_counts[range] + taken;

		if (block->image != image || !count)
			continue;
		*vec_add(&counts->steps) = (struct step){ block->start, count };
		*vec_add(&counts->steps) = (struct step){ block_end(block), -count };
		if (block->kind >= BLOCK_JUMP)
			*vec_add(&counts->branches) = (struct branch){
				block_last(block), taken,
				block->kind == BLOCK_JUMP && block->displacement ?
					block_last(block) + block->displacement : 0,
				block->conditional,
			};
	}
	accumulate_steps(counts);
	merge_branches(counts);
	return counts->steps.count;
}

void counts_free(struct image_counts *counts)
{
	free(counts->steps.at);
	free(counts->branches.at);
}

u64 times_run(const struct image_counts *counts, u64 start, u64 end)
{
	size_t rank = vec_rank(&counts->steps, address, start);
	u64 most = rank ? counts->steps.at[rank - 1].count : 0;

	for (; rank < counts->steps.count && counts->steps.at[rank].address < end; rank++)
		most = MAX(most, counts->steps.at[rank].count);
	return most;
}

u64 times_taken(const struct image_counts *counts, u64 address)
{
	size_t rank = vec_rank(&counts->branches, address, address);

	return rank && counts->branches.at[rank - 1].address == address ?
	       counts->branches.at[rank - 1].taken : 0;
}
