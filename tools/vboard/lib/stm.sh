# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The stm protocols and sources that Debian's kernel lacks, built from its source.
# shellcheck disable=SC2154 # kernel.sh and the launcher set the rest

# Writes them to $1 as a piece of an initramfs, with the list that init loads.
make_stm_modules() {
	local source option options=() out=$work/stm-root/vboard
	source=$("$TOP/scripts/linux-source" "$series")
	for option in CONFIG_STM_{PROTO_{BASIC,SYS_T},SOURCE_{CONSOLE,FTRACE}}; do
		grep -q "^$option=" "$kdir/.config" && options+=("$option=") || options+=("$option=m")
	done
	say "building the stm protocols and sources for Linux $release"
	cp -r "$source/drivers/hwtracing/stm" "$work/stm"
	"$TOP/scripts/buildroot" env MAKEFLAGS= make -s -j"$(nproc)" -C "$kdir" M="$work/stm" \
		ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- CONFIG_STM= "${options[@]}" modules \
		>"$work/make.log" 2>&1 || { cat "$work/make.log" >&2 && die "cannot build them"; }
	mkdir -p "$out/stm"
	cp "$work"/stm/*.ko "$out/stm"
	(cd "$out" && printf '/vboard/%s\n' stm/*.ko >extra.list)
	pack "$work/stm-root" >"$1"
}

stm_modules() {
	local file
	grep -q '^CONFIG_STM=' "$kdir/.config" ||
		misuse "--stm needs CONFIG_STM, which Linux $release lacks: pick another --kernel"
	[ "$drivers" != none ] || misuse "--stm needs the STM's driver: leave out --drivers none"
	file=$CACHE/vboard/stm-$release-$(content tools/vboard/lib/stm.sh)
	cached "$file" make_stm_modules
	cat "$file"
}
