# SPDX-License-Identifier: GPL-2.0-only

## make demo      boot the virtual board, trace a program, print its hottest functions
.PHONY: demo
demo:
	@scripts/demo
