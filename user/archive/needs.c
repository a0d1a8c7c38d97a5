// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "archive/needs.h"
#include "profile/callchain.h"
#include "profile/for_each.h"
#include "profile/resolve_data.h"
#include "util/alloc.h"

static void init(struct pmux_needs *needs)
{
	pmux_hashmap_init(&needs->dsos, 1, 1);
	pmux_hashmap_init(&needs->code, 2, 1);
}

void pmux_needs_free(struct pmux_needs *needs)
{
	pmux_hashmap_free(&needs->dsos);
	pmux_hashmap_free(&needs->code);
}

static void *start(void *context)
{
	struct pmux_needs *needs = pmux_calloc(1, sizeof(*needs));

	init(needs);
	return needs;
}

static void add_dso(struct pmux_needs *needs, const struct pmux_dso *dso)
{
	pmux_hashmap_number(&needs->dsos, (u64[]){ pmux_word_of(dso) }, 1);
}

static void add_map(struct pmux_needs *needs, const struct pmux_map *map)
{
	if (map)
		add_dso(needs, map->dso);
}

static void add_code(struct pmux_needs *needs, const struct pmux_map *map, u64 address)
{
	add_map(needs, map);
	if (map)
		pmux_hashmap_number(&needs->code,
				    (u64[]){ pmux_word_of(map->dso), address - map->bias }, 2);
}

static void add_sample(void *state, struct pmux_resolver *resolver,
		       const struct pmux_sample *sample)
{
	const struct pmux_frame *frames;
	const struct pmux_sym *variable;
	size_t count;
	u64 offset;

	add_code(state, sample->map, sample->hw.pc);
	frames = pmux_resolve_callchain(resolver, sample, &count);
	for (size_t i = 0; i < count; i++)
		add_map(state, frames[i].map);
	for (size_t i = 0; i < pmux_sample_nr_branches(sample); i++) {
		struct pmux_perf_branch branch = pmux_sample_branch(sample, i);

		add_code(state, pmux_resolve_map(resolver, sample, branch.from), branch.from);
		add_map(state, pmux_resolve_map(resolver, sample, branch.to));
	}
	variable = pmux_resolve_variable(resolver, sample, &offset);
	if (variable)
		add_dso(state, variable->dso);
}

static void finish(void *context, void *state)
{
	struct pmux_needs *all = context, *part = state;

	pmux_hashmap_merge(&all->dsos, &part->dsos);
	pmux_hashmap_merge(&all->code, &part->code);
	pmux_needs_free(part);
	free(part);
}

struct pmux_needs pmux_needs_find(struct pmux_recording *recording)
{
	static const struct pmux_sample_ops ops = {
		.start = start, .sample = add_sample, .finish = finish,
	};
	struct pmux_needs needs;

	init(&needs);
	pmux_for_each_sample(recording, &ops, &needs);
	return needs;
}
