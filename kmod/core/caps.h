/* SPDX-License-Identifier: GPL-2.0-only */
/* What one CPU's ID registers promise. Cores of one machine may differ in all of it. */
#ifndef ARMPMU_X_CORE_CAPS_H
#define ARMPMU_X_CORE_CAPS_H

#include <linux/types.h>

#include "armpmu_x_reg.h"

/* A register that the CPU lacks is 0. */
struct armpmu_x_caps {
	u64 midr;
	u64 revidr;
	u64 dfr0;
	u64 dfr1;
	u64 pmceid[2];
	u64 pmmir;
	u64 pmbidr;
	u64 pmsidr;
	u8 pmu_version;		/* 0 unless it is a PMUv3 */
	u8 spe_version;
	u8 nr_counters;		/* general ones */
};

#define ARMPMU_X_PMUVER_PMMIR		5

void armpmu_x_caps_probe(struct armpmu_x_caps *caps);
bool armpmu_x_caps_has_event(const struct armpmu_x_caps *caps, u16 number);

/* What rules a unit out on such a CPU, whoever holds it; ARMPMU_X_REASON_NONE if nothing does. */
enum armpmu_x_reason armpmu_x_spe_unavailable_reason(const struct armpmu_x_caps *caps);
enum armpmu_x_reason armpmu_x_brbe_unavailable_reason(const struct armpmu_x_caps *caps);

/* ARMPMU_X_FEATURE_* of the running kernel. */
u32 armpmu_x_features(void);

#endif
