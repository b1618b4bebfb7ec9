// SPDX-License-Identifier: GPL-2.0-only
/* The sysfs files of the address comparator that addr_idx picks. */
#include "etm4.h"

#define ACATR_TYPE		GENMASK(1, 0)
#define ACATR_CONTEXT_TYPE	GENMASK(3, 2)
#define ACATR_CONTEXT		GENMASK(6, 4)

static const char * const use_names[] = { "unused", "single", "range", "start", "stop" };
static const char * const context_names[] = { "none", "ctxid", "vmid", "all" };

static unsigned int chosen(const struct etm4 *etm)
{
	return etm->settings.index[INDEX_ADDR];
}

static u64 address(const struct etm4 *etm, unsigned int index)
{
	return etm4_get(&etm->settings.image, TRCACVR(index));
}

/* A comparator keeps its first use until the unit is reset. A range needs an even one. */
static bool fits(const struct etm4 *etm, enum etm4_use use)
{
	const u8 *now = &etm->settings.use[chosen(etm)];

	if (use == USE_RANGE && (chosen(etm) % 2 || now[0] != now[1]))
		return false;
	return *now == USE_NONE || *now == use;
}

static int refuse_use(struct etm4 *etm, enum etm4_use use)
{
	return cs_fail(&etm->cs, -EPERM,
		       "comparator %u cannot become a %s; pick %s addr_idx, or write 1 to reset",
		       chosen(etm), use_names[use], use == USE_RANGE ? "a free, even" : "a free");
}

static ssize_t show_point(struct etm4 *etm, const struct etm4_file *file, char *buf)
{
	return fits(etm, file->arg) ? etm4_show_field(etm, file, buf) : -EPERM;
}

static int store_point(struct etm4 *etm, const struct etm4_file *file, const char *buf)
{
	u32 *points = &REG(&etm->settings.image, TRCVISSCTLR);
	int ret;

	if (!fits(etm, file->arg))
		return refuse_use(etm, file->arg);
	ret = etm4_store_field(etm, file, buf);
	if (ret)
		return ret;
	etm->settings.use[chosen(etm)] = file->arg;
	if (file->arg == USE_START)
		*points |= VISSCTLR_START(chosen(etm));
	if (file->arg == USE_STOP)
		*points |= VISSCTLR_STOP(chosen(etm));
	return 0;
}

static ssize_t show_range(struct etm4 *etm, const struct etm4_file *file, char *buf)
{
	if (!fits(etm, USE_RANGE))
		return -EPERM;
	return sysfs_emit(buf, "%#llx %#llx\n", address(etm, chosen(etm)),
			  address(etm, chosen(etm) + 1));
}

static int store_range(struct etm4 *etm, const struct etm4_file *file, const char *buf)
{
	struct etm4_settings *settings = &etm->settings;
	unsigned int exclude = settings->mode & MODE_EXCLUDE_RANGES;
	unsigned int index = chosen(etm), pair = index / 2;
	u32 *ranges = &REG(&settings->image, TRCVIIECTLR);
	u64 first, last;

	if (sscanf(buf, "%llx %llx %x", &first, &last, &exclude) < 2 || first > last)
		return cs_fail(&etm->cs, -EINVAL,
			       "that is no range; write its first and last address, then 1 to exclude it");
	if (!fits(etm, USE_RANGE))
		return refuse_use(etm, USE_RANGE);
	etm4_set(&settings->image, TRCACVR(index), first);
	etm4_set(&settings->image, TRCACVR(index + 1), last);
	settings->use[index] = USE_RANGE;
	settings->use[index + 1] = USE_RANGE;
	*ranges &= ~(VIIECTLR_INCLUDE(pair) | VIIECTLR_EXCLUDE(pair));
	*ranges |= exclude ? VIIECTLR_EXCLUDE(pair) : VIIECTLR_INCLUDE(pair);
	return 0;
}

static ssize_t show_type(struct etm4 *etm, const struct etm4_file *file, char *buf)
{
	return sysfs_emit(buf, "instr\n");
}

static int store_type(struct etm4 *etm, const struct etm4_file *file, const char *buf)
{
	if (sysfs_streq(buf, "instr"))
		return 0;
	return cs_fail(&etm->cs, -EINVAL, "it compares no data addresses; write instr");
}

static ssize_t show_context_type(struct etm4 *etm, const struct etm4_file *file, char *buf)
{
	return sysfs_emit(buf, "%s\n", context_names[etm4_get_field(etm, file)]);
}

static int store_context_type(struct etm4 *etm, const struct etm4_file *file, const char *buf)
{
	int type = sysfs_match_string(context_names, buf);

	if (type < 0 || (type & 1 && !etm->caps.contexts) || (type & 2 && !etm->caps.vmids))
		return cs_fail(&etm->cs, -EINVAL,
			       "it cannot compare that; write none, or ctxid, vmid or all if it has such comparators");
	return etm4_set_field(etm, file, type);
}

static int store_context(struct etm4 *etm, const struct etm4_file *file, const char *buf)
{
	unsigned int count = max(etm->caps.contexts, etm->caps.vmids);
	u64 value;

	if (etm4_parse_hex(etm, buf, &value))
		return -EINVAL;
	if (value >= count)
		return cs_fail(&etm->cs, -EINVAL, "it has %u context comparators; pick one of those",
			       count);
	return etm4_set_field(etm, file, value);
}

/* Alone among these files, this one reads decimal unless it sees 0x. */
static int store_levels(struct etm4 *etm, const struct etm4_file *file, const char *buf)
{
	u8 value;

	if (kstrtou8(buf, 0, &value) || value > FIELD_MAX(ACATR_LEVELS))
		return cs_fail(&etm->cs, -EINVAL, "that is no set of levels; write 0 to 0x7f");
	return etm4_set_field(etm, file,
			      value & (etm->caps.non_secure_levels << 4 | etm->caps.secure_levels));
}

static ssize_t show_view(struct etm4 *etm, const struct etm4_file *file, char *buf)
{
	const struct etm4_settings *settings = &etm->settings;
	unsigned int index = chosen(etm), use = settings->use[index];
	u64 control = etm4_get(&settings->image, TRCACATR(index));

	if (use == USE_NONE)
		return sysfs_emit(buf, "addr_cmp[%u] unused\n", index);
	if (use != USE_RANGE)
		return sysfs_emit(buf, "addr_cmp[%u] %s %#llx ctrl(%#llx)\n", index, use_names[use],
				  address(etm, index), control);
	index &= ~1;
	return sysfs_emit(buf, "addr_cmp[%u] range %#llx %#llx %s ctrl(%#llx)\n", index,
			  address(etm, index), address(etm, index + 1),
			  REG(&settings->image, TRCVIIECTLR) & VIIECTLR_EXCLUDE(index / 2) ?
			  "exclude" : "include", control);
}

#define ADDR(name, show, store, ...) \
	ETM4_FILE(name, 0644, show, store, .index = INDEX_ADDR, NEEDS(comparators), __VA_ARGS__)
#define POINT(name, use) \
	ADDR(name, show_point, store_point, .offset = TRCACVR(0), .mask = U64_MAX, .arg = use)
#define CONTROL(name, show, store, bits) ADDR(name, show, store, .offset = TRCACATR(0), .mask = bits)

static struct attribute *addr_attrs[] = {
	POINT(addr_single, USE_SINGLE),
	POINT(addr_start, USE_START),
	POINT(addr_stop, USE_STOP),
	ADDR(addr_range, show_range, store_range),
	CONTROL(addr_instdatatype, show_type, store_type, ACATR_TYPE),
	CONTROL(addr_ctxtype, show_context_type, store_context_type, ACATR_CONTEXT_TYPE),
	CONTROL(addr_context, NULL, store_context, ACATR_CONTEXT),
	CONTROL(addr_exlevel_s_ns, NULL, store_levels, ACATR_LEVELS),
	ETM4_FILE(addr_cmp_view, 0444, show_view),
	NULL
};

const struct attribute_group etm4_addr_group = { .attrs = addr_attrs };
