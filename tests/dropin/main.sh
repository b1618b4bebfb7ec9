# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The main tests of the drivers, in one boot of kernel $KERNEL with its own perf.
# shellcheck source=tests/drivers/small.sh
. "$(dirname "${BASH_SOURCE[0]}")/../drivers/small.sh"

RING=$((128 * 1024))

main_recordings() {
	{ uname -r && perf --version; } >versions
	recordings
	record long -e cs_etm//u -m,128K --per-thread ./calls 30000
	record two_cores -e cs_etm//u -m,128K ./calls -o -p -t 1 15000
}

setup() {
	board main_recordings --icount
}

test_kernel_and_perf_are_of_that_release() {
	expect_match "$SUITE/versions" "^$KERNEL\."
	expect_match "$SUITE/versions" "^perf version $KERNEL\."
}

test_one_thread_10_times_the_ring() {
	expect_at_least bytes "$(bytes_kept long)" $((10 * RING))
	expect_exact long
}

test_two_threads_share_the_etr() {
	expect_at_least bytes "$(bytes_kept two_cores)" $((10 * RING))
	expect_exact two_cores
}
