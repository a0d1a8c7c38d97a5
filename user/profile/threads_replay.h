/* SPDX-License-Identifier: GPL-2.0-only */
/* Replays forks, execs, names and mappings in time order, to give each thread's history. */
#ifndef PMUX_PROFILE_THREADS_REPLAY_H
#define PMUX_PROFILE_THREADS_REPLAY_H

#include "profile/threads.h"

/* Call once, after the last pmux_threads_absorb(). */
void pmux_threads_build(struct pmux_threads *threads, struct pmux_intern *intern,
			const struct pmux_perf_file *file);
/* Then, before any search of the address spaces. */
void pmux_threads_seal(struct pmux_threads *threads);

#endif
