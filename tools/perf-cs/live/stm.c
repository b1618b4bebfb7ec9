// SPDX-License-Identifier: GPL-2.0-only
/* Getting the STM ready for programs to write to. */
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "live/live.h"

#define POLICIES	"/sys/kernel/config/stp-policy"
#define OWN_POLICY	POLICIES "/" STM_DEVICE ".perf-cs"
#define OWN_NODE	OWN_POLICY "/default"

static void remove_policy(void)
{
	rmdir(OWN_NODE);
	rmdir(OWN_POLICY);
}

static bool has_policy(void)
{
	glob_t found;
	bool any = !glob(POLICIES "/" STM_DEVICE "[.:]*", GLOB_ONLYDIR, NULL, &found);

	globfree(&found);
	return any;
}

void stm_prepare(void)
{
	if (!file_exists(CORESIGHT_DEVICES "/" STM_DEVICE))
		die("there is no STM: it needs a kernel with CONFIG_STM; 'perf-cs doctor' tells more");
	if (has_policy())
		return;
	atexit(remove_policy);
	if (!mkdir(OWN_POLICY, 0755) && !mkdir(OWN_NODE, 0755))
		return;
	if (errno == ENODEV)
		die("the stm class has no protocol: run 'modprobe stm_p_basic', which needs %s",
		    "CONFIG_STM_PROTO_BASIC");
	die("cannot create %s: %m; %s", OWN_POLICY,
	    errno == ENOENT ? "mount configfs at /sys/kernel/config" : "run as root");
}
