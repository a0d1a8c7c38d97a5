/* SPDX-License-Identifier: GPL-2.0-only */
/* What "pmux test" collects: the configuration, and why each missing feature is missing. */
#ifndef PMUX_DIAGNOSE_PROBE_H
#define PMUX_DIAGNOSE_PROBE_H

#include "device/explain.h"
#include "device/machine.h"
#include "output/json.h"

struct pmux_probe {
	struct pmux_host host;
	/* Without the module, the CPUs have only a MIDR, and only on Arm64. */
	struct pmux_machine machine;
	bool has_module;
	struct pmux_session_info *sessions;
	size_t nr_sessions;
	/* The result of trying each interface; the code is NULL where it worked. */
	struct pmux_explanation device, raw, perf_events;
};

/* Touches no register that firmware can trap, and disturbs no session. */
void pmux_probe_run(struct pmux_probe *probe);
void pmux_probe_free(struct pmux_probe *probe);

/* An array of {"feature", "cpus", "code", "cause", "cure"}. */
json_t *pmux_probe_problems(const struct pmux_probe *probe);

#endif
