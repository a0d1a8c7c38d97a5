// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "device/explain.h"
#include "device/ring.h"
#include "record/sideband_ring.h"
#include "util/alloc.h"
#include "util/message.h"

#define RING_BYTES		(256U << 10)
#define RING_BYTES_SWITCHES	(512U << 10)	/* all that kernel.perf_event_mlock_kb allows */
#define RING_BYTES_SAMPLES	(4U << 20)
#define RING_BYTES_LEAST	(64U << 10)	/* the largest page */
#define LONGEST_RECORD		(PATH_MAX + 256)	/* an MMAP2, and a LOST before it */
#define TIMER_PERIOD_NS		NSEC_PER_MSEC
#define TIMER_WAITS		2000			/* of a period each */

static int open_event(struct perf_event_attr *attr, pid_t pid, unsigned int cpu, unsigned long flags)
{
	return (int)syscall(SYS_perf_event_open, attr, pid, cpu, -1, flags | PERF_FLAG_FD_CLOEXEC);
}

int pmux_sideband_ring_add(struct pmux_sideband_ring *ring, struct perf_event_attr *attr, pid_t pid,
			   unsigned long flags, int tag)
{
	int fd = open_event(attr, pid, ring->cpu, flags);

	if (fd < 0)
		return -errno;
	*pmux_array_push(ring->guests, ring->nr_guests) = (struct pmux_ring_guest){ fd, tag };
	return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) ? -errno : fd;
}

static int map_ring(struct pmux_sideband_ring *ring)
{
	void *page = mmap(NULL, getpagesize() + ring->bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
			  ring->fd, 0);
	int error = errno;

	if (page == MAP_FAILED) {
		close(ring->fd);
		if (error == EPERM && ring->bytes > RING_BYTES_LEAST)
			return -EAGAIN;
		return pmux_fail(error, "cannot map the kernel's records of CPU %u: %s\n"
				 "Raise 'ulimit -l', or kernel.perf_event_mlock_kb.", ring->cpu,
				 strerror(error));
	}
	ring->page = page;
	ring->full_at = 0;
	return 0;
}

/*
 * A task runs the BPF programs that others load, but its own events hear only of its own. Where
 * this event is refused, kallsyms still names the programs that last to the end.
 */
static void add_ksymbols(struct pmux_sideband_ring *ring)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PMUX_COMMON_SAMPLE_TYPE,
		.sample_id_all = 1,
		.ksymbol = 1,
	};

	pmux_sideband_ring_add(ring, &attr, -1, 0, -1);
}

int pmux_sideband_ring_open(struct pmux_sideband_ring *ring, struct perf_event_attr attr, pid_t pid,
			    unsigned int halvings)
{
	bool ksymbols_apart = attr.ksymbol && pid > 0;
	int ret;

	ring->bytes = ring->for_samples ? RING_BYTES_SAMPLES :
		      attr.context_switch ? RING_BYTES_SWITCHES : RING_BYTES;
	ring->bytes = MAX(ring->bytes >> halvings, RING_BYTES_LEAST);
	attr.inherit = pid > 0;
	attr.disabled = pid > 0;
	attr.enable_on_exec = pid > 0;
	attr.watermark = 1;
	attr.wakeup_watermark = ring->bytes / 4;
	attr.ksymbol &= !ksymbols_apart;
	ring->fd = open_event(&attr, pid, ring->cpu, 0);
	/* Before Linux 5.12, mappings have no build ids, and record/keep.c reads them itself. */
	if (ring->fd < 0 && errno == EINVAL) {
		pmux_attr_build_id(&attr) = 0;
		ring->fd = open_event(&attr, pid, ring->cpu, 0);
	}
	if (ring->fd < 0 && errno == ENODEV)		/* offline */
		return 0;
	if (ring->fd < 0)
		return pmux_explanation_fail(pmux_explain_perf_event(errno), errno,
					     "cannot record");
	ret = map_ring(ring);
	if (!ret && ksymbols_apart)
		add_ksymbols(ring);
	return ret;
}

void pmux_sideband_ring_close(struct pmux_sideband_ring *ring)
{
	if (!ring->page)
		return;
	while (ring->nr_guests)
		close(ring->guests[--ring->nr_guests].fd);
	free(ring->guests);
	ring->guests = NULL;
	munmap(ring->page, getpagesize() + ring->bytes);
	close(ring->fd);
	ring->page = NULL;
}

/* Load the head, copy the records, then store the tail, in the order of <linux/perf_event.h>. */
static u64 head_of(const struct pmux_sideband_ring *ring)
{
	return __atomic_load_n(&ring->page->data_head, __ATOMIC_SEQ_CST);
}

void pmux_sideband_ring_fetch(struct pmux_sideband_ring *ring, struct pmux_buffer *out)
{
	struct perf_event_mmap_page *page = ring->page;
	struct iovec spans[2];
	u64 head, tail;

	if (!page)
		return;
	tail = page->data_tail;
	head = head_of(ring);
	if (head == tail)
		return;
	pmux_ring_spans((u8 *)page + page->data_offset, page->data_size, tail, head, spans);
	pmux_buffer_add(out, spans[0].iov_base, spans[0].iov_len);
	pmux_buffer_add(out, spans[1].iov_base, spans[1].iov_len);
	__atomic_store_n(&page->data_tail, head, __ATOMIC_SEQ_CST);

	/* The head is read again, after the store, because the ring may have filled meanwhile. */
	head = head_of(ring);
	if (head - tail > page->data_size - (ring->for_samples ? PMUX_MAX_RECORD : LONGEST_RECORD))
		ring->full_at = head;
}

/* The kernel reports a loss only in front of the next record that fits. */
static bool may_have_unreported_loss(const struct pmux_sideband_ring *ring)
{
	return ring->full_at && head_of(ring) == ring->full_at;
}

/*
 * Cause such a record: one sample of a timer on the ring's CPU. This needs
 * neither PERF_FORMAT_LOST, which came with Linux 6.0, nor the right to run there.
 */
static void provoke_record(const struct pmux_sideband_ring *ring)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = TIMER_PERIOD_NS,
		.sample_type = PMUX_COMMON_SAMPLE_TYPE,
		.sample_id_all = 1,
		.disabled = 1,
	};
	int fd = open_event(&attr, -1, ring->cpu, 0);

	if (fd < 0)
		return;
	if (!ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) &&
	    !ioctl(fd, PERF_EVENT_IOC_REFRESH, 1))
		for (int i = 0; i < TIMER_WAITS && may_have_unreported_loss(ring); i++)
			nanosleep(&(struct timespec){ .tv_nsec = TIMER_PERIOD_NS }, NULL);
	close(fd);
}

/* An offline CPU cannot say how many records its full ring lost, so one stands for them. */
static void assume_loss(const struct pmux_sideband_ring *ring, struct pmux_buffer *out)
{
	struct pmux_perf_lost lost = { .header.type = PERF_RECORD_LOST, .lost = 1 };
	struct pmux_sample_id id = { .pid = -1, .tid = -1, .cpu = ring->cpu };

	pmux_encode(out, &lost, sizeof(lost), NULL, 0, &id);
}

void pmux_sideband_ring_finish(struct pmux_sideband_ring *ring, struct pmux_buffer *out)
{
	if (!ring->page)
		return;
	pmux_sideband_ring_fetch(ring, out);
	if (may_have_unreported_loss(ring))
		provoke_record(ring);
	if (may_have_unreported_loss(ring))
		assume_loss(ring, out);
	pmux_sideband_ring_fetch(ring, out);
	pmux_sideband_ring_close(ring);
}
