# SPDX-License-Identifier: GPL-2.0-only
#
# doctor knows an SoC from the overlay that is shipped for it, so they are built in.
# Each is its name in 64 bytes and then its blob, which is padded to a multiple of 8.

SHIPPED := $(sort $(wildcard ../../dts/*.dtso))

$(O)/overlays.bin: $(SHIPPED) $(wildcard ../../dts ../../dts/*.dtsi) bringup/overlays.mk
	mkdir -p $(@D)
	for overlay in $(SHIPPED); do \
		printf '%-63s\0' $${overlay##*/} && dtc -q -@ -a 8 -I dts -O dtb $$overlay || exit; \
	done >$@.new
	mv $@.new $@

$(O)/bringup/overlays.o: $(O)/overlays.bin
$(O)/bringup/overlays.o: LANGUAGE += -Wa,-I$(O)
