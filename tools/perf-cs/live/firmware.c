// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "live/live.h"

/* Reading a register of such a unit would power its core up. */
static bool is_remote(const char *device)
{
	return !file_exists(CORESIGHT_DEVICES "/%s/cpu", device) &&
	       (file_exists(CORESIGHT_DEVICES "/%s/mgmt/etmidr", device) ||
		file_exists(CORESIGHT_DEVICES "/%s/trcidr", device));
}

/* Its label, if that can name a file and a key in a snapshot. */
static const char *core_of(const char *device)
{
	char *label = read_text(CORESIGHT_DEVICES "/%s/label", device);
	bool plain = label && *label;

	for (const char *c = label; plain && *c; c++)
		plain = isalnum((u8)*c) || strchr("-_", *c);
	if (plain)
		return label;
	free(label);
	return device;
}

static struct firmware find_one(const char *argument, const struct strings *devices)
{
	const char *equals = strchr(argument, '=');
	char *wanted = xstrndup(argument, equals ? equals - argument : 0), *names = xstrdup("");
	struct firmware found = {};

	vec_for_each(device, devices) {
		const char *core = is_remote(*device) ? core_of(*device) : NULL;

		if (core && (!strcasecmp(wanted, core) || !strcasecmp(wanted, *device)))
			found = (struct firmware){ *device, core, equals + 1 };
		if (core)
			names = reconcat(names, names, " ", core, NULL);
	}
	if (!*names)
		die("this machine shows no trace unit of a core outside Linux: see 'perf-cs topology'");
	if (!found.device)
		die_usage("--firmware takes CORE=FILE, not '%s'; CORE is one of%s", argument, names);
	free(names);
	free(wanted);
	return found;
}

struct firmwares find_firmware(const struct strings *arguments, const struct strings *devices)
{
	struct firmwares all = {};

	vec_for_each(argument, arguments) {
		struct firmware found = find_one(*argument, devices);
		Elf *elf = elf_open(found.file);

		if (!elf)
			die("cannot use %s as firmware: %s", found.file,
			    errno == ENOEXEC ? "it is not an Arm ELF file" : strerror(errno));
		elf_close(elf);
		vec_for_each(other, &all)
			if (other->device == found.device)
				die_usage("--firmware names %s twice", found.name);
		vec_push(&all, found);
	}
	return all;
}
