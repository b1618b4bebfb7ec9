# SPDX-License-Identifier: GPL-2.0-only
# The programs that the tests of PMU events run.

workloads: $(BUILD)/workloads/misses $(BUILD)/workloads/pmu-state
