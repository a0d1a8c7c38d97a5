/* SPDX-License-Identifier: GPL-2.0-only */
/* The samples that end at each node of a call tree, kept apart by event, labels and time. */
#ifndef PMUX_HIST_LEAVES_H
#define PMUX_HIST_LEAVES_H

#include "hist/sort.h"
#include "util/hashmap.h"

#define PMUX_MAX_LABELS	8

/* The sums of the samples that agree in all that precedes @samples. */
struct pmux_leaf {
	u64 node;
	u64 event;			/* its index */
	u64 slot;			/* the time, shifted; 0 if unknown or not asked for */
	u64 least_latency;		/* a power of two; 0 if unknown or not asked for */
	u64 labels[PMUX_MAX_LABELS];	/* the words of the sort keys */

	u64 samples;			/* 0 for an event that its group's leader has read */
	u64 period;			/* of pmux_sample_period(), or what the leader read */
	u64 latency, issue, translation;
};

struct pmux_leaves_options {
	struct pmux_sort labels;
	bool by_latency;
	size_t most_timed;		/* 0 keeps no times; or else slots widen beyond so many leaves */
};

struct pmux_leaves {
	struct pmux_leaves_options options;
	struct pmux_hashmap map;	/* each entry is a struct pmux_leaf */
	unsigned int slot_shift;	/* a slot is 2^this nanoseconds wide */
	u64 first_time, last_time;	/* the first is the greater if no sample has a time */
	u64 untimed;			/* samples */
};

struct pmux_leaves *pmux_leaves_new(const struct pmux_leaves_options *options);
void pmux_leaves_free(struct pmux_leaves *leaves);

void pmux_leaves_add(struct pmux_leaves *leaves, const struct pmux_leaf *leaf);
void pmux_leaves_add_sample(struct pmux_leaves *leaves, size_t node, struct pmux_resolver *resolver,
			    const struct pmux_sample *sample);
/* Add all of @part, whose node n is the node @nodes[n] of @whole. */
void pmux_leaves_merge(struct pmux_leaves *whole, const struct pmux_leaves *part,
		       const size_t *nodes);

static inline struct pmux_leaf *pmux_leaf_at(const struct pmux_leaves *leaves, size_t number)
{
	return (struct pmux_leaf *)pmux_hashmap_key(&leaves->map, number);
}

#endif
