// SPDX-License-Identifier: GPL-2.0-only
/* Requesting an interrupt, and keeping it for as long as any of its CPUs needs it. */
#include <linux/slab.h>

#include "core/compat.h"
#include "core/irq.h"

struct armpmu_x_irq {
	struct list_head link;
	int number;
	const struct cpumask *affinity;
	unsigned int users;
	int __percpu *cookie;		/* dev_id of a per-CPU interrupt, else NULL */
};

/* Under hw_lock. */
static LIST_HEAD(requested_irqs);

bool armpmu_x_irq_is_taken(const struct armpmu_x_irq_info *info)
{
	struct armpmu_x_irq *irq;

	armpmu_x_assert_hw_locked();
	list_for_each_entry(irq, &requested_irqs, link) {
		if (irq->number == info->irq)
			return false;
	}
	return irq_has_action(info->irq);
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
	ret = request_from_kernel(irq, info, handler);
	if (ret) {
		kfree(irq);
		return ret;
	}
	list_add(&irq->link, &requested_irqs);
found:
	irq->users++;
	WRITE_ONCE(*result, irq);
	return 0;
}

static void enable_local(void *argument)
{
	const struct armpmu_x_irq *irq = argument;

	enable_percpu_irq(irq->number, IRQ_TYPE_NONE);
}

static void disable_local(void *argument)
{
	const struct armpmu_x_irq *irq = argument;

	disable_percpu_irq(irq->number);
}

void armpmu_x_irq_enable(struct armpmu_x_irq *irq, const struct armpmu_x_cpu *cpu)
{
	armpmu_x_assert_hw_locked();
	if (irq && irq->cookie)
		armpmu_x_on_cpu(cpu, enable_local, irq);
	else if (irq)
		enable_irq(irq->number);
}

void armpmu_x_irq_mask(struct armpmu_x_irq *irq)
{
	lockdep_assert_irqs_disabled();
	if (irq->cookie)
		disable_local(irq);
	else
		disable_irq_nosync(irq->number);
}

void armpmu_x_irq_unmask(struct armpmu_x_irq *irq)
{
	lockdep_assert_irqs_disabled();
	if (irq->cookie)
		enable_local(irq);
	else
		enable_irq(irq->number);
}

void armpmu_x_irq_put(struct armpmu_x_irq **held, const struct armpmu_x_cpu *cpu)
{
	struct armpmu_x_irq *irq = *held;

	armpmu_x_assert_hw_locked();
	if (!irq)
		return;
	if (irq->cookie)
		armpmu_x_on_cpu(cpu, disable_local, irq);
	WRITE_ONCE(*held, NULL);
	if (--irq->users)
		return;

	if (irq->cookie)
		free_percpu_irq(irq->number, irq->cookie);
	else
		free_irq(irq->number, irq);
	list_del(&irq->link);
	free_percpu(irq->cookie);
	kfree(irq);
}
