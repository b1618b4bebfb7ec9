# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Judging PMU events in a recording: OpenCSD counts the marks, the board counts
# what happened, and perf-cs says where.
# shellcheck source=tests/drivers/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../drivers/lib.sh"

# marks NAME: how many event packets OpenCSD finds in a recording.
marks() {
	packets "$1" | grep -ac I_EVENT || true
}

# raw_marks NAME BIT: after list_raw, how many of its event packets have that bit.
raw_marks() {
	sed -n 's/.*\[0x7\(.\) \];.*I_EVENT.*/\1/p' "$1.txt" | awk -v bit="$2" '
		{ n += int((index("0123456789abcdef", $1) - 1) / 2 ^ bit) % 2 } END { print n + 0 }'
}

# report_of NAME JQ_ARGUMENT...: queries what perf-cs reports.
report_of() {
	[ -s "$SUITE/$1.json" ] ||
		"$TOP/build/perf-cs" report -i "$SUITE/$1.data" --sysroot "$SUITE/root" \
			--sysroot "$SUITE" --json >"$SUITE/$1.json"
	oracle jq "${@:2}" "$SUITE/$1.json"
}

# events NAME EVENT [FUNCTION]: in one function, or in all.
events() {
	# shellcheck disable=SC2016 # jq expands them
	report_of "$1" --arg event "$2" --arg name "${3:-}" \
		'[.functions[] | select($name == "" or .name == $name) | .events[$event]] | add // 0'
}

# exceptions NAME: how many OpenCSD finds. The board also counts those that come before
# the first instruction after a return, which no trace shows.
exceptions() {
	packets "$1" | grep -ac 'I_EXCEPT ' || true
}

# expect_all_marked NAME EVENT...: perf-cs has as many of each as there were in user space.
expect_all_marked() {
	local event wanted
	for event in "${@:2}"; do
		wanted=$(counter "$1" "${event}_el0")
		[ "$event" != exc_taken ] || wanted=$(exceptions "$1")
		expect_eq "$event" "$(events "$1" "$event")" "$wanted"
	done
}

# stat_count NAME EVENT: from the output of perf stat -x,
stat_count() {
	awk -F, -v event="$2" '$3 == event { print $1 }' "$SUITE/$1.err"
}

# On the board: mark NAME 'TERMS/MODIFIERS' ARGUMENT...: records the workload's thread.
mark() {
	record "$1" -e "cs_etm/$2" --per-thread "${@:3}"
}
