# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The recordings of assorted.test.

# Mainline's ETB starts afresh at each read(), so it gets only one.
end_etb_capture() {
	etm enable_source=0
	dd if=/dev/etb0 of="$1.bin" bs=1M count=1 status=none
	put etb0/enable_sink=0
}

etb() {
	start_capture "$1" etb0
	work "$1" "$2"
	end_etb_capture "$1"
}

both() {
	links >"$WHO-links"
	own_code
	etb "$WHO-etb" 1000
	etb "$WHO-wrapped" 10000

	put cti_sys0/channels/trigout_attach='2 1'
	start_capture "$WHO-triggered" etb0
	work "$WHO-triggered" 500
	put cti_sys0/channels/chan_pulse=2
	work later 500
	end_etb_capture "$WHO-triggered"

	cp "$DEVICES/tmc_etr0/buf_modes_available" "$WHO-modes"
	put tmc_etr0/buf_mode_preferred=flat
	capture "$WHO-passed" 1000

	# The trace crosses from the first table to the second.
	put tmc_etr0/buf_mode_preferred=catu tmc_etr0/buffer_size=0x280000
	start_capture "$WHO-translated"
	cp "$DEVICES/catu0/mgmt/mode" "$WHO-catu-mode"
	work "$WHO-translated" 150000
	end_capture

	put tmc_etr0/buffer_size=0x104000
	capture "$WHO-round" 150000

	put tpiu0/enable_sink=1 etm3/enable_source=1 etm3/enable_source=0 tpiu0/enable_sink=0
}

ours() {
	both
	taskset -p 1 $$ >/dev/null
	record etb_perf -BN -e cs_etm/@etb0/u --per-thread -- taskset -c 3 ./workload 300
	# With so small a ring, the reader cannot wait for the host's disk.
	(cd /tmp && record catu_perf -BN -e cs_etm//u -m,128K --per-thread -- \
		taskset -c 3 /share/workload 30000 && mv catu_perf.* /share)
	cp "$DEVICES/tmc_etr0/buf_mode_used" catu_perf.mode

	# More than the largest block that the page allocator has, and than CMA.
	put tmc_etr0/buf_mode_preferred=auto tmc_etr0/buffer_size=0x6000000
	capture large 1000
	cp "$DEVICES/tmc_etr0/buf_mode_used" large.mode

	start_capture evicted
	rmmod cstrace_catu
	cp "$ETM/enable_source" evicted
	attempt etm3/enable_source=1 >without
	modprobe cstrace-catu
	put tmc_etr0/buffer_size=0x100000
	capture reloaded 1000
}
