// SPDX-License-Identifier: GPL-2.0-only
#include <opencsd/c_api/opencsd_c_api.h>

#include "decode/etm3.h"
#include "decode/guard.h"
#include "decode/messages.h"
#include "decode/opencsd.h"

/* After a fault, decoding goes on with the next slice. Each fault leaks a decoder. */
#define SLICE		256
#define MAX_FAULTS	1000
#define RECENT_BLOCKS	BIT(14)

struct opencsd {
	dcd_tree_handle_t tree;
	const struct unit *unit;
	struct locator *locator;
	struct flow *flow;
	struct joiner *joiner;	/* for an STM */
	struct etm3 etm3;
	u32 *recent;		/* blocks, by their addresses */
	/* OpenCSD tells of missing code once, and drops the atoms until it has code again. */
	struct view missing;
	u64 missing_at;
	u32 atoms;		/* of the last packet */
	u32 index, faults;
	bool started, told_gap;
};

/* OpenCSD asks for four bytes, and the last Thumb instruction of a file may have two. */
static bool fetch(const struct opencsd *decoder, const struct image *image, u64 address, u32 size,
		  u8 *out)
{
	const u8 *code = image_bytes(image, address, size);
	bool split = decoder->etm3.splits_calls && decoder->etm3.in_thumb;
	u32 word;

	if (code && !split) {
		memcpy(out, code, size);
		return true;
	}
	if (size != sizeof(word) || !image_bytes(image, address, 2) ||
	    (!split && (!elf_is_32_bit(image->elf) || isa_instruction_size(image, ISA_T32, address) != 2)))
		return false;
	word = htole32(thumb_half_as_whole(image, address));
	memcpy(out, &word, sizeof(word));
	return true;
}

static u32 read_code(const void *context, ocsd_vaddr_t address, ocsd_mem_space_acc_t world,
		     u32 size, u8 *out)
{
	const struct opencsd *decoder = context;
	struct locator *locator = decoder->locator;
	const struct view *view;
	bool found;

	guard_suspend(true);
	if (!locator->has_context || locator->world != world)
		locator_set_context(locator, locator->level, world, decoder->flow);
	view = locator_find(locator, address);
	found = view->segment && fetch(decoder, view->image, address - view->bias, size, out);
	guard_suspend(false);
	return found ? size : 0;
}

static u8 kind_of(const ocsd_generic_trace_elem *element)
{
	bool direct = element->last_i_type == OCSD_INSTR_BR;

	if (!direct && element->last_i_type != OCSD_INSTR_BR_INDIRECT)
		return BLOCK_PLAIN;
	switch (element->last_i_subtype) {
	case OCSD_S_INSTR_BR_LINK:
		return direct ? BLOCK_CALL : BLOCK_INDIRECT_CALL;
	case OCSD_S_INSTR_V8_RET:
	case OCSD_S_INSTR_V7_IMPLIED_RET:
		return BLOCK_RETURN;
	case OCSD_S_INSTR_V8_ERET:
		return BLOCK_EXCEPTION_RETURN;
	default:
		return direct ? BLOCK_JUMP : BLOCK_INDIRECT_JUMP;
	}
}

/* A jump may be to the next instruction. */
static bool cannot_fall_through(const struct block *block)
{
	return block->kind >= BLOCK_JUMP && !block->conditional &&
	       (block->kind != BLOCK_JUMP ||
		(block->isa != ISA_A64 && block->displacement != block->last_size));
}

static void describe_aarch32(struct block *block)
{
	u64 half = block_is_second_half(block) ? 2 : 0;

	if (block->kind < BLOCK_JUMP)
		return;
	if (!aarch32_branch(block->image, block->isa, block_last(block) - half, block))
		block->conditional |= block->isa == ISA_T32;
	block->displacement -= half;
	if (block->kind >= BLOCK_INDIRECT_JUMP && aarch32_returns_from_exception(block))
		block->kind = BLOCK_EXCEPTION_RETURN;
}

/* ETMv3 has a range for each instruction, so most must be found without a lock or Capstone. */
static u32 find_block(struct opencsd *decoder, struct block *block)
{
	u32 *recent = &decoder->recent[(block->start / 2 + block->size * 257ULL) % RECENT_BLOCKS];
	const struct block *known = range_block(*recent);

	if (known->start == block->start && known->image == block->image &&
	    known->size == block->size && known->isa == block->isa &&
	    (known->kind == BLOCK_PLAIN) == (block->kind == BLOCK_PLAIN))
		return *recent;
	if (block->isa != ISA_A64)
		describe_aarch32(block);
	*recent = block_exactly(block);
	return *recent;
}

static void add_range(struct opencsd *decoder, const ocsd_generic_trace_elem *element)
{
	const struct view *view = locator_find(decoder->locator, element->st_addr);
	struct block block = {
		.start = element->st_addr - view->bias,
		.image = view->image,
		.size = element->en_addr - element->st_addr,
		.instructions = element->num_instr_range,
		.kind = kind_of(element),
		.isa = element->isa == ocsd_isa_aarch64 ? ISA_A64 :
		       element->isa == ocsd_isa_thumb2 ? ISA_T32 : ISA_A32,
		.last_size = element->last_instr_sz,
		.conditional = element->last_instr_cond,
	};
	struct flow *flow = decoder->flow;
	u32 range;

	if (decoder->etm3.splits_calls && block.isa == ISA_T32) {
		block.size = 2;
		block.last_size = 2;
	}
	/* ETMv3 traces the condition of any instruction; only a branch's matters here. */
	block.conditional &= block.kind != BLOCK_PLAIN;
	locator_tell_bias(decoder->locator, flow);
	range = find_block(decoder, &block) | element->last_instr_exec;
	vec_push(&flow->ranges, range);
	block = *range_block(range);
	if (decoder->unit->protocol == PROTOCOL_ETM3)
		etm3_take_range(&decoder->etm3, range, view->bias);
	if (!element->last_instr_exec && cannot_fall_through(&block)) {
		struct event *event = flow_add(flow, EVENT_MISMATCH);

		event->image = block.image;
		event->address = block_last(&block);
	}
	decoder->told_gap = false;
	decoder->missing.image = NULL;
}

static void change_context(struct opencsd *decoder, const ocsd_pe_context *context)
{
	struct locator *locator = decoder->locator;
	bool by_vmid = unit_names_thread_by_vmid(decoder->unit);

	if (by_vmid ? context->vmid_valid : context->ctxt_id_valid) {
		locator->has_id = true;
		locator->id = by_vmid ? context->vmid : context->context_id;
		/* On Armv7, the low byte is the ASID. */
		if (decoder->unit->protocol < PROTOCOL_ETM4)
			locator->id >>= 8;
	}
	locator_set_context(locator, context->el_valid ? context->exception_level & 3 : 0,
			    locator->world ?: ALL_WORLDS, decoder->flow);
}

static void add_gap(struct opencsd *decoder, enum gap_cause cause)
{
	if (decoder->joiner)
		joiner_break(decoder->joiner);
	decoder->missing.image = NULL;
	if (!decoder->told_gap)
		flow_add(decoder->flow, EVENT_GAP)->number = cause;
	decoder->told_gap = true;
}

/* Those of ETMv3 are taken from its packets. */
static void add_exception(struct opencsd *decoder, const ocsd_generic_trace_elem *element)
{
	enum protocol protocol = decoder->unit->protocol;
	u32 number = element->exception_number;

	if (protocol != PROTOCOL_ETM3)
		locator_exception(decoder->locator,
				  protocol == PROTOCOL_PTM ? etm3_exception_number(number) : number,
				  element->excep_ret_addr ? element->en_addr : 0, decoder->flow);
}

static u32 atoms_in(enum protocol protocol, const void *packet)
{
	const ocsd_etmv3_pkt *etm3 = packet;
	const ocsd_ptm_pkt *ptm = packet;
	const ocsd_etmv4_i_pkt *etm4 = packet;

	if (protocol == PROTOCOL_ETM3)
		return etm3->type == ETM3_PKT_P_HDR ? etm3->atom.num : 0;
	if (protocol == PROTOCOL_PTM)
		return ptm->type == PTM_PKT_ATOM ? ptm->atom.num : 0;
	return etm4->type >= ETM4_PKT_I_ATOM_F6 && etm4->type <= ETM4_PKT_I_ATOM_F3 ? etm4->atom.num : 0;
}

/* Sees each packet before OpenCSD follows it. */
static void take_packet(const void *context, ocsd_datapath_op_t operation, ocsd_trc_index_t index,
			const void *packet, u32 size, const u8 *bytes)
{
	struct opencsd *decoder = (struct opencsd *)context;
	enum protocol protocol = decoder->unit->protocol;

	if (operation != OCSD_OP_DATA)
		packet = NULL;
	guard_suspend(true);
	if (decoder->missing.image && decoder->atoms)
		flow_no_code(decoder->flow, &decoder->missing, decoder->missing_at, decoder->atoms);
	decoder->atoms = packet ? atoms_in(protocol, packet) : 0;
	etm3_settle(&decoder->etm3, decoder->locator, decoder->flow);
	if (packet && protocol == PROTOCOL_ETM3)
		etm3_watch(&decoder->etm3, (void *)packet);
	/* The next range may be held back, and must not count as lost. */
	if (decoder->etm3.has_address)
		decoder->missing.image = NULL;
	guard_suspend(false);
}

static ocsd_datapath_resp_t take_element(const void *context, ocsd_trc_index_t index, u8 id,
					 const ocsd_generic_trace_elem *element)
{
	struct opencsd *decoder = (struct opencsd *)context;
	struct flow *flow = decoder->flow;

	guard_suspend(true);
	switch (element->elem_type) {
	case OCSD_GEN_TRC_ELEM_INSTR_RANGE:
		add_range(decoder, element);
		break;
	case OCSD_GEN_TRC_ELEM_PE_CONTEXT:
		change_context(decoder, &element->context);
		break;
	case OCSD_GEN_TRC_ELEM_NO_SYNC:
		if (element->unsync_eot_info > UNSYNC_RESET_DECODER)
			add_gap(decoder, element->unsync_eot_info <= UNSYNC_DISCARD ? GAP_OVERFLOW :
										      GAP_BAD_PACKET);
		break;
	case OCSD_GEN_TRC_ELEM_TRACE_ON:
		if (element->trace_on_reason == TRACE_ON_OVERFLOW)
			add_gap(decoder, GAP_OVERFLOW);
		flow_add(flow, EVENT_TRACE_ON);
		break;
	case OCSD_GEN_TRC_ELEM_I_RANGE_NOPATH:
	case OCSD_GEN_TRC_ELEM_ADDR_UNKNOWN:
		flow_add(flow, EVENT_TRACE_ON);
		break;
	case OCSD_GEN_TRC_ELEM_ADDR_NACC:
		decoder->missing = *locator_find(decoder->locator, element->st_addr);
		decoder->missing_at = element->st_addr;
		flow_no_code(flow, &decoder->missing, element->st_addr, 1);
		decoder->atoms -= !!decoder->atoms;
		decoder->etm3.next = 0;
		decoder->etm3.may_cancel = false;
		break;
	case OCSD_GEN_TRC_ELEM_EXCEPTION:
		add_exception(decoder, element);
		break;
	case OCSD_GEN_TRC_ELEM_EXCEPTION_RET:
		if (element->isa != ocsd_isa_aarch64)
			flow_add(flow, EVENT_EXCEPTION_RETURN);
		break;
	case OCSD_GEN_TRC_ELEM_TIMESTAMP:
		locator_stamp(decoder->locator, element->timestamp, flow);
		break;
	case OCSD_GEN_TRC_ELEM_EVENT:
		if (element->trace_event.ev_type == EVENT_NUMBERED)
			flow_add(flow, EVENT_MARK)->number = element->trace_event.ev_number;
		break;
	case OCSD_GEN_TRC_ELEM_SWTRACE:
		if (decoder->joiner)
			joiner_add(decoder->joiner, element, flow);
		decoder->told_gap = false;
		break;
	default:
		break;
	}
	guard_suspend(false);
	return OCSD_RESP_CONT;
}

static ocsd_err_t add_decoder(dcd_tree_handle_t tree, const struct unit *unit)
{
	const u32 *r = unit->regs;
	ocsd_arch_version_t arch = unit->core.arch;
	ocsd_core_profile_t profile = unit->core.profile;
	ocsd_etmv3_cfg etm3 = { r[REG_IDR0], r[REG_CONFIG], r[REG_CCER], 1, arch, profile };
	ocsd_ptm_cfg ptm = { r[REG_IDR0], r[REG_CONFIG], r[REG_CCER], 1, arch, profile };
	ocsd_etmv4_cfg etm4 = { r[REG_IDR0], r[REG_IDR1], r[REG_IDR2], r[REG_IDR8],
				.reg_configr = r[REG_CONFIG], 1, arch, profile };
	ocsd_ete_cfg ete = { r[REG_IDR0], r[REG_IDR1], r[REG_IDR2], r[REG_IDR8], r[REG_DEVARCH],
			     r[REG_CONFIG], 1, arch, profile };
	ocsd_stm_cfg stm = { r[REG_CONFIG], 0x10000, 0xff };
	const struct {
		const char *name;
		const void *config;
	} decoders[] = {
		[PROTOCOL_ETM3] = { OCSD_BUILTIN_DCD_ETMV3, &etm3 },
		[PROTOCOL_PTM] = { OCSD_BUILTIN_DCD_PTM, &ptm },
		[PROTOCOL_ETM4] = { OCSD_BUILTIN_DCD_ETMV4I, &etm4 },
		[PROTOCOL_ETE] = { OCSD_BUILTIN_DCD_ETE, &ete },
		[PROTOCOL_STM] = { OCSD_BUILTIN_DCD_STM, &stm },
	};
	u8 id;

	return ocsd_dt_create_decoder(tree, decoders[unit->protocol].name,
				      OCSD_CREATE_FLG_FULL_DECODER, decoders[unit->protocol].config,
				      &id);
}

static ocsd_err_t plant_tree(struct opencsd *decoder)
{
	dcd_tree_handle_t tree = ocsd_create_dcd_tree(OCSD_TRC_SRC_SINGLE, 0);
	ocsd_err_t error = tree ? add_decoder(tree, decoder->unit) : OCSD_ERR_MEM;

	decoder->tree = tree;
	error = error ?: ocsd_dt_set_gen_elem_outfn(tree, take_element, decoder);
	error = error ?: ocsd_dt_add_callback_mem_acc(tree, 0, UINT64_MAX, OCSD_MEM_SPACE_ANY,
						      read_code, decoder);
	etm3_init(&decoder->etm3, decoder->unit);
	/* Its C interface does not show the packets of ETE. */
	if (!error && decoder->unit->protocol <= PROTOCOL_ETM4)
		error = ocsd_dt_attach_packet_callback(tree, 0, OCSD_C_API_CB_PKT_MON, take_packet, decoder);
	/* Its cache would outlive a change of mappings. */
	return error ?: ocsd_dt_set_mem_acc_cacheing(tree, false, 0, 0);
}

struct opencsd *opencsd_new(const struct unit *unit, struct locator *locator)
{
	struct opencsd *decoder = xmalloc(sizeof(*decoder));
	ocsd_err_t error;
	char reason[256];

	*decoder = (struct opencsd){ .unit = unit, .locator = locator };
	decoder->recent = xcalloc(RECENT_BLOCKS, sizeof(*decoder->recent));
	if (unit->protocol == PROTOCOL_STM)
		decoder->joiner = joiner_new();
	error = plant_tree(decoder);
	if (!error)
		return decoder;
	ocsd_err_str(error, reason, sizeof(reason));
	warn("trace ID %#x is left out: OpenCSD refuses its settings: %s", unit->trace_id, reason);
	opencsd_free(decoder);
	return NULL;
}

struct request {
	const struct opencsd *decoder;
	ocsd_datapath_op_t operation;
	const u8 *bytes;
	u32 size, used;
	ocsd_datapath_resp_t answer;
};

static void send_request(void *argument)
{
	struct request *r = argument;

	r->answer = ocsd_dt_process_data(r->decoder->tree, r->operation, r->decoder->index, r->size,
					 r->bytes, &r->used);
}

/* Returns how many of the bytes are done with. */
static size_t operate(struct opencsd *decoder, ocsd_datapath_op_t operation, const u8 *bytes,
		      size_t size)
{
	struct request request = { decoder, operation, bytes, size };

	if (!decoder->tree)
		return size;
	if (!guarded(send_request, &request)) {
		add_gap(decoder, GAP_BAD_PACKET);
		if (++decoder->faults == MAX_FAULTS || plant_tree(decoder)) {
			warn("trace ID %#x is too damaged to decode further", decoder->unit->trace_id);
			decoder->tree = NULL;
		}
		return size;
	}
	if (size && (OCSD_DATA_RESP_IS_FATAL(request.answer) || !request.used)) {
		add_gap(decoder, GAP_BAD_PACKET);
		guarded(send_request, &(struct request){ decoder, OCSD_OP_RESET });
	}
	return MIN(MAX(request.used, 1), size);
}

void opencsd_feed(struct opencsd *decoder, const u8 *bytes, size_t size, struct flow *flow)
{
	decoder->flow = flow;
	etm3_begin(&decoder->etm3, flow);
	if (decoder->joiner)
		joiner_begin(decoder->joiner, flow);
	/* Each protocol's sync starts with one of these. */
	if (size && !decoder->started && *bytes != (decoder->unit->protocol == PROTOCOL_STM ? 0xff : 0))
		add_gap(decoder, GAP_NO_SYNC);
	decoder->started |= !!size;
	while (size) {
		size_t used = operate(decoder, OCSD_OP_DATA, bytes,
				      MIN(size, SLICE - decoder->index % SLICE));

		decoder->index += used;
		bytes += used;
		size -= used;
	}
	etm3_end(&decoder->etm3, decoder->locator, flow);
	if (decoder->joiner)
		joiner_end(decoder->joiner, flow);
}

void opencsd_finish(struct opencsd *decoder, struct flow *flow)
{
	decoder->flow = flow;
	etm3_begin(&decoder->etm3, flow);
	decoder->told_gap = true;
	if (decoder->joiner)
		joiner_begin(decoder->joiner, flow);
	operate(decoder, OCSD_OP_EOT, NULL, 0);
	if (decoder->joiner)
		joiner_break(decoder->joiner);
	operate(decoder, OCSD_OP_RESET, NULL, 0);
	etm3_init(&decoder->etm3, decoder->unit);
	decoder->told_gap = true;
}

void opencsd_free(struct opencsd *decoder)
{
	if (!decoder)
		return;
	if (decoder->tree)
		ocsd_destroy_dcd_tree(decoder->tree);
	joiner_free(decoder->joiner);
	free(decoder->recent);
	free(decoder);
}
