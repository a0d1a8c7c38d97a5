// SPDX-License-Identifier: GPL-2.0-only
// machine: --el2
/* A program that knows only the first release's header gets right answers from each call. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "released/armpmu_x-0.1.0.h"

#include <kselftest_harness.h>

#define INST_RETIRED	0x08
#define PMSELR		ARMPMU_X_ENCODING(3, 3, 9, 12, 5)
#define TURNS		2000000UL
#define RING_BYTES	(1U << 20)

/* Copy an argument to the end of a page, so that the module faults if it goes past the old size. */
static void *fenced(const void *value, size_t size)
{
	size_t page = getpagesize();
	char *room = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (room == MAP_FAILED || mprotect(room + page, page, PROT_NONE))
		abort();
	return memcpy(room + page - size, value, size);
}

#define NEW(type, ...) ((struct armpmu_x_##type *)fenced(				\
	&(struct armpmu_x_##type){ __VA_ARGS__ }, sizeof(struct armpmu_x_##type)))
#define SIZED(type, ...) NEW(type, .size = sizeof(struct armpmu_x_##type), __VA_ARGS__)
#define INSTRUCTIONS(...) \
	NEW(event, .number = INST_RETIRED, .levels = ARMPMU_X_LEVEL_USER, __VA_ARGS__)

FIXTURE(old)
{
	int fd;
};

FIXTURE_SETUP(old)
{
	cpu_set_t first = {};

	ASSERT_EQ(0, system("test -e " ARMPMU_X_DEVICE " || insmod /armpmu_x.ko"));
	CPU_SET(0, &first);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(first), &first));
	self->fd = open(ARMPMU_X_DEVICE, O_RDWR);
	ASSERT_GE(self->fd, 0);
}

FIXTURE_TEARDOWN(old)
{
	close(self->fd);
}

/* A session of this process on CPU 0. */
static int configure(int fd, struct armpmu_x_config *config)
{
	static const __u32 cpu;

	config->flags = ARMPMU_X_CONFIG_TASKS | ARMPMU_X_CONFIG_PER_THREAD;
	config->cpus = (uintptr_t)&cpu;
	config->nr_cpus = 1;
	config->event_size = sizeof(struct armpmu_x_event);
	return ioctl(fd, ARMPMU_X_CONFIGURE, config) ||
	       ioctl(fd, ARMPMU_X_FOLLOW, SIZED(follow, .pid = getpid()));
}

static int measure_loop(int fd)
{
	unsigned long turns = TURNS;

	if (ioctl(fd, ARMPMU_X_START, 0))
		return -1;
	asm volatile("1:	subs	%0, %0, #1\n"
		     "	b.ne	1b" : "+r" (turns) : : "cc");
	return ioctl(fd, ARMPMU_X_FLUSH, SIZED(cpu_arg, .cpu = -1)) || ioctl(fd, ARMPMU_X_STOP, 0);
}

static void *map(int fd, unsigned int area, size_t size)
{
	return mmap(NULL, size, PROT_READ, MAP_SHARED, fd, ARMPMU_X_MMAP_OFFSET(0, area));
}

static int read_status(int fd, struct armpmu_x_status *status)
{
	return ioctl(fd, ARMPMU_X_READ_STATUS,
		     SIZED(read, .nr_rows = 1, .rows = (uintptr_t)status, .row_size = sizeof(*status)));
}

TEST_F(old, counts)
{
	struct armpmu_x_event *event = INSTRUCTIONS();
	struct armpmu_x_count *count = NEW(count);
	struct armpmu_x_thread *thread = NEW(thread);
	struct armpmu_x_read *request =
		SIZED(read, .nr_rows = 1, .counts = (uintptr_t)count, .count_size = sizeof(*count));
	__u64 total;

	ASSERT_EQ(0, configure(self->fd, SIZED(config, .events = (uintptr_t)event, .nr_events = 1)));
	ASSERT_EQ(0, measure_loop(self->fd));
	ASSERT_EQ(0, ioctl(self->fd, ARMPMU_X_READ_COUNTS, request));
	total = count->count;
	EXPECT_GE(total, 2 * TURNS);
	EXPECT_LT(total, 2 * TURNS + 5000);
	EXPECT_EQ(0, count->flags);

	count->count = 0;
	request->rows = (uintptr_t)thread;
	request->row_size = sizeof(*thread);
	ASSERT_EQ(0, ioctl(self->fd, ARMPMU_X_READ_THREADS, request));
	EXPECT_EQ(getpid(), thread->tid);
	EXPECT_EQ(total, count->count);
}

struct sample {
	struct perf_event_header header;
	__u64 id, ip;
	__u32 pid, tid;
	__u64 time, cpu, period;
};

TEST_F(old, samples)
{
	struct armpmu_x_event *event = INSTRUCTIONS(.period = TURNS / 2, .id = 7);
	struct armpmu_x_status *status = NEW(status);
	const struct armpmu_x_control *control;
	const struct sample *samples;

	ASSERT_EQ(0, configure(self->fd, SIZED(config, .events = (uintptr_t)event, .nr_events = 1,
					       .ring_bytes = RING_BYTES)));
	ASSERT_EQ(0, ioctl(self->fd, ARMPMU_X_SET_WAKEUP, SIZED(cpu_arg, .fd = eventfd(0, 0))));
	control = map(self->fd, ARMPMU_X_AREA_CONTROL, getpagesize());
	samples = map(self->fd, ARMPMU_X_AREA_SAMPLES, RING_BYTES);
	ASSERT_TRUE(control != MAP_FAILED && samples != MAP_FAILED);
	ASSERT_EQ(0, measure_loop(self->fd));
	ASSERT_EQ(0, read_status(self->fd, status));

	/* Under the kernel's cap on the rate, one sample may stand for several periods. */
	EXPECT_GE(status->samples, 1);
	EXPECT_LE(status->samples, 4);
	ASSERT_EQ(status->samples * sizeof(*samples), control->sample_head);
	for (__u64 i = 0; i < status->samples; i++) {
		EXPECT_EQ(PERF_RECORD_SAMPLE, samples[i].header.type);
		EXPECT_EQ(7, samples[i].id);
		EXPECT_EQ(getpid(), samples[i].tid);
		EXPECT_GE(samples[i].period, TURNS / 2);
	}
}

TEST_F(old, spe)
{
	struct armpmu_x_spe_config *spe = SIZED(spe_config, .levels = ARMPMU_X_LEVEL_USER,
						.period = 4096, .ring_bytes = RING_BYTES);
	struct armpmu_x_status *status = NEW(status);
	const struct armpmu_x_control *control;
	__u64 bytes = 0;

	ASSERT_EQ(0, configure(self->fd, SIZED(config, .spe = (uintptr_t)spe)));
	control = map(self->fd, ARMPMU_X_AREA_CONTROL, getpagesize());
	ASSERT_NE(MAP_FAILED, control);
	ASSERT_EQ(0, measure_loop(self->fd));
	ASSERT_EQ(0, read_status(self->fd, status));
	for (__u64 i = 0; i < control->chunk_head; i++)
		bytes += control->chunks[i].length;
	EXPECT_EQ(status->spe_bytes, bytes);
	/* Each record has at least an address packet, of 9 bytes. */
	EXPECT_GT(bytes, 2 * TURNS / 4096 * 9);
}

TEST_F(old, clock_and_refusal)
{
	struct armpmu_x_clock *clock = SIZED(clock);
	struct armpmu_x_refusal *refusal = SIZED(refusal);
	__u64 frequency;

	asm("mrs %0, cntfrq_el0" : "=r" (frequency));
	ASSERT_EQ(0, ioctl(self->fd, ARMPMU_X_GET_CLOCK, clock));
	EXPECT_EQ(frequency, clock->frequency);
	EXPECT_EQ(-1, ioctl(self->fd, ARMPMU_X_START, 0));
	ASSERT_EQ(0, ioctl(self->fd, ARMPMU_X_GET_REFUSAL, refusal));
	EXPECT_EQ(ARMPMU_X_REASON_ORDER, refusal->reason);
}

TEST_F(old, symbol)
{
	struct armpmu_x_symbol *symbol = SIZED(symbol);
	FILE *line = popen("grep -w do_exit /proc/kallsyms", "r");

	ASSERT_TRUE(line && fscanf(line, "%llx", &symbol->address) == 1);
	pclose(line);
	ASSERT_EQ(0, ioctl(self->fd, ARMPMU_X_GET_SYMBOL, symbol));
	EXPECT_STREQ("do_exit", symbol->name);
}

TEST_F(old, raw_registers)
{
	struct armpmu_x_raw_op ops[] = {
		{ .type = ARMPMU_X_RAW_WRITE, .target = PMSELR, .mask = 0x1f, .value = 3 },
		{ .type = ARMPMU_X_RAW_READ, .target = PMSELR },
	};
	struct armpmu_x_raw_batch *batch =
		SIZED(raw_batch, .flags = ARMPMU_X_RAW_HOLD, .nr_ops = 2, .ops = (uintptr_t)ops,
		      .op_size = sizeof(*ops));
	struct armpmu_x_raw_restore *restore = SIZED(raw_restore, .cpu = -1);

	ASSERT_EQ(0, ioctl(self->fd, ARMPMU_X_RAW_RUN, batch));
	EXPECT_EQ(3, ops[1].result);
	EXPECT_EQ(ARMPMU_X_UNIT_PMU, batch->held_units);
	ASSERT_EQ(0, ioctl(self->fd, ARMPMU_X_RAW_RESTORE, restore));
	EXPECT_EQ(1, restore->nr_restored);
}

TEST_HARNESS_MAIN
