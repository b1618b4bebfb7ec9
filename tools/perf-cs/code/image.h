/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An image is one body of code: a program, a library, a kernel or a memory
 * dump. Its addresses are its own (for ELF, the linker's), so all the
 * processes that map it share its blocks, symbols and counts. Images last
 * until the program ends.
 */
#ifndef PERF_CS_IMAGE_H
#define PERF_CS_IMAGE_H

#include <elfutils/libdw.h>

#include "cli/command.h"

#define BUILD_ID_MAX	20
#define BLOCK_FLAVOURS	4
#define VMLINUX_CAVEAT	"the kernel patches itself as it runs, and vmlinux lacks the patches"

enum isa { ISA_A64, ISA_A32, ISA_T32, ISA_DATA };

/* From a mapping symbol: what lies here, up to the next. */
struct isa_mark {
	u64 start;
	enum isa isa;
};

struct segment {
	u64 start, size;
	u64 offset;			/* in the file */
	u8 *bytes;
	u32 **blocks[BLOCK_FLAVOURS];	/* the block that starts at each instruction, in leaves */
};

struct function {
	u64 start, end;
	struct image *image;
	const char *symbol;	/* as the linker spells it; NULL if it has no name */
	const char *name;	/* use function_name() */
	u8 rank;		/* among aliases, the lowest wins */
	bool stub;		/* only passes a call on */
	bool binds;		/* a stub that goes on to the loader's */
	void *user;		/* belongs to the analysis */
};

enum image_kind {
	IMAGE_FILE,
	IMAGE_KERNEL,
	IMAGE_MEMORY,	/* its reader supplies the segments, or the problem */
};

struct image {
	enum image_kind kind;
	const char *path;	/* as recorded */
	const char *name;	/* the last part of it, printable */
	char build_id[2 * BUILD_ID_MAX + 1];	/* as recorded, or empty */
	const char *recording;	/* the input that first named it */
	struct image *next;

	/* Set by image_load(). */
	bool loaded;
	const char *file;	/* where it was found */
	const char *problem;	/* why it has no code, and what to do */
	const char *caveat;	/* why its code may be wrong */
	Elf *elf;
	DECLARE_VEC(struct segment) segments;	/* executable ones, sorted */
	u64 base, entry, init;	/* its first address, ELF's entry point, DT_INIT */

	const char *kallsyms;	/* names a file of symbols, for a copy of kernel memory */
	struct kallsyms *kernel_symbols;
	const char *anchor;	/* a kernel symbol, */
	u64 anchor_address;	/* and where it was at run time */
	u64 slide;		/* run-time addresses less those of vmlinux */

	/* Loaded on demand, by the thread that runs the analysis. */
	bool has_functions, has_debug, has_units;
	DECLARE_VEC(struct function) functions;	/* sorted and disjoint */
	DECLARE_VEC(struct isa_mark) isa_marks;
	struct function unknown;	/* stands for all other addresses */
	Elf *debug;
	Dwarf *dwarf;
	DECLARE_VEC(struct source_unit) units;

	/* What decoding met. */
	bool ran;
	u64 lost_branches, first_lost;
	u64 mismatches, first_mismatch;
	u64 weight;		/* belongs to the analysis */
};

/* Where to look for code. */
struct code_search {
	struct strings sysroots, binaries;
	const char *vmlinux;
};

extern struct code_search code_search;
extern struct image *images;

/* image.c */
struct image *image_new(enum image_kind kind, const char *path);
/* The one image of this build ID or, without one, of this path. */
struct image *image_get(const char *path, const char *build_id, const char *recording);
/* An image with no code, for the reason given. */
struct image *image_absent(const char *name, const char *problem);
/* Finds the file, once. Any thread may call this. */
void image_load(struct image *image);
void image_use_elf(struct image *image, Elf *elf, const char *file);
void image_add_segment(struct image *image, u64 start, u64 size, u64 offset, u8 *bytes);
struct segment *image_segment(const struct image *image, u64 address);
/* The code at address, if there are size bytes of it. */
u8 *image_bytes(const struct image *image, u64 address, u64 size);

/* elf.c */
/* Returns NULL with errno set; ENOEXEC if it is not little-endian Arm ELF. */
Elf *elf_open(const char *path);
void elf_close(Elf *elf);
bool elf_is_32_bit(Elf *elf);
void format_build_id(char *text, const u8 *id, size_t size);
/* Leaves text empty if there is none. */
void elf_build_id(Elf *elf, char *text);
Elf_Scn *elf_section(Elf *elf, const char *name);
/* Returns 0 if there is no such symbol. */
u64 elf_symbol_address(Elf *elf, const char *name);

/* locate.c */
void locate_code(struct image *image);
/* Where "perf-cs record" saves a copy of the image, beside its recording. */
char *saved_code_path(const struct image *image);
/* Whether the image is one that --binary names. */
bool image_is_named(const struct image *image);
/* The file that holds the image's full symbols and DWARF, if it is not image->elf. */
Elf *image_debug_file(struct image *image);

/* symbols.c */
void image_load_functions(struct image *image);
/* Never NULL. The answer holds for all addresses below *end, if end is given. */
struct function *image_function(struct image *image, u64 address, u64 *end);
enum isa image_isa(struct image *image, u64 address);
/* Demangled and printable. */
const char *function_name(struct function *function);
/* A total order that does not depend on the order of decoding. */
int image_compare(const struct image *a, const struct image *b);
int function_compare(const struct function *a, const struct function *b);

/* Of two symbols at one address, the lesser names the function. */
u8 symbol_rank(const char *symbol, u8 binding);
int function_compare_aliases(const void *left, const void *right);

/* kallsyms.c */
/* Reads the file, once. Any thread may call this. */
struct kallsyms *kallsyms_index(struct image *image);
/* As image_function(). */
struct function *kallsyms_function(struct image *image, u64 address, u64 *end);

/* lines.c */
struct source_unit {
	u64 start, end;
	Dwarf_Die die;
};

struct source_line {
	const char *file;	/* equal names are equal pointers */
	int line;
};

bool image_line(struct image *image, u64 address, struct source_line *line);
/* Calls back with each run of addresses that has one line. Returns false without DWARF. */
bool image_each_line(struct image *image,
		     void (*visit)(struct image *image, u64 start, u64 end,
				   const struct source_line *line));

#endif
