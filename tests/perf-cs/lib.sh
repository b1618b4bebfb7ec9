# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What perf-cs's test files share. Source it in place of tests/lib.sh.
# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

export HERE=$TOP/tests/perf-cs
PERF_CS=${PERF_CS:-$TOP/build/perf-cs}
unset DEBUGINFOD_URLS

perf-cs() {
	"$PERF_CS" "$@"
}

# tool COMMAND...: runs one of the programs that judge perf-cs.
tool() {
	"$TOP/scripts/buildroot" --with oracles --with perf-cs-test "$@"
}

# json FILTER [FILE]
json() {
	tool jq -r "$@"
}

# calls REPORT NAME: how often the report's JSON says that NAME was called.
calls() {
	# shellcheck disable=SC2016 # jq expands it
	json --arg name "$2" '[.functions[] | select(.name == $name) | .calls] | add // 0' "$1"
}

# expect_printed_counts OUTPUT REPORT: workloads/flow.cc prints how often it made each call.
expect_printed_counts() {
	expect_eq "gaps beside $1" "$(json .gaps "$2")" 0
	json '.functions[] | "\(.name) \(.calls)"' "$2" | sort >counted
	grep -E '^[a-z_]+ [1-9][0-9]*$' "$1" | sort >printed
	expect_at_least "functions in $1" "$(wc -l <printed)" 9
	expect_eq "counts of $1 that the report lacks" "$(comm -23 printed counted)" ""
}

# expect_line_counts LCOV: workloads/lines.c has each line's count in a comment.
expect_line_counts() {
	sed -n '\|/\* [0-9]* \*/$|{=;s|.*/\* \([0-9]*\) \*/|\1|p}' "$HERE/workloads/lines.c" |
		paste -d, - - | sed 's/^/DA:/' | sort >wanted
	expect_at_least "lines with a count" "$(wc -l <wanted)" 12
	expect_eq "lines that differ" "$(sort "$1" | comm -23 wanted -)" ""
}

need_captures() {
	[ -f "${CSTRACE_CAPTURES:-}/expected.tsv" ] ||
		skip "CSTRACE_CAPTURES does not name the folder of public captures"
	SNAPSHOTS=$CSTRACE_CAPTURES/snapshots
	export SNAPSHOTS
}

# The digest of expected.tsv, from the lines of "script --ranges".
ranges_digest() {
	LC_ALL=C sort -s -k1,1 | sha256sum | cut -c1-16
}

# lister_ranges SNAPSHOT: OpenCSD's own answer, as "script --ranges" prints it.
lister_ranges() {
	# shellcheck disable=SC2016 # awk expands it
	tool trc_pkt_lister -ss_dir "$1" -decode_only -logstdout |
		LC_ALL=C grep -F 'exec range' | LC_ALL=C tr -c '[:alnum:]\n' ' ' |
		tool awk '{ print $4, substr($13, 3), substr($14, 3) }'
}
