// SPDX-License-Identifier: GPL-2.0-only
/* Programming BRBE. Wherever perf has branch stacks of its own, it is left alone. */
#include <linux/perf_event.h>
#include <asm/virt.h>

#include "core/error.h"
#include "core/sysreg.h"
#include "session/context.h"

#define LEVEL_BITS	(ARMPMU_X_BITS(BRBCR, E0BRE) | ARMPMU_X_BITS(BRBCR, E1BRE))
#define PAUSED		ARMPMU_X_BITS(BRBFCR_EL1, PAUSED)
#define VIRTUAL_TIMER	1
#define CYCLES_20_BIT	5

static u64 brbcr_of(const struct armpmu_x_session_config *config)
{
	u32 levels = config->branch_levels, types = config->branch_types;

	return ARMPMU_X_PUT(BRBCR, E0BRE, !!(levels & ARMPMU_X_LEVEL_USER)) |
	       ARMPMU_X_PUT(BRBCR, E1BRE, !!(levels & ARMPMU_X_LEVEL_KERNEL)) |
	       ARMPMU_X_PUT(BRBCR, EXCEPTION, !!(types & ARMPMU_X_BRANCH_EXCEPTION)) |
	       ARMPMU_X_PUT(BRBCR, ERTN, !!(types & ARMPMU_X_BRANCH_EXCEPTION_RETURN)) |
	       ARMPMU_X_PUT(BRBCR, TS, VIRTUAL_TIMER) | ARMPMU_X_BITS(BRBCR, CC) |
	       ARMPMU_X_BITS(BRBCR, MPRED) | ARMPMU_X_BITS(BRBCR, FZP);
}

/* The first six ARMPMU_X_BRANCH_* are in the register's order. */
static u64 brbfcr_of(const struct armpmu_x_session_config *config)
{
	return (u64)(config->branch_types & (ARMPMU_X_BRANCH_EXCEPTION - 1))
	       << ARMPMU_X_LOW_BRBFCR_EL1_DIRECT;
}

static bool perf_has_it(const struct armpmu_x_context *context)
{
	return armpmu_x_leased_brbe_busy(context->brbe.counter);
}

static void write_brbcr(u64 brbcr)
{
	armpmu_x_write(BRBCR_EL1, brbcr);
	/* Under VHE, freezing, cycles and mispredictions also obey the guest's register. */
	if (is_kernel_in_hyp_mode())
		armpmu_x_write(BRBCR_EL12, brbcr & ~LEVEL_BITS);
}

void armpmu_x_brbe_stop(struct armpmu_x_context *context)
{
	if (perf_has_it(context))
		return;
	armpmu_x_write(BRBFCR_EL1, PAUSED);
	write_brbcr(0);
	armpmu_x_invalidate_branches();
}

void armpmu_x_brbe_restart(struct armpmu_x_context *context)
{
	if (!context->active) {
		armpmu_x_brbe_stop(context);
	} else if (!perf_has_it(context)) {
		write_brbcr(context->status.brbcr);
		armpmu_x_invalidate_branches(); /* its barriers also order the two writes */
		armpmu_x_write(BRBFCR_EL1, context->status.brbfcr);
	}
}

void armpmu_x_brbe_capture(struct armpmu_x_context *context, struct pt_regs *regs)
{
	const struct armpmu_x_status *status = &context->status;
	struct armpmu_x_brbe *brbe = &context->brbe;
	u64 brbfcr;

	brbe->lost = context->active &&
		     (perf_has_it(context) || armpmu_x_read(BRBCR_EL1) != status->brbcr);
	if (brbe->lost || !context->active) {
		brbe->nr_entries = 0;
		return;
	}
	/* Not frozen, and at the same place: another counter of the same interrupt. */
	brbfcr = armpmu_x_read(BRBFCR_EL1);
	if (!(brbfcr & PAUSED) && brbe->captured_at == regs->pc)
		return;
	brbe->captured_at = regs->pc;
	brbe->nr_entries = armpmu_x_brbe_read_records(brbe->entries, status->branch_records,
						      status->brbfcr | PAUSED,
						      !ARMPMU_X_GET(BRBCR, E1BRE, status->brbcr));
}

u64 *armpmu_x_brbe_write(u64 *at, struct armpmu_x_context *context)
{
	const struct armpmu_x_brbe *brbe = &context->brbe;
	u32 count = brbe->held ? brbe->nr_entries : 0;

	if (!brbe->held || brbe->lost)
		context->status.lost_branch_stacks++;
	*at++ = count;
	memcpy(at, brbe->entries, count * sizeof(*brbe->entries));
	return (void *)at + count * sizeof(*brbe->entries);
}

struct claim {
	struct armpmu_x_context *context;
	enum armpmu_x_reason reason;
};

static void claim_local(void *argument)
{
	struct claim *claim = argument;
	struct armpmu_x_context *context = claim->context;
	u64 id = armpmu_x_read(BRBIDR0_EL1);
	u32 depth = ARMPMU_X_GET(BRBIDR0_EL1, NUMREC, id);

	if (ARMPMU_X_GET(BRBIDR0_EL1, FORMAT, id) ||
	    ARMPMU_X_GET(BRBIDR0_EL1, CC, id) != CYCLES_20_BIT || depth > ARMPMU_X_MAX_BRANCHES) {
		claim->reason = ARMPMU_X_REASON_FORMAT;
	} else if (perf_has_it(context)) {
		claim->reason = ARMPMU_X_REASON_HELD_BY_DRIVER;
	} else {
		context->status.branch_records = depth;
		armpmu_x_brbe_stop(context);
		context->brbe.held = true;
		WRITE_ONCE(context->cpu->brbe_owner, context);
	}
}

int armpmu_x_brbe_attach(struct armpmu_x_context *context, struct armpmu_x_refusal *err)
{
	struct claim claim = { .context = context };
	struct armpmu_x_cpu *cpu = context->cpu;

	if (cpu->brbe_owner)
		return armpmu_x_refuse(err, ARMPMU_X_REASON_HELD_BY_SESSION,
				       cpu->brbe_owner->session->id);
	if (cpu->raw_units & ARMPMU_X_UNIT_BRBE)
		return armpmu_x_refuse(err, ARMPMU_X_REASON_HELD_BY_RAW, 0);

	context->status.brbcr = brbcr_of(&context->session->config);
	context->status.brbfcr = brbfcr_of(&context->session->config);
	armpmu_x_on_cpu(cpu, claim_local, &claim);
	return claim.reason ? armpmu_x_refuse(err, claim.reason, 0) : 0;
}

static void release_local(void *argument)
{
	struct armpmu_x_context *context = argument;

	WRITE_ONCE(context->cpu->brbe_owner, NULL);
	context->brbe.held = false;
	armpmu_x_brbe_stop(context);
}

void armpmu_x_brbe_detach(struct armpmu_x_context *context)
{
	if (context->brbe.held)
		armpmu_x_on_cpu(context->cpu, release_local, context);
}
