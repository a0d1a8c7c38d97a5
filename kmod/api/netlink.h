/* SPDX-License-Identifier: GPL-2.0-only */
/* Generic netlink: answers about the machine, and notices. */
#ifndef ARMPMU_X_API_NETLINK_H
#define ARMPMU_X_API_NETLINK_H

#include <net/genetlink.h>

#include "session/session.h"

extern struct genl_family armpmu_x_family;

static inline int armpmu_x_put_u64(struct sk_buff *message, int attribute, u64 value)
{
	return nla_put_u64_64bit(message, attribute, value, ARMPMU_X_ATTR_PAD);
}

/* SESSION to NR_EVENTS, with the owner's ids as those namespaces see them. */
int armpmu_x_put_session(struct sk_buff *message, const struct armpmu_x_session *session,
			 bool started, struct pid_namespace *pid_ns,
			 struct user_namespace *user_ns);

int armpmu_x_netlink_init(void);
void armpmu_x_netlink_exit(void);

/* session/notify.c. They may sleep; a notice that cannot be sent is dropped. */
void armpmu_x_notify_cpu(enum armpmu_x_notice notice, unsigned int cpu);
void armpmu_x_notify_start(struct armpmu_x_session *session);
void armpmu_x_notify_stop(struct armpmu_x_session *session);
void armpmu_x_notify_work(struct work_struct *work);

#endif
