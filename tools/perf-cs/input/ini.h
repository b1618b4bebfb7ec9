/* SPDX-License-Identifier: GPL-2.0-only */
/* An INI file in memory. Sections and keys match in any letter case. */
#ifndef PERF_CS_INI_H
#define PERF_CS_INI_H

#include "util/util.h"

struct ini_entry {
	char *section, *key, *value;
};

struct ini {
	char *path;
	DECLARE_VEC(struct ini_entry) entries;
};

/* The path of a file that a snapshot names, perhaps in Windows' way. */
char *snapshot_path(const char *directory, const char *name);
/* Dies if the file cannot be read or parsed. */
void ini_load(struct ini *ini, const char *directory, const char *name);
void ini_free(struct ini *ini);
/* Returns NULL if the key is absent; dies if it has two values. */
const char *ini_get(const struct ini *ini, const char *section, const char *key);
const char *ini_need(const struct ini *ini, const char *section, const char *key);
u64 ini_number(const struct ini *ini, const char *section, const char *key, u64 fallback);

#endif
