// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "device/explain_error.h"
#include "discover/rig.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/message.h"

#define LEAST_POOL_BYTES	(UINT64_C(256) << 20)
#define POOL_TO_CACHE		8
#define HUGE_PAGE_BYTES		(UINT64_C(2) << 20)

/* Firmware may describe no cache, and seldom the system's, so this only makes the pool larger. */
static u64 largest_described_cache(unsigned int cpu)
{
	u64 largest = 0;

	for (unsigned int index = 0; index <= PMUX_MAX_CACHES; index++) {
		char *path = pmux_format("/sys/devices/system/cpu/cpu%u/cache/index%u/size", cpu, index);
		char *kibibytes = pmux_file_read(path, NULL);

		if (kibibytes)
			largest = MAX(largest, strtoull(kibibytes, NULL, 10) << 10);
		free(kibibytes);
		free(path);
	}
	return largest;
}

int pmux_rig_make_pool(struct pmux_rig *rig)
{
	u64 given = rig->caches.count ? rig->caches.bytes[rig->caches.count - 1] : 0;
	u64 bytes = POOL_TO_CACHE * MAX(given, largest_described_cache(rig->cpu->cpu));
	u64 spare = (u64)sysconf(_SC_PHYS_PAGES) * getpagesize() / 4;
	void *pool;

	if (rig->pool)
		return 0;
	bytes = roundup(MIN(MAX(bytes, LEAST_POOL_BYTES), spare), HUGE_PAGE_BYTES);
	if (bytes < 2 * given)
		return pmux_rig_fail(rig, ENOMEM, pmux_explanation_of("memory",
			"a quarter of the memory is less than twice the largest cache\n"
			"Check the sizes of --caches, which are in KiB."));
	pool = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (pool == MAP_FAILED)
		return pmux_rig_fail(rig, ENOMEM, pmux_explanation_of("memory",
			"cannot map %" PRIu64 " MiB to work in: %s", bytes >> 20, strerror(errno)));
	rig->pool = pool;
	rig->pool_bytes = bytes;
	pmux_prefer_huge_pages(pool, bytes);
	/* The values differ, so that a core cannot predict them. */
	for (u64 at = 0; at < bytes; at += PMUX_LINE_BYTES)
		*(u64 *)(rig->pool + at) = at * PMUX_RANDOM_MULTIPLIER >> 1;
	return 0;
}

void pmux_rig_free_pool(struct pmux_rig *rig)
{
	if (rig->pool)
		munmap(rig->pool, rig->pool_bytes);
	rig->pool = NULL;
}

struct pmux_loop pmux_rig_scatter(const struct pmux_rig *rig, void (*run)(struct pmux_loop *loop),
				  u64 bytes)
{
	static u64 seed;

	/* With the same seed, a loop would find cached whatever an earlier one went to. */
	seed++;
	return (struct pmux_loop){
		.run = run, .base = rig->pool, .places = bytes / PMUX_LINE_BYTES,
		.stride = PMUX_LINE_BYTES, .random = seed << 32, .increment = 2 * seed + 1,
	};
}

void pmux_rig_touch(const struct pmux_rig *rig, u64 from, u64 to)
{
	/* Out of order within each 4 KiB: a cache may keep a stream out. */
	for (u64 line = from / PMUX_LINE_BYTES; line < to / PMUX_LINE_BYTES; line++) {
		u64 shuffled = (line & ~UINT64_C(63)) | (line * 37 % 64);

		asm volatile("" : : "r" (rig->pool[shuffled * PMUX_LINE_BYTES]) : "memory");
	}
}

int pmux_rig_fail(struct pmux_rig *rig, int error, struct pmux_explanation why)
{
	rig->failure = why;
	return -error;
}

int pmux_rig_check(struct pmux_rig *rig, const struct pmux_session *session, int ret)
{
	if (ret)
		rig->failure = session->is_open ? pmux_explain_error(-ret, &session->refusal) :
						  pmux_explain_device(-ret);
	return ret;
}

int pmux_rig_start(struct pmux_rig *rig, struct pmux_session *session,
		   struct pmux_session_plan plan, struct pmux_ring *rings)
{
	struct pmux_cpus own = {};
	int ret;

	pmux_cpus_add(&own, rig->cpu->cpu);
	plan.cpus = plan.cpus ?: &own;
	plan.flags |= ARMPMU_X_CONFIG_TASKS;
	session->quiet = true;
	ret = pmux_session_open(session) ?: pmux_session_configure(session, &plan);
	for (size_t i = 0; !ret && rings && i < session->nr_cpus; i++)
		ret = pmux_ring_map(&rings[i], session, session->cpus[i]);
	return pmux_rig_check(rig, session, ret ?: pmux_session_follow(session, getpid(), 0) ?:
			      pmux_session_start(session));
}

void pmux_rig_stage(struct pmux_rig *rig, const char *doing, u64 steps)
{
	pmux_progress_end(&rig->progress);
	if (rig->quiet)
		return;
	pmux_progress_start_steps(&rig->progress, doing, steps);
	/* In a log too: if a new chip hangs, the last line says at what. */
	if (!rig->progress.doing)
		pmux_note("CPU %u: %s", rig->cpu->cpu, doing);
}
