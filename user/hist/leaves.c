// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "hist/leaves.h"
#include "util/alloc.h"

#define KEY_WORDS	(offsetof(struct pmux_leaf, samples) / sizeof(u64))
#define SUM_WORDS	(sizeof(struct pmux_leaf) / sizeof(u64) - KEY_WORDS)

/* Slots are exact, or else from about 1 microsecond to 1 second wide, in steps of four times. */
#define FIRST_SLOT_SHIFT	10
#define LAST_SLOT_SHIFT		30
#define SLOT_SHIFT_STEP		2

struct pmux_leaves *pmux_leaves_new(const struct pmux_leaves_options *options)
{
	struct pmux_leaves *leaves = pmux_calloc(1, sizeof(*leaves));

	leaves->options = *options;
	leaves->first_time = UINT64_MAX;
	pmux_hashmap_init(&leaves->map, KEY_WORDS, SUM_WORDS);
	return leaves;
}

void pmux_leaves_free(struct pmux_leaves *leaves)
{
	if (leaves)
		pmux_hashmap_free(&leaves->map);
	free(leaves);
}

void pmux_leaves_add(struct pmux_leaves *leaves, const struct pmux_leaf *leaf)
{
	const u64 *words = (const u64 *)leaf;
	u64 *sums = pmux_hashmap_values(&leaves->map,
					pmux_hashmap_number(&leaves->map, words, KEY_WORDS));

	for (size_t i = 0; i < SUM_WORDS; i++)
		sums[i] += words[KEY_WORDS + i];
}

static void widen_slots(struct pmux_leaves *leaves, unsigned int shift)
{
	struct pmux_leaves old = *leaves;

	pmux_hashmap_init(&leaves->map, KEY_WORDS, SUM_WORDS);
	leaves->slot_shift = shift;
	for (size_t i = 0; i < old.map.count; i++) {
		struct pmux_leaf *leaf = pmux_leaf_at(&old, i);

		leaf->slot >>= shift - old.slot_shift;
		pmux_leaves_add(leaves, leaf);
	}
	pmux_hashmap_free(&old.map);
}

/*
 * A part never needs wider slots than the whole does. So the final width is the least that fits,
 * however the samples were shared among threads.
 */
static void keep_to_limit(struct pmux_leaves *leaves)
{
	size_t most = leaves->options.most_timed;

	while (most && leaves->map.count > most && leaves->slot_shift < LAST_SLOT_SHIFT)
		widen_slots(leaves, MAX(leaves->slot_shift + SLOT_SHIFT_STEP, FIRST_SLOT_SHIFT));
}

static u64 label_of(const struct pmux_key *key, struct pmux_resolver *resolver,
		    const struct pmux_sample *sample)
{
	bool accesses_memory = sample->hw.op == PMUX_OP_LOAD || sample->hw.op == PMUX_OP_STORE;

	if (key->kind == PMUX_KEY_SOURCE && !accesses_memory)
		return PMUX_NO_VALUE;
	return key->word(resolver, sample);
}

static void note_times(struct pmux_leaves *leaves, u64 first, u64 last)
{
	leaves->first_time = MIN(leaves->first_time, first);
	leaves->last_time = MAX(leaves->last_time, last);
}

void pmux_leaves_add_sample(struct pmux_leaves *leaves, size_t node, struct pmux_resolver *resolver,
			    const struct pmux_sample *sample)
{
	const struct pmux_leaves_options *options = &leaves->options;
	struct pmux_leaf leaf = {
		.node = node,
		.event = sample->event->index,
		.slot = options->most_timed && sample->timed ? sample->time >> leaves->slot_shift : 0,
		.samples = 1,
		.period = pmux_sample_period(sample),
		.latency = sample->hw.has & PMUX_HAS_LAT_TOTAL ? sample->weight : 0,
		.issue = sample->hw.lat_issue,
		.translation = sample->hw.lat_xlat,
	};

	if (sample->timed)
		note_times(leaves, sample->time, sample->time);
	leaves->untimed += !sample->timed;
	if (options->by_latency && leaf.latency)
		leaf.least_latency = BIT_ULL(63 - __builtin_clzll(leaf.latency));
	for (unsigned int i = 0; i < options->labels.count; i++)
		leaf.labels[i] = label_of(options->labels.keys[i], resolver, sample);
	pmux_leaves_add(leaves, &leaf);

	leaf.samples = leaf.latency = leaf.issue = leaf.translation = 0;
	for (u32 i = 0; i < sample->nr_counts; i++) {
		leaf.event = sample->counts[i].event->index;
		leaf.period = sample->counts[i].value;
		pmux_leaves_add(leaves, &leaf);
	}
	keep_to_limit(leaves);
}

void pmux_leaves_merge(struct pmux_leaves *whole, const struct pmux_leaves *part,
		       const size_t *nodes)
{
	if (whole->slot_shift < part->slot_shift)
		widen_slots(whole, part->slot_shift);
	for (size_t i = 0; i < part->map.count; i++) {
		struct pmux_leaf leaf = *pmux_leaf_at(part, i);

		leaf.node = nodes[leaf.node];
		leaf.slot >>= whole->slot_shift - part->slot_shift;
		pmux_leaves_add(whole, &leaf);
		keep_to_limit(whole);
	}
	note_times(whole, part->first_time, part->last_time);
	whole->untimed += part->untimed;
}
