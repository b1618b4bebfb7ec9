// SPDX-License-Identifier: GPL-2.0-only
/* What OpenCSD does not tell of Arm and Thumb instructions, from the Architecture Reference Manual. */
#include "code/block.h"

#define T32_FIRST_WIDE		0xe800
#define T32_NOP			0x46c0
#define T32_BLX_LR		0x47f0
#define IT_REACH		14
#define MAX_WIDE_RUN		64

static u16 halfword(const struct image *image, u64 address)
{
	const u8 *code = image_bytes(image, address, 2);

	return code ? le16(code) : 0;
}

u32 isa_instruction_size(const struct image *image, enum isa isa, u64 address)
{
	return isa == ISA_T32 && halfword(image, address) < T32_FIRST_WIDE ? 2 : 4;
}

/* A halfword that cannot start a wide instruction ends one, so pairs are counted from there. */
static bool starts_instruction(const struct image *image, u64 address)
{
	u64 run = 0;

	while (run < MAX_WIDE_RUN && halfword(image, address - 2 * (run + 1)) >= T32_FIRST_WIDE)
		run++;
	return run % 2 == 0;
}

u64 thumb_it_before(const struct image *image, u64 address)
{
	for (u64 back = 2; back <= IT_REACH; back += 2) {
		u64 it = address - back, at = it + 2;
		u16 half = halfword(image, it);

		if (half >> 8 != 0xbf || !(half & 0xf) || !starts_instruction(image, it))
			continue;
		for (int left = 3 - __builtin_ctz(half); left && at < address; left--)
			at += isa_instruction_size(image, ISA_T32, at);
		return at == address ? it : address;
	}
	return address;
}

bool aarch32_returns_from_exception(const struct block *block)
{
	static const struct {
		u8 isa;
		u32 mask, value;
	} returns[] = {
		{ ISA_A32, 0x0c10f000, 0x0010f000 },	/* SUBS PC, MOVS PC and the like */
		{ ISA_A32, 0x0e508000, 0x08508000 },	/* LDM with the PC and ^ */
		{ ISA_A32, 0xfe50ffff, 0xf8100a00 },	/* RFE */
		{ ISA_T32, 0xffffff00, 0xf3de8f00 },	/* SUBS PC, LR */
		{ ISA_T32, 0xffd0ffff, 0xe810c000 },	/* RFEDB */
		{ ISA_T32, 0xffd0ffff, 0xe990c000 },	/* RFEIA */
	};
	const u8 *code = image_bytes(block->image, block_last(block), 4);

	for (size_t i = 0; code && i < ARRAY_SIZE(returns); i++) {
		u32 word = block->isa == ISA_A32 ? le32(code) : (u32)le16(code) << 16 | le16(code + 2);

		if (returns[i].isa == block->isa && (word & returns[i].mask) == returns[i].value)
			return true;
	}
	return false;
}

static bool is_first_half(u16 half)
{
	return half >> 11 == 0x1e;
}

u32 thumb_half_as_whole(const struct image *image, u64 address)
{
	u16 first = halfword(image, address - 2), half = halfword(image, address);
	bool exchanges = !(half & BIT(12));
	s32 offset;

	if (half < T32_FIRST_WIDE)
		return half;
	if (is_first_half(half))
		return T32_NOP;
	if (!is_first_half(first))
		return T32_BLX_LR;
	offset = (s32)((u32)first << 21) >> 9 | (half & 0x7ff) << 1;
	/* BLX counts from an aligned address. */
	offset -= !exchanges ? 2 : address % 4 ? 0 : 4;
	/* Thumb-2 has three more bits of offset: its sign, and two that are set if they equal it. */
	return 0xf000 | (offset < 0) << 10 | bits(offset, 21, 12) |
	       (0xc000 | (bits(offset, 23, 23) == (offset < 0)) << 13 | !exchanges << 12 |
		(bits(offset, 22, 22) == (offset < 0)) << 11 | bits(offset, 11, 1)) << 16;
}
