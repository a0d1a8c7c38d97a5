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
	struct task_struct *key;	/* NULL once it is let go; until then it cannot be freed */
	struct armpmu_x_session *session;
	bool awaits_exec;
	struct list_head link;		/* in the session's list */
	struct armpmu_x_thread thread;
	struct rcu_head rcu;
	struct armpmu_x_count counts[];	/* with ARMPMU_X_CONFIG_PER_THREAD */
};

extern DECLARE_HASHTABLE(armpmu_x_tasks, ARMPMU_X_TASK_HASH_BITS);

/* With interrupts off. NULL unless @key is to be measured now. */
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

/* From the tracepoints, in the task itself or, for a fork, in its parent. */
void armpmu_x_tasks_fork(struct task_struct *child);
void armpmu_x_tasks_exec(bool gained_privileges);
void armpmu_x_tasks_exit(void);

int armpmu_x_tasks_follow(struct armpmu_x_session *session, const struct armpmu_x_follow *follow,
			  struct armpmu_x_refusal *err);

/* Once the session's contexts are detached. */
void armpmu_x_tasks_release(struct armpmu_x_session *session);

/* For a session that counts per thread: copy the one after @previous, or the first. */
struct armpmu_x_task *armpmu_x_task_copy_next(struct armpmu_x_session *session,
					      struct armpmu_x_task *previous,
					      struct armpmu_x_thread *thread,
					      struct armpmu_x_count *counts);

#endif
