// SPDX-License-Identifier: GPL-2.0-only
/* Creating a context, and claiming and releasing its units. */
#include <linux/slab.h>

#include "session/context.h"
#include "session/session.h"
#include "session/switch.h"

struct armpmu_x_session_context *armpmu_x_session_context_create(struct armpmu_x_session *session,
								 unsigned int cpu)
{
	struct armpmu_x_session_context *sctx;

	/* The size is rounded up so that it shares no cache line with another CPU's context. */
	sctx = kzalloc_node(ALIGN(sizeof(*sctx), cache_line_size()), GFP_KERNEL_ACCOUNT,
			    cpu_to_node(cpu));
	if (!sctx)
		return NULL;
	sctx->session = session;
	sctx->per_thread = session->config.flags & ARMPMU_X_CONFIG_PER_THREAD;

	if (armpmu_x_context_init(&sctx->base, cpu, &session->config, session->pid_ns,
				  session->readers) ||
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
	kfree(sctx);
}

static void release_units(struct armpmu_x_session_context *sctx)
{
	armpmu_x_spe_detach(&sctx->spe);
	armpmu_x_brbe_detach(&sctx->pmu.brbe);
	if (sctx->pmu.nr_groups)
		armpmu_x_pmu_detach(&sctx->pmu);
}

static int attach_unit(struct armpmu_x_session_context *sctx, u32 unit,
		       struct armpmu_x_refusal *err)
{
	const struct armpmu_x_caps *caps = &sctx->base.cpu->caps;

	switch (sctx->base.config->units & unit) {
	case ARMPMU_X_UNIT_PMU:
		return armpmu_x_pmu_attach(&sctx->pmu, err);
	case ARMPMU_X_UNIT_SPE:
		if (armpmu_x_spe_unavailable_reason(caps))
			return 0;
		return armpmu_x_spe_attach(&sctx->spe, err);
	case ARMPMU_X_UNIT_BRBE:
		/* With no sampled counter on this CPU, nothing would read the branches. */
		if (armpmu_x_brbe_unavailable_reason(caps) || !sctx->pmu.brbe.counter)
			return 0;
		return armpmu_x_brbe_attach(&sctx->pmu.brbe, err);
	default:
		return 0;
	}
}

int armpmu_x_session_context_attach(struct armpmu_x_session_context *sctx,
				    struct armpmu_x_refusal *err)
{
	struct armpmu_x_context *context = &sctx->base;
	struct armpmu_x_cpu *cpu = context->cpu;

	armpmu_x_assert_hw_locked();
	for (u32 unit = ARMPMU_X_UNIT_PMU; unit <= ARMPMU_X_UNIT_BRBE; unit <<= 1) {
		int ret = attach_unit(sctx, unit, err);

		if (ret) {
			err->unit = unit;
			err->cpu = cpu->id;
			release_units(sctx);
			return ret;
		}
	}
	sctx->attached = true;
	context->units = (sctx->pmu.nr_groups && cpu->caps.pmu_version ? ARMPMU_X_UNIT_PMU : 0) |
			 (sctx->spe.held ? ARMPMU_X_UNIT_SPE : 0) |
			 (sctx->pmu.brbe.held ? ARMPMU_X_UNIT_BRBE : 0);
	context->status.units |= context->units;
	list_add_tail(&context->link, &cpu->contexts);
	return 0;
}

static void stop_local(void *sctx)
{
	armpmu_x_switch_sync(sctx, false);
}

void armpmu_x_session_context_detach(struct armpmu_x_session_context *sctx)
{
	armpmu_x_assert_hw_locked();
	if (!sctx->attached)
		return;
	if (sctx->base.started)
		armpmu_x_on_cpu(sctx->base.cpu, stop_local, sctx);
	release_units(sctx);
	list_del(&sctx->base.link);
	sctx->attached = false;
}
