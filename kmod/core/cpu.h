/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The state that all units share on each CPU, and the module's locking rules.
 *
 * Take locks in this order. Those with the same number are never held together.
 *
 *	1. file->lock (api/chardev.c): one ioctl at a time on an open file;
 *	   kernel_param_lock(), while firmware_allows changes
 *	2. charges_lock (core/pages.c), probes_lock (session/tracepoints.c),
 *	   reservations_lock (spe/device.c), and an uncore device's lock
 *	3. cpus_read_lock()
 *	4. armpmu_x_hw_mutex: who owns which hardware, and the list of sessions
 *	5. share->lock (pmu/share.c): one update of a CPU's leases at a time
 *	6. the mutexes of perf, of the irq core and of PM QoS
 *	7. pm_lock (core/pm.c)
 *	8. tasks_lock (session/tasks.c), and an uncore unit's lock (uncore/unit.h): raw
 *	   spinlocks, taken with interrupts off
 *	9. the hrtimer base lock
 *
 * "hw_lock" means 3 and 4 together, as armpmu_x_hw_lock() takes them. Never touch user
 * memory under it. A fault on user memory may take mmap_lock under file->lock, so the
 * device's mmap must not take file->lock.
 *
 * Data that a CPU's interrupt handlers, timers and context switches use has no lock. It
 * changes only on that CPU with interrupts off, usually in a function named *_local()
 * that armpmu_x_on_cpu() runs. So when such a call has unlinked an object and returned,
 * the object can be freed. The sched_switch probe runs under the run queue's lock: it
 * may start an hrtimer, but must not wake a task or take tasks_lock.
 *
 * On PREEMPT_RT, a spinlock_t and the allocator both sleep. So code that runs with
 * interrupts off, or in a tracepoint's probe, takes only raw spinlocks, and neither
 * allocates nor frees. Timers are HRTIMER_MODE_HARD, and interrupts are not threaded.
 *
 * In leased mode on a kernel with pseudo-NMIs, a counter's overflow is an NMI, and can
 * arrive even while interrupts are off. The code that then runs in the NMI is
 * armpmu_x_counter_overflow() and all that it calls: the overflow path of
 * pmu/overflow.c, pmu/window.c, pmu/sample.c, core/ring.c, BRBE's reading and restart, and
 * the handler and the counters' operations of pmu/leased.c. That code must not lock, allocate,
 * print or start a timer; it defers such work with an irq_work. Code that it can interrupt
 * publishes a pointer with WRITE_ONCE() only when the object is ready. SPE's interrupt,
 * and the PMU's in direct mode, are never NMIs.
 */
#ifndef ARMPMU_X_CORE_CPU_H
#define ARMPMU_X_CORE_CPU_H

#include <linux/list.h>
#include <linux/lockdep.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/smp.h>

#include "core/caps.h"

struct armpmu_x_cpu {
	unsigned int id;
	bool online;
	struct armpmu_x_caps caps;	/* set before the CPU is first online, and never again */

	/*
	 * Who owns each unit, as masks of ARMPMU_X_UNIT_*. A unit is in both only if raw
	 * writes were forced on a session. These change under hw_lock.
	 */
	u32 session_units;		/* in use by a session */
	u32 raw_units;			/* with raw writes that have not been undone */
	struct list_head contexts;	/* the attached ones, oldest session first */
};

extern struct armpmu_x_cpu __percpu *armpmu_x_cpus;

static inline struct armpmu_x_cpu *armpmu_x_cpu(unsigned int id)
{
	return per_cpu_ptr(armpmu_x_cpus, id);
}

static inline struct armpmu_x_cpu *armpmu_x_this_cpu(void)
{
	return this_cpu_ptr(armpmu_x_cpus);
}

/* Run @function on @cpu with interrupts off, and wait for it to return. */
static inline void armpmu_x_on_cpu(const struct armpmu_x_cpu *cpu, smp_call_func_t function,
				   void *argument)
{
	smp_call_function_single(cpu->id, function, argument, 1);
}

/* The hotplug callbacks take this directly, because they already exclude hotplug. */
extern struct mutex armpmu_x_hw_mutex;

void armpmu_x_hw_lock(void);
void armpmu_x_hw_unlock(void);

static inline void armpmu_x_assert_hw_locked(void)
{
	lockdep_assert_held(&armpmu_x_hw_mutex);
}

void armpmu_x_assert_hw_unlocked(void);

int armpmu_x_cpus_init(void);
void armpmu_x_cpus_exit(void);

#endif
