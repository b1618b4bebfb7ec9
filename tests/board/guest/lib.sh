# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Runs in the guest. Each recording leaves NAME.out and NAME.json, and NAME.data
# from perf, or NAME.bin and NAME.regs from sysfs.
set -euo pipefail

DEVICES=/sys/bus/coresight/devices
ETM=$DEVICES/etm3
ETM_BASE=fef40000

# record NAME PERF_OPTION... -- COMMAND...
record() {
	vboard-stats --reset >/dev/null
	perf record -q -N --no-bpf-event -o "$1.data" "${@:2}" >"$1.out"
	vboard-stats >"$1.json"
}

# etm FILE=VALUE...
etm() {
	local setting
	for setting; do
		echo "${setting#*=}" >"$ETM/${setting%%=*}"
	done
}

# symbol NAME: sets first and last to the addresses of its instructions.
# shellcheck disable=SC2034 # for the caller
symbol() {
	local size
	read -r first size _ < <(grep " $1\$" symbols)
	printf -v last %x $((0x$first + 0x$size - 4))
}

# Sets the unit to trace the workload's own code, which no other program overlaps.
own_code() {
	etm reset=1 syncfreq=c addr_idx=0 addr_range="400000 40ffff"
}

# start_capture NAME [SINK]
start_capture() {
	local n
	capture=$1 sink=${2:-tmc_etr0}
	echo 1 >"$DEVICES/$sink/enable_sink"
	vboard-stats --reset >/dev/null
	etm enable_source=1
	{
		echo "TRCCONFIGR=$(<$ETM/mgmt/trcconfig)"
		echo "TRCTRACEIDR=$(<$ETM/mgmt/trctraceid)"
		for n in 0 1 2 8 9 10 11 12 13; do
			echo "TRCIDR$n=$(<$ETM/trcidr/trcidr$n)"
		done
	} >"$capture.regs"
}

end_capture() {
	etm enable_source=0
	vboard-stats >"$capture.json"
	cat "/dev/$sink" >"$capture.bin"
	echo 0 >"$DEVICES/$sink/enable_sink"
}

# capture NAME ROUNDS [SINK]
capture() {
	start_capture "$1" "${3:-}"
	taskset -c 3 ./workload "$2" >"$1.out"
	end_capture
}

# reprogram OFFSET[=VALUE]...: reaches what sysfs does not, while the unit is idle.
reprogram() {
	./poke $ETM_BASE fb0=c5acce55 4=0 c c "$@" 4=1 | tail -n +3
}
