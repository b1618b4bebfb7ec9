# SPDX-License-Identifier: GPL-2.0-only

DEB_DIR = $(abspath $(BUILD))/deb

.PHONY: deb

## make deb       build the packages cstrace-dkms and perf-cs into build/
# perf-cs is packed for arm64 and for this machine. The build root has no dpkg
# database, so nothing can check build dependencies or list what was installed.
deb: perf-cs perf-cs-arm64 dtbs
	@rm -rf $(DEB_DIR) $(BUILD)/*.deb
	@mkdir -p $(DEB_DIR)/cstrace
	@cp -r debian $(DEB_DIR)/cstrace
	@set -e; cd $(DEB_DIR)/cstrace; target=binary; \
	for arch in $$(printf '%s\n' arm64 $$(dpkg --print-architecture) | uniq); do \
		$(abspath $(BUILDROOT)) --with deb env MAKEFLAGS= DH_QUIET=1 DEB_VENDOR=Debian \
			DEB_RULES_REQUIRES_ROOT=no dpkg-architecture -a$$arch -c \
			make -sf debian/rules CHECKOUT=$(CURDIR) BUILD=$(abspath $(BUILD)) \
			clean $$target >$(DEB_DIR)/log 2>&1 || { cat $(DEB_DIR)/log >&2; exit 1; }; \
		target=binary-arch; \
	done
	@mv $(DEB_DIR)/*.deb $(BUILD)
	@ls $(BUILD)/*.deb

TEST_NEEDS += deb
