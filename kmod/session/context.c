// SPDX-License-Identifier: GPL-2.0-only
/*
 * Creating a context, and claiming and releasing its units. What may sleep is done for one CPU
 * after another, without interrupting them. The rest is done on all of them at once.
 */
#include <linux/mm.h>
#include <linux/slab.h>

#include "core/error.h"
#include "session/context.h"
#include "session/session.h"
#include "session/switch.h"
#include "spe/device.h"

struct armpmu_x_session_context *armpmu_x_session_context_create(struct armpmu_x_session *session,
								 unsigned int cpu)
{
	size_t counts_bytes = armpmu_x_cgroup_counts_bytes(&session->config);
	struct armpmu_x_session_context *sctx;

	/* The size is rounded up so that it shares no cache line with another CPU's context. */
	sctx = kzalloc_node(ALIGN(sizeof(*sctx), cache_line_size()), GFP_KERNEL_ACCOUNT,
			    cpu_to_node(cpu));
	if (!sctx)
		return NULL;
	sctx->session = session;
	sctx->base.target_cpus = session->target_cpus;
	if (counts_bytes)
		sctx->cgroup_counts = kvzalloc_node(counts_bytes, GFP_KERNEL_ACCOUNT,
						    cpu_to_node(cpu));

	if (armpmu_x_context_init(&sctx->base, cpu, &session->config, session->pid_ns,
				  session->readers) ||
	    (counts_bytes && !sctx->cgroup_counts) ||
	    armpmu_x_pmu_context_init(&sctx->pmu, &sctx->base) ||
	    armpmu_x_spe_init(&sctx->spe, &sctx->base)) {
		armpmu_x_session_context_destroy(sctx);
		return NULL;
	}
	return sctx;
}

void armpmu_x_session_context_destroy(struct armpmu_x_session_context *sctx)
{
	armpmu_x_spe_destroy(&sctx->spe);
	armpmu_x_pmu_context_destroy(&sctx->pmu);
	armpmu_x_context_destroy(&sctx->base);
	kvfree(sctx->cgroup_counts);
	kfree(sctx);
}

static int prepare_unit(struct armpmu_x_session_context *sctx, u32 unit,
			struct armpmu_x_refusal *err)
{
	struct armpmu_x_context *context = &sctx->base;
	const struct armpmu_x_caps *caps = &context->cpu->caps;
	int ret;

	if (unit == ARMPMU_X_UNIT_PMU)
		return armpmu_x_pmu_prepare(&sctx->pmu, err);
	if (unit == ARMPMU_X_UNIT_SPE && !armpmu_x_spe_unavailable_reason(caps))
		ret = armpmu_x_spe_prepare(&sctx->spe, err);
	else if (unit == ARMPMU_X_UNIT_BRBE && !armpmu_x_brbe_unavailable_reason(caps))
		ret = armpmu_x_unit_check_free(context->cpu, unit, err);
	else
		return 0;
	if (!ret)
		context->units |= unit;
	return ret;
}

static int attach_unit(struct armpmu_x_session_context *sctx, u32 unit,
		       struct armpmu_x_refusal *err)
{
	if (unit == ARMPMU_X_UNIT_PMU)
		return armpmu_x_pmu_attach(&sctx->pmu, err);
	if (unit == ARMPMU_X_UNIT_BRBE && sctx->pmu.brbe.counter)
		return armpmu_x_brbe_attach(&sctx->pmu.brbe, err);
	if (unit == ARMPMU_X_UNIT_SPE)
		armpmu_x_spe_attach(&sctx->spe);
	else	/* with no sampled counter on this CPU, nothing would read the branches */
		sctx->base.units &= ~unit;
	return 0;
}

static int for_units(struct armpmu_x_session_context *sctx, u32 units, struct armpmu_x_refusal *err,
		     int (*step)(struct armpmu_x_session_context *sctx, u32 unit,
				 struct armpmu_x_refusal *err))
{
	for (u32 unit = ARMPMU_X_UNIT_PMU; unit <= ARMPMU_X_UNIT_BRBE; unit <<= 1) {
		int ret = units & unit ? step(sctx, unit, err) : 0;

		if (ret) {
			err->unit = unit;
			err->cpu = sctx->base.cpu->id;
			return ret;
		}
	}
	return 0;
}

/* A context that fails is left attached in part, for detach_local() to undo. */
static void attach_local(void *argument)
{
	struct armpmu_x_session *session = argument;
	struct armpmu_x_session_context *sctx = session->contexts[smp_processor_id()];
	struct armpmu_x_context *context = &sctx->base;

	if (!context->cpu->online)
		return;
	armpmu_x_refusal_clear(&sctx->refusal);
	sctx->error = for_units(sctx, context->units, &sctx->refusal, attach_unit);
	sctx->attached = true;
	list_add_tail(&context->link, &context->cpu->contexts);
	if (!sctx->error)
		context->status.units |= context->units;
}

static void detach_local(void *argument)
{
	struct armpmu_x_session *session = argument;
	struct armpmu_x_session_context *sctx = session->contexts[smp_processor_id()];

	if (!sctx->attached)
		return;
	armpmu_x_switch_sync(sctx, false);
	armpmu_x_spe_detach(&sctx->spe);
	armpmu_x_brbe_detach(&sctx->pmu.brbe);
	if (sctx->base.units & ARMPMU_X_UNIT_PMU)
		armpmu_x_pmu_detach(&sctx->pmu);
	list_del(&sctx->base.link);
	sctx->attached = false;
}

void armpmu_x_session_detach(struct armpmu_x_session *session, const struct cpumask *cpus)
{
	unsigned int id;

	armpmu_x_assert_hw_locked();
	on_each_cpu_mask(cpus, detach_local, session, true);
	armpmu_x_share_settle(cpus, cpu_none_mask, NULL);
	for_each_cpu(id, cpus) {
		struct armpmu_x_session_context *sctx = session->contexts[id];

		if (sctx->base.units & ARMPMU_X_UNIT_SPE)
			armpmu_x_spe_device_put(sctx->base.cpu);
		if (sctx->base.units & ARMPMU_X_UNIT_PMU)
			armpmu_x_pmu_finish(&sctx->pmu);
		sctx->base.units = 0;
	}
}

static int try_attach(struct armpmu_x_session *session, const struct cpumask *cpus,
		      struct armpmu_x_refusal *err)
{
	unsigned int id;

	for_each_cpu(id, cpus) {
		u32 units = armpmu_x_cpu(id)->online ? session->config.units : 0;
		int ret = for_units(session->contexts[id], units, err, prepare_unit);

		if (ret)
			return ret;
	}
	on_each_cpu_mask(cpus, attach_local, session, true);
	for_each_cpu(id, cpus) {
		const struct armpmu_x_session_context *sctx = session->contexts[id];

		if (sctx->attached && sctx->error) {
			*err = sctx->refusal;
			return sctx->error;
		}
	}
	return session->config.nr_events ? armpmu_x_share_settle(cpus, session->target_cpus, err) : 0;
}

int armpmu_x_session_attach(struct armpmu_x_session *session, const struct cpumask *cpus,
			    struct armpmu_x_refusal *err)
{
	int ret;

	armpmu_x_assert_hw_locked();
	ret = try_attach(session, cpus, err);
	if (ret)
		armpmu_x_session_detach(session, cpus);
	return ret;
}
