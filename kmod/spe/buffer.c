// SPDX-License-Identifier: GPL-2.0-only
/*
 * SPE writes to a linear buffer. This file makes a ring of it.
 *
 *	        tail              start     position        limit
 *	 . . . . |chunk|chunk|chunk| pending |  the window   | . . . . . end
 *
 * The hardware is given a window that ends at a page boundary, and passes neither the
 * ring's end nor the data that the reader has yet to consume. The reader's tail is
 * untrusted: whatever its value, the window lies within the ring.
 */
#include <linux/sched/clock.h>

#include "spe/buffer.h"

/* The chunk slots that a window needs: one for its data, and one to mark a gap after it. */
#define SLOTS_FOR_WINDOW	2

/* Some cores deadlock unless a whole record fits below the limit. */
static u64 min_window(const struct armpmu_x_spe_buffer *buffer)
{
	return 2ULL << ARMPMU_X_GET(PMSIDR_EL1, MaxSize, buffer->context->cpu->caps.pmsidr);
}

static u64 aligned_position(const struct armpmu_x_spe_buffer *buffer)
{
	return ALIGN(buffer->position,
		     BIT_ULL(ARMPMU_X_GET(PMBIDR_EL1, Align, buffer->context->cpu->caps.pmbidr)));
}

bool armpmu_x_spe_buffer_resume(struct armpmu_x_spe_buffer *buffer)
{
	u64 next = aligned_position(buffer);

	lockdep_assert_irqs_disabled();
	if (next + min_window(buffer) > buffer->limit || (buffer->flags & ARMPMU_X_CHUNK_PARTIAL))
		return false;
	/* Zero is the padding packet. */
	memset(buffer->ring.base + buffer->position % buffer->ring.bytes, 0,
	       next - buffer->position);
	buffer->position = next;
	return true;
}

static bool has_pending(const struct armpmu_x_spe_buffer *buffer)
{
	return buffer->position != buffer->start || buffer->flags;
}

void armpmu_x_spe_buffer_publish(struct armpmu_x_spe_buffer *buffer)
{
	struct armpmu_x_control *control = armpmu_x_control(buffer->context);
	unsigned int slot = buffer->chunk_head % ARMPMU_X_NR_CHUNKS;

	lockdep_assert_irqs_disabled();
	if (!has_pending(buffer))
		return;
	control->chunks[slot] = (struct armpmu_x_chunk){
		.offset = buffer->start,
		.length = buffer->position - buffer->start,
		.flags = buffer->flags,
		.time = sched_clock(),
	};
	buffer->chunk_starts[slot] = buffer->start;
	buffer->context->status.spe_bytes += buffer->position - buffer->start;
	buffer->start = buffer->position;
	buffer->flags = 0;

	WRITE_ONCE(buffer->chunk_head, buffer->chunk_head + 1);
	/* The records and the chunk first, then the head. Pairs with the reader's acquire. */
	smp_store_release(&control->chunk_head, buffer->chunk_head);
	armpmu_x_context_wake(buffer->context);
}

/* The limit for a window that begins at @next, or 0 if there is no room for one. */
static u64 window_limit(const struct armpmu_x_spe_buffer *buffer, u64 next)
{
	/* The reader has finished with the chunks before its tail. Pairs with its release. */
	u64 chunk_tail = smp_load_acquire(&armpmu_x_control(buffer->context)->chunk_tail);
	u64 waiting = buffer->chunk_head - chunk_tail;
	u64 size = buffer->ring.bytes, tail, limit;

	if (waiting > ARMPMU_X_NR_CHUNKS - SLOTS_FOR_WINDOW - has_pending(buffer))
		return 0;
	if (waiting)
		tail = buffer->chunk_starts[chunk_tail % ARMPMU_X_NR_CHUNKS];
	else
		tail = has_pending(buffer) ? buffer->start : next;

	limit = min(round_up(next + 1, size), round_down(tail + size, PAGE_SIZE));
	/* Interrupt after each quarter of the ring, which gives the reader time to respond. */
	if (!buffer->polled)
		limit = min(limit, round_up(next + max(size / 4, min_window(buffer)), PAGE_SIZE));
	return limit >= next + min_window(buffer) ? limit : 0;
}

bool armpmu_x_spe_buffer_advance(struct armpmu_x_spe_buffer *buffer, bool mark_gap)
{
	u64 size = buffer->ring.bytes, next = aligned_position(buffer);
	u64 min_useful = min_window(buffer), limit;

	lockdep_assert_irqs_disabled();
	/* With no interrupt to end it, a window must last until the next poll. */
	if (buffer->polled)
		min_useful = max(min_useful, size / 4);
	/* Skip to the start of the ring if too little is left before its end. */
	if (round_up(next + 1, size) - next < min_useful)
		next = round_up(next + 1, size);

	limit = window_limit(buffer, next);
	if (!limit && mark_gap)
		buffer->flags |= ARMPMU_X_CHUNK_GAP;
	armpmu_x_spe_buffer_publish(buffer);
	buffer->start = next;
	buffer->position = next;
	buffer->limit = limit;
	return limit;
}

bool armpmu_x_spe_buffer_is_readable(const struct armpmu_x_spe_buffer *buffer)
{
	const struct armpmu_x_control *control = armpmu_x_control(buffer->context);

	return buffer->ring.base && READ_ONCE(buffer->chunk_head) != READ_ONCE(control->chunk_tail);
}
