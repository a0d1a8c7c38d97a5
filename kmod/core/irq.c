// SPDX-License-Identifier: GPL-2.0-only
/* Holding an interrupt, for as long as any of its CPUs needs it. */
#include <linux/slab.h>

#include "core/compat.h"
#include "core/irq.h"

struct armpmu_x_line {
	struct list_head link;
	int irq;
	const struct cpumask *affinity;
	unsigned int users;
	int __percpu *cookie;		/* tells partitions apart; NULL for an ordinary interrupt */
};

static LIST_HEAD(lines);

bool armpmu_x_line_is_taken(const struct armpmu_x_wiring *wiring)
{
	struct armpmu_x_line *line;

	list_for_each_entry(line, &lines, link) {
		if (line->irq == wiring->irq)
			return false;
	}
	return irq_has_action(wiring->irq);
}

static int request_line(struct armpmu_x_line *line, const struct armpmu_x_wiring *wiring,
			irq_handler_t handler)
{
	const char *name = wiring->unit == ARMPMU_X_UNIT_SPE ? KBUILD_MODNAME "-spe" :
							       KBUILD_MODNAME "-pmu";
	int ret;

	if (!irq_check_status_bit(line->irq, IRQ_PER_CPU_DEVID))
		return irq_force_affinity(line->irq, cpumask_of(wiring->cpu)) ?:
		       request_irq(line->irq, handler,
				   IRQF_PERCPU | IRQF_NOBALANCING | IRQF_NO_THREAD | IRQF_NO_AUTOEN,
				   name, line);

	line->cookie = alloc_percpu(int);
	if (!line->cookie)
		return -ENOMEM;
	ret = request_percpu_irq_affinity(line->irq, handler, name, line->affinity, line->cookie);
	if (ret)
		free_percpu(line->cookie);
	return ret;
}

int armpmu_x_line_get(struct armpmu_x_line **result, const struct armpmu_x_wiring *wiring,
		      irq_handler_t handler)
{
	struct armpmu_x_line *line;
	int ret;

	armpmu_x_claims_assert_held();
	if (!wiring->irq)
		return 0;
	list_for_each_entry(line, &lines, link) {
		if (line->irq == wiring->irq && line->affinity == wiring->affinity)
			goto found;
	}
	/* Asking for one that is taken would fill the kernel's log. */
	if (armpmu_x_line_is_taken(wiring))
		return -EBUSY;

	line = kzalloc(sizeof(*line), GFP_KERNEL);
	if (!line)
		return -ENOMEM;
	line->irq = wiring->irq;
	line->affinity = wiring->affinity;
	ret = request_line(line, wiring, handler);
	if (ret) {
		kfree(line);
		return ret;
	}
	list_add(&line->link, &lines);
found:
	line->users++;
	WRITE_ONCE(*result, line);
	return 0;
}

static void enable_here(void *argument)
{
	const struct armpmu_x_line *line = argument;

	enable_percpu_irq(line->irq, IRQ_TYPE_NONE);
}

static void disable_here(void *argument)
{
	const struct armpmu_x_line *line = argument;

	disable_percpu_irq(line->irq);
}

void armpmu_x_line_enable(struct armpmu_x_line *line, const struct armpmu_x_cpu *cpu)
{
	if (line && line->cookie)
		armpmu_x_on_cpu(cpu, enable_here, line);
	else if (line)
		enable_irq(line->irq);
}

void armpmu_x_line_mask(struct armpmu_x_line *line)
{
	if (line->cookie)
		disable_here(line);
	else
		disable_irq_nosync(line->irq);
}

void armpmu_x_line_unmask(struct armpmu_x_line *line)
{
	if (line->cookie)
		enable_here(line);
	else
		enable_irq(line->irq);
}

void armpmu_x_line_put(struct armpmu_x_line **held, const struct armpmu_x_cpu *cpu)
{
	struct armpmu_x_line *line = *held;

	armpmu_x_claims_assert_held();
	if (!line)
		return;
	if (line->cookie)
		armpmu_x_on_cpu(cpu, disable_here, line);
	WRITE_ONCE(*held, NULL);
	if (--line->users)
		return;

	if (line->cookie)
		free_percpu_irq(line->irq, line->cookie);
	else
		free_irq(line->irq, line);
	list_del(&line->link);
	free_percpu(line->cookie);
	kfree(line);
}
