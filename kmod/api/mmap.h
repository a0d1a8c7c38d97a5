/* SPDX-License-Identifier: GPL-2.0-only */
/* The calls with which user space reads a session's rings. */
#ifndef ARMPMU_X_API_MMAP_H
#define ARMPMU_X_API_MMAP_H

#include "session/session.h"

/* These take no lock, so that the readers of different CPUs do not wait for each other. */
int armpmu_x_mmap(const struct armpmu_x_session *session, struct vm_area_struct *vma);
bool armpmu_x_poll(const struct armpmu_x_session *session);
int armpmu_x_flush(struct armpmu_x_session *session, const struct armpmu_x_cpu_arg *where,
		   struct armpmu_x_refusal *err);

/* The caller serializes this with starting the session. */
int armpmu_x_set_wakeup(struct armpmu_x_session *session, const struct armpmu_x_cpu_arg *where,
			struct armpmu_x_refusal *err);

#endif
