/* SPDX-License-Identifier: GPL-2.0-only */
/* The processes that run already, found in /proc. The lists are new arrays. */
#ifndef PMUX_WORKLOAD_PROCESSES_H
#define PMUX_WORKLOAD_PROCESSES_H

#include "util/hashmap.h"
#include "workload/target.h"

/* Starts zeroed; free() the ids. */
struct pmux_pids {
	pid_t *ids;
	size_t nr_ids;
};

/* Ids of tasks. Long after one has exited, it is dropped, so a storm of forks takes no memory. */
struct pmux_id_set {
	struct pmux_hashmap ids;	/* id -> whether it has been through a tidying */
	size_t tidy_count;
};

void pmux_id_set_init(struct pmux_id_set *set);
void pmux_id_set_free(struct pmux_id_set *set);
/* False if it was there already. */
bool pmux_id_set_add(struct pmux_id_set *set, pid_t id);
bool pmux_id_set_has(const struct pmux_id_set *set, pid_t id);
struct pmux_pids pmux_id_set_list(const struct pmux_id_set *set);

struct pmux_pids pmux_processes_all(void);
struct pmux_pids pmux_process_threads(pid_t pid);
/* 0 if there is no such thread, or it has exited. */
pid_t pmux_thread_process(pid_t tid);
/* Whether no task has this id. A zombie still has its own. */
bool pmux_thread_is_gone(pid_t tid);

/* A thread that is blocked or stopped. */
struct pmux_sleeper {
	pid_t pid, tid;
	u32 cpu;			/* where it ran last */
	u64 pc;				/* in user space; 0 without the right to trace it */
};

bool pmux_thread_is_in(const struct pmux_cgroups *cgroups, pid_t tid);
/* False if it runs, is gone, is the kernel's, or is outside @target's CPUs or cgroups. */
bool pmux_thread_sleeps(const struct pmux_target *target, pid_t tid, struct pmux_sleeper *sleeper);

/*
 * Add to @family the target's processes and, unless it has --no-inherit, their
 * descendants, among which pmux and its own command do not count. For threads,
 * add their processes alone; for everything, every process.
 *
 * @attach, if not NULL, is called for each, and must make its future children
 * follow it. @named is false for a descendant, which may be gone by then.
 * The first failure ends the search, and is returned.
 */
int pmux_processes_of_target(const struct pmux_target *target, struct pmux_pids *family,
			     int (*attach)(void *context, pid_t pid, bool named), void *context);

/* The threads that the target has now, given its @family. */
struct pmux_pids pmux_threads_of_target(const struct pmux_target *target,
					const struct pmux_pids *family);

/*
 * How many of its CPUs the target can keep busy: all, or one for each thread that it has now.
 * A command that is yet to start counts as one.
 */
u32 pmux_target_busy_cpus(const struct pmux_target *target);

/* Starts zeroed; free() each path, and the list. */
struct pmux_paths {
	char **list;
	size_t count;
};

/* The program of the target's command, or the programs and libraries of its running processes. */
struct pmux_paths pmux_files_of_target(const struct pmux_target *target);
/* The real path of what execvp() would run, as a new string; or NULL. */
char *pmux_program_find(const char *name);

/* Add those that run @program, a path or a name, to an array. If there is none, explain that. */
int pmux_processes_of_program(const char *program, pid_t **pids, size_t *count);

#endif
