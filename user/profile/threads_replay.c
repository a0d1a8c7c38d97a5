// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "perfdata/jitdump.h"
#include "profile/file_ids.h"
#include "profile/threads_replay.h"
#include "symbols/generated.h"
#include "util/alloc.h"

struct replay {
	struct pmux_threads *threads;
	struct pmux_intern *intern;
	struct pmux_file_ids *ids;
	struct pmux_hashmap ksymbols;	/* (name, length) -> struct pmux_dso * */
};

/* It is added if it is new, which makes earlier pointers stale. */
static struct pmux_thread *thread_of(struct replay *replay, s32 id)
{
	return (struct pmux_thread *)pmux_hashmap_at(&replay->threads->by_id, (u64[]){ (u32)id });
}

static struct pmux_maps *new_maps(struct replay *replay, s32 pid)
{
	struct pmux_maps *maps = pmux_pool_alloc(&replay->intern->pool, sizeof(*maps));

	*pmux_array_push(replay->threads->address_spaces,
			 replay->threads->nr_address_spaces) = maps;
	thread_of(replay, pid)->maps = maps;
	return maps;
}

static struct pmux_maps *maps_of(struct replay *replay, s32 pid)
{
	return thread_of(replay, pid)->maps ?: new_maps(replay, pid);
}

/* A thread's first task also covers all earlier times, since clocks disagree a little. */
static void begin_task(struct replay *replay, const struct pmux_task_change *change,
		       const char *comm)
{
	struct pmux_task task = {
		.until = UINT64_MAX,
		.pid = change->pid,
		.tid = change->tid,
		.comm = comm,
		.maps = maps_of(replay, change->pid),
		.selected = pmux_name_list_has(&replay->intern->filter->comms, comm),
	};
	struct pmux_thread *thread = thread_of(replay, change->tid);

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

static void add_jit_marker(struct replay *replay, struct pmux_maps *maps,
			   const struct pmux_task_change *change)
{
	*pmux_array_push(replay->threads->jit_markers, replay->threads->nr_jit_markers) =
		(struct pmux_jit_marker){ maps, change->pid, change->time, change->name,
					  change->inode };
}

static void replay_fork(struct replay *replay, const struct pmux_task_change *change)
{
	const struct pmux_task *parent = pmux_threads_find(replay->threads, change->parent_tid,
							   change->time);
	const struct pmux_task *known =
		pmux_threads_find(replay->threads, change->tid, change->time);
	/* perf makes up forks for what already runs, and then lists its mappings in full. */
	bool made_up = change->misc & PERF_RECORD_MISC_FORK_EXEC;

	if (known && !change->time)
		return;
	if (change->pid == change->tid) {
		const struct pmux_maps *from = maps_of(replay, change->parent_pid);
		struct pmux_maps *maps = new_maps(replay, change->pid);

		if (!made_up)
			pmux_maps_inherit(maps, from, change->time);
		if (maps->jit)
			add_jit_marker(replay, maps, change);
	}
	begin_task(replay, change, parent ? parent->comm : NULL);
}

static void replay_comm(struct replay *replay, const struct pmux_task_change *change)
{
	if ((change->misc & PERF_RECORD_MISC_COMM_EXEC) &&
	    !pmux_maps_exec(maps_of(replay, change->pid), change->time))
		new_maps(replay, change->pid);
	begin_task(replay, change, change->name);
}

static const struct pmux_map *map_of(struct replay *replay,
				     const struct pmux_task_change *change, bool kernel)
{
	struct pmux_mapped_file file = {
		.path = change->name,
		.kernel = kernel,
		.pid = change->pid,
		.inode = change->inode,
		.start = change->start,
		.pgoff = change->file_offset,
	};

	file.build_id_size = pmux_file_ids_find(replay->ids, change, file.build_id);
	return pmux_intern_map(replay->intern, &file);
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
	bool is_data = change->misc & PERF_RECORD_MISC_MMAP_DATA;
	struct pmux_maps *maps;

	if (mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER)
		return;
	maps = kernel ? &replay->threads->kernel : maps_of(replay, change->pid);
	if (!kernel && !pmux_threads_find(replay->threads, change->tid, change->time))
		begin_task(replay, change, NULL);
	if (!is_data) {
		mapping.map = map_of(replay, change, kernel);
		/* A forked process has its parent's code, and often writes to its parent's map. */
		if (!kernel && pmux_path_is_anonymous(change->name)) {
			maps->jit = maps->jit ?: mapping.map;
			mapping.map = maps->jit;
		} else if (!kernel && pmux_path_is_jitdump(change->name)) {
			add_jit_marker(replay, maps, change);
		}
	} else if (change->name[0] == '/' && change->name[1] != '/') {
		mapping.name =
			pmux_intern_string(replay->intern, pmux_strdup(basename(change->name)));
	}
	if (kernel && !is_data && !strcmp(mapping.map->object->name, PMUX_KERNEL_PATH))
		replay->threads->kernel_map = mapping.map;
	pmux_maps_add(maps, is_data ? PMUX_MAP_DATA : PMUX_MAP_CODE, &mapping);
}

/* A program that is loaded again is the same function, wherever it then lies. */
static const struct pmux_map *ksymbol_map(struct replay *replay,
					  const struct pmux_task_change *change)
{
	u64 *dso = pmux_hashmap_at(&replay->ksymbols,
				   (u64[]){ pmux_word_of(change->name), change->length });
	struct pmux_generated function = {
		.owner = change->bpf ? "[bpf]" : PMUX_KERNEL_PATH,
		.name = change->name,
		.size = change->length,
		.kernel = true,
	};

	*dso = *dso ?: pmux_word_of(pmux_symbols_generated(replay->intern->symbols, &function));
	return pmux_intern_map_at(replay->intern, pmux_pointer_of(*dso), change->start);
}

static void replay_ksymbol(struct replay *replay, const struct pmux_task_change *change)
{
	struct pmux_mapped_file kernel = { .path = PMUX_KERNEL_PATH, .kernel = true };
	const struct pmux_map *map;

	if (change->unregistered && replay->threads->times_are_late)
		return;
	map = change->unregistered ? pmux_intern_map(replay->intern, &kernel) :
				     ksymbol_map(replay, change);
	pmux_maps_add(&replay->threads->kernel, PMUX_MAP_CODE, &(struct pmux_mapping){
		.start = change->start,
		.end = change->start + change->length,
		.time = change->time,
		.map = map,
	});
}

/* A kernel symbol that goes, and never came, was there from the start. Returns whether any was. */
static bool add_earlier_ksymbols(struct pmux_task_changes *changes)
{
	size_t count = changes->count;
	struct pmux_hashmap seen;

	pmux_hashmap_init(&seen, 1, 1);
	for (size_t i = count; i--;) {
		struct pmux_task_change change = pmux_task_changes_get(changes, i);

		if (change.type != PERF_RECORD_KSYMBOL ||
		    (*pmux_hashmap_at(&seen, &change.start))++ || !change.unregistered)
			continue;
		change.unregistered = false;
		change.time = 0;
		pmux_task_changes_add(changes, &change);
	}
	pmux_hashmap_free(&seen);
	return changes->count > count;
}

static void replay_changes(struct replay *replay)
{
	struct pmux_task_changes *changes = &replay->threads->changes;

	pmux_task_changes_sort(changes);
	if (add_earlier_ksymbols(changes))
		pmux_task_changes_sort(changes);
	while (changes->count) {
		struct pmux_task_change change = pmux_task_changes_pop(changes);

		if (change.type == PERF_RECORD_FORK)
			replay_fork(replay, &change);
		else if (change.type == PERF_RECORD_COMM)
			replay_comm(replay, &change);
		else if (change.type == PERF_RECORD_KSYMBOL)
			replay_ksymbol(replay, &change);
		else
			replay_mapping(replay, &change);
	}
	pmux_task_changes_free(changes);
}

static struct pmux_task stand_in(const struct pmux_intern *intern, s32 id, const char *comm)
{
	return (struct pmux_task){
		.until = UINT64_MAX, .pid = id, .tid = id, .comm = comm,
		.selected = pmux_name_list_has(&intern->filter->comms, comm),
	};
}

void pmux_threads_build(struct pmux_threads *threads, struct pmux_intern *intern,
			const struct pmux_perf_file *file)
{
	struct pmux_mapped_file kernel = { .path = PMUX_KERNEL_PATH, .kernel = true };
	struct replay replay = { .threads = threads, .intern = intern };

	threads->nobody = stand_in(intern, -1, NULL);
	threads->idle = stand_in(intern, 0, pmux_intern_string(intern, pmux_strdup("swapper")));
	pmux_hashmap_init(&replay.ksymbols, 2, 1);
	replay.ids = pmux_file_ids_new(file, threads, intern);
	replay_changes(&replay);
	pmux_file_ids_free(replay.ids);
	pmux_hashmap_free(&replay.ksymbols);

	if (!threads->kernel_map)
		threads->kernel_map = pmux_intern_map(intern, &kernel);
}

void pmux_threads_seal(struct pmux_threads *threads)
{
	pmux_maps_seal(&threads->kernel);
	for (size_t i = 0; i < threads->nr_address_spaces; i++)
		pmux_maps_seal(threads->address_spaces[i]);
}
