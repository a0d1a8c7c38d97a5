// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/file.h"
#include "util/message.h"
#include "workload/processes.h"

#define PROC_PATH_MAX	64
#define COMM_LENGTH	15	/* the kernel cuts a task's name there */
#define DELETED		" (deleted)"
#define TIDY_EVERY	32768	/* new ids in a set */
#define VERSION_2	"0::"	/* in /proc/PID/cgroup */
#define PF_KTHREAD	0x00200000

/* Of /proc/PID/stat, numbered as in proc(5). */
enum stat_field { STAT_NAME = 2, STAT_STATE, STAT_PARENT, STAT_FLAGS = 9, STAT_PROCESSOR = 39 };

void pmux_id_set_init(struct pmux_id_set *set)
{
	pmux_hashmap_init(&set->ids, 1, 1);
}

void pmux_id_set_free(struct pmux_id_set *set)
{
	pmux_hashmap_free(&set->ids);
}

bool pmux_thread_is_gone(pid_t tid)
{
	return kill(tid, 0) && errno == ESRCH;
}

static bool is_young_or_alive(void *context, const u64 *id, u64 *tidied)
{
	return !(*tidied)++ || !pmux_thread_is_gone((pid_t)*id);
}

bool pmux_id_set_add(struct pmux_id_set *set, pid_t id)
{
	if (pmux_id_set_has(set, id))
		return false;
	if (set->ids.count >= set->tidy_count + TIDY_EVERY) {
		pmux_hashmap_keep(&set->ids, is_young_or_alive, NULL);
		set->tidy_count = set->ids.count;
	}
	pmux_hashmap_at(&set->ids, (u64[]){ (u32)id });
	return true;
}

bool pmux_id_set_has(const struct pmux_id_set *set, pid_t id)
{
	return pmux_hashmap_find(&set->ids, (u64[]){ (u32)id });
}

struct pmux_pids pmux_id_set_list(const struct pmux_id_set *set)
{
	struct pmux_pids list = {};

	for (size_t i = 0; i < set->ids.count; i++)
		*pmux_array_push(list.ids, list.nr_ids) = (pid_t)*pmux_hashmap_key(&set->ids, i);
	return list;
}

/* The entries of a directory that are numbers. */
static struct pmux_pids list_ids(const char *path)
{
	DIR *directory = opendir(path);
	struct pmux_pids list = {};
	struct dirent *entry;

	if (!directory)
		return list;
	while ((entry = readdir(directory))) {
		pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);

		if (id > 0)
			*pmux_array_push(list.ids, list.nr_ids) = id;
	}
	closedir(directory);
	return list;
}

struct pmux_pids pmux_processes_all(void)
{
	return list_ids("/proc");
}

struct pmux_pids pmux_process_threads(pid_t pid)
{
	char path[PROC_PATH_MAX];

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	return list_ids(path);
}

static char *read_proc_file(pid_t pid, const char *name)
{
	char path[PROC_PATH_MAX];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	return pmux_file_read(path, NULL);
}

pid_t pmux_thread_process(pid_t tid)
{
	char *status = read_proc_file(tid, "status");
	const char *line = status && !strstr(status, "\nState:\tZ") ? strstr(status, "\nTgid:") : NULL;
	pid_t pid = line ? (pid_t)strtol(line + strlen("\nTgid:"), NULL, 10) : 0;

	free(status);
	return pid;
}

/* Where a field of @stat begins, or "". The second is a name in brackets, which may hold ')'. */
static const char *stat_field(const char *stat, enum stat_field field)
{
	const char *at = stat ? strrchr(stat, ')') : NULL;

	for (unsigned int i = STAT_NAME; at && i < field; i++)
		at = strchr(at + 1, ' ');
	return at ? at + 1 : "";
}

/* 0 if the process is gone. */
static pid_t parent_of(pid_t pid)
{
	char *stat = read_proc_file(pid, "stat");
	pid_t parent = (pid_t)strtol(stat_field(stat, STAT_PARENT), NULL, 10);

	free(stat);
	return parent;
}

bool pmux_thread_is_in(const struct pmux_cgroups *cgroups, pid_t tid)
{
	char *lines = read_proc_file(tid, "cgroup"), *rest = lines;
	bool inside = false;

	while (rest && !inside) {
		const char *line = strsep(&rest, "\n");

		inside = !strncmp(line, VERSION_2, strlen(VERSION_2)) &&
			 pmux_cgroups_hold(cgroups, line + strlen(VERSION_2));
	}
	free(lines);
	return inside;
}

/* The file ends in the PC, even outside a system call. */
static u64 user_pc_of(pid_t tid)
{
	char *call = read_proc_file(tid, "syscall");
	u64 pc = call ? strtoull(strrchr(call, ' ') ?: "", NULL, 16) : 0;

	free(call);
	return pc;
}

bool pmux_thread_sleeps(const struct pmux_target *target, pid_t tid, struct pmux_sleeper *sleeper)
{
	char *name = pmux_format("task/%d/stat", tid), *stat = read_proc_file(tid, name);
	bool sleeps = strspn(stat_field(stat, STAT_STATE), "SDTt") &&
		      !(strtoul(stat_field(stat, STAT_FLAGS), NULL, 10) & PF_KTHREAD);
	u32 cpu = strtoul(stat_field(stat, STAT_PROCESSOR), NULL, 10);

	free(stat);
	free(name);
	if (!sleeps || !pmux_cpus_has(&target->cpus, cpu) ||
	    (target->cgroups.count && !pmux_thread_is_in(&target->cgroups, tid)))
		return false;
	*sleeper = (struct pmux_sleeper){ pmux_thread_process(tid), tid, cpu, user_pc_of(tid) };
	return sleeper->pid;
}

/* Add the descendants of the members from @first on, as one pass over /proc shows them. */
static void add_descendants(struct pmux_pids *family, size_t first)
{
	struct pmux_pids all = pmux_processes_all();
	pid_t *parents = pmux_calloc(all.nr_ids, sizeof(*parents));
	struct pmux_hashmap indexes;	/* pid -> its index in @family, plus one */
	pid_t self = getpid();
	size_t before;

	pmux_hashmap_init(&indexes, 1, 1);
	for (size_t i = 0; i < family->nr_ids; i++)
		*pmux_hashmap_at(&indexes, (u64[]){ family->ids[i] }) = i + 1;
	for (size_t i = 0; i < all.nr_ids; i++)
		parents[i] = all.ids[i] == self ? 0 : parent_of(all.ids[i]);
	/* Ids wrap, so a child may be listed before its parent. */
	do {
		before = family->nr_ids;
		for (size_t i = 0; i < all.nr_ids; i++) {
			const u64 *parent = pmux_hashmap_find(&indexes, (u64[]){ parents[i] });

			if (!parent || *parent <= first ||
			    pmux_hashmap_find(&indexes, (u64[]){ all.ids[i] }))
				continue;
			*pmux_array_push(family->ids, family->nr_ids) = all.ids[i];
			*pmux_hashmap_at(&indexes, (u64[]){ all.ids[i] }) = family->nr_ids;
		}
	} while (family->nr_ids > before);
	pmux_hashmap_free(&indexes);
	free(parents);
	free(all.ids);
}

/*
 * A process is attached first, and its children are listed afterwards: a child
 * is then either in the list or has inherited, however the fork races with us.
 * Each pass looks only below the processes that it attached, so a server that
 * keeps forking does not keep the search going.
 */
int pmux_processes_of_target(const struct pmux_target *target, struct pmux_pids *family,
			     int (*attach)(void *context, pid_t pid, bool named), void *context)
{
	size_t done = 0;

	if (target->everything)
		*family = pmux_processes_all();
	pmux_array_for_each(pid, target->pids, target->nr_pids)
		*pmux_array_push(family->ids, family->nr_ids) =
			target->threads ? pmux_thread_process(*pid) : *pid;
	while (!target->threads && done < family->nr_ids) {
		size_t first = done;

		for (; done < family->nr_ids; done++) {
			int ret = attach ? attach(context, family->ids[done], done < target->nr_pids) :
					   0;

			if (ret)
				return ret;
		}
		if (!target->no_inherit)
			add_descendants(family, first);
	}
	return 0;
}

struct pmux_pids pmux_threads_of_target(const struct pmux_target *target,
					const struct pmux_pids *family)
{
	struct pmux_pids threads = {};

	for (size_t i = 0; target->threads && i < target->nr_pids; i++)
		*pmux_array_push(threads.ids, threads.nr_ids) = target->pids[i];
	for (size_t i = 0; !target->threads && i < family->nr_ids; i++) {
		struct pmux_pids own = pmux_process_threads(family->ids[i]);

		pmux_array_for_each(tid, own.ids, own.nr_ids)
			*pmux_array_push(threads.ids, threads.nr_ids) = *tid;
		free(own.ids);
	}
	return threads;
}

u32 pmux_target_busy_cpus(const struct pmux_target *target)
{
	size_t cpus = pmux_cpus_count(&target->cpus);
	struct pmux_pids family = {}, threads;

	if (target->everything)
		return cpus;
	pmux_processes_of_target(target, &family, NULL, NULL);
	threads = pmux_threads_of_target(target, &family);
	free(threads.ids);
	free(family.ids);
	return MIN(threads.nr_ids ?: 1, cpus);
}

char *pmux_program_find(const char *name)
{
	char *copy = pmux_strdup(strchr(name, '/') ? "" : getenv("PATH") ?: ""), *rest = copy;
	char *found = NULL;

	while (rest && !found) {
		const char *directory = strsep(&rest, ":");
		char *path = pmux_format("%s%s%s", directory, *directory ? "/" : "", name);
		struct stat status;

		if (!stat(path, &status) && S_ISREG(status.st_mode) && !access(path, X_OK))
			found = realpath(path, NULL);
		free(path);
	}
	free(copy);
	return found;
}

/* Takes @path, which may be NULL. @seen has the files so far, by device and inode. */
static void add_file(struct pmux_paths *paths, struct pmux_hashmap *seen, char *path)
{
	struct stat status;

	if (path && !stat(path, &status) &&
	    !(*pmux_hashmap_at(seen, (u64[]){ status.st_dev, status.st_ino }))++)
		*pmux_array_push(paths->list, paths->count) = path;
	else
		free(path);
}

/* The paths go through the process's own root, which may be a container's. */
static void add_mapped_files(struct pmux_paths *paths, struct pmux_hashmap *seen, pid_t pid)
{
	char *maps = read_proc_file(pid, "maps"), *rest = maps;

	while (rest) {
		const char *line = strsep(&rest, "\n"), *modes = strchr(line, ' ');

		if (modes && !strncmp(modes, " r-x", strlen(" r-x")) && strchr(line, '/'))
			add_file(paths, seen, pmux_format("/proc/%d/root%s", pid, strchr(line, '/')));
	}
	free(maps);
}

struct pmux_paths pmux_files_of_target(const struct pmux_target *target)
{
	struct pmux_paths paths = {};
	struct pmux_pids family = {};
	struct pmux_hashmap seen;

	pmux_hashmap_init(&seen, 2, 1);
	if (pmux_target_is_command(target))
		add_file(&paths, &seen, pmux_program_find(*target->command));
	else if (!target->everything)
		pmux_processes_of_target(target, &family, NULL, NULL);
	pmux_array_for_each(pid, family.ids, family.nr_ids)
		add_mapped_files(&paths, &seen, *pid);
	free(family.ids);
	pmux_hashmap_free(&seen);
	return paths;
}

/* The file that @pid runs, as a new string, even if an upgrade has replaced it. Or NULL. */
static char *executable_of(pid_t pid)
{
	char link[PROC_PATH_MAX], path[PATH_MAX];
	ssize_t length, mark = strlen(DELETED);

	snprintf(link, sizeof(link), "/proc/%d/exe", pid);
	length = readlink(link, path, sizeof(path));
	if (length > mark && !memcmp(path + length - mark, DELETED, mark))
		length -= mark;
	return length > 0 ? pmux_strndup(path, length) : NULL;
}

/* A task is named after the link or the script that started it, and anyone may read that name. */
static bool is_named(pid_t pid, const char *name)
{
	char *comm = read_proc_file(pid, "comm");
	char *wanted = pmux_format("%.*s\n", COMM_LENGTH, name);
	bool same = comm && !strcmp(comm, wanted);

	free(wanted);
	free(comm);
	return same;
}

static bool runs(pid_t pid, const char *program)
{
	char *executable = executable_of(pid);
	bool is_path = strchr(program, '/');
	bool same = executable && !strcmp(is_path ? executable : basename(executable), program);

	free(executable);
	return same || (!is_path && is_named(pid, program));
}

int pmux_processes_of_program(const char *program, pid_t **pids, size_t *count)
{
	char *real = strchr(program, '/') ? realpath(program, NULL) : NULL;
	struct pmux_pids all = pmux_processes_all();

	pmux_array_for_each(pid, all.ids, all.nr_ids)
		if (*pid != getpid() && runs(*pid, real ?: program))
			*pmux_array_push(*pids, *count) = *pid;
	free(all.ids);
	free(real);
	if (*count)
		return 0;
	return pmux_fail(ESRCH,
			 "no process runs '%s'; start it first, or use 'pmux record -- COMMAND'%s",
			 program, geteuid() ?
			 "\nAnother user's process is found by its name, without the directory." : "");
}
