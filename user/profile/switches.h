/* SPDX-License-Identifier: GPL-2.0-only */
/* Which thread each CPU ran, for SPE records that do not say. */
#ifndef PMUX_PROFILE_SWITCHES_H
#define PMUX_PROFILE_SWITCHES_H

#include "perfdata/records.h"
#include "util/cpus.h"

struct pmux_timeslice {
	u64 from;
	s32 pid, tid;
};

struct pmux_timeslices {
	struct pmux_timeslice *list;
	size_t count;
};

struct pmux_switches {
	struct pmux_timeslices cpus[PMUX_MAX_CPUS];
};

/* Take in a SWITCH, SWITCH_CPU_WIDE or ITRACE_START record. */
void pmux_switches_absorb(struct pmux_switches *switches, const struct pmux_perf_record *record,
			  const struct pmux_perf_origin *origin);
void pmux_switches_free(struct pmux_switches *switches);

/* The timeslice that @time falls in, or NULL. @hint, an earlier answer or NULL, is tried first. */
const struct pmux_timeslice *pmux_switches_find(const struct pmux_switches *switches, s32 cpu,
						u64 time, const struct pmux_timeslice *hint);
/* Narrow the times around @time to those in which @cpu did not switch. */
void pmux_switches_narrow(const struct pmux_switches *switches, s32 cpu, u64 time, u64 *from,
			  u64 *until);
/* The one after @timeslice on its CPU; or the same, if it is the last. */
const struct pmux_timeslice *pmux_switches_next(const struct pmux_switches *switches, s32 cpu,
						const struct pmux_timeslice *timeslice);

#endif
