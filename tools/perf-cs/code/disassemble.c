// SPDX-License-Identifier: GPL-2.0-only
/* Instructions through Capstone. Only the thread that delivers trace may call these. */
#include <capstone/capstone.h>

#include "code/block.h"

/* The result lasts until the next call. A Thumb instruction is read after the IT that governs it. */
static const cs_insn *decode(const struct image *image, enum isa isa, u64 address)
{
	static csh handles[ISA_T32 + 1];
	static cs_insn *decoded;
	static size_t count;
	u64 start = isa == ISA_T32 ? thumb_it_before(image, address) : address;
	u64 size = address + isa_instruction_size(image, isa, address) - start;
	const u8 *code = image_bytes(image, start, size);
	csh *handle = &handles[isa];

	if (!*handle &&
	    (cs_open(isa == ISA_A64 ? CS_ARCH_ARM64 : CS_ARCH_ARM,
		     isa == ISA_T32 ? CS_MODE_THUMB : CS_MODE_ARM, handle) ||
	     cs_option(*handle, CS_OPT_DETAIL, isa == ISA_A64 ? CS_OPT_OFF : CS_OPT_ON)))
		die("this build of Capstone does not know Arm code");
	if (count)
		cs_free(decoded, count);
	count = code ? cs_disasm(*handle, code, size, start, 0, &decoded) : 0;
	return count && decoded[count - 1].address == address ? &decoded[count - 1] : NULL;
}

char *disassemble(const struct block *block, u64 address)
{
	u32 size = instruction_size(block, address);
	bool second = block_is_second_half(block);
	bool first = !second && size < isa_instruction_size(block->image, block->isa, address);
	const cs_insn *decoded = decode(block->image, block->isa, second ? address - 2 : address);
	const u8 *code = image_bytes(block->image, address, size);

	if (!code)
		return xstrdup("?");
	if (!decoded)
		return xasprintf(".inst 0x%x", size == 2 ? le16(code) : le32(code));
	return concat(decoded->mnemonic, *decoded->op_str ? " " : "", decoded->op_str,
		      first ? " (first half)" : second ? " (second half)" : "", NULL);
}

static bool writes_pc(const cs_insn *decoded)
{
	const cs_detail *detail = decoded->detail;

	for (int i = 0; i < detail->arm.op_count; i++) {
		const cs_arm_op *operand = &detail->arm.operands[i];

		if (operand->type == ARM_OP_REG && operand->reg == ARM_REG_PC &&
		    (operand->access & CS_AC_WRITE))
			return true;
	}
	return decoded->id != ARM_INS_SVC && (memchr(detail->groups, CS_GRP_JUMP, detail->groups_count) ||
					      memchr(detail->groups, CS_GRP_CALL, detail->groups_count));
}

bool aarch32_branch(const struct image *image, enum isa isa, u64 address, struct block *block)
{
	const cs_insn *decoded = decode(image, isa, address);
	const cs_arm *arm;

	if (!decoded || !writes_pc(decoded))
		return false;
	arm = &decoded->detail->arm;
	block->conditional = (arm->cc != ARM_CC_AL && arm->cc != ARM_CC_INVALID) ||
			     decoded->id == ARM_INS_CBZ || decoded->id == ARM_INS_CBNZ;
	if (arm->op_count && arm->operands[arm->op_count - 1].type == ARM_OP_IMM &&
	    memchr(decoded->detail->groups, CS_GRP_BRANCH_RELATIVE, decoded->detail->groups_count))
		block->displacement = (u32)arm->operands[arm->op_count - 1].imm - (u32)address;
	return true;
}
