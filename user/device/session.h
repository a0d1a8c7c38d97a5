/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A session of the module. From a zeroed struct:
 *
 *	open, configure, [pmux_ring_map()], [follow], start, [read], stop, [read], close
 *
 * Calls return 0 or -errno. A failure leaves its reason in @refusal, and is
 * explained on standard error unless @quiet is set.
 */
#ifndef PMUX_DEVICE_SESSION_H
#define PMUX_DEVICE_SESSION_H

#include <sys/types.h>

#include "armpmu_x.h"
#include "util/cpus.h"

/* See struct armpmu_x_config. */
struct pmux_session_plan {
	const struct pmux_cpus *cpus;
	u32 flags;
	u64 *cgroups;
	size_t nr_cgroups;
	uid_t uid;
	const struct armpmu_x_event *events;
	const char *const *names;	/* of the events, for messages; may be NULL */
	size_t nr_events;
	const struct armpmu_x_spe_config *spe;
	const struct armpmu_x_window_config *windows;
	u32 ring_bytes, stack_bytes;
	bool ring_may_shrink, spe_ring_may_shrink;	/* to fit the limits on locked memory */
	u32 branch_types, branch_levels;
};

struct pmux_session {
	bool quiet;			/* the caller's to set */
	bool is_open;
	int fd;
	struct armpmu_x_refusal refusal;

	u32 id;
	u32 *cpus;			/* rising */
	size_t nr_cpus, nr_events, nr_cgroups;
	u32 ring_bytes, spe_ring_bytes;	/* as granted */
};

/* Start from a zeroed struct, which each read reuses. */
struct pmux_counts {
	size_t nr_rows, nr_events;	/* a row is a CPU, a thread or a cgroup */
	struct armpmu_x_count *counts;
	struct armpmu_x_thread *threads; /* of each row, from pmux_session_read_threads() */
	u64 time;
	u64 missed_threads, dropped_threads;
};

int pmux_session_open(struct pmux_session *session);
int pmux_session_configure(struct pmux_session *session, const struct pmux_session_plan *plan);
/* @flags: ARMPMU_X_FOLLOW_* */
int pmux_session_follow(struct pmux_session *session, pid_t pid, u32 flags);
/* The same with no flags, where a process that has exited is no failure. */
int pmux_session_follow_if_alive(struct pmux_session *session, pid_t pid);
int pmux_session_start(struct pmux_session *session);
int pmux_session_stop(struct pmux_session *session);
/* Safe on a session that was never opened. */
void pmux_session_close(struct pmux_session *session);

int pmux_session_clock(struct pmux_session *session, struct armpmu_x_clock *clock);
int pmux_session_read_counts(struct pmux_session *session, struct pmux_counts *counts);
int pmux_session_read_threads(struct pmux_session *session, struct pmux_counts *counts);
int pmux_session_read_cgroups(struct pmux_session *session, struct pmux_counts *counts);
/* @status has room for each CPU of the session. */
int pmux_session_read_status(struct pmux_session *session, struct armpmu_x_status *status);
int pmux_session_set_wakeup(struct pmux_session *session, unsigned int cpu, int eventfd);
/* @cpu may be -1, for all. Silent, and safe in several threads at once. */
int pmux_session_flush(const struct pmux_session *session, int cpu);

/* Any other ioctl of the module. */
int pmux_session_call(struct pmux_session *session, unsigned long request, void *argument);

static inline const struct armpmu_x_count *pmux_counts_at(const struct pmux_counts *counts,
							  size_t row, size_t event)
{
	return &counts->counts[row * counts->nr_events + event];
}

void pmux_counts_free(struct pmux_counts *counts);

#endif
