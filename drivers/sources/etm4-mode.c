// SPDX-License-Identifier: GPL-2.0-only
/* The settings of a sysfs session as a whole: their defaults, the mode file, and checking them. */
#include "etm4.h"

#define MODE_STARTED		BIT(27)
#define MODE_NO_KERNEL		BIT(30)
#define MODE_NO_USER		BIT(31)

#define EVENTCTL1R_ATB		BIT(11)
#define EVENTCTL1R_LPOVERRIDE	BIT(12)
#define STALLCTLR_INSTPRIORITY	BIT(10)
#define VICTLR_RESETS		BIT(10)
#define VICTLR_ERRORS		BIT(11)

void etm4_reset_settings(struct etm4 *etm)
{
	memset(&etm->settings, 0, sizeof(etm->settings));
	etm4_default_image(etm, &etm->settings.image);
	etm->settings.mode = etm->caps.comparators ? MODE_STARTED : 0;
	etm->settings.index[INDEX_RES] = FIRST_SELECTOR;
}

int etm4_set_mode(struct etm4 *etm, u64 mode)
{
	const struct etm4_caps *caps = &etm->caps;
	const struct {
		u32 mode;
		bool present;
		u16 offset;
		u32 bits;
	} flags[] = {
		{ BIT(1), caps->loads_and_stores, TRCCONFIGR, CONFIGR_LOADS },
		{ BIT(2), caps->loads_and_stores, TRCCONFIGR, CONFIGR_STORES },
		{ BIT(3), caps->loads_and_stores, TRCCONFIGR, CONFIGR_LOADS | CONFIGR_STORES },
		{ BIT(4), caps->branch_broadcast, TRCCONFIGR, CONFIGR_BB },
		{ BIT(5), caps->cycle_counts, TRCCONFIGR, CONFIGR_CCI },
		{ BIT(6), caps->context_bytes, TRCCONFIGR, CONFIGR_CID },
		{ BIT(7), caps->vmid_bytes, TRCCONFIGR, CONFIGR_VMID },
		{ BIT(8), caps->conditionals, TRCCONFIGR, BIT(8) },
		{ BIT(9), caps->conditionals, TRCCONFIGR, BIT(9) },
		{ BIT(10), caps->conditionals, TRCCONFIGR, BIT(10) },
		{ BIT(11), caps->timestamps, TRCCONFIGR, CONFIGR_TS },
		{ BIT(12), caps->return_stack, TRCCONFIGR, CONFIGR_RS },
		{ BIT(13), caps->q_elements & 1, TRCCONFIGR, BIT(13) },
		{ BIT(14), caps->q_elements & 2, TRCCONFIGR, CONFIGR_QE },
		{ BIT(19), caps->bus_triggers, TRCEVENTCTL1R, EVENTCTL1R_ATB },
		{ BIT(20), caps->low_power_override, TRCEVENTCTL1R, EVENTCTL1R_LPOVERRIDE },
		{ BIT(21), caps->can_stall, TRCSTALLCTLR, STALLCTLR_ISTALL | STALLCTLR_LEVEL },
		{ BIT(23), caps->stall_control, TRCSTALLCTLR, STALLCTLR_INSTPRIORITY },
		{ BIT(24), caps->no_overflow, TRCSTALLCTLR, STALLCTLR_NOOVERFLOW },
		{ BIT(25), true, TRCVICTLR, VICTLR_RESETS },
		{ BIT(26), caps->system_errors, TRCVICTLR, VICTLR_ERRORS },
		{ MODE_STARTED, caps->comparators, TRCVICTLR, VICTLR_STARTED },
	};
	u64 possible = MODE_EXCLUDE_RANGES | MODE_NO_KERNEL | MODE_NO_USER;
	struct etm4_settings *settings = &etm->settings;
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(flags); i++)
		if (flags[i].present)
			possible |= flags[i].mode;
	if (mode & ~possible)
		return cs_fail(&etm->cs, -EINVAL, "it lacks mode bits %#llx; use only those in %#llx",
			       mode & ~possible, possible);

	for (i = 0; i < ARRAY_SIZE(flags); i++)
		REG(&settings->image, flags[i].offset) &= ~flags[i].bits;
	for (i = 0; i < ARRAY_SIZE(flags); i++)
		if (mode & flags[i].mode)
			REG(&settings->image, flags[i].offset) |= flags[i].bits;

	/* Otherwise the levels stay as the *_exlevel_vinst files have them. */
	if ((mode | settings->mode) & (MODE_NO_KERNEL | MODE_NO_USER)) {
		struct cs_request request = {
			.user = !(mode & MODE_NO_USER),
			.kernel = !(mode & MODE_NO_KERNEL),
		};

		etm4_set_levels(etm, &settings->image, &request);
	}
	settings->mode = mode;
	return 0;
}

static bool event_exists(const struct etm4 *etm, u8 event)
{
	if (event & EVENT_PAIR)
		return event > EVENT_PAIR && event - EVENT_PAIR < etm->caps.pairs;
	return event < max_t(u16, etm->caps.selectors, FIRST_SELECTOR);
}

static bool resources_exist(const struct etm4 *etm, u32 selector)
{
	const struct etm4_caps *caps = &etm->caps;
	const u16 present[] = {
		[GROUP_INPUTS] = BIT(caps->input_selectors) - 1,
		[GROUP_PE_COMPARATORS] = BIT(caps->pe_comparators) - 1,
		[GROUP_COUNTERS_AND_STATES] = (BIT(caps->counters) - 1) | (BIT(caps->states) - 1) << 4,
		[GROUP_SINGLE_SHOT] = BIT(caps->single_shots) - 1,
		[GROUP_ADDRESSES] = BIT(caps->comparators) - 1,
		[GROUP_RANGES] = BIT(caps->ranges) - 1,
		[GROUP_CONTEXTS] = BIT(caps->contexts) - 1,
		[GROUP_VMIDS] = BIT(caps->vmids) - 1,
	};
	unsigned int group = FIELD_GET(RSCTLR_GROUP, selector);

	return group <= GROUP_VMIDS && !(FIELD_GET(RSCTLR_SELECT, selector) & ~present[group]);
}

/* Selecting what a unit lacks is unpredictable. */
int etm4_check_image(const struct etm4 *etm, const struct etm4_image *image)
{
	const struct {
		const char *file;
		u16 offset, registers, events;
	} rows[] = {
		{ "event", TRCEVENTCTL0R, 1, 4 },
		{ "event_ts", TRCTSCTLR, 1, 1 },
		{ "event_vinst", TRCVICTLR, 1, 1 },
		{ "seq_event", TRCSEQEVR(0), etm->caps.transitions, 2 },
		{ "seq_reset_event", TRCSEQRSTEVR, 1, 1 },
		{ "cntr_ctrl", TRCCNTCTLR(0), etm->caps.counters, 2 },
	};
	unsigned int i, n;

	for (i = 0; i < ARRAY_SIZE(rows); i++) {
		for (n = 0; n < rows[i].registers * rows[i].events; n++) {
			u32 value = REG(image, rows[i].offset + 4 * (n / rows[i].events));
			u8 event = value >> (8 * (n % rows[i].events));

			if (!event_exists(etm, event))
				return cs_fail(&etm->cs, -EINVAL,
					       "%s names event %#x, but there are %u selector pairs; change it, or write 1 to reset",
					       rows[i].file, event, etm->caps.pairs);
		}
	}
	for (n = FIRST_SELECTOR; n < etm->caps.selectors; n++)
		if (!resources_exist(etm, REG(image, TRCRSCTLR(n))))
			return cs_fail(&etm->cs, -EINVAL,
				       "res_ctrl %#x selects a resource that it lacks; change it, or write 1 to reset",
				       n);
	return 0;
}
