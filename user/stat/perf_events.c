// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "device/explain.h"
#include "stat/metrics.h"
#include "stat/perf_events.h"
#include "util/alloc.h"
#include "util/message.h"
#include "workload/processes.h"

#define ANYWHERE SIZE_MAX

struct pmux_software_fd {
	int fd;			/* -1 if its CPU was offline */
	size_t counter;
	size_t row;		/* its CPU's, or ANYWHERE */
};

static int open_event(struct perf_event_attr *attr, pid_t tid, int cpu, unsigned long flags)
{
	struct rlimit limit;
	int fd;

	/* A file for each event, thread and CPU soon passes the soft limit. */
	while ((fd = (int)syscall(SYS_perf_event_open, attr, tid, cpu, -1,
				  flags | PERF_FLAG_FD_CLOEXEC)) < 0) {
		if (errno != EMFILE)
			return -errno;
		if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur == limit.rlim_max)
			return -EMFILE;
		limit.rlim_cur = limit.rlim_max;
		if (setrlimit(RLIMIT_NOFILE, &limit))
			return -EMFILE;
	}
	return fd;
}

/* With PERF_FLAG_PID_CGROUP, @tid is a descriptor of the cgroup. */
static int open_row(struct pmux_software_events *software, pid_t tid, size_t row,
		    unsigned long flags)
{
	for (size_t i = 0; i < software->plan->nr_counters; i++) {
		const struct pmux_event *event = &software->plan->counters[i].event;
		struct perf_event_attr attr = {
			.type = event->kind == PMUX_EVENT_TRACEPOINT ? PERF_TYPE_TRACEPOINT :
								       PERF_TYPE_SOFTWARE,
			.size = sizeof(attr),
			.config = event->code,
			.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
			.disabled = 1,
			.inherit = !software->target->everything && !software->target->no_inherit,
			.enable_on_exec = software->from_exec,
			.exclude_user = !event->user,
			.exclude_kernel = !event->kernel,
		};
		int fd;

		if (!pmux_event_is_the_kernels(event))
			continue;
		fd = open_event(&attr, tid, row == ANYWHERE ? -1 : (int)software->cpus[row], flags);
		if (fd == -ESRCH)
			break;
		if (fd < 0 && fd != -ENODEV)
			return fd;
		*pmux_array_push(software->files, software->nr_files) =
			(struct pmux_software_fd){ MAX(fd, -1), i, row };
	}
	return 0;
}

/* @tid is -1 for every task. */
static int open_thread(struct pmux_software_events *software, pid_t tid, unsigned long flags)
{
	int ret = 0;

	if (!software->target->everything && !software->per_cpu && !software->target->named_cpus)
		return open_row(software, tid, ANYWHERE, flags);
	for (size_t row = 0; !ret && row < software->nr_cpus; row++)
		ret = open_row(software, tid, row, flags);
	return ret;
}

/* Tasks are listed before events are opened: a later one inherits its parent's event. */
static int open_processes(struct pmux_software_events *software)
{
	struct pmux_pids family = {};
	int ret = pmux_processes_of_target(software->target, &family, NULL, NULL);
	struct pmux_pids threads = pmux_threads_of_target(software->target, &family);

	for (size_t i = 0; !ret && i < threads.nr_ids; i++)
		ret = open_thread(software, threads.ids[i], 0);
	free(threads.ids);
	free(family.ids);
	return ret;
}

static int open_cgroups(struct pmux_software_events *software)
{
	const struct pmux_cgroups *cgroups = &software->target->cgroups;
	int ret = 0;

	for (size_t i = 0; !ret && i < cgroups->count; i++) {
		int fd;

		if (!cgroups->list[i].outermost)
			continue;
		fd = open(cgroups->list[i].path, O_RDONLY | O_CLOEXEC);
		if (fd < 0)
			return -errno;
		ret = open_thread(software, fd, PERF_FLAG_PID_CGROUP);
		close(fd);
	}
	return ret;
}

static void note_user(const struct pmux_stat_plan *plan)
{
	pmux_array_for_each(counter, plan->counters, plan->nr_counters) {
		if (!pmux_event_is_the_kernels(&counter->event) || pmux_event_is_clock(&counter->event))
			continue;
		pmux_note("the kernel cannot count its software events by user; -G user.slice/user-UID.slice comes near");
		return;
	}
}

void pmux_software_events_open(struct pmux_software_events *software, pid_t child)
{
	const struct pmux_target *target = software->target;
	int ret;

	if (target->user) {
		note_user(software->plan);
		return;
	}
	if (target->cgroups.count)
		ret = open_cgroups(software);
	else if (!target->nr_pids)
		ret = open_thread(software, target->everything ? -1 : child, 0);
	else
		ret = open_processes(software);
	if (!ret)
		return;
	pmux_explanation_warn(pmux_explain_perf_event_in(-ret, target->cgroups.count),
			      "software events are not counted");
	pmux_software_events_close(software);
}

void pmux_software_events_switch(struct pmux_software_events *software, bool on)
{
	for (size_t i = 0; !software->from_exec && i < software->nr_files; i++)
		if (software->files[i].fd >= 0)
			ioctl(software->files[i].fd,
			      on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
	software->from_exec = false;
}

/* A CPU-wide event dies when its CPU goes offline, and a CPU that comes later has none. */
static bool missed_time(const struct pmux_software_events *software,
			const struct pmux_software_fd *file, u64 running, u64 expected)
{
	struct pmux_cpus online = {};

	if (file->fd < 0)
		return !pmux_cpus_online(&online) &&
		       pmux_cpus_has(&online, software->cpus[file->row]);
	/* The two clocks drift apart by far less than this. */
	return software->target->everything && !software->target->cgroups.count &&
	       running < expected - expected / 64;
}

void pmux_software_events_read(const struct pmux_software_events *software,
			       struct pmux_stat_counts *counts)
{
	for (size_t i = 0; i < software->nr_files; i++) {
		const struct pmux_software_fd *file = &software->files[i];
		struct armpmu_x_count *count = &counts->anywhere[file->counter];
		struct {
			u64 count, running;
		} got = {};

		if (file->row != ANYWHERE)
			count = &counts->cpu_counts[file->row * software->plan->nr_counters +
						     file->counter];
		if ((file->fd >= 0 && read(file->fd, &got, sizeof(got)) != sizeof(got)) ||
		    missed_time(software, file, got.running, counts->time))
			count->flags |= ARMPMU_X_COUNT_DISTURBED;
		/* Software events are never multiplexed, so there is nothing to scale. */
		count->count += got.count;
		count->time_enabled += got.running;
		count->time_running += got.running;
	}
}

void pmux_software_events_close(struct pmux_software_events *software)
{
	for (size_t i = 0; i < software->nr_files; i++)
		if (software->files[i].fd >= 0)
			close(software->files[i].fd);
	free(software->files);
	software->files = NULL;
	software->nr_files = 0;
}
