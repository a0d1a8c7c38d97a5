/* SPDX-License-Identifier: GPL-2.0-only */
/* SPE's ring, which the hardware fills and user space maps. spe/buffer.c draws it. */
#ifndef ARMPMU_X_SPE_BUFFER_H
#define ARMPMU_X_SPE_BUFFER_H

#include "core/context.h"

/* Offsets grow for ever: take them modulo the ring's size. */
struct armpmu_x_spe_buffer {
	struct armpmu_x_context *context;
	struct armpmu_x_buffer ring;
	bool polled;			/* SPE has no interrupt, so a timer drains the buffer */
	u64 start;			/* of the pending bytes: written, but not yet published */
	u64 position;			/* their end, as of when the hardware last stopped */
	u64 limit;			/* of the window that the hardware may write to */
	u32 flags;			/* ARMPMU_X_CHUNK_* for the pending bytes */
	/* Our own copies: user space can overwrite those in the control page. */
	u64 chunk_head;
	u64 chunk_starts[ARMPMU_X_NR_CHUNKS];
};

/* These three run on the CPU, with interrupts off and the hardware's buffer disabled. */

/* Hand the pending bytes to the reader, as a chunk. */
void armpmu_x_spe_buffer_publish(struct armpmu_x_spe_buffer *buffer);
/* Prepare to continue in the same window and chunk. Returns false if that cannot be done. */
bool armpmu_x_spe_buffer_resume(struct armpmu_x_spe_buffer *buffer);
/*
 * Publish, and open the next window. Returns false if there is no room for one; with
 * @mark_gap, the published chunk then tells the reader so.
 */
bool armpmu_x_spe_buffer_advance(struct armpmu_x_spe_buffer *buffer, bool mark_gap);

/* For poll(), from any CPU. */
bool armpmu_x_spe_buffer_is_readable(const struct armpmu_x_spe_buffer *buffer);

#endif
