// SPDX-License-Identifier: GPL-2.0-only
/* Indexing a flattened tree, and reading its nodes. */
#include "bringup/tree.h"

#define MAX_DEPTH	32
#define MAX_NAME	128

static const void *property_of(const struct node *node, const char *property, int *size)
{
	const void *value = fdt_getprop(node->tree->fdt, node->offset, property, size);

	if (!value)
		*size = 0;
	return value;
}

bool node_has(const struct node *node, const char *property)
{
	return fdt_getprop(node->tree->fdt, node->offset, property, NULL);
}

u32 node_cell(const struct node *node, const char *property, u32 otherwise)
{
	int size;
	const fdt32_t *cell = property_of(node, property, &size);

	return size >= 4 ? fdt32_ld(cell) : otherwise;
}

int node_lists(const struct node *node, const char *property, const char *string)
{
	int index = fdt_stringlist_search(node->tree->fdt, node->offset, property, string);

	return MAX(index, -1);
}

bool node_is(const struct node *node, const char *name)
{
	return node && starts_with(node->name, name) && strcspn(node->name, "@") == strlen(name);
}

struct node *node_child(const struct node *node, const char *name)
{
	struct node *child = node->child;

	while (child && !node_is(child, name))
		child = child->sibling;
	return child;
}

bool node_enabled(const struct node *node)
{
	for (; node; node = node->parent)
		if (node_has(node, "status") && node_lists(node, "status", "okay") &&
		    node_lists(node, "status", "ok"))
			return false;
	return true;
}

struct node *node_follow(const struct node *node, const char *property)
{
	u32 value = node_cell(node, property, 0);
	size_t rank = vec_rank(&node->tree->phandles, value, value);

	return rank && node->tree->phandles.at[rank - 1].value == value ?
	       node->tree->phandles.at[rank - 1].node : NULL;
}

static int by_place(const void *a, const void *b)
{
	return strcmp(((const struct tree_label *)a)->place, ((const struct tree_label *)b)->place);
}

static const char *label_at(const struct tree_label *labels, size_t count, const char *place)
{
	struct tree_label key = { place };
	struct tree_label *found = count ? bsearch(&key, labels, count, sizeof(key), by_place) : NULL;

	return found ? found->label : NULL;
}

const char *node_outside(const struct node *node, const char *property)
{
	char *place = xasprintf("%s:%s:0", node->path, property);
	const char *label = label_at(node->tree->fixups.at, node->tree->fixups.count, place);

	free(place);
	return label;
}

static u64 take_cells(const fdt32_t **cells, u32 count)
{
	u64 value = 0;

	while (count--)
		value = value << 32 | fdt32_ld((*cells)++);
	return value;
}

/* An overlay need not say how many cells its target has, so then the entry's length tells. */
static u32 address_cells(const struct node *bus, int size)
{
	return node_cell(bus, "#address-cells", bus->tree->overlay && size == 8 ? 1 : 2);
}

static u64 through_ranges(const struct node *bus, u64 address)
{
	u64 below = address_cells(bus, 0), above = address_cells(bus->parent, 0);
	u64 length = node_cell(bus, "#size-cells", 1), entry = 4 * (below + above + length);
	int size;
	const fdt32_t *cells = property_of(bus, "ranges", &size);

	for (; entry && (u64)size >= entry; size -= entry) {
		u64 child = take_cells(&cells, below), parent = take_cells(&cells, above);

		if (address - child < take_cells(&cells, length))
			return address - child + parent;
	}
	return address;
}

bool node_address(const struct node *node, u64 *address)
{
	int size;
	const fdt32_t *cells = property_of(node, "reg", &size);
	u32 count = node->parent ? address_cells(node->parent, size) : 0;

	if (!count || count > (u32)size / 4)
		return false;
	*address = take_cells(&cells, count);
	for (const struct node *bus = node->parent; bus->parent; bus = bus->parent)
		*address = through_ranges(bus, *address);
	return true;
}

static void add_nodes(struct tree *tree)
{
	struct node *last[MAX_DEPTH + 1] = {};
	int depth = -1, offset;
	size_t count = 0;

	/* Nodes point at each other, so their array must not move. */
	for (offset = 0; offset >= 0; offset = fdt_next_node(tree->fdt, offset, NULL))
		count++;
	vec_reserve(&tree->nodes, count);

	for (offset = fdt_next_node(tree->fdt, -1, &depth); offset >= 0 && depth >= 0;
	     offset = fdt_next_node(tree->fdt, offset, &depth)) {
		struct node *node = vec_add(&tree->nodes);
		u32 phandle = fdt_get_phandle(tree->fdt, offset);

		if (depth >= MAX_DEPTH)
			die("the tree nests more than %d nodes deep, which is the limit", MAX_DEPTH);
		node->tree = tree;
		node->offset = offset;
		node->name = printable(fdt_get_name(tree->fdt, offset, NULL) ?: "", MAX_NAME);
		node->parent = depth ? last[depth - 1] : NULL;
		node->path = node->parent ? concat(node->parent->path, "/", node->name, NULL) : "";
		if (last[depth])
			last[depth]->sibling = node;
		else if (node->parent)
			node->parent->child = node;
		last[depth] = node;
		last[depth + 1] = NULL;
		if (phandle && phandle != UINT32_MAX)
			vec_push(&tree->phandles, ((struct tree_phandle){ phandle, node }));
		tree->overlay |= node_is(node, "__overlay__");
	}
	if (!tree->nodes.count)
		die("the tree has no root node; compile or copy it again");
}

/* In __symbols__ and __fixups__ alike, a property is a label and its strings are places. */
static void add_labels(struct tree *tree, bool fixups)
{
	const struct node *node = node_child(tree->nodes.at, fixups ? "__fixups__" : "__symbols__");
	typeof(tree->symbols) *labels = fixups ? &tree->fixups : &tree->symbols;
	int offset, size;

	if (!node)
		return;
	fdt_for_each_property_offset(offset, tree->fdt, node->offset) {
		const char *name, *places = fdt_getprop_by_offset(tree->fdt, offset, &name, &size);

		if (!places || size < 1 || places[size - 1])
			continue;
		name = printable(name, MAX_NAME);
		for (const char *place = places; place < places + size; place += strlen(place) + 1)
			if (*place)
				vec_push(labels, ((struct tree_label){ place, name }));
	}
	vec_sort(labels, by_place);
}

static int by_value(const void *a, const void *b)
{
	return COMPARE(((const struct tree_phandle *)a)->value,
		       ((const struct tree_phandle *)b)->value);
}

struct tree *tree_index(const void *fdt)
{
	struct tree *tree = xcalloc(1, sizeof(*tree));

	tree->fdt = fdt;
	add_nodes(tree);
	vec_sort(&tree->phandles, by_value);
	add_labels(tree, false);
	add_labels(tree, true);
	vec_for_each(node, &tree->nodes)
		node->label = label_at(tree->symbols.at, tree->symbols.count, node->path);
	return tree;
}
