// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "tally/tally.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/compare.h"

enum { ROW_CELL, ROW_ITEM, ROW_WORDS };

static unsigned int nr_measures_of(const struct pmux_tally *tally)
{
	return tally->items.entry_words - tally->items.key_words;
}

void pmux_tally_init(struct pmux_tally *tally, unsigned int key_words, unsigned int nr_measures,
		     size_t most_rows)
{
	pmux_hashmap_init(&tally->items, key_words, nr_measures);
	pmux_hashmap_init(&tally->sample, key_words, nr_measures);
	pmux_hashmap_init(&tally->rows, ROW_WORDS, nr_measures);
	pmux_hashmap_init(&tally->thinned, ROW_WORDS, nr_measures);
	tally->most_rows = most_rows;
}

void pmux_tally_free(struct pmux_tally *tally)
{
	pmux_hashmap_free(&tally->items);
	pmux_hashmap_free(&tally->sample);
	pmux_hashmap_free(&tally->rows);
	pmux_hashmap_free(&tally->thinned);
}

static bool is_exact(const struct pmux_tally *tally)
{
	return tally->rows.slots;
}

static void add_measures(u64 *sums, const u64 *measures, unsigned int count, u64 times)
{
	for (unsigned int i = 0; i < count; i++)
		sums[i] += measures[i] * times;
}

void pmux_tally_add(struct pmux_tally *tally, size_t item, const u64 *measures,
		    const struct pmux_spot *spot)
{
	unsigned int count = nr_measures_of(tally);
	u64 key[ROW_WORDS] = { spot ? spot->cell : 0, item };
	double chance, one_in;

	add_measures(pmux_hashmap_values(&tally->items, item), measures, count, 1);
	if (!spot)
		return;
	if (is_exact(tally))
		add_measures(pmux_hashmap_at(&tally->rows, key), measures, count, 1);
	if (tally->rows.count > tally->most_rows)
		pmux_hashmap_free(&tally->rows);
	chance = spot->share * (double)tally->most_rows;
	/* Most samples of a long recording are far from being kept, and need no division. */
	if (spot->luck > 2 * chance)
		return;
	one_in = ceil(1 / chance);
	if (spot->luck * one_in < 1)
		add_measures(pmux_hashmap_at(&tally->thinned, key), measures, count, (u64)one_in);
}

void pmux_tally_add_all(struct pmux_tally *tally, const struct pmux_hashmap *sums,
			struct pmux_spot spot)
{
	spot.share /= (double)MAX(sums->count, 1);
	for (size_t i = 0; i < sums->count; i++)
		pmux_tally_add(tally, pmux_tally_item(tally, pmux_hashmap_key(sums, i)),
			       pmux_hashmap_values(sums, i), &spot);
}

static void add_rows(struct pmux_hashmap *into, const struct pmux_hashmap *from,
		     const size_t *numbers)
{
	for (size_t i = 0; i < from->count; i++) {
		const u64 *row = pmux_hashmap_key(from, i);
		u64 key[ROW_WORDS] = { row[ROW_CELL], numbers[row[ROW_ITEM]] };

		if (key[ROW_ITEM] != PMUX_NO_ITEM)
			add_measures(pmux_hashmap_at(into, key), row + ROW_WORDS,
				     from->entry_words - ROW_WORDS, 1);
	}
}

void pmux_tally_merge(struct pmux_tally *into, const struct pmux_tally *from, bool nested)
{
	size_t *numbers = pmux_calloc(from->items.count, sizeof(*numbers));
	u64 *key = pmux_calloc(from->items.key_words, sizeof(*key));

	for (size_t i = 0; i < from->items.count; i++) {
		memcpy(key, pmux_hashmap_key(&from->items, i),
		       from->items.key_words * sizeof(*key));
		if (nested && *key != PMUX_NO_ITEM)
			*key = numbers[*key];
		numbers[i] = pmux_tally_item(into, key);
		pmux_tally_add(into, numbers[i], pmux_hashmap_values(&from->items, i), NULL);
	}
	add_rows(&into->thinned, &from->thinned, numbers);
	if (is_exact(into))
		add_rows(&into->rows, &from->rows, numbers);
	if (!is_exact(from) || into->rows.count > into->most_rows)
		pmux_hashmap_free(&into->rows);
	free(key);
	free(numbers);
}

struct ranking {
	const struct pmux_hashmap *map;
	unsigned int value;
};

static int compare_entries(const void *left, const void *right, void *context)
{
	size_t a = *(const size_t *)left, b = *(const size_t *)right;
	const struct ranking *by = context;

	return pmux_compare(pmux_hashmap_values(by->map, b)[by->value],
			    pmux_hashmap_values(by->map, a)[by->value]) ?: pmux_compare(a, b);
}

size_t *pmux_tally_rank(const struct pmux_hashmap *map, unsigned int value)
{
	size_t *order = pmux_calloc(map->count, sizeof(*order));

	for (size_t i = 0; i < map->count; i++)
		order[i] = i;
	qsort_r(order, map->count, sizeof(*order), compare_entries,
		&(struct ranking){ map, value });
	return order;
}

json_t *pmux_tally_column(const u64 *values, size_t count, size_t stride)
{
	struct pmux_buffer text = {};
	json_t *column;

	for (size_t i = 0; i < count; i++) {
		if (i)
			pmux_buffer_putc(&text, ',');
		pmux_buffer_decimal(&text, values[i * stride]);
	}
	column = json_stringn_nocheck(text.data ?: "", text.length);
	free(text.data);
	return column;
}

/* A column for each measure that is not 0 throughout. */
static json_t *measures_json(const struct pmux_tally *tally, const char *const *measures,
			     const u64 *values, size_t count, size_t stride)
{
	json_t *columns = json_object();

	for (unsigned int i = 0; i < nr_measures_of(tally); i++) {
		size_t zeros = 0;

		while (zeros < count && !values[zeros * stride + i])
			zeros++;
		if (measures[i] && zeros < count)
			json_object_set_new(columns, measures[i],
					    pmux_tally_column(values + i, count, stride));
	}
	return columns;
}

static json_t *whole_json(const struct pmux_tally *tally, const char *const *measures,
			  const size_t *numbers, size_t count)
{
	unsigned int words = nr_measures_of(tally);
	u64 *sums = pmux_calloc(count, words * sizeof(*sums));
	json_t *json;

	for (size_t i = 0; i < tally->items.count; i++)
		if (numbers[i] != PMUX_NO_ITEM)
			add_measures(sums + numbers[i] * words,
				     pmux_hashmap_values(&tally->items, i), words, 1);
	json = measures_json(tally, measures, sums, count, words);
	free(sums);
	return json;
}

static int compare_rows(const void *left, const void *right)
{
	const u64 *a = left, *b = right;

	return pmux_compare(a[ROW_CELL], b[ROW_CELL]) ?: pmux_compare(a[ROW_ITEM], b[ROW_ITEM]);
}

/* Small numbers compress well, so a row gives its distance from the one before. */
static void sort_into_steps(struct pmux_hashmap *rows)
{
	qsort(rows->entries, rows->count, rows->entry_words * sizeof(u64), compare_rows);
	for (size_t i = rows->count; i-- > 1;) {
		u64 *row = pmux_hashmap_key(rows, i), *before = pmux_hashmap_key(rows, i - 1);

		row[ROW_CELL] -= before[ROW_CELL];
		if (!row[ROW_CELL])
			row[ROW_ITEM] -= before[ROW_ITEM];
	}
}

json_t *pmux_tally_json(const struct pmux_tally *tally, const char *const *measures,
			const size_t *numbers, size_t count)
{
	struct pmux_hashmap rows;
	bool adds_up;
	json_t *json;

	pmux_hashmap_init(&rows, ROW_WORDS, nr_measures_of(tally));
	add_rows(&rows, is_exact(tally) ? &tally->rows : &tally->thinned, numbers);
	sort_into_steps(&rows);
	adds_up = is_exact(tally) && rows.count;
	json = json_pack("{so,so,so,so,so*}", "count", pmux_json_count(count),
			 "cells", pmux_tally_column(rows.entries + ROW_CELL, rows.count,
						    rows.entry_words),
			 "items", pmux_tally_column(rows.entries + ROW_ITEM, rows.count,
						    rows.entry_words),
			 "rows", measures_json(tally, measures, rows.entries + ROW_WORDS,
					       rows.count, rows.entry_words),
			 "whole", adds_up ? NULL : whole_json(tally, measures, numbers, count));
	pmux_hashmap_free(&rows);
	return json;
}
