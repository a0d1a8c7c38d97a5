/* SPDX-License-Identifier: GPL-2.0-only */
/* A session: what one open file measures, on all of its CPUs. */
#ifndef ARMPMU_X_SESSION_SESSION_H
#define ARMPMU_X_SESSION_SESSION_H

#include <linux/list.h>
#include <linux/sched.h>
#include <linux/workqueue.h>

#include "core/context.h"

struct armpmu_x_session_context;

/* The tasks that a session follows. tasks_lock in session/tasks.c guards this. */
struct armpmu_x_followed {
	struct list_head all;
	u32 count;
	struct list_head spares;	/* entries for threads to come */
	u32 nr_spares;
	struct work_struct restock;
	u64 missed;			/* for lack of memory, or over the limit */
	u64 dropped;			/* because an exec left them not dumpable */
};

struct armpmu_x_session {
	struct armpmu_x_session_config config;
	struct armpmu_x_session_context **contexts; /* by CPU number; NULL if not asked for */
	cpumask_var_t target_cpus;	/* where its target may run, as far as is known */
	struct pid_namespace *pid_ns;
	wait_queue_head_t *readers;

	struct list_head link;		/* in armpmu_x_sessions */
	u32 id;
	bool started;			/* changes under both the file's lock and hw_lock */
	struct pid *owner;		/* keeps @pid_ns alive */
	kuid_t uid;
	char comm[TASK_COMM_LEN];
	struct armpmu_x_charge charge;
	struct delayed_work notify_work;
	struct armpmu_x_followed followed;
};

/* All sessions, in rising order of id. Needs hw_lock. */
extern struct list_head armpmu_x_sessions;

#define armpmu_x_for_each_session_cpu(id, session)	for_each_cpu(id, (session)->config.cpus)

/*
 * Check @uconfig, allocate the rings and claim the hardware. Returns an ERR_PTR() on failure.
 * The caller serializes these four calls for one session, and keeps @readers alive.
 */
struct armpmu_x_session *armpmu_x_session_create(const struct armpmu_x_config *uconfig,
						 wait_queue_head_t *readers,
						 struct armpmu_x_refusal *err);
void armpmu_x_session_start(struct armpmu_x_session *session);
void armpmu_x_session_stop(struct armpmu_x_session *session);
void armpmu_x_session_destroy(struct armpmu_x_session *session);

/* NULL if @cpu, which may come from user space, is not one of the session's. */
struct armpmu_x_session_context *
armpmu_x_session_find_context(const struct armpmu_x_session *session, unsigned int cpu);

/* Under hw_lock. Run armpmu_x_switch_sync() on each online CPU of the session. */
void armpmu_x_session_sync(struct armpmu_x_session *session);

/* Under hw_lock. Attach or detach every session's context for @cpu. */
void armpmu_x_sessions_cpu_online(struct armpmu_x_cpu *cpu);
void armpmu_x_sessions_cpu_offline(struct armpmu_x_cpu *cpu);

#endif
