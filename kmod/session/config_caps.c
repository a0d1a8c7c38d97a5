// SPDX-License-Identifier: GPL-2.0-only
/* On mixed cores a CPU may be left out of part of a session, but some CPU must do each part. */
#include "core/cpu.h"
#include "core/error.h"
#include "session/session.h"

static enum armpmu_x_reason pmu_unavailable_reason(const struct armpmu_x_caps *caps)
{
	return caps->pmu_version ? ARMPMU_X_REASON_NONE : ARMPMU_X_REASON_ABSENT;
}

static int check_unit(const struct armpmu_x_session_config *config, u32 unit,
		      enum armpmu_x_reason (*unavailable_reason)(const struct armpmu_x_caps *caps),
		      struct armpmu_x_refusal *err)
{
	enum armpmu_x_reason reason = ARMPMU_X_REASON_NONE;
	unsigned int id, culprit = 0;

	if (!(config->units & unit))
		return 0;
	for_each_cpu_and(id, config->cpus, cpu_online_mask) {
		enum armpmu_x_reason cpu_reason = unavailable_reason(&armpmu_x_cpu(id)->caps);

		if (!cpu_reason)
			return 0;
		/* Any other reason has a cure, so it is the one to tell. */
		if (!reason || (reason == ARMPMU_X_REASON_ABSENT && cpu_reason != reason)) {
			reason = cpu_reason;
			culprit = id;
		}
	}
	err->unit = unit;
	err->cpu = culprit;
	return armpmu_x_refuse(err, reason, 0);
}

static bool any_cpu_has(const struct armpmu_x_session_config *config, u16 number)
{
	unsigned int id;

	for_each_cpu_and(id, config->cpus, cpu_online_mask) {
		if (armpmu_x_caps_has_event(&armpmu_x_cpu(id)->caps, number))
			return true;
	}
	return false;
}

static int check_sampled_events(const struct armpmu_x_session_config *config,
				struct armpmu_x_refusal *err)
{
	for (u32 i = 0; i < config->nr_events; i++) {
		if (config->events[i].period && !any_cpu_has(config, config->events[i].number)) {
			err->unit = ARMPMU_X_UNIT_PMU;
			err->index = i;
			return armpmu_x_refuse(err, ARMPMU_X_REASON_NO_EVENT, 0);
		}
	}
	return 0;
}

int armpmu_x_config_check_caps(const struct armpmu_x_session_config *config,
			       struct armpmu_x_refusal *err)
{
	armpmu_x_assert_hw_locked();
	if (!cpumask_intersects(config->cpus, cpu_online_mask)) {
		err->cpu = cpumask_first(config->cpus);
		return armpmu_x_refuse(err, ARMPMU_X_REASON_BAD_CPU, 0);
	}
	/* A count with no PMU is reported as unsupported. A recording would be empty. */
	return (config->samples ? check_unit(config, ARMPMU_X_UNIT_PMU, pmu_unavailable_reason, err) : 0) ?:
	       check_sampled_events(config, err) ?:
	       check_unit(config, ARMPMU_X_UNIT_SPE, armpmu_x_spe_unavailable_reason, err) ?:
	       check_unit(config, ARMPMU_X_UNIT_BRBE, armpmu_x_brbe_unavailable_reason, err);
}
