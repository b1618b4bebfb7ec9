// SPDX-License-Identifier: GPL-2.0-only
/* The A64 instructions that trace reports on, from the Arm Architecture Reference Manual. */
#include "code/block.h"

#define SYSTEM_CALL_LOOKBACK	16
#define MOVZ_X8_MASK		0x7fe0001f
#define MOVZ_X8			0x52800008

static const struct waypoint {
	u32 mask, value;
	u8 kind;
	u8 offset_high, offset_low;	/* the bits of a direct branch's offset */
	bool conditional;
	u8 flavour;
} waypoints[] = {
	{ 0xfc000000, 0x14000000, BLOCK_JUMP, 25, 0 },		/* B */
	{ 0xfc000000, 0x94000000, BLOCK_CALL, 25, 0 },		/* BL */
	{ 0xff000000, 0x54000000, BLOCK_JUMP, 23, 5, true },	/* B.cond, BC.cond */
	{ 0x7e000000, 0x34000000, BLOCK_JUMP, 23, 5, true },	/* CBZ, CBNZ */
	{ 0x7e000000, 0x36000000, BLOCK_JUMP, 18, 5, true },	/* TBZ, TBNZ */
	{ 0x7e000000, 0x74000000, BLOCK_JUMP, 13, 5, true },	/* CB<cc>, CBB<cc>, CBH<cc> */
	{ 0xfffffc1f, 0xd61f0000, BLOCK_INDIRECT_JUMP },	/* BR */
	{ 0xfffff81f, 0xd61f081f, BLOCK_INDIRECT_JUMP },	/* BRAAZ, BRABZ */
	{ 0xfffff800, 0xd71f0800, BLOCK_INDIRECT_JUMP },	/* BRAA, BRAB */
	{ 0xfffffc1f, 0xd63f0000, BLOCK_INDIRECT_CALL },	/* BLR */
	{ 0xfffff81f, 0xd63f081f, BLOCK_INDIRECT_CALL },	/* BLRAAZ, BLRABZ */
	{ 0xfffff800, 0xd73f0800, BLOCK_INDIRECT_CALL },	/* BLRAA, BLRAB */
	{ 0xfffffc1f, 0xd65f0000, BLOCK_RETURN },		/* RET */
	{ 0xfffffbe0, 0xd65f0be0, BLOCK_RETURN },		/* RETAA, RETAASPPCR and B forms */
	{ 0xffc0001f, 0x5500001f, BLOCK_RETURN },		/* RETAASPPC, RETABSPPC */
	{ 0xffffffff, 0xd69f03e0, BLOCK_EXCEPTION_RETURN },	/* ERET */
	{ 0xfffffbff, 0xd69f0bff, BLOCK_EXCEPTION_RETURN },	/* ERETAA, ERETAB */
	{ 0xfffff0ff, 0xd50330df, BLOCK_PLAIN },		/* ISB */
	{ 0xffffffe0, 0xd5233060, BLOCK_PLAIN },		/* TSTART */
	{ 0xffffffdf, 0xd503205f, BLOCK_PLAIN, .flavour = FLAVOUR_WAITS },	/* WFE, WFI */
	{ 0xffffffc0, 0xd5031000, BLOCK_PLAIN, .flavour = FLAVOUR_WAITS },	/* WFET, WFIT */
};

bool a64_waypoint(u32 instruction, int flavour, struct block *block)
{
	/* All of them are in the group of branches and system instructions. */
	if (bits(instruction, 28, 26) != 5)
		return false;
	for (const struct waypoint *w = waypoints; w < waypoints + ARRAY_SIZE(waypoints); w++) {
		if ((instruction & w->mask) != w->value || (w->flavour & ~flavour))
			continue;
		block->kind = w->kind;
		block->conditional = w->conditional;
		if (w->offset_high)
			block->displacement = A64_SIZE *
				((s32)(instruction << (31 - w->offset_high)) >>
				 (31 - w->offset_high + w->offset_low));
		return true;
	}
	return false;
}

bool a64_accesses_memory(u32 instruction)
{
	return (instruction & BIT(27)) && !(instruction & BIT(25));
}

int a64_system_call(const struct image *image, u64 after_svc)
{
	for (int back = 2; back <= SYSTEM_CALL_LOOKBACK; back++) {
		const u8 *code = image_bytes(image, after_svc - back * A64_SIZE, A64_SIZE);

		if (code && (le32(code) & MOVZ_X8_MASK) == MOVZ_X8)
			return bits(le32(code), 20, 5);
	}
	return -1;
}
