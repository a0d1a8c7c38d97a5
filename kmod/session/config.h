/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading a session's configuration from user space, and checking it. */
#ifndef ARMPMU_X_SESSION_CONFIG_H
#define ARMPMU_X_SESSION_CONFIG_H

#include "core/context.h"

/* Rejects what would be malformed on any machine. Free @config even if this fails. */
int armpmu_x_config_read(struct armpmu_x_session_config *config,
			 const struct armpmu_x_config *uconfig, struct armpmu_x_refusal *err);
void armpmu_x_config_free(struct armpmu_x_session_config *config);

/*
 * Under hw_lock. Where cores differ, a CPU may be left out of part of a session. This checks
 * that each part can run on at least one of the session's online CPUs.
 */
int armpmu_x_config_check_caps(const struct armpmu_x_session_config *config,
			       struct armpmu_x_refusal *err);

#endif
