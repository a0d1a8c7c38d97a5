// SPDX-License-Identifier: GPL-2.0-only
/*
 * Load, unload, CPU hotplug, shutdown and the order of suspend: the events that concern
 * every unit. Until a file or a perf event asks for it, the module programs no hardware, and has
 * no tracepoint probe, idle notifier or timer.
 */
#include <linux/cpuhotplug.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/rcupdate.h>
#include <linux/reboot.h>

#include "api/chardev.h"
#include "api/netlink.h"
#include "core/cpu.h"
#include "core/pm.h"
#include "core/traps.h"
#include "core/version.h"
#include "pmu/brbe.h"
#include "pmu/cpu.h"
#include "pmu/direct.h"
#include "raw/batch.h"
#include "raw/claim.h"
#include "session/notify.h"
#include "session/session.h"
#include "session/switch.h"
#include "session/tracepoints.h"
#include "spe/device.h"
#include "spe/spe.h"
#include "uncore/device.h"

/*
 * Raw writes may be forced on top of a session's values, so they are saved first and restored
 * last. Counters stop after SPE and BRBE and start before them, so that they miss nothing.
 */
static const struct armpmu_x_pm_ops pm_ops[] = {
	{ armpmu_x_raw_suspend, armpmu_x_raw_resume },
	{ armpmu_x_spe_suspend, armpmu_x_spe_resume },
	{ armpmu_x_brbe_suspend, armpmu_x_brbe_resume },
	{ armpmu_x_direct_suspend, armpmu_x_direct_resume },
	{ armpmu_x_uncore_sync_cluster, armpmu_x_uncore_sync_cluster },
};

static enum cpuhp_state hotplug_state;

/*
 * A CPU loses its registers while offline, and one that comes online for the first time
 * may be a new kind of core. Both steps run on that CPU, after perf's online step and
 * before its offline step, so they can take and return leases.
 */
static int cpu_online_step(unsigned int id)
{
	struct armpmu_x_cpu *cpu = armpmu_x_cpu(id);

	mutex_lock(&armpmu_x_hw_mutex);
	if (!cpu->caps.midr)
		armpmu_x_caps_probe(&cpu->caps);
	armpmu_x_spe_clear_stale_irq(cpu);
	smp_store_release(&cpu->online, true); /* netlink reads the caps without a lock */
	armpmu_x_sessions_cpu_online(cpu);
	armpmu_x_raw_cpu_online(cpu);
	armpmu_x_uncore_hotplug(cpu);
	mutex_unlock(&armpmu_x_hw_mutex);
	armpmu_x_notify_cpu(ARMPMU_X_NOTICE_CPU_ONLINE, id);
	return 0;
}

/* Stop and give up all of @cpu's hardware. Nothing can claim it until the next online step. */
static void withdraw_from(struct armpmu_x_cpu *cpu)
{
	armpmu_x_assert_hw_locked();
	if (!cpu->online)
		return;
	armpmu_x_raw_cpu_offline(cpu);
	armpmu_x_sessions_cpu_offline(cpu);
	WRITE_ONCE(cpu->online, false);
}

static int cpu_offline_step(unsigned int id)
{
	mutex_lock(&armpmu_x_hw_mutex);
	withdraw_from(armpmu_x_cpu(id));
	armpmu_x_uncore_hotplug(armpmu_x_cpu(id));
	mutex_unlock(&armpmu_x_hw_mutex);
	armpmu_x_notify_cpu(ARMPMU_X_NOTICE_CPU_OFFLINE, id);
	return 0;
}

/*
 * A kexec resets nothing, and never takes the boot CPU offline. SPE would go on writing to
 * its buffer's addresses, through the next kernel's page tables.
 */
static int stop_for_reboot(struct notifier_block *block, unsigned long action, void *command)
{
	unsigned int id;

	armpmu_x_hw_lock();
	for_each_online_cpu(id)
		withdraw_from(armpmu_x_cpu(id));
	armpmu_x_hw_unlock();
	return NOTIFY_OK;
}

static struct notifier_block reboot_notifier = {
	.notifier_call = stop_for_reboot,
};

static int hotplug_init(void)
{
	int state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, KBUILD_MODNAME ":online",
				      cpu_online_step, cpu_offline_step);

	if (state < 0)
		return state;
	hotplug_state = state;
	register_reboot_notifier(&reboot_notifier);
	return 0;
}

/* At unload the module owns no hardware, so the offline step has nothing to do. */
static void hotplug_exit(void)
{
	unregister_reboot_notifier(&reboot_notifier);
	cpuhp_remove_state_nocalls(hotplug_state);
}

static int __init armpmu_x_init(void)
{
	int ret = armpmu_x_cpus_init();

	if (ret)
		return ret;
	armpmu_x_pm_init(pm_ops, ARRAY_SIZE(pm_ops));
	armpmu_x_switch_init();
	ret = armpmu_x_pmu_init();
	if (ret)
		goto err_cpus;
	ret = armpmu_x_tracepoints_init();
	if (ret)
		goto err_pmu;
	ret = armpmu_x_netlink_init();
	if (ret)
		goto err_tracepoints;
	ret = hotplug_init();
	if (ret)
		goto err_netlink;
	armpmu_x_traps_init();
	ret = armpmu_x_uncore_init();
	if (ret)
		goto err_hotplug;
	ret = armpmu_x_chardev_init();
	if (ret)
		goto err_uncore;
	armpmu_x_uncore_bind();
	return 0;

err_uncore:
	armpmu_x_uncore_exit();
err_hotplug:
	hotplug_exit();
err_netlink:
	armpmu_x_netlink_exit();
err_tracepoints:
	armpmu_x_tracepoints_exit();
err_pmu:
	armpmu_x_pmu_exit();
err_cpus:
	armpmu_x_cpus_exit();
	return ret;
}

/* An open file, a mapping or an uncore event pins the module, so none is left. */
static void __exit armpmu_x_exit(void)
{
	armpmu_x_chardev_exit();
	armpmu_x_raw_exit();
	armpmu_x_uncore_exit();
	hotplug_exit();
	armpmu_x_netlink_exit();
	armpmu_x_tracepoints_exit();
	rcu_barrier();
	armpmu_x_pmu_exit();
	armpmu_x_cpus_exit();
}

module_init(armpmu_x_init);
module_exit(armpmu_x_exit);

MODULE_DESCRIPTION("Arm PMU, SPE, BRBE, DSU and DMC-620 access for pmux");
MODULE_LICENSE("GPL");
MODULE_VERSION(ARMPMU_X_VERSION);
