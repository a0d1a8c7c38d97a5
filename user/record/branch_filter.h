/* SPDX-License-Identifier: GPL-2.0-only */
/* The branch filter of -b and -j, and what it means to BRBE, to SPE and to perf. */
#ifndef PMUX_RECORD_BRANCH_FILTER_H
#define PMUX_RECORD_BRANCH_FILTER_H

#include "device/machine.h"
#include "spe/decode.h"

/* Starts zeroed, which asks for no branches. */
struct pmux_branch_filter {
	u64 perf_bits;			/* PERF_SAMPLE_BRANCH_*, as typed */
};

/* Add a list such as "u,call,return". */
int pmux_branch_filter_parse(const char *text, struct pmux_branch_filter *filter);
/* The ARMPMU_X_LEVEL_* that the filter names, or else @otherwise; or -errno. */
int pmux_branch_filter_levels(const struct pmux_branch_filter *filter,
			      const struct pmux_machine *machine, u32 otherwise);
/* ARMPMU_X_BRANCH_* */
u32 pmux_branch_filter_types(const struct pmux_branch_filter *filter, u32 levels);
/* An attr's branch_sample_type. */
u64 pmux_branch_filter_attr(const struct pmux_branch_filter *filter, u32 levels);

/* Reject, by name, a filter that the SPE records of @cpu cannot honour. */
int pmux_branch_filter_check_spe(const struct pmux_branch_filter *filter,
				 const struct pmux_cpu_info *cpu);
/* Do ARMPMU_X_BRANCH_* @types keep every branch record? */
bool pmux_branch_types_keep_all(u32 types);
bool pmux_branch_types_keep(u32 types, const struct pmux_spe_record *record);

#endif
