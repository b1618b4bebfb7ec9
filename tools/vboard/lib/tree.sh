# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Changes to the device tree in $work/dtb that the launcher's options ask for.
# shellcheck disable=SC2154 # the launcher sets work

# put NODE PROPERTY TYPE VALUE...
put() {
	"$TOP/scripts/buildroot" fdtput -p -t "$3" "$work/dtb" "$1" "$2" "${@:4}"
}

get() {
	"$TOP/scripts/buildroot" fdtget "$work/dtb" "$@"
}

# A power-down state, cheap enough that every idle core takes it.
add_idle_state() {
	local cpu state=/cpus/idle-states/board-power-down phandle=10000
	put /cpus/idle-states entry-method s psci
	put $state compatible s arm,idle-state
	put $state phandle u $phandle
	put $state arm,psci-suspend-param x 10000
	put $state entry-latency-us u 10
	put $state exit-latency-us u 10
	put $state min-residency-us u 50
	for cpu in $(get -l /cpus | grep '^cpu@'); do
		put "/cpus/$cpu" cpu-idle-states u $phandle
	done
}

# The fabric's clock follows the first line of the board's GPIO block.
add_clock_gate() {
	local gpio
	gpio=$(get /__symbols__ gpio 2>/dev/null) || misuse "this board has no clock to gate"
	put /clock-controller compatible s gpio-gate-clock
	put /clock-controller enable-gpios u "$(get "$gpio" phandle)" 0 0
}
