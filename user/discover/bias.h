/* SPDX-License-Identifier: GPL-2.0-only */
/* Whether SPE samples each instruction of a uniform loop equally often. */
#ifndef PMUX_DISCOVER_BIAS_H
#define PMUX_DISCOVER_BIAS_H

#include "discover/rig.h"
#include "output/json.h"

/* The verdict on the @samples that each of the loop's equal instructions got. */
json_t *pmux_bias_judge(const u64 samples[PMUX_UNIFORM_LENGTH]);
/* NULL after a failure. */
json_t *pmux_discover_bias(struct pmux_rig *rig);

#endif
