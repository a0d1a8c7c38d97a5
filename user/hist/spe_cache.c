// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "hist/hist_collect.h"
#include "hist/spe_cache.h"
#include "profile/resolver.h"
#include "spe/extract.h"
#include "util/alloc.h"

#define BYTES_PER_SLOT	256		/* of SPE data, so that a short recording gets a small memo */
#define FEWEST_SLOTS	64
#define MAX_SLOTS	(1 << 18)
#define MAX_UNPLACED	(1 << 13)	/* the same, where the PC does not matter */
#define BATCH		64		/* records whose slots are fetched side by side */
#define MAX_BATCHES	256		/* and then the walk gets its turn to drop pages */

/* The bits of an SPE record's events that keys look at. */
#define KEYED_EVENTS	GENMASK_ULL(23, 0)

/* The parts of likeness.scope. The lowest is the record's @has. */
#define OBJECT_SHIFT	15
#define SCOPE_SHIFT	47
#define MAX_SCOPES	(UINT64_MAX >> SCOPE_SHIFT)

/* A record's figures share a word, so that one addition sums them. A full one is settled. */
#define DUE_LATENCY	GENMASK_ULL(23, 0)	/* in a memory report, the issue latency */
#define DUE_TRANSLATION	GENMASK_ULL(47, 24)
#define DUE_SAMPLES	GENMASK_ULL(56, 48)
#define DUE_FULL	BIT_ULL(56)

#define OPERATION_LATENCY GENMASK_ULL(39, 24)

/* What makes records alike. A part that no key looks at is 0. */
struct likeness {
	u64 pc;				/* as an offset, if it is in an object */
	u64 operation;
	u64 scope;
};

/* Sums wait here, because their row would be a second miss in the cache. */
struct slot {
	struct likeness likeness;
	u64 due;
};

/* A record that has been read, and whose slot is on its way to the cache. */
struct queued {
	struct likeness likeness;
	u64 due;
	size_t at;
	u32 slot;
	bool untimed;
};

/* What a stretch of records has in common: their task, and what the keys see of it. */
struct scope {
	u64 number;			/* 0 while there is none */
	u64 context;
	u64 from, until;
	const struct pmux_task *task;
};

/* Scopes that agree in these, or in those that the keys look at, get one number. */
enum { SCOPE_SOURCES, SCOPE_CPU, SCOPE_THREAD, SCOPE_COMM, SCOPE_WORDS };

struct pmux_spe_cache {
	unsigned int flags;		/* PMUX_KEY_* */
	bool memory;
	struct pmux_hashmap *sums;
	struct pmux_resolver *resolver;
	const struct pmux_extent *extent;
	struct scope scope;
	struct pmux_hashmap scopes;
	struct slot *slots;		/* direct-mapped */
	u32 *entries;			/* of @sums, by slot */
	size_t slot_count;
	struct queued queue[BATCH];
	size_t next, queued;
	size_t end;			/* of the last record queued */
};

static size_t count_slots(const struct pmux_recording *recording, unsigned int flags)
{
	size_t limit = flags & PMUX_KEY_OF_CODE ? MAX_SLOTS : MAX_UNPLACED;
	size_t wanted = recording->file.input.bytes.size / recording->nr_workers / BYTES_PER_SLOT;
	size_t count = FEWEST_SLOTS;

	while (count < MIN(wanted, limit))
		count *= 2;
	return count;
}

struct pmux_spe_cache *pmux_spe_cache_new(const struct pmux_recording *recording,
					  const struct pmux_hist_options *options, struct pmux_hashmap *sums)
{
	struct pmux_spe_cache *cache;

	if (!recording->spe_event || recording->filter.active ||
	    (options->sort.flags & (PMUX_KEY_OF_DATA | PMUX_KEY_OF_LOADING)) ||
	    (options->mode != PMUX_HIST_SAMPLES && options->mode != PMUX_HIST_MEMORY))
		return NULL;
	cache = pmux_calloc(1, sizeof(*cache));
	cache->flags = options->sort.flags;
	cache->memory = options->mode == PMUX_HIST_MEMORY;
	cache->sums = sums;
	cache->slot_count = count_slots(recording, cache->flags);
	cache->slots = pmux_random_access_alloc(cache->slot_count, sizeof(*cache->slots));
	cache->entries = pmux_calloc(cache->slot_count, sizeof(*cache->entries));
	pmux_hashmap_init(&cache->scopes, SCOPE_WORDS, 0);
	return cache;
}

static void settle(struct pmux_spe_cache *cache, size_t number)
{
	struct slot *slot = &cache->slots[number];
	struct pmux_hist_stat *sums = pmux_hist_stat_at(cache->sums, cache->entries[number]);
	u64 samples = pmux_field_get(DUE_SAMPLES, slot->due);

	sums->samples += samples;
	sums->period += samples;
	if (cache->memory) {
		sums->weight += samples * pmux_field_get(OPERATION_LATENCY, slot->likeness.operation);
		sums->issue += pmux_field_get(DUE_LATENCY, slot->due);
		sums->translation += pmux_field_get(DUE_TRANSLATION, slot->due);
	} else {
		sums->weight += pmux_field_get(DUE_LATENCY, slot->due);
	}
	slot->due = 0;
}

void pmux_spe_cache_finish(struct pmux_spe_cache *cache)
{
	if (!cache)
		return;
	for (size_t i = 0; i < cache->slot_count; i++)
		if (cache->slots[i].due)
			settle(cache, i);
	pmux_hashmap_free(&cache->scopes);
	free(cache->entries);
	free(cache->slots);
	free(cache);
}

static __inlined u64 due_of(const struct pmux_spe_record *hw, bool memory)
{
	return pmux_field_prep(DUE_SAMPLES, 1) | (memory ? hw->lat_issue : hw->lat_total) |
	       (memory ? pmux_field_prep(DUE_TRANSLATION, hw->lat_xlat) : 0);
}

static __inlined struct likeness likeness_of(const struct pmux_spe_record *hw,
					     const struct pmux_map *map, u64 scope,
					     unsigned int flags, bool memory)
{
	struct likeness likeness = { .scope = scope << SCOPE_SHIFT };

	if (flags & PMUX_KEY_OF_CODE) {
		likeness.pc = map ? hw->pc - map->bias : hw->pc;
		likeness.scope |= map ? (u64)map->dso_number << OBJECT_SHIFT :
					  hw->has & PMUX_HAS_PC;
	}
	if (memory || (flags & PMUX_KEY_OF_OPERATION)) {
		likeness.operation = hw->op | (u64)hw->source << 8;
		likeness.scope |= hw->has;
	}
	if (flags & PMUX_KEY_OF_EVENTS)
		likeness.operation |= (hw->events & KEYED_EVENTS) << 40;
	if (memory)
		likeness.operation |= pmux_field_prep(OPERATION_LATENCY, hw->lat_total);
	return likeness;
}

/* Neighbouring instructions get neighbouring slots, which spares the cache. */
static __inlined size_t slot_of(struct likeness likeness, size_t slot_count)
{
	u64 hash = pmux_hash_word(0, likeness.operation + 3 * likeness.scope + (likeness.pc >> 20));

	return (likeness.pc / 4 + (hash >> 46)) & (slot_count - 1);
}

static __inlined bool are_alike(struct likeness a, struct likeness b)
{
	return !((a.pc ^ b.pc) | (a.operation ^ b.operation) | (a.scope ^ b.scope));
}

/* All in a record that goes into finding its thread, but for its time. */
static __inlined u64 context_of(const struct pmux_spe_record *hw)
{
	return hw->context | (u64)(hw->has & (PMUX_HAS_CONTEXT | PMUX_HAS_TICKS)) << 32;
}

/* Queue the next records, up to one that is outside the scope or has a new layout. */
static __inlined void fill_with(struct pmux_spe_cache *cache, const struct pmux_cursor *cursor,
				unsigned int flags, bool memory)
{
	const struct pmux_env *env = &cursor->recording->env;
	const struct pmux_spe_decoder *decoder = &cursor->decoder;
	const u32 has_time = env->has_clock ? PMUX_HAS_TICKS : 0;
	const struct scope scope = cache->scope;
	struct pmux_sample sample = { .task = scope.task };
	const struct slot *const slots = cache->slots;
	const size_t slot_count = cache->slot_count;
	const struct pmux_spe_field_offsets *places;
	struct queued *queued = cache->queue;
	size_t at = decoder->at;

	while (queued < cache->queue + BATCH && (places = pmux_spe_peek(decoder, &at))) {
		const struct pmux_map *map = NULL;
		struct pmux_spe_record hw;

		pmux_spe_extract(decoder->data + at, places, &hw);
		if (flags & PMUX_KEY_OF_TASK) {
			sample.time = likely(hw.has & has_time) ?
				      pmux_ticks_to_ns(&env->clock, hw.ticks) : cache->extent->time;
			if (unlikely(context_of(&hw) != scope.context ||
				     sample.time < scope.from || sample.time > scope.until))
				break;
		}
		if (flags & PMUX_KEY_OF_CODE)
			map = pmux_resolver_own_map(cache->resolver, &sample, &hw, hw.el);
		queued->likeness = likeness_of(&hw, map, scope.number, flags, memory);
		queued->slot = slot_of(queued->likeness, slot_count);
		__builtin_prefetch(&slots[queued->slot]);
		queued->at = at;
		queued->due = due_of(&hw, memory);
		queued++->untimed = !(hw.has & has_time);
		at += places->size;
	}
	cache->next = 0;
	cache->queued = queued - cache->queue;
	cache->end = at;
}

/* The commonest report gets a loop of its own, which extracts only what it needs. */
static bool fill(struct pmux_spe_cache *cache, const struct pmux_cursor *cursor)
{
	const unsigned int code = PMUX_KEY_OF_TASK | PMUX_KEY_OF_CODE;
	unsigned int flags = cache->flags & (code | PMUX_KEY_OF_OPERATION | PMUX_KEY_OF_EVENTS);

	if (!cache->memory && flags == code)
		fill_with(cache, cursor, code, false);
	else
		fill_with(cache, cursor, flags, cache->memory);
	return cache->queued;
}

/* False if @slot is another kind of record's. */
static __inlined bool credit(struct pmux_spe_cache *cache, struct slot *slot, struct likeness likeness,
			     u64 due)
{
	if (unlikely(!are_alike(slot->likeness, likeness)))
		return false;
	slot->due += due;
	if (unlikely(slot->due & DUE_FULL))
		settle(cache, slot - cache->slots);
	return true;
}

/* Credit what is queued. False if a record is unlike any before: it is left to the cursor. */
static bool drain(struct pmux_spe_cache *cache, struct pmux_cursor *cursor)
{
	const struct queued *first = cache->queue + cache->next, *end = cache->queue + cache->queued;
	const struct queued *queued;
	struct slot *const slots = cache->slots;
	u64 untimed = 0;

	for (queued = first; queued < end; queued++) {
		if (!credit(cache, &slots[queued->slot], queued->likeness, queued->due))
			break;
		untimed += queued->untimed;
	}
	cursor->decoded.records += queued - first;
	cursor->decoded.untimed += untimed;
	cursor->decoder.at = queued < end ? queued->at : cache->end;
	cache->next = queued + 1 - cache->queue;
	return queued == end;
}

/* A memory report by source alone has so few slots that they stay in the cache: no queue. */
static void skim_sources(struct pmux_spe_cache *cache, struct pmux_cursor *cursor)
{
	const u32 has_time = cursor->recording->env.has_clock ? PMUX_HAS_TICKS : 0;
	const size_t slot_count = cache->slot_count;
	const u64 scope = cache->scope.number;
	struct slot *const slots = cache->slots;
	const struct pmux_spe_field_offsets *places;
	size_t at = cursor->decoder.at;
	u64 records = 0, untimed = 0;

	while (records < MAX_BATCHES * BATCH && (places = pmux_spe_peek(&cursor->decoder, &at))) {
		struct pmux_spe_record hw;
		struct likeness likeness;

		pmux_spe_extract(cursor->decoder.data + at, places, &hw);
		likeness = likeness_of(&hw, NULL, scope, 0, true);
		if (!credit(cache, &slots[slot_of(likeness, slot_count)], likeness, due_of(&hw, true)))
			break;
		records++;
		untimed += !(hw.has & has_time);
		at += places->size;
	}
	cursor->decoded.records += records;
	cursor->decoded.untimed += untimed;
	cursor->decoder.at = at;
}

void pmux_spe_cache_fast_path(struct pmux_spe_cache *cache, struct pmux_cursor *cursor)
{
	if (cache->extent != cursor->extent)
		cache->scope.number = 0;
	cache->extent = cursor->extent;
	if (cache->scope.number && cache->memory && !(cache->flags & ~PMUX_KEY_OF_OPERATION))
		return skim_sources(cache, cursor);
	for (int batch = 0; cache->scope.number && batch < MAX_BATCHES; batch++) {
		if (cache->next >= cache->queued && !fill(cache, cursor))
			return;
		if (!drain(cache, cursor))
			return;
	}
}

static struct scope scope_of(struct pmux_spe_cache *cache, struct pmux_resolver *resolver,
			     const struct pmux_sample *sample)
{
	u64 key[SCOPE_WORDS] = { [SCOPE_SOURCES] = pmux_word_of(sample->sources) };
	struct pmux_time_range range = { .until = UINT64_MAX };

	if (cache->flags & PMUX_KEY_OF_CPU)
		key[SCOPE_CPU] = sample->cpu;
	if (cache->flags & PMUX_KEY_OF_THREAD)
		key[SCOPE_THREAD] = (u64)sample->pid << 32 | (u32)sample->tid;
	if (cache->flags & PMUX_KEY_OF_COMM)
		key[SCOPE_COMM] = pmux_word_of(sample->task->comm);
	if ((cache->flags & PMUX_KEY_OF_TASK) && !pmux_resolve_time_range(resolver, sample, &range))
		return (struct scope){};
	if (cache->scopes.count == MAX_SCOPES && !pmux_hashmap_find(&cache->scopes, key))
		return (struct scope){};
	return (struct scope){
		.number = 1 + pmux_hashmap_number(&cache->scopes, key, SCOPE_WORDS),
		.context = context_of(&sample->hw),
		.from = range.from,
		.until = range.until,
		.task = sample->task,
	};
}

void pmux_spe_cache_learn(struct pmux_spe_cache *cache, struct pmux_resolver *resolver,
			  const struct pmux_sample *sample, size_t entry)
{
	struct scope *scope = &cache->scope;
	struct likeness likeness;
	size_t slot;

	if (!cache->extent->spe)
		return;
	cache->resolver = resolver;
	if (!scope->number || scope->context != context_of(&sample->hw) ||
	    sample->time < scope->from || sample->time > scope->until)
		*scope = scope_of(cache, resolver, sample);
	likeness = likeness_of(&sample->hw, sample->map, scope->number, cache->flags, cache->memory);
	slot = slot_of(likeness, cache->slot_count);
	if (cache->slots[slot].due)
		settle(cache, slot);
	cache->slots[slot].likeness = likeness;
	cache->entries[slot] = entry;
}
