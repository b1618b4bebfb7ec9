// SPDX-License-Identifier: GPL-2.0-only
#include <opencsd/c_api/opencsd_c_api.h>

#include "cli/command.h"

#if OCSD_VER_NUM < 0x010500
#error "OpenCSD before 1.5 misdecodes newer A64 instructions: run 'make perf-cs' at the top"
#endif

int main(int argc, char **argv)
{
	int status = EXIT_SUCCESS;

	xmalloc_set_program_name("perf-cs");
	if (argc < 2) {
		help_overview(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))
		help_overview(stdout);
	else if (!strcmp(argv[1], "--version"))
		printf("perf-cs %s (OpenCSD %s)\n", PERF_CS_VERSION, ocsd_get_version_str());
	else
		status = command_run(command_find(argv[1]), argc - 1, argv + 1);
	output_close(stdout);
	return status;
}
