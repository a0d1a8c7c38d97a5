/* SPDX-License-Identifier: GPL-2.0-only */
/* Call chains, merged into a tree for each event and command: what a flame graph draws. */
#ifndef PMUX_HIST_CALLTREE_H
#define PMUX_HIST_CALLTREE_H

#include "hist/leaves.h"

#define PMUX_CALLTREE_ROOT SIZE_MAX

enum pmux_calltree_order {
	PMUX_CALLTREE_TOP_DOWN,		/* a node's children are what it called */
	PMUX_CALLTREE_INVERTED,		/* under a command are the sampled functions, then callers */
};

struct pmux_calltree_node {
	size_t parent;			/* an earlier node, or PMUX_CALLTREE_ROOT for a command */
	const struct pmux_perf_event *event;
	const char *name;		/* of the command or the function */
	const struct pmux_sym *function;	/* NULL for a command */
	u64 offset;			/* by address: in the function's dso, if it has one */
	u64 self, total;		/* sums of pmux_sample_period() */
};

struct pmux_calltree {
	struct pmux_calltree_node *nodes;	/* in no fixed order; free() them */
	size_t count;
};

/* A sample with no chain is a stack of one function. */
struct pmux_calltree pmux_calltree_build(struct pmux_recording *recording,
					 enum pmux_calltree_order order);
/*
 * The top-down tree with a node for each address, and none for inlined functions. A caller's
 * address is inside its call instruction. The samples of each node are added to @leaves.
 */
struct pmux_calltree pmux_calltree_build_by_address(struct pmux_recording *recording,
						    struct pmux_leaves *leaves);

/* The same tree from another's pass, with a builder for each thread. */
struct pmux_calltree_builder *pmux_calltree_builder_new(enum pmux_calltree_order order);
void pmux_calltree_add(struct pmux_calltree_builder *builder, struct pmux_resolver *resolver,
		       const struct pmux_sample *sample, const struct pmux_frame *frames,
		       size_t count);
/* These two free their last argument. */
void pmux_calltree_merge(struct pmux_calltree_builder *whole, struct pmux_calltree_builder *part);
struct pmux_calltree pmux_calltree_finish(const struct pmux_recording *recording,
					  struct pmux_calltree_builder *builder);

#endif
