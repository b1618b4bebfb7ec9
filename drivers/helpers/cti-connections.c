// SPDX-License-Identifier: GPL-2.0-only
/* What the device tree says a CTI is wired to, and the triggersN directories that show it. */
#include <dt-bindings/arm/coresight-cti-dt.h>
#include <linux/of.h>

#include "cti.h"

static const char * const type_names[] = {
	[GEN_IO] = "genio", "intreq", "intack", "haltreq", "restartreq",
	[PE_EDBGREQ] = "pe_edbgreq", "pe_dbgrestart", "pe_ctiirq", "pe_pmuirq", "pe_dbgtrigger",
	[ETM_EXTOUT] = "etm_extout", "etm_extin",
	[SNK_FULL] = "snk_full", "snk_acqcomp", "snk_flushcomp", "snk_flushin", "snk_trigin",
	[STM_ASYNCOUT] = "stm_asyncout", "stm_tout_spte", "stm_tout_sw", "stm_tout_hete",
	[STM_HWEVENT] = "stm_hwevent", "ela_tstart", "ela_tstop", "ela_dbgreq",
};

/* The wires that the Armv8 architecture prescribes. */
static const struct cti_signals core_signals[CTI_DIRECTIONS] = {
	{ GENMASK(1, 0), 2, { PE_DBGTRIGGER, PE_PMUIRQ } },
	{ GENMASK(2, 0), 3, { PE_EDBGREQ, PE_DBGRESTART, PE_CTIIRQ } },
};

static const struct cti_signals etm_signals[CTI_DIRECTIONS] = {
	{ GENMASK(7, 4), 4, { [0 ... 3] = ETM_EXTOUT } },
	{ GENMASK(7, 4), 4, { [0 ... 3] = ETM_EXTIN } },
};

#define HALTS_THE_CORE BIT(0)

static void *subject(struct device_attribute *attr)
{
	return container_of(attr, struct dev_ext_attribute, attr)->var;
}

static ssize_t name_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	const struct cti_connection *connection = subject(attr);
	struct cs_device *peer;
	ssize_t length;

	mutex_lock(&cs_mutex);
	peer = cs_find_device(connection->node);
	length = sysfs_emit(buf, "%s\n", peer ? dev_name(&peer->dev) : connection->name);
	mutex_unlock(&cs_mutex);
	return length;
}

static ssize_t signals_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	const struct cti_signals *signals = subject(attr);

	return sysfs_emit(buf, "%*pbl\n", CTI_MAX_TRIGGERS, &signals->mask);
}

static ssize_t types_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	const struct cti_signals *signals = subject(attr);
	int length = 0;
	unsigned int i;

	for (i = 0; i < signals->count; i++) {
		u32 type = signals->types[i] < ARRAY_SIZE(type_names) ? signals->types[i] : GEN_IO;

		length += sysfs_emit_at(buf, length, "%s ", type_names[type]);
	}
	return length + sysfs_emit_at(buf, length, "\n");
}

static void add_file(struct cti_connection *connection, const char *name, typeof(name_show) show,
		     void *shown)
{
	unsigned int n = 0;

	while (connection->attrs[n])
		n++;
	connection->files[n].attr.attr = (struct attribute){ .name = name, .mode = 0444 };
	connection->files[n].attr.show = show;
	connection->files[n].var = shown;
	connection->attrs[n] = &connection->files[n].attr.attr;
	sysfs_attr_init(connection->attrs[n]);
}

static void put_node(void *node)
{
	of_node_put(node);
}

/* @where may name the core or the trace device at the other end. */
static int name_peer(struct cti *cti, struct cti_connection *connection, struct device_node *where,
		     bool may_be_core)
{
	struct device_node *node = may_be_core ? of_parse_phandle(where, "cpu", 0) : NULL;

	if (node) {
		cti->cs.cpu = of_cpu_node_to_id(node);
		of_node_put(node);
		snprintf(connection->name, sizeof(connection->name), "cpu%d", cti->cs.cpu);
		/* The trace unit's driver says that Linux does not run this core. */
		return min(cti->cs.cpu, 0);
	}
	node = of_parse_phandle(where, "arm,cs-dev-assoc", 0);
	if (!node)
		return 0;
	connection->node = of_fwnode_handle(node);
	strscpy(connection->name, of_node_full_name(node), sizeof(connection->name));
	return devm_add_action_or_reset(cti->cs.dev.parent, put_node, node);
}

static int add_connection(struct cti *cti, const struct cti_signals signals[CTI_DIRECTIONS],
			  const char *name, struct device_node *where)
{
	static const char * const files[][2] = {
		{ "in_signals", "in_types" }, { "out_signals", "out_types" },
	};
	struct cti_connection *connection;
	unsigned int n = cti->nr_connections, i;

	if (n == CTI_MAX_CONNECTIONS)
		return cs_fail(&cti->cs, -E2BIG, "it has over %u trig-conns nodes; merge some", n);
	connection = devm_kzalloc(cti->cs.dev.parent, sizeof(*connection), GFP_KERNEL);
	if (!connection)
		return -ENOMEM;
	strscpy(connection->name, name, sizeof(connection->name));
	add_file(connection, "name", name_show, connection);
	for (i = 0; i < CTI_DIRECTIONS; i++) {
		connection->signals[i] = signals[i];
		cti->wired[i] |= signals[i].mask;
		if (!signals[i].count)
			continue;
		add_file(connection, files[i][0], signals_show, &connection->signals[i]);
		add_file(connection, files[i][1], types_show, &connection->signals[i]);
	}
	snprintf(connection->directory, sizeof(connection->directory), "triggers%u", n);
	connection->group.name = connection->directory;
	connection->group.attrs = connection->attrs;
	cti->groups[CTI_FIXED_GROUPS + n] = &connection->group;
	cti->connections[cti->nr_connections++] = connection;
	return name_peer(cti, connection, where, signals != etm_signals);
}

/* Adds the triggers that a property lists to @mask, and returns how many there are. */
static int read_triggers(struct cti *cti, struct device_node *node, const char *property,
			 unsigned long *mask)
{
	u32 trigger;
	int count;

	for (count = 0; !of_property_read_u32_index(node, property, count, &trigger); count++) {
		if (trigger >= cti->nr_triggers || count == cti->nr_triggers)
			return cs_fail(NULL, -EINVAL,
				       "%pOF: %s is out of range; the CTI has triggers 0 to %u",
				       node, property, cti->nr_triggers - 1);
		*mask |= BIT(trigger);
	}
	return count;
}

static int read_connection(struct cti *cti, struct device_node *node)
{
	static const char * const properties[][2] = {
		{ "arm,trig-in-sigs", "arm,trig-in-types" },
		{ "arm,trig-out-sigs", "arm,trig-out-types" },
	};
	struct cti_signals signals[CTI_DIRECTIONS] = {};
	const char *name = "unknown";
	int ret, i;

	for (i = 0; i < CTI_DIRECTIONS; i++) {
		ret = read_triggers(cti, node, properties[i][0], &signals[i].mask);
		if (ret < 0)
			return ret;
		signals[i].count = ret;
		of_property_read_variable_u32_array(node, properties[i][1], signals[i].types, 0,
						    CTI_MAX_TRIGGERS);
	}
	ret = read_triggers(cti, node, "arm,trig-filters", &cti->dangerous);
	if (ret < 0)
		return ret;
	of_property_read_string(node, "arm,trig-conn-name", &name);
	return add_connection(cti, signals, name, node);
}

static int add_architected(struct cti *cti, struct device_node *own)
{
	int ret;

	if (!of_get_property(own, "cpu", NULL))
		return cs_described_cpu(&cti->cs);
	cti->dangerous = HALTS_THE_CORE;
	ret = add_connection(cti, core_signals, "", own);
	if (ret || !of_get_property(own, "arm,cs-dev-assoc", NULL))
		return ret;
	return add_connection(cti, etm_signals, "", own);
}

int cti_read_connections(struct cti *cti)
{
	struct device_node *own = dev_of_node(cti->cs.dev.parent), *node;
	struct cti_signals all[CTI_DIRECTIONS] = {
		[CTI_IN ... CTI_OUT] = { GENMASK(cti->nr_triggers - 1, 0), cti->nr_triggers },
	};

	of_property_read_u32(own, "arm,cti-ctm-id", &cti->matrix);
	if (of_device_is_compatible(own, "arm,coresight-cti-v8-arch"))
		return add_architected(cti, own);

	for_each_child_of_node(own, node) {
		int ret = of_node_name_eq(node, "trig-conns") ? read_connection(cti, node) : 0;

		if (ret) {
			of_node_put(node);
			return ret;
		}
	}
	return cti->nr_connections ? 0 : add_connection(cti, all, "default", NULL);
}
