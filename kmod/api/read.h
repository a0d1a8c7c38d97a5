/* SPDX-License-Identifier: GPL-2.0-only */
/* The ioctls that read a session's totals. They write to the user's arrays that @read names. */
#ifndef ARMPMU_X_API_READ_H
#define ARMPMU_X_API_READ_H

#include "session/session.h"

int armpmu_x_read_counts(struct armpmu_x_session *session, struct armpmu_x_read *read);
int armpmu_x_read_status(struct armpmu_x_session *session, struct armpmu_x_read *read);
int armpmu_x_read_threads(struct armpmu_x_session *session, struct armpmu_x_read *read,
			  struct armpmu_x_refusal *err);
int armpmu_x_read_cgroups(struct armpmu_x_session *session, struct armpmu_x_read *read,
			  struct armpmu_x_refusal *err);

#endif
