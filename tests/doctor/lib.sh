# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Making faulty trees of the Zynq UltraScale+, and reading what doctor says of them.
# shellcheck source=tests/drivers/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../drivers/lib.sh"
unset VBOARD_NO_PERF_CS

PERF_CS=$TOP/build/perf-cs
OVERLAY=$TOP/dts/zynqmp-coresight.dtso
# With this, no shipped overlay knows the SoC.
# shellcheck disable=SC2034 # for the test files
UNKNOWN_SOC='/ { compatible = "cstrace,unknown-soc"; };'

# The chip's links, by the overlay's labels: from, output, to, input. The first ten carry trace.
LINKS=("etm0 0 funnel1 0" "etm1 0 funnel1 1" "etm2 0 funnel1 2" "etm3 0 funnel1 3"
	"funnel1 0 etf1 0" "etf1 0 funnel2 2" "stm 0 funnel2 0" "funnel2 0 etf2 0"
	"etf2 0 replicator 0" "replicator 0 etr 0" "replicator 1 tpiu 0" "funnel0 0 funnel2 3"
	"r5_etm0 0 funnel0 0" "r5_etm1 0 funnel0 1")
FREE_INPUTS=("funnel2 1" "funnel0 2")

# For files that never boot the board: every tool is then at hand.
stay_in_buildroot() {
	[ -n "${CSTRACE_IN_BUILDROOT:-}" ] ||
		exec "$TOP/scripts/buildroot" --with oracles --with doctor-test "$0" "$@"
	oracle() { "$@"; }
}

# boot FUNCTION [VBOARD_OPTION]...: doctor waits for interrupts, which a busy host must not delay.
boot() {
	board "$@" --icount
}

slow() {
	[ -n "${SLOW:-}" ] || skip "it takes further boots; SLOW=1 runs it"
}

# compile NAME [DTC_OPTION]...: NAME.dts to NAME.dtb; dtc's warnings go to NAME.dtc.
compile() {
	oracle dtc -i "$TOP/dts" -i "$TOP/tools/vboard/boards" "${@:2}" -o "$1.dtb" "$1.dts" 2>"$1.dtc" ||
		fail "$1.dts does not compile: $(<"$1.dtc")"
}

# tree NAME [LINE]...: the board's tree as one source file, with those lines at its end.
tree() {
	{
		cat "$TOP/tools/vboard/boards/zynqmp.dts"
		grep -v '^/dts-v1/;\|^/plugin/;' "$OVERLAY"
		printf '%s\n' "${@:2}"
	} >"$1.dts"
	compile "$1"
}

# port DEVICE DIRECTION NUMBER REMOTE_LABEL
port() {
	echo "&$1 { $2-ports { #address-cells = <1>; #size-cells = <0>;" \
		"port@$3 { reg = <$3>; w_$1_$2$3: endpoint { remote-endpoint = <&$4>; }; }; }; };"
}

# wiring LINK...: source that leaves the tree with those links and no others.
wiring() {
	local link from output to input device
	for device in etm{0..3} r5_etm{0,1} stm funnel{0..2} etf{1,2} replicator etr tpiu; do
		echo "&$device { /delete-node/ in-ports; /delete-node/ out-ports; };"
	done
	for link; do
		read -r from output to input <<<"$link"
		port "$from" out "$output" "w_${to}_in$input"
		port "$to" in "$input" "w_${from}_out$output"
	done
}

# rewired OLD NEW [OLD NEW]...: the chip's wiring with links replaced.
rewired() {
	local links=("${LINKS[@]}")
	while [ $# -gt 0 ]; do
		links=("${links[@]/#"$1"/$2}")
		shift 2
	done
	wiring "${links[@]}"
}

# rewire_at_random SEED COUNT: one of the first COUNT links goes to a free input,
# or changes places with another. Sets wires to the source, and moved to its device.
rewire_at_random() {
	local links=("${LINKS[@]}") one other a b
	RANDOM=$1
	one=$((RANDOM % $2))
	other=$(((one + 1 + RANDOM % (${#links[@]} - 1)) % ${#links[@]}))
	read -ra a <<<"${links[one]}"
	read -ra b <<<"${links[other]}"
	if ((RANDOM % 2)); then
		links[one]="${a[*]:0:2} ${FREE_INPUTS[RANDOM % ${#FREE_INPUTS[@]}]}"
	else
		links[one]="${a[*]:0:2} ${b[*]:2}"
		links[other]="${b[*]:0:2} ${a[*]:2}"
	fi
	echo "seed $1: ${LINKS[one]} is now ${links[one]}" >&2
	# shellcheck disable=SC2034 # for the caller
	moved=${a[0]} wires=$(wiring "${links[@]}")
}

# node LABEL: the name of the overlay's node with that label.
node() {
	sed -n "s/^\t$1: \(.*\) {$/\1/p" "$OVERLAY"
}

# findings FILE: "ID NODE..." for each one in doctor's JSON, sorted.
findings() {
	oracle jq -r '.findings[] | [.id] + (.nodes | map(sub(".*/"; "")) | sort) | join(" ")' "$1" |
		LC_ALL=C sort
}

# expect_findings FILE ['ID LABEL...']...: those, each with evidence and a fix, and no other.
expect_findings() {
	local finding label words wanted
	wanted=$(for finding in "${@:2}"; do
		read -ra words <<<"$finding"
		echo "${words[0]} $(for label in "${words[@]:1}"; do node "$label"; done | LC_ALL=C sort)" |
			xargs
	done | LC_ALL=C sort)
	[ -s "$1" ] || fail "$1 is empty"
	[ "$(findings "$1")" = "$wanted" ] || fail "wanted '$wanted' in $1: $(<"$1")"
	expect_no_match "$1" '"(summary|evidence|fix)": ""'
}

# apply_fix NAME FILE: NAME-fixed.dtb, with the lines that doctor's JSON gives.
apply_fix() {
	{ cat "$1.dts" && oracle jq -r '.findings[].dts // empty' "$2"; } >"$1-fixed.dts"
	compile "$1-fixed"
}

links_of() {
	"$PERF_CS" topology --json --dtb "$1.dtb" | oracle jq -c .links
}

# On the board: examine NAME [OPTION]...
examine() {
	try "$1" perf-cs doctor --json "${@:2}"
}

# expect_examined NAME ['ID LABEL...']...: with the right status, and nothing in the kernel's log.
expect_examined() {
	expect_findings "$1.out" "${@:2}"
	expect_eq "status of $1" "$(<"$1.status")" $(($# > 1))
	expect_no_match "$1.dmesg" cstrace
}

# On the board: a recording through the ETR on every CPU, and the doctor's opinion.
record_everywhere() {
	examine after
	# shellcheck disable=SC2016 # the inner shell expands it
	record whole -e cs_etm/@tmc_etr0/u -- \
		sh -c 'for cpu in 0 1 2 3; do taskset -c $cpu ./calls 100; done'
}

# expect_restored DTB [VBOARD_OPTION]...: with it, stock perf decodes each call on each CPU.
expect_restored() {
	boot record_everywhere --dtb "$1" "${@:2}"
	expect_examined after
	SUITE=$PWD expect_exact whole
}
