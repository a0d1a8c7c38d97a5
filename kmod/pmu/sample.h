/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing records to the sample ring. These run in the overflow handler, which may be an NMI. */
#ifndef ARMPMU_X_PMU_SAMPLE_H
#define ARMPMU_X_PMU_SAMPLE_H

#include <linux/types.h>

struct armpmu_x_pmu_context;
struct armpmu_x_sampler;
struct armpmu_x_window;
struct pt_regs;

/* Whether its samples end with their period. */
bool armpmu_x_sample_is_plain(const struct armpmu_x_sampler *sampler);
/* @regs are those of the interrupted code, and @period is the number of events it stands for. */
void armpmu_x_sample_write(const struct armpmu_x_sampler *sampler, struct pt_regs *regs,
			   u64 period, u64 now);
/* Fill in the first one's result, and then write it, with the @pc and @period of its sample. */
struct armpmu_x_window *armpmu_x_window_record(const struct armpmu_x_pmu_context *pmu);
void armpmu_x_window_write(struct armpmu_x_pmu_context *pmu, u64 pc, u64 period);
/* @type is PERF_RECORD_THROTTLE or PERF_RECORD_UNTHROTTLE. */
void armpmu_x_throttle_write(const struct armpmu_x_sampler *sampler, u32 type, u64 now);

#endif
