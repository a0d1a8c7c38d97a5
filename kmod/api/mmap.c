// SPDX-License-Identifier: GPL-2.0-only
/* Reading a session's rings from user space: mmap, poll, wake-ups and flushing SPE. */
#include <linux/eventfd.h>
#include <linux/mm.h>

#include "api/mmap.h"
#include "core/error.h"
#include "session/context.h"

/* ARMPMU_X_MMAP_OFFSET() packs a CPU and an ARMPMU_X_AREA_* into the file offset. */
#define CPU_STRIDE	ARMPMU_X_MMAP_OFFSET(1, 0)
#define AREA_STRIDE	ARMPMU_X_MMAP_OFFSET(0, 1)

int armpmu_x_mmap(const struct armpmu_x_session *session, struct vm_area_struct *vma)
{
	u64 offset = (u64)vma->vm_pgoff << PAGE_SHIFT;
	const struct armpmu_x_session_context *sctx;

	sctx = armpmu_x_session_find_context(session, min_t(u64, offset / CPU_STRIDE, UINT_MAX));
	if (!sctx || offset % AREA_STRIDE)
		return -EINVAL;
	switch (offset % CPU_STRIDE / AREA_STRIDE) {
	case ARMPMU_X_AREA_CONTROL:
		return armpmu_x_buffer_map(&sctx->base.control, vma, true);
	case ARMPMU_X_AREA_SAMPLES:
		return armpmu_x_buffer_map(&sctx->pmu.ring.buffer, vma, false);
	case ARMPMU_X_AREA_SPE:
		return armpmu_x_buffer_map(&sctx->spe.buffer.ring, vma, false);
	default:
		return -EINVAL;
	}
}

bool armpmu_x_poll(const struct armpmu_x_session *session)
{
	unsigned int id;

	armpmu_x_for_each_session_cpu(id, session) {
		const struct armpmu_x_session_context *sctx = session->contexts[id];

		/* This CPU's reader waits on its eventfd instead. */
		if (READ_ONCE(sctx->base.eventfd))
			continue;
		if (armpmu_x_ring_is_readable(&sctx->pmu.ring) ||
		    armpmu_x_spe_buffer_is_readable(&sctx->spe.buffer))
			return true;
	}
	return false;
}

static int refuse_cpu(struct armpmu_x_refusal *err, s32 cpu)
{
	err->cpu = cpu;
	return armpmu_x_refuse(err, ARMPMU_X_REASON_BAD_CPU, 0);
}

/* hw_lock is not held, so only the CPU itself can tell whether the session owns its SPE. */
static void flush_local(void *argument)
{
	const struct armpmu_x_session *session = argument;
	struct armpmu_x_spe *spe = &session->contexts[smp_processor_id()]->spe;

	if (spe->held)
		armpmu_x_spe_flush(spe);
}

int armpmu_x_flush(struct armpmu_x_session *session, const struct armpmu_x_cpu_arg *where,
		   struct armpmu_x_refusal *err)
{
	if (where->fd || where->reserved)
		return armpmu_x_malformed(err);
	if (where->cpu != -1 && !armpmu_x_session_find_context(session, where->cpu))
		return refuse_cpu(err, where->cpu);
	if (session->config.units & ARMPMU_X_UNIT_SPE)
		on_each_cpu_mask(where->cpu == -1 ? session->config.cpus : cpumask_of(where->cpu),
				 flush_local, session, true);
	return 0;
}

int armpmu_x_set_wakeup(struct armpmu_x_session *session, const struct armpmu_x_cpu_arg *where,
			struct armpmu_x_refusal *err)
{
	struct armpmu_x_session_context *sctx = armpmu_x_session_find_context(session, where->cpu);
	struct eventfd_ctx *eventfd;

	if (where->reserved)
		return armpmu_x_malformed(err);
	if (!sctx)
		return refuse_cpu(err, where->cpu);
	if (sctx->base.eventfd || session->started)
		return armpmu_x_refuse(err, ARMPMU_X_REASON_ORDER, 0);
	eventfd = eventfd_ctx_fdget(where->fd);
	if (IS_ERR(eventfd))
		return PTR_ERR(eventfd);
	WRITE_ONCE(sctx->base.eventfd, eventfd);
	return 0;
}
