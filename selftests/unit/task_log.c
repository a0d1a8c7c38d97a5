// SPDX-License-Identifier: GPL-2.0-only
/* The flight recorder's memory of tasks and mappings. */
#include <stdlib.h>
#include <unistd.h>

#include "flight/task_log.h"
#include "perfdata/own_records.h"

#include <kselftest_harness.h>

/* No process has an id from here on. */
#define DEAD	(1U << 23)
#define OFF_CPU_ID	7000

struct feed {
	struct pmux_task_log *log;
	struct pmux_buffer records;
	u64 time;
};

static void add(struct feed *feed, const void *fixed, size_t size, const char *name)
{
	feed->time += NSEC_PER_MSEC;
	feed->records.length = 0;
	pmux_encode(&feed->records, fixed, size, name, name ? strlen(name) + 1 : 0,
		    &(struct pmux_sample_id){ .time = feed->time });
	pmux_task_log_add(feed->log, &feed->records);
}

static void task(struct feed *feed, u32 type, u32 pid, u32 parent)
{
	struct pmux_perf_task record = { { .type = type }, pid, parent, pid, parent, 0 };

	add(feed, &record, sizeof(record), NULL);
}

static void exec(struct feed *feed, u32 pid, const char *name)
{
	struct pmux_perf_comm record = {
		{ .type = PERF_RECORD_COMM, .misc = PERF_RECORD_MISC_COMM_EXEC }, pid, pid,
	};

	add(feed, &record, sizeof(record), name);
}

static void map(struct feed *feed, u32 pid, u64 start, const char *name)
{
	struct pmux_perf_mmap2 record = {
		.header.type = PERF_RECORD_MMAP2, .pid = pid, .tid = pid, .start = start, .length = 4096,
	};

	add(feed, &record, sizeof(record), name);
}

/* The names in the records of @pid, and the size of all records. */
static size_t describe(const struct feed *feed, u32 pid, char *names)
{
	struct pmux_buffer copy = {};
	struct pmux_perf_record record;
	struct pmux_bytes rest;

	pmux_task_log_copy(feed->log, (struct pmux_window){ 0, UINT64_MAX }, &copy);
	rest = pmux_buffer_bytes(&copy);
	*names = '\0';
	while (pmux_perf_record_next(&rest, &record)) {
		const struct pmux_perf_mmap2 *mapping = (const void *)record.whole.data;
		const struct pmux_perf_comm *comm = (const void *)record.whole.data;

		if (comm->pid == pid && (record.type == PERF_RECORD_COMM ||
					 record.type == PERF_RECORD_MMAP2))
			names += sprintf(names, "%s ", record.type == PERF_RECORD_COMM ? comm->name :
											 mapping->name);
	}
	free(copy.data);
	return copy.length;
}

FIXTURE(log) {
	struct feed feed;
};

FIXTURE_SETUP(log)
{
	self->feed.log = pmux_task_log_new(true, OFF_CPU_ID);
	exec(&self->feed, DEAD, "launcher");
	map(&self->feed, DEAD, 0x1000, "/replaced");
	exec(&self->feed, DEAD, "server");
	map(&self->feed, DEAD, 0x2000, "/server");
	map(&self->feed, DEAD, 0x3000, "/old-plugin");
	task(&self->feed, PERF_RECORD_FORK, getpid(), DEAD);
	task(&self->feed, PERF_RECORD_EXIT, DEAD, 1);
	map(&self->feed, getpid(), 0x3000, "/new-plugin");
}

FIXTURE_TEARDOWN(log)
{
	pmux_task_log_free(self->feed.log);
	free(self->feed.records.data);
}

TEST_F(log, a_worker_keeps_the_names_of_its_dead_parent)
{
	char names[256];

	pmux_task_log_fold(self->feed.log, self->feed.time);
	describe(&self->feed, getpid(), names);
	EXPECT_STREQ("server /server /new-plugin ", names);
	describe(&self->feed, DEAD, names);
	EXPECT_STREQ("", names);
}

/* Kept whole, these records would take 70 MB. Half of the exits are lost. */
TEST_F(log, a_storm_of_forks_takes_bounded_memory)
{
	char names[256];

	for (u32 pid = DEAD + 1; pid < DEAD + 300000; pid++) {
		task(&self->feed, PERF_RECORD_FORK, pid, getpid());
		exec(&self->feed, pid, "true");
		map(&self->feed, pid, 0x1000, "/bin/true");
		if (pid % 2)
			task(&self->feed, PERF_RECORD_EXIT, pid, getpid());
	}
	EXPECT_LT(describe(&self->feed, getpid(), names), 13U << 20);
	EXPECT_STREQ("server /server /new-plugin ", names);
	EXPECT_GT(pmux_task_log_whole_from(self->feed.log), self->feed.time / 10 * 8);
}

TEST(a_snapshot_has_only_its_own_part_of_each_wait)
{
	static const u64 waits[][2] = { { 10, 100 }, { 20, 130 }, { 140, 145 }, { 150, 900 },
					{ 0, 999 }, { 200, 300 } };
	static const u64 parts[][2] = { { 100, 130 }, { 140, 145 }, { 150, 200 }, { 100, 200 } };
	struct pmux_task_log *log = pmux_task_log_new(true, OFF_CPU_ID);
	struct pmux_buffer records = {}, copy = {};
	const struct pmux_own_sample *found;

	for (u32 i = 0; i < ARRAY_SIZE(waits); i++) {
		struct pmux_own_sample wait = {
			.header = { .type = PERF_RECORD_SAMPLE, .size = sizeof(wait) },
			.id = OFF_CPU_ID + i, .cpu = i,
			.time = waits[i][1], .period = waits[i][1] - waits[i][0],
		};

		pmux_buffer_add(&records, &wait, sizeof(wait));
	}
	pmux_task_log_add(log, &records);
	pmux_task_log_copy(log, (struct pmux_window){ 100, 200 }, &copy);
	ASSERT_EQ(ARRAY_SIZE(parts) * sizeof(*found), copy.length);
	found = (const void *)copy.data;
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		EXPECT_EQ(parts[i][0], found[i].time - found[i].period);
		EXPECT_EQ(parts[i][1], found[i].time);
	}
	free(records.data);
	free(copy.data);
	pmux_task_log_free(log);
}

TEST_HARNESS_MAIN
