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

/* It is hashed and compared as words, so it must have no padding. */
struct pmux_task_change {
	u64 time;
	s32 pid, tid;
	union {
		u64 start;
		struct {
			s32 parent_pid, parent_tid;
		};
	};

	/* The rest repeats from process to process, and is kept once. */
	const char *name;
	u64 length, file_offset;
	u64 device, inode, generation;	/* the major number is the low half of @device */
	u32 type;			/* PERF_RECORD_COMM, _FORK, _MMAP, _MMAP2 or _KSYMBOL */
	u16 misc;
	bool bpf, unregistered;		/* a KSYMBOL */
	u32 build_id_size;
	u8 build_id[PMUX_PERF_BUILD_ID_MAX];
};

/* Packed, until they are replayed. */
struct pmux_task_changes {
	struct pmux_packed_change *list;
	size_t count;
	struct pmux_hashmap details;
};

void pmux_task_changes_free(struct pmux_task_changes *changes);
void pmux_task_changes_add(struct pmux_task_changes *changes,
			   const struct pmux_task_change *change);
struct pmux_task_change pmux_task_changes_get(const struct pmux_task_changes *changes,
					      size_t index);
/* The latest first. Of two with one time, the one that was added later counts as the later. */
void pmux_task_changes_sort(struct pmux_task_changes *changes);
/* Take the last away. Its memory is given back, so none can be added afterwards. */
struct pmux_task_change pmux_task_changes_pop(struct pmux_task_changes *changes);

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
	struct pmux_maps *maps;		/* the latest of the process with this id; or NULL */
};

struct pmux_threads {
	struct pmux_task_changes changes;

	struct pmux_hashmap by_id;	/* tid -> struct pmux_thread */
	struct pmux_maps **address_spaces;	/* they lie in pmux_intern's pool */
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

static inline struct pmux_thread *pmux_thread_at(const struct pmux_threads *threads, size_t number)
{
	return (struct pmux_thread *)pmux_hashmap_values(&threads->by_id, number);
}

void pmux_threads_init(struct pmux_threads *threads);
void pmux_threads_free(struct pmux_threads *threads);
/* Take in a record of a mapping, name, fork, switch or kernel symbol. False if it is too short. */
bool pmux_threads_absorb(struct pmux_threads *threads, struct pmux_intern *intern,
			 const struct pmux_perf_record *record,
			 const struct pmux_perf_origin *origin);

/* NULL if no record names the thread. */
const struct pmux_task *pmux_threads_find(const struct pmux_threads *threads, s32 tid, u64 time);

#endif
