/* SPDX-License-Identifier: GPL-2.0-only */
/* A CPU's ring of samples. Only overflow handlers write to it, and they do not nest. */
#ifndef ARMPMU_X_CORE_RING_H
#define ARMPMU_X_CORE_RING_H

#include "core/pages.h"

/* Room for a sample with every counter, the longest chain and 64 branches. */
#define ARMPMU_X_RECORD_WORDS	448

struct armpmu_x_context;

struct armpmu_x_ring {
	struct armpmu_x_buffer buffer;
	u64 head;			/* the copy in the control page is the reader's to spoil */
	u64 woken_at_tail;
	u64 unreported_losses;
	u64 *record;			/* where the next one is put together */
};

/* Returns false, and writes nothing, if there is no room. */
bool armpmu_x_ring_write(struct armpmu_x_context *context, const void *record, u32 bytes);
bool armpmu_x_ring_is_readable(const struct armpmu_x_context *context);

#endif
