// SPDX-License-Identifier: GPL-2.0-only
/* The shipped overlays, as overlays.mk packs them, and which one a tree is to match. */
#include "bringup/doctor.h"

#define NAME_SIZE 64

/* The labels are global, because arm64's GOT cannot tell two local ones apart. */
asm(".pushsection .rodata\n.balign 8\n.globl overlays_start, overlays_end\n"
	"overlays_start: .incbin \"overlays.bin\"\noverlays_end:\n.popsection");

/* A root lists its most specific compatible first. */
static int by_compatible(const struct fabric *fabric, const void *overlay)
{
	const char *compatible = fdt_stringlist_get(overlay, 0, "compatible", 0, NULL);
	int place = compatible ? node_lists(fabric->tree->nodes.at, "compatible", compatible) : -1;

	return place < 0 ? 0 : INT_MAX - place;
}

/* An overlay seldom names its SoC. It is the one that has most of its devices. */
static int by_addresses(const struct fabric *fabric, const struct fabric *shipped)
{
	size_t count = 0;

	for_each_device(known, shipped)
		for_each_device(device, fabric)
			count += device->has_address && device->address == known->address &&
				 device->kind == known->kind;
	return count >= 2 && 2 * count > fabric->devices.count ? count : 0;
}

struct fabric *shipped_overlay(const struct fabric *fabric, const char **name)
{
	bool nameless = fabric->tree->overlay && !node_has(fabric->tree->nodes.at, "compatible");
	struct fabric *best = NULL;
	int best_score = 0;

	for (const char *at = overlays_start; at < overlays_end;
	     at += NAME_SIZE + fdt_totalsize(at + NAME_SIZE)) {
		int score = nameless ? by_addresses(fabric, fabric_from_blob(at + NAME_SIZE)) :
			    by_compatible(fabric, at + NAME_SIZE);

		if (score > best_score) {
			best = fabric_from_blob(at + NAME_SIZE);
			best_score = score;
			*name = xstrndup(at, strcspn(at, " "));
		}
	}
	return best;
}
