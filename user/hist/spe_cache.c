// SPDX-License-Identifier: GPL-2.0-only
/*
 * The cache is direct-mapped. A slot has a key, made of the fields that decide a
 * record's row, and the sums of the records that have hit it:
 *
 *	record -> key -> slot: { key, pending sums } --flush--> row
 *
 * The time goes in misses of the host's own caches, which explains two things:
 *
 *  - A hit adds to the slot's pending sums, and leaves the row alone. They are
 *    flushed when they are full, when the slot is reused, and at the end.
 *  - Records go in batches. fill_batch() decodes some and prefetches their slots,
 *    and count_batch() then finds the slots loaded.
 */
#include <stdlib.h>

#include "hist/hist_collect.h"
#include "hist/spe_cache.h"
#include "profile/resolver.h"
#include "util/alloc.h"

#define BYTES_PER_SLOT		256	/* of SPE data: a short recording gets few slots */
#define MIN_SLOTS		64
#define MAX_SLOTS		(1 << 18)
#define MAX_SLOTS_WITHOUT_PC	(1 << 13)
#define BATCH_RECORDS		64
#define MAX_BATCHES		256	/* in one call, so the caller can drop used pages */

/* Records with equal keys have the same row. A part that no sort key reads is 0. */
struct key {
	u64 pc;				/* the offset in its dso, if it has one */
	u64 operation;
	u64 origin;
};

/* The parts of key.operation. */
#define KEY_OP			GENMASK_ULL(7, 0)
#define KEY_SOURCE		GENMASK_ULL(23, 8)
#define KEY_LATENCY		GENMASK_ULL(39, 24)	/* a memory report has rows for each */
#define KEY_EVENTS		GENMASK_ULL(63, 40)	/* no sort key reads past event 23 */

/* The parts of key.origin. Below them are the record's PMUX_HAS_* bits. */
#define KEY_DSO			GENMASK_ULL(46, 15)
#define KEY_SCOPE		GENMASK_ULL(63, 47)
#define MAX_SCOPES		pmux_field_get(KEY_SCOPE, UINT64_MAX)

/* The pending sums share a word, so that one addition counts a record. 256 records fill it. */
#define PENDING_LATENCY		GENMASK_ULL(23, 0)	/* total; in a memory report, issue */
#define PENDING_TRANSLATION	GENMASK_ULL(47, 24)
#define PENDING_SAMPLES		GENMASK_ULL(56, 48)
#define PENDING_FULL		BIT_ULL(56)

/* A zeroed slot matches no record of the fast path, because scope numbers start at 1. */
struct slot {
	struct key key;
	u64 pending;
};

/* A record that is decoded but not yet counted. */
struct batched {
	struct key key;
	u64 sums;			/* as PENDING_* */
	size_t position;		/* of the record, for the cursor */
	u32 slot;
	bool untimed;
};

/*
 * A run of records from one task on one CPU. Finding a record's task is slow, so
 * the fast path only checks that the record's context and time are still the scope's.
 */
struct scope {
	u64 number;			/* stands for the task in keys; 0 while there is no scope */
	u64 context;			/* from context_of() */
	struct pmux_time_range times;
	const struct pmux_task *task;
};

/* Scopes share a number if they agree in those of these words that the sort keys read. */
enum { SCOPE_SOURCES, SCOPE_CPU, SCOPE_THREAD, SCOPE_COMM, SCOPE_WORDS };

struct pmux_spe_cache {
	unsigned int flags;		/* PMUX_KEY_OF_*: what the sort keys read */
	bool memory;			/* it is a memory report */
	struct pmux_hashmap *stats;
	struct pmux_resolver *resolver;
	const struct pmux_extent *extent;	/* that the fast path saw last */

	struct scope scope;
	struct pmux_hashmap scope_numbers;

	struct slot *slots;
	u32 *entries;			/* for each slot, its row's number in @stats */
	size_t nr_slots;

	struct batched batch[BATCH_RECORDS];
	size_t nr_batched;
	size_t next;			/* the first in @batch that is not counted */
	size_t batch_end;		/* the position after the last */
};

static size_t choose_nr_slots(const struct pmux_recording *recording, unsigned int flags)
{
	size_t limit = flags & PMUX_KEY_OF_CODE ? MAX_SLOTS : MAX_SLOTS_WITHOUT_PC;
	size_t wanted = recording->file.input.bytes.size / recording->nr_workers / BYTES_PER_SLOT;
	size_t nr_slots = MIN_SLOTS;

	while (nr_slots < MIN(wanted, limit))
		nr_slots *= 2;
	return nr_slots;
}

struct pmux_spe_cache *pmux_spe_cache_new(const struct pmux_recording *recording,
					  const struct pmux_hist_options *options,
					  struct pmux_hashmap *stats)
{
	struct pmux_spe_cache *cache;

	if (!recording->spe_event || recording->filter.active ||
	    (options->sort.flags & PMUX_KEY_OF_OTHER) ||
	    (options->mode != PMUX_HIST_SAMPLES && options->mode != PMUX_HIST_MEMORY))
		return NULL;
	cache = pmux_calloc(1, sizeof(*cache));
	cache->flags = options->sort.flags;
	cache->memory = options->mode == PMUX_HIST_MEMORY;
	cache->stats = stats;
	cache->nr_slots = choose_nr_slots(recording, cache->flags);
	cache->slots = pmux_random_access_alloc(cache->nr_slots, sizeof(*cache->slots));
	cache->entries = pmux_calloc(cache->nr_slots, sizeof(*cache->entries));
	pmux_hashmap_init(&cache->scope_numbers, SCOPE_WORDS, 0);
	return cache;
}

/* Move a slot's pending sums to its row. */
static void flush_slot(struct pmux_spe_cache *cache, size_t number)
{
	struct slot *slot = &cache->slots[number];
	u64 samples = pmux_field_get(PENDING_SAMPLES, slot->pending);
	struct pmux_hist_stat *stat;

	if (!samples)
		return;
	stat = pmux_hist_stat_at(cache->stats, cache->entries[number]);
	stat->samples += samples;
	stat->period += samples;
	if (cache->memory) {
		stat->weight += samples * pmux_field_get(KEY_LATENCY, slot->key.operation);
		stat->issue += pmux_field_get(PENDING_LATENCY, slot->pending);
		stat->translation += pmux_field_get(PENDING_TRANSLATION, slot->pending);
	} else {
		stat->weight += pmux_field_get(PENDING_LATENCY, slot->pending);
	}
	slot->pending = 0;
}

void pmux_spe_cache_finish(struct pmux_spe_cache *cache)
{
	if (!cache)
		return;
	for (size_t i = 0; i < cache->nr_slots; i++)
		flush_slot(cache, i);
	pmux_hashmap_free(&cache->scope_numbers);
	free(cache->entries);
	free(cache->slots);
	free(cache);
}

/* What one record adds to its slot's pending sums. */
static __inlined u64 sums_of(const struct pmux_spe_record *hw, bool memory)
{
	return pmux_field_prep(PENDING_SAMPLES, 1) | (memory ? hw->lat_issue : hw->lat_total) |
	       (memory ? pmux_field_prep(PENDING_TRANSLATION, hw->lat_xlat) : 0);
}

static __inlined struct key key_of(const struct pmux_spe_record *hw, const struct pmux_map *map,
				   u64 scope, unsigned int flags, bool memory)
{
	struct key key = { .origin = pmux_field_prep(KEY_SCOPE, scope) };

	if (flags & PMUX_KEY_OF_CODE) {
		key.pc = map ? hw->pc - map->bias : hw->pc;
		key.origin |= map ? pmux_field_prep(KEY_DSO, map->dso_number) :
				    hw->has & PMUX_HAS_PC;
	}
	if (memory || (flags & PMUX_KEY_OF_OPERATION)) {
		key.operation = pmux_field_prep(KEY_OP, hw->op) |
				pmux_field_prep(KEY_SOURCE, hw->source);
		key.origin |= hw->has;
	}
	if (flags & PMUX_KEY_OF_EVENTS)
		key.operation |= pmux_field_prep(KEY_EVENTS, hw->events);
	if (memory)
		key.operation |= pmux_field_prep(KEY_LATENCY, hw->lat_total);
	return key;
}

static __inlined bool keys_equal(struct key a, struct key b)
{
	return !((a.pc ^ b.pc) | (a.operation ^ b.operation) | (a.origin ^ b.origin));
}

/* Neighbouring instructions get neighbouring slots, and so share the host's cache lines. */
static __inlined size_t slot_of(struct key key, size_t nr_slots)
{
	u64 hash = pmux_hash_word(0, key.operation + 3 * key.origin + (key.pc >> 20));

	return (key.pc / 4 + (hash >> 46)) & (nr_slots - 1);
}

/* All in a record that goes into finding its task, except for its time. */
static __inlined u64 context_of(const struct pmux_spe_record *hw)
{
	return hw->context | (u64)(hw->has & (PMUX_HAS_CONTEXT | PMUX_HAS_TICKS)) << 32;
}

static __inlined bool in_scope(const struct scope *scope, const struct pmux_spe_record *hw,
			       u64 time)
{
	return context_of(hw) == scope->context &&
	       time >= scope->times.from && time <= scope->times.until;
}

/* Decode the next records, up to one that is outside the scope or needs the general decoder. */
static __inlined void fill_batch_for(struct pmux_spe_cache *cache, const struct pmux_cursor *cursor,
				     unsigned int flags, bool memory)
{
	/* These are copied so that the compiler can keep them in registers. */
	const struct scope scope = cache->scope;
	const struct slot *const slots = cache->slots;
	const size_t nr_slots = cache->nr_slots;
	const u32 timed_if = pmux_cursor_timed_if(cursor);
	struct pmux_spe_lookahead ahead = pmux_spe_look_ahead(&cursor->decoder);
	struct pmux_sample sample = { .task = scope.task };
	struct batched *record = cache->batch;
	struct pmux_spe_record hw;

	while (record < cache->batch + BATCH_RECORDS && pmux_spe_lookahead_read(&ahead, &hw)) {
		const struct pmux_map *map = NULL;

		record->untimed = !(hw.has & timed_if);
		if (flags & PMUX_KEY_OF_TASK) {
			sample.time = pmux_cursor_time(cursor, &hw, !record->untimed);
			if (unlikely(!in_scope(&scope, &hw, sample.time)))
				break;
		}
		if (flags & PMUX_KEY_OF_CODE)
			map = pmux_resolver_own_map(cache->resolver, &sample, &hw, hw.el);
		record->key = key_of(&hw, map, scope.number, flags, memory);
		record->slot = slot_of(record->key, nr_slots);
		__builtin_prefetch(&slots[record->slot]);
		record->sums = sums_of(&hw, memory);
		record->position = ahead.position;
		record++;
		pmux_spe_lookahead_step(&ahead);
	}
	cache->next = 0;
	cache->nr_batched = record - cache->batch;
	cache->batch_end = ahead.position;
}

/*
 * False if no record can take the fast path. For the two commonest reports the flags are
 * constants, so that the compiler drops the decoding of the fields that they do not read.
 */
static bool fill_batch(struct pmux_spe_cache *cache, const struct pmux_cursor *cursor)
{
	const unsigned int by_code = PMUX_KEY_OF_TASK | PMUX_KEY_OF_CODE;
	unsigned int flags = cache->flags & (by_code | PMUX_KEY_OF_OPERATION | PMUX_KEY_OF_EVENTS);

	if (!cache->memory && flags == by_code)
		fill_batch_for(cache, cursor, by_code, false);
	else if (cache->memory && flags == PMUX_KEY_OF_OPERATION)
		fill_batch_for(cache, cursor, PMUX_KEY_OF_OPERATION, true);
	else
		fill_batch_for(cache, cursor, flags, cache->memory);
	return cache->nr_batched;
}

/*
 * Count the rest of the batch. False at a miss: the cursor is left at that record,
 * which takes the slow path, and the next call goes on with the record after it.
 */
static bool count_batch(struct pmux_spe_cache *cache, struct pmux_cursor *cursor)
{
	const struct batched *first = cache->batch + cache->next;
	const struct batched *end = cache->batch + cache->nr_batched;
	struct slot *const slots = cache->slots;
	const struct batched *record;
	u64 untimed = 0;

	for (record = first; record < end; record++) {
		struct slot *slot = &slots[record->slot];

		if (unlikely(!keys_equal(slot->key, record->key)))
			break;
		slot->pending += record->sums;
		if (unlikely(slot->pending & PENDING_FULL))
			flush_slot(cache, record->slot);
		untimed += record->untimed;
	}
	pmux_cursor_take_batch(cursor, record < end ? record->position : cache->batch_end,
			       record - first, untimed);
	cache->next = record + 1 - cache->batch;
	return record == end;
}

void pmux_spe_cache_fast_path(struct pmux_spe_cache *cache, struct pmux_cursor *cursor)
{
	/* Another extent may be another CPU's, so its first record must start a scope. */
	if (cache->extent != cursor->extent)
		cache->scope.number = 0;
	cache->extent = cursor->extent;
	for (int i = 0; cache->scope.number && i < MAX_BATCHES; i++) {
		if (cache->next >= cache->nr_batched && !fill_batch(cache, cursor))
			return;
		if (!count_batch(cache, cursor))
			return;
	}
}

/* The scope around @sample. There is none if its task is a guess, or the numbers have run out. */
static struct scope scope_of(struct pmux_spe_cache *cache, const struct pmux_sample *sample)
{
	u64 words[SCOPE_WORDS] = { [SCOPE_SOURCES] = pmux_word_of(sample->sources) };
	struct pmux_hashmap *numbers = &cache->scope_numbers;
	struct pmux_time_range times = { .until = UINT64_MAX };

	if (cache->flags & PMUX_KEY_OF_CPU)
		words[SCOPE_CPU] = sample->cpu;
	if (cache->flags & PMUX_KEY_OF_THREAD)
		words[SCOPE_THREAD] = (u64)sample->pid << 32 | (u32)sample->tid;
	if (cache->flags & PMUX_KEY_OF_COMM)
		words[SCOPE_COMM] = pmux_word_of(sample->task->comm);
	if ((cache->flags & PMUX_KEY_OF_TASK) &&
	    !pmux_resolve_time_range(cache->resolver, sample, &times))
		return (struct scope){};
	if (numbers->count == MAX_SCOPES && !pmux_hashmap_find(numbers, words))
		return (struct scope){};
	return (struct scope){
		.number = 1 + pmux_hashmap_number(numbers, words, SCOPE_WORDS),
		.context = context_of(&sample->hw),
		.times = times,
		.task = sample->task,
	};
}

void pmux_spe_cache_learn(struct pmux_spe_cache *cache, struct pmux_resolver *resolver,
			  const struct pmux_sample *sample, size_t entry)
{
	struct key key;
	size_t slot;

	if (!cache->extent->spe)
		return;
	cache->resolver = resolver;
	if (!cache->scope.number || !in_scope(&cache->scope, &sample->hw, sample->time))
		cache->scope = scope_of(cache, sample);
	key = key_of(&sample->hw, sample->map, cache->scope.number, cache->flags, cache->memory);
	slot = slot_of(key, cache->nr_slots);
	flush_slot(cache, slot);
	cache->slots[slot].key = key;
	cache->entries[slot] = entry;
}
