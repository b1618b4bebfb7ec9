// SPDX-License-Identifier: GPL-2.0-only
#include "bringup/fabric.h"
#include "commands/session.h"

void print_json_result(json_t *object)
{
	json_t *all = json_pack("{s:i}", "version", JSON_VERSION);

	json_object_update_new(all, object);
	json_dumpf(all, stdout, JSON_INDENT(1));
	putchar('\n');
	json_decref(all);
}
