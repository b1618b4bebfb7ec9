// SPDX-License-Identifier: GPL-2.0-only
/* Tells the kinds of input apart, and keeps what their readers have in common. */
#include <fcntl.h>
#include <libgen.h>
#include <search.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/input.h"

#define DEVARCH_ID_MASK	0xffff
#define DEVARCH_ETE	0x5a13
#define ETMIDR_PTM	0x300
#define ETMCR_ID_SIZE	0xc000
#define CONFIGR_CID	BIT(6)
#define CONFIGR_VMID	BIT(7)
#define CONFIGR_VMIDOPT	BIT(15)

struct unit *input_add_unit(struct input *input, enum protocol protocol, const u32 *regs, int cpu)
{
	struct unit *unit = xcalloc(1, sizeof(*unit));

	if (protocol == PROTOCOL_ETM4 || protocol == PROTOCOL_ETE)
		protocol = (regs[REG_DEVARCH] & DEVARCH_ID_MASK) == DEVARCH_ETE ? PROTOCOL_ETE :
										  PROTOCOL_ETM4;
	if (protocol == PROTOCOL_ETM3 && (regs[REG_IDR0] & ETMIDR_PTM) == ETMIDR_PTM)
		protocol = PROTOCOL_PTM;
	unit->index = input->units.count;
	unit->protocol = protocol;
	memcpy(unit->regs, regs, sizeof(unit->regs));
	unit->core.arch = protocol < PROTOCOL_ETM4 ? ARCH_V7 : ARCH_AA64;
	unit->core.profile = profile_CortexA;
	unit->cpu = cpu;
	for (int i = 0; i < UNIT_MARKS; i++) {
		snprintf(unit->marks[i].name, sizeof(unit->marks[i].name), "event%d", i);
		unit->marks[i].period = 1;
	}
	unit->trace_id = protocol == PROTOCOL_STM ? bits(regs[REG_CONFIG], 22, 16) :
						    bits(regs[REG_TRACE_ID], 6, 0);
	vec_push(&input->units, unit);
	return unit;
}

struct unit *input_unit_of_cpu(const struct input *input, int cpu)
{
	if (cpu >= 0 && (size_t)cpu < input->units.count && input->units.at[cpu]->cpu == cpu)
		return input->units.at[cpu];
	vec_for_each(unit, &input->units)
		if ((*unit)->cpu == cpu)
			return *unit;
	return NULL;
}

bool unit_names_thread_by_vmid(const struct unit *unit)
{
	return unit->protocol >= PROTOCOL_ETM4 && (unit->regs[REG_CONFIG] & CONFIGR_VMID) &&
	       (unit->regs[REG_CONFIG] & CONFIGR_VMIDOPT);
}

bool unit_names_threads(const struct unit *unit)
{
	return unit_names_thread_by_vmid(unit) ||
	       (unit->regs[REG_CONFIG] & (unit->protocol < PROTOCOL_ETM4 ? ETMCR_ID_SIZE : CONFIGR_CID));
}

u64 input_time(const struct input *input, u64 ticks)
{
	const struct time_conversion *c = &input->conversion;

	ticks = c->cycles + ((ticks - c->cycles) & c->mask);
	return c->zero + (ticks >> c->shift) * c->mult +
	       ((ticks & (BIT(c->shift) - 1)) * c->mult >> c->shift);
}

struct bus *bus_new(enum framing framing)
{
	struct bus *bus = xcalloc(1, sizeof(*bus));

	bus->framing = framing;
	return bus;
}

static int compare_threads(const void *left, const void *right)
{
	const struct thread *a = left, *b = right;

	return COMPARE(a->tid, b->tid);
}

struct thread *input_thread(const struct input *input, u32 tid, u64 time)
{
	struct thread key = { tid }, **found = tfind(&key, &input->threads, compare_threads);
	struct thread *thread = found ? *found : NULL;

	while (thread && thread->born > time && thread->earlier)
		thread = thread->earlier;
	return thread;
}

struct thread *input_add_thread(struct input *input, u32 tid, u32 pid, u64 born,
				struct space *space)
{
	struct thread *thread = xmalloc(sizeof(*thread)), **slot;

	*thread = (struct thread){ tid, pid, "", born, space ?: xcalloc(1, sizeof(*space)) };
	slot = tsearch(thread, &input->threads, compare_threads);
	if (*slot != thread)
		thread->earlier = *slot;
	*slot = thread;
	return thread;
}

struct image *place_binary(struct space *space, const char *argument)
{
	char *path = xstrdup(argument), *at = strrchr(path, '@');
	struct image *image;
	u64 bias = 0;
	Elf *elf;

	if (at && parse_u64(at + 1, &bias))
		*at = 0;
	elf = elf_open(path);
	if (!elf)
		die("cannot use %s: %s", path,
		    errno == ENOEXEC ? "it is not an Arm ELF file" : strerror(errno));
	image = image_new(IMAGE_MEMORY, path);
	image_use_elf(image, elf, path);
	space_place(space, image, bias, ALL_WORLDS);
	free(path);
	return image;
}

void input_place_binaries(struct input *input)
{
	vec_for_each(binary, &code_search.binaries)
		place_binary(&input->global, *binary);
	if (code_search.vmlinux)
		place_binary(&input->global, code_search.vmlinux)->caveat =
			VMLINUX_CAVEAT "; use 'perf-cs capture --kernel'";
}

int input_open_file(struct input *input, const char *path, u64 *size)
{
	int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		die("cannot open %s: %m%s", path,
		    errno == ENOENT ? "; name a recording with -i, or make one with 'perf-cs record'" :
				      "");
	if (isatty(fd))
		die_usage("%s is a terminal: name a recording with -i", path);
	if (!S_ISREG(status.st_mode)) {
		char *name = xasprintf("%s/perf-cs.XXXXXX", getenv("TMPDIR") ?: "/tmp");
		int copy = mkostemp(name, O_CLOEXEC);

		if (copy < 0 || unlink(name) || !copy_stream(fd, copy) || fstat(copy, &status))
			die("cannot copy %s to %s: %m", path, name);
		free(name);
		close(fd);
		fd = copy;
	}
	*size = status.st_size;
	vec_push(&input->fds, fd);
	return fd;
}

static void read_directory(struct input *input, const struct input_options *options)
{
	char *data = concat(input->path, "/data", NULL);
	char *kcore_dir = concat(input->path, "/kcore_dir", NULL);
	u64 size;
	int fd;

	if (file_exists("%s", data)) {
		fd = input_open_file(input, data, &size);
		read_perf_data(input, fd, size, file_exists("%s", kcore_dir) ? kcore_dir : NULL);
	} else {
		read_snapshot(input, input->path, options->buffer);
	}
	free(kcore_dir);
	free(data);
}

static void read_file(struct input *input, const struct input_options *options)
{
	struct input_options none = {};
	char *directory;
	u64 size;
	int fd;

	if (!strcasecmp(lbasename(input->path), "snapshot.ini")) {
		directory = xstrdup(input->path);
		read_snapshot(input, dirname(directory), options->buffer);
		free(directory);
		return;
	}
	if (options->buffer)
		die_usage("--buffer picks a buffer of a snapshot, and %s is not one", input->path);
	fd = input_open_file(input, input->path, &size);
	if (!size)
		die("%s is empty: nothing was recorded; 'perf-cs doctor' may tell why", input->path);
	if (is_perf_data(fd))
		read_perf_data(input, fd, size, NULL);
	else
		read_raw(input, fd, size,
			 options->registers ? input_open(options->registers, &none) : NULL);
}

struct input *input_open(const char *path, const struct input_options *options)
{
	struct input *input = xcalloc(1, sizeof(*input));
	struct stat status;

	input->path = path;
	if (!stat(path, &status) && S_ISDIR(status.st_mode))
		read_directory(input, options);
	else
		read_file(input, options);
	return input;
}

/* Units, threads and spaces stay: the analysis may still point at them. */
void input_close(struct input *input)
{
	vec_for_each(fd, &input->fds)
		close(*fd);
	free(input->fds.at);
	free(input->pieces.at);
	free(input);
}
