/* SPDX-License-Identifier: GPL-2.0-only */
/* The tasks that sessions follow. */
#ifndef ARMPMU_X_SESSION_TASKS_H
#define ARMPMU_X_SESSION_TASKS_H

#include <linux/hashtable.h>

#include "session/session.h"

#define ARMPMU_X_TASK_HASH_BITS		12

/* One thread, as followed by one session. */
struct armpmu_x_task {
	struct hlist_node hash;
	struct task_struct *key;	/* NULL once the thread has exited or been dropped */
	struct armpmu_x_session *session;
	bool awaits_exec;		/* it is not measured until its next exec */
	bool inherits;			/* its children are followed too */
	u32 nr_counts;
	struct list_head link;		/* in the session's list, or among its spares */
	struct armpmu_x_thread thread;
	struct rcu_head rcu;
	struct armpmu_x_count counts[];	/* with ARMPMU_X_CONFIG_PER_THREAD */
};

extern DECLARE_HASHTABLE(armpmu_x_tasks, ARMPMU_X_TASK_HASH_BITS);

/*
 * The session's entry for the task @key, or NULL if that task is not to be measured
 * now. Interrupts must be off, which keeps the entry from being freed.
 */
static inline struct armpmu_x_task *armpmu_x_task_find(const struct armpmu_x_session *session,
						       const struct task_struct *key)
{
	struct armpmu_x_task *task;

	hash_for_each_possible_rcu(armpmu_x_tasks, task, hash, (uintptr_t)key, irqs_disabled()) {
		if (READ_ONCE(task->key) == key && task->session == session)
			return READ_ONCE(task->awaits_exec) ? NULL : task;
	}
	return NULL;
}

void armpmu_x_tasks_init(struct armpmu_x_session *session);

/* Called by the tracepoint probes, in the task itself or, for a fork, in its parent. */
void armpmu_x_tasks_fork(struct task_struct *child);
void armpmu_x_tasks_exec(bool undumpable);
void armpmu_x_tasks_exit(void);

int armpmu_x_tasks_follow(struct armpmu_x_session *session, const struct armpmu_x_follow *follow,
			  struct armpmu_x_refusal *err);

/* Stop following all of a session's tasks. Its contexts must be detached. */
void armpmu_x_tasks_release(struct armpmu_x_session *session);

/*
 * Copy out the thread after @previous, or the first if that is NULL. Returns that
 * thread, or NULL at the end. Only for a session that counts per thread, whose entries
 * are never removed.
 */
struct armpmu_x_task *armpmu_x_task_copy_next(struct armpmu_x_session *session,
					      struct armpmu_x_task *previous,
					      struct armpmu_x_thread *thread,
					      struct armpmu_x_count *counts);

#endif
