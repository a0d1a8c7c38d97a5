// SPDX-License-Identifier: GPL-2.0-only
#include "profile/callchain.h"
#include "profile/resolver.h"
#include "profile/site.h"
#include "symbols/arm64.h"
#include "unwind/unwind.h"

/* A chain that is being put together in resolver->frames. */
struct chain {
	struct pmux_resolver *resolver;
	const struct pmux_sample *sample;
	size_t count;
	const struct pmux_sym *function;	/* these three are of the last frame's site */
	const struct pmux_cfi_row *row;
	bool lacks_frame_record;
	bool skips_callers;
};

static const struct pmux_frame *last_frame(const struct chain *chain)
{
	return &chain->resolver->frames[chain->count - 1];
}

static inline void keep_site(struct chain *chain, struct pmux_site site)
{
	chain->function = site.function;
	chain->row = site.row;
	chain->lacks_frame_record = site.lacks_frame_record;
}

/* Add @frame, after those that are inlined in it. False if there is no room. */
static inline bool add_frame(struct chain *chain, struct pmux_frame frame)
{
	struct pmux_site site = pmux_resolve_site(chain->resolver, frame.map,
						  pmux_frame_code(&frame));
	struct pmux_frame *next = &chain->resolver->frames[chain->count];

	if (chain->count + site.nr_inlined >= PMUX_MAX_FRAMES)
		return false;
	/* A signal handler returns to the start of a function, which has made no call. */
	if (unlikely(site.row && site.row->is_signal)) {
		frame.is_return = false;
		site.function = pmux_resolve_function(chain->resolver, frame.map, frame.address);
	}
	for (u32 i = 0; i <= site.nr_inlined; i++)
		next[i] = (struct pmux_frame){
			.address = frame.address,
			.map = frame.map,
			.is_return = frame.is_return,
			.function = i < site.nr_inlined ? site.inlined[i].function : site.function,
			.call_line = i ? site.inlined[i - 1].line : NULL,
		};
	chain->count += site.nr_inlined + 1;
	keep_site(chain, site);
	return true;
}

static inline struct pmux_frame frame_at(const struct chain *chain, u64 address, bool kernel,
					 bool is_return)
{
	return (struct pmux_frame){
		.address = address,
		.map = pmux_resolver_map(chain->resolver, chain->sample, address - is_return, kernel),
		.is_return = is_return,
	};
}

/* A signed return address has its signature above as many bits as the kernel gives addresses. */
static inline struct pmux_frame signed_frame_at(const struct chain *chain, u64 address,
						bool is_return)
{
	static const u8 widths[] = { 48, 52, 56, 47, 42, 39 };
	struct pmux_frame frame = {};

	for (size_t i = 0; i < ARRAY_SIZE(widths) && !frame.map; i++)
		frame = frame_at(chain, address & (BIT_ULL(widths[i]) - 1), false, is_return);
	return frame;
}

static bool add_own_frame(struct chain *chain)
{
	const struct pmux_sample *sample = chain->sample;

	return add_frame(chain, (struct pmux_frame){ .address = sample->hw.pc, .map = sample->map });
}

/* The innermost frame of the kernel's or the user's part. */
static bool add_first_frame(struct chain *chain, u64 address, bool kernel)
{
	const struct pmux_sample *sample = chain->sample;

	/* A precise sample's PC is not where the chain was taken. */
	if (!chain->count && (sample->hw.has & PMUX_HAS_PC)) {
		if (kernel == sample->kernel)
			address = sample->hw.pc;
		else
			add_own_frame(chain);
	}
	return add_frame(chain, frame_at(chain, address, kernel, false));
}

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

/* @next is what follows the last frame in the recorded chain, or 0. */
static void restore_caller(struct chain *chain, bool kernel, u64 next)
{
	u64 link = kernel ? chain->sample->kernel_link_register : chain->sample->link_register;
	const struct pmux_frame *leaf = last_frame(chain);
	struct pmux_frame caller;

	if (!link || !leaf->map || !returns_by_link_register(chain->resolver, leaf))
		return;
	caller = kernel ? frame_at(chain, link, true, true) : signed_frame_at(chain, link, true);
	if (!caller.map)
		return;
	chain->lacks_frame_record = false;
	if (caller.address != next)
		add_frame(chain, caller);
}

/* Add the chain that was recorded, or only the kernel's part. True if that added user frames. */
static bool add_recorded_frames(struct chain *chain, bool only_kernel)
{
	const struct pmux_sample *sample = chain->sample;
	bool kernel = sample->kernel, first = true, has_user = false;

	pmux_sites_prefetch(chain->resolver, sample);
	for (u32 i = 0; i < sample->chain_length; i++) {
		u64 address = pmux_word_at(sample->chain, i);

		if (address >= (u64)PERF_CONTEXT_MAX) {
			kernel = address == (u64)PERF_CONTEXT_KERNEL ||
				address == (u64)PERF_CONTEXT_HV;
			first = true;
			continue;
		}
		if (!address || (only_kernel && !kernel))
			continue;
		chain->skips_callers |= !first && chain->lacks_frame_record;
		if (!(first ? add_first_frame(chain, address, kernel) :
			      add_frame(chain, frame_at(chain, address, kernel, true))))
			break;
		if (first)
			restore_caller(chain, kernel, i + 1 < sample->chain_length ?
						      pmux_word_at(sample->chain, i + 1) : 0);
		has_user |= !kernel;
		first = false;
	}
	return has_user;
}

static bool starts_with_any(const char *name, const char *const *prefixes)
{
	for (; *prefixes; prefixes++)
		if (!strncmp(name, *prefixes, strlen(*prefixes)))
			return true;
	return false;
}

/* Is the last frame where a thread began? Only some tables mark those, so names count too. */
static bool is_at_root(const struct chain *chain)
{
	static const char *const roots[] = {
		"__clone", "__libc_start_", "start_thread", "runtime.goexit", "runtime.mstart", NULL
	};
	const char *name = chain->function->name;

	return (chain->row && chain->row->pc.kind == PMUX_CFI_UNDEFINED) ||
	       !strcmp(name, "main") || starts_with_any(name, roots);
}

static bool recorded_chain_is_incomplete(const struct chain *chain)
{
	const struct pmux_frame *last = last_frame(chain);

	if (chain->skips_callers || !last->map)
		return true;
	/* With no table, there is no telling. */
	if (!chain->row || is_at_root(chain))
		return false;
	/* On x86, the code in libc that calls main() or a thread has no frame pointer or name. */
	return !(last->is_return && chain->lacks_frame_record &&
		 !strncmp(last->map->object->name, "libc.so", strlen("libc.so")));
}

/* Returns whether it came to the start of the thread. */
static bool add_unwound_frames(struct chain *chain, struct pmux_unwinder *unwinder)
{
	struct pmux_frame frame = frame_at(chain, unwinder->state.pc, false, false);

	if (!add_first_frame(chain, frame.address, false))
		return false;
	if (last_frame(chain)->address != frame.address)
		keep_site(chain, pmux_resolve_site(chain->resolver, frame.map, frame.address));
	do {
		const struct pmux_cfi_row *row = chain->row;

		if (row && row->pc.kind == PMUX_CFI_UNDEFINED)
			return true;
		if (!pmux_unwind_step(unwinder, row))
			break;
		if (row && !unwinder->state.pc)
			return true;
		/* Generated code is expected to keep frame pointers. A missing file may not. */
		chain->skips_callers |= !row && frame.map && !pmux_dso_is_absolute(frame.map->dso);
		frame = signed_frame_at(chain, unwinder->state.pc, unwinder->is_return);
	} while (frame.map && add_frame(chain, frame));
	return is_at_root(chain);
}

static void unwind(struct chain *chain, struct pmux_unwinder *unwinder)
{
	struct pmux_chain_counts *counts = &chain->resolver->chains;
	const struct pmux_sample *sample = chain->sample;
	bool reached_root = add_unwound_frames(chain, unwinder);

	counts->all++;
	counts->unwound++;
	counts->incomplete += !reached_root || chain->skips_callers;
	counts->short_copies += !reached_root && unwinder->state.read_past_stack &&
				sample->user.stack_size >= sample->event->attr.sample_stack_user;
}

const struct pmux_frame *pmux_resolve_callchain(struct pmux_resolver *resolver,
						const struct pmux_sample *sample, size_t *count)
{
	struct chain chain = { .resolver = resolver, .sample = sample };
	struct pmux_unwinder unwinder;

	if (pmux_unwind_start(&unwinder, resolver->arch, sample->event, &sample->user)) {
		add_recorded_frames(&chain, true);
		unwind(&chain, &unwinder);
	} else if (add_recorded_frames(&chain, false)) {
		resolver->chains.all++;
		resolver->chains.incomplete += recorded_chain_is_incomplete(&chain);
	}
	if (!chain.count && (sample->event->attr.sample_type & PERF_SAMPLE_CALLCHAIN))
		add_own_frame(&chain);
	if (!chain.count)
		resolver->frames[chain.count++] = (struct pmux_frame){
			.address = sample->hw.pc,
			.map = sample->map,
			.function = pmux_resolve_function(resolver, sample->map, sample->hw.pc),
		};
	*count = chain.count;
	return resolver->frames;
}

bool pmux_resolve_selects_frame(struct pmux_resolver *resolver, const struct pmux_frame *frame)
{
	const struct pmux_filter *filter = &resolver->recording->filter;

	if ((filter->dsos.count && !(frame->map && frame->map->object->selected)) ||
	    (filter->symbols.count && !frame->function->selected))
		return false;
	resolver->passed_code = true;
	return true;
}

bool pmux_resolve_selects_callchain(struct pmux_resolver *resolver, const struct pmux_frame *frames,
				    size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (pmux_resolve_selects_frame(resolver, &frames[i]))
			return true;
	return false;
}
