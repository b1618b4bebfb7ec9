# SPDX-License-Identifier: GPL-2.0-only

OVERLAYS := $(patsubst dts/%.dtso,$(BUILD)/dts/%.dtbo,$(wildcard dts/*.dtso))

.PHONY: dtbs

## make dtbs      build the device-tree overlays into build/dts/
dtbs: $(OVERLAYS)

$(BUILD)/dts/%.dtbo: dts/%.dtso
	@mkdir -p $(@D)
	$(BUILDROOT) dtc -@ -I dts -O dtb -o $@ $<

TEST_NEEDS += dtbs
