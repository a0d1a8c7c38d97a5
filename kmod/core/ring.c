// SPDX-License-Identifier: GPL-2.0-only
/* A context's ring of samples. */
#include <linux/irq_work.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/topology.h>
#include <linux/uaccess.h>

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

void armpmu_x_ring_wake_reader(struct armpmu_x_ring *ring)
{
	if (ring->woken_at_tail == ring->tail)
		return;
	ring->woken_at_tail = ring->tail;
	irq_work_queue(ring->wakeup);
}

void armpmu_x_ring_put(struct armpmu_x_ring *ring, u32 offset, const void *from, u32 bytes)
{
	u32 at = armpmu_x_ring_index(ring, offset), first = min(bytes, ring->buffer.bytes - at);

	memcpy(ring->buffer.base + at, from, first);
	if (first < bytes)
		memcpy(ring->buffer.base, from + first, bytes - first);
}

/*
 * The copy is the raw one because the others check a vmap()ed destination for hardened
 * usercopy, and on older kernels that takes a lock which this CPU may hold.
 */
u32 armpmu_x_ring_put_user(struct armpmu_x_ring *ring, u32 offset, const void __user *from,
			   u32 bytes)
{
	u32 at = armpmu_x_ring_index(ring, offset), first = min(bytes, ring->buffer.bytes - at);
	u32 copied;

	if (!access_ok(from, bytes))
		return 0;
	pagefault_disable();
	copied = first - raw_copy_from_user(ring->buffer.base + at, from, first);
	if (copied == first && first < bytes)
		copied = bytes - raw_copy_from_user(ring->buffer.base, from + first, bytes - first);
	pagefault_enable();
	return copied;
}

bool armpmu_x_ring_write(struct armpmu_x_ring *ring, const void *record, u32 bytes)
{
	if (!armpmu_x_ring_reserve(ring, bytes))
		return false;
	armpmu_x_ring_put(ring, 0, record, bytes);
	armpmu_x_ring_commit(ring, bytes);
	return true;
}

bool armpmu_x_ring_is_readable(const struct armpmu_x_ring *ring)
{
	return ring->buffer.base &&
	       armpmu_x_ring_is_filling(ring, READ_ONCE(ring->head) -
					      READ_ONCE(ring->control->sample_tail));
}
