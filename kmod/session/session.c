// SPDX-License-Identifier: GPL-2.0-only
/* A session's life, from CONFIGURE to the last close of its file. */
#include <linux/cred.h>
#include <linux/err.h>
#include <linux/nospec.h>
#include <linux/slab.h>

#include "core/error.h"
#include "core/pm.h"
#include "session/config.h"
#include "session/context.h"
#include "session/notify.h"
#include "session/session.h"
#include "session/switch.h"
#include "session/tasks.h"
#include "session/tracepoints.h"
#include "spe/device.h"

LIST_HEAD(armpmu_x_sessions);
static unsigned int nr_sessions;
static u32 last_id;

struct armpmu_x_session_context *
armpmu_x_session_find_context(const struct armpmu_x_session *session, unsigned int cpu)
{
	return cpu < nr_cpu_ids ? session->contexts[array_index_nospec(cpu, nr_cpu_ids)] : NULL;
}

static void free_session(struct armpmu_x_session *session)
{
	unsigned int id;

	for (id = 0; session->contexts && id < nr_cpu_ids; id++) {
		if (session->contexts[id])
			armpmu_x_session_context_destroy(session->contexts[id]);
	}
	kvfree(session->contexts);
	free_cpumask_var(session->target_cpus);
	armpmu_x_uncharge(&session->charge);
	armpmu_x_config_free(&session->config);
	put_pid(session->owner);
	kfree(session);
}

static struct armpmu_x_session *alloc_session(wait_queue_head_t *readers)
{
	struct armpmu_x_session *session = kzalloc(sizeof(*session), GFP_KERNEL_ACCOUNT);

	if (!session)
		return NULL;
	session->readers = readers;
	session->owner = get_pid(task_tgid(current));
	session->pid_ns = ns_of_pid(session->owner);
	session->uid = current_uid();
	get_task_comm(session->comm, current);
	armpmu_x_tasks_init(session);
	INIT_DELAYED_WORK(&session->notify_work, armpmu_x_notify_work);
	return session;
}

static int create_contexts(struct armpmu_x_session *session, struct armpmu_x_refusal *err)
{
	const struct armpmu_x_session_config *config = &session->config;
	u64 bytes = (u64)armpmu_x_control_bytes(config) + config->ring_bytes +
		    config->spe.ring_bytes + armpmu_x_cgroup_counts_bytes(config);
	unsigned int id;
	int ret;

	ret = armpmu_x_charge(&session->charge, bytes * cpumask_weight(config->cpus), err);
	if (ret)
		return ret;
	session->contexts = kvcalloc(nr_cpu_ids, sizeof(*session->contexts), GFP_KERNEL_ACCOUNT);
	if (!session->contexts || !zalloc_cpumask_var(&session->target_cpus, GFP_KERNEL))
		return -ENOMEM;
	if (!(config->flags & ARMPMU_X_CONFIG_TASKS) || (config->flags & ARMPMU_X_CONFIG_EXCLUSIVE))
		cpumask_copy(session->target_cpus, config->cpus);
	armpmu_x_for_each_session_cpu(id, session) {
		session->contexts[id] = armpmu_x_session_context_create(session, id);
		if (!session->contexts[id])
			return -ENOMEM;
	}
	return 0;
}

/* The kernel's driver restores leased counters after deep idle. Nothing restores the rest. */
static bool needs_pm(const struct armpmu_x_session_config *config)
{
	return armpmu_x_pmu_is_direct() || config->units != ARMPMU_X_UNIT_PMU;
}

/* Register the tracepoint probes, SPE driver and idle notifier that @config needs. */
static int get_callbacks(const struct armpmu_x_session_config *config)
{
	int ret = armpmu_x_tracepoints_get(config);

	if (ret)
		return ret;
	ret = config->units & ARMPMU_X_UNIT_SPE ? armpmu_x_spe_reserve() : 0;
	if (ret) {
		armpmu_x_tracepoints_put(config);
		return ret;
	}
	if (needs_pm(config))
		armpmu_x_pm_get();
	return 0;
}

static void put_callbacks(const struct armpmu_x_session_config *config)
{
	if (config->units & ARMPMU_X_UNIT_SPE)
		armpmu_x_spe_unreserve();
	armpmu_x_tracepoints_put(config);
	if (needs_pm(config))
		armpmu_x_pm_put();
}

/* Attach the contexts of the online CPUs, all or none, and list the session. */
static int claim_hardware(struct armpmu_x_session *session, struct armpmu_x_refusal *err)
{
	unsigned int id;
	int ret;

	armpmu_x_assert_hw_locked();
	if (nr_sessions == ARMPMU_X_MAX_SESSIONS)
		return armpmu_x_refuse(err, ARMPMU_X_REASON_SESSION_LIMIT, 0);
	ret = armpmu_x_config_check_caps(&session->config, err) ?:
	      armpmu_x_session_attach(session, session->config.cpus, err);
	if (ret)
		return ret;
	nr_sessions++;
	session->id = ++last_id;
	armpmu_x_for_each_session_cpu(id, session)
		session->contexts[id]->base.session_id = session->id;
	list_add_tail(&session->link, &armpmu_x_sessions);
	return 0;
}

struct armpmu_x_session *armpmu_x_session_create(const struct armpmu_x_config *uconfig,
						 wait_queue_head_t *readers,
						 struct armpmu_x_refusal *err)
{
	struct armpmu_x_session *session = alloc_session(readers);
	int ret;

	if (!session)
		return ERR_PTR(-ENOMEM);
	ret = armpmu_x_config_read(&session->config, uconfig, err) ?:
	      create_contexts(session, err) ?: get_callbacks(&session->config);
	if (ret)
		goto err_session;

	armpmu_x_hw_lock();
	ret = claim_hardware(session, err);
	armpmu_x_hw_unlock();
	if (ret)
		goto err_callbacks;
	return session;

err_callbacks:
	put_callbacks(&session->config);
err_session:
	free_session(session);
	return ERR_PTR(ret);
}

static void sync_local(void *argument)
{
	struct armpmu_x_session *session = argument;
	struct armpmu_x_session_context *sctx = session->contexts[smp_processor_id()];

	if (sctx->attached)
		armpmu_x_switch_sync(sctx, session->started);
}

void armpmu_x_session_sync(struct armpmu_x_session *session)
{
	armpmu_x_assert_hw_locked();
	on_each_cpu_mask(session->config.cpus, sync_local, session, true);
}

static void set_started(struct armpmu_x_session *session, bool started)
{
	armpmu_x_hw_lock();
	session->started = started;
	armpmu_x_session_sync(session);
	armpmu_x_hw_unlock();
}

void armpmu_x_session_start(struct armpmu_x_session *session)
{
	/* Send the notice first, so that its cost is not measured. */
	if (!session->started) {
		armpmu_x_notify_start(session);
		set_started(session, true);
	}
}

void armpmu_x_session_stop(struct armpmu_x_session *session)
{
	if (session->started) {
		set_started(session, false);
		armpmu_x_notify_stop(session);
	}
}

/*
 * The order makes the session safe to free. Once it is detached, no interrupt or
 * context switch can reach it. Once it is off the list, neither can hotplug or netlink.
 * Once its tasks are released, neither can a fork.
 */
void armpmu_x_session_destroy(struct armpmu_x_session *session)
{
	armpmu_x_session_stop(session);
	armpmu_x_hw_lock();
	armpmu_x_session_detach(session, session->config.cpus);
	list_del(&session->link);
	nr_sessions--;
	armpmu_x_hw_unlock();
	armpmu_x_tasks_release(session);
	put_callbacks(&session->config);
	free_session(session);
}

/* The context could not attach and will measure nothing, so flag its totals. */
static void mark_incomplete(struct armpmu_x_session_context *sctx)
{
	sctx->base.status.flags |= ARMPMU_X_STATUS_INCOMPLETE;
	for (u32 i = 0; i < sctx->session->config.nr_events; i++)
		sctx->pmu.events[i].flags |= ARMPMU_X_COUNT_DISTURBED;
}

void armpmu_x_sessions_cpu_online(struct armpmu_x_cpu *cpu)
{
	struct armpmu_x_session *session;
	struct armpmu_x_refusal unused;

	armpmu_x_assert_hw_locked();
	list_for_each_entry(session, &armpmu_x_sessions, link) {
		struct armpmu_x_session_context *sctx = session->contexts[cpu->id];

		if (sctx && armpmu_x_session_attach(session, cpumask_of(cpu->id), &unused))
			mark_incomplete(sctx);
		else if (sctx)
			armpmu_x_on_cpu(cpu, sync_local, session);
	}
}

void armpmu_x_sessions_cpu_offline(struct armpmu_x_cpu *cpu)
{
	struct armpmu_x_session *session;

	armpmu_x_assert_hw_locked();
	list_for_each_entry(session, &armpmu_x_sessions, link) {
		if (session->contexts[cpu->id])
			armpmu_x_session_detach(session, cpumask_of(cpu->id));
	}
}
