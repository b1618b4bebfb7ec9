// SPDX-License-Identifier: GPL-2.0-only
/* Following the power of a trace unit's CPU, and getting work onto that CPU. */
#include <linux/cpu.h>
#include <linux/cpu_pm.h>
#include <cstrace/cpu-unit.h>
#include <cstrace/regs.h>

static DEFINE_PER_CPU(struct cs_cpu_follower *, followers);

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

/* A trace unit that fails must not keep its CPU from coming online. */
static int cpu_came(unsigned int cpu, struct hlist_node *node)
{
	struct cs_cpu_follower *follower = container_of(node, struct cs_cpu_follower, hotplug);

	if (follower->cs->cpu != cpu)
		return 0;
	if (!follower->discovered) {
		follower->discovered = !follower->discover(follower->cs, !this_cpu_read(followers));
		if (follower->discovered)
			this_cpu_write(followers, follower);
		return 0;
	}
	mutex_lock(&cs_mutex);
	local_irq_disable();
	this_cpu_cmpxchg(followers, NULL, follower);
	follower->wake(follower->cs);
	local_irq_enable();
	mutex_unlock(&cs_mutex);
	return 0;
}

static int cpu_going(unsigned int cpu, struct hlist_node *node)
{
	struct cs_cpu_follower *follower = container_of(node, struct cs_cpu_follower, hotplug);

	if (follower->cs->cpu != cpu)
		return 0;
	local_irq_disable();
	follower->sleep(follower->cs, true);
	this_cpu_cmpxchg(followers, follower, NULL);
	local_irq_enable();
	return 0;
}

static int on_idle(struct notifier_block *block, unsigned long action, void *unused)
{
	struct cs_cpu_follower *follower = this_cpu_read(followers);

	if (follower && action == CPU_PM_ENTER)
		follower->sleep(follower->cs, false);
	else if (follower && (action == CPU_PM_EXIT || action == CPU_PM_ENTER_FAILED))
		follower->wake(follower->cs);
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

int cs_follow_cpu(struct cs_cpu_follower *follower)
{
	int ret;

	mutex_lock(&callbacks_mutex);
	ret = nr_followers ? 0 : add_callbacks();
	if (!ret) {
		ret = cpuhp_state_add_instance(hotplug_state, &follower->hotplug);
		nr_followers += !ret;
		if (!nr_followers)
			remove_callbacks();
	}
	mutex_unlock(&callbacks_mutex);
	return ret;
}
EXPORT_SYMBOL_GPL(cs_follow_cpu);

void cs_unfollow_cpu(struct cs_cpu_follower *follower)
{
	mutex_lock(&callbacks_mutex);
	cpuhp_state_remove_instance(hotplug_state, &follower->hotplug);
	if (!--nr_followers)
		remove_callbacks();
	mutex_unlock(&callbacks_mutex);
}
EXPORT_SYMBOL_GPL(cs_unfollow_cpu);
