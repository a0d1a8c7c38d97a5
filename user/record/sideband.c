// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "device/netlink.h"
#include "perfdata/records.h"
#include "record/sideband.h"
#include "record/sideband_ring.h"
#include "record/synthesize.h"
#include "util/alloc.h"
#include "util/message.h"

/* By edge: an event whose task has exited stays ready for ever. */
static int watch(const struct pmux_sideband *side, int fd)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };

	if (epoll_ctl(side->fd, EPOLL_CTL_ADD, fd, &event))
		return pmux_fail(errno, "cannot wait for the kernel's records: %s", strerror(errno));
	return 0;
}

/* A task may map a file on any CPU, and then run it on one that is recorded. */
static int open_ring(const struct pmux_sideband *side, struct pmux_sideband_ring *ring)
{
	struct perf_event_attr attr = *pmux_plan_sideband_attr(side->plan);
	int ret;

	attr.context_switch &= pmux_cpus_has(&side->target->cpus, ring->cpu);
	ret = pmux_sideband_ring_open(ring, attr, side->cpu_wide ? -1 : side->child);
	return ret || !ring->page ? ret : watch(side, ring->fd);
}

static bool wants(const struct pmux_sideband *side, u64 pid)
{
	return !side->cpu_wide || side->target->everything || pmux_hashmap_find(&side->processes, &pid);
}

int pmux_sideband_describe(struct pmux_sideband *side, const struct pmux_pids *followed)
{
	struct pmux_synthesizer running = { .writer = side->writer, .capture = side->capture };
	struct pmux_pids all = {};
	int ret;

	if (!side->rings)
		return 0;
	running.with_data = pmux_plan_sideband_attr(side->plan)->mmap_data;
	pmux_array_for_each(pid, followed->ids, followed->count)
		pmux_hashmap_at(&side->processes, (u64[]){ *pid });
	if (side->target->everything)
		all = pmux_processes_all();
	ret = pmux_synthesize_tasks(&running, side->target->everything ? &all : followed);
	side->unreadable = running.unreadable;
	free(all.ids);
	return ret;
}

int pmux_sideband_open(struct pmux_sideband *side)
{
	const struct pmux_target *target = side->target;
	int ret = 0;

	pthread_mutex_init(&side->write_lock, NULL);
	pthread_mutex_init(&side->lock, NULL);
	side->rings = pmux_calloc(pmux_cpus_count(&side->plan->present), sizeof(*side->rings));
	pmux_hashmap_init(&side->processes, 1, 1);
	side->fd = epoll_create1(EPOLL_CLOEXEC);
	if (side->fd < 0)
		return pmux_fail(errno, "cannot wait for the kernel's records: %s", strerror(errno));

	/* Following a running process would take an event for each of its threads on each CPU. */
	side->cpu_wide = target->everything || target->nr_pids ||
			 pmux_plan_sideband_attr(side->plan)->context_switch;
	if (!target->nr_pids)
		pmux_hashmap_at(&side->processes, (u64[]){ side->child });
	if (side->cpu_wide && !pmux_notices_open(&side->notices))
		ret = watch(side, pmux_notices_fd(side->notices));

	pmux_for_each_cpu(cpu, &side->plan->present) {
		struct pmux_sideband_ring *ring = &side->rings[side->nr_rings++];

		ring->cpu = cpu;
		ret = ret ?: open_ring(side, ring);
	}
	return ret;
}

/* Empty every ring into side->waiting. */
static void fetch(struct pmux_sideband *side)
{
	pmux_array_for_each(ring, side->rings, side->nr_rings)
		pmux_sideband_ring_fetch(ring, &side->waiting);
}

static struct pmux_bytes first_bytes(const struct pmux_buffer *buffer, size_t size)
{
	return (struct pmux_bytes){ .data = (const u8 *)buffer->data, .size = size };
}

/* Says if it found any. A child's fork may lie before its parent's, in another CPU's ring. */
static bool adopt_children(struct pmux_sideband *side)
{
	struct pmux_bytes records = first_bytes(&side->waiting, side->waiting.length);
	size_t before = side->processes.count;
	struct pmux_perf_record record;
	struct pmux_perf_task task;

	while (pmux_perf_record_next(&records, &record)) {
		if (record.type != PERF_RECORD_FORK)
			continue;
		pmux_perf_record_unpack(&record, &task);
		if (!wants(side, task.pid) && wants(side, task.parent_pid))
			pmux_hashmap_at(&side->processes, (u64[]){ task.pid });
	}
	return side->processes.count > before;
}

/* Records are whole and aligned in the buffer, so they are changed in place. */
static void keep(struct pmux_sideband *side, const struct pmux_perf_record *record)
{
	char *copy = pmux_buffer_extend(&side->records, record->whole.size);
	struct pmux_sample_id *id = (struct pmux_sample_id *)(copy + record->whole.size) - 1;
	struct pmux_perf_lost *lost = (struct pmux_perf_lost *)copy;

	memcpy(copy, record->whole.data, record->whole.size);
	id->id = PMUX_ID_SIDEBAND + id->cpu;
	if (record->type == PERF_RECORD_LOST) {
		lost->id = id->id;
		side->lost += lost->lost;
	} else if (record->type == PERF_RECORD_MMAP2) {
		pmux_buffer_add(&side->mappings, copy, record->whole.size);
	}
}

static bool is_wanted(const struct pmux_sideband *side, const struct pmux_perf_record *record)
{
	struct pmux_bytes body = record->body;

	if (record->type == PERF_RECORD_SAMPLE)		/* see pmux_sideband_ring_finish() */
		return false;
	/* The other kinds all begin with a pid. */
	return record->type == PERF_RECORD_LOST || record->type == PERF_RECORD_SWITCH_CPU_WIDE ||
	       wants(side, pmux_take_u32(&body));
}

/* Move the wanted records from the rings to side->records. The newest stay in side->waiting. */
static void gather(struct pmux_sideband *side)
{
	struct pmux_perf_record record;
	struct pmux_bytes records;
	size_t ready;

	fetch(side);
	ready = side->waiting.length;
	if (!ready)
		return;
	/* A second round has the fork of every process that the first has a record of. */
	fetch(side);
	while (adopt_children(side))
		;
	records = first_bytes(&side->waiting, ready);
	while (pmux_perf_record_next(&records, &record))
		if (is_wanted(side, &record))
			keep(side, &record);
	side->waiting.length -= ready;
	memmove(side->waiting.data, side->waiting.data + ready, side->waiting.length);
}

/* A CPU-wide event does not come back with its CPU. */
static int follow_hotplug(struct pmux_sideband *side)
{
	struct pmux_cpus arrived = {};
	struct pmux_notice notice;
	int ret;

	while ((ret = pmux_notices_next(side->notices, &notice)) > 0 || ret == -ENOBUFS)
		if (ret > 0 && notice.kind == ARMPMU_X_NOTICE_CPU_ONLINE)
			pmux_cpus_add(&arrived, notice.cpu);
	pmux_array_for_each(ring, side->rings, side->nr_rings) {
		if (!pmux_cpus_has(&arrived, ring->cpu))
			continue;
		pmux_sideband_ring_finish(ring, &side->waiting);
		ret = open_ring(side, ring);
		if (ret)
			return ret;
	}
	return 0;
}

int pmux_sideband_flush(struct pmux_sideband *side)
{
	struct pmux_buffer empty;
	int ret;

	if (!side->rings)
		return 0;
	pthread_mutex_lock(&side->write_lock);
	pthread_mutex_lock(&side->lock);
	gather(side);
	empty = side->writing;
	side->writing = side->records;
	side->records = empty;
	pthread_mutex_unlock(&side->lock);
	ret = pmux_writer_flush(side->writer, &side->writing);
	pthread_mutex_unlock(&side->write_lock);
	return ret;
}

size_t pmux_sideband_backlog(struct pmux_sideband *side)
{
	size_t bytes;

	if (!side->rings)
		return 0;
	pthread_mutex_lock(&side->lock);
	bytes = side->records.length;
	pthread_mutex_unlock(&side->lock);
	return bytes;
}

static void capture_mappings(struct pmux_embed *capture, const struct pmux_buffer *mappings)
{
	struct pmux_bytes records = first_bytes(mappings, mappings->length);
	struct pmux_perf_record record;

	while (pmux_perf_record_next(&records, &record))
		pmux_embed_record(capture, (const struct pmux_perf_mmap2 *)record.whole.data);
}

int pmux_sideband_collect(struct pmux_sideband *side)
{
	struct epoll_event ready[64];
	struct pmux_buffer mappings;
	int ret;

	if (!side->rings)
		return 0;
	epoll_wait(side->fd, ready, ARRAY_SIZE(ready), 0);

	pthread_mutex_lock(&side->lock);
	ret = side->notices ? follow_hotplug(side) : 0;
	gather(side);
	mappings = side->mappings;
	side->mappings = (struct pmux_buffer){};
	pthread_mutex_unlock(&side->lock);

	/* This opens files, which no reader should wait for. */
	capture_mappings(side->capture, &mappings);
	free(mappings.data);
	return ret;
}

int pmux_sideband_stop(struct pmux_sideband *side)
{
	if (!side->rings)
		return 0;
	pthread_mutex_lock(&side->lock);
	pmux_array_for_each(ring, side->rings, side->nr_rings)
		pmux_sideband_ring_finish(ring, &side->waiting);
	pmux_notices_close(side->notices);
	side->notices = NULL;
	pthread_mutex_unlock(&side->lock);
	return pmux_sideband_collect(side);
}

void pmux_sideband_close(struct pmux_sideband *side)
{
	if (!side->rings)
		return;
	for (size_t i = 0; i < side->nr_rings; i++)
		pmux_sideband_ring_close(&side->rings[i]);
	if (side->fd >= 0)
		close(side->fd);
	pmux_notices_close(side->notices);
	pmux_hashmap_free(&side->processes);
	free(side->rings);
	free(side->waiting.data);
	free(side->records.data);
	free(side->writing.data);
	free(side->mappings.data);
	pthread_mutex_destroy(&side->write_lock);
	pthread_mutex_destroy(&side->lock);
	side->rings = NULL;
}
