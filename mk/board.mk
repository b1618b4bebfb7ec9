# SPDX-License-Identifier: GPL-2.0-only

.PHONY: vboard lint-models

## make vboard    build the virtual board and boot it once
vboard:
	@tools/vboard/vboard --drivers mainline -- true

lint-models:
	@tools/vboard/build-qemu --lint

TEST_NEEDS += vboard
LINTS += lint-models
