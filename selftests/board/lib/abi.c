// SPDX-License-Identifier: GPL-2.0-only
/* The module's ioctls with nothing in between. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <time.h>
#include <unistd.h>

#include "abi.h"

unsigned int abi_abilities(unsigned int cpu)
{
	const struct pmux_cpu_info *info = pmux_machine_cpu(board_machine(), cpu);

	return ABI_COUNTS | ABI_SAMPLES | (pmux_cpu_has_spe(info) ? ABI_SPE : 0) |
	       (info->brbe_unavailable ? 0 : ABI_BRANCHES);
}

static void add_event(struct abi_session *session, u16 number, u64 period)
{
	session->events[session->config.nr_events++] = (struct armpmu_x_event){
		.number = number,
		.levels = ARMPMU_X_LEVEL_USER | ARMPMU_X_LEVEL_KERNEL,
		.period = period,
	};
}

static void add_windows(struct abi_session *session)
{
	session->config.windows = abi_address(&session->windows);
	session->windows = (struct armpmu_x_window_config){
		.size = sizeof(session->windows),
		.cycles = ABI_WINDOW,
		.id = ABI_WINDOW_ID,
		.events = abi_address(session->window_events),
		.nr_events = 2,
		.return_event = 0x79,
	};
	for (size_t i = 0; i < ARRAY_SIZE(session->window_events); i++)
		session->window_events[i] = (struct armpmu_x_event){
			.number = i % 2 ? ABI_CYCLES : ABI_RETIRED, .levels = ARMPMU_X_LEVEL_USER,
		};
}

void abi_open(struct abi_session *session, unsigned int what, int cpu)
{
	struct armpmu_x_config *config = &session->config;

	*session = (struct abi_session){
		.fd = open(ARMPMU_X_DEVICE, O_RDWR | O_CLOEXEC),
		.config = {
			.size = sizeof(*config),
			.cpus = abi_address(session->cpus),
			.nr_cpus = cpu < 0 ? get_nprocs_conf() : 1,
			.events = abi_address(session->events),
			.event_size = sizeof(*session->events),
		},
		.spe = {
			.size = sizeof(session->spe),
			.flags = ARMPMU_X_SPE_TIMESTAMPS,
			.levels = ARMPMU_X_LEVEL_USER | ARMPMU_X_LEVEL_KERNEL,
			.period = 4096,
			.ring_bytes = ABI_RING_BYTES,
		},
	};
	for (u32 i = 0; i < config->nr_cpus; i++)
		session->cpus[i] = cpu < 0 ? i : cpu;
	/* Windows follow the first event. */
	if ((what & ABI_SAMPLES) && (what & ABI_WINDOWS)) {
		add_windows(session);
		what &= ~ABI_COUNTS;
	}
	if (what & ABI_COUNTS)
		add_event(session, ABI_RETIRED, 0);
	if (what & ABI_SAMPLES) {
		add_event(session, ABI_CYCLES, 100003);
		config->ring_bytes = ABI_RING_BYTES;
	}
	if ((what & ABI_SAMPLES) && (what & ABI_BRANCHES)) {
		config->branch_types = ARMPMU_X_BRANCH_CONDITIONAL | ARMPMU_X_BRANCH_RETURN;
		config->branch_levels = ARMPMU_X_LEVEL_USER;
	}
	if ((what & ABI_SAMPLES) && (what & ABI_STACKS)) {
		config->flags |= ARMPMU_X_CONFIG_CALL_CHAINS;
		config->stack_bytes = 1024;
	}
	if (what & ABI_SPE)
		config->spe = abi_address(&session->spe);
}

int abi_call(const struct abi_session *session, unsigned long command, void *argument)
{
	return ioctl(session->fd, command, argument) ? errno : 0;
}

int abi_configure(struct abi_session *session)
{
	return abi_call(session, ARMPMU_X_CONFIGURE, &session->config);
}

int abi_follow_self(const struct abi_session *session)
{
	struct armpmu_x_follow follow = { .size = sizeof(follow), .pid = getpid() };

	return abi_call(session, ARMPMU_X_FOLLOW, &follow);
}

int abi_status(const struct abi_session *session, struct armpmu_x_status *status)
{
	struct armpmu_x_read read = {
		.size = sizeof(read),
		.nr_rows = 1,
		.rows = abi_address(status),
		.row_size = sizeof(*status),
	};

	return abi_call(session, ARMPMU_X_READ_STATUS, &read);
}

int abi_counts(const struct abi_session *session, struct armpmu_x_count *counts)
{
	struct armpmu_x_read read = {
		.size = sizeof(read),
		.nr_rows = 1,
		.counts = abi_address(counts),
		.count_size = sizeof(*counts),
	};

	return abi_call(session, ARMPMU_X_READ_COUNTS, &read);
}

int abi_flush(const struct abi_session *session)
{
	struct armpmu_x_cpu_arg all = { .size = sizeof(all), .cpu = -1 };

	return abi_call(session, ARMPMU_X_FLUSH, &all);
}

struct armpmu_x_refusal abi_refusal(const struct abi_session *session)
{
	struct armpmu_x_refusal why = { .size = sizeof(why), .reason = UINT32_MAX };

	abi_call(session, ARMPMU_X_GET_REFUSAL, &why);
	return why;
}

size_t abi_area_bytes(const struct abi_session *session, unsigned int area)
{
	if (area == ARMPMU_X_AREA_CONTROL)
		return getpagesize();
	return area == ARMPMU_X_AREA_SPE ? session->spe.ring_bytes : session->config.ring_bytes;
}

void *abi_map(const struct abi_session *session, unsigned int cpu, unsigned int area)
{
	return mmap(NULL, abi_area_bytes(session, area),
		    PROT_READ | (area == ARMPMU_X_AREA_CONTROL ? PROT_WRITE : 0), MAP_SHARED,
		    session->fd, ARMPMU_X_MMAP_OFFSET(cpu, area));
}

static u64 thread_milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
}

void abi_work(unsigned int milliseconds)
{
	u64 end = thread_milliseconds() + milliseconds;

	do {
		for (int i = 0; i < 50000; i++)
			asm volatile("");
	} while (thread_milliseconds() < end);
}

int abi_session_count(void)
{
	struct pmux_session_info *sessions;
	size_t count;

	if (pmux_sessions_list(&sessions, &count))
		return -1;
	free(sessions);
	return count;
}

void abi_seed(unsigned int salt)
{
	srandom(strtoul(getenv("PMUX_SEED") ?: "1", NULL, 0) * 1000 + salt);
}

u64 abi_pick(u64 count)
{
	return (u64)random() % count;
}

u64 abi_random(void)
{
	switch (abi_pick(5)) {
	case 0:
		return 0;
	case 1:
		return UINT64_MAX - abi_pick(1000);
	case 2:
		return BIT_ULL(abi_pick(64)) | abi_pick(2);
	case 3:
		return abi_pick(256);
	default:
		return (u64)random() << 33 ^ (u64)random() << 16 ^ random();
	}
}
