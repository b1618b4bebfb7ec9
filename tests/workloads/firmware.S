/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A bare-metal program for a real-time core of the virtual board. Under a timer's interrupts,
 * Thumb code calls thumb_leaf() and arm_leaf() at least r0 times. It reports how many calls
 * each got, the interrupts, and how many of those fell between the halves of the first call.
 * ARMv6 has two halves, so there it goes on until some have.
 */
#define REGISTERS	0x80000000
#define REPORT		0
#define STOP		4
#define ALARM		8
#define PERIOD_NS	512

#if __ARM_ARCH < 7
#define WANTED_SPLITS	3
#else
#define WANTED_SPLITS	0
#endif

#define FUNCTION(name)	.globl name; .type name, %function; name:
#define END(name)	.size name, . - name

registers	.req r8
interrupts	.req r9
splits		.req r10

	.syntax unified
	.arm
FUNCTION(_start)
	b	reset
	.rept	5
	b	.
	.endr
	b	interrupt
END(_start)

FUNCTION(reset)
	mov	registers, #REGISTERS
	mov	interrupts, #0
	mov	splits, #0
	mov	r5, #0
	mov	r1, #PERIOD_NS
	str	r1, [registers, #ALARM]
	cpsie	i
	blx	rounds
	cpsid	i
	str	r5, [registers, #REPORT]
	str	interrupts, [registers, #REPORT]
	str	splits, [registers, #REPORT]
	str	r0, [registers, #STOP]
	b	.
END(reset)

/* The period varies, so that it cannot keep step with the loop. */
FUNCTION(interrupt)
	sub	lr, lr, #4
	add	interrupts, interrupts, #1
	ldr	r11, =.Lthumb_call + 2
	cmp	lr, r11
	addeq	splits, splits, #1
	and	r11, interrupts, #15
	add	r11, r11, #PERIOD_NS
	str	r11, [registers, #ALARM]
	movs	pc, lr
END(interrupt)
	.ltorg

FUNCTION(arm_leaf)
	tst	r5, #1
	addne	r2, r2, #1
	bxeq	lr
	bx	lr
END(arm_leaf)

	.thumb
FUNCTION(rounds)
	mov	r4, lr
.Lthumb_call:
	bl	thumb_leaf
	blx	arm_leaf
	cmp	r5, r0
	blo	.Lthumb_call
	mov	r1, splits
	cmp	r1, #WANTED_SPLITS
	blo	.Lthumb_call
	bx	r4
END(rounds)

FUNCTION(thumb_leaf)
	adds	r5, #1
#if __ARM_ARCH >= 7
	tst	r5, #2
	ite	eq
	addeq	r2, r2, #1000
	movne	r2, r5
#endif
	bx	lr
END(thumb_leaf)
