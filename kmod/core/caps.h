/* SPDX-License-Identifier: GPL-2.0-only */
/* What one CPU implements, from its ID registers. The cores of a machine may differ. */
#ifndef ARMPMU_X_CORE_CAPS_H
#define ARMPMU_X_CORE_CAPS_H

#include <linux/types.h>

#include "armpmu_x_reg.h"

/* A register that the CPU does not implement is 0 here. */
struct armpmu_x_caps {
	u64 midr;
	u64 revidr;
	u64 mpidr;
	u64 dfr0;
	u64 dfr1;
	u64 pmceid[2];
	u64 pmmir;
	u64 pmbidr;
	u64 pmsidr;
	u8 pmu_version;		/* 0 unless it is a PMUv3 */
	u8 spe_version;
	u8 nr_counters;		/* general counters: not the fixed ones */
};

#define ARMPMU_X_PMUVER_PMMIR		5

/* On the CPU that @caps is to describe. */
void armpmu_x_caps_probe(struct armpmu_x_caps *caps);
bool armpmu_x_caps_has_event(const struct armpmu_x_caps *caps, u16 number);

/* Why nobody can use the unit on such a CPU, or ARMPMU_X_REASON_NONE. */
enum armpmu_x_reason armpmu_x_spe_unavailable_reason(const struct armpmu_x_caps *caps);
enum armpmu_x_reason armpmu_x_brbe_unavailable_reason(const struct armpmu_x_caps *caps);

/* Whether the firmware says that @cpu is one of several threads of a core. */
bool armpmu_x_is_thread(unsigned int cpu);
/* ARMPMU_X_FEATURE_* of the running kernel. */
u32 armpmu_x_features(void);

#endif
