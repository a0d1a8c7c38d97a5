// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "analysis/rank_memo.h"
#include "analysis/rank_tally.h"
#include "spe/extract.h"
#include "util/alloc.h"

#define BYTES_PER_SLOT	256		/* of SPE data, so that a short recording gets a small memo */
#define FEWEST_SLOTS	64
#define MOST_SLOTS	(1 << 18)
#define MOST_UNPLACED	(1 << 13)	/* the same, where the PC does not matter */
#define BATCH		64		/* records whose slots are fetched side by side */
#define MOST_BATCHES	256		/* and then the walk gets its turn to drop pages */

/* The bits of an SPE record's events that keys look at. */
#define KEYED_EVENTS	GENMASK_ULL(23, 0)

/* What makes records alike. A part that no key looks at is 0. */
struct likeness {
	u64 pc;
	u64 operation;
	u64 scope;
};

struct slot {
	struct likeness likeness;
	size_t entry;
};

/* A record that has been read, and whose slot is on its way to the cache. */
struct queued {
	struct likeness likeness;
	const struct slot *slot;
	size_t at;
	u16 total, issue, translation;
	bool untimed;
};

/* What a stretch of records has in common: a thread, and mappings that do not change. */
struct scope {
	u64 number;			/* 0 while there is none */
	u64 context;
	u64 from, until;
};

/* Scopes that agree in these, or in those that the keys look at, get one number. */
enum {
	SCOPE_SOURCES, SCOPE_CPU, SCOPE_THREAD, SCOPE_COMM, SCOPE_SPACE, SCOPE_MAPPED,
	SCOPE_KERNEL_MAPPED, SCOPE_WORDS
};

struct pmux_memo {
	unsigned int flags;		/* PMUX_KEY_* */
	bool memory;
	const struct pmux_extent *extent;
	struct scope scope;
	struct pmux_tally scopes;
	struct slot *slots;		/* direct-mapped */
	size_t slot_count;
	struct queued queue[BATCH];
	size_t next, queued;
	size_t end;			/* of the last record queued */
};

static size_t count_slots(const struct pmux_recording *recording, unsigned int flags)
{
	size_t most = flags & PMUX_KEY_OF_CODE ? MOST_SLOTS : MOST_UNPLACED;
	size_t wanted = recording->file.store.bytes.size / recording->threads / BYTES_PER_SLOT;
	size_t count = FEWEST_SLOTS;

	while (count < MIN(wanted, most))
		count *= 2;
	return count;
}

struct pmux_memo *pmux_memo_new(const struct pmux_recording *recording,
				const struct pmux_rank_options *options)
{
	struct pmux_memo *memo;

	if (!recording->spe_event || recording->filter.active ||
	    (options->sort.flags & PMUX_KEY_OF_DATA) ||
	    (options->mode != PMUX_RANK_SAMPLES && options->mode != PMUX_RANK_MEMORY))
		return NULL;
	memo = pmux_calloc(1, sizeof(*memo));
	memo->flags = options->sort.flags;
	memo->memory = options->mode == PMUX_RANK_MEMORY;
	memo->slot_count = count_slots(recording, memo->flags);
	memo->slots = pmux_calloc(memo->slot_count, sizeof(*memo->slots));
	pmux_prefer_huge_pages(memo->slots, memo->slot_count * sizeof(*memo->slots));
	pmux_tally_init(&memo->scopes, SCOPE_WORDS, 0);
	return memo;
}

void pmux_memo_free(struct pmux_memo *memo)
{
	if (!memo)
		return;
	pmux_tally_free(&memo->scopes);
	free(memo->slots);
	free(memo);
}

static __inlined struct likeness likeness_of(const struct pmux_spe_record *hw, u64 scope,
					     unsigned int flags, bool memory)
{
	struct likeness likeness = { .scope = scope << 32 };

	if (flags & PMUX_KEY_OF_CODE) {
		likeness.pc = hw->pc;
		likeness.scope |= (hw->has & PMUX_HAS_PC) | (u64)!!hw->el << PMUX_SPE_FIELDS;
	}
	if (memory || (flags & PMUX_KEY_OF_OPERATION)) {
		likeness.operation = hw->op | (u64)hw->source << 8;
		likeness.scope |= hw->has;
	}
	if (flags & PMUX_KEY_OF_EVENTS)
		likeness.operation |= (hw->events & KEYED_EVENTS) << 40;
	if (memory)
		likeness.operation |= (u64)hw->lat_total << 24;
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
static __inlined void fill_with(struct pmux_memo *memo, const struct pmux_cursor *cursor,
				unsigned int flags, bool memory)
{
	const struct pmux_facts *facts = &cursor->recording->facts;
	const struct pmux_spe_decoder *decoder = &cursor->decoder;
	const u32 has_time = facts->has_clock ? PMUX_HAS_TICKS : 0;
	const struct scope scope = memo->scope;
	const struct pmux_spe_places *places;
	struct queued *queued = memo->queue;
	size_t at = decoder->at;

	while (queued < memo->queue + BATCH && (places = pmux_spe_peek(decoder, &at))) {
		struct pmux_spe_record hw;

		pmux_spe_extract(decoder->data + at, places, &hw);
		if (flags & PMUX_KEY_OF_TASK) {
			u64 time = likely(hw.has & has_time) ?
				   pmux_ticks_to_ns(&facts->clock, hw.ticks) : memo->extent->time;

			if (unlikely(context_of(&hw) != scope.context ||
				     time < scope.from || time > scope.until))
				break;
		}
		queued->likeness = likeness_of(&hw, scope.number, flags, memory);
		queued->slot = &memo->slots[slot_of(queued->likeness, memo->slot_count)];
		__builtin_prefetch(queued->slot);
		queued->at = at;
		queued->total = hw.lat_total;
		if (memory) {
			queued->issue = hw.lat_issue;
			queued->translation = hw.lat_xlat;
		}
		queued++->untimed = !(hw.has & has_time);
		at += places->size;
	}
	memo->next = 0;
	memo->queued = queued - memo->queue;
	memo->end = at;
}

/* The commonest reports get loops of their own, which extract only what they need. */
static bool fill(struct pmux_memo *memo, const struct pmux_cursor *cursor)
{
	const unsigned int code = PMUX_KEY_OF_TASK | PMUX_KEY_OF_CODE;
	unsigned int flags = memo->flags & (code | PMUX_KEY_OF_OPERATION | PMUX_KEY_OF_EVENTS);

	if (memo->memory && !(flags & ~PMUX_KEY_OF_OPERATION))
		fill_with(memo, cursor, 0, true);
	else if (!memo->memory && flags == code)
		fill_with(memo, cursor, code, false);
	else
		fill_with(memo, cursor, flags, memo->memory);
	return memo->queued;
}

/* Credit what is queued. False if a record is unlike any before: it is left to the cursor. */
static bool drain(struct pmux_memo *memo, struct pmux_cursor *cursor, struct pmux_tally rows)
{
	const struct queued *first = memo->queue + memo->next, *end = memo->queue + memo->queued;
	const struct queued *queued;
	bool memory = memo->memory;
	u64 untimed = 0;

	for (queued = first; queued < end && are_alike(queued->slot->likeness, queued->likeness);
	     queued++) {
		struct pmux_sums *sums = pmux_sums_at(&rows, queued->slot->entry);

		sums->samples++;
		sums->weight += queued->total;
		if (memory) {
			sums->issue += queued->issue;
			sums->translation += queued->translation;
		}
		untimed += queued->untimed;
	}
	cursor->decoded.records += queued - first;
	cursor->decoded.untimed += untimed;
	cursor->decoder.at = queued < end ? queued->at : memo->end;
	memo->next = queued + 1 - memo->queue;
	return queued == end;
}

void pmux_memo_skim(struct pmux_memo *memo, struct pmux_cursor *cursor, struct pmux_tally *sums)
{
	if (memo->extent != cursor->extent)
		memo->scope.number = 0;
	memo->extent = cursor->extent;
	for (int batch = 0; memo->scope.number && batch < MOST_BATCHES; batch++) {
		if (memo->next >= memo->queued && !fill(memo, cursor))
			return;
		if (!drain(memo, cursor, *sums))
			return;
	}
}

static struct scope scope_of(struct pmux_memo *memo, struct pmux_resolver *resolver,
			     const struct pmux_sample *sample)
{
	u64 key[SCOPE_WORDS] = { [SCOPE_SOURCES] = pmux_word_of(sample->sources) };
	struct pmux_stretch stretch = { .until = UINT64_MAX };

	if (memo->flags & PMUX_KEY_OF_CPU)
		key[SCOPE_CPU] = sample->cpu;
	if (memo->flags & PMUX_KEY_OF_THREAD)
		key[SCOPE_THREAD] = (u64)sample->pid << 32 | (u32)sample->tid;
	if (memo->flags & PMUX_KEY_OF_COMM)
		key[SCOPE_COMM] = pmux_word_of(sample->task->comm);
	if ((memo->flags & PMUX_KEY_OF_TASK) && !pmux_resolve_stretch(resolver, sample, &stretch))
		return (struct scope){};
	if (memo->flags & PMUX_KEY_OF_CODE) {
		key[SCOPE_SPACE] = pmux_word_of(stretch.space);
		key[SCOPE_MAPPED] = stretch.mapped;
		key[SCOPE_KERNEL_MAPPED] = stretch.kernel_mapped;
	}
	return (struct scope){
		.number = 1 + pmux_tally_number(&memo->scopes, key, SCOPE_WORDS),
		.context = context_of(&sample->hw),
		.from = stretch.from,
		.until = stretch.until,
	};
}

void pmux_memo_learn(struct pmux_memo *memo, struct pmux_resolver *resolver,
		     const struct pmux_sample *sample, size_t entry)
{
	struct scope *scope = &memo->scope;
	struct likeness likeness;

	if (!memo->extent->spe)
		return;
	if (!scope->number || scope->context != context_of(&sample->hw) ||
	    sample->time < scope->from || sample->time > scope->until)
		*scope = scope_of(memo, resolver, sample);
	likeness = likeness_of(&sample->hw, scope->number, memo->flags, memo->memory);
	memo->slots[slot_of(likeness, memo->slot_count)] = (struct slot){ likeness, entry };
}
