// SPDX-License-Identifier: GPL-2.0-only
/*
 * Running SPE. The buffer stays enabled from START to STOP, and a context
 * switch writes only PMSCR_EL1.
 */
#include <linux/sched/clock.h>

#include "core/compat.h"
#include "core/error.h"
#include "core/sysreg.h"
#include "session/context.h"
#include "spe/device.h"

#define POLL_NS			(2 * NSEC_PER_MSEC)
#define STATUS_BUFFER_FULL	1

static u64 context_now(const struct armpmu_x_context *context)
{
	return armpmu_x_context_time(context, sched_clock());
}

static bool discards(const struct armpmu_x_context *context)
{
	return context->session->config.spe.flags & ARMPMU_X_SPE_DISCARD;
}

/* A window does not wrap, so its start tells the lap for any offset in it. */
static u64 address_of(const struct armpmu_x_spe_buffer *buffer, u64 offset)
{
	return (uintptr_t)buffer->ring.base + offset - round_down(buffer->start, buffer->ring.bytes);
}

void armpmu_x_spe_filter_enable(struct armpmu_x_context *context, const struct task_struct *next)
{
	struct armpmu_x_spe *spe = &context->spe;

	if (!spe->enabled)
		return;
	/* The scheduler sets this only later, and records would name the outgoing thread. */
	if (next != current && ARMPMU_X_GET(PMSCR, CX, context->status.pmscr)) {
		write_sysreg(next->pid, contextidr_el1);
		isb();
	}
	armpmu_x_write(PMSCR_EL1, context->status.pmscr);
	if (spe->polled && !spe->timer_runs) {
		spe->timer_runs = true;
		hrtimer_start(&spe->poll, POLL_NS, HRTIMER_MODE_REL_PINNED_HARD);
	}
}

void armpmu_x_spe_filter_disable(void)
{
	armpmu_x_write(PMSCR_EL1, 0);
	isb(); /* before anything of the next task's runs */
}

static void enable(struct armpmu_x_context *context)
{
	const struct armpmu_x_spe_buffer *buffer = &context->spe.buffer;
	u64 limit = 0;

	if (!discards(context)) {
		armpmu_x_write(PMBPTR_EL1, address_of(buffer, buffer->position));
		limit = address_of(buffer, buffer->limit);
	}
	isb(); /* a stale pointer beside the new limit could deadlock the core */
	armpmu_x_write(PMBLIMITR_EL1, limit | context->status.pmblimitr);
	isb(); /* the buffer is ready before sampling begins */
	context->spe.enabled = true;
	if (context->active)
		armpmu_x_spe_filter_enable(context, current);
}

static bool is_fault(u64 pmbsr)
{
	return ARMPMU_X_GET(PMBSR_EL1, S, pmbsr) &&
	       (ARMPMU_X_GET(PMBSR_EL1, EC, pmbsr) || ARMPMU_X_GET(PMBSR_EL1, EA, pmbsr) ||
		ARMPMU_X_GET(PMBSR_EL1, MSS, pmbsr) > STATUS_BUFFER_FULL);
}

static void note_fault(struct armpmu_x_context *context, u64 pmbsr, u64 pointer)
{
	pr_notice_ratelimited("SPE stopped on CPU %u: PMBSR %#llx, %lld bytes into the ring\n",
			      context->cpu->id, pmbsr,
			      pointer - (uintptr_t)context->spe.buffer.ring.base);
	context->status.spe_fault = pmbsr | ARMPMU_X_BITS(PMBSR_EL1, S);
	context->spe.buffer.flags |= ARMPMU_X_CHUNK_FAULT;
}

/* Nobody saw it fill, so it may have stood still ever since the last poll. */
static void note_unseen_gap(struct armpmu_x_context *context)
{
	context->spe.buffer.flags |= ARMPMU_X_CHUNK_GAP;
	context->status.spe_gaps++;
	context->status.spe_gap_time += context_now(context) - context->spe.polled_at;
}

/* Stop the hardware, and take note of what it wrote and why it may have stopped by itself. */
static void disable(struct armpmu_x_context *context)
{
	struct armpmu_x_spe_buffer *buffer = &context->spe.buffer;
	u64 pointer, pmbsr, written;

	armpmu_x_spe_halt();
	context->spe.enabled = false;
	pointer = armpmu_x_read(PMBPTR_EL1);
	pmbsr = armpmu_x_read(PMBSR_EL1);
	armpmu_x_write(PMBSR_EL1, 0);
	isb(); /* the interrupt is withdrawn */
	if (discards(context))
		return;

	written = pointer - address_of(buffer, buffer->position);
	if (written <= buffer->limit - buffer->position)
		buffer->position += written;
	if (is_fault(pmbsr) || address_of(buffer, buffer->position) != pointer)
		note_fault(context, pmbsr, pointer);
	else if (ARMPMU_X_GET(PMBSR_EL1, S, pmbsr) && context->spe.polled)
		note_unseen_gap(context);
	if (ARMPMU_X_GET(PMBSR_EL1, S, pmbsr) && ARMPMU_X_GET(PMBSR_EL1, DL, pmbsr))
		buffer->flags |= ARMPMU_X_CHUNK_PARTIAL;
	if (ARMPMU_X_GET(PMBSR_EL1, COLL, pmbsr)) {
		buffer->flags |= ARMPMU_X_CHUNK_COLLISION;
		context->status.spe_collisions++;
	}
}

/* Add the time of a gap that has not ended yet. */
void armpmu_x_spe_account_gap(struct armpmu_x_context *context)
{
	u64 now = context_now(context);

	if (context->spe.stalled)
		context->status.spe_gap_time += now - context->spe.stalled_at;
	context->spe.stalled_at = now;
}

/* Publish, and enable the buffer on a new window if there is room for one. */
static void advance(struct armpmu_x_context *context)
{
	struct armpmu_x_spe *spe = &context->spe;
	bool new_gap = !spe->stalled && !(spe->buffer.flags & ARMPMU_X_CHUNK_GAP);

	if (context->status.spe_fault) {
		armpmu_x_spe_buffer_publish(context);
		return;
	}
	armpmu_x_spe_account_gap(context);
	spe->polled_at = spe->stalled_at;
	spe->stalled = !discards(context) && !armpmu_x_spe_buffer_advance(context, new_gap);
	if (!spe->stalled)
		enable(context);
	else if (new_gap)
		context->status.spe_gaps++;
}

void armpmu_x_spe_flush(struct armpmu_x_context *context)
{
	if (!context->spe.started)
		return;
	if (context->spe.enabled)
		disable(context);
	advance(context);
}

static bool needs_draining(const struct armpmu_x_spe_buffer *buffer)
{
	u64 pointer = armpmu_x_read(PMBPTR_EL1), quarter = buffer->ring.bytes / 4;

	return ARMPMU_X_GET(PMBSR_EL1, S, armpmu_x_read(PMBSR_EL1)) ||
	       pointer - address_of(buffer, buffer->start) >= quarter ||
	       (pointer != address_of(buffer, buffer->start) &&
		address_of(buffer, buffer->limit) - pointer < quarter);
}

static enum hrtimer_restart poll_buffer(struct hrtimer *timer)
{
	struct armpmu_x_context *context = container_of(timer, typeof(*context), spe.poll);
	struct armpmu_x_spe *spe = &context->spe;

	if (spe->enabled && needs_draining(&spe->buffer))
		armpmu_x_spe_flush(context);
	spe->polled_at = context_now(context);
	spe->timer_runs = spe->enabled && context->active;
	if (!spe->timer_runs)
		return HRTIMER_NORESTART;
	hrtimer_forward_now(timer, POLL_NS);
	return HRTIMER_RESTART;
}

void armpmu_x_spe_start(struct armpmu_x_context *context)
{
	context->spe.started = true;
	armpmu_x_spe_reset();
	armpmu_x_spe_config_write(&context->status);
	armpmu_x_write(PMSICR_EL1, 0);
	advance(context);
}

void armpmu_x_spe_stop(struct armpmu_x_context *context)
{
	struct armpmu_x_spe *spe = &context->spe;

	if (spe->enabled)
		disable(context);
	armpmu_x_spe_buffer_publish(context);
	armpmu_x_spe_account_gap(context);
	spe->started = false;
	/* The timer is pinned here, so it is not running. */
	hrtimer_try_to_cancel(&spe->poll);
	spe->timer_runs = false;
}

/* Idle is frequent, so it publishes nothing unless it must. */
void armpmu_x_spe_suspend(struct armpmu_x_context *context)
{
	if (context->spe.enabled)
		disable(context);
	context->spe.pmsicr = armpmu_x_read(PMSICR_EL1);
}

void armpmu_x_spe_resume(struct armpmu_x_context *context)
{
	struct armpmu_x_spe *spe = &context->spe;

	armpmu_x_spe_reset();
	if (!spe->started)
		return;
	armpmu_x_spe_config_write(&context->status);
	armpmu_x_write(PMSICR_EL1, spe->pmsicr);
	if (!discards(context) && !context->status.spe_fault && armpmu_x_spe_buffer_resume(context))
		enable(context);
	else
		advance(context);
}

static void own_local(void *argument)
{
	struct armpmu_x_context *context = argument;

	context->spe.held = true;
	context->cpu->spe_owner = context;
}

static void disown_local(void *argument)
{
	struct armpmu_x_context *context = argument;

	context->spe.held = false;
	context->cpu->spe_owner = NULL;
}

int armpmu_x_spe_attach(struct armpmu_x_context *context, struct armpmu_x_refusal *err)
{
	struct armpmu_x_cpu *cpu = context->cpu;
	int ret;

	if (cpu->spe_owner)
		return armpmu_x_refuse(err, ARMPMU_X_REASON_HELD_BY_SESSION,
				       cpu->spe_owner->session->id);
	if (cpu->raw_units & ARMPMU_X_UNIT_SPE)
		return armpmu_x_refuse(err, ARMPMU_X_REASON_HELD_BY_RAW, 0);
	ret = armpmu_x_spe_device_get(cpu, err);
	if (ret)
		return ret;
	ret = armpmu_x_spe_config_prepare(context, err);
	if (ret) {
		armpmu_x_spe_device_put(cpu);
		return ret;
	}
	context->spe.polled = !cpu->spe_irq && !discards(context);
	if (context->spe.polled)
		context->status.flags |= ARMPMU_X_STATUS_SPE_POLLED;
	armpmu_x_on_cpu(cpu, own_local, context);
	return 0;
}

void armpmu_x_spe_detach(struct armpmu_x_context *context)
{
	if (!context->spe.held)
		return;
	armpmu_x_on_cpu(context->cpu, disown_local, context);
	armpmu_x_spe_device_put(context->cpu);
}

void armpmu_x_spe_init(struct armpmu_x_spe *spe)
{
	hrtimer_setup(&spe->poll, poll_buffer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
}
