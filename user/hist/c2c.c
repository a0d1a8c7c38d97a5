// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two passes. The first counts only evidence of contention, which is rare, by
 * line. The second gathers every access to the lines that the first suspects.
 */
#include <stdlib.h>
#include <string.h>

#include "hist/c2c.h"
#include "profile/for_each.h"
#include "util/alloc.h"
#include "util/compare.h"

/* A line is its physical address if that was recorded, or else a process's address. */
enum { LINE_ADDRESS, LINE_OWNER, LINE_WORDS };
enum { SUSPECT_PEER_LOADS, SUSPECT_OTHER_MISSES, SUSPECT_PERIOD, SUSPECT_CPUS, SUSPECT_WORDS };
enum { USE_LINE, USE_VA, USE_ACTOR, USE_IMAGE, USE_PC, USE_WORDS };
/* After a use's counts come things that are found once, and not added up. */
enum { USE_TASK = PMUX_C2C_ACCESS_COUNTS, USE_VARIABLE, USE_WITHIN, USE_MAPPING, USE_VALUES };

#define OWNER_PHYSICAL	BIT_ULL(32)
#define OWNER_KERNEL	BIT_ULL(33)
#define ACTOR_IS_CPU	BIT_ULL(32)
#define MANY_CPUS	UINT64_MAX
/* Suspects examined for each line wanted: some prove to be lines that are only read. */
#define SPARE_SUSPECTS	16

struct search {
	const struct pmux_c2c_options *options;
	struct pmux_c2c sharing;
	struct pmux_hashmap tally;	/* of the pass under way */
	struct pmux_hashmap chosen;	/* lines, the most suspect first */
};

struct thread {
	const struct search *search;
	u64 line_mask;
	struct pmux_hashmap tally;
	u64 loads, stores, sourced_loads;
};

static void *start_thread(void *context)
{
	struct thread *thread = pmux_calloc(1, sizeof(*thread));
	const struct search *search = context;

	thread->search = search;
	thread->line_mask = ~(u64)(search->options->line_bytes - 1);
	pmux_hashmap_init(&thread->tally, search->tally.key_words,
			  search->tally.entry_words - search->tally.key_words);
	return thread;
}

static bool is_access(const struct pmux_spe_record *hw)
{
	return (hw->op == PMUX_OP_LOAD || hw->op == PMUX_OP_STORE) && (hw->has & PMUX_HAS_VA);
}

/* An atomic writes, whichever of the two the core calls it. */
static bool is_write(const struct pmux_spe_record *hw)
{
	return hw->op == PMUX_OP_STORE || (hw->op_bits & 0xe6) == 0x06;
}

static bool has_source(const struct pmux_sample *sample)
{
	return sample->event->spe ? pmux_sample_source(sample) != NULL : sample->data_source != 0;
}

/* PMUX_C2C_ACCESS_PEER_LOADS, PMUX_C2C_ACCESS_OTHER_MISSES, or PMUX_C2C_ACCESS_COUNTS if it shows nothing. */
static enum pmux_c2c_access_count evidence_of(const struct pmux_sample *sample, bool sourced)
{
	if (sample->hw.op == PMUX_OP_LOAD && sourced) {
		struct pmux_mem_level access = pmux_sample_mem_level(sample);

		return access.peer || access.modified ? PMUX_C2C_ACCESS_PEER_LOADS : PMUX_C2C_ACCESS_COUNTS;
	}
	return sample->hw.events & PMUX_SPE_EV_L1D_REFILL ? PMUX_C2C_ACCESS_OTHER_MISSES : PMUX_C2C_ACCESS_COUNTS;
}

static void line_of(const struct thread *thread, const struct pmux_sample *sample, u64 *key)
{
	const struct pmux_spe_record *hw = &sample->hw;
	bool physical = (hw->has & PMUX_HAS_PA) && hw->pa;

	key[LINE_ADDRESS] = (physical ? hw->pa : hw->va) & thread->line_mask;
	key[LINE_OWNER] = physical ? OWNER_PHYSICAL : (s64)hw->va < 0 ? OWNER_KERNEL :
			  (u32)sample->pid;
}

/* 0 for none, a CPU's number plus one, or MANY_CPUS. */
static u64 join_cpus(u64 a, u64 b)
{
	return !a || a == b ? b : MANY_CPUS;
}

static void find_evidence(void *state, struct pmux_resolver *resolver,
			  const struct pmux_sample *sample)
{
	struct thread *thread = state;
	enum pmux_c2c_access_count evidence;
	u64 key[LINE_WORDS], *suspect;
	bool load, sourced;

	if (!is_access(&sample->hw))
		return;
	load = sample->hw.op == PMUX_OP_LOAD;
	sourced = load && has_source(sample);
	thread->loads += load;
	thread->stores += !load;
	thread->sourced_loads += sourced;
	evidence = evidence_of(sample, sourced);
	if (likely(evidence == PMUX_C2C_ACCESS_COUNTS))
		return;

	line_of(thread, sample, key);
	suspect = pmux_hashmap_at(&thread->tally, key);
	suspect[evidence == PMUX_C2C_ACCESS_PEER_LOADS ? SUSPECT_PEER_LOADS : SUSPECT_OTHER_MISSES]++;
	suspect[SUSPECT_PERIOD] += pmux_sample_period(sample);
	suspect[SUSPECT_CPUS] = join_cpus(suspect[SUSPECT_CPUS],
					  sample->cpu < 0 ? MANY_CPUS : (u64)sample->cpu + 1);
}

static void merge_evidence(void *context, void *state)
{
	struct search *search = context;
	struct thread *thread = state;

	for (size_t i = 0; i < thread->tally.count; i++) {
		u64 *into = pmux_hashmap_at(&search->tally, pmux_hashmap_key(&thread->tally, i));
		const u64 *from = pmux_hashmap_values(&thread->tally, i);

		into[SUSPECT_PEER_LOADS] += from[SUSPECT_PEER_LOADS];
		into[SUSPECT_OTHER_MISSES] += from[SUSPECT_OTHER_MISSES];
		into[SUSPECT_PERIOD] += from[SUSPECT_PERIOD];
		into[SUSPECT_CPUS] = join_cpus(into[SUSPECT_CPUS], from[SUSPECT_CPUS]);
		search->sharing.peer_loads += from[SUSPECT_PEER_LOADS];
	}
	search->sharing.loads += thread->loads;
	search->sharing.stores += thread->stores;
	search->sharing.sourced_loads += thread->sourced_loads;
	pmux_hashmap_free(&thread->tally);
	free(thread);
}

/* @entry is a line's key, then its values. One CPU's misses alone are just misses. */
static u64 suspicion_of(const u64 *entry)
{
	const u64 *values = entry + LINE_WORDS;

	if (!values[SUSPECT_PEER_LOADS] && values[SUSPECT_CPUS] != MANY_CPUS)
		return 0;
	return values[SUSPECT_PEER_LOADS] + values[SUSPECT_OTHER_MISSES];
}

static int compare_suspects(const void *left, const void *right)
{
	const u64 *a = *(const u64 * const *)left, *b = *(const u64 * const *)right;

	return pmux_compare(b[LINE_WORDS + SUSPECT_PERIOD], a[LINE_WORDS + SUSPECT_PERIOD]) ?:
	       pmux_compare(a[LINE_ADDRESS], b[LINE_ADDRESS]) ?:
	       pmux_compare(a[LINE_OWNER], b[LINE_OWNER]);
}

static void choose_lines(struct search *search)
{
	const u64 **suspects = pmux_calloc(search->tally.count, sizeof(*suspects));
	struct pmux_c2c *sharing = &search->sharing;
	size_t count = 0;

	for (size_t i = 0; i < search->tally.count; i++) {
		const u64 *entry = pmux_hashmap_key(&search->tally, i);

		if (suspicion_of(entry) < MAX(search->options->threshold, 1))
			continue;
		suspects[count++] = entry;
		sharing->period += entry[LINE_WORDS + SUSPECT_PERIOD];
	}
	qsort(suspects, count, sizeof(*suspects), compare_suspects);
	sharing->unlisted = count;
	if (search->options->most_lines && search->options->most_lines < count / SPARE_SUSPECTS)
		count = search->options->most_lines * SPARE_SUSPECTS;
	for (size_t i = 0; i < count; i++)
		pmux_hashmap_at(&search->chosen, suspects[i]);
	free(suspects);
}

static void find_use(void *state, struct pmux_resolver *resolver, const struct pmux_sample *sample)
{
	u64 line_key[LINE_WORDS], key[USE_WORDS], *use;
	struct thread *thread = state;
	enum pmux_c2c_access_count evidence;
	u32 slot;

	if (!is_access(&sample->hw))
		return;
	line_of(thread, sample, line_key);
	slot = *pmux_hashmap_slot(&thread->search->chosen, line_key, LINE_WORDS);
	if (!slot)
		return;

	key[USE_LINE] = slot - 1;
	key[USE_VA] = sample->hw.va;
	key[USE_ACTOR] = sample->tid > 0 ? (u32)sample->tid : ACTOR_IS_CPU | (u32)sample->cpu;
	key[USE_IMAGE] = pmux_word_of(sample->image);
	key[USE_PC] = sample->hw.pc;
	use = pmux_hashmap_at(&thread->tally, key);
	if (!use[USE_TASK]) {
		use[USE_TASK] = pmux_word_of(sample->task);
		use[USE_VARIABLE] = pmux_word_of(pmux_resolve_variable(resolver, sample,
								       &use[USE_WITHIN]));
		use[USE_MAPPING] = pmux_word_of(pmux_resolve_data_mapping(resolver, sample));
	}
	use[is_write(&sample->hw) ? PMUX_C2C_ACCESS_STORES : PMUX_C2C_ACCESS_LOADS]++;
	evidence = evidence_of(sample, has_source(sample));
	if (evidence != PMUX_C2C_ACCESS_COUNTS) {
		use[evidence]++;
		use[PMUX_C2C_ACCESS_LATENCY] += sample->hw.lat_total;
		use[PMUX_C2C_ACCESS_PERIOD] += pmux_sample_period(sample);
	}
}

static void merge_uses(void *context, void *state)
{
	struct search *search = context;
	struct thread *thread = state;

	for (size_t i = 0; i < thread->tally.count; i++) {
		u64 *into = pmux_hashmap_at(&search->tally, pmux_hashmap_key(&thread->tally, i));
		const u64 *from = pmux_hashmap_values(&thread->tally, i);

		for (size_t word = 0; word < USE_VALUES; word++)
			into[word] = from[word] + (word < PMUX_C2C_ACCESS_COUNTS ? into[word] : 0);
	}
	pmux_hashmap_free(&thread->tally);
	free(thread);
}

static void add_use(const struct search *search, struct pmux_resolver *resolver,
		    struct pmux_c2c_line *line, const u64 *key)
{
	const struct pmux_map *image = pmux_pointer_of(key[USE_IMAGE]);
	struct pmux_c2c_access *use = pmux_array_push(line->uses, line->use_count);
	const u64 *values = key + USE_WORDS;
	const struct pmux_task *task = pmux_pointer_of(values[USE_TASK]);
	u64 code = key[USE_PC] - (image ? image->bias : 0), start;
	bool is_cpu = key[USE_ACTOR] & ACTOR_IS_CPU;

	use->offset = key[USE_VA] % search->options->line_bytes;
	use->pid = is_cpu ? -1 : task->pid;
	use->tid = is_cpu ? -1 : (s32)key[USE_ACTOR];
	use->cpu = is_cpu ? (s32)key[USE_ACTOR] : -1;
	use->comm = task->comm;
	use->function = pmux_resolve_function(resolver, image, key[USE_PC]);
	pmux_c2c_access_describe(use, code, pmux_pointer_of(values[USE_VARIABLE]), values[USE_WITHIN]);
	memcpy(use->counts, values, sizeof(use->counts));
	line->mapping = line->mapping ?: pmux_pointer_of(values[USE_MAPPING]);
	/* Processes may map one physical line at different addresses. */
	start = key[USE_VA] - use->offset;
	line->address = line->use_count == 1 ? start : MIN(line->address, start);
}

static void free_line(struct pmux_c2c_line *line)
{
	for (size_t i = 0; i < line->use_count; i++) {
		free(line->uses[i].variable);
		free(line->uses[i].source);
	}
	free(line->uses);
}

static int compare_use_lines(const void *left, const void *right)
{
	const u64 *a = *(const u64 * const *)left, *b = *(const u64 * const *)right;

	return pmux_compare(a[USE_LINE], b[USE_LINE]);
}

/* List @line, unless it only had misses and no one was seen to write it. */
static void judge_line(struct search *search, struct pmux_c2c_line *line, const u64 *key)
{
	struct pmux_c2c *sharing = &search->sharing;

	line->physical = key[LINE_OWNER] == OWNER_PHYSICAL ? key[LINE_ADDRESS] : 0;
	pmux_c2c_classify(line, search->options->line_bytes);
	sharing->unlisted--;
	if (line->kind != PMUX_C2C_UNCLEAR || line->counts[PMUX_C2C_ACCESS_PEER_LOADS]) {
		*pmux_array_push(sharing->lines, sharing->count) = *line;
	} else {
		sharing->period -= line->counts[PMUX_C2C_ACCESS_PERIOD];
		free_line(line);
	}
}

/* Naming uses is the costly part, so stop once there are enough lines. */
static void judge_lines(struct pmux_recording *recording, struct search *search)
{
	size_t most = search->options->most_lines ?: SIZE_MAX, count = search->tally.count;
	struct pmux_resolver *resolver = pmux_resolver_new(recording);
	const u64 **uses = pmux_calloc(count, sizeof(*uses));

	for (size_t i = 0; i < count; i++)
		uses[i] = pmux_hashmap_key(&search->tally, i);
	qsort(uses, count, sizeof(*uses), compare_use_lines);
	for (size_t i = 0; i < count && search->sharing.count < most;) {
		struct pmux_c2c_line line = {};
		u64 number = uses[i][USE_LINE];

		while (i < count && uses[i][USE_LINE] == number)
			add_use(search, resolver, &line, uses[i++]);
		judge_line(search, &line, pmux_hashmap_key(&search->chosen, number));
	}
	free(uses);
	pmux_resolver_free(resolver);
}

struct pmux_c2c pmux_c2c_find(struct pmux_recording *recording,
			      const struct pmux_c2c_options *options)
{
	static const struct pmux_sample_ops first = {
		.start = start_thread, .sample = find_evidence, .finish = merge_evidence,
	}, second = {
		.start = start_thread, .sample = find_use, .finish = merge_uses,
	};
	struct search search = { .options = options };

	pmux_hashmap_init(&search.chosen, LINE_WORDS, 0);
	pmux_hashmap_init(&search.tally, LINE_WORDS, SUSPECT_WORDS);
	pmux_for_each_sample(recording, &first, &search);
	choose_lines(&search);
	pmux_hashmap_free(&search.tally);

	pmux_hashmap_init(&search.tally, USE_WORDS, USE_VALUES);
	if (search.chosen.count)
		pmux_for_each_sample(recording, &second, &search);
	judge_lines(recording, &search);
	pmux_hashmap_free(&search.tally);
	pmux_hashmap_free(&search.chosen);
	return search.sharing;
}

void pmux_c2c_free(struct pmux_c2c *sharing)
{
	for (size_t i = 0; i < sharing->count; i++)
		free_line(&sharing->lines[i]);
	free(sharing->lines);
}
