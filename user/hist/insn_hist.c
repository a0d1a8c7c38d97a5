// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "hist/insn_hist.h"
#include "profile/for_each.h"
#include "util/alloc.h"
#include "util/compare.h"

enum { KEY_EVENT, KEY_IMAGE, KEY_PC, KEY_WORDS };

static void *start_thread(void *context)
{
	struct pmux_hashmap *tally = pmux_calloc(1, sizeof(*tally));

	pmux_hashmap_init(tally, KEY_WORDS, PMUX_INSN_PARTS);
	return tally;
}

static void take_sample(void *state, struct pmux_resolver *resolver,
			const struct pmux_sample *sample)
{
	const struct pmux_spe_record *hw = &sample->hw;
	u64 key[] = { pmux_word_of(sample->event), pmux_word_of(sample->image), hw->pc };
	u64 *cost = pmux_hashmap_values(state, pmux_hashmap_number(state, key, KEY_WORDS));

	cost[PMUX_INSN_SAMPLES]++;
	cost[PMUX_INSN_PERIOD] += pmux_sample_period(sample);
	cost[PMUX_INSN_TIMED] += !!(hw->has & PMUX_HAS_LAT_TOTAL);
	cost[PMUX_INSN_LATENCY] += hw->lat_total;
	if (!(hw->has & PMUX_HAS_EVENTS))
		return;
	if (hw->op == PMUX_OP_LOAD || hw->op == PMUX_OP_STORE) {
		cost[PMUX_INSN_ACCESSES]++;
		cost[PMUX_INSN_L1_MISSES] += !!(hw->events & PMUX_SPE_EV_L1D_REFILL);
		cost[PMUX_INSN_LLC_MISSES] += !!(hw->events & PMUX_SPE_EV_LLC_MISS);
		cost[PMUX_INSN_TLB_MISSES] += !!(hw->events & PMUX_SPE_EV_TLB_WALK);
	} else if (hw->op == PMUX_OP_BRANCH) {
		cost[PMUX_INSN_BRANCHES]++;
		cost[PMUX_INSN_MISPREDICTED] += !!(hw->events & PMUX_SPE_EV_MISPREDICT);
	}
}

static void finish_thread(void *context, void *state)
{
	pmux_hashmap_merge(context, state);
	pmux_hashmap_free(state);
	free(state);
}

void pmux_insn_stat_add(struct pmux_insn_stat *sum, const struct pmux_insn_stat *cost)
{
	for (size_t i = 0; i < PMUX_INSN_PARTS; i++)
		sum->of[i] += cost->of[i];
}

static int compare_places(const void *left, const void *right)
{
	const struct pmux_insn_entry *a = left, *b = right;

	return pmux_compare(a->event->index, b->event->index) ?:
	       pmux_compare(pmux_word_of(a->function), pmux_word_of(b->function)) ?:
	       pmux_compare(a->offset, b->offset);
}

static int compare_functions(const void *left, const void *right)
{
	const struct pmux_insn_hist *a = left, *b = right;

	return pmux_compare(a->event->index, b->event->index) ?:
	       pmux_compare(b->cost.of[PMUX_INSN_PERIOD], a->cost.of[PMUX_INSN_PERIOD]) ?:
	       strcmp(a->function->name, b->function->name) ?:
	       pmux_compare(a->places->offset, b->places->offset);
}

/* Processes that load an object at different addresses share its places. Returns how many. */
static size_t name_places(struct pmux_recording *recording, const struct pmux_hashmap *tally,
			  struct pmux_insn_entry *places)
{
	struct pmux_resolver *resolver = pmux_resolver_new(recording);
	size_t kept = 0;

	for (size_t i = 0; i < tally->count; i++) {
		const u64 *key = pmux_hashmap_key(tally, i);
		const struct pmux_map *image = pmux_pointer_of(key[KEY_IMAGE]);

		places[i].event = pmux_pointer_of(key[KEY_EVENT]);
		places[i].function = pmux_resolve_function(resolver, image, key[KEY_PC]);
		places[i].offset = key[KEY_PC] - (image ? image->bias : 0);
		memcpy(&places[i].cost, pmux_hashmap_values(tally, i), sizeof(places[i].cost));
	}
	pmux_resolver_free(resolver);

	qsort(places, tally->count, sizeof(*places), compare_places);
	for (size_t i = 0; i < tally->count; i++) {
		if (kept && !compare_places(&places[kept - 1], &places[i]))
			pmux_insn_stat_add(&places[kept - 1].cost, &places[i].cost);
		else
			places[kept++] = places[i];
	}
	return kept;
}

static void gather_functions(struct pmux_insn_hists *spots, size_t place_count)
{
	struct pmux_insn_stat *events = pmux_calloc(PMUX_MAX_FILE_EVENTS, sizeof(*events));
	struct pmux_insn_hist *hot = NULL;

	for (size_t i = 0; i < place_count; i++) {
		const struct pmux_insn_entry *place = &spots->places[i];

		if (!hot || hot->event != place->event || hot->function != place->function) {
			hot = pmux_array_push(spots->functions, spots->count);
			hot->event = place->event;
			hot->function = place->function;
			hot->places = place;
		}
		hot->place_count++;
		pmux_insn_stat_add(&hot->cost, &place->cost);
		pmux_insn_stat_add(&events[place->event->index], &place->cost);
	}
	pmux_array_for_each(each, spots->functions, spots->count) {
		each->event_samples = events[each->event->index].of[PMUX_INSN_SAMPLES];
		each->event_period = events[each->event->index].of[PMUX_INSN_PERIOD];
	}
	free(events);
	if (spots->count)
		qsort(spots->functions, spots->count, sizeof(*hot), compare_functions);
}

struct pmux_insn_hists pmux_insn_hists_build(struct pmux_recording *recording)
{
	static const struct pmux_sample_ops walker = {
		.start = start_thread,
		.sample = take_sample,
		.finish = finish_thread,
	};
	struct pmux_insn_hists spots = {};
	struct pmux_hashmap tally;

	pmux_hashmap_init(&tally, KEY_WORDS, PMUX_INSN_PARTS);
	pmux_for_each_sample(recording, &walker, &tally);
	spots.places = pmux_calloc(tally.count, sizeof(*spots.places));
	gather_functions(&spots, name_places(recording, &tally, spots.places));
	pmux_hashmap_free(&tally);
	return spots;
}

void pmux_insn_hists_free(struct pmux_insn_hists *spots)
{
	free(spots->functions);
	free(spots->places);
}

static const struct rate {
	const char *key, *title;
	enum pmux_insn_stat_part part, whole;
} rates[] = {
	{ "l1_miss_percent", "L1 miss", PMUX_INSN_L1_MISSES, PMUX_INSN_ACCESSES },
	{ "llc_miss_percent", "LLC miss", PMUX_INSN_LLC_MISSES, PMUX_INSN_ACCESSES },
	{ "tlb_miss_percent", "TLB miss", PMUX_INSN_TLB_MISSES, PMUX_INSN_ACCESSES },
	{ "mispredict_percent", "Mispredict", PMUX_INSN_MISPREDICTED, PMUX_INSN_BRANCHES },
};

void pmux_insn_stat_columns(struct pmux_table *table)
{
	pmux_table_column(table, "percent", "Share");
	pmux_table_column(table, "samples", "Samples");
	pmux_table_column(table, "lat_mean", "Latency");
	for (size_t i = 0; i < ARRAY_SIZE(rates); i++)
		pmux_table_column(table, rates[i].key, rates[i].title);
}

void pmux_insn_stat_cells(struct pmux_table *table, const struct pmux_insn_stat *cost, u64 all_period)
{
	static const struct pmux_insn_stat nothing;
	const u64 *of = (cost ?: &nothing)->of;
	u64 timed = of[PMUX_INSN_TIMED];

	pmux_table_percent(table, of[PMUX_INSN_PERIOD], cost ? all_period : 0);
	if (cost)
		pmux_table_count(table, of[PMUX_INSN_SAMPLES]);
	else
		pmux_table_absent(table);
	pmux_table_real(table, timed ? (double)of[PMUX_INSN_LATENCY] / (double)timed : NAN, 1);
	for (size_t i = 0; i < ARRAY_SIZE(rates); i++) {
		pmux_table_percent(table, of[rates[i].part], of[rates[i].whole]);
		if (!of[rates[i].part])
			pmux_table_colour(table, PMUX_DIM);
	}
}
