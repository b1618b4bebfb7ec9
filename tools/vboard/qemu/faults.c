/*
 * Hardware faults, which ../faults.list names
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#include "qemu/osdep.h"
#include "qemu/error-report.h"
#include "fabric.h"

typedef struct Fault {
    const char *effect, *part;
} Fault;

static Fault *faults;
static size_t fault_count;

void faults_set(const char *list)
{
    g_auto(GStrv) items = g_strsplit(list, "+", 0);

    fault_count = g_strv_length(items);
    faults = g_new(Fault, fault_count);
    for (size_t i = 0; i < fault_count; i++) {
        char **words = g_strsplit(items[i], ":", 2);

        faults[i].effect = words[0];
        faults[i].part = words[1] && strcmp(words[1], "*") ? words[1] : "";
    }
}

bool has_fault(const Part *part, const char *effect)
{
    for (size_t i = 0; i < fault_count; i++) {
        if (g_str_equal(faults[i].effect, effect) &&
            g_str_has_prefix(part->name, faults[i].part)) {
            return true;
        }
    }
    return false;
}

/* Whatever was on @input gets this part's place. */
static void move_to_input(Part *parts, Part *moved, unsigned input)
{
    for (Part *part = parts; part->name; part++) {
        if (!g_strcmp0(part->outputs[0].part, moved->outputs[0].part) &&
            part->outputs[0].input == input) {
            part->outputs[0].input = moved->outputs[0].input;
        }
    }
    moved->outputs[0].input = input;
}

static void check_parts_exist(const Part *parts)
{
    for (size_t i = 0; i < fault_count; i++) {
        const Part *part = parts;

        while (part->name && !g_str_has_prefix(part->name, faults[i].part)) {
            part++;
        }
        if (!part->name) {
            error_report("this board has no part '%s': name one, as in "
                         "--fault NAME:%s", faults[i].part, parts->name);
            exit(EXIT_FAILURE);
        }
    }
}

const Part *faults_rewire(const Part *table)
{
    size_t count = 0;
    Part *parts;

    check_parts_exist(table);
    while (table[count++].name) {
        continue;
    }
    parts = g_memdup2(table, count * sizeof(*parts));
    for (Part *part = parts; part->name; part++) {
        for (unsigned input = 0; input < COMPONENT_MAX_INPUTS; input++) {
            g_autofree char *effect = g_strdup_printf("input-%u", input);

            if (has_fault(part, effect)) {
                move_to_input(parts, part, input);
            }
        }
        if (has_fault(part, "wrong-part")) {
            part->kind = &funnel_kind;
            part->devid = 0x34;
        }
        if (has_fault(part, "stream-id")) {
            part->stream_id ^= 0x400;
        }
    }
    return parts;
}
