// SPDX-License-Identifier: GPL-2.0-only
#include <link.h>
#include <sys/auxv.h>

#include "live/live.h"

#define elf_header_t ElfW(Ehdr)

static bool save(const char *path, const void *bytes, size_t size)
{
	FILE *file = fopen(path, "we");
	bool written = file && fwrite(bytes, size, 1, file);

	return file && !fclose(file) && written;
}

bool save_vdso(const char *path)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes it as a number */
	const elf_header_t *header = (void *)getauxval(AT_SYSINFO_EHDR);

	/* Its section headers come last. */
	return header && save(path, header, header->e_shoff + header->e_shnum * header->e_shentsize);
}

void save_vdso32(const char *path, const char *program)
{
	Elf *elf = sizeof(void *) > sizeof(u32) ? elf_open(program) : NULL;
	struct process_code code = {};

	if (elf_is_32_bit(elf))
		child_peek(program, &code);
	vec_for_each(mapping, &code.mappings)
		if (mapping->bytes && !strcmp(mapping->path, "[vdso]"))
			save(path, mapping->bytes, mapping->end - mapping->start);
	free(code.mappings.at);
}
