/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * SPE's scratch buffer, and the rules that keep the hardware inside it:
 *
 *	base              PMBPTR                 LIMIT           base + BUFFER_BYTES
 *	|-------------------|=====================|-----------------|
 *	                     at least one record
 *
 * The pointer, limit and status change only while the buffer is disabled, and the
 * picture above must hold to enable it. Some cores deadlock if it does not.
 */
#ifndef ARMPMU_X_RAW_SPE_BUFFER_H
#define ARMPMU_X_RAW_SPE_BUFFER_H

#include "core/caps.h"

struct armpmu_x_raw_buffer {
	u8 *base;		/* NULL unless raw access holds SPE */
	u64 start;		/* the last address written to PMBPTR_EL1 */
	const struct armpmu_x_caps *caps;
};

/* The buffer's registers as a batch's steps so far would leave them. */
struct armpmu_x_raw_simulation {
	u64 limit;
	u64 pointer;
	bool pointer_moved;	/* the hardware may have advanced it, so it is unknown */
};

static inline bool armpmu_x_is_buffer_register(u16 encoding)
{
	return encoding == ARMPMU_X_PMBLIMITR_EL1 || encoding == ARMPMU_X_PMBPTR_EL1 ||
	       encoding == ARMPMU_X_PMBSR_EL1;
}

/* The rest run on the CPU, with interrupts off. */

/* Stop sampling and drain. Returns the value to give armpmu_x_raw_spe_unpause(). */
u64 armpmu_x_raw_spe_pause(void);
void armpmu_x_raw_spe_unpause(u64 pmscr);

/* Simulate writes to the buffer's registers. A write gives a reason if it breaks the rules. */
void armpmu_x_raw_simulate_begin(struct armpmu_x_raw_simulation *sim);
enum armpmu_x_reason armpmu_x_raw_simulate_write(struct armpmu_x_raw_simulation *sim,
						 const struct armpmu_x_raw_buffer *buffer,
						 u16 encoding, u64 mask, u64 value);

/*
 * Write PMBLIMITR_EL1, while SPE is paused. Returns false, and leaves the buffer
 * disabled, if the values that read back break the rules.
 */
bool armpmu_x_raw_buffer_set_limit(const struct armpmu_x_raw_buffer *buffer, u64 limit);
/* While the buffer is disabled: continue from values that were saved from the hardware. */
void armpmu_x_raw_buffer_resume(const struct armpmu_x_raw_buffer *buffer, u64 limit, u64 pointer,
				u64 status);
/* Copy the records between @buffer->start and the pointer. Returns how many bytes it copied. */
u32 armpmu_x_raw_buffer_collect(const struct armpmu_x_raw_buffer *buffer, u8 *to, u32 room);

#endif
