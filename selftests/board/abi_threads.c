// SPDX-License-Identifier: GPL-2.0-only
/* Following a process that has many threads, or is making them. */
#include <linux/perf_event.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/abi.h"

#include <kselftest_harness.h>

/* More than a session on PREEMPT_RT has spare entries for. */
#define THREADS		1500
#define PERIOD		50000
#define WALKS		4
#define RING_BYTES	(256 * 1024)

static unsigned int nr_started;

static void *rest(void *unused)
{
	for (;;)
		pause();
	return NULL;
}

static void *start_threads(void *unused)
{
	pthread_attr_t small_stack;
	pthread_t thread;

	pthread_attr_init(&small_stack);
	pthread_attr_setstacksize(&small_stack, PTHREAD_STACK_MIN);
	pthread_attr_setguardsize(&small_stack, 0);
	for (int i = 0; i < THREADS && !pthread_create(&thread, &small_stack, rest, NULL); i++)
		__atomic_add_fetch(&nr_started, 1, __ATOMIC_RELAXED);
	return NULL;
}

FIXTURE(threads) {
	struct abi_session session;
};

FIXTURE_SETUP(threads)
{
	abi_open(&self->session, ABI_COUNTS, BOARD_REQUIRE(ARMPMU_X_UNIT_PMU));
	self->session.config.flags = ARMPMU_X_CONFIG_TASKS | ARMPMU_X_CONFIG_INHERIT |
				     ARMPMU_X_CONFIG_PER_THREAD;
	ASSERT_EQ(0, abi_configure(&self->session));
}

FIXTURE_TEARDOWN(threads)
{
}

TEST_F(threads, those_made_during_the_call_are_followed)
{
	struct armpmu_x_read read = { .size = sizeof(read) };
	pthread_t starter;

	ASSERT_EQ(0, pthread_create(&starter, NULL, start_threads, NULL));
	while (__atomic_load_n(&nr_started, __ATOMIC_RELAXED) < THREADS / 10)
		usleep(100);
	ASSERT_EQ(0, abi_follow_self(&self->session));
	pthread_join(starter, NULL);
	ASSERT_EQ(THREADS, nr_started);

	ASSERT_EQ(0, abi_call(&self->session, ARMPMU_X_READ_THREADS, &read));
	EXPECT_EQ(0, read.missed_threads);
	EXPECT_EQ(THREADS + 2, read.nr_rows);
}

/*
 * Follow this process, and return the most instructions between two samples meanwhile, or 0. An
 * overflow waits while interrupts are off, so that is the longest such stretch on any machine.
 */
static u64 longest_gap_in_walk(const struct abi_session *session)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_RAW,
		.config = ABI_RETIRED,
		.sample_period = PERIOD,
		.sample_type = PERF_SAMPLE_READ,
		.disabled = 1,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	struct perf_event_mmap_page *page;
	u64 previous = 0, longest = 0;

	page = mmap(NULL, getpagesize() + RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED || ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) || abi_follow_self(session) ||
	    ioctl(fd, PERF_EVENT_IOC_DISABLE, 0))
		return 0;

	for (u64 at = 0; at < page->data_head;) {
		const struct {
			struct perf_event_header header;
			u64 count;
		} *record = (const void *)((u8 *)page + page->data_offset + at);

		if (record->header.type == PERF_RECORD_SAMPLE) {
			longest = MAX(longest, record->count - previous);
			previous = record->count;
		}
		at += record->header.size;
	}
	munmap(page, getpagesize() + RING_BYTES);
	close(fd);
	return longest;
}

/*
 * The kernel also spins on its own locks, for as long as a hypervisor pauses the CPU that holds
 * one. That spoils some walks, where a fault would spoil each. Waiting for leases spoils most, so
 * these sessions have no counters.
 */
TEST(interrupts_stay_on_during_the_walk)
{
	int cpu = BOARD_REQUIRE(ARMPMU_X_UNIT_SPE);
	u64 longest = UINT64_MAX;

	if (board_machine()->pmu_mode != ARMPMU_X_PMU_LEASED)
		SKIP(return, "[leased] the kernel has no PMU driver");
	start_threads(NULL);
	ASSERT_EQ(THREADS, nr_started);
	for (int walk = 0; walk < WALKS; walk++) {
		struct abi_session session;
		u64 gap;

		abi_open(&session, ABI_SPE, cpu);
		session.config.flags = ARMPMU_X_CONFIG_TASKS | ARMPMU_X_CONFIG_INHERIT;
		ASSERT_EQ(0, abi_configure(&session));
		gap = longest_gap_in_walk(&session);
		longest = MIN(longest, gap);
		close(session.fd);
	}
	/* A walk takes some 300 instructions a thread. */
	EXPECT_BETWEEN(PERIOD, longest, 3 * PERIOD);
}

TEST_HARNESS_MAIN
