// SPDX-License-Identifier: GPL-2.0-only
#include <link.h>
#include <sys/auxv.h>

#include "live/live.h"

#define elf_header_t ElfW(Ehdr)

bool save_vdso(const char *path)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes it as a number */
	const elf_header_t *header = (void *)getauxval(AT_SYSINFO_EHDR);
	FILE *file = header ? fopen(path, "we") : NULL;

	if (!file)
		return false;
	/* Its section headers come last. */
	fwrite(header, header->e_shoff + header->e_shnum * header->e_shentsize, 1, file);
	return !fclose(file);
}
