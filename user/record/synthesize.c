// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "record/synthesize.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/hashmap.h"

struct build_id {
	u8 bytes[PMUX_BUILD_ID_MAX];
	u32 size;
};

struct task_scan {
	struct pmux_synthesizer *synthesizer;
	struct pmux_buffer records;
	struct pmux_hashmap build_ids;	/* (major, minor, inode) -> struct build_id */
};

void pmux_embed_record(struct pmux_embed *embed, struct pmux_keep *keep,
		       const struct pmux_perf_mmap2 *record)
{
	struct pmux_mapped_file file = {
		.path = record->name,
		.pid = record->pid,
		.data = record->header.misc & PERF_RECORD_MISC_MMAP_DATA,
	};

	if (record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		file.build_id_size = record->build_id_size;
		memcpy(file.build_id, record->build_id, sizeof(record->build_id));
	} else {
		file.inode = record->inode;
	}
	pmux_keep_mapping(keep, record, &file);
	pmux_embed_mapping(embed, &file);
}

static void synthesize_threads(struct task_scan *scan, pid_t pid)
{
	struct pmux_pids threads = pmux_process_threads(pid);
	char path[64];
	size_t size;

	pmux_array_for_each(tid, threads.ids, threads.nr_ids) {
		struct pmux_perf_comm comm = {
			.header.type = PERF_RECORD_COMM, .pid = pid, .tid = *tid,
		};
		char *name;

		snprintf(path, sizeof(path), "/proc/%d/task/%d/comm", pid, *tid);
		name = pmux_file_read(path, &size);
		if (name && size) {
			name[size - 1] = '\0';
			pmux_writer_encode_early(scan->synthesizer->writer, &scan->records,
						 &comm, sizeof(comm), name);
		}
		free(name);
	}
	free(threads.ids);
}

static void add_build_id(struct task_scan *scan, struct pmux_perf_mmap2 *record,
			 const char *path)
{
	u64 key[] = { record->major, record->minor, record->inode };
	size_t known = scan->build_ids.count;
	struct build_id *id = (struct build_id *)pmux_hashmap_at(&scan->build_ids, key);

	if (scan->build_ids.count > known) {
		char *inside = pmux_format("/proc/%u/root%s", record->pid, path);

		id->size = pmux_build_id_of_file(inside, id->bytes);
		free(inside);
	}
	if (!id->size)
		return;
	record->header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	record->major = 0;
	record->build_id_size = id->size;
	memcpy(record->build_id, id->bytes, sizeof(record->build_id));
}

/* "START-END rwxp OFFSET MAJOR:MINOR INODE PATH". Returns the path. */
static const char *parse_mapping(char *line, struct pmux_perf_mmap2 *record)
{
	record->start = strtoull(line, &line, 16);
	record->length = strtoull(line + 1, &line, 16) - record->start;
	record->prot = (line[1] == 'r' ? PROT_READ : 0) | (line[2] == 'w' ? PROT_WRITE : 0) |
		       (line[3] == 'x' ? PROT_EXEC : 0);
	record->flags = line[4] == 's' ? MAP_SHARED : MAP_PRIVATE;
	record->file_offset = strtoull(line + 5, &line, 16);
	record->major = strtoul(line, &line, 16);
	record->minor = strtoul(line + 1, &line, 16);
	record->inode = strtoull(line, &line, 10);
	line += strspn(line, " ");
	return *line ? line : "//anon";
}

static void synthesize_mapping(struct task_scan *scan, pid_t pid, char *line)
{
	struct pmux_perf_mmap2 record = {
		.header = { .type = PERF_RECORD_MMAP2, .misc = PERF_RECORD_MISC_USER },
		.pid = pid, .tid = pid,
	};
	const struct pmux_synthesizer *synthesizer = scan->synthesizer;
	const char *path = parse_mapping(line, &record);
	size_t start = scan->records.length;

	if (!(record.prot & PROT_EXEC) && !synthesizer->with_data)
		return;
	if (!(record.prot & PROT_EXEC))
		record.header.misc |= PERF_RECORD_MISC_MMAP_DATA;
	else if (record.inode)
		add_build_id(scan, &record, path);
	pmux_writer_encode_early(synthesizer->writer, &scan->records, &record, sizeof(record),
				 path);
	pmux_embed_record(synthesizer->embed, synthesizer->keep,
			  (const void *)(scan->records.data + start));
}

static void synthesize_mappings(struct task_scan *scan, pid_t pid)
{
	char path[64], *maps, *rest;

	snprintf(path, sizeof(path), "/proc/%d/maps", pid);
	maps = pmux_file_read(path, NULL);
	if (!maps) {
		scan->synthesizer->unreadable += errno == EACCES;
		return;
	}
	for (char *line = strtok_r(maps, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
		synthesize_mapping(scan, pid, line);
	free(maps);
}

int pmux_synthesize_tasks(struct pmux_synthesizer *synthesizer, const struct pmux_pids *pids)
{
	struct task_scan scan = { .synthesizer = synthesizer };
	int ret = 0;

	pmux_hashmap_init(&scan.build_ids, 3, howmany(sizeof(struct build_id), sizeof(u64)));
	for (size_t i = 0; i < pids->nr_ids && !ret; i++) {
		synthesize_threads(&scan, pids->ids[i]);
		synthesize_mappings(&scan, pids->ids[i]);
		pmux_jit_files_add(synthesizer->jits, &scan.records);
		ret = pmux_writer_flush(synthesizer->writer, &scan.records);
	}
	pmux_hashmap_free(&scan.build_ids);
	free(scan.records.data);
	return ret;
}
