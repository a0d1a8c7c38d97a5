/* SPDX-License-Identifier: GPL-2.0-only */
/* A perf.data file, in file or pipe form, open for reading. */
#ifndef PMUX_PERFDATA_FILE_H
#define PMUX_PERFDATA_FILE_H

#include "perfdata/notes.h"
#include "perfdata/records.h"
#include "perfdata/spool.h"
#include "perfdata/stored.h"

struct pmux_file_build_id {
	char *path;
	u8 id[PMUX_PERF_BUILD_ID_MAX];
	u8 size;
};

struct pmux_perf_file {
	const char *name;
	struct pmux_stored stored;
	struct pmux_range stored_records;	/* of its first part */
	/* Where to read records: those two, unless they have been unpacked. */
	const struct pmux_content *content;
	struct pmux_range records;
	struct pmux_content unpacked;
	struct pmux_spool spool;
	struct pmux_perf_events events;
	bool truncated;			/* shorter than its own header says */
	bool unfinished;		/* its writer never closed it */

	/* From the features; NULL if absent. */
	char *arch, *hostname, *cpuid, *command, *os_release, *version;
	u32 nr_cpus;			/* or 0 */
	bool has_data_files;		/* samples are in other files, which were not given */
	struct pmux_file_build_id *build_ids;
	size_t nr_build_ids;
	struct pmux_note_file_id *file_ids;
	size_t nr_file_ids;
};

/* Open @path, and read nothing yet. @file starts zeroed. Close it after a failure too. */
int pmux_perf_file_open(struct pmux_perf_file *file, const char *path);
/* What its first bytes would be as a header. Those that it lacks are 0. */
struct pmux_perf_header pmux_perf_file_header(const struct pmux_perf_file *file);
/* Read the header, attrs and features. */
int pmux_perf_file_parse(struct pmux_perf_file *file);
void pmux_perf_file_close(struct pmux_perf_file *file);
/* After reading: fail if another program has written over the file. Growing is no change. */
int pmux_perf_file_check_unchanged(const struct pmux_perf_file *file);
/* Whether it has this machine's name and release, and is no older than its boot. */
bool pmux_perf_file_is_of_this_boot(const struct pmux_perf_file *file);
/* The records of each of a directory's files in turn, from 0; false after the last. */
bool pmux_perf_file_part(const struct pmux_perf_file *file, size_t number,
			 struct pmux_range *records);

/* Take in an attr, feature, build id or event name that came as a record; ignore others. */
int pmux_perf_file_absorb(struct pmux_perf_file *file, const struct pmux_perf_record *record);

/* A new string: the text of @bytes, up to a NUL. */
char *pmux_bytes_string(struct pmux_bytes bytes);

#endif
