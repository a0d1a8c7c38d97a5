/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The module is written for the newest kernel. Every difference in older ones is here. Each
 * is found in the kernel's headers: with #ifdef if it is a macro, and otherwise by a line of
 * probe/probe.sh, which defines ARMPMU_X_HAS_* as 0 or 1.
 */
#ifndef ARMPMU_X_CORE_COMPAT_H
#define ARMPMU_X_CORE_COMPAT_H

#include <linux/eventfd.h>
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/irq_work.h>
#include <linux/lockdep.h>
#include <linux/mm.h>
#include <linux/perf/arm_pmu.h>
#include <linux/platform_device.h>
#include <linux/sched/coredump.h>
#include <asm/pointer_auth.h>

#include "probe/answers.h"

#ifndef lockdep_assert_not_held
#define lockdep_assert_not_held(lock)	((void)(lock))
#endif

/* On PREEMPT_RT, any other irq_work runs in a thread. */
#ifndef IRQ_WORK_INIT_HARD
#define IRQ_WORK_INIT_HARD(function) \
	((struct irq_work){ .flags = ATOMIC_INIT(IRQ_WORK_HARD_IRQ), .func = (function) })
#endif

/* Whether the current task's owner may look into it. It must have an mm. */
#if ARMPMU_X_HAS_EXEC_STATE
#include <linux/sched/exec_state.h>
#define armpmu_x_current_is_dumpable() \
	(rcu_dereference_protected(current->exec_state, true)->dumpable == TASK_DUMPABLE_OWNER)
#else
#define armpmu_x_current_is_dumpable()	(get_dumpable(current->mm) == SUID_DUMP_USER)
#endif

#if ARMPMU_X_HAS_TASK_STATE
#define armpmu_x_task_state(task)	READ_ONCE((task)->__state)
#else
#define armpmu_x_task_state(task)	READ_ONCE((task)->state)
#endif

#if !ARMPMU_X_HAS_VM_FLAGS_SET
#define vm_flags_set(vma, flags)	((vma)->vm_flags |= (flags))
#define vm_flags_clear(vma, flags)	((vma)->vm_flags &= ~(flags))
#endif

#ifdef ptrauth_strip_user_insn_pac /* this is XPACLRI, which suits kernel addresses too */
#define armpmu_x_strip_pac(address)	ptrauth_strip_user_insn_pac(address)
#else
#define armpmu_x_strip_pac(address)	ptrauth_strip_insn_pac(address)
#endif

#if !ARMPMU_X_HAS_THREAD_GET_SVE_VL
#define thread_get_sve_vl(thread)	((thread)->sve_vl)
#endif

#if !ARMPMU_X_HAS_EVENTFD_SIGNAL_ONE
#define eventfd_signal(eventfd)		eventfd_signal(eventfd, 1)
#endif

/* The clock by which perf times the events of an active context. */
#if ARMPMU_X_HAS_PERF_TIME_CTX
#define armpmu_x_perf_context_time(ctx, now)	((ctx)->time.time + (now) - (ctx)->time.stamp)
#else
#define armpmu_x_perf_context_time(ctx, now)	((ctx)->time + (now) - (ctx)->timestamp)
#endif

/*
 * What perf knows of a CPU's PMU, found through a CPU-wide event: whether its rotation timer
 * runs, and whether events of that CPU or of its current task lack a counter.
 */
#if ARMPMU_X_HAS_PERF_PMU_CONTEXT
#define armpmu_x_perf_cpu(event)	container_of((event)->pmu_ctx, struct perf_cpu_pmu_context, epc)
#define armpmu_x_perf_cpu_events(event)		((event)->pmu_ctx)
#define armpmu_x_perf_task_events(event)	(armpmu_x_perf_cpu(event)->task_epc)
#else
#define armpmu_x_perf_cpu(event)	container_of((event)->ctx, struct perf_cpu_context, ctx)
#define armpmu_x_perf_cpu_events(event)		((event)->ctx)
#define armpmu_x_perf_task_events(event)	(armpmu_x_perf_cpu(event)->task_ctx)
#endif
#define armpmu_x_perf_rotating(event)	(&armpmu_x_perf_cpu(event)->hrtimer_active)
#define armpmu_x_perf_cpu_waits(event)	(armpmu_x_perf_cpu_events(event)->rotate_necessary)
#define armpmu_x_perf_task_waits(event) \
	(armpmu_x_perf_task_events(event) && armpmu_x_perf_task_events(event)->rotate_necessary)

#if !ARMPMU_X_HAS_HRTIMER_SETUP
#define hrtimer_setup(timer, callback, clock, mode) \
	(hrtimer_init(timer, clock, mode), (timer)->function = (callback))
#endif

/* A probe's type must be the tracepoint's own, for kernels with control-flow integrity. */
#if ARMPMU_X_HAS_SWITCH_STATE
#define ARMPMU_X_SWITCH_ARGUMENTS \
	bool preempt, struct task_struct *previous, struct task_struct *next, unsigned int state
#else
#define ARMPMU_X_SWITCH_ARGUMENTS \
	bool preempt, struct task_struct *previous, struct task_struct *next
#endif
#if ARMPMU_X_HAS_EXIT_GROUP_DEAD
#define ARMPMU_X_EXIT_ARGUMENTS		struct task_struct *task, bool group_dead
#else
#define ARMPMU_X_EXIT_ARGUMENTS		struct task_struct *task
#endif
#if ARMPMU_X_HAS_FORK_FLAGS_U64
#define ARMPMU_X_FORK_ARGUMENTS		struct task_struct *task, u64 clone_flags
#else
#define ARMPMU_X_FORK_ARGUMENTS		struct task_struct *task, unsigned long clone_flags
#endif

/* Whether the kernel's boot code lets EL1 access these registers without a trap to EL2. */
#define ARMPMU_X_EL1_REACHES_BRBE	ARMPMU_X_HAS_EL2_SETUP_BRBE
#define ARMPMU_X_EL1_REACHES_PMSDSFR	ARMPMU_X_HAS_EL2_SETUP_PMSDSFR

/* How many perf events record branches on this CPU. */
#if ARMPMU_X_HAS_BRANCH_USERS
#define armpmu_x_perf_branch_users(driver) \
	(this_cpu_ptr(to_arm_pmu(driver)->hw_events)->branch_users)
#else /* no BRBE driver */
#define armpmu_x_perf_branch_users(driver)	((void)(driver), 0)
#endif

/*
 * The ring has perf's newest format on every kernel. The arm64 names came last of these,
 * and the two fields lie in what older kernels reserve.
 */
#ifdef PERF_BR_ARM64_FIQ
#define armpmu_x_branch_set_new_type(entry, value)	((entry)->new_type = (value))
#define armpmu_x_branch_set_priv(entry, value)		((entry)->priv = (value))
#else
#define armpmu_x_branch_set_new_type(entry, value)	armpmu_x_branch_set(entry, 26, value)
#define armpmu_x_branch_set_priv(entry, value)		armpmu_x_branch_set(entry, 30, value)

static inline void armpmu_x_branch_set(struct perf_branch_entry *entry, unsigned int bit, u64 value)
{
	u64 *flags = (u64 *)(entry + 1) - 1;

	*flags |= value << bit;
}

#define PERF_BR_ERET			11
#define PERF_BR_IRQ			12
#define PERF_BR_SERROR			13
#define PERF_BR_EXTEND_ABI		15
#define PERF_BR_NEW_FAULT_ALGN		0
#define PERF_BR_NEW_FAULT_DATA		1
#define PERF_BR_NEW_FAULT_INST		2
#define PERF_BR_ARM64_FIQ		3
#define PERF_BR_ARM64_DEBUG_HALT	4
#define PERF_BR_ARM64_DEBUG_EXIT	5
#define PERF_BR_ARM64_DEBUG_INST	6
#define PERF_BR_ARM64_DEBUG_DATA	7
#define PERF_BR_PRIV_USER		1
#define PERF_BR_PRIV_KERNEL		2
#endif

/*
 * The initializer that keeps a multicast group to listeners with CAP_NET_ADMIN. A kernel
 * whose groups have no flags lets anyone listen, so there the module has no group.
 */
#if ARMPMU_X_HAS_MCAST_CAPS
#define ARMPMU_X_MCAST_ADMIN_ONLY	.flags = GENL_MCAST_CAP_NET_ADMIN
#elif ARMPMU_X_HAS_MCAST_FLAGS
#define ARMPMU_X_MCAST_ADMIN_ONLY	.flags = GENL_UNS_ADMIN_PERM
#else
#define ARMPMU_X_MCAST_ADMIN_ONLY
#endif

/* Where this is not exported, a hint moves the interrupt. free_irq() wants no hint left. */
#if !ARMPMU_X_HAS_IRQ_FORCE_AFFINITY
#define irq_force_affinity(irq, cpus) \
	(irq_set_affinity_hint(irq, cpus) ?: irq_set_affinity_hint(irq, NULL))
#endif

/*
 * A device's first interrupt, or an error if it does not reach @cpu. Older
 * kernels give each partition of a per-CPU interrupt a number of its own, so
 * there is no affinity to pass on.
 */
#if !ARMPMU_X_HAS_PERCPU_IRQ_AFFINITY
#define request_percpu_irq_affinity(irq, handler, name, affinity, cookie) \
	((void)(affinity), request_percpu_irq(irq, handler, name, cookie))

static inline int armpmu_x_device_irq(struct platform_device *device, unsigned int cpu,
				      const struct cpumask **affinity)
{
	int irq = platform_get_irq_optional(device, 0);
	cpumask_var_t partition;

	*affinity = NULL;
	if (irq < 0 || !irq_is_percpu_devid(irq))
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
