// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "armpmu_x.h"
#include "metrics/window_sums.h"
#include "profile/for_each.h"
#include "profile/recording.h"
#include "util/alloc.h"

/* A period weighs in units of 1,024 cycles, so that years of samples fit in a sum. */
#define WEIGHT_SHIFT	10

/* A row has a cell for each of these, and for each event in each batch. So has page/figures.js. */
enum { CELL_OPENED, CELL_KEPT, CELL_LEFT, CELL_RETURNED, NR_TALLIES };

static u64 cell_of(u16 event, unsigned int batch)
{
	return NR_TALLIES + (u64)event * PMUX_WINDOW_BATCHES + batch;
}

void pmux_window_sums_init(struct pmux_window_sums *sums, unsigned int key_words,
			   enum pmux_window_scope scope)
{
	*sums = (struct pmux_window_sums){ .key_words = key_words, .scope = scope };
	pmux_hashmap_init(&sums->cells, 1 + key_words, sizeof(struct pmux_window_sum) / sizeof(u64));
}

void pmux_window_sums_free(struct pmux_window_sums *sums)
{
	pmux_hashmap_free(&sums->cells);
}

static const u64 *whole_key(const struct pmux_window_sums *sums, const u64 *key, u64 cell,
			    u64 whole[1 + PMUX_MAX_KEYS])
{
	whole[0] = cell;
	memcpy(whole + 1, key, sums->key_words * sizeof(*key));
	return whole;
}

static void add_to_cell(struct pmux_window_sums *sums, const u64 *key, u64 cell, u64 count,
			u64 cycles)
{
	u64 whole[1 + PMUX_MAX_KEYS];
	struct pmux_window_sum *sum = (void *)pmux_hashmap_at(&sums->cells,
							      whole_key(sums, key, cell, whole));

	sum->windows++;
	sum->count += count;
	sum->cycles += cycles;
}

static struct pmux_window_sum cell_at(const struct pmux_window_sums *sums, const u64 *key, u64 cell)
{
	u64 whole[1 + PMUX_MAX_KEYS];
	const struct pmux_window_sum *sum = (void *)pmux_hashmap_find(&sums->cells,
								      whole_key(sums, key, cell, whole));

	return sum ? *sum : (struct pmux_window_sum){};
}

/* Whether @address is in the dso, or the function, in which @sample's window began. */
static bool is_within(enum pmux_window_scope scope, struct pmux_resolver *resolver,
		      const struct pmux_sample *sample, u64 address)
{
	const struct pmux_map *map;

	if (scope == PMUX_WITHIN_TASK)
		return true;
	map = pmux_resolve_map(resolver, sample, address);
	if (scope == PMUX_WITHIN_DSO)
		return (map ? map->dso : NULL) == (sample->map ? sample->map->dso : NULL);
	return pmux_resolve_function(resolver, map, address) ==
	       pmux_resolve_function(resolver, sample->map, sample->hw.pc);
}

/*
 * A frozen window counts no return between its end and the interrupt, so it may have ended in a
 * callee. Then the link register still points into the function, as it does after any of its
 * calls. Such a window is dropped, and the unfrozen ones of that kind weigh double instead.
 */
static u64 judge(enum pmux_window_scope scope, struct pmux_resolver *resolver,
		 const struct pmux_sample *sample, const struct armpmu_x_window *window, u64 *weight)
{
	if (!is_within(scope, resolver, sample, window->end_pc))
		return CELL_LEFT;
	if (scope != PMUX_WITHIN_FUNCTION)
		return CELL_KEPT;
	if (window->returns)
		return CELL_RETURNED;
	if (!(window->flags & (ARMPMU_X_WINDOW_FROZEN | ARMPMU_X_WINDOW_THAWED)) ||
	    !is_within(scope, resolver, sample, window->end_link - 1))
		return CELL_KEPT;
	*weight *= 2;
	return window->flags & ARMPMU_X_WINDOW_FROZEN ? CELL_RETURNED : CELL_KEPT;
}

static void add_window(struct pmux_window_sums *sums, const u64 *key,
		       struct pmux_resolver *resolver, const struct pmux_sample *sample)
{
	/* The batch does not depend on the order of the pass, so a report repeats exactly. */
	unsigned int batch = (pmux_hash_key(&sample->time, 1) >> 32) % PMUX_WINDOW_BATCHES;
	u64 weight = sample->period >> WEIGHT_SHIFT ?: 1, verdict;
	struct pmux_bytes bytes = sample->window;
	struct armpmu_x_window window;

	if (!pmux_take_copy(&bytes, &window, sizeof(window)) || !window.cycles ||
	    bytes.size < window.nr_counts * sizeof(*window.counts))
		return;
	verdict = judge(sums->scope, resolver, sample, &window, &weight);
	add_to_cell(sums, key, verdict, 0, window.cycles);
	for (unsigned int i = 0; verdict == CELL_KEPT && i < window.nr_counts; i++) {
		u16 event = pmux_take_u32(&bytes);

		add_to_cell(sums, key, cell_of(event, batch), weight * pmux_take_u32(&bytes),
			    weight * window.cycles);
	}
}

void pmux_window_sums_add(struct pmux_window_sums *sums, const u64 *key,
			  struct pmux_resolver *resolver, const struct pmux_sample *sample)
{
	if (pmux_perf_event_has_windows(sample->event))
		add_window(sums, key, resolver, sample);
	else if (!sample->event->index && !sample->kernel)
		add_to_cell(sums, key, CELL_OPENED, sample->period, 0);
}

static bool is_dso(const struct pmux_key *key)
{
	return !strcmp(key->name, "dso");
}

bool pmux_window_sums_suit(const struct pmux_sort *sort)
{
	const unsigned int of_tasks = PMUX_KEY_OF_TASK | PMUX_KEY_OF_THREAD | PMUX_KEY_OF_CPU |
				      PMUX_KEY_OF_COMM;

	for (unsigned int i = 0; i < sort->count; i++)
		if ((sort->keys[i]->flags & ~of_tasks) && !is_dso(sort->keys[i]) &&
		    strcmp(sort->keys[i]->name, "sym") != 0)
			return false;
	return true;
}

static enum pmux_window_scope scope_of(const struct pmux_recording *recording,
				       const struct pmux_sort *sort)
{
	enum pmux_window_scope scope = recording->filter.symbols.count ? PMUX_WITHIN_FUNCTION :
				       recording->filter.dsos.count ? PMUX_WITHIN_DSO :
				       PMUX_WITHIN_TASK;

	for (unsigned int i = 0; i < sort->count; i++) {
		if (sort->keys[i]->kind == PMUX_KEY_FUNCTION)
			scope = PMUX_WITHIN_FUNCTION;
		else if (is_dso(sort->keys[i]))
			scope = MAX(scope, PMUX_WITHIN_DSO);
	}
	return scope;
}

/* The state of a pass. Each thread has one, and one more holds their sum. */
struct collector {
	struct pmux_window_sums sums;
	const struct pmux_sort *sort;
};

static void *start_collector(void *context)
{
	const struct collector *whole = context;
	struct collector *part = pmux_calloc(1, sizeof(*part));

	part->sort = whole->sort;
	pmux_window_sums_init(&part->sums, whole->sums.key_words, whole->sums.scope);
	return part;
}

static void collect(void *state, struct pmux_resolver *resolver, const struct pmux_sample *sample)
{
	struct collector *part = state;
	u64 key[PMUX_MAX_KEYS];

	for (unsigned int i = 0; i < part->sort->count; i++)
		key[i] = part->sort->keys[i]->word(resolver, sample);
	pmux_window_sums_add(&part->sums, key, resolver, sample);
}

static void finish_collector(void *context, void *state)
{
	struct collector *whole = context, *part = state;

	pmux_hashmap_merge(&whole->sums.cells, &part->sums.cells);
	pmux_window_sums_free(&part->sums);
	free(part);
}

void pmux_window_sums_collect(struct pmux_window_sums *sums, struct pmux_recording *recording,
			      const struct pmux_sort *sort)
{
	static const struct pmux_sample_ops ops = {
		.start = start_collector, .sample = collect, .finish = finish_collector,
		.windows = true,
	};
	struct collector whole = { .sort = sort };

	pmux_window_sums_init(&whole.sums, sort->count, scope_of(recording, sort));
	pmux_for_each_sample(recording, &ops, &whole);
	*sums = whole.sums;
}

/* The sum over all rows of the cells from @first to just before @end. */
static struct pmux_window_sum sum_of_rows(const struct pmux_window_sums *sums, u64 first, u64 end)
{
	struct pmux_window_sum total = {};

	for (size_t i = 0; i < sums->cells.count; i++) {
		const struct pmux_window_sum *sum = (void *)pmux_hashmap_values(&sums->cells, i);
		u64 cell = *pmux_hashmap_key(&sums->cells, i);

		if (cell < first || cell >= end)
			continue;
		total.windows += sum->windows;
		total.count += sum->count;
		total.cycles += sum->cycles;
	}
	return total;
}

struct pmux_window_tally pmux_window_tally(const struct pmux_window_sums *sums, const u64 *key)
{
	struct pmux_window_sum cells[NR_TALLIES];
	struct pmux_window_tally tally;

	for (u64 cell = 0; cell < NR_TALLIES; cell++)
		cells[cell] = key ? cell_at(sums, key, cell) : sum_of_rows(sums, cell, cell + 1);
	tally = (struct pmux_window_tally){
		.kept = cells[CELL_KEPT].windows,
		.left = cells[CELL_LEFT].windows,
		.returned = cells[CELL_RETURNED].windows,
		.cycles = cells[CELL_KEPT].cycles,
		.period = cells[CELL_OPENED].count,
	};
	/* A window's sample may have been lost, or be just before a file or a range of time. */
	tally.opened = MAX(cells[CELL_OPENED].windows, tally.kept + tally.left + tally.returned);
	return tally;
}

struct pmux_window_sum pmux_window_sum(const struct pmux_window_sums *sums, const u64 *key,
				       u16 event, unsigned int batch)
{
	return cell_at(sums, key, cell_of(event, batch));
}

bool pmux_window_event_is_silent(const struct pmux_window_sums *sums, u16 event)
{
	struct pmux_window_sum total = sum_of_rows(sums, cell_of(event, 0),
						   cell_of(event, PMUX_WINDOW_BATCHES));

	return total.windows && !total.count;
}
