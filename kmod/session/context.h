/* SPDX-License-Identifier: GPL-2.0-only */
/* A whole context: the shared part from core/context.h, and each unit's own state. */
#ifndef ARMPMU_X_SESSION_CONTEXT_H
#define ARMPMU_X_SESSION_CONTEXT_H

#include "core/context.h"
#include "pmu/context.h"
#include "spe/spe.h"

struct armpmu_x_session;

struct armpmu_x_session_context {
	struct list_head link;		/* in its CPU's list of started contexts */
	struct armpmu_x_session *session;
	struct armpmu_x_count *counts;	/* of the running target's thread or cgroup, or NULL */
	struct armpmu_x_count *cgroup_counts; /* a row for each cgroup, or NULL */
	u64 recalled_at;		/* the target's user PC, if it has yet to be preempted for leases */
	bool attached;
	int error;			/* why it could not attach */
	struct armpmu_x_refusal refusal;

	struct armpmu_x_context base;
	struct armpmu_x_pmu_context pmu;
	struct armpmu_x_spe spe;

	u64 noticed[ARMPMU_X_NOTICE_BUFFER_FAULT + 1]; /* the value that each notice last gave */
};

static inline size_t armpmu_x_cgroup_counts_bytes(const struct armpmu_x_session_config *config)
{
	if (!(config->flags & ARMPMU_X_CONFIG_PER_CGROUP))
		return 0;
	return sizeof(struct armpmu_x_count) * config->nr_cgroups * config->nr_events;
}

struct armpmu_x_session_context *armpmu_x_session_context_create(struct armpmu_x_session *session,
								 unsigned int cpu);
/* The context must be detached. */
void armpmu_x_session_context_destroy(struct armpmu_x_session_context *sctx);

/*
 * Under hw_lock. Attach the session's contexts on those of @cpus that are online, all or none,
 * or detach them. A context leaves out a unit that its CPU can never use.
 */
int armpmu_x_session_attach(struct armpmu_x_session *session, const struct cpumask *cpus,
			    struct armpmu_x_refusal *err);
void armpmu_x_session_detach(struct armpmu_x_session *session, const struct cpumask *cpus);

#endif
