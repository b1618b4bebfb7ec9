// SPDX-License-Identifier: GPL-2.0-only
/* Keeping a trace unit's state through its CPU's sleep, and getting work onto that CPU. */
#include <linux/cpu.h>
#include <linux/cpu_pm.h>
#include <linux/slab.h>
#include <cstrace/cpu-unit.h>
#include <cstrace/regs.h>

static DEFINE_PER_CPU(struct cs_unit *, followers);

/* The callbacks are registered while any unit follows a CPU. */
static DEFINE_MUTEX(callbacks_mutex);
static unsigned int nr_followers;
static enum cpuhp_state hotplug_state;

struct call {
	int (*fn)(struct cs_device *cs, void *arg);
	struct cs_device *cs;
	void *arg;
	int ret;
};

static void make_call(void *arg)
{
	struct call *call = arg;

	call->ret = call->fn(call->cs, call->arg);
}

/*
 * A CPU that is offline touches nothing, so then @fn runs here and finds the unit
 * asleep. cs_mutex keeps the hotplug callbacks from waking it meanwhile. It also
 * runs here for the unit of a core that is not Linux's.
 */
int cs_on_its_cpu(struct cs_device *cs, int (*fn)(struct cs_device *cs, void *arg), void *arg)
{
	struct call call = { .fn = fn, .cs = cs, .arg = arg };

	lockdep_assert_held(&cs_mutex);
	if (cs->cpu < 0 || smp_call_function_single(cs->cpu, make_call, &call, true))
		make_call(&call);
	return call.ret;
}
EXPORT_SYMBOL_GPL(cs_on_its_cpu);

int cs_explain_unit(struct cs_device *cs, int error)
{
	switch (error) {
	case -EBUSY:
		return cs_fail_claimed(cs);
	case -EACCES:
		return cs_fail(cs, error,
			       "firmware forbids trace, as it does after a secure boot; enable non-secure trace (NIDEN)");
	case -ETIMEDOUT:
		return cs_fail(cs, error, "it does not start or stop; check the trace clock");
	case -ENXIO:
		return cs_fail(cs, error, "CPU %d is offline; bring it online first", cs->cpu);
	default:
		return error;
	}
}
EXPORT_SYMBOL_GPL(cs_explain_unit);

/* Most idle states turn out to have kept its power. */
int cs_unit_restore(struct cs_unit *unit)
{
	int ret = 0;

	if (!unit->awake)
		return -ENXIO;
	if (!unit->claimed || (unit->doubtful && unit->ops->lost_state(unit->cs)))
		ret = unit->ops->claim(unit->cs);
	unit->claimed = !ret;
	unit->doubtful = false;
	return ret;
}
EXPORT_SYMBOL_GPL(cs_unit_restore);

/* Returns -EACCES if trace is forbidden, and -EBUSY if a debugger has the unit. */
int cs_unit_own(struct cs_device *cs, void *unused)
{
	if (!cs->unit->awake)
		return 0;
	if (FIELD_GET(CS_AUTH_NS_NONINVASIVE, cs_read(cs, CS_AUTHSTATUS)) == CS_AUTH_DISABLED)
		return -EACCES;
	return cs_unit_ready(cs->unit);
}
EXPORT_SYMBOL_GPL(cs_unit_own);

void cs_unit_disown(struct cs_unit *unit)
{
	if (unit->claimed && !cs_unit_ready(unit))
		unit->ops->disclaim(unit->cs);
	unit->claimed = false;
}
EXPORT_SYMBOL_GPL(cs_unit_disown);

int cs_unit_start(struct cs_device *cs)
{
	struct cs_unit *unit = cs->unit;

	unit->running = true;
	if (!unit->awake)
		return 0;
	return cs_unit_ready(unit) ?: unit->ops->run(cs);
}
EXPORT_SYMBOL_GPL(cs_unit_start);

/* One that has slept and not run since is stopped already. */
int cs_unit_stop(struct cs_device *cs)
{
	struct cs_unit *unit = cs->unit;

	unit->running = false;
	return cs_unit_current(unit) ? unit->ops->halt(cs) : 0;
}
EXPORT_SYMBOL_GPL(cs_unit_stop);

static int start_program(struct cs_device *cs, void *program)
{
	int ret = cs->ops->source->load(cs, program, NULL) ?: cs_unit_start(cs);

	if (ret)
		cs_unit_stop(cs);
	return ret;
}

/* Frees @program. */
int cs_unit_start_program(struct cs_device *cs, struct cs_program *program)
{
	int ret = cs_on_its_cpu(cs, start_program, program);

	kfree(program);
	return ret;
}
EXPORT_SYMBOL_GPL(cs_unit_start_program);

/* The trace has to leave the unit, and its state has to reach the shadow, before power goes. */
static void sleep(struct cs_unit *unit, bool offline)
{
	if (!unit->awake)
		return;
	if (unit->claimed && unit->running && !unit->ops->halt(unit->cs))
		unit->ops->fetch_state(unit->cs);
	/* A session may end while the CPU is away. */
	if (offline)
		cs_unit_disown(unit);
	unit->awake = false;
	unit->doubtful = true;
}

static void wake(struct cs_unit *unit)
{
	if (unit->awake)
		return;
	unit->awake = true;
	if (unit->running)
		cs_unit_start(unit->cs);
}

/* A trace unit that fails must not keep its CPU from coming online. */
static int cpu_came(unsigned int cpu, struct hlist_node *node)
{
	struct cs_unit *unit = container_of(node, struct cs_unit, hotplug);

	if (unit->cs->cpu != cpu)
		return 0;
	if (!unit->discovered) {
		unit->discovered = !unit->ops->discover(unit->cs, !this_cpu_read(followers));
		if (unit->discovered)
			this_cpu_write(followers, unit);
		return 0;
	}
	mutex_lock(&cs_mutex);
	local_irq_disable();
	this_cpu_cmpxchg(followers, NULL, unit);
	wake(unit);
	local_irq_enable();
	mutex_unlock(&cs_mutex);
	return 0;
}

static int cpu_going(unsigned int cpu, struct hlist_node *node)
{
	struct cs_unit *unit = container_of(node, struct cs_unit, hotplug);

	if (unit->cs->cpu != cpu)
		return 0;
	local_irq_disable();
	sleep(unit, true);
	this_cpu_cmpxchg(followers, unit, NULL);
	local_irq_enable();
	return 0;
}

static int on_idle(struct notifier_block *block, unsigned long action, void *unused)
{
	struct cs_unit *unit = this_cpu_read(followers);

	if (unit && action == CPU_PM_ENTER)
		sleep(unit, false);
	else if (unit && (action == CPU_PM_EXIT || action == CPU_PM_ENTER_FAILED))
		wake(unit);
	return NOTIFY_OK;
}

/* After Linux's PMU driver, which clears PMCR_EL0.X on the way out of idle. */
static struct notifier_block idle_notifier = { .notifier_call = on_idle, .priority = -1 };

static int add_callbacks(void)
{
	int ret = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "cstrace/unit:online", cpu_came,
					  cpu_going);

	if (ret < 0)
		return ret;
	hotplug_state = ret;
	ret = cpu_pm_register_notifier(&idle_notifier);
	if (ret)
		cpuhp_remove_multi_state(hotplug_state);
	return ret;
}

static void remove_callbacks(void)
{
	cpu_pm_unregister_notifier(&idle_notifier);
	/* A CPU may still be in the notifier. */
	synchronize_rcu();
	cpuhp_remove_multi_state(hotplug_state);
}

int cs_follow_cpu(struct cs_unit *unit)
{
	int ret;

	mutex_lock(&callbacks_mutex);
	ret = nr_followers ? 0 : add_callbacks();
	if (!ret) {
		ret = cpuhp_state_add_instance(hotplug_state, &unit->hotplug);
		nr_followers += !ret;
		if (!nr_followers)
			remove_callbacks();
	}
	mutex_unlock(&callbacks_mutex);
	return ret;
}
EXPORT_SYMBOL_GPL(cs_follow_cpu);

void cs_unfollow_cpu(struct cs_unit *unit)
{
	mutex_lock(&callbacks_mutex);
	cpuhp_state_remove_instance(hotplug_state, &unit->hotplug);
	if (!--nr_followers)
		remove_callbacks();
	mutex_unlock(&callbacks_mutex);
}
EXPORT_SYMBOL_GPL(cs_unfollow_cpu);
