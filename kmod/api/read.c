// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reading a session's totals. All of its CPUs fill in a snapshot at once, under
 * hw_lock. The snapshot is copied to user space after the lock is dropped.
 */
#include <linux/sched/clock.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "api/read.h"
#include "core/error.h"
#include "core/uaccess.h"
#include "session/context.h"
#include "session/switch.h"
#include "session/tasks.h"

/* A row for each CPU of the session. Either array may be NULL. */
struct snapshot {
	struct armpmu_x_session *session;
	struct armpmu_x_count *counts;
	struct armpmu_x_status *status;
};

static size_t row_of(const struct snapshot *snapshot, unsigned int cpu)
{
	return bitmap_weight(cpumask_bits(snapshot->session->config.cpus), cpu);
}

/* Runs on the context's CPU with interrupts off, or on any CPU if the context is detached. */
static void take_row(const struct snapshot *snapshot, struct armpmu_x_session_context *sctx)
{
	const struct armpmu_x_session_config *config = &snapshot->session->config;
	size_t row = row_of(snapshot, sctx->base.cpu->id);
	struct armpmu_x_group *group;
	u64 now = sched_clock();

	armpmu_x_switch_account(sctx);
	if (snapshot->counts) {
		struct armpmu_x_count *counts = snapshot->counts + row * config->nr_events;

		armpmu_x_for_each_group(group, &sctx->pmu)
			armpmu_x_group_read(group, now, counts + group->index);
	}
	if (snapshot->status) {
		struct armpmu_x_status *status = &snapshot->status[row];

		if (sctx->spe.held)
			armpmu_x_spe_account_gap(&sctx->spe);
		*status = sctx->base.status;
		status->time_enabled = armpmu_x_context_time(&sctx->base, now);
		status->flags |= sctx->base.cpu->online ? 0 : ARMPMU_X_STATUS_OFFLINE;
	}
}

static void take_row_local(void *argument)
{
	const struct snapshot *snapshot = argument;

	take_row(snapshot, snapshot->session->contexts[smp_processor_id()]);
}

/* A CPU where the target has never run may be an isolated one. Its row needs no call. */
static bool needs_call(int cpu, void *argument)
{
	const struct snapshot *snapshot = argument;
	const struct armpmu_x_session_context *sctx = snapshot->session->contexts[cpu];
	u32 nr_events = snapshot->session->config.nr_events;
	size_t row = row_of(snapshot, cpu);

	if (!sctx->attached || READ_ONCE(sctx->base.active_since))
		return sctx->attached;
	for (u32 i = 0; snapshot->counts && i < nr_events; i++)
		snapshot->counts[row * nr_events + i].flags =
			READ_ONCE(sctx->pmu.events[i].flags) & ARMPMU_X_COUNT_UNSUPPORTED;
	if (snapshot->status)
		snapshot->status[row] = sctx->base.status;
	return false;
}

static void take(struct snapshot *snapshot, struct armpmu_x_read *read)
{
	struct armpmu_x_session *session = snapshot->session;
	unsigned int id;

	armpmu_x_hw_lock();
	on_each_cpu_cond_mask(needs_call, take_row_local, snapshot, true, session->config.cpus);
	read->time = sched_clock();
	armpmu_x_for_each_session_cpu(id, session) {
		if (!session->contexts[id]->attached)
			take_row(snapshot, session->contexts[id]);
	}
	armpmu_x_hw_unlock();
	read->missed_threads = READ_ONCE(session->followed.missed);
	read->dropped_threads = READ_ONCE(session->followed.dropped);
}

static int put_counts(const struct armpmu_x_read *read, const struct armpmu_x_count *counts,
		      u64 first, u64 number)
{
	int ret = 0;

	for (u64 i = 0; read->counts && i < number && !ret; i++)
		ret = armpmu_x_copy_element_to_user(&counts[i], sizeof(*counts), read->counts,
						    read->count_size, first + i);
	return ret;
}

static int put_row(const struct armpmu_x_read *read, const void *row, size_t size, u32 index)
{
	if (!read->rows)
		return 0;
	return armpmu_x_copy_element_to_user(row, size, read->rows, read->row_size, index);
}

int armpmu_x_read_counts(struct armpmu_x_session *session, struct armpmu_x_read *read)
{
	const struct armpmu_x_session_config *config = &session->config;
	struct snapshot snapshot = { .session = session };
	u32 nr_cpus = cpumask_weight(config->cpus);
	int ret;

	snapshot.counts = kvcalloc(nr_cpus * config->nr_events, sizeof(*snapshot.counts),
				   GFP_KERNEL_ACCOUNT);
	if (!snapshot.counts)
		return -ENOMEM;
	take(&snapshot, read);
	ret = put_counts(read, snapshot.counts, 0, min(read->nr_rows, nr_cpus) * config->nr_events);
	read->nr_rows = nr_cpus;
	kvfree(snapshot.counts);
	return ret;
}

int armpmu_x_read_status(struct armpmu_x_session *session, struct armpmu_x_read *read)
{
	u32 nr_cpus = cpumask_weight(session->config.cpus);
	struct snapshot snapshot = { .session = session };
	int ret = 0;

	snapshot.status = kvcalloc(nr_cpus, sizeof(*snapshot.status), GFP_KERNEL_ACCOUNT);
	if (!snapshot.status)
		return -ENOMEM;
	take(&snapshot, read);
	for (u32 row = 0; row < min(read->nr_rows, nr_cpus) && !ret; row++)
		ret = put_row(read, &snapshot.status[row], sizeof(*snapshot.status), row);
	read->nr_rows = nr_cpus;
	kvfree(snapshot.status);
	return ret;
}

int armpmu_x_read_threads(struct armpmu_x_session *session, struct armpmu_x_read *read,
			  struct armpmu_x_refusal *err)
{
	struct snapshot snapshot = { .session = session };
	u64 nr_events = session->config.nr_events;
	struct armpmu_x_task *task = NULL;
	struct armpmu_x_thread thread;
	struct armpmu_x_count *counts;
	int ret = 0;

	if (!(session->config.flags & ARMPMU_X_CONFIG_PER_THREAD))
		return armpmu_x_malformed(err);
	counts = kcalloc(nr_events, sizeof(*counts), GFP_KERNEL_ACCOUNT);
	if (!counts)
		return -ENOMEM;
	take(&snapshot, read); /* accounts the running threads' counts */
	for (u32 row = 0; row < read->nr_rows && !ret; row++) {
		task = armpmu_x_task_copy_next(session, task, &thread, counts);
		if (!task) {
			read->nr_rows = row;
			break;
		}
		ret = put_row(read, &thread, sizeof(thread), row) ?:
		      put_counts(read, counts, row * nr_events, nr_events);
		cond_resched();
	}
	/* The user's array may have ended before the list did. */
	if (task || !read->nr_rows)
		read->nr_rows = READ_ONCE(session->followed.count);
	kfree(counts);
	return ret;
}

/* Count @index of the cgroups' table, over all CPUs. It is supported if any that it ran on has it. */
static struct armpmu_x_count sum_cpus(const struct armpmu_x_session *session, u32 index)
{
	struct armpmu_x_count sum = {};
	unsigned int id;

	armpmu_x_for_each_session_cpu(id, session) {
		struct armpmu_x_count count = session->contexts[id]->cgroup_counts[index];

		sum.count += count.count;
		sum.time_enabled += count.time_enabled;
		sum.time_running += count.time_running;
		sum.flags |= count.flags;
	}
	if (sum.time_running)
		sum.flags &= ~ARMPMU_X_COUNT_UNSUPPORTED;
	return sum;
}

int armpmu_x_read_cgroups(struct armpmu_x_session *session, struct armpmu_x_read *read,
			  struct armpmu_x_refusal *err)
{
	const struct armpmu_x_session_config *config = &session->config;
	u32 nr_counts = min(read->nr_rows, config->nr_cgroups) * config->nr_events;
	struct snapshot snapshot = { .session = session };
	int ret = 0;

	if (!(config->flags & ARMPMU_X_CONFIG_PER_CGROUP))
		return armpmu_x_malformed(err);
	take(&snapshot, read); /* accounts the running cgroups' counts */
	for (u32 i = 0; i < nr_counts && !ret; i++) {
		struct armpmu_x_count sum = sum_cpus(session, i);

		ret = put_counts(read, &sum, i, 1);
		cond_resched();
	}
	read->nr_rows = config->nr_cgroups;
	return ret;
}
