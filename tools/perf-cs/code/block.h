/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A block is a run of instructions in an image that executes as one: up to a
 * branch, or to where an exception cut it short. Each is decoded once and
 * shared by all threads. Blocks are numbered in the order that threads meet
 * them, so no output may depend on their numbers.
 *
 * A range is one execution of a block, in 32 bits: twice the block's number,
 * plus one if its last instruction was taken.
 */
#ifndef PERF_CS_BLOCK_H
#define PERF_CS_BLOCK_H

#include "code/image.h"

#define MAX_BLOCKS	BIT(23)
#define FIRST_BLOCK	1
#define A64_SIZE	4

/* What the last instruction does. */
enum block_kind {
	BLOCK_PLAIN,		/* nothing: it goes on to the next */
	BLOCK_CUT_OFF,		/* the image has no more code */
	BLOCK_JUMP,
	BLOCK_CALL,
	BLOCK_INDIRECT_JUMP,
	BLOCK_INDIRECT_CALL,
	BLOCK_RETURN,
	BLOCK_EXCEPTION_RETURN,
};

/* What a trace unit's settings change about blocks and their links. */
#define FLAVOUR_WAITS		1	/* WFI and WFE end a block */
#define FLAVOUR_RETURN_STACK	2	/* calls are never linked */

struct block {
	u64 start;
	struct image *image;
	u32 size, instructions;
	s32 displacement;	/* of a direct branch, from its last instruction */
	u8 kind, isa, last_size;
	bool conditional;
};

extern struct block *blocks;
/* For each range, the range that follows it, less its taken bit; 0 until it is linked. */
extern u32 *block_links;

static inline const struct block *range_block(u32 range)
{
	return &blocks[range / 2];
}

static inline bool range_taken(u32 range)
{
	return range & 1;
}

static inline bool range_branches(u32 range)
{
	return range_taken(range) && range_block(range)->kind >= BLOCK_JUMP;
}

static inline u64 block_end(const struct block *block)
{
	return block->start + block->size;
}

/* The address of the last instruction. */
static inline u64 block_last(const struct block *block)
{
	return block_end(block) - block->last_size;
}

/* Armv6 traces the two halves of a Thumb BL or BLX as two instructions; the second is the call. */
static inline bool block_is_second_half(const struct block *block)
{
	return block->kind == BLOCK_CALL && block->last_size == 2;
}

u32 instruction_size(const struct block *block, u64 address);

/* Whether an A64 instruction ends a block; if so, it fills in the branch's part of *block. */
bool a64_waypoint(u32 instruction, int flavour, struct block *block);
bool a64_accesses_memory(u32 instruction);
/* The Linux system call that the SVC before this address makes, or -1 if it is not plain. */
int a64_system_call(const struct image *image, u64 after_svc);

/* aarch32.c */
u32 isa_instruction_size(const struct image *image, enum isa isa, u64 address);
/* The IT instruction that governs the one at address, or else address itself. */
u64 thumb_it_before(const struct image *image, u64 address);
/* Ask this only of a block that ends in an indirect branch. */
bool aarch32_returns_from_exception(const struct block *block);
/* The Thumb-2 instruction that would go where this one of Armv6 goes, were it at this address. */
u32 thumb_half_as_whole(const struct image *image, u64 address);

/* disassemble.c */
char *disassemble(const struct block *block, u64 address);
/* Whether an instruction is a branch; if so, it fills in conditional and displacement. */
bool aarch32_branch(const struct image *image, enum isa isa, u64 address, struct block *block);

void blocks_init(void);
/* The numbers in use are below this. */
u32 block_count(void);
/* These return a block as its not-taken range. */
/* The A64 block at an address in a segment, or 0 if there is no whole instruction. */
u32 block_at(struct image *image, struct segment *segment, u64 address, int flavour);
/* The block that is exactly this; it is never linked. */
u32 block_exactly(const struct block *block);

#endif
