# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The half of board.test that is about making and reading recordings.

test_counts_equal_the_workloads_own() {
	local name
	for name in {own,mainline}/{thread,capture} own/{system,saved,kernel} {6.1,7.3}/packed; do
		expect_own_counts "$name"
	done
}

# perf samples each instruction; it leaves out the last range of a ring.
test_instructions_equal_stock_perfs() {
	local drivers
	mkdir symfs
	ln -s "$SUITE/guest/usr" symfs/usr
	ln -s "$SUITE/own" symfs/share
	for drivers in own mainline; do
		cp "$SUITE/$drivers/thread.data" .
		tool "$TOP/tests/mend" thread.data
		tool perf script -f -i thread.data --symfs "$PWD/symfs" --itrace=i1i \
			-F ip,sym,dso 2>/dev/null | sed -n 's|^ *[0-9a-f]* \([a-z_]*\) (/share/flow)$|\1|p' |
			grep -xE 'main|leaf|ping|pong|recurse|jumper|thrower|handler|compare' |
			sort | uniq -c | sed 's/^ *//' | sort >theirs
		expect_eq "functions that perf saw" "$(wc -l <theirs)" 9
		decode report "$drivers/thread" --json |
			json '.functions[] | "\(.instructions) \(.name)"' | sort >ours
		expect_eq "counts that differ" "$(comm -23 theirs ours)" ""
	done
}

test_decoders_threads_and_batches_agree() {
	local name
	for name in own/{saved,reuse,kernel}; do
		decode script "$name" --ranges --jobs 1 >ranges
		expect_at_least ranges "$(wc -l <ranges)" 50000
		expect_eq "OpenCSD on $name" \
			"$(decode script "$name" --ranges --decoder opencsd | ranges_digest)" \
			"$(ranges_digest <ranges)"
		expect_eq "small batches of $name" \
			"$(decode script "$name" --ranges --batch 5000 | ranges_digest)" \
			"$(ranges_digest <ranges)"
		cmp <(decode script "$name" --batch 5000 --jobs 1) <(decode script "$name" --batch 5000 --jobs 4)
	done
}

test_an_address_follows_exec_and_dlopen() {
	local drivers
	for drivers in own mainline; do
		expect_eq "places of the three libraries" "$(uniq "$SUITE/$drivers/reuse.out" | wc -l)" 1
		decode report "$drivers/reuse" --json >report.json
		json '.functions[] | select(.name == "alpha" or .name == "omega") |
			"\(.library):\(.name):\(.calls)"' report.json | sort | xargs >got
		expect_eq calls "$(<got)" \
			"alpha:alpha:3011 libalpha.so:alpha:507 libomega.so:omega:40 omega:omega:200"
		expect_eq contradictions "$(json '.doubtful_code | length' report.json)" 0
	done
}

test_an_address_follows_loads_across_records() {
	decode report own/reloads --json >report.json
	expect_eq "alpha and omega" "$(calls report.json alpha) $(calls report.json omega)" "301 202"
	expect_no_match report.json 'reused its addresses'
}

test_an_address_follows_another_threads_dlopen() {
	local drivers
	for drivers in own mainline; do
		expect_eq "places of the libraries" "$(uniq "$SUITE/$drivers/handover.out" | wc -l)" 1
		decode report "$drivers/handover" --json >report.json
		expect_eq "alpha and omega" "$(calls report.json alpha) $(calls report.json omega)" \
			"10507 2040"
		expect_no_match report.json 'reused its addresses'
	done
}

# Together the five rounds are larger than the ring, and each is smaller.
test_what_snapshots_share_counts_once() {
	local drivers
	for drivers in own mainline; do
		decode report "$drivers/snapshots" --json >report.json
		expect_at_least "bytes from $drivers" "$(json .trace_bytes report.json)" 70000
		expect_eq "calls and gaps of $drivers" \
			"$(calls report.json counted) $(json .gaps report.json)" "35000 0"
	done
	decode report own/far-snapshots --json >report.json
	expect_between calls "$(calls report.json counted)" 10000 99999
	expect_eq gaps "$(json .gaps report.json)" 1
}

# Calls and returns in missing code move the trace unit's return stack unseen.
test_missing_code_misleads_no_return_stack() {
	decode script own/reuse --ranges | sort -u >all
	expect_status 0 perf-cs script --ranges -i "$SUITE/own/reuse.data" --sysroot "$SUITE/own"
	expect_match stderr 'no code for .*libc.so.6'
	expect_no_match stderr contradicts
	expect_eq "ranges that never ran" "$(sort -u stdout | comm -13 all -)" ""
}

test_threads_are_told_apart() {
	local tid
	decode report own/saved --json >report.json
	expect_eq threads "$(json '[.threads[] | select(.name == "flow")] | length' report.json)" 3
	tid=$(json '[.threads[] | select(.tid != .pid)][0].tid' report.json)
	decode report own/saved --json --tid "$tid" >one.json
	expect_eq "one worker's markers" "$(calls one.json marker_worker)" 200
	expect_eq "the main thread's" "$(calls one.json marker_main)" 0
}

test_threads_are_told_apart_by_their_records() {
	expect_own_counts own/anonymous --sort thread
	expect_eq "threads of flow" \
		"$(json '[.threads[] | select(.name == "flow-static")] | length' report.json)" 3
	expect_eq "trace of no thread" \
		"$(json '[.threads[] | select(.name == "cpu1")] | length' report.json)" 0
}

test_a_piped_recording_from_a_pipe() {
	# shellcheck disable=SC2002 # it must not be seekable
	cat "$SUITE/own/piped.data" | perf-cs report -i - --json --sysroot "$SUITE/guest" \
		--binary "$SUITE/own/lines-fixed" >report.json 2>stderr
	expect_eq calls "$(calls report.json third)" 300
	expect_match stderr 'lines-fixed and [0-9]+ more may not be the code that ran: .* no build ID'
}

test_snapshot_mode_keeps_the_end() {
	local drivers
	for drivers in own mainline; do
		expect_status 0 decode script "$drivers/snapshot" --last 3
		expect_match stdout '_exit \{'
		expect_match stderr 'gaps? where'
	done
}

test_a_raw_buffer_with_its_program() {
	expect_status 0 perf-cs report --json -i "$SUITE/own/raw.data" --binary "$SUITE/own/omega"
	expect_eq calls "$(calls stdout omega)" 55
	expect_match stderr 'bare trace buffer'
}

test_a_capture_that_names_kallsyms_in_its_dumps() {
	cp -r "$SUITE/own/whole.data" older
	sed -i '/^kallsyms=/d; s/^\[dump_kernel\(.*\)/[dump\1\nkallsyms=kallsyms/' older/*.ini
	expect_status 0 perf-cs report --json -i older
	expect_at_least "system calls" "$(calls stdout invoke_syscall)" 5
}

test_opencsds_lister_opens_a_capture() {
	local name
	for name in {own,mainline}/capture; do
		lister_ranges "$SUITE/$name.data" >theirs
		expect_at_least ranges "$(wc -l <theirs)" 100000
		expect_eq "$name" "$(perf-cs script --ranges -i "$SUITE/$name.data" | ranges_digest)" \
			"$(ranges_digest <theirs)"
	done
	# It gives the program's code to every process, so its ranges differ here.
	lister_ranges "$SUITE/own/whole.data" >theirs
	expect_at_least "ranges of the kernel" "$(grep -c ' ffff8000........$' theirs)" 1000
}

test_the_kernel_is_decoded_as_patched() {
	decode report own/kernel --json >report.json
	expect_eq "doubtful code" "$(json -c .doubtful_code report.json)" '[]'
	expect_eq "signals sent" "$(calls report.json __arm64_sys_tgkill)" 2
	expect_eq "returns from them" "$(calls report.json __arm64_sys_rt_sigreturn)" 1
	perf-cs report --json -i "$SUITE/own/whole.data" >whole.json
	expect_eq "captured calls" "$(calls whole.json alpha)" 77
	expect_at_least "captured system calls" "$(calls whole.json invoke_syscall)" 5
	expect_status 0 perf-cs report -i "$SUITE/own/kernel.data/data" --sysroot "$SUITE/guest" \
		--sysroot "$SUITE/own"
	expect_match stderr 'no code for \[kernel\].*--kcore'
}

# This vmlinux is the copy of the kernel's text, linked elsewhere as if by KASLR.
test_vmlinux_is_placed_checked_and_doubted() {
	local kernel=$SUITE/own/kernel.data id name offset
	local -A at
	id=$(tool perf buildid-list -f -i "$kernel/data" | sed -n 's/ \[kernel.kallsyms\]//p')
	for name in _text _stext __arm64_sys_tgkill; do
		at[$name]=0x$(sed -n "s/ . $name$//p" "$kernel/kcore_dir/kallsyms")
	done
	read -r _ offset _ < <(tool readelf -lW "$kernel/kcore_dir/kcore" | grep "LOAD.* ${at[_stext]}")
	cat >vmlinux.s <<-END
		.set _text, _stext - $((at[_stext] - at[_text]))
		.set tgkill, _stext + $((at[__arm64_sys_tgkill] - at[_stext]))
		.set after, tgkill + 4
		_stext: .incbin "$kernel/kcore_dir/kcore", $offset
	END
	tool aarch64-linux-gnu-gcc -nostdlib -static -o vmlinux vmlinux.s \
		-Wl,-e,0,-Ttext-segment=0xffff800000000000,--build-id="0x$id"
	expect_status 0 perf-cs report --json -i "$kernel/data" --sysroot "$SUITE/guest" \
		--sysroot "$SUITE/own" --vmlinux vmlinux
	expect_eq calls "$(calls stdout tgkill)" 2
	expect_match stderr 'vmlinux may not be the code that ran: the kernel patches itself'
	expect_status 0 perf-cs report -i "$kernel/data" --sysroot "$SUITE/guest" \
		--vmlinux "$SUITE/own/alpha"
	expect_match stderr 'no code for \[kernel\].* has changed since the recording'
}

# One branch in the copy of the kernel becomes a NOP, as a static key would make it.
test_a_kernel_that_differs_is_never_silent() {
	cp -r "$SUITE/own/kernel.data" .
	chmod -R u+w kernel.data
	decode script own/kernel --branches --json --symbol invoke_syscall |
		json 'select(.kind == "return" and (.from_symbol | startswith("invoke_"))) | .from' >returns
	tool python3 "$HERE/poke.py" kernel.data/kcore_dir/kcore "$(head -n 1 returns)" 0xd503201f
	expect_status 1 perf-cs report --strict -i kernel.data --sysroot "$SUITE/guest" \
		--sysroot "$SUITE/own" --sysroot "$SUITE/own/saved.data.code"
	expect_match stderr 'the trace contradicts the code of \[kernel\] [0-9,]+ times'
}

test_missing_and_changed_binaries_are_named() {
	cp "$SUITE/own/crash.data" .
	expect_status 0 perf-cs report --json -i crash.data --sysroot "$SUITE/guest"
	expect_match stderr 'no code for /share/lines .* cost [0-9,]+ branches, [0-9.]+% .* not found'
	expect_at_least "lost branches" \
		"$(json '.missing_code[] | select(.path == "/share/lines").branches' stdout)" 1200
	cp "$SUITE/own/lines-rebuilt" lines
	expect_status 0 perf-cs report --json -i crash.data --sysroot "$SUITE/guest" --sysroot .
	expect_match stderr 'lines has changed since the recording \(build ID'
	expect_eq "calls in the wrong build" "$(calls stdout third)" 0
}

test_a_changed_binary_without_a_build_id_contradicts_the_trace() {
	local decoder
	cp "$SUITE/own/alpha" lines-fixed
	for decoder in fast opencsd; do
		expect_status 1 perf-cs report --strict -i "$SUITE/own/piped.data" \
			--sysroot "$SUITE/guest" --sysroot . --decoder "$decoder"
		expect_match stderr 'the trace contradicts the code of /share/lines-fixed'
	done
}

test_saved_code_travels_with_the_recording() {
	cp -r "$SUITE"/own/saved.data{,.code} .
	expect_status 0 perf-cs report --json --strict -i saved.data
	expect_eq calls "$(calls stdout marker_worker)" 400
}

test_code_from_debuginfod() {
	mkdir served
	cp "$SUITE/own/crash.data" .
	cp "$SUITE/own/lines" served/renamed
	tool python3 "$HERE/with-debuginfod.py" served "$PERF_CS" report --json -i crash.data \
		--sysroot "$SUITE/guest" >report.json
	expect_eq calls "$(calls report.json third)" 300
}

test_a_cut_or_damaged_file_gives_the_rest() {
	local whole size
	whole=$(decode report own/thread --json | json .instructions)
	size=$(stat -c %s "$SUITE/own/thread.data")
	head -c $((size / 2)) "$SUITE/own/thread.data" >cut.data
	expect_status 0 perf-cs report --json -i cut.data --sysroot "$SUITE/guest" --sysroot "$SUITE/own"
	expect_match stderr "cut short at offset $((size / 2))"
	expect_between instructions "$(json .instructions stdout)" $((whole / 4)) $((whole * 3 / 4))
	expect_at_least gaps "$(json .gaps stdout)" 1
	cp "$SUITE/own/thread.data" damaged.data
	head -c 64 /dev/zero | tr '\0' '\42' |
		dd of=damaged.data bs=1 seek=$((size / 2)) conv=notrunc status=none
	expect_status 0 perf-cs report --json -i damaged.data --sysroot "$SUITE/guest" \
		--sysroot "$SUITE/own"
	expect_match stderr 'gap where|damaged at offset|cost [0-9]+ branches'
	expect_at_least instructions "$(json .instructions stdout)" $((whole * 3 / 4))
}

# A barrier frame makes a gap and, unlike damage, no false branch before it.
test_main_gets_its_callers_back_after_a_gap() {
	local trace=capture.data/tmc_etr0.bin
	cp -r "$SUITE/own/capture.data" .
	printf '\xff\xff\xff\x7f%.0s' 1 2 3 4 |
		dd of=$trace bs=16 seek=$(($(stat -c %s $trace) / 32)) conv=notrunc status=none
	expect_status 0 perf-cs timeline -i capture.data -o f.folded
	expect_match stderr '1 gap where the sink was stopped'
	expect_match f.folded '^_start;.*;main;marker_main [0-9]{4}'
	expect_no_match f.folded '^main;'
	printf '\xff\xff\xff\x7f%.0s' 1 2 3 4 | dd of=$trace conv=notrunc status=none
	expect_status 0 perf-cs report -i capture.data
	expect_match stderr '1 gap where the buffer wrapped'
}

test_random_damage_never_crashes() {
	tool python3 "$HERE/damage.py" 1 60 "$SUITE"/own/{thread,system,piped,snapshot}.data -- \
		"$PERF_CS" report --sysroot "$SUITE/guest" --sysroot "$SUITE/own" -i
}

test_record_says_what_was_kept_and_lost() {
	local drivers
	expect_eq gaps "$(tail -n +12 "$SUITE/own/saved.out" | json .gaps)" 0
	expect_match "$SUITE/own/crash.err" '^Kept [0-9.]+ KiB of trace, nothing lost. Wrote crash.data'
	for drivers in own mainline; do
		expect_match "$SUITE/$drivers/small.err" 'from tmc_etf0, lost trace at [0-9]+ gap'
	done
}

test_record_passes_on_the_status_and_the_reason() {
	local own=$SUITE/own
	expect_eq statuses "$(cat "$own"/{saved,crash,absent,nosink,small,busy}.status | xargs)" \
		"0 139 127 125 125 125"
	expect_match "$own/nosink.err" 'pick one of .*tmc_etr0'
	expect_match "$own/busy.err" 'the driver says: .*(etm1|tmc_etr0)'
	expect_eq "files left by failures" "$(compgen -G "$own/*.data.[0-9o]*" || true)" ""
}
