/* SPDX-License-Identifier: GPL-2.0-only */
/* The layout of each struct that loads and stores touched, with the figures of its members. */
#ifndef PMUX_HIST_TYPE_HIST_H
#define PMUX_HIST_TYPE_HIST_H

#include "hist/insn_hist.h"
#include "profile/resolve.h"

struct pmux_type;

/* A member or a hole. The members of a nested struct have rows of their own, as "outer.inner". */
struct pmux_member_row {
	char *name;			/* NULL for a hole */
	const char *type_name;		/* NULL for a hole */
	u64 offset, size;		/* in bytes; an array of no stated length has size 0 */
	unsigned int bits;		/* of a bit field, or else 0 */
	/* An instruction that touches several members, as a pair does, counts in each of them. */
	struct pmux_insn_stat stat;
	u64 stores;
};

struct pmux_type_hist {
	const struct pmux_perf_event *event;
	const struct pmux_type *type;
	const char *name;		/* such as "struct node" */
	u64 size;
	struct pmux_insn_stat stat;	/* includes its uses as a member of other types */
	u64 event_period;		/* of all the event's loads and stores */
	u64 unresolved;			/* samples whose member is not known */
	u64 placed;			/* samples that show where their object starts */
	u64 line_aligned;		/* those whose object starts a cache line */
	struct pmux_member_row *rows;	/* by offset */
	size_t nr_rows;
};

struct pmux_type_hists {
	struct pmux_type_hist *types;	/* by event, then the largest period first */
	size_t count;
};

struct pmux_type_hists pmux_type_hists_build(struct pmux_recording *recording);
void pmux_type_hists_free(struct pmux_type_hists *type_hists);

/*
 * The steps of that, for a pass of the caller's own. The @sums have an entry for each part of a
 * struct that was touched. One more, whose key has only the event, is of all loads and stores.
 */
#define PMUX_TYPE_KEY_WORDS	4
enum {
	PMUX_TYPE_SUM_STORES = PMUX_INSN_PARTS,
	PMUX_TYPE_SUM_PLACED,
	PMUX_TYPE_SUM_LINE_ALIGNED,
	PMUX_TYPE_SUM_WORDS
};

void pmux_type_sums_add(void *sums, struct pmux_resolver *resolver,
			const struct pmux_sample *sample);
struct pmux_type_hists pmux_type_hists_of(const struct pmux_hashmap *sums);
/* Does the entry with this @key count for @hist? And does one that does count for its @row? */
bool pmux_type_hist_has(const struct pmux_type_hist *hist, const u64 *key);
bool pmux_member_row_has(const struct pmux_type_hist *hist, const struct pmux_member_row *row,
			 const u64 *key);

#endif
