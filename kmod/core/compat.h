/* SPDX-License-Identifier: GPL-2.0-only */
/* The module is written for the newest kernel. Every difference in older ones is here. */
#ifndef ARMPMU_X_CORE_COMPAT_H
#define ARMPMU_X_CORE_COMPAT_H

#include <linux/eventfd.h>
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/mm.h>
#include <linux/perf/arm_pmu.h>
#include <linux/platform_device.h>
#include <linux/version.h>
#include <asm/pointer_auth.h>

#define LINUX_BEFORE(major, minor)	(KERNEL_VERSION(major, minor, 0) > LINUX_VERSION_CODE)

#if LINUX_BEFORE(6, 1)
#error "armpmu_x needs Linux 6.1 or later"
#endif
#if !defined(CONFIG_ARM64) || defined(CONFIG_CPU_BIG_ENDIAN)
#error "armpmu_x is for little-endian arm64; set KDIR to such a kernel's build folder"
#endif
#if !defined(CONFIG_TRACEPOINTS) || !defined(CONFIG_PERF_EVENTS)
#error "armpmu_x needs CONFIG_TRACEPOINTS and CONFIG_PERF_EVENTS"
#endif
#ifdef CONFIG_PREEMPT_RT
#error "armpmu_x allocates with interrupts off, which PREEMPT_RT does not allow"
#endif

#if LINUX_BEFORE(6, 3)
#define vm_flags_set(vma, flags)	((vma)->vm_flags |= (flags))
#define vm_flags_clear(vma, flags)	((vma)->vm_flags &= ~(flags))
#endif

#if LINUX_BEFORE(6, 4)
#define armpmu_x_strip_pac(address)	ptrauth_strip_insn_pac(address)
#else /* this is XPACLRI, which suits kernel addresses too */
#define armpmu_x_strip_pac(address)	ptrauth_strip_user_insn_pac(address)
#endif

#if LINUX_BEFORE(6, 8)
#define eventfd_signal(eventfd)		eventfd_signal(eventfd, 1)
#endif

/* The hardware's index of the counter that the kernel's driver calls @idx. */
#if LINUX_BEFORE(6, 12)
#define armpmu_x_hardware_index(idx)	((idx) ? (idx) - 1 : 31)
#else
#define armpmu_x_hardware_index(idx)	(idx)
#endif

#if LINUX_BEFORE(6, 13)
#define hrtimer_setup(timer, callback, clock, mode) \
	(hrtimer_init(timer, clock, mode), (timer)->function = (callback))
#endif

/* A probe's type must be the tracepoint's own, for kernels with control-flow integrity. */
#if LINUX_BEFORE(6, 16)
#define ARMPMU_X_EXIT_ARGUMENTS		struct task_struct *task
#else
#define ARMPMU_X_EXIT_ARGUMENTS		struct task_struct *task, bool group_dead
#endif
#if LINUX_BEFORE(6, 18)
#define ARMPMU_X_FORK_ARGUMENTS		struct task_struct *task, unsigned long clone_flags
#else
#define ARMPMU_X_FORK_ARGUMENTS		struct task_struct *task, u64 clone_flags
#endif

/* Whether the kernel's boot code lets EL1 access these registers without a trap to EL2. */
#define ARMPMU_X_EL1_REACHES_BRBE	(!LINUX_BEFORE(6, 17))
#define ARMPMU_X_EL1_REACHES_PMSDSFR	(!LINUX_BEFORE(6, 19))

/* How many perf events record branches on this CPU, found through one of the PMU's events. */
#if LINUX_BEFORE(6, 17) /* no BRBE driver */
#define armpmu_x_perf_branch_users(event)	((void)(event), 0)
#else
#define armpmu_x_perf_branch_users(event) \
	(this_cpu_ptr(to_arm_pmu((event)->pmu)->hw_events)->branch_users)
#endif

/*
 * A device's first interrupt, or an error if it does not reach @cpu. Older
 * kernels give each partition of a per-CPU interrupt a number of its own, so
 * there is no affinity to pass on.
 */
#if LINUX_BEFORE(6, 19)
#define request_percpu_irq_affinity(irq, handler, name, affinity, cookie) \
	((void)(affinity), request_percpu_irq(irq, handler, name, cookie))

static inline int armpmu_x_device_irq(struct platform_device *device, unsigned int cpu,
				      const struct cpumask **affinity)
{
	int irq = platform_get_irq_optional(device, 0);
	cpumask_var_t partition;

	*affinity = NULL;
	if (irq < 0 || !irq_check_status_bit(irq, IRQ_PER_CPU_DEVID))
		return irq;
	if (!alloc_cpumask_var(&partition, GFP_KERNEL))
		return -ENOMEM;
	if (irq_get_percpu_devid_partition(irq, partition) || !cpumask_test_cpu(cpu, partition))
		irq = -ENXIO;
	free_cpumask_var(partition);
	return irq;
}
#else
static inline int armpmu_x_device_irq(struct platform_device *device, unsigned int cpu,
				      const struct cpumask **affinity)
{
	int irq = platform_get_irq_affinity(device, 0, affinity);

	return irq < 0 || cpumask_test_cpu(cpu, *affinity) ? irq : -ENXIO;
}
#endif

#endif
