/* SPDX-License-Identifier: GPL-2.0-only */
/* The running kernel's settings and drivers, from /proc and /sys. Needs no module. */
#ifndef PMUX_DEVICE_HOST_H
#define PMUX_DEVICE_HOST_H

#include <sys/utsname.h>

#include "util/base.h"

#define PMUX_SPE_DRIVER "arm_spe_pmu"

struct pmux_host {
	struct utsname name;
	bool arm64;
	bool guest;			/* the firmware's tables show a hypervisor */
	bool module_loaded;
	bool secure_boot;
	bool signed_modules_only;
	char lockdown[32];		/* "integrity" or "confidentiality"; else empty */
	bool has_perf_events;
	int paranoid;			/* kernel.perf_event_paranoid */
	bool meltdown_kpti;		/* KPTI that KASLR forces does not show here */
	bool pmu_driver;		/* the kernel's own driver is bound to the PMU */
	bool spe_device;		/* the firmware's tables give SPE an interrupt */
	bool spe_driver;		/* the kernel's own driver is bound to SPE */
	bool spe_driver_is_module;
};

struct pmux_host pmux_host_read(void);
/* The MIDR of @cpu from sysfs, or 0. */
u64 pmux_host_midr(unsigned int cpu);

#endif
