/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Stands in for the program behind a public simpleperf recording, which comes
 * without it. Trace depends only on where the branches are.
 */
	.macro function name, offset
	.org \offset
	.type \name, %function
\name:
	.endm

	function entry, 0
	.org 0x04; b start
	function start, 0x0c
	.org 0x50; bl stub
	function loop, 0x54
	.org 0x5c
1:	.org 0x6c; b.lt 2f
	b 3f
2:	.org 0x80; b 1b
3:	.org 0x88; ret
	function main, 0x8c
	.org 0xa0; bl loop
	.org 0xb0; ret
	function stub, 0xe0
	.org 0xec; br x17
