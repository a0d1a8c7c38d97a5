// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "perfdata/appender.h"
#include "util/alloc.h"
#include "util/buffer.h"
#include "util/file.h"

struct pmux_appender {
	int fd;
	bool pipe;
	struct pmux_direct direct;	/* for the thread that has the turn */

	pthread_mutex_t lock;		/* guards what follows, and is not held in a write */
	pthread_cond_t changed;
	struct pmux_perf_section data;	/* as written; only the thread with the turn changes it */
	bool taken;			/* a thread has the turn to write; so if there is a backlog */
	struct pmux_buffer backlog;
	size_t room;
	int error;
};

struct pmux_appender *pmux_appender_new(int fd, bool pipe, struct pmux_perf_section data,
					u64 note_id)
{
	struct pmux_appender *appender = pmux_calloc(1, sizeof(*appender));

	*appender = (struct pmux_appender){
		.fd = fd, .pipe = pipe, .data = data,
		.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER,
	};
	pmux_direct_init(&appender->direct, fd, note_id);
	return appender;
}

void pmux_appender_set_room(struct pmux_appender *appender, size_t bytes)
{
	pthread_mutex_lock(&appender->lock);
	appender->room = bytes;
	pthread_mutex_unlock(&appender->lock);
}

/* Returns the bytes written, or an error. */
static s64 write_records(struct pmux_appender *appender, struct iovec *spans, int count,
			 enum pmux_append how)
{
	u64 end = appender->data.offset + appender->data.size, total;
	s64 size = (s64)pmux_spans_size(spans, count);

	/* Standard output may be a file, but it is not ours to set flags on. */
	if (how == PMUX_APPEND_CHUNK && !appender->pipe)
		size = pmux_direct_write_chunk(&appender->direct, end, spans);
	else
		size = pmux_file_write(appender->fd, spans, count) ?: size;
	if (appender->pipe)
		return size;
	/* Take back a part of a record. If that fails too, the header still ends before it. */
	if (size < 0)
		return ftruncate(appender->fd, (off_t)end) ? -errno : size;
	total = appender->data.size + size;
	return pwrite(appender->fd, &total, sizeof(total),
		      offsetof(struct pmux_perf_header, data.size)) < 0 ? -errno : size;
}

/* The caller has the turn and the lock, which is dropped meanwhile. */
static void write_unlocked(struct pmux_appender *appender, struct iovec *spans, int count,
			   enum pmux_append how)
{
	s64 size;

	if (appender->error)
		return;
	pthread_mutex_unlock(&appender->lock);
	size = write_records(appender, spans, count, how);
	pthread_mutex_lock(&appender->lock);
	if (size < 0)
		appender->error = (int)size;
	else
		appender->data.size += size;
}

/* Write the backlog until there is none, and give up the turn. */
static void empty_backlog(struct pmux_appender *appender)
{
	while (appender->backlog.length) {
		struct pmux_buffer records = appender->backlog;

		appender->backlog = (struct pmux_buffer){};
		pthread_cond_broadcast(&appender->changed);
		write_unlocked(appender, &(struct iovec){ records.data, records.length }, 1,
			       PMUX_APPEND_RECORDS);
		free(records.data);
	}
	appender->taken = false;
	pthread_cond_broadcast(&appender->changed);
}

static void *backlog_main(void *argument)
{
	struct pmux_appender *appender = argument;

	pthread_mutex_lock(&appender->lock);
	empty_backlog(appender);
	pthread_mutex_unlock(&appender->lock);
	return NULL;
}

static void pass_turn(struct pmux_appender *appender)
{
	pthread_t thread;

	if (appender->backlog.length && !pthread_create(&thread, NULL, backlog_main, appender))
		pthread_detach(thread);
	else
		empty_backlog(appender);
}

int pmux_appender_add(struct pmux_appender *appender, struct iovec *spans, int count,
		      enum pmux_append how)
{
	bool my_turn;
	int ret;

	pthread_mutex_lock(&appender->lock);
	while (appender->taken && appender->backlog.length >= appender->room)
		pthread_cond_wait(&appender->changed, &appender->lock);
	my_turn = !appender->taken;
	appender->taken = true;
	if (my_turn && (how != PMUX_APPEND_LATER || !appender->room))
		write_unlocked(appender, spans, count, how);
	else
		pmux_buffer_add_spans(&appender->backlog, spans, count);
	if (my_turn)
		pass_turn(appender);
	ret = appender->error;
	pthread_mutex_unlock(&appender->lock);
	return ret;
}

int pmux_appender_peek(struct pmux_appender *appender, u64 *size)
{
	int ret;

	pthread_mutex_lock(&appender->lock);
	*size = appender->data.size;
	ret = appender->error;
	pthread_mutex_unlock(&appender->lock);
	return ret;
}

int pmux_appender_settle(struct pmux_appender *appender)
{
	int ret;

	pthread_mutex_lock(&appender->lock);
	while (appender->taken)
		pthread_cond_wait(&appender->changed, &appender->lock);
	ret = appender->error;
	pthread_mutex_unlock(&appender->lock);
	return ret;
}

void pmux_appender_free(struct pmux_appender *appender)
{
	free(appender);
}
