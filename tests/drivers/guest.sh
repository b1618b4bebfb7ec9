# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Runs on the board: guest.sh FUNCTION runs FUNCTION.sh from /share in /tmp/run,
# which is quicker, and copies back what it leaves.
set -eu

CS=/sys/bus/coresight/devices

# try NAME COMMAND...: keeps the command's output and status, what the kernel
# logged meanwhile, and the board's counters.
try() {
	local status=0
	dmesg -C
	vboard-stats --reset >/dev/null
	"${@:2}" >"$1.out" 2>"$1.err" || status=$?
	vboard-stats >"$1.stats"
	echo $status >"$1.status"
	dmesg >"$1.dmesg"
}

# record NAME PERF_RECORD_ARGUMENT...
record() {
	try "$1" "${as[@]}" perf record -o "$1.data" --no-buildid --no-bpf-event "${@:2}"
}

# as_nobody COMMAND...: record is then unprivileged.
as_nobody() {
	local as=(setpriv --reuid=65534 --regid=65534 --clear-groups)
	"$@"
}

# put FILE VALUE: FILE is below $CS.
put() {
	echo "$2" >"$CS/$1"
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

as=()
mkdir -m 777 /tmp/run
cd /tmp/run
find /share -maxdepth 1 -type f -perm -u+x -exec cp -p {} . \;
# shellcheck disable=SC1090 # the test file wrote it
. "/share/$1.sh"
"$1"
cp -ru . /share
