/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sums that the web page can add up again for any threads and any stretch of time.
 *
 * A tally has items, such as stacks or instructions, and each item has a sum of each measure.
 * Those sums are always exact. The tally's rows divide them among cells, where a cell is one
 * thread in one slice of time. If there would be too many rows, they are thinned: a sample is
 * kept with a chance of one in N, and then counts N times.
 */
#ifndef PMUX_TALLY_TALLY_H
#define PMUX_TALLY_TALLY_H

#include "output/json.h"
#include "util/hashmap.h"

#define PMUX_NO_ITEM	SIZE_MAX

/* Where a sample goes, and what decides whether thinning keeps it. */
struct pmux_spot {
	u64 cell;
	double share;			/* of a tally's rows, that this sample is due */
	double luck;			/* random, from 0 to 1 */
};

struct pmux_tally {
	struct pmux_hashmap items;	/* the owner's key -> the measures */
	struct pmux_hashmap rows;	/* (cell, item) -> the measures; freed if it gets long */
	struct pmux_hashmap thinned;	/* the same, of the samples that were kept */
	struct pmux_hashmap sample;	/* like @items: where a view may sum one sample */
	size_t most_rows;
};

void pmux_tally_init(struct pmux_tally *tally, unsigned int key_words, unsigned int nr_measures,
		     size_t most_rows);
void pmux_tally_free(struct pmux_tally *tally);

/* The number of @key's item, which is added if it is new. */
static inline size_t pmux_tally_item(struct pmux_tally *tally, const u64 *key)
{
	return pmux_hashmap_number(&tally->items, key, tally->items.key_words);
}

/* With no @spot, only the item's own sums grow. */
void pmux_tally_add(struct pmux_tally *tally, size_t item, const u64 *measures,
		    const struct pmux_spot *spot);
/* Add each entry of @sums, which are of one sample and have the form of the items. */
void pmux_tally_add_all(struct pmux_tally *tally, const struct pmux_hashmap *sums,
			struct pmux_spot spot);
/*
 * Add @from to @into. If the items are @nested, a key begins with the number of an earlier
 * item, or with PMUX_NO_ITEM.
 */
void pmux_tally_merge(struct pmux_tally *into, const struct pmux_tally *from, bool nested);

/* A new array of the numbers of @map's entries, those with the largest @value first. */
size_t *pmux_tally_rank(const struct pmux_hashmap *map, unsigned int value);

/*
 * What tally.js reads. It has @count items, and @numbers gives each item of @tally one of them,
 * or PMUX_NO_ITEM. Measures that have no name in @measures are left out.
 */
json_t *pmux_tally_json(const struct pmux_tally *tally, const char *const *measures,
			const size_t *numbers, size_t count);
/* @count numbers, @stride words apart, as a string with commas. An array takes more memory. */
json_t *pmux_tally_column(const u64 *values, size_t count, size_t stride);

#endif
