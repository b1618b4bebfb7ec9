// SPDX-License-Identifier: GPL-2.0-only
#include <opencsd/etmv3/trc_pkt_types_etmv3.h>

#include "decode/etm3.h"

#define ETMIDR_WHOLE_THUMB	BIT(18)
#define VECTORS			8

enum {
	RESET = 8, UNDEFINED, SVC, PREFETCH_ABORT, DATA_ABORT, GENERIC, IRQ, FIQ,
	DEBUG_HALT = 1, SMC, HYP, ASYNC_ABORT,
};

void etm3_init(struct etm3 *etm, const struct unit *unit)
{
	*etm = (struct etm3){ .splits_calls = unit->protocol == PROTOCOL_ETM3 &&
					      !(unit->regs[REG_IDR0] & ETMIDR_WHOLE_THUMB) };
}

u32 etm3_exception_number(u32 number)
{
	switch (number) {
	case RESET:
		return EXCEPTION_RESET;
	case UNDEFINED:
		return EXCEPTION_TRAP;
	case SVC:
	case SMC:
	case HYP:
		return EXCEPTION_CALL;
	default:
		return number;
	}
}

/* The older form of the packet has other numbers, and leaves some to the vector's address. */
static u32 number_of(const ocsd_etmv3_pkt *packet)
{
	static const u8 vectors[VECTORS] = { RESET, UNDEFINED, SVC, PREFETCH_ABORT, DATA_ABORT,
					     GENERIC, IRQ, FIQ };

	switch (packet->exception.type) {
	case Excp_Reset:
		return vectors[packet->addr.val / 4 % VECTORS];
	case Excp_IRQ:
		return IRQ;
	case Excp_FIQ:
		return FIQ;
	case Excp_AsyncDAbort:
		return ASYNC_ABORT;
	case Excp_DebugHalt:
		return DEBUG_HALT;
	default:
		return packet->exception.number;
	}
}

void etm3_watch(struct etm3 *etm, void *bytes)
{
	ocsd_etmv3_pkt *packet = bytes;
	bool branch = packet->type == ETM3_PKT_BRANCH_ADDRESS;

	etm->in_thumb = packet->curr_isa == ocsd_isa_thumb2;
	etm->has_address = branch || packet->type == ETM3_PKT_I_SYNC ||
			   packet->type == ETM3_PKT_I_SYNC_CYCLE;
	etm->at_sync = packet->type == ETM3_PKT_A_SYNC;
	etm->address = packet->addr.val;
	etm->has_exception = branch && packet->exception.bits.present &&
			     packet->exception.type != Excp_NoException;
	etm->cancels = branch && packet->exception.bits.present && packet->exception.bits.cancel;
	/* OpenCSD 1.5 obeys this only for an instruction that had a packet to itself. */
	packet->exception.bits.cancel = false;
	if (etm->has_exception)
		etm->exception = packet->exception.bits.cm_type ?
				 packet->exception.number : etm3_exception_number(number_of(packet));
}

void etm3_take_range(struct etm3 *etm, u32 range, u64 bias)
{
	const struct block *block = range_block(range);

	etm->last = block->start + bias;
	etm->may_cancel = true;
	if (!range_branches(range))
		etm->next = block_end(block) + bias;
	else if (block->kind < BLOCK_INDIRECT_JUMP)
		etm->next = (u32)(block_last(block) + bias + block->displacement);
	else
		etm->next = 0;
}

static u32 take_back(struct flow *flow)
{
	flow->ranges.count--;
	for (size_t i = flow->events.count; i && flow->events.at[i - 1].position > flow->ranges.count; i--)
		flow->events.at[i - 1].position--;
	return flow->ranges.at[flow->ranges.count];
}

void etm3_settle(struct etm3 *etm, struct locator *locator, struct flow *flow)
{
	if (etm->cancels && etm->may_cancel && flow->ranges.count) {
		take_back(flow);
		etm->next = etm->last;
	}
	if (etm->has_exception && locator->has_context)
		locator_exception(locator, etm->exception, etm->next, flow);
	if (etm->has_address)
		etm->next = etm->address;
	if (etm->has_address || etm->at_sync)
		etm->may_cancel = false;
	etm->at_sync = false;
	etm->has_address = false;
	etm->has_exception = false;
	etm->cancels = false;
}

void etm3_begin(struct etm3 *etm, struct flow *flow)
{
	if (etm->held)
		vec_push(&flow->ranges, etm->held);
	etm->held = 0;
}

void etm3_end(struct etm3 *etm, struct locator *locator, struct flow *flow)
{
	etm3_settle(etm, locator, flow);
	etm->may_cancel &= flow->ranges.count &&
			   (!flow->events.count ||
			    flow->events.at[flow->events.count - 1].position < flow->ranges.count);
	if (etm->may_cancel)
		etm->held = take_back(flow);
}

bool etm3_starts_with_sync(const u8 *bytes, size_t size)
{
	return size >= ETM3_SYNC_SIZE && !memcmp(bytes, "\0\0\0\0\0\x80", ETM3_SYNC_SIZE);
}
