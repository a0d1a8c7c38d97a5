// SPDX-License-Identifier: GPL-2.0-only
/* Running the steps of a validated batch. */
#include "core/sysreg.h"
#include "pmu/counter.h"
#include "raw/execute.h"
#include "uncore/dsu.h"
#include "uncore/hold.h"

/* Registers whose old value must not be merged into a write. */
#define WRITES_BLIND	(ARMPMU_X_REG_WRITE_ONLY | ARMPMU_X_REG_SETS | ARMPMU_X_REG_CLEARS)

static u64 value_to_write(const struct armpmu_x_raw_step *step,
			  const struct armpmu_x_raw_buffer *buffer)
{
	u64 mask = step->op.mask & step->reg->writable;
	u64 old = step->reg->flags & WRITES_BLIND ? 0 : armpmu_x_register_read(step->encoding);

	return (old & ~mask) | (armpmu_x_raw_step_value(step, buffer) & mask);
}

static bool is_pmscr(u16 encoding)
{
	return encoding == ARMPMU_X_PMSCR_EL1 || encoding == ARMPMU_X_PMSCR_EL2;
}

/* SPE's filters and buffer may change only while it is paused and drained. */
static bool write_spe(struct armpmu_x_raw_step *step, struct armpmu_x_raw_buffer *buffer)
{
	u64 pmscr = armpmu_x_raw_spe_pause();
	bool kept = true;

	step->op.result = value_to_write(step, buffer);
	if (step->encoding == ARMPMU_X_PMBLIMITR_EL1)
		kept = armpmu_x_raw_buffer_set_limit(buffer, step->op.result);
	else
		armpmu_x_register_write(step->encoding, step->op.result);
	if (step->encoding == ARMPMU_X_PMBPTR_EL1)
		buffer->start = step->op.result;
	armpmu_x_raw_spe_unpause(pmscr);
	return kept;
}

/* Returns false if SPE's buffer registers did not read back as values that are safe. */
static bool run_write(struct armpmu_x_raw_step *step, struct armpmu_x_raw_buffer *buffer)
{
	if (step->reg->unit == ARMPMU_X_UNIT_SPE && !is_pmscr(step->encoding))
		return write_spe(step, buffer);
	step->op.result = value_to_write(step, buffer);
	armpmu_x_register_write(step->encoding, step->op.result);
	return true;
}

/*
 * @body loops from its label 1 @loops times, and leaves at label 9. If @brbfcr is not
 * 0, it is written to BRBFCR_EL1 straight after. The result is the address of the loop.
 */
#define SPIN(body) ({									\
	u64 __address;									\
											\
	asm volatile("	adr	%[address], 1f\n"					\
		     "	cbz	%[loops], 9f\n"						\
		     body								\
		     "9:	cbz	%[brbfcr], 8f\n"					\
		     "	msr	S2_1_C9_C0_1, %[brbfcr]\n"				\
		     "	isb\n" /* the pause, before the next branch */			\
		     "8:"								\
		     : [address] "=&r" (__address), [loops] "+&r" (loops)		\
		     : [brbfcr] "r" (brbfcr), [data] "r" (data)				\
		     : "x9", "x10", "x30", "cc", "memory");				\
	__address;									\
})

/*
 * Run a loop of known instructions, which armpmu_x.h lists, and return its address.
 * With @pause, BRBE records no branch after the loop's own.
 */
static noinline u64 spin(enum armpmu_x_raw_loop loop, u64 instructions, bool pause, u64 data[2])
{
	u64 brbfcr = pause ? armpmu_x_read(BRBFCR_EL1) | ARMPMU_X_BITS(BRBFCR_EL1, PAUSED) : 0;
	u64 loops = instructions / ARMPMU_X_RAW_LOOP_LENGTH(loop);

	switch (loop) {
	case ARMPMU_X_RAW_LOOP_PLAIN:
		return SPIN("1:	subs	%[loops], %[loops], #1\n"
			    "	b.ne	1b\n");
	case ARMPMU_X_RAW_LOOP_MEMORY:
		return SPIN("1:	ldr	x9, [%[data]]\n"
			    "	add	x9, x9, #1\n"
			    "	str	x9, [%[data], #8]\n"
			    "	subs	%[loops], %[loops], #1\n"
			    "	b.ne	1b\n");
	default:
		return SPIN("	adr	x9, 4f\n"
			    "	adr	x10, 3f\n"
			    "1:	bl	4f\n"
			    "	blr	x9\n"
			    "	b	2f\n"
			    "2:	br	x10\n"
			    "3:	hint	#36\n" /* bti j */
			    "	subs	%[loops], %[loops], #1\n"
			    "	b.ne	1b\n"
			    "	b	9f\n"
			    "4:	hint	#34\n" /* bti c */
			    "	ret\n");
	}
}

static bool run_step(struct armpmu_x_raw_job *job, struct armpmu_x_raw_step *step)
{
	struct armpmu_x_raw_buffer *buffer = &armpmu_x_raw_cpu(job->cpu)->buffer;
	struct armpmu_x_raw_op *op = &step->op;

	switch (op->type) {
	case ARMPMU_X_RAW_READ:
		op->result = armpmu_x_register_read(step->encoding);
		break;
	case ARMPMU_X_RAW_WRITE:
		return run_write(step, buffer);
	case ARMPMU_X_RAW_ISB:
		isb(); /* the step is the barrier */
		break;
	case ARMPMU_X_RAW_DSB:
		dsb(sy);
		break;
	case ARMPMU_X_RAW_PSB:
		psb_csync();
		break;
	case ARMPMU_X_RAW_BRB_IALL:
		armpmu_x_invalidate_branches();
		break;
	case ARMPMU_X_RAW_SPIN:
		op->result = spin(op->target, op->value, op->flags & ARMPMU_X_RAW_OP_PAUSE,
				  job->spin_data);
		break;
	case ARMPMU_X_RAW_COLLECT:
		op->result = armpmu_x_raw_buffer_collect(buffer, job->data + job->collected,
							 job->data_size - job->collected);
		job->collected += op->result;
		break;
	}
	return true;
}

static int run_steps(struct armpmu_x_raw_job *job)
{
	armpmu_x_raw_for_each_step(step, job) {
		if (step->op.reason)
			continue;
		/* Which counter is selected depends on the steps before, so it is checked here. */
		if (armpmu_x_dsu_lacks_selected(step->encoding)) {
			step->op.reason = ARMPMU_X_REASON_RAW_NO_COUNTER;
			if (!(step->op.flags & ARMPMU_X_RAW_OP_OPTIONAL))
				return armpmu_x_raw_refuse_step(job, step, step->op.reason,
								step->encoding);
		} else if (!run_step(job, step)) {
			return armpmu_x_raw_refuse_step(job, step, ARMPMU_X_REASON_RAW_READ_BACK,
							step->encoding);
		}
	}
	return 0;
}

/*
 * Save the registers, run the steps, and restore them unless the writes are to persist.
 * A unit is saved whole, but if someone else is using it, only the registers that the
 * batch writes.
 */
int armpmu_x_raw_execute(struct armpmu_x_raw_job *job)
{
	const struct armpmu_x_raw_claim *claim = &job->claim;
	struct armpmu_x_cpu *cpu = job->cpu;
	struct armpmu_x_raw_cpu *raw = armpmu_x_raw_cpu(cpu);
	u32 others = armpmu_x_raw_others_counters(cpu);
	bool persists = armpmu_x_raw_claim_persists(claim);
	int ret;

	lockdep_assert_irqs_disabled();
	armpmu_x_raw_set_add_units(&job->changed, claim->units & ~claim->forced, &cpu->caps);
	armpmu_x_raw_state_save(persists ? &raw->original : &job->before, &job->changed,
				&raw->buffer);
	if (persists)
		armpmu_x_uncore_save(cpu, claim->units & ~cpu->raw_units,
				     ARMPMU_X_BEFORE_PERSISTENT_WRITES);
	else
		armpmu_x_uncore_save(cpu, claim->units, ARMPMU_X_BEFORE_BATCH);
	ret = run_steps(job);
	isb(); /* the last write, before anything is read back */
	if (persists) {
		armpmu_x_raw_persist(cpu, claim, others);
	} else {
		armpmu_x_raw_state_load(&job->before, claim->units, 0, &raw->buffer);
		armpmu_x_uncore_restore(cpu, claim->units, ARMPMU_X_BEFORE_BATCH);
	}
	if (claim->forced & ARMPMU_X_UNIT_PMU)
		armpmu_x_counters_disturb(cpu);
	armpmu_x_raw_unmask(cpu);
	return ret;
}
