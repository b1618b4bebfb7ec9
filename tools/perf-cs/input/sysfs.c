// SPDX-License-Identifier: GPL-2.0-only
/* The names of a trace unit's registers, and their values on the running system. */
#include <dirent.h>

#include "input/input.h"

static const struct register_names {
	const char *snapshot, *sysfs;
} etm4_names[UNIT_REGISTERS] = {
	[REG_CONFIG] = { "TRCCONFIGR", "mgmt/trcconfig" },
	[REG_TRACE_ID] = { "TRCTRACEIDR", "mgmt/trctraceid" },
	[REG_IDR0] = { "TRCIDR0", "trcidr/trcidr0" },
	[REG_IDR1] = { "TRCIDR1", "trcidr/trcidr1" },
	[REG_IDR2] = { "TRCIDR2", "trcidr/trcidr2" },
	[REG_IDR8] = { "TRCIDR8", "trcidr/trcidr8" },
	[REG_DEVARCH] = { "TRCDEVARCH", "mgmt/trcdevarch" },
}, etm3_names[UNIT_REGISTERS] = {
	[REG_CONFIG] = { "ETMCR", "mgmt/etmcr" },
	[REG_TRACE_ID] = { "ETMTRACEIDR", "mgmt/etmtraceidr" },
	[REG_IDR0] = { "ETMIDR", "mgmt/etmidr" },
	[REG_CCER] = { "ETMCCER", "mgmt/etmccer" },
};

const char *register_name(enum protocol protocol, enum unit_register reg)
{
	if (protocol == PROTOCOL_STM)
		return reg == REG_CONFIG ? "STMTCSR" : NULL;
	return (protocol < PROTOCOL_ETM4 ? etm3_names : etm4_names)[reg].snapshot;
}

static bool read_number(const char *device, const char *file, u64 *value)
{
	char *text = file ? read_text(CORESIGHT_DEVICES "/%s/%s", device, file) : NULL;
	bool valid = text && parse_u64(text, value);

	free(text);
	return valid;
}

static struct unit *read_stm(struct input *input, const char *device)
{
	u32 regs[UNIT_REGISTERS] = {};
	u64 id;

	if (!read_number(device, "traceid", &id))
		return NULL;
	/* STMTCSR: on, with timestamps and syncs. */
	regs[REG_CONFIG] = id << 16 | 7;
	return input_add_unit(input, PROTOCOL_STM, regs, -1);
}

struct unit *read_sysfs_unit(struct input *input, const char *device)
{
	u32 regs[UNIT_REGISTERS];
	u64 cpu, value;
	bool etm4 = read_number(device, etm4_names[REG_IDR0].sysfs, &value);

	if (starts_with(device, "stm"))
		return read_stm(input, device);
	if (!etm4 && !read_number(device, etm3_names[REG_IDR0].sysfs, &value))
		return NULL;
	for (int i = 0; i < UNIT_REGISTERS; i++)
		regs[i] = read_number(device, (etm4 ? etm4_names : etm3_names)[i].sysfs, &value) ?
			  value : 0;
	return input_add_unit(input, etm4 ? PROTOCOL_ETM4 : PROTOCOL_ETM3, regs,
			      read_number(device, "cpu", &cpu) ? (int)cpu : -1);
}

struct strings sysfs_devices(void)
{
	struct strings names = {};
	struct dirent **entries = NULL;
	int count = scandir(CORESIGHT_DEVICES, &entries, NULL, versionsort);

	for (int i = 0; i < count; i++) {
		if (*entries[i]->d_name != '.')
			vec_push(&names, xstrdup(entries[i]->d_name));
		free(entries[i]);
	}
	free(entries);
	if (!names.count)
		die("this machine shows no trace devices: %s",
		    "load the drivers on an Arm board; 'perf-cs doctor' tells what is missing");
	return names;
}
