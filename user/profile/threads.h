/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Threads and their address spaces over time. Each CPU's records are written
 * in turn, so they are collected first and then replayed in time order.
 */
#ifndef PMUX_PROFILE_THREADS_H
#define PMUX_PROFILE_THREADS_H

#include "perfdata/file.h"
#include "profile/intern.h"
#include "profile/maps.h"
#include "profile/switches.h"
#include "profile/task_changes.h"

/* A process mapped the jitdump @path; or, with no path, was forked from one with a JIT. */
struct pmux_jit_marker {
	struct pmux_maps *maps;
	s32 pid;
	u64 time;
	const char *path;
	u64 inode;
};

/* All that one thread id has been. */
struct pmux_thread {
	struct pmux_task *tasks;
	size_t count;
};

struct pmux_threads {
	struct pmux_task_changes changes;

	struct pmux_hashmap thread_numbers;	/* a tid's entry has its number in @list */
	struct pmux_thread *list;
	size_t nr_threads;
	struct pmux_maps **address_spaces;
	size_t nr_address_spaces;
	struct pmux_jit_marker *jit_markers;
	size_t nr_jit_markers;
	/* Some samples are placed by a later time, so what the kernel unloads keeps its name. */
	bool times_are_late;
	struct pmux_maps kernel;
	const struct pmux_map *kernel_map;	/* for kernel addresses in no mapping */
	struct pmux_task nobody, idle;
	struct pmux_switches switches;
};

void pmux_threads_init(struct pmux_threads *threads);
void pmux_threads_free(struct pmux_threads *threads);
/* Take in a record of a mapping, name, fork, switch or kernel symbol. False if it is too short. */
bool pmux_threads_absorb(struct pmux_threads *threads, struct pmux_intern *intern,
			 const struct pmux_perf_record *record,
			 const struct pmux_perf_origin *origin);

/* NULL if no record names the thread. */
const struct pmux_task *pmux_threads_find(const struct pmux_threads *threads, s32 tid, u64 time);

#endif
