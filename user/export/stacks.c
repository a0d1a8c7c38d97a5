// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "export/stacks.h"
#include "hist/calltree.h"
#include "output/json.h"
#include "profile/recording.h"
#include "report/quality.h"
#include "util/alloc.h"
#include "util/text.h"

void pmux_stacks_init(struct pmux_stacks *stacks, const struct pmux_leaves_options *options,
		      bool inlined)
{
	*stacks = (struct pmux_stacks){ .leaves = pmux_leaves_new(options), .notes = json_array() };
	pmux_code_init(&stacks->code, inlined);
	pmux_hashmap_init(&stacks->nodes, 2, 0);
}

void pmux_stacks_free(struct pmux_stacks *stacks)
{
	pmux_code_free(&stacks->code);
	pmux_hashmap_free(&stacks->nodes);
	pmux_leaves_free(stacks->leaves);
	pmux_array_for_each(event, stacks->events, stacks->nr_events)
		free(event->first.name);
	free(stacks->events);
	json_decref(stacks->notes);
}

/* Returns the number that each node of @tree has in @stacks. Commands are labels, not nodes. */
static size_t *add_nodes(struct pmux_stacks *stacks, const struct pmux_calltree *tree)
{
	size_t *numbers = pmux_calloc(tree->count, sizeof(*numbers));
	struct pmux_hashmap locations;

	pmux_hashmap_init(&locations, 2, 1);
	for (size_t i = 0; i < tree->count; i++) {
		const struct pmux_calltree_node *node = &tree->nodes[i];
		u64 *known;

		numbers[i] = PMUX_NONE;
		if (!node->function)
			continue;
		known = pmux_hashmap_at(&locations,
					(u64[]){ pmux_word_of(node->function), node->offset });
		if (!*known)
			*known = 1 + pmux_code_location(&stacks->code, node->function, node->offset);
		numbers[i] = pmux_hashmap_number(&stacks->nodes,
						 (u64[]){ numbers[node->parent], *known - 1 }, 2);
	}
	pmux_hashmap_free(&locations);
	return numbers;
}

static bool counts_nanoseconds(const struct pmux_perf_event *event)
{
	return event->off_cpu || (event->attr.type == PERF_TYPE_SOFTWARE &&
				  (event->attr.config == PERF_COUNT_SW_CPU_CLOCK ||
				   event->attr.config == PERF_COUNT_SW_TASK_CLOCK));
}

static u64 fixed_period(const struct pmux_perf_event *event)
{
	return event->attr.freq || event->off_cpu ? 0 : event->attr.sample_period;
}

static char *unique_name(const struct pmux_stacks *stacks, const char *name)
{
	pmux_array_for_each(other, stacks->events, stacks->nr_events)
		if (!strcmp(other->first.name, name))
			return pmux_format("%s_%zu", name, stacks->nr_events + 1);
	return pmux_strdup(name);
}

static size_t event_of(struct pmux_stacks *stacks, const struct pmux_perf_event *event)
{
	char *name = pmux_text_printable(event->name);
	struct pmux_stacks_event *found = NULL;

	pmux_array_for_each(known, stacks->events, stacks->nr_events)
		if (!known->taken && pmux_perf_events_match(&known->first, event) &&
		    (!found || !strcmp(known->first.name, name)))
			found = known;
	if (!found) {
		struct pmux_stacks_event fresh = {
			.first = *event,
			.counts_nanoseconds = counts_nanoseconds(event),
			.period = fixed_period(event),
		};

		fresh.first.name = unique_name(stacks, name);
		found = pmux_array_push(stacks->events, stacks->nr_events);
		*found = fresh;
	}
	free(name);
	found->taken = true;
	return found - stacks->events;
}

static void scale_leaves(struct pmux_leaves *leaves, size_t event, u64 factor)
{
	for (size_t i = 0; i < leaves->map.count; i++) {
		struct pmux_leaf *leaf = pmux_leaf_at(leaves, i);

		if (leaf->event != event)
			continue;
		leaf->period *= factor;
		leaf->latency *= factor;
		leaf->issue *= factor;
		leaf->translation *= factor;
	}
}

static u64 greatest_common_divisor(u64 a, u64 b)
{
	while (b) {
		u64 rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

/*
 * Other samples weigh their periods, but an SPE record weighs 1. So records that were taken at
 * different periods are brought to a period that divides them all.
 */
static void match_periods(struct pmux_stacks *stacks, size_t number,
			  const struct pmux_perf_event *event, struct pmux_leaves *leaves)
{
	u64 known = stacks->events[number].period, period = fixed_period(event), common;

	if (period == known)
		return;
	stacks->events[number].period = 0;
	if (!event->spe)
		return;
	if (!known || !period) {
		pmux_warn("a recording does not give SPE's period, so each record weighs the same");
		return;
	}
	common = greatest_common_divisor(known, period);
	pmux_warn("SPE's periods differ, so a weight of 1 is now %" PRIu64 " operations, and not a record",
		  common);
	scale_leaves(stacks->leaves, number, known / common);
	scale_leaves(leaves, event->index, period / common);
	stacks->events[number].period = common;
}

/* Returns the number that each event with any of the @leaves has in @stacks. */
static size_t *add_events(struct pmux_stacks *stacks, const struct pmux_perf_events *events,
			  struct pmux_leaves *leaves)
{
	size_t *numbers = pmux_calloc(events->count, sizeof(*numbers));

	pmux_array_for_each(known, stacks->events, stacks->nr_events)
		known->taken = false;
	for (size_t i = 0; i < leaves->map.count; i++)
		numbers[pmux_leaf_at(leaves, i)->event] = true;
	for (size_t i = 0; i < events->count; i++) {
		if (!numbers[i])
			continue;
		numbers[i] = event_of(stacks, events->list[i]);
		match_periods(stacks, numbers[i], events->list[i], leaves);
	}
	return numbers;
}

static u64 label_of(struct pmux_code *code, enum pmux_key_kind kind, u64 word)
{
	char name[PMUX_SOURCE_NAME_SIZE];

	if (kind == PMUX_KEY_ID)
		return word;
	if (word == PMUX_NO_VALUE)
		return 0;
	if (kind != PMUX_KEY_SOURCE || !pmux_is_unnamed_source(word))
		return pmux_code_string(code, pmux_pointer_of(word));
	snprintf(name, sizeof(name), PMUX_UNNAMED_SOURCE, (u16)word);
	return pmux_code_string(code, name);
}

static void add_leaf(struct pmux_stacks *stacks, struct pmux_leaf *leaf)
{
	const struct pmux_sort *labels = &stacks->leaves->options.labels;

	for (unsigned int i = 0; i < labels->count; i++)
		leaf->labels[i] = label_of(&stacks->code, labels->keys[i]->kind, leaf->labels[i]);
	stacks->samples += leaf->samples;
	stacks->events[leaf->event].has_samples |= !!leaf->samples;
	stacks->events[leaf->event].has_latency |= !!leaf->latency;
	pmux_leaves_add(stacks->leaves, leaf);
}

static void add_times(struct pmux_stacks *stacks, const struct pmux_clocks *clocks,
		      const struct pmux_leaves *leaves)
{
	u64 start;

	stacks->leaves->untimed += leaves->untimed;
	if (leaves->first_time > leaves->last_time)
		return;
	stacks->leaves->slot_shift = leaves->slot_shift;
	stacks->leaves->first_time = leaves->first_time;
	stacks->duration += leaves->last_time - leaves->first_time;
	if (!clocks->count)
		return;
	start = pmux_clocks_convert(clocks, leaves->first_time, PMUX_CLOCK_RECORDED,
				    PMUX_CLOCK_REALTIME);
	stacks->start = stacks->start ? MIN(stacks->start, start) : start;
}

static void add_note(struct pmux_stacks *stacks, const char *title, const char *text)
{
	if (text)
		json_array_append_new(stacks->notes, json_pack("[so]", title, pmux_json_text(text)));
}

/* What a report would say of losses travels with the profile. */
static void describe(struct pmux_stacks *stacks, const struct pmux_recording *recording)
{
	const struct pmux_perf_file *file = &recording->file;
	json_t *quality = pmux_quality_json(recording), *warning;
	size_t i;

	stacks->command = stacks->command ?: pmux_code_string(&stacks->code, file->command);
	stacks->os_release = stacks->os_release ?: pmux_code_string(&stacks->code, file->os_release);
	stacks->arch = stacks->arch ?: pmux_code_string(&stacks->code, file->arch);
	add_note(stacks, "Recording", file->name);
	add_note(stacks, "Host", file->hostname);
	add_note(stacks, "Command", file->command);
	json_array_foreach(json_object_get(quality, "warnings"), i, warning)
		add_note(stacks, "Warning", json_string_value(warning));
	json_decref(quality);
}

void pmux_stacks_add(struct pmux_stacks *stacks, struct pmux_recording *recording)
{
	struct pmux_leaves *leaves = pmux_leaves_new(&stacks->leaves->options);
	struct pmux_calltree tree = pmux_calltree_build_by_address(recording, leaves);
	size_t *events = add_events(stacks, &recording->file.events, leaves);
	size_t *nodes = add_nodes(stacks, &tree);

	for (size_t i = 0; i < leaves->map.count; i++) {
		struct pmux_leaf leaf = *pmux_leaf_at(leaves, i);

		leaf.node = nodes[leaf.node];
		leaf.event = events[leaf.event];
		add_leaf(stacks, &leaf);
	}
	add_times(stacks, &recording->env.clocks, leaves);
	describe(stacks, recording);
	free(nodes);
	free(events);
	free(tree.nodes);
	pmux_leaves_free(leaves);
}
