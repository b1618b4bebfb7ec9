// SPDX-License-Identifier: GPL-2.0-only
/*
 * An ETMv4's sysfs files, under mainline's names. Most are a field of one
 * register. They take effect at the next enable_source, and never affect perf.
 */
#include <linux/pid_namespace.h>
#include <linux/sched.h>

#include "etm4.h"

#define SYNC_ORDER_MIN		8
#define SYNC_ORDER_MAX		20
#define BBCTLR_INCLUDE		BIT(8)
#define SSCCR_RESET		BIT(24)
#define TS_SOURCE_VIRTUAL	1

static unsigned int needed(const struct etm4 *etm, const struct etm4_file *file)
{
	return file->needs ? *(const u16 *)((const u8 *)&etm->caps + file->needs - 1) : 1;
}

/* Context IDs are thread IDs, which mean something else in another namespace. */
static int check_namespace(struct etm4 *etm, const struct etm4_file *file)
{
	if (file->offset < TRCCIDCVR(0) || task_is_in_init_pid_ns(current))
		return 0;
	return cs_fail(&etm->cs, -EINVAL, "%s holds global thread IDs; use it outside PID namespaces",
		       file->attr.attr.name);
}

ssize_t etm4_file_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	const struct etm4_file *file = container_of(attr, struct etm4_file, attr);
	struct etm4 *etm = to_etm4(to_cs_device(dev));
	ssize_t ret;

	mutex_lock(&cs_mutex);
	ret = check_namespace(etm, file) ?: (file->show ?: etm4_show_field)(etm, file, buf);
	mutex_unlock(&cs_mutex);
	return ret;
}

ssize_t etm4_file_store(struct device *dev, struct device_attribute *attr, const char *buf,
			size_t size)
{
	const struct etm4_file *file = container_of(attr, struct etm4_file, attr);
	struct etm4 *etm = to_etm4(to_cs_device(dev));
	int ret;

	if (!needed(etm, file))
		return cs_fail(&etm->cs, -EINVAL, "it lacks what %s sets; leave that file alone",
			       attr->attr.name);
	mutex_lock(&cs_mutex);
	ret = check_namespace(etm, file) ?: (file->store ?: etm4_store_field)(etm, file, buf);
	mutex_unlock(&cs_mutex);
	return ret ?: size;
}

int etm4_parse_hex(struct etm4 *etm, const char *buf, u64 *value)
{
	if (kstrtou64(buf, 16, value))
		return cs_fail(&etm->cs, -EINVAL, "that is no number; write one in hexadecimal");
	return 0;
}

static unsigned int offset_of(const struct etm4 *etm, const struct etm4_file *file)
{
	return file->offset + etm->settings.index[file->index] * (etm4_is_wide(file->offset) ? 8 : 4);
}

u64 etm4_get_field(struct etm4 *etm, const struct etm4_file *file)
{
	return (etm4_get(&etm->settings.image, offset_of(etm, file)) & file->mask) >>
	       __ffs64(file->mask);
}

static int refuse_bits(struct etm4 *etm, const struct etm4_file *file, u64 allowed)
{
	return cs_fail(&etm->cs, -EINVAL, "%s has no room for that; use only the bits in %#llx",
		       file->attr.attr.name, allowed);
}

static int refuse_range(struct etm4 *etm, const struct etm4_file *file, u64 low, u64 high)
{
	return cs_fail(&etm->cs, -EINVAL, "that is out of range for %s; write %#llx to %#llx",
		       file->attr.attr.name, low, high);
}

int etm4_set_field(struct etm4 *etm, const struct etm4_file *file, u64 value)
{
	unsigned int offset = offset_of(etm, file), shift = __ffs64(file->mask);
	struct etm4_image *image = &etm->settings.image;

	if (value & ~(file->mask >> shift))
		return refuse_bits(etm, file, file->mask >> shift);
	etm4_set(image, offset, (etm4_get(image, offset) & ~file->mask) | value << shift);
	return 0;
}

ssize_t etm4_show_field(struct etm4 *etm, const struct etm4_file *file, char *buf)
{
	return sysfs_emit(buf, "%#llx\n", etm4_get_field(etm, file));
}

/* The bits of a field that this unit implements. */
static u64 implemented(const struct etm4 *etm, const struct etm4_file *file)
{
	const struct etm4_caps *caps = &etm->caps;
	unsigned int index = etm->settings.index[file->index];

	switch (file->offset) {
	case TRCEVENTCTL0R:
		return BIT_ULL(8 * caps->events) - 1;
	case TRCEVENTCTL1R:
		return BIT(caps->events) - 1;
	case TRCBBCTLR:
		return BBCTLR_INCLUDE | (BIT(caps->ranges) - 1);
	case TRCVIPCSSCTLR:
		return (BIT(caps->pe_comparators) - 1) * 0x10001;
	case TRCCNTCTLR(0):
		return GENMASK(index % 2 ? 17 : 16, 0);
	case TRCSSCCR(0):
		return SSCCR_RESET | (BIT(caps->ranges) - 1) << 16 | (BIT(caps->comparators) - 1);
	case TRCSSPCICR(0):
		return BIT(caps->pe_comparators) - 1;
	case TRCRSCTLR(0):
		return index % 2 ? RSCTLR_PAIR_INVERT - 1 : U64_MAX;
	case TRCCIDCVR(0):
		return U32_MAX;
	case TRCVMIDCVR(0):
		return caps->vmid_bytes >= 4 ? U32_MAX : BIT(8 * caps->vmid_bytes) - 1;
	default:
		return U64_MAX;
	}
}

int etm4_store_field(struct etm4 *etm, const struct etm4_file *file, const char *buf)
{
	u64 value;

	if (etm4_parse_hex(etm, buf, &value))
		return -EINVAL;
	if (value & ~implemented(etm, file))
		return refuse_bits(etm, file, implemented(etm, file) & file->mask);
	if (file->offset == TRCPROCSELR && value > etm->caps.extra_pes)
		return refuse_range(etm, file, 0, etm->caps.extra_pes);
	if (file->offset == TRCCCCTLR && value < etm->caps.min_threshold)
		return refuse_range(etm, file, etm->caps.min_threshold, file->mask);
	if (file->offset == TRCBBCTLR && value == BBCTLR_INCLUDE)
		return cs_fail(&etm->cs, -EINVAL, "bb_ctrl would include no range; select one too");
	return etm4_set_field(etm, file, value);
}

/* To exclude a level that the unit lacks is harmless. */
static int store_levels(struct etm4 *etm, const struct etm4_file *file, const char *buf)
{
	u64 value;

	return etm4_parse_hex(etm, buf, &value) ?: etm4_set_field(etm, file, value & needed(etm, file));
}

static int store_sync(struct etm4 *etm, const struct etm4_file *file, const char *buf)
{
	u64 value;

	if (etm4_parse_hex(etm, buf, &value))
		return -EINVAL;
	if (etm->caps.fixed_sync)
		return cs_fail(&etm->cs, -EINVAL, "its sync period is fixed; leave syncfreq alone");
	if (value && (value < SYNC_ORDER_MIN || value > SYNC_ORDER_MAX))
		return refuse_range(etm, file, SYNC_ORDER_MIN, SYNC_ORDER_MAX);
	etm->settings.sync_chosen = true;
	return etm4_set_field(etm, file, value);
}

static ssize_t show_count(struct etm4 *etm, const struct etm4_file *file, char *buf)
{
	return sysfs_emit(buf, "%#x\n", needed(etm, file));
}

static ssize_t show_index(struct etm4 *etm, const struct etm4_file *file, char *buf)
{
	return sysfs_emit(buf, "%#x\n", etm->settings.index[file->index]);
}

static int store_index(struct etm4 *etm, const struct etm4_file *file, const char *buf)
{
	u64 value;

	if (etm4_parse_hex(etm, buf, &value))
		return -EINVAL;
	if (value < file->arg || value >= needed(etm, file))
		return refuse_range(etm, file, file->arg, needed(etm, file) - 1);
	etm->settings.index[file->index] = value;
	return 0;
}

static ssize_t show_mode(struct etm4 *etm, const struct etm4_file *file, char *buf)
{
	return sysfs_emit(buf, "%#x\n", etm->settings.mode);
}

static int store_mode(struct etm4 *etm, const struct etm4_file *file, const char *buf)
{
	u64 value;

	return etm4_parse_hex(etm, buf, &value) ?: etm4_set_mode(etm, value);
}

static int store_reset(struct etm4 *etm, const struct etm4_file *file, const char *buf)
{
	u64 value;

	if (etm4_parse_hex(etm, buf, &value))
		return -EINVAL;
	etm4_reset_settings(etm);
	return 0;
}

static ssize_t show_masks(struct etm4 *etm, const struct etm4_file *file, char *buf)
{
	const u32 *masks = &REG(&etm->settings.image, file->offset);

	return sysfs_emit(buf, "%#x %#x\n", masks[0], masks[1]);
}

/* A byte for each comparator, with a bit for each byte that it ignores. */
static int store_masks(struct etm4 *etm, const struct etm4_file *file, const char *buf)
{
	unsigned int count = needed(etm, file);
	u32 low, high = 0;
	u64 masks;

	if (sscanf(buf, "%x %x", &low, &high) < DIV_ROUND_UP(count, 4))
		return cs_fail(&etm->cs, -EINVAL, "%s needs a number for every four comparators",
			       file->attr.attr.name);
	masks = ((u64)high << 32 | low) & GENMASK_ULL(8 * count - 1, 0) & 0x0f0f0f0f0f0f0f0fULL;
	REG(&etm->settings.image, file->offset) = lower_32_bits(masks);
	REG(&etm->settings.image, file->offset + 4) = upper_32_bits(masks);
	return 0;
}

/* Without TRFCR_EL1 there is no telling which counter stamps the trace. */
static ssize_t show_ts_source(struct etm4 *etm, const struct etm4_file *file, char *buf)
{
	return sysfs_emit(buf, "%d\n", etm->caps.trace_filter ? TS_SOURCE_VIRTUAL : -1);
}

#define COUNT(name, cap) ETM4_FILE(name, 0444, .show = show_count, NEEDS(cap))
#define INDEX(name, which, cap, first) \
	ETM4_FILE(name, 0644, show_index, store_index, .index = which, NEEDS(cap), .arg = first)
#define FIELD(name, reg, bits, ...) ETM4_FILE(name, 0644, .offset = reg, .mask = bits, __VA_ARGS__)

static struct attribute *settings_attrs[] = {
	COUNT(nr_pe_cmp, pe_comparators),
	COUNT(nr_addr_cmp, ranges),
	COUNT(nr_cntr, counters),
	COUNT(nr_ext_inp, inputs),
	COUNT(numcidc, contexts),
	COUNT(numvmidc, vmids),
	COUNT(nrseqstate, states),
	COUNT(nr_resource, pairs),
	COUNT(nr_ss_cmp, single_shots),
	ETM4_FILE(ts_source, 0444, .show = show_ts_source),
	ETM4_FILE(reset, 0200, .store = store_reset),
	ETM4_FILE(mode, 0644, show_mode, store_mode),

	FIELD(pe, TRCPROCSELR, 0x1f),
	FIELD(event, TRCEVENTCTL0R, U32_MAX, NEEDS(events)),
	FIELD(event_instren, TRCEVENTCTL1R, 0xf, NEEDS(events)),
	FIELD(event_ts, TRCTSCTLR, 0xff, NEEDS(timestamps)),
	FIELD(syncfreq, TRCSYNCPR, 0x1f, .store = store_sync),
	FIELD(cyc_threshold, TRCCCCTLR, 0xfff, NEEDS(cycle_counts)),
	FIELD(bb_ctrl, TRCBBCTLR, 0x1ff, NEEDS(branch_broadcast)),
	FIELD(event_vinst, TRCVICTLR, VICTLR_EVENT),
	FIELD(s_exlevel_vinst, TRCVICTLR, VICTLR_SECURE, .store = store_levels,
	      NEEDS(secure_levels)),
	FIELD(ns_exlevel_vinst, TRCVICTLR, VICTLR_NON_SECURE, .store = store_levels,
	      NEEDS(non_secure_levels)),
	FIELD(vinst_pe_cmp_start_stop, TRCVIPCSSCTLR, U32_MAX, NEEDS(pe_comparators)),

	INDEX(addr_idx, INDEX_ADDR, comparators, 0),

	INDEX(sshot_idx, INDEX_SSHOT, single_shots, 0),
	FIELD(sshot_ctrl, TRCSSCCR(0), U32_MAX, .index = INDEX_SSHOT, NEEDS(single_shots)),
	FIELD(sshot_pe_ctrl, TRCSSPCICR(0), 0xff, .index = INDEX_SSHOT, NEEDS(single_shots)),
	ETM4_FILE(sshot_status, 0444, .offset = TRCSSCSR(0), .mask = U32_MAX, .index = INDEX_SSHOT),

	INDEX(seq_idx, INDEX_SEQ, transitions, 0),
	FIELD(seq_state, TRCSEQSTR, 0x3, NEEDS(states)),
	FIELD(seq_event, TRCSEQEVR(0), 0xffff, .index = INDEX_SEQ, NEEDS(states)),
	FIELD(seq_reset_event, TRCSEQRSTEVR, 0xff, NEEDS(states)),

	INDEX(cntr_idx, INDEX_CNTR, counters, 0),
	FIELD(cntrldvr, TRCCNTRLDVR(0), 0xffff, .index = INDEX_CNTR, NEEDS(counters)),
	FIELD(cntr_val, TRCCNTVR(0), 0xffff, .index = INDEX_CNTR, NEEDS(counters)),
	FIELD(cntr_ctrl, TRCCNTCTLR(0), U32_MAX, .index = INDEX_CNTR, NEEDS(counters)),

	INDEX(res_idx, INDEX_RES, selectors, FIRST_SELECTOR),
	FIELD(res_ctrl, TRCRSCTLR(0), GENMASK(21, 0), .index = INDEX_RES, NEEDS(selectors)),

	INDEX(ctxid_idx, INDEX_CTXID, contexts, 0),
	FIELD(ctxid_pid, TRCCIDCVR(0), U64_MAX, .index = INDEX_CTXID, NEEDS(contexts)),
	ETM4_FILE(ctxid_masks, 0644, show_masks, store_masks, TRCCIDCCTLR(0), NEEDS(contexts)),

	INDEX(vmid_idx, INDEX_VMID, vmids, 0),
	FIELD(vmid_val, TRCVMIDCVR(0), U64_MAX, .index = INDEX_VMID, NEEDS(vmids)),
	ETM4_FILE(vmid_masks, 0644, show_masks, store_masks, TRCVMIDCCTLR(0), NEEDS(vmids)),
	NULL
};

static struct attribute *mgmt_attrs[] = {
	CS_REG_ATTR(trcconfig, TRCCONFIGR),
	CS_REG_ATTR(trctraceid, TRCTRACEIDR),
	CS_REG_ATTR(trcoslsr, TRCOSLSR),
	CS_REG_ATTR(trcpdcr, TRCPDCR),
	CS_REG_ATTR(trcpdsr, TRCPDSR),
	CS_REG_ATTR(trclsr, CS_LSR),
	CS_REG_ATTR(trcauthstatus, CS_AUTHSTATUS),
	CS_REG_ATTR(trcdevarch, CS_DEVARCH),
	CS_REG_ATTR(trcdevid, CS_DEVID),
	CS_REG_ATTR(trcdevtype, CS_DEVTYPE),
	CS_REG_ATTR(trcpidr0, CS_PIDR(0)),
	CS_REG_ATTR(trcpidr1, CS_PIDR(1)),
	CS_REG_ATTR(trcpidr2, CS_PIDR(2)),
	CS_REG_ATTR(trcpidr3, CS_PIDR(3)),
	NULL
};

/* The rest have no system register. */
static umode_t mgmt_visible(struct kobject *kobj, struct attribute *attr, int index)
{
	switch (container_of(attr, struct cs_reg_attr, attr.attr)->low) {
	case TRCCONFIGR:
	case TRCTRACEIDR:
	case TRCOSLSR:
	case CS_AUTHSTATUS:
	case CS_DEVARCH:
	case CS_DEVID:
		return attr->mode;
	default:
		return to_cs_device(kobj_to_dev(kobj))->base ? attr->mode : 0;
	}
}

#define ID(n) CS_REG_ATTR(trcidr##n, TRCIDR(n))

static struct attribute *id_attrs[] = {
	ID(0), ID(1), ID(2), ID(3), ID(4), ID(5), ID(8), ID(9), ID(10), ID(11), ID(12), ID(13), NULL
};

static const struct attribute_group settings_group = { .attrs = settings_attrs };
static const struct attribute_group mgmt_group = {
	.name = "mgmt",
	.attrs = mgmt_attrs,
	.is_visible = mgmt_visible,
};
static const struct attribute_group id_group = { .name = "trcidr", .attrs = id_attrs };

const struct attribute_group *etm4_groups[] = {
	&settings_group, &etm4_addr_group, &etm4_events_group, &mgmt_group, &id_group, NULL
};
