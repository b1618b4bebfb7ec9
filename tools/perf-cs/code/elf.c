// SPDX-License-Identifier: GPL-2.0-only
/* Small questions about an ELF file. */
#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <sys/mman.h>

#include "code/image.h"

static __constructor void start_libelf(void)
{
	elf_version(EV_CURRENT);
}

Elf *elf_open(const char *path)
{
	GElf_Ehdr header;
	size_t size;
	u8 *bytes = map_file(path, &size);
	Elf *elf;

	if (!bytes)
		return NULL;
	elf = elf_memory((char *)bytes, size);
	if (elf && gelf_getehdr(elf, &header) && header.e_ident[EI_DATA] == ELFDATA2LSB &&
	    (header.e_machine == EM_AARCH64 || header.e_machine == EM_ARM))
		return elf;
	elf_end(elf);
	munmap(bytes, size);
	errno = ENOEXEC;
	return NULL;
}

void elf_close(Elf *elf)
{
	size_t size;
	char *bytes = elf_rawfile(elf, &size);

	elf_end(elf);
	munmap(bytes, size);
}

bool elf_is_32_bit(Elf *elf)
{
	return gelf_getclass(elf) == ELFCLASS32;
}

void format_build_id(char *text, const u8 *id, size_t size)
{
	*text = 0;
	for (size_t i = 0; i < MIN(size, BUILD_ID_MAX); i++)
		sprintf(text + 2 * i, "%02x", id[i]);
}

void elf_build_id(Elf *elf, char *text)
{
	const void *id = NULL;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &id);

	format_build_id(text, id, MAX(size, 0));
}

Elf_Scn *elf_section(Elf *elf, const char *name)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	if (!elf || elf_getshdrstrndx(elf, &names))
		return NULL;
	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
		    !strcmp(elf_strptr(elf, names, header.sh_name) ?: "", name))
			return section;
	return NULL;
}

u64 elf_symbol_address(Elf *elf, const char *name)
{
	Elf_Scn *section = elf_section(elf, ".symtab");
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!data || !gelf_getshdr(section, &header))
		return 0;
	for (int i = 0; gelf_getsym(data, i, &symbol); i++)
		if (!strcmp(elf_strptr(elf, header.sh_link, symbol.st_name) ?: "", name))
			return symbol.st_value;
	return 0;
}
