// SPDX-License-Identifier: GPL-2.0-only
/* A context's ring of samples. */
#include <linux/irq_work.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/topology.h>

#include "core/ring.h"

int armpmu_x_ring_init(struct armpmu_x_ring *ring, u32 bytes, unsigned int cpu,
		       struct armpmu_x_control *control, struct irq_work *wakeup)
{
	if (!bytes)
		return 0;
	ring->control = control;
	ring->wakeup = wakeup;
	ring->woken_at_tail = U64_MAX;
	ring->record = kmalloc_array_node(ARMPMU_X_RECORD_WORDS, sizeof(u64), GFP_KERNEL_ACCOUNT,
					  cpu_to_node(cpu));
	return ring->record ? armpmu_x_buffer_alloc(&ring->buffer, bytes, cpu) : -ENOMEM;
}

void armpmu_x_ring_destroy(struct armpmu_x_ring *ring)
{
	armpmu_x_buffer_free(&ring->buffer);
	kfree(ring->record);
}

/* The reader is woken at a quarter full, which leaves it the rest of the ring to respond in. */
static bool is_filling(const struct armpmu_x_ring *ring, u64 used)
{
	return used >= ring->buffer.bytes / 4;
}

bool armpmu_x_ring_write(struct armpmu_x_ring *ring, const void *record, u32 bytes)
{
	struct armpmu_x_control *control = ring->control;
	u32 size = ring->buffer.bytes, at = ring->head & (size - 1);
	u32 first = min(bytes, size - at);
	/* The reader has finished with the bytes before its tail. Pairs with its release. */
	u64 tail = smp_load_acquire(&control->sample_tail);
	/* The tail is untrusted. One that makes no sense makes the ring look full. */
	bool fits = ring->head - tail <= size - bytes;

	lockdep_assert_irqs_disabled();
	if (fits) {
		memcpy(ring->buffer.base + at, record, first);
		if (first < bytes)
			memcpy(ring->buffer.base, record + first, bytes - first);
		WRITE_ONCE(ring->head, ring->head + bytes);
		/* The record first, then the head. Pairs with the reader's acquire. */
		smp_store_release(&control->sample_head, ring->head);
	}
	if ((!fits || is_filling(ring, ring->head - tail)) && ring->woken_at_tail != tail) {
		ring->woken_at_tail = tail;
		irq_work_queue(ring->wakeup);
	}
	return fits;
}

bool armpmu_x_ring_is_readable(const struct armpmu_x_ring *ring)
{
	return ring->buffer.base &&
	       is_filling(ring, READ_ONCE(ring->head) - READ_ONCE(ring->control->sample_tail));
}
