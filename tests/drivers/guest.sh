# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Runs on the board: guest.sh FUNCTION runs a test file's function in /tmp/run,
# which is quicker, and copies back what it leaves.
set -eu
# shellcheck disable=SC1090 # the test file's functions
. "/share/$1.sh"

CS=/sys/bus/coresight/devices

# try NAME COMMAND...: keeps the command's output and status, what the kernel
# logged meanwhile, and the board's counters.
try() {
	local status=0
	dmesg -C
	vboard-stats --reset >/dev/null
	# Reading the kernel's symbols is nine tenths of perf's start-up.
	[[ $2 != perf || $* = *--kcore* ]] || echo 2 >/proc/sys/kernel/kptr_restrict
	"${as[@]}" "${@:2}" >"$1.out" 2>"$1.err" || status=$?
	echo 0 >/proc/sys/kernel/kptr_restrict
	vboard-stats >"$1.stats"
	echo $status >"$1.status"
	dmesg >"$1.dmesg"
}

# record NAME PERF_RECORD_ARGUMENT...
record() {
	try "$1" perf record -o "$1.data" --no-buildid --no-bpf-event "${@:2}"
}

# as_nobody COMMAND...: try and record are then unprivileged.
as_nobody() {
	local as=(setpriv --reuid=65534 --regid=65534 --clear-groups)
	"$@"
}

# put FILE VALUE: FILE is below $CS.
put() {
	echo "$2" >"$CS/$1"
}

# run_fixed ARGUMENT...: runs calls on CPU 1, at an address that is always the same.
run_fixed() {
	taskset -c 1 setarch -R ./calls "$@"
}

# watch_fixed: has etm1 trace only the code of such a run, in sysfs sessions.
watch_fixed() {
	put etm1/reset 1
	put etm1/addr_range '0xaaaaaaaa0000 0xaaaaaaaaffff'
}

# save_raw NAME SINK: reads the sink, and notes what a decoder must know of etm1.
save_raw() {
	local n
	cat "/dev/$2" >"$1.bin"
	{
		echo "TRCCONFIGR=$(<$CS/etm1/mgmt/trcconfig)"
		echo "TRCTRACEIDR=$(<$CS/etm1/mgmt/trctraceid)"
		for n in 0 1 2 8 9 10 11 12 13; do
			echo "TRCIDR$n=$(<"$CS/etm1/trcidr/trcidr$n")"
		done
	} >"$1.regs"
}

# capture NAME SINK ARGUMENT...: a sysfs session around run_fixed.
capture() {
	put "$2/enable_sink" 1
	put etm1/enable_source 1
	run_fixed "${@:3}" >"$1.out"
	put etm1/enable_source 0
	put "$2/enable_sink" 0
	save_raw "$1" "$2"
}

# wait_until COMMAND...
wait_until() {
	until "$@"; do sleep 0.01; done
}

# attach NAME 'WORKLOAD_ARGUMENTS' PERF_RECORD_ARGUMENT...: records with -p a
# workload whose threads are already there.
attach() {
	local pid recorder
	# shellcheck disable=SC2086 # several arguments
	./calls -w gate $2 >"$1.counts" &
	pid=$!
	sleep 0.1
	mkfifo control ack
	record "$1" -D -1 --control fifo:control,ack -p $pid "${@:3}" &
	recorder=$!
	echo enable >control
	read -r _ <ack
	touch gate
	wait $pid $recorder
	rm gate control ack
	mv "$1.counts" "$1.out"
}

aux_records() {
	perf report -i "$1.data" --no-itrace -D 2>/dev/null | grep -a 'RECORD_AUX '
}

# unflagged record|attach NAME ARGUMENT...: repeats a recording while it has flagged gaps.
unflagged() {
	local _
	for _ in {1..8}; do
		rm -rf "$2.data"
		"$@"
		aux_records "$2" | grep -q 'flags: 0x4' || return 0
		echo "$2" >>retries
	done
}

# The traced cores would run on while a reader waited for the host's disk.
cat /usr/bin/perf /usr/lib/*/libc.so.6 >/dev/null

as=()
mkdir -m 777 /tmp/run
cd /tmp/run
find /share -maxdepth 1 -type f -perm -u+x -exec cp -p {} . \;
"$1"
cp -ru . /share
