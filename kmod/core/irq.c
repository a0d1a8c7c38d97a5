// SPDX-License-Identifier: GPL-2.0-only
/* Requesting an interrupt, and keeping it for as long as any of its CPUs needs it. */
#include <linux/rculist.h>
#include <linux/slab.h>

#include "core/compat.h"
#include "core/irq.h"

struct armpmu_x_irq {
	struct list_head link;
	struct rcu_head rcu;
	int number;
	const struct cpumask *affinity;
	unsigned int users;
	int __percpu *cookie;		/* dev_id of a per-CPU interrupt, else NULL */
};

/*
 * These change under hw_lock, and queries read them without it. An interrupt is on the list
 * from before its request until after it is freed.
 */
static LIST_HEAD(requested_irqs);
static unsigned int removals;

static bool is_ours(int number)
{
	struct armpmu_x_irq *irq;
	bool found = false;

	rcu_read_lock();
	list_for_each_entry_rcu(irq, &requested_irqs, link)
		found |= irq->number == number;
	rcu_read_unlock();
	return found;
}

static void forget(struct armpmu_x_irq *irq)
{
	smp_store_release(&removals, removals + 1); /* after its handler has gone */
	smp_wmb(); /* and before it leaves the list */
	list_del_rcu(&irq->link);
	kfree_rcu(irq, rcu);
}

bool armpmu_x_irq_is_taken(const struct armpmu_x_irq_info *info)
{
	unsigned int before;
	bool taken;

	/* A handler that is missing from the list may be one of ours that has just been freed. */
	do {
		before = smp_load_acquire(&removals); /* pairs with forget() */
		taken = irq_has_action(info->irq);
		smp_rmb(); /* an interrupt of ours was listed before it had a handler */
		taken &= !is_ours(info->irq);
		smp_rmb(); /* pairs with forget() */
	} while (taken && before != READ_ONCE(removals));
	return taken;
}

static int request_from_kernel(struct armpmu_x_irq *irq, const struct armpmu_x_irq_info *info,
			       irq_handler_t handler)
{
	const char *name = info->unit == ARMPMU_X_UNIT_SPE ? KBUILD_MODNAME "-spe" :
							     KBUILD_MODNAME "-pmu";
	int ret;

	if (!irq_is_percpu_devid(irq->number)) {
		irq_set_status_flags(irq->number, IRQ_NOAUTOEN);
		return irq_force_affinity(irq->number, cpumask_of(info->cpu)) ?:
		       request_irq(irq->number, handler,
				   IRQF_PERCPU | IRQF_NOBALANCING | IRQF_NO_THREAD, name, irq);
	}

	irq->cookie = alloc_percpu(int);
	if (!irq->cookie)
		return -ENOMEM;
	ret = request_percpu_irq_affinity(irq->number, handler, name, irq->affinity, irq->cookie);
	if (ret)
		free_percpu(irq->cookie);
	return ret;
}

int armpmu_x_irq_get(struct armpmu_x_irq **result, const struct armpmu_x_irq_info *info,
		     irq_handler_t handler)
{
	struct armpmu_x_irq *irq;
	int ret;

	armpmu_x_assert_hw_locked();
	if (!info->irq)
		return 0;
	list_for_each_entry(irq, &requested_irqs, link) {
		if (irq->number == info->irq && irq->affinity == info->affinity)
			goto found;
	}
	/* Requesting an interrupt that is taken would fill the kernel's log with errors. */
	if (armpmu_x_irq_is_taken(info))
		return -EBUSY;

	irq = kzalloc(sizeof(*irq), GFP_KERNEL);
	if (!irq)
		return -ENOMEM;
	irq->number = info->irq;
	irq->affinity = info->affinity;
	list_add_rcu(&irq->link, &requested_irqs);
	smp_wmb(); /* pairs with armpmu_x_irq_is_taken() */
	ret = request_from_kernel(irq, info, handler);
	if (ret) {
		forget(irq);
		return ret;
	}
found:
	irq->users++;
	WRITE_ONCE(*result, irq);
	return 0;
}

void armpmu_x_irq_mask(struct armpmu_x_irq *irq)
{
	lockdep_assert_irqs_disabled();
	if (irq && irq->cookie)
		disable_percpu_irq(irq->number);
	else if (irq)
		disable_irq_nosync(irq->number);
}

void armpmu_x_irq_unmask(struct armpmu_x_irq *irq)
{
	lockdep_assert_irqs_disabled();
	if (irq && irq->cookie)
		enable_percpu_irq(irq->number, IRQ_TYPE_NONE);
	else if (irq)
		enable_irq(irq->number);
}

void armpmu_x_irq_put(struct armpmu_x_irq **held)
{
	struct armpmu_x_irq *irq = *held;

	armpmu_x_assert_hw_locked();
	if (!irq)
		return;
	WRITE_ONCE(*held, NULL);
	if (--irq->users)
		return;

	if (irq->cookie)
		free_percpu_irq(irq->number, irq->cookie);
	else
		free_irq(irq->number, irq);
	free_percpu(irq->cookie);
	forget(irq);
}
