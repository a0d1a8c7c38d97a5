// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "device/explain.h"
#include "record/kernel_events.h"
#include "util/alloc.h"
#include "util/message.h"

void pmux_kernel_events_init(struct pmux_kernel_events *events)
{
	pmux_hashmap_init(&events->sources, 1, 1);
	pmux_id_set_init(&events->threads);
	if (events->child && pmux_target_is_command(events->target))
		pmux_id_set_add(&events->threads, events->child);
	events->off_cpu.out = events->out;
	pmux_off_cpu_init(&events->off_cpu);
	events->off_cpu.id = events->plan->off_cpu_id;
	pmux_array_for_each(source, events->plan->sources, events->plan->nr_sources)
		if (source->role == PMUX_SOURCE_LEAVES)
			events->off_cpu.has_stack_copies = source->attr.sample_stack_user;
	events->armed = true;
}

void pmux_kernel_events_free(struct pmux_kernel_events *events)
{
	pmux_hashmap_free(&events->sources);
	pmux_id_set_free(&events->threads);
	pmux_off_cpu_free(&events->off_cpu);
}

static int open_one(struct pmux_kernel_events *events, struct pmux_sideband_ring *ring,
		    size_t index, struct perf_event_attr attr, int pid, unsigned long flags)
{
	const struct pmux_source *source = &events->plan->sources[index];
	int fd = pmux_sideband_ring_add(ring, &attr, pid, flags, (int)index);
	u64 id;

	if (fd >= 0 && !ioctl(fd, PERF_EVENT_IOC_ID, &id)) {
		*pmux_hashmap_at(&events->sources, &id) = index;
		return 0;
	}
	if (fd == -ENODEV)		/* it has just gone offline */
		return 0;
	if (fd == -EACCES && source->role == PMUX_SOURCE_TRIGGER)
		return pmux_fail(EACCES, "--snapshot-at needs a uprobe, which this kernel allows only with CAP_SYS_ADMIN; use sudo");
	fd = fd < 0 ? fd : -errno;
	return pmux_explanation_fail(pmux_explain_perf_event_in(-fd, flags), -fd,
				     "cannot sample %s", source->name);
}

static int open_in_cgroups(struct pmux_kernel_events *events, struct pmux_sideband_ring *ring,
			   size_t index)
{
	const struct pmux_cgroups *cgroups = &events->target->cgroups;
	int ret = 0;

	pmux_array_for_each(cgroup, cgroups->list, cgroups->count) {
		/* One that has been removed has no more tasks. */
		int fd = cgroup->outermost && !ret ? open(cgroup->path, O_RDONLY | O_CLOEXEC) : -1;

		if (fd < 0)
			continue;
		ret = open_one(events, ring, index, events->plan->sources[index].attr, fd,
			       PERF_FLAG_PID_CGROUP);
		close(fd);
	}
	return ret;
}

/* A uprobe cannot be inherited: the kernel would look for its path in the memory of the parent. */
static bool follows_command(const struct pmux_kernel_events *events,
			    const struct pmux_source *source)
{
	return pmux_target_is_command(events->target) && source->role != PMUX_SOURCE_SCHEDULER &&
	       source->role != PMUX_SOURCE_TRIGGER;
}

static int open_source(struct pmux_kernel_events *events, struct pmux_sideband_ring *ring,
		       size_t index)
{
	const struct pmux_source *source = &events->plan->sources[index];
	const struct pmux_target *target = events->target;
	struct perf_event_attr attr = source->attr;

	/* A thread may be woken or moved by any task, and come back on any CPU. */
	if (source->role == PMUX_SOURCE_SCHEDULER || source->role == PMUX_SOURCE_MOVES)
		return open_one(events, ring, index, attr, -1, 0);
	if (!pmux_cpus_has(&target->cpus, ring->cpu))
		return 0;
	if (target->cgroups.count)
		return open_in_cgroups(events, ring, index);
	if (!follows_command(events, source))
		return open_one(events, ring, index, attr, -1, 0);
	attr.inherit = !target->no_inherit;
	attr.enable_on_exec = !target->delay;
	return open_one(events, ring, index, attr, events->child, 0);
}

int pmux_kernel_events_open(struct pmux_kernel_events *events, struct pmux_sideband_ring *ring)
{
	int ret = 0;

	for (size_t i = 0; i < events->plan->nr_sources && !ret; i++)
		ret = open_source(events, ring, i);
	pmux_kernel_events_update(events, ring);
	return ret;
}

void pmux_kernel_events_update(const struct pmux_kernel_events *events,
			       const struct pmux_sideband_ring *ring)
{
	pmux_array_for_each(guest, ring->guests, ring->nr_guests) {
		const struct pmux_source *source;
		bool on;

		if (guest->tag < 0)
			continue;
		source = &events->plan->sources[guest->tag];
		if (events->awaits_exec && follows_command(events, source))
			continue;
		on = events->enabled && (events->armed || source->role != PMUX_SOURCE_TRIGGER);
		ioctl(guest->fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
	}
}

struct pmux_pids pmux_kernel_events_may_sleep(const struct pmux_kernel_events *events)
{
	struct pmux_pids threads = {}, processes;

	if (!events->off_cpu.id || (events->awaits_exec && pmux_target_is_command(events->target)))
		return threads;
	if (!events->target->everything)
		return pmux_id_set_list(&events->threads);
	processes = pmux_processes_all();
	threads = pmux_threads_of_target(events->target, &processes);
	free(processes.ids);
	return threads;
}

bool pmux_kernel_events_adopt(struct pmux_kernel_events *events, const struct pmux_perf_task *fork)
{
	return events->plan->nr_sources && !events->target->no_inherit &&
	       pmux_id_set_has(&events->threads, (pid_t)fork->parent_tid) &&
	       pmux_id_set_add(&events->threads, (pid_t)fork->tid);
}

static bool is_target(const struct pmux_kernel_events *events, const struct pmux_source *source,
		      u32 tid)
{
	return events->target->everything || follows_command(events, source) ||
	       pmux_id_set_has(&events->threads, (pid_t)tid);
}

/* Copy a sample, or a THROTTLE or UNTHROTTLE record, with the id that the file knows. */
static void copy_out(struct pmux_kernel_events *events, const struct pmux_source *source,
		     const struct pmux_perf_record *record)
{
	u64 id = source->id + pmux_own_record_id(record).cpu;
	char *copy = memcpy(pmux_buffer_extend(events->out, record->whole.size), record->whole.data,
			    record->whole.size);

	if (record->type == PERF_RECORD_SAMPLE) {
		((struct pmux_own_sample *)copy)->id = id;
		events->samples++;
		return;
	}
	((struct pmux_perf_throttle *)copy)->id = id;
	((struct pmux_sample_id *)(copy + record->whole.size))[-1].id = id;
}

/* The raw data follows its size. */
static pid_t traced_thread(const struct pmux_source *source, const struct pmux_own_sample *sample)
{
	pid_t tid;

	memcpy(&tid, (const u8 *)sample->rest + sizeof(u32) + source->tid_at, sizeof(tid));
	return tid;
}

/* The tracepoint does not say whether one thread has moved, or all of its process. */
static void take_move(struct pmux_kernel_events *events, const struct pmux_source *source,
		      const struct pmux_own_sample *sample)
{
	struct pmux_pids threads = pmux_process_threads(traced_thread(source, sample));
	struct pmux_sleeper sleeper;

	pmux_array_for_each(tid, threads.ids, threads.nr_ids) {
		if (!pmux_thread_is_in(&events->target->cgroups, *tid))
			pmux_off_cpu_add_departure(&events->off_cpu, *tid, sample->time);
		else if (pmux_thread_sleeps(events->target, *tid, &sleeper))
			pmux_off_cpu_add_sleeper(&events->off_cpu, &sleeper, sample->time);
	}
	free(threads.ids);
}

static void take_from_scheduler(struct pmux_kernel_events *events, const struct pmux_source *source,
				const struct pmux_perf_record *record)
{
	const struct pmux_own_sample *sample = (const void *)record->whole.data;

	if (record->type == PERF_RECORD_SWITCH_CPU_WIDE)
		pmux_off_cpu_add(&events->off_cpu, record);
	else if (record->type == PERF_RECORD_SAMPLE)
		pmux_off_cpu_add_wakeup(&events->off_cpu, traced_thread(source, sample), sample->time);
}

static void take_sample(struct pmux_kernel_events *events, const struct pmux_source *source,
			const struct pmux_perf_record *record)
{
	struct pmux_sample_id id = pmux_own_record_id(record);

	if (!is_target(events, source, id.tid))
		return;
	if (source->role == PMUX_SOURCE_SAMPLES)
		copy_out(events, source, record);
	else if (source->role == PMUX_SOURCE_LEAVES)
		pmux_off_cpu_add(&events->off_cpu, record);
	else if (source->role == PMUX_SOURCE_MOVES)
		take_move(events, source, (const void *)record->whole.data);
	else if (events->armed)
		events->called_at = MIN(events->called_at ?: id.time, id.time);
}

bool pmux_kernel_events_take(struct pmux_kernel_events *events,
			     const struct pmux_perf_record *record)
{
	const struct pmux_source *source;
	const u64 *index;

	if (!events->plan->nr_sources || record->type == PERF_RECORD_LOST)
		return false;
	if (events->off_cpu.id &&
	    (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT))
		pmux_off_cpu_add(&events->off_cpu, record);
	index = pmux_hashmap_find(&events->sources, (u64[]){ pmux_own_record_id(record).id });
	if (!index)
		return false;
	source = &events->plan->sources[*index];
	if (source->role == PMUX_SOURCE_SCHEDULER)
		take_from_scheduler(events, source, record);
	else if (record->type == PERF_RECORD_SAMPLE)
		take_sample(events, source, record);
	else if (source->role == PMUX_SOURCE_SAMPLES &&
		 (record->type == PERF_RECORD_THROTTLE || record->type == PERF_RECORD_UNTHROTTLE))
		copy_out(events, source, record);
	return true;
}
