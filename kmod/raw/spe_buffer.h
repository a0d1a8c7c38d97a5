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

/* The buffer's registers as a batch will leave them, for vetting it. */
struct armpmu_x_raw_simulation {
	u64 limit;
	u64 pointer;
	bool pointer_moved;	/* by the hardware, to where nobody can tell yet */
};

static inline bool armpmu_x_is_buffer_register(u16 encoding)
{
	return encoding == ARMPMU_X_PMBLIMITR_EL1 || encoding == ARMPMU_X_PMBPTR_EL1 ||
	       encoding == ARMPMU_X_PMBSR_EL1;
}

/* All run on the CPU, with interrupts off. */

/* Stop sampling and drain. Returns what to give armpmu_x_raw_spe_unpause(). */
u64 armpmu_x_raw_spe_pause(void);
void armpmu_x_raw_spe_unpause(u64 pmscr);

void armpmu_x_raw_simulate_begin(struct armpmu_x_raw_simulation *sim);
enum armpmu_x_reason armpmu_x_raw_simulate_write(struct armpmu_x_raw_simulation *sim,
						 const struct armpmu_x_raw_buffer *buffer,
						 u16 encoding, u64 mask, u64 value);

/* While paused. False if what the hardware holds does not allow it: the buffer then stays off. */
bool armpmu_x_raw_buffer_set_limit(const struct armpmu_x_raw_buffer *buffer, u64 limit);
/* While disabled: go on from values that the hardware once held. */
void armpmu_x_raw_buffer_resume(const struct armpmu_x_raw_buffer *buffer, u64 limit, u64 pointer,
				u64 status);
/* Returns how many bytes it copied. */
u32 armpmu_x_raw_buffer_collect(const struct armpmu_x_raw_buffer *buffer, u8 *to, u32 room);

#endif
