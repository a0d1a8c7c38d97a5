// SPDX-License-Identifier: GPL-2.0-only
/* On mixed cores a CPU may be left out of part of a session, but some CPU must do each part. */
#include "core/cpu.h"
#include "core/error.h"
#include "session/session.h"

static enum armpmu_x_reason pmu_block(const struct armpmu_x_caps *caps)
{
	return caps->pmu_version ? ARMPMU_X_REASON_NONE : ARMPMU_X_REASON_ABSENT;
}

static int check_unit(const struct armpmu_x_request *request, u32 unit,
		      enum armpmu_x_reason (*block_of)(const struct armpmu_x_caps *caps),
		      struct armpmu_x_refusal *why)
{
	enum armpmu_x_reason block = ARMPMU_X_REASON_NONE;
	unsigned int id, blocked = 0;

	if (!(request->units & unit))
		return 0;
	for_each_cpu_and(id, request->cpus, cpu_online_mask) {
		enum armpmu_x_reason here = block_of(&armpmu_x_cpu(id)->caps);

		if (!here)
			return 0;
		/* Any other reason has a cure, so it is the one to tell. */
		if (!block || (block == ARMPMU_X_REASON_ABSENT && here != block)) {
			block = here;
			blocked = id;
		}
	}
	why->unit = unit;
	why->cpu = blocked;
	return armpmu_x_refuse(why, block, 0);
}

static bool any_cpu_has(const struct armpmu_x_request *request, u16 number)
{
	unsigned int id;

	for_each_cpu_and(id, request->cpus, cpu_online_mask) {
		if (armpmu_x_caps_has_event(&armpmu_x_cpu(id)->caps, number))
			return true;
	}
	return false;
}

static int check_sampled_events(const struct armpmu_x_request *request,
				struct armpmu_x_refusal *why)
{
	for (u32 i = 0; i < request->nr_events; i++) {
		if (request->events[i].period && !any_cpu_has(request, request->events[i].number)) {
			why->unit = ARMPMU_X_UNIT_PMU;
			why->index = i;
			return armpmu_x_refuse(why, ARMPMU_X_REASON_NO_EVENT, 0);
		}
	}
	return 0;
}

int armpmu_x_request_check_possible(const struct armpmu_x_request *request,
				    struct armpmu_x_refusal *why)
{
	armpmu_x_claims_assert_held();
	if (!cpumask_intersects(request->cpus, cpu_online_mask)) {
		why->cpu = cpumask_first(request->cpus);
		return armpmu_x_refuse(why, ARMPMU_X_REASON_BAD_CPU, 0);
	}
	/* A count with no PMU is reported as unsupported. A recording would be empty. */
	return (request->samples ? check_unit(request, ARMPMU_X_UNIT_PMU, pmu_block, why) : 0) ?:
	       check_sampled_events(request, why) ?:
	       check_unit(request, ARMPMU_X_UNIT_SPE, armpmu_x_caps_spe_block, why) ?:
	       check_unit(request, ARMPMU_X_UNIT_BRBE, armpmu_x_caps_brbe_block, why);
}
