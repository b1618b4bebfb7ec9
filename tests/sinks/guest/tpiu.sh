# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The recordings of tpiu.test.

# Core 3 traces to the ETR, and core 2 to the port. The port's session ends first.
# shellcheck disable=SC2034 # the functions of lib.sh read ETM
side_by_side() {
	attempt tpiu0/port_size=33 >size
	put tpiu0/port_size=32
	own_code
	start_capture memory
	put tmc_etr0/enable_sink=0 tpiu0/enable_sink=1

	ETM=$DEVICES/etm2
	own_code
	etm enable_source=1
	describe port
	work port 3000
	ETM=$DEVICES/etm3 work memory 2000
	put etm2/enable_source=0

	ETM=$DEVICES/etm3
	end_capture
	find /dev /sys/bus/event_source/devices/cs_etm/sinks -name 'tpiu*' >files
}

unclocked() {
	own_code
	capture unclocked 2000
	record unclocked_perf -BN -e cs_etm//u --per-thread -- taskset -c 3 ./workload 2000
	grep -rs . "$DEVICES/tpiu0/" >/dev/null || true
	rmmod cstrace_tpiu
	modprobe cstrace-tpiu
	put tpiu0/enable_sink=1
}
