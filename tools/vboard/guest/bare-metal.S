/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The program of --bare-metal. vboard-bare-metal.c names its commands.
 *
 * A round loads from and stores to a line that neither cache holds. Once the
 * caches are full of such lines, every round makes the same events.
 */
#define WAIT		0xc2000000
#define PSCI_CPU_OFF	0x84000002
#define BUFFER_SIZE	0x400000
#define LINE		64

start:	adr	x19, start
	add	x19, x19, #BUFFER_SIZE
	mov	x20, #0
	mov	x1, #BUFFER_SIZE / LINE

work:	cbz	x1, wait
1:	ldr	x2, [x19, x20]
	str	x2, [x19, x20]
	add	x20, x20, #LINE
	and	x20, x20, #BUFFER_SIZE - 1
	subs	x1, x1, #1
	b.ne	1b

wait:	mov	x0, #WAIT
	smc	#0
	cbz	x0, work
	cmp	x0, #2
	b.lo	advance
	b.eq	count
	ldr	w0, =PSCI_CPU_OFF
	smc	#0

	/* As if each counter had seen X1 more events. */
advance:
	.irp	n, 0, 1, 2, 3, 4, 5
	mrs	x2, pmevcntr\n\()_el0
	add	w2, w2, w1
	msr	pmevcntr\n\()_el0, x2
	.endr
	b	wait

	/* Take counter 0 for event X1. */
count:	msr	pmevtyper0_el0, x1
	mov	x2, #1
	msr	pmcntenset_el0, x2
	mrs	x3, pmcr_el0
	orr	x3, x3, x2
	msr	pmcr_el0, x3
	b	wait
