// SPDX-License-Identifier: GPL-2.0-only
/* From forks, execs, names and mappings, in time order, to what each thread was when. */
#include <stdlib.h>

#include "profile/threads.h"
#include "util/alloc.h"

struct replay {
	struct pmux_threads *tasks;
	struct pmux_intern *names;
	const char *kernel_path;
	struct pmux_hashmap processes;	/* pid -> its present struct pmux_maps * */
	struct pmux_hashmap build_ids;	/* path -> const struct pmux_file_build_id * */
};

static struct pmux_maps *new_space(struct replay *replay, s32 pid)
{
	struct pmux_maps *space = pmux_calloc(1, sizeof(*space));

	*pmux_array_push(replay->tasks->spaces, replay->tasks->space_count) = space;
	*pmux_hashmap_at(&replay->processes, (u64[]){ (u32)pid }) = pmux_word_of(space);
	return space;
}

static struct pmux_maps *space_of(struct replay *replay, s32 pid)
{
	const u64 *known = pmux_hashmap_find(&replay->processes, (u64[]){ (u32)pid });

	return known ? pmux_pointer_of(*known) : new_space(replay, pid);
}

/* A thread's first task also covers all earlier times, since clocks disagree a little. */
static void begin_task(struct replay *replay, const struct pmux_task_change *change,
		       const char *comm)
{
	struct pmux_threads *tasks = replay->tasks;
	size_t number = pmux_hashmap_number(&tasks->thread_numbers, (u64[]){ (u32)change->tid }, 1);
	struct pmux_task task = {
		.until = UINT64_MAX,
		.pid = change->pid,
		.tid = change->tid,
		.comm = comm,
		.space = space_of(replay, change->pid),
		.selected = pmux_name_list_has(&replay->names->filter->comms, comm),
	};
	struct pmux_thread *thread;

	if (number == tasks->thread_count)
		pmux_array_push(tasks->threads, tasks->thread_count);
	thread = &tasks->threads[number];
	if (thread->count && thread->tasks[thread->count - 1].from == change->time) {
		task.from = change->time;
		thread->tasks[thread->count - 1] = task;
		return;
	}
	if (thread->count) {
		thread->tasks[thread->count - 1].until = change->time - 1;
		task.from = change->time;
	}
	*pmux_array_push(thread->tasks, thread->count) = task;
}

static void replay_fork(struct replay *replay, const struct pmux_task_change *change)
{
	const struct pmux_task *parent = pmux_threads_find(replay->tasks, change->parent_tid,
							   change->time);
	const struct pmux_task *known = pmux_threads_find(replay->tasks, change->tid, change->time);
	/* perf makes up forks for what already runs, and then lists its mappings in full. */
	bool made_up = change->misc & PERF_RECORD_MISC_FORK_EXEC;

	if (known && !change->time)
		return;
	if (change->pid == change->tid) {
		const struct pmux_maps *from = space_of(replay, change->parent_pid);
		struct pmux_maps *space = new_space(replay, change->pid);

		if (!made_up)
			pmux_maps_inherit(space, from, change->time);
	}
	begin_task(replay, change, parent ? parent->comm : NULL);
}

static void replay_comm(struct replay *replay, const struct pmux_task_change *change)
{
	if (change->misc & PERF_RECORD_MISC_COMM_EXEC)
		new_space(replay, change->pid);
	begin_task(replay, change, change->name);
}

static const struct pmux_map *image_of(struct replay *replay,
				       const struct pmux_task_change *change, bool kernel)
{
	bool vmlinux = !strncmp(change->name, PMUX_KERNEL_MAP_NAME, strlen(PMUX_KERNEL_MAP_NAME));
	u64 path = pmux_word_of(vmlinux ? replay->kernel_path : change->name);
	const u64 *listed = pmux_hashmap_find(&replay->build_ids, &path);
	struct pmux_mapped_file file = {
		.path = change->name,
		.kernel = kernel,
		.pid = change->pid,
		.inode = change->inode,
		.start = change->start,
		.pgoff = change->file_offset,
		.build_id_size = change->build_id_size,
	};

	memcpy(file.build_id, change->build_id, change->build_id_size);
	if (listed && !file.build_id_size) {
		const struct pmux_file_build_id *entry = pmux_pointer_of(*listed);

		file.build_id_size = entry->size;
		memcpy(file.build_id, entry->id, entry->size);
	}
	return pmux_intern_map(replay->names, &file);
}

static void replay_mapping(struct replay *replay, const struct pmux_task_change *change)
{
	u16 mode = change->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	bool kernel = mode == PERF_RECORD_MISC_KERNEL || change->pid == -1;
	struct pmux_mapping mapping = {
		.start = change->start,
		.end = change->start + MIN(change->length, UINT64_MAX - change->start),
		.time = change->time,
		.name = change->name,
	};
	struct pmux_maps *space;

	if (mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER)
		return;
	space = kernel ? &replay->tasks->kernel : space_of(replay, change->pid);
	if (!kernel && !pmux_threads_find(replay->tasks, change->tid, change->time))
		begin_task(replay, change, NULL);
	if (!(change->misc & PERF_RECORD_MISC_MMAP_DATA)) {
		mapping.image = image_of(replay, change, kernel);
		mapping.name = mapping.image->name;
	} else if (change->name[0] == '/' && change->name[1] != '/') {
		mapping.name = pmux_intern_string(replay->names, pmux_strdup(basename(change->name)));
	}
	if (kernel && mapping.image && !strcmp(mapping.name, PMUX_KERNEL_PATH))
		replay->tasks->kernel_image = mapping.image;
	pmux_maps_add(space, mapping.image ? PMUX_MAP_CODE : PMUX_MAP_DATA, &mapping);
}

static int compare_changes(const void *a, const void *b)
{
	const struct pmux_task_change *left = a, *right = b;

	if (left->time != right->time)
		return left->time < right->time ? -1 : 1;
	return left->order < right->order ? -1 : 1;
}

static void replay_changes(struct replay *replay)
{
	struct pmux_threads *tasks = replay->tasks;

	if (tasks->change_count)
		qsort(tasks->changes, tasks->change_count, sizeof(*tasks->changes), compare_changes);
	for (size_t i = 0; i < tasks->change_count; i++) {
		const struct pmux_task_change *change = &tasks->changes[i];

		if (change->type == PERF_RECORD_FORK)
			replay_fork(replay, change);
		else if (change->type == PERF_RECORD_COMM)
			replay_comm(replay, change);
		else
			replay_mapping(replay, change);
	}
	free(tasks->changes);
	tasks->changes = NULL;
	tasks->change_count = 0;
}

static struct pmux_task stand_in(const struct pmux_intern *names, s32 id, const char *comm)
{
	return (struct pmux_task){
		.until = UINT64_MAX, .pid = id, .tid = id, .comm = comm,
		.selected = pmux_name_list_has(&names->filter->comms, comm),
	};
}

void pmux_threads_build(struct pmux_threads *tasks, struct pmux_intern *names,
			const struct pmux_perf_file *file)
{
	struct pmux_mapped_file kernel = { .path = PMUX_KERNEL_PATH, .kernel = true };
	struct replay replay = { .tasks = tasks, .names = names };

	tasks->nobody = stand_in(names, -1, NULL);
	tasks->idle = stand_in(names, 0, pmux_intern_string(names, pmux_strdup("swapper")));
	replay.kernel_path = pmux_intern_string(names, pmux_strdup(PMUX_KERNEL_MAP_NAME));
	pmux_hashmap_init(&replay.processes, 1, 1);
	pmux_hashmap_init(&replay.build_ids, 1, 1);
	for (size_t i = 0; i < file->build_id_count; i++) {
		u64 path = pmux_word_of(pmux_intern_string(names,
							   pmux_strdup(file->build_ids[i].path)));

		*pmux_hashmap_at(&replay.build_ids, &path) = pmux_word_of(&file->build_ids[i]);
	}
	replay_changes(&replay);
	pmux_hashmap_free(&replay.build_ids);
	pmux_hashmap_free(&replay.processes);

	if (!tasks->kernel_image)
		tasks->kernel_image = pmux_intern_map(names, &kernel);
	pmux_maps_seal(&tasks->kernel);
	for (size_t i = 0; i < tasks->space_count; i++)
		pmux_maps_seal(tasks->spaces[i]);
}
