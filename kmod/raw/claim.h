/* SPDX-License-Identifier: GPL-2.0-only */
/* What raw access holds of a CPU: its units' hardware, and the values that undo the writes. */
#ifndef ARMPMU_X_RAW_CLAIM_H
#define ARMPMU_X_RAW_CLAIM_H

#include "api/file.h"
#include "core/cpu.h"
#include "raw/save.h"

/* Made when a CPU is first asked for a batch, and kept until the module goes. */
struct armpmu_x_raw_cpu {
	/* Of each unit whose writes last: the file whose closing undoes them, or NULL. */
	const struct armpmu_x_file *files[ARMPMU_X_RAW_NR_UNITS];
	u32 devices;			/* units whose device and interrupt are ours */
	u32 forced;			/* units with lasting writes that someone else was using */
	u32 enabled;			/* counters that lasting writes have enabled */
	u32 spe_interrupts;
	bool spe_masked;
	bool has_pm_ref;
	bool offline;
	struct armpmu_x_raw_buffer buffer;
	struct armpmu_x_raw_state original;
	struct armpmu_x_raw_state asleep;
};

/* What one batch asks for. */
struct armpmu_x_raw_claim {
	const struct armpmu_x_file *file;
	u32 flags;			/* ARMPMU_X_RAW_* */
	u32 units;			/* that it writes to */
	bool buffer;			/* it needs SPE's buffer to itself */
	u32 forced;			/* out: units that someone else is using */
};

static inline bool armpmu_x_raw_claim_persists(const struct armpmu_x_raw_claim *claim)
{
	return claim->flags & (ARMPMU_X_RAW_HOLD | ARMPMU_X_RAW_KEEP);
}

/* Under the claims lock. Whether or not the claim succeeds, settle before unlocking. */
int armpmu_x_raw_claim(struct armpmu_x_cpu *cpu, struct armpmu_x_raw_claim *claim,
		       struct armpmu_x_refusal *err);
/* Let go of whatever no lasting write needs. */
void armpmu_x_raw_release_unused(struct armpmu_x_cpu *cpu);
void armpmu_x_raw_undo(struct armpmu_x_cpu *cpu, u32 units);
/* The units with lasting writes that are @file's, or with NULL, that are kept. */
u32 armpmu_x_raw_units_of(const struct armpmu_x_cpu *cpu, const struct armpmu_x_file *file);

/* On the CPU, with interrupts off, before and after a batch that has its claim. */
int armpmu_x_raw_check_perf(struct armpmu_x_cpu *cpu, struct armpmu_x_raw_claim *claim,
			    struct armpmu_x_refusal *err);
/* The PMU's enabled counters that are not ours. */
u32 armpmu_x_raw_others_counters(const struct armpmu_x_cpu *cpu);
void armpmu_x_raw_persist(struct armpmu_x_cpu *cpu, const struct armpmu_x_raw_claim *claim,
			  u32 others_counters);
void armpmu_x_raw_unmask(struct armpmu_x_cpu *cpu);

#endif
