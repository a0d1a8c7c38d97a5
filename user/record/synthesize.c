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

struct describer {
	struct pmux_synthesizer *running;
	struct pmux_buffer records;
	struct pmux_hashmap build_ids;	/* (major, minor, inode) -> struct build_id */
};

void pmux_embed_record(struct pmux_embed *capture, const struct pmux_perf_mmap2 *record)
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
	pmux_embed_mapping(capture, &file);
}

static void describe_threads(struct describer *describer, pid_t pid)
{
	struct pmux_pids threads = pmux_process_threads(pid);
	char path[64];
	size_t size;

	pmux_array_for_each(tid, threads.ids, threads.count) {
		struct pmux_perf_comm comm = {
			.header.type = PERF_RECORD_COMM, .pid = pid, .tid = *tid,
		};
		char *name;

		snprintf(path, sizeof(path), "/proc/%d/task/%d/comm", pid, *tid);
		name = pmux_file_read(path, &size);
		if (name && size) {
			name[size - 1] = '\0';
			pmux_writer_encode_early(describer->running->writer, &describer->records,
						 &comm, sizeof(comm), name);
		}
		free(name);
	}
	free(threads.ids);
}

static void add_build_id(struct describer *describer, struct pmux_perf_mmap2 *record,
			 const char *path)
{
	u64 key[] = { record->major, record->minor, record->inode };
	size_t known = describer->build_ids.count;
	struct build_id *id = (struct build_id *)pmux_hashmap_at(&describer->build_ids, key);

	if (describer->build_ids.count > known) {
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

static void describe_mapping(struct describer *describer, pid_t pid, char *line)
{
	struct pmux_perf_mmap2 record = {
		.header = { .type = PERF_RECORD_MMAP2, .misc = PERF_RECORD_MISC_USER },
		.pid = pid, .tid = pid,
	};
	const struct pmux_synthesizer *running = describer->running;
	const char *path = parse_mapping(line, &record);
	size_t start = describer->records.length;

	if (!(record.prot & PROT_EXEC) && !running->with_data)
		return;
	if (!(record.prot & PROT_EXEC))
		record.header.misc |= PERF_RECORD_MISC_MMAP_DATA;
	else if (record.inode)
		add_build_id(describer, &record, path);
	pmux_writer_encode_early(running->writer, &describer->records, &record, sizeof(record), path);
	pmux_embed_record(running->capture, (const void *)(describer->records.data + start));
}

static void describe_mappings(struct describer *describer, pid_t pid)
{
	char path[64], *maps, *rest;

	snprintf(path, sizeof(path), "/proc/%d/maps", pid);
	maps = pmux_file_read(path, NULL);
	if (!maps) {
		describer->running->unreadable += errno == EACCES;
		return;
	}
	for (char *line = strtok_r(maps, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
		describe_mapping(describer, pid, line);
	free(maps);
}

int pmux_synthesize_tasks(struct pmux_synthesizer *running, const struct pmux_pids *pids)
{
	struct describer describer = { .running = running };
	int ret = 0;

	pmux_hashmap_init(&describer.build_ids, 3, howmany(sizeof(struct build_id), sizeof(u64)));
	for (size_t i = 0; i < pids->count && !ret; i++) {
		describe_threads(&describer, pids->ids[i]);
		describe_mappings(&describer, pids->ids[i]);
		ret = pmux_writer_flush(running->writer, &describer.records);
	}
	pmux_hashmap_free(&describer.build_ids);
	free(describer.records.data);
	return ret;
}
