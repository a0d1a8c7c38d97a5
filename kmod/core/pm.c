// SPDX-License-Identifier: GPL-2.0-only
/* Deep idle powers a core off, and nothing in the kernel restores our registers. */
#include <linux/cpu_pm.h>
#include <linux/mutex.h>

#include "raw/batch.h"
#include "session/context.h"

static DEFINE_MUTEX(idle_lock);
static unsigned int idle_users;

static void power_down(struct armpmu_x_cpu *cpu)
{
	armpmu_x_raw_suspend(cpu);
	if (cpu->spe_owner)
		armpmu_x_spe_suspend(cpu->spe_owner);
	if (cpu->brbe_owner)
		armpmu_x_brbe_stop(cpu->brbe_owner);
	armpmu_x_direct_suspend(cpu);
}

static void power_up(struct armpmu_x_cpu *cpu)
{
	armpmu_x_direct_resume(cpu);
	if (cpu->brbe_owner)
		armpmu_x_brbe_restart(cpu->brbe_owner);
	if (cpu->spe_owner)
		armpmu_x_spe_resume(cpu->spe_owner);
	armpmu_x_raw_resume(cpu);
}

static int power_changes(struct notifier_block *block, unsigned long action, void *unused)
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

static struct notifier_block idle_notifier = {
	.notifier_call = power_changes,
	.priority = -1, /* after the kernel's driver, so that leases count before SPE restarts */
};

void armpmu_x_idle_get(void)
{
	mutex_lock(&idle_lock);
	if (!idle_users++)
		cpu_pm_register_notifier(&idle_notifier);
	mutex_unlock(&idle_lock);
}

void armpmu_x_idle_put(void)
{
	mutex_lock(&idle_lock);
	if (!--idle_users)
		cpu_pm_unregister_notifier(&idle_notifier);
	mutex_unlock(&idle_lock);
}
