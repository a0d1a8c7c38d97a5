// SPDX-License-Identifier: GPL-2.0-only
/* Whose sample it is, and which code. */
#include <stdlib.h>

#include "profile/resolver.h"
#include "profile/site.h"
#include "symbols/srcline.h"
#include "unwind/unwind.h"
#include "util/alloc.h"

struct pmux_resolver *pmux_resolver_new(struct pmux_recording *recording)
{
	struct pmux_resolver *resolver = pmux_calloc(1, sizeof(*resolver));

	resolver->recording = recording;
	resolver->task = &recording->threads.nobody;
	resolver->arch = pmux_arch_find(recording->file.arch);
	pmux_sites_init(&resolver->sites);
	pmux_hashmap_init(&resolver->syms, 2, 1);
	pmux_hashmap_init(&resolver->locations, 1, 1);
	pmux_hashmap_init(&resolver->descriptions, 2, 2);
	pmux_hashmap_init(&resolver->lines, 2, 2);
	pmux_hashmap_init(&resolver->leaves, 2, 2);
	pmux_hashmap_init(&resolver->accesses, 2, 2);
	pmux_hashmap_init(&resolver->globals, 1, 2);
	pmux_hashmap_init(&resolver->fields, 4, 2);
	return resolver;
}

void pmux_resolver_free(struct pmux_resolver *resolver)
{
	struct pmux_chain_counts *chains = &resolver->recording->env.decoded.chains;

	chains->all += resolver->chains.all;
	chains->unwound += resolver->chains.unwound;
	chains->incomplete += resolver->chains.incomplete;
	chains->short_copies += resolver->chains.short_copies;
	resolver->recording->env.decoded.unattributed += resolver->unattributed;
	resolver->recording->filter.passed_sample |= resolver->passed_sample;
	resolver->recording->filter.passed_code |= resolver->passed_code;
	pmux_sites_free(&resolver->sites);
	pmux_hashmap_free(&resolver->syms);
	pmux_hashmap_free(&resolver->locations);
	pmux_hashmap_free(&resolver->descriptions);
	free(resolver->description_text.data);
	pmux_hashmap_free(&resolver->lines);
	pmux_hashmap_free(&resolver->leaves);
	pmux_hashmap_free(&resolver->accesses);
	pmux_hashmap_free(&resolver->globals);
	pmux_hashmap_free(&resolver->fields);
	free(resolver);
}

static inline const struct pmux_task *find_task(struct pmux_resolver *resolver, s32 tid, u64 time)
{
	const struct pmux_task *task = resolver->task;

	if (likely(task->tid == tid && time >= task->from && time <= task->until))
		return task;
	task = pmux_threads_find(&resolver->recording->threads, tid, time);
	resolver->task = task ?: resolver->task;
	return task;
}

/*
 * An SPE record whose context names no thread that we know: it has none, or is
 * 0 because the kernel does not keep the register, or is from another namespace.
 */
static void guess_spe_thread(struct pmux_resolver *resolver, struct pmux_sample *sample)
{
	const struct pmux_switches *switches = &resolver->recording->threads.switches;
	const struct pmux_timeslice *timeslice = NULL;

	if (sample->timed)
		timeslice = pmux_switches_find(switches, sample->cpu, sample->time,
					       resolver->timeslice);
	resolver->timeslice = timeslice;
	/* SPE starts for a thread a little before the kernel's record of the switch to it. */
	if (timeslice && resolver->recording->env.spe.follows_tasks &&
	    (!timeslice->tid || !find_task(resolver, timeslice->tid, sample->time)))
		timeslice = pmux_switches_next(switches, sample->cpu, timeslice);
	if (timeslice) {
		sample->pid = timeslice->pid;
		sample->tid = timeslice->tid;
	} else if (sample->hw.context) {
		sample->tid = (s32)sample->hw.context;
	} else if ((sample->hw.has & PMUX_HAS_CONTEXT) && sample->cpu >= 0) {
		/* Only the kernel's code runs in the idle task. */
		sample->tid = sample->kernel ? 0 : -1;
	}
	resolver->unattributed += sample->tid == -1;
}

static inline void attribute(struct pmux_resolver *resolver, struct pmux_sample *sample)
{
	const struct pmux_task *task = NULL;

	if (sample->hw.context)
		task = find_task(resolver, (s32)sample->hw.context, sample->time);
	if (likely(task)) {
		sample->pid = task->pid;
		sample->tid = task->tid;
		sample->task = task;
		return;
	}
	if (!sample->period && sample->event->spe)
		guess_spe_thread(resolver, sample);
	task = find_task(resolver, sample->tid, sample->time);
	/* A thread that no record names shares its leader's mappings, at least. */
	task = task ?: find_task(resolver, sample->pid, sample->time);
	sample->task = task ?: &resolver->recording->threads.nobody;
	if (sample->pid == -1)
		sample->pid = sample->task->pid;
}

/* An interrupt that skids into the kernel can leave a user's address with the kernel's mode. */
const struct pmux_map *pmux_resolver_stray_map(struct pmux_resolver *resolver,
					       const struct pmux_sample *sample, u64 address)
{
	const struct pmux_recording *recording = resolver->recording;
	const struct pmux_mapping *users =
		pmux_maps_find(sample->task->maps, PMUX_MAP_CODE, address, sample->time).mapping;

	if (users)
		return users->map;
	return recording->env.bare ? NULL : recording->threads.kernel_map;
}

const struct pmux_map *pmux_resolve_map(struct pmux_resolver *resolver,
					const struct pmux_sample *sample, u64 address)
{
	return pmux_resolver_map(resolver, sample, address, (s64)address < 0);
}

const struct pmux_map *pmux_resolve_location(struct pmux_resolver *resolver,
					     const struct pmux_map *map)
{
	u64 *known;

	if (!map || map == &map->object->first)
		return map;
	known = pmux_hashmap_at(&resolver->locations, (u64[]){ pmux_word_of(map) });
	*known = *known ?: pmux_word_of(pmux_intern_location(&resolver->recording->intern, map));
	return pmux_pointer_of(*known);
}

bool pmux_resolve_selects(struct pmux_resolver *resolver, const struct pmux_map *map,
			  u64 address)
{
	const struct pmux_filter *filter = &resolver->recording->filter;

	if (filter->dsos.count && !(map && map->object->selected))
		return false;
	if (filter->symbols.count && !pmux_resolve_function(resolver, map, address)->selected)
		return false;
	resolver->passed_code = true;
	return true;
}

static bool passes(const struct pmux_filter *filter, const struct pmux_sample *sample)
{
	if (filter->by_time && !(sample->timed && sample->time >= filter->first_time &&
				 sample->time <= filter->last_time))
		return false;
	if (filter->by_cpu && !pmux_cpus_has(&filter->cpus, (u32)sample->cpu))
		return false;
	return sample->task->selected && pmux_id_list_has(&filter->pids, sample->pid) &&
	       pmux_id_list_has(&filter->tids, sample->tid);
}

bool pmux_resolve_sample_anywhere(struct pmux_resolver *resolver, struct pmux_sample *sample)
{
	const struct pmux_filter *filter = &resolver->recording->filter;

	attribute(resolver, sample);
	sample->map = pmux_resolver_own_map(resolver, sample, &sample->hw, sample->kernel);
	if (!filter->active)
		return true;
	if (!passes(filter, sample))
		return false;
	resolver->passed_sample = true;
	return true;
}

bool pmux_resolve_sample(struct pmux_resolver *resolver, struct pmux_sample *sample)
{
	return pmux_resolve_sample_anywhere(resolver, sample) &&
	       (!resolver->recording->filter.active ||
		pmux_resolve_selects(resolver, sample->map, sample->hw.pc));
}

u64 pmux_resolver_shown_time(const struct pmux_resolver *resolver, u64 time)
{
	return pmux_env_shown_time(&resolver->recording->env, time);
}

bool pmux_resolve_time_range(const struct pmux_resolver *resolver, const struct pmux_sample *sample,
			     struct pmux_time_range *range)
{
	const struct pmux_threads *threads = &resolver->recording->threads;
	const struct pmux_task *task = sample->task;

	*range = (struct pmux_time_range){ task->from, task->until };
	if (task->tid > 0 && sample->hw.context == (u32)task->tid)
		return true;
	if (sample->timed)
		pmux_switches_narrow(&threads->switches, sample->cpu, sample->time, &range->from,
				     &range->until);
	/* With no timeslice to go by, tid 0 depends on the record's level. */
	return sample->tid > 0 || (!sample->tid && resolver->timeslice);
}

const struct pmux_sym *pmux_resolver_sym(struct pmux_resolver *resolver,
					 struct pmux_dso *dso,
					 const struct pmux_symbol *symbol)
{
	u64 key[] = { pmux_word_of(dso), pmux_word_of(symbol) };
	u64 *known = pmux_hashmap_values(&resolver->syms,
					 pmux_hashmap_number(&resolver->syms, key, ARRAY_SIZE(key)));

	if (!*known)
		*known = pmux_word_of(pmux_intern_sym(&resolver->recording->intern, dso,
						      symbol));
	return pmux_pointer_of(*known);
}

const struct pmux_sym *pmux_resolve_function(struct pmux_resolver *resolver,
					     const struct pmux_map *map, u64 address)
{
	struct pmux_cached_function *cached;
	u64 offset;

	if (unlikely(!map))
		return pmux_resolver_sym(resolver, NULL, NULL);
	offset = address - map->bias;
	cached = &resolver->functions[pmux_hash_word(map->object->number, offset) >>
				      (64 - PMUX_RESOLVER_FUNCTION_BITS)];
	if (unlikely(cached->dso != map->dso || cached->offset != offset))
		*cached = (struct pmux_cached_function){
			map->dso, offset,
			pmux_resolver_sym(resolver, map->dso, pmux_dso_function(map->dso, offset)),
		};
	return cached->function;
}

u64 pmux_offset_in_function(const struct pmux_sym *function, const struct pmux_map *map,
			    u64 address)
{
	if (!function->symbol)
		return address - map->bias;
	return pmux_dso_address(map->dso, address - map->bias) - function->symbol->start;
}

const char *pmux_resolve_line(struct pmux_resolver *resolver, const struct pmux_map *map,
			      u64 address)
{
	struct pmux_source_frame frame;
	u64 *known;

	if (!map)
		return NULL;
	known = pmux_hashmap_at(&resolver->lines,
				(u64[]){ pmux_word_of(map->dso), address - map->bias });
	if (!known[0] && pmux_dso_source(map->dso, address - map->bias, &frame, 1))
		known[1] = pmux_word_of(pmux_intern_line(&resolver->recording->intern, &frame));
	known[0] = true;
	return pmux_pointer_of(known[1]);
}

const char *pmux_frame_line(struct pmux_resolver *resolver, const struct pmux_frame *frame)
{
	return frame->call_line ?: pmux_resolve_line(resolver, frame->map, pmux_frame_code(frame));
}
