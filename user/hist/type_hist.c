// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "hist/c2c.h"
#include "hist/type_hist.h"
#include "profile/for_each.h"
#include "profile/resolve_data.h"
#include "util/alloc.h"
#include "util/compare.h"

/* Past so many rows, a nested struct gets one for all its members. */
#define ROWS_MAX	4096

/* With no type, all the event's loads and stores. With no size, the member is not known. */
enum { KEY_EVENT, KEY_TYPE, KEY_OFFSET, KEY_SIZE };

static void *start_thread(void *context)
{
	struct pmux_hashmap *sums = pmux_calloc(1, sizeof(*sums));

	pmux_hashmap_init(sums, PMUX_TYPE_KEY_WORDS, PMUX_TYPE_SUM_WORDS);
	return sums;
}

static void finish_thread(void *context, void *state)
{
	pmux_hashmap_absorb(context, state);
	free(state);
}

/* Count a sample for the struct at @place, which is the accessed object or one inside it. */
static void count_in(struct pmux_hashmap *sums, const struct pmux_sample *sample,
		     const struct pmux_access *access, struct pmux_place place)
{
	const struct pmux_type *type = place.type;
	u64 *sum;

	if (type->kind != PMUX_TYPE_STRUCT || !type->size || !pmux_place_member(place))
		return;
	sum = pmux_hashmap_at(sums, (u64[]){
		pmux_word_of(sample->event), pmux_word_of(type), pmux_place_fold(place).offset,
		access->kind == PMUX_ACCESS_FIELD ? MAX(access->size, 1) : 0,
	});
	pmux_insn_count(sum, sample);
	sum[PMUX_TYPE_SUM_STORES] += sample->hw.op == PMUX_OP_STORE;
	if (!(sample->hw.has & PMUX_HAS_VA) || access->stride % type->size ||
	    (access->stride && type->is_open))
		return;
	sum[PMUX_TYPE_SUM_PLACED]++;
	sum[PMUX_TYPE_SUM_LINE_ALIGNED] += !((sample->hw.va - place.offset) % PMUX_CACHE_LINE_BYTES);
}

void pmux_type_sums_add(void *sums, struct pmux_resolver *resolver,
			const struct pmux_sample *sample)
{
	u64 all[PMUX_TYPE_KEY_WORDS] = { pmux_word_of(sample->event) };
	struct pmux_access access;
	struct pmux_place place;

	if (sample->hw.op != PMUX_OP_LOAD && sample->hw.op != PMUX_OP_STORE)
		return;
	pmux_insn_count(pmux_hashmap_at(sums, all), sample);
	access = pmux_resolve_access(resolver, sample);
	place = access.place;
	if (access.kind == PMUX_ACCESS_TYPE)
		count_in(sums, sample, &access, place);
	if (access.kind != PMUX_ACCESS_FIELD)
		return;
	do {
		count_in(sums, sample, &access, place);
		pmux_array_for_each(base, place.type->bases, place.type->nr_bases)
			if (base->offset <= place.offset)
				count_in(sums, sample, &access,
					 (struct pmux_place){ base->type, place.offset - base->offset });
	} while (pmux_place_enter(&place));
}

/* @end is where the rows so far end. */
static void add_hole(struct pmux_type_hist *hist, u64 end, u64 next)
{
	if (end < next && !hist->type->is_partial)
		*pmux_array_push(hist->rows, hist->nr_rows) =
			(struct pmux_member_row){ .offset = end, .size = next - end };
}

static void add_rows(struct pmux_type_hist *hist, const struct pmux_type *type, const char *prefix,
		     u64 start, u64 *end)
{
	pmux_array_for_each(member, type->members, type->nr_members) {
		char *name = pmux_format("%s%s%s", prefix, *prefix ? "." : "", member->name);
		u64 offset = start + member->offset;

		if (member->type->kind == PMUX_TYPE_STRUCT && !pmux_type_hides_members(member->type) &&
		    hist->nr_rows < ROWS_MAX) {
			add_rows(hist, member->type, name, offset, end);
			free(name);
			continue;
		}
		add_hole(hist, *end, offset);
		*pmux_array_push(hist->rows, hist->nr_rows) = (struct pmux_member_row){
			.name = name, .type_name = member->type->name,
			.offset = offset, .size = member->size, .bits = member->bits,
		};
		*end = MAX(*end, offset + member->size);
	}
}

static struct pmux_type_hist new_hist(const u64 *key, const struct pmux_hashmap *sums)
{
	const struct pmux_type *type = pmux_pointer_of(key[KEY_TYPE]);
	u64 all[PMUX_TYPE_KEY_WORDS] = { key[KEY_EVENT] };
	struct pmux_type_hist hist = {
		.event = pmux_pointer_of(key[KEY_EVENT]),
		.type = type,
		.name = type->name,
		.size = type->size,
		.event_period = pmux_hashmap_find(sums, all)[PMUX_INSN_PERIOD],
	};
	u64 end = 0;

	add_rows(&hist, type, "", 0, &end);
	if (!type->is_open)
		add_hole(&hist, end, type->size);
	return hist;
}

bool pmux_type_hist_has(const struct pmux_type_hist *hist, const u64 *key)
{
	const struct pmux_type *type = pmux_pointer_of(key[KEY_TYPE]);

	return type && key[KEY_EVENT] == pmux_word_of(hist->event) && type->name == hist->name &&
	       type->layout == hist->type->layout;
}

bool pmux_member_row_has(const struct pmux_type_hist *hist, const struct pmux_member_row *row,
			 const u64 *key)
{
	bool runs_on = hist->type->is_open && row == &hist->rows[hist->nr_rows - 1];
	u64 start = key[KEY_OFFSET], end = start + key[KEY_SIZE];

	return row->name && start < end && end > row->offset &&
	       (start < row->offset + row->size || runs_on);
}

static void add_sum(struct pmux_type_hist *hist, const u64 *key, const u64 *sum)
{
	const struct pmux_insn_stat *stat = (const struct pmux_insn_stat *)sum;

	pmux_insn_stat_add(&hist->stat, stat);
	hist->placed += sum[PMUX_TYPE_SUM_PLACED];
	hist->line_aligned += sum[PMUX_TYPE_SUM_LINE_ALIGNED];
	if (!key[KEY_SIZE])
		hist->unresolved += stat->of[PMUX_INSN_SAMPLES];
	pmux_array_for_each(row, hist->rows, hist->nr_rows) {
		if (!pmux_member_row_has(hist, row, key))
			continue;
		pmux_insn_stat_add(&row->stat, stat);
		row->stores += sum[PMUX_TYPE_SUM_STORES];
	}
}

static int compare_hists(const void *left, const void *right)
{
	const struct pmux_type_hist *a = left, *b = right;

	return pmux_compare(a->event->index, b->event->index) ?:
	       pmux_compare(b->stat.of[PMUX_INSN_PERIOD], a->stat.of[PMUX_INSN_PERIOD]) ?:
	       pmux_compare(b->size, a->size) ?: strcmp(a->name, b->name);
}

struct pmux_type_hists pmux_type_hists_of(const struct pmux_hashmap *sums)
{
	struct pmux_type_hists type_hists = {};
	struct pmux_hashmap numbers;

	pmux_hashmap_init(&numbers, 3, 0);
	for (size_t i = 0; i < sums->count; i++) {
		const u64 *key = pmux_hashmap_key(sums, i);
		const struct pmux_type *type = pmux_pointer_of(key[KEY_TYPE]);
		size_t number;

		if (!type)
			continue;
		number = pmux_hashmap_number(&numbers, (u64[]){ key[KEY_EVENT], pmux_word_of(type->name),
								type->layout }, 3);
		if (number >= type_hists.count)
			*pmux_array_push(type_hists.types, type_hists.count) = new_hist(key, sums);
		add_sum(&type_hists.types[number], key, pmux_hashmap_values(sums, i));
	}
	pmux_hashmap_free(&numbers);
	if (type_hists.count)
		qsort(type_hists.types, type_hists.count, sizeof(*type_hists.types), compare_hists);
	return type_hists;
}

struct pmux_type_hists pmux_type_hists_build(struct pmux_recording *recording)
{
	static const struct pmux_sample_ops ops = {
		.start = start_thread, .sample = pmux_type_sums_add, .finish = finish_thread,
	};
	struct pmux_type_hists type_hists;
	struct pmux_hashmap sums;

	pmux_hashmap_init(&sums, PMUX_TYPE_KEY_WORDS, PMUX_TYPE_SUM_WORDS);
	pmux_for_each_sample(recording, &ops, &sums);
	type_hists = pmux_type_hists_of(&sums);
	pmux_hashmap_free(&sums);
	return type_hists;
}

void pmux_type_hists_free(struct pmux_type_hists *type_hists)
{
	pmux_array_for_each(hist, type_hists->types, type_hists->count) {
		pmux_array_for_each(row, hist->rows, hist->nr_rows)
			free(row->name);
		free(hist->rows);
	}
	free(type_hists->types);
}
