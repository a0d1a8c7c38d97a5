// SPDX-License-Identifier: GPL-2.0-only
/* Saving and restoring registers, in an order that is safe for the hardware. */
#include "core/sysreg.h"
#include "pmu/counter.h"
#include "raw/save.h"
#include "spe/device.h"

#define ROW(name)	ARMPMU_X_ROW_##name

#define for_each_row(row, set)	for_each_set_bit(row, (set)->rows, ARMPMU_X_NR_ROWS)

static bool has_impdef(const struct armpmu_x_raw_set *set, u16 encoding)
{
	for (unsigned int i = 0; i < set->nr_impdefs; i++)
		if (set->impdefs[i] == encoding)
			return true;
	return false;
}

bool armpmu_x_raw_set_add(struct armpmu_x_raw_set *set, const struct armpmu_x_register *reg,
			  u16 encoding)
{
	if (reg->unit != ARMPMU_X_UNIT_IMPDEF) {
		/* A CLR register follows its SET register in the table, which stands for both. */
		__set_bit(reg - armpmu_x_registers - !!(reg->flags & ARMPMU_X_REG_CLEARS),
			  set->rows);
		return true;
	}
	if (has_impdef(set, encoding))
		return true;
	if (set->nr_impdefs == ARMPMU_X_RAW_MAX_IMPDEF)
		return false;
	set->impdefs[set->nr_impdefs++] = encoding;
	return true;
}

bool armpmu_x_raw_set_has_room(const struct armpmu_x_raw_set *set,
			       const struct armpmu_x_raw_set *more)
{
	unsigned int count = set->nr_impdefs;

	for (unsigned int i = 0; i < more->nr_impdefs; i++)
		count += !has_impdef(set, more->impdefs[i]);
	return count <= ARMPMU_X_RAW_MAX_IMPDEF;
}

void armpmu_x_raw_set_drop(struct armpmu_x_raw_set *set, u32 units)
{
	unsigned int row;

	for_each_row(row, set)
		if (armpmu_x_registers[row].unit & units)
			__clear_bit(row, set->rows);
	if (units & ARMPMU_X_UNIT_IMPDEF)
		set->nr_impdefs = 0;
}

void armpmu_x_raw_set_add_units(struct armpmu_x_raw_set *set, u32 units,
				const struct armpmu_x_caps *caps)
{
	lockdep_assert_irqs_disabled();
	for (unsigned int row = 0; row < ARMPMU_X_NR_ROWS; row++) {
		const struct armpmu_x_register *reg = &armpmu_x_registers[row];

		if (!(reg->unit & units & ~ARMPMU_X_UNITS_UNCORE) ||
		    (reg->flags & (ARMPMU_X_REG_READ_ONLY | ARMPMU_X_REG_WRITE_ONLY)))
			continue;
		/* Firmware traps BRBE as a whole, and other registers one by one. */
		if ((reg->flags & ARMPMU_X_REG_MAY_TRAP) && reg->unit != ARMPMU_X_UNIT_BRBE)
			continue;
		if (!armpmu_x_register_unavailable_reason(reg, caps))
			armpmu_x_raw_set_add(set, reg, reg->encoding);
	}
}

/* PMBPTR_EL1 and PMBSR_EL1 agree with each other only while SPE is paused. */
static void save_buffer(struct armpmu_x_raw_state *state, const struct armpmu_x_raw_buffer *buffer)
{
	u64 pmscr = armpmu_x_raw_spe_pause();

	state->values[ROW(PMBPTR_EL1)] = armpmu_x_read(PMBPTR_EL1);
	state->values[ROW(PMBSR_EL1)] = armpmu_x_read(PMBSR_EL1);
	state->buffer_start = buffer->start;
	armpmu_x_raw_spe_unpause(pmscr);
}

void armpmu_x_raw_state_save(struct armpmu_x_raw_state *state, const struct armpmu_x_raw_set *set,
			     const struct armpmu_x_raw_buffer *buffer)
{
	struct armpmu_x_raw_set *saved = &state->set;
	bool had_buffer = test_bit(ROW(PMBLIMITR_EL1), saved->rows);
	unsigned int row;

	lockdep_assert_irqs_disabled();
	for_each_row(row, set) {
		u16 encoding = armpmu_x_registers[row].encoding;

		if (!__test_and_set_bit(row, saved->rows))
			state->values[row] = armpmu_x_register_read(encoding);
	}
	if (!had_buffer && test_bit(ROW(PMBLIMITR_EL1), saved->rows))
		save_buffer(state, buffer);
	for (unsigned int i = 0; i < set->nr_impdefs; i++) {
		if (has_impdef(saved, set->impdefs[i]))
			continue;
		state->impdef_values[saved->nr_impdefs] = armpmu_x_register_read(set->impdefs[i]);
		saved->impdefs[saved->nr_impdefs++] = set->impdefs[i];
	}
}

/* The bit of the counter that a register belongs to, or 0. */
static u32 counter_of(u16 encoding)
{
	if (encoding == ARMPMU_X_PMCCNTR_EL0)
		return BIT(ARMPMU_X_CYCLE_COUNTER);
	/* PMCCFILTR_EL0 is where PMEVTYPER31_EL0 would be. */
	if (encoding >= ARMPMU_X_PMEVCNTR(0) && encoding <= ARMPMU_X_PMCCFILTR_EL0)
		return BIT(encoding % 32);
	return 0;
}

/* These registers enable their unit, so they are restored last. */
static bool is_switch(unsigned int row)
{
	return row == ROW(PMCR_EL0) || row == ROW(PMSCR_EL1) || row == ROW(PMSCR_EL2);
}

static void load_row(unsigned int row, u64 value, u32 spared)
{
	const struct armpmu_x_register *reg = &armpmu_x_registers[row];

	if (reg->flags & ARMPMU_X_REG_SETS) {
		armpmu_x_register_write(reg[1].encoding, ~value & reg->writable & ~(u64)spared);
		armpmu_x_register_write(reg->encoding, value & reg->writable & ~(u64)spared);
	} else if (!(counter_of(reg->encoding) & spared) && !(row == ROW(PMCR_EL0) && spared)) {
		armpmu_x_register_write(reg->encoding, value);
	}
}

static void load_rows(const struct armpmu_x_raw_state *state, u32 units, u32 spared, bool switches)
{
	unsigned int row;

	for_each_row(row, &state->set) {
		const struct armpmu_x_register *reg = &armpmu_x_registers[row];

		if ((reg->unit & units) && is_switch(row) == switches &&
		    !armpmu_x_is_buffer_register(reg->encoding))
			load_row(row, state->values[row], spared);
	}
	isb(); /* all of them, before whatever comes next */
}

void armpmu_x_raw_state_load(const struct armpmu_x_raw_state *state, u32 units, u32 spared,
			     struct armpmu_x_raw_buffer *buffer)
{
	const unsigned long *rows = state->set.rows;
	const u64 *values = state->values;
	bool with_buffer = (units & ARMPMU_X_UNIT_SPE) && test_bit(ROW(PMBLIMITR_EL1), rows);

	lockdep_assert_irqs_disabled();
	if (with_buffer)
		armpmu_x_spe_halt();
	if ((units & ARMPMU_X_UNIT_PMU) && test_bit(ROW(PMCR_EL0), rows))
		load_row(ROW(PMCR_EL0), values[ROW(PMCR_EL0)] & ~ARMPMU_X_BITS(PMCR_EL0, E),
			 spared);
	isb(); /* nothing runs while its values change */

	for (unsigned int i = state->set.nr_impdefs; (units & ARMPMU_X_UNIT_IMPDEF) && i--;)
		armpmu_x_register_write(state->set.impdefs[i], state->impdef_values[i]);
	load_rows(state, units, spared, false);
	if (with_buffer) {
		buffer->start = state->buffer_start;
		armpmu_x_raw_buffer_resume(buffer, values[ROW(PMBLIMITR_EL1)],
					   values[ROW(PMBPTR_EL1)], values[ROW(PMBSR_EL1)]);
		isb(); /* the buffer, before the first sample */
	}
	load_rows(state, units, spared, true);
}
