// SPDX-License-Identifier: GPL-2.0-only
/*
 * CPUs coming and going. All state is lost in between, and a newcomer may be a
 * new kind of core. These steps run on that CPU, after perf's online step and
 * before its offline step, so leases can be made and ended in them.
 */
#include <linux/cpuhotplug.h>
#include <linux/mutex.h>

#include "api/netlink.h"
#include "core/cpu.h"
#include "raw/batch.h"
#include "spe/device.h"

static enum cpuhp_state hotplug_state;

static int cpu_online_step(unsigned int id)
{
	struct armpmu_x_cpu *cpu = armpmu_x_cpu(id);

	mutex_lock(&armpmu_x_hw_mutex);
	armpmu_x_caps_probe(&cpu->caps);
	armpmu_x_spe_clear_stale_irq(cpu);
	cpu->online = true;
	armpmu_x_sessions_cpu_online(cpu);
	armpmu_x_raw_cpu_online(cpu);
	mutex_unlock(&armpmu_x_hw_mutex);
	armpmu_x_notify_cpu(ARMPMU_X_NOTICE_CPU_ONLINE, id);
	return 0;
}

static int cpu_offline_step(unsigned int id)
{
	struct armpmu_x_cpu *cpu = armpmu_x_cpu(id);

	mutex_lock(&armpmu_x_hw_mutex);
	armpmu_x_raw_cpu_offline(cpu);
	armpmu_x_sessions_cpu_offline(cpu);
	cpu->online = false;
	mutex_unlock(&armpmu_x_hw_mutex);
	armpmu_x_notify_cpu(ARMPMU_X_NOTICE_CPU_OFFLINE, id);
	return 0;
}

int armpmu_x_hotplug_init(void)
{
	int state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, KBUILD_MODNAME ":online",
				      cpu_online_step, cpu_offline_step);

	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

/* By now nothing is held, so there is nothing to take down on any CPU. */
void armpmu_x_hotplug_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
}
