// SPDX-License-Identifier: GPL-2.0-only
/* The ioctls keep the header's promises: order, sizes old and new, reasons and limits. */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "armpmu_x_reg.h"
#include "lib/abi.h"

#include <kselftest_harness.h>

FIXTURE(calls) {
	struct abi_session session;
	int cpu;
};

FIXTURE_SETUP(calls)
{
	self->cpu = BOARD_REQUIRE(ARMPMU_X_UNIT_PMU);
	ASSERT_TRUE(board_pin(self->cpu));
	abi_open(&self->session, ABI_COUNTS, self->cpu);
	ASSERT_GE(self->session.fd, 0);
}

FIXTURE_TEARDOWN(calls)
{
}

#define CALL(command, argument)	abi_call(&self->session, command, argument)

#define EXPECT_REFUSED(error, why, result) do {					\
	EXPECT_EQ(error, result);						\
	EXPECT_EQ(ARMPMU_X_REASON_##why, abi_refusal(&self->session).reason);	\
} while (0)

TEST_F(calls, order_is_kept)
{
	struct armpmu_x_count count;

	EXPECT_REFUSED(EINVAL, ORDER, CALL(ARMPMU_X_START, NULL));
	EXPECT_REFUSED(EINVAL, ORDER, abi_counts(&self->session, &count));
	EXPECT_REFUSED(EINVAL, ORDER, abi_flush(&self->session));
	ASSERT_EQ(0, abi_configure(&self->session));
	EXPECT_GT(self->session.config.session_id, 0);
	EXPECT_REFUSED(EINVAL, ORDER, abi_configure(&self->session));
	EXPECT_REFUSED(EINVAL, MALFORMED, CALL(ARMPMU_X_START, &count));
	EXPECT_REFUSED(0, MALFORMED, CALL(ARMPMU_X_START, NULL));
	EXPECT_EQ(ENOTTY, CALL(ARMPMU_X_IOCTL(15), NULL));
	EXPECT_EQ(ENOTTY, CALL(ARMPMU_X_IOCTL(200), NULL));
	EXPECT_EQ(ENOTTY, CALL(_IOR(0xd9, 1, int), NULL));
}

TEST_F(calls, counts_stand_still_while_stopped)
{
	struct armpmu_x_count first, second;

	ASSERT_EQ(0, abi_configure(&self->session));
	abi_work(5);
	ASSERT_EQ(0, abi_counts(&self->session, &first));
	EXPECT_EQ(0, first.count);
	EXPECT_EQ(0, first.time_enabled);

	for (int round = 0; round < 2; round++) {
		ASSERT_EQ(0, CALL(ARMPMU_X_START, NULL));
		abi_work(5);
		ASSERT_EQ(0, CALL(ARMPMU_X_STOP, NULL));
		ASSERT_EQ(0, abi_counts(&self->session, &second));
		EXPECT_GT(second.count, first.count + 50000);
		abi_work(5);
		ASSERT_EQ(0, abi_counts(&self->session, &first));
		EXPECT_EQ(0, memcmp(&first, &second, sizeof(first)));
	}
}

TEST_F(calls, a_newer_program_works_unless_it_asks_for_more)
{
	struct {
		struct armpmu_x_config known;
		u64 later;
	} config = { self->session.config, 1 };
	struct {
		struct armpmu_x_event known;
		u64 later;
	} events[2] = { { self->session.events[0], 0 }, { self->session.events[0], 1 } };
	struct {
		struct armpmu_x_count known;
		u64 later;
	} counts[2] = { { .later = 7 }, { .later = 7 } };
	struct armpmu_x_read read = {
		.size = sizeof(read), .nr_rows = 1,
		.counts = abi_address(counts), .count_size = sizeof(*counts),
	};

	config.known.size = sizeof(config);
	config.known.events = abi_address(events);
	config.known.event_size = sizeof(*events);
	config.known.nr_events = 2;
	EXPECT_REFUSED(E2BIG, MALFORMED, CALL(ARMPMU_X_CONFIGURE, &config));
	config.later = 0;
	EXPECT_REFUSED(E2BIG, MALFORMED, CALL(ARMPMU_X_CONFIGURE, &config));
	EXPECT_EQ(1, abi_refusal(&self->session).index);
	events[1].later = 0;
	ASSERT_EQ(0, CALL(ARMPMU_X_CONFIGURE, &config));
	EXPECT_EQ(sizeof(config), config.known.size);

	ASSERT_EQ(0, CALL(ARMPMU_X_START, NULL));
	ASSERT_EQ(0, CALL(ARMPMU_X_READ_COUNTS, &read));
	EXPECT_GT(counts[1].known.time_enabled, 0);
	EXPECT_EQ(0, counts[0].later | counts[1].later);
}

TEST_F(calls, an_older_program_gets_only_what_it_knows)
{
	struct armpmu_x_config *config = &self->session.config;
	u64 counts[2] = { 0, 7 };
	struct armpmu_x_read read = {
		.size = offsetof(struct armpmu_x_read, time), .nr_rows = 1,
		.counts = abi_address(counts), .count_size = sizeof(*counts), .time = 7,
	};

	config->size = offsetof(struct armpmu_x_config, ring_bytes);
	config->ring_bytes = config->session_id = config->reserved = 7;
	config->event_size = offsetof(struct armpmu_x_event, period);
	self->session.events[0].period = 7;
	ASSERT_EQ(0, abi_configure(&self->session));
	EXPECT_EQ(7, config->session_id);

	ASSERT_EQ(0, CALL(ARMPMU_X_START, NULL));
	abi_work(5);
	ASSERT_EQ(0, CALL(ARMPMU_X_READ_COUNTS, &read));
	EXPECT_GT(counts[0], 50000);
	EXPECT_EQ(7, counts[1]);
	EXPECT_EQ(7, read.time);
}

/* Spoil one field, see it refused, and put it right. */
#define EXPECT_FIELD_REFUSED(field, value, error, why) do {		\
	typeof(self->session.field) sound = self->session.field;	\
									\
	self->session.field = (value);					\
	EXPECT_REFUSED(error, why, abi_configure(&self->session));	\
	self->session.field = sound;					\
} while (0)

TEST_F(calls, each_fault_in_a_configuration_has_its_reason)
{
	static const u64 falling[] = { 2, 1 };

	close(self->session.fd);
	abi_open(&self->session, ABI_SAMPLES, self->cpu);
	EXPECT_FIELD_REFUSED(config.size, 0, EINVAL, MALFORMED);
	EXPECT_FIELD_REFUSED(config.size, 1 << 20, E2BIG, MALFORMED);
	EXPECT_FIELD_REFUSED(config.flags, 1U << 31, EINVAL, MALFORMED);
	EXPECT_FIELD_REFUSED(config.flags, ARMPMU_X_CONFIG_INHERIT, EINVAL, MALFORMED);
	EXPECT_FIELD_REFUSED(config.reserved, 1, EINVAL, MALFORMED);
	EXPECT_FIELD_REFUSED(config.reserved2, 1, EINVAL, MALFORMED);
	EXPECT_FIELD_REFUSED(config.uid, 1, EINVAL, MALFORMED);
	EXPECT_FIELD_REFUSED(config.flags, ARMPMU_X_CONFIG_PER_CGROUP, EINVAL, MALFORMED);
	EXPECT_FIELD_REFUSED(config.flags, ARMPMU_X_CONFIG_PAST_SETUID, EINVAL, MALFORMED);
	EXPECT_FIELD_REFUSED(config.nr_cgroups, ARMPMU_X_MAX_CGROUPS + 1, E2BIG, MALFORMED);
	EXPECT_FIELD_REFUSED(config.nr_cgroups, 1, EFAULT, NONE);
	self->session.config.cgroups = abi_address(falling);
	EXPECT_FIELD_REFUSED(config.nr_cgroups, ARRAY_SIZE(falling), EINVAL, MALFORMED);
	EXPECT_FIELD_REFUSED(config.stack_bytes, 8, EINVAL, MALFORMED);
	self->session.config.flags |= ARMPMU_X_CONFIG_CALL_CHAINS;
	EXPECT_FIELD_REFUSED(config.stack_bytes, 12, EINVAL, MALFORMED);
	EXPECT_FIELD_REFUSED(config.stack_bytes, ARMPMU_X_MAX_STACK_BYTES + 8, EINVAL, MALFORMED);
	EXPECT_FIELD_REFUSED(config.nr_cpus, 0, EINVAL, MALFORMED);
	EXPECT_FIELD_REFUSED(config.nr_events, ARMPMU_X_MAX_EVENTS + 1, E2BIG, MALFORMED);
	EXPECT_FIELD_REFUSED(config.events, 8, EFAULT, NONE);
	EXPECT_FIELD_REFUSED(config.ring_bytes, 0, EINVAL, RING_SIZE);
	EXPECT_FIELD_REFUSED(config.ring_bytes, 3 << 16, EINVAL, RING_SIZE);
	EXPECT_FIELD_REFUSED(config.ring_bytes, 2 * ARMPMU_X_MAX_RING_BYTES, EINVAL, RING_SIZE);
	EXPECT_FIELD_REFUSED(cpus[0], 1 << 20, EINVAL, BAD_CPU);
	EXPECT_FIELD_REFUSED(events[0].levels, 0, EINVAL, MALFORMED);
	EXPECT_FIELD_REFUSED(events[0].flags, ARMPMU_X_EVENT_MEMBER, EINVAL, MALFORMED);
	EXPECT_FIELD_REFUSED(events[0].period, 1ULL << 62, EINVAL, MALFORMED);
	EXPECT_EQ(0, abi_configure(&self->session));
}

TEST_F(calls, each_fault_in_the_windows_is_refused)
{
	close(self->session.fd);
	abi_open(&self->session, ABI_SAMPLES | ABI_WINDOWS, self->cpu);
	EXPECT_FIELD_REFUSED(config.windows, 8, EFAULT, NONE);
	EXPECT_FIELD_REFUSED(windows.size, 0, EINVAL, MALFORMED);
	EXPECT_FIELD_REFUSED(windows.cycles, 0, EINVAL, MALFORMED);
	EXPECT_FIELD_REFUSED(windows.cycles, ARMPMU_X_MAX_WINDOW_CYCLES + 1, E2BIG, MALFORMED);
	EXPECT_FIELD_REFUSED(windows.events, 8, EFAULT, NONE);
	EXPECT_FIELD_REFUSED(windows.nr_events, 0, EINVAL, MALFORMED);
	EXPECT_FIELD_REFUSED(windows.nr_events, ARMPMU_X_MAX_EVENTS + 1, E2BIG, MALFORMED);
	EXPECT_FIELD_REFUSED(windows.reserved, 1, EINVAL, MALFORMED);
	EXPECT_FIELD_REFUSED(window_events[0].flags, ARMPMU_X_EVENT_MEMBER, EINVAL, MALFORMED);
	EXPECT_FIELD_REFUSED(window_events[1].flags, ARMPMU_X_EVENT_YIELDS, EINVAL, MALFORMED);
	EXPECT_FIELD_REFUSED(window_events[1].levels, ARMPMU_X_LEVEL_KERNEL, EINVAL, MALFORMED);
	EXPECT_FIELD_REFUSED(window_events[1].period, 1, EINVAL, MALFORMED);
	EXPECT_FIELD_REFUSED(window_events[1].id, 1, EINVAL, MALFORMED);
	self->session.events[1] = self->session.events[0];
	self->session.config.nr_events = 2;
	EXPECT_FIELD_REFUSED(events[0].period, 0, EINVAL, MALFORMED);
	EXPECT_EQ(0, abi_configure(&self->session));
}

struct window_record {
	struct perf_event_header header;
	u64 id, ip, ids, time, cpu, period;
	struct armpmu_x_window window;
};

/* The ring does not wrap, because nothing is consumed. */
TEST_F(calls, windows_take_turns_and_a_freeze_ends_every_other)
{
	u64 version = ARMPMU_X_GET(ID_AA64DFR0_EL1, PMUVer,
				   pmux_machine_cpu(board_machine(), self->cpu)->dfr0);
	bool freezes = board_machine()->pmu_mode == ARMPMU_X_PMU_DIRECT &&
		       version >= ARMPMU_X_PMUVER_FREEZES;
	int of_event[2] = {}, frozen = 0, samples = 0;
	const struct armpmu_x_control *control;
	struct armpmu_x_status status;
	const u8 *ring;

	close(self->session.fd);
	abi_open(&self->session, ABI_SAMPLES | ABI_WINDOWS, self->cpu);
	ASSERT_EQ(0, abi_configure(&self->session));
	control = abi_map(&self->session, self->cpu, ARMPMU_X_AREA_CONTROL);
	ring = abi_map(&self->session, self->cpu, ARMPMU_X_AREA_SAMPLES);
	ASSERT_TRUE(control != MAP_FAILED && ring != MAP_FAILED);
	ASSERT_EQ(0, CALL(ARMPMU_X_START, NULL));
	while (__atomic_load_n(&control->sample_head, __ATOMIC_RELAXED) < ABI_RING_BYTES / 8)
		;
	ASSERT_EQ(0, CALL(ARMPMU_X_STOP, NULL));

	for (u64 at = 0; at < control->sample_head;) {
		const struct window_record *record = (const void *)(ring + at);
		const struct armpmu_x_window *window = &record->window;

		at += record->header.size;
		samples += record->header.type == PERF_RECORD_SAMPLE && record->id == (u64)self->cpu;
		if (record->header.type != PERF_RECORD_SAMPLE || record->id != ABI_WINDOW_ID + self->cpu)
			continue;
		ASSERT_EQ(sizeof(*record) + sizeof(*window->counts), record->header.size);
		EXPECT_EQ(sizeof(*window) + sizeof(*window->counts) - sizeof(u32), window->size);
		EXPECT_GE(window->cycles, ABI_WINDOW);
		ASSERT_LT(window->counts[0].index, 2);
		of_event[window->counts[0].index]++;
		frozen += !!(window->flags & ARMPMU_X_WINDOW_FROZEN);
		if (window->counts[0].index == 1)
			EXPECT_LE(abs((int)(window->counts[0].count - window->cycles)), 16);
	}
	ASSERT_EQ(0, abi_status(&self->session, &status));
	EXPECT_EQ(samples, status.samples);
	EXPECT_GT(of_event[0], 20);
	EXPECT_GT(of_event[1], 20);
	EXPECT_EQ(freezes, frozen > 20);
	EXPECT_EQ(freezes, frozen > 0);
	EXPECT_LT(frozen, of_event[0] + of_event[1] - 20);
}

TEST_F(calls, the_most_events_all_get_a_turn)
{
	static struct armpmu_x_count counts[ARMPMU_X_MAX_EVENTS];
	int waiting = ARMPMU_X_MAX_EVENTS;

	self->session.config.nr_events = ARMPMU_X_MAX_EVENTS;
	for (int i = 0; i < ARMPMU_X_MAX_EVENTS; i++) {
		self->session.events[i] = self->session.events[0];
		self->session.events[i].number = i % 2 ? ABI_RETIRED : ABI_CYCLES;
	}
	ASSERT_EQ(0, abi_configure(&self->session));
	ASSERT_EQ(0, CALL(ARMPMU_X_START, NULL));
	for (int round = 0; waiting && round < 300; round++) {
		abi_work(100);
		ASSERT_EQ(0, abi_counts(&self->session, counts));
		waiting = 0;
		for (int i = 0; i < ARMPMU_X_MAX_EVENTS; i++)
			waiting += !counts[i].time_running;
	}
	EXPECT_EQ(0, waiting);
}

TEST_F(calls, sessions_have_a_limit)
{
	static struct abi_session other;
	int before = abi_session_count();

	for (int i = before; i < ARMPMU_X_MAX_SESSIONS; i++) {
		abi_open(&other, ABI_COUNTS, self->cpu);
		ASSERT_EQ(0, abi_configure(&other));
	}
	EXPECT_EQ(ARMPMU_X_MAX_SESSIONS, abi_session_count());
	EXPECT_REFUSED(E2BIG, SESSION_LIMIT, abi_configure(&self->session));
	close(other.fd);
	EXPECT_EQ(0, abi_configure(&self->session));
}

TEST_F(calls, the_clock_turns_ticks_into_its_own_time)
{
	struct armpmu_x_clock before = { .size = sizeof(before) }, after = before;
	u64 ticks, time;

	ASSERT_EQ(0, CALL(ARMPMU_X_GET_CLOCK, &before));
	usleep(10000);
	asm volatile("isb; mrs %0, cntvct_el0" : "=r" (ticks));
	usleep(10000);
	ASSERT_EQ(0, CALL(ARMPMU_X_GET_CLOCK, &after));
	time = before.zero_virtual + ((__uint128_t)ticks * before.mult >> before.shift);
	EXPECT_BETWEEN(before.now + 9e6, time, after.now - 9e6);
}

/* A CPU that stalls in the middle of a reading must not move the zero points. */
TEST_F(calls, every_reading_of_the_clock_has_the_same_zero)
{
	struct armpmu_x_clock first = { .size = sizeof(first) }, clock = first;
	long long virtual_error = 0, physical_error = 0;
	double allowed_ns;

	ASSERT_EQ(0, CALL(ARMPMU_X_GET_CLOCK, &first));
	for (int i = 0; i < 50000; i++) {
		ASSERT_EQ(0, CALL(ARMPMU_X_GET_CLOCK, &clock));
		virtual_error = MAX(virtual_error,
				    llabs((s64)(clock.zero_virtual - first.zero_virtual)));
		physical_error = MAX(physical_error,
				     llabs((s64)(clock.zero_physical - first.zero_physical)));
	}
	allowed_ns = 10e3 + 2e9 / first.frequency;
	EXPECT_BETWEEN(0, virtual_error, allowed_ns);
	EXPECT_BETWEEN(0, physical_error, allowed_ns);
}

TEST_F(calls, symbols_are_those_of_kallsyms)
{
	static const char *const names[][2] = {
		{ "vfs_read", "" }, { "armpmu_x_get_symbol", "armpmu_x" }
	};
	struct armpmu_x_symbol symbol = { .size = sizeof(symbol) };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		char *line = board_output("grep -m1 -E ' %s(\\s|$)' /proc/kallsyms", names[i][0]);

		ASSERT_NE(NULL, line);
		symbol.address = strtoull(line, NULL, 16) + 8;
		ASSERT_EQ(0, CALL(ARMPMU_X_GET_SYMBOL, &symbol));
		EXPECT_EQ(symbol.address - 8, symbol.start);
		EXPECT_GT(symbol.length, 8);
		EXPECT_STREQ(names[i][0], symbol.name);
		EXPECT_STREQ(names[i][1], symbol.module);
	}
	symbol.address = abi_address(&symbol);
	ASSERT_EQ(0, CALL(ARMPMU_X_GET_SYMBOL, &symbol));
	EXPECT_EQ(0, symbol.start | symbol.length | *symbol.name | *symbol.module);
}

TEST_HARNESS_MAIN
