/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A context's ring of samples. Only its CPU's overflow handler writes to it, and that
 * does not nest, so there is no lock.
 */
#ifndef ARMPMU_X_CORE_RING_H
#define ARMPMU_X_CORE_RING_H

#include <linux/lockdep.h>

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

void armpmu_x_ring_wake_reader(struct armpmu_x_ring *ring);

/* The reader is woken at a quarter full, which leaves it the rest of the ring to respond in. */
static inline bool armpmu_x_ring_is_filling(const struct armpmu_x_ring *ring, u64 used)
{
	return used >= ring->buffer.bytes / 4;
}

/* Where byte @offset of the next record is in the buffer. */
static inline u32 armpmu_x_ring_index(const struct armpmu_x_ring *ring, u32 offset)
{
	return (ring->head + offset) & (ring->buffer.bytes - 1);
}

/*
 * To write a record in pieces, reserve the most that it can take, put each piece at its
 * @offset in the record, and commit the size that it came to. Reserving returns false if
 * there is no room.
 */
static inline bool armpmu_x_ring_reserve(struct armpmu_x_ring *ring, u32 bytes)
{
	u32 size = ring->buffer.bytes;

	lockdep_assert_irqs_disabled();
	/* The reader has finished with the bytes before its tail. Pairs with its release. */
	ring->tail = smp_load_acquire(&ring->control->sample_tail);
	/* The tail is untrusted. One that makes no sense makes the ring look full. */
	if (likely(bytes <= size && ring->head - ring->tail <= size - bytes))
		return true;
	armpmu_x_ring_wake_reader(ring);
	return false;
}

/* The same, for a record that is built in the ring. NULL also if it would wrap. */
static inline u64 *armpmu_x_ring_reserve_in_place(struct armpmu_x_ring *ring, u32 bytes)
{
	u32 at = armpmu_x_ring_index(ring, 0);

	if (at + bytes > ring->buffer.bytes || !armpmu_x_ring_reserve(ring, bytes))
		return NULL;
	return ring->buffer.base + at;
}

void armpmu_x_ring_put(struct armpmu_x_ring *ring, u32 offset, const void *from, u32 bytes);
/* Returns how many bytes it could read without taking a page fault. */
u32 armpmu_x_ring_put_user(struct armpmu_x_ring *ring, u32 offset, const void __user *from,
			   u32 bytes);

static inline void armpmu_x_ring_commit(struct armpmu_x_ring *ring, u32 bytes)
{
	WRITE_ONCE(ring->head, ring->head + bytes);
	/* The record first, then the head. Pairs with the reader's acquire. */
	smp_store_release(&ring->control->sample_head, ring->head);
	if (armpmu_x_ring_is_filling(ring, ring->head - ring->tail))
		armpmu_x_ring_wake_reader(ring);
}

/* All of that for a record in one piece. Returns false, and writes nothing, if there is no room. */
bool armpmu_x_ring_write(struct armpmu_x_ring *ring, const void *record, u32 bytes);
/* For poll(), from any CPU. */
bool armpmu_x_ring_is_readable(const struct armpmu_x_ring *ring);

#endif
