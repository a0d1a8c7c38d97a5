/* SPDX-License-Identifier: GPL-2.0-only */
/* Netlink notices about sessions and CPUs. */
#ifndef ARMPMU_X_SESSION_NOTIFY_H
#define ARMPMU_X_SESSION_NOTIFY_H

#include <net/genetlink.h>

#include "session/session.h"

static inline int armpmu_x_put_u64(struct sk_buff *message, int attribute, u64 value)
{
	return nla_put_u64_64bit(message, attribute, value, ARMPMU_X_ATTR_PAD);
}

/* Put the attributes SESSION to NR_EVENTS, with the owner's ids as these namespaces see them. */
int armpmu_x_put_session(struct sk_buff *message, const struct armpmu_x_session *session,
			 bool started, struct pid_namespace *pid_ns,
			 struct user_namespace *user_ns);

/* At load, before any notice. Notices go to the first multicast group of @family. */
void armpmu_x_notify_init(const struct genl_family *family);

/* These may sleep. A notice that cannot be sent is dropped. */
void armpmu_x_notify_cpu(enum armpmu_x_notice notice, unsigned int cpu);
void armpmu_x_notify_start(struct armpmu_x_session *session);
void armpmu_x_notify_stop(struct armpmu_x_session *session);
/* The function of session->notify_work. */
void armpmu_x_notify_work(struct work_struct *work);

#endif
