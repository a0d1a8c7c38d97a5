/* SPDX-License-Identifier: GPL-2.0-only */
/* The workloads: loops, each with what one turn of it must cause on any core. */
#ifndef PMUX_DISCOVER_WORKLOADS_H
#define PMUX_DISCOVER_WORKLOADS_H

#include "discover/rig.h"

enum pmux_quantity {
	/* Each instruction is of exactly one of these kinds. */
	PMUX_Q_INTEGER, PMUX_Q_COMPARE, PMUX_Q_HINT,
	PMUX_Q_DOUBLE, PMUX_Q_SINGLE, PMUX_Q_SIMD, PMUX_Q_CRYPTO,
	PMUX_Q_LOAD, PMUX_Q_STORE, PMUX_Q_ISB, PMUX_Q_DSB, PMUX_Q_DMB, PMUX_Q_SVC,
	PMUX_Q_TAKEN, PMUX_Q_NOT_TAKEN, PMUX_Q_JUMP, PMUX_Q_INDIRECT, PMUX_Q_RETURN,

	PMUX_Q_UNALIGNED_LOAD, PMUX_Q_UNALIGNED_STORE, PMUX_Q_ACQUIRE, PMUX_Q_RELEASE,
	PMUX_Q_EXCLUSIVE_LOAD, PMUX_Q_EXCLUSIVE_STORE, PMUX_Q_DATA_ABORT,

	/* From here on, the core's design decides, and only bounds are known. */
	PMUX_Q_WRONG_DIRECTION, PMUX_Q_WRONG_TARGET, PMUX_Q_WRONG_RETURN,
	PMUX_Q_LOAD_L1_MISS, PMUX_Q_LOAD_L2_MISS, PMUX_Q_LOAD_LL_MISS,
	PMUX_Q_STORE_L1_MISS, PMUX_Q_STORE_L2_MISS, PMUX_Q_STORE_LL_MISS,
	PMUX_Q_LOAD_TLB_MISS, PMUX_Q_STORE_TLB_MISS, PMUX_Q_DATA_WALK,
	PMUX_Q_CODE_MISS, PMUX_Q_CODE_TLB_MISS, PMUX_Q_CODE_WALK,

	/* These are shares of the turn's cycles. */
	PMUX_Q_CYCLES, PMUX_Q_FRONT_STALL, PMUX_Q_BACK_STALL,
	PMUX_QUANTITIES
};

/* @likely is NAN where there is no telling. */
struct pmux_bounds {
	float least, likely, most;
};

struct pmux_workload {
	const char *name;
	const char *summary;
	struct pmux_bounds content[PMUX_QUANTITIES];
	bool speculates;		/* a core runs much that it then throws away */
	struct pmux_loop loop;
	u64 warm_bytes;			/* of the pool, to be read before it runs */
	size_t mapped_bytes;		/* at the loop's base, if it has memory of its own */
};

#define PMUX_MAX_WORKLOADS 40

struct pmux_workloads {
	struct pmux_workload list[PMUX_MAX_WORKLOADS];
	size_t count;
};

/* The workloads for @rig's caches. One that this CPU or this system does not allow is left out. */
void pmux_workloads_make(struct pmux_workloads *workloads, const struct pmux_rig *rig);
void pmux_workloads_free(struct pmux_workloads *workloads);
/* Bring the caches to the state that @workload's content holds for. */
void pmux_workload_warm(struct pmux_workload *workload, const struct pmux_rig *rig);

#endif
