// SPDX-License-Identifier: GPL-2.0-only
/* The records that tell of threads and their mappings. */
#include "input/perf.h"

#define KERNEL_NAME		"[kernel.kallsyms]"
#define MMAP_NAME		32
#define MMAP2_NAME		64
#define BUILD_ID_NAME		28
#define MISC_BUILD_ID_SIZE	BIT(15)

struct sideband {
	struct stamp stamp;
	u32 type, pid, tid, parent_pid, parent_tid;
	u16 misc;
	u64 start, size, offset;
	char *text;		/* a name; or, for TEXT_POKE, the new code */
	char *build_id;
};

struct build_id {
	char *path;
	char id[2 * BUILD_ID_MAX + 1];
};

static bool in_kernel(u16 misc)
{
	return (misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
}

static char *text_at(const struct record *record, size_t offset)
{
	return xstrndup((const char *)record->body + offset, record->size - offset);
}

static struct sideband *add(struct perf_reader *reader, const struct record *record)
{
	struct sideband *entry = vec_add(&reader->sideband);

	*entry = (struct sideband){ record->stamp, record->type, le32(record->body),
				    le32(record->body + 4), .misc = record->misc };
	return entry;
}

static bool mmap_record(struct perf_reader *reader, const struct record *record)
{
	size_t name = record->type == PERF_RECORD_MMAP ? MMAP_NAME : MMAP2_NAME;
	char id[2 * BUILD_ID_MAX + 1];
	struct sideband *entry;

	if (record->size <= name)
		return false;
	if (record->misc & PERF_RECORD_MISC_MMAP_DATA)
		return true;
	entry = add(reader, record);
	entry->start = le64(record->body + 8);
	entry->size = le64(record->body + 16);
	entry->offset = le64(record->body + 24);
	entry->text = text_at(record, name);
	if (name == MMAP2_NAME && (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)) {
		format_build_id(id, record->body + 36, record->body[32]);
		entry->build_id = xstrdup(id);
	}
	return true;
}

static bool build_id_record(struct perf_reader *reader, const struct record *record)
{
	struct build_id *entry;

	if (record->size <= BUILD_ID_NAME)
		return false;
	entry = vec_add(&reader->build_ids);
	entry->path = text_at(record, BUILD_ID_NAME);
	format_build_id(entry->id, record->body + 4,
			record->misc & MISC_BUILD_ID_SIZE ? record->body[24] : BUILD_ID_MAX);
	/* Where perf found a vmlinux, it lists the kernel under that file's name. */
	if (in_kernel(record->misc) && *entry->path != '[' && !strstr(entry->path, ".ko")) {
		free(entry->path);
		entry->path = xstrdup(KERNEL_NAME);
	}
	return true;
}

static bool poke_record(struct perf_reader *reader, const struct record *record)
{
	size_t old, size;
	struct sideband *entry;

	if (record->size < 12)
		return false;
	old = le16(record->body + 8);
	size = le16(record->body + 10);
	if (12 + old + size > record->size)
		return false;
	entry = add(reader, record);
	entry->start = le64(record->body);
	entry->size = size;
	entry->text = xmemdup(record->body + 12 + old, size, size + 1);
	return true;
}

bool sideband_record(struct perf_reader *reader, const struct record *record)
{
	struct sideband *entry;

	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return mmap_record(reader, record);
	case RECORD_BUILD_ID:
		return build_id_record(reader, record);
	case PERF_RECORD_TEXT_POKE:
		return poke_record(reader, record);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		switch_record(reader, record);
		migration_record(reader, record);
		return true;
	case PERF_RECORD_COMM:
		if (record->size <= 8)
			return false;
		add(reader, record)->text = text_at(record, 8);
		return true;
	case PERF_RECORD_FORK:
		if (record->size < 16)
			return false;
		entry = add(reader, record);
		entry->parent_pid = le32(record->body + 4);
		entry->tid = le32(record->body + 8);
		entry->parent_tid = le32(record->body + 12);
		return true;
	}
	return true;
}

static int compare_sideband(const void *left, const void *right)
{
	const struct sideband *a = left, *b = right;

	return COMPARE(a->stamp.time, b->stamp.time) ?: COMPARE(a->stamp.place, b->stamp.place);
}

static int compare_build_ids(const void *left, const void *right)
{
	const struct build_id *a = left, *b = right;

	return strcmp(a->path, b->path);
}

static const char *find_build_id(const struct perf_reader *reader, const struct sideband *entry,
				 const char *path)
{
	struct build_id key = { (char *)path }, *found = NULL;

	if (entry->build_id)
		return entry->build_id;
	if (reader->build_ids.count)
		found = bsearch(&key, reader->build_ids.at, reader->build_ids.count, sizeof(key),
				compare_build_ids);
	return found ? found->id : "";
}

static struct thread *thread_of(struct input *input, u32 pid, u32 tid)
{
	struct thread *leader = input_thread(input, pid, FOREVER) ?:
				input_add_thread(input, pid, pid, 0, NULL);

	return input_thread(input, tid, FOREVER) ?:
	       input_add_thread(input, tid, pid, 0, leader->space);
}

static void apply_fork(struct input *input, const struct sideband *entry)
{
	const struct thread *parent;
	struct thread *child;

	/* perf makes such records up for the threads that were already there. */
	if (entry->misc & PERF_RECORD_MISC_FORK_EXEC) {
		thread_of(input, entry->pid, entry->tid);
		return;
	}
	parent = thread_of(input, entry->parent_pid, entry->parent_tid);
	child = input_add_thread(input, entry->tid, entry->pid, entry->stamp.time,
				 entry->pid == entry->parent_pid ? parent->space : NULL);
	if (child->space != parent->space)
		space_fork(child->space, parent->space);
	memcpy(child->comm, parent->comm, sizeof(child->comm));
}

static void apply_comm(struct input *input, const struct sideband *entry)
{
	struct thread *thread = thread_of(input, entry->pid, entry->tid);

	snprintf(thread->comm, sizeof(thread->comm), "%s", entry->text);
	if (entry->misc & PERF_RECORD_MISC_COMM_EXEC)
		space_exec(thread->space, entry->stamp.time);
}

static struct image *user_image(const struct perf_reader *reader, const struct sideband *entry)
{
	static struct image *anonymous;
	const struct input *input = reader->input;
	const char *path = entry->text;

	/* perf takes its own vDSO for that of a 32-bit process too. */
	if (!strcmp(path, "[vdso]") && entry->start <= UINT32_MAX && input->units.count &&
	    input->units.at[0]->protocol >= PROTOCOL_ETM4)
		return image_get("[vdso32]", "", input->path);
	if ((*path == '/' && !starts_with(path, "//") && !starts_with(path, "/memfd:")) ||
	    !strcmp(path, "[vdso]"))
		return image_get(path, find_build_id(reader, entry, path), input->path);
	if (!anonymous)
		anonymous = image_absent("[anon]",
					 "the code was made at run time, and no file holds it");
	return anonymous;
}

static void apply_kernel_mmap(const struct perf_reader *reader, const struct sideband *entry,
			      struct mapping *mapping, struct image *kcore)
{
	struct image *image = kcore;

	if (starts_with(entry->text, KERNEL_NAME)) {
		const char *anchor = entry->text + strlen(KERNEL_NAME);

		image = image ?: image_new(IMAGE_KERNEL, "[kernel]");
		image->recording = reader->input->path;
		image->anchor = xstrdup(*anchor ? anchor : "_stext");
		image->anchor_address = entry->offset ?: entry->start;
		snprintf(image->build_id, sizeof(image->build_id), "%s",
			 find_build_id(reader, entry, KERNEL_NAME));
	}
	if (kcore)
		return;
	mapping->image = image ?:
		image_absent(entry->text, "a kernel module is linked as it loads; record with --kcore");
	mapping->born = 0;
	space_map(&reader->input->global, mapping);
}

static void apply_mmap(struct perf_reader *reader, const struct sideband *entry,
		       struct image *kcore)
{
	struct mapping mapping = {
		entry->start, entry->start + MIN(entry->size, UINT64_MAX - entry->start),
		.offset = entry->offset, .worlds = ALL_WORLDS, .born = entry->stamp.time,
		.tid = entry->tid,
	};

	if (in_kernel(entry->misc)) {
		apply_kernel_mmap(reader, entry, &mapping, kcore);
		return;
	}
	mapping.image = user_image(reader, entry);
	if (space_map(thread_of(reader->input, entry->pid, entry->tid)->space, &mapping))
		vec_push(&reader->contested, entry->stamp);
}

static void apply_poke(const struct perf_reader *reader, const struct sideband *entry,
		       struct image *kcore)
{
	u8 *code = kcore ? image_bytes(kcore, entry->start, entry->size) : NULL;

	if (code && entry->stamp.time <= stamp_time(reader, &reader->started))
		memcpy(code, entry->text, entry->size);
	else if (code)
		kcore->caveat = "the kernel patched itself while it was traced";
}

static struct image *open_kcore(struct input *input, const char *directory)
{
	char *path = xasprintf("%s/kcore", directory);
	Elf *elf = elf_open(path);
	struct image *image = NULL;

	if (elf) {
		image = image_new(IMAGE_MEMORY, "[kernel]");
		image_use_elf(image, elf, path);
		image->kallsyms = xasprintf("%s/kallsyms", directory);
		image->problem = "it is outside the copy of the kernel, as BPF programs are";
		space_place(&input->global, image, 0, ALL_WORLDS);
	} else {
		warn("cannot read the copy of the kernel, %s: %m", path);
	}
	free(path);
	return image;
}

/* With a copy of its memory, the kernel needs vmlinux only for source lines. */
static void attach_vmlinux(struct image *kcore)
{
	char id[sizeof(kcore->build_id)] = "";
	Elf *elf = elf_open(code_search.vmlinux);

	if (elf)
		elf_build_id(elf, id);
	if (!elf || !kcore->anchor || !starts_with(kcore->build_id, *kcore->build_id ? id : "")) {
		warn("%s is not the traced kernel, so it is not used", code_search.vmlinux);
		return;
	}
	kcore->has_debug = true;
	kcore->debug = elf;
	kcore->slide = kcore->anchor_address - elf_symbol_address(elf, kcore->anchor);
}

void sideband_finish(struct perf_reader *reader, const char *kcore_dir)
{
	struct input *input = reader->input;
	struct image *kcore = kcore_dir ? open_kcore(input, kcore_dir) : NULL;

	vec_for_each(entry, &reader->sideband)
		entry->stamp.time = stamp_time(reader, &entry->stamp);
	vec_sort(&reader->sideband, compare_sideband);
	vec_sort(&reader->build_ids, compare_build_ids);
	vec_for_each(entry, &reader->sideband) {
		if (entry->type == PERF_RECORD_FORK)
			apply_fork(input, entry);
		else if (entry->type == PERF_RECORD_COMM)
			apply_comm(input, entry);
		else if (entry->type == PERF_RECORD_TEXT_POKE)
			apply_poke(reader, entry, kcore);
		else
			apply_mmap(reader, entry, kcore);
		free(entry->text);
		free(entry->build_id);
	}
	if (kcore && code_search.vmlinux)
		attach_vmlinux(kcore);
	input->unmapped = image_absent("[unknown]", reader->lost_records ?
		"perf lost the record of its mapping; give perf a larger ring with -m" :
		"perf recorded no mapping there; for the kernel's, record as root with --kcore");
	input->ownerless = image_absent("[several processes]",
					"the trace does not say which one ran; record one command");
	vec_for_each(entry, &reader->build_ids)
		free(entry->path);
	free(reader->build_ids.at);
	free(reader->sideband.at);
}
