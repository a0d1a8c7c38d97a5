// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's headers that probe.sh asks about. This file is preprocessed, and never compiled. */
#include <linux/eventfd.h>
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/mm.h>
#include <linux/perf/arm_pmu.h>
#include <linux/platform_device.h>
#include <linux/sched/coredump.h>
#include <net/genetlink.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#if !defined(CONFIG_ARM64) || defined(CONFIG_CPU_BIG_ENDIAN)
#error "armpmu_x is for little-endian arm64; set KDIR to such a kernel's build folder"
#endif
#if !defined(CONFIG_TRACEPOINTS) || !defined(CONFIG_PERF_EVENTS) || !defined(CONFIG_ARM_PMU)
#error "armpmu_x needs CONFIG_TRACEPOINTS, CONFIG_PERF_EVENTS and CONFIG_ARM_PMU"
#endif
