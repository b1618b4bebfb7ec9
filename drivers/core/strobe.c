// SPDX-License-Identifier: GPL-2.0-only
/* The settings of strobed tracing, which configfs shows under mainline's names. */
#include <linux/configfs.h>

#include "core.h"

#define PRESET_WINDOW 5000

static const u16 preset_periods[] = { 2, 4, 8, 16, 64, 128, 512, 1024, 4096 };

/* Preset 0. */
static struct cs_strobe custom = { .window = PRESET_WINDOW, .period = 10000 };
/* For sysfs sessions. */
static bool manual_enabled;
static u16 manual_preset;

int cs_strobe_get(unsigned int preset, struct cs_strobe *strobe)
{
	if (preset > ARRAY_SIZE(preset_periods))
		return cs_fail(NULL, -EINVAL, "%s has no preset %u; pick from 0 to %zu",
			       CS_STROBE_NAME, preset, ARRAY_SIZE(preset_periods));
	*strobe = preset ? (struct cs_strobe){ PRESET_WINDOW, preset_periods[preset - 1] } : custom;
	return 0;
}

struct cs_strobe cs_strobe_manual(void)
{
	struct cs_strobe strobe = {};

	if (manual_enabled)
		cs_strobe_get(manual_preset, &strobe);
	return strobe;
}

#if IS_REACHABLE(CONFIG_CONFIGFS_FS)

static struct configfs_subsystem subsystem;
static struct config_group configurations, autofdo, presets[ARRAY_SIZE(preset_periods)];
static struct config_group features, strobing, params, window, period;

static ssize_t store_number(const char *page, size_t size, u16 *number, u16 low, u16 high)
{
	u16 value;

	if (kstrtou16(page, 0, &value) || value < low || value > high)
		return cs_fail(NULL, -EINVAL, "%s: that is out of range; write %u to %u",
			       CS_STROBE_NAME, low, high);
	WRITE_ONCE(*number, value);
	return size;
}

static ssize_t cs_description_show(struct config_item *item, char *page)
{
	return sprintf(page, "Traces for 'window' cycles in every 'period' windows.\n");
}
CONFIGFS_ATTR_RO(cs_, description);

static ssize_t cs_feature_refs_show(struct config_item *item, char *page)
{
	return sprintf(page, "%s\n", config_item_name(&strobing.cg_item));
}
CONFIGFS_ATTR_RO(cs_, feature_refs);

static ssize_t cs_enable_show(struct config_item *item, char *page)
{
	return sprintf(page, "%d\n", manual_enabled);
}

static ssize_t cs_enable_store(struct config_item *item, const char *page, size_t size)
{
	return kstrtobool(page, &manual_enabled) ?: size;
}
CONFIGFS_ATTR(cs_, enable);

static ssize_t cs_preset_show(struct config_item *item, char *page)
{
	return sprintf(page, "%u\n", manual_preset);
}

static ssize_t cs_preset_store(struct config_item *item, const char *page, size_t size)
{
	return store_number(page, size, &manual_preset, 0, ARRAY_SIZE(preset_periods));
}
CONFIGFS_ATTR(cs_, preset);

static ssize_t cs_values_show(struct config_item *item, char *page)
{
	return sprintf(page, "strobing.window = %#x strobing.period = %#x\n", PRESET_WINDOW,
		       preset_periods[to_config_group(item) - presets]);
}
CONFIGFS_ATTR_RO(cs_, values);

static ssize_t cs_matches_show(struct config_item *item, char *page)
{
	return sprintf(page, "SRC_ETMV4\n");
}
CONFIGFS_ATTR_RO(cs_, matches);

static ssize_t cs_nr_params_show(struct config_item *item, char *page)
{
	return sprintf(page, "2\n");
}
CONFIGFS_ATTR_RO(cs_, nr_params);

static u16 *parameter(const struct config_item *item)
{
	return item == &window.cg_item ? &custom.window : &custom.period;
}

static ssize_t cs_value_show(struct config_item *item, char *page)
{
	return sprintf(page, "%#x\n", *parameter(item));
}

static ssize_t cs_value_store(struct config_item *item, const char *page, size_t size)
{
	return store_number(page, size, parameter(item), 1, U16_MAX);
}
CONFIGFS_ATTR(cs_, value);

#define ITEM_TYPE(name, ...)							\
	static const struct config_item_type name = {				\
		.ct_owner = THIS_MODULE,					\
		.ct_attrs = (struct configfs_attribute *[]){ __VA_ARGS__ },	\
	}

ITEM_TYPE(plain_type, NULL);
ITEM_TYPE(autofdo_type, &cs_attr_description, &cs_attr_feature_refs, &cs_attr_enable,
	  &cs_attr_preset, NULL);
ITEM_TYPE(preset_type, &cs_attr_values, NULL);
ITEM_TYPE(strobing_type, &cs_attr_description, &cs_attr_matches, &cs_attr_nr_params, NULL);
ITEM_TYPE(parameter_type, &cs_attr_value, NULL);

static void add_group(struct config_group *parent, struct config_group *group, const char *name,
		      const struct config_item_type *type)
{
	config_group_init_type_name(group, name, type);
	configfs_add_default_group(group, parent);
}

int cs_strobe_init(void)
{
	char name[16];
	unsigned int i;

	config_group_init_type_name(&subsystem.su_group, "cs-syscfg", &plain_type);
	mutex_init(&subsystem.su_mutex);
	add_group(&subsystem.su_group, &configurations, "configurations", &plain_type);
	add_group(&configurations, &autofdo, CS_STROBE_NAME, &autofdo_type);
	for (i = 0; i < ARRAY_SIZE(presets); i++) {
		snprintf(name, sizeof(name), "preset%u", i + 1);
		add_group(&autofdo, &presets[i], name, &preset_type);
	}
	add_group(&subsystem.su_group, &features, "features", &plain_type);
	add_group(&features, &strobing, "strobing", &strobing_type);
	add_group(&strobing, &params, "params", &plain_type);
	add_group(&params, &window, "window", &parameter_type);
	add_group(&params, &period, "period", &parameter_type);
	return configfs_register_subsystem(&subsystem);
}

void cs_strobe_exit(void)
{
	configfs_unregister_subsystem(&subsystem);
}

#else

int cs_strobe_init(void)
{
	return 0;
}

void cs_strobe_exit(void)
{
}

#endif
