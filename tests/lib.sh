# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The test harness. A test file sources this, defines functions named test_*,
# and ends with run_tests. Each test runs in a subshell with errexit, in a
# directory of its own. An optional function setup runs once before them in
# $SUITE, where it leaves what they share; when it fails, they all do.
set -uo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../scripts/lib.sh"

SKIPPED=77

fail() {
	echo "$*" >&2
	exit 1
}

# skip REASON: in setup, this skips the whole file.
skip() {
	echo "$*" >&2
	exit $SKIPPED
}

# expect_eq WHAT GOT WANTED
expect_eq() {
	[ "$2" = "$3" ] || fail "$1: got '$2', wanted '$3'"
}

# expect_between WHAT GOT LOW HIGH: for integers, both ends included.
expect_between() {
	if ! [[ $2 =~ ^-?[0-9]+$ ]] || (($2 < $3 || $2 > $4)); then
		fail "$1: got '$2', wanted $3 to $4"
	fi
}

# expect_at_least WHAT GOT LOW
expect_at_least() {
	if ! [[ $2 =~ ^-?[0-9]+$ ]] || (($2 < $3)); then
		fail "$1: got '$2', wanted $3 or more"
	fi
}

# expect_match FILE REGEX
expect_match() {
	grep -aEq -- "$2" "$1" || fail "no line of $1 matches '$2'; it ends:
$(tail -n 20 "$1")"
}

# expect_no_match FILE REGEX
expect_no_match() {
	[ -f "$1" ] || fail "$1 is missing"
	if grep -aE -m5 -- "$2" "$1" >&2; then
		fail "those lines of $1 match '$2'"
	fi
}

# expect_status STATUS COMMAND...: leaves COMMAND's output in ./stdout and ./stderr.
expect_status() {
	local status=0
	"${@:2}" >stdout 2>stderr || status=$?
	[ "$status" = "$1" ] || fail "'${*:2}' exited with $status, wanted $1:
$(tail -n 20 stderr)"
}

# Never call this in a condition: bash would turn errexit off inside.
run_function() {
	mkdir -p "$2"
	(
		set -eE
		shopt -s inherit_errexit
		trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: status $? from $BASH_COMMAND" >&2' ERR
		cd "$2"
		"$1"
	) >"$2.log" 2>&1 </dev/null
}

# report NAME STATUS LOG
report() {
	case $2 in
	0) echo "ok   $1" ;;
	"$SKIPPED") echo "skip $1: $(tail -n 1 "$3")" ;;
	*)
		echo "FAIL $1"
		tail -n 40 "$3" | sed 's/^/     | /'
		return 1
		;;
	esac
}

# run_tests [PATTERN]: runs the tests whose names match. KEEP=1 keeps their files.
run_tests() {
	local file scratch name ready=0 failed=0
	file=$(realpath --relative-to="$TOP/tests" "$0")
	scratch=$(mktemp -d "${TMPDIR:-/tmp}/cstrace-test.XXXXXX")
	SUITE=$scratch/setup
	if declare -F setup >/dev/null; then
		run_function setup "$SUITE"
		ready=$?
	fi
	for name in $(compgen -A function test_ | grep -E -- "${1:-.}"); do
		if [ $ready = 0 ]; then
			run_function "$name" "$scratch/$name"
			report "${file%.test}: ${name#test_}" $? "$scratch/$name.log" || failed=1
		else
			report "${file%.test}: ${name#test_}" $ready "$SUITE.log" || failed=1
			[ $failed = 0 ] || echo "setup failed, as above" >"$SUITE.log"
		fi
	done
	if [ -n "${KEEP:-}" ]; then
		echo "     files kept in $scratch"
	else
		rm -rf "$scratch"
	fi
	exit $failed
}
