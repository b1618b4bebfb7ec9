# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Runs on the board: "boot.sh STEP" starts the Debian system in /share/disk, lets
# its udev load modules as at any boot, and runs one step of debian.test in it.
set -euo pipefail

enter_system() {
	# The board has no clock, and make minds files from the future.
	date -s "@$(stat -c %Y /share/disk)" >/dev/null
	modprobe -d /share/system -a loop ext4
	mkdir /tmp/system
	mount -o loop /share/disk /tmp/system
	for dir in dev proc sys share; do
		mount --rbind /$dir /tmp/system/$dir
	done
	mount --bind /vboard/modules /tmp/system/prebuilt
	mount -t tmpfs tmpfs /tmp/system/run
	PATH=/usr/bin:/usr/sbin chroot /tmp/system bash /share/boot.sh "$1" inside
	sync
}

# The emulated cores are slow, so udev hears only of the buses that trace devices are on.
coldplug() {
	export SYSTEMD_IGNORE_CHROOT=1
	/usr/lib/systemd/systemd-udevd --daemon --resolve-names=never 2>/dev/null
	udevadm trigger --action=add --subsystem-match=amba --subsystem-match=platform
	udevadm settle --timeout=900
	udevadm control --exit
}

module_names() {
	find "$@" -name 'cstrace*.ko*' -printf '%f\n' | sed 's/\.ko.*//' | sort
}

install() {
	dpkg -i ./*.deb
	module_names /usr/lib/modules >installed
	module_names /prebuilt >cross-compiled
	cp /var/lib/dkms/cstrace/*/*/*/log/make.log .
}

use() {
	perf record -o "$step.data" --no-buildid --no-bpf-event -e cs_etm//u --per-thread \
		./calls 1000 >"$step.out"
	echo 0 >"$step.status"
}

use_and_remove() {
	use
	perf-cs report "$step.data" >profile
	dpkg -r cstrace-dkms perf-cs
	rm -f /etc/dkms/cstrace.conf
	find / -xdev -name 'linux-headers-*' -prune -o \( -name '*cstrace*' -o -name 'perf-cs*' \) \
		-print >left-over
}

step=$1
if [ $# = 1 ]; then
	enter_system "$step"
else
	cd /share
	coldplug
	cat /proc/modules >"$step.modules"
	"$step"
fi
