/* SPDX-License-Identifier: GPL-2.0-only */
/* The processes that run already, found in /proc. The lists are new arrays. */
#ifndef PMUX_WORKLOAD_PROCESSES_H
#define PMUX_WORKLOAD_PROCESSES_H

#include "workload/target.h"

/* Starts zeroed; free() the ids. */
struct pmux_pids {
	pid_t *ids;
	size_t nr_ids;
};

struct pmux_pids pmux_processes_all(void);
struct pmux_pids pmux_process_threads(pid_t pid);

/*
 * Add to @family the target's processes and, unless it has --no-inherit, their
 * descendants. pmux and its own command are left out.
 *
 * @attach, if not NULL, is called for each, and must make its future children
 * follow it. @named is false for a descendant, which may be gone by then.
 * The first failure ends the search, and is returned.
 */
int pmux_processes_of_target(const struct pmux_target *target, struct pmux_pids *family,
			     int (*attach)(void *context, pid_t pid, bool named), void *context);

/*
 * How many of its CPUs the target can keep busy: all, or one for each thread that it has now.
 * A command that is yet to start counts as one.
 */
u32 pmux_target_busy_cpus(const struct pmux_target *target);

/* Add those that run @program, a path or a name, to an array. If there is none, explain that. */
int pmux_processes_of_program(const char *program, pid_t **pids, size_t *count);

#endif
