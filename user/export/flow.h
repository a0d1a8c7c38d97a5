/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How often a binary took each branch, and ran straight through each range of instructions.
 *
 * In a branch stack, a range lies between one entry's target and the next one's source. An SPE
 * record has only one branch. But SPE also samples the branches that were not taken, and every
 * instruction is reached straight from exactly one branch. So there a range goes from where the
 * record leads to the next branch instruction in the code, and the counts are as fair as the sample.
 */
#ifndef PMUX_EXPORT_FLOW_H
#define PMUX_EXPORT_FLOW_H

#include "export/traces.h"

/* What came just before a range. */
enum pmux_range_origin {
	PMUX_RANGE_JUMPED,		/* a branch within the function */
	PMUX_RANGE_ENTERED,		/* a call, a return or a jump from another function */
	PMUX_RANGE_NOT_TAKEN,		/* the conditional branch in the instruction before it */
};

/* A branch, or a range with its last instruction. Addresses are link-time, or PMUX_OUTSIDE. */
struct pmux_edge {
	u64 from, to;
	u64 origin;			/* of a range */
	u64 count;
	u64 mispredicted;		/* of a branch */
};

struct pmux_flow {
	struct pmux_binary binary;
	struct pmux_hashmap branches, ranges;	/* each entry is a struct pmux_edge */
	u64 from_stacks, from_spe;	/* the records that were counted */
};

/* These two explain a failure. Free @flow even then. */
int pmux_flow_init(struct pmux_flow *flow, const char *binary);
int pmux_flow_add(struct pmux_flow *flow, struct pmux_recording *recording);
void pmux_flow_free(struct pmux_flow *flow);

#endif
