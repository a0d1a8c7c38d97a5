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

static int watch_processes(struct pmux_run *run)
{
	const struct pmux_target *target = run->target;

	for (size_t i = 0; i < target->nr_pids; i++) {
		pid_t pid = target->pids[i];
		int fd = (int)syscall(SYS_pidfd_open, pid, 0);

		if (fd < 0 && errno == ESRCH)
			return pmux_fail(ESRCH, "there is no process %d", pid);
		if (fd < 0 && (errno == EINVAL || errno == ENOENT))
			return pmux_fail(EINVAL, "%d is a thread; give -p its process, the Tgid in /proc/%d/status",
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
	return target->named_cpus && !target->everything && !target->nr_pids ? pin_child(run) : 0;
}

int pmux_run_prepare(struct pmux_run *run, const struct pmux_target *target)
{
	int ret;

	*run = (struct pmux_run){
		.stdout_to_stderr = run->stdout_to_stderr,
		.ignore_timeout = run->ignore_timeout,
		.original_mask = run->original_mask,
		.has_original_mask = run->has_original_mask,
		.target = target,
		.gate_fd = -1,
	};
	ret = catch_signals(run);
	if (!ret && target->command)
		ret = fork_held(run);
	return ret ?: watch_processes(run);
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

	if (target->everything)
		return 0;
	if (!target->nr_pids)
		return pmux_session_follow(session, run->child, ARMPMU_X_FOLLOW_FROM_EXEC);
	return pmux_processes_of_target(target, followed, follow_process, session);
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
	int error = 0;
	bool failed;

	run->start = pmux_now();
	if (!run->child)
		return 0;
	send(run->gate_fd, "", 1, MSG_NOSIGNAL);
	failed = read(run->gate_fd, &error, sizeof(error)) == sizeof(error);
	close_gate(run);
	if (!failed)
		return 0;
	reap(run, 0);
	return pmux_fail(error, "cannot run '%s': %s", run->target->command[0], strerror(error));
}

static void take_signals(struct pmux_run *run)
{
	struct signalfd_siginfo info;

	while (read(run->signal_fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD) {
			reap(run, WNOHANG);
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
	};
	u64 now = pmux_now(), left = deadline > now ? deadline - now : 0;
	struct timespec timeout = { (time_t)(left / NSEC_PER_SEC), (long)(left % NSEC_PER_SEC) };

	ppoll(fds, ARRAY_SIZE(fds), deadline == PMUX_FOREVER ? NULL : &timeout, NULL);
	if (fds[0].revents)
		take_signals(run);
	if (fds[1].revents)
		close(run->pid_fds[--run->nr_alive]);
	return fds[2].revents;
}

static bool has_ended(const struct pmux_run *run)
{
	return run->signal || run->reaped || run->timed_out ||
	       (run->target->nr_pids && !run->nr_alive);
}

enum pmux_run_event pmux_run_wait(struct pmux_run *run, u64 deadline, int fd)
{
	u64 timeout = run->ignore_timeout ? 0 : run->target->timeout;
	u64 limit = timeout ? run->start + timeout : PMUX_FOREVER;

	while (!run->end) {
		bool readable = sleep_until(run, MIN(deadline, limit), fd);
		u64 now = pmux_now();

		run->timed_out = now >= limit && !has_ended(run);
		if (has_ended(run))
			run->end = now;
		else if (now >= deadline)
			return PMUX_RUN_DEADLINE;
		else if (readable)
			return PMUX_RUN_READABLE;
	}
	return PMUX_RUN_ENDED;
}

static void end_child(struct pmux_run *run)
{
	u64 deadline = pmux_now() + GRACE_NS;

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
