/* SPDX-License-Identifier: GPL-2.0-only */
/* Binding an uncore event to this machine: its PMUs, and what to ask the kernel for on each. */
#ifndef PMUX_UNCORE_EVENT_H
#define PMUX_UNCORE_EVENT_H

#include "uncore/spelling.h"
#include "util/cpus.h"

/* This machine's PMUs, and which instances a family's name stands for. */
struct pmux_uncore {
	struct pmux_pmus pmus;
	const struct pmux_cpus *cpus;	/* only the DSUs of these; or NULL */
	const struct pmux_cpus *dmcs;	/* only these DMC-620s, in order of address; or NULL */
};

/* The arguments of one perf_event_open(). */
struct pmux_uncore_attr {
	u32 type;
	u32 cpu;
	u64 config[PMUX_NR_CONFIGS];
};

/* Its count is the sum of its attrs': one for each CPU of the cpumask, and each watched port. */
struct pmux_uncore_instance {
	const struct pmux_pmu *pmu;
	struct pmux_uncore_attr *attrs;
	size_t nr_attrs;
};

struct pmux_uncore_event {
	struct pmux_spelling spelling;
	struct pmux_uncore_instance *instances;
	size_t nr_instances;
	bool is_partial;		/* some of the family's are left out */
	struct pmux_count_measure measure;
	struct pmux_encoding last;	/* its error is the cause of a failure */
};

/*
 * Silent; free @event whether or not this succeeds. Instances that lack the event are left out.
 * -ENXIO if the meshes have no such node. For the other errors, see pmux_uncore_is_lack().
 */
int pmux_uncore_event_bind(const struct pmux_uncore *uncore, const char *text,
			   struct pmux_uncore_event *event);
void pmux_uncore_event_free(struct pmux_uncore_event *event);
/* Whether @error is the machine's doing, and not a mistake in what was typed. */
bool pmux_uncore_is_lack(int error);
/* Fails, and says why, unless the machine has each of @uncore->dmcs. */
int pmux_uncore_check_dmcs(const struct pmux_uncore *uncore);

#endif
