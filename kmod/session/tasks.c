// SPDX-License-Identifier: GPL-2.0-only
/*
 * The tasks that sessions follow, in a hash table keyed by their task_struct.
 *
 * tasks_lock orders FOLLOW against every fork, exec and exit, so no thread is missed
 * and no key outlives its task. A context switch reads the table under RCU.
 */
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/spinlock.h>

#include "core/error.h"
#include "session/switch.h"
#include "session/tasks.h"

DEFINE_HASHTABLE(armpmu_x_tasks, ARMPMU_X_TASK_HASH_BITS);
static DEFINE_SPINLOCK(tasks_lock);

/* This also visits the entries of other tasks in the same bucket. */
#define for_each_in_bucket(task, spare, of) \
	hash_for_each_possible_safe(armpmu_x_tasks, task, spare, hash, (uintptr_t)(of))

static bool counts_per_thread(const struct armpmu_x_session *session)
{
	return session->config.flags & ARMPMU_X_CONFIG_PER_THREAD;
}

static struct armpmu_x_task *alloc_task(const struct armpmu_x_session *session, gfp_t gfp)
{
	struct armpmu_x_task *task;

	return kzalloc(struct_size(task, counts,
				   counts_per_thread(session) ? session->config.nr_events : 0),
		       gfp | __GFP_ACCOUNT | __GFP_NOWARN);
}

/* Refresh the ids and the name, which an exec can change. */
static void identify(struct armpmu_x_task *task)
{
	lockdep_assert_held(&tasks_lock);
	task->thread.pid = armpmu_x_pid_of(task->key, task->session->pid_ns);
	task->thread.tid = armpmu_x_tid_of(task->key, task->session->pid_ns);
	strscpy_pad(task->thread.comm, task->key->comm, sizeof(task->thread.comm));
}

static bool is_followed(const struct armpmu_x_session *session, const struct task_struct *key)
{
	struct armpmu_x_task *task;
	struct hlist_node *spare;

	lockdep_assert_held(&tasks_lock);
	for_each_in_bucket(task, spare, key) {
		if (task->key == key && task->session == session)
			return true;
	}
	return false;
}

/* Follow the thread @key. Its entry comes from @spares if there is one, or is allocated here. */
static void add_task(struct armpmu_x_session *session, struct task_struct *key, bool awaits_exec,
		     struct list_head *spares)
{
	struct armpmu_x_followed *followed = &session->followed;
	struct armpmu_x_task *task = NULL;

	lockdep_assert_held(&tasks_lock);
	if (is_followed(session, key))
		return;
	if (followed->count < ARMPMU_X_MAX_THREADS && spares && !list_empty(spares)) {
		task = list_first_entry(spares, typeof(*task), link);
		list_del(&task->link);
	} else if (followed->count < ARMPMU_X_MAX_THREADS) {
		task = alloc_task(session, GFP_ATOMIC);
	}
	if (!task) {
		followed->missed++;
		return;
	}
	task->key = key;
	task->session = session;
	task->awaits_exec = awaits_exec;
	identify(task);
	followed->count++;
	list_add_tail(&task->link, &followed->all);
	hash_add_rcu(armpmu_x_tasks, &task->hash, (uintptr_t)key);
}

static void discard(struct armpmu_x_task *task)
{
	lockdep_assert_held(&tasks_lock);
	task->session->followed.count--;
	list_del(&task->link);
	kfree_rcu(task, rcu);
}

/*
 * Stop following a task. A session that counts per thread keeps the entry, for its
 * counts. Interrupts are off, so RCU cannot free the entry before this CPU's contexts
 * have dropped it.
 */
static void release(struct armpmu_x_task *task)
{
	lockdep_assert_held(&tasks_lock);
	hash_del_rcu(&task->hash);
	WRITE_ONCE(task->key, NULL);
	if (!counts_per_thread(task->session))
		discard(task);
}

void armpmu_x_tasks_fork(struct task_struct *child)
{
	struct armpmu_x_task *parent;
	struct hlist_node *spare;
	unsigned long flags;

	spin_lock_irqsave(&tasks_lock, flags);
	for_each_in_bucket(parent, spare, current) {
		if (parent->key == current &&
		    parent->session->config.flags & ARMPMU_X_CONFIG_INHERIT)
			add_task(parent->session, child, parent->awaits_exec, NULL);
	}
	spin_unlock_irqrestore(&tasks_lock, flags);
}

/* The current task has called exec or is exiting. With @leaves, every session releases it. */
static void current_changes(bool leaves, bool gained_privileges)
{
	struct armpmu_x_task *task;
	struct hlist_node *spare;
	unsigned long flags;
	bool followed = false;

	spin_lock_irqsave(&tasks_lock, flags);
	for_each_in_bucket(task, spare, current) {
		if (task->key != current)
			continue;
		followed = true;
		task->session->followed.dropped += gained_privileges;
		if (!gained_privileges)
			identify(task);
		if (leaves)
			release(task);
		else
			WRITE_ONCE(task->awaits_exec, false);
	}
	if (followed)
		armpmu_x_switch_to(current);
	spin_unlock_irqrestore(&tasks_lock, flags);
}

void armpmu_x_tasks_exec(bool gained_privileges)
{
	current_changes(gained_privileges, gained_privileges);
}

void armpmu_x_tasks_exit(void)
{
	current_changes(true, false);
}

/* Returns whether any thread was alive. An exiting one may be past its tracepoint, so skip it. */
static bool follow_threads(struct armpmu_x_session *session, struct task_struct *target, u32 flags,
			   struct list_head *spares)
{
	struct task_struct *thread;
	bool alive = false;

	rcu_read_lock();
	spin_lock_irq(&tasks_lock);
	for_each_thread(target, thread) {
		if ((thread->flags & PF_EXITING) ||
		    (thread != target && (flags & ARMPMU_X_FOLLOW_ONE_THREAD)))
			continue;
		add_task(session, thread, flags & ARMPMU_X_FOLLOW_FROM_EXEC, spares);
		alive = true;
	}
	spin_unlock_irq(&tasks_lock);
	rcu_read_unlock();
	return alive;
}

/* Allocate the entries first, because follow_threads() cannot sleep. */
static int follow_process(struct armpmu_x_session *session, struct task_struct *target, u32 flags,
			  struct armpmu_x_refusal *err)
{
	u32 needed = flags & ARMPMU_X_FOLLOW_ONE_THREAD ? 1 : get_nr_threads(target);
	struct armpmu_x_task *task, *next;
	LIST_HEAD(spares);
	int ret = 0;

	if (READ_ONCE(session->followed.count) + needed > ARMPMU_X_MAX_THREADS)
		return armpmu_x_refuse(err, ARMPMU_X_REASON_THREAD_LIMIT, 0);
	while (needed-- && !ret) {
		task = alloc_task(session, GFP_KERNEL);
		if (task)
			list_add(&task->link, &spares);
		else
			ret = -ENOMEM;
	}
	if (!ret && !follow_threads(session, target, flags, &spares))
		ret = -ESRCH;
	list_for_each_entry_safe(task, next, &spares, link)
		kfree(task);
	return ret;
}

int armpmu_x_tasks_follow(struct armpmu_x_session *session, const struct armpmu_x_follow *follow,
			  struct armpmu_x_refusal *err)
{
	struct task_struct *target;
	int ret;

	if ((follow->flags & ~(ARMPMU_X_FOLLOW_FROM_EXEC | ARMPMU_X_FOLLOW_ONE_THREAD)) ||
	    follow->reserved || !(session->config.flags & ARMPMU_X_CONFIG_TASKS))
		return armpmu_x_malformed(err);

	rcu_read_lock();
	target = get_pid_task(find_pid_ns(follow->pid, session->pid_ns), PIDTYPE_PID);
	rcu_read_unlock();
	if (!target)
		return -ESRCH;
	ret = follow_process(session, target, follow->flags, err);
	put_task_struct(target);

	/* One of the threads may be running already. */
	armpmu_x_hw_lock();
	if (!ret && session->started)
		armpmu_x_session_sync(session);
	armpmu_x_hw_unlock();
	return ret;
}

void armpmu_x_tasks_release(struct armpmu_x_session *session)
{
	struct list_head *all = &session->followed.all;
	struct armpmu_x_task *task;

	/* Hold the lock for one task at a time. A child forked meanwhile joins the list. */
	do {
		spin_lock_irq(&tasks_lock);
		task = list_first_entry_or_null(all, typeof(*task), link);
		if (task && task->key)
			hash_del_rcu(&task->hash);
		if (task)
			discard(task);
		spin_unlock_irq(&tasks_lock);
	} while (task);
}

struct armpmu_x_task *armpmu_x_task_copy_next(struct armpmu_x_session *session,
					      struct armpmu_x_task *previous,
					      struct armpmu_x_thread *thread,
					      struct armpmu_x_count *counts)
{
	struct list_head *all = &session->followed.all, *next;
	struct armpmu_x_task *task = NULL;

	spin_lock_irq(&tasks_lock);
	next = previous ? previous->link.next : all->next;
	if (next != all) {
		task = list_entry(next, typeof(*task), link);
		if (task->key)
			identify(task);
		*thread = task->thread;
		memcpy(counts, task->counts, session->config.nr_events * sizeof(*counts));
	}
	spin_unlock_irq(&tasks_lock);
	return task;
}
