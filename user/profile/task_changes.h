/* SPDX-License-Identifier: GPL-2.0-only */
/* What happened to tasks and their mappings, packed until it is replayed in time order. */
#ifndef PMUX_PROFILE_TASK_CHANGES_H
#define PMUX_PROFILE_TASK_CHANGES_H

#include "perfdata/format.h"
#include "util/hashmap.h"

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

struct pmux_task_changes {
	struct pmux_packed_change *list;
	size_t count;
	struct pmux_hashmap details;
};

void pmux_task_changes_init(struct pmux_task_changes *changes);
void pmux_task_changes_free(struct pmux_task_changes *changes);
void pmux_task_changes_add(struct pmux_task_changes *changes,
			   const struct pmux_task_change *change);
struct pmux_task_change pmux_task_changes_get(const struct pmux_task_changes *changes,
					      size_t index);
/* The latest first. Of two with one time, the one that was added later counts as the later. */
void pmux_task_changes_sort(struct pmux_task_changes *changes);
/* Take the last away. Its memory is given back, so none can be added afterwards. */
struct pmux_task_change pmux_task_changes_pop(struct pmux_task_changes *changes);

#endif
