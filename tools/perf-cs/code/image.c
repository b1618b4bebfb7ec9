// SPDX-License-Identifier: GPL-2.0-only
/* The set of images, and the code in each. */
#include <gelf.h>
#include <pthread.h>
#include <search.h>

#include "code/image.h"

struct image *images;

struct image *image_new(enum image_kind kind, const char *path)
{
	struct image *image = xcalloc(1, sizeof(*image));

	image->kind = kind;
	image->path = xstrdup(path);
	image->name = printable(*basename(path) ? basename(path) : path, NAME_MAX);
	image->unknown.image = image;
	image->next = images;
	images = image;
	return image;
}

static int compare_identity(const void *left, const void *right)
{
	const struct image *a = left, *b = right;

	return strcmp(a->build_id, b->build_id) ?: *a->build_id ? 0 : strcmp(a->path, b->path);
}

struct image *image_get(const char *path, const char *build_id, const char *recording)
{
	static void *tree;
	struct image key = { .path = path }, **found, *image;

	snprintf(key.build_id, sizeof(key.build_id), "%s", build_id);
	found = tfind(&key, &tree, compare_identity);
	if (found)
		return *found;
	image = image_new(IMAGE_FILE, path);
	memcpy(image->build_id, key.build_id, sizeof(key.build_id));
	image->recording = recording;
	tsearch(image, &tree, compare_identity);
	return image;
}

struct image *image_absent(const char *name, const char *problem)
{
	struct image *image = image_new(IMAGE_MEMORY, name);

	image->problem = problem;
	return image;
}

void image_add_segment(struct image *image, u64 start, u64 size, u64 offset, u8 *bytes)
{
	size_t place = vec_rank(&image->segments, start, start);
	struct segment *at;

	if (!size || start + size < start)
		return;
	vec_add(&image->segments);
	at = image->segments.at + place;
	memmove(at + 1, at, (image->segments.count - 1 - place) * sizeof(*at));
	*at = (struct segment){ start, size, offset, bytes };
}

static u64 find_init(Elf *elf, const GElf_Phdr *dynamic)
{
	Elf_Data *data = elf_getdata_rawchunk(elf, dynamic->p_offset, dynamic->p_filesz, ELF_T_DYN);
	GElf_Dyn entry;

	for (int i = 0; data && gelf_getdyn(data, i, &entry); i++)
		if (entry.d_tag == DT_INIT)
			return entry.d_un.d_ptr & ~1ULL;
	return 0;
}

void image_use_elf(struct image *image, Elf *elf, const char *file)
{
	size_t size;
	u8 *bytes = (u8 *)elf_rawfile(elf, &size);
	GElf_Ehdr header;
	GElf_Phdr part;

	image->elf = elf;
	image->file = xstrdup(file);
	image->base = UINT64_MAX;
	if (gelf_getehdr(elf, &header))
		image->entry = header.e_entry & ~1ULL;
	for (int i = 0; gelf_getphdr(elf, i, &part); i++) {
		if (part.p_type == PT_DYNAMIC)
			image->init = find_init(elf, &part);
		if (part.p_type != PT_LOAD)
			continue;
		image->base = MIN(image->base, part.p_vaddr);
		if ((part.p_flags & PF_X) && part.p_offset < size)
			image_add_segment(image, part.p_vaddr,
					  MIN(part.p_filesz, size - part.p_offset), part.p_offset,
					  bytes + part.p_offset);
	}
}

void image_load(struct image *image)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

	if (__atomic_load_n(&image->loaded, __ATOMIC_ACQUIRE))
		return;
	pthread_mutex_lock(&lock);
	if (!image->loaded && image->kind != IMAGE_MEMORY)
		locate_code(image);
	__atomic_store_n(&image->loaded, true, __ATOMIC_RELEASE);
	pthread_mutex_unlock(&lock);
}

struct segment *image_segment(const struct image *image, u64 address)
{
	size_t rank = vec_rank(&image->segments, start, address);
	struct segment *segment = rank ? &image->segments.at[rank - 1] : NULL;

	return segment && address - segment->start < segment->size ? segment : NULL;
}

u8 *image_bytes(const struct image *image, u64 address, u64 size)
{
	const struct segment *segment = image_segment(image, address);

	if (!segment || size > segment->size - (address - segment->start))
		return NULL;
	return segment->bytes + (address - segment->start);
}
