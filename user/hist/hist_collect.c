// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "hist/hist_collect.h"
#include "hist/spe_cache.h"
#include "profile/callchain.h"
#include "profile/for_each.h"
#include "util/alloc.h"

/* The state of a pass. Each thread has one, and one more holds their sum. */
struct collector {
	struct pmux_hist_collect collected;
	struct pmux_hist_options options;
	const struct pmux_recording *recording;
	struct pmux_spe_cache *cache;		/* or NULL */
	size_t nr_events;
	unsigned int counted;
	bool by_code;			/* --symbol or --dso is given */
	u64 serial;			/* of the present sample */
};

static void init_collected(struct collector *collector)
{
	pmux_hashmap_init(&collector->collected.stats, 1 + collector->options.sort.count,
			  sizeof(struct pmux_hist_stat) / sizeof(u64) + collector->counted);
	pmux_hashmap_init(&collector->collected.calls, 2, PMUX_CALL_WORDS);
	collector->collected.seen =
		pmux_calloc(collector->nr_events, sizeof(*collector->collected.seen));
}

void pmux_hist_collect_free(struct pmux_hist_collect *collected)
{
	pmux_hashmap_free(&collected->stats);
	pmux_hashmap_free(&collected->calls);
	free(collected->seen);
}

static __inlined size_t entry_with(struct collector *collector, struct pmux_resolver *resolver,
				   const struct pmux_sample *sample, u64 head, unsigned int keys)
{
	u64 key[1 + PMUX_MAX_KEYS];

	key[0] = head | sample->event->index;
	for (unsigned int i = 0; i < keys; i++)
		key[1 + i] = collector->options.sort.keys[i]->word(resolver, sample);
	return pmux_hashmap_number(&collector->collected.stats, key, 1 + keys);
}

/* The usual numbers of keys get code of their own, with its loops unrolled. */
static size_t entry_of(struct collector *collector, struct pmux_resolver *resolver,
		       const struct pmux_sample *sample, u64 head)
{
	switch (collector->options.sort.count) {
	case 1:
		return entry_with(collector, resolver, sample, head, 1);
	case 2:
		return entry_with(collector, resolver, sample, head, 2);
	case 3:
		return entry_with(collector, resolver, sample, head, 3);
	default:
		return entry_with(collector, resolver, sample, head, collector->options.sort.count);
	}
}

static struct pmux_hist_stat *stat_of(struct collector *collector, struct pmux_resolver *resolver,
				      const struct pmux_sample *sample, u64 head)
{
	return pmux_hist_stat_at(&collector->collected.stats,
				 entry_of(collector, resolver, sample, head));
}

static struct pmux_hist_stat *row_of_sample(void *state, struct pmux_resolver *resolver,
					    const struct pmux_sample *sample)
{
	struct collector *collector = state;
	u64 bits = unlikely(collector->options.by_period) ?
		   63 - __builtin_clzll(pmux_sample_period(sample)) : 0;

	return stat_of(collector, resolver, sample, pmux_field_prep(PMUX_HEAD_LATENCY, bits));
}

/* Each latency gets an entry of its own, from which the percentiles come. */
static struct pmux_hist_stat *row_of_access(void *state, struct pmux_resolver *resolver,
					    const struct pmux_sample *sample)
{
	const struct pmux_spe_record *hw = &sample->hw;
	u64 head = pmux_field_prep(PMUX_HEAD_LATENCY, hw->lat_total) |
		   (hw->has & PMUX_HAS_LAT_TOTAL ? PMUX_HEAD_TIMED : 0);
	struct collector *collector = state;

	return collector->options.ops & 1U << hw->op ? stat_of(collector, resolver, sample, head) :
						       NULL;
}

static void *start_thread(void *context)
{
	struct collector *collector = pmux_calloc(1, sizeof(*collector));

	*collector = *(struct collector *)context;
	init_collected(collector);
	collector->cache = pmux_spe_cache_new(collector->recording, &collector->options,
					      collector->options.mode == PMUX_HIST_MEMORY ?
					      row_of_access : row_of_sample, collector);
	return collector;
}

static inline void account(struct collector *collector, struct pmux_hist_stat *stat,
			   const struct pmux_sample *sample)
{
	stat->samples++;
	stat->weight += sample->weight;
	stat->period += pmux_sample_period(sample);
	for (u32 i = 0; i < sample->nr_counts; i++)
		if (sample->counts[i].event->index < collector->counted)
			stat->counts[sample->counts[i].event->index] += sample->counts[i].value;
}

static void fast_path(void *state, struct pmux_cursor *cursor)
{
	struct collector *collector = state;

	if (collector->cache)
		pmux_spe_cache_fast_path(collector->cache, cursor);
}

static void empty_cache(void *state)
{
	struct collector *collector = state;

	pmux_spe_cache_finish(collector->cache);
}

static void take_sample(void *state, struct pmux_resolver *resolver,
			const struct pmux_sample *sample)
{
	struct collector *collector = state;

	account(collector, row_of_sample(collector, resolver, sample), sample);
	if (collector->cache)
		pmux_spe_cache_learn(collector->cache, resolver, sample);
}

static void take_access(void *state, struct pmux_resolver *resolver,
			const struct pmux_sample *sample)
{
	struct collector *collector = state;
	struct pmux_hist_stat *stat = row_of_access(collector, resolver, sample);

	if (stat) {
		account(collector, stat, sample);
		stat->issue += sample->hw.lat_issue;
		stat->translation += sample->hw.lat_xlat;
	}
	if (collector->cache)
		pmux_spe_cache_learn(collector->cache, resolver, sample);
}

static void account_call(struct collector *collector, u64 caller, u64 callee, u64 period)
{
	struct pmux_hashmap *calls = &collector->collected.calls;
	u64 *call = pmux_hashmap_values(calls,
					pmux_hashmap_number(calls, (u64[]){ caller, callee }, 2));

	if (call[PMUX_CALL_LAST] == collector->serial)
		return;
	call[PMUX_CALL_LAST] = collector->serial;
	call[PMUX_CALL_SAMPLES]++;
	call[PMUX_CALL_PERIOD] += period;
}

/* Make @copy, of a sample, stand for @frame. Add its period to the total of that entry. */
static size_t account_frame(struct collector *collector, struct pmux_resolver *resolver,
			    struct pmux_sample *copy, const struct pmux_frame *frame)
{
	bool hidden = collector->by_code && !pmux_resolve_selects_frame(resolver, frame);
	struct pmux_hist_stat *stat;
	size_t entry;

	copy->frame = frame;
	copy->map = frame->map;
	copy->hw.pc = pmux_frame_code(frame);
	entry = entry_of(collector, resolver, copy, hidden ? PMUX_HEAD_HIDDEN : 0);
	stat = pmux_hist_stat_at(&collector->collected.stats, entry);
	if (stat->last_sample != collector->serial) {
		stat->last_sample = collector->serial;
		stat->total++;
		stat->total_period += pmux_sample_period(copy);
	}
	return entry;
}

/* As in a report without chains, a sample is its symbol's and its innermost line's. */
static struct pmux_frame own_frame(const struct pmux_frame *frames)
{
	struct pmux_frame own = *frames;

	while (own.function->inlined)
		own.function = (++frames)->function;
	return own;
}

static void take_chain(void *state, struct pmux_resolver *resolver,
		       const struct pmux_sample *sample)
{
	struct collector *collector = state;
	u64 *seen = collector->collected.seen[sample->event->index];
	u64 period = pmux_sample_period(sample);
	struct pmux_sample copy = *sample;
	size_t count, callee = 0;
	const struct pmux_frame *frames = pmux_resolve_callchain(resolver, sample, &count);
	struct pmux_frame own = own_frame(frames);

	if (collector->by_code && !pmux_resolve_selects_callchain(resolver, frames, count))
		return;
	collector->serial++;
	seen[PMUX_SEEN_REACHED]++;
	seen[PMUX_SEEN_PERIOD] += period;
	seen[PMUX_SEEN_SAMPLES] += pmux_resolve_selects_frame(resolver, &own);
	account(collector, pmux_hist_stat_at(&collector->collected.stats,
					     account_frame(collector, resolver, &copy, &own)), sample);
	for (size_t i = 0; i < count; i++) {
		size_t entry = account_frame(collector, resolver, &copy, &frames[i]);

		if (i && collector->options.calls)
			account_call(collector, entry, callee, period);
		callee = entry;
	}
}

bool pmux_hist_select_branch(struct pmux_resolver *resolver, struct pmux_sample *branch,
			     struct pmux_perf_branch entry)
{
	branch->hw.pc = entry.from;
	branch->hw.target = entry.to;
	branch->hw.has |= PMUX_HAS_PC;
	branch->map = pmux_resolve_map(resolver, branch, entry.from);
	branch->target_map = pmux_resolve_map(resolver, branch, entry.to);
	branch->branch_flags = entry.flags;
	branch->nr_counts = 0;
	/* The period counts the sampled event, and not branches. Each counts once, as in perf. */
	branch->period = 1;
	if (!branch->event->spe)
		branch->weight = pmux_field_get(PMUX_BRANCH_CYCLES, entry.flags);
	/* Some hardware fills a short stack up with empty entries. */
	return (entry.from || entry.to) &&
	       (pmux_resolve_selects(resolver, branch->map, entry.from) ||
		pmux_resolve_selects(resolver, branch->target_map, entry.to));
}

static void take_branches(void *state, struct pmux_resolver *resolver,
			  const struct pmux_sample *sample)
{
	struct collector *collector = state;
	size_t count = pmux_sample_nr_branches(sample);
	bool taken = !sample->event->spe && !collector->by_code;
	struct pmux_sample branch = *sample;

	for (size_t i = 0; i < count; i++) {
		struct pmux_hist_stat *stat;

		if (!pmux_hist_select_branch(resolver, &branch, pmux_sample_branch(sample, i)))
			continue;
		stat = stat_of(collector, resolver, &branch, 0);
		account(collector, stat, &branch);
		stat->predictions += !!(branch.branch_flags &
					(PMUX_BRANCH_MISPREDICTED | PMUX_BRANCH_PREDICTED));
		stat->mispredicted += !!(branch.branch_flags & PMUX_BRANCH_MISPREDICTED);
		taken = true;
	}
	collector->collected.seen[sample->event->index][PMUX_SEEN_SAMPLES] += taken;
}

static void merge_calls(struct pmux_hist_collect *into, const struct pmux_hist_collect *from)
{
	for (size_t i = 0; i < from->calls.count; i++) {
		const u64 *ends = pmux_hashmap_key(&from->calls, i);
		const u64 *part = pmux_hashmap_values(&from->calls, i);
		u64 key[2], *whole;

		for (int end = 0; end < 2; end++)
			key[end] = pmux_hashmap_number(&into->stats,
						       pmux_hashmap_key(&from->stats, ends[end]),
						       into->stats.key_words);
		whole = pmux_hashmap_at(&into->calls, key);
		whole[PMUX_CALL_SAMPLES] += part[PMUX_CALL_SAMPLES];
		whole[PMUX_CALL_PERIOD] += part[PMUX_CALL_PERIOD];
	}
}

static void finish_thread(void *context, void *state)
{
	struct collector *whole = context, *part = state;

	if (!whole->collected.seen) {
		whole->collected = part->collected;
		free(part);
		return;
	}
	pmux_hashmap_merge(&whole->collected.stats, &part->collected.stats);
	merge_calls(&whole->collected, &part->collected);
	for (size_t event = 0; event < whole->nr_events; event++)
		for (int kind = 0; kind < PMUX_SEEN_KINDS; kind++)
			whole->collected.seen[event][kind] += part->collected.seen[event][kind];
	pmux_hist_collect_free(&part->collected);
	free(part);
}

struct pmux_hist_collect pmux_hist_collect(struct pmux_recording *recording,
					   const struct pmux_hist_options *options,
					   unsigned int counted)
{
	struct collector whole = {
		.options = *options,
		.recording = recording,
		.nr_events = recording->file.events.count,
		.counted = counted,
		.by_code = recording->filter.symbols.count || recording->filter.dsos.count,
	};
	struct pmux_sample_ops ops = { .start = start_thread, .finish = finish_thread };

	if (options->mode == PMUX_HIST_CHAINS || options->mode == PMUX_HIST_BRANCHES) {
		ops.sample = options->mode == PMUX_HIST_CHAINS ? take_chain : take_branches;
		ops.filters_code = true;
	} else {
		ops.sample = options->mode == PMUX_HIST_MEMORY ? take_access : take_sample;
		ops.fast_path = fast_path;
		ops.flush = empty_cache;
		ops.anonymous = !(options->sort.flags & PMUX_KEY_OF_TASK);
	}
	pmux_for_each_sample(recording, &ops, &whole);
	return whole.collected;
}
