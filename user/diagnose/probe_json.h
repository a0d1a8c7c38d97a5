/* SPDX-License-Identifier: GPL-2.0-only */
/* The findings of "pmux test" as JSON. */
#ifndef PMUX_DIAGNOSE_PROBE_JSON_H
#define PMUX_DIAGNOSE_PROBE_JSON_H

#include "diagnose/probe.h"

/* {"tool", "module", "kernel", "cores", "uncore", "problems"} */
json_t *pmux_probe_json(const struct pmux_probe *probe);

#endif
