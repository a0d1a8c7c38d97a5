/* SPDX-License-Identifier: GPL-2.0-only */
/* A pass over a recording's samples, on every core and in no particular order. */
#ifndef PMUX_PROFILE_FOR_EACH_H
#define PMUX_PROFILE_FOR_EACH_H

#include "profile/resolve.h"

struct pmux_cursor;

struct pmux_sample_ops {
	/* Make one thread's state. Like @finish, it runs in the caller's thread. */
	void *(*start)(void *context);
	/* Take a sample that has passed the filters. It lasts for the call. */
	void (*sample)(void *state, struct pmux_resolver *resolver,
		       const struct pmux_sample *sample);
	/* May be NULL. Before each sample, take any that need no resolving from @cursor. */
	void (*fast_path)(void *state, struct pmux_cursor *cursor);
	/* May be NULL. After a thread's last sample, while its resolver lasts. */
	void (*flush)(void *state);
	/* Merge one thread's state into @context, and free it. */
	void (*finish)(void *context, void *state);
	/* May be NULL. Asked now and then, from any thread: can the pass end here? */
	bool (*done)(void *context);
	/* @sample uses no task and no map, so they need not be looked up. */
	bool anonymous;
	/* @sample applies --symbol and --dso itself, with pmux_resolve_selects(). */
	bool filters_code;
	/* @sample is given the counting windows too. */
	bool windows;
};

/* This can be called any number of times. A long pass shows progress on a terminal. */
void pmux_for_each_sample(struct pmux_recording *recording, const struct pmux_sample_ops *ops,
			  void *context);

/* The times of the first and last samples that pass the filters. False if none has a time. */
bool pmux_samples_time_range(struct pmux_recording *recording, u64 *first, u64 *last);

/* How many threads to decode on: no more than the recording's size can keep busy. */
size_t pmux_for_each_nr_threads(const struct pmux_recording *recording);
/* Run on each of @count states at once. One whose thread cannot be made runs last. */
void pmux_run_threads(void *(*run)(void *), void *states, size_t count, size_t size);

#endif
