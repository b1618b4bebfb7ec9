// SPDX-License-Identifier: GPL-2.0-only
/* Follows ETMv4 and ETE packets through A64 blocks. */
#include "decode/etm4.h"
#include "decode/frames.h"

#define MAX_ATOMS		24
#define IGNORE_HEADER		0x70
#define TRCCONFIGR_RS		BIT(12)
/* Loads and stores, conditional instructions, Q elements and data. */
#define TRCCONFIGR_UNUSUAL	0x36706
#define TRCIDR2_WFXMODE		BIT(31)

bool etm4_supports(const struct unit *unit)
{
	return (unit->protocol == PROTOCOL_ETM4 || unit->protocol == PROTOCOL_ETE) &&
	       unit->core.arch == ARCH_AA64 && !unit->regs[REG_IDR8] &&
	       !(unit->regs[REG_CONFIG] & TRCCONFIGR_UNUSUAL);
}

void etm4_init(struct etm4 *etm, const struct unit *unit, const struct input *input,
	       bool wants_bias)
{
	*etm = (struct etm4){ .locator = { input, unit, .wants_bias = wants_bias } };
	etm4_parser_init(&etm->parser, unit);
	if ((unit->regs[REG_IDR2] & TRCIDR2_WFXMODE) && etm->parser.version >= 0x43)
		etm->flavour |= FLAVOUR_WAITS;
	if (unit->regs[REG_CONFIG] & TRCCONFIGR_RS)
		etm->flavour |= FLAVOUR_RETURN_STACK;
}

static void lose_place(struct etm4 *etm)
{
	etm->place = PLACE_LOST;
	etm->range = 0;
}

void etm4_reset(struct etm4 *etm)
{
	etm->sync = SEEKING_SYNC;
	etm->told_gap = true;
	etm->has_context = false;
	lose_place(etm);
}

static void lose_sync(struct etm4 *etm, enum gap_cause cause, struct flow *flow)
{
	if (!etm->told_gap)
		flow_add(flow, EVENT_GAP)->number = cause;
	etm4_reset(etm);
}

static u64 current_address(const struct etm4 *etm)
{
	return etm->range ? range_block(etm->range)->start + etm->locator.view.bias : etm->address;
}

static void mismatch(struct etm4 *etm, u64 address, struct flow *flow)
{
	struct event *event = flow_add(flow, EVENT_MISMATCH);

	event->image = etm->locator.view.image;
	event->address = address - etm->locator.view.bias;
}

static inline void go_to(struct etm4 *etm, u64 address, struct flow *flow)
{
	const struct view *view;

	etm->place = PLACE_KNOWN;
	etm->address = address;
	etm->range = 0;
	if (unlikely(!etm->has_context))
		return;
	view = locator_find(&etm->locator, address);
	if (unlikely(!view->segment || (address - view->bias) % A64_SIZE))
		return;
	etm->range = block_at(view->image, view->segment, address - view->bias, etm->flavour);
	locator_tell_bias(&etm->locator, flow);
}

/* Moves on from a range that has no link yet, and links it if it always leads to one place. */
static inline void leave_block(struct etm4 *etm, u32 range, bool linkable, struct flow *flow)
{
	const struct block *block = range_block(range);
	const struct segment *segment = etm->locator.view.segment;
	u64 bias = etm->locator.view.bias, next = block_end(block) + bias;

	if (range_branches(range)) {
		if ((etm->flavour & FLAVOUR_RETURN_STACK) &&
		    (block->kind == BLOCK_CALL || block->kind == BLOCK_INDIRECT_CALL)) {
			etm->returns[++etm->return_top % RETURN_STACK] = next;
			etm->return_depth += etm->return_depth < RETURN_STACK;
			linkable = false;
		}
		if (block->kind >= BLOCK_INDIRECT_JUMP) {
			etm->place = PLACE_AWAITED;
			etm->address = next - A64_SIZE;
			etm->range = 0;
			return;
		}
		next += block->displacement - A64_SIZE;
	} else if (block->kind >= BLOCK_JUMP && !block->conditional &&
		   block->displacement != A64_SIZE) {
		mismatch(etm, next - A64_SIZE, flow);
		linkable = false;
	} else if (block->kind == BLOCK_CUT_OFF) {
		flow_no_code(flow, &etm->locator.view, next, 1);
		lose_place(etm);
		return;
	}
	go_to(etm, next, flow);
	if (linkable && etm->range && etm->locator.view.segment == segment &&
	    etm->locator.view.bias == bias)
		__atomic_store_n(&block_links[range], etm->range, __ATOMIC_RELEASE);
}

/* An indirect branch with no address after it went where the return stack says. */
static void settle(struct etm4 *etm, struct flow *flow)
{
	if (etm->place != PLACE_AWAITED)
		return;
	if (etm->return_depth) {
		etm->return_depth--;
		go_to(etm, etm->returns[etm->return_top-- % RETURN_STACK], flow);
	} else if (!etm->missed_calls || !(etm->flavour & FLAVOUR_RETURN_STACK)) {
		mismatch(etm, etm->address, flow);
		lose_place(etm);
	} else if (etm->missing) {
		etm->place = PLACE_KNOWN;
		etm->locator.view = (struct view){ .image = etm->missing };
	} else {
		flow_add(flow, EVENT_TRACE_ON);
		lose_place(etm);
	}
}

static void skip_atoms(struct etm4 *etm, u32 atoms, struct flow *flow)
{
	if (etm->place == PLACE_KNOWN && etm->has_context) {
		flow_no_code(flow, &etm->locator.view, etm->address, 31 - __builtin_clz(atoms));
		etm->missing = etm->locator.view.image;
	} else {
		lose_place(etm);
	}
	/* They may have been calls or returns. */
	etm->return_depth = 0;
	etm->missed_calls = true;
	etm->may_jump = true;
}

/* Follows a run of atom packets, and returns its end. Most of all decoding is this loop. */
static inline const u8 *follow_atoms(struct etm4 *etm, const u8 *p, struct flow *flow)
{
	u32 *first = flow->ranges.at, *out = first + flow->ranges.count;
	const u32 *links = block_links;
	u32 atoms = etm4_atoms[*p++], next = etm->range;

	etm->may_jump = false;
	for (;;) {
		u32 range;

		if (unlikely(!next)) {
			settle(etm, flow);
			next = etm->range;
			if (!next) {
				skip_atoms(etm, atoms, flow);
				return p;
			}
		}
		do {
			range = next | (atoms & 1);
			*out++ = range;
			next = __atomic_load_n(&links[range], __ATOMIC_ACQUIRE);
			atoms >>= 1;
			/* Without a branch: how many atoms a packet has cannot be predicted. */
			u32 empty = -(atoms == 1), following = etm4_atoms[*p];

			atoms = (atoms & ~empty) | (following & empty);
			p += empty & (following != 0);
		} while (likely(next && atoms));
		flow->ranges.count = out - first;
		etm->range = next;
		if (!next) {
			leave_block(etm, range, true, flow);
			next = etm->range;
		}
		if (!atoms)
			return p;
	}
}

static void remember_address(struct etm4 *etm, u64 address)
{
	u64 *addresses = etm->parser.addresses;

	addresses[2] = addresses[1];
	addresses[1] = addresses[0];
	addresses[0] = address;
}

static u8 world_of(u8 context)
{
	static const u8 worlds[][4] = {
		{ OCSD_MEM_SPACE_EL1S, OCSD_MEM_SPACE_EL1S, OCSD_MEM_SPACE_EL2S, OCSD_MEM_SPACE_EL3 },
		{ OCSD_MEM_SPACE_EL1N, OCSD_MEM_SPACE_EL1N, OCSD_MEM_SPACE_EL2, OCSD_MEM_SPACE_EL3 },
		{ OCSD_MEM_SPACE_ROOT, OCSD_MEM_SPACE_ROOT, OCSD_MEM_SPACE_ROOT, OCSD_MEM_SPACE_ROOT },
		{ OCSD_MEM_SPACE_EL1R, OCSD_MEM_SPACE_EL1R, OCSD_MEM_SPACE_EL2R, OCSD_MEM_SPACE_ROOT },
	};

	return worlds[2 * !!(context & CONTEXT_NSE) + !!(context & CONTEXT_NS)]
		     [context & CONTEXT_LEVEL];
}

static void change_context(struct etm4 *etm, const struct packet *packet, struct flow *flow)
{
	bool had_context = etm->has_context;
	u64 address = current_address(etm);

	if (packet->context & etm->parser.thread_flag) {
		etm->locator.has_id = true;
		etm->locator.id = etm4_thread(&etm->parser, packet);
		etm->has_thread = true;
	}
	etm->has_context = true;
	if ((locator_set_context(&etm->locator, packet->context & CONTEXT_LEVEL,
				 world_of(packet->context), flow) || !had_context) &&
	    etm->place == PLACE_KNOWN)
		go_to(etm, address, flow);
}

static inline void arrive(struct etm4 *etm, const struct packet *packet, struct flow *flow)
{
	if (unlikely(etm->range && !etm->may_jump && packet->value != current_address(etm)))
		mismatch(etm, current_address(etm), flow);
	etm->may_jump = false;
	remember_address(etm, packet->value);
	if (unlikely(packet->has_context)) {
		lose_place(etm);
		change_context(etm, packet, flow);
	}
	go_to(etm, packet->value, flow);
}

/* Adds the instructions from start to end, in the current view, as one range. */
static u32 add_span(struct etm4 *etm, struct block *block, u64 start, u64 end, struct flow *flow)
{
	block->image = etm->locator.view.image;
	block->start = start - etm->locator.view.bias;
	block->size = end - start;
	block->instructions = block->size / A64_SIZE;
	block->last_size = A64_SIZE;
	flow->ranges.at[flow->ranges.count] = block_exactly(block) | 1;
	return flow->ranges.at[flow->ranges.count++];
}

static void take_exception(struct etm4 *etm, const struct packet *packet, struct flow *flow)
{
	u64 start, end = packet->value;

	if (packet->is_target)
		lose_place(etm);
	else
		settle(etm, flow);
	if (packet->has_context)
		change_context(etm, packet, flow);
	start = current_address(etm);
	if (etm->range && end != start) {
		if (end - start <= range_block(etm->range)->size)
			add_span(etm, &(struct block){}, start, end, flow);
		else if (!etm->may_jump)
			mismatch(etm, start, flow);
	}
	remember_address(etm, end);
	/* In this order, an exec is the last that its old program is seen to do. */
	go_to(etm, end, flow);
	if (etm->has_context)
		locator_exception(&etm->locator, packet->exception, end, flow);
	etm->may_jump = true;
}

/* The branch at this address was taken, and none since the current address. */
static void follow_source(struct etm4 *etm, u64 source, struct flow *flow)
{
	u64 start = etm->range ? current_address(etm) : source;
	struct block block = {};
	const struct view *view;
	const u8 *code;

	remember_address(etm, source);
	if (!etm->has_context)
		return;
	view = locator_find(&etm->locator, source);
	code = view->segment ? image_bytes(view->image, source - view->bias, A64_SIZE) : NULL;
	if (!code) {
		flow_no_code(flow, view, source, 1);
		lose_place(etm);
		return;
	}
	if (start > source || source - start > UINT16_MAX * A64_SIZE)
		start = source;
	a64_waypoint(le32(code), etm->flavour, &block);
	locator_tell_bias(&etm->locator, flow);
	leave_block(etm, add_span(etm, &block, start, source + A64_SIZE, flow), false, flow);
}

static void restart(struct etm4 *etm)
{
	memset(etm->parser.addresses, 0, sizeof(etm->parser.addresses));
	etm->sync = SYNCED;
	etm->told_gap = false;
	etm->has_time = false;
	etm->has_thread = !etm->parser.thread_flag;
	etm->missed_calls = false;
	etm->missing = NULL;
	etm->return_depth = 0;
	if (etm->place == PLACE_AWAITED)
		lose_place(etm);
}

static void follow_packet(struct etm4 *etm, const struct packet *packet, struct flow *flow)
{
	switch (packet->type) {
	case PACKET_TRACE_INFO:
		restart(etm);
		break;
	case PACKET_TRACE_ON:
		flow_add(flow, EVENT_TRACE_ON);
		etm->return_depth = 0;
		lose_place(etm);
		break;
	case PACKET_BAD:
	case PACKET_OVERFLOW:
		lose_sync(etm, packet->type == PACKET_BAD ? GAP_BAD_PACKET : GAP_OVERFLOW, flow);
		break;
	case PACKET_TIMESTAMP:
		etm->time = (etm->has_time ? etm->time & ~packet->mask : 0) | packet->value;
		etm->has_time = true;
		locator_stamp(&etm->locator, etm->time, flow);
		break;
	case PACKET_EVENT:
		flow_add(flow, EVENT_MARK)->number = packet->value;
		break;
	case PACKET_CONTEXT:
		change_context(etm, packet, flow);
		break;
	case PACKET_SOURCE_ADDRESS:
		follow_source(etm, packet->value, flow);
		break;
	case PACKET_EXCEPTION:
		take_exception(etm, packet, flow);
		break;
	case PACKET_TRANSACTION_FAILED:
		remember_address(etm, 0);
		etm->may_jump = true;
		break;
	default:
		break;
	}
}

/* Skips to a sync, or to the last bytes, which may be the start of one. */
static const u8 *seek_sync(struct etm4 *etm, const u8 *p, const u8 *end, struct flow *flow)
{
	const u8 *sync = find_sync(p, end), *stop = sync ?: end;

	while (!sync && stop > p && !stop[-1] && end - stop < ETM4_SYNC_SIZE - 1)
		stop--;
	while (p < stop && (!*p || *p == IGNORE_HEADER))
		p++;
	if (p < stop)
		lose_sync(etm, GAP_NO_SYNC, flow);
	if (sync)
		etm->sync = SEEKING_INFO;
	return stop;
}

static bool is_locked(const struct etm4 *etm)
{
	return etm->place == PLACE_KNOWN && !etm->may_jump && etm->has_context && etm->has_thread &&
	       !(etm->missed_calls && (etm->flavour & FLAVOUR_RETURN_STACK));
}

/* The bytes at end must be zeros, or at least no atom packet. */
enum etm4_stop etm4_run(struct etm4 *etm, const u8 **bytes, const u8 *end, struct flow *flow)
{
	enum etm4_stop stop = STOP_END;
	const u8 *p = *bytes, *next;
	struct packet packet;

	vec_reserve(&flow->ranges, flow->ranges.count + MAX_ATOMS * (end - p + 1));
	while (p < end && stop == STOP_END) {
		if (unlikely(etm->sync == SEEKING_SYNC)) {
			p = seek_sync(etm, p, end, flow);
			if (etm->sync == SEEKING_SYNC)
				break;
		}
		if (*p >= ETM4_ATOM_HEADERS) {
			p = follow_atoms(etm, p, flow);
			continue;
		}
		next = etm4_parse(&etm->parser, p, &packet);
		if (unlikely(next > end))
			break;
		if (unlikely(etm->sync != SYNCED && packet.type != PACKET_TRACE_INFO &&
			     packet.type != PACKET_EVENT)) {
			p = packet.type == PACKET_BAD ? p + 1 : next;
			continue;
		}
		if (unlikely(packet.has_context && !(packet.context & CONTEXT_A64) &&
			     packet.type != PACKET_BAD)) {
			stop = STOP_FOREIGN;
			break;
		}
		if (likely(packet.type == PACKET_ADDRESS))
			arrive(etm, &packet, flow);
		else
			follow_packet(etm, &packet, flow);
		/* A sync may begin inside what looked like a packet. */
		p = packet.type == PACKET_BAD ? p + 1 : next;
		if (unlikely(etm->until_locked) && is_locked(etm))
			stop = STOP_LOCKED;
	}
	*bytes = p;
	return stop;
}
