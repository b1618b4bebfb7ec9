# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The recordings of power.test, with idle cores powering down and the clock gated.
# shellcheck source=tests/board/guest/lib.sh
. ./lib.sh

# Mainline may restore a waking core's unit after a session has let go of the clock.
echo on >$DEVICES/funnel1/../power/control

# Core 3 powers down between the two runs.
own_code
start_capture idle
taskset -c 3 ./workload 500 >/dev/null
sleep 0.3
taskset -c 3 ./workload 500 >idle.out
end_capture

echo 0 >/sys/devices/system/cpu/cpu3/online
./poke fef10000 314 >offline.status
echo 1 >/sys/devices/system/cpu/cpu3/online

for mode in s2idle deep; do
	echo $mode >/sys/power/mem_sleep
	echo +2 >/sys/class/rtc/rtc0/wakealarm
	echo mem >/sys/power/state
	echo 0 >/sys/class/rtc/rtc0/wakealarm
	own_code
	capture $mode 500
done
taskset -c 3 sync

echo auto >$DEVICES/funnel1/../power/control
sleep 0.1
./poke fe920000 0
