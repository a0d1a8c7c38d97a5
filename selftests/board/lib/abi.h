/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's ioctls with nothing in between, for tests of the module alone. */
#ifndef PMUX_BOARD_ABI_H
#define PMUX_BOARD_ABI_H

#include <sys/ioctl.h>

#include "board.h"

#define ABI_MAX_CPUS	1024
#define ABI_CYCLES	0x11
#define ABI_RETIRED	0x08
#define ABI_WINDOW	400		/* cycles */
#define ABI_WINDOW_ID	0x10000
#define ABI_RING_BYTES	(128 * 1024)	/* whole pages, of any size */

#define abi_address(pointer)	((u64)(uintptr_t)(pointer))

/* What a session is to do. */
enum {
	ABI_COUNTS = 1 << 0,
	ABI_SAMPLES = 1 << 1,
	ABI_SPE = 1 << 2,
	ABI_BRANCHES = 1 << 3,		/* with ABI_SAMPLES */
	ABI_WINDOWS = 1 << 4,		/* likewise; two groups, of instructions and of cycles */
	ABI_STACKS = 1 << 5,		/* likewise; copies of the user stack */
};

struct abi_session {
	int fd;
	struct armpmu_x_config config;	/* points into this struct */
	struct armpmu_x_event events[ARMPMU_X_MAX_EVENTS + 1];
	struct armpmu_x_spe_config spe;
	struct armpmu_x_window_config windows;
	struct armpmu_x_event window_events[ARMPMU_X_MAX_EVENTS];
	u32 cpus[ABI_MAX_CPUS];
};

/* The units that @cpu has: the first four of the above. */
unsigned int abi_abilities(unsigned int cpu);
/* Open the device and fill in a valid configuration, for @cpu or, with -1, for all CPUs. */
void abi_open(struct abi_session *session, unsigned int what, int cpu);

/* These return 0 or a positive errno. */
int abi_call(const struct abi_session *session, unsigned long command, void *argument);
int abi_configure(struct abi_session *session);
int abi_follow_self(const struct abi_session *session);
/* Of the session's first CPU. */
int abi_status(const struct abi_session *session, struct armpmu_x_status *status);
int abi_counts(const struct abi_session *session, struct armpmu_x_count *counts);
int abi_flush(const struct abi_session *session);

struct armpmu_x_refusal abi_refusal(const struct abi_session *session);
size_t abi_area_bytes(const struct abi_session *session, unsigned int area);
/* MAP_FAILED if refused. */
void *abi_map(const struct abi_session *session, unsigned int cpu, unsigned int area);

/*
 * A session's whole life, on all CPUs, with ARMPMU_X_CONFIG_* @flags: every call
 * that sets it up, a fork, and every call that reads it. Returns the first errno.
 * The cgroup of ARMPMU_X_CONFIG_PER_CGROUP is the root, and the user is the caller.
 */
int abi_whole_life(unsigned int what, u32 flags);

/* Keep this CPU busy for so much of the thread's time. */
void abi_work(unsigned int milliseconds);
/* How many sessions the whole system has, or -1. */
int abi_session_count(void);

/* Seeded from PMUX_SEED, or 1, and @salt. */
void abi_seed(unsigned int salt);
u64 abi_pick(u64 count);
/* Any value, with a liking for those at the edges. */
u64 abi_random(void);

#endif
