/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A recording being written. After each write it is a whole perf.data, so a
 * killed recorder leaves all that it had flushed.
 *
 * It grows under a temporary name until pmux_writer_commit(). Closing it before
 * that leaves the previous recording as it was.
 */
#ifndef PMUX_PERFDATA_WRITER_H
#define PMUX_PERFDATA_WRITER_H

#include "perfdata/appender.h"
#include "perfdata/header.h"

struct pmux_writer {
	char *path;
	char *temporary;		/* its name until the commit */
	int fd;
	bool pipe;			/* the pipe form: nothing can be rewritten or read back */
	bool discards;			/* nothing is written */
	const struct pmux_header_desc *desc;
	/* If set, it is shown each buffer that is flushed. */
	void (*observe)(void *observer, const struct pmux_buffer *records);
	void *observer;

	struct pmux_perf_header header;	/* the appender has the size of the data until the close */
	struct pmux_appender *appender;
	size_t backlog_room;

	/* Any thread changes these, atomically. */
	int error;			/* the first, which has been explained */
	s64 saved;			/* bytes, by compression */
};

/* Is @path "-", or another name of standard output? */
bool pmux_path_is_stdout(const char *path);

/* @desc must outlive the writer. Failures of all calls are explained. */
int pmux_writer_open(struct pmux_writer *writer, const char *path,
		     const struct pmux_header_desc *desc);
/* A file in memory, which @writer->path leads to until the close. */
int pmux_writer_open_memory(struct pmux_writer *writer, const struct pmux_header_desc *desc);
void pmux_writer_open_nothing(struct pmux_writer *writer, const struct pmux_header_desc *desc);
/* Give each the other's file. Neither may be in use. */
void pmux_writer_exchange(struct pmux_writer *writer, struct pmux_writer *other);
/* Take the name, and keep the previous file as NAME.old. */
int pmux_writer_commit(struct pmux_writer *writer);
/* Let threads leave so many bytes in memory, rather than wait for each other's writes. */
void pmux_writer_allow_backlog(struct pmux_writer *writer, size_t bytes);
/* Append whole records, from any thread, compressed if @desc says so. @spans are used up. */
int pmux_writer_write(struct pmux_writer *writer, struct iovec *spans, int count,
		      enum pmux_append how);
/* The same for a buffer, which is emptied. */
int pmux_writer_flush_as(struct pmux_writer *writer, struct pmux_buffer *records,
			 enum pmux_append how);

static inline int pmux_writer_flush(struct pmux_writer *writer, struct pmux_buffer *records)
{
	return pmux_writer_flush_as(writer, records, PMUX_APPEND_RECORDS);
}

/* Wait until the file has all that was appended. */
int pmux_writer_settle(struct pmux_writer *writer);
/* Embed a file in the recording. A pmux_embed_emit_fn, with the writer as its context. */
int pmux_writer_attach(void *context, const char *name, const void *data, size_t size);
/* The id that notes carry. */
u64 pmux_writer_note_id(const struct pmux_writer *writer);
/* Encode a record of the kernel's kind that ends in @name, and that precedes all samples. */
void pmux_writer_encode_early(const struct pmux_writer *writer, struct pmux_buffer *out,
			      const void *fixed, size_t fixed_size, const char *name);
/* The bytes of records in the file. */
u64 pmux_writer_size(struct pmux_writer *writer);
bool pmux_writer_has_failed(struct pmux_writer *writer);
/* Returns the first failure since the open. Safe on a zeroed writer. */
int pmux_writer_close(struct pmux_writer *writer);

#endif
