/* SPDX-License-Identifier: GPL-2.0-only */
/* A device tree or an overlay, indexed so that no question about it takes a scan. */
#ifndef PERF_CS_TREE_H
#define PERF_CS_TREE_H

#include <libfdt.h>

#include "util/util.h"

#define TREE_IN_SYSFS	"/firmware/devicetree/base"
#define RUNNING_TREE	"/sys" TREE_IN_SYSFS

struct node {
	const struct tree *tree;
	int offset;
	const char *name, *path;	/* printable */
	const char *label;		/* if the tree was built with -@ */
	struct node *parent, *child, *sibling;
	/* The fabric's view of it. */
	struct device *device;
	struct endpoint *endpoint;
};

struct tree_label {
	const char *place, *label;
};

struct tree_phandle {
	u32 value;
	struct node *node;
};

struct tree {
	const void *fdt;
	bool overlay;
	DECLARE_VEC(struct node) nodes;		/* the root is first */
	DECLARE_VEC(struct tree_phandle) phandles;
	DECLARE_VEC(struct tree_label) symbols, fixups;
};

/* blob.c: both exit with a message unless they get a sound tree. */
const void *blob_from_file(const char *path);
const void *blob_from_system(void);

/* tree.c */
struct tree *tree_index(const void *fdt);
bool node_has(const struct node *node, const char *property);
/* The first cell of a property. */
u32 node_cell(const struct node *node, const char *property, u32 otherwise);
/* The place of a string in a property's list, or -1. */
int node_lists(const struct node *node, const char *property, const char *string);
/* Whether its name is this one, with or without a unit address. */
bool node_is(const struct node *node, const char *name);
struct node *node_child(const struct node *node, const char *name);
bool node_enabled(const struct node *node);
/* What a property's first phandle refers to. */
struct node *node_follow(const struct node *node, const char *property);
/* In an overlay: the label in the base tree that a property's first phandle refers to. */
const char *node_outside(const struct node *node, const char *property);
/* The start of its first reg entry, as a CPU sees it. */
bool node_address(const struct node *node, u64 *address);

#endif
