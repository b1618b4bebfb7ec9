# SPDX-License-Identifier: GPL-2.0-only

# Out of tree there is no Kconfig, so every driver is a module.
ifneq ($(KBUILD_EXTMOD),)
CONFIG_CSTRACE := m
CONFIG_CSTRACE_ETM3 := m
CONFIG_CSTRACE_ETM4 := $(if $(CONFIG_ARM64),m)
CONFIG_CSTRACE_STM := $(if $(CONFIG_STM),m)
CONFIG_CSTRACE_LINKS := m
CONFIG_CSTRACE_TMC := m
CONFIG_CSTRACE_CATU := m
CONFIG_CSTRACE_ETB10 := m
CONFIG_CSTRACE_TPIU := m
CONFIG_CSTRACE_CTI := m
CONFIG_CSTRACE_CPU_PMU := m
CONFIG_CSTRACE_TSGEN := m
endif

cstrace_top := $(dir $(lastword $(filter %/Kbuild,$(MAKEFILE_LIST))))
ccflags-y := -I$(cstrace_top)include -include $(cstrace_top)include/cstrace/compat.h

obj-$(CONFIG_CSTRACE) += cstrace.o
cstrace-y := $(addprefix drivers/core/,main.o cpu-unit.o crash.o device.o driver.o graph.o manual.o \
		of.o power.o reader.o regs.o report.o route.o sleep.o span.o syscfg.o sysfs.o \
		trial.o) \
	     $(addprefix drivers/perf/,pmu.o batch.o context.o drain.o filter.o priority.o ring.o \
		session.o snapshot.o sort.o terms.o) \
	     drivers/sinks/buffer.o
cstrace-$(CONFIG_ACPI) += drivers/core/acpi.o

obj-$(CONFIG_CSTRACE_ETM3) += cstrace-etm3.o
cstrace-etm3-y := $(addprefix drivers/sources/,etm3.o etm3-hw.o etm3-program.o etm3-sysfs.o)

obj-$(CONFIG_CSTRACE_ETM4) += cstrace-etm4.o
cstrace-etm4-y := $(addprefix drivers/sources/,etm4.o etm4-build.o etm4-caps.o etm4-events.o \
		etm4-hw.o etm4-load.o etm4-mode.o etm4-program.o etm4-sysfs.o etm4-sysfs-addr.o \
		etm4-sysfs-events.o)

obj-$(CONFIG_CSTRACE_STM) += cstrace-stm.o
cstrace-stm-y := $(addprefix drivers/sources/,stm.o stm-ports.o)

obj-$(CONFIG_CSTRACE_LINKS) += cstrace-funnel.o cstrace-replicator.o
cstrace-funnel-y := drivers/links/funnel.o
cstrace-replicator-y := drivers/links/replicator.o

obj-$(CONFIG_CSTRACE_TMC) += cstrace-tmc.o
cstrace-tmc-y := $(addprefix drivers/sinks/,tmc.o tmc-etr.o tmc-sg.o)

obj-$(CONFIG_CSTRACE_CATU) += cstrace-catu.o
cstrace-catu-y := drivers/sinks/catu.o

obj-$(CONFIG_CSTRACE_ETB10) += cstrace-etb10.o
cstrace-etb10-y := drivers/sinks/etb10.o

obj-$(CONFIG_CSTRACE_TPIU) += cstrace-tpiu.o
cstrace-tpiu-y := drivers/sinks/tpiu.o

obj-$(CONFIG_CSTRACE_CTI) += cstrace-cti.o
cstrace-cti-y := $(addprefix drivers/helpers/,cti.o cti-connections.o cti-sysfs.o)

obj-$(CONFIG_CSTRACE_CPU_PMU) += cstrace-cpu-pmu.o
cstrace-cpu-pmu-y := $(addprefix drivers/helpers/,cpu-pmu.o cpu-pmu-hw.o cpu-pmu-perf.o)

obj-$(CONFIG_CSTRACE_TSGEN) += cstrace-tsgen.o
cstrace-tsgen-y := drivers/helpers/tsgen.o

# Further drivers each bring a file that adds their module.
include $(wildcard $(cstrace_top)drivers/*/*.kbuild)
