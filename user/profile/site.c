// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "profile/resolver.h"
#include "profile/site.h"
#include "symbols/srcline.h"
#include "unwind/unwind.h"
#include "util/alloc.h"

#define MAX_SOURCE_FRAMES	128

static void find_inlined_calls(struct pmux_intern *intern, struct pmux_dso *dso, u64 offset,
			       struct pmux_site *site)
{
	struct pmux_source_frame frames[MAX_SOURCE_FRAMES];
	size_t count = pmux_dso_source(dso, offset, frames, ARRAY_SIZE(frames));

	/* The last frame is the function that has the symbol. */
	if (count < 2)
		return;
	site->nr_inlined = count - 1;
	site->inlined = pmux_calloc(site->nr_inlined, sizeof(*site->inlined));
	for (size_t i = 0; i < site->nr_inlined; i++)
		site->inlined[i] = (struct pmux_inlined_call){
			.function = pmux_intern_inlined(intern, dso,
							frames[i].function ?: PMUX_UNKNOWN),
			.line = pmux_intern_line(intern, &frames[i + 1]),
		};
}

static struct pmux_site describe(struct pmux_resolver *resolver, const struct pmux_map *map,
				 u64 address)
{
	struct pmux_recording *recording = resolver->recording;
	struct pmux_site site = {};

	if (resolver->arch && !pmux_dso_is_kernel(map->dso))
		site.row = pmux_dso_cfi_row(map->dso, address - map->bias);
	/* A signal's row starts before its function does, so only the frame's address names it. */
	site.function = site.row && site.row->is_signal ?
			pmux_resolver_sym(resolver, map->dso, NULL) :
			pmux_resolve_function(resolver, map, address);
	if (recording->shows_inlined)
		find_inlined_calls(&recording->intern, map->dso, address - map->bias, &site);
	site.lacks_frame_record = site.row && !site.row->is_signal &&
				  !pmux_cfi_row_has_frame_record(site.row, resolver->arch->fp);
	return site;
}

static struct pmux_site *site_number(const struct pmux_hashmap *sites, size_t number)
{
	return (struct pmux_site *)pmux_hashmap_values(sites, number);
}

struct pmux_site pmux_resolve_site(struct pmux_resolver *resolver, const struct pmux_map *map,
				   u64 address)
{
	struct pmux_site *site;
	u64 key[2];

	if (unlikely(!map))
		return (struct pmux_site){ .function = pmux_resolve_function(resolver, NULL, 0) };
	key[0] = pmux_word_of(map->dso);
	key[1] = address - map->bias;
	site = site_number(&resolver->sites, pmux_hashmap_number(&resolver->sites, key, 2));
	if (unlikely(!site->function))
		*site = describe(resolver, map, address);
	return *site;
}

void pmux_sites_prefetch(struct pmux_resolver *resolver, const struct pmux_sample *sample)
{
	u64 keys[PMUX_HASHMAP_PREFETCHED][2];
	size_t count = 0;

	for (u32 i = 0; i < sample->chain_length && count < ARRAY_SIZE(keys); i++) {
		u64 call = pmux_word_at(sample->chain, i) - 1;
		const struct pmux_map *map;

		if (call >= (u64)PERF_CONTEXT_MAX)
			continue;
		map = pmux_resolver_map(resolver, sample, call, (s64)call < 0);
		if (map) {
			keys[count][0] = pmux_word_of(map->dso);
			keys[count++][1] = call - map->bias;
		}
	}
	if (count)
		pmux_hashmap_prefetch(&resolver->sites, *keys, count);
}

void pmux_sites_init(struct pmux_hashmap *sites)
{
	pmux_hashmap_init(sites, 2, sizeof(struct pmux_site) / sizeof(u64));
}

void pmux_sites_free(struct pmux_hashmap *sites)
{
	for (size_t i = 0; i < sites->count; i++)
		free(site_number(sites, i)->inlined);
	pmux_hashmap_free(sites);
}
