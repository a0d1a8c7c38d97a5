/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's generic netlink family, for the files of this directory. All calls are silent. */
#ifndef PMUX_DEVICE_NETLINK_H
#define PMUX_DEVICE_NETLINK_H

#include <netlink/attr.h>

#include "armpmu_x.h"
#include "util/base.h"

struct pmux_netlink {
	struct nl_sock *socket;
	int family;
};

/* Called for each message. @attributes is indexed by ARMPMU_X_ATTR_*. */
typedef void pmux_netlink_fn(struct nlattr **attributes, void *context);

int pmux_netlink_open(struct pmux_netlink *netlink);
void pmux_netlink_close(struct pmux_netlink *netlink);
/* Send @command, with @flags 0 or NLM_F_DUMP, and receive its replies. */
int pmux_netlink_request(struct pmux_netlink *netlink, u8 command, int flags, pmux_netlink_fn *each,
			 void *context);
/* Join the group of notices. A receive then gives -EAGAIN rather than block. */
int pmux_netlink_listen(struct pmux_netlink *netlink);
int pmux_netlink_receive(struct pmux_netlink *netlink, pmux_netlink_fn *each, void *context);

/* An attribute's value; 0 or "" if @attribute is NULL. */
u64 pmux_netlink_number(const struct nlattr *attribute);
void pmux_netlink_string(const struct nlattr *attribute, char *text, size_t size);

#endif
