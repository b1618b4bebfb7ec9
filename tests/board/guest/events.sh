# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The measurements of events.test, with a bare-metal program on core 3.
# shellcheck source=tests/board/guest/lib.sh
. ./lib.sh

PMU3=fef30000
UNLOCK=fb0=c5acce55

# Six events: the three of each cache
./poke fef10000 $UNLOCK 300=0
./poke $PMU3 400=4 400 >locked.type
./poke $PMU3 $UNLOCK 400=4 404=3 408=15 40c=16 410=17 414=18 c00=3f e04=3
vboard-bare-metal work 1000
./poke $PMU3 0 8 10 18 20 28 | xargs >rounds.counts
vboard-bare-metal advance 0xfffff800
./poke $PMU3 c80=3f
vboard-bare-metal work 2000
./poke $PMU3 8 c80 | xargs >wrapped.counts

# Linux's own driver on the same events
perf stat -x, -o stat.csv -e r09:u,r10:u,r08:u \
	./workload 20000 >stat.out

# Mainline's sysfs has no input selector. These are EXC_TAKEN and L1D_CACHE_REFILL.
ETM=$DEVICES/etm2 ETM_BASE=fee40000
echo 0x1000000 >$DEVICES/tmc_etr0/buffer_size
own_code && etm res_idx=2 res_ctrl=1 res_idx=3 res_ctrl=2 event=0302 event_instren=3
for exported in 0 1; do
	start_capture exported$exported
	./poke fee30000 $UNLOCK e04=${exported}0
	./poke $ETM_BASE $UNLOCK 4=0 c c 120=060d >/dev/null
	vboard-stats --reset >/dev/null
	./poke $ETM_BASE 4=1
	taskset -c 2 ./workload 1000 >/dev/null
	end_capture
done
sync

vboard-bare-metal off
./poke $PMU3 0
