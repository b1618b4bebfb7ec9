// SPDX-License-Identifier: GPL-2.0-only
/*
 * Marking PMU events in the trace.
 *
 * An event packet is sent whether or not the instruction behind it is traced.
 * So the sequencer follows what the filters let through, and each mark is the
 * AND of an input and the state that means "inside". A comparator could not
 * serve for that: it is true only in a cycle that executes an instruction, and a
 * miss comes while the core waits.
 */
#include <asm/cputype.h>

#include "etm4.h"

/* The inputs below this come from the cross trigger. */
#define FIRST_PMU_INPUT	4
#define NO_EVENT	0xff
#define EXTENDED_EVENTS	0x4000
#define NAME_SIZE	24

/* The event on each wire from a PMU to its ETMv4. Some take several wires. */
static const u8 a53_wires[] = {
	0x01, 0x02, 0x03, 0x04, 0x05, 0x06, 0x07, 0x08, NO_EVENT, 0x09, 0x0a, 0x0b, 0x0c,
	0x0d, 0x0f, 0x10, 0x12, 0x13, 0x14, 0x15, 0x16, 0x17, 0x18, 0xd0, 0xd1, 0xd2,
};

static const u8 a57_wires[] = {
	0x00, 0x01, 0x02, 0x03, 0x04, 0x04, 0x05, 0x05, 0x08, 0x08, 0x08, 0x08,
	0x09, 0x0a, 0x0b, 0x10, 0x11, 0x12, 0x13, 0x13, 0x14, 0x15, 0x16, 0x16,
	0x17, 0x18, 0x19, 0x19, 0x1a, 0x1b, 0x1b, 0x1c, 0x1d, 0x1e, 0x40, 0x41,
	0x42, 0x43, 0x46, 0x47, 0x48, 0x4c, 0x4d, 0x50, 0x51, 0x52, 0x53, 0x56,
	0x57, 0x58, 0x60, 0x61, 0x62, 0x62, 0x63, 0x63, 0x64, 0x64, 0x65, 0x65,
	0x66, 0x67, 0x68, 0x69, 0x6a, 0x6a, 0x6c, 0x6d, 0x6e, 0x70, 0x70, 0x71,
	0x71, 0x72, 0x72, 0x73, 0x73, 0x74, 0x74, 0x75, 0x75, 0x76, 0x76, 0x77,
	0x77, 0x78, 0x79, 0x7a, 0x7c, 0x7d, 0x7e, 0x81, 0x82, 0x83, 0x84, 0x86,
	0x87, 0x88, 0x8a, 0x8b, 0x8c, 0x8d, 0x8e, 0x8f, 0x90, 0x91,
};

static const struct core {
	u32 model;
	const char *name;
	const u8 *wires;
	size_t nr_wires;
} cores[] = {
	{ MIDR_CORTEX_A53, "Cortex-A53", a53_wires, ARRAY_SIZE(a53_wires) },
	{ MIDR_CORTEX_A57, "Cortex-A57", a57_wires, ARRAY_SIZE(a57_wires) },
	{ MIDR_CORTEX_A72, "Cortex-A72", a57_wires, ARRAY_SIZE(a57_wires) },
};

static const char *describe(const struct cs_mark *mark, char name[NAME_SIZE])
{
	if (!mark->raw && cs_event_name(mark->number))
		return cs_event_name(mark->number);
	snprintf(name, NAME_SIZE, mark->raw ? "input %u" : "event %#x", mark->number);
	return name;
}

static const struct core *find_core(const struct etm4 *etm)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(cores); i++)
		if (cores[i].model == (etm->midr & MIDR_CPU_MODEL_MASK))
			return &cores[i];
	return NULL;
}

/* Returns how many inputs carry an event, and sets @input to the first. */
static unsigned int count_wires(const struct core *core, unsigned int number, unsigned int *input)
{
	unsigned int width = 0, i;

	for (i = 0; i < core->nr_wires && number != NO_EVENT; i++)
		if (core->wires[i] == number && !width++)
			*input = FIRST_PMU_INPUT + i;
	return width;
}

static int find_wire(const struct etm4 *etm, unsigned int number, const char *name)
{
	const struct core *core = find_core(etm);
	unsigned int width, input;

	if (!core)
		return cs_fail(&etm->cs, -EINVAL,
			       "the PMU inputs of its core (MIDR %#x) are unknown; give the input from the core's manual, as in event0=25,raw_inputs",
			       etm->midr);
	width = count_wires(core, number, &input);
	if (!width)
		return cs_fail(&etm->cs, -EINVAL,
			       "a %s does not export %s to its trace unit; pick one from pmu_events_available",
			       core->name, name);
	if (width > 1)
		return cs_fail(&etm->cs, -EINVAL,
			       "a %s signals %s as a count on inputs %u-%u, and a mark is one bit; pick one from pmu_events_available",
			       core->name, name, input, input + width - 1);
	return input;
}

/* PMCEID tells only of the common events. Any other may exist. */
static bool pmu_lacks(const struct etm4 *etm, unsigned int number)
{
	unsigned int low = number & ~EXTENDED_EVENTS;

	return etm->caps.pmu && low < 64 &&
	       !(etm->common_events[low / 32] & BIT_ULL(low % 32 + (number == low ? 0 : 32)));
}

bool etm4_can_mark(const struct etm4 *etm, unsigned int number)
{
	const struct core *core = find_core(etm);
	unsigned int input;

	if (etm->caps.ete)
		return number < 64 && !pmu_lacks(etm, number);
	return core && count_wires(core, number, &input) == 1;
}

/* Returns what an input selector has to hold. An ETE takes the event's own number. */
static int find_input(const struct etm4 *etm, const struct cs_mark *mark)
{
	char name[NAME_SIZE];

	if (etm->caps.ete) {
		if (!mark->raw && pmu_lacks(etm, mark->number))
			return cs_fail(&etm->cs, -EINVAL,
				       "its core does not have %s; pick one from pmu_events_available",
				       describe(mark, name));
		return mark->number;
	}
	if (!mark->raw)
		return find_wire(etm, mark->number, describe(mark, name));
	if (mark->number >= min_t(u16, etm->caps.inputs, U8_MAX + 1))
		return cs_fail(&etm->cs, -EINVAL, "it has no input %u; pick one below %u",
			       mark->number, etm->caps.inputs);
	return mark->number;
}

static int find_inputs(const struct etm4 *etm, const struct cs_mark *marks, unsigned int count,
		       int inputs[CS_MAX_MARKS])
{
	unsigned int room = etm->caps.states ? min(etm->caps.events, etm->caps.input_selectors) : 0;
	char name[NAME_SIZE];
	unsigned int i, j;

	if (count > room)
		return cs_fail(&etm->cs, -EINVAL, "it can mark %u PMU events; ask for no more", room);
	if (count && !etm->caps.ete && !etm->caps.pmu)
		return cs_fail(&etm->cs, -EINVAL, "its core has no PMUv3; trace without PMU events");
	for (i = 0; i < count; i++) {
		inputs[i] = find_input(etm, &marks[i]);
		if (inputs[i] < 0)
			return inputs[i];
		for (j = 0; j < i; j++)
			if (inputs[j] == inputs[i])
				return cs_fail(&etm->cs, -EINVAL, "%s is given twice; drop one",
					       describe(&marks[i], name));
	}
	return 0;
}

int etm4_check_marks(const struct etm4 *etm, const struct cs_mark *marks, unsigned int count)
{
	int inputs[CS_MAX_MARKS];

	return find_inputs(etm, marks, count, inputs);
}

/* Returns the event that is true for a traced instruction. Notes its selector of ranges. */
static u8 add_inside(struct etm4_builder *b)
{
	struct etm4_image *image = b->image;
	unsigned long included = FIELD_GET(VIIECTLR_INCLUDES, REG(image, TRCVIIECTLR));
	u32 excluded = FIELD_GET(VIIECTLR_EXCLUDES, REG(image, TRCVIIECTLR));
	u32 levels = FIELD_PREP(ACATR_LEVELS, FIELD_GET(VICTLR_LEVELS, REG(image, TRCVICTLR)));
	u8 view = FIELD_GET(VICTLR_EVENT, REG(image, TRCVICTLR)), event;
	unsigned int range;

	if (!included)
		included = BIT(etm4_add_whole_range(b));
	for_each_set_bit(range, &included, ETM4_MAX_COMPARATORS / 2) {
		REG(image, TRCACATR(2 * range)) |= levels;
		REG(image, TRCACATR(2 * range + 1)) |= levels;
	}

	if (!excluded && view == EVENT_ALWAYS) {
		b->program->inside_selector = etm4_add_selector(b, ANY_OF(GROUP_RANGES, included));
		return b->program->inside_selector;
	}
	/* Only the first of a pair may be inverted. */
	event = etm4_add_pair(b, excluded ? ANY_OF(GROUP_RANGES, excluded) | RSCTLR_INVERT :
					    REG(image, TRCRSCTLR(view)) & ~RSCTLR_PAIR_INVERT,
			      ANY_OF(GROUP_RANGES, included));
	b->program->inside_selector = PAIR_SECOND(event);
	return event;
}

/* Every instruction pushes the sequencer back, and a traced one forward, which wins. */
static void add_gate(struct etm4_builder *b)
{
	struct cs_program *program = b->program;
	struct etm4_image *image = b->image;
	u32 points = REG(image, TRCVISSCTLR);
	u8 any = etm4_add_selector(b, ANY_OF(GROUP_RANGES, BIT(etm4_add_whole_range(b))));

	REG(image, TRCSEQEVR(GATE_OUTSIDE)) = any << 8 | add_inside(b);
	program->start_selector =
		etm4_add_selector(b, ANY_OF(GROUP_ADDRESSES, FIELD_GET(VISSCTLR_STARTS, points)));
	program->stop_selector =
		etm4_add_selector(b, ANY_OF(GROUP_ADDRESSES, FIELD_GET(VISSCTLR_STOPS, points)));
	REG(image, TRCSEQEVR(GATE_STOPPED)) = program->start_selector;
	REG(image, TRCSEQRSTEVR) = program->stop_selector;
	REG(image, TRCSEQSTR) = REG(image, TRCVICTLR) & VICTLR_STARTED ? GATE_OUTSIDE : GATE_STOPPED;
}

/* Names the sysfs settings that use what marks need, or that the gate cannot follow. */
static const char *find_clash(const struct etm4_image *image)
{
	u8 view = FIELD_GET(VICTLR_EVENT, REG(image, TRCVICTLR));

	if (REG(image, TRCEVENTCTL0R))
		return "event";
	if (REG(image, TRCSEQEVR(0)) || REG(image, TRCSEQEVR(1)) || REG(image, TRCSEQEVR(2)) ||
	    REG(image, TRCSEQRSTEVR))
		return "the sequencer";
	if (REG(image, TRCVIPCSSCTLR))
		return "vinst_pe_cmp_start_stop";
	if (view & EVENT_PAIR || (view != EVENT_ALWAYS && REG(image, TRCVIIECTLR) & VIIECTLR_EXCLUDES))
		return "event_vinst";
	return NULL;
}

/* The image has its levels, its filters and its strobe by now. */
int etm4_add_marks(struct etm4_builder *b, const struct cs_mark *marks, unsigned int count)
{
	const struct etm4 *etm = b->etm;
	int inputs[CS_MAX_MARKS], ret;
	unsigned int i;

	ret = find_inputs(etm, marks, count, inputs);
	if (ret || !count)
		return ret;
	if (find_clash(b->image))
		return cs_fail(&etm->cs, -EBUSY,
			       "pmu_events cannot be combined with %s as set; write 1 to reset",
			       find_clash(b->image));
	b->program->marked = true;
	add_gate(b);

	for (i = 0; i < count; i++) {
		u8 event = etm4_add_pair(b, ANY_OF(GROUP_INPUTS, BIT(i)),
					 ANY_OF(GROUP_COUNTERS_AND_STATES, SELECT_STATE(GATE_INSIDE)));

		if (marks[i].period > 1)
			event = etm4_add_divider(b, event, marks[i].period - 1);
		if (etm->caps.ete)
			REG(b->image, TRCEXTINSELR(i)) = inputs[i];
		else
			REG(b->image, TRCEXTINSELR(0)) |= (u32)inputs[i] << 8 * i;
		REG(b->image, TRCEVENTCTL0R) |= (u32)event << 8 * i;
		REG(b->image, TRCEVENTCTL1R) |= BIT(i);
	}
	if (b->lacking)
		return cs_fail(&etm->cs, -EINVAL,
			       "it has too few %s for these PMU events; mark or thin fewer, or drop autofdo or a filter",
			       b->lacking);
	return 0;
}
