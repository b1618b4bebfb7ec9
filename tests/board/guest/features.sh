# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The recordings of etm.test.
# shellcheck source=tests/board/guest/lib.sh
. ./lib.sh

# Stock perf may drop the last few branches of a record. From memory, the workload
# is never switched out, so no record ends among the counted calls.
cp workload /tmp
record plain -e cs_etm//u --per-thread -- /tmp/workload 3000
record options -e cs_etm/retstack,cycacc/u -- /tmp/workload 3000
# Without context IDs, perf takes EL1 for a guest's kernel.
record kernel -e cs_etm/contextid/ --per-thread --kcore -- /tmp/workload 1000
record busy -a -e cs_etm/cycacc/ -- ./workload 50000 4
record strobed -e cs_etm/autofdo,preset=3/u --per-thread -- ./workload 100000

own_code
capture etf0 100 tmc_etf0
capture etf1 100 tmc_etf1
capture etr 1000
etm syncfreq=8
capture wrapped 5000 tmc_etf0

own_code && etm mode=8001000
capture retstack 1000

own_code && symbol outer && etm mode=8000010 addr_idx=2 addr_range="$first $last 0" bb_ctrl=102
capture broadcast 1000

# Cycle counts from 100, and a timestamp from a counter every 1000 cycles
own_code && etm mode=8000820 cyc_threshold=64 cntr_idx=0 cntrldvr=3e7 cntr_val=3e7 \
	cntr_ctrl=10001 res_idx=2 res_ctrl=20001 event_ts=2
capture timed 1000

own_code && symbol descend && etm addr_idx=2 addr_range="$first $last 1"
capture excluded 1000

# From left() to right(), starting stopped
own_code && symbol left && etm addr_idx=2 addr_start="$first"
symbol right && etm addr_idx=3 addr_stop="$first" mode=0
start_capture start_stop
taskset -c 3 ./workload 1000 >start_stop.out
reprogram 80 >start_stop.after_right
taskset -c 3 ./workload 1 >start_stop.last
reprogram 80 >start_stop.after_one
end_capture

# One thread of two, by its context ID
mkfifo /tmp/go
(read -r </tmp/go && exec taskset -c 3 ./workload 300 >context.out) &
own_code && etm mode=8000040 ctxid_idx=0 ctxid_pid="$(printf %x $!)" res_idx=2 res_ctrl=60001 \
	event_vinst=2
echo $! >context.pid
start_capture context
taskset -c 3 ./workload 500 >/dev/null
echo >/tmp/go
wait
end_capture

# Event 0 at left(). Event 1 at every 12th outer(): a counter of 4, chained to one of 3.
own_code && symbol left && etm addr_idx=2 addr_single="$first" res_idx=2 res_ctrl=40004
symbol outer && etm addr_idx=3 addr_single="$first" res_idx=3 res_ctrl=40008
etm cntr_idx=0 cntrldvr=3 cntr_val=3 cntr_ctrl=10003 cntr_idx=1 cntrldvr=2 cntr_val=2 \
	cntr_ctrl=30000 res_idx=4 res_ctrl=20002
# Event 2 once, at the first right(). Event 3 from a pair: outer() in sequencer state 1,
# which left() enters and right() leaves.
symbol right && etm addr_idx=4 addr_single="$first" sshot_idx=0 sshot_ctrl=10 \
	res_idx=5 res_ctrl=30001 res_idx=6 res_ctrl=40008 res_idx=7 res_ctrl=20020 \
	res_idx=8 res_ctrl=40010 seq_idx=0 seq_event=0802 event=83050402 event_instren=f
capture events 1000

insmod exercise.ko
etm reset=1
for masked in 0 1; do
	echo $masked >/sys/module/exercise/parameters/masked
	start_capture pause$masked
	taskset -c 3 sh -c 'vboard-stats >before.json
		echo 1000000 >/sys/module/exercise/parameters/pause
		vboard-stats >after.json'
	end_capture
done

start_capture gap
# shellcheck disable=SC2046 # one word per read
taskset -c 3 ./poke "$ETM_BASE" fb0=c5acce55 4=0 $(yes c | head -n 100) 4=1 >/dev/null
end_capture
