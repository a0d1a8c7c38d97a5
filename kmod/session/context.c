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
	const struct armpmu_x_request *request = &context->session->request;
	unsigned int cpu = context->cpu->id;

	if (request->samples) {
		context->ring.record = kmalloc_array_node(ARMPMU_X_RECORD_WORDS, sizeof(u64),
							  GFP_KERNEL_ACCOUNT, cpu_to_node(cpu));
		if (!context->ring.record)
			return -ENOMEM;
	}
	if (request->branch_types) {
		context->brbe.entries = kcalloc_node(ARMPMU_X_MAX_BRANCHES,
						     sizeof(*context->brbe.entries),
						     GFP_KERNEL_ACCOUNT, cpu_to_node(cpu));
		if (!context->brbe.entries)
			return -ENOMEM;
	}
	return armpmu_x_area_alloc(&context->control, armpmu_x_control_bytes(request), cpu) ?:
	       armpmu_x_area_alloc(&context->ring.area, request->ring_bytes, cpu) ?:
	       armpmu_x_area_alloc(&context->spe.ring.area, request->spe.ring_bytes, cpu);
}

struct armpmu_x_context *armpmu_x_context_create(struct armpmu_x_session *session, unsigned int cpu)
{
	const struct armpmu_x_request *request = &session->request;
	struct armpmu_x_context *context;

	/* Its size is rounded up so that it shares no cache line with another CPU's. */
	context = kzalloc_node(ALIGN(sizeof(*context), cache_line_size()), GFP_KERNEL_ACCOUNT,
			       cpu_to_node(cpu));
	if (!context)
		return NULL;
	context->session = session;
	context->cpu = armpmu_x_cpu(cpu);
	context->follows_tasks = request->flags & ARMPMU_X_CONFIG_TASKS;
	context->per_thread = request->flags & ARMPMU_X_CONFIG_PER_THREAD;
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
	armpmu_x_area_free(&context->spe.ring.area);
	armpmu_x_area_free(&context->ring.area);
	armpmu_x_area_free(&context->control);
	kfree(context->brbe.entries);
	kfree(context->ring.record);
	kfree(context);
}

static void let_go(struct armpmu_x_context *context)
{
	armpmu_x_spe_detach(context);
	armpmu_x_brbe_detach(context);
	if (context->nr_groups)
		armpmu_x_groups_detach(context);
}

static int attach_unit(struct armpmu_x_context *context, u32 unit, struct armpmu_x_refusal *why)
{
	const struct armpmu_x_caps *caps = &context->cpu->caps;

	switch (context->session->request.units & unit) {
	case ARMPMU_X_UNIT_PMU:
		return armpmu_x_groups_attach(context, why);
	case ARMPMU_X_UNIT_SPE:
		return armpmu_x_caps_spe_block(caps) ? 0 : armpmu_x_spe_attach(context, why);
	case ARMPMU_X_UNIT_BRBE:
		return armpmu_x_caps_brbe_block(caps) || !context->brbe.counter ? 0 :
		       armpmu_x_brbe_attach(context, why);
	default:
		return 0;
	}
}

/* All or nothing, except that a unit which this CPU can never use is left out. */
int armpmu_x_context_attach(struct armpmu_x_context *context, struct armpmu_x_refusal *why)
{
	armpmu_x_claims_assert_held();
	for (u32 unit = ARMPMU_X_UNIT_PMU; unit <= ARMPMU_X_UNIT_BRBE; unit <<= 1) {
		int ret = attach_unit(context, unit, why);

		if (ret) {
			why->unit = unit;
			why->cpu = context->cpu->id;
			let_go(context);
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

static void stop_here(void *context)
{
	armpmu_x_context_sync(context, false);
}

void armpmu_x_context_detach(struct armpmu_x_context *context)
{
	armpmu_x_claims_assert_held();
	if (!context->attached)
		return;
	if (context->started)
		armpmu_x_on_cpu(context->cpu, stop_here, context);
	let_go(context);
	context->attached = false;
}
