// SPDX-License-Identifier: GPL-2.0-only
/* Without the rights there is no session, no address and no register, however the file was got. */
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "armpmu_x_reg.h"
#include "lib/abi.h"

#include <kselftest_harness.h>

#define ALL_RIGHTS	UINT64_MAX
#define NOBODY		65534

FIXTURE(rights) {
	struct abi_session session;
	int cpu;
};

FIXTURE_SETUP(rights)
{
	self->cpu = BOARD_REQUIRE(ARMPMU_X_UNIT_PMU);
	abi_open(&self->session, ABI_SAMPLES, self->cpu);
	ASSERT_GE(self->session.fd, 0);
}

FIXTURE_TEARDOWN(rights)
{
}

/* Only the effective set changes, so the others can be had back. */
static int keep_only(u64 capabilities)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2];

	syscall(SYS_capget, &header, sets);
	sets[0].effective = sets[0].permitted & capabilities;
	sets[1].effective = sets[1].permitted & (capabilities >> 32);
	return syscall(SYS_capset, &header, sets);
}

static int read_register(const struct abi_session *session)
{
	struct armpmu_x_raw_op op = { .type = ARMPMU_X_RAW_READ, .target = ARMPMU_X_MIDR_EL1 };
	struct armpmu_x_raw_batch batch = {
		.size = sizeof(batch), .cpu = session->cpus[0],
		.nr_ops = 1, .ops = abi_address(&op), .op_size = sizeof(op),
	};

	return abi_call(session, ARMPMU_X_RAW_RUN, &batch);
}

static void expect_all_refused(struct __test_metadata *_metadata, struct abi_session *session)
{
	u32 argument[64] = { sizeof(argument) };

	for (int nr = _IOC_NR(ARMPMU_X_CONFIGURE); nr <= _IOC_NR(ARMPMU_X_READ_CGROUPS); nr++) {
		EXPECT_EQ(EACCES, abi_call(session, ARMPMU_X_IOCTL(nr), argument));
		EXPECT_EQ(ARMPMU_X_REASON_NO_PERFMON, abi_refusal(session).reason);
	}
	for (int area = ARMPMU_X_AREA_CONTROL; area <= ARMPMU_X_AREA_SAMPLES; area++) {
		EXPECT_EQ(MAP_FAILED, abi_map(session, session->cpus[0], area));
		EXPECT_EQ(EACCES, errno);
	}
	EXPECT_EQ(EACCES, read_register(session));
	EXPECT_EQ(ARMPMU_X_REASON_NO_RAWIO, abi_refusal(session).reason);
	EXPECT_EQ(EACCES, abi_call(session, ARMPMU_X_RAW_RESTORE, argument));
}

TEST_F(rights, other_users_cannot_open_the_device)
{
	ASSERT_EQ(0, setresgid(NOBODY, NOBODY, NOBODY) ?: setresuid(NOBODY, NOBODY, NOBODY));
	EXPECT_EQ(-1, open(ARMPMU_X_DEVICE, O_RDWR));
	EXPECT_EQ(EACCES, errno);
	EXPECT_EQ(-1, abi_session_count());
	EXPECT_NE(NULL, board_machine());
}

TEST_F(rights, do_not_travel_with_a_running_sessions_file)
{
	ASSERT_EQ(0, abi_configure(&self->session));
	ASSERT_EQ(0, abi_call(&self->session, ARMPMU_X_START, NULL));
	ASSERT_EQ(0, keep_only(0));
	expect_all_refused(_metadata, &self->session);
}

TEST_F(rights, are_not_lent_to_a_file_opened_without_them)
{
	ASSERT_EQ(0, keep_only(0));
	abi_open(&self->session, ABI_SAMPLES, self->cpu);
	ASSERT_GE(self->session.fd, 0);
	ASSERT_EQ(0, keep_only(ALL_RIGHTS));
	expect_all_refused(_metadata, &self->session);
}

TEST_F(rights, in_a_user_namespace_count_for_nothing)
{
	struct pmux_notices *notices;

	ASSERT_EQ(0, abi_configure(&self->session));
	if (unshare(CLONE_NEWUSER))
		SKIP(return, "[userns] this kernel has no user namespaces");
	expect_all_refused(_metadata, &self->session);
	abi_open(&self->session, ABI_SAMPLES, self->cpu);
	ASSERT_GE(self->session.fd, 0);
	expect_all_refused(_metadata, &self->session);
	EXPECT_EQ(-1, abi_session_count());
	EXPECT_EQ(-EPERM, pmux_notices_open(&notices));
}

TEST_F(rights, notices_do_not_reach_a_containers_network)
{
	struct pmux_notices *notices;
	struct pmux_notice notice;

	if (unshare(CLONE_NEWNET))
		SKIP(return, "[netns] this kernel has no network namespaces");
	ASSERT_EQ(0, pmux_notices_open(&notices));
	ASSERT_EQ(0, abi_configure(&self->session));
	ASSERT_EQ(0, abi_call(&self->session, ARMPMU_X_START, NULL));
	EXPECT_EQ(0, pmux_notices_next(notices, &notice));
}

TEST_F(rights, to_monitor_and_to_write_registers_are_apart)
{
	ASSERT_EQ(0, keep_only(BIT_ULL(CAP_SYS_RAWIO)));
	EXPECT_EQ(0, read_register(&self->session));
	EXPECT_EQ(EACCES, abi_configure(&self->session));
	ASSERT_EQ(0, keep_only(BIT_ULL(CAP_PERFMON)));
	EXPECT_EQ(EACCES, read_register(&self->session));
	EXPECT_EQ(0, abi_configure(&self->session));
	EXPECT_GE(abi_session_count(), 1);
}

TEST_F(rights, rings_are_charged_to_the_user_until_they_are_freed)
{
	static struct abi_session second;
	u64 allowed = (u64)get_nprocs() << 20;
	u32 ring_bytes = 1U << (63 - __builtin_clzll(allowed - getpagesize()));

	ASSERT_EQ(0, setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){}));
	ASSERT_EQ(0, keep_only(BIT_ULL(CAP_PERFMON)));
	abi_open(&second, ABI_SAMPLES, self->cpu);
	self->session.config.ring_bytes = second.config.ring_bytes = ring_bytes;
	ASSERT_EQ(0, abi_configure(&self->session));
	EXPECT_EQ(E2BIG, abi_configure(&second));
	EXPECT_EQ(ARMPMU_X_REASON_MEMLOCK, abi_refusal(&second).reason);
	EXPECT_EQ(allowed - ring_bytes - getpagesize(), abi_refusal(&second).detail);
	close(self->session.fd);
	EXPECT_EQ(0, abi_configure(&second));
}

TEST_F(rights, not_even_root_gets_more_than_a_quarter_of_memory)
{
	u64 quarter = (u64)get_phys_pages() * getpagesize() / 4;

	abi_open(&self->session, ABI_SAMPLES, -1);
	self->session.config.ring_bytes = ARMPMU_X_MAX_RING_BYTES;
	if ((u64)self->session.config.nr_cpus * ARMPMU_X_MAX_RING_BYTES < quarter)
		SKIP(return, "[little-memory] the largest rings fit in a quarter of the memory");
	EXPECT_EQ(E2BIG, abi_configure(&self->session));
	EXPECT_EQ(ARMPMU_X_REASON_MEMORY_CAP, abi_refusal(&self->session).reason);
	EXPECT_EQ(quarter, abi_refusal(&self->session).detail);
}

TEST_HARNESS_MAIN
