# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# One run of the random mix on the board, and what must hold afterwards.
# shellcheck source=tests/drivers/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../drivers/lib.sh"

# On the board. The file "settings" gives seed and operations, and perhaps mix's own
# settings, a sink for afterwards and bits=32.
mix() {
	local names paths cpu file overlay kmemleak=/sys/kernel/debug/kmemleak
	# shellcheck disable=SC1091 # run_mix writes it
	. /share/settings
	mapfile -t names < <(awk '/^(cstrace|coresight)/ { print $1 }' /proc/modules)
	mapfile -t paths < <(modinfo -n "${names[@]}")
	echo 0 >/sys/module/suspend/parameters/pm_test_delay
	echo 0 >/sys/power/sync_on_suspend
	[ ! -d /sys/kernel/debug/failslab ] ||
		echo 0 | tee /sys/kernel/debug/fail{slab,_page_alloc}/{verbose,ignore-gfp-wait} >/dev/null
	[ ! -e "$kmemleak" ] || echo scan=off >"$kmemleak"

	if [ -e /share/overlay.dtbo ]; then
		cp /share/{module/overlay.ko,overlay.dtbo} /tmp
		overlay=(/tmp/overlay.ko path=/tmp/overlay.dtbo)
		insmod "${overlay[@]}"
		paths+=("${overlay[*]}"{,,,,})
	fi

	# shellcheck disable=SC2154 # from the settings
	"./mix$bits" "$seed" "$operations" "${paths[@]}" >scores
	echo "mix: done" >/dev/kmsg

	for cpu in /sys/devices/system/cpu/cpu[1-9]/online; do
		echo 1 >"$cpu"
	done
	for file in "$CS"/cti*/enable; do
		while grep -qsx 1 "$file"; do
			echo 0 >"$file" || break
		done
	done
	cat "$CS"/*/in_use 2>/dev/null | sort -u >owners
	# shellcheck disable=SC2046 # one word per module
	rmmod $(awk '/^(cstrace|coresight)/ { print $1 }' /proc/modules)
	# lockdep's first report is no kernel warning, and turns it off.
	[ ! -e /proc/lockdep_stats ] || grep -Eq 'debug_locks: +1' /proc/lockdep_stats ||
		echo 'BUG: lockdep has given up' >/dev/kmsg
	: >leaks
	if [ -e "$kmemleak" ]; then
		# An object counts once it is five seconds old and has been seen twice.
		sleep 6
		# The scan takes a lock for each object, and checking those is slow.
		echo 0 >/proc/sys/kernel/prove_locking
		echo scan >"$kmemleak"
		echo scan >"$kmemleak"
		echo 1 >/proc/sys/kernel/prove_locking
		cat "$kmemleak" /sys/kernel/debug/dma-api/dump >found
		# The board's disks and the SMMU's own tables stay mapped.
		grep -Ev '^(virtio|arm-smmu )' found >leaks || true
	fi
	modprobe -a "${names[@]}"
	[ ! -e /share/overlay.dtbo ] || [ -d /sys/module/overlay ] || insmod "${overlay[@]}"
	# shellcheck disable=SC2154 # from the settings
	if [ -n "$sink" ]; then
		taskset -pc 0 $$ >/dev/null
		record afterwards -e "cs_etm/@$sink/u" --filter 'filter call_site / 20 @ ./calls' \
			--per-thread ./calls 100
	else
		record afterwards -e cs_etm//u --per-thread "./calls$bits" -m 5000
	fi
}

# run_mix SEED OPERATIONS VBOARD_OPTION...
run_mix() {
	echo "export seed=$1 operations=$2 sink=${SINK:-} bits=${BITS:-} ALARM=${ALARM:-}" \
		"FAIL_EACH=${FAIL_EACH:-}" >settings
	board mix "${@:3}"
}

# expect_survived OPERATIONS: $REFUSED names one that this board has no use for.
expect_survived() {
	local name tried worked
	expect_at_least operations "$(awk '{ n += $2 } END { print n }' "$SUITE/scores")" "$1"
	while read -r name tried worked; do
		[ "$tried" -lt 15 ] || [ "$name" = "${REFUSED:-}" ] ||
			expect_at_least "times that $name worked" "$worked" 1
	done <"$SUITE/scores"
	expect_no_match "$SUITE/mix.log" 'WARNING: suspicious RCU'
	expect_eq "devices still owned" "$(<"$SUITE/owners")" ""
	expect_eq leaks "$(<"$SUITE/leaks")" ""
	expect_exact afterwards
}
