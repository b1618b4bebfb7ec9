# SPDX-License-Identifier: GPL-2.0-only
# The Arm programs that tests and benchmarks trace.

WORKLOADS := $(addprefix $(BUILD)/workloads/,calls libwork.so pingpong fragment mix mix32 calls32 \
	firmware-r5 firmware-arm11 reader)
WORKLOAD_CC := $(BUILDROOT) aarch64-linux-gnu-gcc -O2 -g -Wall -Wextra -Werror
WORKLOAD_CC32 := $(BUILDROOT) --with armhf arm-linux-gnueabihf-gcc -O2 -g -Wall -Wextra -Werror
TEST_NEEDS += workloads

.PHONY: workloads
workloads: $(WORKLOADS)

$(BUILD)/workloads/calls $(BUILD)/workloads/libwork.so: $(addprefix tests/workloads/,work.c work.h)

$(BUILD)/workloads/libwork.so:
	@mkdir -p $(@D)
	$(WORKLOAD_CC) -shared -fPIC -o $@ $(filter %.c,$^)

$(BUILD)/workloads/mix32: WORKLOAD_CC := $(WORKLOAD_CC32)
$(BUILD)/workloads/mix $(BUILD)/workloads/mix32: \
		$(wildcard tests/stress/mix*.[ch] tests/workloads/work.[ch])
	@mkdir -p $(@D)
	$(WORKLOAD_CC) -o $@ $(filter %.c,$^)

# Static, to run under the arm64 kernel too. The linker would warn that dlopen() then fails.
$(BUILD)/workloads/calls32: $(addprefix tests/workloads/,calls.c work.c work.h)
	@mkdir -p $(@D)
	$(WORKLOAD_CC32) -static -Wl,--no-warnings -o $@ $(filter %.c,$^)

$(BUILD)/workloads/firmware-r5: CORE := cortex-r5
$(BUILD)/workloads/firmware-arm11: CORE := arm1176jz-s
$(BUILD)/workloads/firmware-%: tests/workloads/firmware.S
	@mkdir -p $(@D)
	$(WORKLOAD_CC32) -mcpu=$(CORE) -mfloat-abi=soft -nostdlib -static \
		-Wl,-Ttext=0,--build-id=none,--no-fix-arm1176,-z,noexecstack -o $@ $<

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
