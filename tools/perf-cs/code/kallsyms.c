// SPDX-License-Identifier: GPL-2.0-only
/*
 * The functions of a copy of kernel memory. Few of a kernel's hundred thousand
 * ever run, so the file is only indexed, and each is made when it is asked for.
 */
#include <pthread.h>

#include "code/image.h"

/* A line is an address, a letter and a name, with spaces between. */
#define LETTER_AND_SPACES 3

struct kernel_symbol {
	u64 start;
	u32 offset;		/* of its letter */
	u32 function;		/* 0 until it is made */
};

struct kallsyms {
	const char *text, *end;
	int error;		/* until it has been reported */
	DECLARE_VEC(struct kernel_symbol) symbols;
	DECLARE_VEC(struct function *) functions;
};

/* Eight digits at a time; strtoull() would take a third of the time of a short trace. */
static u64 parse_hex(const char *text, size_t digits)
{
	u64 value = 0;

	for (; digits >= 8; digits -= 8, text += 8) {
		u64 word = __builtin_bswap64(le64(text));

		word = (word + 9 * (word >> 6 & 0x0101010101010101ULL)) & 0x0f0f0f0f0f0f0f0fULL;
		word = (word | word >> 4) & 0x00ff00ff00ff00ffULL;
		word = (word | word >> 8) & 0x0000ffff0000ffffULL;
		value = value << 32 | (u32)(word | word >> 16);
	}
	return value;
}

static int compare_symbols(const void *left, const void *right)
{
	const struct kernel_symbol *a = left, *b = right;

	return COMPARE(a->start, b->start);
}

/* The kernel's own symbols come sorted, and those of its modules follow in no order. */
static void sort_symbols(struct kallsyms *table)
{
	struct kernel_symbol *at = table->symbols.at, *rest;
	size_t count = table->symbols.count, sorted = !!count, left;

	while (sorted < count && at[sorted - 1].start <= at[sorted].start)
		sorted++;
	left = count - sorted;
	if (!left)
		return;
	rest = xmemdup(at + sorted, left * sizeof(*at), left * sizeof(*at));
	qsort(rest, left, sizeof(*rest), compare_symbols);
	while (left)
		at[--count] = sorted && at[sorted - 1].start > rest[left - 1].start ? at[--sorted] :
										      rest[--left];
	free(rest);
}

static struct kallsyms *load(const char *path)
{
	struct kallsyms *table = xcalloc(1, sizeof(*table));
	size_t size = 0, digits;
	const char *line, *end;

	vec_add(&table->functions);
	table->text = (const char *)map_file(path, &size);
	if (!table->text) {
		table->error = errno;
		return table;
	}
	table->end = table->text + MIN(size, UINT32_MAX);
	digits = size > 8 && table->text[8] == ' ' ? 8 : 16;
	for (line = table->text; line < table->end; line = end + (end < table->end)) {
		end = memchr(line, '\n', table->end - line) ?: table->end;
		if ((size_t)(end - line) > digits + LETTER_AND_SPACES && line[digits] == ' ' &&
		    ((line[digits + 1] | ' ') == 't' || (line[digits + 1] | ' ') == 'w') &&
		    line[digits + LETTER_AND_SPACES] != '$')
			*vec_add(&table->symbols) = (struct kernel_symbol){
				parse_hex(line, digits), line + digits + 1 - table->text,
			};
	}
	sort_symbols(table);
	return table;
}

struct kallsyms *kallsyms_index(struct image *image)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&lock);
	if (!image->kernel_symbols)
		image->kernel_symbols = load(image->kallsyms);
	pthread_mutex_unlock(&lock);
	return image->kernel_symbols;
}

static struct function describe(const struct kallsyms *table, const struct kernel_symbol *symbol)
{
	const char *letter = table->text + symbol->offset, *name = letter + 2, *end = name;
	char *copy;

	while (end < table->end && (u8)*end > ' ')
		end++;
	copy = xstrndup(name, end - name);
	return (struct function){ symbol->start, .symbol = copy,
				  .rank = symbol_rank(copy, *letter == 'T' ? 0 : 2) };
}

/* Takes the last of the symbols at one address, and picks the best of them. */
static struct function *make_function(struct kallsyms *table, const struct kernel_symbol *last)
{
	struct function best = describe(table, last);

	for (; last > table->symbols.at && last[-1].start == best.start; last--) {
		struct function other = describe(table, last - 1);
		bool better = function_compare_aliases(&other, &best) < 0;

		free((char *)(better ? best : other).symbol);
		best = better ? other : best;
	}
	return xmemdup(&best, sizeof(best), sizeof(best));
}

struct function *kallsyms_function(struct image *image, u64 address, u64 *end)
{
	struct kallsyms *table = kallsyms_index(image);
	size_t rank = vec_rank(&table->symbols, start, address);
	struct kernel_symbol *symbol = rank ? &table->symbols.at[rank - 1] : NULL;
	struct function *function;

	if (table->error)
		warn("the kernel has no symbols: cannot read %s: %s", image->kallsyms,
		     strerror(table->error));
	table->error = 0;
	*end = rank < table->symbols.count ? table->symbols.at[rank].start : UINT64_MAX;
	if (!symbol || (!symbol->function && !image_segment(image, symbol->start)))
		return &image->unknown;
	if (!symbol->function) {
		function = make_function(table, symbol);
		function->image = image;
		function->end = *end;
		symbol->function = table->functions.count;
		vec_push(&table->functions, function);
	}
	return table->functions.at[symbol->function];
}
