# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The recordings of acpi.test.

# Prints the links by the names of ACPI's devices, since the drivers' own follow probe order.
acpi_links() {
	local link peer
	links | while read -r link peer; do
		echo "$(<"$DEVICES/${link%%/*}/../firmware_node/path") ${link##*/}" \
			"$(<"$DEVICES/$peer/../firmware_node/path")"
	done | sort
}

both() {
	acpi_links >"$WHO-links"
	cat "$ETM/../firmware_node/path" >"$WHO-etm3"
	own_code
	capture "$WHO-sysfs" 1000
}

ours() {
	dmesg | grep 'cstrace: .*; ' >complaints
	both
	put tmc_etr0/buf_mode_preferred=catu
	record perf -BN -e cs_etm//u --per-thread -- taskset -c 3 ./workload 2000

	perf-cs topology --json >graph
	perf-cs doctor --json --probe >healthy || true
	rmmod cstrace_funnel
	perf-cs doctor --json >no-funnel || true
}
