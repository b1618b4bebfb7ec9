# SPDX-License-Identifier: GPL-2.0-only
#
# Runs tools/perf-cs/Makefile in the build root. Both programs are static, so
# they run on any Linux of their architecture.

PERF_CS_FILES := $(wildcard $(addprefix tools/perf-cs/,Makefile *.[ch] */ */*.[ch] */*.mk) \
	dts/*.dtso dts/*.dtsi include/cstrace/events.h) \
	mk/perf-cs.mk scripts/packages/perf-cs.list

# $(call perf_cs_make,OBJECT DIRECTORY,MORE PACKAGE SETS)
perf_cs_make = mkdir -p $(BUILD)/obj && flock $(BUILD)/obj/$(1).lock \
	$(BUILDROOT) $(addprefix --with ,perf-cs $(2)) env MAKEFLAGS= \
	make -s -j$$(nproc) -C tools/perf-cs O=$(abspath $(BUILD))/obj/$(1)

.PHONY: perf-cs perf-cs-arm64 lint-perf-cs bench-perf-cs fuzz

## make perf-cs   build build/perf-cs; perf-cs-arm64 builds build/arm64/perf-cs
perf-cs: $(BUILD)/perf-cs
perf-cs-arm64: $(BUILD)/arm64/perf-cs

$(BUILD)/perf-cs: $(PERF_CS_FILES)
	@$(call perf_cs_make,perf-cs) PROGRAM=$(abspath $@) LDFLAGS=-static
	@touch $@

$(BUILD)/arm64/perf-cs: $(PERF_CS_FILES)
	@root=$$(scripts/debian-root perf-cs-arm64 trixie arm64 \
		$$(sed 's/#.*//' scripts/packages/perf-cs.list)) && \
	$(call perf_cs_make,perf-cs-arm64) PROGRAM=$(abspath $@) \
		CC="aarch64-linux-gnu-gcc --sysroot=$$root" \
		LDFLAGS="-static -s -L$$root/usr/lib/gcc/aarch64-linux-gnu/14"
	@touch $@

lint-perf-cs:
	@$(call perf_cs_make,perf-cs-lint,perf-cs-lint) lint

bench-perf-cs: perf-cs
	@bench/decode

## make fuzz      fuzz perf-cs's readers under ASan and UBSan, for FUZZ_SECONDS each
FUZZ_SECONDS ?= 60
fuzz:
	@$(call perf_cs_make,perf-cs-fuzz,perf-cs-fuzz) CC=afl-clang-fast AFL_QUIET=1 \
		CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all'
	@tests/perf-cs/fuzz/run $(abspath $(BUILD))/obj/perf-cs-fuzz/perf-cs $(BUILD)/fuzz \
		$(FUZZ_SECONDS)

TEST_NEEDS += perf-cs
LINTS += lint-perf-cs
BENCHES += bench-perf-cs
