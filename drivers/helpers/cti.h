/* SPDX-License-Identifier: GPL-2.0-only */
/* The cross trigger interface, which joins devices' trigger wires to channels that CTIs share. */
#ifndef CSTRACE_CTI_H
#define CSTRACE_CTI_H

#include <cstrace/regs.h>

#define CTI_CONTROL		0x000
#define CTI_INTACK		0x010
#define CTI_APPSET		0x014
#define CTI_APPCLEAR		0x018
#define CTI_APPPULSE		0x01c
#define CTI_INEN(n)		(0x020 + 4 * (n))
#define CTI_OUTEN(n)		(0x0a0 + 4 * (n))
#define CTI_TRIGINSTATUS	0x130
#define CTI_TRIGOUTSTATUS	0x134
#define CTI_CHINSTATUS		0x138
#define CTI_CHOUTSTATUS		0x13c
#define CTI_GATE		0x140
#define CTI_ASICCTL		0x144

#define CTI_MAX_TRIGGERS	32
#define CTI_MAX_CONNECTIONS	32

enum cti_direction { CTI_IN, CTI_OUT, CTI_DIRECTIONS };

#define CTI_ENABLES(direction, n) ((direction) == CTI_IN ? CTI_INEN(n) : CTI_OUTEN(n))

/* The triggers of one direction in a connection, and their types in firmware's order. */
struct cti_signals {
	unsigned long mask;
	unsigned int count;
	u32 types[CTI_MAX_TRIGGERS];
};

#define CTI_CONNECTION_FILES 5

/**
 * struct cti_connection - the wires between a CTI and one other thing
 * @name: of that thing, unless it is a device with a driver
 * @node: its firmware node, if it is a trace device
 * @signals: the wires
 * @directory: the name of @group
 * @files: its files in sysfs
 * @attrs: those of @files that it has
 * @group: their directory
 */
struct cti_connection {
	char name[48];
	struct fwnode_handle *node;
	struct cti_signals signals[CTI_DIRECTIONS];

	char directory[16];
	struct dev_ext_attribute files[CTI_CONNECTION_FILES];
	struct attribute *attrs[CTI_CONNECTION_FILES + 1];
	struct attribute_group group;
};

#define CTI_FIXED_GROUPS 4

/**
 * struct cti - one CTI; all of it is under cs_mutex
 * @cs: the core's view
 * @ops: a copy, because its name and its files depend on firmware
 * @groups: its directories in sysfs
 * @nr_triggers: in each direction
 * @nr_channels: of the matrix
 * @has_asicctl: that register exists
 * @matrix: firmware's number for the matrix that it is on
 * @connections: what firmware says it is wired to
 * @nr_connections: how many
 * @wired: the triggers of all connections
 * @dangerous: outputs that firmware warns of, such as one that halts a core
 * @unfiltered: the user may attach those too
 * @settings: what the registers hold while it is enabled; see CTI_SETTING()
 * @pins: how often the user has enabled it
 * @trigger: which one the files inen and outen show
 * @channel: which one the chan_xtrigs files show
 */
struct cti {
	struct cs_device cs;
	struct cs_device_ops ops;
	const struct attribute_group *groups[CTI_FIXED_GROUPS + CTI_MAX_CONNECTIONS + 1];
	unsigned int nr_triggers;
	unsigned int nr_channels;
	bool has_asicctl;

	u32 matrix;
	struct cti_connection *connections[CTI_MAX_CONNECTIONS];
	unsigned int nr_connections;
	unsigned long wired[CTI_DIRECTIONS];
	unsigned long dangerous;

	bool unfiltered;
	u32 settings[CTI_ASICCTL / 4 + 1];
	unsigned int pins;
	u32 trigger;
	u32 channel;
};

#define CTI_SETTING(cti, offset) ((cti)->settings[(offset) / 4])

static inline struct cti *to_cti(struct cs_device *cs)
{
	return container_of(cs, struct cti, cs);
}

static inline u32 cti_all_channels(const struct cti *cti)
{
	return BIT(cti->nr_channels) - 1;
}

/* cti.c */
void cti_write(struct cti *cti, unsigned int offset, u32 value);
void cti_clear_settings(struct cti *cti);

/* cti-connections.c */
int cti_read_connections(struct cti *cti);

/* cti-sysfs.c */
extern const struct attribute_group *const cti_fixed_groups[CTI_FIXED_GROUPS];

#endif
