// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "hist/insn_hist.h"
#include "profile/for_each.h"
#include "util/alloc.h"
#include "util/compare.h"
#include "util/sum_queue.h"

enum { KEY_EVENT, KEY_MAP, KEY_PC, KEY_WORDS };

struct counter {
	struct pmux_hashmap stats;
	struct pmux_sum_queue queue;
};

static void *start_thread(void *context)
{
	struct counter *counter = pmux_calloc(1, sizeof(*counter));

	pmux_hashmap_init(&counter->stats, KEY_WORDS, PMUX_INSN_PARTS);
	counter->queue.map = &counter->stats;
	return counter;
}

void pmux_insn_count(u64 stat[PMUX_INSN_PARTS], const struct pmux_sample *sample)
{
	const struct pmux_spe_record *hw = &sample->hw;

	stat[PMUX_INSN_SAMPLES]++;
	stat[PMUX_INSN_PERIOD] += pmux_sample_period(sample);
	stat[PMUX_INSN_TIMED] += !!(hw->has & PMUX_HAS_LAT_TOTAL);
	stat[PMUX_INSN_LATENCY] += hw->lat_total;
	if (!(hw->has & PMUX_HAS_EVENTS))
		return;
	if (hw->op == PMUX_OP_LOAD || hw->op == PMUX_OP_STORE) {
		stat[PMUX_INSN_ACCESSES]++;
		stat[PMUX_INSN_L1_MISSES] += !!(hw->events & PMUX_SPE_EV_L1D_REFILL);
		stat[PMUX_INSN_LLC_MISSES] += !!(hw->events & PMUX_SPE_EV_LLC_MISS);
		stat[PMUX_INSN_TLB_MISSES] += !!(hw->events & PMUX_SPE_EV_TLB_WALK);
	} else if (hw->op == PMUX_OP_BRANCH) {
		stat[PMUX_INSN_BRANCHES]++;
		stat[PMUX_INSN_MISPREDICTED] += !!(hw->events & PMUX_SPE_EV_MISPREDICT);
	}
}

static void take_sample(void *state, struct pmux_resolver *resolver,
			const struct pmux_sample *sample)
{
	u64 key[] = { pmux_word_of(sample->event), pmux_word_of(sample->map), sample->hw.pc };
	struct counter *counter = state;

	pmux_insn_count(pmux_sum_queue_at(&counter->queue, key), sample);
}

static void finish_thread(void *context, void *state)
{
	struct counter *counter = state;

	pmux_sum_queue_end(&counter->queue);
	pmux_hashmap_absorb(context, &counter->stats);
	free(counter);
}

void pmux_insn_stat_add(struct pmux_insn_stat *sum, const struct pmux_insn_stat *stat)
{
	for (size_t i = 0; i < PMUX_INSN_PARTS; i++)
		sum->of[i] += stat->of[i];
}

void pmux_insn_stat_add_to_line(struct pmux_insn_stat *line, const struct pmux_insn_stat *stat)
{
	int order = pmux_compare(!!stat->of[PMUX_INSN_L1_MISSES], !!line->of[PMUX_INSN_L1_MISSES]) ?:
		    pmux_compare(stat->of[PMUX_INSN_LATENCY], line->of[PMUX_INSN_LATENCY]);
	struct pmux_insn_stat slowest = order > 0 ? *stat : *line;

	pmux_insn_stat_add(line, stat);
	line->of[PMUX_INSN_TIMED] = slowest.of[PMUX_INSN_TIMED];
	line->of[PMUX_INSN_LATENCY] = slowest.of[PMUX_INSN_LATENCY];
}

static int compare_entries(const void *left, const void *right)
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
	       pmux_compare(b->stat.of[PMUX_INSN_PERIOD], a->stat.of[PMUX_INSN_PERIOD]) ?:
	       strcmp(a->function->name, b->function->name) ?:
	       pmux_compare(a->entries->offset, b->entries->offset);
}

/* Maps of one dso at different addresses share their entries. Returns how many there are. */
static size_t resolve_entries(struct pmux_recording *recording, const struct pmux_hashmap *stats,
			      struct pmux_insn_entry *entries)
{
	struct pmux_resolver *resolver = pmux_resolver_new(recording);
	size_t kept = 0;

	for (size_t i = 0; i < stats->count; i++) {
		const u64 *key = pmux_hashmap_key(stats, i);
		const struct pmux_map *map = pmux_pointer_of(key[KEY_MAP]);

		entries[i].event = pmux_pointer_of(key[KEY_EVENT]);
		entries[i].function = pmux_resolve_function(resolver, map, key[KEY_PC]);
		entries[i].offset = key[KEY_PC] - (map ? map->bias : 0);
		memcpy(&entries[i].stat, pmux_hashmap_values(stats, i), sizeof(entries[i].stat));
	}
	pmux_resolver_free(resolver);

	qsort(entries, stats->count, sizeof(*entries), compare_entries);
	for (size_t i = 0; i < stats->count; i++) {
		if (kept && !compare_entries(&entries[kept - 1], &entries[i]))
			pmux_insn_stat_add(&entries[kept - 1].stat, &entries[i].stat);
		else
			entries[kept++] = entries[i];
	}
	return kept;
}

static void gather_functions(struct pmux_insn_hists *insn_hists, size_t nr_entries)
{
	struct pmux_insn_stat *events = pmux_calloc(PMUX_MAX_FILE_EVENTS, sizeof(*events));
	struct pmux_insn_hist *hist = NULL;

	for (size_t i = 0; i < nr_entries; i++) {
		const struct pmux_insn_entry *entry = &insn_hists->entries[i];

		if (!hist || hist->event != entry->event || hist->function != entry->function) {
			hist = pmux_array_push(insn_hists->functions, insn_hists->count);
			hist->event = entry->event;
			hist->function = entry->function;
			hist->entries = entry;
		}
		hist->nr_entries++;
		pmux_insn_stat_add(&hist->stat, &entry->stat);
		pmux_insn_stat_add(&events[entry->event->index], &entry->stat);
	}
	pmux_array_for_each(each, insn_hists->functions, insn_hists->count) {
		each->event_samples = events[each->event->index].of[PMUX_INSN_SAMPLES];
		each->event_period = events[each->event->index].of[PMUX_INSN_PERIOD];
	}
	free(events);
	if (insn_hists->count)
		qsort(insn_hists->functions, insn_hists->count, sizeof(*hist), compare_functions);
}

struct pmux_insn_hists pmux_insn_hists_build(struct pmux_recording *recording)
{
	static const struct pmux_sample_ops ops = {
		.start = start_thread,
		.sample = take_sample,
		.finish = finish_thread,
	};
	struct pmux_insn_hists insn_hists = {};
	struct pmux_hashmap stats;

	pmux_hashmap_init(&stats, KEY_WORDS, PMUX_INSN_PARTS);
	pmux_for_each_sample(recording, &ops, &stats);
	insn_hists.entries = pmux_calloc(stats.count, sizeof(*insn_hists.entries));
	gather_functions(&insn_hists, resolve_entries(recording, &stats, insn_hists.entries));
	pmux_hashmap_free(&stats);
	return insn_hists;
}

void pmux_insn_hists_free(struct pmux_insn_hists *insn_hists)
{
	free(insn_hists->functions);
	free(insn_hists->entries);
}
