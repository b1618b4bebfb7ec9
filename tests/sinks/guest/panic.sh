# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The boots of panic.test, in order. Each reads what the last one's panic left.

CRASH=/dev/crash_tmc_etr0

crash() {
	sync
	taskset -c 3 bash -c 'echo c >/proc/sysrq-trigger'
}

# crash_after NAME ROUNDS
crash_after() {
	own_code
	start_capture "$1"
	work "$1" "$2"
	crash
}

# Traces everything into an ordinary buffer, up to the first instruction of panic().
first() {
	find /dev -name 'crash_*' >before
	grep -E ' (_stext|panic|sysrq_handle_crash)$' /proc/kallsyms >kallsyms
	echo 1 >/sys/kernel/config/cs-syscfg/configurations/panicstop/enable
	etm reset=1 syncfreq=c
	put cti_cpu3/channels/trigin_attach='0 4' cti_sys0/channels/trigout_attach='0 4'
	put tmc_etr0/stop_on_flush=1
	start_capture kernel
	crash
}

second() {
	cp "$DEVICES/tmc_etr0/crash_info" info
	put tmc_etr0/buf_mode_preferred=resrv
	own_code
	capture reserved 1000
	cat $CRASH >kernel.bin
	crash_after own 20000
}

# Under mainline's drivers.
third() {
	cat $CRASH >own.bin
	put tmc_etr0/buf_mode_preferred=resrv
	crash_after mainline 1000
}

reload() {
	rmmod cstrace_tmc
	modprobe cstrace-tmc
	find /dev -name 'crash_*'
}

fourth() {
	cat $CRASH >mainline.bin
	./poke 1f000000 20=12345678
	reload >damaged
	cat "$DEVICES/../last_error" >>damaged
	own_code
	capture later 10
	dmesg -C
	reload >forgotten
	dmesg >>forgotten
}
