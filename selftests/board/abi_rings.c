// SPDX-License-Identifier: GPL-2.0-only
/* Mapping a session's rings, waiting for them, and hearing of their troubles. */
#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/abi.h"

#include <kselftest_harness.h>

FIXTURE(rings) {
	struct abi_session session;
	int cpu;
};

FIXTURE_VARIANT(rings) {
	u32 unit;
	unsigned int what, area, notice;
};

FIXTURE_VARIANT_ADD(rings, samples) {
	ARMPMU_X_UNIT_PMU, ABI_SAMPLES, ARMPMU_X_AREA_SAMPLES, ARMPMU_X_NOTICE_LOSS
};

FIXTURE_VARIANT_ADD(rings, spe) {
	ARMPMU_X_UNIT_SPE, ABI_SPE, ARMPMU_X_AREA_SPE, ARMPMU_X_NOTICE_SPE_GAP
};

FIXTURE_SETUP(rings)
{
	self->cpu = BOARD_REQUIRE(variant->unit);
	ASSERT_TRUE(board_pin(self->cpu));
	abi_open(&self->session, variant->what, self->cpu);
	ASSERT_EQ(0, abi_configure(&self->session));
}

FIXTURE_TEARDOWN(rings)
{
}

static size_t bytes_set(const volatile u8 *ring)
{
	size_t count = 0;

	for (size_t i = 0; i < ABI_RING_BYTES; i++)
		count += ring[i] != 0;
	return count;
}

static bool is_readable(int fd)
{
	return poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 0) == 1;
}

static bool work_until_readable(int fd)
{
	for (int i = 0; i < 6000 && !is_readable(fd); i++)
		abi_work(10);
	return is_readable(fd);
}

static int map_error(int fd, size_t bytes, int protection, int flags, u64 offset)
{
	return mmap(NULL, bytes, protection, flags, fd, offset) == MAP_FAILED ? errno : 0;
}

TEST_F(rings, are_mapped_whole_and_read_only)
{
	u64 offset = ARMPMU_X_MMAP_OFFSET(self->cpu, variant->area);
	u8 *ring = abi_map(&self->session, self->cpu, variant->area);
	int fd = self->session.fd, status;

	ASSERT_NE(MAP_FAILED, ring);
	EXPECT_EQ(EACCES, map_error(fd, ABI_RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, offset));
	EXPECT_EQ(EINVAL, map_error(fd, ABI_RING_BYTES, PROT_READ, MAP_PRIVATE, offset));
	EXPECT_EQ(EINVAL, map_error(fd, ABI_RING_BYTES / 2, PROT_READ, MAP_SHARED, offset));
	EXPECT_EQ(EINVAL, map_error(fd, ABI_RING_BYTES * 2, PROT_READ, MAP_SHARED, offset));
	EXPECT_EQ(EINVAL, map_error(fd, ABI_RING_BYTES, PROT_READ, MAP_SHARED,
				    ARMPMU_X_MMAP_OFFSET(self->cpu + 1, variant->area)));
	EXPECT_EQ(EINVAL, map_error(fd, ABI_RING_BYTES, PROT_READ, MAP_SHARED,
				    ARMPMU_X_MMAP_OFFSET(self->cpu, 3)));
	EXPECT_EQ(-1, mprotect(ring, ABI_RING_BYTES, PROT_READ | PROT_WRITE));
	EXPECT_EQ(MAP_FAILED, mremap(ring, ABI_RING_BYTES, 2 * ABI_RING_BYTES, MREMAP_MAYMOVE));

	if (!fork())
		_exit(msync(ring, ABI_RING_BYTES, MS_ASYNC) ? errno : 0);
	wait(&status);
	EXPECT_EQ(ENOMEM, WEXITSTATUS(status));
}

/* Later rounds are likely to get the pages that earlier ones filled. */
TEST_F(rings, start_out_zeroed)
{
	for (int round = 0; round < 3; round++) {
		u8 *ring = abi_map(&self->session, self->cpu, variant->area);

		ASSERT_NE(MAP_FAILED, ring);
		EXPECT_EQ(0, bytes_set(ring));
		ASSERT_EQ(0, abi_call(&self->session, ARMPMU_X_START, NULL));
		ASSERT_TRUE(work_until_readable(self->session.fd));
		EXPECT_GT(bytes_set(ring), 1000);
		munmap(ring, ABI_RING_BYTES);
		close(self->session.fd);
		abi_open(&self->session, variant->what, self->cpu);
		ASSERT_EQ(0, abi_configure(&self->session));
	}
}

TEST_F(rings, outlive_their_file)
{
	u8 *ring = abi_map(&self->session, self->cpu, variant->area);
	int sessions = abi_session_count();

	ASSERT_NE(MAP_FAILED, ring);
	ASSERT_EQ(0, abi_call(&self->session, ARMPMU_X_START, NULL));
	close(self->session.fd);
	for (int i = 0; i < 600 && !bytes_set(ring); i++)
		abi_work(100);
	EXPECT_GT(bytes_set(ring), 0);
	EXPECT_EQ(sessions, abi_session_count());
	munmap(ring, ABI_RING_BYTES);
	EXPECT_EQ(sessions - 1, abi_session_count());
}

TEST_F(rings, wake_an_eventfd_in_place_of_the_file)
{
	struct armpmu_x_cpu_arg wakeup = { sizeof(wakeup), self->cpu, self->session.fd, 0 };

	EXPECT_EQ(EINVAL, abi_call(&self->session, ARMPMU_X_SET_WAKEUP, &wakeup));
	wakeup.fd = eventfd(0, 0);
	ASSERT_EQ(0, abi_call(&self->session, ARMPMU_X_SET_WAKEUP, &wakeup));
	EXPECT_EQ(EINVAL, abi_call(&self->session, ARMPMU_X_SET_WAKEUP, &wakeup));
	EXPECT_FALSE(is_readable(wakeup.fd));
	ASSERT_EQ(0, abi_call(&self->session, ARMPMU_X_START, NULL));
	EXPECT_TRUE(work_until_readable(wakeup.fd));
	EXPECT_FALSE(is_readable(self->session.fd));
}

TEST_F(rings, that_fill_up_are_noticed)
{
	struct pmux_notice notice, last[ARMPMU_X_NOTICE_CPU_OFFLINE + 1] = {};
	struct armpmu_x_status status = {};
	struct pmux_notices *notices;

	ASSERT_EQ(0, pmux_notices_open(&notices));
	ASSERT_EQ(0, abi_call(&self->session, ARMPMU_X_START, NULL));
	for (int i = 0; i < 600 && !status.lost_samples && !status.spe_gaps; i++) {
		abi_work(100);
		ASSERT_EQ(0, abi_status(&self->session, &status));
	}
	ASSERT_EQ(0, abi_call(&self->session, ARMPMU_X_STOP, NULL));
	ASSERT_EQ(0, abi_status(&self->session, &status));
	while (pmux_notices_next(notices, &notice) == 1) {
		if (notice.session.id == self->session.config.session_id)
			last[notice.kind] = notice;
	}
	EXPECT_EQ(getpid(), last[ARMPMU_X_NOTICE_START].session.pid);
	EXPECT_EQ(variant->unit, last[ARMPMU_X_NOTICE_START].session.units);
	EXPECT_GT(last[ARMPMU_X_NOTICE_STOP].time, last[ARMPMU_X_NOTICE_START].time);
	EXPECT_EQ(self->cpu, last[variant->notice].cpu);
	EXPECT_GT(last[variant->notice].value, 0);
	EXPECT_EQ(status.lost_samples + status.spe_gaps, last[variant->notice].value);
}

TEST_HARNESS_MAIN
