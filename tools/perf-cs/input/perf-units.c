// SPDX-License-Identifier: GPL-2.0-only
/* What perf.data says of the trace units: their registers, their clock and their event. */
#include <stddef.h>
#include <cstrace/events.h>

#include "input/perf.h"

#define AUXTRACE_CS_ETM		3
#define MAGIC_ETM3		0x3030303030303030ULL
#define MAGIC_ETM4		0x4040404040404040ULL
#define MAGIC_ETE		0x5050505050505050ULL
#define TS_SOURCE_VIRTUAL	1
#define MAX_UNITS		8192

/* Returns how many words a unit takes, or 0 if it is malformed. */
static size_t read_unit(struct input *input, const u8 *words, size_t left, u64 version)
{
	static const u8 etm3[] = { REG_CONFIG, REG_TRACE_ID, REG_CCER, REG_IDR0 };
	static const u8 etm4[] = { REG_CONFIG, REG_TRACE_ID, REG_IDR0, REG_IDR1, REG_IDR2,
				   REG_IDR8 };
	size_t head = version ? 3 : 2, count, last;
	u32 regs[UNIT_REGISTERS] = {};
	const u8 *values;
	struct unit *unit;
	bool old;

	if (left < head || input->units.count == MAX_UNITS)
		return 0;
	old = le64(words) == MAGIC_ETM3;
	values = words + 8 * head;
	count = version ? MIN(le64(words + 16), left) : old ? 4 : 7;
	last = old ? 4 : le64(words) == MAGIC_ETE ? 8 : 7;
	if (count > left - head || count < (old ? 4 : 7) ||
	    (!old && le64(words) != MAGIC_ETM4 && le64(words) != MAGIC_ETE))
		return 0;
	for (size_t i = 0; i < (old ? sizeof(etm3) : sizeof(etm4)); i++)
		regs[old ? etm3[i] : etm4[i]] = le64(values + 8 * i);
	if (last == 8 && count >= 8)
		regs[REG_DEVARCH] = le64(values + 8 * 7);
	unit = input_add_unit(input, old ? PROTOCOL_ETM3 : PROTOCOL_ETM4, regs,
			      le64(words + 8) & 0xffff);
	unit->system_time = !old && count > last && le64(values + 8 * last) == TS_SOURCE_VIRTUAL;
	return head + count;
}

bool info_record(struct perf_reader *reader, const struct record *record)
{
	const u8 *words = record->body + 8;
	size_t left = record->size / 8, used = 3;
	u64 version;

	if (left-- < 1 + used)
		return false;
	if (le32(record->body) != AUXTRACE_CS_ETM)
		die("%s holds hardware trace of another kind: perf-cs reads that of cs_etm",
		    reader->input->path);
	version = le64(words);
	reader->pmu_type = le32(words + 12);
	reader->snapshot_mode = le64(words + 16);
	for (u32 cpus = le32(words + 8); cpus && used; cpus--) {
		words += 8 * used;
		left -= used;
		used = read_unit(reader->input, words, left, version);
	}
	return used;
}

void time_conversion_record(struct time_conversion *conversion, const struct record *record)
{
	const u8 *body = record->body;
	bool long_form = record->size >= 42;

	if (long_form && !body[40])
		return;
	*conversion = (struct time_conversion){ le64(body) & 63, le64(body + 8), le64(body + 16),
						0, UINT64_MAX };
	if (long_form && body[41]) {
		conversion->cycles = le64(body + 24);
		conversion->mask = le64(body + 32);
	}
}

static void name_mark(struct mark *mark, const struct cs_mark *asked)
{
	const char *name = asked->raw ? NULL : cs_event_name(asked->number);

	if (name)
		snprintf(mark->name, sizeof(mark->name), "%s", name);
	else
		snprintf(mark->name, sizeof(mark->name), asked->raw ? "input_%u" : "event_0x%x",
			 asked->number);
	mark->period = asked->period;
	if (!strcmp(mark->name, "exc_taken"))
		mark->about = MARK_EXCEPTION;
	else if (starts_with(mark->name, "br_") || starts_with(mark->name, "pc_") ||
		 starts_with(mark->name, "exc_"))
		mark->about = MARK_FLOW;
}

void read_event_config(const struct perf_reader *reader)
{
	vec_for_each(event, &reader->configs) {
		struct cs_mark marks[CS_MAX_MARKS];
		unsigned int count = cs_attr_marks(event->config, event->config1, marks);

		if (event->type != reader->pmu_type)
			continue;
		reader->input->user_only = event->user_only;
		vec_for_each(unit, &reader->input->units)
			for (unsigned int i = 0; i < MIN(count, CS_MAX_MARKS); i++)
				name_mark(&(*unit)->marks[i], &marks[i]);
		return;
	}
}
