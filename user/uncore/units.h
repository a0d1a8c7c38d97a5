/* SPDX-License-Identifier: GPL-2.0-only */
/* Arm's uncore units: which PMUs belong to each, and why a machine has none. */
#ifndef PMUX_UNCORE_UNITS_H
#define PMUX_UNCORE_UNITS_H

#include "device/explain.h"
#include "events/pmus.h"

enum pmux_uncore_unit {
	PMUX_UNCORE_DSU,
	PMUX_UNCORE_DMC620,
	PMUX_UNCORE_CMN,
	PMUX_UNCORE_SMMU,
	PMUX_UNCORE_CORESIGHT,
	PMUX_UNCORE_OTHER,		/* a vendor's own; also the number of the others */
};

/* From the name of a PMU or of its family, as sysfs has it or a user types it. */
enum pmux_uncore_unit pmux_uncore_unit_of(const char *name);
/* "DSU", and "a cluster's shared cache". Both are NULL for PMUX_UNCORE_OTHER. */
const char *pmux_uncore_unit_name(enum pmux_uncore_unit unit);
const char *pmux_uncore_unit_summary(enum pmux_uncore_unit unit);
/* What Linux's driver calls its PMUs, less their numbers. */
const char *pmux_uncore_unit_family(enum pmux_uncore_unit unit);
size_t pmux_uncore_unit_count(const struct pmux_pmus *pmus, enum pmux_uncore_unit unit);

/* Why sysfs has no PMU for @unit. */
struct pmux_explanation pmux_uncore_unit_explain(enum pmux_uncore_unit unit);
/* The same as a new sentence that names the unit, with the hint on a second line. */
char *pmux_uncore_unit_lack(enum pmux_uncore_unit unit);
/* The same for the two units that see the traffic of DRAM, of which either would do. */
char *pmux_uncore_memory_lack(void);

#endif
