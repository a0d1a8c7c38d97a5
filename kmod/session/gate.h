/* SPDX-License-Identifier: GPL-2.0-only */
/* The gate: a session's cgroups and user, which are checked whenever a task is switched in. */
#ifndef ARMPMU_X_SESSION_GATE_H
#define ARMPMU_X_SESSION_GATE_H

#include "core/context.h"

/*
 * -1 if the gate keeps @task out. Otherwise the index of the innermost of the
 * session's cgroups that holds it, or 0 if the session has none.
 */
int armpmu_x_gate_check(const struct armpmu_x_session_config *config, struct task_struct *task);

/* Called by the tracepoint probes, when the current task or any task may have changed sides. */
void armpmu_x_gate_recheck_current(void);
void armpmu_x_gate_recheck_all(void);
/* After the last probe has run. */
void armpmu_x_gate_exit(void);

#endif
