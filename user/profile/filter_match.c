// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "profile/filter_match.h"
#include "profile/for_each.h"
#include "profile/recording.h"
#include "util/alloc.h"
#include "util/message.h"
#include "util/suggest.h"

/* A walk that offers the sampled functions to --symbol. */
struct search {
	struct pmux_filter *filter;
	pthread_mutex_t lock;		/* guards @symbols */
	struct pmux_name_list symbols;	/* a copy, since resolvers read the filter's unlocked */
};

struct thread {
	struct search *search;
	struct pmux_hashmap offered;
};

static void *start_thread(void *search)
{
	struct thread *thread = pmux_calloc(1, sizeof(*thread));

	thread->search = search;
	pmux_hashmap_init(&thread->offered, 1, 1);
	return thread;
}

static void finish_thread(void *search, void *state)
{
	struct thread *thread = state;

	pmux_hashmap_free(&thread->offered);
	free(thread);
}

static void offer(struct thread *thread, struct pmux_resolver *resolver,
		  const struct pmux_map *image, u64 address)
{
	struct search *search = thread->search;
	const struct pmux_sym *function;

	if (search->filter->dsos.count && !(image && image->selected))
		return;
	function = pmux_resolve_function(resolver, image, address);
	/* Until the search ends, a function that matches in any way is selected. */
	if (!function->selected ||
	    (*pmux_hashmap_at(&thread->offered, (u64[]){ pmux_word_of(function) }))++)
		return;
	pthread_mutex_lock(&search->lock);
	pmux_name_list_offer(&search->symbols, function);
	pthread_mutex_unlock(&search->lock);
}

static void take_sample(void *thread, struct pmux_resolver *resolver,
			const struct pmux_sample *sample)
{
	size_t count;
	const struct pmux_frame *frames = pmux_resolve_callchain(resolver, sample, &count);

	for (size_t i = 0; i < count; i++)
		offer(thread, resolver, frames[i].image, pmux_frame_code(&frames[i]));
	for (size_t i = 0; i < pmux_sample_branch_count(sample); i++) {
		struct pmux_perf_branch branch = pmux_sample_branch(sample, i);

		offer(thread, resolver, pmux_resolve_map(resolver, sample, branch.from), branch.from);
		offer(thread, resolver, pmux_resolve_map(resolver, sample, branch.to), branch.to);
	}
}

/* No later function can be closer than a whole name, which the first samples usually have. */
static bool is_done(void *context)
{
	struct search *search = context;
	bool done = true;

	pthread_mutex_lock(&search->lock);
	pmux_array_for_each(name, search->symbols.names, search->symbols.count)
		done &= name->closest == PMUX_MATCH_WHOLE;
	pthread_mutex_unlock(&search->lock);
	return done;
}

static void find_closest_functions(struct pmux_recording *recording)
{
	static const struct pmux_sample_ops walker = {
		.start = start_thread, .sample = take_sample, .finish = finish_thread,
		.done = is_done, .filters_places = true,
	};
	struct pmux_name_list *symbols = &recording->filter.symbols;
	struct search search = { .filter = &recording->filter, .lock = PTHREAD_MUTEX_INITIALIZER };

	pmux_array_for_each(name, symbols->names, symbols->count)
		*pmux_array_push(search.symbols.names, search.symbols.count) = *name;
	pmux_for_each_sample(recording, &walker, &search);
	free(symbols->names);
	*symbols = search.symbols;
	pmux_intern_select_again(&recording->names);
}

/* Each of these three says whether @name matches. If not, @suggest has the nearest names. */
static bool find_function(const struct pmux_recording *recording,
			  const struct pmux_typed_name *name, struct pmux_suggest *suggest)
{
	const struct pmux_hashmap *named = &recording->names.named;

	if (name->closest != PMUX_MATCH_NONE)
		return true;
	for (size_t i = 0; i < named->count; i++)
		pmux_suggest_function(suggest, pmux_pointer_of(*pmux_hashmap_values(named, i)));
	return false;
}

static bool find_comm(const struct pmux_recording *recording, const struct pmux_typed_name *name,
		      struct pmux_suggest *suggest)
{
	const struct pmux_threads *tasks = &recording->tasks;

	pmux_array_for_each(thread, tasks->threads, tasks->thread_count) {
		pmux_array_for_each(task, thread->tasks, thread->count) {
			if (pmux_name_matches(name->typed, task->comm))
				return true;
			if (task->comm)
				pmux_suggest_offer(suggest, task->comm);
		}
	}
	return pmux_name_matches(name->typed, tasks->idle.comm);
}

static bool find_dso(const struct pmux_recording *recording, const struct pmux_typed_name *name,
		     struct pmux_suggest *suggest)
{
	const struct pmux_hashmap *images = &recording->names.first_images;

	for (size_t i = 0; i < images->count; i++) {
		const struct pmux_map *image = pmux_pointer_of(*pmux_hashmap_values(images, i));

		if (pmux_name_matches(name->typed, image->name) ||
		    pmux_name_matches(name->typed, pmux_dso_path(image->object)))
			return true;
		pmux_suggest_offer(suggest, image->name);
	}
	return false;
}

static void check_names(struct pmux_recording *recording, const struct pmux_name_list *list,
			typeof(find_function) *find, const char *option, const char *what)
{
	pmux_array_for_each(name, list->names, list->count) {
		struct pmux_suggest suggest = { .typed = name->typed };

		if (find(recording, name, &suggest))
			continue;
		pmux_warn("%s '%s' matches no %s.%s", option, name->typed, what,
			  pmux_suggest_text(&suggest));
		recording->filter.has_unmatched = true;
	}
}

static bool has_other_filters(const struct pmux_filter *filter)
{
	return filter->by_cpu || filter->by_time || filter->comms.count || filter->dsos.count ||
	       filter->pids.count || filter->tids.count;
}

void pmux_filter_match_names(struct pmux_recording *recording)
{
	const struct pmux_filter *filter = &recording->filter;

	check_names(recording, &filter->comms, find_comm, "--comm", "command in the recording");
	check_names(recording, &filter->dsos, find_dso, "--dso",
		    "program or library in the recording");
	if (!filter->symbols.count)
		return;
	find_closest_functions(recording);
	check_names(recording, &filter->symbols, find_function, "--symbol",
		    has_other_filters(filter) ? "function in the samples that pass the other filters" :
						"function that has samples");
}

void pmux_filter_warn_if_empty(const struct pmux_recording *recording)
{
	const struct pmux_filter *filter = &recording->filter;
	bool by_place = filter->symbols.count || filter->dsos.count;

	if (!filter->active || filter->has_unmatched)
		return;
	if (!filter->passed_sample)
		pmux_warn("no sample passes the filters. Without them, 'pmux report --sort comm,pid,tid,cpu' lists what has samples, and 'pmux script' their times.");
	else if (by_place && !filter->passed_place)
		pmux_warn("no sample passes the filters. Without them, 'pmux report' lists the functions and objects that have samples.");
}
