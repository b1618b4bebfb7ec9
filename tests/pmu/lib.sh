# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Judging PMU events in a recording: OpenCSD counts the marks, the board counts
# what happened, and perf-cs says where.
# shellcheck source=tests/drivers/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../drivers/lib.sh"

# What one round of hostile() in the workload loads.
LINES=65536

# count_marks BIT: how many of the event packets that OpenCSD lists have that bit.
count_marks() {
	grep -ao 'I_EVENT .*' | awk -v bit="$1" '
		{ n += int((index("0123456789abcdef", tolower(substr($NF, length($NF)))) - 1) / 2 ^ bit) % 2 }
		END { print n + 0 }'
}

# marks NAME [BIT]
marks() {
	packets "$1" | count_marks "${2:-0}"
}

# events NAME EVENT [FUNCTION]: what perf-cs reports for one function, or for all.
events() {
	[ -s "$SUITE/$1.json" ] ||
		"$TOP/build/perf-cs" report -i "$SUITE/$1.data" --symfs "$SUITE/root" --json >"$SUITE/$1.json"
	# shellcheck disable=SC2016 # jq expands them
	oracle jq --arg event "$2" --arg name "${3:-}" \
		'[.functions[] | select($name == "" or .name == $name) | .events[$event]] | add // 0' \
		"$SUITE/$1.json"
}

# stat_count NAME EVENT: from the output of perf stat -x,
stat_count() {
	awk -F, -v event="$2" '$3 == event { print $1 }' "$SUITE/$1.err"
}

# On the board: mark NAME 'TERMS/MODIFIERS' ARGUMENT...: records the workload's thread.
mark() {
	record "$1" -e "cs_etm/$2" --per-thread "${@:3}"
}
