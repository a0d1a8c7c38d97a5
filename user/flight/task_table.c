// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "flight/task_table.h"
#include "util/alloc.h"
#include "workload/processes.h"

#define KERNEL_PID	UINT32_MAX
/* munmap() makes no record, so a process's data mappings would pile up. */
#define MOST_DATA_MAPS	65536
#define COMM_BYTES	16

#define WORDS(type)	howmany(sizeof(type), sizeof(u64))

struct thread {
	u32 pid;
	bool alive;
	u64 gone_by;			/* it was found missing, perhaps because its EXIT was lost */
	struct pmux_sample_id id;	/* of a record of it */
	char comm[COMM_BYTES];
};

struct process {
	size_t nr_threads;
	struct pmux_buffer maps;	/* MMAP, MMAP2 and KSYMBOL records, oldest first */
	size_t tidy_length;		/* of @maps, when it was last tidied */
};

struct cpu_switch {
	struct pmux_perf_switch_cpu_wide record;
	struct pmux_sample_id id;
};

void pmux_task_table_init(struct pmux_task_table *table)
{
	pmux_hashmap_init(&table->threads, 1, WORDS(struct thread));
	pmux_hashmap_init(&table->processes, 1, WORDS(struct process));
	pmux_hashmap_init(&table->switches, 1, WORDS(struct cpu_switch));
}

static struct process *process_at(const struct pmux_task_table *table, size_t number)
{
	return (struct process *)pmux_hashmap_values(&table->processes, number);
}

static struct thread *thread_at(const struct pmux_task_table *table, size_t number)
{
	return (struct thread *)pmux_hashmap_values(&table->threads, number);
}

void pmux_task_table_free(struct pmux_task_table *table)
{
	for (size_t i = 0; i < table->processes.count; i++)
		free(process_at(table, i)->maps.data);
	pmux_hashmap_free(&table->threads);
	pmux_hashmap_free(&table->processes);
	pmux_hashmap_free(&table->switches);
}

static struct process *process_of(struct pmux_task_table *table, u32 pid)
{
	return (struct process *)pmux_hashmap_at(&table->processes, (u64[]){ pid });
}

static struct thread *thread_of(struct pmux_task_table *table, u32 tid)
{
	return (struct thread *)pmux_hashmap_at(&table->threads, (u64[]){ tid });
}

static void drop_maps(struct process *process)
{
	free(process->maps.data);
	*process = (struct process){ .nr_threads = process->nr_threads };
}

static void end_thread(struct pmux_task_table *table, struct thread *thread)
{
	struct process *process = thread->alive ? process_of(table, thread->pid) : NULL;

	if (process && !--process->nr_threads)
		drop_maps(process);
	*thread = (struct thread){};
}

static struct thread *live_thread(struct pmux_task_table *table, u32 pid, u32 tid,
				  const struct pmux_perf_record *record)
{
	struct thread *thread = thread_of(table, tid);

	if (thread->alive && thread->pid == pid)
		return thread;
	end_thread(table, thread);
	*thread = (struct thread){ .pid = pid, .alive = true, .id = pmux_own_record_id(record) };
	process_of(table, pid)->nr_threads++;
	return thread;
}

static void apply_fork(struct pmux_task_table *table, const struct pmux_perf_record *record)
{
	const struct pmux_perf_task *fork = (const void *)record->whole.data;
	struct thread parent = *thread_of(table, fork->parent_tid);
	struct pmux_buffer maps;
	struct process *child;

	end_thread(table, thread_of(table, fork->tid));
	memcpy(live_thread(table, fork->pid, fork->tid, record)->comm, parent.comm, COMM_BYTES);
	if (fork->pid == fork->parent_pid)
		return;
	maps = process_of(table, fork->parent_pid)->maps;
	child = process_of(table, fork->pid);
	drop_maps(child);
	if (maps.length)
		pmux_buffer_add(&child->maps, maps.data, maps.length);
}

static void apply_comm(struct pmux_task_table *table, const struct pmux_perf_record *record)
{
	const struct pmux_perf_comm *comm = (const void *)record->whole.data;

	snprintf(live_thread(table, comm->pid, comm->tid, record)->comm, COMM_BYTES, "%s",
		 comm->name);
	if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
		drop_maps(process_of(table, comm->pid));
}

static void apply_mapping(struct pmux_task_table *table, const struct pmux_perf_record *record)
{
	const struct pmux_perf_mmap *mapping = (const void *)record->whole.data;
	u32 pid = record->type == PERF_RECORD_KSYMBOL ? KERNEL_PID : mapping->pid;

	if (pid != KERNEL_PID)
		live_thread(table, pid, mapping->tid, record);
	pmux_buffer_add(&process_of(table, pid)->maps, record->whole.data, record->whole.size);
}

void pmux_task_table_apply(struct pmux_task_table *table, const struct pmux_perf_record *record)
{
	switch (record->type) {
	case PERF_RECORD_FORK:
		apply_fork(table, record);
		break;
	case PERF_RECORD_COMM:
		apply_comm(table, record);
		break;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_KSYMBOL:
		apply_mapping(table, record);
		break;
	case PERF_RECORD_EXIT:
		end_thread(table, thread_of(table,
					    ((const struct pmux_perf_task *)record->whole.data)->tid));
		break;
	case PERF_RECORD_SWITCH_CPU_WIDE:
		memcpy(pmux_hashmap_at(&table->switches, (u64[]){ pmux_own_record_id(record).cpu }),
		       record->whole.data, sizeof(struct cpu_switch));
		break;
	default:
		break;
	}
}

/* Given the newest first. @lengths has the longest so far at each address. */
static bool is_still_mapped(const struct pmux_perf_record *record, struct pmux_hashmap *lengths)
{
	const struct pmux_perf_ksymbol *ksymbol = (const void *)record->whole.data;
	const struct pmux_perf_mmap *mapping = (const void *)record->whole.data;
	bool is_symbol = record->type == PERF_RECORD_KSYMBOL;
	u64 length = is_symbol ? ksymbol->length : mapping->length;
	u64 *newer = pmux_hashmap_at(lengths, is_symbol ? &ksymbol->start : &mapping->start);

	if (length <= *newer)
		return false;
	*newer = length;
	return !is_symbol || !(ksymbol->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER);
}

static void tidy_maps(struct process *process)
{
	struct pmux_timed_records maps = pmux_records_by_time(&process->maps);
	struct pmux_buffer kept = {};
	struct pmux_hashmap lengths;
	size_t nr_data = 0;

	pmux_hashmap_init(&lengths, 1, 1);
	for (size_t i = maps.count; i--;) {
		struct pmux_perf_record record = pmux_timed_record(&maps.list[i]);

		if (!is_still_mapped(&record, &lengths) ||
		    ((record.misc & PERF_RECORD_MISC_MMAP_DATA) && ++nr_data > MOST_DATA_MAPS))
			maps.list[i].header = NULL;
	}
	pmux_array_for_each(map, maps.list, maps.count)
		if (map->header)
			pmux_buffer_add(&kept, map->header, map->header->size);
	pmux_hashmap_free(&lengths);
	free(maps.list);
	free(process->maps.data);
	process->maps = kept;
	process->tidy_length = kept.length;
}

static bool keep_thread(void *context, const u64 *tid, u64 *values)
{
	return ((struct thread *)values)->alive;
}

static bool keep_process(void *context, const u64 *pid, u64 *values)
{
	struct process *process = (struct process *)values;

	if (process->maps.length > process->tidy_length)
		tidy_maps(process);
	return process->nr_threads || process->maps.data;
}

void pmux_task_table_tidy(struct pmux_task_table *table, u64 now, u64 latest)
{
	for (size_t i = 0; i < table->threads.count; i++) {
		pid_t tid = (pid_t)*pmux_hashmap_key(&table->threads, i);
		struct thread *thread = thread_at(table, i);

		/* A second is allowed for the records that are still in the kernel's rings. */
		if (thread->gone_by && thread->gone_by < now)
			end_thread(table, thread);
		else if (thread->alive && !thread->gone_by && pmux_thread_is_gone(tid))
			thread->gone_by = latest + NSEC_PER_SEC;
	}
	pmux_hashmap_keep(&table->threads, keep_thread, NULL);
	pmux_hashmap_keep(&table->processes, keep_process, NULL);
}

static void copy_thread(const struct thread *thread, u32 tid, struct pmux_buffer *out)
{
	struct pmux_perf_comm comm = { { .type = PERF_RECORD_COMM }, thread->pid, tid };
	struct pmux_sample_id id = { .cpu = thread->id.cpu, .id = thread->id.id };

	if (thread->alive && *thread->comm)
		pmux_encode(out, &comm, sizeof(comm), thread->comm, strlen(thread->comm) + 1, &id);
}

/* A forked process has its parent's records, and no FORK will say so. */
static void copy_process(const struct process *process, u32 pid, struct pmux_buffer *out)
{
	struct pmux_bytes maps = pmux_buffer_bytes(&process->maps);
	struct pmux_perf_record record;

	while (pmux_perf_record_next(&maps, &record)) {
		struct pmux_perf_mmap *copy = memcpy(pmux_buffer_extend(out, record.whole.size),
						     record.whole.data, record.whole.size);

		if (pid == KERNEL_PID)
			continue;
		copy->pid = pid;
		copy->tid = pid;
	}
}

void pmux_task_table_copy(const struct pmux_task_table *table, struct pmux_buffer *out)
{
	for (size_t i = 0; i < table->threads.count; i++)
		copy_thread(thread_at(table, i), *pmux_hashmap_key(&table->threads, i), out);
	for (size_t i = 0; i < table->processes.count; i++)
		copy_process(process_at(table, i), *pmux_hashmap_key(&table->processes, i), out);
	for (size_t i = 0; i < table->switches.count; i++)
		pmux_buffer_add(out, pmux_hashmap_values(&table->switches, i),
				sizeof(struct cpu_switch));
}
