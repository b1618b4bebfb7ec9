# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The recordings of cti.test.

show() {
	(cd "$DEVICES" && grep -r '' "$@" | sort)
}

# Changes every file that can be written, and shows all that can be read after each step.
exercise() {
	local step files=(cti_{cpu1,sys0}/{enable,regs/{inout_sel,inen,outen,gate,appset,*status}})
	files+=(cti_sys0/channels/{chan_{free,inuse,gate_enable,xtrigs_{in,out,sel}},trig_filter_enable})
	cd "$DEVICES" || return
	show cti*/{ctmid,nr_trigger_cons,mgmt,triggers*,channels/trigout_filtered,connections/nr_links}
	find cti*/ -type f ! -path '*/power/*' -printf '%p %m\n' |
		grep -Ev '/(cpu|in_use|asicctl|waiting_for_supplier) ' | sort
	links
	for step in cti_sys0/{enable={0,1},channels/{trigin_attach={'1 4','0 6','4 0','1 8',1,x},trigout_attach='3 2'}} \
		cti_sys0/channels/{chan_xtrigs_sel={3,4,1},chan_set={3,9},chan_gate_disable=2} \
		cti_cpu1/{enable=1,channels/{trigout_attach={'0 0','3 5'},trig_filter_enable=0,trigout_attach='0 0'}} \
		cti_sys0/channels/{chan_gate_{disable,enable}=3,chan_clear=3,chan_pulse=1,trigin_detach='1 4'} \
		cti_sys0/regs/{inout_sel=2,inen=0x5,outen=0x6,appset=0x2,appclear=0x2,apppulse=4,gate=0x3,intack=1} \
		cti_sys0/channels/trigout_detach='1 2' cti_{sys0,cpu1}/{channels/chan_xtrigs_reset=1,enable=0}; do
		echo "$step: $(attempt "$step" | cut -d: -f1)"
		# shellcheck disable=SC2068 # a pattern
		show ${files[@]}
	done
	cd /share || return
}

# The first call of trap() raises the trace unit's output 0, which is channel 1.
arm() {
	own_code
	symbol trap
	# shellcheck disable=SC2154 # symbol sets it
	etm addr_idx=2 addr_single="$first" res_idx=2 res_ctrl=40004 event=2
	put cti_cpu3/channels/trigin_attach='1 4'
}

both() {
	exercise >"$WHO-files"
	arm
	put cti_sys0/channels/trigout_attach='1 4'
	capture "$WHO-flushed" 2000
	put tmc_etr0/stop_on_flush=1
	capture "$WHO-stopped" 2000

	put cti_sys0/channels/trigout_{detach='1 4',attach='1 5'} tmc_etr0/trigger_cntr=800
	capture "$WHO-counted" 20000

	put cti_sys0/channels/trigout_attach='1 0' tmc_etf0/stop_on_flush=1
	capture "$WHO-etf" 2000 tmc_etf0
}

ours() {
	both
	put cti_cpu3/channels/chan_gate_disable=1
	capture gated 2000

	put cti_sys0/channels/trigout_attach='2 4'
	record perf -BN -e cs_etm//u --per-thread -- taskset -c 3 bash -c \
		"echo 2 >$DEVICES/cti_sys0/channels/chan_pulse; exec ./workload 2000"

	attempt cti_cpu0/regs/{inout_sel=0,outen=1} >halting
	start_capture unloaded
	rmmod cstrace_cti
	work unloaded 500
	modprobe cstrace-cti
	cat "$DEVICES"/cti_{sys0,cpu3,cpu0}/enable | xargs >adopted
	end_capture
}
