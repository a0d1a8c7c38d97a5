// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two passes. The first counts only evidence of contention, which is rare, by
 * line. The second gathers every access to the lines that the first suspects.
 */
#include <stdlib.h>
#include <string.h>

#include "hist/c2c.h"
#include "hist/c2c_classify.h"
#include "profile/for_each.h"
#include "profile/resolve_data.h"
#include "util/alloc.h"
#include "util/compare.h"
#include "util/hashmap.h"

/* A line is its physical address if that was recorded, or else a process's address. */
enum { LINE_ADDRESS, LINE_OWNER, LINE_WORDS };
enum { SUSPECT_PEER_LOADS, SUSPECT_OTHER_MISSES, SUSPECT_PERIOD, SUSPECT_CPUS, SUSPECT_WORDS };
enum { ACCESS_LINE, ACCESS_VA, ACCESS_ACTOR, ACCESS_MAP, ACCESS_PC, ACCESS_WORDS };
/* An access's values are its counts and then these, which are looked up once and not summed. */
enum {
	ACCESS_TASK = PMUX_C2C_NR_COUNTS,
	ACCESS_VARIABLE,
	ACCESS_WITHIN,
	ACCESS_MAPPING,
	ACCESS_VALUES
};

#define OWNER_PHYSICAL	BIT_ULL(32)
#define OWNER_KERNEL	BIT_ULL(33)
#define ACTOR_IS_CPU	BIT_ULL(32)
#define MANY_CPUS	UINT64_MAX
/* Suspects examined for each line wanted: some prove to be lines that are only read. */
#define SPARE_SUSPECTS	16

struct c2c_pass {
	const struct pmux_c2c_options *options;
	struct pmux_c2c c2c;
	struct pmux_hashmap counts;	/* of the pass under way */
	struct pmux_hashmap chosen;	/* lines, the most suspect first */
};

struct c2c_worker {
	const struct c2c_pass *search;
	u64 line_mask;
	struct pmux_hashmap counts;
	u64 loads, stores, sourced_loads;
};

static void *start_thread(void *context)
{
	struct c2c_worker *thread = pmux_calloc(1, sizeof(*thread));
	const struct c2c_pass *search = context;

	thread->search = search;
	thread->line_mask = ~(u64)(search->options->line_bytes - 1);
	pmux_hashmap_init(&thread->counts, search->counts.key_words,
			  search->counts.entry_words - search->counts.key_words);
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

/* The count that shows @sample's contention, or PMUX_C2C_NR_COUNTS if it shows none. */
static enum pmux_c2c_count evidence_of(const struct pmux_sample *sample, bool sourced)
{
	if (sample->hw.op == PMUX_OP_LOAD && sourced) {
		struct pmux_mem_level level = pmux_sample_mem_level(sample);

		return level.peer || level.modified ? PMUX_C2C_PEER_LOADS : PMUX_C2C_NR_COUNTS;
	}
	return sample->hw.events & PMUX_SPE_EV_L1D_REFILL ? PMUX_C2C_OTHER_MISSES :
	       PMUX_C2C_NR_COUNTS;
}

void pmux_c2c_count(u64 counts[PMUX_C2C_NR_COUNTS], const struct pmux_sample *sample)
{
	enum pmux_c2c_count evidence = evidence_of(sample, has_source(sample));

	counts[is_write(&sample->hw) ? PMUX_C2C_STORES : PMUX_C2C_LOADS]++;
	if (evidence != PMUX_C2C_NR_COUNTS) {
		counts[evidence]++;
		counts[PMUX_C2C_LATENCY] += sample->hw.lat_total;
		counts[PMUX_C2C_PERIOD] += pmux_sample_period(sample);
	}
}

static void line_of(const struct c2c_worker *thread, const struct pmux_sample *sample, u64 *key)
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
	struct c2c_worker *thread = state;
	enum pmux_c2c_count evidence;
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
	if (likely(evidence == PMUX_C2C_NR_COUNTS))
		return;

	line_of(thread, sample, key);
	suspect = pmux_hashmap_at(&thread->counts, key);
	suspect[evidence == PMUX_C2C_PEER_LOADS ? SUSPECT_PEER_LOADS : SUSPECT_OTHER_MISSES]++;
	suspect[SUSPECT_PERIOD] += pmux_sample_period(sample);
	suspect[SUSPECT_CPUS] = join_cpus(suspect[SUSPECT_CPUS],
					  sample->cpu < 0 ? MANY_CPUS : (u64)sample->cpu + 1);
}

static void merge_evidence(void *context, void *state)
{
	struct c2c_pass *search = context;
	struct c2c_worker *thread = state;

	for (size_t i = 0; i < thread->counts.count; i++) {
		u64 *into = pmux_hashmap_at(&search->counts, pmux_hashmap_key(&thread->counts, i));
		const u64 *from = pmux_hashmap_values(&thread->counts, i);

		into[SUSPECT_PEER_LOADS] += from[SUSPECT_PEER_LOADS];
		into[SUSPECT_OTHER_MISSES] += from[SUSPECT_OTHER_MISSES];
		into[SUSPECT_PERIOD] += from[SUSPECT_PERIOD];
		into[SUSPECT_CPUS] = join_cpus(into[SUSPECT_CPUS], from[SUSPECT_CPUS]);
		search->c2c.peer_loads += from[SUSPECT_PEER_LOADS];
	}
	search->c2c.loads += thread->loads;
	search->c2c.stores += thread->stores;
	search->c2c.sourced_loads += thread->sourced_loads;
	pmux_hashmap_free(&thread->counts);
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

static void choose_lines(struct c2c_pass *search)
{
	const u64 **suspects = pmux_calloc(search->counts.count, sizeof(*suspects));
	struct pmux_c2c *c2c = &search->c2c;
	size_t count = 0;

	for (size_t i = 0; i < search->counts.count; i++) {
		const u64 *entry = pmux_hashmap_key(&search->counts, i);

		if (suspicion_of(entry) < MAX(search->options->threshold, 1))
			continue;
		suspects[count++] = entry;
		c2c->period += entry[LINE_WORDS + SUSPECT_PERIOD];
	}
	qsort(suspects, count, sizeof(*suspects), compare_suspects);
	c2c->unlisted = count;
	if (search->options->max_lines && search->options->max_lines < count / SPARE_SUSPECTS)
		count = search->options->max_lines * SPARE_SUSPECTS;
	for (size_t i = 0; i < count; i++)
		pmux_hashmap_at(&search->chosen, suspects[i]);
	free(suspects);
}

static void collect_access(void *state, struct pmux_resolver *resolver,
			   const struct pmux_sample *sample)
{
	u64 line_key[LINE_WORDS], key[ACCESS_WORDS], *access;
	struct c2c_worker *thread = state;
	u32 slot;

	if (!is_access(&sample->hw))
		return;
	line_of(thread, sample, line_key);
	slot = *pmux_hashmap_slot(&thread->search->chosen, line_key, LINE_WORDS);
	if (!slot)
		return;

	key[ACCESS_LINE] = slot - 1;
	key[ACCESS_VA] = sample->hw.va;
	key[ACCESS_ACTOR] = sample->tid > 0 ? (u32)sample->tid : ACTOR_IS_CPU | (u32)sample->cpu;
	key[ACCESS_MAP] = pmux_word_of(sample->map);
	key[ACCESS_PC] = sample->hw.pc;
	access = pmux_hashmap_at(&thread->counts, key);
	if (!access[ACCESS_TASK]) {
		access[ACCESS_TASK] = pmux_word_of(sample->task);
		access[ACCESS_VARIABLE] =
			pmux_word_of(pmux_resolve_variable(resolver, sample,
							   &access[ACCESS_WITHIN]));
		access[ACCESS_MAPPING] = pmux_word_of(pmux_resolve_data_mapping(resolver, sample));
	}
	pmux_c2c_count(access, sample);
}

static void merge_accesses(void *context, void *state)
{
	struct c2c_pass *search = context;
	struct c2c_worker *thread = state;

	for (size_t i = 0; i < thread->counts.count; i++) {
		u64 *into = pmux_hashmap_at(&search->counts, pmux_hashmap_key(&thread->counts, i));
		const u64 *from = pmux_hashmap_values(&thread->counts, i);

		for (size_t word = 0; word < ACCESS_VALUES; word++)
			into[word] = from[word] + (word < PMUX_C2C_NR_COUNTS ? into[word] : 0);
	}
	pmux_hashmap_free(&thread->counts);
	free(thread);
}

static void add_access(const struct c2c_pass *search, struct pmux_resolver *resolver,
		       struct pmux_c2c_line *line, const u64 *key)
{
	const struct pmux_map *map = pmux_pointer_of(key[ACCESS_MAP]);
	struct pmux_c2c_access *access = pmux_array_push(line->accesses, line->nr_accesses);
	const u64 *values = key + ACCESS_WORDS;
	const struct pmux_task *task = pmux_pointer_of(values[ACCESS_TASK]);
	const struct pmux_sym *variable = pmux_pointer_of(values[ACCESS_VARIABLE]);
	u64 code = key[ACCESS_PC] - (map ? map->bias : 0), start;
	bool is_cpu = key[ACCESS_ACTOR] & ACTOR_IS_CPU;

	access->offset = key[ACCESS_VA] % search->options->line_bytes;
	access->pid = is_cpu ? -1 : task->pid;
	access->tid = is_cpu ? -1 : (s32)key[ACCESS_ACTOR];
	access->cpu = is_cpu ? (s32)key[ACCESS_ACTOR] : -1;
	access->comm = task->comm;
	access->function = pmux_resolve_function(resolver, map, key[ACCESS_PC]);
	pmux_c2c_access_describe(access, code, variable, values[ACCESS_WITHIN]);
	access->data = pmux_resolve_access_at(resolver, map, key[ACCESS_PC], key[ACCESS_VA], variable,
					      values[ACCESS_WITHIN]);
	if (access->data.by_helper && !variable)
		access->callers = pmux_resolve_accesses(resolver, map, key[ACCESS_PC]);
	memcpy(access->counts, values, sizeof(access->counts));
	line->mapping = line->mapping ?: pmux_pointer_of(values[ACCESS_MAPPING]);
	/* Processes may map one physical line at different addresses. */
	start = key[ACCESS_VA] - access->offset;
	line->address = line->nr_accesses == 1 ? start : MIN(line->address, start);
}

static void free_line(struct pmux_c2c_line *line)
{
	for (size_t i = 0; i < line->nr_accesses; i++) {
		free(line->accesses[i].variable);
		free(line->accesses[i].source);
	}
	free(line->accesses);
}

static int compare_access_lines(const void *left, const void *right)
{
	const u64 *a = *(const u64 * const *)left, *b = *(const u64 * const *)right;

	return pmux_compare(a[ACCESS_LINE], b[ACCESS_LINE]);
}

/* List @line, unless it only had misses and no one was seen to write it. */
static void classify_line(struct c2c_pass *search, struct pmux_c2c_line *line, const u64 *key)
{
	struct pmux_c2c *c2c = &search->c2c;

	line->physical = key[LINE_OWNER] == OWNER_PHYSICAL ? key[LINE_ADDRESS] : 0;
	pmux_c2c_classify(line, search->options->line_bytes);
	c2c->unlisted--;
	if (line->kind != PMUX_C2C_UNCLEAR || line->counts[PMUX_C2C_PEER_LOADS]) {
		*pmux_array_push(c2c->lines, c2c->count) = *line;
	} else {
		c2c->period -= line->counts[PMUX_C2C_PERIOD];
		free_line(line);
	}
}

/* Resolving accesses is the costly part, so stop once there are enough lines. */
static void classify_lines(struct pmux_recording *recording, struct c2c_pass *search)
{
	size_t limit = search->options->max_lines ?: SIZE_MAX, count = search->counts.count;
	struct pmux_resolver *resolver = pmux_resolver_new(recording);
	const u64 **accesses = pmux_calloc(count, sizeof(*accesses));

	for (size_t i = 0; i < count; i++)
		accesses[i] = pmux_hashmap_key(&search->counts, i);
	qsort(accesses, count, sizeof(*accesses), compare_access_lines);
	for (size_t i = 0; i < count && search->c2c.count < limit;) {
		struct pmux_c2c_line line = {};
		u64 number = accesses[i][ACCESS_LINE];

		while (i < count && accesses[i][ACCESS_LINE] == number)
			add_access(search, resolver, &line, accesses[i++]);
		classify_line(search, &line, pmux_hashmap_key(&search->chosen, number));
	}
	free(accesses);
	pmux_resolver_free(resolver);
}

struct pmux_c2c pmux_c2c_find(struct pmux_recording *recording,
			      const struct pmux_c2c_options *options)
{
	static const struct pmux_sample_ops first = {
		.start = start_thread, .sample = find_evidence, .finish = merge_evidence,
	}, second = {
		.start = start_thread, .sample = collect_access, .finish = merge_accesses,
	};
	struct c2c_pass search = { .options = options };

	pmux_hashmap_init(&search.chosen, LINE_WORDS, 0);
	pmux_hashmap_init(&search.counts, LINE_WORDS, SUSPECT_WORDS);
	pmux_for_each_sample(recording, &first, &search);
	choose_lines(&search);
	pmux_hashmap_free(&search.counts);

	pmux_hashmap_init(&search.counts, ACCESS_WORDS, ACCESS_VALUES);
	if (search.chosen.count)
		pmux_for_each_sample(recording, &second, &search);
	classify_lines(recording, &search);
	pmux_hashmap_free(&search.counts);
	pmux_hashmap_free(&search.chosen);
	return search.c2c;
}

void pmux_c2c_free(struct pmux_c2c *c2c)
{
	for (size_t i = 0; i < c2c->count; i++)
		free_line(&c2c->lines[i]);
	free(c2c->lines);
}
