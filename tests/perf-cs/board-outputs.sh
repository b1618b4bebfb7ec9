# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The half of board.test that opens each output in the tool that it is for.

# shellcheck source=tests/perf-cs/perfetto.sh
. "$HERE/perfetto.sh"

PERFETTO_ERRORS="select name from stats where severity != 'info' and value > 0"

test_stacks_survive_every_way_out() {
	local name
	for name in {own,mainline}/thread own/{saved,system,kernel}; do
		decode timeline "$name" --format folded -o - >stacks
		expect_eq "stacks of marker_main in $name" \
			"$(grep -E ';marker_main [0-9]+$' stacks | sed 's/.*;\(.*;.*\) .*/\1/')" \
			'main;marker_main'
		expect_match stacks '^_start;__libc_start_main;[^;]*;main;marker_main '
		expect_match stacks ';main;raise;.*;handler;leaf '
		expect_match stacks ';main;ping;pong '
		expect_no_match stacks ';ping;.*;ping|@plt;qsort|;main;.*;main[; ]'
	done
	decode timeline own/saved --format folded -o - >stacks
	expect_eq "stacks of marker_worker" "$(grep -cE ';worker;marker_worker [0-9]+$' stacks)" 1
}

test_perfetto_loads_the_timeline() {
	decode timeline own/saved -o t.pftrace
	perfetto t.pftrace "$PERFETTO_ERRORS" \
		"select name || ' ' || count(*) from slice group by name" \
		"select 'open ' || count(*) from slice where dur < 0" \
		"select 'tracks ' || count(distinct track_id) from slice join thread_track t
			on t.id = track_id join thread using (utid) where thread.name = 'flow'" \
		"select distinct 'parent ' || p.name from slice s join slice p on p.id = s.parent_id
			where s.name = 'marker_main'" | sort >rows
	grep -E '^[a-z_]+ [1-9][0-9]*$' "$SUITE/own/saved.out" >wanted
	printf '%s\n' 'open 0' 'tracks 3' 'parent main' >>wanted
	expect_eq "rows that are absent" "$(sort wanted | comm -23 - rows)" ""
	expect_eq parents "$(grep -c ^parent rows)" 1
	expect_eq "Perfetto's errors" "$(grep -v ' ' rows || true)" ""
}

test_perfetto_shows_gaps_and_cuts() {
	local start end
	decode timeline own/small -o gaps.pftrace
	perfetto gaps.pftrace "$PERFETTO_ERRORS" "select distinct name from slice where name like 'gap:%'" >rows
	expect_eq rows "$(<rows)" "gap: the driver lost trace"
	# Without timestamps, time is instructions.
	start=300000 end=301000
	decode timeline own/thread -o cut.pftrace --time 0.000$start,0.000$end --max-depth 5
	perfetto cut.pftrace "$PERFETTO_ERRORS" \
		"select min(ts) || ' ' || max(ts + dur) || ' ' || max(depth) from slice" >rows
	expect_eq "first time, last time and depth" "$(<rows)" "$start $end 4"
}

test_flame_graphs() {
	local total
	total=$(decode report own/thread --json | json .instructions)
	decode timeline own/thread -o f.folded
	tool perl /usr/share/perl5/Devel/NYTProf/flamegraph.pl f.folded >theirs.svg
	expect_eq "flamegraph.pl's total" \
		"$(sed -n 's/.*<title>all (\([0-9,]*\) .*/\1/p' theirs.svg | tr -d ,)" "$total"
	decode timeline own/thread -o f.svg
	tool python3 -c 'import sys, xml.etree.ElementTree as xml
for title in xml.parse(sys.argv[1]).iter("{http://www.w3.org/2000/svg}title"):
    print(title.text.replace(",", "").replace("\n", " "))' f.svg >titles
	expect_match titles "^all $total instructions"
	expect_match titles '^marker_main .* 612 calls flow$'
}

test_pprof_reads_the_profile() {
	decode timeline own/thread -o p.pb.gz
	decode report own/thread --json >report.json
	tool env GOCACHE="$CACHE/go" GOTOOLCHAIN=local GOFLAGS=-mod=mod GOPROXY=off \
		/usr/lib/go/bin/go tool pprof -top -nodefraction=0 p.pb.gz >top
	expect_match top "^ *$(json '.functions[] | select(.name == "recurse") |
		"\(.instructions) .* \(.total) "' report.json).* recurse$"
	expect_match top "of $(json .instructions report.json) total"
}

test_the_call_graph_has_exact_edges() {
	# shellcheck disable=SC2016 # jq expands it
	decode report own/thread --json |
		json '.functions[] | .name as $f | .callees[] | "\($f) \(.name) \(.calls)"' >edges
	expect_match edges '^main recurse 200$'
	expect_match edges '^recurse recurse 1000$'
	expect_match edges '^handler leaf 8$'
	expect_match edges '^main qsort 200$'
	decode report own/thread --call-graph >graph
	expect_match graph ' 1,200 +called by recurse$'
}

test_report_by_line_and_library() {
	decode report own/crash --json --sort line >report.json
	expect_eq "sums of the tables" \
		"$(json '[.instructions, (.functions, .threads, .libraries, .lines |
			map(.instructions) | add)] | unique | length' report.json)" 1
	# "return 1" is a move and a jump.
	expect_eq "instructions of line 10" \
		"$(json '.lines[] | select(.function == "third" and .line == 10).instructions' report.json)" 200
}

test_script_shows_what_led_to_a_crash() {
	decode script own/crash --last 3 >calls
	expect_eq lines "$(wc -l <calls)" 3
	expect_match calls ' third\(\) +[0-9]+ ns$'
	expect_match calls ' crash \{$'
	expect_match calls ' -- data fault --$'
	decode script own/crash --disassemble --last 7 >code
	expect_match code 'lines.c:23 +\*nowhere = 1;$'
	expect_match code ' crash\+0xc +mov w1, #1$'
}

test_script_filters() {
	local first last
	expect_eq "calls of leaf" "$(decode script own/thread -S leaf | grep -c ' leaf {$')" 1208
	expect_eq "branches into leaf" \
		"$(decode script own/thread --branches -S leaf | grep -c ' call .* leaf+0x0$')" 1208
	decode script own/saved --branches -S marker_main | grep ' marker_main+0x0$' >all
	read -r first _ < <(sed -n 100p all)
	read -r last _ < <(sed -n 109p all)
	decode script own/saved --branches --time "$first,$last" >some
	expect_between "calls in the period" "$(grep -c ' marker_main+0x0$' some)" 10 30
	expect_eq "calls as JSON" "$(decode script own/crash --json |
		json -s 'map(select(.type == "call" and .function == "third")) | length')" 300
	expect_status 1 decode script own/thread -S absent
	expect_match stderr 'nothing in the trace matches --symbol'
}

test_times_lie_within_perfs() {
	tool perf script -f -i "$SUITE/own/saved.data" --itrace=e --show-task-events --ns 2>/dev/null |
		sed -n 's/.* \([0-9]*\)\.\([0-9]*\): PERF_RECORD_\(COMM exec\|EXIT\).*/\1\2/p' >theirs
	decode script own/saved --json | json -s 'map(.time) | min, max' >ours
	expect_between "first time" "$(head -n 1 ours)" $(($(head -n 1 theirs) - 2000000000)) \
		"$(tail -n 1 theirs)"
	expect_between "last time" "$(tail -n 1 ours)" "$(head -n 1 ours)" "$(tail -n 1 theirs)"
}

test_genhtml_reads_the_coverage() {
	decode coverage own/piped -o c.info
	expect_line_counts c.info
	expect_eq "branches of line 9" "$(sed -n 's/^BRDA:9,.*,//p' c.info | sort | xargs)" "100 200"
	expect_match c.info '^BRDA:16,0,0,-$'
	expect_match c.info '^FNDA:300,third$'
	tool genhtml --branch-coverage -o html c.info >summary
	expect_match summary "lines\.*: .*\($(grep -c '^DA:.*,[1-9]' c.info) of $(grep -c ^DA: c.info) "
	expect_match summary 'branches\.*: .*\(6 of 10 '
	decode coverage own/thread -o optimised.info --binary "$SUITE/own/flow"
	tool genhtml --branch-coverage -o html optimised.info >summary
	expect_match summary 'functions\.*: .*\(10 of 12 '
}

test_llvm_profgen_reads_merged_profiles() {
	decode pgo own/thread -i "$SUITE/mainline/thread.data" --binary "$SUITE/own/flow" -o raw
	tool llvm-profgen-19 --binary="$SUITE/own/flow" --unsymbolized-profile=raw --use-offset=0 \
		--format=text --output=profile
	expect_match profile '^leaf:[0-9]+:2416$'
	expect_match profile '^compare:[0-9]+:6000$'
}

test_llvm_profgen_reads_a_librarys_profile() {
	decode pgo own/reuse --binary "$SUITE/own/libalpha.so" -o raw
	tool llvm-profgen-19 --binary="$SUITE/own/libalpha.so" --unsymbolized-profile=raw \
		--use-offset=0 --format=text --output=profile
	expect_match profile '^alpha:[0-9]+:507$'
}

test_autofdo_reads_the_profile() {
	decode pgo own/piped --format autofdo --binary "$SUITE/own/lines-fixed" -o text
	tool create_gcov --profiler=text --gcov_version=2 --binary="$SUITE/own/lines-fixed" \
		--profile=text --gcov=afdo
	tool dump_gcov --gcov_version=2 afdo >profile
	expect_match profile '^third total:[0-9]+ head:300$'
}

test_bolt_reads_the_profile() {
	decode pgo own/piped --format bolt --binary "$SUITE/own/lines-fixed" -o text
	tool perf2bolt-19 "$SUITE/own/lines-fixed" --aggregate-only --pa -p text -o fdata >log
	# BOLT gives up on the C runtime's two functions for transactional memory, with four runs.
	expect_match log 'traces mismatching disassembled function contents: [0-4] '
	expect_match log 'involving unknown regions: 0 '
	expect_match fdata '^1 main [0-9a-f]+ 1 third[^ ]* 0 0 300$'
}

test_a_failure_leaves_the_old_output() {
	echo old >kept
	expect_status 1 decode pgo own/thread --binary "$SUITE/own/loader" -o kept
	expect_match stderr 'loader did not run in this trace'
	expect_eq files "$(cat kept*)" old
	cp "$SUITE/own/thread.data" .
	expect_status 2 perf-cs timeline -i thread.data -o thread.data
}
