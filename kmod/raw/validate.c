// SPDX-License-Identifier: GPL-2.0-only
/* Validating a batch, so that a bad step is found before any register is written. */
#include "raw/validate.h"

/* The flags and fields that each type of step may set. */
static const struct form {
	u16 flags;
	bool target, mask, value;
} forms[] = {
	[ARMPMU_X_RAW_READ] = { ARMPMU_X_RAW_OP_OPTIONAL, true },
	[ARMPMU_X_RAW_WRITE] = {
		ARMPMU_X_RAW_OP_OPTIONAL | ARMPMU_X_RAW_OP_BUFFER, true, true, true },
	[ARMPMU_X_RAW_SPIN] = { ARMPMU_X_RAW_OP_PAUSE, true, false, true },
	[ARMPMU_X_RAW_COLLECT] = {},
};

static bool is_well_formed(const struct armpmu_x_raw_op *op)
{
	const struct form *form;

	if (!op->type || op->type >= ARRAY_SIZE(forms))
		return false;
	form = &forms[op->type];
	if (op->type == ARMPMU_X_RAW_SPIN && op->target > ARMPMU_X_RAW_LOOP_BRANCHES)
		return false;
	return !(op->flags & ~form->flags) && (form->target || !op->target) &&
	       (form->mask || !op->mask) && (form->value || !op->value);
}

/*
 * Set the register that a step needs, if any. COLLECT, BRB_IALL and a pausing SPIN name
 * none, so they are validated as a write to a register of the unit that they use.
 */
static bool name_register(struct armpmu_x_raw_step *step)
{
	const struct armpmu_x_raw_op *op = &step->op;

	step->writes = op->type != ARMPMU_X_RAW_READ;
	if (op->type == ARMPMU_X_RAW_READ || op->type == ARMPMU_X_RAW_WRITE)
		step->encoding = op->target;
	else if (op->type == ARMPMU_X_RAW_COLLECT)
		step->encoding = ARMPMU_X_PMBPTR_EL1;
	else if (op->type == ARMPMU_X_RAW_BRB_IALL || (op->flags & ARMPMU_X_RAW_OP_PAUSE))
		step->encoding = ARMPMU_X_BRBFCR_EL1;
	else
		return false;
	return true;
}

static enum armpmu_x_reason find_register(struct armpmu_x_raw_step *step)
{
	enum armpmu_x_reason reason;

	step->reg = armpmu_x_register_find(step->encoding, &reason);
	if (!step->reg)
		return reason;
	if (step->writes && (step->reg->flags & ARMPMU_X_REG_READ_ONLY))
		return ARMPMU_X_REASON_RAW_READ_ONLY;
	if (!step->writes && (step->reg->flags & ARMPMU_X_REG_WRITE_ONLY))
		return ARMPMU_X_REASON_RAW_WRITE_ONLY;
	return ARMPMU_X_REASON_NONE;
}

int armpmu_x_raw_validate_form(struct armpmu_x_raw_job *job)
{
	u64 spin_left = ARMPMU_X_RAW_MAX_SPIN;

	armpmu_x_raw_for_each_step(step, job) {
		enum armpmu_x_reason reason;

		step->op.reason = ARMPMU_X_REASON_NONE;
		step->op.result = 0;
		if (!is_well_formed(&step->op))
			return armpmu_x_raw_refuse_step(job, step, ARMPMU_X_REASON_MALFORMED, 0);
		if (step->op.type == ARMPMU_X_RAW_SPIN) {
			if (step->op.value > spin_left)
				return armpmu_x_raw_refuse_step(job, step,
								ARMPMU_X_REASON_RAW_LIMIT,
								ARMPMU_X_RAW_MAX_SPIN);
			spin_left -= step->op.value;
		}
		reason = name_register(step) ? find_register(step) : 0;
		if (reason)
			return armpmu_x_raw_refuse_step(job, step, reason, step->encoding);
	}
	return 0;
}

static bool needs_buffer(const struct armpmu_x_raw_step *step)
{
	return armpmu_x_is_buffer_register(step->encoding) ||
	       (step->op.flags & ARMPMU_X_RAW_OP_BUFFER);
}

/* Add the unit and the register that a step writes to the job's claim and its saved set. */
static int claim_write(struct armpmu_x_raw_job *job, const struct armpmu_x_raw_step *step)
{
	const struct armpmu_x_register *pointer = &armpmu_x_registers[ARMPMU_X_ROW_PMBPTR_EL1];
	struct armpmu_x_raw_claim *claim = &job->claim;

	if (needs_buffer(step)) {
		enum armpmu_x_reason reason;

		reason = armpmu_x_register_unavailable_reason(pointer, &job->cpu->caps);
		if (reason)
			return armpmu_x_raw_refuse_step(job, step, reason, pointer->encoding);
		claim->units |= ARMPMU_X_UNIT_SPE;
		claim->buffer = true;
	}
	/* A software increment changes no setting, so there is nothing to claim or undo. */
	if (step->encoding == ARMPMU_X_PMSWINC_EL0)
		return 0;
	claim->units |= step->reg->unit;
	if (step->reg->unit & ARMPMU_X_UNITS_UNCORE) /* these are saved whole */
		return 0;
	if (!armpmu_x_raw_set_add(&job->changed, step->reg, step->encoding))
		return armpmu_x_raw_refuse_step(job, step, ARMPMU_X_REASON_RAW_LIMIT,
						ARMPMU_X_RAW_MAX_IMPDEF);
	return 0;
}

int armpmu_x_raw_validate_registers(struct armpmu_x_raw_job *job)
{
	lockdep_assert_irqs_disabled();
	armpmu_x_raw_for_each_step(step, job) {
		enum armpmu_x_reason reason;
		int ret;

		if (!step->reg)
			continue;
		reason = armpmu_x_register_unavailable_reason(step->reg, &job->cpu->caps);
		if (!armpmu_x_register_is_described(step->encoding, job->cpu))
			reason = ARMPMU_X_REASON_RAW_NOT_DESCRIBED;
		if (!reason && !(job->claim.flags & ARMPMU_X_RAW_ACCEPT_TRAPS) &&
		    armpmu_x_register_may_trap(step->reg, step->writes))
			reason = ARMPMU_X_REASON_RAW_MAY_TRAP;
		if (reason && !(step->op.flags & ARMPMU_X_RAW_OP_OPTIONAL))
			return armpmu_x_raw_refuse_step(job, step, reason, step->encoding);
		step->op.reason = reason;
		ret = step->writes && !reason ? claim_write(job, step) : 0;
		if (ret)
			return ret;
	}
	return 0;
}

int armpmu_x_raw_validate_buffer(struct armpmu_x_raw_job *job)
{
	const struct armpmu_x_raw_buffer *buffer = &armpmu_x_raw_cpu(job->cpu)->buffer;
	struct armpmu_x_raw_simulation sim;

	lockdep_assert_irqs_disabled();
	if (!job->claim.buffer)
		return 0;
	armpmu_x_raw_simulate_begin(&sim);
	armpmu_x_raw_for_each_step(step, job) {
		enum armpmu_x_reason reason;

		if (step->op.type != ARMPMU_X_RAW_WRITE ||
		    !armpmu_x_is_buffer_register(step->encoding))
			continue;
		reason = armpmu_x_raw_simulate_write(&sim, buffer, step->encoding,
						     step->op.mask & step->reg->writable,
						     armpmu_x_raw_step_value(step, buffer));
		if (reason)
			return armpmu_x_raw_refuse_step(job, step, reason, step->encoding);
	}
	return 0;
}
