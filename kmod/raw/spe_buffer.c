// SPDX-License-Identifier: GPL-2.0-only
/* Keeping raw writes from pointing SPE outside its scratch buffer. */
#include <linux/kernel.h>
#include <linux/lockdep.h>
#include <linux/string.h>

#include "core/sysreg.h"
#include "raw/spe_buffer.h"

#define ENABLE		ARMPMU_X_BITS(PMBLIMITR_EL1, E)
#define ADDRESS		ARMPMU_X_BITS(PMBLIMITR_EL1, LIMIT)
#define MODE		ARMPMU_X_BITS(PMBLIMITR_EL1, FM)
#define STOPPED		ARMPMU_X_BITS(PMBSR_EL1, S)
#define FULL		(STOPPED | ARMPMU_X_PUT(PMBSR_EL1, MSS, 1))

u64 armpmu_x_raw_spe_pause(void)
{
	u64 pmscr = armpmu_x_read(PMSCR_EL1);

	lockdep_assert_irqs_disabled();
	armpmu_x_write(PMSCR_EL1, 0);
	isb(); /* no sample begins after this */
	psb_csync();
	dsb(nsh); /* the records are in memory */
	isb(); /* and the pointer and status are final */
	return pmscr;
}

void armpmu_x_raw_spe_unpause(u64 pmscr)
{
	isb(); /* the settings, before the first sample */
	armpmu_x_write(PMSCR_EL1, pmscr);
}

static u64 alignment(const struct armpmu_x_raw_buffer *buffer)
{
	return BIT_ULL(ARMPMU_X_GET(PMBIDR_EL1, Align, buffer->caps->pmbidr));
}

/* Are @from and @to in order, and within the buffer? */
static bool spans(const struct armpmu_x_raw_buffer *buffer, u64 from, u64 to)
{
	u64 base = (u64)buffer->base;

	return base && base <= from && from <= to && to - base <= ARMPMU_X_RAW_BUFFER_BYTES;
}

static enum armpmu_x_reason validate_enable(const struct armpmu_x_raw_buffer *buffer, u64 limit,
					    u64 pointer)
{
	u64 record = BIT_ULL(ARMPMU_X_GET(PMSIDR_EL1, MaxSize, buffer->caps->pmsidr));
	u64 mode = ARMPMU_X_GET(PMBLIMITR_EL1, FM, limit), end = limit & ADDRESS;

	if (mode == ARMPMU_X_FM_DISCARD && buffer->caps->spe_version >= ARMPMU_X_PMSVER_DISCARD)
		return ARMPMU_X_REASON_NONE;
	if (mode != ARMPMU_X_FM_FILL)
		return ARMPMU_X_REASON_RAW_BUFFER_MODE;
	if (!spans(buffer, pointer, end) || end - pointer < record ||
	    !IS_ALIGNED(pointer, alignment(buffer)))
		return ARMPMU_X_REASON_RAW_BUFFER_BOUNDS;
	return ARMPMU_X_REASON_NONE;
}

/* Whether this value of PMBLIMITR_EL1 makes SPE write to memory. */
static bool fills(u64 limit)
{
	return (limit & (ENABLE | MODE)) == ENABLE;
}

void armpmu_x_raw_simulate_begin(struct armpmu_x_raw_simulation *sim)
{
	lockdep_assert_irqs_disabled();
	sim->limit = armpmu_x_read(PMBLIMITR_EL1);
	sim->pointer = armpmu_x_read(PMBPTR_EL1);
	sim->pointer_moved = fills(sim->limit);
}

enum armpmu_x_reason armpmu_x_raw_simulate_write(struct armpmu_x_raw_simulation *sim,
						 const struct armpmu_x_raw_buffer *buffer,
						 u16 encoding, u64 mask, u64 value)
{
	bool was_enabled = sim->limit & ENABLE;
	u64 pointer = sim->pointer_moved ? 0 : sim->pointer;

	if (encoding == ARMPMU_X_PMBPTR_EL1) {
		sim->pointer = (sim->pointer & ~mask) | (value & mask);
		sim->pointer_moved &= mask != ~0ULL;
	} else if (encoding == ARMPMU_X_PMBLIMITR_EL1) {
		sim->limit = (sim->limit & ~mask) | (value & mask);
	}
	if (!(sim->limit & ENABLE))
		return ARMPMU_X_REASON_NONE;
	if (was_enabled)
		return ARMPMU_X_REASON_RAW_BUFFER_ENABLED;
	sim->pointer_moved |= fills(sim->limit);
	return validate_enable(buffer, sim->limit, pointer);
}

/* A core may ignore some bits, so validate the values that read back before enabling. */
bool armpmu_x_raw_buffer_set_limit(const struct armpmu_x_raw_buffer *buffer, u64 limit)
{
	u64 held;

	armpmu_x_write(PMBLIMITR_EL1, armpmu_x_read(PMBLIMITR_EL1) & ~ENABLE);
	isb(); /* the other fields cannot change while it is enabled */
	armpmu_x_write(PMBLIMITR_EL1, limit & ~ENABLE);
	if (!(limit & ENABLE))
		return true;
	isb(); /* before the read-back */
	held = armpmu_x_read(PMBLIMITR_EL1);
	if ((held ^ limit) & MODE || validate_enable(buffer, held, armpmu_x_read(PMBPTR_EL1)))
		return false;
	armpmu_x_write(PMBLIMITR_EL1, held | ENABLE);
	return true;
}

void armpmu_x_raw_buffer_resume(const struct armpmu_x_raw_buffer *buffer, u64 limit, u64 pointer,
				u64 status)
{
	u64 aligned = ALIGN(pointer, alignment(buffer));

	/* Pad up to an aligned pointer. If no record fits after that, report the buffer full. */
	if (fills(limit) && !(status & STOPPED)) {
		if (validate_enable(buffer, limit, aligned)) {
			status = FULL;
		} else {
			memset(buffer->base + (pointer - (u64)buffer->base), 0, aligned - pointer);
			pointer = aligned;
		}
	}
	armpmu_x_write(PMBPTR_EL1, pointer);
	armpmu_x_write(PMBSR_EL1, status);
	isb(); /* before either is read back */
	/*
	 * While PMBSR_EL1.S is set nothing is written, and clearing it needs the buffer
	 * disabled.
	 */
	if (armpmu_x_read(PMBSR_EL1) & STOPPED)
		armpmu_x_write(PMBLIMITR_EL1, limit);
	else
		armpmu_x_raw_buffer_set_limit(buffer, limit);
}

u32 armpmu_x_raw_buffer_collect(const struct armpmu_x_raw_buffer *buffer, u8 *to, u32 room)
{
	u64 pmscr = armpmu_x_raw_spe_pause(), pointer = armpmu_x_read(PMBPTR_EL1);
	u32 bytes = 0;

	if (room && spans(buffer, buffer->start, pointer)) {
		bytes = min_t(u64, pointer - buffer->start, room);
		memcpy(to, buffer->base + (buffer->start - (u64)buffer->base), bytes);
	}
	armpmu_x_raw_spe_unpause(pmscr);
	return bytes;
}
