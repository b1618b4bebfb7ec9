/* SPDX-License-Identifier: GPL-2.0-only */
/* What main() and exit() are called in a build for fuzzing. */
#ifndef PERF_CS_HARNESS_H
#define PERF_CS_HARNESS_H

int perf_cs_main(int argc, char **argv);
void perf_cs_exit(int status);

#endif
