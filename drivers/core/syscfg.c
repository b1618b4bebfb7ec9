// SPDX-License-Identifier: GPL-2.0-only
/* Strobed tracing and the trigger on a panic, which configfs shows under mainline's names. */
#include <linux/configfs.h>

#include "core.h"

#define PRESET_WINDOW 5000

static const u16 preset_periods[] = { 2, 4, 8, 16, 64, 128, 512, 1024, 4096 };

/* Preset 0. */
static struct cs_strobe custom = { .window = PRESET_WINDOW, .period = 10000 };
/* For sysfs sessions. */
static bool manual_enabled;
static u16 manual_preset;
static bool trigger_enabled;
static unsigned long trigger_address = (unsigned long)panic;

int cs_strobe_get(unsigned int preset, struct cs_strobe *strobe)
{
	if (preset > ARRAY_SIZE(preset_periods))
		return cs_fail(NULL, -EINVAL, "%s has no preset %u; pick from 0 to %zu",
			       CS_STROBE_NAME, preset, ARRAY_SIZE(preset_periods));
	*strobe = preset ? (struct cs_strobe){ PRESET_WINDOW, preset_periods[preset - 1] } : custom;
	return 0;
}

struct cs_request cs_syscfg_request(void)
{
	struct cs_request request = { .trigger_address = trigger_enabled ? trigger_address : 0 };

	if (manual_enabled)
		cs_strobe_get(manual_preset, &request.strobe);
	return request;
}

#if IS_REACHABLE(CONFIG_CONFIGFS_FS)

static struct configfs_subsystem subsystem;
static struct config_group configurations, autofdo, presets[ARRAY_SIZE(preset_periods)];
static struct config_group features, strobing, params, window, period;
static struct config_group panicstop, gen_etrig, trigger_params, address;

static bool is_trigger(const struct config_item *item)
{
	return item == &panicstop.cg_item || item == &gen_etrig.cg_item;
}

static bool *enabled(const struct config_item *item)
{
	return is_trigger(item) ? &trigger_enabled : &manual_enabled;
}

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
	if (is_trigger(item))
		return sprintf(page, "Raises external output 0 at 'address', by default in panic().\n");
	return sprintf(page, "Traces for 'window' cycles in every 'period' windows.\n");
}
CONFIGFS_ATTR_RO(cs_, description);

static ssize_t cs_feature_refs_show(struct config_item *item, char *page)
{
	return sprintf(page, "%s\n",
		       config_item_name(is_trigger(item) ? &gen_etrig.cg_item : &strobing.cg_item));
}
CONFIGFS_ATTR_RO(cs_, feature_refs);

static ssize_t cs_enable_show(struct config_item *item, char *page)
{
	return sprintf(page, "%d\n", *enabled(item));
}

static ssize_t cs_enable_store(struct config_item *item, const char *page, size_t size)
{
	return kstrtobool(page, enabled(item)) ?: size;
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
	return sprintf(page, "%d\n", is_trigger(item) ? 1 : 2);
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

static ssize_t address_value_show(struct config_item *item, char *page)
{
	return sprintf(page, "%#lx\n", trigger_address);
}

static ssize_t address_value_store(struct config_item *item, const char *page, size_t size)
{
	unsigned long value;

	if (kstrtoul(page, 0, &value) || !value)
		return cs_fail(NULL, -EINVAL, "gen_etrig: that is no address; write one with 0x");
	WRITE_ONCE(trigger_address, value);
	return size;
}

/* It shows where the kernel lies. */
static struct configfs_attribute address_attr = {
	.ca_name = "value",
	.ca_mode = 0600,
	.ca_owner = THIS_MODULE,
	.show = address_value_show,
	.store = address_value_store,
};

#define ITEM_TYPE(name, ...)							\
	static const struct config_item_type name = {				\
		.ct_owner = THIS_MODULE,					\
		.ct_attrs = (struct configfs_attribute *[]){ __VA_ARGS__ },	\
	}

ITEM_TYPE(plain_type, NULL);
ITEM_TYPE(autofdo_type, &cs_attr_description, &cs_attr_feature_refs, &cs_attr_enable,
	  &cs_attr_preset, NULL);
ITEM_TYPE(preset_type, &cs_attr_values, NULL);
ITEM_TYPE(panicstop_type, &cs_attr_description, &cs_attr_feature_refs, &cs_attr_enable, NULL);
ITEM_TYPE(address_type, &address_attr, NULL);
ITEM_TYPE(feature_type, &cs_attr_description, &cs_attr_matches, &cs_attr_nr_params, NULL);
ITEM_TYPE(parameter_type, &cs_attr_value, NULL);

static void add_group(struct config_group *parent, struct config_group *group, const char *name,
		      const struct config_item_type *type)
{
	config_group_init_type_name(group, name, type);
	configfs_add_default_group(group, parent);
}

int cs_syscfg_init(void)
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
	add_group(&features, &strobing, "strobing", &feature_type);
	add_group(&strobing, &params, "params", &plain_type);
	add_group(&params, &window, "window", &parameter_type);
	add_group(&params, &period, "period", &parameter_type);

	add_group(&configurations, &panicstop, "panicstop", &panicstop_type);
	add_group(&features, &gen_etrig, "gen_etrig", &feature_type);
	add_group(&gen_etrig, &trigger_params, "params", &plain_type);
	add_group(&trigger_params, &address, "address", &address_type);
	return configfs_register_subsystem(&subsystem);
}

void cs_syscfg_exit(void)
{
	configfs_unregister_subsystem(&subsystem);
}

#else

int cs_syscfg_init(void)
{
	return 0;
}

void cs_syscfg_exit(void)
{
}

#endif
