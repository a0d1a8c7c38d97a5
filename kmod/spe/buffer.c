// SPDX-License-Identifier: GPL-2.0-only
/*
 * A ring, made of the linear buffer that SPE knows.
 *
 *	        tail              start     position        limit
 *	 . . . . |chunk|chunk|chunk|written  |  the window   | . . . . . end
 *
 * The hardware is given a window that ends at a page boundary, short of both
 * the ring's end and the reader's tail a lap on. Whatever the reader says of
 * its tail, the window lies within the ring.
 */
#include <linux/sched/clock.h>

#include "session/context.h"

/* A window holds a chunk, and the marker of a gap may follow it. */
#define SLOTS_FOR_WINDOW	2

/* Some cores deadlock unless a whole record fits below the limit. */
static u64 least_window(const struct armpmu_x_context *context)
{
	return 2ULL << ARMPMU_X_GET(PMSIDR_EL1, MaxSize, context->cpu->caps.pmsidr);
}

static u64 aligned_position(const struct armpmu_x_context *context)
{
	return ALIGN(context->spe.ring.position,
		     BIT_ULL(ARMPMU_X_GET(PMBIDR_EL1, Align, context->cpu->caps.pmbidr)));
}

/* Go on in the same window and the same chunk, if they allow it. */
bool armpmu_x_spe_ring_go_on(struct armpmu_x_context *context)
{
	struct armpmu_x_spe_ring *ring = &context->spe.ring;
	u64 next = aligned_position(context);

	if (next + least_window(context) > ring->limit || (ring->flags & ARMPMU_X_CHUNK_PARTIAL))
		return false;
	/* Zero is the padding packet. */
	memset(ring->area.base + ring->position % ring->area.bytes, 0, next - ring->position);
	ring->position = next;
	return true;
}

static bool has_news(const struct armpmu_x_spe_ring *ring)
{
	return ring->position != ring->start || ring->flags;
}

void armpmu_x_spe_ring_publish(struct armpmu_x_context *context)
{
	struct armpmu_x_control *control = armpmu_x_control(context);
	struct armpmu_x_spe_ring *ring = &context->spe.ring;
	unsigned int slot = ring->chunk_head % ARMPMU_X_NR_CHUNKS;

	if (!has_news(ring))
		return;
	control->chunks[slot] = (struct armpmu_x_chunk){
		.offset = ring->start,
		.length = ring->position - ring->start,
		.flags = ring->flags,
		.time = sched_clock(),
	};
	ring->chunk_starts[slot] = ring->start;
	context->status.spe_bytes += ring->position - ring->start;
	ring->start = ring->position;
	ring->flags = 0;

	WRITE_ONCE(ring->chunk_head, ring->chunk_head + 1);
	/* The records and the chunk first, then the head. Pairs with the reader's acquire. */
	smp_store_release(&control->chunk_head, ring->chunk_head);
	armpmu_x_context_wake(context);
}

/* The end of a window that begins at @next, once the news is published; 0 if there is no room. */
static u64 window_limit(const struct armpmu_x_context *context, u64 next)
{
	const struct armpmu_x_spe_ring *ring = &context->spe.ring;
	/* The reader is done with the chunks before it. Pairs with its release. */
	u64 chunk_tail = smp_load_acquire(&armpmu_x_control(context)->chunk_tail);
	u64 waiting = ring->chunk_head - chunk_tail;
	u64 size = ring->area.bytes, tail, limit;

	if (waiting > ARMPMU_X_NR_CHUNKS - SLOTS_FOR_WINDOW - has_news(ring))
		return 0;
	if (waiting)
		tail = ring->chunk_starts[chunk_tail % ARMPMU_X_NR_CHUNKS];
	else
		tail = has_news(ring) ? ring->start : next;

	limit = min(round_up(next + 1, size), round_down(tail + size, PAGE_SIZE));
	/* An interrupt after each quarter gives the reader three in which to answer. */
	if (!context->spe.polled)
		limit = min(limit, round_up(next + max(size / 4, least_window(context)), PAGE_SIZE));
	return limit >= next + least_window(context) ? limit : 0;
}

/* Publish what is written, and open the next window. Returns whether there was room for one. */
bool armpmu_x_spe_ring_next(struct armpmu_x_context *context, bool mark_gap)
{
	struct armpmu_x_spe_ring *ring = &context->spe.ring;
	u64 size = ring->area.bytes, next = aligned_position(context);
	u64 worth_having = least_window(context), limit;

	/* With no interrupt to end it, a window must last until the next poll. */
	if (context->spe.polled)
		worth_having = max(worth_having, size / 4);
	if (round_up(next + 1, size) - next < worth_having)
		next = round_up(next + 1, size);

	limit = window_limit(context, next);
	if (!limit && mark_gap)
		ring->flags |= ARMPMU_X_CHUNK_GAP;
	armpmu_x_spe_ring_publish(context);
	ring->start = next;
	ring->position = next;
	ring->limit = limit;
	return limit;
}

bool armpmu_x_spe_ring_wants_reader(const struct armpmu_x_context *context)
{
	const struct armpmu_x_spe_ring *ring = &context->spe.ring;

	return ring->area.base &&
	       READ_ONCE(ring->chunk_head) != READ_ONCE(armpmu_x_control(context)->chunk_tail);
}
