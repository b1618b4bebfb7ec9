# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What every script that builds or downloads shares. Source it.

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CACHE=${CSTRACE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/cstrace}
export TOP

say() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
	say "$@"
	exit 1
}

# digest WORD...: a short name that changes whenever the words do.
digest() {
	printf '%s\n' "$@" | sha256sum | cut -c1-16
}

# package_set NAME: the Debian packages in scripts/packages/NAME.list.
package_set() {
	sed 's/#.*//' "$TOP/scripts/packages/$1.list" | xargs
}

# locked NAME COMMAND...: run COMMAND while no other process runs one under NAME.
locked() {
	mkdir -p "$CACHE/locks"
	(
		flock 9
		"${@:2}"
	) 9>"$CACHE/locks/$1"
}
