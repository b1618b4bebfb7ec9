// SPDX-License-Identifier: GPL-2.0-only
/*
 * The static libraries of elfutils 0.192 call six wrappers of tsearch() that
 * they were shipped without. Their trees start with the root, and perf-cs never
 * shares an Elf or a Dwarf between threads at once. These are weak, so a
 * library that has its own keeps them.
 */
#include <search.h>
#include <stddef.h>

#pragma weak eu_search_tree_init
#pragma weak eu_search_tree_fini
#pragma weak eu_tsearch
#pragma weak eu_tfind
#pragma weak eu_tdelete
#pragma weak eu_tdestroy
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

void eu_search_tree_init(void **root)
{
	*root = NULL;
}

void eu_search_tree_fini(void **root, void (*release)(void *node))
{
	tdestroy(*root, release);
}

void *eu_tsearch(const void *key, void **root, __compar_fn_t compare)
{
	return tsearch(key, root, compare);
}

void *eu_tfind(const void *key, void **root, __compar_fn_t compare)
{
	return tfind(key, root, compare);
}

void *eu_tdelete(const void *key, void **root, __compar_fn_t compare)
{
	return tdelete(key, root, compare);
}

void eu_tdestroy(void **root, void (*release)(void *node))
{
	tdestroy(*root, release);
}
