// SPDX-License-Identifier: GPL-2.0-only
/*
 * The sysfs files of an ETMv3 or PTM, under mainline's names. Most are one register.
 * They take effect at the next enable_source, and never affect perf.
 */
#include <linux/pid_namespace.h>
#include <linux/sched.h>

#include "etm3.h"

#define MODE_EXCLUDE_RANGES	BIT(0)
#define LAST_STATE		2

/**
 * struct etm3_file - a sysfs file of settings
 * @attr: the file
 * @show: gives its value, if that is no register of the settings; under cs_mutex
 * @store: likewise
 * @offset: the register that it is about
 * @index: the index that picks among a row of such registers
 * @max: its highest value, if that is not every 32-bit one
 * @needs: the offset in struct etm3_caps of the feature that it is about, plus 1; or 0
 * @use: what it takes an address comparator for
 */
struct etm3_file {
	struct device_attribute attr;
	int (*show)(struct etm3 *etm, const struct etm3_file *file, u32 *values);
	int (*store)(struct etm3 *etm, const struct etm3_file *file, const u32 *values);
	u16 offset;
	u8 index;
	u32 max;
	u8 needs;
	u8 use;
};

static unsigned int needed(const struct etm3 *etm, const struct etm3_file *file)
{
	return file->needs ? ((const u8 *)&etm->caps)[file->needs - 1] : 1;
}

static unsigned int offset_of(const struct etm3 *etm, const struct etm3_file *file)
{
	return file->offset + 4 * etm->settings.index[file->index];
}

static int show_register(struct etm3 *etm, const struct etm3_file *file, u32 *values)
{
	memcpy(values, &REG(&etm->settings.image, offset_of(etm, file)),
	       (file->use == USE_RANGE ? 2 : 1) * sizeof(*values));
	return 0;
}

static int store_register(struct etm3 *etm, const struct etm3_file *file, const u32 *values)
{
	REG(&etm->settings.image, offset_of(etm, file)) = *values;
	etm->settings.sync_chosen |= file->offset == ETMSYNCFR;
	return 0;
}

static int show_now(struct etm3 *etm, const struct etm3_file *file, u32 *values)
{
	return etm->cs.ops->peek(&etm->cs, offset_of(etm, file), values);
}

/* During a sysfs session, counters and the sequencer show where they are. */
static int show_state(struct etm3 *etm, const struct etm3_file *file, u32 *values)
{
	bool live = etm->cs.up && etm->cs.by_hand && needed(etm, file);

	return (live ? show_now : show_register)(etm, file, values);
}

static int show_count(struct etm3 *etm, const struct etm3_file *file, u32 *values)
{
	*values = needed(etm, file);
	return 0;
}

static int show_index(struct etm3 *etm, const struct etm3_file *file, u32 *values)
{
	*values = etm->settings.index[file->index];
	return 0;
}

static int refuse_above(struct etm3 *etm, const struct etm3_file *file, u32 max)
{
	return cs_fail(&etm->cs, -EINVAL, "that is out of range for %s; write 0 to %#x",
		       file->attr.attr.name, max);
}

static int store_index(struct etm3 *etm, const struct etm3_file *file, const u32 *values)
{
	if (*values >= needed(etm, file))
		return refuse_above(etm, file, needed(etm, file) - 1);
	etm->settings.index[file->index] = *values;
	return 0;
}

static int store_reset(struct etm3 *etm, const struct etm3_file *file, const u32 *values)
{
	if (*values) {
		etm->settings = (struct etm3_settings){ .mode = MODE_EXCLUDE_RANGES };
		etm3_default_image(&etm->settings.image);
	}
	return 0;
}

static int show_mode(struct etm3 *etm, const struct etm3_file *file, u32 *values)
{
	*values = etm->settings.mode;
	return 0;
}

static int store_mode(struct etm3 *etm, const struct etm3_file *file, const u32 *values)
{
	const struct {
		u32 mode, control;
		bool present;
	} bits[] = {
		{ MODE_EXCLUDE_RANGES, 0, true },
		{ BIT(1), CR_CYCLES, true },
		{ BIT(2), CR_STALL, etm->caps.stall },
		{ BIT(3), CR_TIMESTAMPS, etm->caps.timestamps },
		{ BIT(4), CR_CONTEXT_IDS, true },
		{ BIT(5), CR_BROADCAST, true },
		{ BIT(6), CR_RETURN_STACK, etm->caps.return_stack },
		{ MODE_NO_KERNEL | MODE_NO_USER, 0, etm->cs.cpu >= 0 },
	};
	struct etm3_image *image = &etm->settings.image;
	u32 mode = *values, allowed = 0, control = 0;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(bits); i++) {
		allowed |= bits[i].present ? bits[i].mode : 0;
		control |= mode & bits[i].mode ? bits[i].control : 0;
	}
	if (mode & ~allowed)
		return cs_fail(&etm->cs, -EINVAL, "it cannot do mode %#x; use only the bits in %#x",
			       mode & ~allowed, allowed);
	etm->settings.mode = mode;
	REG(image, ETMCR) = control;
	u32p_replace_bits(&REG(image, ETMTECR1), mode & MODE_EXCLUDE_RANGES, TECR1_EXCLUDE);
	return 0;
}

static int store_address(struct etm3 *etm, const struct etm3_file *file, const u32 *values)
{
	struct etm3_settings *settings = &etm->settings;
	struct etm3_image *image = &settings->image;
	unsigned int n = settings->index[INDEX_ADDR];

	if (file->use == USE_RANGE) {
		if (values[0] > values[1])
			return cs_fail(&etm->cs, -EINVAL, "that range ends before it begins; swap its ends");
		settings->use[n + 1] = USE_RANGE;
		REG(image, ETMACVR(n + 1)) = values[1];
		REG(image, ETMTECR1) |= BIT(n / 2);
	} else if (file->use != USE_SINGLE) {
		REG(image, ETMTSSCR) |= file->use == USE_START ? TSSCR_START(n) : TSSCR_STOP(n);
		REG(image, ETMTECR1) |= TECR1_START_STOP;
	}
	settings->use[n] = file->use;
	return store_register(etm, file, values);
}

/* An address comparator has one use until the next reset. */
static int check_use(struct etm3 *etm, const struct etm3_file *file)
{
	unsigned int n = etm->settings.index[INDEX_ADDR], last = n + (file->use == USE_RANGE);

	if (file->use == USE_RANGE && n % 2)
		return cs_fail(&etm->cs, -EPERM, "a range begins at an even addr_idx; write one");
	for (; file->use && n <= last; n++)
		if (etm->settings.use[n] != USE_NONE && etm->settings.use[n] != file->use)
			return cs_fail(&etm->cs, file->use == USE_SINGLE ? -EINVAL : -EPERM,
				       "comparator %u has another use; change addr_idx, or write 1 to reset",
				       n);
	return 0;
}

static int prepare(struct etm3 *etm, const struct etm3_file *file)
{
	/* Context IDs are thread IDs, which mean something else in another namespace. */
	if (file->offset >= ETMCIDCVR(0) && file->offset <= ETMCIDCMR &&
	    !task_is_in_init_pid_ns(current))
		return cs_fail(&etm->cs, -EINVAL,
			       "%s holds global thread IDs; use it outside PID namespaces",
			       file->attr.attr.name);
	return etm3_know(etm) ?: check_use(etm, file);
}

static ssize_t file_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	const struct etm3_file *file = container_of(attr, struct etm3_file, attr);
	struct etm3 *etm = to_etm3(to_cs_device(dev));
	u32 values[2];
	int ret;

	mutex_lock(&cs_mutex);
	ret = prepare(etm, file) ?: (file->show ?: show_register)(etm, file, values);
	mutex_unlock(&cs_mutex);
	if (ret)
		return ret;
	if (file->use == USE_RANGE)
		return sysfs_emit(buf, "%#x %#x\n", values[0], values[1]);
	return sysfs_emit(buf, "%#x\n", values[0]);
}

static int parse(struct etm3 *etm, const struct etm3_file *file, const char *buf, u32 *values)
{
	u64 first, second;
	char rest;

	if (!needed(etm, file))
		return cs_fail(&etm->cs, -EINVAL, "it lacks what %s sets; leave that file alone",
			       file->attr.attr.name);
	if (file->use == USE_RANGE) {
		if (sscanf(buf, "%16llx %16llx %c", &first, &second, &rest) != 2 ||
		    (first | second) > U32_MAX)
			return cs_fail(&etm->cs, -EINVAL,
				       "that is no range; write two 32-bit addresses in hexadecimal");
		values[0] = first;
		values[1] = second;
	} else if (kstrtou32(buf, 16, values)) {
		return cs_fail(&etm->cs, -EINVAL, "that is no number; write 32 bits in hexadecimal");
	}
	return file->max && *values > file->max ? refuse_above(etm, file, file->max) : 0;
}

static ssize_t file_store(struct device *dev, struct device_attribute *attr, const char *buf,
			  size_t size)
{
	const struct etm3_file *file = container_of(attr, struct etm3_file, attr);
	struct etm3 *etm = to_etm3(to_cs_device(dev));
	u32 values[2];
	int ret;

	mutex_lock(&cs_mutex);
	ret = prepare(etm, file) ?: parse(etm, file, buf, values) ?:
	      (file->store ?: store_register)(etm, file, values);
	mutex_unlock(&cs_mutex);
	return ret ?: size;
}

#define NEEDS(cap) .needs = offsetof(struct etm3_caps, cap) + 1
#define FILE(name, permissions, ...)						\
	(&(&(struct etm3_file){							\
		__ATTR(name, permissions, file_show, file_store), __VA_ARGS__	\
	})->attr.attr)
#define SETTING(name, register, ...) FILE(name, 0644, .offset = register, __VA_ARGS__)
#define EVENT(name, register, ...) SETTING(name, register, .max = EVENT_BITS, __VA_ARGS__)
#define INDEX(name, which, cap) FILE(name, 0644, show_index, store_index, .index = which, NEEDS(cap))
#define ADDRESS(name, kind, cap) \
	SETTING(name, ETMACVR(0), .store = store_address, .index = INDEX_ADDR, .use = kind, NEEDS(cap))
#define COUNTERS .index = INDEX_CNTR, NEEDS(counters)

static struct attribute *settings_attrs[] = {
	FILE(nr_addr_cmp, 0444, show_count, NEEDS(comparators)),
	FILE(nr_cntr, 0444, show_count, NEEDS(counters)),
	FILE(nr_ctxid_cmp, 0444, show_count, NEEDS(contexts)),
	FILE(etmsr, 0444, show_now, .offset = ETMSR),
	FILE(traceid, 0444, show_now, .offset = ETMTRACEIDR),
	FILE(reset, 0200, .store = store_reset),
	FILE(mode, 0644, show_mode, store_mode),
	EVENT(trigger_event, ETMTRIGGER),
	EVENT(enable_event, ETMTEEVR),
	EVENT(timestamp_event, ETMTSEVR, NEEDS(timestamps)),
	SETTING(fifofull_level, ETMFFLR, .max = 0x3ff, NEEDS(stall)),
	SETTING(sync_freq, ETMSYNCFR, .max = 0xfff),

	INDEX(addr_idx, INDEX_ADDR, comparators),
	ADDRESS(addr_single, USE_SINGLE, comparators),
	ADDRESS(addr_range, USE_RANGE, comparators),
	ADDRESS(addr_start, USE_START, start_stop),
	ADDRESS(addr_stop, USE_STOP, start_stop),
	SETTING(addr_acctype, ETMACTR(0), .index = INDEX_ADDR, .max = U16_MAX, NEEDS(comparators)),

	INDEX(cntr_idx, INDEX_CNTR, counters),
	SETTING(cntr_rld_val, ETMCNTRLDVR(0), .max = U16_MAX, COUNTERS),
	SETTING(cntr_val, ETMCNTVR(0), .show = show_state, .max = U16_MAX, COUNTERS),
	EVENT(cntr_event, ETMCNTENR(0), COUNTERS),
	EVENT(cntr_rld_event, ETMCNTRLDEVR(0), COUNTERS),

	EVENT(seq_12_event, ETMSQEVR(0), NEEDS(transitions)),
	EVENT(seq_21_event, ETMSQEVR(1), NEEDS(transitions)),
	EVENT(seq_23_event, ETMSQEVR(2), NEEDS(transitions)),
	EVENT(seq_31_event, ETMSQEVR(3), NEEDS(transitions)),
	EVENT(seq_32_event, ETMSQEVR(4), NEEDS(transitions)),
	EVENT(seq_13_event, ETMSQEVR(5), NEEDS(transitions)),
	SETTING(seq_curr_state, ETMSQR, .show = show_state, .max = LAST_STATE, NEEDS(transitions)),

	INDEX(ctxid_idx, INDEX_CTXID, contexts),
	SETTING(ctxid_pid, ETMCIDCVR(0), .index = INDEX_CTXID, NEEDS(contexts)),
	SETTING(ctxid_mask, ETMCIDCMR, NEEDS(contexts)),
	NULL
};

static struct attribute *mgmt_attrs[] = {
	CS_REG_ATTR(etmidr, ETMIDR),
	CS_REG_ATTR(etmccr, ETMCCR),
	CS_REG_ATTR(etmccer, ETMCCER),
	CS_REG_ATTR(etmscr, ETMSCR),
	CS_REG_ATTR(etmcr, ETMCR),
	CS_REG_ATTR(etmtraceidr, ETMTRACEIDR),
	CS_REG_ATTR(etmteevr, ETMTEEVR),
	CS_REG_ATTR(etmtssvr, ETMTSSCR),
	CS_REG_ATTR(etmtecr1, ETMTECR1),
	CS_REG_ATTR(etmtecr2, ETMTECR2),
	NULL
};

static const struct attribute_group settings_group = { .attrs = settings_attrs };
static const struct attribute_group mgmt_group = { .name = "mgmt", .attrs = mgmt_attrs };

const struct attribute_group *etm3_groups[] = { &settings_group, &mgmt_group, NULL };
