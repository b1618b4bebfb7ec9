# SPDX-License-Identifier: GPL-2.0-only
# The arm64 programs that tests and benchmarks trace.

WORKLOADS := $(addprefix $(BUILD)/workloads/,calls libwork.so pingpong fragment mix reader)
WORKLOAD_CC := $(BUILDROOT) aarch64-linux-gnu-gcc -O2 -g -Wall -Wextra -Werror
TEST_NEEDS += workloads

.PHONY: workloads
workloads: $(WORKLOADS)

$(BUILD)/workloads/calls $(BUILD)/workloads/libwork.so: $(addprefix tests/workloads/,work.c work.h)

$(BUILD)/workloads/libwork.so:
	@mkdir -p $(@D)
	$(WORKLOAD_CC) -shared -fPIC -o $@ $(filter %.c,$^)

$(BUILD)/workloads/mix: $(wildcard tests/stress/mix*.[ch] tests/workloads/work.[ch])
	@mkdir -p $(@D)
	$(WORKLOAD_CC) -o $@ $(filter %.c,$^)

$(BUILD)/workloads/%: tests/workloads/%.c
	@mkdir -p $(@D)
	$(WORKLOAD_CC) -o $@ $(filter %.c,$^)

BENCHES += bench-drivers

.PHONY: bench-drivers
bench-drivers: workloads
	bench/drivers $(BENCH_OPTIONS)

## make stress    a long random mix on a kernel with KASAN and lockdep; BOARDS= picks boards
.PHONY: stress
stress: workloads
	@tests/stress/run $(BOARDS)
