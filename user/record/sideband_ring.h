/* SPDX-License-Identifier: GPL-2.0-only */
/* The perf event, and its ring, through which the kernel sends one CPU's side-band records. */
#ifndef PMUX_RECORD_SIDEBAND_RING_H
#define PMUX_RECORD_SIDEBAND_RING_H

#include <sys/types.h>

#include "perfdata/encode.h"

/* Start from a struct that is zeroed but for @cpu. */
struct pmux_sideband_ring {
	unsigned int cpu;
	int fd;
	struct perf_event_mmap_page *page;	/* NULL while the CPU has no event */
	size_t bytes;
	bool for_samples;			/* the caller's to set: it needs more room */
	struct pmux_ring_guest {
		int fd;
		int tag;			/* the caller's, or -1 */
	} *guests;				/* other events that write here */
	size_t nr_guests;
	u64 full_at;				/* the head when it was last found full, or 0 */
};

/*
 * @pid is -1 for every task. An offline CPU is no failure, and leaves the ring closed.
 * The usual size is halved @halvings times. A silent -EAGAIN asks for a smaller ring.
 */
int pmux_sideband_ring_open(struct pmux_sideband_ring *ring, struct perf_event_attr attr,
			    pid_t pid, unsigned int halvings);
/* Open another event that writes to the ring, and closes with it. Silent; its descriptor, or -errno. */
int pmux_sideband_ring_add(struct pmux_sideband_ring *ring, struct perf_event_attr *attr, pid_t pid,
			   unsigned long flags, int tag);
/* Move its records to the end of @out. */
void pmux_sideband_ring_fetch(struct pmux_sideband_ring *ring, struct pmux_buffer *out);
/*
 * The same, with a LOST record for any loss that the kernel has not reported yet,
 * and then close it. @out may also gain a SAMPLE record, which means nothing.
 */
void pmux_sideband_ring_finish(struct pmux_sideband_ring *ring, struct pmux_buffer *out);
/* Safe on a closed ring, as are the two above. */
void pmux_sideband_ring_close(struct pmux_sideband_ring *ring);

#endif
