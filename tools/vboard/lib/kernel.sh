# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Debian's kernel of one series and architecture, with its modules and headers.
# shellcheck disable=SC2154 # the launcher sets work

# select_kernel SERIES ARCH: sets suite, kernel_root, and the architecture's other names.
# shellcheck disable=SC2034 # for the launcher
select_kernel() {
	series=$1 arch=$2 system=$1
	flavour=arm64 kernel_arch=arm64 cross=aarch64-linux-gnu- compiler=base
	if [ "$arch" = armhf ]; then
		[ "$series" = 6.12 ] || misuse "this board has only kernel 6.12: drop --kernel"
		system=$series-$arch flavour=armmp kernel_arch=arm cross=arm-linux-gnueabihf- compiler=armhf
	fi
	case $series in
	6.1) suite=bookworm ;;
	6.12) suite=trixie ;;
	7.3) suite=trixie-backports ;;
	*) misuse "there is no kernel '$series': pick 6.1, 6.12 or 7.3" ;;
	esac
	kernel_root=$CACHE/roots/kernel-$system
}

# The signed image is the last part of a release to reach the archive.
latest_release() {
	"$TOP/scripts/debian-root" --list "$suite" "$arch" "linux-image-$series." |
		sed -n 's/^linux-image-\([0-9.-]*\(+deb[0-9]*\)\?\)-'"$flavour"'$/\1/p' | tail -n 1
}

# Debian's headers expect to be installed in /usr/src, beside that release's compiler.
relocate_headers() {
	sed -i "s|\([ =]\)/usr/src/|\1$kernel_root/usr/src/|" "$1/Makefile"
	sed -i 's/gcc-[0-9]*$/gcc/' "$1/.kernelvariables"
	# Type data for BPF would only slow each build and each boot.
	sed -i '/^CONFIG_DEBUG_INFO_BTF_MODULES=/d' "$1/include/config/auto.conf"
}

# Debian's modpost for a 64-bit host takes a 32-bit module's tables to have 64-bit pointers.
rebuild_modpost() {
	local in_root=$TOP/scripts/buildroot dir=$work/modpost
	cp -r "$("$TOP/scripts/linux-source" "$series")/scripts" "$dir"
	echo 'always-y := devicetable-offsets.s' >"$dir/mod/Kbuild"
	"$in_root" env MAKEFLAGS= make -s -C "$1" M="$dir/mod" devicetable-offsets.s >&2
	sed -n 's/.*"->\([^ ]*\) #\([0-9]*\) .*/#define \1 \2/p' "$dir/mod/devicetable-offsets.s" \
		>"$dir/mod/devicetable-offsets.h"
	echo '#define KERNEL_ELFCLASS ELFCLASS32' >"$dir/mod/elfconfig.h"
	ln -s "$("$TOP/scripts/linux-source" "$series")/include" "$work/include"
	"$in_root" gcc -O1 -I "$dir/include" -o "$1/scripts/mod/modpost.real-lsb-32" \
		"$dir"/mod/{modpost,file2alias,sumversion,symsearch}.c
}

# A 32-bit kernel would spend two fifths of its boot unpacking itself. It runs at 0x208000 in
# its RAM and QEMU enters at 0x10000, so a branch leads over the gap.
unpack_image() {
	local offset
	offset=$(LC_ALL=C grep -aboP '\xfd7zXZ\x00\x00' "$1" | cut -d: -f1 | tail -n 1)
	printf '\xfe\xdf\x07\xea' >"$2"
	truncate -s $((0x208000 - 0x10000)) "$2"
	tail -c +$((offset + 1)) "$1" >"$work/Image.xz"
	"$TOP/scripts/buildroot" xz -dc --single-stream "$work/Image.xz" >>"$2"
}

fetch_kernel() {
	local version kbuild packages
	[ ! -e "$kernel_root/release" ] || return 0
	version=$(latest_release)
	[ -n "$version" ] || die "Debian's $suite has no kernel $series any more"
	kbuild=linux-kbuild-$version
	packages=("linux-image-$version-$flavour")
	case $series in
	6.1) kbuild=linux-kbuild-6.1 ;;
	7.3) packages=(linux-{base,binary,modules}-"$version"-arm64) ;;
	esac
	"$TOP/scripts/debian-root" --only "kernel-$system" "$suite" "$arch" \
		"${packages[@]}" "linux-headers-$version"-{"$flavour",common} >/dev/null
	"$TOP/scripts/debian-root" --only "kernel-$system" "$suite" \
		"$(dpkg --print-architecture)" "$kbuild" >/dev/null
	relocate_headers "$kernel_root/usr/src/linux-headers-$version-$flavour"
	if [ "$arch" = armhf ]; then
		rebuild_modpost "$kernel_root/usr/src/linux-headers-$version-$flavour"
		unpack_image "$kernel_root/boot/vmlinuz-$version-$flavour" "$kernel_root/boot/Image"
	fi
	echo "$version-$flavour" >"$kernel_root/release.part"
	mv "$kernel_root/release"{.part,}
}

# Sets release, kdir, kernel_image, kernel_modules, and kernel_id for the cache.
# shellcheck disable=SC2034 # for the launcher
prepare_kernel() {
	"$TOP/scripts/buildroot" --with kernel --with "$compiler" true
	if [ -n "${kernel_dir:-}" ]; then
		release=$(<"$kernel_dir/include/config/kernel.release")
		kdir=$kernel_dir kernel_modules=$kernel_dir
		kernel_image=$kernel_dir/arch/arm64/boot/Image
		[ "$arch" = arm64 ] || kernel_image=$kernel_dir/arch/arm/boot/zImage
		[ -e "$kernel_image" ] || misuse "this board boots $kernel_image, which is missing"
		kernel_id=$release-$(digest "$kdir" "$(stat -c %y "$kernel_image" "$kdir/Module.symvers")")
		return
	fi
	[ -e "$kernel_root/release" ] || locked "kernel-$system" fetch_kernel
	release=$(<"$kernel_root/release")
	kernel_id=$release kernel_modules=$kernel_root/usr/lib/modules/$release
	kdir=$kernel_root/usr/src/linux-headers-$release
	kernel_image=$kernel_root/boot/vmlinuz-$release
	[ "$arch" = arm64 ] || kernel_image=$kernel_root/boot/Image
	[ -e "$kernel_image" ] || kernel_image=$kernel_root/usr/lib/modules/$release/vmlinuz
}
