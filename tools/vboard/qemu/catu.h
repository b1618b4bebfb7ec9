/*
 * CoreSight Address Translation Unit
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_CATU_H
#define VBOARD_CATU_H

#include "fabric.h"

extern const ComponentKind catu_kind;

/*
 * Takes an address that @etr puts out through the CATU on its output, if it has
 * one. Returns false for a bus error.
 */
bool catu_translate(const Part *etr, uint64_t *address);

#endif
