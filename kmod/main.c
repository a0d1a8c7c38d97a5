// SPDX-License-Identifier: GPL-2.0-only
/* Loading and unloading. Until a file asks for it, no hardware is held and no hook is set. */
#include <linux/module.h>
#include <linux/rcupdate.h>

#include "api/netlink.h"
#include "core/version.h"
#include "raw/batch.h"
#include "session/tasks.h"

static int __init armpmu_x_init(void)
{
	int ret = armpmu_x_cpus_init();

	if (ret)
		return ret;
	ret = armpmu_x_pmu_init() ?: armpmu_x_tracepoints_init();
	if (ret)
		goto err_cpus;
	ret = armpmu_x_netlink_init();
	if (ret)
		goto err_tracepoints;
	ret = armpmu_x_hotplug_init();
	if (ret)
		goto err_netlink;
	ret = armpmu_x_chardev_init();
	if (ret)
		goto err_hotplug;
	return 0;

err_hotplug:
	armpmu_x_hotplug_exit();
err_netlink:
	armpmu_x_netlink_exit();
err_tracepoints:
	armpmu_x_tracepoints_exit();
err_cpus:
	armpmu_x_cpus_exit();
	return ret;
}

/* An open file or a mapping pins the module, so no session is left. */
static void __exit armpmu_x_exit(void)
{
	armpmu_x_chardev_exit();
	armpmu_x_raw_exit();
	armpmu_x_hotplug_exit();
	armpmu_x_netlink_exit();
	armpmu_x_tracepoints_exit();
	rcu_barrier();
	armpmu_x_cpus_exit();
}

module_init(armpmu_x_init);
module_exit(armpmu_x_exit);

MODULE_DESCRIPTION("Arm PMU, SPE and BRBE access for pmux");
MODULE_LICENSE("GPL");
MODULE_VERSION(ARMPMU_X_VERSION);
