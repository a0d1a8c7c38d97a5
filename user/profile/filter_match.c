// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>

#include "profile/callchain.h"
#include "profile/filter_match.h"
#include "profile/for_each.h"
#include "profile/recording.h"
#include "util/alloc.h"
#include "util/message.h"
#include "util/suggest.h"

/* A pass that offers the sampled functions to --symbol. */
struct name_pass {
	struct pmux_filter *filter;
	pthread_mutex_t lock;		/* guards @symbols */
	struct pmux_name_list symbols;	/* a copy, since resolvers read the filter's unlocked */
};

struct name_worker {
	struct name_pass *search;
	struct pmux_hashmap offered;
};

static void *start_thread(void *search)
{
	struct name_worker *thread = pmux_calloc(1, sizeof(*thread));

	thread->search = search;
	pmux_hashmap_init(&thread->offered, 1, 1);
	return thread;
}

static void finish_thread(void *search, void *state)
{
	struct name_worker *thread = state;

	pmux_hashmap_free(&thread->offered);
	free(thread);
}

static void offer(struct name_worker *thread, const struct pmux_map *map,
		  const struct pmux_sym *function)
{
	struct name_pass *search = thread->search;

	if (search->filter->dsos.count && !(map && map->object->selected))
		return;
	/* Until the search ends, a function that matches in any way is selected. */
	if (!function->selected ||
	    (*pmux_hashmap_at(&thread->offered, (u64[]){ pmux_word_of(function) }))++)
		return;
	pthread_mutex_lock(&search->lock);
	pmux_name_list_offer(&search->symbols, function);
	pthread_mutex_unlock(&search->lock);
}

static void offer_address(struct name_worker *thread, struct pmux_resolver *resolver,
			  const struct pmux_sample *sample, u64 address)
{
	const struct pmux_map *map = pmux_resolve_map(resolver, sample, address);

	offer(thread, map, pmux_resolve_function(resolver, map, address));
}

static void take_sample(void *thread, struct pmux_resolver *resolver,
			const struct pmux_sample *sample)
{
	size_t count;
	const struct pmux_frame *frames = pmux_resolve_callchain(resolver, sample, &count);

	for (size_t i = 0; i < count; i++)
		offer(thread, frames[i].map, frames[i].function);
	for (size_t i = 0; i < pmux_sample_nr_branches(sample); i++) {
		struct pmux_perf_branch branch = pmux_sample_branch(sample, i);

		offer_address(thread, resolver, sample, branch.from);
		offer_address(thread, resolver, sample, branch.to);
	}
}

/* No later function can be closer than a whole name, which the first samples usually have. */
static bool is_done(void *context)
{
	struct name_pass *search = context;
	bool done = true;

	pthread_mutex_lock(&search->lock);
	pmux_array_for_each(name, search->symbols.names, search->symbols.count)
		done &= name->closest == PMUX_MATCH_WHOLE;
	pthread_mutex_unlock(&search->lock);
	return done;
}

static void find_closest_functions(struct pmux_recording *recording)
{
	static const struct pmux_sample_ops ops = {
		.start = start_thread, .sample = take_sample, .finish = finish_thread,
		.done = is_done, .filters_code = true,
	};
	struct pmux_name_list *symbols = &recording->filter.symbols;
	struct name_pass search = {
		.filter = &recording->filter, .lock = PTHREAD_MUTEX_INITIALIZER,
	};

	pmux_array_for_each(name, symbols->names, symbols->count)
		*pmux_array_push(search.symbols.names, search.symbols.count) = *name;
	pmux_for_each_sample(recording, &ops, &search);
	/* The pass may have ended early. */
	recording->env.decoded.chains = (struct pmux_chain_counts){};
	free(symbols->names);
	*symbols = search.symbols;
	pmux_intern_select_again(&recording->intern);
}

/* Each of these three says whether @name matches. If not, @suggest has the nearest names. */
static bool find_function(const struct pmux_recording *recording,
			  const struct pmux_typed_name *name, struct pmux_suggest *suggest)
{
	const struct pmux_hashmap *syms = &recording->intern.syms;

	if (name->closest != PMUX_MATCH_NONE)
		return true;
	for (size_t i = 0; i < syms->count; i++)
		pmux_suggest_function(suggest, pmux_pointer_of(*pmux_hashmap_values(syms, i)));
	return false;
}

static bool find_comm(const struct pmux_recording *recording, const struct pmux_typed_name *name,
		      struct pmux_suggest *suggest)
{
	const struct pmux_threads *threads = &recording->threads;

	for (size_t i = 0; i < threads->by_id.count; i++) {
		const struct pmux_thread *thread = pmux_thread_at(threads, i);

		pmux_array_for_each(task, thread->tasks, thread->count) {
			if (pmux_name_matches(name->typed, task->comm))
				return true;
			if (task->comm)
				pmux_suggest_offer(suggest, task->comm);
		}
	}
	return pmux_name_matches(name->typed, threads->idle.comm);
}

static bool find_dso(const struct pmux_recording *recording, const struct pmux_typed_name *name,
		     struct pmux_suggest *suggest)
{
	for (u32 number = 1; number <= recording->intern.objects.count; number++) {
		const struct pmux_map_object *object = pmux_intern_object(&recording->intern, number);

		if (pmux_name_matches(name->typed, object->name) ||
		    pmux_name_matches(name->typed, pmux_dso_path(object->first.dso)))
			return true;
		pmux_suggest_offer(suggest, object->name);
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

static void match_names(struct pmux_recording *recording)
{
	const struct pmux_filter *filter = &recording->filter;

	check_names(recording, &filter->comms, find_comm, "--comm", "command in the recording");
	check_names(recording, &filter->dsos, find_dso, "--dso",
		    "program or library in the recording");
	if (!filter->symbols.count)
		return;
	find_closest_functions(recording);
	check_names(recording, &filter->symbols, find_function, "--symbol",
		    has_other_filters(filter) ?
		    "function in the samples that pass the other filters" :
		    "function that has samples");
}

/* Converting there and back can move a time by a nanosecond or two, so step @outwards. */
static u64 recorded_time(const struct pmux_env *env, u64 shown, int outwards)
{
	u64 time = pmux_clocks_convert(&env->clocks, shown, env->shown_clock, PMUX_CLOCK_RECORDED);

	return env->shown_clock && time > 1 && time < UINT64_MAX - 1 ? time + 2 * (s64)outwards : time;
}

static int apply_time_filter(struct pmux_recording *recording, const char *typed)
{
	struct pmux_filter *filter = &recording->filter;
	const struct pmux_env *env = &recording->env;
	bool timed = env->has_clock;
	u64 first = 0, last = 0;

	if (!typed)
		return 0;
	for (size_t i = 0; i < recording->file.events.count; i++) {
		const struct pmux_perf_event *event = recording->file.events.list[i];

		timed |= event->samples && (event->attr.sample_type & PERF_SAMPLE_TIME);
	}
	if (timed && pmux_filter_time_is_relative(typed)) {
		/* Relative to the whole recording, whatever else is filtered out. */
		bool others = filter->active;

		filter->active = false;
		timed = pmux_samples_time_range(recording, &first, &last);
		filter->active = others;
	}
	if (!timed)
		return pmux_fail(EINVAL,
				 "--time needs samples with times, and '%s' has none; SPE needs ts_enable=1",
				 recording->file.name);
	if (pmux_filter_set_time(filter, typed, pmux_env_shown_time(env, first),
				 pmux_env_shown_time(env, last)))
		return -EINVAL;
	if (filter->is_dated && env->shown_clock != PMUX_CLOCK_REALTIME)
		return pmux_fail(EINVAL, "--time '%s' has a date, which needs --clock realtime", typed);
	filter->first_time = recorded_time(env, filter->first_time, -1);
	filter->last_time = recorded_time(env, filter->last_time, 1);
	return 0;
}

int pmux_filter_prepare(struct pmux_recording *recording, const struct pmux_input *input)
{
	int ret = apply_time_filter(recording, input->time);

	if (!ret)
		match_names(recording);
	return ret;
}

void pmux_filter_warn_if_empty(const struct pmux_recording *recording)
{
	const struct pmux_filter *filter = &recording->filter;
	bool by_code = filter->symbols.count || filter->dsos.count;

	if (!filter->active || filter->has_unmatched)
		return;
	if (!filter->passed_sample)
		pmux_warn("no sample passes the filters. Without them, 'pmux report --sort comm,pid,tid,cpu' lists what has samples, and 'pmux script' their times.");
	else if (by_code && !filter->passed_code)
		pmux_warn("no sample passes the filters. Without them, 'pmux report' lists the functions and objects that have samples.");
}
