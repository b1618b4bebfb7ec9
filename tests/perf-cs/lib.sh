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
