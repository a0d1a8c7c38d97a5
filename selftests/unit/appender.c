// SPDX-License-Identifier: GPL-2.0-only
/* Threads that share the end of a recording. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "perfdata/appender.h"

#include <kselftest_harness.h>

#define PIPE_BYTES	4096
#define THREADS		8
#define WRITES		2000

struct job {
	struct pmux_appender *appender;
	pthread_t thread;
	u32 number;
};

static int add(struct pmux_appender *appender, void *data, size_t size, enum pmux_append how)
{
	return pmux_appender_add(appender, &(struct iovec){ data, size }, 1, how);
}

static void *overfill(void *argument)
{
	static char zeros[1 << 20];

	add(((struct job *)argument)->appender, zeros, sizeof(zeros), PMUX_APPEND_RECORDS);
	return NULL;
}

static void *count_up(void *argument)
{
	const struct job *job = argument;

	for (u32 i = 0; i < WRITES; i++)
		add(job->appender, (u32[]){ job->number, i }, 2 * sizeof(u32),
		    i % 7 ? PMUX_APPEND_RECORDS : PMUX_APPEND_LATER);
	return NULL;
}

FIXTURE(stalled) {
	struct job job;
	int ends[2];
};

/* One thread is held in a write to a full pipe. */
FIXTURE_SETUP(stalled)
{
	int waiting = 0;

	signal(SIGPIPE, SIG_IGN);
	ASSERT_EQ(0, pipe(self->ends));
	self->job.appender = pmux_appender_new(self->ends[1], true, (struct pmux_perf_section){}, 0);
	pmux_appender_set_room(self->job.appender, 100);
	ASSERT_EQ(0, pthread_create(&self->job.thread, NULL, overfill, &self->job));
	while (waiting < PIPE_BYTES)
		ASSERT_EQ(0, ioctl(self->ends[0], FIONREAD, &waiting));
}

FIXTURE_TEARDOWN(stalled)
{
	pthread_join(self->job.thread, NULL);
	pmux_appender_free(self->job.appender);
}

TEST_F(stalled, others_go_on_and_keep_their_order)
{
	char text[16] = "first ";
	u64 size;

	EXPECT_EQ(0, add(self->job.appender, text, 6, PMUX_APPEND_RECORDS));
	strcpy(text, "second\n");
	EXPECT_EQ(0, add(self->job.appender, text, 7, PMUX_APPEND_LATER));
	for (int i = 0; i < (1 << 20) / 8; i++)
		ASSERT_EQ(8, read(self->ends[0], text, 8));
	EXPECT_EQ(0, pmux_appender_settle(self->job.appender));
	EXPECT_EQ(13, read(self->ends[0], text, sizeof(text) - 1));
	EXPECT_STREQ("first second\n", text);
	pmux_appender_peek(self->job.appender, &size);
	EXPECT_EQ((1U << 20) + 13, size);
}

TEST_F(stalled, a_failure_reaches_those_who_went_on)
{
	char text[] = "lost";

	EXPECT_EQ(0, add(self->job.appender, text, 4, PMUX_APPEND_RECORDS));
	close(self->ends[0]);
	EXPECT_EQ(-EPIPE, pmux_appender_settle(self->job.appender));
	EXPECT_EQ(-EPIPE, add(self->job.appender, text, 4, PMUX_APPEND_RECORDS));
}

TEST(many_threads_lose_and_reorder_nothing)
{
	struct pmux_perf_header header = { .data.offset = sizeof(header) };
	u32 next[THREADS] = {}, pair[2];
	struct pmux_appender *appender;
	struct job jobs[THREADS];
	int fd = memfd_create("recording", 0);

	ASSERT_EQ((ssize_t)sizeof(header), write(fd, &header, sizeof(header)));
	appender = pmux_appender_new(fd, false, header.data, 0);
	pmux_appender_set_room(appender, 256);
	for (u32 i = 0; i < THREADS; i++) {
		jobs[i] = (struct job){ .appender = appender, .number = i };
		ASSERT_EQ(0, pthread_create(&jobs[i].thread, NULL, count_up, &jobs[i]));
	}
	for (u32 i = 0; i < THREADS; i++)
		pthread_join(jobs[i].thread, NULL);
	EXPECT_EQ(0, pmux_appender_settle(appender));
	pmux_appender_free(appender);

	ASSERT_EQ(0, lseek(fd, 0, SEEK_SET));
	ASSERT_EQ((ssize_t)sizeof(header), read(fd, &header, sizeof(header)));
	EXPECT_EQ(THREADS * WRITES * sizeof(pair), header.data.size);
	while (read(fd, pair, sizeof(pair)) > 0) {
		ASSERT_LT(pair[0], (u32)THREADS);
		ASSERT_EQ(next[pair[0]]++, pair[1]);
	}
	for (u32 i = 0; i < THREADS; i++)
		EXPECT_EQ((u32)WRITES, next[i]);
}

TEST_HARNESS_MAIN
