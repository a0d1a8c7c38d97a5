/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A context's ring of samples. Only its CPU's overflow handler writes to it, and that
 * does not nest, so there is no lock.
 */
#ifndef ARMPMU_X_CORE_RING_H
#define ARMPMU_X_CORE_RING_H

#include "core/pages.h"

/* Room for a sample with every counter, the longest call chain and 64 branches. */
#define ARMPMU_X_RECORD_WORDS	448

struct irq_work;

struct armpmu_x_ring {
	struct armpmu_x_buffer buffer;
	struct armpmu_x_control *control;
	struct irq_work *wakeup;
	u64 head;			/* user space can overwrite the control page's copy */
	u64 woken_at_tail;		/* the reader is woken once for each value of its tail */
	u64 unreported_losses;		/* for the next PERF_RECORD_LOST */
	u64 *record;			/* scratch space in which a sample is built */
};

/* @ring starts zeroed, and stays so if @bytes is 0. Destroy it even if this fails. */
int armpmu_x_ring_init(struct armpmu_x_ring *ring, u32 bytes, unsigned int cpu,
		       struct armpmu_x_control *control, struct irq_work *wakeup);
void armpmu_x_ring_destroy(struct armpmu_x_ring *ring);

/* Returns false, and writes nothing, if there is no room. */
bool armpmu_x_ring_write(struct armpmu_x_ring *ring, const void *record, u32 bytes);
/* For poll(), from any CPU. */
bool armpmu_x_ring_is_readable(const struct armpmu_x_ring *ring);

#endif
