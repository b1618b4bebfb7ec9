/* SPDX-License-Identifier: GPL-2.0-only */
/* The trace devices that a tree describes, and the links between them. */
#ifndef PERF_CS_FABRIC_H
#define PERF_CS_FABRIC_H

#include <jansson.h>

#include "bringup/tree.h"

#define CORESIGHT_BUS	"/sys/bus/coresight"
#define DRIVER_PORTS	32	/* the most that the drivers allow a device */
#define ANY_PORTS	UINT32_MAX

enum role {
	ROLE_SOURCE,
	ROLE_LINK,
	ROLE_SINK,	/* one with an output is a link as well */
	ROLE_EXIT,	/* trace leaves the chip there */
	ROLE_HELPER,
	ROLE_UNKNOWN,
};

/* One row for each compatible. */
struct kind {
	const char *compatible;
	const char *name;
	enum role role;
	u32 inputs, outputs;	/* the most that one can have */
	const char *sysfs;	/* how its name on the coresight bus starts, if it joins that */
	const char *module;	/* NULL if cstrace has no driver for it */
	u16 parts[9];		/* the part numbers that only it has */
	bool mapped;		/* it has registers in memory */
	bool needs_cpu;
	const char *acpi_ids;	/* separated by blanks */
	bool amba_only;		/* its driver binds by the ID registers alone */
	const char *successor;	/* if the compatible is obsolete */
};

struct endpoint {
	struct node *node;
	struct device *device;
	bool output;
	bool legacy;		/* it is under neither in-ports nor out-ports */
	u32 port;
	struct endpoint *remote;
	bool outside;		/* in an overlay: it leads into the base tree */
	bool faulty;
	bool kept;		/* it serves a link that needs no correction */
	struct link *replaced_by;
};

struct wire {
	struct device *from, *to;
	u32 output, input;
};

struct link {
	struct wire wire;	/* as corrected, if it has been */
	struct wire described;	/* all zeros if the tree lacks it */
	struct endpoint *endpoint;
	const char *correction;	/* the evidence for one */
	struct link *group;	/* corrections that must be made together */
	bool matched;		/* with a link of the shipped overlay */
	bool proven;		/* trace has come through it */
	unsigned int probed;	/* the last round in which no guess for it worked */
	unsigned int failures;	/* trials through it that failed */
	bool blamed;		/* a finding explains why trace does not */
};

struct links {
	struct link **at;
	size_t count, room;
};

struct device {
	struct node *node;
	const struct kind *kind;
	size_t index;		/* in the fabric */
	const char *name;	/* the driver's if it has one, else the node's */
	const char *type;	/* the kind's name, or for a TMC which one it is */
	bool enabled, has_address;
	u64 address;
	int cpu;		/* or -1 */
	u64 buffer_size;	/* or 0 if that is unknown */
	DECLARE_VEC(struct endpoint *) endpoints;
	struct links out;

	/* On the running system */
	bool needs_driver;
	const char *bus_path;	/* its directory on the AMBA or platform bus */
	bool registered;	/* its driver has made it ready for use */
	bool offline;		/* its CPU is */
	const char *user;	/* the session that has it */
	const struct unit *unit;

	bool blamed;		/* a finding explains why it does not work */
	struct device *twin;	/* the same device in the shipped overlay, and back */
	struct link *reached_by;
	bool drawn;
};

struct devices {
	struct device **at;
	size_t count, room;
};

struct fabric {
	struct tree *tree;
	bool running;
	struct devices devices;	/* sources by CPU, then all by address */
};

#define for_each_in(item, list)							\
	for (typeof(*(list)->at) (item), *at_##item = (list)->at;			\
	     at_##item && at_##item < (list)->at + (list)->count && ((item) = *at_##item); \
	     at_##item++)
#define for_each_device(device, fabric) for_each_in(device, &(fabric)->devices)

/* kinds.c */
const struct kind *kind_of_node(const struct node *node);
const struct kind *kind_of_part(u32 peripheral_id);
const struct kind *kind_of_driver(const char *sysfs_name, bool mapped);
const struct kind *kind_of_acpi_id(const char *id);
const struct kind *kind_named(const char *name);

/* fabric.c */
struct fabric *fabric_from_blob(const void *fdt);
struct device *fabric_add_device(struct fabric *fabric, struct node *node, const struct kind *kind);
struct link *fabric_add_link(struct wire wire);
void fabric_sort(struct fabric *fabric);
struct link *link_from(const struct device *device, u32 output);
bool is_a(const struct device *device, const char *type);
bool in_memory(const struct device *sink);

/* running.c */
/* That of a file, or without one the running system's, with its drivers' state. */
struct fabric *fabric_open(const char *dtb);
u64 read_number(const char *directory, const char *file, u64 otherwise);

/* acpi.c */
/* Takes a directory on the ACPI bus. */
void add_acpi_device(struct fabric *fabric, const char *directory);
struct device *add_without_node(struct fabric *fabric, const char *path, const struct kind *kind);

/* json.c */
/* Adds the version, and prints it. */
void print_json_result(json_t *object);

/* routes.c */
/*
 * The usable devices downstream of one, nearest first. The list, and each one's
 * reached_by, last until the next search.
 */
const struct devices *search_from(struct device *start);
/* The links from the last search's start to a device that it reached. */
struct links route_to(const struct device *end);
bool usable(const struct device *device);
bool ends_trace(const struct device *device);
/* The one that the drivers pick, or NULL if there is none or the tree doesn't tell. */
struct device *default_sink(struct device *source);

#endif
