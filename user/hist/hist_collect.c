// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "hist/hist_collect.h"
#include "hist/spe_cache.h"
#include "profile/for_each.h"
#include "util/alloc.h"

/* One for each thread, and one for the sum of them. */
struct counter {
	struct pmux_hist_collect tally;
	struct pmux_hist_options options;
	const struct pmux_recording *recording;
	struct pmux_spe_cache *memo;		/* or NULL */
	size_t event_count;
	unsigned int counted;
	bool by_place;			/* --symbol or --dso is given */
	u64 serial;			/* of the present sample */
};

static void init_tally(struct counter *counter)
{
	pmux_hashmap_init(&counter->tally.sums, 1 + counter->options.sort.count,
			  sizeof(struct pmux_hist_stat) / sizeof(u64) + counter->counted);
	pmux_hashmap_init(&counter->tally.calls, 2, PMUX_CALL_WORDS);
	counter->tally.seen = pmux_calloc(counter->event_count, sizeof(*counter->tally.seen));
}

void pmux_hist_collect_free(struct pmux_hist_collect *tally)
{
	pmux_hashmap_free(&tally->sums);
	pmux_hashmap_free(&tally->calls);
	free(tally->seen);
}

static void *start_thread(void *context)
{
	struct counter *counter = pmux_calloc(1, sizeof(*counter));

	*counter = *(struct counter *)context;
	init_tally(counter);
	counter->memo = pmux_spe_cache_new(counter->recording, &counter->options, &counter->tally.sums);
	return counter;
}

static __inlined size_t entry_with(struct counter *counter, struct pmux_resolver *resolver,
				   const struct pmux_sample *sample, u64 head, unsigned int keys)
{
	u64 key[1 + PMUX_MAX_KEYS];

	key[0] = head | sample->event->index;
	for (unsigned int i = 0; i < keys; i++)
		key[1 + i] = counter->options.sort.keys[i]->word(resolver, sample);
	return pmux_hashmap_number(&counter->tally.sums, key, 1 + keys);
}

/* The usual numbers of keys get code of their own, with its loops unrolled. */
static size_t entry_of(struct counter *counter, struct pmux_resolver *resolver,
		       const struct pmux_sample *sample, u64 head)
{
	switch (counter->options.sort.count) {
	case 1:
		return entry_with(counter, resolver, sample, head, 1);
	case 2:
		return entry_with(counter, resolver, sample, head, 2);
	case 3:
		return entry_with(counter, resolver, sample, head, 3);
	default:
		return entry_with(counter, resolver, sample, head, counter->options.sort.count);
	}
}

static inline struct pmux_hist_stat *credit(struct counter *counter, size_t entry,
					    const struct pmux_sample *sample)
{
	struct pmux_hist_stat *sums = pmux_hist_stat_at(&counter->tally.sums, entry);

	sums->samples++;
	sums->weight += sample->weight;
	sums->period += pmux_sample_period(sample);
	for (u32 i = 0; i < sample->count_count; i++)
		if (sample->counts[i].event->index < counter->counted)
			sums->counts[sample->counts[i].event->index] += sample->counts[i].value;
	return sums;
}

static void skim(void *state, struct pmux_cursor *cursor)
{
	struct counter *counter = state;

	if (counter->memo)
		pmux_spe_cache_fast_path(counter->memo, cursor);
}

static void take_sample(void *state, struct pmux_resolver *resolver,
			const struct pmux_sample *sample)
{
	struct counter *counter = state;
	size_t entry = entry_of(counter, resolver, sample, 0);

	credit(counter, entry, sample);
	if (counter->memo)
		pmux_spe_cache_learn(counter->memo, resolver, sample, entry);
}

/* Each latency gets an entry of its own, from which the percentiles come. */
static void take_access(void *state, struct pmux_resolver *resolver,
			const struct pmux_sample *sample)
{
	/* The memo needs an entry for the other operations too. */
	static const u64 unwanted[1 + PMUX_MAX_KEYS] = { PMUX_HEAD_HIDDEN };
	const struct pmux_spe_record *hw = &sample->hw;
	u64 head = pmux_field_prep(PMUX_HEAD_LATENCY, hw->lat_total) |
		   (hw->has & PMUX_HAS_LAT_TOTAL ? PMUX_HEAD_TIMED : 0);
	struct counter *counter = state;
	struct pmux_hashmap *tally = &counter->tally.sums;
	struct pmux_hist_stat *sums;
	size_t entry;

	if (counter->options.ops & 1U << hw->op)
		entry = entry_of(counter, resolver, sample, head);
	else if (counter->memo)
		entry = pmux_hashmap_number(tally, unwanted, tally->key_words);
	else
		return;
	sums = credit(counter, entry, sample);
	sums->issue += hw->lat_issue;
	sums->translation += hw->lat_xlat;
	if (counter->memo)
		pmux_spe_cache_learn(counter->memo, resolver, sample, entry);
}

static void credit_call(struct counter *counter, u64 caller, u64 callee, u64 period)
{
	struct pmux_hashmap *calls = &counter->tally.calls;
	u64 *call = pmux_hashmap_values(calls, pmux_hashmap_number(calls, (u64[]){ caller, callee }, 2));

	if (call[PMUX_CALL_LAST] == counter->serial)
		return;
	call[PMUX_CALL_LAST] = counter->serial;
	call[PMUX_CALL_SAMPLES]++;
	call[PMUX_CALL_PERIOD] += period;
}

static void take_chain(void *state, struct pmux_resolver *resolver,
		       const struct pmux_sample *sample)
{
	struct counter *counter = state;
	u64 *seen = counter->tally.seen[sample->event->index];
	u64 period = pmux_sample_period(sample);
	struct pmux_sample place = *sample;
	size_t count, callee = 0;
	const struct pmux_frame *frames = pmux_resolve_callchain(resolver, sample, &count);

	if (counter->by_place && !pmux_resolve_selects_callchain(resolver, frames, count))
		return;
	counter->serial++;
	seen[PMUX_SEEN_REACHED]++;
	seen[PMUX_SEEN_PERIOD] += period;
	for (size_t i = 0; i < count; i++) {
		struct pmux_hist_stat *sums;
		size_t entry;
		bool hidden;

		place.image = frames[i].image;
		place.hw.pc = pmux_frame_code(&frames[i]);
		hidden = counter->by_place && !pmux_resolve_selects(resolver, place.image, place.hw.pc);
		entry = entry_of(counter, resolver, &place, hidden ? PMUX_HEAD_HIDDEN : 0);
		if (!i) {
			credit(counter, entry, sample);
			seen[PMUX_SEEN_SAMPLES] += !hidden;
		} else if (counter->options.calls) {
			credit_call(counter, entry, callee, period);
		}
		sums = pmux_hist_stat_at(&counter->tally.sums, entry);
		if (sums->last_sample != counter->serial) {
			sums->last_sample = counter->serial;
			sums->total++;
			sums->total_period += period;
		}
		callee = entry;
	}
}

/* Make @branch, a copy of its sample, stand for one entry. False if the filters reject it. */
static bool select_branch(struct pmux_resolver *resolver, struct pmux_sample *branch,
			  struct pmux_perf_branch entry)
{
	branch->hw.pc = entry.from;
	branch->hw.target = entry.to;
	branch->hw.has |= PMUX_HAS_PC;
	branch->image = pmux_resolve_map(resolver, branch, entry.from);
	branch->target_image = pmux_resolve_map(resolver, branch, entry.to);
	branch->branch_flags = entry.flags;
	branch->count_count = 0;
	/* The period counts the sampled event, and not branches. Each counts once, as in perf. */
	branch->period = 1;
	if (!branch->event->spe)
		branch->weight = pmux_field_get(PMUX_BRANCH_CYCLES, entry.flags);
	/* Some hardware fills a short stack up with empty entries. */
	return (entry.from || entry.to) &&
	       (pmux_resolve_selects(resolver, branch->image, entry.from) ||
		pmux_resolve_selects(resolver, branch->target_image, entry.to));
}

static void take_branches(void *state, struct pmux_resolver *resolver,
			  const struct pmux_sample *sample)
{
	struct counter *counter = state;
	size_t count = pmux_sample_branch_count(sample);
	bool taken = !sample->event->spe && !counter->by_place;
	struct pmux_sample branch = *sample;

	for (size_t i = 0; i < count; i++) {
		struct pmux_hist_stat *sums;

		if (!select_branch(resolver, &branch, pmux_sample_branch(sample, i)))
			continue;
		sums = credit(counter, entry_of(counter, resolver, &branch, 0), &branch);
		sums->predictions += !!(branch.branch_flags &
					(PMUX_BRANCH_MISPREDICTED | PMUX_BRANCH_PREDICTED));
		sums->mispredicted += !!(branch.branch_flags & PMUX_BRANCH_MISPREDICTED);
		taken = true;
	}
	counter->tally.seen[sample->event->index][PMUX_SEEN_SAMPLES] += taken;
}

static void merge_calls(struct pmux_hist_collect *into, const struct pmux_hist_collect *from)
{
	for (size_t i = 0; i < from->calls.count; i++) {
		const u64 *ends = pmux_hashmap_key(&from->calls, i);
		const u64 *part = pmux_hashmap_values(&from->calls, i);
		u64 key[2], *whole;

		for (int end = 0; end < 2; end++)
			key[end] = pmux_hashmap_number(&into->sums, pmux_hashmap_key(&from->sums, ends[end]),
						       into->sums.key_words);
		whole = pmux_hashmap_at(&into->calls, key);
		whole[PMUX_CALL_SAMPLES] += part[PMUX_CALL_SAMPLES];
		whole[PMUX_CALL_PERIOD] += part[PMUX_CALL_PERIOD];
	}
}

static void finish_thread(void *context, void *state)
{
	struct counter *whole = context, *part = state;

	pmux_spe_cache_finish(part->memo);
	if (!whole->tally.seen) {
		whole->tally = part->tally;
		free(part);
		return;
	}
	pmux_hashmap_merge(&whole->tally.sums, &part->tally.sums);
	merge_calls(&whole->tally, &part->tally);
	for (size_t event = 0; event < whole->event_count; event++)
		for (int kind = 0; kind < PMUX_SEEN_KINDS; kind++)
			whole->tally.seen[event][kind] += part->tally.seen[event][kind];
	pmux_hist_collect_free(&part->tally);
	free(part);
}

struct pmux_hist_collect pmux_hist_collect(struct pmux_recording *recording,
					   const struct pmux_hist_options *options,
					   unsigned int counted)
{
	struct counter whole = {
		.options = *options,
		.recording = recording,
		.event_count = recording->file.events.count,
		.counted = counted,
		.by_place = recording->filter.symbols.count || recording->filter.dsos.count,
	};
	struct pmux_sample_ops walker = { .start = start_thread, .finish = finish_thread };

	if (options->mode == PMUX_HIST_CHAINS || options->mode == PMUX_HIST_BRANCHES) {
		walker.sample = options->mode == PMUX_HIST_CHAINS ? take_chain : take_branches;
		walker.filters_places = true;
	} else {
		walker.sample = options->mode == PMUX_HIST_MEMORY ? take_access : take_sample;
		walker.skim = skim;
		walker.anonymous = !(options->sort.flags & PMUX_KEY_OF_TASK);
	}
	pmux_for_each_sample(recording, &walker, &whole);
	return whole.tally;
}
