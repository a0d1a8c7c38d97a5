// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "device/netlink.h"
#include "record/sideband.h"
#include "record/synthesize.h"
#include "util/alloc.h"
#include "util/message.h"

/* Edge-triggered, because an event whose task has exited stays ready for ever. */
int pmux_sideband_watch(const struct pmux_sideband *sideband, int fd)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };

	if (epoll_ctl(sideband->fd, EPOLL_CTL_ADD, fd, &event))
		return pmux_fail(errno, "cannot wait for the kernel's records: %s",
				 strerror(errno));
	return 0;
}

/* A task may map a file on any CPU, and then run it on one that is recorded. */
static int open_ring(const struct pmux_sideband *sideband, struct pmux_sideband_ring *ring)
{
	struct perf_event_attr attr = *pmux_record_plan_sideband_attr(sideband->plan);
	int ret;

	attr.context_switch &= pmux_cpus_has(&sideband->target->cpus, ring->cpu);
	ret = pmux_sideband_ring_open(ring, attr, sideband->cpu_wide ? -1 : sideband->child,
				      sideband->halvings);
	return ret || !ring->page ? ret : pmux_sideband_watch(sideband, ring->fd);
}

/* Open @count rings from @first on, as large as the limits on locked memory allow them all. */
static int open_rings(struct pmux_sideband *sideband, struct pmux_sideband_ring *first,
		      size_t count)
{
	int ret;

	for (;; sideband->halvings++) {
		ret = 0;
		for (size_t i = 0; i < count && !ret; i++)
			ret = open_ring(sideband, &first[i]);
		if (ret != -EAGAIN)
			break;
		for (size_t i = 0; i < count; i++)
			pmux_sideband_ring_close(&first[i]);
	}
	for (size_t i = 0; i < count && !ret; i++)
		ret = first[i].page ? pmux_kernel_events_open(&sideband->events, &first[i]) : 0;
	return ret;
}

static bool wants(const struct pmux_sideband *sideband, u32 pid)
{
	return !sideband->cpu_wide || sideband->target->everything ||
	       pmux_id_set_has(&sideband->processes, (pid_t)pid);
}

int pmux_sideband_synthesize(struct pmux_sideband *sideband, const struct pmux_pids *followed)
{
	struct pmux_synthesizer synthesizer = {
		.writer = sideband->writer, .embed = sideband->embed, .keep = sideband->keep,
		.jits = sideband->jits,
	};
	struct pmux_pids all = {}, threads;
	int ret;

	if (!sideband->rings)
		return 0;
	synthesizer.with_data = pmux_record_plan_sideband_attr(sideband->plan)->mmap_data;
	pmux_array_for_each(pid, followed->ids, followed->nr_ids)
		pmux_id_set_add(&sideband->processes, *pid);
	threads = pmux_threads_of_target(sideband->target, followed);
	pmux_array_for_each(tid, threads.ids, threads.nr_ids)
		pmux_id_set_add(&sideband->events.threads, *tid);
	free(threads.ids);
	if (sideband->target->everything)
		all = pmux_processes_all();
	ret = pmux_synthesize_tasks(&synthesizer, sideband->target->everything ? &all : followed);
	pmux_jit_files_start(sideband->jits);
	sideband->unreadable = synthesizer.unreadable;
	free(all.ids);
	return ret;
}

int pmux_sideband_open(struct pmux_sideband *sideband)
{
	const struct pmux_target *target = sideband->target;
	int ret = 0;

	pthread_mutex_init(&sideband->write_lock, NULL);
	pthread_mutex_init(&sideband->lock, NULL);
	sideband->rings = pmux_calloc(pmux_cpus_count(&sideband->plan->present),
				      sizeof(*sideband->rings));
	pmux_id_set_init(&sideband->processes);
	sideband->events = (struct pmux_kernel_events){
		.plan = sideband->plan, .target = target, .child = sideband->child,
		.out = &sideband->records, .awaits_exec = true,
	};
	pmux_kernel_events_init(&sideband->events);
	sideband->fd = epoll_create1(EPOLL_CLOEXEC);
	if (sideband->fd < 0)
		return pmux_fail(errno, "cannot wait for the kernel's records: %s",
				 strerror(errno));

	/*
	 * Following a running process would take an event for each of its threads on each CPU. On
	 * PREEMPT_RT, a thread that has inherited events takes tens of milliseconds to exit.
	 */
	sideband->cpu_wide = target->everything || target->nr_pids ||
			 !access("/sys/kernel/realtime", F_OK) ||
			 pmux_record_plan_sideband_attr(sideband->plan)->context_switch;
	if (!target->nr_pids)
		pmux_id_set_add(&sideband->processes, sideband->child);
	if (sideband->cpu_wide && !pmux_notices_open(&sideband->notices))
		ret = pmux_sideband_watch(sideband, pmux_notices_fd(sideband->notices));

	pmux_for_each_cpu(cpu, &sideband->plan->present)
		sideband->rings[sideband->nr_rings++] = (struct pmux_sideband_ring){
			.cpu = cpu, .for_samples = sideband->plan->nr_sources,
		};
	return ret ?: open_rings(sideband, sideband->rings, sideband->nr_rings);
}

/* Empty every ring into sideband->waiting. */
static void fetch(struct pmux_sideband *sideband)
{
	pmux_array_for_each(ring, sideband->rings, sideband->nr_rings)
		pmux_sideband_ring_fetch(ring, &sideband->waiting);
}

/*
 * Add the children of wanted processes to the wanted ones, and return whether there were any.
 * The caller repeats this: a child's FORK may lie before its parent's, in another CPU's ring.
 */
static bool adopt_children(struct pmux_sideband *sideband)
{
	struct pmux_bytes records = pmux_buffer_bytes(&sideband->waiting);
	struct pmux_perf_record record;
	struct pmux_perf_task task;
	bool any = false;

	while (pmux_perf_record_next(&records, &record)) {
		if (record.type != PERF_RECORD_FORK)
			continue;
		pmux_perf_record_unpack(&record, &task);
		if (!wants(sideband, task.pid) && wants(sideband, task.parent_pid))
			any |= pmux_id_set_add(&sideband->processes, (pid_t)task.pid);
		any |= pmux_kernel_events_adopt(&sideband->events, &task);
	}
	return any;
}

/* Records are whole and aligned in the buffer, so they are changed in place. */
static void keep(struct pmux_sideband *sideband, const struct pmux_perf_record *record)
{
	char *copy = pmux_buffer_extend(&sideband->records, record->whole.size);
	struct pmux_sample_id *id = (struct pmux_sample_id *)(copy + record->whole.size) - 1;
	struct pmux_perf_lost *lost = (struct pmux_perf_lost *)copy;

	memcpy(copy, record->whole.data, record->whole.size);
	id->id = PMUX_ID_SIDEBAND + id->cpu;
	if (record->type == PERF_RECORD_LOST) {
		lost->id = id->id;
		sideband->lost += lost->lost;
	} else if (record->type == PERF_RECORD_MMAP2 || record->type == PERF_RECORD_FORK) {
		pmux_buffer_add(&sideband->mappings, copy, record->whole.size);
	}
}

static bool is_wanted(const struct pmux_sideband *sideband, const struct pmux_perf_record *record)
{
	struct pmux_bytes body = record->body;

	if (record->type == PERF_RECORD_SAMPLE)		/* see pmux_sideband_ring_finish() */
		return false;
	/* The other kinds all begin with a pid. */
	return record->type == PERF_RECORD_LOST || record->type == PERF_RECORD_SWITCH_CPU_WIDE ||
	       record->type == PERF_RECORD_KSYMBOL || wants(sideband, pmux_take_u32(&body));
}

/* Move the wanted records from the rings to @records. The newest stay in @waiting. */
static void sift(struct pmux_sideband *sideband)
{
	struct pmux_perf_record record;
	struct pmux_bytes records;
	size_t ready;

	fetch(sideband);
	ready = sideband->waiting.length;
	if (!ready)
		return;
	/* After a second fetch, every process with a record in the first has its FORK here. */
	fetch(sideband);
	while (adopt_children(sideband))
		;
	records = (struct pmux_bytes){ .data = (const u8 *)sideband->waiting.data, .size = ready };
	while (pmux_perf_record_next(&records, &record))
		if (!pmux_kernel_events_take(&sideband->events, &record) &&
		    is_wanted(sideband, &record))
			keep(sideband, &record);
	sideband->waiting.length -= ready;
	memmove(sideband->waiting.data, sideband->waiting.data + ready, sideband->waiting.length);
}

static void update_events(struct pmux_sideband *sideband)
{
	pmux_array_for_each(ring, sideband->rings, sideband->nr_rings)
		pmux_kernel_events_update(&sideband->events, ring);
}

static void gather(struct pmux_sideband *sideband)
{
	struct pmux_kernel_events *events = &sideband->events;

	sift(sideband);
	pmux_off_cpu_settle(&events->off_cpu);
	/* A function that is called often would fill the rings. */
	if (events->called_at && events->armed) {
		events->armed = false;
		update_events(sideband);
	}
}

/* A CPU-wide event does not come back with its CPU. */
static int follow_hotplug(struct pmux_sideband *sideband)
{
	struct pmux_cpus arrived = {};
	struct pmux_notice notice;
	int ret;

	while ((ret = pmux_notices_next(sideband->notices, &notice)) > 0 || ret == -ENOBUFS)
		if (ret > 0 && notice.kind == ARMPMU_X_NOTICE_CPU_ONLINE)
			pmux_cpus_add(&arrived, notice.cpu);
	pmux_array_for_each(ring, sideband->rings, sideband->nr_rings) {
		if (!pmux_cpus_has(&arrived, ring->cpu))
			continue;
		pmux_sideband_ring_finish(ring, &sideband->waiting);
		ret = open_rings(sideband, ring, 1);
		if (ret)
			return ret;
	}
	return 0;
}

int pmux_sideband_flush(struct pmux_sideband *sideband)
{
	struct pmux_buffer empty;
	int ret;

	if (!sideband->rings)
		return 0;
	pthread_mutex_lock(&sideband->write_lock);
	pthread_mutex_lock(&sideband->lock);
	gather(sideband);
	empty = sideband->writing;
	sideband->writing = sideband->records;
	sideband->records = empty;
	pthread_mutex_unlock(&sideband->lock);
	ret = pmux_writer_flush_as(sideband->writer, &sideband->writing, PMUX_APPEND_LATER);
	pthread_mutex_unlock(&sideband->write_lock);
	return ret;
}

void pmux_sideband_add(struct pmux_sideband *sideband, const struct pmux_buffer *records)
{
	pthread_mutex_lock(&sideband->lock);
	pmux_buffer_add(&sideband->records, records->data, records->length);
	pthread_mutex_unlock(&sideband->lock);
}

size_t pmux_sideband_backlog(struct pmux_sideband *sideband)
{
	size_t bytes;

	if (!sideband->rings)
		return 0;
	pthread_mutex_lock(&sideband->lock);
	bytes = sideband->records.length;
	pthread_mutex_unlock(&sideband->lock);
	return bytes;
}

static void embed_mappings(struct pmux_sideband *sideband, const struct pmux_buffer *mappings)
{
	struct pmux_bytes records = pmux_buffer_bytes(mappings);
	struct pmux_perf_record record;

	while (pmux_perf_record_next(&records, &record))
		if (record.type == PERF_RECORD_MMAP2)
			pmux_embed_record(sideband->embed, sideband->keep,
					  (const struct pmux_perf_mmap2 *)record.whole.data);
}

int pmux_sideband_collect(struct pmux_sideband *sideband)
{
	struct epoll_event ready[64];
	struct pmux_buffer mappings;
	int ret;

	if (!sideband->rings)
		return 0;
	epoll_wait(sideband->fd, ready, ARRAY_SIZE(ready), 0);

	pthread_mutex_lock(&sideband->lock);
	ret = sideband->notices ? follow_hotplug(sideband) : 0;
	gather(sideband);
	mappings = sideband->mappings;
	sideband->mappings = (struct pmux_buffer){};
	pthread_mutex_unlock(&sideband->lock);

	/* This opens files, which no reader should wait for. */
	embed_mappings(sideband, &mappings);
	pmux_jit_files_add(sideband->jits, &mappings);
	free(mappings.data);
	return ret;
}

/* The second pass takes what the first left waiting. */
static void cut(struct pmux_sideband *sideband, u64 time, bool resume)
{
	sift(sideband);
	sift(sideband);
	pmux_off_cpu_cut(&sideband->events.off_cpu, time, resume);
}

/*
 * The events are on already. So if a thread began to wait only after @time, the kernel's sample of
 * that replaces what is found here. With many threads this is slow, and the rings must not fill.
 */
static void find_sleepers(struct pmux_sideband *sideband, u64 time)
{
	struct pmux_pids threads = pmux_kernel_events_may_sleep(&sideband->events);
	struct pmux_sleeper sleeper;

	sideband->events.off_cpu.from = PMUX_FOREVER;
	pmux_array_for_each(tid, threads.ids, threads.nr_ids) {
		if (pmux_thread_sleeps(sideband->target, *tid, &sleeper))
			pmux_off_cpu_add_sleeper(&sideband->events.off_cpu, &sleeper, time);
		fetch(sideband);
	}
	free(threads.ids);
}

void pmux_sideband_enable(struct pmux_sideband *sideband, bool on, u64 now)
{
	if (!sideband->rings || !sideband->plan->nr_sources)
		return;
	pthread_mutex_lock(&sideband->lock);
	sideband->events.enabled = on;
	update_events(sideband);
	if (on)
		find_sleepers(sideband, now);
	else
		cut(sideband, now, false);
	sideband->events.awaits_exec = false;
	pthread_mutex_unlock(&sideband->lock);
}

void pmux_sideband_count_waits(struct pmux_sideband *sideband, u64 now)
{
	if (!sideband->rings)
		return;
	pthread_mutex_lock(&sideband->lock);
	sideband->events.off_cpu.from = now;
	pthread_mutex_unlock(&sideband->lock);
}

void pmux_sideband_cut(struct pmux_sideband *sideband, u64 time)
{
	if (!sideband->rings)
		return;
	pthread_mutex_lock(&sideband->lock);
	cut(sideband, time, true);
	pthread_mutex_unlock(&sideband->lock);
}

u64 pmux_sideband_take_call(struct pmux_sideband *sideband)
{
	u64 time;

	if (!sideband->rings)
		return 0;
	pthread_mutex_lock(&sideband->lock);
	time = sideband->events.armed ? 0 : sideband->events.called_at;
	sideband->events.called_at -= time;
	pthread_mutex_unlock(&sideband->lock);
	return time;
}

void pmux_sideband_rearm(struct pmux_sideband *sideband)
{
	pthread_mutex_lock(&sideband->lock);
	sideband->events.armed = true;
	update_events(sideband);
	pthread_mutex_unlock(&sideband->lock);
}

int pmux_sideband_stop(struct pmux_sideband *sideband)
{
	if (!sideband->rings)
		return 0;
	pthread_mutex_lock(&sideband->lock);
	pmux_array_for_each(ring, sideband->rings, sideband->nr_rings)
		pmux_sideband_ring_finish(ring, &sideband->waiting);
	pmux_notices_close(sideband->notices);
	sideband->notices = NULL;
	sideband->samples = sideband->events.samples + sideband->events.off_cpu.samples;
	pthread_mutex_unlock(&sideband->lock);
	return pmux_sideband_collect(sideband);
}

void pmux_sideband_close(struct pmux_sideband *sideband)
{
	if (!sideband->rings)
		return;
	for (size_t i = 0; i < sideband->nr_rings; i++)
		pmux_sideband_ring_close(&sideband->rings[i]);
	if (sideband->fd >= 0)
		close(sideband->fd);
	pmux_notices_close(sideband->notices);
	pmux_id_set_free(&sideband->processes);
	pmux_kernel_events_free(&sideband->events);
	free(sideband->rings);
	free(sideband->waiting.data);
	free(sideband->records.data);
	free(sideband->writing.data);
	free(sideband->mappings.data);
	pthread_mutex_destroy(&sideband->write_lock);
	pthread_mutex_destroy(&sideband->lock);
	sideband->rings = NULL;
}
