// SPDX-License-Identifier: GPL-2.0-only
#include "write/lines.h"

#define FLUSH_SIZE	BIT(16)
#define TIME_WIDTH	5

static DECLARE_VEC(char) text;
static size_t next_flush = FLUSH_SIZE;
static u64 keep, count;

void lines_start(u64 limit)
{
	keep = limit;
}

static void drop_old_lines(void)
{
	char *start = text.at + text.count;

	for (u64 ends = 0; start && ends <= keep; ends++)
		start = memrchr(text.at, '\n', start - text.at);
	if (start) {
		text.count -= start + 1 - text.at;
		memmove(text.at, start + 1, text.count);
	}
	next_flush = 16 * text.count + FLUSH_SIZE;
}

static void flush(void)
{
	if (fwrite(text.at, 1, text.count, stdout) != text.count)
		die("cannot write the output: %m");
	text.count = 0;
}

u64 lines_finish(void)
{
	if (count && keep)
		drop_old_lines();
	if (count)
		flush();
	return count;
}

char *line_start(void)
{
	vec_reserve(&text, text.count + LINE_ROOM);
	return text.at + text.count;
}

void line_end(char *end)
{
	*end++ = '\n';
	text.count = end - text.at;
	count++;
	if (likely(text.count < next_flush))
		return;
	if (keep)
		drop_old_lines();
	else
		flush();
}

char *put_hex(char *out, u64 value, int width)
{
	char *end = out + MAX(width, (67 - __builtin_clzll(value | 1)) / 4);

	for (char *digit = end; digit > out; value >>= 4)
		*--digit = "0123456789abcdef"[value & 0xf];
	return end;
}

char *put_decimal(char *out, u64 value, int width, char padding)
{
	char digits[20], *first = digits + sizeof(digits);

	do {
		*--first = '0' + value % 10;
		value /= 10;
	} while (value);
	for (width -= digits + sizeof(digits) - first; width > 0; width--)
		*out++ = padding;
	while (first < digits + sizeof(digits))
		*out++ = *first++;
	return out;
}

char *put_time(char *out, u64 nanoseconds)
{
	/* All but the last three digits are mostly those of the line before. */
	static char prefix[24];
	static u64 microseconds = UINT64_MAX;
	static size_t size;
	u32 rest = nanoseconds % 1000;

	if (nanoseconds / 1000 != microseconds) {
		char *end;

		microseconds = nanoseconds / 1000;
		end = put_decimal(prefix, microseconds / 1000000, TIME_WIDTH, ' ');
		*end++ = '.';
		size = put_decimal(end, microseconds % 1000000, 6, '0') - prefix;
	}
	memcpy(out, prefix, sizeof(prefix));
	out += size;
	*out++ = '0' + rest / 100;
	*out++ = '0' + rest / 10 % 10;
	*out++ = '0' + rest % 10;
	return out;
}
