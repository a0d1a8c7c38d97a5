/* SPDX-License-Identifier: GPL-2.0-only */
/* Probes on the scheduler's tracepoints, for context switch, fork, exec and exit. */
#ifndef ARMPMU_X_SESSION_TRACEPOINTS_H
#define ARMPMU_X_SESSION_TRACEPOINTS_H

#include "core/context.h"

int armpmu_x_tracepoints_init(void);
/* Waits until no probe is running. */
void armpmu_x_tracepoints_exit(void);

/*
 * Take or drop a reference to each probe that @config needs. Do not hold hw_lock: patching a
 * tracepoint takes cpus_read_lock() under the tracepoints' own mutex.
 */
int armpmu_x_tracepoints_get(const struct armpmu_x_session_config *config);
void armpmu_x_tracepoints_put(const struct armpmu_x_session_config *config);

#endif
