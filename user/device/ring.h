/* SPDX-License-Identifier: GPL-2.0-only */
/* One CPU's rings, read in place. A ring has one reader at a time. */
#ifndef PMUX_DEVICE_RING_H
#define PMUX_DEVICE_RING_H

#include <sys/uio.h>

#include "device/session.h"

struct pmux_ring {
	unsigned int cpu;
	struct armpmu_x_control *control;
	u8 *samples, *spe;		/* read-only; NULL if the session has no such ring */
	size_t sample_bytes, spe_bytes;
};

int pmux_ring_map(struct pmux_ring *ring, const struct pmux_session *session, unsigned int cpu);
/* Safe on a zeroed ring. */
void pmux_ring_unmap(struct pmux_ring *ring);

/* The whole records that wait, as two spans because they may wrap. Returns their bytes. */
size_t pmux_ring_peek_samples(const struct pmux_ring *ring, struct iovec spans[2]);
void pmux_ring_consume_samples(struct pmux_ring *ring, size_t bytes);

/* The bytes of the oldest SPE chunk that waits, or NULL. */
u8 *pmux_ring_peek_chunk(const struct pmux_ring *ring, struct armpmu_x_chunk *chunk);
void pmux_ring_consume_chunk(struct pmux_ring *ring);

/* The bytes from @tail to @head of any ring whose size is a power of two. */
void pmux_ring_spans(u8 *data, size_t size, u64 tail, u64 head, struct iovec spans[2]);

#endif
