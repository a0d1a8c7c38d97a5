// SPDX-License-Identifier: GPL-2.0-only
// soak: --kernel debug --el2
// soak: --kernel debug --el2 --direct --acpi --model dsu,dmc
/*
 * Fail the first allocation or user copy of a path, then the second, and so on
 * to its end. KASAN and kmemleak judge what is left.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/abi.h"

#include <kselftest_harness.h>

#define ALL_UNITS	(ABI_COUNTS | ABI_SAMPLES | ABI_SPE | ABI_BRANCHES)
#define PMSIRR		ARMPMU_X_ENCODING(3, 0, 9, 9, 3)
#define PMEVCNTR0	ARMPMU_X_ENCODING(3, 3, 14, 8, 0)

/* By default, the kernel spares allocations that can sleep, high memory and single pages. */
#define PREPARE "cd /sys/kernel/debug && for f in fail*/ignore-gfp-*; do echo N >$f; done && " \
		"for f in fail*/verbose fail_page_alloc/min-order; do echo 0 >$f; done"

static int load(void)
{
	int fd = open("/armpmu_x.ko", O_RDONLY);
	int error = fd < 0 || syscall(SYS_finit_module, fd, "firmware_allows=all", 0) ? errno : 0;

	close(fd);
	return error;
}

static int unload(void)
{
	return syscall(SYS_delete_module, "armpmu_x", O_NONBLOCK) ? errno : 0;
}

static int session_of_cpus(void)
{
	return abi_whole_life(ALL_UNITS | ABI_STACKS,
			      ARMPMU_X_CONFIG_USER | ARMPMU_X_CONFIG_PER_CGROUP);
}

static int session_of_tasks(void)
{
	return abi_whole_life(ALL_UNITS | ABI_WINDOWS,
			      ARMPMU_X_CONFIG_TASKS | ARMPMU_X_CONFIG_INHERIT |
			      ARMPMU_X_CONFIG_PER_THREAD);
}

static int raw_batch(void)
{
	static char data[4096];
	struct armpmu_x_raw_op ops[] = {
		{ .type = ARMPMU_X_RAW_WRITE, .target = PMSIRR, .mask = ~0ULL, .value = 4096 },
		{ .type = ARMPMU_X_RAW_WRITE, .target = PMEVCNTR0, .mask = ~0ULL, .value = 1 },
		{ .type = ARMPMU_X_RAW_COLLECT },
	};
	struct armpmu_x_raw_batch batch = {
		.size = sizeof(batch),
		.flags = ARMPMU_X_RAW_HOLD,
		.nr_ops = sizeof(ops) / sizeof(*ops),
		.ops = abi_address(ops),
		.op_size = sizeof(*ops),
		.data = abi_address(data),
		.data_size = sizeof(data),
	};
	int fd = open(ARMPMU_X_DEVICE, O_RDWR);
	int error = fd < 0 || ioctl(fd, ARMPMU_X_RAW_RUN, &batch) ? errno : 0;

	close(fd);
	return error;
}

static int netlink_dumps(void)
{
	return abi_session_count() < 0 || !board_machine() ? ENOMEM : 0;
}

static int reload(void)
{
	unload();
	return load();
}

/* Returns whether the path got as far as its @nth allocation. */
static bool fail_nth(unsigned int nth, int (*path)(void), int *error)
{
	int fd = open("/proc/thread-self/fail-nth", O_RDWR);
	char left[16] = "";

	dprintf(fd, "%u", nth);
	*error = path();
	if (pread(fd, left, sizeof(left) - 1, 0) < 0)
		left[0] = '0';
	while (write(fd, "0", 1) != 1)
		;
	close(fd);
	return left[0] == '0';
}

static void fail_each(struct __test_metadata *_metadata, int (*path)(void))
{
	unsigned int nth = 0, failures = 0;
	int error;

	ASSERT_NE(NULL, board_output(PREPARE));
	ASSERT_EQ(0, reload());
	ASSERT_EQ(0, path());
	while (fail_nth(++nth, path, &error))
		failures += !!error;
	EXPECT_EQ(0, error);
	EXPECT_GT(failures, 0);
	TH_LOG("%u faults, of which %u failed the path", nth - 1, failures);
	EXPECT_EQ(0, abi_session_count());
	EXPECT_EQ(0, unload());
}

TEST(in_a_session_of_cpus)
{
	fail_each(_metadata, session_of_cpus);
}

TEST(in_a_session_of_tasks)
{
	fail_each(_metadata, session_of_tasks);
}

TEST(in_a_raw_batch)
{
	fail_each(_metadata, raw_batch);
}

TEST(in_netlink)
{
	fail_each(_metadata, netlink_dumps);
}

TEST(in_loading)
{
	fail_each(_metadata, reload);
}

TEST_HARNESS_MAIN
