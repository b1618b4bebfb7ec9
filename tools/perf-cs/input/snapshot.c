// SPDX-License-Identifier: GPL-2.0-only
/*
 * Arm's trace snapshot: a directory of INI files, trace buffers and memory
 * dumps. "perf-cs capture" adds what other readers ignore: dumps that are ELF
 * files, kallsyms= and firmware= in a core's [device], and a section
 * [process] in snapshot.ini. Older captures have kallsyms= in each of the kernel's dumps.
 */
#include <ctype.h>

#include "input/ini.h"
#include "input/input.h"

#define MAX_DEVICES	1024
#define DEFAULT_IDR1	0x4100f403
#define DEFAULT_DEVARCH	0x47705a13

struct dump {
	char *path;
	u64 address, offset;
};

struct snapshot {
	struct input *input;
	const char *directory;
	struct ini index, trace;
	DECLARE_VEC(struct ini) devices;
	DECLARE_VEC(struct dump) dumps;			/* those loaded: cores repeat them */
	struct image *memory[ALL_WORLDS + 1];	/* the plain dumps of each set of worlds */
	struct space *process;
};

static bool same(const char *a, const char *b)
{
	return a && !strcasecmp(a, b);
}

static bool begins(const char *text, const char *prefix)
{
	return !strncasecmp(text, prefix, strlen(prefix));
}

/* Whether a list with commas has this name. */
static bool listed(const char *list, const char *name)
{
	size_t length = strlen(name);

	for (; list; list = strchr(list, ',')) {
		list += strspn(list, ", \t");
		if (begins(list, name) && strchr(",", list[length + strspn(list + length, " \t")]))
			return true;
	}
	return false;
}

static const struct ini *find_device(const struct snapshot *snapshot, const char *name)
{
	vec_for_each(device, &snapshot->devices)
		if (same(ini_get(device, "device", "name"), name))
			return device;
	return NULL;
}

static u8 parse_worlds(const char *space)
{
	static const struct {
		const char *names;
		u8 worlds;
	} spaces[] = {
		{ "EL1S,SP", OCSD_MEM_SPACE_EL1S }, { "EL1N,P,NP", OCSD_MEM_SPACE_EL1N },
		{ "EL2,EL2N,H", OCSD_MEM_SPACE_EL2 }, { "EL3", OCSD_MEM_SPACE_EL3 },
		{ "EL2S", OCSD_MEM_SPACE_EL2S }, { "EL1R", OCSD_MEM_SPACE_EL1R },
		{ "EL2R", OCSD_MEM_SPACE_EL2R }, { "ROOT", OCSD_MEM_SPACE_ROOT },
		{ "S", OCSD_MEM_SPACE_S }, { "N", OCSD_MEM_SPACE_N }, { "R", OCSD_MEM_SPACE_R },
	};

	for (size_t i = 0; space && i < ARRAY_SIZE(spaces); i++)
		if (listed(spaces[i].names, space))
			return spaces[i].worlds;
	return ALL_WORLDS;
}

static bool is_new_dump(struct snapshot *snapshot, const struct dump *dump)
{
	vec_for_each(old, &snapshot->dumps)
		if (old->address == dump->address && old->offset == dump->offset &&
		    !strcmp(old->path, dump->path))
			return false;
	vec_push(&snapshot->dumps, *dump);
	return true;
}

static void add_dump(struct snapshot *snapshot, const struct ini *core, const char *section)
{
	struct dump dump = { snapshot_path(snapshot->directory, ini_need(core, section, "file")),
			     ini_number(core, section, "address", 0),
			     ini_number(core, section, "offset", 0) };
	const char *kallsyms = ini_get(core, begins(section, "dump_kernel") ? "device" : section,
				       "kallsyms");
	u8 worlds = parse_worlds(ini_get(core, section, "space"));
	u64 length = ini_number(core, section, "length", 0);
	struct mapping mapping = { dump.address, .worlds = worlds, .dies = FOREVER };
	struct space *space = &snapshot->input->global;
	size_t size = 0;
	u8 *bytes;
	Elf *elf;

	ini_need(core, section, "address");
	if (!is_new_dump(snapshot, &dump)) {
		free(dump.path);
		return;
	}
	elf = elf_open(dump.path);
	bytes = elf ? (u8 *)elf_rawfile(elf, &size) : map_file(dump.path, &size);
	if (!bytes) {
		warn("cannot read the memory dump %s: %m", dump.path);
		return;
	}
	size -= MIN(size, dump.offset);
	if (length > size)
		warn("%s is cut short: it has %zu of the %" PRIu64 " bytes that %s gives it",
		     dump.path, size, length, lbasename(core->path));
	length = length && length < size ? length : size;
	mapping.end = dump.address + length;
	if (elf) {
		mapping.image = image_new(IMAGE_MEMORY, dump.path);
		mapping.offset = dump.offset;
		image_use_elf(mapping.image, elf, dump.path);
		space = snapshot->process ?: space;
	} else if (length) {
		if (!snapshot->memory[worlds])
			snapshot->memory[worlds] = image_new(IMAGE_MEMORY,
							     kallsyms ? "[kernel]" : "[memory]");
		mapping.image = snapshot->memory[worlds];
		mapping.placed = true;
		image_add_segment(mapping.image, dump.address, length, 0, bytes + dump.offset);
		if (kallsyms)
			mapping.image->kallsyms = snapshot_path(snapshot->directory, kallsyms);
	}
	if (mapping.image)
		vec_push(&space->mappings, mapping);
}

static void add_dumps(struct snapshot *snapshot, const struct ini *core)
{
	const char *section = "";

	vec_for_each(entry, &core->entries) {
		if (begins(entry->section, "dump") && !same(section, entry->section))
			add_dump(snapshot, core, entry->section);
		section = entry->section;
	}
}

/* What a decoder needs of a core is its profile, and whether it is older than Armv8. */
static void describe_core(struct unit *unit, const char *type)
{
	const char *profile = strchr(type, '-');

	if (begins(type, "ARM-AA64"))
		profile = strchr(type + strlen("ARM-"), '-');
	if (profile && toupper((u8)profile[1]) == 'R')
		unit->core.profile = profile_CortexR;
	if (profile && toupper((u8)profile[1]) == 'M') {
		unit->core.profile = profile_CortexM;
		unit->core.arch = ARCH_V8;
	}
	if (begins(type, "ARMv7") ||
	    listed("Cortex-M0,Cortex-M0+,Cortex-M3,Cortex-M4,Cortex-M7,Cortex-R7,Cortex-R8", type))
		unit->core.arch = ARCH_V7;
}

/* Such a core's dumps only repeat its ELF file. */
static void add_firmware(const struct snapshot *snapshot, struct unit *unit, const struct ini *core)
{
	char *path = snapshot_path(snapshot->directory, ini_need(core, "device", "firmware"));

	unit->cpu = -1;
	unit->name = xstrdup(ini_need(core, "device", "name"));
	unit->firmware = xcalloc(1, sizeof(*unit->firmware));
	place_binary(unit->firmware, path);
	free(path);
}

static void attach_core(struct snapshot *snapshot, struct unit *unit, const char *source)
{
	vec_for_each(entry, &snapshot->trace.entries) {
		const char *number = entry->key + strlen(entry->key);
		const struct ini *core;

		if (!same(entry->section, "core_trace_sources") || !listed(entry->value, source))
			continue;
		core = find_device(snapshot, entry->key);
		if (!core)
			die("%s names the core %s, which no device file describes: add it to %s",
			    snapshot->trace.path, entry->key, snapshot->index.path);
		while (number > entry->key && isdigit((u8)number[-1]))
			number--;
		unit->cpu = *number ? (int)(strtoul(number, NULL, 10) & 0xffff) : -1;
		describe_core(unit, ini_get(core, "device", "type") ?: "");
		if (ini_get(core, "device", "firmware"))
			add_firmware(snapshot, unit, core);
		else
			add_dumps(snapshot, core);
	}
}

static struct unit *add_source(struct snapshot *snapshot, const char *name)
{
	static const struct {
		const char *prefix;
		enum protocol protocol;
	} types[] = {
		{ "ETM3", PROTOCOL_ETM3 }, { "ETM4", PROTOCOL_ETM4 }, { "ETE", PROTOCOL_ETE },
		{ "PTM", PROTOCOL_PTM }, { "PFT", PROTOCOL_PTM }, { "STM", PROTOCOL_STM },
	};
	const struct ini *device = find_device(snapshot, name);
	u32 regs[UNIT_REGISTERS] = { [REG_IDR1] = DEFAULT_IDR1 };
	const char *type = device ? ini_need(device, "device", "type") : "";
	struct unit *unit;
	size_t t = 0;

	while (t < ARRAY_SIZE(types) && !begins(type, types[t].prefix))
		t++;
	if (t == ARRAY_SIZE(types)) {
		warn("the source %s is left out: %s%s", name,
		     device ? "there is no decoder for " : "no device file describes it", type);
		return NULL;
	}
	if (types[t].protocol == PROTOCOL_ETE)
		regs[REG_DEVARCH] = DEFAULT_DEVARCH;
	for (int i = 0; i < UNIT_REGISTERS; i++) {
		const char *key = register_name(types[t].protocol, i);

		if (key && i != REG_IDR1 && i != REG_IDR8 && i != REG_DEVARCH)
			ini_need(device, "regs", key);
		if (key)
			regs[i] = ini_number(device, "regs", key, regs[i]);
	}
	unit = input_add_unit(snapshot->input, types[t].protocol, regs, -1);
	attach_core(snapshot, unit, name);
	return unit;
}

static enum framing parse_framing(const struct ini *trace, const char *section)
{
	const char *format = ini_get(trace, section, "format") ?: "coresight";

	if (same(format, "coresight"))
		return FRAMING_MEMORY;
	if (same(format, "dstream_coresight"))
		return FRAMING_DSTREAM;
	if (!same(format, "source_data"))
		die("%s: [%s] has format=%s: write coresight, dstream_coresight or source_data",
		    trace->path, section, format);
	return FRAMING_NONE;
}

static void add_buffer(struct snapshot *snapshot, const char *section, const char *name)
{
	const struct ini *trace = &snapshot->trace;
	char *path = snapshot_path(snapshot->directory, ini_need(trace, section, "file"));
	struct piece piece = { .bus = bus_new(parse_framing(trace, section)), .tid = NO_TID,
			       .whole_sink = true };

	if (!file_exists("%s", path))
		die("%s is missing: %s names it as the buffer %s", path, trace->path, name);
	piece.fd = input_open_file(snapshot->input, path, &piece.size);
	vec_push(&snapshot->input->pieces, piece);
	free(path);
	vec_for_each(entry, &trace->entries) {
		struct unit *unit, **slot;

		if (!same(entry->section, "source_buffers") || !listed(entry->value, name))
			continue;
		unit = add_source(snapshot, entry->key);
		if (!unit)
			continue;
		slot = &piece.bus->units[piece.bus->framing == FRAMING_NONE ? 0 : unit->trace_id];
		if (*slot && memcmp((*slot)->regs, unit->regs, sizeof(unit->regs)) != 0)
			die("%s: the buffer %s cannot tell %s from another source: %s", trace->path,
			    name, entry->key, "give each a trace ID of its own");
		*slot = unit;
	}
}

static void add_buffers(struct snapshot *snapshot, const char *wanted)
{
	const struct ini *trace = &snapshot->trace;
	const char *list = ini_need(trace, "trace_buffers", "buffers");
	char *sections = xstrdup(list), *rest = sections, *names = xstrdup("");
	const char *section;

	while ((section = strsep(&rest, ", \t"))) {
		const char *name = *section ? ini_need(trace, section, "name") : NULL;

		if (!name || listed(names, name))
			continue;
		if (!wanted || same(name, wanted))
			add_buffer(snapshot, section, name);
		names = reconcat(names, names, *names ? ", " : "", name, NULL);
	}
	if (wanted && !snapshot->input->pieces.count)
		die("%s has no buffer %s: pick one of %s", snapshot->directory, wanted, names);
	free(names);
	free(sections);
}

/* The ELF dumps then hold for these threads alone. */
static void add_process(struct snapshot *snapshot)
{
	u32 pid = ini_number(&snapshot->index, "process", "pid", 0);

	snapshot->input->known_threads_only = ini_number(&snapshot->index, "process", "alone", 0);
	vec_for_each(entry, &snapshot->index.entries) {
		struct thread *thread;
		u64 tid;

		if (!same(entry->section, "process") || !parse_u64(entry->key, &tid))
			continue;
		thread = input_add_thread(snapshot->input, tid, pid, 0, snapshot->process);
		snprintf(thread->comm, sizeof(thread->comm), "%s", entry->value);
		snapshot->process = thread->space;
	}
}

void read_snapshot(struct input *input, const char *directory, const char *buffer)
{
	struct snapshot snapshot = { input, directory };
	char *index = snapshot_path(directory, "snapshot.ini");

	if (!file_exists("%s", index))
		die("%s is a directory with neither snapshot.ini nor perf's file 'data' in it",
		    directory);
	free(index);
	ini_load(&snapshot.index, directory, "snapshot.ini");
	ini_load(&snapshot.trace, directory, ini_need(&snapshot.index, "trace", "metadata"));
	vec_for_each(entry, &snapshot.index.entries) {
		if (snapshot.devices.count == MAX_DEVICES)
			die("%s has more than %d devices, which is the limit", directory,
			    MAX_DEVICES);
		if (same(entry->section, "device_list"))
			ini_load(vec_add(&snapshot.devices), directory, entry->value);
	}
	add_process(&snapshot);
	input->likely_space = snapshot.process;
	add_buffers(&snapshot, buffer);
	if (!input->units.count)
		die("%s gives the buffer no source that can be decoded: %s", snapshot.trace.path,
		    "[source_buffers] needs SOURCE=BUFFER, each as its name= spells it");
	input_place_binaries(input);
	input->unmapped = image_absent("[unknown]", snapshot.process ?
				       "only the code of the program that 'perf-cs capture' ran is saved" :
				       "no memory dump holds it; name the code with --binary FILE[@BIAS]");

	vec_for_each(device, &snapshot.devices)
		ini_free(device);
	vec_for_each(dump, &snapshot.dumps)
		free(dump->path);
	free(snapshot.devices.at);
	free(snapshot.dumps.at);
	ini_free(&snapshot.index);
	ini_free(&snapshot.trace);
}
