// SPDX-License-Identifier: GPL-2.0-only
/* What tracing needs of the system: the right drivers, permission, and a perf that can decode. */
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bringup/doctor.h"

#define PARANOID_FILE	"/proc/sys/kernel/perf_event_paranoid"
/* From this level up, Debian's and Android's kernels refuse every event of a user. */
#define PARANOID_NONE	3

static FILE *perf_output;
static pid_t perf_pid;
static int perf_error;

bool check_drivers(void)
{
	struct finding *finding;

	if (file_exists(CORESIGHT_BUS "/last_error")) {
		passed("cstrace is loaded");
		return true;
	}
	if (file_exists(CORESIGHT_BUS)) {
		finding = find("mainline", NULL, "mainline's CoreSight drivers are in the way");
		evidence(finding, "the coresight bus is there, but it is not cstrace's");
		fix(finding, "%s", file_exists("/sys/module/coresight/initstate") ?
		    "remove the coresight modules that lsmod shows, blacklist them, and load cstrace" :
		    "build the kernel without CONFIG_CORESIGHT");
	} else {
		finding = find("module", NULL, "cstrace is not loaded");
		evidence(finding, "there is no " CORESIGHT_BUS);
		fix(finding, "install the modules for this kernel, and run 'modprobe -a cstrace-etm4 cstrace-funnel cstrace-replicator cstrace-tmc'");
	}
	return false;
}

void check_permissions(void)
{
	char *text = read_text(PARANOID_FILE);
	long level = text ? strtol(text, NULL, 10) : 0;
	struct finding *finding;

	if (level >= PARANOID_NONE && geteuid()) {
		finding = find("permissions", NULL, "this user may not record");
		evidence(finding, "kernel.perf_event_paranoid is %ld", level);
		fix(finding, "record as root, or run 'sysctl kernel.perf_event_paranoid=2'");
	} else if (level >= PARANOID_NONE) {
		remark("only root may record, as kernel.perf_event_paranoid is %ld", level);
	} else if (text) {
		passed("users may record %s (kernel.perf_event_paranoid is %ld)",
		       level > 1 ? "their own programs" :
		       level > 0 ? "their own programs, with the kernel" : "whole CPUs", level);
	}
	free(text);
}

/* perf is slow to start, so it runs beside the other checks. */
void check_perf_begin(void)
{
	static char * const argv[] = { "perf", "version", "--build-options", NULL };
	posix_spawn_file_actions_t actions;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		die("cannot make a pipe: %m");
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	perf_error = posix_spawnp(&perf_pid, argv[0], &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	perf_output = fdopen(ends[0], "r");
}

void check_perf_end(void)
{
	bool listed = false, present = false;
	struct finding *finding;
	char line[256];
	int status = 0;

	while (fgets(line, sizeof(line), perf_output)) {
		if (strstr(line, "libopencsd:")) {
			listed = true;
			present = !strstr(line, "OFF");
		}
	}
	fclose(perf_output);
	if (!perf_error)
		waitpid(perf_pid, &status, 0);

	if (perf_error || status) {
		finding = find("perf", NULL, "perf does not run, and recording needs it");
		evidence(finding, "'perf version' fails%s%s", perf_error ? ": " : "",
			 perf_error ? strerror(perf_error) : "");
		fix(finding, "install perf; Debian's package is linux-perf");
	} else if (listed && !present) {
		finding = find("perf", NULL, "perf was built without OpenCSD, so it can record but not decode");
		evidence(finding, "'perf version --build-options' shows libopencsd as OFF");
		fix(finding, "decode with perf-cs, or build perf with CORESIGHT=1 and libopencsd-dev");
	} else if (listed) {
		passed("perf has OpenCSD");
	} else {
		remark("this perf is too old to say whether it has OpenCSD; perf-cs decodes without it");
	}
}
