# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Recording on the virtual board, and judging the recordings here with stock
# perf and OpenCSD. Functions that take a NAME read the files of that name in $SUITE.
# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

VBOARD=$TOP/tools/vboard/vboard
KERNEL=${KERNEL:-6.12}
FIXED_BASE=0xaaaaaaaa0000
export VBOARD_NO_PERF_CS=1

oracle() {
	"$TOP/scripts/buildroot" --with oracles "$@"
}

# stock_perf ARGUMENT...: one that can read what the board's perf wrote, under kernel $KERNEL.
stock_perf() {
	local root
	if [ "$KERNEL" = 7.3 ]; then
		root=$("$TOP/scripts/debian-root" perf-7.3 trixie-backports \
			"$(dpkg --print-architecture)" linux-perf)
		oracle env LD_LIBRARY_PATH="$root/usr/lib/$(uname -m)-linux-gnu" "$root/usr/bin/perf" "$@"
	else
		oracle perf "$@"
	fi
}

# board FUNCTION [VBOARD_OPTION]...: runs a function of the test file on the board,
# with guest.sh. What it leaves in its directory, and the kernel's log, end up here.
board() {
	local root
	root=$("$VBOARD" --kernel "$KERNEL" "${@:2}" --print guest-root)
	cp -u "$TOP"/build/workloads/* "$TOP/tests/drivers/guest.sh" .
	mkdir -p root/tmp
	ln -sfn "$root/usr" root/usr
	ln -sfn "$PWD" root/tmp/run
	declare -f >"$1.sh"
	"$VBOARD" --kernel "$KERNEL" --share . --log "$1.log" "${@:2}" -- bash guest.sh "$1"
	oracle "$TOP/tests/mend" ./*.data
}

# decode NAME PERF_SCRIPT_OPTION...
decode() {
	stock_perf script -i "$SUITE/$1.data" --symfs "$SUITE/root" "${@:2}" 2>>"$SUITE/$1.decode.err"
}

# decode_kernel NAME PERF_SCRIPT_OPTION...: for a recording made with --kcore.
decode_kernel() {
	stock_perf script -i "$SUITE/$1.data" "${@:2}" 2>>"$SUITE/$1.decode.err"
}

# branches NAME [PERF_SCRIPT_OPTION]...: "TID FROM_SYMBOL => TO_SYMBOL" for each branch.
branches() {
	decode "$1" --itrace=b -F tid,ip,sym,addr "${@:2}" | awk '{ print $1, $3, $4, $6 }'
}

# calls NAME: "TID COUNT" for each thread that called from call_site, as the workload prints.
calls() {
	decode "$1" --itrace=b -F tid,ip,sym --symbols=call_site |
		awk '$3 == "call_site" { n[$1]++ } END { for (t in n) print t, n[t] }' | sort -n
}

total_calls() {
	calls "$1" | awk '{ n += $2 } END { print n + 0 }'
}

# records NAME: "SIZE FLAGS" for each AUX record, in decimal.
records() {
	local size flags
	stock_perf report -i "$SUITE/$1.data" --no-itrace -D 2>/dev/null |
		sed -n 's/.*PERF_RECORD_AUX offset: [^ ]* size: \([^ ]*\) flags: \([^ ]*\).*/\1 \2/p' |
		while read -r size flags; do echo $((size)) $((flags)); done
}

# gaps NAME: how many records are flagged TRUNCATED or PARTIAL.
gaps() {
	records "$1" | awk '$2 % 2 || int($2 / 4) % 2 { n++ } END { print n + 0 }'
}

bytes_kept() {
	records "$1" | awk '{ n += $1 } END { print n + 0 }'
}

# counter NAME COUNTER: one of the board's, over that recording.
counter() {
	sed -n "s/.*\"$2\": *\([0-9]*\).*/\1/p" "$SUITE/$1.stats"
}

# per_trip COUNTER N: to the nearest, from the recordings trips_1 and trips_N of as many round trips.
per_trip() {
	local trips=$(($2 - 1))
	echo $((($(counter "trips_$2" "$1") - $(counter trips_1 "$1") + trips / 2) / trips))
}

# instructions NAME: how many stock perf decodes, rounded down to 500 for each ring and CPU.
# Z keeps what comes before a ring's first timestamp.
instructions() {
	local decoder=decode
	[ ! -d "$SUITE/$1.data" ] || decoder=decode_kernel
	echo $((500 * $($decoder "$1" --itrace=Zi500i -F tid | wc -l)))
}

# kept NAME: instructions decoded for each 100,000 that were executed in the session's scope.
kept() {
	echo $((100000 * $(instructions "$1") / $(counter "$1" instructions_in_scope)))
}

expect_recorded() {
	[ "$(<"$SUITE/$1.status")" = 0 ] || fail "recording $1 failed: $(<"$SUITE/$1.err")"
}

# dropped_by_perf NAME: with several rings, perf drops the last branch of each ring and trace ID.
dropped_by_perf() {
	stock_perf report -i "$SUITE/$1.data" --no-itrace -D 2>/dev/null | awk '
		/PERF_RECORD_AUXTRACE size/ { sub(/.*idx: /, ""); rings += !ring[$1]++ }
		/PERF_RECORD_AUX_OUTPUT_HW_ID/ { ids += !id[$NF]++ }
		END { print (rings > 1 ? rings * (ids ? ids : rings) : 0) }'
}

# expect_exact NAME: every thread made the calls that it says it did, and nothing is flagged.
expect_exact() {
	expect_recorded "$1"
	expect_at_least "threads of $1" "$(wc -l <"$SUITE/$1.out")" 1
	expect_eq "gaps in $1" "$(gaps "$1")" 0
	calls "$1" >"$1.calls"
	sort -n "$SUITE/$1.out" >"$1.wanted"
	expect_eq "threads of $1" "$(cut -d' ' -f1 "$1.calls")" "$(cut -d' ' -f1 "$1.wanted")"
	expect_between "calls missing from $1" "$(paste "$1".{wanted,calls} |
		awk '{ n += $2 - $4; extra += $4 > $2 } END { print extra ? "too many" : n }')" \
		0 "$(dropped_by_perf "$1")"
}

# expect_kept NAME: 99.9% or more, and no more than there was.
expect_kept() {
	expect_recorded "$1"
	expect_eq "gaps in $1" "$(gaps "$1")" 0
	expect_between "kept of 100,000 in $1" "$(kept "$1")" 99900 100000
}

# expect_kernel_kept NAME: the same by perf-cs, since stock perf cannot read the code of
# our modules and so misses the way into and out of each drain on each CPU.
expect_kernel_kept() {
	local decoded
	expect_recorded "$1"
	expect_eq "gaps in $1" "$(gaps "$1")" 0
	decoded=$("$TOP/build/perf-cs" report --json -i "$SUITE/$1.data" | oracle jq .instructions)
	expect_between "kept of 100,000 in $1" \
		$((100000 * decoded / $(counter "$1" instructions_in_scope))) 99900 100000
}

# expect_refused NAME REGEX: the command failed, and the drivers said why.
expect_refused() {
	[ "$(<"$SUITE/$1.status")" != 0 ] || fail "$1 was not refused"
	expect_match "$SUITE/$1.dmesg" "$2"
}

# packets NAME: OpenCSD's listing of a recording's packets.
packets() {
	stock_perf report -i "$SUITE/$1.data" -D 2>/dev/null | grep -a 'Idx:'
}

# address SYMBOL: where it is in calls when guest.sh's run_fixed starts that.
address() {
	local offset
	offset=$(oracle aarch64-linux-gnu-nm "$TOP/build/workloads/calls" |
		awk -v name="$1" '$3 == name { print $1 }')
	printf '%#x\n' $((FIXED_BASE + 0x$offset))
}

# list_raw NAME [OPTION]: OpenCSD's full decode of NAME.bin, a sink's frames from CPU 1, in ./NAME.txt.
list_raw() {
	mkdir "$1"
	cp "$SUITE/$1.bin" "$TOP/build/workloads/calls" "$1"
	printf '%s\n' '[snapshot]' version=1.0 '[device_list]' device0=cpu.ini device1=etm.ini \
		'[trace]' metadata=trace.ini >"$1/snapshot.ini"
	printf '%s\n' '[device]' name=cpu class=core type=Cortex-A53 '[regs]' 'PC(size:64)=0' \
		'[dump]' file=calls "address=$FIXED_BASE" >"$1/cpu.ini"
	printf '%s\n' '[device]' name=etm class=trace_source type=ETM4 '[regs]' |
		cat - "$SUITE/$1.regs" >"$1/etm.ini"
	printf '%s\n' '[trace_buffers]' buffers=buffer0 '[buffer0]' name=sink "file=$1.bin" \
		format=coresight '[source_buffers]' etm=sink '[core_trace_sources]' cpu=etm \
		>"$1/trace.ini"
	oracle trc_pkt_lister -ss_dir "$1" -decode "${@:2}" -logstdout >"$1.txt"
	expect_no_match "$1.txt" 'OCSD_ERR|BAD_|I_RESERVED|[Ff]atal'
}

# raw_calls NAME: after list_raw, how many ranges end with the call at call_site.
raw_calls() {
	grep -c "INSTR_RANGE(.*:\[$(address after_call)\].* E BR" "$1.txt" || true
}
