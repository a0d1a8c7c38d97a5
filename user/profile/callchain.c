// SPDX-License-Identifier: GPL-2.0-only
#include "profile/callchain.h"
#include "profile/resolver.h"
#include "symbols/arm64.h"

/* perf's files can have pointer authentication above these bits of the register. */
#define USER_ADDRESS_BITS GENMASK_ULL(47, 0)

static bool returns_by_link_register(struct pmux_resolver *resolver, const struct pmux_frame *frame)
{
	struct pmux_dso *dso = frame->map->dso;
	u64 offset = frame->address - frame->map->bias;
	u64 *known = pmux_hashmap_at(&resolver->leaves, (u64[]){ pmux_word_of(dso), offset });

	if (!known[0]) {
		known[0] = true;
		known[1] = pmux_dso_returns_by_link_register(dso, offset);
	}
	return known[1];
}

static struct pmux_frame frame_at(struct pmux_resolver *resolver, const struct pmux_sample *sample,
				  u64 address, bool kernel, bool is_return)
{
	return (struct pmux_frame){
		.address = address,
		.map = pmux_resolver_map(resolver, sample, address - is_return, kernel),
		.is_return = is_return,
	};
}

/* @next is what follows @leaf in the chain, or 0. Returns how many frames were added. */
static size_t restore_caller(struct pmux_resolver *resolver, const struct pmux_sample *sample,
			     struct pmux_frame *leaf, bool kernel, u64 next)
{
	u64 link = kernel ? sample->kernel_link_register : sample->link_register;
	struct pmux_frame *caller = leaf + 1;

	if (!link || link == next || !leaf->map || !returns_by_link_register(resolver, leaf))
		return 0;
	*caller = frame_at(resolver, sample, link, kernel, true);
	if (!caller->map && !kernel)
		*caller = frame_at(resolver, sample, link & USER_ADDRESS_BITS, kernel, true);
	return caller->map && caller->address != next;
}

const struct pmux_frame *pmux_resolve_callchain(struct pmux_resolver *resolver,
						const struct pmux_sample *sample, size_t *count)
{
	struct pmux_frame *frames = resolver->frames;
	bool kernel = sample->kernel, first = true;
	size_t used = 0;

	for (u32 i = 0; i < sample->chain_length && used + 2 <= PMUX_MAX_FRAMES; i++) {
		u64 address = pmux_word_at(sample->chain, i);

		if (address >= (u64)PERF_CONTEXT_MAX) {
			kernel = address == (u64)PERF_CONTEXT_KERNEL ||
				address == (u64)PERF_CONTEXT_HV;
			first = true;
			continue;
		}
		if (!address)
			continue;
		/* A precise sample's PC is not where the chain was taken. */
		if (!used && kernel == sample->kernel && (sample->hw.has & PMUX_HAS_PC))
			address = sample->hw.pc;
		else if (!used && (sample->hw.has & PMUX_HAS_PC))
			frames[used++] = (struct pmux_frame){ sample->hw.pc, sample->map, false };
		frames[used++] = frame_at(resolver, sample, address, kernel, !first);
		if (first)
			used += restore_caller(resolver, sample, &frames[used - 1], kernel,
					       i + 1 < sample->chain_length ?
					       pmux_word_at(sample->chain, i + 1) : 0);
		first = false;
	}
	if (!used)
		frames[used++] = (struct pmux_frame){ sample->hw.pc, sample->map, false };
	*count = used;
	return frames;
}

bool pmux_resolve_selects_callchain(struct pmux_resolver *resolver, const struct pmux_frame *frames,
				    size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (pmux_resolve_selects(resolver, frames[i].map, pmux_frame_code(&frames[i])))
			return true;
	return false;
}
