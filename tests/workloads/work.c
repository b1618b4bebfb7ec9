// SPDX-License-Identifier: GPL-2.0-only
/* Code whose trace is dense, and whose calls can be counted. */
#include "work.h"

static unsigned int step_add(unsigned int x)
{
	return x + 12345;
}

static unsigned int step_mix(unsigned int x)
{
	return x ^ x >> 7;
}

static unsigned int step_turn(unsigned int x)
{
	return x << 5 | x >> 27;
}

static unsigned int step_flip(unsigned int x)
{
	return ~x;
}

static __thread unsigned int state = 1;

__attribute__((visibility("hidden"))) void work(void)
{
	static unsigned int (* const steps[])(unsigned int) = {
		step_add, step_mix, step_turn, step_flip
	};
	unsigned int x = state;
	int i;

	for (i = 0; i < 16; i++) {
		x = x * 1664525 + 1013904223;
		if (x & 1 << 20)
			x = steps[x >> 30](x);
	}
	state = x;
}

/* The call has a symbol of its own: an interrupt can hide its target from a decoder. */
__asm__(".text; .globl make_calls; .type make_calls, %function; .type call_site, %function;"
	".type after_call, %function;"
#ifdef __arm__
	/* This is A32 code and the rest is T32, so the call changes state. */
	".balign 4; .arm; make_calls: push {r4, lr}; mov r4, r0; .size make_calls, . - make_calls;"
	"call_site: bl work; .size call_site, 4;"
	"after_call: subs r4, r4, #1; bne call_site; pop {r4, pc};"
#else
	"make_calls: stp x19, x30, [sp, #-16]!; mov x19, x0; .size make_calls, . - make_calls;"
	"call_site: bl work; .size call_site, 4;"
	"after_call: subs x19, x19, #1; b.ne call_site; ldp x19, x30, [sp], #16; ret;"
#endif
	".size after_call, . - after_call");
