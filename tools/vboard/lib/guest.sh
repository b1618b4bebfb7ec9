# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the guest runs: Debian's /usr as a disk image, and an initramfs.
# shellcheck disable=SC2154 # kernel.sh and the launcher set the rest

# cached FILE FUNCTION: has FUNCTION write its argument, which becomes FILE.
cached() {
	[ -e "$1" ] || locked "${1##*/}" fill_cache "$@"
}

fill_cache() {
	[ ! -e "$1" ] || return 0
	mkdir -p "${1%/*}"
	rm -rf "$1.part"
	"$2" "$1.part"
	mv "$1.part" "$1"
}

# content PATH...: a digest of the files below those paths of the checkout.
content() {
	digest "$(cd "$TOP" && { find "$@" -type f -print0 2>/dev/null || true; } |
		sort -z | xargs -0 -r sha256sum)"
}

# pack DIRECTORY: writes it as a piece of an initramfs.
pack() {
	(cd "$1" && find . | "$TOP/scripts/buildroot" cpio --quiet -o -H newc -R 0:0)
}

make_disk() {
	say "packing the guest's file system"
	ln -sf mawk "$guest_root/usr/bin/awk"
	mkdir -p "$guest_root/usr/lib/modules"
	"$TOP/scripts/buildroot" --with vboard mkfs.erofs --quiet --all-root -x-1 -b4096 \
		"$1" "$guest_root/usr" >&2
}

# Sets guest_root and disk.
prepare_guest_root() {
	local packages
	read -ra packages <<<"$(package_set guest)"
	guest_root=$("$TOP/scripts/debian-root" "guest-$system" "$suite" "$arch" "${packages[@]}")
	disk=$CACHE/vboard/disk-$system-$(digest "${packages[@]}" "$(<"$guest_root/.unpacked")")
	cached "$disk" make_disk
}

make_base() {
	local root=$work/base program
	mkdir -p "$root"/{dev,etc,proc,root,run,share,sys,tmp,usr,var/tmp,vboard/bin}
	ln -s usr/{bin,sbin,lib} "$root"
	ln -s /proc/self/mounts "$root/etc/mtab"
	printf '%s\n' root:x:0:0::/root:/bin/bash nobody:x:65534:65534::/tmp:/bin/bash \
		>"$root/etc/passwd"
	printf '%s\n' root:x:0: nogroup:x:65534: >"$root/etc/group"
	for program in init vboard/bin/vboard-{stats,bare-metal,firmware}; do
		"$TOP/scripts/buildroot" "${cross}gcc" -O2 -Wall -Wextra -Werror -static -s \
			-o "$root/$program" "$TOP/tools/vboard/guest"/{"${program##*/}",service}.c
	done
	chmod -R a+rX "$root"
	pack "$root" >"$1"
}

assemble() {
	"$TOP/scripts/buildroot" aarch64-linux-gnu-gcc -c -o "$work/bare-metal.o" \
		"$TOP/tools/vboard/guest/bare-metal.S"
	"$TOP/scripts/buildroot" aarch64-linux-gnu-objcopy -O binary "$work/bare-metal.o" "$1"
}

# Prints the path of the flat binary.
bare_metal_program() {
	local program
	program=$CACHE/vboard/bare-metal-$(content tools/vboard/guest/bare-metal.S)
	cached "$program" assemble
	echo "${program//,/,,}"
}

pack_modules() {
	CROSS_COMPILE=$cross "$TOP/scripts/buildroot" "$TOP/tools/vboard/lib/collect-modules" \
		"$kernel_modules" "$release" "$work/modules" "${@:2}"
	pack "$work/modules" >"$1"
}

# Each checkout keeps one build of its own drivers for each kernel.
own_modules() {
	local dir=$1 sources
	sources=$(content drivers include Kbuild Kconfig Makefile mk/modules.mk tools/vboard/lib)
	if [ ! -e "$dir/$sources.cpio" ]; then
		say "building the drivers for Linux $release"
		mkdir -p "$dir"
		find "$dir" \( -name '*.ko' -o -name '*.cpio' \) -delete
		"$TOP/scripts/buildroot" env MAKEFLAGS= make -j"$(nproc)" -C "$TOP" modules KDIR="$kdir" \
			ARCH="$kernel_arch" CROSS_COMPILE="$cross" MODULES_DIR="$dir/build" \
			>"$work/make.log" 2>&1 || { cat "$work/make.log" >&2 && die "cannot build the drivers"; }
		pack_modules "$dir/part" "$dir/build"
		mv "$dir/part" "$dir/$sources.cpio"
	fi
	cat "$dir/$sources.cpio"
}

modules() {
	local name
	if [ "$drivers" = own ] || { [ "$drivers" = none ] && [ -d "$TOP/drivers" ]; }; then
		name=drivers-$kernel_id-$(digest "$TOP")
		locked "$name" own_modules "$CACHE/vboard/$name"
	else
		name=$CACHE/vboard/modules-$kernel_id-$(content tools/vboard/lib/collect-modules)
		cached "$name" pack_modules
		cat "$name"
	fi
}

# Writes the initramfs, in which init finds what to load and what to run.
initramfs() {
	local base run=$work/run
	base=$CACHE/vboard/base-$arch-$(content tools/vboard/{guest,lib/guest.sh,qemu/service-abi.h})
	cached "$base" make_base
	mkdir -p "$run/vboard/bin"
	ln -s "$drivers.list" "$run/vboard/drivers"
	[ $# = 0 ] || printf '%s\0' "$@" >"$run/vboard/command"
	if [ -z "${VBOARD_NO_PERF_CS:-}" ]; then
		MAKEFLAGS='' make -s -C "$TOP" "perf-cs-$arch" >&2
		cp "$TOP/build/$arch/perf-cs" "$run/vboard/bin/"
	fi
	chmod -R a+rX "$run"
	cat "$base"
	modules
	[ -z "$stm" ] || stm_modules
	pack "$run"
}
