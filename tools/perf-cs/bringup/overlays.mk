# SPDX-License-Identifier: GPL-2.0-only
#
# doctor knows an SoC from the overlay that is shipped for it, so they are built in.
# Each is its name in 64 bytes and then its blob, which is padded to a multiple of 8.
# Where SOC-REVISION-*.dtso only adds to a tree of Linux's, SOC-base.dtsi stands for that.

SHIPPED := $(sort $(wildcard ../../dts/*.dtso))

$(O)/overlays.bin: $(SHIPPED) $(wildcard ../../dts ../../dts/*.dtsi bringup/*.dtsi) bringup/overlays.mk
	mkdir -p $(@D)
	for overlay in $(SHIPPED); do \
		name=$${overlay##*/}; base=bringup/$${name%%-*}-base.dtsi; \
		cp $$overlay $@.dts && \
		{ [ ! -e $$base ] || cpp -P -undef -x assembler-with-cpp \
			-DREVISION_$$(echo $$name | cut -d- -f2) $$base >>$@.dts; } && \
		printf '%-63s\0' $$name && dtc -q -@ -a 8 -i ../../dts -I dts -O dtb $@.dts || exit; \
	done >$@.new
	mv $@.new $@

$(O)/bringup/overlays.o: $(O)/overlays.bin
$(O)/bringup/overlays.o: LANGUAGE += -Wa,-I$(O)
