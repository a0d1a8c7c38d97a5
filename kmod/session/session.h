/* SPDX-License-Identifier: GPL-2.0-only */
/* A session: what one open file measures, on all of its CPUs. */
#ifndef ARMPMU_X_SESSION_SESSION_H
#define ARMPMU_X_SESSION_SESSION_H

#include <linux/cpumask.h>
#include <linux/list.h>
#include <linux/sched.h>
#include <linux/workqueue.h>

#include "api/file.h"
#include "core/pages.h"

struct armpmu_x_context;
struct armpmu_x_cpu;

/* What was asked for, once it is known to be well formed. It never changes. */
struct armpmu_x_session_config {
	u32 flags;
	u32 units;
	u32 ring_bytes;
	u32 branch_types;
	u32 branch_levels;
	u32 nr_events;
	u32 nr_groups;
	bool samples;			/* some event has a period */
	struct armpmu_x_event *events;
	struct armpmu_x_spe_config spe;
	cpumask_var_t cpus;
};

/* The tasks that a session follows: see session/tasks.c, whose lock guards this. */
struct armpmu_x_followed {
	struct list_head all;
	u32 count;
	u64 missed;
	u64 dropped;
};

struct armpmu_x_session {
	struct armpmu_x_session_config config;
	struct armpmu_x_context **contexts; /* by CPU number; NULL for CPUs not asked for */
	struct pid_namespace *pid_ns;
	wait_queue_head_t *readers;

	struct list_head link;		/* in armpmu_x_sessions */
	u32 id;
	bool started;			/* under the claims lock */
	struct pid *owner;		/* keeps @pid_ns alive */
	kuid_t uid;
	char comm[TASK_COMM_LEN];
	struct armpmu_x_charge charge;
	struct delayed_work notify_work;
	struct armpmu_x_followed followed;
};

/* Under the claims lock, by rising id. */
extern struct list_head armpmu_x_sessions;

#define armpmu_x_for_each_session_cpu(id, session)	for_each_cpu(id, (session)->config.cpus)

/* Each CPU has a control page if it has a ring. */
static inline u32 armpmu_x_control_bytes(const struct armpmu_x_session_config *config)
{
	return config->ring_bytes || config->spe.ring_bytes ? PAGE_SIZE : 0;
}

int armpmu_x_config_read(struct armpmu_x_session_config *config, const struct armpmu_x_config *uconfig,
			 struct armpmu_x_refusal *err);
void armpmu_x_config_free(struct armpmu_x_session_config *config);
/* Under the claims lock. */
int armpmu_x_config_check_caps(const struct armpmu_x_session_config *config,
			       struct armpmu_x_refusal *err);

struct armpmu_x_context *armpmu_x_session_context(const struct armpmu_x_session *session,
						  unsigned int cpu);
/* Bring each online CPU's context up to date with the session. Under the claims lock. */
void armpmu_x_session_sync(struct armpmu_x_session *session);
void armpmu_x_session_destroy(struct armpmu_x_session *session);

/* Under the claims lock. */
void armpmu_x_sessions_cpu_online(struct armpmu_x_cpu *cpu);
void armpmu_x_sessions_cpu_offline(struct armpmu_x_cpu *cpu);

/* Ioctls. All but the first are called on a configured file. */
int armpmu_x_session_configure(struct armpmu_x_file *file, void *uconfig);
int armpmu_x_session_start(struct armpmu_x_file *file, void *none);
int armpmu_x_session_stop(struct armpmu_x_file *file, void *none);

/* api/read.c */
int armpmu_x_read_counts(struct armpmu_x_file *file, void *read);
int armpmu_x_read_threads(struct armpmu_x_file *file, void *read);
int armpmu_x_read_status(struct armpmu_x_file *file, void *read);

/* api/mmap.c: what the reader of the rings calls. Only SET_WAKEUP is under the file's lock. */
int armpmu_x_mmap(const struct armpmu_x_session *session, struct vm_area_struct *vma);
bool armpmu_x_poll(const struct armpmu_x_session *session);
int armpmu_x_flush(struct armpmu_x_session *session, const struct armpmu_x_cpu_arg *where,
		   struct armpmu_x_refusal *err);
int armpmu_x_set_wakeup(struct armpmu_x_file *file, void *where);

#endif
