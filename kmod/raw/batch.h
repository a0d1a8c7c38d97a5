/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Raw register access, as the rest of the module sees it.
 *
 * A unit in @cpu->raw_units is refused to new sessions. In direct mode the
 * overflow handler clears every flag, so no raw setting can make it storm.
 */
#ifndef ARMPMU_X_RAW_BATCH_H
#define ARMPMU_X_RAW_BATCH_H

#include "api/file.h"
#include "core/cpu.h"

/* Ioctls, under the file's lock, with the rights checked and the argument copied both ways. */
int armpmu_x_raw_run(struct armpmu_x_file *file, void *batch);
int armpmu_x_raw_restore(struct armpmu_x_file *file, void *restore);
/* Undo the writes that @file holds. */
void armpmu_x_raw_release(const struct armpmu_x_file *file);

/* On that CPU, with interrupts off. */
void armpmu_x_raw_suspend(struct armpmu_x_cpu *cpu);
void armpmu_x_raw_resume(struct armpmu_x_cpu *cpu);
bool armpmu_x_raw_spe_interrupt(struct armpmu_x_cpu *cpu);

/* Under the claims lock. */
void armpmu_x_raw_cpu_online(struct armpmu_x_cpu *cpu);
void armpmu_x_raw_cpu_offline(struct armpmu_x_cpu *cpu);

void armpmu_x_raw_exit(void);

#endif
