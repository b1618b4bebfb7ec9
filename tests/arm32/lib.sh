# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the tests of 32-bit trace share, on top of those of the drivers.
# shellcheck source=tests/drivers/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../drivers/lib.sh"

# with_perf_cs FUNCTION [VBOARD_OPTION]...: like board, with perf-cs on the board.
with_perf_cs() {
	VBOARD_NO_PERF_CS='' board "$@"
}

# on CPU NAME TERMS ARGUMENT...: on the board, records calls32 on that CPU, per thread.
on() (
	taskset -pc "$1" $BASHPID >/dev/null
	record "$2" -e "cs_etm/$3/u" -m,128K --per-thread ./calls32 "${@:4}"
)

# profile RECORDING [OPTION]...: perf-cs's report, in ./profile.json.
profile() {
	"$TOP/build/perf-cs" report --json --sysroot "$SUITE/root" -i "$SUITE/$1" "${@:2}" >profile.json
}

# of FUNCTION calls|instructions: after profile.
of() {
	oracle jq --arg name "$1" "[.functions[] | select(.name == \$name).$2] | add // 0" profile.json
}

# expect_both_exact NAME: stock perf and perf-cs count the workload's calls, and
# perf-cs finds just the instructions that the core executed.
expect_both_exact() {
	expect_exact "$1"
	profile "$1.data"
	expect_eq "calls in $1 by perf-cs" "$(of work calls)" "$(cut -d' ' -f2 "$SUITE/$1.out")"
	expect_eq "instructions in $1 by perf-cs" "$(oracle jq .instructions profile.json)" \
		"$(counter "$1" instructions_in_scope)"
}

# listing SNAPSHOT: OpenCSD's full decode, in ./listing. It has one address space for all
# cores, and so objects to the second copy of a firmware.
listing() {
	oracle trc_pkt_lister -ss_dir "$SUITE/$1" -decode -logstdout |
		sed 's/OCSD_ERR_MEM_ACC_OVERLAP//' >listing
	expect_no_match listing 'OCSD_ERR|BAD_|RESERVED|[Ff]atal'
}

# symbol PROGRAM NAME: its address, without the bit that means Thumb.
symbol() {
	local value
	value=$(oracle aarch64-linux-gnu-nm "$TOP/build/workloads/$1" |
		awk -v name="$2" '$3 == name { print $1 }')
	printf '%#x\n' $((0x$value & ~1))
}

# entries PROGRAM NAME [TRACE_ID]: after listing, how many ranges begin at that function.
entries() {
	grep -ac "ID:${3:-[0-9a-f]*}; OCSD_GEN_TRC_ELEM_INSTR_RANGE(exec range=$(symbol "$1" "$2"):" listing || true
}
