// SPDX-License-Identifier: GPL-2.0-only
/* Numbers and names, as people read and type them. */
#include <ctype.h>
#include <jansson.h>

#include "util/util.h"

#define SCRATCH_SIZE 32

static char *scratch(void)
{
	static __thread char buffers[8][SCRATCH_SIZE];
	static __thread unsigned int next;

	return buffers[next++ % ARRAY_SIZE(buffers)];
}

const char *grouped(u64 number)
{
	char *p = scratch() + SCRATCH_SIZE;
	int digits = 0;

	*--p = 0;
	do {
		if (digits && digits % 3 == 0)
			*--p = ',';
		*--p = '0' + number % 10;
		digits++;
		number /= 10;
	} while (number);
	return p;
}

const char *in_bytes(u64 bytes)
{
	int power = bytes ? (63 - __builtin_clzll(bytes)) / 10 : 0;
	char *text = scratch();

	if (power)
		snprintf(text, SCRATCH_SIZE, "%.1f %ciB", (double)bytes / BIT(10 * power),
			 " KMGTPE"[power]);
	else
		snprintf(text, SCRATCH_SIZE, "%u byte%s", (unsigned int)bytes, plural(bytes));
	return text;
}

const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}

char *printable(const char *text, size_t limit)
{
	char *copy = xstrndup(text, limit);
	json_t *valid = json_string(copy);

	for (char *p = copy; *p; p++)
		if ((u8)*p < ' ' || *p == 0x7f || ((u8)*p > 0x7f && !valid))
			*p = '?';
	json_decref(valid);
	return copy;
}

bool parse_u64(const char *text, u64 *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return isdigit((u8)*text) && !*end && !errno;
}
