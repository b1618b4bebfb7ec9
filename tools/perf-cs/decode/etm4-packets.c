// SPDX-License-Identifier: GPL-2.0-only
/* The packets of ETMv4 (Arm IHI 0064) and ETE (Arm DDI 0487), in a trace with no speculation. */
#include "decode/etm4.h"
#include "decode/frames.h"

#define VERSION_ETE		0x50
#define MAX_FIELD_BYTES		10
#define TRACE_INFO_SECTIONS	5
#define EXCEPTION_TRANSACTION	0x18

u32 etm4_atoms[256];

static void define_atoms(u8 header, const char *oldest_first)
{
	size_t count = strlen(oldest_first);

	etm4_atoms[header] = BIT(count);
	for (size_t i = 0; i < count; i++)
		etm4_atoms[header] |= (oldest_first[i] == 'E') << i;
}

static __constructor void build_atom_table(void)
{
	/* Formats 1, 2 and 3 have their atoms in the header's low bits. */
	for (u32 atoms = 0; atoms < 8; atoms++) {
		etm4_atoms[0xf6 + atoms % 2] = 2 | atoms % 2;
		etm4_atoms[0xd8 + atoms % 4] = 4 | atoms % 4;
		etm4_atoms[0xf8 + atoms] = 8 | atoms;
	}
	define_atoms(0xdc, "NEEE");
	define_atoms(0xdd, "NNNN");
	define_atoms(0xde, "NENE");
	define_atoms(0xdf, "ENEN");
	define_atoms(0xd5, "NNNNN");
	define_atoms(0xd6, "NENEN");
	define_atoms(0xd7, "ENENE");
	define_atoms(0xf5, "NEEEE");
	/* Format 6 is a run of 3 to 23 taken, and then one of either kind. */
	for (int run = 3; run <= 23; run++) {
		etm4_atoms[0xc0 + run - 3] = BIT(run + 2) - 1;
		etm4_atoms[0xe0 + run - 3] = BIT(run + 1) | (BIT(run) - 1);
	}
}

void etm4_parser_init(struct etm4_parser *parser, const struct unit *unit)
{
	const u32 *regs = unit->regs;
	u8 vmid_size = bits(regs[REG_IDR2], 14, 10);

	*parser = (struct etm4_parser){
		.thread_flag = unit_names_thread_by_vmid(unit) ? CONTEXT_VMID :
			       unit_names_threads(unit) ? CONTEXT_ID : 0,
		.version = unit->protocol == PROTOCOL_ETE ?
			   VERSION_ETE | bits(regs[REG_DEVARCH], 19, 16) :
			   bits(regs[REG_IDR1], 11, 4),
		.id_size = bits(regs[REG_IDR2], 9, 5) == 4 ? 4 : 0,
		.vmid_size = vmid_size == 1 || vmid_size == 2 || vmid_size == 4 ? vmid_size : 0,
		.counts_commit = !(regs[REG_IDR0] & BIT(29)) || !(regs[REG_IDR0] & BIT(7)),
	};
}

/* Skips a field of seven bits a byte. */
static const u8 *skip_field(const u8 *p)
{
	for (int i = 1; i < MAX_FIELD_BYTES && (*p & 0x80); i++)
		p++;
	return p + 1;
}

static const u8 *parse_short_address(u64 last, const u8 *p, bool thumb, u64 *address)
{
	int shift = thumb ? 1 : 2, more = p[0] >> 7;
	u64 given = ((p[0] & 0x7f) | (more ? p[1] << 7 : 0)) << shift;

	*address = (last & ~0ULL << (shift + 7 + 8 * more)) | given | thumb;
	return p + 1 + more;
}

static const u8 *parse_long_address(u64 last, const u8 *p, bool thumb, bool wide, u64 *address)
{
	u64 low = thumb ? (p[0] & 0x7f) << 1 | p[1] << 8 | 1 :
			  (p[0] & 0x7f) << 2 | (p[1] & 0x7f) << 9;

	*address = (wide ? le64(p) & ~0xffffULL : (last & ~0xffffffffULL) | (le32(p) & ~0xffffU)) |
		   low;
	return p + (wide ? 8 : 4);
}

static const u8 *parse_context(const struct etm4_parser *parser, const u8 *p, struct packet *packet)
{
	packet->has_context = true;
	packet->context = *p++;
	if (!parser->vmid_size)
		packet->context &= ~CONTEXT_VMID;
	if (!parser->id_size)
		packet->context &= ~CONTEXT_ID;
	if (packet->context & CONTEXT_VMID) {
		packet->vmid = bits(le32(p), 8 * parser->vmid_size - 1, 0);
		p += parser->vmid_size;
	}
	if (packet->context & CONTEXT_ID) {
		packet->context_id = le32(p);
		p += parser->id_size;
	}
	return p;
}

/* Returns NULL for any other packet. */
static const u8 *parse_address(const struct etm4_parser *parser, const u8 *p, struct packet *packet)
{
	u64 last = parser->addresses[0], *address = &packet->value;
	u8 header = *p++;

	switch (header) {
	case 0x90 ... 0x92:
		*address = parser->addresses[header & 3];
		return p;
	case 0x95 ... 0x96:
		return parse_short_address(last, p, header == 0x96, address);
	case 0x9a ... 0x9b:
		return parse_long_address(last, p, header == 0x9b, false, address);
	case 0x9d ... 0x9e:
		return parse_long_address(last, p, header == 0x9e, true, address);
	case 0x82 ... 0x83:
	case 0x85 ... 0x86:
		p = parse_long_address(last, p, header == 0x83 || header == 0x86, header >= 0x85,
				       address);
		return parse_context(parser, p, packet);
	}
	return NULL;
}

static const u8 *parse_source_address(const struct etm4_parser *parser, const u8 *p,
				      struct packet *packet)
{
	u8 header = *p++;

	if (parser->version < VERSION_ETE || header == 0xb3)
		return p;
	packet->type = PACKET_SOURCE_ADDRESS;
	if (header >= 0xb6)
		return parse_long_address(parser->addresses[0], p, header & 1, header >= 0xb8,
					  &packet->value);
	if (header >= 0xb4)
		return parse_short_address(parser->addresses[0], p, header & 1, &packet->value);
	packet->value = parser->addresses[header & 3];
	return p;
}

static const u8 *parse_exception(const struct etm4_parser *parser, const u8 *p,
				 struct packet *packet)
{
	u8 info = *p++;
	const u8 *end;

	packet->exception = bits(info, 5, 1);
	packet->is_target = (info & 0x41) == 0x40;
	if (parser->version >= VERSION_ETE && packet->exception == EXCEPTION_TRANSACTION) {
		packet->type = PACKET_TRANSACTION_FAILED;
		return p + 1;
	}
	if (parser->version >= VERSION_ETE && packet->exception == EXCEPTION_RESET)
		return p + 1;
	if (info & 0x80)
		packet->exception |= bits(*p++, 4, 0) << 5;
	if (*p == 0x81)
		p = parse_context(parser, p + 1, packet);
	else if (*p == 0x80)
		p++;
	end = parse_address(parser, p, packet);
	if (end)
		packet->type = PACKET_EXCEPTION;
	return end ?: p + 1;
}

static const u8 *parse_timestamp(const u8 *p, struct packet *packet)
{
	bool counted = *p++ & 1;
	int shift = 0;

	packet->type = PACKET_TIMESTAMP;
	packet->value = 0;
	do {
		packet->value |= (u64)(*p & (shift < 56 ? 0x7f : 0xff)) << shift;
		shift += 7;
	} while ((*p++ & 0x80) && shift <= 56);
	packet->mask = shift > 56 ? UINT64_MAX : BIT(shift) - 1;
	return counted ? skip_field(p) : p;
}

static const u8 *parse_trace_info(const u8 *p, struct packet *packet)
{
	u8 present = *p;

	packet->type = PACKET_TRACE_INFO;
	p = skip_field(p);
	for (int i = 0; i < TRACE_INFO_SECTIONS; i++)
		if (present & BIT(i))
			p = skip_field(p);
	return p;
}

static const u8 *parse_extension(const u8 *p, struct packet *packet)
{
	size_t zeros = 1;

	while (zeros < ETM4_SYNC_SIZE - 1 && !p[zeros])
		zeros++;
	if (zeros == 1 && (p[1] == 0x03 || p[1] == 0x05))
		packet->type = PACKET_OVERFLOW;
	else if (zeros == ETM4_SYNC_SIZE - 1 && p[zeros] == 0x80)
		packet->type = PACKET_SYNC;
	return p + zeros + 1;
}

static const u8 *ignore_if(bool valid, const u8 *end, struct packet *packet)
{
	packet->type = valid ? PACKET_IGNORED : PACKET_BAD;
	return end;
}

const u8 *etm4_parse(const struct etm4_parser *parser, const u8 *p, struct packet *packet)
{
	bool ete = parser->version >= VERSION_ETE;
	const u8 *end;

	packet->has_context = false;
	packet->type = PACKET_ADDRESS;
	end = parse_address(parser, p, packet);
	if (likely(end))
		return end;
	packet->type = PACKET_BAD;
	switch (*p) {
	case 0x00:
		return parse_extension(p, packet);
	case 0x01:
		return parse_trace_info(p + 1, packet);
	case 0x02 ... 0x03:
		return parse_timestamp(p, packet);
	case 0x04:
		packet->type = PACKET_TRACE_ON;
		break;
	case 0x06:
		return parse_exception(parser, p + 1, packet);
	case 0x07:	/* exception return: the code shows it */
		return ignore_if(!ete, p + 1, packet);
	case 0x09:	/* instrumentation */
		return ignore_if(parser->version >= 0x53, p + 10, packet);
	case 0x0a ... 0x0b:	/* a transaction starts or commits */
		return ignore_if(ete, p + 1, packet);
	case 0x0c ... 0x0d:	/* cycle counts, in three formats */
		return ignore_if(true, p + 2, packet);
	case 0x0e ... 0x0f:
		end = parser->counts_commit ? skip_field(p + 1) : p + 1;
		return ignore_if(true, *p & 1 ? end : skip_field(end), packet);
	case 0x10 ... 0x1f:
	case 0x80:	/* the same context */
		return ignore_if(true, p + 1, packet);
	case 0x70:
		return ignore_if(parser->version >= 0x43, p + 1, packet);
	case 0x71 ... 0x7f:
		packet->type = PACKET_EVENT;
		packet->value = *p & 0xf;
		break;
	case 0x81:
		packet->type = PACKET_CONTEXT;
		return parse_context(parser, p + 1, packet);
	case 0x88:	/* timestamp marker */
		return ignore_if(parser->version >= 0x46, p + 1, packet);
	case 0xb0 ... 0xb9:
		return parse_source_address(parser, p, packet);
	}
	return p + 1;
}

static u8 *write_address(u8 *p, u64 address)
{
	bool thumb = address & 1;

	*p++ = thumb ? 0x9e : 0x9d;
	*p++ = thumb ? bits(address, 7, 1) : bits(address, 8, 2);
	*p++ = thumb ? bits(address, 15, 8) : bits(address, 15, 9);
	for (int shift = 16; shift < 64; shift += 8)
		*p++ = address >> shift;
	return p;
}

size_t etm4_write_state(const struct etm4 *etm, u8 *out)
{
	u8 *p = out + ETM4_SYNC_SIZE - 1;

	memset(out, 0, ETM4_SYNC_SIZE - 1);
	p = mempcpy(p, "\x80\x01\x00", 3);
	if (etm->has_time) {
		*p++ = 0x02;
		for (int shift = 0; shift < 56; shift += 7)
			*p++ = 0x80 | etm->time >> shift;
		*p++ = etm->time >> 56;
	}
	for (int i = ARRAY_SIZE(etm->parser.addresses) - 1; i >= 0; i--)
		p = write_address(p, etm->parser.addresses[i]);
	return p - out;
}
