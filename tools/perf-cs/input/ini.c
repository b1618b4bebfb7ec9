// SPDX-License-Identifier: GPL-2.0-only
/* INI files as people save them: any line ends, indents and letter case, and UTF-16. */
#include <dirent.h>
#include <ini.h>
#include <sys/mman.h>

#include "input/ini.h"

#define MAX_INI_SIZE	BIT(20)
#define MAX_INI_ENTRIES	8192

static char *find_in_any_case(const char *directory, const char *name)
{
	char *path = xasprintf("%s/%s", directory, name);
	DIR *listing = file_exists("%s", path) ? NULL : opendir(directory);
	struct dirent *entry;
	int matches = 0;

	while (listing && (entry = readdir(listing))) {
		if (strcasecmp(entry->d_name, name) != 0)
			continue;
		if (matches++)
			die("%s has several files called %s but for letter case: keep one",
			    directory, name);
		memcpy(path + strlen(directory) + 1, entry->d_name, strlen(name) + 1);
	}
	if (listing)
		closedir(listing);
	return path;
}

char *snapshot_path(const char *directory, const char *name)
{
	char *copy = xstrdup(name), *rest = copy, *path = xstrdup(*name == '/' ? "" : directory);
	const char *part;

	while ((part = strsep(&rest, "/\\"))) {
		char *longer = *part ? find_in_any_case(path, part) : xstrdup(path);

		free(path);
		path = longer;
	}
	free(copy);
	return path;
}

/* The text in UTF-8, with '\n' for each line end. */
static char *plain_text(const u8 *bytes, size_t size)
{
	bool little = size > 1 && bytes[0] == 0xff && bytes[1] == 0xfe;
	bool big = size > 1 && bytes[0] == 0xfe && bytes[1] == 0xff;
	size_t step = little || big ? 2 : 1;
	char *text = xmalloc(2 * size + 1), *out = text;
	u32 previous = 0;

	for (size_t at = step == 2 ? 2 : 0; at + step <= size; at += step) {
		u32 c = step == 1 ? bytes[at] : bytes[at + big] | bytes[at + little] << 8;

		if (c == '\r' || c == '\n') {
			if (c == '\r' || previous != '\r')
				*out++ = '\n';
		} else if (step == 2 && c >= 0x80) {
			if (c >= 0x800)
				*out++ = 0xe0 | c >> 12;
			*out++ = c >= 0x800 ? 0x80 | bits(c, 11, 6) : 0xc0 | c >> 6;
			*out++ = 0x80 | bits(c, 5, 0);
		} else if (c && c != '\032') {
			/* inih would end a key at the colon of "PC(size:64)". */
			*out++ = c == ':' ? '\032' : c;
		}
		previous = c;
	}
	*out = 0;
	return text;
}

static char *restored(const char *text, size_t length)
{
	char *copy;

	while (length && strchr(" \t", text[length - 1]))
		length--;
	if (length >= 2 && *text == '"' && text[length - 1] == '"') {
		text++;
		length -= 2;
	}
	copy = xstrndup(text, length);
	for (char *p = copy; (p = strchr(p, '\032'));)
		*p = ':';
	return copy;
}

static int add_entry(void *user, const char *section, const char *key, const char *value)
{
	struct ini *ini = user;

	if (ini->entries.count == MAX_INI_ENTRIES)
		die("%s has more than %d entries, which is the limit", ini->path, MAX_INI_ENTRIES);
	section += strspn(section, " \t");
	*vec_add(&ini->entries) = (struct ini_entry){
		restored(section, strlen(section)),
		/* A register's name may be followed by its number and size. */
		restored(key, strcasecmp(section, "regs") ? strlen(key) : strcspn(key, "(")),
		restored(value, strlen(value)),
	};
	return true;
}

void ini_load(struct ini *ini, const char *directory, const char *name)
{
	size_t size;
	char *text;
	u8 *bytes;
	int line;

	*ini = (struct ini){ snapshot_path(directory, name) };
	bytes = map_file(ini->path, &size);
	if (!bytes && errno == ENODATA)
		die("%s is empty: copy it again", ini->path);
	if (!bytes)
		die("cannot read %s: %m; a snapshot needs this file", ini->path);
	if (size > MAX_INI_SIZE)
		die("%s is larger than %s, which is the limit", ini->path, in_bytes(MAX_INI_SIZE));
	text = plain_text(bytes, size);
	munmap(bytes, size);
	ini_allow_multiline = false;
	ini_inline_comment_prefixes = ";#";
	ini_max_line = 4 * PATH_MAX;
	line = ini_parse_string(text, add_entry, ini);
	free(text);
	if (line)
		die("%s:%d: this line is not [section], key=value or a comment", ini->path, line);
}

void ini_free(struct ini *ini)
{
	vec_for_each(entry, &ini->entries) {
		free(entry->section);
		free(entry->key);
		free(entry->value);
	}
	free(ini->entries.at);
	free(ini->path);
}

const char *ini_get(const struct ini *ini, const char *section, const char *key)
{
	const char *value = NULL;

	vec_for_each(entry, &ini->entries) {
		if (strcasecmp(entry->key, key) != 0 || strcasecmp(entry->section, section) != 0)
			continue;
		if (value && strcasecmp(value, entry->value) != 0)
			die("%s: [%s] gives %s two values, '%s' and '%s': keep one", ini->path,
			    section, key, value, entry->value);
		value = entry->value;
	}
	return value;
}

const char *ini_need(const struct ini *ini, const char *section, const char *key)
{
	const char *value = ini_get(ini, section, key);

	if (!value || !*value)
		die("%s: [%s] lacks %s= or its value: add it", ini->path, section, key);
	return value;
}

u64 ini_number(const struct ini *ini, const char *section, const char *key, u64 fallback)
{
	const char *text = ini_get(ini, section, key);
	u64 value = fallback;

	if (text && !parse_u64(text, &value))
		die("%s: [%s] has %s=%s: write a decimal number, or 0x and a hexadecimal one",
		    ini->path, section, key, text);
	return value;
}
