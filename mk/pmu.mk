# SPDX-License-Identifier: GPL-2.0-only
# The programs that the tests of PMU events run, and the benchmark of the TRBE.

workloads: $(BUILD)/workloads/misses $(BUILD)/workloads/pmu-state

BENCHES += bench-trbe
.PHONY: bench-trbe
bench-trbe: workloads
	bench/trbe $(BENCH_OPTIONS)
