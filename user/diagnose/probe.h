/* SPDX-License-Identifier: GPL-2.0-only */
/* What "pmux test" tells: the configuration, and the cause and cure of each missing feature. */
#ifndef PMUX_DIAGNOSE_PROBE_H
#define PMUX_DIAGNOSE_PROBE_H

#include "device/causes.h"
#include "output/json.h"

struct pmux_survey {
	struct pmux_host host;
	/* Without the module, the CPUs have only a MIDR, and only on Arm64. */
	struct pmux_machine machine;
	bool has_module;
	struct pmux_session_info *sessions;
	size_t nr_sessions;
	/* What came of trying each; the code is NULL where it worked. */
	struct pmux_diagnosis device, raw, perf_events;
};

/* Touches no register that firmware can trap, and disturbs no session. */
void pmux_survey_take(struct pmux_survey *survey);
void pmux_survey_free(struct pmux_survey *survey);

/* An array of {"feature", "cpus", "code", "cause", "cure"}. */
json_t *pmux_survey_problems(const struct pmux_survey *survey);
/* {"tool", "module", "kernel", "cores", "problems"} */
json_t *pmux_survey_json(const struct pmux_survey *survey);
void pmux_survey_print(json_t *root, FILE *out);

#endif
