// SPDX-License-Identifier: GPL-2.0-only
/* A CTI's files in sysfs, which are mainline's. */
#include "cti.h"

#define CTI_DEVAFF(n)	(0xfa8 + 4 * (n))
#define CTI_PIDR4	0xfd0

/**
 * struct cti_file - a file, and which of several alike it is
 * @attr: for sysfs
 * @show: under cs_mutex
 * @store: likewise, with the numbers that were written
 * @nr_numbers: how many it takes
 * @arg: for @show and @store
 */
struct cti_file {
	struct device_attribute attr;
	int (*show)(struct cti *cti, unsigned int arg, char *buf);
	int (*store)(struct cti *cti, unsigned int arg, const u32 *numbers);
	unsigned int nr_numbers;
	unsigned int arg;
};

static ssize_t file_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	const struct cti_file *file = container_of(attr, struct cti_file, attr);
	int length;

	mutex_lock(&cs_mutex);
	length = file->show(to_cti(to_cs_device(dev)), file->arg, buf);
	mutex_unlock(&cs_mutex);
	return length;
}

static bool parse(const char *text, u32 *numbers, unsigned int count)
{
	char words[3][24];
	unsigned int i;

	if (sscanf(text, "%23s %23s %23s", words[0], words[1], words[2]) != count)
		return false;
	for (i = 0; i < count; i++)
		if (kstrtou32(words[i], 0, &numbers[i]))
			return false;
	return true;
}

static ssize_t file_store(struct device *dev, struct device_attribute *attr, const char *buf,
			  size_t size)
{
	const struct cti_file *file = container_of(attr, struct cti_file, attr);
	struct cs_device *cs = to_cs_device(dev);
	u32 numbers[2];
	int ret;

	if (file->nr_numbers && !parse(buf, numbers, file->nr_numbers))
		return cs_fail(cs, -EINVAL, "%s cannot take that; write %s", attr->attr.name,
			       file->nr_numbers == 1 ? "one number" : "a channel and a trigger");
	mutex_lock(&cs_mutex);
	ret = cs_registered(cs) ? file->store(to_cti(cs), file->arg, numbers) : -ENODEV;
	mutex_unlock(&cs_mutex);
	return ret ?: size;
}

#define FILE(name, mode, ...) \
	(&(&(struct cti_file){ __ATTR(name, mode, file_show, file_store), __VA_ARGS__ })->attr.attr)
#define RO(name, show, arg)		FILE(name, 0444, show, NULL, 0, arg)
#define WO(name, store, count, arg)	FILE(name, 0200, NULL, store, count, arg)
#define RW(name, show, store, arg)	FILE(name, 0644, show, store, 1, arg)

static int check(struct cti *cti, const char *what, u32 number, unsigned int count)
{
	if (number < count)
		return 0;
	return cs_fail(&cti->cs, -EINVAL, "it has no %s %u; pick from 0 to %u", what, number,
		       count - 1);
}

static int check_channel(struct cti *cti, u32 channel)
{
	return check(cti, "channel", channel, cti->nr_channels);
}

static int show_list(char *buf, unsigned long bits)
{
	return sysfs_emit(buf, "%*pbl\n", CTI_MAX_TRIGGERS, &bits);
}

enum number { ENABLED, POWERED, MATRIX, CONNECTIONS, FILTERING, TRIGGER, CHANNEL };

static int show_number(struct cti *cti, unsigned int which, char *buf)
{
	const unsigned int numbers[] = {
		[ENABLED] = !!cti->cs.users,
		[POWERED] = 1,
		[MATRIX] = cti->matrix,
		[CONNECTIONS] = cti->nr_connections,
		[FILTERING] = !cti->unfiltered,
		[TRIGGER] = cti->trigger,
		[CHANNEL] = cti->channel,
	};

	return sysfs_emit(buf, "%u\n", numbers[which]);
}

static int store_enable(struct cti *cti, unsigned int unused, const u32 *on)
{
	int ret = 0;

	if (!*on && !cti->pins)
		return cs_fail(&cti->cs, -EINVAL,
			       "it was not enabled by hand; it stops with the devices that it is wired to");
	if (*on) {
		cti->pins++;
		ret = cs_helper_get(&cti->cs);
	}
	if (!*on || ret) {
		cti->pins--;
		cs_helper_put(&cti->cs);
	}
	return ret;
}

static int store_filtering(struct cti *cti, unsigned int unused, const u32 *on)
{
	cti->unfiltered = !*on;
	return 0;
}

static int store_selection(struct cti *cti, unsigned int which, const u32 *number)
{
	int ret = which == CHANNEL ? check_channel(cti, *number) :
				     check(cti, "trigger", *number, cti->nr_triggers);

	if (!ret)
		*(which == CHANNEL ? &cti->channel : &cti->trigger) = *number;
	return ret;
}

static unsigned int selected(const struct cti *cti, unsigned int offset)
{
	return offset == CTI_INEN(0) || offset == CTI_OUTEN(0) ? offset + 4 * cti->trigger : offset;
}

static int show_setting(struct cti *cti, unsigned int offset, char *buf)
{
	return sysfs_emit(buf, "%#x\n", CTI_SETTING(cti, selected(cti, offset)));
}

static int check_safe(struct cti *cti, unsigned int output)
{
	if (cti->unfiltered || !(cti->dangerous & BIT(output)))
		return 0;
	return cs_fail(&cti->cs, -EINVAL,
		       "output %u may halt the system; write 0 to channels/trig_filter_enable if you mean it",
		       output);
}

static int store_register(struct cti *cti, unsigned int offset, const u32 *value)
{
	int ret = offset == CTI_OUTEN(0) && *value ? check_safe(cti, cti->trigger) : 0;

	if (!ret)
		cti_write(cti, selected(cti, offset), *value);
	return ret;
}

static void assign(struct cti *cti, unsigned int offset, unsigned int channel, bool on)
{
	cti_write(cti, offset, (CTI_SETTING(cti, offset) & ~BIT(channel)) | on << channel);
}

static int join(struct cti *cti, enum cti_direction direction, u32 channel, u32 trigger, bool on)
{
	int ret = check_channel(cti, channel) ?: check(cti, "trigger", trigger, cti->nr_triggers);

	if (!ret && !(cti->wired[direction] & BIT(trigger)))
		ret = cs_fail(&cti->cs, -EINVAL, "nothing is wired to %s %u; see its triggers*/",
			      direction == CTI_IN ? "input" : "output", trigger);
	if (!ret && on && direction == CTI_OUT)
		ret = check_safe(cti, trigger);
	if (!ret)
		assign(cti, CTI_ENABLES(direction, trigger), channel, on);
	return ret;
}

static int store_attach(struct cti *cti, unsigned int direction, const u32 *numbers)
{
	return join(cti, direction, numbers[0], numbers[1], true);
}

static int store_detach(struct cti *cti, unsigned int direction, const u32 *numbers)
{
	return join(cti, direction, numbers[0], numbers[1], false);
}

static int show_gate(struct cti *cti, unsigned int unused, char *buf)
{
	return show_list(buf, CTI_SETTING(cti, CTI_GATE) & cti_all_channels(cti));
}

static int store_gate(struct cti *cti, unsigned int open, const u32 *channel)
{
	int ret = check_channel(cti, *channel);

	if (!ret)
		assign(cti, CTI_GATE, *channel, open);
	return ret;
}

static int store_channel(struct cti *cti, unsigned int offset, const u32 *channel)
{
	int ret = check_channel(cti, *channel);

	if (!ret)
		cti_write(cti, offset, BIT(*channel));
	return ret;
}

static int show_dangerous(struct cti *cti, unsigned int unused, char *buf)
{
	return cti->dangerous ? show_list(buf, cti->dangerous) : 0;
}

static int show_channels(struct cti *cti, unsigned int in_use, char *buf)
{
	u32 used = 0;
	unsigned int i;

	for (i = 0; i < cti->nr_triggers; i++)
		used |= CTI_SETTING(cti, CTI_INEN(i)) | CTI_SETTING(cti, CTI_OUTEN(i));
	return show_list(buf, (in_use ? used : ~used) & cti_all_channels(cti));
}

static int show_attached(struct cti *cti, unsigned int direction, char *buf)
{
	int length = 0;
	unsigned int i;

	for (i = 0; i < cti->nr_triggers; i++)
		if (CTI_SETTING(cti, CTI_ENABLES(direction, i)) & BIT(cti->channel))
			length += sysfs_emit_at(buf, length, "%u ", i);
	return length + sysfs_emit_at(buf, length, "\n");
}

static int store_reset(struct cti *cti, unsigned int unused, const u32 *nothing)
{
	cti_clear_settings(cti);
	return 0;
}

static struct attribute *top_attrs[] = {
	RW(enable, show_number, store_enable, ENABLED),
	RO(powered, show_number, POWERED),
	RO(ctmid, show_number, MATRIX),
	RO(nr_trigger_cons, show_number, CONNECTIONS),
	NULL
};

static struct attribute *mgmt_attrs[] = {
	CS_REG_ATTR(devaff0, CTI_DEVAFF(0)),
	CS_REG_ATTR(devaff1, CTI_DEVAFF(1)),
	CS_REG_ATTR(authstatus, CS_AUTHSTATUS),
	CS_REG_ATTR(devarch, CS_DEVARCH),
	CS_REG_ATTR(devid, CS_DEVID),
	CS_REG_ATTR(devtype, CS_DEVTYPE),
	CS_REG_ATTR(pidr0, CS_PIDR(0)),
	CS_REG_ATTR(pidr1, CS_PIDR(1)),
	CS_REG_ATTR(pidr2, CS_PIDR(2)),
	CS_REG_ATTR(pidr3, CS_PIDR(3)),
	CS_REG_ATTR(pidr4, CTI_PIDR4),
	NULL
};

static struct attribute *regs_attrs[] = {
	RW(inout_sel, show_number, store_selection, TRIGGER),
	RW(inen, show_setting, store_register, CTI_INEN(0)),
	RW(outen, show_setting, store_register, CTI_OUTEN(0)),
	RW(gate, show_setting, store_register, CTI_GATE),
	RW(asicctl, show_setting, store_register, CTI_ASICCTL),
	RW(appset, show_setting, store_register, CTI_APPSET),
	WO(appclear, store_register, 1, CTI_APPCLEAR),
	WO(apppulse, store_register, 1, CTI_APPPULSE),
	WO(intack, store_register, 1, CTI_INTACK),
	CS_REG_ATTR(triginstatus, CTI_TRIGINSTATUS),
	CS_REG_ATTR(trigoutstatus, CTI_TRIGOUTSTATUS),
	CS_REG_ATTR(chinstatus, CTI_CHINSTATUS),
	CS_REG_ATTR(choutstatus, CTI_CHOUTSTATUS),
	NULL
};

static struct attribute *channels_attrs[] = {
	WO(trigin_attach, store_attach, 2, CTI_IN),
	WO(trigin_detach, store_detach, 2, CTI_IN),
	WO(trigout_attach, store_attach, 2, CTI_OUT),
	WO(trigout_detach, store_detach, 2, CTI_OUT),
	RW(trig_filter_enable, show_number, store_filtering, FILTERING),
	RO(trigout_filtered, show_dangerous, 0),
	RW(chan_gate_enable, show_gate, store_gate, true),
	WO(chan_gate_disable, store_gate, 1, false),
	WO(chan_set, store_channel, 1, CTI_APPSET),
	WO(chan_clear, store_channel, 1, CTI_APPCLEAR),
	WO(chan_pulse, store_channel, 1, CTI_APPPULSE),
	RO(chan_inuse, show_channels, true),
	RO(chan_free, show_channels, false),
	RW(chan_xtrigs_sel, show_number, store_selection, CHANNEL),
	RO(chan_xtrigs_in, show_attached, CTI_IN),
	RO(chan_xtrigs_out, show_attached, CTI_OUT),
	WO(chan_xtrigs_reset, store_reset, 0, 0),
	NULL
};

const struct attribute_group *const cti_fixed_groups[CTI_FIXED_GROUPS] = {
	&(const struct attribute_group){ .attrs = top_attrs },
	&(const struct attribute_group){ .name = "mgmt", .attrs = mgmt_attrs },
	&(const struct attribute_group){ .name = "regs", .attrs = regs_attrs },
	&(const struct attribute_group){ .name = "channels", .attrs = channels_attrs },
};
