// SPDX-License-Identifier: GPL-2.0-only
/* perf-cs doctor: the order of its checks. */
#include "bringup/doctor.h"

static const char *dtb;
static bool probe, ports, json;

/* A tree may have only what halting debug needs, but a system with no source cannot trace. */
static void check_sources(struct fabric *fabric)
{
	struct finding *finding;
	const char *overlay;
	size_t disabled = 0;

	for_each_device(device, fabric) {
		if (device->kind->role == ROLE_SOURCE && device->enabled)
			return;
		disabled += device->kind->role == ROLE_SOURCE;
	}
	if (!fabric->running && fabric->devices.count)
		return remark("no trace source is %s", disabled ? "enabled" : "described");
	finding = find("no-source", NULL, "nothing here makes trace");
	evidence(finding, "%s", disabled ? "the node of each trace unit is disabled" :
		 "firmware describes no trace unit");
	if (disabled)
		fix(finding, "set status = \"okay\" in the trace units and on their paths");
	else if (shipped_overlay(fabric, &overlay))
		fix(finding, "apply %s to the device tree", overlay);
	else
		fix(finding, "add the SoC's trace devices to its tree, as the bring-up guide says");
}

static bool may_send_trace(void)
{
	struct finding *finding;
	int error;

	log_begin();
	if (trials_begin())
		return true;
	error = errno;
	finding = find(error == ENOENT ? "module" : "permissions", NULL, "no path was tested");
	evidence(finding, "cannot open " CORESIGHT_BUS "/trial: %s", strerror(error));
	fix(finding, "%s", error == ENOENT ? "install the drivers of this release" :
	    "run 'sudo perf-cs doctor'");
	return false;
}

static void check_board(struct fabric *fabric)
{
	bool loaded = check_drivers(), sending;

	check_perf_begin();
	check_permissions();
	/* What follows from the lack of drivers is no further finding. */
	for_each_device(device, fabric)
		device->needs_driver = loaded;
	if (loaded)
		check_devices(fabric);
	sending = loaded && may_send_trace();
	if (sending)
		send_trace(fabric);
	check_soc_wiring(fabric);
	if (sending && probe)
		probe_links(fabric);
	check_graph(fabric);
	if (sending) {
		report_trace(fabric, probe);
		check_trace_ports(fabric, ports);
	}
	check_perf_end();
}

static int run(int argc, char **argv)
{
	struct fabric *fabric;

	if (dtb && (probe || ports))
		die_usage("--%s sends trace on the running board, so it does not go with --dtb",
			  probe ? "probe" : "trace-port");
	fabric = fabric_open(dtb);
	check_sources(fabric);
	check_soc_devices(fabric);
	check_nodes(fabric);
	if (fabric->running) {
		check_board(fabric);
	} else {
		check_soc_wiring(fabric);
		check_graph(fabric);
	}
	print_findings(json);
	output_close(stdout);
	return count_findings() ? EXIT_FAILURE : EXIT_SUCCESS;
}

static const struct opt options[] = {
	OPT_STRING(0, "dtb", "FILE", &dtb, "check this compiled tree or overlay, and no board"),
	OPT_FLAG(0, "probe", &probe, "try ports that the tree does not name, to find the right one"),
	OPT_FLAG(0, "trace-port", &ports, "also send trace to each TPIU, to see if it has a clock"),
	OPT_FLAG(0, "json", &json, "print JSON"),
	{}
};

static struct command doctor = {
	.name = "doctor",
	.summary = "find out why trace does not arrive",
	.examples = "sudo perf-cs doctor\n"
		    "sudo perf-cs doctor --probe\n"
		    "perf-cs doctor --dtb board.dtb",
	.description =
		"Checks the device tree, the drivers and the system, then sends a little trace from each source to each sink and narrows a failure down to its cause. Each finding gives the node, the evidence and the fix; for wiring, the device-tree lines. It changes no setting, and leaves running sessions alone.\n"
		"\n"
		"--trace-port never accesses a TPIU. But one that has no clock may hold up the replicator before it until the clock starts or the board is reset.\n"
		"\n"
		"With --dtb it checks only the tree, and compares it with the shipped overlay if there is one for the SoC.\n"
		"\n"
		"The exit status is 0 if there is no finding, and 1 otherwise.",
	.options = { options },
	.run = run,
};

REGISTER_COMMAND(doctor);
