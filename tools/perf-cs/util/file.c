// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/util.h"

#define FORMAT_PATH(path, format) ({			\
	va_list args;					\
	va_start(args, format);				\
	vsnprintf(path, sizeof(path), format, args);	\
	va_end(args);					\
})

char *read_text(const char *path_format, ...)
{
	char path[PATH_MAX], *text = NULL;
	struct stat status;
	size_t room = 0;
	ssize_t length;
	FILE *file;
	int error;

	FORMAT_PATH(path, path_format);
	file = fopen(path, "re");
	if (!file)
		return NULL;
	/* Growing to the size of kallsyms would copy it twice over. */
	if (!fstat(fileno(file), &status) && status.st_size > 0) {
		room = status.st_size + 2;
		text = malloc(room);
	}
	length = getdelim(&text, &room, 0, file);
	error = ferror(file) ? errno : 0;
	fclose(file);
	if (length < 0) {
		free(text);
		errno = error;
		return error ? NULL : xstrdup("");
	}
	while (length && isspace((u8)text[length - 1]))
		text[--length] = 0;
	return text;
}

bool write_text(const char *text, const char *path_format, ...)
{
	char path[PATH_MAX];
	bool written;
	int fd;

	FORMAT_PATH(path, path_format);
	fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	written = write(fd, text, strlen(text)) >= 0;
	close(fd);
	return written;
}

bool file_exists(const char *path_format, ...)
{
	char path[PATH_MAX];

	FORMAT_PATH(path, path_format);
	return !access(path, F_OK);
}

u8 *map_file(const char *path, size_t *size)
{
	void *data = MAP_FAILED;
	struct stat status;
	int fd;

	/* A path from a recording may name a device, which must not be opened. */
	if (stat(path, &status))
		return NULL;
	if (!S_ISREG(status.st_mode) || !status.st_size) {
		errno = S_ISDIR(status.st_mode) ? EISDIR : ENODATA;
		return NULL;
	}
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	*size = status.st_size;
	data = mmap(NULL, *size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, fd, 0);
	close(fd);
	return data == MAP_FAILED ? NULL : data;
}

size_t read_at(int fd, void *buffer, size_t size, u64 offset)
{
	size_t done = 0;

	while (done < size && offset <= (u64)INT64_MAX - size) {
		ssize_t got = pread(fd, (u8 *)buffer + done, size - done, offset + done);

		if (got < 0)
			die("cannot read the input at offset %" PRIu64 ": %m", offset + done);
		if (!got)
			break;
		done += got;
	}
	return done;
}

bool copy_stream(int from, int to)
{
	u8 buffer[1 << 16];
	ssize_t got;

	while ((got = read(from, buffer, sizeof(buffer))) > 0) {
		for (ssize_t done = 0, put; done < got; done += put) {
			put = write(to, buffer + done, got - done);
			if (put < 0)
				return false;
		}
	}
	return !got;
}
