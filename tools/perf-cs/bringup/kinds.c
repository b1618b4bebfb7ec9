// SPDX-License-Identifier: GPL-2.0-only
/* What each compatible stands for. */
#include "bringup/fabric.h"

#define ARM(name)	"arm,coresight-" name
#define DESIGNER_ARM	0xbb

static const struct kind kinds[] = {
	{ ARM("etm4x"), "ETMv4", ROLE_SOURCE, 0, 1, "etm", "cstrace-etm4",
	  { 0x95d, 0x95e, 0x95a, 0x959 }, .mapped = true, .needs_cpu = true,
	  .acpi_ids = "ARMHC500" },
	{ ARM("etm4x-sysreg"), "ETMv4", ROLE_SOURCE, 0, 1, "etm", "cstrace-etm4", .needs_cpu = true },
	{ "arm,embedded-trace-extension", "ETE", ROLE_SOURCE, 0, 1, "ete", "cstrace-etm4",
	  .needs_cpu = true },
	/* It may belong to a core that does not run Linux, or be reached as a coprocessor. */
	{ ARM("etm3x"), "ETMv3", ROLE_SOURCE, 0, 1, "etm", "cstrace-etm3",
	  { 0x920, 0x921, 0x930, 0x931, 0x950, 0x955, 0x956, 0x95f } },
	{ "cstrace,remote-etm3x", "remote ETMv3", ROLE_SOURCE, 0, 1, "remote_etm", "cstrace-etm3",
	  .mapped = true },
	{ ARM("stm"), "STM", ROLE_SOURCE, 0, 1, "stm", "cstrace-stm", { 0x962, 0x963 },
	  .mapped = true, .acpi_ids = "ARMHC502", .amba_only = true },
	{ ARM("dummy-source"), "dummy source", ROLE_SOURCE, 0, 1 },

	{ ARM("dynamic-funnel"), "funnel", ROLE_LINK, 8, 1, "funnel", "cstrace-funnel",
	  { 0x908, 0x9eb }, .mapped = true, .acpi_ids = "ARMHC9FF" },
	{ ARM("funnel"), "funnel", ROLE_LINK, 8, 1, "funnel", "cstrace-funnel", .mapped = true,
	  .successor = ARM("dynamic-funnel") },
	{ ARM("static-funnel"), "static funnel", ROLE_LINK, ANY_PORTS, 1, "funnel", "cstrace-funnel",
	  .acpi_ids = "ARMHC9FE" },
	{ ARM("dynamic-replicator"), "replicator", ROLE_LINK, 1, 2, "replicator",
	  "cstrace-replicator", { 0x909, 0x9ec }, .mapped = true, .acpi_ids = "ARMHC98D" },
	{ "qcom,coresight-replicator1x", "replicator", ROLE_LINK, 1, 2, "replicator",
	  "cstrace-replicator", .mapped = true, .successor = ARM("dynamic-replicator") },
	{ ARM("static-replicator"), "static replicator", ROLE_LINK, 1, ANY_PORTS, "replicator",
	  "cstrace-replicator", .acpi_ids = "ARMHC985" },
	{ ARM("replicator"), "static replicator", ROLE_LINK, 1, ANY_PORTS, "replicator",
	  "cstrace-replicator", .successor = ARM("static-replicator") },

	{ ARM("tmc"), "TMC", ROLE_SINK, 1, 1, "tmc_", "cstrace-tmc", { 0x961, 0x9e8, 0x9e9, 0x9ea },
	  .mapped = true, .acpi_ids = "ARMHC501 ARMHC97C" },
	{ ARM("etb10"), "ETB10", ROLE_SINK, 1, 0, "etb", "cstrace-etb10", { 0x907 }, .mapped = true },
	{ "arm,trace-buffer-extension", "TRBE", ROLE_SINK, 0, 0, "trbe", "cstrace-trbe" },
	{ ARM("tpiu"), "TPIU", ROLE_EXIT, 1, 0, "tpiu", "cstrace-tpiu", { 0x912, 0x9e7 },
	  .mapped = true, .acpi_ids = "ARMHC979" },
	{ ARM("dummy-sink"), "dummy sink", ROLE_EXIT, 1, 0 },

	{ ARM("catu"), "CATU", ROLE_HELPER, 1, 0, "catu", "cstrace-catu", { 0x9ee }, .mapped = true,
	  .acpi_ids = "ARMHC9CA" },
	{ ARM("cti-v8-arch"), "CTI", ROLE_HELPER, 0, 0, "cti", "cstrace-cti", .mapped = true,
	  .needs_cpu = true },
	{ ARM("cti"), "CTI", ROLE_HELPER, 0, 0, "cti", "cstrace-cti", { 0x906, 0x9a8, 0x9ed },
	  .mapped = true },
	{ ARM("tsgen"), "timestamp generator", ROLE_HELPER, 0, 0, "tsgen", "cstrace-tsgen",
	  { 0x101 }, .mapped = true },
	{ "cstrace,cpu-pmu", "PMU", ROLE_HELPER, 0, 0, NULL, "cstrace-cpu-pmu", .mapped = true },
	{ ARM("cpu-debug"), "debug unit", ROLE_HELPER, 0, 0, .mapped = true, .needs_cpu = true },
};

/* Vendors add their own sources, links and helpers, which trace may pass through. */
static const struct kind unknown = { "", "other", ROLE_UNKNOWN, ANY_PORTS, ANY_PORTS };

const struct kind *kind_of_node(const struct node *node)
{
	if (node_has(node, "compatible"))
		for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
			if (node_lists(node, "compatible", kinds[i].compatible) >= 0)
				return &kinds[i];
	return node_child(node, "in-ports") || node_child(node, "out-ports") ? &unknown : NULL;
}

const struct kind *kind_of_part(u32 peripheral_id)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		for (const u16 *part = kinds[i].parts; *part; part++)
			if (bits(peripheral_id, 19, 0) == (DESIGNER_ARM << 12 | (u32)*part))
				return &kinds[i];
	return NULL;
}

const struct kind *kind_of_driver(const char *sysfs_name, bool mapped)
{
	const struct kind *found = &unknown;

	for (const struct kind *kind = kinds + ARRAY_SIZE(kinds); kind-- > kinds;)
		if (kind->sysfs && starts_with(sysfs_name, kind->sysfs) &&
		    (found == &unknown || kind->mapped == mapped))
			found = kind;
	return found;
}

const struct kind *kind_of_acpi_id(const char *id)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (kinds[i].acpi_ids && strlen(id) == strlen("ARMHC500") && strstr(kinds[i].acpi_ids, id))
			return &kinds[i];
	return NULL;
}

const struct kind *kind_named(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcmp(kinds[i].name, name))
			return &kinds[i];
	return &unknown;
}
