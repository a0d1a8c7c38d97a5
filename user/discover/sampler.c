// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "device/explain_unit.h"
#include "discover/sampler.h"
#include "events/spe_config.h"

#define RING_BYTES (1 << 20)

int pmux_sampler_open(struct pmux_sampler *sampler, struct pmux_rig *rig, unsigned int other)
{
	const struct pmux_cpu_info *cpu = rig->cpu;
	struct armpmu_x_spe_config config = {
		.size = sizeof(config), .flags = ARMPMU_X_SPE_JITTER, .levels = ARMPMU_X_LEVEL_USER,
		.period = pmux_spe_advised_period(cpu), .ring_bytes = RING_BYTES,
	};
	struct pmux_cpus cpus = {};

	*sampler = (struct pmux_sampler){ .rig = rig, .period = config.period };
	if (!pmux_cpu_has_spe(cpu))
		return pmux_rig_fail(rig, EOPNOTSUPP, pmux_explain_unit(ARMPMU_X_UNIT_SPE,
									cpu->spe_unavailable, (int)cpu->cpu));
	pmux_cpus_add(&cpus, cpu->cpu);
	if (pmux_cpu_has_spe(pmux_machine_cpu(rig->machine, other)))
		pmux_cpus_add(&cpus, other);
	return pmux_rig_start(rig, &sampler->session, (struct pmux_session_plan){
		.cpus = &cpus, .spe = &config, .spe_ring_may_shrink = true,
	}, sampler->rings);
}

static void decode(const u8 *bytes, size_t size, pmux_record_fn *take, void *context)
{
	struct pmux_spe_decoder decoder;
	struct pmux_spe_record record;

	pmux_spe_decoder_init(&decoder, bytes, size);
	while (pmux_spe_next(&decoder, &record))
		if (!(record.has & PMUX_HAS_EVENTS) || (record.events & PMUX_SPE_EV_RETIRED))
			take(&record, context);
}

static u32 drain_ring(struct pmux_ring *ring, pmux_record_fn *take, void *context)
{
	struct armpmu_x_chunk chunk;
	u32 flags = 0;

	for (u8 *bytes; (bytes = pmux_ring_peek_chunk(ring, &chunk)); pmux_ring_consume_chunk(ring)) {
		flags |= chunk.flags;
		if (take)
			decode(bytes, chunk.length, take, context);
	}
	return flags;
}

int pmux_sampler_drain(struct pmux_sampler *sampler, pmux_record_fn *take, void *context)
{
	struct pmux_session *session = &sampler->session;
	/* Stopped, or decoding would make records of its own. Stopping publishes them all. */
	int ret = pmux_rig_check(sampler->rig, session, pmux_session_stop(session));

	for (size_t i = 0; !ret && i < session->nr_cpus; i++) {
		bool own = sampler->rings[i].cpu == sampler->rig->cpu->cpu;
		u32 flags = drain_ring(&sampler->rings[i], own ? take : NULL, context);

		sampler->collided |= own && (flags & ARMPMU_X_CHUNK_COLLISION);
		if (own && (flags & ARMPMU_X_CHUNK_FAULT))
			ret = pmux_rig_fail(sampler->rig, EIO, pmux_explanation_of("spe-fault",
				"a write to SPE's buffer faulted\nRun 'pmux selftest spe'."));
	}
	return ret ?: pmux_rig_check(sampler->rig, session, pmux_session_start(session));
}

void pmux_sampler_close(struct pmux_sampler *sampler)
{
	for (size_t i = 0; i < ARRAY_SIZE(sampler->rings); i++)
		pmux_ring_unmap(&sampler->rings[i]);
	pmux_session_close(&sampler->session);
}
