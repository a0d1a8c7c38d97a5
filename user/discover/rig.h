/* SPDX-License-Identifier: GPL-2.0-only */
/* What every experiment needs: a CPU to stay on, memory to work in, and sessions on this process. */
#ifndef PMUX_DISCOVER_RIG_H
#define PMUX_DISCOVER_RIG_H

#include "device/explain.h"
#include "device/machine.h"
#include "device/ring.h"
#include "discover/loops.h"
#include "util/progress.h"

/* Places in the pool are this far apart. No core has longer cache lines than twice that. */
#define PMUX_LINE_BYTES		64
#define PMUX_MAX_CACHES		4

/* The data caches, from level 1 outwards. */
struct pmux_caches {
	size_t count;
	u64 bytes[PMUX_MAX_CACHES];
};

struct pmux_rig {
	const struct pmux_machine *machine;
	const struct pmux_cpu_info *cpu;
	struct pmux_caches caches;
	u8 *pool;			/* far larger than the caches, if memory allows */
	u64 pool_bytes;
	struct pmux_progress progress;
	bool quiet;
	/* Why the latest experiment failed. Experiments print nothing themselves. */
	struct pmux_explanation failure;
};

/* Map and fill the pool, unless that has been done. */
int pmux_rig_make_pool(struct pmux_rig *rig);
void pmux_rig_free_pool(struct pmux_rig *rig);
/* A loop that scatters over the first @bytes of the pool. */
struct pmux_loop pmux_rig_scatter(const struct pmux_rig *rig, void (*run)(struct pmux_loop *loop),
				  u64 bytes);
/* Read each line of the pool from byte @from up to byte @to. */
void pmux_rig_touch(const struct pmux_rig *rig, u64 from, u64 to);

/*
 * Start a session that follows this process. @plan's CPUs are the rig's if it names none.
 * @rings gets one for each CPU, if the plan has any. The caller cleans up, after a failure too.
 */
int pmux_rig_start(struct pmux_rig *rig, struct pmux_session *session,
		   struct pmux_session_plan plan, struct pmux_ring *rings);
/* If @ret, which a call on @session gave, is an error, keep its reason. Returns @ret. */
int pmux_rig_check(struct pmux_rig *rig, const struct pmux_session *session, int ret);
/* Keep @why, and return -@error. */
int pmux_rig_fail(struct pmux_rig *rig, int error, struct pmux_explanation why);

/* Say what is being done now, which takes @steps calls of pmux_progress_show(). */
void pmux_rig_stage(struct pmux_rig *rig, const char *doing, u64 steps);

#endif
