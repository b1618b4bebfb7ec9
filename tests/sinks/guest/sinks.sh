# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Runs in the guest, before each test's own script.
# shellcheck source=tests/board/guest/lib.sh
. ./lib.sh

# put FILE=VALUE...: each FILE is below $DEVICES.
put() {
	local setting
	for setting; do
		echo "${setting#*=}" >"$DEVICES/${setting%%=*}" || return
	done
}

# attempt FILE=VALUE...: prints how that went.
attempt() {
	if put "$@" 2>/dev/null; then
		echo accepted
	else
		echo "refused: $(cat $DEVICES/../last_error 2>/dev/null)"
	fi
}

work() {
	taskset -c "${ETM##*etm}" ./workload "$2" >"$1.out"
}

# describe NAME: keeps what a decoder needs to know of the running trace unit.
describe() {
	local n
	{
		echo "TRCCONFIGR=$(<"$ETM/mgmt/trcconfig")"
		echo "TRCTRACEIDR=$(<"$ETM/mgmt/trctraceid")"
		for n in 0 1 2 8 9 10 11 12 13; do
			echo "TRCIDR$n=$(<"$ETM/trcidr/trcidr$n")"
		done
	} >"$1.regs"
}

# Prints each link between devices.
links() {
	local link
	for link in "$DEVICES"/*/connections/*; do
		[ ! -L "$link" ] || echo "${link#"$DEVICES/"} $(basename "$(readlink "$link")")"
	done
}
