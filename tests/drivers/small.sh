# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Traces that fit their sink, which any driver must get right. The file that
# sources this puts vboard's options in BOARD_OPTIONS.
# shellcheck source=tests/drivers/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

recordings() {
	local sink
	record thread -e cs_etm//u --per-thread ./calls 1000
	record default -e cs_etm//u taskset -c 1 ./calls 1000
	record all_cpus -e cs_etm//u -a -m,16M ./calls 1000
	# Without contextid, perf takes kernel trace for that of a virtual machine.
	record kernel -e cs_etm/contextid/k --per-thread --kcore ./calls -s 1000
	record tmc_etr0 -e cs_etm/@tmc_etr0/u --per-thread ./calls 1000
	for sink in tmc_etf0 tmc_etf1; do
		record $sink -e cs_etm/@$sink/u --filter 'filter call_site / 12 @ ./calls' \
			--per-thread ./calls 100
	done
	watch_fixed
	capture raw_etr0 tmc_etr0 1000
	capture raw_etf0 tmc_etf0 40
	capture raw_etf1 tmc_etf1 80
}

setup() {
	board recordings --icount "${BOARD_OPTIONS[@]}"
}

test_per_thread() {
	expect_exact thread
}

test_default_mode() {
	expect_exact default
}

test_all_cpus() {
	expect_exact all_cpus
}

test_user_trace_holds_no_kernel() {
	decode thread --itrace=b -F ip,addr >addresses
	expect_at_least branches "$(wc -l <addresses)" 10000
	expect_no_match addresses 'ffff[0-9a-f]{12}'
}

test_kernel_trace() {
	expect_recorded kernel
	decode_kernel kernel --itrace=b -F ip,sym >symbols
	expect_at_least "branches in getppid" "$(grep -c sys_getppid symbols)" 500
	expect_no_match symbols '^ *[0-9a-f]{12} '
}

test_each_sink_through_perf() {
	local sink
	for sink in tmc_etr0 tmc_etf0 tmc_etf1; do
		expect_exact $sink
		packets $sink >$sink.txt
		expect_match $sink.txt I_ASYNC
		expect_no_match $sink.txt 'BAD_|I_RESERVED|I_OVERFLOW'
	done
}

test_each_sink_through_sysfs() {
	local name
	for name in raw_etr0 raw_etf0 raw_etf1; do
		list_raw $name
		expect_eq "calls in $name" "$(raw_calls $name)" "$(cut -d' ' -f2 "$SUITE/$name.out")"
	done
}
