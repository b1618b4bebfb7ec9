# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the tests of sinks and helpers share. They trace the board's own workload,
# often once with each set of drivers, and judge with OpenCSD and stock perf.
# shellcheck source=tests/board/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../board/lib.sh"

prepare() {
	make_share
	cp "$TOP"/tests/sinks/guest/* share
}

# boot own|mainline SCRIPT FUNCTION [VBOARD_OPTION]...: the guest's $WHO is the first.
boot() {
	vboard --drivers "$1" --share share --log "share/$1-$3.log" --icount "${@:4}" -- \
		env WHO="$1" bash -c ". ./sinks.sh; . ./$2.sh; $3" || return
	oracle "$TOP/tests/mend" share/*.data
}

# said NAME: what the guest kept under that name.
said() {
	cat "$SUITE/share/$1"
}

expect_exact() {
	opencsd "$1"
	expect_exact_entries "$1"
}

# expect_refused NAME REGEX: the write failed, and the drivers said why.
expect_refused() {
	expect_match "$SUITE/share/$1" "^refused: .*$2"
}

# expect_newest NAME BYTES: a barrier, then trace that reaches the workload's end.
expect_newest() {
	expect_eq size "$(stat -c %s "$SUITE/share/$1.bin")" "$2"
	expect_eq barrier "$(od -An -tx4 -N16 "$SUITE/share/$1.bin" | xargs)" \
		"7fffffff 7fffffff 7fffffff 7fffffff"
	tail -c +17 "$SUITE/share/$1.bin" >"$SUITE/share/$1-rest.bin"
	cp "$SUITE/share/$1.regs" "$SUITE/share/$1-rest.regs"
	opencsd "$1-rest"
	expect_between "entries of outer" "$(entries outer)" 100 $(($(made "$1" outer) - 1))
	grep 'exec range' listing | tail -n 1 >last
	expect_match last "range=$(awk '$3 == "_fini" { sub(/^0*/, "0x"); print $1 }' "$SUITE/share/symbols"):"
}
