// SPDX-License-Identifier: GPL-2.0-only
/*
 * The CTI driver. Settings live in memory, and reach the registers whenever the
 * CTI runs: while a device that it is wired to does, or the user has enabled it.
 */
#include <linux/property.h>

#include "cti.h"

#define DEVID_MULTIPLEXERS	GENMASK(4, 0)
#define DEVID_TRIGGERS		GENMASK(15, 8)
#define DEVID_CHANNELS		GENMASK(21, 16)

#define MAX_CHANNELS		16

static void write_register(struct cti *cti, unsigned int offset, u32 value)
{
	if (offset != CTI_ASICCTL || cti->has_asicctl)
		cs_write(&cti->cs, offset, value);
}

/* Does to the settings what the write does to the registers. */
void cti_write(struct cti *cti, unsigned int offset, u32 value)
{
	if (offset == CTI_APPSET)
		CTI_SETTING(cti, CTI_APPSET) |= value;
	else if (offset == CTI_APPCLEAR || offset == CTI_APPPULSE)
		CTI_SETTING(cti, CTI_APPSET) &= ~value;
	else
		CTI_SETTING(cti, offset) = value;
	if (cti->cs.users)
		write_register(cti, offset, value);
}

static void cti_disable(struct cs_device *cs)
{
	cs_write(cs, CTI_CONTROL, 0);
}

/* Nothing fires until all is set. */
static int cti_enable(struct cs_device *cs)
{
	struct cti *cti = to_cti(cs);
	unsigned int i;

	cti_disable(cs);
	for (i = 0; i < cti->nr_triggers; i++) {
		cs_write(cs, CTI_INEN(i), CTI_SETTING(cti, CTI_INEN(i)));
		cs_write(cs, CTI_OUTEN(i), CTI_SETTING(cti, CTI_OUTEN(i)));
	}
	cs_write(cs, CTI_GATE, CTI_SETTING(cti, CTI_GATE));
	write_register(cti, CTI_ASICCTL, CTI_SETTING(cti, CTI_ASICCTL));
	cs_write(cs, CTI_APPCLEAR, cti_all_channels(cti));
	cs_write(cs, CTI_APPSET, CTI_SETTING(cti, CTI_APPSET));
	cs_write(cs, CTI_CONTROL, 1);
	return 0;
}

void cti_clear_settings(struct cti *cti)
{
	memset(cti->settings, 0, sizeof(cti->settings));
	CTI_SETTING(cti, CTI_GATE) = cti_all_channels(cti);
	cti->trigger = 0;
	cti->channel = 0;
	if (cti->cs.users)
		cti_enable(&cti->cs);
}

static bool cti_helps(struct cs_device *cs, struct cs_device *other)
{
	struct cti *cti = to_cti(cs);
	unsigned int i;

	for (i = 0; i < cti->nr_connections; i++)
		if (cti->connections[i]->node == dev_fwnode(other->dev.parent))
			return true;
	return false;
}

static int cti_probe(struct cs_device *cs)
{
	u32 devid = cs_read(cs, CS_DEVID);
	struct cti *cti = to_cti(cs);
	int ret;

	cti->nr_triggers = min_t(u32, FIELD_GET(DEVID_TRIGGERS, devid), CTI_MAX_TRIGGERS);
	cti->nr_channels = min_t(u32, FIELD_GET(DEVID_CHANNELS, devid), MAX_CHANNELS);
	cti->has_asicctl = devid & DEVID_MULTIPLEXERS;
	if (!cti->nr_triggers || !cti->nr_channels)
		return cs_fail(cs, -ENODEV, "it reports no triggers; check its reg and its clocks");
	cti_clear_settings(cti);
	memcpy(cti->groups, cti_fixed_groups, sizeof(cti_fixed_groups));
	ret = cti_read_connections(cti);
	if (ret)
		return ret;

	cti->ops = (struct cs_device_ops){
		.name = cs->cpu >= 0 ? "cti_cpu" : "cti_sys",
		.groups = cti->groups,
		.reset = cti_disable,
		.enable = cti_enable,
		.disable = cti_disable,
		.helps = cti_helps,
	};
	cs->ops = &cti->ops;
	return cs_register(cs);
}

static struct amba_cs_uci_id cti_architecture = {
	.devarch = 0x47701a14,
	.devarch_mask = 0xfff0ffff,
	.devtype = 0x14,
};

static const struct amba_id cti_ids[] = {
	CS_ARM_PART(0x906),	/* SoC-400, Cortex-A57 and A72 */
	CS_ARM_PART(0x922),	/* Cortex-A8 */
	CS_ARM_PART(0x9a8),	/* Cortex-A53 */
	CS_ARM_PART(0x9aa),	/* Cortex-A73 */
	/* The Cortex-A35 and SoC-600 give other blocks these numbers too. */
	{ .id = 0xbb9da, .mask = 0xfffff, .data = &cti_architecture },
	{ .id = 0xbb9ed, .mask = 0xfffff, .data = &cti_architecture },
	{}
};
MODULE_DEVICE_TABLE(amba, cti_ids);

static const struct of_device_id cti_of_ids[] = { { .compatible = "arm,coresight-cti" }, {} };
MODULE_DEVICE_TABLE(of, cti_of_ids);

static struct cs_driver cti_driver = {
	.name = "coresight-cti",
	.size = sizeof(struct cti),
	.amba_ids = cti_ids,
	.of_ids = cti_of_ids,
	.needs_registers = true,
	.probe = cti_probe,
};
module_cs_driver(cti_driver);

MODULE_DESCRIPTION("CoreSight trace: cross trigger interfaces");
MODULE_LICENSE("GPL");
