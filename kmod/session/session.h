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
struct armpmu_x_request {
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
	struct armpmu_x_request request;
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
	struct delayed_work notices;
	struct armpmu_x_followed followed;
};

/* Under the claims lock, by rising id. */
extern struct list_head armpmu_x_sessions;

#define armpmu_x_for_each_session_cpu(id, session)	for_each_cpu(id, (session)->request.cpus)

/* Each CPU has a control page if it has a ring. */
static inline u32 armpmu_x_control_bytes(const struct armpmu_x_request *request)
{
	return request->ring_bytes || request->spe.ring_bytes ? PAGE_SIZE : 0;
}

int armpmu_x_request_read(struct armpmu_x_request *request, const struct armpmu_x_config *config,
			  struct armpmu_x_refusal *why);
void armpmu_x_request_free(struct armpmu_x_request *request);
/* session/config_caps.c: under the claims lock. */
int armpmu_x_request_check_possible(const struct armpmu_x_request *request,
				    struct armpmu_x_refusal *why);

struct armpmu_x_context *armpmu_x_session_context(const struct armpmu_x_session *session,
						  unsigned int cpu);
/* Bring each online CPU's context up to date with the session. Under the claims lock. */
void armpmu_x_session_sync(struct armpmu_x_session *session);
void armpmu_x_session_destroy(struct armpmu_x_session *session);

/* Under the claims lock. */
void armpmu_x_sessions_cpu_online(struct armpmu_x_cpu *cpu);
void armpmu_x_sessions_cpu_offline(struct armpmu_x_cpu *cpu);

/* Ioctls. All but the first are called on a configured file. */
int armpmu_x_session_configure(struct armpmu_x_file *file, void *config);
int armpmu_x_session_start(struct armpmu_x_file *file, void *none);
int armpmu_x_session_stop(struct armpmu_x_file *file, void *none);

/* api/read.c */
int armpmu_x_read_counts(struct armpmu_x_file *file, void *read);
int armpmu_x_read_threads(struct armpmu_x_file *file, void *read);
int armpmu_x_read_status(struct armpmu_x_file *file, void *read);

/* api/mmap.c: what the reader of the rings calls. Only SET_WAKEUP is under the file's lock. */
int armpmu_x_reader_map(const struct armpmu_x_session *session, struct vm_area_struct *vma);
bool armpmu_x_reader_is_wanted(const struct armpmu_x_session *session);
int armpmu_x_reader_flush(struct armpmu_x_session *session, const struct armpmu_x_cpu_arg *where,
			  struct armpmu_x_refusal *why);
int armpmu_x_reader_set_wakeup(struct armpmu_x_file *file, void *where);

#endif
