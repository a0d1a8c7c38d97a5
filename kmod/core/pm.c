// SPDX-License-Identifier: GPL-2.0-only
/* Deep idle powers a core off, and the kernel does not restore the registers that we set. */
#include <linux/cache.h>
#include <linux/cpu_pm.h>
#include <linux/mutex.h>

#include "core/pm.h"

static DEFINE_MUTEX(pm_lock);
static unsigned int pm_users;

static const struct armpmu_x_pm_ops *units __ro_after_init;
static unsigned int nr_units __ro_after_init;

static void power_down(struct armpmu_x_cpu *cpu)
{
	for (unsigned int i = 0; i < nr_units; i++)
		units[i].suspend(cpu);
}

static void power_up(struct armpmu_x_cpu *cpu)
{
	for (unsigned int i = nr_units; i--;)
		units[i].resume(cpu);
}

static int pm_notify(struct notifier_block *block, unsigned long action, void *unused)
{
	switch (action) {
	case CPU_PM_ENTER:
		power_down(armpmu_x_this_cpu());
		return NOTIFY_OK;
	case CPU_PM_EXIT:
	case CPU_PM_ENTER_FAILED:
		power_up(armpmu_x_this_cpu());
		return NOTIFY_OK;
	default:
		return NOTIFY_DONE;
	}
}

static struct notifier_block pm_notifier = {
	.notifier_call = pm_notify,
	.priority = -1, /* after the PMU driver: leases count before SPE restarts */
};

void __init armpmu_x_pm_init(const struct armpmu_x_pm_ops *ops, unsigned int nr_ops)
{
	units = ops;
	nr_units = nr_ops;
}

void armpmu_x_pm_get(void)
{
	mutex_lock(&pm_lock);
	if (!pm_users++)
		cpu_pm_register_notifier(&pm_notifier);
	mutex_unlock(&pm_lock);
}

void armpmu_x_pm_put(void)
{
	mutex_lock(&pm_lock);
	if (!--pm_users)
		cpu_pm_unregister_notifier(&pm_notifier);
	mutex_unlock(&pm_lock);
}
