/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A context's ring of samples. Only its CPU's overflow handler writes to it, and that
 * does not nest, so there is no lock.
 */
#ifndef ARMPMU_X_CORE_RING_H
#define ARMPMU_X_CORE_RING_H

#include "core/pages.h"

/*
 * Room for a sample with every counter, the longest call chain, 64 branches and the user
 * registers. A user stack goes straight to the ring.
 */
#define ARMPMU_X_RECORD_WORDS	488

struct irq_work;

struct armpmu_x_ring {
	struct armpmu_x_buffer buffer;
	struct armpmu_x_control *control;
	struct irq_work *wakeup;
	u64 head;			/* user space can overwrite the control page's copy */
	u64 tail;			/* the reader's, as of the last reservation */
	u64 woken_at_tail;		/* the reader is woken once for each value of its tail */
	u64 unreported_losses;		/* for the next PERF_RECORD_LOST */
	u64 *record;			/* scratch space in which a sample is built */
};

/* @ring starts zeroed, and stays so if @bytes is 0. Destroy it even if this fails. */
int armpmu_x_ring_init(struct armpmu_x_ring *ring, u32 bytes, unsigned int cpu,
		       struct armpmu_x_control *control, struct irq_work *wakeup);
void armpmu_x_ring_destroy(struct armpmu_x_ring *ring);

/*
 * To write a record in pieces, reserve the most that it can take, put each piece at its
 * @offset in the record, and commit the size that it came to. Reserving returns false if
 * there is no room.
 */
bool armpmu_x_ring_reserve(struct armpmu_x_ring *ring, u32 bytes);
void armpmu_x_ring_put(struct armpmu_x_ring *ring, u32 offset, const void *from, u32 bytes);
/* Returns how many bytes it could read without taking a page fault. */
u32 armpmu_x_ring_put_user(struct armpmu_x_ring *ring, u32 offset, const void __user *from,
			   u32 bytes);
void armpmu_x_ring_commit(struct armpmu_x_ring *ring, u32 bytes);
/* All of that for a record in one piece. Returns false, and writes nothing, if there is no room. */
bool armpmu_x_ring_write(struct armpmu_x_ring *ring, const void *record, u32 bytes);
/* For poll(), from any CPU. */
bool armpmu_x_ring_is_readable(const struct armpmu_x_ring *ring);

#endif
