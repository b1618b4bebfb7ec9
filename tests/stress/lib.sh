# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# One run of the random mix on the board, and what must hold afterwards.
# shellcheck source=tests/drivers/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../drivers/lib.sh"

# On the board. The file "settings" gives seed and operations.
mix() {
	local names paths cpu kmemleak=/sys/kernel/debug/kmemleak
	# shellcheck disable=SC1091 # run_mix writes it
	. /share/settings
	mapfile -t names < <(awk '/^(cstrace|coresight)/ { print $1 }' /proc/modules)
	mapfile -t paths < <(modinfo -n "${names[@]}")
	echo 0 >/sys/module/suspend/parameters/pm_test_delay
	echo 0 >/sys/power/sync_on_suspend
	[ ! -d /sys/kernel/debug/failslab ] ||
		echo 0 | tee /sys/kernel/debug/fail{slab,_page_alloc}/{verbose,ignore-gfp-wait} >/dev/null
	[ ! -e "$kmemleak" ] || echo scan=off >"$kmemleak"

	# shellcheck disable=SC2154 # from the settings
	./mix "$seed" "$operations" "${paths[@]}" >scores

	for cpu in /sys/devices/system/cpu/cpu[1-9]/online; do
		echo 1 >"$cpu"
	done
	cat "$CS"/*/in_use 2>/dev/null | sort -u >owners
	# shellcheck disable=SC2046 # one word per module
	rmmod $(awk '/^(cstrace|coresight)/ { print $1 }' /proc/modules)
	: >leaks
	if [ -e "$kmemleak" ]; then
		# An object counts once it is five seconds old and has been seen twice.
		sleep 6
		echo scan >"$kmemleak"
		echo scan >"$kmemleak"
		grep -hv virtio "$kmemleak" /sys/kernel/debug/dma-api/dump >leaks || true
	fi
	modprobe -a "${names[@]}"
	record afterwards -e cs_etm//u --per-thread ./calls -m 5000
}

# run_mix SEED OPERATIONS VBOARD_OPTION...
run_mix() {
	printf 'seed=%d operations=%d\n' "$1" "$2" >settings
	board mix "${@:3}"
}

# expect_survived OPERATIONS
expect_survived() {
	local name tried worked
	expect_at_least operations "$(awk '{ n += $2 } END { print n }' "$SUITE/scores")" "$1"
	while read -r name tried worked; do
		[ "$tried" -lt 15 ] || expect_at_least "times that $name worked" "$worked" 1
	done <"$SUITE/scores"
	expect_eq "devices still owned" "$(<"$SUITE/owners")" ""
	expect_eq leaks "$(<"$SUITE/leaks")" ""
	expect_exact afterwards
}
