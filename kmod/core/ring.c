// SPDX-License-Identifier: GPL-2.0-only
/* A CPU's ring of samples. */
#include <linux/string.h>

#include "session/context.h"

static bool is_filling(const struct armpmu_x_ring *ring, u64 used)
{
	return used >= ring->buffer.bytes / 4;
}

bool armpmu_x_ring_write(struct armpmu_x_context *context, const void *record, u32 bytes)
{
	struct armpmu_x_control *control = armpmu_x_control(context);
	struct armpmu_x_ring *ring = &context->ring;
	u32 size = ring->buffer.bytes, at = ring->head & (size - 1);
	u32 first = min(bytes, size - at);
	/* The reader is done with what lies before it. Pairs with its release. */
	u64 tail = smp_load_acquire(&control->sample_tail);
	/* A tail that makes no sense makes the ring look full. */
	bool fits = ring->head - tail <= size - bytes;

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
		armpmu_x_context_wake(context);
	}
	return fits;
}

bool armpmu_x_ring_is_readable(const struct armpmu_x_context *context)
{
	const struct armpmu_x_ring *ring = &context->ring;

	return ring->buffer.base &&
	       is_filling(ring, READ_ONCE(ring->head) -
				READ_ONCE(armpmu_x_control(context)->sample_tail));
}
