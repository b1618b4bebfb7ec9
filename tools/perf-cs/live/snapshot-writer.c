// SPDX-License-Identifier: GPL-2.0-only
/* Writes a snapshot's registers and code, in the form that input/snapshot.c and OpenCSD read. */
#include <fcntl.h>
#include <gelf.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

#include "live/live.h"

/* Kernel symbols that are further apart than this lie in separate dumps. */
#define KERNEL_GAP	BIT(20)
#define DUMP_PAGE	4096

struct writer {
	const char *directory;
	const struct captured *captured;
	FILE *dumps;		/* the sections that the first core gets */
	int dump_count;
};

__printf(2, 3)
static FILE *open_part(const struct writer *writer, const char *format, ...)
{
	char name[PATH_MAX], *path;
	va_list args;
	FILE *file;

	va_start(args, format);
	vsnprintf(name, sizeof(name), format, args);
	va_end(args);
	path = xasprintf("%s/%s", writer->directory, name);
	file = fopen(path, "we");
	if (!file)
		die("cannot create %s: %m", path);
	free(path);
	return file;
}

static void finish(const struct writer *writer, FILE *file)
{
	if (ferror(file) | fclose(file))
		die("cannot write into %s: %m", writer->directory);
}

static bool copy_in(const struct writer *writer, const char *from, const char *name)
{
	int source = open(from, O_RDONLY | O_CLOEXEC);
	FILE *file;

	if (source < 0)
		return false;
	file = open_part(writer, "%s", name);
	if (!copy_stream(source, fileno(file)))
		die("cannot copy %s into %s: %m", from, writer->directory);
	finish(writer, file);
	close(source);
	return true;
}

static void add_dump(struct writer *writer, const char *name, u64 address, u64 offset, u64 length)
{
	fprintf(writer->dumps, "\n[dump%s%d]\nfile=%s\naddress=0x%" PRIx64 "\n",
		starts_with(name, "kernel") ? "_kernel" : "", ++writer->dump_count, name, address);
	fprintf(writer->dumps, "offset=0x%" PRIx64 "\nlength=0x%" PRIx64 "\n", offset, length);
}

/* Each file keeps its name, in a directory of its own. */
static char *name_code(const struct writer *writer, const char *path)
{
	char *directory = xasprintf("%s/code%d", writer->directory, writer->dump_count + 1);
	char *name = *path == '[' ?
		xasprintf("%s/%.*s", lbasename(directory), (int)strcspn(path + 1, "/]"), path + 1) :
		xasprintf("%s/%s", lbasename(directory), lbasename(path));

	for (char *c = name; *c; c++)
		if (strchr(" \t\r\n;#=[]\"\\@", *c))
			*c = '_';
	mkdir(directory, 0777);
	free(directory);
	return name;
}

static void save_mapping(struct writer *writer, const struct code_mapping *mapping)
{
	char *name = name_code(writer, mapping->path);
	u64 size = mapping->end - mapping->start;
	struct stat status;

	if (mapping->bytes) {
		FILE *file = open_part(writer, "%s", name);

		fwrite(mapping->bytes, size, 1, file);
		finish(writer, file);
		add_dump(writer, name, mapping->start, 0, size);
	} else if (*mapping->path == '/' && !stat(mapping->path, &status) &&
		   (u64)status.st_size > mapping->offset && copy_in(writer, mapping->path, name)) {
		add_dump(writer, name, mapping->start, mapping->offset,
			 MIN(size, status.st_size - mapping->offset));
	} else if (*mapping->path != '[') {
		warn("the code at %#" PRIx64 " is not saved: %s is no readable file", mapping->start,
		     *mapping->path ? mapping->path : "its memory");
	}
	free(name);
}

/* The dumps are for other readers. */
static void save_firmware(struct writer *writer, const char *path)
{
	struct space space = {};
	const struct image *image = place_binary(&space, path);
	char *name = name_code(writer, image->file);

	if (!copy_in(writer, image->file, name))
		die("cannot read %s: %m", image->file);
	fprintf(writer->dumps, "firmware=%s\n", name);
	vec_for_each(segment, &image->segments)
		add_dump(writer, name, segment->start, segment->offset, segment->size);
	free(space.mappings.at);
	free(name);
}

static void save_kernel_part(struct writer *writer, Elf *kcore, int fd, u64 start, u64 end)
{
	GElf_Phdr part;

	for (int i = 0; gelf_getphdr(kcore, i, &part); i++) {
		char name[32];
		u8 page[DUMP_PAGE];
		FILE *file;

		if (part.p_type != PT_LOAD || start - part.p_vaddr >= part.p_filesz)
			continue;
		end = MIN(end, part.p_vaddr + part.p_filesz);
		snprintf(name, sizeof(name), "kernel%d.bin", writer->dump_count + 1);
		file = open_part(writer, "%s", name);
		for (u64 at = start; at < end; at += sizeof(page)) {
			memset(page, 0, sizeof(page));
			read_at(fd, page, sizeof(page), part.p_offset + at - part.p_vaddr);
			fwrite(page, sizeof(page), 1, file);
		}
		finish(writer, file);
		add_dump(writer, name, start, 0, end - start);
		return;
	}
}

static int compare_addresses(const void *a, const void *b)
{
	return COMPARE(*(const u64 *)a, *(const u64 *)b);
}

/* The kernel's code is where its symbols are, and is read as it runs, with all its patches. */
static void save_kernel(struct writer *writer)
{
	char *text = read_text("/proc/kallsyms"), *rest = text, *line;
	int fd = open("/proc/kcore", O_RDONLY | O_CLOEXEC);
	Elf *kcore = elf_begin(fd, ELF_C_READ, NULL);
	DECLARE_VEC(u64) addresses = {};

	while ((line = strsep(&rest, "\n"))) {
		u64 address = strtoull(line, &line, 16);

		if (address && *line && strchr("tTwW", line[1]))
			vec_push(&addresses, address & ~(DUMP_PAGE - 1ULL));
	}
	if (!kcore || !addresses.count || !copy_in(writer, "/proc/kallsyms", "kallsyms"))
		warn("the kernel's code is not saved: %s", "/proc/kcore or /proc/kallsyms is closed");
	vec_sort(&addresses, compare_addresses);
	for (size_t first = 0, i = 0; kcore && i < addresses.count; i++) {
		u64 next = i + 1 < addresses.count ? addresses.at[i + 1] : UINT64_MAX;

		if (next - addresses.at[i] <= KERNEL_GAP)
			continue;
		save_kernel_part(writer, kcore, fd, addresses.at[first],
				 addresses.at[i] + 4 * DUMP_PAGE);
		first = i + 1;
	}
	elf_end(kcore);
	if (fd >= 0)
		close(fd);
	free(addresses.at);
	free(text);
}

/* Of the unit's core; NULL for an STM. */
static const char *core_name(const struct unit *unit)
{
	static char name[16];

	snprintf(name, sizeof(name), "cpu_%d", unit->cpu);
	return unit->cpu >= 0 ? name : unit->name;
}

static const char *source_name(const struct unit *unit)
{
	static char name[NAME_MAX];

	if (unit->cpu >= 0)
		snprintf(name, sizeof(name), "etm_%d", unit->cpu);
	else
		snprintf(name, sizeof(name), unit->name ? "etm_%s" : "stm", unit->name);
	return name;
}

static void write_unit(const struct writer *writer, const struct unit *unit)
{
	static const char *const types[] = { "ETM3.5", "PTM1.1", "ETM4", "ETE", "STM" };
	FILE *file = open_part(writer, "%s.ini", source_name(unit));

	fprintf(file, "[device]\nname=%s\nclass=trace_source\ntype=%s\n\n[regs]\n", source_name(unit),
		types[unit->protocol]);
	for (int i = 0; i < UNIT_REGISTERS; i++)
		if (register_name(unit->protocol, i))
			fprintf(file, "%s=0x%08x\n", register_name(unit->protocol, i), unit->regs[i]);
	finish(writer, file);
}

/* Readers pool the dumps of all cores, so the first CPU has Linux's. */
static void write_core(struct writer *writer, const struct unit *unit)
{
	FILE *file = open_part(writer, "%s.ini", core_name(unit));

	writer->dumps = file;
	fprintf(file, "[regs]\nPC(size:64)=0\n\n[device]\nname=%s\nclass=core\ntype=%s\n",
		core_name(unit), unit->protocol < PROTOCOL_ETM4 ? "ARMv7-A" : "ARM-AA64");
	vec_for_each(firmware, writer->captured->firmware)
		if (firmware->name == unit->name)
			save_firmware(writer, firmware->file);
	if (!unit->index && unit->cpu >= 0) {
		if (writer->captured->kernel)
			fputs("kallsyms=kallsyms\n", file);
		vec_for_each(mapping, &writer->captured->process->mappings)
			save_mapping(writer, mapping);
		if (writer->captured->kernel)
			save_kernel(writer);
	}
	finish(writer, file);
}

static void write_index(const struct writer *writer)
{
	const struct process_code *process = writer->captured->process;
	FILE *file = open_part(writer, "snapshot.ini");
	int devices = 0;

	fputs("[snapshot]\nversion=1.0\n\n[trace]\nmetadata=trace.ini\n\n[device_list]\n", file);
	vec_for_each(unit, &writer->captured->input->units) {
		if (core_name(*unit))
			fprintf(file, "device%d=%s.ini\n", devices++, core_name(*unit));
		fprintf(file, "device%d=%s.ini\n", devices++, source_name(*unit));
	}
	if (process->pid)
		fprintf(file, "\n[process]\npid=%u\nalone=%d\n", process->pid,
			!writer->captured->kernel);
	vec_for_each(thread, &process->threads) {
		char *name = printable(thread->comm, COMM_SIZE);

		fprintf(file, "%u=%s\n", thread->tid, name);
		free(name);
	}
	finish(writer, file);
}

static void write_trace_index(const struct writer *writer)
{
	const struct captured *captured = writer->captured;
	FILE *file = open_part(writer, "trace.ini");

	fprintf(file, "[trace_buffers]\nbuffers=buffer0\n\n[buffer0]\nname=%s\nfile=%s.bin\n",
		captured->sink, captured->sink);
	fputs("format=coresight\n\n[source_buffers]\n", file);
	vec_for_each(unit, &captured->input->units)
		fprintf(file, "%s=%s\n", source_name(*unit), captured->sink);
	fputs("\n[core_trace_sources]\n", file);
	vec_for_each(unit, &captured->input->units)
		if (core_name(*unit))
			fprintf(file, "%s=%s\n", core_name(*unit), source_name(*unit));
	finish(writer, file);
}

void write_snapshot(const char *directory, const struct captured *captured)
{
	struct writer writer = { directory, captured };

	vec_for_each(unit, &captured->input->units) {
		write_unit(&writer, *unit);
		if (core_name(*unit))
			write_core(&writer, *unit);
	}
	write_trace_index(&writer);
	write_index(&writer);
}
