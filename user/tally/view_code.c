// SPDX-License-Identifier: GPL-2.0-only
/*
 * Latency and misses by code. Each sampled instruction of the hottest functions is an item, and
 * comes with its listing. Any other function is one item.
 */
#include <stdlib.h>

#include "report/annotate_table.h"
#include "tally/view.h"
#include "util/alloc.h"

#define FUNCTIONS_ANNOTATED	30	/* for each event; each takes a run of objdump */
#define MOST_INSTRUCTIONS	20000	/* sampled ones, in all the listings */
#define WHOLE_FUNCTION		UINT64_MAX

enum { KEY_FUNCTION, KEY_OFFSET, KEY_WORDS };

const char *const pmux_insn_measures[PMUX_INSN_PARTS] = {
	[PMUX_INSN_SAMPLES] = "samples",
	[PMUX_INSN_PERIOD] = "period",
	[PMUX_INSN_TIMED] = "timed",
	[PMUX_INSN_LATENCY] = "latency",
	[PMUX_INSN_ACCESSES] = "accesses",
	[PMUX_INSN_L1_MISSES] = "l1",
	[PMUX_INSN_LLC_MISSES] = "llc",
	[PMUX_INSN_TLB_MISSES] = "tlb",
	[PMUX_INSN_BRANCHES] = "branches",
	[PMUX_INSN_MISPREDICTED] = "mispredicted",
};

struct code {
	struct pmux_insn_hists hists;
	struct pmux_hashmap annotated;	/* (event, function) -> its struct pmux_insn_hist */
};

/* The events take turns, so that the first leaves room for the others. */
static void *choose_functions(struct pmux_recording *recording)
{
	struct code *code = pmux_calloc(1, sizeof(*code));
	size_t room = MOST_INSTRUCTIONS;

	code->hists = pmux_insn_hists_build(recording);
	pmux_hashmap_init(&code->annotated, 2, 1);
	for (size_t turn = 0; turn < FUNCTIONS_ANNOTATED; turn++) {
		const struct pmux_perf_event *served = NULL;

		pmux_array_for_each(hist, code->hists.functions, code->hists.count) {
			u64 key[] = { pmux_word_of(hist->event), pmux_word_of(hist->function) };

			if (hist->event == served || !hist->function->symbol ||
			    hist->nr_entries > room || pmux_hashmap_find(&code->annotated, key))
				continue;
			*pmux_hashmap_at(&code->annotated, key) = pmux_word_of(hist);
			room -= hist->nr_entries;
			served = hist->event;
		}
	}
	return code;
}

static void take_sample(const void *state, struct pmux_tally *tally, const struct pmux_visit *visit)
{
	const struct pmux_sample *sample = visit->sample;
	u64 key[KEY_WORDS], measures[PMUX_INSN_PARTS] = {};
	const struct code *code = state;

	if (!visit->selected)
		return;
	key[KEY_FUNCTION] = pmux_word_of(pmux_resolve_function(visit->resolver, sample->map,
							       sample->hw.pc));
	if (pmux_hashmap_find(&code->annotated,
			      (u64[]){ pmux_word_of(sample->event), key[KEY_FUNCTION] }))
		key[KEY_OFFSET] = sample->hw.pc - sample->map->bias;
	else if (sample->hw.has & (PMUX_HAS_LAT_TOTAL | PMUX_HAS_EVENTS))
		key[KEY_OFFSET] = WHOLE_FUNCTION;
	else
		return;
	pmux_insn_count(measures, sample);
	pmux_tally_add(tally, pmux_tally_item(tally, key), measures, &visit->spot);
}

/* The page works out the figures for itself, so only the other keys are kept. */
static json_t *without_figures(json_t *row, const char *const *keys)
{
	json_t *kept = json_object();

	for (; *keys; keys++)
		json_object_set(kept, *keys, json_object_get(row, *keys));
	return kept;
}

static json_t *lines_json(const struct pmux_table *table)
{
	static const char *const keys[] = { "file", "line", "inlined", "source", NULL };
	json_t *rows = pmux_table_json(table), *row;
	size_t i;

	json_array_foreach(rows, i, row)
		json_array_set_new(rows, i, without_figures(row, keys));
	return rows;
}

/* The rows that have samples are those of @hist's entries, in the same order. */
static json_t *listing_json(const struct pmux_table *table, const struct pmux_insn_hist *hist,
			    const struct pmux_tally *tally)
{
	static const char *const plain[] = { "address", "instruction", NULL };
	static const char *const sampled[] = {
		"address", "instruction", "file", "line", "inlined", NULL
	};
	const struct pmux_insn_entry *entry = hist->entries;
	json_t *rows = pmux_table_json(table), *row;
	size_t i;

	json_array_foreach(rows, i, row) {
		u32 slot = 0;

		if (json_object_get(row, "samples"))
			slot = *pmux_hashmap_slot(&tally->items, (u64[]){
				pmux_word_of(hist->function), entry++->offset }, KEY_WORDS);
		row = without_figures(row, slot ? sampled : plain);
		json_object_set_new(row, "item", slot ? json_integer(slot - 1) : NULL);
		json_array_set_new(rows, i, row);
	}
	return rows;
}

static json_t *annotation_json(const struct pmux_insn_hist *hist, const struct pmux_tally *tally,
			       struct pmux_names *names)
{
	struct pmux_annotation annotation = { .readable = true, .abridged = true };
	json_t *json;

	pmux_annotate_lines(&annotation, hist);
	pmux_annotate_instructions(&annotation, hist);
	json = json_pack("{so,so,so,so*}",
			 "name", pmux_json_count(pmux_names_function(names, hist->function)),
			 "lines", lines_json(&annotation.lines),
			 "listing", listing_json(&annotation.instructions, hist, tally),
			 "no_code", pmux_json_text(annotation.no_code));
	pmux_annotation_free(&annotation);
	return json;
}

static json_t *code_json(const void *state, const struct pmux_tally *tally,
			 struct pmux_view_output *output)
{
	size_t count = tally->items.count, *numbers = pmux_calloc(count, sizeof(*numbers));
	u64 *names = pmux_calloc(count, sizeof(*names));
	json_t *annotations = json_array(), *json;
	const struct code *code = state;

	for (size_t i = 0; i < code->annotated.count; i++) {
		const struct pmux_insn_hist *hist =
			pmux_pointer_of(*pmux_hashmap_values(&code->annotated, i));

		if (hist->event == output->event)
			json_array_append_new(annotations,
					      annotation_json(hist, tally, &output->names));
	}
	for (size_t i = 0; i < count; i++) {
		const u64 *key = pmux_hashmap_key(&tally->items, i);

		numbers[i] = i;
		names[i] = pmux_names_function(&output->names, pmux_pointer_of(key[KEY_FUNCTION]));
	}
	json = json_pack("{so,so,so}", "names", pmux_tally_column(names, count, 1),
			 "tally", pmux_tally_json(tally, pmux_insn_measures, numbers, count),
			 "annotations", annotations);
	free(names);
	free(numbers);
	return json;
}

static void free_code(void *state, struct pmux_view_output *output)
{
	struct code *code = state;

	pmux_insn_hists_free(&code->hists);
	pmux_hashmap_free(&code->annotated);
	free(code);
}

const struct pmux_view pmux_code_view = {
	.name = "code",
	.key_words = KEY_WORDS,
	.nr_measures = PMUX_INSN_PARTS,
	.most_rows = 200000,
	.prepare = choose_functions,
	.take = take_sample,
	.json = code_json,
	.finish = free_code,
};
