// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perfdata/compress.h"
#include "perfdata/own_records.h"
#include "perfdata/writer.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/message.h"

bool pmux_path_is_stdout(const char *path)
{
	struct stat named, out;

	if (!strcmp(path, "-"))
		return true;
	return !stat(path, &named) && !S_ISCHR(named.st_mode) && !fstat(STDOUT_FILENO, &out) &&
	       named.st_dev == out.st_dev && named.st_ino == out.st_ino;
}

static int create_temporary(struct pmux_writer *writer)
{
	writer->fd = pmux_file_create_temporary(&writer->path, &writer->temporary);
	if (writer->fd < 0)
		return pmux_fail(-writer->fd, "cannot create '%s': %s; name another file with -o",
				 writer->path, strerror(-writer->fd));
	return 0;
}

static int open_output(struct pmux_writer *writer)
{
	const char *path = writer->path;
	struct stat existing;

	if (!*path)
		return pmux_fail(EINVAL, "-o needs the name of a file");
	if (pmux_path_is_stdout(path)) {
		writer->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	} else {
		if (stat(path, &existing) || S_ISREG(existing.st_mode))
			return create_temporary(writer);
		if (S_ISBLK(existing.st_mode))
			return pmux_fail(EINVAL, "'%s' is a disk; name a file with -o", path);
		writer->fd = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
	}

	if (writer->fd < 0)
		return pmux_fail(errno, "cannot write to '%s': %s", path, strerror(errno));
	writer->pipe = true;
	if (isatty(writer->fd))
		return pmux_fail(EINVAL, "a recording is not for a terminal; pipe it, or name a file with -o");
	return 0;
}

/* Explain the result of a write if it is the first failure. Returns that failure, or 0. */
static int check(struct pmux_writer *writer, int ret)
{
	int first = 0;

	if (!__atomic_compare_exchange_n(&writer->error, &first, ret, false, __ATOMIC_RELAXED,
					 __ATOMIC_RELAXED))
		return first;
	if (ret)
		pmux_error("cannot write to '%s': %s%s",
			   strcmp(writer->path, "-") ? writer->path : "standard output",
			   strerror(-ret),
			   writer->pipe || writer->temporary ? "" :
			   "\nThe recording stops here; what it holds so far can be read.");
	return ret;
}

static int write_header(struct pmux_writer *writer)
{
	if (!writer->pipe && pwrite(writer->fd, &writer->header, sizeof(writer->header), 0) < 0)
		return -errno;
	return 0;
}

static int write_buffer(struct pmux_writer *writer, struct pmux_buffer *buffer)
{
	int ret = pmux_file_write(writer->fd, &(struct iovec){ buffer->data, buffer->length }, 1);

	free(buffer->data);
	return check(writer, ret ?: write_header(writer));
}

/* Takes @path. */
static void init(struct pmux_writer *writer, char *path, const struct pmux_header_desc *desc)
{
	*writer = (struct pmux_writer){
		.path = path,
		.fd = -1,
		.desc = desc,
		.header.magic = PMUX_PERF_MAGIC,
	};
}

static int write_start(struct pmux_writer *writer)
{
	const struct pmux_header_desc *desc = writer->desc;
	struct pmux_perf_header *header = &writer->header;
	struct pmux_buffer start = {};

	header->size = writer->pipe ? sizeof(struct pmux_perf_pipe_header) : sizeof(*header);
	pmux_buffer_add(&start, header, header->size);
	if (!writer->pipe)
		pmux_perf_header_attrs(desc, &start, header);
	header->data.offset = start.length;
	pmux_perf_header_records(desc, writer->pipe, &start);
	header->data.size = start.length - header->data.offset;
	writer->appender = pmux_appender_new(writer->fd, writer->pipe, header->data,
					     pmux_writer_note_id(writer));
	return write_buffer(writer, &start);
}

int pmux_writer_open(struct pmux_writer *writer, const char *path,
		     const struct pmux_header_desc *desc)
{
	init(writer, pmux_strdup(path), desc);
	writer->error = open_output(writer);
	return writer->error ?: write_start(writer);
}

int pmux_writer_open_memory(struct pmux_writer *writer, const struct pmux_header_desc *desc)
{
	int fd = memfd_create(PMUX_DEFAULT_FILE, MFD_CLOEXEC), error = errno;

	init(writer, pmux_format("/proc/self/fd/%d", fd), desc);
	writer->fd = fd;
	if (fd < 0)
		writer->error = pmux_fail(error, "cannot make a file in memory: %s", strerror(error));
	return writer->error ?: write_start(writer);
}

void pmux_writer_open_nothing(struct pmux_writer *writer, const struct pmux_header_desc *desc)
{
	init(writer, pmux_strdup(""), desc);
	writer->discards = true;
}

void pmux_writer_exchange(struct pmux_writer *writer, struct pmux_writer *other)
{
	struct pmux_writer first = *writer;

	*writer = *other;
	writer->observe = first.observe;
	writer->observer = first.observer;
	first.observe = other->observe;
	first.observer = other->observer;
	*other = first;
	pmux_writer_allow_backlog(writer, first.backlog_room);
}

int pmux_writer_commit(struct pmux_writer *writer)
{
	char *old;
	int ret = 0;

	if (!writer->temporary)
		return 0;
	old = pmux_format("%s.old", writer->path);
	if (rename(writer->path, old) && errno != ENOENT)
		ret = pmux_fail(errno, "cannot keep the previous recording as '%s': %s; name another file with -o",
				old, strerror(errno));
	else if (rename(writer->temporary, writer->path))
		ret = pmux_fail(errno, "cannot create '%s': %s", writer->path, strerror(errno));
	free(old);
	if (ret)
		return ret;
	free(writer->temporary);
	writer->temporary = NULL;
	return 0;
}

void pmux_writer_allow_backlog(struct pmux_writer *writer, size_t bytes)
{
	writer->backlog_room = bytes;
	if (writer->appender)
		pmux_appender_set_room(writer->appender, bytes);
}

static int append_compressed(struct pmux_writer *writer, const struct iovec *spans, int count,
			     enum pmux_append how)
{
	struct pmux_buffer plain = {}, packed = {};
	int ret;

	pmux_buffer_add_spans(&plain, spans, count);
	ret = pmux_compress_records(pmux_buffer_bytes(&plain), writer->desc->compression_level,
				    &packed) ?:
	      pmux_appender_add(writer->appender, &(struct iovec){ packed.data, packed.length }, 1,
				how);
	if (!ret)
		__atomic_add_fetch(&writer->saved, (s64)plain.length - (s64)packed.length,
				   __ATOMIC_RELAXED);
	free(plain.data);
	free(packed.data);
	return ret;
}

int pmux_writer_write(struct pmux_writer *writer, struct iovec *spans, int count,
		      enum pmux_append how)
{
	int ret = __atomic_load_n(&writer->error, __ATOMIC_RELAXED);

	if (ret || writer->discards)
		return ret;
	if (writer->desc->compression_level && how != PMUX_APPEND_CHUNK)
		return check(writer, append_compressed(writer, spans, count, how));
	return check(writer, pmux_appender_add(writer->appender, spans, count, how));
}

int pmux_writer_flush_as(struct pmux_writer *writer, struct pmux_buffer *records,
			 enum pmux_append how)
{
	struct iovec span = { records->data, records->length };

	if (writer->observe)
		writer->observe(writer->observer, records);
	records->length = 0;
	return span.iov_len ? pmux_writer_write(writer, &span, 1, how) : 0;
}

int pmux_writer_settle(struct pmux_writer *writer)
{
	return check(writer, writer->appender ? pmux_appender_settle(writer->appender) : 0);
}

u64 pmux_writer_note_id(const struct pmux_writer *writer)
{
	return writer->desc->events[0].id + pmux_cpus_next(writer->desc->cpus, 0);
}

void pmux_writer_encode_early(const struct pmux_writer *writer, struct pmux_buffer *out,
			      const void *fixed, size_t fixed_size, const char *name)
{
	const struct pmux_header_desc *desc = writer->desc;
	struct pmux_sample_id id = { .cpu = pmux_cpus_next(desc->cpus, 0) };

	id.id = desc->events[desc->nr_events - 1].id + id.cpu;
	pmux_encode(out, fixed, fixed_size, name, strnlen(name, PATH_MAX) + 1, &id);
}

int pmux_writer_attach(void *context, const char *name, const void *data, size_t size)
{
	struct pmux_writer *writer = context;
	struct pmux_buffer notes = {};
	int ret;

	pmux_encode_file(&notes, pmux_writer_note_id(writer), name, data, size);
	ret = pmux_writer_flush(writer, &notes);
	free(notes.data);
	return ret;
}

/* The backlog may have failed with no caller to tell. */
static int peek(struct pmux_writer *writer, u64 *size)
{
	*size = writer->header.data.size;
	return check(writer, writer->appender ? pmux_appender_peek(writer->appender, size) : 0);
}

u64 pmux_writer_size(struct pmux_writer *writer)
{
	u64 size;

	peek(writer, &size);
	return size;
}

bool pmux_writer_has_failed(struct pmux_writer *writer)
{
	u64 size;

	return peek(writer, &size);
}

static void write_features(struct pmux_writer *writer)
{
	struct pmux_perf_header *header = &writer->header;
	struct pmux_buffer features = {};

	pmux_perf_header_features(writer->desc, header->data.offset + header->data.size, &features,
				  header);
	write_buffer(writer, &features);
}

int pmux_writer_close(struct pmux_writer *writer)
{
	if (!writer->path)
		return 0;
	if (writer->appender) {
		pmux_writer_settle(writer);
		writer->header.data.size = pmux_writer_size(writer);
		pmux_appender_free(writer->appender);
		writer->appender = NULL;
	}
	if (writer->fd >= 0) {
		if (writer->temporary)
			unlink(writer->temporary);
		else if (!writer->pipe && !writer->error)
			write_features(writer);
		if (close(writer->fd))
			check(writer, -errno);
	}
	free(writer->temporary);
	free(writer->path);
	writer->path = NULL;
	return writer->error;
}
