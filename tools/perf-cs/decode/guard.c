// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>
#include <signal.h>

#include "decode/guard.h"

static __thread sigjmp_buf way_out;
static __thread sig_atomic_t armed;
static struct sigaction before;

static void take_fault(int number)
{
	if (armed)
		siglongjmp(way_out, 1);
	/* The instruction runs again, and faults as it would have without us. */
	sigaction(SIGSEGV, &before, NULL);
}

void guard_suspend(bool suspended)
{
	armed = !suspended;
}

bool guarded(void (*function)(void *argument), void *argument)
{
	static struct sigaction action = { .sa_flags = SA_NODEFER };

	if (!action.sa_handler) {
		action.sa_handler = take_fault;
		sigaction(SIGSEGV, &action, &before);
	}
	if (sigsetjmp(way_out, false)) {
		armed = false;
		return false;
	}
	armed = true;
	function(argument);
	armed = false;
	return true;
}
