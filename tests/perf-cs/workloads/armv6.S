/* SPDX-License-Identifier: GPL-2.0-only */
/* Linked at 0, for the trace that armv6-trace.py writes. */
	.arch armv6
	.syntax unified
	.macro function name, offset, state
	.org \offset
	.\state
	.type \name, %function
\name:
	.endm

	function irq, 0x18, arm
	subs pc, lr, #4

	function behind, 0x100, thumb
	bx lr

	function wide, 0x104, arm
	cmp r0, #0
	bxeq lr
	bx lr

	function main, 0x200, thumb
	bl behind
	blx wide
	nop
	blx wide
	bl ahead
	bl behind
	b main

	function unused, 0x300, thumb
	beq unused
	pop {pc}
	/* As code, this would be two more branches. */
	.word 0xd0fed0fe

	function ahead, 0x3000, thumb
	bx lr
