# SPDX-License-Identifier: GPL-2.0-only

# Out of tree there is no Kconfig, so every driver is a module.
ifneq ($(KBUILD_EXTMOD),)
CONFIG_CSTRACE := m
CONFIG_CSTRACE_ETM4 := $(if $(CONFIG_ARM64),m)
CONFIG_CSTRACE_LINKS := m
CONFIG_CSTRACE_TMC := m
CONFIG_CSTRACE_TSGEN := m
endif

cstrace_top := $(dir $(lastword $(filter %/Kbuild,$(MAKEFILE_LIST))))
ccflags-y := -I$(cstrace_top)include -include $(cstrace_top)include/cstrace/compat.h

obj-$(CONFIG_CSTRACE) += cstrace.o
cstrace-y := $(addprefix drivers/core/,main.o device.o driver.o graph.o manual.o of.o reader.o \
		regs.o report.o route.o span.o strobe.o sysfs.o) \
	     $(addprefix drivers/perf/,pmu.o batch.o context.o drain.o filter.o ring.o session.o \
		snapshot.o sort.o terms.o) \
	     drivers/sinks/buffer.o

obj-$(CONFIG_CSTRACE_ETM4) += cstrace-etm4.o
cstrace-etm4-y := $(addprefix drivers/sources/,etm4.o etm4-caps.o etm4-hw.o etm4-mode.o \
		etm4-program.o etm4-sysfs.o etm4-sysfs-addr.o)

obj-$(CONFIG_CSTRACE_LINKS) += cstrace-funnel.o cstrace-replicator.o
cstrace-funnel-y := drivers/links/funnel.o
cstrace-replicator-y := drivers/links/replicator.o

obj-$(CONFIG_CSTRACE_TMC) += cstrace-tmc.o
cstrace-tmc-y := $(addprefix drivers/sinks/,tmc.o tmc-etr.o tmc-sg.o)

obj-$(CONFIG_CSTRACE_TSGEN) += cstrace-tsgen.o
cstrace-tsgen-y := drivers/helpers/tsgen.o

# Further drivers each bring a file that adds their module.
include $(wildcard $(cstrace_top)drivers/*/*.kbuild)
