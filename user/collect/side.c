// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "collect/running.h"
#include "collect/side.h"
#include "device/ring.h"
#include "diagnose/diagnose.h"
#include "perfdata/records.h"
#include "util/alloc.h"
#include "util/message.h"

#define RING_BYTES		(256U << 10)
#define RING_BYTES_SWITCHES	(512U << 10)	/* all that kernel.perf_event_mlock_kb allows */

struct pmux_side_ring {
	unsigned int cpu;
	int fd;
	struct perf_event_mmap_page *page;	/* NULL while the CPU has no event */
	size_t bytes;
};

static void close_ring(struct pmux_side_ring *ring)
{
	if (!ring->page)
		return;
	munmap(ring->page, getpagesize() + ring->bytes);
	close(ring->fd);
	ring->page = NULL;
}

/* By edge: an event whose task has exited stays ready for ever. */
static int watch(const struct pmux_side *side, int fd)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };

	if (epoll_ctl(side->fd, EPOLL_CTL_ADD, fd, &event))
		return pmux_fail(errno, "cannot wait for the kernel's records: %s", strerror(errno));
	return 0;
}

static int map_ring(const struct pmux_side *side, struct pmux_side_ring *ring)
{
	void *page = mmap(NULL, getpagesize() + ring->bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
			  ring->fd, 0);
	int error = errno;

	if (page == MAP_FAILED) {
		close(ring->fd);
		return pmux_fail(error, "cannot map the kernel's records of CPU %u: %s\n"
				 "Raise 'ulimit -l', or kernel.perf_event_mlock_kb.", ring->cpu,
				 strerror(error));
	}
	ring->page = page;
	return watch(side, ring->fd);
}

/* A task may map a file on any CPU, and then run it on one that is recorded. */
static int open_ring(const struct pmux_side *side, struct pmux_side_ring *ring)
{
	struct perf_event_attr attr = *pmux_plan_side_attr(side->plan);

	attr.context_switch &= pmux_cpus_has(&side->target->cpus, ring->cpu);
	attr.inherit = !side->cpu_wide;
	attr.disabled = !side->cpu_wide;
	attr.enable_on_exec = !side->cpu_wide;
	ring->bytes = attr.context_switch ? RING_BYTES_SWITCHES : RING_BYTES;
	attr.watermark = 1;
	attr.wakeup_watermark = ring->bytes / 4;
	ring->fd = (int)syscall(SYS_perf_event_open, &attr, side->cpu_wide ? -1 : side->child,
				ring->cpu, -1, PERF_FLAG_FD_CLOEXEC);
	if (ring->fd >= 0)
		return map_ring(side, ring);
	if (errno == ENODEV)		/* offline */
		return 0;
	return pmux_diagnosis_fail(pmux_diagnose_perf_event(errno), errno, "cannot record");
}

static bool wants(const struct pmux_side *side, u64 pid)
{
	return !side->cpu_wide || side->target->everything || pmux_tally_find(&side->processes, &pid);
}

int pmux_side_describe(struct pmux_side *side, const struct pmux_pids *followed)
{
	struct pmux_running running = { .writer = side->writer, .capture = side->capture };
	struct pmux_pids all;
	int ret;

	if (!side->rings)
		return 0;
	running.with_data = pmux_plan_side_attr(side->plan)->mmap_data;
	pmux_array_for_each(pid, followed->ids, followed->count)
		pmux_tally_at(&side->processes, (u64[]){ *pid });
	if (!side->target->everything)
		return pmux_running_describe(&running, followed);
	all = pmux_processes_all();
	ret = pmux_running_describe(&running, &all);
	free(all.ids);
	return ret;
}

int pmux_side_open(struct pmux_side *side)
{
	const struct pmux_target *target = side->target;
	int ret = 0;

	pthread_mutex_init(&side->lock, NULL);
	side->rings = pmux_calloc(pmux_cpus_count(&side->plan->present), sizeof(*side->rings));
	pmux_tally_init(&side->processes, 1, 1);
	side->fd = epoll_create1(EPOLL_CLOEXEC);
	if (side->fd < 0)
		return pmux_fail(errno, "cannot wait for the kernel's records: %s", strerror(errno));

	/* Following a running process would take an event for each of its threads on each CPU. */
	side->cpu_wide = target->everything || target->nr_pids ||
			 pmux_plan_side_attr(side->plan)->context_switch;
	if (!target->nr_pids)
		pmux_tally_at(&side->processes, (u64[]){ side->child });
	if (side->cpu_wide && !pmux_notices_open(&side->notices))
		ret = watch(side, pmux_notices_fd(side->notices));

	pmux_for_each_cpu(cpu, &side->plan->present) {
		struct pmux_side_ring *ring = &side->rings[side->nr_rings++];

		ring->cpu = cpu;
		ret = ret ?: open_ring(side, ring);
	}
	return ret;
}

/* Empty every ring into side->waiting. */
static void fetch(struct pmux_side *side)
{
	for (size_t i = 0; i < side->nr_rings; i++) {
		struct perf_event_mmap_page *page = side->rings[i].page;
		struct iovec spans[2];
		u64 head;

		if (!page)
			continue;
		/* The head, the records, the tail: the order that <linux/perf_event.h> asks for. */
		head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
		if (head == page->data_tail)
			continue;
		pmux_ring_spans((u8 *)page + page->data_offset, page->data_size, page->data_tail,
				head, spans);
		pmux_buffer_add(&side->waiting, spans[0].iov_base, spans[0].iov_len);
		pmux_buffer_add(&side->waiting, spans[1].iov_base, spans[1].iov_len);
		__atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
	}
}

static struct pmux_bytes first_bytes(const struct pmux_buffer *buffer, size_t size)
{
	return (struct pmux_bytes){ .data = (const u8 *)buffer->data, .size = size };
}

/* Says if it found any. A child's fork may lie before its parent's, in another CPU's ring. */
static bool adopt_children(struct pmux_side *side)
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
			pmux_tally_at(&side->processes, (u64[]){ task.pid });
	}
	return side->processes.count > before;
}

/* Records are whole and aligned in the buffer, so they are changed in place. */
static void keep(struct pmux_side *side, const struct pmux_perf_record *record)
{
	char *copy = pmux_buffer_extend(&side->records, record->whole.size);
	struct pmux_sample_id *id = (struct pmux_sample_id *)(copy + record->whole.size) - 1;
	struct pmux_perf_lost *lost = (struct pmux_perf_lost *)copy;

	memcpy(copy, record->whole.data, record->whole.size);
	id->id = PMUX_ID_SIDE + id->cpu;
	if (record->type == PERF_RECORD_LOST) {
		lost->id = id->id;
		side->lost += lost->lost;
	} else if (record->type == PERF_RECORD_MMAP2) {
		pmux_buffer_add(&side->mappings, copy, record->whole.size);
	}
}

static bool is_wanted(const struct pmux_side *side, const struct pmux_perf_record *record)
{
	struct pmux_bytes body = record->body;

	/* The other kinds all begin with a pid. */
	return record->type == PERF_RECORD_LOST || record->type == PERF_RECORD_SWITCH_CPU_WIDE ||
	       wants(side, pmux_take_u32(&body));
}

static int write_waiting(struct pmux_side *side)
{
	struct pmux_perf_record record;
	struct pmux_bytes records;
	size_t ready;

	fetch(side);
	ready = side->waiting.length;
	if (!ready)
		return 0;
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
	return pmux_writer_flush(side->writer, &side->records);
}

/* A CPU-wide event does not come back with its CPU. */
static int follow_hotplug(struct pmux_side *side)
{
	struct pmux_cpus arrived = {};
	struct pmux_notice notice;
	int ret;

	while ((ret = pmux_notices_next(side->notices, &notice)) > 0 || ret == -ENOBUFS)
		if (ret > 0 && notice.kind == ARMPMU_X_NOTICE_CPU_ONLINE)
			pmux_cpus_add(&arrived, notice.cpu);
	if (!pmux_cpus_count(&arrived))
		return 0;
	fetch(side);
	pmux_array_for_each(ring, side->rings, side->nr_rings) {
		if (!pmux_cpus_has(&arrived, ring->cpu))
			continue;
		close_ring(ring);
		ret = open_ring(side, ring);
		if (ret)
			return ret;
	}
	return 0;
}

int pmux_side_flush(struct pmux_side *side)
{
	int ret;

	pthread_mutex_lock(&side->lock);
	ret = write_waiting(side);
	pthread_mutex_unlock(&side->lock);
	return ret;
}

static void capture_mappings(struct pmux_capture *capture, const struct pmux_buffer *mappings)
{
	struct pmux_bytes records = first_bytes(mappings, mappings->length);
	struct pmux_perf_record record;

	while (pmux_perf_record_next(&records, &record))
		pmux_capture_record(capture, (const struct pmux_perf_mmap2 *)record.whole.data);
}

int pmux_side_drain(struct pmux_side *side)
{
	struct epoll_event ready[64];
	struct pmux_buffer mappings;
	int ret;

	if (!side->rings)
		return 0;
	epoll_wait(side->fd, ready, ARRAY_SIZE(ready), 0);

	pthread_mutex_lock(&side->lock);
	ret = (side->notices ? follow_hotplug(side) : 0) ?: write_waiting(side);
	mappings = side->mappings;
	side->mappings = (struct pmux_buffer){};
	pthread_mutex_unlock(&side->lock);

	/* This opens files, which no reader should wait for. */
	capture_mappings(side->capture, &mappings);
	free(mappings.data);
	return ret;
}

void pmux_side_close(struct pmux_side *side)
{
	if (!side->rings)
		return;
	for (size_t i = 0; i < side->nr_rings; i++)
		close_ring(&side->rings[i]);
	if (side->fd >= 0)
		close(side->fd);
	pmux_notices_close(side->notices);
	pmux_tally_free(&side->processes);
	free(side->rings);
	free(side->waiting.data);
	free(side->records.data);
	free(side->mappings.data);
	pthread_mutex_destroy(&side->lock);
	side->rings = NULL;
}
