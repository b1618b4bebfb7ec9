# SPDX-License-Identifier: GPL-2.0-only
#
# Runs tools/perf-cs/Makefile in the build root. The programs are static, so
# they run on any Linux of their architecture.

PERF_CS_FILES := $(wildcard $(addprefix tools/perf-cs/,Makefile *.[ch] */ */*.[ch] */*.mk) \
	dts/*.dtso dts/*.dtsi include/cstrace/events.h) \
	mk/perf-cs.mk scripts/packages/perf-cs.list

# $(call perf_cs_make,OBJECT DIRECTORY,MORE PACKAGE SETS)
perf_cs_make = mkdir -p $(BUILD)/obj && flock $(BUILD)/obj/$(1).lock \
	$(BUILDROOT) $(addprefix --with ,perf-cs $(2)) env MAKEFLAGS= \
	make -s -j$$(nproc) -C tools/perf-cs O=$(abspath $(BUILD))/obj/$(1)

.PHONY: perf-cs perf-cs-arm64 perf-cs-armhf lint-perf-cs bench-perf-cs fuzz

## make perf-cs   build build/perf-cs; perf-cs-arm64 and -armhf build build/ARCH/perf-cs
perf-cs: $(BUILD)/perf-cs
perf-cs-arm64 perf-cs-armhf: perf-cs-%: $(BUILD)/%/perf-cs

$(BUILD)/perf-cs: $(PERF_CS_FILES)
	@$(call perf_cs_make,perf-cs) PROGRAM=$(abspath $@) LDFLAGS=-static
	@touch $@

$(BUILD)/arm64/perf-cs: PERF_CS_TARGET := aarch64-linux-gnu
$(BUILD)/armhf/perf-cs: PERF_CS_TARGET := arm-linux-gnueabihf
$(BUILD)/armhf/perf-cs: PERF_CS_TOOLS := armhf
# Where trace names no threads, that of "capture" itself must not pass for the program's.
$(BUILD)/armhf/perf-cs: PERF_CS_LINK := -Wl,-Ttext-segment=0x30000000
$(BUILD)/arm64/perf-cs $(BUILD)/armhf/perf-cs: $(BUILD)/%/perf-cs: $(PERF_CS_FILES)
	@root=$$(scripts/debian-root perf-cs-$* trixie $* \
		$$(sed 's/#.*//' scripts/packages/perf-cs.list)) && \
	$(call perf_cs_make,perf-cs-$*,$(PERF_CS_TOOLS)) PROGRAM=$(abspath $@) \
		CC="$(PERF_CS_TARGET)-gcc --sysroot=$$root" \
		LDFLAGS="-static -s -L$$root/usr/lib/gcc/$(PERF_CS_TARGET)/14 $(PERF_CS_LINK)"
	@touch $@

lint-perf-cs:
	@$(call perf_cs_make,perf-cs-lint,perf-cs-lint) lint

bench-perf-cs: perf-cs
	@bench/decode

## make fuzz      fuzz perf-cs's readers under ASan and UBSan, for FUZZ_SECONDS each
FUZZ_SECONDS ?= 60
FUZZ_HARNESS := $(abspath $(BUILD))/obj/perf-cs-fuzz/harness
FUZZ_CFLAGS := -O1 -g -fPIC -fsanitize=address,undefined -fno-sanitize-recover=all \
	-Dmain=perf_cs_main -Dexit=perf_cs_exit -include $(abspath tests/perf-cs/fuzz/harness.h)
fuzz:
	@$(call perf_cs_make,perf-cs-fuzz,perf-cs-fuzz) CC=afl-clang-fast AFL_QUIET=1 \
		CFLAGS='$(FUZZ_CFLAGS)' $(FUZZ_HARNESS)
	@tests/perf-cs/fuzz/run $(FUZZ_HARNESS) $(BUILD)/fuzz $(FUZZ_SECONDS)

TEST_NEEDS += perf-cs
LINTS += lint-perf-cs
BENCHES += bench-perf-cs
