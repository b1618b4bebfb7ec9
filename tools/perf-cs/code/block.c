// SPDX-License-Identifier: GPL-2.0-only
/* The table of blocks. Finding one seldom takes a lock; making one does. */
#include <pthread.h>
#include <uthash.h>

#include "code/block.h"

/* No compiler writes so long a run; an image of padding could. */
#define MAX_BLOCK_SIZE	BIT(24)
/* The code that runs is scattered, and a flat index would cost a page fault for each function. */
#define LEAF_SLOTS	64
#define RECENT_SLOTS	2048
/* All of a block but the padding at its end. */
#define KEY_SIZE	(offsetof(struct block, conditional) + sizeof(bool))

struct exact_block {
	u32 range;
	UT_hash_handle hh;
};

struct block *blocks;
u32 *block_links;

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static struct exact_block *exact_blocks;
static u32 next_block = FIRST_BLOCK;

void blocks_init(void)
{
	if (blocks)
		return;
	blocks = sparse_alloc(MAX_BLOCKS * sizeof(*blocks));
	block_links = sparse_alloc(2 * MAX_BLOCKS * sizeof(*block_links));
}

u32 block_count(void)
{
	return __atomic_load_n(&next_block, __ATOMIC_ACQUIRE);
}

static u32 add_block(const struct block *block)
{
	if (next_block == MAX_BLOCKS)
		die("the trace runs through more than %s blocks of code: record less at a time",
		    grouped(MAX_BLOCKS));
	if (!block->image->ran)
		block->image->ran = true;
	memcpy(&blocks[next_block], block, sizeof(*block));
	return 2 * __atomic_fetch_add(&next_block, 1, __ATOMIC_RELEASE);
}

static struct block decode_block(struct image *image, u64 address, int flavour)
{
	struct block block = { address, image, .kind = BLOCK_CUT_OFF, .last_size = A64_SIZE };
	const u8 *code;

	while (block.size < MAX_BLOCK_SIZE &&
	       (code = image_bytes(image, block_end(&block), A64_SIZE))) {
		block.size += A64_SIZE;
		block.instructions++;
		if (a64_waypoint(le32(code), flavour, &block))
			break;
	}
	return block;
}

static u32 make_block(struct image *image, struct segment *segment, u64 address, int flavour)
{
	u64 slot = (address - segment->start) / A64_SIZE;
	struct block block = decode_block(image, address, flavour);
	u32 **index, *leaf, range;

	if (!block.size)
		return 0;
	pthread_mutex_lock(&lock);
	index = segment->blocks[flavour] ?:
		sparse_alloc((segment->size / A64_SIZE / LEAF_SLOTS + 1) * sizeof(*index));
	leaf = index[slot / LEAF_SLOTS] ?: xcalloc(LEAF_SLOTS, sizeof(*leaf));
	range = leaf[slot % LEAF_SLOTS] ?: add_block(&block);
	__atomic_store_n(&leaf[slot % LEAF_SLOTS], range, __ATOMIC_RELEASE);
	__atomic_store_n(&index[slot / LEAF_SLOTS], leaf, __ATOMIC_RELEASE);
	__atomic_store_n(&segment->blocks[flavour], index, __ATOMIC_RELEASE);
	pthread_mutex_unlock(&lock);
	return range;
}

u32 block_at(struct image *image, struct segment *segment, u64 address, int flavour)
{
	u32 **index = __atomic_load_n(&segment->blocks[flavour], __ATOMIC_ACQUIRE);
	u64 slot = (address - segment->start) / A64_SIZE;
	u32 *leaf = index ? __atomic_load_n(&index[slot / LEAF_SLOTS], __ATOMIC_ACQUIRE) : NULL;
	u32 range = leaf ? __atomic_load_n(&leaf[slot % LEAF_SLOTS], __ATOMIC_ACQUIRE) : 0;

	return likely(range) ? range : make_block(image, segment, address, flavour);
}

u32 block_exactly(const struct block *block)
{
	static u32 recent[RECENT_SLOTS];
	u32 *slot = &recent[(block->start / 4 + block->size) % RECENT_SLOTS];
	u32 range = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
	struct exact_block *exact;

	if (range && !memcmp(range_block(range), block, KEY_SIZE))
		return range;
	pthread_mutex_lock(&lock);
	HASH_FIND(hh, exact_blocks, block, KEY_SIZE, exact);
	if (!exact) {
		exact = xmalloc(sizeof(*exact));
		exact->range = add_block(block);
		HASH_ADD_KEYPTR(hh, exact_blocks, range_block(exact->range), KEY_SIZE, exact);
	}
	pthread_mutex_unlock(&lock);
	__atomic_store_n(slot, exact->range, __ATOMIC_RELEASE);
	return exact->range;
}

u32 instruction_size(const struct block *block, u64 address)
{
	return address == block_last(block) ? block->last_size :
					      isa_instruction_size(block->image, block->isa, address);
}
