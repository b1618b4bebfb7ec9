# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The recordings of fabric.test, on a board with the SMMU on and slow links.
# shellcheck source=tests/board/guest/lib.sh
. ./lib.sh

own_code
capture overflow 2000

stalled() {
	start_capture "$1"
	reprogram 2c=10c
	taskset -c 3 ./workload 2000 >"$1.out"
	end_capture
	cat $DEVICES/tmc_etr0/mgmt/{dba,axictl} | xargs >"$1.etr"
}
stalled flat

echo tmc-sg >$DEVICES/tmc_etr0/buf_mode_preferred
echo 0x200000 >$DEVICES/tmc_etr0/buffer_size
stalled gathered

# Point the ETR at an address that its domain does not map.
start_capture fault
dba=$(<$DEVICES/tmc_etr0/mgmt/dba)
./poke fe970000 fb0=c5acce55 304=1003 304=1043 c c 20=0 110=0 118=1000 11c=0 20=1 >/dev/null
taskset -c 3 ./workload 10 >/dev/null
./poke fe970000 304=1043 c c | tail -n 1 >fault.status
until dmesg | grep 'context fault' >fault.log; do
	sleep 0.1
done
# Mainline warns of MemErr, which a start on a mapped address clears.
./poke fe970000 20=0 110=80 118="${dba: -8}" 11c="${dba:2:-8}" 304=3 20=1
end_capture
