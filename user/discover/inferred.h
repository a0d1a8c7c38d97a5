/* SPDX-License-Identifier: GPL-2.0-only */
/* A run's findings as the files that --telemetry and --sources read. Failures are explained. */
#ifndef PMUX_DISCOVER_INFERRED_H
#define PMUX_DISCOVER_INFERRED_H

#include "output/json.h"

/* Each is NULL if @run lacks that part. */
json_t *pmux_inferred_telemetry(const json_t *run);
json_t *pmux_inferred_sources(const json_t *run);

#endif
