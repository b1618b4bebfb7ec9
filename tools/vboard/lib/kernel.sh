# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Debian's arm64 kernel of one series, with its modules and headers.

# select_kernel SERIES: sets suite and kernel_root.
select_kernel() {
	series=$1
	case $series in
	6.1) suite=bookworm ;;
	6.12) suite=trixie ;;
	7.3) suite=trixie-backports ;;
	*) misuse "there is no kernel '$series': pick 6.1, 6.12 or 7.3" ;;
	esac
	kernel_root=$CACHE/roots/kernel-$series
}

# The signed image is the last part of a release to reach the archive.
latest_release() {
	"$TOP/scripts/debian-root" --list "$suite" arm64 "linux-image-$series." |
		sed -n 's/^linux-image-\([0-9.-]*\(+deb[0-9]*\)\?\)-arm64$/\1/p' | tail -n 1
}

# Debian's headers expect to be installed in /usr/src, beside that release's compiler.
relocate_headers() {
	sed -i "s|\([ =]\)/usr/src/|\1$kernel_root/usr/src/|" "$1/Makefile"
	sed -i 's/gcc-[0-9]*$/gcc/' "$1/.kernelvariables"
	# Type data for BPF would only slow each build and each boot.
	sed -i '/^CONFIG_DEBUG_INFO_BTF_MODULES=/d' "$1/include/config/auto.conf"
}

fetch_kernel() {
	local version kbuild packages
	[ ! -e "$kernel_root/release" ] || return 0
	version=$(latest_release)
	[ -n "$version" ] || die "Debian's $suite has no kernel $series any more"
	kbuild=linux-kbuild-$version
	packages=("linux-image-$version-arm64")
	case $series in
	6.1) kbuild=linux-kbuild-6.1 ;;
	7.3) packages=(linux-{base,binary,modules}-"$version"-arm64) ;;
	esac
	"$TOP/scripts/debian-root" --only "kernel-$series" "$suite" arm64 \
		"${packages[@]}" "linux-headers-$version"-{arm64,common} >/dev/null
	"$TOP/scripts/debian-root" --only "kernel-$series" "$suite" \
		"$(dpkg --print-architecture)" "$kbuild" >/dev/null
	relocate_headers "$kernel_root/usr/src/linux-headers-$version-arm64"
	echo "$version-arm64" >"$kernel_root/release.part"
	mv "$kernel_root/release"{.part,}
}

# Sets release, kdir, kernel_image, kernel_modules, and kernel_id for the cache.
# shellcheck disable=SC2034 # for the launcher
prepare_kernel() {
	"$TOP/scripts/buildroot" --with kernel true
	if [ -n "${kernel_dir:-}" ]; then
		release=$(<"$kernel_dir/include/config/kernel.release")
		kdir=$kernel_dir kernel_modules=$kernel_dir
		kernel_image=$kernel_dir/arch/arm64/boot/Image
		kernel_id=$release-$(digest "$kdir" "$(stat -c %y "$kernel_image" "$kdir/Module.symvers")")
		return
	fi
	[ -e "$kernel_root/release" ] || locked "kernel-$series" fetch_kernel
	release=$(<"$kernel_root/release")
	kernel_id=$release kernel_modules=$kernel_root/usr/lib/modules/$release
	kdir=$kernel_root/usr/src/linux-headers-$release
	kernel_image=$kernel_root/boot/vmlinuz-$release
	[ -e "$kernel_image" ] || kernel_image=$kernel_root/usr/lib/modules/$release/vmlinuz
}
