/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Every difference between kernel versions. The drivers are written for the
 * newest kernel; this header, which Kbuild includes first, brings older ones
 * up to it.
 */
#ifndef CSTRACE_COMPAT_H
#define CSTRACE_COMPAT_H

#define pr_fmt(fmt) "cstrace: " fmt

#include <linux/device.h>
#include <linux/hrtimer.h>
#include <linux/mmzone.h>
#include <linux/perf_event.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#error "cstrace needs Linux 6.1 or later"
#endif

#ifdef PERF_ATTR_SIZE_VER8
#define cs_attr_config3(attr) ((attr)->config3)
#else
#define cs_attr_config3(attr) 0ULL
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 4, 0)
/* Declared but not exported, so perf has to work the IDs out by itself. */
#define perf_report_aux_output_id(event, id) ((void)(id))
#define CS_CAN_ANNOUNCE_IDS false
#define CS_BUS_CONST
#else
#define CS_CAN_ANNOUNCE_IDS true
#define CS_BUS_CONST const
#endif

#ifdef PERF_PMU_CAP_AUX_PAUSE
#define cs_event_paused(event) READ_ONCE((event)->hw.aux_paused)
#else
#define cs_event_paused(event) false
#define PERF_PMU_CAP_AUX_PAUSE 0
#define PERF_EF_PAUSE 0
#define PERF_EF_RESUME 0
#endif

#ifndef PERF_PMU_CAP_AUX_PREFER_LARGE
#define PERF_PMU_CAP_AUX_PREFER_LARGE 0
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 11, 0)
#define CS_PLATFORM_REMOVE(name, fn) \
	static int name(struct platform_device *pdev) { fn(&pdev->dev); return 0; }
#else
#define CS_PLATFORM_REMOVE(name, fn) \
	static void name(struct platform_device *pdev) { fn(&pdev->dev); }
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
#define hrtimer_setup(timer, fn, clock, mode) \
	({ hrtimer_init(timer, clock, mode); (timer)->function = (fn); })
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 14, 0)
/* KVM looks at the trace registers by itself, except for its guests' TRFCR_EL12. */
#define kvm_enable_trbe() do {} while (0)
#define kvm_disable_trbe() do {} while (0)
#define kvm_tracing_set_el1_configuration(filter) \
	do { if (is_kernel_in_hyp_mode()) write_sysreg_s(filter, sys_reg(3, 5, 1, 2, 1)); } while (0)
#endif

/* Gives a platform device's PPI, and fills in the CPUs that have it. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 19, 0)
#define cs_get_percpu_irq(pdev, cpus) ({					\
	int __irq = platform_get_irq(pdev, 0);					\
	__irq < 0 ? __irq : irq_get_percpu_devid_partition(__irq, cpus) ?: __irq;	\
})
#define request_percpu_irq_affinity(irq, handler, name, cpus, id) \
	request_percpu_irq(irq, handler, name, id)
#else
#define cs_get_percpu_irq(pdev, cpus) ({					\
	const struct cpumask *__cpus = cpu_none_mask;				\
	int __irq = platform_get_irq_affinity(pdev, 0, &__cpus);		\
	cpumask_copy(cpus, __cpus);						\
	__irq;									\
})
#endif

#endif
