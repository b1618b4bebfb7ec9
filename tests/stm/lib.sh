# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the STM's tests share. OpenCSD's packet lister judges the trace.
# shellcheck source=tests/drivers/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../drivers/lib.sh"

# describe_stm DIRECTORY TRACE_ID FORMAT: makes a snapshot of its trace.bin.
describe_stm() {
	printf '%s\n' '[snapshot]' version=1.0 '[device_list]' device0=stm.ini '[trace]' \
		metadata=trace.ini >"$1/snapshot.ini"
	printf '%s\n' '[device]' name=stm class=trace_source type=STM '[regs]' \
		"STMTCSR=$(($2 << 16 | 7))" >"$1/stm.ini"
	printf '%s\n' '[trace_buffers]' buffers=buffer0 '[buffer0]' name=sink file=trace.bin \
		"format=$3" '[source_buffers]' stm=sink >"$1/trace.ini"
}

# On the board, with any drivers.

remove_policy() {
	find /sys/kernel/config/stp-policy -mindepth 1 -type d -delete
}

# use_protocol NAME: replaces the policy by one that gives every channel to anyone.
use_protocol() {
	modprobe -q "stm_$1" || true
	remove_policy
	mkdir -p "/sys/kernel/config/stp-policy/stm0:$1.test/default"
}

# save_stm NAME: reads the ETR into a snapshot directory.
save_stm() {
	mkdir "$1.snapshot"
	cat /dev/tmc_etr0 >"$1.snapshot/trace.bin"
	describe_stm "$1.snapshot" "$(<"$CS/stm0/traceid")" coresight
}

# stm_session NAME COMMAND...: a sysfs session of the STM alone.
stm_session() {
	put tmc_etr0/enable_sink 1
	put stm0/enable_source 1
	try "$@"
	put stm0/enable_source 0
	put tmc_etr0/enable_sink 0
	save_stm "$1"
}

# Here.

perf_cs() {
	"$TOP/build/perf-cs" "$@"
}

# stm_packets NAME: "TYPE [VALUE]" for each packet that OpenCSD finds, but for padding.
stm_packets() {
	oracle trc_pkt_lister -ss_dir "$SUITE/$1.snapshot" -logstdout >"$1.txt"
	expect_no_match "$1.txt" 'OCSD_ERR|BAD_|RESERVED|NOTSYNC|[Ff]atal'
	sed -En '/\tNULL:/d
		s/^Idx.*\t([A-Z0-9_]+):.*; (Data|Master|Chan)=(0x[0-9a-f]+).*/\1 \3/p
		s/^Idx.*\t([A-Z0-9_]+):.*/\1/p' "$1.txt"
}

# stm_text NAME: the bytes of all data packets, in order.
stm_text() {
	# shellcheck disable=SC2016 # Perl expands it
	stm_packets "$1" | oracle perl -ne 'print scalar reverse pack "H*", $1 if /^D\w+ 0x(\w+)/'
}

# messages NAME [OPTION]...: what perf-cs says between its dashes.
messages() {
	perf_cs script -i "$SUITE/$1.snapshot" "${@:2}" 2>"$1.err" | sed -n 's/.*-- \(.*\) --$/\1/p'
}

# texts NAME: the text of each message.
texts() {
	messages "$@" | sed -n 's/^message [0-9:]* "\(.*\)"$/\1/p'
}

# written N [WRITER]: what stm-write's text modes write.
written() {
	awk -v n="$1" -v writer="${2:-0}" 'BEGIN {
		for (i = 0; i < n; i++)
			print "message " i " of " writer substr("........", 1, i % 8)
	}'
}

expect_ran() {
	[ "$(<"$SUITE/$1.status")" = 0 ] || fail "$1 failed: $(<"$SUITE/$1.err")"
}

# expect_text NAME N: both decoders find all of "stm-write text N".
expect_text() {
	expect_ran "$1"
	diff <(written "$2") <(stm_text "$1")
	diff <(written "$2") <(texts "$1")
}
