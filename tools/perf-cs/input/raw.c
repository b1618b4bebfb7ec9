// SPDX-License-Identifier: GPL-2.0-only
/* A sink's buffer as read from /dev, which holds trace and nothing about it. */
#include "decode/frames.h"

#define PROBE_SIZE	BIT(20)

/* An ETMv4.0 with 32-bit context IDs and 8-bit VMIDs, as in the Cortex-A53 and A57. */
static const u32 usual_registers[UNIT_REGISTERS] = {
	[REG_CONFIG] = 0x1,
	[REG_IDR0] = 0x28000ea1,
	[REG_IDR1] = 0x4100f403,
	[REG_IDR2] = 0x488,
};

/* Which trace IDs carry an ETMv4 sync near the start of the file. */
static bool find_sources(const u8 *bytes, size_t size, bool *found)
{
	struct deframer deframer = {};
	u8 *start[TRACE_IDS] = {};
	bool any = false;

	for (int id = 1; id <= LAST_TRACE_ID; id++) {
		start[id] = xmalloc(size + FRAME_SIZE);
		deframer.out[id] = start[id];
	}
	for (size_t at = 0; at + FRAME_SIZE <= size; at += FRAME_SIZE)
		at += deframe(&deframer, bytes + at, size - at);
	for (int id = 1; id <= LAST_TRACE_ID; id++) {
		found[id] = find_sync(start[id], deframer.out[id]);
		any |= found[id];
		free(start[id]);
	}
	return any;
}

static void add_unit(struct input *input, struct bus *bus, const struct unit *like, u8 id)
{
	struct unit *unit = input_add_unit(input, like ? like->protocol : PROTOCOL_ETM4,
					   like ? like->regs : usual_registers,
					   like ? like->cpu : -1);

	if (like)
		unit->core = like->core;
	unit->trace_id = id;
	bus->units[bus->framing == FRAMING_NONE ? 0 : id] = unit;
}

static void borrow_description(struct input *input, struct bus *bus, const struct input *described)
{
	vec_for_each(unit, &described->units)
		if (!bus->units[0] && (*unit)->trace_id)
			add_unit(input, bus, *unit, (*unit)->trace_id);
	input->global = described->global;
	input->threads = described->threads;
}

void read_raw(struct input *input, int fd, u64 size, const struct input *described)
{
	u8 *probe = xmalloc(PROBE_SIZE);
	size_t probed = read_at(fd, probe, PROBE_SIZE, 0);
	bool found[TRACE_IDS], framed = find_sources(probe, probed, found);
	bool bare = find_sync(probe, probe + probed);
	struct bus *bus = bus_new(bare && !framed ? FRAMING_NONE : FRAMING_MEMORY);

	free(probe);
	if (described) {
		borrow_description(input, bus, described);
	} else if (!framed && !bare) {
		die("%s is not perf.data or a snapshot, and its first %s hold no ETMv4 sync; %s",
		    input->path, in_bytes(probed),
		    "if it is a trace buffer, describe its sources with --registers");
	} else {
		warn("%s is a bare trace buffer, so it is read as ETMv4 with no return stack; %s",
		     input->path, "--registers gives the real settings");
		for (int id = 1; id <= (framed ? LAST_TRACE_ID : 1); id++)
			add_unit(input, bus, NULL, id);
	}
	if (!described)
		input_place_binaries(input);
	input->unmapped = image_absent("[unknown]",
				       "a bare buffer holds no code; name it with --binary FILE[@BIAS], or use 'perf-cs capture'");
	*vec_add(&input->pieces) = (struct piece){ 0, size, .bus = bus, .fd = fd, .tid = NO_TID,
						   .whole_sink = true };
}
