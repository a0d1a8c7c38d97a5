// SPDX-License-Identifier: GPL-2.0-only
/*
 * The cache is a hash table. A slot has a key, made of the fields that decide a
 * record's row, and the sums of the records that have that key:
 *
 *	record -> key -> slot: { key, pending sums } --flush--> sample -> row
 *
 * The time goes in misses of the host's own caches, which explains two things:
 *
 *  - A record adds to its slot's pending sums, and its row is not looked for. That
 *    waits until the sums are full, the table can grow no more, or the pass ends.
 *  - Records go in batches. fill_batch() decodes some, and count_batch() prefetches
 *    all their slots before it adds to any.
 */
#include <stdlib.h>

#include "hist/spe_cache.h"
#include "profile/resolver.h"
#include "util/alloc.h"

#define BYTES_PER_SLOT		256	/* of SPE data: a short recording gets few slots */
#define MIN_SLOTS		64
#define MAX_SLOTS		(1 << 21)
#define FIRST_SLOTS		(1 << 18)
#define FIRST_SLOTS_WITHOUT_PC	(1 << 13)
#define BATCH_RECORDS		64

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

/* The parts of key.origin. */
#define KEY_HAS			GENMASK_ULL(14, 0)
#define KEY_DSO			GENMASK_ULL(46, 15)
#define KEY_SCOPE		GENMASK_ULL(63, 47)
#define MAX_SCOPES		pmux_field_get(KEY_SCOPE, UINT64_MAX)

/* The pending sums share a word, so that one addition counts a record. 256 records fill it. */
#define PENDING_LATENCY		GENMASK_ULL(23, 0)	/* total; in a memory report, issue */
#define PENDING_TRANSLATION	GENMASK_ULL(47, 24)
#define PENDING_SAMPLES		GENMASK_ULL(56, 48)
#define PENDING_FULL		BIT_ULL(56)

/* A free slot is zeroed. No key's origin is 0, because scope numbers start at 1. */
struct slot {
	struct key key;
	u64 pending;
};

/* A record that is decoded but not yet counted. */
struct batched {
	struct key key;
	u64 sums;			/* as PENDING_* */
	size_t slot;			/* the first to try */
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
	struct pmux_spe_rows rows;
	struct pmux_resolver *resolver;
	const struct pmux_extent *extent;	/* that the fast path saw last */

	struct scope scope;
	struct pmux_hashmap scope_numbers;	/* SCOPE_* -> a task that has them */

	struct slot *slots;
	size_t nr_slots, most_slots;	/* powers of two */
	size_t nr_used;

	struct pmux_sample sample;	/* stands for the slot that is being flushed */
	struct batched batch[BATCH_RECORDS];
};

static size_t choose_most_slots(const struct pmux_recording *recording)
{
	size_t wanted = recording->file.content->size / recording->nr_workers / BYTES_PER_SLOT;
	size_t nr_slots = MIN_SLOTS;

	while (nr_slots < MIN(wanted, MAX_SLOTS))
		nr_slots *= 2;
	return nr_slots;
}

struct pmux_spe_cache *pmux_spe_cache_new(const struct pmux_recording *recording,
					  const struct pmux_hist_options *options,
					  struct pmux_spe_rows rows)
{
	struct pmux_spe_cache *cache;

	if (!recording->spe_event || recording->filter.active ||
	    (options->sort.flags & PMUX_KEY_OF_OTHER) ||
	    (options->mode != PMUX_HIST_SAMPLES && options->mode != PMUX_HIST_MEMORY))
		return NULL;
	cache = pmux_calloc(1, sizeof(*cache));
	cache->flags = options->sort.flags;
	cache->memory = options->mode == PMUX_HIST_MEMORY;
	cache->rows = rows;
	cache->most_slots = choose_most_slots(recording);
	cache->nr_slots = cache->flags & PMUX_KEY_OF_CODE ? FIRST_SLOTS : FIRST_SLOTS_WITHOUT_PC;
	cache->nr_slots = MIN(cache->nr_slots, cache->most_slots);
	cache->slots = pmux_random_access_alloc(cache->nr_slots, sizeof(*cache->slots));
	pmux_hashmap_init(&cache->scope_numbers, SCOPE_WORDS, 1);
	return cache;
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
		key.origin |= map ? pmux_field_prep(KEY_DSO, map->object->number) :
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

/* The reverse of key_of(). Only the parts of @sample that a key has are written. */
static void fill_sample(const struct pmux_spe_cache *cache, struct key key,
			struct pmux_sample *sample)
{
	const u64 *scope = pmux_hashmap_key(&cache->scope_numbers,
					    pmux_field_get(KEY_SCOPE, key.origin) - 1);
	u32 dso = pmux_field_get(KEY_DSO, key.origin);

	sample->event = cache->resolver->recording->spe_event;
	sample->sources = pmux_pointer_of(scope[SCOPE_SOURCES]);
	sample->cpu = (s32)scope[SCOPE_CPU];
	sample->pid = (s32)(scope[SCOPE_THREAD] >> 32);
	sample->tid = (s32)scope[SCOPE_THREAD];
	sample->task = pmux_pointer_of(scope[SCOPE_WORDS]);
	sample->map = dso ? &pmux_intern_object(&cache->resolver->recording->intern, dso)->first :
			    NULL;
	sample->hw.pc = key.pc + (dso ? sample->map->bias : 0);
	sample->hw.has = pmux_field_get(KEY_HAS, key.origin) | (dso ? PMUX_HAS_PC : 0);
	sample->hw.op = pmux_field_get(KEY_OP, key.operation);
	sample->hw.source = pmux_field_get(KEY_SOURCE, key.operation);
	sample->hw.lat_total = pmux_field_get(KEY_LATENCY, key.operation);
	sample->hw.events = pmux_field_get(KEY_EVENTS, key.operation);
}

/* Move a slot's pending sums to its row. */
static void flush_slot(struct pmux_spe_cache *cache, struct slot *slot)
{
	u64 pending = slot->pending, samples = pmux_field_get(PENDING_SAMPLES, pending);
	struct pmux_hist_stat *stat;

	slot->pending = 0;
	fill_sample(cache, slot->key, &cache->sample);
	stat = cache->rows.find(cache->rows.context, cache->resolver, &cache->sample);
	if (!stat)
		return;
	stat->samples += samples;
	stat->period += samples;
	if (cache->memory) {
		stat->weight += samples * cache->sample.hw.lat_total;
		stat->issue += pmux_field_get(PENDING_LATENCY, pending);
		stat->translation += pmux_field_get(PENDING_TRANSLATION, pending);
	} else {
		stat->weight += pmux_field_get(PENDING_LATENCY, pending);
	}
}

/* The table gives its memory back as it goes, since the rows take more and more. */
static void flush_all(struct pmux_spe_cache *cache)
{
	size_t stride = MIN(cache->nr_slots, PMUX_HUGE_PAGE_BYTES / sizeof(struct slot));

	for (struct slot *part = cache->slots; part < cache->slots + cache->nr_slots; part += stride) {
		pmux_array_for_each(slot, part, stride)
			if (slot->pending)
				flush_slot(cache, slot);
		pmux_random_access_clear(part, stride * sizeof(*part));
	}
	cache->nr_used = 0;
}

void pmux_spe_cache_finish(struct pmux_spe_cache *cache)
{
	if (!cache)
		return;
	flush_all(cache);
	pmux_hashmap_free(&cache->scope_numbers);
	free(cache->slots);
	free(cache);
}

static __inlined bool keys_equal(struct key a, struct key b)
{
	return !((a.pc ^ b.pc) | (a.operation ^ b.operation) | (a.origin ^ b.origin));
}

/* Neighbouring instructions get neighbouring slots, and so share the host's cache lines. */
static __inlined size_t first_slot_of(struct key key, size_t nr_slots)
{
	return (key.pc / 4 + (pmux_hash_word(0, key.operation + 3 * key.origin) >> 43)) &
	       (nr_slots - 1);
}

/*
 * The slot that has @key, or the free one where it belongs. Two slots share a cache line, so both
 * are tried. Then it leaps, because hot code fills long runs.
 */
static struct slot *search(const struct pmux_spe_cache *cache, struct key key)
{
	size_t leap = pmux_hash_key((u64[]){ key.pc, key.operation, key.origin }, 3) >> 32 | 1;

	for (size_t at = first_slot_of(key, cache->nr_slots);; at += leap) {
		for (size_t other = 0; other < 2; other++) {
			struct slot *slot = &cache->slots[(at ^ other) & (cache->nr_slots - 1)];

			if (!slot->key.origin || keys_equal(slot->key, key))
				return slot;
		}
	}
}

static void make_room(struct pmux_spe_cache *cache)
{
	size_t count = cache->nr_slots;
	struct slot *old = cache->slots;

	if (count == cache->most_slots)
		return flush_all(cache);
	cache->nr_slots = MIN(4 * count, cache->most_slots);
	cache->slots = pmux_random_access_alloc(cache->nr_slots, sizeof(*old));
	for (size_t i = 0; i < count; i++)
		if (old[i].key.origin)
			*search(cache, old[i].key) = old[i];
	free(old);
}

static struct slot *find_or_add_slot(struct pmux_spe_cache *cache, const struct key *key)
{
	struct slot *slot;

	if (cache->nr_used == cache->nr_slots / 3 * 2)
		make_room(cache);
	slot = search(cache, *key);
	cache->nr_used += !slot->key.origin;
	slot->key = *key;
	return slot;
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
static __inlined size_t fill_batch_for(struct pmux_spe_cache *cache, struct pmux_cursor *cursor,
				       unsigned int flags, bool memory)
{
	/* These are copied so that the compiler can keep them in registers. */
	const struct scope scope = cache->scope;
	const size_t nr_slots = cache->nr_slots;
	const u32 timed_if = pmux_cursor_timed_if(cursor);
	struct pmux_spe_lookahead ahead = pmux_spe_look_ahead(&cursor->decoder);
	struct pmux_sample sample = { .task = scope.task };
	struct batched *record = cache->batch;
	struct pmux_spe_record hw;
	u64 untimed = 0;

	while (record < cache->batch + BATCH_RECORDS && pmux_spe_lookahead_read(&ahead, &hw)) {
		const struct pmux_map *map = NULL;

		if (flags & PMUX_KEY_OF_TASK) {
			sample.time = pmux_cursor_time(cursor, &hw, hw.has & timed_if);
			if (unlikely(!in_scope(&scope, &hw, sample.time)))
				break;
		}
		if (flags & PMUX_KEY_OF_CODE)
			map = pmux_resolver_own_map(cache->resolver, &sample, &hw, hw.el);
		record->key = key_of(&hw, map, scope.number, flags, memory);
		record->slot = first_slot_of(record->key, nr_slots);
		record->sums = sums_of(&hw, memory);
		record++;
		untimed += !(hw.has & timed_if);
		pmux_spe_lookahead_step(&ahead);
	}
	pmux_cursor_take_batch(cursor, ahead.position, record - cache->batch, untimed);
	return record - cache->batch;
}

/*
 * Returns how many records it took. For the two commonest reports the flags are
 * constants, so that the compiler drops the decoding of the fields that they do not read.
 */
static size_t fill_batch(struct pmux_spe_cache *cache, struct pmux_cursor *cursor)
{
	const unsigned int by_code = PMUX_KEY_OF_TASK | PMUX_KEY_OF_CODE;
	unsigned int flags = cache->flags & (by_code | PMUX_KEY_OF_OPERATION | PMUX_KEY_OF_EVENTS);

	if (!cache->memory && flags == by_code)
		return fill_batch_for(cache, cursor, by_code, false);
	if (cache->memory && flags == PMUX_KEY_OF_OPERATION)
		return fill_batch_for(cache, cursor, PMUX_KEY_OF_OPERATION, true);
	return fill_batch_for(cache, cursor, flags, cache->memory);
}

static void count_batch(struct pmux_spe_cache *cache, size_t count)
{
	pmux_array_for_each(record, cache->batch, count)
		__builtin_prefetch(&cache->slots[record->slot]);
	pmux_array_for_each(record, cache->batch, count) {
		struct slot *slot = &cache->slots[record->slot];

		if (unlikely(!keys_equal(slot->key, record->key)))
			slot = find_or_add_slot(cache, &record->key);
		slot->pending += record->sums;
		if (unlikely(slot->pending & PENDING_FULL))
			flush_slot(cache, slot);
	}
}

void pmux_spe_cache_fast_path(struct pmux_spe_cache *cache, struct pmux_cursor *cursor)
{
	/* Another extent may be another CPU's, so its first record must start a scope. */
	if (cache->extent != cursor->extent)
		cache->scope.number = 0;
	cache->extent = cursor->extent;
	while (cache->scope.number) {
		size_t count = fill_batch(cache, cursor);

		count_batch(cache, count);
		if (count < BATCH_RECORDS)
			return;
	}
}

/* The scope around @sample. There is none if its task is a guess, or the numbers have run out. */
static struct scope scope_of(struct pmux_spe_cache *cache, const struct pmux_sample *sample)
{
	u64 words[SCOPE_WORDS] = { [SCOPE_SOURCES] = pmux_word_of(sample->sources) };
	struct pmux_hashmap *numbers = &cache->scope_numbers;
	struct pmux_time_range times = { .until = UINT64_MAX };
	size_t number;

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
	number = pmux_hashmap_number(numbers, words, SCOPE_WORDS);
	*pmux_hashmap_values(numbers, number) = pmux_word_of(sample->task);
	return (struct scope){
		.number = 1 + number,
		.context = context_of(&sample->hw),
		.times = times,
		.task = sample->task,
	};
}

void pmux_spe_cache_learn(struct pmux_spe_cache *cache, struct pmux_resolver *resolver,
			  const struct pmux_sample *sample)
{
	if (!cache->extent->spe)
		return;
	cache->resolver = resolver;
	if (!cache->scope.number || !in_scope(&cache->scope, &sample->hw, sample->time))
		cache->scope = scope_of(cache, sample);
}
