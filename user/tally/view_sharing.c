// SPDX-License-Identifier: GPL-2.0-only
/*
 * Contended cache lines. They are found and classified in the whole recording. Each has an item
 * for each use that the page lists, and one more for the rest.
 */
#include <stdlib.h>

#include "hist/c2c_classify.h"
#include "report/c2c_print.h"
#include "tally/view.h"
#include "util/alloc.h"

#define LINES_LISTED	20
#define ITEMS_A_LINE	(PMUX_C2C_ACCESSES_SHOWN + 1)

enum { KEY_LINE, KEY_OFFSET, KEY_TID, KEY_CPU, KEY_MAP, KEY_PC, KEY_WORDS };

static void *find_lines(struct pmux_recording *recording)
{
	struct pmux_c2c *c2c = pmux_calloc(1, sizeof(*c2c));

	*c2c = pmux_c2c_find(recording, &(struct pmux_c2c_options){
		.line_bytes = PMUX_CACHE_LINE_BYTES,
		.threshold = PMUX_C2C_THRESHOLD,
		.max_lines = LINES_LISTED,
	});
	return c2c;
}

/* Another process may have the same address. Its threads then match none of the line's uses. */
static void take_sample(const void *state, struct pmux_tally *tally, const struct pmux_visit *visit)
{
	const struct pmux_sample *sample = visit->sample;
	const struct pmux_spe_record *hw = &sample->hw;
	u64 offset = hw->va % PMUX_CACHE_LINE_BYTES;
	const struct pmux_c2c *c2c = state;

	if (!pmux_visit_is_access(visit) || !(hw->has & PMUX_HAS_VA))
		return;
	for (size_t i = 0; i < c2c->count; i++) {
		const struct pmux_c2c_line *line = &c2c->lines[i];
		u64 physical = hw->has & PMUX_HAS_PA ? hw->pa & -(u64)PMUX_CACHE_LINE_BYTES : 0;

		if (physical == line->physical && (physical || hw->va - offset == line->address)) {
			u64 counts[PMUX_C2C_NR_COUNTS] = {}, key[KEY_WORDS] = {
				i, offset, sample->tid > 0 ? sample->tid : -1,
				sample->tid > 0 ? -1 : sample->cpu,
				pmux_word_of(sample->map), hw->pc,
			};

			pmux_c2c_count(counts, sample);
			pmux_tally_add(tally, pmux_tally_item(tally, key), counts, &visit->spot);
		}
	}
}

static size_t item_of(const struct pmux_c2c *c2c, struct pmux_resolver *resolver, const u64 *key)
{
	const struct pmux_c2c_line *line = &c2c->lines[key[KEY_LINE]];
	const struct pmux_map *map = pmux_pointer_of(key[KEY_MAP]);
	struct pmux_c2c_access wanted = {
		.offset = key[KEY_OFFSET],
		.tid = (s32)key[KEY_TID],
		.cpu = (s32)key[KEY_CPU],
		.function = pmux_resolve_function(resolver, map, key[KEY_PC]),
	};
	size_t use = 0;

	pmux_c2c_access_describe(&wanted, key[KEY_PC] - (map ? map->bias : 0), NULL, 0);
	while (use < line->nr_accesses && pmux_c2c_access_compare(&line->accesses[use], &wanted))
		use++;
	free(wanted.source);
	return use == line->nr_accesses ? PMUX_NO_ITEM :
	       key[KEY_LINE] * ITEMS_A_LINE + MIN(use, ITEMS_A_LINE - 1);
}

static json_t *sharing_json(const void *state, const struct pmux_tally *tally,
			    struct pmux_view_output *output)
{
	static const char *const measures[PMUX_C2C_NR_COUNTS] = {
		[PMUX_C2C_LOADS] = "loads", [PMUX_C2C_STORES] = "stores",
		[PMUX_C2C_PEER_LOADS] = "peer", [PMUX_C2C_OTHER_MISSES] = "other",
		[PMUX_C2C_LATENCY] = "latency", [PMUX_C2C_PERIOD] = "period",
	};
	size_t *numbers = pmux_calloc(tally->items.count, sizeof(*numbers));
	const struct pmux_c2c *c2c = state;
	json_t *json;

	for (size_t i = 0; i < tally->items.count; i++)
		numbers[i] = item_of(c2c, output->resolver, pmux_hashmap_key(&tally->items, i));
	json = pmux_tally_json(tally, measures, numbers, c2c->count * ITEMS_A_LINE);
	free(numbers);
	return json;
}

static json_t *line_json(struct pmux_c2c_line line)
{
	size_t all = line.nr_accesses;
	struct pmux_table uses = {};
	json_t *json;

	line.nr_accesses = MIN(all, PMUX_C2C_ACCESSES_SHOWN);
	pmux_c2c_accesses_table(&line, &uses);
	json = json_pack("{so,so,so}", "advice", pmux_json_text(pmux_c2c_advice(&line)),
			 "count", pmux_json_count(all), "uses", pmux_table_for_page(&uses));
	pmux_table_free(&uses);
	return json;
}

static void write_lines(void *state, struct pmux_view_output *output)
{
	json_t *details = json_array();
	struct pmux_table lines = {};
	struct pmux_c2c *c2c = state;

	pmux_array_for_each(line, c2c->lines, c2c->count)
		json_array_append_new(details, line_json(*line));
	pmux_c2c_lines_table(c2c, &lines);
	json_object_set_new(output->data, "sharing", json_pack("{sb,so,so,so,so,si,si,ss*}",
		"measured", c2c->loads || c2c->stores, "lines", pmux_table_for_page(&lines),
		"details", details, "period", pmux_json_count(c2c->period),
		"unlisted", pmux_json_count(c2c->unlisted), "bytes", PMUX_CACHE_LINE_BYTES,
		"items_a_line", ITEMS_A_LINE, "caveat", pmux_c2c_caveat(c2c)));
	pmux_table_free(&lines);
	pmux_c2c_free(c2c);
	free(c2c);
}

const struct pmux_view pmux_sharing_view = {
	.name = "sharing",
	.key_words = KEY_WORDS,
	.nr_measures = PMUX_C2C_NR_COUNTS,
	.most_rows = 100000,
	.prepare = find_lines,
	.take = take_sample,
	.json = sharing_json,
	.finish = write_lines,
};
