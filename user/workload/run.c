// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/duration.h"
#include "util/message.h"
#include "workload/run.h"

#define GRACE_NS		(2 * NSEC_PER_SEC)
/* The end of a thread or a cgroup wakes nobody, so it is looked for this often. */
#define LOOK_NS			(100 * NSEC_PER_MSEC)
#define EXIT_CANNOT_RUN		126
#define EXIT_NOT_FOUND		127
#define EXIT_SIGNALLED		128

static int catch_signals(struct pmux_run *run)
{
	struct sigaction hangup;
	sigset_t caught, blocked;

	sigemptyset(&caught);
	sigaddset(&caught, SIGCHLD);
	sigaddset(&caught, SIGINT);
	sigaddset(&caught, SIGTERM);
	sigaddset(&caught, SIGUSR2);
	sigaction(SIGHUP, NULL, &hangup);
	if (hangup.sa_handler != SIG_IGN)	/* as under nohup */
		sigaddset(&caught, SIGHUP);
	blocked = caught;
	sigaddset(&blocked, SIGPIPE);
	sigaddset(&blocked, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &blocked, run->has_original_mask ? NULL : &run->original_mask);
	run->has_original_mask = true;
	signal(SIGCHLD, SIG_DFL);		/* if ignored, it would take the exit status away */

	run->signal_fd = signalfd(-1, &caught, SFD_NONBLOCK | SFD_CLOEXEC);
	if (run->signal_fd < 0)
		return pmux_fail(errno, "cannot catch signals: %s", strerror(errno));
	return 0;
}

static int check_threads(const struct pmux_target *target)
{
	pmux_array_for_each(tid, target->pids, target->nr_pids)
		if (!pmux_thread_process(*tid))
			return pmux_fail(ESRCH, "there is no thread %d; /proc/PID/task lists those of a process",
					 *tid);
	return 0;
}

static int watch_processes(struct pmux_run *run)
{
	const struct pmux_target *target = run->target;

	for (size_t i = 0; i < target->nr_pids; i++) {
		pid_t pid = target->pids[i];
		int fd = (int)syscall(SYS_pidfd_open, pid, 0);

		if (fd < 0 && errno == ESRCH)
			return pmux_fail(ESRCH, "there is no process %d", pid);
		if (fd < 0 && (errno == EINVAL || errno == ENOENT))
			return pmux_fail(EINVAL, "%d is a thread; use --tid, or give -p its process, the Tgid in /proc/%d/status",
					 pid, pid);
		if (fd < 0)
			return pmux_fail(errno, "cannot watch process %d: %s", pid,
					 strerror(errno));
		run->pid_fds = pmux_realloc(run->pid_fds, run->nr_alive + 1, sizeof(fd));
		run->pid_fds[run->nr_alive++] = fd;
	}
	return 0;
}

/* @gate is the socket that holds the child. An exec closes it; a failure sends errno through it. */
static _Noreturn void child_main(const struct pmux_run *run, int gate)
{
	char go;
	int error;

	if (read(gate, &go, 1) != 1)
		_exit(EXIT_FAILURE);
	if (run->stdout_to_stderr)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	sigprocmask(SIG_SETMASK, &run->original_mask, NULL);
	execvp(run->target->command[0], run->target->command);
	error = errno;
	send(gate, &error, sizeof(error), MSG_NOSIGNAL);
	_exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static int pin_child(const struct pmux_run *run)
{
	const struct pmux_cpus *cpus = &run->target->cpus;

	/* The kernel takes a bitmap of any length. */
	if (!sched_setaffinity(run->child, sizeof(cpus->bits), (const cpu_set_t *)cpus->bits))
		return 0;
	return pmux_fail(errno,
			 "cannot pin '%s' to the CPUs of -c: %s; does its cpuset allow them?",
			 run->target->command[0], strerror(errno));
}

static int fork_held(struct pmux_run *run)
{
	const struct pmux_target *target = run->target;
	int gate[2];
	pid_t child;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate))
		return pmux_fail(errno, "cannot start '%s': %s", target->command[0],
				 strerror(errno));
	run->gate_fd = gate[0];
	child = fork();
	if (!child) {
		close(gate[0]);
		child_main(run, gate[1]);
	}
	close(gate[1]);
	if (child < 0)
		return pmux_fail(errno, "cannot start '%s': %s", target->command[0],
				 strerror(errno));
	run->child = child;
	return target->named_cpus && pmux_target_is_command(target) ? pin_child(run) : 0;
}

int pmux_run_prepare(struct pmux_run *run, const struct pmux_target *target)
{
	int ret;

	*run = (struct pmux_run){
		.stdout_to_stderr = run->stdout_to_stderr,
		.ignore_timeout = run->ignore_timeout,
		.original_mask = run->original_mask,
		.has_original_mask = run->has_original_mask,
		.control = run->control,
		.target = target,
		.signal_fd = -1,
		.gate_fd = -1,
	};
	/* The channel comes first, so that "fd:N" cannot name a descriptor of ours. */
	ret = target->control && !run->control.is_open ?
	      pmux_control_open(&run->control, target->control) : 0;
	ret = ret ?: catch_signals(run);
	if (!ret && target->command)
		ret = fork_held(run);
	return ret ?: target->threads ? check_threads(target) : watch_processes(run);
}

static int follow_process(void *session, pid_t pid, bool named)
{
	return named ? pmux_session_follow(session, pid, 0) : pmux_session_follow_if_alive(session,
											   pid);
}

int pmux_run_follow(const struct pmux_run *run, struct pmux_session *session,
		    struct pmux_pids *followed)
{
	const struct pmux_target *target = run->target;
	int ret = 0;

	if (target->everything && !target->each_thread)
		return 0;
	if (pmux_target_is_command(target))
		return pmux_session_follow(session, run->child, ARMPMU_X_FOLLOW_FROM_EXEC);
	for (size_t i = 0; target->threads && i < target->nr_pids && !ret; i++)
		ret = pmux_session_follow(session, target->pids[i], ARMPMU_X_FOLLOW_ONE_THREAD);
	return ret ?: pmux_processes_of_target(target, followed, follow_process, session);
}

static void reap(struct pmux_run *run, int flags)
{
	int status;

	if (!run->child || run->reaped || wait4(run->child, &status, flags, &run->usage) <= 0)
		return;
	run->reaped = true;
	run->command_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	run->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) :
					       EXIT_SIGNALLED + WTERMSIG(status);
}

static void close_gate(struct pmux_run *run)
{
	if (run->gate_fd >= 0)
		close(run->gate_fd);
	run->gate_fd = -1;
}

int pmux_run_release(struct pmux_run *run)
{
	const struct pmux_target *target = run->target;
	int error = 0;
	bool failed;

	run->start = pmux_now();
	run->enable_at = pmux_time_after(run->start, target->delay);
	run->look_at = target->threads || target->cgroups.count ? run->start : PMUX_FOREVER;
	if (!run->child)
		return 0;
	send(run->gate_fd, "", 1, MSG_NOSIGNAL);
	failed = read(run->gate_fd, &error, sizeof(error)) == sizeof(error);
	close_gate(run);
	if (!failed)
		return 0;
	reap(run, 0);
	return pmux_fail(error, "cannot run '%s': %s", target->command[0], strerror(error));
}

static void take_signals(struct pmux_run *run)
{
	struct signalfd_siginfo info;

	while (read(run->signal_fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD) {
			reap(run, WNOHANG);
		} else if (info.ssi_signo == SIGUSR2) {
			run->wants_snapshot = true;
		} else if (!run->signal) {
			run->signal = (int)info.ssi_signo;
			/* A terminal sends its Ctrl-C to the whole process group. */
			run->signal_reached_child = run->signal == SIGINT &&
						    info.ssi_code == SI_KERNEL;
		}
	}
}

/* Sleep until @deadline, a signal or an exit. Returns whether @fd is readable. */
static bool sleep_until(struct pmux_run *run, u64 deadline, int fd)
{
	/* The run lasts until all of the processes are gone, so it is enough to watch one. */
	struct pollfd fds[] = {
		{ .fd = run->signal_fd, .events = POLLIN },
		{ .fd = run->nr_alive ? run->pid_fds[run->nr_alive - 1] : -1, .events = POLLIN },
		{ .fd = fd, .events = POLLIN },
		{ .fd = run->end ? -1 : pmux_control_fd(&run->control), .events = POLLIN },
	};
	u64 now = pmux_now(), left = deadline > now ? deadline - now : 0;
	struct timespec timeout = { (time_t)(left / NSEC_PER_SEC), (long)(left % NSEC_PER_SEC) };

	ppoll(fds, ARRAY_SIZE(fds), deadline == PMUX_FOREVER ? NULL : &timeout, NULL);
	if (fds[0].revents)
		take_signals(run);
	if (fds[1].revents)
		close(run->pid_fds[--run->nr_alive]);
	if (fds[3].revents)
		pmux_control_read(&run->control);
	return fds[2].revents;
}

static bool has_ended(const struct pmux_run *run)
{
	const struct pmux_target *target = run->target;

	return run->signal || run->reaped || run->stopped ||
	       (target->nr_pids && !target->threads && !run->nr_alive);
}

/* With a command to set the length of the run, the end of the cgroups does not. */
static bool look_for_end(const struct pmux_target *target)
{
	if (!target->threads)
		return !pmux_cgroups_check(&target->cgroups) && !target->command;
	pmux_array_for_each(tid, target->pids, target->nr_pids)
		if (pmux_thread_process(*tid))
			return false;
	return true;
}

/* What the control channel, a signal or the end of the delay asks for; or else the deadline. */
static enum pmux_run_event next_request(struct pmux_run *run)
{
	switch (pmux_control_next(&run->control)) {
	case PMUX_CONTROL_ENABLE:
		return PMUX_RUN_ENABLE;
	case PMUX_CONTROL_DISABLE:
		return PMUX_RUN_DISABLE;
	case PMUX_CONTROL_SNAPSHOT:
		return PMUX_RUN_SNAPSHOT;
	case PMUX_CONTROL_STOP:
		run->stopped = true;
		return PMUX_RUN_DEADLINE;
	case PMUX_CONTROL_NONE:
		break;
	}
	if (run->wants_snapshot) {
		run->wants_snapshot = false;
		return PMUX_RUN_SNAPSHOT;
	}
	if (pmux_now() < run->enable_at)
		return PMUX_RUN_DEADLINE;
	run->enable_at = PMUX_FOREVER;
	return PMUX_RUN_ENABLE;
}

static u64 time_limit(const struct pmux_run *run)
{
	const struct pmux_target *target = run->target;

	return pmux_time_after(run->start + (target->delay == PMUX_FOREVER ? 0 : target->delay),
			       run->ignore_timeout ? 0 : target->timeout);
}

enum pmux_run_event pmux_run_wait(struct pmux_run *run, u64 deadline, int fd)
{
	u64 limit = time_limit(run);
	bool slept = false, readable = false;

	while (!run->end) {
		enum pmux_run_event request = has_ended(run) ? PMUX_RUN_DEADLINE : next_request(run);
		u64 now = pmux_now();

		if (request != PMUX_RUN_DEADLINE)
			return request;
		run->stopped |= now >= limit;
		if (now >= run->look_at || (run->look_at != PMUX_FOREVER && has_ended(run))) {
			run->stopped |= look_for_end(run->target);
			run->look_at = now + LOOK_NS;
		}
		run->has_exited = has_ended(run) && !run->stopped && !run->signal;
		if (has_ended(run)) {
			run->end = now;
			break;
		}
		if (slept && now >= deadline)
			return PMUX_RUN_DEADLINE;
		if (readable)
			return PMUX_RUN_READABLE;
		readable = sleep_until(run, MIN(MIN(deadline, limit),
						MIN(run->enable_at, run->look_at)), fd);
		slept = true;
	}
	return PMUX_RUN_ENDED;
}

static void end_child(struct pmux_run *run)
{
	u64 deadline = pmux_now() + GRACE_NS;

	run->end = run->end ?: pmux_now();
	if (!run->signal_reached_child)
		kill(run->child, run->signal ?: SIGTERM);
	while (!run->reaped && pmux_now() < deadline)
		sleep_until(run, deadline, -1);
	if (!run->reaped)
		kill(run->child, SIGKILL);
	reap(run, 0);
	run->command_signal = 0;
	if (!run->signal)
		run->exit_status = 0;
}

int pmux_run_finish(struct pmux_run *run)
{
	if (!run->target)
		return 0;
	pmux_control_ack(&run->control);
	close_gate(run);
	if (run->start)
		reap(run, WNOHANG);
	if (run->child && !run->reaped)
		end_child(run);
	while (run->nr_alive)
		close(run->pid_fds[--run->nr_alive]);
	free(run->pid_fds);
	run->pid_fds = NULL;
	if (run->signal_fd >= 0)
		close(run->signal_fd);
	run->target = NULL;
	return run->exit_status;
}

void pmux_run_restore_signals(const struct pmux_run *run)
{
	sigset_t all;

	/* Forget those that are pending, such as the second of a wrapper's two SIGTERMs. */
	sigfillset(&all);
	while (sigtimedwait(&all, NULL, &(struct timespec){}) > 0)
		;
	sigprocmask(SIG_SETMASK, &run->original_mask, NULL);
}
