/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One run of a target: its command, its end, and the signals and commands that steer it.
 *
 *	pmux_run_prepare()	before the session is opened, and before any thread
 *	pmux_run_follow()	once it is configured; then start it, unless there is a delay
 *	pmux_run_release()
 *	pmux_run_wait()		until it says PMUX_RUN_ENDED; then stop the session
 *	pmux_run_finish()	always, whatever failed
 *
 * From the first pmux_run_prepare() on, SIGINT, SIGTERM and SIGHUP end a run
 * instead of pmux, SIGUSR2 asks for a snapshot, and SIGPIPE and SIGXFSZ only make
 * the write fail.
 */
#ifndef PMUX_WORKLOAD_RUN_H
#define PMUX_WORKLOAD_RUN_H

#include <signal.h>
#include <sys/resource.h>

#include "device/session.h"
#include "workload/control.h"
#include "workload/processes.h"

/* Start from a zeroed struct. After pmux_run_finish() it may be prepared again. */
struct pmux_run {
	/* The caller's to set. */
	bool stdout_to_stderr;		/* redirect the command's, as pmux's carries data */
	bool ignore_timeout;

	pid_t child;			/* or 0 */
	u64 start, end;			/* pmux_now() at the release, and when the end was seen */
	bool stopped;			/* by the timeout, a command, or the caller, who may set it */
	bool has_exited;		/* the target's own end was the run's */
	int signal;			/* that ended the run, or 0 */
	int command_signal;		/* that the command died of, unless it came from us; or 0 */
	struct rusage usage;		/* the command's, once finished */

	/* Private. */
	const struct pmux_target *target;
	sigset_t original_mask;
	bool has_original_mask, reaped, signal_reached_child, wants_snapshot;
	struct pmux_control control;
	u64 enable_at, look_at;
	int signal_fd, gate_fd, exit_status;
	int *pid_fds;
	size_t nr_alive;
};

enum pmux_run_event {
	PMUX_RUN_ENDED,			/* the command or the processes, the timeout, or a signal */
	PMUX_RUN_DEADLINE,
	PMUX_RUN_READABLE,
	/* Carry these out before the next call, which acknowledges them. */
	PMUX_RUN_ENABLE,
	PMUX_RUN_DISABLE,
	PMUX_RUN_SNAPSHOT,
};

/* @length after @time. A length of 0 is no limit. */
static inline u64 pmux_time_after(u64 time, u64 length)
{
	return length && length < PMUX_FOREVER - time ? time + length : PMUX_FOREVER;
}

/* Fork the command, if there is one, and hold it before its exec. */
int pmux_run_prepare(struct pmux_run *run, const struct pmux_target *target);
/*
 * Have @session follow the command from its exec on, or nothing, or the running
 * tasks. Their processes are added to @followed.
 */
int pmux_run_follow(const struct pmux_run *run, struct pmux_session *session,
		    struct pmux_pids *followed);
/* Let the command exec. The delay counts from here. */
int pmux_run_release(struct pmux_run *run);
/* Wait for the end, for pmux_now() to reach @deadline, or for @fd (or -1) to be readable. */
enum pmux_run_event pmux_run_wait(struct pmux_run *run, u64 deadline, int fd);
/*
 * End the command if it still runs: SIGTERM, or the signal that we got, and
 * SIGKILL 2 s later. Returns pmux's exit status: the command's, as a shell
 * gives it (126 or 127 if it could not be run), or 0 if we ended it ourselves.
 */
int pmux_run_finish(struct pmux_run *run);
/* After the last run, with nothing left to lose: signals from now on end pmux again. */
void pmux_run_restore_signals(const struct pmux_run *run);

#endif
