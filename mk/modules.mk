# SPDX-License-Identifier: GPL-2.0-only

KDIR ?= /lib/modules/$(shell uname -r)/build
MODULES_DIR ?= $(BUILD)/modules
MODULES ?= modules

## make modules   build the drivers into build/modules; KDIR= names the kernel's headers
# Kbuild writes next to the sources, so it gets a tree of links to them.
.PHONY: modules
modules:
	@test -f "$(KDIR)/Makefile" || { \
		echo "no kernel headers in $(KDIR): install them, or set KDIR" >&2; exit 1; }
	@mkdir -p $(MODULES_DIR)
	@find $(MODULES_DIR) -xtype l -delete
	@cp -rsf $(addprefix $(CURDIR)/,Kbuild drivers include) $(MODULES_DIR)
	$(MAKE) -C $(KDIR) M=$(abspath $(MODULES_DIR)) $(MODULES)
