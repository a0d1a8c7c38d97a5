// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "hist/hist_collect.h"
#include "hist/spe_cache.h"
#include "profile/callchain.h"
#include "profile/for_each.h"
#include "util/alloc.h"
#include "util/sum_queue.h"

/* The state of a pass. Each thread has one, and one more holds their sum. */
struct collector {
	struct pmux_hist_collect collected;
	struct pmux_hist_options options;
	const struct pmux_recording *recording;
	struct pmux_spe_cache *cache;		/* or NULL */
	struct pmux_sum_queue queue;		/* to the stats, except those of chains */
	size_t nr_events;
	unsigned int counted;
	bool by_code;			/* --symbol or --dso is given */
	u64 serial;			/* of the present sample */
	u64 *frame_keys;		/* of its chain, one after another */
};

static void init_collected(struct collector *collector)
{
	pmux_hashmap_init(&collector->collected.stats, 1 + collector->options.sort.count,
			  sizeof(struct pmux_hist_stat) / sizeof(u64) + collector->counted);
	pmux_hashmap_init(&collector->collected.calls, 2, PMUX_CALL_WORDS);
	collector->collected.seen =
		pmux_calloc(collector->nr_events, sizeof(*collector->collected.seen));
	if (collector->options.tree && collector->options.mode == PMUX_HIST_CHAINS)
		collector->collected.tree = pmux_calltree_builder_new(collector->options.tree_order);
}

void pmux_hist_collect_free(struct pmux_hist_collect *collected)
{
	pmux_hashmap_free(&collected->stats);
	pmux_hashmap_free(&collected->calls);
	free(collected->seen);
}

static __inlined void make_key(const struct collector *collector, struct pmux_resolver *resolver,
			       const struct pmux_sample *sample, u64 head, u64 *key)
{
	key[0] = head | sample->event->index;
	for (unsigned int i = 0; i < collector->options.sort.count; i++)
		key[1 + i] = collector->options.sort.keys[i]->word(resolver, sample);
}

/* Only to add to, and only until the next call. */
static struct pmux_hist_stat *stat_of(struct collector *collector, struct pmux_resolver *resolver,
				      const struct pmux_sample *sample, u64 head)
{
	u64 key[1 + PMUX_MAX_KEYS];

	make_key(collector, resolver, sample, head, key);
	return (struct pmux_hist_stat *)pmux_sum_queue_at(&collector->queue, key);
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
	struct pmux_spe_rows rows = { row_of_sample, collector };

	*collector = *(struct collector *)context;
	init_collected(collector);
	collector->queue.map = &collector->collected.stats;
	collector->frame_keys = pmux_calloc(PMUX_MAX_FRAMES, (1 + PMUX_MAX_KEYS) * sizeof(u64));
	if (collector->options.mode == PMUX_HIST_MEMORY)
		rows.find = row_of_access;
	collector->cache = pmux_spe_cache_new(collector->recording, &collector->options, rows);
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

static void flush(void *state)
{
	struct collector *collector = state;

	pmux_spe_cache_finish(collector->cache);
	pmux_sum_queue_end(&collector->queue);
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

/* Make @copy, of a sample, stand for @frame. */
static void make_frame_key(const struct collector *collector, struct pmux_resolver *resolver,
			   struct pmux_sample *copy, const struct pmux_frame *frame, u64 *key)
{
	bool hidden = collector->by_code && !pmux_resolve_selects_frame(resolver, frame);

	copy->frame = frame;
	copy->map = frame->map;
	copy->hw.pc = pmux_frame_code(frame);
	make_key(collector, resolver, copy, hidden ? PMUX_HEAD_HIDDEN : 0, key);
}

/* Add the present sample to the total of a frame's entry. */
static size_t account_frame(struct collector *collector, const u64 *key, u64 period)
{
	struct pmux_hashmap *stats = &collector->collected.stats;
	size_t entry = pmux_hashmap_index(stats, key);
	struct pmux_hist_stat *stat = pmux_hist_stat_at(stats, entry);

	if (stat->last_sample != collector->serial) {
		stat->last_sample = collector->serial;
		stat->total++;
		stat->total_period += period;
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
	struct pmux_hashmap *stats = &collector->collected.stats;
	u64 period = pmux_sample_period(sample), *keys = collector->frame_keys;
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
	make_frame_key(collector, resolver, &copy, &own, keys);
	account(collector, pmux_hist_stat_at(stats, account_frame(collector, keys, period)), sample);
	for (size_t i = 0; i < count; i++)
		make_frame_key(collector, resolver, &copy, &frames[i], keys + i * stats->key_words);
	pmux_hashmap_prefetch(stats, keys, count);
	for (size_t i = 0; i < count; i++) {
		size_t entry = account_frame(collector, keys + i * stats->key_words, period);

		if (i && collector->options.calls)
			account_call(collector, entry, callee, period);
		callee = entry;
	}
	if (collector->collected.tree)
		pmux_calltree_add(collector->collected.tree, resolver, sample, frames, count);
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

	free(part->frame_keys);
	if (!whole->collected.seen) {
		whole->collected = part->collected;
		free(part);
		return;
	}
	pmux_hashmap_merge(&whole->collected.stats, &part->collected.stats);
	merge_calls(&whole->collected, &part->collected);
	if (part->collected.tree)
		pmux_calltree_merge(whole->collected.tree, part->collected.tree);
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
	struct pmux_sample_ops ops = { .start = start_thread, .flush = flush, .finish = finish_thread };

	if (options->mode == PMUX_HIST_CHAINS || options->mode == PMUX_HIST_BRANCHES) {
		ops.sample = options->mode == PMUX_HIST_CHAINS ? take_chain : take_branches;
		ops.filters_code = true;
	} else {
		ops.sample = options->mode == PMUX_HIST_MEMORY ? take_access : take_sample;
		ops.fast_path = fast_path;
		ops.anonymous = !(options->sort.flags & PMUX_KEY_OF_TASK);
	}
	pmux_for_each_sample(recording, &ops, &whole);
	return whole.collected;
}
