/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What raw access owns on a CPU, and the saved values that undo its writes.
 *
 * A batch's writes are undone when it ends, unless its flags make them persist. A unit
 * with persistent writes is in cpu->raw_units, and new sessions cannot have it. In
 * direct mode the overflow handler clears every flag, so no raw setting can cause an
 * interrupt storm.
 */
#ifndef ARMPMU_X_RAW_CLAIM_H
#define ARMPMU_X_RAW_CLAIM_H

#include "core/cpu.h"
#include "raw/save.h"

/* Allocated for a CPU's first batch, and freed at unload. Masks are of ARMPMU_X_UNIT_*. */
struct armpmu_x_raw_cpu {
	/* For each unit with persistent writes: their owner, or NULL if they are kept. */
	const void *owners[ARMPMU_X_RAW_NR_UNITS];
	u32 devices;			/* units whose device and interrupt raw access has */
	u32 forced;			/* units whose persistent writes were forced on a user */
	u32 enabled;			/* the counters that persistent writes have enabled */
	u32 spe_interrupts;
	bool spe_masked;		/* SPE's interrupt, until the user clears its event */
	bool has_pm_ref;
	bool offline;			/* the written values wait in @asleep */
	struct armpmu_x_raw_buffer buffer;
	struct armpmu_x_raw_state original; /* from before the persistent writes */
	struct armpmu_x_raw_state asleep; /* from when the CPU powered down or went offline */
};

/* What one batch needs of its CPU. */
struct armpmu_x_raw_claim {
	const void *owner;
	u32 flags;			/* the batch's ARMPMU_X_RAW_* */
	u32 units;			/* that it writes to */
	bool buffer;			/* it needs SPE's buffer to itself */
	u32 forced;			/* out: those of @units that someone else is using */
};

static inline bool armpmu_x_raw_claim_persists(const struct armpmu_x_raw_claim *claim)
{
	return claim->flags & (ARMPMU_X_RAW_HOLD | ARMPMU_X_RAW_KEEP);
}

/* NULL until a claim has been made on @cpu. */
struct armpmu_x_raw_cpu *armpmu_x_raw_cpu(const struct armpmu_x_cpu *cpu);

/* These need hw_lock. */

/* Whether or not this succeeds, call armpmu_x_raw_release_unused() before unlocking. */
int armpmu_x_raw_claim(struct armpmu_x_cpu *cpu, struct armpmu_x_raw_claim *claim,
		       struct armpmu_x_refusal *err);
/* Release the devices and memory that no persistent write needs. */
void armpmu_x_raw_release_unused(struct armpmu_x_cpu *cpu);
/* The units with persistent writes that belong to @owner, or with NULL, that are kept. */
u32 armpmu_x_raw_units_of(const struct armpmu_x_cpu *cpu, const void *owner);
/* Undo the persistent writes to @units, and release them. */
void armpmu_x_raw_undo(struct armpmu_x_cpu *cpu, u32 units);
void armpmu_x_raw_cpu_online(struct armpmu_x_cpu *cpu);
void armpmu_x_raw_cpu_offline(struct armpmu_x_cpu *cpu);
/* At unload, once every write on @cpu is undone. */
void armpmu_x_raw_cpu_free(struct armpmu_x_cpu *cpu);

/* These run on @cpu with interrupts off, around a batch whose claim has succeeded. */

/* Fails if perf is using a claimed unit, unless the batch is forced. */
int armpmu_x_raw_check_perf(struct armpmu_x_cpu *cpu, struct armpmu_x_raw_claim *claim,
			    struct armpmu_x_refusal *err);
/* In leased mode, a mask of the enabled counters that raw writes did not enable. */
u32 armpmu_x_raw_others_counters(const struct armpmu_x_cpu *cpu);
/* Record that the batch's writes stay. @others_counters is the mask above, from before them. */
void armpmu_x_raw_persist(struct armpmu_x_cpu *cpu, const struct armpmu_x_raw_claim *claim,
			  u32 others_counters);
/* Unmask SPE's interrupt, if the buffer event for which it was masked has been cleared. */
void armpmu_x_raw_unmask(struct armpmu_x_cpu *cpu);

/* For core/pm.h. */
void armpmu_x_raw_suspend(struct armpmu_x_cpu *cpu);
void armpmu_x_raw_resume(struct armpmu_x_cpu *cpu);

#endif
