/* SPDX-License-Identifier: GPL-2.0-only */
/* Types, allocation, messages and files: what every part of perf-cs uses. */
#ifndef PERF_CS_UTIL_H
#define PERF_CS_UTIL_H

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
/* xmalloc(), xasprintf() and the like, which exit when memory runs out. */
#include <libiberty/libiberty.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int32_t s32;
typedef int64_t s64;

#define __printf(string, first)	ATTRIBUTE_PRINTF(string, first)
#define __noreturn		ATTRIBUTE_NORETURN
#define __constructor		__attribute__((__constructor__))
#define likely(x)		__builtin_expect(!!(x), 1)
#define unlikely(x)		__builtin_expect(!!(x), 0)
#define BIT(n)			(1ULL << (n))
#define container_of(p, type, member) ((type *)((char *)(p) - offsetof(type, member)))
/* For qsort(): -1, 0 or 1. */
#define COMPARE(a, b)		(((a) > (b)) - ((a) < (b)))

#define EXIT_USAGE 2

/* Bits high:low of a register. */
static inline u64 bits(u64 value, int high, int low)
{
	return (value >> low) & (~0ULL >> ((63 - high + low) & 63));
}

static inline u16 le16(const void *p)
{
	u16 value;

	memcpy(&value, p, sizeof(value));
	return le16toh(value);
}

static inline u32 le32(const void *p)
{
	u32 value;

	memcpy(&value, p, sizeof(value));
	return le32toh(value);
}

static inline u64 le64(const void *p)
{
	u64 value;

	memcpy(&value, p, sizeof(value));
	return le64toh(value);
}

static inline bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* A growing array; all zeros is an empty one. Growing moves the elements. */
#define DECLARE_VEC(type) struct { typeof(type) *at; size_t count, room; }

void *vec_grow(void *at, size_t *room, size_t wanted, size_t size);

#define vec_reserve(v, wanted) ({						\
	if (unlikely((wanted) > (v)->room || !(v)->at))				\
		(v)->at = vec_grow((v)->at, &(v)->room, wanted, sizeof(*(v)->at)); \
})
/* Appends a zeroed element and points at it. */
#define vec_add(v) ({								\
	vec_reserve(v, (v)->count + 1);						\
	(typeof((v)->at))memset(&(v)->at[(v)->count++], 0, sizeof(*(v)->at));	\
})
#define vec_push(v, value) ({ *vec_add(v) = (value); })
#define vec_for_each(p, v) \
	for (typeof(&*(v)->at) (p) = (v)->at; (p) && (p) < (v)->at + (v)->count; (p)++)
#define vec_sort(v, compare) ({							\
	if ((v)->count)								\
		qsort((v)->at, (v)->count, sizeof(*(v)->at), compare);		\
})
/* The number of leading elements whose member is at most key, in an array sorted by it. */
#define vec_rank(v, member, key) ({						\
	size_t low_ = 0, high_ = (v)->count;					\
	while (low_ < high_) {							\
		size_t middle_ = (low_ + high_) / 2;				\
		if ((v)->at[middle_].member <= (key))				\
			low_ = middle_ + 1;					\
		else								\
			high_ = middle_;					\
	}									\
	low_;									\
})

/* Zeroed address space that takes memory only where it is written. */
void *sparse_alloc(size_t size);

/* message.c: everything here goes to stderr, as "perf-cs: ...". */
extern int failure_status;
__noreturn __printf(1, 2) void die(const char *format, ...);
__noreturn __printf(1, 2) void die_usage(const char *format, ...);
__printf(1, 2) void warn(const char *format, ...);
__printf(1, 2) void note(const char *format, ...);
/* Shows a line of progress on a terminal, once the work has taken a while. */
void progress(const char *what, u64 done, u64 total);
void progress_end(void);

/* text.c: the results of grouped() and in_bytes() last for the next eight calls. */
const char *grouped(u64 number);
const char *in_bytes(u64 bytes);
const char *plural(u64 count);
/* A copy that is valid UTF-8 without control characters; other bytes become '?'. */
char *printable(const char *text, size_t limit);
bool parse_u64(const char *text, u64 *value);

/* file.c */
/* The file's text without trailing white space, or NULL with errno set. */
__printf(1, 2) char *read_text(const char *path_format, ...);
/* Writes to a file that exists, as in sysfs. Returns false with errno set. */
__printf(2, 3) bool write_text(const char *text, const char *path_format, ...);
__printf(1, 2) bool file_exists(const char *path_format, ...);
/* Maps a regular file, copy-on-write. Returns NULL with errno set. */
u8 *map_file(const char *path, size_t *size);
/* Returns how many bytes there were, which is less than size only at the end. */
size_t read_at(int fd, void *buffer, size_t size, u64 offset);
/* Copies what is left of one file to another. Returns false with errno set. */
bool copy_stream(int from, int to);

/*
 * output.c: one result file at a time, which takes its name only when it is
 * whole. A path of NULL or "-" is stdout.
 */
FILE *output_open(const char *path, bool binary);
void output_close(FILE *file);

#endif
