# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the board's tests share. They use mainline's drivers, and judge with stock
# perf, OpenCSD and the workload's own counts.
# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

HERE=$TOP/tests/board
export VBOARD_NO_PERF_CS=1

vboard() {
	"$TOP/tools/vboard/vboard" --drivers mainline "$@"
}

oracle() {
	"$TOP/scripts/buildroot" --with oracles "$@"
}

# Makes ./share, with the programs and scripts that the guest runs.
make_share() {
	local name
	mkdir share
	for name in workload poke; do
		oracle aarch64-linux-gnu-gcc -O2 -Wall -Wextra -Werror -no-pie -fno-pie \
			-o "share/$name" "$HERE/$name.c"
	done
	oracle aarch64-linux-gnu-nm -S share/workload >share/symbols
	cp "$HERE"/guest/* share
	ln -s "$(vboard --print guest-root)/usr" usr
	ln -s share tmp
}

# Leaves exercise.ko in the directory $1.
make_module() {
	local kdir
	kdir=$(vboard --print kdir)
	cp -r "$HERE/module" module
	oracle env MAKEFLAGS= make -s -C "$kdir" M="$PWD/module" ARCH=arm64 \
		CROSS_COMPILE=aarch64-linux-gnu- KCFLAGS=-Werror modules
	cp module/exercise.ko "$1"
}

# counter NAME KEY: from the board's counters for recording NAME.
counter() {
	oracle jq -e ".$2" "$SUITE/share/$1.json"
}

# made NAME FUNCTION: how often the workload says that it called FUNCTION.
made() {
	sed -n "s/^$2 //p" "$SUITE/share/$1.out"
}

# perf_script NAME OPTION...
perf_script() {
	oracle "$TOP/tests/mend" "$SUITE/share/$1.data"
	oracle perf script -i "$SUITE/share/$1.data" --symfs "$SUITE" "${@:2}" 2>perf.err ||
		fail "perf script cannot read $1: $(<perf.err)"
}

# Prints how many calls the workload's functions made, by stock perf. It counts by
# address, since perf labels a call that an interrupt follows as the interrupt.
perf_calls() {
	perf_script "$1" --itrace=be -F flags,ip,sym >branches
	expect_no_match branches 'instruction trace error'
	awk '$1 == "call" { caller[$2] = $3 }
		{ taken[$(NF - 1)]++ }
		END {
			for (site in caller)
				n[caller[site]] += taken[site]
			print n["walk"], n["outer"] + n["descend"], n["trap"]
		}' branches
}

expect_exact_calls() {
	local inner=$(($(made "$1" outer) + $(made "$1" descend) + $(made "$1" trap)))
	expect_eq "calls by walk, by outer and descend, and by trap" "$(perf_calls "$1")" \
		"$(made "$1" outer) $inner $(made "$1" trap)"
}

# opencsd NAME [OPTION]: decodes core 3's capture NAME into ./listing.
opencsd() {
	local trace=$SUITE/share/$1.bin
	mkdir -p snapshot
	ln -sf "$trace" snapshot/trace.bin
	ln -sf "$SUITE/share/workload" snapshot/workload
	cp "$HERE"/snapshot/* snapshot
	cat "$SUITE/share/$1.regs" >>snapshot/etm.ini
	oracle trc_pkt_lister -ss_dir snapshot -decode -logstdout "${@:2}" >listing
	expect_no_match listing 'OCSD_ERR|I_BAD_|I_RESERVED'
}

address() {
	printf '0x%x\n' "0x$(awk -v name="$1" '$4 == name { print $1 }' "$SUITE/share/symbols")"
}

# entries FUNCTION: how many ranges of ./listing start at FUNCTION's entry.
entries() {
	grep -c "exec range=$(address "$1"):" listing || true
}

# Prints how many instructions the ranges of ./listing hold.
listed_instructions() {
	sed -n 's/.*exec range=.* num_i(\([0-9]*\)).*/\1/p' listing | awk '{ n += $1 } END { print n + 0 }'
}

expect_exact_entries() {
	local name
	for name in outer left right descend trap; do
		expect_eq "entries of $name" "$(entries $name)" "$(made "$1" $name)"
	done
}

# event N: how many event packets of ./listing have bit N.
event() {
	sed -n 's/.*\[0x7\([0-9a-f]\) \];.*I_EVENT.*/\1/p' listing |
		awk -v bit="$1" '{ n += int((index("0123456789abcdef", $1) - 1) / 2 ^ bit) % 2 } END { print n + 0 }'
}
