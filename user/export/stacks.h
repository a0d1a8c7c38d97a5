/* SPDX-License-Identifier: GPL-2.0-only */
/* The call trees of any number of recordings as one, which the viewers' formats are written from. */
#ifndef PMUX_EXPORT_STACKS_H
#define PMUX_EXPORT_STACKS_H

#include "export/code.h"
#include "hist/leaves.h"
#include "perfdata/events.h"

struct pmux_stack_node {
	u64 parent;			/* an earlier node, or PMUX_NONE */
	u64 location;
};

/* At most one event of each recording, which all count the same. */
struct pmux_stacks_event {
	struct pmux_perf_event first;	/* a copy, which has a printable name that no other has */
	bool counts_nanoseconds;
	bool taken;			/* by an event of the recording that is being added */
	u64 period;			/* 0 if it varies; for SPE, the operations in a weight of 1 */
	bool has_samples;		/* it is not only read with its group's leader */
	bool has_latency;
};

struct pmux_stacks {
	struct pmux_code code;
	struct pmux_hashmap nodes;	/* each entry is a struct pmux_stack_node */
	/* Their nodes and events are numbered as here. A label is an id, or a string's number. */
	struct pmux_leaves *leaves;
	struct pmux_stacks_event *events;	/* those that have any leaf */
	size_t nr_events;
	u64 samples;

	u64 start;			/* of the first sample, in nanoseconds since 1970; or 0 */
	u64 duration;			/* summed over the recordings */
	size_t command, os_release, arch;	/* of the first recording */
	json_t *notes;			/* pairs of a title and a text, to show with the profile */
};

void pmux_stacks_init(struct pmux_stacks *stacks, const struct pmux_leaves_options *options,
		      bool inlined);
void pmux_stacks_free(struct pmux_stacks *stacks);
/* With times in the leaves, only one recording can be added. */
void pmux_stacks_add(struct pmux_stacks *stacks, struct pmux_recording *recording);

static inline const struct pmux_stack_node *pmux_stack_node(const struct pmux_stacks *stacks,
							    size_t number)
{
	return (const struct pmux_stack_node *)pmux_hashmap_key(&stacks->nodes, number);
}

#endif
