# SPDX-License-Identifier: GPL-2.0-only

.PHONY: vboard

## make vboard    build the virtual board and boot it once
vboard:
	@tools/vboard/vboard --drivers mainline -- true

TEST_NEEDS += vboard
