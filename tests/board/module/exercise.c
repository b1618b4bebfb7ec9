// SPDX-License-Identifier: GPL-2.0-only
/* Does, when it is loaded, what the board's tests need done in the kernel. */
#include <linux/io.h>
#include <linux/module.h>

#define ETM3		0xfef40000
#define TRCPRGCTLR	0x004
#define TRCLAR		0xfb0

static bool warn;
module_param(warn, bool, 0);
MODULE_PARM_DESC(warn, "raise a kernel warning");

static bool masked;
module_param(masked, bool, 0644);
MODULE_PARM_DESC(masked, "mask interrupts during a pause");

/* Stops core 3's trace unit for a loop of two instructions. */
static int pause_trace(const char *text, const struct kernel_param *param)
{
	unsigned long loops;
	void __iomem *etm;

	if (kstrtoul(text, 10, &loops))
		return -EINVAL;
	etm = ioremap(ETM3, SZ_4K);
	if (!etm)
		return -ENOMEM;
	writel(0xc5acce55, etm + TRCLAR);
	if (masked)
		local_irq_disable();
	writel(0, etm + TRCPRGCTLR);
	asm volatile("1: subs %0, %0, #1\n b.ne 1b" : "+r"(loops) : : "cc");
	writel(1, etm + TRCPRGCTLR);
	isb();
	if (masked)
		local_irq_enable();
	iounmap(etm);
	return 0;
}
module_param_call(pause, pause_trace, NULL, NULL, 0200);

static int __init exercise_init(void)
{
	WARN_ON(warn);
	return 0;
}
module_init(exercise_init);

MODULE_DESCRIPTION("Exercises for the virtual board's tests");
MODULE_LICENSE("GPL");
