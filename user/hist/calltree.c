// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "hist/calltree.h"
#include "profile/callchain.h"
#include "profile/for_each.h"
#include "profile/recording.h"
#include "util/alloc.h"

/* An entry's number is its node's. A command's node has its event for a parent. */
enum { KEY_PARENT, KEY_WHAT, KEY_OFFSET, KEY_WORDS, ENTRY_SELF = KEY_WORDS };

#define PARENT_IS_EVENT BIT_ULL(63)

struct pmux_calltree_builder {
	struct pmux_hashmap tree;
	enum pmux_calltree_order order;
	struct pmux_leaves *leaves;	/* only in a tree by address */
};

struct pmux_calltree_builder *pmux_calltree_builder_new(enum pmux_calltree_order order)
{
	struct pmux_calltree_builder *builder = pmux_calloc(1, sizeof(*builder));

	pmux_hashmap_init(&builder->tree, KEY_WORDS, 1);
	builder->order = order;
	return builder;
}

static void *start_thread(void *context)
{
	const struct pmux_calltree_builder *whole = context;
	struct pmux_calltree_builder *part = pmux_calltree_builder_new(whole->order);

	if (whole->leaves)
		part->leaves = pmux_leaves_new(&whole->leaves->options);
	return part;
}

static size_t child(struct pmux_hashmap *tree, u64 parent, u64 what, u64 offset)
{
	return pmux_hashmap_child(tree, (u64[]){ parent, what, offset }, KEY_WORDS);
}

static size_t child_for_frame(struct pmux_calltree_builder *builder, size_t parent,
			      const struct pmux_frame *frame)
{
	u64 offset = 0;

	if (builder->leaves) {
		if (frame->function->inlined)
			return parent;
		offset = pmux_frame_code(frame) - (frame->map ? frame->map->bias : 0);
	}
	return child(&builder->tree, parent, pmux_word_of(frame->function), offset);
}

void pmux_calltree_add(struct pmux_calltree_builder *builder, struct pmux_resolver *resolver,
		       const struct pmux_sample *sample, const struct pmux_frame *frames,
		       size_t count)
{
	bool inverted = builder->order == PMUX_CALLTREE_INVERTED;
	struct pmux_hashmap *tree = &builder->tree;
	size_t node;

	node = child(tree, PARENT_IS_EVENT | sample->event->index,
		     pmux_word_of(sample->task->comm), 0);
	for (size_t i = 0; i < count; i++)
		node = child_for_frame(builder, node, &frames[inverted ? i : count - 1 - i]);
	*pmux_hashmap_values(tree, node) += pmux_sample_period(sample);
	if (builder->leaves)
		pmux_leaves_add_sample(builder->leaves, node, resolver, sample);
}

static void take_sample(void *state, struct pmux_resolver *resolver,
			const struct pmux_sample *sample)
{
	size_t count;
	const struct pmux_frame *frames = pmux_resolve_callchain(resolver, sample, &count);

	if (pmux_resolve_selects_callchain(resolver, frames, count))
		pmux_calltree_add(state, resolver, sample, frames, count);
}

void pmux_calltree_merge(struct pmux_calltree_builder *whole, struct pmux_calltree_builder *part)
{
	size_t *numbers = pmux_calloc(part->tree.count, sizeof(*numbers));

	for (size_t i = 0; i < part->tree.count; i++) {
		const u64 *entry = pmux_hashmap_key(&part->tree, i);
		u64 parent = entry[KEY_PARENT];

		numbers[i] = child(&whole->tree, parent & PARENT_IS_EVENT ? parent : numbers[parent],
				   entry[KEY_WHAT], entry[KEY_OFFSET]);
		*pmux_hashmap_values(&whole->tree, numbers[i]) += entry[ENTRY_SELF];
	}
	if (part->leaves)
		pmux_leaves_merge(whole->leaves, part->leaves, numbers);
	pmux_leaves_free(part->leaves);
	free(numbers);
	pmux_hashmap_free(&part->tree);
	free(part);
}

static void finish_thread(void *context, void *state)
{
	pmux_calltree_merge(context, state);
}

static struct pmux_calltree_node node_of(const struct pmux_recording *recording,
					 const struct pmux_calltree_node *nodes, const u64 *entry)
{
	struct pmux_calltree_node node = { .self = entry[ENTRY_SELF], .total = entry[ENTRY_SELF] };

	if (entry[KEY_PARENT] & PARENT_IS_EVENT) {
		node.parent = PMUX_CALLTREE_ROOT;
		node.event = recording->file.events.list[entry[KEY_PARENT] & ~PARENT_IS_EVENT];
		node.name = pmux_pointer_of(entry[KEY_WHAT]) ?: PMUX_UNKNOWN;
	} else {
		node.parent = entry[KEY_PARENT];
		node.event = nodes[node.parent].event;
		node.function = pmux_pointer_of(entry[KEY_WHAT]);
		node.name = node.function->name;
		node.offset = entry[KEY_OFFSET];
	}
	return node;
}

struct pmux_calltree pmux_calltree_finish(const struct pmux_recording *recording,
					  struct pmux_calltree_builder *builder)
{
	size_t count = builder->tree.count;
	struct pmux_calltree_node *nodes = pmux_calloc(count, sizeof(*nodes));

	for (size_t i = 0; i < count; i++)
		nodes[i] = node_of(recording, nodes, pmux_hashmap_key(&builder->tree, i));
	pmux_hashmap_free(&builder->tree);
	free(builder);
	for (size_t i = count; i--;)
		if (nodes[i].parent != PMUX_CALLTREE_ROOT)
			nodes[nodes[i].parent].total += nodes[i].total;
	return (struct pmux_calltree){ nodes, count };
}

static struct pmux_calltree build(struct pmux_recording *recording, enum pmux_calltree_order order,
				  struct pmux_leaves *leaves)
{
	static const struct pmux_sample_ops ops = {
		.start = start_thread, .sample = take_sample, .finish = finish_thread,
		.filters_code = true,
	};
	struct pmux_calltree_builder *whole = pmux_calltree_builder_new(order);

	whole->leaves = leaves;
	pmux_for_each_sample(recording, &ops, whole);
	return pmux_calltree_finish(recording, whole);
}

struct pmux_calltree pmux_calltree_build(struct pmux_recording *recording,
					 enum pmux_calltree_order order)
{
	return build(recording, order, NULL);
}

struct pmux_calltree pmux_calltree_build_by_address(struct pmux_recording *recording,
						    struct pmux_leaves *leaves)
{
	return build(recording, PMUX_CALLTREE_TOP_DOWN, leaves);
}
