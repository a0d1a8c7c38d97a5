// SPDX-License-Identifier: GPL-2.0-only
/* The part of a context that the units share, and finding the session that owns a unit. */
#include <linux/poll.h>

#include "core/compat.h"
#include "core/context.h"
#include "core/error.h"

/* On PREEMPT_RT this runs in a thread, as it must: a wait queue's lock sleeps there. */
static void wake_reader(struct irq_work *work)
{
	struct armpmu_x_context *context = container_of(work, typeof(*context), wakeup);
	struct eventfd_ctx *eventfd = READ_ONCE(context->eventfd);

	if (eventfd)
		eventfd_signal(eventfd);
	else
		wake_up_interruptible_poll(context->readers, EPOLLIN | EPOLLRDNORM);
}

int armpmu_x_context_init(struct armpmu_x_context *context, unsigned int cpu,
			  const struct armpmu_x_session_config *config,
			  struct pid_namespace *pid_ns, wait_queue_head_t *readers)
{
	context->cpu = armpmu_x_cpu(cpu);
	context->config = config;
	context->pid_ns = pid_ns;
	context->readers = readers;
	context->follows_tasks = (config->flags & ARMPMU_X_CONFIG_TASKS) || config->gated;
	context->status.cpu = cpu;
	init_irq_work(&context->wakeup, wake_reader);
	return armpmu_x_buffer_alloc(&context->control, armpmu_x_control_bytes(config), cpu);
}

/* The context is detached, so nothing can queue another wake-up. */
void armpmu_x_context_destroy(struct armpmu_x_context *context)
{
	irq_work_sync(&context->wakeup);
	if (context->eventfd)
		eventfd_ctx_put(context->eventfd);
	armpmu_x_buffer_free(&context->control);
}

u32 armpmu_x_unit_session(const struct armpmu_x_cpu *cpu, u32 unit)
{
	const struct armpmu_x_context *context;

	armpmu_x_assert_hw_locked();
	list_for_each_entry(context, &cpu->contexts, link) {
		if (context->units & unit)
			return context->session_id;
	}
	return 0;
}

int armpmu_x_unit_check_free(const struct armpmu_x_cpu *cpu, u32 unit,
			     struct armpmu_x_refusal *err)
{
	armpmu_x_assert_hw_locked();
	if (cpu->session_units & unit)
		return armpmu_x_refuse(err, ARMPMU_X_REASON_HELD_BY_SESSION,
				       armpmu_x_unit_session(cpu, unit));
	if (cpu->raw_units & unit)
		return armpmu_x_refuse(err, ARMPMU_X_REASON_HELD_BY_RAW, 0);
	return 0;
}
