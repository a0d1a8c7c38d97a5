// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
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

#define ANYWHERE	SIZE_MAX
/* Where config3 is in perf_event_attr, in words of 64 bits. */
#define CONFIG3_WORD	16

struct pmux_perf_fd {
	int fd;			/* -1 if its CPU was offline */
	size_t counter;
	size_t row;		/* its CPU's, or ANYWHERE */
};

static int open_event(struct perf_event_attr *attr, pid_t tid, int cpu, int leader,
		      unsigned long flags)
{
	struct rlimit limit;
	int fd;

	/* A file for each event, thread and CPU soon passes the soft limit. */
	while ((fd = (int)syscall(SYS_perf_event_open, attr, tid, cpu, leader,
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
static int open_row(struct pmux_perf_counters *kernel, pid_t tid, size_t row,
		    unsigned long flags)
{
	for (size_t i = 0; i < kernel->plan->nr_counters; i++) {
		const struct pmux_event *event = &kernel->plan->counters[i].event;
		struct perf_event_attr attr = {
			.type = event->kind == PMUX_EVENT_TRACEPOINT ? PERF_TYPE_TRACEPOINT :
								       PERF_TYPE_SOFTWARE,
			.size = sizeof(attr),
			.config = event->code,
			.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
			.disabled = 1,
			.inherit = !kernel->target->everything && !kernel->target->no_inherit,
			.enable_on_exec = kernel->from_exec,
			.exclude_user = !event->user,
			.exclude_kernel = !event->kernel,
		};
		int fd;

		if (!pmux_event_is_the_kernels(event))
			continue;
		fd = open_event(&attr, tid, row == ANYWHERE ? -1 : (int)kernel->cpus[row], -1, flags);
		if (fd == -ESRCH)
			break;
		if (fd < 0 && fd != -ENODEV)
			return fd;
		*pmux_array_push(kernel->files, kernel->nr_files) =
			(struct pmux_perf_fd){ MAX(fd, -1), i, row };
	}
	return 0;
}

/* @tid is -1 for every task. */
static int open_thread(struct pmux_perf_counters *kernel, pid_t tid, unsigned long flags)
{
	int ret = 0;

	if (!kernel->target->everything && !kernel->per_cpu && !kernel->target->named_cpus)
		return open_row(kernel, tid, ANYWHERE, flags);
	for (size_t row = 0; !ret && row < kernel->nr_cpus; row++)
		ret = open_row(kernel, tid, row, flags);
	return ret;
}

/* Tasks are listed before events are opened: a later one inherits its parent's event. */
static int open_processes(struct pmux_perf_counters *kernel)
{
	struct pmux_pids family = {};
	int ret = pmux_processes_of_target(kernel->target, &family, NULL, NULL);
	struct pmux_pids threads = pmux_threads_of_target(kernel->target, &family);

	for (size_t i = 0; !ret && i < threads.nr_ids; i++)
		ret = open_thread(kernel, threads.ids[i], 0);
	free(threads.ids);
	free(family.ids);
	return ret;
}

static int open_cgroups(struct pmux_perf_counters *kernel)
{
	const struct pmux_cgroups *cgroups = &kernel->target->cgroups;
	int ret = 0;

	for (size_t i = 0; !ret && i < cgroups->count; i++) {
		int fd;

		if (!cgroups->list[i].outermost)
			continue;
		fd = open(cgroups->list[i].path, O_RDONLY | O_CLOEXEC);
		if (fd < 0)
			return -errno;
		ret = open_thread(kernel, fd, PERF_FLAG_PID_CGROUP);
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

static void close_software(struct pmux_perf_counters *kernel)
{
	for (size_t i = 0; i < kernel->nr_files; i++)
		if (kernel->files[i].fd >= 0)
			close(kernel->files[i].fd);
	free(kernel->files);
	kernel->files = NULL;
	kernel->nr_files = 0;
}

static void open_software(struct pmux_perf_counters *kernel, pid_t child)
{
	const struct pmux_target *target = kernel->target;
	int ret;

	if (target->user) {
		note_user(kernel->plan);
		return;
	}
	if (target->cgroups.count)
		ret = open_cgroups(kernel);
	else if (!target->nr_pids)
		ret = open_thread(kernel, target->everything ? -1 : child, 0);
	else
		ret = open_processes(kernel);
	if (!ret)
		return;
	pmux_explanation_warn(pmux_explain_perf_event_in(-ret, target->cgroups.count),
			      "software events are not counted");
	close_software(kernel);
}

/* An uncore driver refuses a task, a period and any exclude bit. */
static int open_source(const struct pmux_uncore_source *source, int leader)
{
	const u64 *config = source->attr.config;
	/* Older headers lack config3. A kernel that lacks it accepts the larger size if it is 0. */
	union {
		struct perf_event_attr attr;
		u64 words[CONFIG3_WORD + 1];
	} request;

	memset(&request, 0, sizeof(request));
	request.words[CONFIG3_WORD] = config[3];
	request.attr.type = source->attr.type;
	request.attr.size = sizeof(request.words);
	request.attr.config = config[0];
	request.attr.config1 = config[1];
	request.attr.config2 = config[2];
	request.attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	request.attr.disabled = leader < 0;
	return open_event(&request.attr, -1, (int)source->attr.cpu, leader, 0);
}

static struct pmux_explanation explain_source(const char *pmu, int error, bool is_member)
{
	if (error == EMFILE || error == ENOSYS)
		return pmux_explain_perf_event(error);
	if (error == EACCES || error == EPERM)
		return pmux_explanation_of("not-permitted", "you are not permitted to count on %s\n"
			"It covers the whole machine: run pmux with sudo, or with CAP_PERFMON.%s", pmu,
			strstr(pmu, "armpmu_x_dsu") ? " The module's firmware_allows must list dsu." : "");
	if (error == EBUSY)
		return pmux_explanation_of("busy", "%s is in use\n"
			"If 'pmux reg' wrote to its registers, run 'pmux reg restore'.", pmu);
	if (is_member)
		return pmux_explanation_of("uncore-group", "%s cannot count this group at one time\n"
			"Drop the braces. A DMC-620 takes no group at all.", pmu);
	return pmux_explanation_of("uncore-event", "the driver of %s refuses it (%s)\n"
				   "Check the terms' values against the unit's manual.", pmu,
				   strerror(error));
}

static int open_uncore(struct pmux_perf_counters *kernel)
{
	const struct pmux_stat_plan *plan = kernel->plan;

	for (size_t i = 0; i < plan->nr_sources; i++) {
		const struct pmux_uncore_source *source = &plan->sources[i];
		const struct pmux_counter *counter = &plan->counters[source->counter];
		bool is_member = source->leader != i;
		int fd = open_source(source, is_member ? kernel->uncore_fds[source->leader] : -1);

		if (fd < 0)
			return pmux_explanation_fail(explain_source(counter->uncore.pmu, -fd, is_member),
						     -fd, "cannot count '%s'", counter->event.name);
		*pmux_array_push(kernel->uncore_fds, kernel->nr_uncore_fds) = fd;
	}
	return 0;
}

int pmux_perf_events_open(struct pmux_perf_counters *kernel, pid_t child)
{
	int ret = open_uncore(kernel);

	if (!ret)
		open_software(kernel, child);
	return ret;
}

void pmux_perf_events_switch(struct pmux_perf_counters *kernel, bool on)
{
	unsigned long request = on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE;

	for (size_t i = 0; !kernel->from_exec && i < kernel->nr_files; i++)
		if (kernel->files[i].fd >= 0)
			ioctl(kernel->files[i].fd, request, 0);
	kernel->from_exec = false;
	for (size_t i = 0; i < kernel->nr_uncore_fds; i++)
		if (kernel->plan->sources[i].leader == i)
			ioctl(kernel->uncore_fds[i], request, 0);
}

/* The kernel's clock and ours drift apart by far less than this. */
static bool falls_short(u64 time, u64 expected)
{
	return time < expected - expected / 64;
}

/* A CPU-wide event dies when its CPU goes offline, and a CPU that comes later has none. */
static bool missed_time(const struct pmux_perf_counters *kernel,
			const struct pmux_perf_fd *file, u64 running, u64 expected)
{
	struct pmux_cpus online = {};

	if (file->fd < 0)
		return !pmux_cpus_online(&online) &&
		       pmux_cpus_has(&online, kernel->cpus[file->row]);
	return kernel->target->everything && !kernel->target->cgroups.count &&
	       falls_short(running, expected);
}

static void read_uncore(const struct pmux_perf_counters *kernel, struct pmux_stat_counts *counts)
{
	counts->uncore = pmux_calloc(kernel->nr_uncore_fds, sizeof(*counts->uncore));
	for (size_t i = 0; i < kernel->nr_uncore_fds; i++) {
		struct {
			u64 count, enabled, running;
		} got = {};
		bool whole = read(kernel->uncore_fds[i], &got, sizeof(got)) == sizeof(got) &&
			     !falls_short(got.enabled, counts->time);

		counts->uncore[i] = (struct armpmu_x_count){
			.count = got.count,
			.time_enabled = got.enabled,
			.time_running = got.running,
			.flags = whole ? 0 : ARMPMU_X_COUNT_DISTURBED,
		};
	}
}

void pmux_perf_events_read(const struct pmux_perf_counters *kernel, struct pmux_stat_counts *counts)
{
	read_uncore(kernel, counts);
	for (size_t i = 0; i < kernel->nr_files; i++) {
		const struct pmux_perf_fd *file = &kernel->files[i];
		struct armpmu_x_count *count = &counts->anywhere[file->counter];
		struct {
			u64 count, running;
		} got = {};

		if (file->row != ANYWHERE)
			count = &counts->cpu_counts[file->row * kernel->plan->nr_counters +
						     file->counter];
		if ((file->fd >= 0 && read(file->fd, &got, sizeof(got)) != sizeof(got)) ||
		    missed_time(kernel, file, got.running, counts->time))
			count->flags |= ARMPMU_X_COUNT_DISTURBED;
		/* Software events are never multiplexed, so there is nothing to scale. */
		count->count += got.count;
		count->time_enabled += got.running;
		count->time_running += got.running;
	}
}

void pmux_perf_events_close(struct pmux_perf_counters *kernel)
{
	close_software(kernel);
	while (kernel->nr_uncore_fds)
		close(kernel->uncore_fds[--kernel->nr_uncore_fds]);
	free(kernel->uncore_fds);
	kernel->uncore_fds = NULL;
}
