// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "elf/elf_file.h"
#include "perfdata/jitdump.h"
#include "perfdata/own_records.h"
#include "record/jit_files.h"
#include "symbols/embed.h"
#include "util/alloc.h"
#include "util/hashmap.h"
#include "util/message.h"

/* Each dump, and each /tmp, holds a descriptor until the recording ends. */
#define DESCRIPTORS_MAX	1024
/* Some file systems keep coarse times. */
#define TIME_SLACK	2

struct jit {
	u32 own_pid;		/* in its own namespace, which names the map */
	uid_t user;
	int tmp;		/* its /tmp, kept open in case the process exits; or -1 */
	bool forked;		/* it has mapped no code of its own yet */
	time_t not_before;	/* an older map is of an earlier process with this pid */
};

struct pmux_jit_files {
	struct pmux_hashmap jits;	/* pid -> struct jit */
	struct pmux_hashmap tmps;	/* (device, inode) -> a descriptor */
	struct pmux_hashmap dumps;	/* (pid, inode) -> a descriptor */
	time_t started;
	bool overflowed;
};

struct pmux_jit_files *pmux_jit_files_new(void)
{
	struct pmux_jit_files *files = pmux_calloc(1, sizeof(*files));

	pmux_hashmap_init(&files->jits, 1, howmany(sizeof(struct jit), sizeof(u64)));
	pmux_hashmap_init(&files->tmps, 2, 1);
	pmux_hashmap_init(&files->dumps, 2, 1);
	return files;
}

void pmux_jit_files_start(struct pmux_jit_files *files)
{
	files->started = time(NULL) - TIME_SLACK;
}

/* Takes @fd. Returns the descriptor that is kept for @key, or -1. */
static int hold(struct pmux_jit_files *files, struct pmux_hashmap *held, const u64 *key, int fd)
{
	const u64 *known = pmux_hashmap_find(held, key);

	if (!known && files->tmps.count + files->dumps.count < DESCRIPTORS_MAX) {
		*pmux_hashmap_at(held, key) = fd;
		return fd;
	}
	files->overflowed |= !known;
	close(fd);
	return known ? (int)*known : -1;
}

static int hold_tmp(struct pmux_jit_files *files, const char *path, int flags)
{
	int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC | flags);
	struct stat status = {};

	if (fd < 0)
		return -1;
	fstat(fd, &status);
	return hold(files, &files->tmps, (u64[]){ status.st_dev, status.st_ino }, fd);
}

/* The last number on a line of /proc/PID/status. */
static u32 last_number(const char *status, const char *key, u32 otherwise)
{
	const char *line = status ? strstr(status, key) : NULL;
	const char *tab = line ? memrchr(line, '\t', strchrnul(line + 1, '\n') - line) : NULL;

	return tab ? strtoul(tab, NULL, 10) : otherwise;
}

/* @likely stands in for what a process that has gone can no longer tell. */
static void add_jit(struct pmux_jit_files *files, u32 pid, struct jit likely, bool forked)
{
	struct jit jit = { .forked = forked, .not_before = files->started };
	char path[64], *status;

	snprintf(path, sizeof(path), "/proc/%u/status", pid);
	status = pmux_read_regular(path, NULL);
	snprintf(path, sizeof(path), "/proc/%u/root/tmp", pid);
	jit.own_pid = last_number(status, "\nNSpid:", pid);
	jit.user = last_number(status, "\nUid:", likely.user);
	jit.tmp = hold_tmp(files, path, O_NOFOLLOW);
	if (jit.tmp < 0 && jit.own_pid == pid)
		jit.tmp = likely.tmp >= 0 ? likely.tmp : hold_tmp(files, "/tmp", 0);
	memcpy(pmux_hashmap_at(&files->jits, (u64[]){ pid }), &jit, sizeof(jit));
	free(status);
}

static void add_map(struct pmux_jit_files *files, u32 pid)
{
	const struct jit *known = (void *)pmux_hashmap_find(&files->jits, (u64[]){ pid });

	/* Since its fork, a process may have changed its user or its root. */
	if (!known || known->forked)
		add_jit(files, pid, known ? *known : (struct jit){ .user = geteuid(), .tmp = -1 },
			false);
}

static void add_child(struct pmux_jit_files *files, const struct pmux_perf_task *fork)
{
	const struct jit *parent = (void *)pmux_hashmap_find(&files->jits,
							     (u64[]){ fork->parent_pid });

	if (parent && fork->pid == fork->tid)
		add_jit(files, fork->pid, *parent, true);
}

/* Only the file that was mapped will do, wherever its path has come to lead. Takes @path. */
static int open_dump(char *path, u64 inode)
{
	int fd = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	struct stat status;

	free(path);
	if (fd < 0 || (!fstat(fd, &status) && S_ISREG(status.st_mode) && status.st_ino == inode))
		return fd;
	close(fd);
	return -1;
}

static void add_dump(struct pmux_jit_files *files, const struct pmux_perf_mmap2 *mapping)
{
	int fd = open_dump(pmux_format("/proc/%u/root%s", mapping->pid, mapping->name),
			   mapping->inode);

	if (fd < 0)
		fd = open_dump(pmux_strdup(mapping->name), mapping->inode);
	if (fd >= 0)
		hold(files, &files->dumps, (u64[]){ mapping->pid, mapping->inode }, fd);
}

void pmux_jit_files_add(struct pmux_jit_files *files, const struct pmux_buffer *records)
{
	struct pmux_bytes rest = pmux_buffer_bytes(records);
	struct pmux_perf_record record;

	while (pmux_perf_record_next(&rest, &record)) {
		const struct pmux_perf_mmap2 *mapping = (const void *)record.whole.data;

		if (record.type == PERF_RECORD_FORK)
			add_child(files, (const void *)record.whole.data);
		if (record.type != PERF_RECORD_MMAP2 || (record.misc & PERF_RECORD_MISC_MMAP_DATA))
			continue;
		if (pmux_path_is_anonymous(mapping->name))
			add_map(files, mapping->pid);
		else if (pmux_path_is_jitdump(mapping->name))
			add_dump(files, mapping);
	}
}

static char *read_through(int fd, size_t *size)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return pmux_read_regular(path, size);
}

/* Anyone can write in /tmp, and root must not copy what a link there points to. */
static char *read_map(const struct jit *jit, size_t *size)
{
	struct stat status = {};
	char *text = NULL;
	char name[32];
	int fd;

	snprintf(name, sizeof(name), "perf-%u.map", jit->own_pid);
	fd = openat(jit->tmp, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	fstat(fd, &status);
	if (status.st_mtime < jit->not_before) {
		/* An empty map keeps reports from using the stale one. */
		text = pmux_strdup("\n");
		*size = 1;
	} else if (S_ISREG(status.st_mode) && status.st_uid == jit->user) {
		text = read_through(fd, size);
	}
	close(fd);
	return text;
}

static char *read_dump(int fd, u32 pid, size_t *size)
{
	struct stat status;

	if (!fstat(fd, &status) && (u64)status.st_size <= PMUX_JITDUMP_MAX_BYTES)
		return read_through(fd, size);
	pmux_warn("the jitdump of process %u is past the limit of %" PRIu64 " MiB, and is left out",
		  pid, PMUX_JITDUMP_MAX_BYTES >> 20);
	return NULL;
}

/* Takes @name and @data, which may be NULL. */
static int attach(struct pmux_writer *writer, char *name, char *data, size_t size)
{
	int ret = data ? pmux_writer_attach(writer, name, data, size) : 0;

	free(name);
	free(data);
	return ret;
}

int pmux_jit_files_attach(const struct pmux_jit_files *files, const struct pmux_clocks *clocks,
			  struct pmux_writer *writer)
{
	size_t size = 0;
	int ret = 0;

	if (!files)
		return 0;
	for (size_t i = 0; i < files->jits.count && !ret; i++) {
		u64 pid = *pmux_hashmap_key(&files->jits, i);
		char *text = read_map((void *)pmux_hashmap_values(&files->jits, i), &size);

		ret = attach(writer, pmux_format(PMUX_EMBEDDED_JIT "%" PRIu64, pid), text, size);
	}
	for (size_t i = 0; i < files->dumps.count && !ret; i++) {
		const u64 *key = pmux_hashmap_key(&files->dumps, i);
		struct pmux_mapped_file mapped = { .pid = key[0], .inode = key[1] };
		char *data = read_dump((int)*pmux_hashmap_values(&files->dumps, i), mapped.pid,
				       &size);

		if (data && !pmux_clocks_convert_jitdump(clocks, data, size))
			size = 0;
		ret = attach(writer, pmux_embed_jitdump_name(&mapped), data, size);
	}
	return ret;
}

static void close_all(struct pmux_hashmap *held)
{
	for (size_t i = 0; i < held->count; i++)
		close((int)*pmux_hashmap_values(held, i));
	pmux_hashmap_free(held);
}

void pmux_jit_files_free(struct pmux_jit_files *files)
{
	if (!files)
		return;
	if (files->overflowed)
		pmux_warn("the recording keeps the names of only %d jitdumps and containers' JITs",
			  DESCRIPTORS_MAX);
	close_all(&files->tmps);
	close_all(&files->dumps);
	pmux_hashmap_free(&files->jits);
	free(files);
}
