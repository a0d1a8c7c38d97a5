// SPDX-License-Identifier: GPL-2.0-only
/* A context's life: its memory, and its hold on the hardware. */
#include <linux/perf_event.h>
#include <linux/poll.h>
#include <linux/slab.h>

#include "core/compat.h"
#include "session/context.h"

static void wake_reader(struct irq_work *work)
{
	struct armpmu_x_context *context = container_of(work, typeof(*context), wakeup);
	struct eventfd_ctx *eventfd = READ_ONCE(context->eventfd);

	if (eventfd)
		eventfd_signal(eventfd);
	else
		wake_up_interruptible_poll(context->session->readers, EPOLLIN | EPOLLRDNORM);
}

static int alloc_rings(struct armpmu_x_context *context)
{
	const struct armpmu_x_session_config *config = &context->session->config;
	unsigned int cpu = context->cpu->id;

	if (config->samples) {
		context->ring.record = kmalloc_array_node(ARMPMU_X_RECORD_WORDS, sizeof(u64),
							  GFP_KERNEL_ACCOUNT, cpu_to_node(cpu));
		if (!context->ring.record)
			return -ENOMEM;
	}
	if (config->branch_types) {
		context->brbe.entries = kcalloc_node(ARMPMU_X_MAX_BRANCHES,
						     sizeof(*context->brbe.entries),
						     GFP_KERNEL_ACCOUNT, cpu_to_node(cpu));
		if (!context->brbe.entries)
			return -ENOMEM;
	}
	return armpmu_x_buffer_alloc(&context->control, armpmu_x_control_bytes(config), cpu) ?:
	       armpmu_x_buffer_alloc(&context->ring.buffer, config->ring_bytes, cpu) ?:
	       armpmu_x_buffer_alloc(&context->spe.buffer.ring, config->spe.ring_bytes, cpu);
}

struct armpmu_x_context *armpmu_x_context_create(struct armpmu_x_session *session, unsigned int cpu)
{
	const struct armpmu_x_session_config *config = &session->config;
	struct armpmu_x_context *context;

	/* Its size is rounded up so that it shares no cache line with another CPU's. */
	context = kzalloc_node(ALIGN(sizeof(*context), cache_line_size()), GFP_KERNEL_ACCOUNT,
			       cpu_to_node(cpu));
	if (!context)
		return NULL;
	context->session = session;
	context->cpu = armpmu_x_cpu(cpu);
	context->follows_tasks = config->flags & ARMPMU_X_CONFIG_TASKS;
	context->per_thread = config->flags & ARMPMU_X_CONFIG_PER_THREAD;
	context->ring.woken_at_tail = U64_MAX;
	context->status.cpu = cpu;
	init_irq_work(&context->wakeup, wake_reader);
	armpmu_x_spe_init(&context->spe);

	if (alloc_rings(context) || armpmu_x_groups_create(context)) {
		armpmu_x_context_destroy(context);
		return NULL;
	}
	return context;
}

/* It is detached, so nothing queues a wake-up any more. */
void armpmu_x_context_destroy(struct armpmu_x_context *context)
{
	irq_work_sync(&context->wakeup);
	if (context->eventfd)
		eventfd_ctx_put(context->eventfd);
	armpmu_x_groups_destroy(context);
	armpmu_x_buffer_free(&context->spe.buffer.ring);
	armpmu_x_buffer_free(&context->ring.buffer);
	armpmu_x_buffer_free(&context->control);
	kfree(context->brbe.entries);
	kfree(context->ring.record);
	kfree(context);
}

static void release(struct armpmu_x_context *context)
{
	armpmu_x_spe_detach(context);
	armpmu_x_brbe_detach(context);
	if (context->nr_groups)
		armpmu_x_groups_detach(context);
}

static int attach_unit(struct armpmu_x_context *context, u32 unit, struct armpmu_x_refusal *err)
{
	const struct armpmu_x_caps *caps = &context->cpu->caps;

	switch (context->session->config.units & unit) {
	case ARMPMU_X_UNIT_PMU:
		return armpmu_x_groups_attach(context, err);
	case ARMPMU_X_UNIT_SPE:
		return armpmu_x_spe_unavailable_reason(caps) ? 0 : armpmu_x_spe_attach(context, err);
	case ARMPMU_X_UNIT_BRBE:
		return armpmu_x_brbe_unavailable_reason(caps) || !context->brbe.counter ? 0 :
		       armpmu_x_brbe_attach(context, err);
	default:
		return 0;
	}
}

/* All or nothing, except that a unit which this CPU can never use is left out. */
int armpmu_x_context_attach(struct armpmu_x_context *context, struct armpmu_x_refusal *err)
{
	armpmu_x_assert_hw_locked();
	for (u32 unit = ARMPMU_X_UNIT_PMU; unit <= ARMPMU_X_UNIT_BRBE; unit <<= 1) {
		int ret = attach_unit(context, unit, err);

		if (ret) {
			err->unit = unit;
			err->cpu = context->cpu->id;
			release(context);
			return ret;
		}
	}
	context->attached = true;
	if (context->nr_groups && context->cpu->caps.pmu_version)
		context->status.units |= ARMPMU_X_UNIT_PMU;
	context->status.units |= (context->spe.held ? ARMPMU_X_UNIT_SPE : 0) |
				 (context->brbe.held ? ARMPMU_X_UNIT_BRBE : 0);
	return 0;
}

static void stop_local(void *context)
{
	armpmu_x_context_sync(context, false);
}

void armpmu_x_context_detach(struct armpmu_x_context *context)
{
	armpmu_x_assert_hw_locked();
	if (!context->attached)
		return;
	if (context->started)
		armpmu_x_on_cpu(context->cpu, stop_local, context);
	release(context);
	context->attached = false;
}
