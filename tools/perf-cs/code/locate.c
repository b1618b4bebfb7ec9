// SPDX-License-Identifier: GPL-2.0-only
/* Finds the file that was traced, and refuses any other. */
#include <gelf.h>
#include <libgen.h>

#include "code/image.h"

#define DEBUGINFOD_CLIENT "debuginfod-find"

struct code_search code_search;

struct search {
	struct image *image;
	const char *build_id;
	bool wants_debug;
	Elf *elf;
	char *file;
	char *rejected;		/* about the first file that was there, but wrong */
};

/* Old versions of perf pad a short build ID with zeros. */
static bool same_build_id(const char *recorded, const char *found)
{
	size_t length = strlen(found);

	return length && !strncmp(recorded, found, length) &&
	       !recorded[length + strspn(recorded + length, "0")];
}

static char *objection(const struct search *search, Elf *elf, const char *path)
{
	char id[sizeof(search->image->build_id)];

	elf_build_id(elf, id);
	if (*search->build_id && !same_build_id(search->build_id, id))
		return xasprintf("%s has changed since the recording (build ID %s, recorded %s)",
				 path, *id ? id : "none", search->build_id);
	if (search->wants_debug ? !elf_section(elf, ".symtab") && !elf_section(elf, ".debug_info") :
				  elf_section(elf, ".shstrtab") && !elf_section(elf, ".text"))
		return xasprintf("%s holds no code", path);
	return NULL;
}

/* Takes the path over. */
static void try(struct search *search, char *path)
{
	char *why = NULL;
	Elf *elf;

	if (search->elf || !path) {
		free(path);
		return;
	}
	elf = elf_open(path);
	if (elf)
		why = objection(search, elf, path);
	else if (errno == ENOEXEC)
		why = xasprintf("%s is not an Arm ELF file", path);
	else if (errno != ENOENT && errno != ENOTDIR)
		why = xasprintf("%s cannot be read: %m", path);
	if (elf && !why) {
		search->elf = elf;
		search->file = path;
		return;
	}
	if (elf)
		elf_close(elf);
	if (search->rejected)
		free(why);
	else
		search->rejected = why;
	free(path);
}

/* Returns the path of the download. Nothing is asked unless the user names servers. */
static char *ask_debuginfod(const struct search *search, const char *what)
{
	const char *const argv[] = { DEBUGINFOD_CLIENT, what, search->build_id, NULL };
	const char *servers = getenv("DEBUGINFOD_URLS");
	struct pex_obj *child;
	char path[PATH_MAX] = "";
	static bool broken;
	FILE *answer;
	int error;

	if (search->elf || broken || !servers || !*servers)
		return NULL;
	child = pex_init(PEX_USE_PIPES, "perf-cs", NULL);
	if (pex_run(child, PEX_SEARCH, argv[0], (char **)argv, NULL, "/dev/null", &error)) {
		warn("DEBUGINFOD_URLS is set, but debuginfod-find does not run: %s",
		     "install the package debuginfod");
		broken = true;
	} else {
		answer = pex_read_output(child, 0);
		if (answer && fgets(path, sizeof(path), answer))
			path[strcspn(path, "\n")] = 0;
	}
	pex_free(child);
	return *path ? xstrdup(path) : NULL;
}

static char *in_perf_cache(const char *home, const char *id, const char *name)
{
	return xasprintf("%s/.debug/.build-id/%.2s/%s/%s", home ?: "", id, id + 2, name);
}

static const char *file_name(const struct image *image)
{
	if (!strcmp(image->path, "[vdso32]"))
		return "vdso32";
	return strcmp(image->path, "[vdso]") ? lbasename(image->path) : "vdso";
}

static void try_named_by_user(struct search *search)
{
	const struct image *image = search->image;

	if (image->kind == IMAGE_KERNEL && code_search.vmlinux)
		try(search, xstrdup(code_search.vmlinux));
	vec_for_each(binary, &code_search.binaries) {
		char *rejected = search->rejected;
		bool same_name = !strcmp(lbasename(*binary), file_name(image));

		if (same_name || *search->build_id)
			try(search, xstrdup(*binary));
		/* That some other program is not this one is no news. */
		if (!same_name && !rejected) {
			free(search->rejected);
			search->rejected = NULL;
		}
	}
	vec_for_each(root, &code_search.sysroots) {
		try(search, xasprintf("%s%s", *root, image->path));
		try(search, xasprintf("%s/%s", *root, file_name(image)));
	}
}

static void try_elsewhere(struct search *search)
{
	const struct image *image = search->image;
	const char *id = search->build_id;
	const char *kind = strcmp(image->path, "[vdso]") ? "elf" : "vdso";
	char *recording = xstrdup(image->recording), *beside = dirname(recording);

	if (*id) {
		try(search, in_perf_cache(getenv("HOME"), id, kind));
		try(search, in_perf_cache(beside, id, kind));
	}
	try(search, xasprintf("%s/%s", beside, file_name(image)));
	if (*id)
		try(search, ask_debuginfod(search, "executable"));
	free(recording);
}

static const char *advice(const struct image *image)
{
	if (image->kind == IMAGE_KERNEL)
		return "name the kernel with --vmlinux or, on arm64, record with --kcore";
	if (!strcmp(image->path, "[vdso]"))
		return "copy ~/.debug from the traced machine, or record with 'perf-cs record'";
	if (!strcmp(image->path, "[vdso32]"))
		return "only 'perf-cs record -- PROGRAM' saves it, if PROGRAM is 32-bit";
	return "name the traced one with --binary, or its root with --sysroot";
}

static void place_kernel(struct image *image, Elf *elf, const char *file)
{
	u64 linked = elf_symbol_address(elf, image->anchor);

	if (!linked || !image->anchor_address) {
		image->problem = linked ?
			"the recording hides the kernel's address; record as root, with --kcore" :
			xasprintf("%s has no symbol %s; name an unstripped one with --vmlinux",
				  file, image->anchor);
		return;
	}
	image_use_elf(image, elf, file);
	image->slide = image->anchor_address - linked;
	image->caveat = VMLINUX_CAVEAT "; record with --kcore";
}

char *saved_code_path(const struct image *image)
{
	return xasprintf("%s.code/%s", image->recording,
			 *image->build_id && *image->path == '/' ? image->build_id : file_name(image));
}

bool image_is_named(const struct image *image)
{
	vec_for_each(binary, &code_search.binaries)
		if (image->file && starts_with(*binary, image->file) &&
		    strchr("@", (*binary)[strlen(image->file)]))
			return true;
	return false;
}

void locate_code(struct image *image)
{
	struct search search = { image, image->build_id };
	bool named, saved;

	try_named_by_user(&search);
	named = search.elf;
	try(&search, saved_code_path(image));
	saved = search.elf && !named;
	if (*image->path == '/')
		try(&search, xstrdup(image->path));
	try_elsewhere(&search);

	if (!search.elf) {
		image->problem = xasprintf("%s; %s", search.rejected ?: "the file was not found",
					   advice(image));
	} else if (image->kind == IMAGE_KERNEL) {
		place_kernel(image, search.elf, search.file);
	} else {
		image_use_elf(image, search.elf, search.file);
		/* Newer perf gives the vDSO no build ID, and "perf-cs record" saves the true one. */
		if (!*image->build_id && !(saved && *image->path == '['))
			image->caveat = "the recording has no build ID to check it against";
	}
	free(search.rejected);
	free(search.file);
}

Elf *image_debug_file(struct image *image)
{
	char id[sizeof(image->build_id)] = "";
	struct search search = { image, id, .wants_debug = true };

	if (image->has_debug)
		return image->debug;
	image->has_debug = true;
	if (image->elf)
		elf_build_id(image->elf, id);
	if (!*id || elf_section(image->elf, ".debug_info"))
		return NULL;
	vec_for_each(root, &code_search.sysroots)
		try(&search, xasprintf("%s/usr/lib/debug/.build-id/%.2s/%s.debug",
				       *root, id, id + 2));
	try(&search, xasprintf("/usr/lib/debug/.build-id/%.2s/%s.debug", id, id + 2));
	try(&search, in_perf_cache(getenv("HOME"), id, "debug"));
	try(&search, xasprintf("%s.debug", image->file));
	try(&search, ask_debuginfod(&search, "debuginfo"));
	vec_for_each(binary, &code_search.binaries)
		try(&search, xstrdup(*binary));
	free(search.rejected);
	free(search.file);
	image->debug = search.elf;
	return image->debug;
}
