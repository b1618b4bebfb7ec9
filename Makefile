# SPDX-License-Identifier: GPL-2.0-only
#
# Each part of the project has its rules in mk/. A part adds what its tests,
# linters and benchmarks need to TEST_NEEDS, LINTS and BENCHES.

BUILD ?= build
BUILDROOT := scripts/buildroot
MAKEFLAGS += --no-print-directory

.PHONY: help test lint bench clean
help:
	@sed -n 's/^## //p' Makefile mk/*.mk

include $(sort $(wildcard mk/*.mk))

## make test      run every test; TESTS=tests/DIR runs some
test: $(TEST_NEEDS)
	@tests/run $(TESTS)

## make lint      run the linters and type checks
lint: $(LINTS)

## make bench     measure speed and memory beside mainline, perf and OpenCSD
bench: $(BENCHES)

## make clean     remove build/; the cache stays
clean:
	rm -rf $(BUILD)
