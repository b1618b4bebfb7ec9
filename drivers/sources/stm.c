// SPDX-License-Identifier: GPL-2.0-only
/* The System Trace Macrocell, which turns software's writes and hardware's events into trace. */
#include <linux/rcupdate.h>
#include <cstrace/source.h>

#include "stm.h"

#define HEER		0xd00
#define HETER		0xd20
#define HEBSR		0xd60
#define HEMCR		0xd64
#define HEFEAT1R	0xdf8
#define SPER		0xe00
#define SPTER		0xe20
#define PRIVMASKR	0xe40
#define SPSCR		0xe60
#define SPMSCR		0xe64
#define SPOVERRIDER	0xe68
#define SPTRIGCSR	0xe70
#define TCSR		0xe80
#define TSFREQR		0xe8c
#define SYNCR		0xe90
#define FEAT1R		0xea0
#define FEAT2R		0xea4
#define FEAT3R		0xea8

#define HEMCR_ENABLE		BIT(0)
#define HEMCR_REPORT_LOSS	BIT(2)
#define HEFEAT1R_EVENTS		GENMASK(23, 15)
#define SPSCR_CONTROL		GENMASK(1, 0)
#define SPSCR_CONTROL_RESERVED	2
#define TCSR_ENABLE		BIT(0)
#define TCSR_TIMESTAMPS		BIT(1)
#define TCSR_TRACE_ID		GENMASK(22, 16)
#define TCSR_BUSY		BIT(23)
#define SYNCR_BYTES		GENMASK(11, 0)
#define FEAT2R_64_BIT		GENMASK(15, 12)
#define DEVID_PORTS		GENMASK(16, 0)

#define FEWEST_PORTS	32
/* What the core gives the first source that belongs to no CPU. */
#define FIRST_TRACE_ID	1

static struct cs_stm *to_stm(struct cs_device *cs)
{
	return container_of(cs, struct cs_stm, cs);
}

/* Every bank's enables are unknown after a reset. */
static void apply_events(struct cs_stm *stm)
{
	struct cs_device *cs = &stm->cs;
	unsigned int bank;

	cs_write(cs, HEMCR, 0);
	if (!stm->settings[HWEVENT_ENABLE])
		return;
	for (bank = 0; bank < stm->nr_banks; bank++) {
		u32 events = bank == stm->settings[HWEVENT_SELECT] ? stm->settings[HWEVENT_ENABLE] : 0;

		cs_write(cs, HEBSR, bank);
		cs_write(cs, HEER, events);
		cs_write(cs, HETER, events);
	}
	cs_write(cs, HEMCR, HEMCR_ENABLE | HEMCR_REPORT_LOSS);
}

static void apply_ports(struct cs_stm *stm)
{
	cs_write(&stm->cs, SPER, stm->settings[PORT_ENABLE]);
}

/* The selection may change only while no port is enabled. */
static void apply_selection(struct cs_stm *stm)
{
	cs_write(&stm->cs, SPER, 0);
	cs_write(&stm->cs, SPSCR, stm->settings[PORT_SELECT]);
	apply_ports(stm);
}

/* On success, all its trace has left it. */
static int halt(struct cs_device *cs)
{
	cs_write(cs, SPER, 0);
	cs_write(cs, HEMCR, 0);
	cs_write(cs, TCSR, cs_read(cs, TCSR) & ~TCSR_ENABLE);
	if (cs_poll(cs, TCSR, TCSR_BUSY, 0, NULL))
		return cs_fail(cs, -ETIMEDOUT,
			       "it does not empty itself; check its atclk and for a stalled link");
	return 0;
}

static void stm_reset(struct cs_device *cs)
{
	halt(cs);
}

static int stm_start(struct cs_device *cs, const struct cs_request *request)
{
	struct cs_stm *stm = to_stm(cs);
	int ret = halt(cs);

	if (ret)
		return ret;
	/* A debugger may have left these set. */
	cs_write(cs, SPTER, 0);
	cs_write(cs, SPMSCR, 0);
	cs_write(cs, SPOVERRIDER, 0);
	cs_write(cs, SPTRIGCSR, 0);

	apply_selection(stm);
	apply_events(stm);
	cs_write(cs, SYNCR, min(BIT(request->sync_order), SYNCR_BYTES));
	cs_write(cs, TCSR, FIELD_PREP(TCSR_TRACE_ID, cs->trace_id) | TCSR_TIMESTAMPS | TCSR_ENABLE);

	/* The ports are on another bus, where a write could overtake that one. */
	cs_read(cs, TCSR);
	WRITE_ONCE(stm->running, true);
	return 0;
}

static void stm_stop(struct cs_device *cs)
{
	WRITE_ONCE(to_stm(cs)->running, false);
	synchronize_rcu();
	/* What was written to the ports has to arrive before they close. */
	mb();
	halt(cs);
}

/* Through a system suspend, the session goes on and the device keeps its user. */
static void stm_disable(struct cs_device *cs)
{
	if (!cs->users)
		to_stm(cs)->on_demand = false;
}

/* Any write to this register brings a sync. */
static void stm_resync(struct cs_device *cs)
{
	cs_write(cs, SYNCR, cs_read(cs, SYNCR));
}

/* A flag on port 0, whichever ports the settings enable. */
static void stm_ping(struct cs_device *cs)
{
	cs_write(cs, SPER, 0);
	cs_write(cs, SPSCR, 0);
	cs_write(cs, SPER, BIT(0));
	cs_read(cs, SPER);
	writeb(0, to_stm(cs)->ports + STM_FLAG + STM_LOSSY);
	/* The write has to arrive before its port closes. */
	mb();
	apply_selection(to_stm(cs));
}

struct setting_attr {
	struct device_attribute attr;
	unsigned int index;
	void (*apply)(struct cs_stm *stm);
};

static ssize_t setting_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct setting_attr *setting = container_of(attr, struct setting_attr, attr);

	return sysfs_emit(buf, "%#x\n", to_stm(to_cs_device(dev))->settings[setting->index]);
}

static ssize_t setting_store(struct device *dev, struct device_attribute *attr, const char *buf,
			     size_t size)
{
	struct setting_attr *setting = container_of(attr, struct setting_attr, attr);
	struct cs_stm *stm = to_stm(to_cs_device(dev));
	u32 value;

	if (kstrtou32(buf, 16, &value))
		return cs_fail(&stm->cs, -EINVAL, "%s takes 32 bits; write them in hexadecimal",
			       attr->attr.name);
	if (setting->index == PORT_SELECT && (value & SPSCR_CONTROL) == SPSCR_CONTROL_RESERVED)
		return cs_fail(&stm->cs, -EINVAL,
			       "port_select: 2 in the low two bits is reserved; use 0 for all ports, or 3");
	if (setting->index == HWEVENT_SELECT && value && value >= stm->nr_banks)
		return cs_fail(&stm->cs, -EINVAL, "it has %u banks of events; count them from 0",
			       stm->nr_banks);
	mutex_lock(&cs_mutex);
	stm->settings[setting->index] = value;
	if (stm->running)
		setting->apply(stm);
	mutex_unlock(&cs_mutex);
	return size;
}

#define SETTING(name, index, apply) \
	(&(&(struct setting_attr){ __ATTR(name, 0644, setting_show, setting_store), \
				   index, apply })->attr.attr)

static ssize_t traceid_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%#x\n", to_cs_device(dev)->trace_id ?: FIRST_TRACE_ID);
}
static DEVICE_ATTR_RO(traceid);

static struct attribute *settings_attrs[] = {
	SETTING(port_enable, PORT_ENABLE, apply_ports),
	SETTING(port_select, PORT_SELECT, apply_selection),
	SETTING(hwevent_enable, HWEVENT_ENABLE, apply_events),
	SETTING(hwevent_select, HWEVENT_SELECT, apply_events),
	&dev_attr_traceid.attr,
	NULL
};

static struct attribute *mgmt_attrs[] = {
	CS_REG_ATTR(tcsr, TCSR),
	CS_REG_ATTR(tsfreqr, TSFREQR),
	CS_REG_ATTR(syncr, SYNCR),
	CS_REG_ATTR(sper, SPER),
	CS_REG_ATTR(spter, SPTER),
	CS_REG_ATTR(privmaskr, PRIVMASKR),
	CS_REG_ATTR(spscr, SPSCR),
	CS_REG_ATTR(spmscr, SPMSCR),
	CS_REG_ATTR(spfeat1r, FEAT1R),
	CS_REG_ATTR(spfeat2r, FEAT2R),
	CS_REG_ATTR(spfeat3r, FEAT3R),
	CS_REG_ATTR(devid, CS_DEVID),
	NULL
};

static const struct attribute_group settings_group = { .attrs = settings_attrs };
static const struct attribute_group mgmt_group = { .name = "mgmt", .attrs = mgmt_attrs };
static const struct attribute_group *stm_groups[] = { &settings_group, &mgmt_group, NULL };

static const struct cs_source_ops stm_source_ops = {
	.start_manual = stm_start,
	.stop_manual = stm_stop,
	.ping = stm_ping,
	.resync = stm_resync,
};

static const struct cs_device_ops stm_ops = {
	.name = "stm",
	.groups = stm_groups,
	.reset = stm_reset,
	.disable = stm_disable,
	.source = &stm_source_ops,
};

static int stm_probe(struct cs_device *cs)
{
	struct cs_stm *stm = to_stm(cs);
	int ret;

	cs->ops = &stm_ops;
	cs->nr_out = 1;
	stm->widest = cs_read(cs, FEAT2R) & FEAT2R_64_BIT ? sizeof(long) : sizeof(u32);
	stm->nr_banks = DIV_ROUND_UP(FIELD_GET(HEFEAT1R_EVENTS, cs_read(cs, HEFEAT1R)), 32);
	stm->settings[PORT_ENABLE] = U32_MAX;
	ret = cs_stm_map_ports(stm, (cs_read(cs, CS_DEVID) & DEVID_PORTS) ?: FEWEST_PORTS) ?:
	      cs_register(cs);
	if (ret)
		return ret;

	/* Hardware events, and other processors' writes, are traced even without the class. */
	ret = cs_stm_offer_ports(stm);
	if (ret) {
		stm->class.stm = NULL;
		cs_fail(cs, 0, "the stm class refuses it (%d), so it is not in /dev; reload the module",
			ret);
	}
	return 0;
}

static void stm_remove(struct cs_device *cs)
{
	if (to_stm(cs)->class.stm)
		stm_unregister_device(&to_stm(cs)->class);
}

static const struct amba_id stm_ids[] = { CS_ARM_PART(0x962), CS_ARM_PART(0x963), {} };
MODULE_DEVICE_TABLE(amba, stm_ids);

/* The nodes of an overlay that is applied at run time become platform devices. */
static const struct of_device_id stm_of_ids[] = { { .compatible = "arm,coresight-stm" }, {} };
MODULE_DEVICE_TABLE(of, stm_of_ids);

static const struct acpi_device_id stm_acpi_ids[] = { { "ARMHC502" }, {} };
MODULE_DEVICE_TABLE(acpi, stm_acpi_ids);

static struct cs_driver stm_driver = {
	.name = "coresight-stm",
	.size = sizeof(struct cs_stm),
	.amba_ids = stm_ids,
	.of_ids = stm_of_ids,
	.acpi_ids = stm_acpi_ids,
	.needs_registers = true,
	.probe = stm_probe,
	.remove = stm_remove,
	/* The class keeps this module, but not the device, for as long as a file is open. */
	.amba.drv.suppress_bind_attrs = true,
	.platform.driver.suppress_bind_attrs = true,
};
module_cs_driver(stm_driver);

MODULE_DESCRIPTION("CoreSight trace: System Trace Macrocell");
MODULE_LICENSE("GPL");
