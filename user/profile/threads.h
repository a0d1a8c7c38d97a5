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

struct pmux_task_change {
	u64 time;
	size_t order;
	u32 type;			/* PERF_RECORD_COMM, _FORK, _MMAP or _MMAP2 */
	u16 misc;
	s32 pid, tid, parent_pid, parent_tid;
	const char *name;
	u64 start, length, file_offset;
	u64 device, inode, generation;	/* the major number is the low half of @device */
	u8 build_id_size;
	u8 build_id[PMUX_PERF_BUILD_ID_MAX];
};

/* All that one thread id has been. */
struct pmux_thread {
	struct pmux_task *tasks;
	size_t count;
};

struct pmux_threads {
	struct pmux_task_change *changes;
	size_t nr_changes;

	struct pmux_hashmap thread_numbers;	/* a tid's entry has its number in @list */
	struct pmux_thread *list;
	size_t nr_threads;
	struct pmux_maps **address_spaces;
	size_t nr_address_spaces;
	struct pmux_maps kernel;
	const struct pmux_map *kernel_map;	/* for kernel addresses in no mapping */
	struct pmux_task nobody, idle;
	struct pmux_switches switches;
};

void pmux_threads_init(struct pmux_threads *threads);
void pmux_threads_free(struct pmux_threads *threads);
/* Take in a record of a mapping, name, fork or switch. False if it is too short. */
bool pmux_threads_absorb(struct pmux_threads *threads, struct pmux_intern *intern,
			 const struct pmux_perf_record *record,
			 const struct pmux_perf_origin *origin);

/* NULL if no record names the thread. */
const struct pmux_task *pmux_threads_find(const struct pmux_threads *threads, s32 tid, u64 time);

#endif
