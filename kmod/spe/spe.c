// SPDX-License-Identifier: GPL-2.0-only
/*
 * Running SPE for a session. The buffer stays enabled from START to STOP, and a context
 * switch writes only PMSCR_EL1.
 */
#include <linux/sched/clock.h>

#include "core/compat.h"
#include "core/sysreg.h"
#include "spe/config.h"
#include "spe/device.h"
#include "spe/spe.h"

#define POLL_NS			(2 * NSEC_PER_MSEC)
#define STATUS_BUFFER_FULL	1

/* The session that owns each CPU's SPE, or NULL. It changes only on that CPU. */
static DEFINE_PER_CPU(struct armpmu_x_spe *, spe_owner);

static u64 context_now(const struct armpmu_x_spe *spe)
{
	return armpmu_x_context_time(spe->context, sched_clock());
}

static bool discards(const struct armpmu_x_spe *spe)
{
	return spe->context->config->spe.flags & ARMPMU_X_SPE_DISCARD;
}

/* The address of @offset in the current window, which may end at the very end of the ring. */
static u64 address_of(const struct armpmu_x_spe_buffer *buffer, u64 offset)
{
	u64 lap_start = round_down(buffer->start, buffer->ring.bytes);

	return (uintptr_t)buffer->ring.base + offset - lap_start;
}

void armpmu_x_spe_filter_enable(struct armpmu_x_spe *spe, const struct task_struct *next)
{
	lockdep_assert_irqs_disabled();
	if (!spe->enabled)
		return;
	/* The scheduler sets CONTEXTIDR_EL1 later, so records would name the outgoing thread. */
	if (next != current && ARMPMU_X_GET(PMSCR, CX, spe->context->status.pmscr)) {
		write_sysreg(next->pid, contextidr_el1);
		isb();
	}
	armpmu_x_write(PMSCR_EL1, spe->context->status.pmscr);
	if (spe->buffer.polled && !spe->timer_runs) {
		spe->timer_runs = true;
		hrtimer_start(&spe->poll, POLL_NS, HRTIMER_MODE_REL_PINNED_HARD);
	}
}

void armpmu_x_spe_filter_disable(void)
{
	lockdep_assert_irqs_disabled();
	armpmu_x_write(PMSCR_EL1, 0);
	isb(); /* before anything of the next task's runs */
}

/* Point the hardware at the current window, and start it. */
static void enable(struct armpmu_x_spe *spe)
{
	const struct armpmu_x_spe_buffer *buffer = &spe->buffer;
	u64 limit = 0;

	if (!discards(spe)) {
		armpmu_x_write(PMBPTR_EL1, address_of(buffer, buffer->position));
		limit = address_of(buffer, buffer->limit);
	}
	isb(); /* a stale pointer beside the new limit could deadlock the core */
	armpmu_x_write(PMBLIMITR_EL1, limit | spe->context->status.pmblimitr);
	isb(); /* the buffer is ready before sampling begins */
	spe->enabled = true;
	if (spe->context->active)
		armpmu_x_spe_filter_enable(spe, current);
}

static bool is_fault(u64 pmbsr)
{
	return ARMPMU_X_GET(PMBSR_EL1, S, pmbsr) &&
	       (ARMPMU_X_GET(PMBSR_EL1, EC, pmbsr) || ARMPMU_X_GET(PMBSR_EL1, EA, pmbsr) ||
		ARMPMU_X_GET(PMBSR_EL1, MSS, pmbsr) > STATUS_BUFFER_FULL);
}

static void note_fault(struct armpmu_x_spe *spe, u64 pmbsr, u64 pointer)
{
	pr_notice_ratelimited("SPE stopped on CPU %u: PMBSR %#llx, %lld bytes into the ring\n",
			      spe->context->cpu->id, pmbsr,
			      pointer - (uintptr_t)spe->buffer.ring.base);
	spe->context->status.spe_fault = pmbsr | ARMPMU_X_BITS(PMBSR_EL1, S);
	spe->buffer.flags |= ARMPMU_X_CHUNK_FAULT;
}

/* A polled buffer was found full, so SPE may have been stopped ever since the last poll. */
static void note_unseen_gap(struct armpmu_x_spe *spe)
{
	spe->buffer.flags |= ARMPMU_X_CHUNK_GAP;
	spe->context->status.spe_gaps++;
	spe->context->status.spe_gap_time += context_now(spe) - spe->polled_at;
}

/* Stop the hardware. Record how much it wrote and, if it had stopped by itself, why. */
static void disable(struct armpmu_x_spe *spe)
{
	struct armpmu_x_spe_buffer *buffer = &spe->buffer;
	u64 pointer, pmbsr, written;

	armpmu_x_spe_halt();
	spe->enabled = false;
	pointer = armpmu_x_read(PMBPTR_EL1);
	pmbsr = armpmu_x_read(PMBSR_EL1);
	armpmu_x_write(PMBSR_EL1, 0);
	isb(); /* the interrupt is withdrawn */
	if (discards(spe))
		return;

	written = pointer - address_of(buffer, buffer->position);
	if (written <= buffer->limit - buffer->position)
		buffer->position += written;
	if (is_fault(pmbsr) || address_of(buffer, buffer->position) != pointer)
		note_fault(spe, pmbsr, pointer);
	else if (ARMPMU_X_GET(PMBSR_EL1, S, pmbsr) && spe->buffer.polled)
		note_unseen_gap(spe);
	if (ARMPMU_X_GET(PMBSR_EL1, S, pmbsr) && ARMPMU_X_GET(PMBSR_EL1, DL, pmbsr))
		buffer->flags |= ARMPMU_X_CHUNK_PARTIAL;
	if (ARMPMU_X_GET(PMBSR_EL1, COLL, pmbsr)) {
		buffer->flags |= ARMPMU_X_CHUNK_COLLISION;
		spe->context->status.spe_collisions++;
	}
}

void armpmu_x_spe_account_gap(struct armpmu_x_spe *spe)
{
	u64 now = context_now(spe);

	lockdep_assert_irqs_disabled();
	if (spe->stalled)
		spe->context->status.spe_gap_time += now - spe->stalled_at;
	spe->stalled_at = now;
}

/* Publish the pending bytes, and enable the buffer on a new window if there is room for one. */
static void advance(struct armpmu_x_spe *spe)
{
	bool new_gap = !spe->stalled && !(spe->buffer.flags & ARMPMU_X_CHUNK_GAP);

	if (spe->context->status.spe_fault) {
		armpmu_x_spe_buffer_publish(&spe->buffer);
		return;
	}
	armpmu_x_spe_account_gap(spe);
	spe->polled_at = spe->stalled_at;
	spe->stalled = !discards(spe) && !armpmu_x_spe_buffer_advance(&spe->buffer, new_gap);
	if (!spe->stalled)
		enable(spe);
	else if (new_gap)
		spe->context->status.spe_gaps++;
}

void armpmu_x_spe_flush(struct armpmu_x_spe *spe)
{
	lockdep_assert_irqs_disabled();
	if (!spe->started)
		return;
	if (spe->enabled)
		disable(spe);
	advance(spe);
}

/* Whether a polled buffer has stopped, has filled a quarter of the ring, or is near its limit. */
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
	struct armpmu_x_spe *spe = container_of(timer, typeof(*spe), poll);

	if (spe->enabled && needs_draining(&spe->buffer))
		armpmu_x_spe_flush(spe);
	spe->polled_at = context_now(spe);
	spe->timer_runs = spe->enabled && spe->context->active;
	if (!spe->timer_runs)
		return HRTIMER_NORESTART;
	hrtimer_forward_now(timer, POLL_NS);
	return HRTIMER_RESTART;
}

void armpmu_x_spe_start(struct armpmu_x_spe *spe)
{
	lockdep_assert_irqs_disabled();
	spe->started = true;
	armpmu_x_spe_reset();
	armpmu_x_spe_config_write(&spe->context->status);
	armpmu_x_write(PMSICR_EL1, 0);
	advance(spe);
}

void armpmu_x_spe_stop(struct armpmu_x_spe *spe)
{
	lockdep_assert_irqs_disabled();
	if (spe->enabled)
		disable(spe);
	armpmu_x_spe_buffer_publish(&spe->buffer);
	armpmu_x_spe_account_gap(spe);
	spe->started = false;
	/* The timer is pinned to this CPU, so its callback is not running: this cancels it. */
	hrtimer_try_to_cancel(&spe->poll);
	spe->timer_runs = false;
}

/* Idle is frequent, so publish nothing here: a resume can usually continue the same chunk. */
void armpmu_x_spe_suspend(struct armpmu_x_cpu *cpu)
{
	struct armpmu_x_spe *spe = per_cpu(spe_owner, cpu->id);

	if (!spe)
		return;
	if (spe->enabled)
		disable(spe);
	spe->pmsicr = armpmu_x_read(PMSICR_EL1);
}

void armpmu_x_spe_resume(struct armpmu_x_cpu *cpu)
{
	struct armpmu_x_spe *spe = per_cpu(spe_owner, cpu->id);

	if (!spe)
		return;
	armpmu_x_spe_reset();
	if (!spe->started)
		return;
	armpmu_x_spe_config_write(&spe->context->status);
	armpmu_x_write(PMSICR_EL1, spe->pmsicr);
	if (!discards(spe) && !spe->context->status.spe_fault &&
	    armpmu_x_spe_buffer_resume(&spe->buffer))
		enable(spe);
	else
		advance(spe);
}

/* The buffer is full, or has faulted. */
static bool handle_buffer_event(void)
{
	struct armpmu_x_spe *spe = __this_cpu_read(spe_owner);

	if (!spe || !spe->enabled)
		return false;
	armpmu_x_spe_flush(spe);
	return true;
}

int armpmu_x_spe_prepare(struct armpmu_x_spe *spe, struct armpmu_x_refusal *err)
{
	struct armpmu_x_cpu *cpu = spe->context->cpu;
	int ret;

	armpmu_x_assert_hw_locked();
	ret = armpmu_x_unit_check_free(cpu, ARMPMU_X_UNIT_SPE, err) ?:
	      armpmu_x_spe_device_get(cpu, err);
	if (ret)
		return ret;
	ret = armpmu_x_spe_config_prepare(spe->context, err);
	if (ret) {
		armpmu_x_spe_device_put(cpu);
		return ret;
	}
	spe->buffer.polled = !armpmu_x_spe_device_irq(cpu) && !discards(spe);
	if (spe->buffer.polled)
		spe->context->status.flags |= ARMPMU_X_STATUS_SPE_POLLED;
	return 0;
}

void armpmu_x_spe_attach(struct armpmu_x_spe *spe)
{
	armpmu_x_spe_device_set_handler(handle_buffer_event);
	spe->held = true;
	__this_cpu_write(spe_owner, spe);
	spe->context->cpu->session_units |= ARMPMU_X_UNIT_SPE;
}

void armpmu_x_spe_detach(struct armpmu_x_spe *spe)
{
	if (!spe->held)
		return;
	spe->held = false;
	__this_cpu_write(spe_owner, NULL);
	armpmu_x_spe_device_set_handler(NULL);
	spe->context->cpu->session_units &= ~ARMPMU_X_UNIT_SPE;
}

int armpmu_x_spe_init(struct armpmu_x_spe *spe, struct armpmu_x_context *context)
{
	spe->context = context;
	spe->buffer.context = context;
	hrtimer_setup(&spe->poll, poll_buffer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	return armpmu_x_buffer_alloc(&spe->buffer.ring, context->config->spe.ring_bytes,
				     context->cpu->id);
}

void armpmu_x_spe_destroy(struct armpmu_x_spe *spe)
{
	armpmu_x_buffer_free(&spe->buffer.ring);
}
