// SPDX-License-Identifier: GPL-2.0-only
/* Getting a flattened tree, from a file or from the running kernel. */
#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include "bringup/tree.h"

#define MAX_BLOB	(16 << 20)

/* Returns MAX_BLOB + 1 if there is more than fits, and -1 on an error. */
static ssize_t read_all(int fd, u8 *buffer)
{
	ssize_t size = 0, got = -1;

	while (fd >= 0 && (got = read(fd, buffer + size, MAX_BLOB + 1 - size)) > 0)
		size += got;
	return got < 0 ? -1 : size;
}

const void *blob_from_file(const char *path)
{
	int fd = strcmp(path, "-") != 0 ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
	u8 *blob = xmalloc(MAX_BLOB + 1);
	ssize_t size = read_all(fd, blob);
	int error;

	if (size < 0)
		die("cannot read %s: %m", path);
	close(fd);
	if (size < (ssize_t)sizeof(struct fdt_header) || fdt_magic(blob) != FDT_MAGIC)
		die("%s is no compiled device tree; %s", path,
		    memmem(blob, size, "/dts-v1/", strlen("/dts-v1/")) ?
		    "it is source, so compile it first: dtc -@ -O dtb -o FILE.dtb FILE.dts" :
		    "name a .dtb or .dtbo file");
	if (fdt_totalsize(blob) > MAX_BLOB)
		die("%s says that it is larger than %s, the limit for a device tree", path,
		    in_bytes(MAX_BLOB));
	error = fdt_check_full(blob, size);
	if (error)
		die("%s is damaged (%s); compile or copy it again", path, fdt_strerror(error));
	return blob;
}

static void need(int error)
{
	if (error)
		die("cannot take in " RUNNING_TREE " (%s); name the tree with --dtb",
		    fdt_strerror(error));
}

/* Properties must come before nodes. Those that only root may read are not about trace. */
static void copy_node(void *fdt, int parent, const char *directory, const char *name, u8 *value)
{
	int here = openat(parent, directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *entries = here < 0 ? NULL : fdopendir(here);
	struct dirent *entry;

	if (!entries)
		die("cannot read the tree's node %s: %m; name the tree with --dtb", directory);
	need(fdt_begin_node(fdt, name));
	while ((entry = readdir(entries))) {
		int fd = entry->d_type == DT_REG ?
			 openat(here, entry->d_name, O_RDONLY | O_CLOEXEC) : -1;
		ssize_t size = read_all(fd, value);

		if (size >= 0)
			need(fdt_property(fdt, entry->d_name, value, size));
		if (fd >= 0)
			close(fd);
	}
	rewinddir(entries);
	while ((entry = readdir(entries)))
		if (entry->d_type == DT_DIR && entry->d_name[0] != '.')
			copy_node(fdt, here, entry->d_name, entry->d_name, value);
	need(fdt_end_node(fdt));
	closedir(entries);
}

/* Unlike /sys/firmware/fdt, this has the overlays applied since boot, and anyone may read it. */
const void *blob_from_system(void)
{
	u8 *value = xmalloc(MAX_BLOB + 1);
	void *fdt = sparse_alloc(MAX_BLOB);

	need(fdt_create_with_flags(fdt, MAX_BLOB, FDT_CREATE_FLAG_NO_NAME_DEDUP));
	need(fdt_finish_reservemap(fdt));
	if (file_exists(RUNNING_TREE))
		copy_node(fdt, AT_FDCWD, RUNNING_TREE, "", value);
	else
		need(fdt_begin_node(fdt, "") ?: fdt_end_node(fdt));
	need(fdt_finish(fdt));
	free(value);
	return fdt;
}
