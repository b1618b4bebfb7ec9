# SPDX-License-Identifier: GPL-2.0-only
#
# Installing from the checkout. ARCH=arm64 installs for a board, into DESTDIR.

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*define PERF_CS_VERSION "\(.*\)"/\1/p' tools/perf-cs/cli/command.h)

INSTALL_SHARE = $(DESTDIR)$(PREFIX)/share
INSTALL_SOURCE = $(DESTDIR)$(PREFIX)/src/cstrace-$(VERSION)
INSTALL_PERF_CS = $(BUILD)/$(if $(filter arm64,$(ARCH)),arm64/,$(if $(filter arm,$(ARCH)),armhf/))perf-cs
# modprobe reads this place whatever PREFIX is.
MODPROBE_DIR ?= /etc/modprobe.d

# A workstation has no use for the modules, unless the user names a kernel.
WANTS_MODULES = $(or $(filter arm% aarch64,$(ARCH) $(shell uname -m)), \
	$(filter-out file,$(origin KDIR)))

# $(call reindex_modules,COMMAND): runs COMMAND on each kernel's copy of the modules, then
# depmod, which Kbuild skips where the headers have no System.map, as in Debian.
reindex_modules = for dir in "$(DESTDIR)"/lib/modules/*; do \
	[ -d "$$dir/updates/cstrace" ] || continue; \
	$(1) "$$dir/updates/cstrace" || exit; \
	[ ! -e "$$dir/modules.dep" ] || \
		PATH=$$PATH:/sbin depmod -b "$(DESTDIR)/" "$${dir\#\#*/}" || exit; \
	done

.PHONY: install install-perf-cs install-data install-modules install-blacklist install-dkms
.PHONY: uninstall

## make install   install the drivers, perf-cs, overlays and manual; takes PREFIX and DESTDIR
install: install-perf-cs install-data
	@$(if $(WANTS_MODULES),$(MAKE) install-modules, \
		echo "This is no Arm machine, so the drivers were left out." \
		"For a board, set ARCH, CROSS_COMPILE, KDIR and DESTDIR." >&2)

## make install-perf-cs   install perf-cs alone, with man pages and completion
install-perf-cs: $(BUILD)/perf-cs $(INSTALL_PERF_CS)
	rm -rf $(BUILD)/help
	mkdir $(BUILD)/help
	$< help --man $(BUILD)/help
	$< help --completion >$(BUILD)/help/perf-cs
	install -Dt "$(DESTDIR)$(PREFIX)/bin" $(INSTALL_PERF_CS)
	install -Dm644 -t "$(INSTALL_SHARE)/man/man1" $(BUILD)/help/*.1
	install -Dm644 -t "$(INSTALL_SHARE)/bash-completion/completions" $(BUILD)/help/perf-cs

install-data: dtbs
	install -Dm644 -t "$(INSTALL_SHARE)/cstrace/overlays" $(OVERLAYS) $(wildcard dts/*.dts[oi])
	install -Dm644 -t "$(INSTALL_SHARE)/doc/cstrace/Documentation" Documentation/*.md
	$(foreach file,$(wildcard README.md),install -m644 $(file) "$(INSTALL_SHARE)/doc/cstrace")

## make install-modules   install the drivers alone, and blacklist mainline's
install-modules: modules
	$(MAKE) -C $(KDIR) M=$(abspath $(MODULES_DIR)) modules_install \
		INSTALL_MOD_PATH="$(if $(DESTDIR),$$(realpath -m -- "$(DESTDIR)"))" \
		INSTALL_MOD_DIR=updates/cstrace INSTALL_MOD_STRIP=1 DEPMOD=true
	$(MAKE) install-blacklist
	$(call reindex_modules,true)

install-blacklist:
	install -Dm644 packaging/blacklist.conf "$(DESTDIR)$(MODPROBE_DIR)/cstrace.conf"

install-dkms:
	find Kbuild drivers include -type f -exec install -Dm644 {} "$(INSTALL_SOURCE)/{}" \;
	sed 's/@VERSION@/$(VERSION)/' packaging/dkms.conf | \
		install -m644 /dev/stdin "$(INSTALL_SOURCE)/dkms.conf"

## make uninstall remove what make install put there
uninstall:
	rm -rf "$(DESTDIR)$(PREFIX)/bin/perf-cs" "$(INSTALL_SHARE)"/man/man1/perf-cs*.1 \
		"$(INSTALL_SHARE)/bash-completion/completions/perf-cs" \
		"$(INSTALL_SHARE)/cstrace" "$(INSTALL_SHARE)/doc/cstrace" \
		"$(DESTDIR)$(MODPROBE_DIR)/cstrace.conf"
	$(call reindex_modules,rm -r)
