/*
 * Hardware faults, which ../faults.list names
 *
 * SPDX-License-Identifier: GPL-2.0-only
 */
#ifndef VBOARD_FAULTS_H
#define VBOARD_FAULTS_H

#include "board.h"

/* @list is EFFECT:PART+EFFECT:PART..., where PART is a prefix or "*". */
void faults_set(const char *list);

bool has_fault(const Part *part, const char *effect);

/* Applies the faults that change the table itself, to a copy of it. */
const Part *faults_rewire(const Part *parts);

#endif
