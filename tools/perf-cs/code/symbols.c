// SPDX-License-Identifier: GPL-2.0-only
/* An image's functions: from symbols, the PLT and, when stripped, unwind tables. */
#include <dwarf.h>
#include <gelf.h>
#include <libiberty/demangle.h>

#include "code/image.h"

#define NAME_LIMIT		4096
#define RANK_LABEL		100
#define RANK_NAMELESS		200
#define A64_PLT_HEADER		32
#define A32_PLT_HEADER		20
#define A32_LONGEST_STUB	20
#define A32_STUB_JUMP		0xe5bcf000

u8 symbol_rank(const char *symbol, u8 binding)
{
	return binding + 4 * MIN(strspn(symbol, "_"), 4);
}

/* A function with no size reaches to the next. */
static struct function *add(struct image *image, u64 start, u64 size, const char *symbol, u8 rank)
{
	struct function *function = vec_add(&image->functions);

	*function = (struct function){ start, start + size, image, symbol,
				       .rank = symbol ? symbol_rank(symbol, rank) : rank };
	return function;
}

static void add_isa_mark(struct image *image, u64 address, char letter)
{
	*vec_add(&image->isa_marks) = (struct isa_mark){
		address, letter == 'a' ? ISA_A32 : letter == 't' ? ISA_T32 : ISA_DATA,
	};
}

static void add_symbol_table(struct image *image, Elf *elf, const char *table)
{
	Elf_Scn *section = elf_section(elf, table);
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!data || !gelf_getshdr(section, &header))
		return;
	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
		int type = GELF_ST_TYPE(symbol.st_info), binding = GELF_ST_BIND(symbol.st_info);
		u8 rank = binding == STB_GLOBAL ? 0 : binding == STB_WEAK ? 1 : 2;

		if (!name || !*name || symbol.st_shndx == SHN_UNDEF ||
		    symbol.st_shndx == SHN_ABS || !image_segment(image, symbol.st_value))
			continue;
		if (*name == '$' && elf_is_32_bit(elf))
			add_isa_mark(image, symbol.st_value, name[1]);
		if (*name == '$')
			continue;
		/* Bit 0 marks Thumb code. */
		if (type == STT_FUNC || type == STT_GNU_IFUNC)
			add(image, symbol.st_value & ~1ULL, symbol.st_size, name, rank);
		else if (type == STT_NOTYPE)
			add(image, symbol.st_value, symbol.st_size, name, RANK_LABEL + rank);
	}
}

static const char *plt_name(Elf *elf, const GElf_Shdr *relocations, u64 info)
{
	Elf_Scn *symbols = elf_getscn(elf, relocations->sh_link);
	const char *name = NULL;
	GElf_Shdr header;
	GElf_Sym symbol;

	if (gelf_getshdr(symbols, &header) &&
	    gelf_getsym(elf_getdata(symbols, NULL), GELF_R_SYM(info), &symbol))
		name = elf_strptr(elf, header.sh_link, symbol.st_name);
	return xasprintf("%s@plt", name && *name ? name : "ifunc");
}

/* An Arm stub ends in its load of the PC. Some have a Thumb entry before them. */
static u64 a32_stub_size(const struct image *image, u64 start, u64 otherwise)
{
	const u8 *code;

	for (u64 size = 4; size <= A32_LONGEST_STUB &&
	     (code = image_bytes(image, start + size - 4, 4)); size += 4)
		if ((le32(code) & ~0xfffU) == A32_STUB_JUMP)
			return size;
	return otherwise;
}

/* The PLT is a header, if any entry is bound lazily, and a stub for each relocation. */
static void add_plt(struct image *image)
{
	Elf *elf = image->elf;
	Elf_Scn *section = elf_section(elf, ".rela.plt") ?: elf_section(elf, ".rel.plt");
	Elf_Data *data = elf_getdata(section, NULL);
	u64 skip = 0, stride, start;
	GElf_Shdr plt, relocations;
	DECLARE_VEC(u64) slots = {};
	GElf_Rela rela = {};
	GElf_Rel rel = {};

	if (!data || !gelf_getshdr(section, &relocations) ||
	    !gelf_getshdr(elf_section(elf, ".plt"), &plt))
		return;
	for (int i = 0; gelf_getrela(data, i, &rela) || gelf_getrel(data, i, &rel); i++) {
		u64 info = data->d_type == ELF_T_RELA ? rela.r_info : rel.r_info;

		if (GELF_R_TYPE(info) == R_AARCH64_JUMP_SLOT)
			skip = A64_PLT_HEADER;
		else if (GELF_R_TYPE(info) == R_ARM_JUMP_SLOT)
			skip = A32_PLT_HEADER;
		if (GELF_R_TYPE(info) != R_AARCH64_TLSDESC)
			vec_push(&slots, info);
	}
	if (slots.count && plt.sh_size > skip) {
		/* A trampoline for thread-local storage may follow the stubs. */
		bool trampoline = relocations.sh_size > slots.count * relocations.sh_entsize &&
				  plt.sh_size >= skip + 16 * slots.count + A64_PLT_HEADER;

		stride = (plt.sh_size - skip - trampoline * A64_PLT_HEADER) / slots.count & ~3ULL;
		start = plt.sh_addr + skip;
		if (skip) {
			struct function *header = add(image, plt.sh_addr, skip, "resolve@plt", 0);

			header->stub = true;
			header->binds = true;
		}
		vec_for_each(info, &slots) {
			u64 size = elf_is_32_bit(elf) ? a32_stub_size(image, start, stride) : stride;

			add(image, start, size, plt_name(elf, &relocations, *info), 0)->stub = true;
			start += size;
		}
	}
	free(slots.at);
}

/* .eh_frame_hdr lists where each function starts, and stripping keeps it. */
static void add_unwind_table(struct image *image)
{
	static const u8 usual[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
				    DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	Elf_Scn *section = elf_section(image->elf, ".eh_frame_hdr");
	Elf_Data *data = elf_rawdata(section, NULL);
	GElf_Shdr header;

	if (!data || data->d_size < 12 || memcmp(data->d_buf, usual, sizeof(usual)) != 0 ||
	    !gelf_getshdr(section, &header))
		return;
	for (size_t at = 12; at + 8 <= data->d_size; at += 8)
		add(image, header.sh_addr + (s32)le32((u8 *)data->d_buf + at), 0, NULL,
		    RANK_NAMELESS);
}

/* So does 32-bit Arm's index, though neighbours that unwind alike share an entry. */
static void add_arm_unwind_table(struct image *image)
{
	Elf_Scn *section = elf_section(image->elf, ".ARM.exidx");
	Elf_Data *data = elf_rawdata(section, NULL);
	GElf_Shdr header;

	for (size_t at = 0; data && at + 8 <= data->d_size && gelf_getshdr(section, &header); at += 8)
		add(image, (header.sh_addr + at + ((s32)(le32((u8 *)data->d_buf + at) << 1) >> 1)) & ~1ULL,
		    0, NULL, RANK_NAMELESS);
}

int function_compare_aliases(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	if (a->start != b->start || a->rank != b->rank || !a->symbol || !b->symbol)
		return COMPARE(a->start, b->start) ?: COMPARE(a->rank, b->rank);
	return COMPARE(strlen(a->symbol), strlen(b->symbol)) ?: strcmp(a->symbol, b->symbol);
}

/* Drops aliases and the labels inside a function, and gives each function an end. */
static void make_disjoint(struct image *image)
{
	struct function *kept = NULL;

	vec_sort(&image->functions, function_compare_aliases);
	vec_for_each(function, &image->functions) {
		if (kept && (function->start == kept->start ||
			     (function->start < kept->end && function->rank >= RANK_LABEL)))
			continue;
		if (kept && (kept->end <= kept->start || kept->end > function->start))
			kept->end = function->start;
		kept = kept ? kept + 1 : image->functions.at;
		*kept = *function;
	}
	if (!kept)
		return;
	if (kept->end <= kept->start) {
		const struct segment *segment = image_segment(image, kept->start);

		kept->end = segment ? segment->start + segment->size : kept->start;
	}
	image->functions.count = kept + 1 - image->functions.at;
}

static int compare_marks(const void *left, const void *right)
{
	const struct isa_mark *a = left, *b = right;

	return COMPARE(a->start, b->start) ?: COMPARE(b->isa, a->isa);
}

void image_load_functions(struct image *image)
{
	if (image->has_functions)
		return;
	image->has_functions = true;
	if (image->elf && !image->kallsyms) {
		add_symbol_table(image, elf_section(image->elf, ".symtab") ? image->elf :
					image_debug_file(image), ".symtab");
		add_symbol_table(image, image->elf, ".dynsym");
		add_plt(image);
		add_unwind_table(image);
		add_arm_unwind_table(image);
	}
	make_disjoint(image);
	vec_sort(&image->isa_marks, compare_marks);
}

enum isa image_isa(struct image *image, u64 address)
{
	size_t rank;

	if (!elf_is_32_bit(image->elf ?: image->debug))
		return ISA_A64;
	image_load_functions(image);
	rank = vec_rank(&image->isa_marks, start, address);
	return rank ? image->isa_marks.at[rank - 1].isa : ISA_DATA;
}

struct function *image_function(struct image *image, u64 address, u64 *end)
{
	struct function *function;
	size_t rank;
	u64 unused;

	if (image->kallsyms)
		return kallsyms_function(image, address, end ?: &unused);
	image_load_functions(image);
	rank = vec_rank(&image->functions, start, address);
	function = rank ? &image->functions.at[rank - 1] : NULL;
	if (function && address < function->end) {
		if (end)
			*end = function->end;
		return function;
	}
	if (end)
		*end = rank < image->functions.count ? image->functions.at[rank].start : UINT64_MAX;
	return &image->unknown;
}

static char *spell(const struct function *function)
{
	const char *image = function->image->name, *suffix;
	char *bare, *plain, *name;

	if (function == &function->image->unknown)
		return *image == '[' ? xstrdup(image) : xasprintf("[%s]", image);
	if (!function->symbol)
		return xasprintf("%s+0x%" PRIx64, image, function->start);
	/* Of "@plt" and a symbol version, keep only the first. */
	suffix = strchrnul(function->symbol, '@');
	bare = xstrndup(function->symbol, suffix - function->symbol);
	plain = cplus_demangle(bare, DMGL_AUTO);
	name = concat(plain ?: bare, strcmp(suffix, "@plt") ? "" : suffix, NULL);
	free(plain);
	free(bare);
	return name;
}

const char *function_name(struct function *function)
{
	if (!function->name) {
		char *name = spell(function);

		function->name = printable(name, NAME_LIMIT);
		free(name);
	}
	return function->name;
}

int image_compare(const struct image *a, const struct image *b)
{
	return a == b ? 0 : strcmp(a->path, b->path) ?: strcmp(a->build_id, b->build_id);
}

int function_compare(const struct function *a, const struct function *b)
{
	return image_compare(a->image, b->image) ?: COMPARE(a->start, b->start);
}
